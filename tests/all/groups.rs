//! `auto`'s list of groups: what the neighbour graph adds, where groups are cut, and that each is
//! listed once, whatever the seed and the order of the rows.

use serde_json::Value;

use crate::support::*;

/// A ring of nine classes of 100 rows and one of 15, which is at rows 900 and on. The rare class lies
/// no farther out than the others, so it makes no long tail.
fn ring_of_classes() -> Rows {
    let mut rows = gaussian(915, 6, 1);
    for (number, row) in rows.iter_mut().enumerate() {
        let angle = std::f64::consts::TAU * (number / 100) as f64 / 10.0;
        for (cell, position) in row.iter_mut().zip([angle.cos(), angle.sin(), (2.0 * angle).cos()])
        {
            *cell += 14.0 * position;
        }
    }
    rows
}

/// The members of each finding that has any.
fn all_members(result: &Value, rows: &Rows) -> Vec<Vec<usize>> {
    let all = findings(result).iter().map(|finding| members(finding, rows));
    all.filter(|own| !own.is_empty()).collect()
}

fn every(step: usize, first: usize, len: usize) -> Vec<usize> {
    (first..len).step_by(step).collect()
}

#[test]
fn a_rare_class_among_large_ones_is_found_and_no_two_findings_are_alike() {
    let rows = ring_of_classes();
    let found = all_members(&search(&rows, ""), &rows);
    let rare: Vec<_> = (900..915).collect();
    assert!(found.iter().any(|own| f1(own, &rare) > 0.9));
    for (place, a) in found.iter().enumerate() {
        assert!(found[..place].iter().all(|b| f1(a, b) <= 0.8), "finding {}", place + 1);
    }
}

#[test]
fn another_seed_or_order_of_the_rows_gives_the_same_groups() {
    let rows = ring_of_classes();
    let found = all_members(&search(&rows, ""), &rows);
    assert_eq!(all_members(&search(&rows, "--seed 7"), &rows), found);

    let reversed = all_members(&search(&rows.iter().rev().cloned().collect(), ""), &rows);
    let come_again = found.iter().filter(|own| reversed.iter().any(|other| f1(own, other) > 0.9));
    assert!(come_again.count() + 1 >= found.len(), "{found:?}\n{reversed:?}");
}

#[test]
fn a_file_gets_ten_findings_and_the_summary_says_when_there_are_more() {
    let mut rows = gaussian(1500, 14, 2);
    for group in 0..12 {
        shift(&mut rows, &every(50, group, 1500), group..group + 1, 14.0);
    }
    let folder = Folder::new();
    folder.write("rows.csv", to_csv(&rows));
    let result = folder.run("rows.csv");
    assert_eq!((findings(&result).len(), &result["methods"][0]["more_findings"]), (10, &2.into()));
    let said = text(&folder.succeeds("run rows.csv").stdout);
    assert!(said.contains("auto has 2 more strong findings; raise findings.count"), "{said}");

    let mut found = all_members(&folder.run("rows.csv --set findings.count=20"), &rows);
    found.sort();
    assert_eq!(found, (0..12).map(|group| every(50, group, 1500)).collect::<Vec<_>>());
    assert_eq!(findings(&folder.run(&format!("--method pca {SMALL}"))).len(), 5);
}

#[test]
fn one_bad_row_is_one_finding_unless_repeats_are_asked_for() {
    let mut rows = gaussian(200, 3, 3);
    rows[50][0] = 80.0;
    let result = search(&rows, "");
    assert_eq!(all_members(&result, &rows), [[50]]);
    assert!(best(&result)["explanation"]["separation"].as_f64().unwrap() > 70.0);

    let with_repeats = all_members(&search(&rows, "--set findings.distinct=false"), &rows);
    assert!(with_repeats.iter().filter(|own| **own == [50]).count() > 1);
}

#[test]
fn two_groups_are_never_the_two_sides_of_one_finding() {
    // They lie at the two ends of one column and differ in size, or else lie along two columns.
    for (second_step, second_column, by) in [(5, 0, -10.0), (20, 1, 10.0)] {
        let mut rows = gaussian(800, 6, 4);
        let groups = [every(20, 0, 800), every(second_step, 1, 800)];
        shift(&mut rows, &groups[0], 0..1, 10.0);
        shift(&mut rows, &groups[1], second_column..second_column + 1, by);
        let mut found = all_members(&search(&rows, ""), &rows);
        found.sort();
        assert_eq!(found, groups);

        for finding in findings(&search(&rows, "--method abs")) {
            assert!(finding["lower"].is_null(), "{finding}");
        }
    }
}

#[test]
fn examples_on_one_side_get_that_side_as_members() {
    let like = |group: &[usize]| {
        let names: Vec<_> = group[..5].iter().map(|row| format!("#{}", row + 1)).collect();
        format!("--like {}", names.join(","))
    };
    // The other side is a mirror image, a larger group, or a longer tail.
    for (other_step, by) in [(20, -9.0), (5, -9.0), (50, -30.0)] {
        let mut rows = gaussian(800, 6, 5);
        let group = every(20, 0, 800);
        shift(&mut rows, &group, 0..1, 9.0);
        shift(&mut rows, &every(other_step, 1, 800), 0..1, by);
        assert_eq!(members(best(&search(&rows, &like(&group))), &rows), group, "{other_step}");
    }

    // Rows that are merely alike are no proved group, but they still have members.
    let rows = gaussian(800, 6, 6);
    let highest: Vec<_> = (0..800).filter(|&row| rows[row][2] > 2.2).collect();
    let result = search(&rows, &like(&highest));
    assert_eq!(best(&result)["verdict"], "tail");
    let found = members(best(&result), &rows);
    assert!(highest[..5].iter().filter(|row| found.contains(row)).count() >= 3);
    assert!(found.iter().all(|&row| rows[row][2] > 0.0));
}

#[test]
fn a_block_of_identical_rows_is_listed_once_and_hides_no_group() {
    let mut rows = gaussian(300, 6, 7);
    shift(&mut rows, &(0..300).collect::<Vec<_>>(), 0..6, 10.0);
    let hidden = every(20, 0, 300);
    shift(&mut rows, &hidden, 0..6, 4.0);
    rows.extend(vec![vec![0.0; 6]; 600]);
    let result = search(&rows, "");
    assert_eq!(all_members(&result, &rows), [hidden, (0..300).collect()]);
    assert_eq!(verdicts(&result)[..2], ["cluster"; 2]);
}
