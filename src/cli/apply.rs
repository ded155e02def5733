//! `pursuit apply`: scores new rows with a saved result.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::args::{Options, set_paths};
use super::output::{emit, note};
use super::signals;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::job::{CountedGroup, RowScorer, ScoringPass, Tally};
use crate::preset::Settings;
use crate::result::RunResult;
use crate::schema::Report;
use crate::store::scores::{self, TextStyle};
use crate::store::{shown, suspects};
use crate::text::{counted, percent, thousands};

pub fn apply(
    path: &Path,
    data: &[String],
    suspects_out: Option<&Path>,
    options: &Options,
    exec: &Exec,
) -> Result<()> {
    signals::die_on_signals();
    if let Some(flag) = options.first_search_flag() {
        return Err(not_for_apply(flag));
    }
    let out = options.out.as_deref().unwrap_or(Path::new("-"));
    ensure_named_as_text("--out", out)?;
    if let Some(suspects_out) = suspects_out {
        ensure_named_as_text("--suspects", suspects_out)?;
        if suspects_out == out {
            return Err(Error::input(
                "the scores and --suspects would both go to one place; give --out another",
            ));
        }
    }
    let path = if path.is_dir() { &path.join("result.json") } else { path };
    let result = read_result(path).map_err(|error| error.at(shown(path)))?;
    if suspects_out.is_some() && !result.flags_suspects() {
        let message = "it flags no suspects; search again with auto for --suspects";
        return Err(Error::input(message).at(shown(path)));
    }
    let mut preset = result.reading_preset().map_err(|error| error.at(shown(path)))?;
    options.set_keys(&mut preset)?;
    ensure_only_reading_keys(&preset.settings)?;
    set_paths(&mut preset, data)?;
    if let Some(meta) = &options.meta {
        preset.set_value("data.meta", meta.as_str().into())?;
    }
    let settings = &preset.settings;

    let (pass, warnings) = ScoringPass::of_new_rows(&result, &settings.data, exec)?;
    for warning in warnings {
        note(&format!("warning: {}", warning.message));
    }

    let style = TextStyle { escape_formulas: settings.export.escape, printable: is_terminal(out) };
    let mut tally = None;
    emit(out, |out| {
        tally = Some(scores::write(&pass, style, out)?);
        Ok(())
    })?;
    // There is nothing to report if the reader of a pipe left early.
    let Some(tally) = tally else { return Ok(()) };
    report(&pass.scorer, &tally);
    if let Some(out) = suspects_out {
        let style = TextStyle { printable: is_terminal(out), ..style };
        emit(out, |out| suspects::write(&tally.suspects, &result, style, out))?;
    }
    Ok(())
}

/// The scores are CSV, and no program could open them under a name that promises something else.
fn ensure_named_as_text(option: &str, out: &Path) -> Result<()> {
    #[rustfmt::skip]
    const OTHER_FORMATS: [&str; 23] = [
        "parquet", "parq", "pq", "feather", "arrow", "xlsx", "xls", "ods", "npy", "npz", "h5", "h5ad", "fcs", "json",
        "jsonl", "pkl", "rds", "sqlite", "zip", "gz", "bz2", "xz", "zst",
    ];
    let extension = out.extension().unwrap_or_default();
    if !OTHER_FORMATS.iter().any(|other| extension.eq_ignore_ascii_case(other)) {
        return Ok(());
    }
    Err(Error::input(format!(
        "{option} {}: apply writes plain CSV; give it a name that ends in .csv",
        shown(out)
    )))
}

fn read_result(path: &Path) -> Result<RunResult> {
    let bytes = std::fs::read(path).map_err(|error| Error::input(error.to_string()))?;
    Report::from_json(&encoding_rs::UTF_8.decode(&bytes).0)?.into_result()
}

/// Any other key would be ignored, so it is refused.
fn ensure_only_reading_keys(settings: &Settings) -> Result<()> {
    let mut allowed = Settings { export: settings.export, ..Settings::default() };
    allowed.data.reading = settings.data.reading.clone();
    allowed.data.meta.clone_from(&settings.data.meta);
    allowed.differences(settings).first().map_or(Ok(()), |(key, _)| Err(not_for_apply(key)))
}

fn not_for_apply(option: &str) -> Error {
    Error::input(format!("{option} is not for apply, which repeats what the result has saved"))
}

/// Whether `--out` leads to a terminal, as standard output or as a device such as `/dev/tty`.
fn is_terminal(out: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    if out == Path::new("-") {
        return io::stdout().is_terminal();
    }
    out.metadata().is_ok_and(|about| about.file_type().is_char_device())
}

/// Warns of drift, sets each group's share of the new rows beside its share of the rows that it was
/// found in, and names the worst suspects.
fn report(scorer: &RowScorer<'_>, tally: &Tally) {
    let result = scorer.result;
    for warning in tally.warnings(scorer) {
        note(&format!("warning: {}", warning.message));
    }
    let groups = tally.groups(scorer).into_iter().filter(|group| group.searched_size > 0);
    for CountedGroup { title, size, searched_size } in groups {
        note(&format!(
            "{title}: {} of {} ({}; it was {})",
            thousands(size),
            counted(tally.rows, "row"),
            percent(size, tally.rows),
            percent(searched_size, result.rows)
        ));
    }
    if result.flags_suspects() {
        tally.suspects.summary(result).iter().for_each(|line| note(line));
    }
}
