//! `results.csv` and `summary.csv`.

use std::io::{self, Write};

use super::journal::Journal;
use crate::preset::{Measure, display};
use crate::store::tables::escaped;
use crate::sweep::tally::Tally;
use crate::sweep::theory::LowDegree;
use crate::sweep::trial::Trial;
use crate::sweep::{Plan, Slot};

/// The name and the cell's value of each swept key, and then of its formulas if it has any.
fn keys(cell: usize, plan: &Plan) -> (Vec<String>, Vec<String>) {
    let mut pairs = Vec::new();
    for (axis, place) in plan.grid().swept().zip(plan.grid().places(cell)) {
        pairs.push((axis.key.clone(), &plan.cells[cell][&axis.key]));
        pairs.extend(
            axis.has_formulas().then(|| (format!("{}_formula", axis.key), &axis.values[place])),
        );
    }
    pairs.into_iter().map(|(name, value)| (name, text(&display(value), plan))).unzip()
}

fn text(cell: &str, plan: &Plan) -> String {
    escaped(cell, plan.preset.settings.export.escape).into()
}

/// Also adds every trial to `tally`.
pub fn results(
    journal: &Journal,
    plan: &Plan,
    tally: &mut Tally,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let first = ["method", "model", "rows", "dims", "p", "batch_size", "trial"];
    let last = ["verdict", "stop", "error", "trial_seed"];
    csv.serialize((first, Measure::ALL.map(Measure::name), keys(0, plan).0, last))?;
    for cell in 0..plan.cells.len() {
        let (_, values) = keys(cell, plan);
        for trial in 0..plan.grid().trials() {
            let Some(own) = journal.read(Slot { cell, trial })? else { continue };
            tally.add(&own, plan);
            let Trial { model, rows, dims, p, seed, methods, .. } = &own;
            for run in methods {
                let first =
                    (text(&run.method, plan), model, rows, dims, p, run.batch_size, trial + 1);
                let measures = Measure::ALL.map(|measure| {
                    run.measures.get(measure.name()).map(|&value| display(&value.into()))
                });
                let error = run.error.as_ref().map(|error| text(error, plan));
                csv.serialize((first, measures, &values, (&run.verdict, &run.stop, error, seed)))?;
            }
        }
    }
    csv.flush()
}

pub fn summary(tally: &Tally, plan: &Plan, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let measures = tally.measures();
    let names: Vec<_> =
        measures.iter().flat_map(|own| ["", "_se"].map(|end| [own.name(), end].concat())).collect();
    csv.serialize(("method", keys(0, plan).0, ["trials", "failed"], names, "low_degree_norm"))?;
    for cell in 0..plan.cells.len() {
        let (settings, (_, values)) =
            (plan.of_cell(cell).map_err(io::Error::other)?.settings, keys(cell, plan));
        let low_degree = LowDegree::of(&settings.data, settings.figure.degree);
        for (method, name) in
            plan.methods.iter().enumerate().filter(|(_, name)| settings.methods.contains(name))
        {
            let entry = tally.entry(cell, method);
            let figures: Vec<_> = measures
                .iter()
                .flat_map(|&own| [entry.of(own).mean(), entry.of(own).error()])
                .collect();
            let norm = low_degree.as_ref().map(|own| own.norm(settings.rows_seen(name)));
            csv.serialize((
                text(name, plan),
                &values,
                [entry.trials, entry.failed],
                figures,
                norm,
            ))?;
        }
    }
    csv.flush()
}
