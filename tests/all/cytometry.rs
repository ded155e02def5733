//! The `cytometry` preset: compensation, the cofactor, the channels, and several files together.

use serde_json::{Value, json};

use crate::forms::*;
use crate::pty::Terminal;
use crate::support::*;

const PRESET: &str = "--preset cytometry";
const CELLS: usize = 600;
/// The first two channels are a clock and forward scatter, and the other four are markers.
const LAYOUT: &str = "$DATATYPE/D/$BYTEORD/1,2,3,4/$P1N/Time/$P1S/Time/$P2N/FSC-A/$P2S/FSC-A";
/// The detectors are not in the file's order, and the matrix is not symmetric.
const SPILLOVER: &str = "$SPILLOVER/2,FL4,FL3,1,0.125,0.5,1";

/// Every twentieth cell is stained for the first marker, `x3`.
fn dyes(seed: u64) -> Rows {
    let cell = |(number, noise): (usize, Vec<f64>)| {
        let mut cell: Vec<f64> = noise.iter().map(|z| (80.0 * z).round()).collect();
        cell[0] = number as f64;
        cell[1] = 60_000.0 + 100.0 * cell[1];
        if number % 20 == 0 {
            cell[2] = (30_000.0 * (0.3 * noise[2]).exp()).round();
        }
        cell
    };
    gaussian(CELLS, 6, seed).into_iter().enumerate().map(cell).collect()
}

fn stained() -> Vec<usize> {
    (0..CELLS).step_by(20).collect()
}

/// What the detectors record under `SPILLOVER`.
fn spilled(mut cells: Rows) -> Rows {
    for cell in &mut cells {
        (cell[2], cell[3]) = (cell[2] + 0.125 * cell[3], cell[3] + 0.5 * cell[2]);
    }
    cells
}

/// A file whose scale ends at `top`. Later keywords overrule earlier ones.
fn file_on_scale(cells: &Rows, top: u32, keywords: &str) -> Vec<u8> {
    let ranges: String = (1..=6).map(|n| format!("$P{n}R/{top}/")).collect();
    fcs(cells, &format!("{LAYOUT}/{ranges}{keywords}"), |x| x.to_le_bytes().into())
}

fn file(cells: &Rows, keywords: &str) -> Vec<u8> {
    file_on_scale(cells, 262_144, keywords)
}

fn quick(folder: &Folder, args: &str) -> Value {
    folder.run(&format!("{args} {PRESET} --method pca"))
}

#[test]
fn the_weights_are_for_the_asinh_of_the_compensated_markers() {
    let (folder, dyes) = (Folder::new(), dyes(1));
    folder.write("x.fcs", file(&spilled(dyes.clone()), SPILLOVER));
    let result = folder.run(&format!("x.fcs {PRESET} --out out"));
    assert_eq!(result["columns"], json!(["x3", "x4", "x5", "x6"]));
    assert_eq!(result["format"], 4);
    assert_eq!(warning_codes(&result), [""; 0]);

    let asinh = |cell: &Vec<f64>| cell[2..].iter().map(|x| (x / 150.0).asinh()).collect();
    let markers: Rows = dyes.iter().map(asinh).collect();
    assert_eq!(members(best(&result), &markers), stained());
    let written = folder.column("out/scores.csv", "auto_1_score");
    for (written, expected) in written.iter().zip(scores(best(&result), &markers)) {
        assert!((written.parse::<f64>().unwrap() - expected).abs() < 1e-4);
    }
    // Without compensation the stained cells would be bright in `x4` too.
    let differences = best(&result)["explanation"]["differences"].as_array().unwrap();
    assert_eq!(Vec::from_iter(differences.iter().map(|own| &own["name"])), ["x3"]);

    assert_eq!(text(&folder.succeeds("apply out x.fcs").stdout), folder.read("out/scores.csv"));
    assert_eq!(timeless(folder.run("out/preset.toml")), timeless(result));
}

#[test]
fn a_raw_file_suggests_the_preset_and_is_searched_as_recorded() {
    let folder = Folder::new();
    folder.write("x.fcs", file(&spilled(dyes(1)), SPILLOVER));
    let result = folder.run("x.fcs --method pca");
    assert!(warning(&result, "raw-cytometry").ends_with(PRESET));
    assert_eq!((&result["format"], &result["transforms"]), (&json!(1), &json!([])));
    assert_eq!(result["columns"][0], "FSC-A");
    folder.refuses(&format!("run {PRESET}"), &["data file"]);
}

#[test]
fn the_dashboard_opens_the_preset_on_the_file_that_it_has() {
    let folder = Folder::new();
    folder.write("x.fcs", file(&spilled(dyes(1)), SPILLOVER));
    let mut terminal = Terminal::open(&folder, "x.fcs --method pca");
    terminal.expect("x.fcs");
    terminal.press("o");
    terminal.expect("imbalanced");
    terminal.press("cytometry\r");
    terminal.expect("600 × 4");
    terminal.press("d");
    terminal.expect("FCS, compensated");
    terminal.quit();
}

#[test]
fn scatter_is_searched_only_if_it_is_named() {
    let folder = Folder::new();
    folder.write("x.fcs", file(&dyes(1), "$P6N/SSC-W/$P5S/Event_length"));
    let columns = |args: &str| quick(&folder, &format!("x.fcs {args}"))["columns"].clone();
    assert_eq!(columns("--columns *"), json!(["x3", "x4"]));
    assert_eq!(columns("--columns *,FSC-A"), json!(["FSC-A", "x3", "x4"]));
    assert_eq!(columns("--set data.channels=all").as_array().unwrap().len(), 5);
}

#[test]
fn the_cofactor_suits_the_instrument() {
    let folder = Folder::new();
    let transforms = |bytes: Vec<u8>, args: &str| {
        folder.write("x.fcs", bytes);
        quick(&folder, &format!("x.fcs {args}"))["transforms"].clone()
    };
    let cofactor = |bytes, args| transforms(bytes, args)[0]["cofactor"].as_f64().unwrap();
    let changed = |change: fn(f64) -> f64| -> Rows {
        dyes(1).iter().map(|cell| cell.iter().copied().map(change).collect()).collect()
    };
    assert_eq!(cofactor(file(&dyes(1), "$CYT/LSRII"), ""), 150.0);
    assert_eq!(cofactor(file_on_scale(&dyes(1), 4_194_304, "$CYT/Aurora"), ""), 2400.0);
    assert_eq!(cofactor(file(&dyes(1), "$CYT/DVSSCIENCES-CYTOF-6.7"), ""), 5.0);
    assert_eq!(cofactor(file(&changed(|x| x.max(0.0)), "$OP/us"), ""), 5.0);
    assert_eq!(cofactor(file(&dyes(1), "$CYT/LSRII"), "--set data.cofactor=40"), 40.0);
    assert_eq!(transforms(file(&changed(|x| (x / 150.0).asinh()), "$OP/us"), ""), json!([]));
}

#[test]
fn a_matrix_is_read_as_its_writers_give_it_or_refused() {
    let folder = Folder::new();
    let found = |cells: Rows, keywords: &str| {
        folder.write("x.fcs", file(&cells, keywords));
        numbers(&best(&quick(&folder, "x.fcs"))["weights"])
    };
    let expected = found(dyes(1), "$OP/us");
    assert!(warning(&quick(&folder, "x.fcs"), "not-compensated").contains("no spillover matrix"));
    let exported = format!("{SPILLOVER}/$P3N/Comp-FL3/$P4N/Comp-FL4");
    for weights in [
        found(spilled(dyes(1)), "SPILL/2,FL3,FL4,100,50,12.5,100,"),
        found(spilled(dyes(1)), "$SPILLOVER/2,3,4,1,0.5,0.125,1"),
        found(dyes(1), &exported),
    ] {
        assert!(weights.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-5), "{weights:?}");
    }

    for (matrix, cause) in [
        ("2,FL3,FL9,1,0,0,1", "`FL9`"),
        ("2,FL3,FL3,1,0,0,1", "twice"),
        ("2,FL3,FL4,1,0,0", "3 numbers"),
        ("2,FL3,FL4,1,0,x,1", "`x` is not a number"),
        ("2,FL3,FL4,1,1,1,1", "no inverse"),
        ("99999999999,FL3", "not its size"),
    ] {
        folder.write("x.fcs", file(&dyes(1), &format!("$SPILLOVER/{matrix}")));
        let parts = ["x.fcs", "$SPILLOVER", cause, "data.compensate=false"];
        folder.refuses(&format!("run x.fcs {PRESET}"), &parts);
    }
    quick(&folder, "x.fcs --set data.compensate=false");
}

/// Makes all cells bright in `x5`.
fn with_gain(mut cells: Rows, gain: f64) -> Rows {
    for cell in &mut cells {
        cell[4] = gain * (1000.0 + cell[4]);
    }
    cells
}

/// Two files. The second has its own matrix, two markers in another order, and a higher gain in `x5`.
fn two_days() -> Folder {
    let folder = Folder::new();
    folder.write("plate/day2.fcs", file(&spilled(with_gain(dyes(1), 2.0)), SPILLOVER));
    let mut later = with_gain(dyes(2), 8.0);
    for cell in &mut later {
        cell.swap(2, 5);
    }
    let swapped = "$P3N/FL6/$P3S/x6/$P6N/FL3/$P6S/x3/$SPILLOVER/2,FL3,FL4,1,0,0,1";
    folder.write("plate/day10.fcs", file(&later, swapped));
    folder.write("plate/gates.wsp", "<Workspace/>");
    folder
}

#[test]
fn several_files_are_one_table_whose_column_file_can_be_adjusted_for() {
    let folder = two_days();
    let both = "plate/day2.fcs plate/day10.fcs";
    let result = folder.run(&format!("{both} {PRESET} --adjust file --out out"));
    assert_eq!(result["reading"]["form"], "2 FCS files, compensated");
    let files = folder.column("out/scores.csv", "file");
    assert_eq!(files, [["day2.fcs"; CELLS], ["day10.fcs"; CELLS]].concat());
    let is_member = folder.column("out/scores.csv", "auto_1_member");
    assert!(is_member.iter().enumerate().all(|(row, own)| (own == "1") == (row % 20 == 0)));

    let of_folder = folder.run(&format!("plate {PRESET} --adjust file"));
    assert_eq!(findings(&of_folder), findings(&result));
    assert_eq!(findings(&folder.run("out/preset.toml")), findings(&result));
    let applied = folder.succeeds(&format!("apply out {both}"));
    assert_eq!(text(&applied.stdout), folder.read("out/scores.csv"));

    let matches_the_file = |result: &Value| {
        findings(result).iter().any(|own| own["explanation"]["matches"]["column"] == "file")
    };
    assert!(matches_the_file(&folder.run(&format!("plate {PRESET}"))));
    assert!(!matches_the_file(&result));

    folder.write("new.fcs", file(&spilled(with_gain(dyes(3), 4.0)), SPILLOVER));
    folder.succeeds("apply out new.fcs --out new.csv");
    let is_member = folder.column("new.csv", "auto_1_member");
    assert_eq!(Vec::from_iter((0..CELLS).filter(|&row| is_member[row] == "1")), stained());
}

#[test]
fn a_run_on_several_files_resumes() {
    let folder = two_days();
    let args = format!("plate/day2.fcs plate/day10.fcs {PRESET} --method auto");
    let mut terminal = Terminal::open(&folder, &args);
    terminal.press("f");
    terminal.expect("finished after");
    terminal.hang_up();
    assert_eq!(terminal.status(), 129);
    assert_eq!(findings(&folder.run("--resume")), findings(&folder.run(&args)));
}

#[test]
fn files_that_do_not_go_together_are_named() {
    let folder = two_days();
    folder.write("other.fcs", file(&dyes(3), "$P6S/CD19"));
    let result = quick(&folder, "plate other.fcs");
    assert_eq!(result["columns"], json!(["x3", "x4", "x5"]));
    let message = warning(&result, "unlike-files");
    assert!(["other.fcs", "`x6`", "`CD19`"].iter().all(|part| message.contains(part)), "{message}");

    folder.write("table.csv", to_csv(&dyes(1)));
    folder.write("cut.fcs", &file(&dyes(1), SPILLOVER)[..5000]);
    folder.refuses("run other.fcs table.csv", &["table.csv", "not an FCS file"]);
    folder.refuses("run other.fcs absent.fcs", &["absent.fcs"]);
    folder.refuses("run other.fcs cut.fcs", &["cut.fcs"]);
    folder.refuses("run plate plate/day2.fcs", &["day2.fcs", "twice"]);
    folder.refuses("run other.fcs mine.toml", &["`mine.toml`", "--preset"]);
}

/// The nearer kind is high in one marker and overlaps the bulk. The farther one adjoins it.
#[test]
fn a_finding_that_holds_another_is_cut_down_to_the_rest() {
    let folder = Folder::new();
    let mut rows = gaussian(4000, 5, 1);
    let (nearer, farther) = (Vec::from_iter(0..110), Vec::from_iter(110..180));
    shift(&mut rows, &[&nearer[..], &farther].concat(), 0..1, 5.0);
    shift(&mut rows, &farther, 1..2, 5.0);
    folder.write("x.csv", to_csv(&rows));
    let best_f1 = |is_split: bool, group: &[usize]| {
        let result = folder.run(&format!("x.csv --set auto.split_nested={is_split}"));
        findings(&result).iter().map(|own| f1(&members(own, &rows), group)).fold(0.0, f64::max)
    };
    assert!(best_f1(false, &nearer) < 0.8);
    assert!(best_f1(true, &nearer) > 0.85);
    assert!(best_f1(true, &farther) > 0.9);
}
