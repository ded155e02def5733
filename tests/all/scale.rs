//! Files that are read in pieces, kept on disk, or larger than the memory allowed.

use crate::support::*;

/// Some megabytes, with an id, a site, a note and a gap now and then.
fn long_csv(rows: &Rows, note: impl Fn(usize) -> &'static str) -> String {
    let line = |(n, row): (usize, &Vec<f64>)| {
        let mut cells: Vec<_> = row.iter().map(f64::to_string).collect();
        cells[1] = if n % 1000 == 7 { "NA".into() } else { cells[1].clone() };
        let filler = if n % 5000 == 99 { ",,,,,,\n" } else { "" };
        format!("s{n},{},{},{}\n{filler}", ["A", "B"][n % 3 / 2], note(n), cells.join(","))
    };
    format!("id,site,note,a,b,c,d\n{}", rows.iter().enumerate().map(line).collect::<String>())
}

#[test]
fn where_the_pieces_are_cut_changes_nothing() {
    let (folder, rows) = (Folder::new(), planted(20_000, 4));
    let scored = |text: String, threads: usize| {
        folder.write("x.csv", text);
        folder.succeeds(&format!("run x.csv --method ics --out out --threads {threads}"));
        let mut lines = folder.csv("out/scores.csv");
        lines.iter_mut().for_each(|line| drop(line.remove(3)));
        (lines, folder.json("out/result.json")["reading"]["non_rows"].clone())
    };
    let plain = scored(long_csv(&rows, |_| "ok"), 1);
    assert_eq!((plain.0.len(), &plain.1), (20_001, &4.into()));
    let notes: [fn(usize) -> &'static str; 4] = [
        |_| "\"ok, then\"",
        |n| if n % 3000 == 2999 { "\"a \"\"b\"\"\"" } else { "5\" pipe" },
        // So many line breaks within quotes that some piece ends at one.
        |n| if n > 9000 { "\"\n\n\n\n\n\n\n\n1,2,3,4,5,6,7\n\n\n\n\n\n\n\n\nx\"" } else { "ok" },
        |_| "é",
    ];
    for (number, note) in notes.into_iter().enumerate() {
        assert!(scored(long_csv(&rows, note), 3) == plain, "note {number}");
    }
    for ending in ["\r\n", "\r"] {
        assert!(scored(long_csv(&rows, |_| "ok").replace('\n', ending), 2) == plain, "{ending:?}");
    }
}

#[test]
fn a_fault_in_a_late_piece_names_its_line() {
    let (folder, whole) = (Folder::new(), long_csv(&planted(20_000, 4), |_| "ok"));
    folder.write("x.csv", whole.replace("s17001,A,ok,", "s17001,A,ok,x"));
    folder.refuses("run x.csv", &["row 17002 (line 17007)", "column `a`"]);
}

#[test]
fn a_file_beyond_the_memory_is_sampled_and_every_row_is_scored() {
    let (folder, rows) = (Folder::new(), planted(20_000, 4));
    folder.write("x.csv", long_csv(&rows, |_| "ok"));
    let small = "--set data.memory_gb=0.001 --method relu2,kmeans";
    folder.succeeds(&format!("run x.csv {small} --out out"));
    let result = folder.json("out/result.json");
    assert!(warning(&result, "sampled").contains("data.memory_gb"));
    assert_eq!((&result["rows_read"], &result["rows"]), (&20_000.into(), &19_980.into()));
    assert!((1500..3500).contains(&result["rows_searched"].as_u64().unwrap()));
    let sizes = numbers(&result["methods"][1]["clustering"]["sizes"]);
    assert_eq!(sizes.iter().sum::<f64>(), 19_980.0);

    let lines = folder.csv("out/scores.csv");
    assert_eq!(best(&result)["size"], lines.iter().filter(|line| line[5] == "1").count());
    let whole = folder.run("x.csv --method relu2");
    assert!(correlation(&scores(best(&result), &rows), &scores(best(&whole), &rows)) > 0.995);
    assert!(text(&folder.succeeds("apply out x.csv").stdout) == folder.read("out/scores.csv"));
    for member in &folder.csv("out/findings/relu2_1_sampled_members.csv")[1..] {
        let line = &lines[member[0].parse::<usize>().unwrap()];
        assert_eq!((&line[1], &*line[5]), (&member[1], "1"));
    }

    // Rows that are named are held, and those that are ruled out get no score.
    folder.succeeds(&format!("run x.csv {small} --where site=A --like s19990,s19980 --out out"));
    let lines = folder.csv("out/scores.csv");
    assert!(lines[1..].iter().all(|line| line[2] == "A" || line[4].is_empty()));
    let scored = lines[1..].iter().filter(|line| !line[4].is_empty()).count();
    assert_eq!(folder.json("out/result.json")["rows"], scored);
    assert!(scored > 13_000);
}

#[test]
fn too_little_memory_is_refused_with_what_would_fit() {
    let folder = Folder::new();
    folder.succeeds("generate --set data.rows=300 --set data.dims=1000 --out x.npy");
    folder.refuses("run x.npy --set data.memory_gb=0.001", &["would fit", "data.memory_gb"]);
}

#[test]
fn a_table_in_a_temporary_file_gives_what_memory_gives() {
    let folder = Folder::new();
    folder.succeeds("generate --set data.rows=260000 --set data.dims=40 --out x.npy");
    for transform in ["none", "rank"] {
        let keys = format!("--set findings.count=1 --set data.transform={transform}");
        let args = format!("run x.npy --json --method relu2 {keys}");
        // With no folder for temporary files, the table stays in memory.
        let [filed, held] = ["", "missing"].map(|name| {
            let output = folder.command(&args).env("TMPDIR", folder.path(name)).output().unwrap();
            timeless(serde_json::from_slice(&output.stdout).unwrap())
        });
        assert_eq!(best(&filed)["verdict"], "cluster");
        assert!(filed == held);
    }
}

#[test]
fn a_streamed_run_replays_and_says_which_clusters_are_of_the_sample() {
    let folder = Folder::new();
    folder.write("x.csv", long_csv(&planted(20_000, 4), |_| "ok"));
    let keys = "--set data.memory_gb=0.001 --set baselines.landmarks=200 --method spectral-kernel";
    let result = folder.run(&format!("x.csv {keys} --out out"));
    assert!(warning(&result, "sampled-clusters").contains("spectral-kernel"));
    assert_eq!(timeless(folder.run("out/preset.toml")), timeless(result));
}
