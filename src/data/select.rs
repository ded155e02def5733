//! Follows `data.classes` and `data.sample`: keeps some classes, and takes a seeded sample.

use rand::seq::SliceRandom;

use super::dataset::{Dataset, Holdout};
use crate::error::{Error, Result};
use crate::exec::stream;
use crate::pipeline::{DataSettings, Sample};
use crate::table::TableRow;
use crate::text::{counted, thousands};
use crate::warning::{Warning, WarningKind};

/// Fewer held-out rows than this measure the gain worse than halving the sample does.
const FEWEST_HELD_OUT: usize = 200;
/// More would cost time, and change the gain only in its third decimal.
const MOST_HELD_OUT: usize = 10_000;

/// Rows to sample from, and how many of them are wanted if not all.
struct Stratum {
    rows: Vec<TableRow>,
    wanted: Option<usize>,
}

/// The examples are always kept. With labels, some of the rows not taken are held out.
pub fn classes_and_sample(
    mut data: Dataset,
    settings: &DataSettings,
    seed: u64,
) -> Result<Dataset> {
    if settings.classes.is_empty() && settings.sample == Sample::All {
        return Ok(data);
    }
    let mut kept = data.examples.clone();
    // For each stratum, how many rows were taken, and the others in random order.
    let mut leftovers = Vec::new();
    for (number, Stratum { mut rows, wanted }) in strata(&data, settings)?.into_iter().enumerate() {
        let wanted = wanted.unwrap_or(rows.len());
        if wanted > rows.len() {
            let (wanted, found) = (thousands(wanted), counted(rows.len(), "row"));
            let message = format!("data.sample asks for {wanted} of only {found}");
            data.warnings.push(Warning::new(WarningKind::ShortSample, message));
        }
        rows.shuffle(&mut stream(seed, "sample", number));
        let others = rows.split_off(wanted.min(rows.len()));
        leftovers.push((rows.len(), others));
        kept.append(&mut rows);
    }
    kept.sort_unstable();
    kept.dedup();

    let held_out = held_out_rows(leftovers, kept.len(), &data.examples);
    if let Some(labels) = data.labels.as_ref().filter(|_| held_out.len() >= FEWEST_HELD_OUT) {
        let labels = labels.select(&held_out).of_row;
        data.holdout = Some(Holdout { table: data.table.select(&held_out), labels });
    }
    data.summary.leave_out(data.table.len() - kept.len(), "by data.classes or data.sample");
    let new_rows = data.examples.iter().flat_map(|row| kept.binary_search(row).map(TableRow));
    data.examples = new_rows.collect();
    data.labels = data.labels.map(|labels| labels.select(&kept));
    data.table = data.table.select(&kept);
    data.untransformed = data.untransformed.map(|table| table.select(&kept));
    Ok(data)
}

/// Chooses the held-out rows among those that the sample did not take. Each stratum gives the same
/// multiple of what it gave to the sample, so that both have the classes in the same proportions.
/// The stratum with the fewest rows to spare limits that multiple.
fn held_out_rows(
    leftovers: Vec<(usize, Vec<TableRow>)>,
    sample_size: usize,
    examples: &[TableRow],
) -> Vec<TableRow> {
    let ratios = leftovers.iter().map(|(taken, others)| others.len() as f64 / *taken as f64);
    let ratio = ratios.fold(MOST_HELD_OUT as f64 / sample_size as f64, f64::min);
    leftovers
        .into_iter()
        .flat_map(|(taken, others)| {
            others.into_iter().take((taken as f64 * ratio).round() as usize)
        })
        .filter(|row| examples.binary_search(row).is_err())
        .collect()
}

fn strata(data: &Dataset, settings: &DataSettings) -> Result<Vec<Stratum>> {
    let stratum =
        |classes: &[String], wanted| Ok(Stratum { rows: rows_of_classes(data, classes)?, wanted });
    match &settings.sample {
        Sample::All => Ok(vec![stratum(&settings.classes, None)?]),
        Sample::Rows(count) => Ok(vec![stratum(&settings.classes, Some(*count))?]),
        Sample::OfEachClass(counts) => {
            let classes = settings.classes.chunks(1).zip(counts);
            classes.map(|(class, &count)| stratum(class, Some(count))).collect()
        }
    }
}

/// The rows of these classes, or all rows if none is named.
fn rows_of_classes(data: &Dataset, names: &[String]) -> Result<Vec<TableRow>> {
    let all = (0..data.table.len()).map(TableRow);
    if names.is_empty() {
        return Ok(all.collect());
    }
    let Some(labels) = &data.labels else {
        return Err(Error::input("data.classes needs labels; give --label or --label-file"));
    };
    let classes = names.iter().map(|name| labels.class(name)).collect::<Result<Vec<_>>>()?;
    Ok(all.filter(|row| classes.contains(&labels.of_row[row.0])).collect())
}
