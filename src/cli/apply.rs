//! `pursuit apply`: scores new rows with a saved result.

use std::io::{self, Write};
use std::path::Path;

use super::args::Options;
use super::output::{emit, note};
use super::signals;
use crate::data::{Stream, source_name};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::preset::{Preset, Settings};
use crate::report::Report;
use crate::store::scores::ScoreTable;
use crate::store::shown;
use crate::text::{counted, percent, thousands};
use crate::warning::Warning;

pub fn apply(result: &Path, data: &str, options: &Options, exec: &Exec) -> Result<()> {
    signals::exit_on_signals();
    options.of_a_search().map_or(Ok(()), refuse)?;
    let result = if result.is_dir() { &result.join("result.json") } else { result };
    let report = read(result).map_err(|error| error.at(shown(result)))?;
    let mut preset = Preset::default();
    for (key, value) in &report.reading.keys {
        let value = toml::Value::try_from(value).map_err(|error| Error::input(error.to_string()));
        value
            .and_then(|value| preset.set_value(key, value))
            .map_err(|error| error.at(shown(result)))?;
    }
    options.set_keys(&mut preset)?;
    let (changed, reading) =
        (Settings::default().differences(&preset.settings), preset.settings.reading_keys());
    let idle = changed.iter().find(|entry| !reading.contains(entry) && entry.0 != "export.escape");
    idle.map_or(Ok(()), |(key, _)| refuse(key))?;
    preset.set_value("data.path", data.into())?;
    let (settings, name) = (&preset.settings, source_name(&preset.settings.data));

    let saved = (&report.columns[..], &report.reading, &report.transforms[..]);
    let stream = Stream::open((data, &settings.data.reading), saved, exec)
        .map_err(|error| error.at(&name))?;
    let warn = |warning: &Warning| note(&format!("warning: {}", warning.message));
    stream.warnings.iter().for_each(warn);
    for method in report.methods_that_cannot_extend() {
        note(&format!(
            "warning: the clusters of {method} cannot extend to new rows, and are left out"
        ));
    }

    let scores = ScoreTable::new(&report, &[], settings.export.escape, exec);
    // A fault of the input must pass through the writer, so that no file is left half written.
    let mut read = Ok(None);
    let write = |out: &mut dyn Write| {
        read = scores.stream(&stream, out)?;
        if read.is_ok() { Ok(()) } else { Err(io::ErrorKind::InvalidInput.into()) }
    };
    let written = emit(options.out.as_deref().unwrap_or(Path::new("-")), write);
    read.map_err(|error| error.at(name))?.iter().for_each(warn);
    if written? {
        compare(&report, scores.into_counts());
    }
    Ok(())
}

fn refuse(option: &str) -> Result<()> {
    Err(Error::input(format!("{option} is not for apply, which repeats what the result has saved")))
}

/// Sets each group's share of the new rows beside its share of those searched.
fn compare(report: &Report, (rows, members): (usize, Vec<usize>)) {
    let groups = report.numbered_findings().zip(members).filter(|(own, _)| own.finding.size > 0);
    for (own, members) in groups {
        let (now, before) = (percent(members, rows), percent(own.finding.size, report.rows));
        let (members, rows) = (thousands(members), counted(rows, "row"));
        note(&format!("{}: {members} of {rows} ({now}; it was {before})", own.title()));
    }
}

fn read(path: &Path) -> Result<Report> {
    let bytes = std::fs::read(path).map_err(|error| Error::input(error.to_string()))?;
    Report::from_json(&encoding_rs::UTF_8.decode(&bytes).0)
}
