//! Fits the transforms that a preset asks for, each to the rows as the last one left them.

use std::collections::BTreeMap;

use super::exact::{Exact, keep_rows};
use super::roles::matching;
use super::settings::{Dig, DigAction, Scaling};
use super::{Cells, DataSettings};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::measures::normal_below;
use crate::rows::transform::{Operation, Transform, batch_name, places, score};
use crate::rows::{Table, TableBuilder};
use crate::text::{counted, quoted, some_of, thousands};
use crate::warning::Warning;

/// The mean of fewer rows than this says too little of their batch.
pub const SMALLEST_BATCH: usize = 5;

/// Rows in f64, on their way through the transforms.
pub struct Reshaping<'a> {
    pub names: &'a [String],
    pub rows: Exact,
    /// For each row, its place among the rows read.
    pub origins: Vec<usize>,
    /// Of every row read.
    pub batches: Option<&'a Cells>,
    pub transforms: Vec<Transform>,
    pub warnings: Vec<Warning>,
}

/// The columns that the transforms leave.
pub fn remaining(names: &[String], transforms: &[Transform]) -> Vec<String> {
    let dropped = transforms.iter().filter(|transform| transform.operation == Operation::Drop);
    let dropped: Vec<_> = dropped.flat_map(|transform| &transform.columns).collect();
    names.iter().filter(|name| !dropped.contains(name)).cloned().collect()
}

/// Sums for the centre of each batch.
#[derive(Default)]
pub struct Batches(pub BTreeMap<String, (usize, Vec<f64>)>);

impl Batches {
    pub fn add(&mut self, batch: &str, row: &[f64]) {
        let (count, sums) =
            self.0.entry(batch_name(batch).into()).or_insert_with(|| (0, vec![0.0; row.len()]));
        *count += 1;
        sums.iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
    }

    /// The centres, and the names of the batches that are too small to have one.
    pub fn centres(self) -> (BTreeMap<String, Vec<f64>>, Vec<String>) {
        let (large, small): (Vec<_>, Vec<_>) =
            self.0.into_iter().partition(|(_, (count, _))| *count >= SMALLEST_BATCH);
        let mean = |(name, (count, sums)): (String, (usize, Vec<f64>))| {
            (name, sums.iter().map(|sum| sum / count as f64).collect())
        };
        (large.into_iter().map(mean).collect(), small.into_iter().map(|(name, _)| name).collect())
    }
}

impl Reshaping<'_> {
    pub fn follow(&mut self, settings: &DataSettings, exec: &Exec) -> Result<()> {
        self.scale(settings, exec).map_err(|error| error.at("data.transform"))?;
        self.adjust(&settings.adjust, exec).map_err(|error| error.at("data.adjust"))?;
        settings
            .dig
            .iter()
            .try_for_each(|dig| self.dig(dig, exec).map_err(|error| error.at("data.dig")))
    }

    fn apply(&mut self, operation: Operation, columns: Vec<String>, exec: &Exec) -> Result<()> {
        let transform = Transform { operation, columns };
        let places = transform.places(self.names)?;
        let keeps = self.rows.rewrite(exec, |row, numbers| {
            let (origin, operation) = (self.origins[row], &transform.operation);
            let applied =
                operation.apply(numbers, &places, batch(self.batches, origin), self.names);
            applied.map_err(|error| error.at(format!("row {}", origin + 1)))
        })?;
        keep_rows(&mut self.origins, 1, &keeps);
        self.transforms.push(transform);
        Ok(())
    }

    fn scale(&mut self, settings: &DataSettings, exec: &Exec) -> Result<()> {
        let mut chosen = Vec::new();
        for pattern in &settings.transform_columns {
            match matching(pattern, self.names) {
                none if none.is_empty() => {
                    return Err(Error::input(format!(
                        "no column that is searched fits {}",
                        quoted(pattern)
                    )));
                }
                places => chosen.extend(places),
            }
        }
        chosen.sort_unstable();
        chosen.dedup();
        let operation = match settings.transform {
            Scaling::None => return Ok(()),
            _ if chosen.is_empty() || self.origins.is_empty() => return Ok(()),
            Scaling::Log => Operation::Log,
            Scaling::Log1p => Operation::Log1p,
            Scaling::Asinh => Operation::Asinh { cofactor: settings.cofactor },
            Scaling::Rank => {
                let knots = self.rows.of_columns(&chosen, exec, normal_scores)?;
                let (values, scores) = knots.into_iter().unzip();
                Operation::Rank { values, scores }
            }
        };
        self.apply(operation, chosen.iter().map(|&j| self.names[j].clone()).collect(), exec)
    }

    fn adjust(&mut self, by: &str, exec: &Exec) -> Result<()> {
        if by.is_empty() {
            return Ok(());
        }
        let (mut batches, len) = (Batches::default(), self.origins.len());
        self.rows.each(|row, numbers| {
            batches.add(batch(self.batches, self.origins[row]), numbers);
            Ok(())
        })?;
        let (centres, small) = batches.centres();
        self.apply(Operation::Adjust { by: by.into(), centres }, self.names.to_vec(), exec)?;
        let message = format!(
            "batches of fewer than {SMALLEST_BATCH} rows cannot be centred, which leaves out {} of {}: {}",
            thousands(len - self.origins.len()),
            counted(len, "row"),
            some_of(&small)
        );
        if 2 * self.origins.len() < len {
            return Err(Error::input(format!(
                "column {} does not name batches; {message}",
                quoted(by)
            )));
        }
        self.warnings.extend((!small.is_empty()).then(|| Warning::new("small-batch", message)));
        Ok(())
    }

    fn dig(&mut self, dig: &Dig, exec: &Exec) -> Result<()> {
        let Dig { weights, offset, lower, upper, .. } = dig.clone();
        let operation = match dig.action {
            DigAction::Within | DigAction::Without => Operation::Keep {
                members: dig.action == DigAction::Within,
                weights,
                offset,
                lower,
                upper,
            },
            DigAction::Remove => {
                Operation::Remove { loadings: self.loadings(dig)?, weights, offset }
            }
            DigAction::Drop => Operation::Drop,
        };
        self.apply(operation, dig.columns.clone(), exec)?;
        let cuts = matches!(dig.action, DigAction::Within | DigAction::Without);
        let rows = format!(
            ": {}, whose cut edge can itself look like a finding",
            counted(self.origins.len(), "row")
        );
        self.warnings.push(Warning::new(
            "dug",
            format!("searching {}{}", dig.words(), if cuts { &rows } else { "" }),
        ));
        Ok(())
    }

    /// Each column's regression on the score, so that what is left does not correlate with it.
    fn loadings(&self, dig: &Dig) -> Result<Vec<f64>> {
        let places = places(&dig.columns, self.names)?;
        let (mut scores, mut first) = (Vec::new(), None);
        self.rows.each(|_, row| {
            scores.push(score(row, &places, &dig.weights, dig.offset));
            Ok(())
        })?;
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let scatter = scores.iter().map(|y| (y - mean).powi(2)).sum::<f64>().max(f64::MIN_POSITIVE);
        let mut loadings = vec![0.0; places.len()];
        self.rows.each(|place, row| {
            let first = first.get_or_insert_with(|| row.to_vec());
            for (loading, &j) in loadings.iter_mut().zip(&places) {
                *loading += (row[j] - first[j]) * (scores[place] - mean) / scatter;
            }
            Ok(())
        })?;
        Ok(loadings)
    }
}

fn batch(batches: Option<&Cells>, origin: usize) -> &str {
    batches.map_or("", |batches| batches.get(origin))
}

/// A table of those of the columns that are `kept`.
pub fn narrowed(rows: &Exact, names: &[String], kept: &[String]) -> Result<Table> {
    let (places, mut table, mut picked) =
        (places(kept, names)?, TableBuilder::new(kept), Vec::new());
    rows.each(|_, row| {
        picked.clear();
        picked.extend(places.iter().map(|&place| row[place]));
        table.push(&picked)
    })?;
    table.finish()
}

/// Some values, each with the Gaussian quantile of its rank. They are evenly spaced in that score,
/// so that the tails are drawn as finely as the middle.
fn normal_scores(mut column: Vec<f64>) -> (Vec<f64>, Vec<f64>) {
    const KNOTS: usize = 200;
    column.sort_unstable_by(f64::total_cmp);
    let (len, last) = (column.len() as f64, column.len() - 1);
    let reach = -quantile(0.5 / len);
    let place = |knot: usize| {
        (normal_below(reach * (2.0 * knot as f64 / KNOTS as f64 - 1.0)) * len) as usize
    };
    let mut values: Vec<_> = (0..=KNOTS).map(|knot| column[place(knot).min(last)]).collect();
    values.dedup();
    let mid_rank = |x: &f64| {
        (column.partition_point(|y| y < x) + column.partition_point(|y| y <= x)) as f64 / 2.0
    };
    let scores = values.iter().map(|x| quantile(mid_rank(x) / len)).collect();
    (values, scores)
}

fn quantile(share: f64) -> f64 {
    (0..40)
        .fold(0.0, |z, halving| z + (share - normal_below(z)).signum() * 4.0 / 2f64.powi(halving))
}
