//! Every file that `report.html` names must be in the result folder.

use crate::support::{Folder, planted, to_csv};

/// The words of the page that end like the name of a file in a result folder.
fn named_files(page: &str) -> Vec<&str> {
    let words = page.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
    let is_file =
        |word: &&str| [".csv", ".json", ".toml", ".svg"].iter().any(|e| word.ends_with(e));
    words.map(|word| word.trim_end_matches('.')).filter(is_file).collect()
}

/// Runs a search, checks the files that its report names, and returns their names.
#[track_caller]
fn check_report(folder: &Folder, args: &str) -> Vec<String> {
    folder.succeeds(&format!("run input.txt {args} --out out"));
    let page = folder.read("out/report.html");
    let names = named_files(&page);
    for name in &names {
        assert!(folder.path("out").join(name).is_file(), "the report names {name}");
    }
    names.into_iter().map(str::to_owned).collect()
}

#[test]
fn the_report_names_the_members_file_of_a_held_and_of_a_streamed_table() {
    let cases = [
        ("", "findings/relu2_1_members.csv"),
        ("--set data.memory_gb=0.001", "findings/relu2_1_sampled_members.csv"),
    ];
    for (memory, members_file) in cases {
        let folder = Folder::new();
        folder.write("input.txt", to_csv(&planted(20_000, 4)));
        let names =
            check_report(&folder, &format!("--method relu2 --set ascent.starts=20 {memory}"));
        assert!(names.iter().any(|name| name == members_file), "{names:?}");
    }
}

#[test]
fn the_report_names_no_file_of_a_finding_beyond_those_that_get_files() {
    let folder = Folder::new();
    folder.write("input.txt", to_csv(&planted(1000, 34)));
    check_report(&folder, "--method pca --set findings.count=34 --set findings.test=false");
    let result = folder.json("out/result.json");
    assert_eq!(result["methods"][0]["findings"].as_array().unwrap().len(), 34);
    assert!(!folder.path("out/findings/pca_34_members.csv").exists());
}
