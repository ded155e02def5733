//! Notices a table whose samples are in its columns.
//!
//! Its shape alone shows nothing, since many tables have far more columns than samples, and many
//! that are transposed have far more rows. The signs are in the names, and in the values: variables
//! differ in their magnitude and spread, and samples much less so.

use super::advice_sample::{AdviceSample, centred, mean, percentiles};
use super::carried::CarriedColumns;
use crate::text::quoted;
use crate::warning::{Warning, WarningKind};

/// What the names of samples begin with, before a number: words, and the accessions of archives.
#[rustfmt::skip]
const SAMPLE_PREFIXES: [&str; 12] = [
    "sample", "patient", "subject", "participant", "donor", "specimen", "mouse", "gsm", "srr", "err", "samn", "tcga",
];
/// What the heading of a column of variables' names begins with.
#[rustfmt::skip]
const VARIABLE_HEADINGS: [&str; 12] = [
    "gene", "probe", "protein", "transcript", "metabolite", "analyte", "feature", "variable", "otu", "asv", "taxon",
    "id_ref",
];
/// The barcode of a single cell has at least this many bases.
const SHORTEST_BARCODE: usize = 12;
/// A few columns named `sample1` to `sample4` are more likely to be repeated measurements.
const FEWEST_COLUMNS: usize = 6;
const FEWEST_ROWS: usize = 4;
/// The rows differ as variables do if their upper quartile is this many times their lower one, both in
/// magnitude and in spread. The sizes of sequencing libraries, which differ most among samples, stay
/// within about 3.
const LEAST_QUARTILE_RATIO: f64 = 5.0;
/// And they must differ this many times more than the columns do, on a logarithmic scale.
const LEAST_EXCESS_OVER_COLUMNS: f64 = 3.0;

/// `names` are those of the columns of numbers, and `rows` is the number of rows in the table.
pub fn warning(
    rows: usize,
    names: &[String],
    carried: &CarriedColumns,
    sample: &AdviceSample,
) -> Option<Warning> {
    if sample.columns.len() < FEWEST_COLUMNS || rows < FEWEST_ROWS {
        return None;
    }
    let heading =
        carried.columns.first().map(|column| &column.name).filter(|name| heads_variables(name));
    let sign = if holds_for_most(names, names_a_sample) {
        format!("they have names such as {}", quoted(&names[names.len() / 2]))
    } else if let Some(heading) = heading.filter(|_| holds_for_most(names, is_numbered)) {
        format!("they are numbered, and {} names the rows", quoted(heading))
    } else if (names.len() > rows || heading.is_some()) && rows_differ_as_variables(sample) {
        "the rows differ in magnitude as variables do, and the columns do not".into()
    } else {
        return None;
    };
    let message = format!(
        "the samples seem to be in the columns: {sign}; if so, add --set data.transpose=true"
    );
    Some(Warning::new(WarningKind::Transposed, message))
}

fn holds_for_most(names: &[String], test: fn(&str) -> bool) -> bool {
    /// A table may have a few columns that describe its variables, such as a gene's length.
    const MOST_OTHERS_IN_TEN: usize = 2;
    const MOST_TESTED: usize = 1000;
    let names = &names[..names.len().min(MOST_TESTED)];
    10 * names.iter().filter(|name| !test(name)).count() <= MOST_OTHERS_IN_TEN * names.len()
}

fn names_a_sample(name: &str) -> bool {
    let lowercase = name.to_lowercase();
    let is_numbered_with = |prefix: &str| {
        let Some(rest) = lowercase.strip_prefix(prefix) else { return false };
        prefix == "tcga"
            || rest.trim_start_matches([' ', '_', '-', '.']).starts_with(char::is_numeric)
    };
    let bases = name.bytes().take_while(|byte| b"ACGT".contains(byte)).count();
    SAMPLE_PREFIXES.into_iter().any(is_numbered_with) || bases >= SHORTEST_BARCODE
}

fn is_numbered(name: &str) -> bool {
    name.ends_with(char::is_numeric)
}

fn heads_variables(name: &str) -> bool {
    let lowercase = name.to_lowercase();
    VARIABLE_HEADINGS.into_iter().filter_map(|word| lowercase.strip_prefix(word)).any(|rest| {
        ["", "s", "id", "name", "symbol"].contains(&rest.trim_start_matches([' ', '_', '.']))
    })
}

fn rows_differ_as_variables(sample: &AdviceSample) -> bool {
    let row = |row: usize| sample.columns.iter().map(|column| column[row]).collect();
    let rows: Vec<Vec<f64>> = (0..sample.len()).map(row).collect();
    let magnitude = |values: &[f64]| mean(&Vec::from_iter(values.iter().map(|value| value.abs())));
    let spread = |values: &[f64]| magnitude(&centred(values));
    let least = LEAST_QUARTILE_RATIO
        .ln()
        .max(LEAST_EXCESS_OVER_COLUMNS * log_quartile_ratio(&sample.columns, magnitude));
    log_quartile_ratio(&rows, magnitude) >= least && log_quartile_ratio(&rows, spread) >= least
}

/// How much a measure differs among some rows or columns. Those for which it is 0 are left out.
fn log_quartile_ratio(lines: &[Vec<f64>], measure: impl Fn(&[f64]) -> f64) -> f64 {
    let measures: Vec<f64> =
        lines.iter().map(|line| measure(line)).filter(|&own| own > 0.0).collect();
    if measures.len() < FEWEST_ROWS {
        return 0.0;
    }
    let [lower, upper] = percentiles(&measures, [25, 75]);
    (upper / lower).ln()
}
