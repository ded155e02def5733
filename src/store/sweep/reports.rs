//! Writes `results.csv`, `summary.csv` and the plots from the journal.

use std::io::{self, Write};
use std::path::Path;

use super::journal::Journal;
use crate::error::Result;
use crate::plot::phases;
use crate::preset::{Measure, display};
use crate::store::files::replace;
use crate::store::tables::escaped;
use crate::sweep::figure::{Panel, Plotter};
use crate::sweep::summary::Summary;
use crate::sweep::theory::LowDegree;
use crate::sweep::trial::Trial;
use crate::sweep::{Plan, TrialId};

pub const NAMES: [&str; 3] = ["results.csv", "summary.csv", "plots"];

/// Returns the summary that was written. It adds the trials in the grid's order, so that the order in
/// which they finished does not affect the rounding.
pub fn write(folder: &Path, journal: &Journal, plan: &Plan, panels: &[Panel]) -> Result<Summary> {
    let [results_path, summary_path, plots_folder] = NAMES.map(|name| folder.join(name));
    let mut summary = Summary::new(plan);
    replace(&results_path, |out| write_results(journal, plan, &mut summary, out))?;
    replace(&summary_path, |out| write_summary(&summary, plan, out))?;
    for measure in summary.measures() {
        let plotter = Plotter::new(measure, &summary, plan);
        for (page, panels) in (1..).zip(panels.chunks(phases::MOST_PANELS)) {
            let drawings: Vec<_> = panels.iter().map(|panel| plotter.draw(panel)).collect();
            let suffix = if page > 1 { format!("-{page}") } else { String::new() };
            let path = plots_folder.join(format!("{}{suffix}.svg", measure.name()));
            replace(&path, |out| out.write_all(phases::figure(&drawings).as_bytes()))?;
        }
    }
    Ok(summary)
}

/// Writes a line for each trial and method, and adds every trial to `summary` on the way.
fn write_results(
    journal: &Journal,
    plan: &Plan,
    summary: &mut Summary,
    out: &mut dyn Write,
) -> io::Result<()> {
    let key_columns = KeyColumns::new(plan);
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.serialize((
        ["method", "model", "rows", "dims", "p", "batch_size", "trial"],
        Measure::ALL.map(Measure::name),
        key_columns.names(),
        ["verdict", "stop", "error", "trial_seed", "version"],
    ))?;
    for cell in 0..plan.cells.len() {
        let key_values = key_columns.values(cell);
        for number in 0..plan.grid().trials() {
            let Some(trial) = journal.read(TrialId { cell, trial: number })? else { continue };
            summary.add(&trial, plan);
            let Trial { model, rows, dims, p, seed, methods, version, .. } = &trial;
            for run in methods {
                let method = text_cell(&run.method, plan);
                let error = run.error.as_ref().map(|error| text_cell(error, plan));
                csv.serialize((
                    (method, model, rows, dims, p, run.batch_size, number + 1),
                    Measure::ALL.map(|measure| run.value(measure).map(|x| display(&x.into()))),
                    &key_values,
                    (&run.verdict, &run.stop, error, seed, text_cell(version, plan)),
                ))?;
            }
        }
    }
    csv.flush()
}

/// Writes a line for each cell and method.
fn write_summary(summary: &Summary, plan: &Plan, out: &mut dyn Write) -> io::Result<()> {
    let key_columns = KeyColumns::new(plan);
    let measures = summary.measures();
    let mut measure_names = Vec::new();
    for measure in &measures {
        measure_names.push(measure.name().to_owned());
        measure_names.push(format!("{}_se", measure.name()));
    }
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let counts = ["trials", "failed"];
    csv.serialize(("method", key_columns.names(), counts, measure_names, "low_degree_norm"))?;

    for cell in 0..plan.cells.len() {
        let settings = plan.cell_preset(cell).map_err(io::Error::other)?.settings;
        let key_values = key_columns.values(cell);
        let low_degree = LowDegree::of(&settings.data, settings.figure.degree);
        for (method, name) in plan.methods.iter().enumerate() {
            if !settings.methods.contains(name) {
                continue;
            }
            let entry = summary.entry(cell, method);
            let mut statistics = Vec::new();
            for &measure in &measures {
                statistics.push(entry.measure(measure).mean());
                statistics.push(entry.measure(measure).standard_error());
            }
            let norm = low_degree.as_ref().map(|ratio| ratio.norm(settings.rows_seen(name)));
            let counts = [entry.trials, entry.failed];
            csv.serialize((text_cell(name, plan), &key_values, counts, statistics, norm))?;
        }
    }
    csv.flush()
}

/// The columns that say which cell a line belongs to: one for each swept key, and after a key that
/// has formulas, one more for the formula.
struct KeyColumns<'a> {
    plan: &'a Plan,
    /// One for each swept key. Finding this out takes a pass over all its values.
    has_formulas: Vec<bool>,
}

impl<'a> KeyColumns<'a> {
    fn new(plan: &'a Plan) -> Self {
        Self { plan, has_formulas: plan.grid().swept().map(|axis| axis.has_formulas()).collect() }
    }

    fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (axis, &has_formulas) in self.plan.grid().swept().zip(&self.has_formulas) {
            names.push(axis.key.clone());
            if has_formulas {
                names.push(format!("{}_formula", axis.key));
            }
        }
        names
    }

    fn values(&self, cell: usize) -> Vec<String> {
        let coordinates = self.plan.grid().coordinates(cell);
        let mut values = Vec::new();
        for (index, axis) in self.plan.grid().swept().enumerate() {
            values.push(&self.plan.cells[cell][&axis.key]);
            if self.has_formulas[index] {
                values.push(&axis.values[coordinates[index]]);
            }
        }
        values.into_iter().map(|value| text_cell(&display(value), self.plan)).collect()
    }
}

/// Text that a spreadsheet will not run as a formula, unless `export.escape` is off.
fn text_cell(text: &str, plan: &Plan) -> String {
    escaped(text, plan.preset.settings.export.escape).into()
}
