//! A program written against the library of version 0.1.0. It names every public item, field and
//! trait of that release with its type, so it stops compiling if one changes. Add to it, but never
//! change what is here.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process::ExitCode;

use pursuit::faer::{Mat, MatRef};
use pursuit::{
    Clustering, Error, Finding, Index, IndexValue, LinearScore, MethodReport, OutlierScorer,
    Preset, Report, Warning,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const ROWS: usize = 200;

/// Every tenth row is shifted in the second column, and the last row lacks a value.
fn rows() -> Mat<f64> {
    Mat::from_fn(ROWS + 1, 3, |i, j| {
        let shift = if j == 1 && i % 10 == 0 { 9.0 } else { 0.0 };
        if i == ROWS { f64::NAN } else { ((i * i + i * j * 17 + j) as f64).sin() + shift }
    })
}

fn row(rows: &Mat<f64>, index: usize) -> Vec<f64> {
    rows.row(index).iter().copied().collect()
}

fn score(weights: &[f64], offset: f64, row: &[f64]) -> f64 {
    offset + weights.iter().zip(row).map(|(weight, value)| weight * value).sum::<f64>()
}

/// y³, with all five methods of the trait written out.
struct Cube;

impl Index for Cube {
    fn name(&self) -> &str {
        "released-cube"
    }

    fn value(&self, y: f32) -> f32 {
        y * y * y
    }

    fn slope(&self, y: f32) -> f32 {
        3.0 * y * y
    }

    fn add_values(&self, scores: &[f32], sums: &mut [f32]) {
        for (index, &y) in scores.iter().enumerate() {
            sums[index % sums.len()] += self.value(y);
        }
    }

    fn to_slopes(&self, scores: &mut [f32]) {
        for y in scores {
            *y = self.slope(*y);
        }
    }
}

#[test]
fn the_types_keep_their_traits() {
    fn plain<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn stored<T: PartialEq + Serialize + DeserializeOwned>() {}
    fn both<T>()
    where
        T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static,
        T: PartialEq + Serialize + DeserializeOwned,
    {
        plain::<T>();
        stored::<T>();
    }
    fn exactly_equal<T: Eq>() {}
    fn error<T: std::error::Error + Display>() {}

    both::<Report>();
    both::<MethodReport>();
    both::<Finding>();
    both::<Clustering>();
    both::<LinearScore>();
    both::<IndexValue>();
    both::<OutlierScorer>();
    both::<Warning>();
    plain::<Preset>();
    plain::<Error>();
    exactly_equal::<Warning>();
    exactly_equal::<Error>();
    error::<Error>();

    let as_object: &dyn Index = &Cube;
    assert_eq!((as_object.value(2.0), as_object.slope(2.0)), (8.0, 12.0));
    let warning: Warning = serde_json::from_str(r#"{"code":"new","message":"text"}"#).unwrap();
    assert_eq!(serde_json::to_string(&warning).unwrap(), r#"{"code":"new","message":"text"}"#);
}

#[test]
fn presets_are_read_changed_and_written() {
    let from_toml: fn(&str) -> Result<Preset, Error> = Preset::from_toml;
    let open: fn(&str) -> Result<Preset, Error> = Preset::open;
    let set: fn(&mut Preset, &str, &str) -> Result<(), Error> = Preset::set;
    let to_toml: fn(&Preset) -> String = Preset::to_toml;

    let mut preset = open("imbalanced").unwrap();
    set(&mut preset, "ascent.eta1", "2").unwrap();
    assert!(to_toml(&preset).contains("eta1 = 2"));
    assert_eq!(to_toml(&from_toml(&to_toml(&preset)).unwrap()), to_toml(&preset));

    let error: Error = set(&mut Preset::default(), "ascent.eta", "2").unwrap_err();
    let is_bad_input: bool = error.is_bad_input();
    assert!(is_bad_input && error.to_string().contains("ascent.eta"));
}

#[test]
fn a_report_has_every_field() {
    let search: fn(MatRef<'_, f64>, &Preset) -> Result<Report, Error> = pursuit::search;
    let rows = rows();
    let preset = Preset::from_toml("seed = 3\nmethods = ['auto', 'kmeans']").unwrap();
    let report = search(rows.as_ref(), &preset).unwrap();
    let text: String = report.to_json();
    assert_eq!(Report::from_json(&text), Ok(report.clone()));
    let has_transforms: bool = report.has_transforms();
    assert!(!has_transforms);

    let header: (u32, String, u64, String) =
        (report.format, report.version, report.seed, report.data_hash);
    assert_eq!((header.0, header.1.split('.').count(), header.2, header.3.len()), (1, 3, 3, 32));
    let counts: (usize, usize, Option<usize>) =
        (report.rows_read, report.rows, report.rows_searched);
    assert_eq!(counts, (ROWS + 1, ROWS, None));
    let columns: Vec<String> = report.columns;
    assert_eq!(columns, ["c1", "c2", "c3"]);
    let warnings: Vec<Warning> = report.warnings;
    let (code, message): (&String, &String) = (&warnings[0].code, &warnings[0].message);
    assert!(code == "missing-values" && message.contains("row 201"));
    let scorer: Option<OutlierScorer> = report.outlier_scorer;
    let outlier_score: fn(&OutlierScorer, &[f64]) -> f64 = OutlierScorer::score;
    let [far, usual] = [0, 1].map(|i| outlier_score(scorer.as_ref().unwrap(), &row(&rows, i)));
    assert!(far > usual);

    let [auto, kmeans]: [MethodReport; 2] = report.methods.try_into().unwrap();
    let run: (String, f64, usize, String, Option<String>) =
        (kmeans.name, kmeans.seconds, kmeans.steps, kmeans.stop, kmeans.error);
    assert_eq!((&*run.0, &*run.3, run.4), ("kmeans", "converged", None));
    assert!(run.1 >= 0.0 && run.2 > 0);
    let findings: Vec<Finding> = auto.findings;
    check_finding(findings[0].clone(), &rows);
    let clustering: Option<Clustering> = kmeans.clustering;
    check_clustering(clustering.unwrap(), &rows);
}

fn check_finding(finding: Finding, rows: &Mat<f64>) {
    let is_member: fn(&Finding, f64) -> bool = Finding::is_member;
    let (weights, offset): (&Vec<f64>, f64) = (&finding.weights, finding.offset);
    let members = (0..ROWS).filter(|&i| is_member(&finding, score(weights, offset, &row(rows, i))));
    assert!(members.eq((0..ROWS).step_by(10)));

    let shape: (String, usize, usize) = (finding.kind, finding.rank, finding.size);
    assert_eq!(shape, ("direction".into(), 3, 20));
    let bounds: [Option<f64>; 2] = [finding.lower, finding.upper];
    assert!(matches!(bounds, [None, Some(_)]));
    let index: IndexValue = finding.index;
    let index: (String, f64) = (index.name, index.value);
    assert!(index.0 == "interest" && index.1 > 0.0);
    let metrics: BTreeMap<String, f64> = finding.metrics;
    assert!(metrics.is_empty());
    let [verdict, test]: [Option<String>; 2] = [finding.verdict, finding.test];
    assert!(verdict.unwrap() == "cluster" && test.unwrap().ends_with("-bound"));
    let [p_value, stability]: [Option<f64>; 2] = [finding.p_value, finding.stability];
    assert!(p_value.unwrap() < 1e-6 && stability.unwrap() > 0.9);
    let notes: Vec<Warning> = finding.notes;
    assert!(notes.iter().any(|note| note.code == "one-column"));
}

fn check_clustering(clustering: Clustering, rows: &Mat<f64>) {
    let metrics: BTreeMap<String, f64> = clustering.metrics;
    assert!(metrics.is_empty());
    let scores: Option<Vec<LinearScore>> = clustering.scores;
    let [first, second]: [LinearScore; 2] = scores.unwrap().try_into().unwrap();
    let of = |own: &LinearScore, i: usize| score(&own.weights, own.offset, &row(rows, i));
    let in_first = (0..ROWS).filter(|&i| of(&first, i) > of(&second, i)).count();
    let sizes: Vec<usize> = clustering.sizes;
    assert_eq!(sizes, [in_first, ROWS - in_first]);
}

#[test]
fn an_index_is_registered_and_searches_an_f32_matrix() {
    let register: fn(Cube) -> Result<(), Error> = pursuit::register_index;
    let search: fn(MatRef<'_, f32>, &Preset) -> Result<Report, Error> = pursuit::search;
    register(Cube).unwrap();
    let text = "methods = ['skewness']\nascent = { phi = 'released-cube', psi = 'released-cube' }";
    let wide = rows();
    let narrow = Mat::from_fn(ROWS, 3, |i, j| wide[(i, j)] as f32);
    let report = search(narrow.as_ref(), &Preset::from_toml(text).unwrap()).unwrap();
    let best = &report.methods[0].findings[0];
    assert_eq!((&*best.index.name, best.size), ("released-cube", 20));
}

#[test]
fn the_whole_program_can_be_called() {
    // A mistake in the arguments returns before the program takes over the panic hook.
    let main: fn(Vec<OsString>) -> ExitCode = pursuit::main;
    assert_eq!(main(vec!["pursuit".into(), "--no-such-flag".into()]), ExitCode::from(2));
}
