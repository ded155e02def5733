//! `pursuit apply`: scores new rows with a saved result.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::Path;

use super::args::{Options, set_paths};
use super::output::{emit, note};
use super::signals;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::explain::{leaf_drift, share_drift};
use crate::pipeline::NewRows;
use crate::preset::{Preset, Settings};
use crate::result::RunResult;
use crate::schema::Report;
use crate::store::scores::{ScoreWriter, TextStyle, Written};
use crate::store::{shown, suspects};
use crate::text::{counted, percent, quoted, thousands};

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
    let mut preset = stored_reading_keys(&result).map_err(|error| error.at(shown(path)))?;
    options.set_keys(&mut preset)?;
    ensure_only_reading_keys(&preset.settings)?;
    set_paths(&mut preset, data)?;
    if let Some(meta) = &options.meta {
        preset.set_value("data.meta", meta.as_str().into())?;
    }
    let settings = &preset.settings;

    let known: HashSet<&str> = result.column_roles().map(|(name, _)| name).collect();
    let rows = NewRows::open(&result.pipeline, &settings.data, settings.data.stamp(), exec)
        .and_then(|rows| rows.ensure_no_longer_list(|name| known.contains(name)).map(|()| rows))
        .map_err(|error| error.at(settings.data.source_name()))?;
    for warning in &rows.warnings {
        note(&format!("warning: {}", warning.message));
    }
    for method in result.methods_without_a_rule() {
        note(&format!(
            "warning: the clusters of {method} cannot extend to new rows, and are left out"
        ));
    }

    let style = TextStyle { escape_formulas: settings.export.escape, printable: is_terminal(out) };
    let mut written = None;
    emit(out, |out| {
        written = Some(ScoreWriter::new(&result, &[], style).write_new_rows(&rows, out)?);
        Ok(())
    })?;
    // There is nothing to report if the reader of a pipe left early.
    let Some(written) = written else { return Ok(()) };
    report(&result, &written);
    if let Some(out) = suspects_out {
        let style = TextStyle { printable: is_terminal(out), ..style };
        emit(out, |out| suspects::write(&written.suspects, &result, style, out))?;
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

/// A preset that reads a file as the result's own file was read.
fn stored_reading_keys(result: &RunResult) -> Result<Preset> {
    let mut preset = Preset::default();
    for (key, value) in &result.reading_keys {
        let value =
            toml::Value::try_from(value).map_err(|error| Error::input(error.to_string()))?;
        preset.set_value(key, value)?;
    }
    Ok(preset)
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
fn report(result: &RunResult, written: &Written) {
    let rows = written.rows;
    let counted_findings = || result.numbered_findings().zip(written.members.iter().copied());
    let mut warnings = [written.warnings.clone(), written.ranges.warnings(result)].concat();
    warnings.extend(
        counted_findings()
            .filter_map(|(numbered, members)| share_drift(numbered, members, rows, result.rows)),
    );
    let leaves = counted_leaves(result, written);
    warnings.extend(
        leaves
            .iter()
            .filter_map(|(title, new, old)| leaf_drift(title, (*new, rows), (*old, result.rows))),
    );
    for warning in warnings {
        note(&format!("warning: {}", warning.message));
    }
    let findings = counted_findings()
        .map(|(numbered, members)| (numbered.title(), members, numbered.finding.size));
    for (title, new, old) in findings.chain(leaves).filter(|&(_, _, old)| old > 0) {
        note(&format!(
            "{title}: {} of {} ({}; it was {})",
            thousands(new),
            counted(rows, "row"),
            percent(new, rows),
            percent(old, result.rows)
        ));
    }
    if result.flags_suspects() {
        written.suspects.summary(result).iter().for_each(|line| note(line));
    }
}

/// The title of each leaf of each tree, with its size among the new rows and among the searched ones.
fn counted_leaves(result: &RunResult, written: &Written) -> Vec<(String, usize, usize)> {
    let mut leaves = Vec::new();
    for method in &result.methods {
        let (Some(tree), Some(old), Some(new)) =
            (method.tree(), &method.clusters, written.cluster_sizes.get(&method.name))
        else {
            continue;
        };
        for (cluster, name) in tree.names_of_clusters().into_iter().enumerate() {
            let name = name.map(|name| format!(" {}", quoted(name))).unwrap_or_default();
            let title = format!("{} leaf {cluster}{name}", method.name);
            leaves.push((title, new[cluster], old.sizes[cluster]));
        }
    }
    leaves
}
