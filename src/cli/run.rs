//! `pursuit run`: the job with no screen.

use super::args::Options;
use super::output::{ProgressLine, note, print};
use super::{reasons, signals, table};
use crate::error::Result;
use crate::exec::Exec;
use crate::job::Opening;
use crate::store;

/// Returns whether anyone read the output.
pub fn run(opening: &Opening, options: &Options, exec: Exec) -> Result<bool> {
    signals::exit_on_signals();
    let line = ProgressLine::new();
    let watcher = line.clone();
    let exec = exec.watched_by(move |progress| watcher.show(|| progress.to_string()));
    let outcome = opening.job(false, &exec).and_then(|mut job| {
        job.run("searching", &exec)?;
        job.outcome(&exec)
    });
    line.clear();
    let outcome = outcome?;

    let report = &outcome.report;
    report.further_warnings().for_each(|warning| note(&format!("warning: {warning}")));
    // If the save fails, the result is still printed.
    let saved = options
        .out
        .as_deref()
        .map(|folder| store::folder::save(&outcome, Some(folder)))
        .transpose();
    line.clear();
    let was_read = print(|out| match options.json {
        true => report.write_json(out),
        false => {
            write!(out, "{}{}", table::render(&opening.title, report), reasons::render(&outcome))
        }
    })?;
    saved?.iter().for_each(|saved| note(saved));
    report.ensure_a_method_ran().map(|()| was_read)
}
