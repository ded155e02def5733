//! `pursuit run`: the job with no screen.

use super::args::Options;
use super::output::{ProgressLine, note, print};
use super::signals;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::job::{JobSpec, Opened, Outcome};
use crate::result::RunResult;
use crate::schema::Report;
use crate::store;
use crate::view::summary;

/// Searches or resumes, then prints the result and saves it. Returns whether anyone read the output.
pub fn run(spec: &JobSpec, options: &Options, exec: Exec) -> Result<bool> {
    signals::die_on_signals();
    let line = ProgressLine::new();
    let watcher = line.clone();
    let exec = exec.watched_by(move |progress| watcher.show(|| progress.to_string()));
    let found = search(spec, &exec);
    line.clear();
    let (result, outcome) = found?;

    for warning in result.further_warnings() {
        note(&format!("warning: {warning}"));
    }
    // If the save fails, the result is still printed.
    let saved = match (&options.out, &outcome) {
        (None, _) => Ok(None),
        (Some(folder), Some(outcome)) => store::folder::save(outcome, Some(folder)).map(Some),
        (Some(_), None) => Err(Error::input(
            "nothing was saved, since a result folder needs the rows; \
             --json prints a result that `pursuit apply` reads",
        )),
    };
    let render = || summary::render(&spec.title, &result, outcome.as_ref());
    let summary = (!options.json).then(render).transpose()?;
    line.clear();
    let was_read = print(|out| match summary {
        Some(text) => out.write_all(text.as_bytes()),
        None => Report::of(&result).write_json(out),
    })?;
    if let Some(saved) = saved? {
        note(&saved.message);
    }
    result.ensure_a_method_ran()?;
    Ok(was_read)
}

/// The result and, unless it is of a saved run whose rows are gone, what is needed to save it.
fn search(spec: &JobSpec, exec: &Exec) -> Result<(RunResult, Option<Outcome>)> {
    match spec.open(false, exec)? {
        Opened::Job(mut job) => {
            job.run("searching", exec)?;
            let outcome = job.outcome(exec)?;
            Ok((outcome.result.clone(), Some(outcome)))
        }
        Opened::WithoutRows(stored) => Ok((stored.result.clone(), None)),
    }
}
