//! A scratch folder to run the program in, and tables to feed it.

use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once};

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag::register_conditional_default;

pub const PURSUIT: &str = env!("CARGO_BIN_EXE_pursuit");

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// A model that is solved in a moment.
pub const SMALL: &str = "--set data.rows=400 --set data.dims=12 --set ascent.starts=40";

pub const EVERY_METHOD: &str = "--method relu2,kurtosis,abs,absmax,skewness,maxskew,mao-wein,davis-diaz-wang,cure,cure-general,pca,kmeans,pca-kmeans,spectral-kernel,fastica,ics,auto";

/// Under `nohup`, or in the background of a script, the tests inherit ignored signals, and so would
/// the programs that they start. A signal that has a handler is back at its default in those programs.
fn stop_ignoring_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            register_conditional_default(signal, Arc::new(AtomicBool::new(true))).unwrap();
        }
    });
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        stop_ignoring_signals();
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with these of a version's fixtures in it, whose paths lead to that folder.
    pub fn with_fixtures(version: &str, names: &[&str]) -> Self {
        /// The folder that the fixtures were written in. Their presets name their data by this path.
        const WRITTEN_IN: &str = "/tmp/fixture/";
        let folder = Self::new();
        for name in names {
            let text = std::fs::read_to_string(format!("{FIXTURES}/{version}/{name}")).unwrap();
            folder.write(name, text.replace(WRITTEN_IN, folder.path("").to_str().unwrap()));
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The header and the rows of a CSV file.
    pub fn csv(&self, name: &str) -> Vec<Vec<String>> {
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).from_path(self.path(name)).unwrap();
        reader.deserialize().map(Result::unwrap).collect()
    }

    /// The cells of a CSV file's column, below its name.
    pub fn column(&self, file: &str, name: &str) -> Vec<String> {
        let lines = self.csv(file);
        let column = lines[0].iter().position(|own| own == name).unwrap();
        lines[1..].iter().map(|line| line[column].clone()).collect()
    }

    /// `args` are split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(PURSUIT);
        command
            .args(args.split_whitespace())
            .current_dir(self.path(""))
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("XDG_STATE_HOME", self.path("state"));
        command
    }

    pub fn succeeds(&self, args: &str) -> Output {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "pursuit {args}: {}", text(&output.stderr));
        output
    }

    /// The result of `pursuit run ARGS --json`.
    pub fn run(&self, args: &str) -> Value {
        serde_json::from_slice(&self.succeeds(&format!("run {args} --json")).stdout).unwrap()
    }

    /// Asserts exit status 2, and a message with each of `parts`.
    #[track_caller]
    pub fn refuses(&self, args: &str, parts: &[&str]) {
        let output = self.command(args).output().unwrap();
        let message = text(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "pursuit {args}: {message}");
        for part in parts {
            assert!(message.contains(part), "pursuit {args}: no {part:?} in {message:?}");
        }
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

/// A result without its times.
pub fn timeless(mut result: Value) -> Value {
    result["methods"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|method| method["seconds"] = 0.into());
    result
}

/// The result of `pursuit run` on these rows, with further options.
pub fn search(rows: &Rows, options: &str) -> Value {
    let folder = Folder::new();
    folder.write("rows.csv", to_csv(rows));
    folder.run(&format!("rows.csv {options}"))
}

/// The first method's findings.
pub fn findings(result: &Value) -> &Vec<Value> {
    result["methods"][0]["findings"].as_array().unwrap()
}

pub fn verdicts(result: &Value) -> Vec<&str> {
    findings(result).iter().map(|finding| finding["verdict"].as_str().unwrap()).collect()
}

/// The first method's first finding.
pub fn best(result: &Value) -> &Value {
    &result["methods"][0]["findings"][0]
}

pub fn overlap(result: &Value) -> f64 {
    best(result)["metrics"]["overlap"].as_f64().unwrap()
}

/// The clustering error of the method at `place`.
pub fn error(result: &Value, place: usize) -> f64 {
    result["methods"][place]["clustering"]["metrics"]["clustering_error"].as_f64().unwrap()
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

pub fn warning_codes(result: &Value) -> Vec<&str> {
    result["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| warning["code"].as_str().unwrap())
        .collect()
}

#[track_caller]
pub fn warning<'a>(result: &'a Value, code: &str) -> &'a str {
    let mut all = result["warnings"].as_array().unwrap().iter();
    let found = all.find(|warning| warning["code"] == code);
    found.unwrap_or_else(|| panic!("no {code} in {}", result["warnings"]))["message"]
        .as_str()
        .unwrap()
}

pub type Rows = Vec<Vec<f64>>;

pub fn gaussian(len: usize, dims: usize, seed: u64) -> Rows {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    (0..len).map(|_| (0..dims).map(|_| random.sample(StandardNormal)).collect()).collect()
}

/// Gaussian rows, of which every tenth is moved far along the first two columns.
pub fn planted(len: usize, dims: usize) -> Rows {
    let mut rows = gaussian(len, dims, 1);
    rows.iter_mut().step_by(10).for_each(|row| (row[0], row[1]) = (row[0] + 9.0, row[1] - 9.0));
    rows
}

/// Moves these rows by `by` along each of these columns.
pub fn shift(rows: &mut Rows, group: &[usize], columns: std::ops::Range<usize>, by: f64) {
    for &row in group {
        for cell in &mut rows[row][columns.clone()] {
            *cell += by;
        }
    }
}

/// With the columns x1, x2, …
pub fn to_csv(rows: &Rows) -> String {
    let names: Vec<_> = (1..=rows[0].len()).map(|place| format!("x{place}")).collect();
    let lines =
        rows.iter().map(|row| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n");
    names.join(",") + "\n" + &lines.collect::<String>()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// As the contract defines them.
pub fn scores(finding: &Value, rows: &Rows) -> Vec<f64> {
    let weights = numbers(&finding["weights"]);
    rows.iter().map(|row| dot(&weights, row) + finding["offset"].as_f64().unwrap()).collect()
}

pub fn members(finding: &Value, rows: &Rows) -> Vec<usize> {
    let (lower, upper) = (
        finding["lower"].as_f64().unwrap_or(f64::MIN),
        finding["upper"].as_f64().unwrap_or(f64::MAX),
    );
    scores(finding, rows)
        .iter()
        .enumerate()
        .filter(|(_, y)| !(lower..=upper).contains(y))
        .map(|(row, _)| row)
        .collect()
}

/// How alike two sets of rows are, from 0 to 1.
pub fn f1(a: &[usize], b: &[usize]) -> f64 {
    2.0 * a.iter().filter(|row| b.contains(row)).count() as f64 / (a.len() + b.len()) as f64
}

pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let centred = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| value - mean).collect::<Vec<_>>()
    };
    let (a, b) = (centred(a), centred(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

impl Folder {
    /// The rows of a CSV file of numbers.
    pub fn rows(&self, name: &str) -> Rows {
        self.csv(name)[1..]
            .iter()
            .map(|row| row.iter().map(|cell| cell.parse().unwrap()).collect())
            .collect()
    }
}
