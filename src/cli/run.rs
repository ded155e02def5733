//! `pursuit run`: the job with no screen.

use super::args::Options;
use super::output::{ProgressLine, note, print};
use super::signals;
use crate::error::Result;
use crate::exec::Exec;
use crate::job::JobSpec;
use crate::schema::Report;
use crate::store;
use crate::view::{findings_table, reasons};

/// Returns whether anyone read the output.
pub fn run(spec: &JobSpec, options: &Options, exec: Exec) -> Result<bool> {
    signals::exit_on_signals();
    let line = ProgressLine::new();
    let watcher = line.clone();
    let exec = exec.watched_by(move |progress| watcher.show(|| progress.to_string()));
    let outcome = spec.job(false, &exec).and_then(|mut job| {
        job.run("searching", &exec)?;
        job.outcome(&exec)
    });
    line.clear();
    let outcome = outcome?;

    let result = &outcome.result;
    result.further_warnings().for_each(|warning| note(&format!("warning: {warning}")));
    // If the save fails, the result is still printed.
    let saved = options
        .out
        .as_deref()
        .map(|folder| store::folder::save(&outcome, Some(folder)))
        .transpose();
    line.clear();
    let was_read = print(|out| match options.json {
        true => Report::of(result).write_json(out),
        false => {
            write!(
                out,
                "{}{}",
                findings_table::render(&spec.title, result),
                reasons::render(&outcome)
            )
        }
    })?;
    saved?.iter().for_each(|saved| note(saved));
    result.ensure_a_method_ran().map(|()| was_read)
}
