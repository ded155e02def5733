//! Keeps some classes, and takes a seeded sample of the rows.

use rand::seq::SliceRandom;

use super::settings::Sample;
use super::{DataSettings, Dataset, Holdout};
use crate::error::{Error, Result};
use crate::exec::stream;
use crate::text::{counted, thousands};
use crate::warning::Warning;

/// Fewer held-out rows than this measure the gain worse than halving the sample does.
const FEWEST_HELD_OUT: usize = 200;
const MOST_HELD_OUT: usize = 10_000;

pub fn rows(mut data: Dataset, settings: &DataSettings, seed: u64) -> Result<Dataset> {
    if settings.classes.is_empty() && settings.sample == Sample::All {
        return Ok(data);
    }
    let pools = pools(&data, settings)?;
    let (mut kept, mut spare) = (Vec::new(), Vec::new());
    for (number, (mut pool, wanted)) in pools.into_iter().enumerate() {
        if wanted.is_some_and(|wanted| wanted > pool.len()) {
            let (wanted, found) = (thousands(wanted.unwrap_or(0)), counted(pool.len(), "row"));
            data.warnings.push(Warning::new(
                "short-sample",
                format!("data.sample asks for {wanted} of only {found}"),
            ));
        }
        pool.shuffle(&mut stream(seed, "sample", number));
        let rest = pool.split_off(wanted.unwrap_or(usize::MAX).min(pool.len()));
        spare.push((pool.len(), rest));
        kept.append(&mut pool);
    }
    kept.extend(&data.examples);
    kept.sort_unstable();
    kept.dedup();

    // The held-out rows mix the classes as the sample does.
    let most = MOST_HELD_OUT as f64 / kept.len() as f64;
    let ratio =
        spare.iter().map(|(taken, rest)| rest.len() as f64 / *taken as f64).fold(most, f64::min);
    let held_out: Vec<_> = spare
        .into_iter()
        .flat_map(|(taken, rest)| rest.into_iter().take((taken as f64 * ratio).round() as usize))
        .filter(|row| data.examples.binary_search(row).is_err())
        .collect();
    data.holdout =
        data.labels.as_ref().filter(|_| held_out.len() >= FEWEST_HELD_OUT).map(|labels| Holdout {
            table: data.table.select(&held_out),
            labels: labels.select(&held_out).of_row,
        });
    data.recipe.leave_out(data.table.len() - kept.len(), "by data.classes or data.sample");
    data.labels = data.labels.map(|labels| labels.select(&kept));
    data.origins = kept.iter().map(|&row| data.origins[row]).collect();
    data.table = data.table.select(&kept);
    data.untransformed = data.untransformed.map(|table| table.select(&kept));
    Ok(data)
}

/// Sets of rows to sample from, each with how many to take.
fn pools(data: &Dataset, settings: &DataSettings) -> Result<Vec<(Vec<usize>, Option<usize>)>> {
    let of_classes = |names: &[String]| -> Result<Vec<usize>> {
        let all = 0..data.table.len();
        if names.is_empty() {
            return Ok(all.collect());
        }
        let labels = data.labels.as_ref();
        let labels = labels.ok_or_else(|| {
            Error::input("data.classes needs labels; give --label or --label-file")
        })?;
        let classes = names.iter().map(|name| labels.class(name)).collect::<Result<Vec<_>>>()?;
        Ok(all.filter(|&row| classes.contains(&labels.of_row[row])).collect())
    };
    match &settings.sample {
        Sample::All => Ok(vec![(of_classes(&settings.classes)?, None)]),
        Sample::Rows(count) => Ok(vec![(of_classes(&settings.classes)?, Some(*count))]),
        Sample::OfEachClass(counts) => settings
            .classes
            .chunks(1)
            .zip(counts)
            .map(|(class, &count)| Ok((of_classes(class)?, Some(count))))
            .collect(),
    }
}
