//! `pursuit sweep`: runs a grid of trials into one folder, and prints their means.

use std::path::Path;
use std::sync::Arc;

use super::args::{Options, Sweep};
use super::output::{ProgressLine, note, print};
use super::signals;
use crate::error::{Error, Result};
use crate::exec::{Exec, Interrupts};
use crate::job::JobSpec;
use crate::plot::phases::MOST_PANELS;
use crate::preset::Measure;
use crate::store::shown;
use crate::store::sweep::{SweepFolder, stored_preset};
use crate::sweep::Plan;
use crate::sweep::figure::{Drawing, Panel, Plotter};
use crate::sweep::summary::{Failures, Summary};
use crate::text::{aligned, counted, short};
use crate::tui;

/// Longer labels are cut, so that one long value cannot push the table off the screen.
const WIDEST_COLUMN: usize = 40;

/// Returns the exit status.
pub fn sweep(args: &Sweep, options: &Options, exec: Exec) -> Result<u8> {
    let Some(path) = options.out.as_deref() else {
        return Err(Error::input("a sweep needs a folder: --out DIR"));
    };
    if options.json {
        return Err(Error::input(
            "a sweep has no --json; its results.csv and summary.csv hold everything",
        ));
    }
    let JobSpec { title, preset, .. } = choose_preset(args, options, path)?;
    if !preset.sweep.is_given() {
        let size = if preset.settings.data.path.is_empty() { "rows" } else { "sample" };
        return Err(Error::input(format!(
            "{title} has no [sweep]; try --preset fig1a --quick, or --set sweep.data.{size}=600,1200,2400"
        )));
    }
    let plan = Plan::new(preset)?;

    // While there is a screen, it handles the signals itself.
    let has_screen = tui::has_terminal();
    if !has_screen {
        signals::die_on_signals();
    }
    let on_wait =
        || note(&format!("waiting for another process that does these trials in {}", shown(path)));
    let folder = Arc::new(SweepFolder::open(path, plan, args.shard, exec.threads(), &on_wait)?);
    if let Some(warning) = &folder.version_warning {
        note(warning);
    }
    let done_before = folder.progress().done;
    if has_screen {
        let status = tui::sweep::dashboard(&title, &folder, options.ascii, &exec)?;
        if status != 0 {
            return Ok(status);
        }
        signals::die_on_signals();
    } else {
        run_with_progress_line(&folder)?;
    }
    folder.write_reports()?;
    report(&folder, done_before)?;
    Ok(0)
}

/// With neither data nor a preset on the command line, a sweep in the folder is taken up again.
fn choose_preset(args: &Sweep, options: &Options, folder: &Path) -> Result<JobSpec> {
    if args.data.is_empty()
        && !options.names_preset()
        && let Some(preset) = stored_preset(folder)?
    {
        return Ok(JobSpec::new(shown(folder), options.applied_to(preset, &[])?));
    }
    let mut inputs = options.inputs(&args.data)?;
    if args.quick {
        inputs.preset = inputs.preset.with_quick_grid();
    }
    options.spec(inputs)
}

fn run_with_progress_line(folder: &SweepFolder) -> Result<()> {
    let line = ProgressLine::new();
    let on_trial = || line.show(|| folder.progress().to_string());
    let outcome = folder.run_missing(&Interrupts::default(), &on_trial);
    line.clear();
    outcome
}

/// Prints the means, and says what is left to do. It is an error if every trial of a whole sweep failed.
fn report(folder: &SweepFolder, done_before: usize) -> Result<()> {
    let is_whole = folder.shard.is_none();
    if is_whole {
        let tables = folder.with_summary(|summary| tables_of_means(summary, folder));
        print(|out| out.write_all(tables.as_bytes()))?;
    }
    let progress = folder.progress();
    let next_step = if progress.done < progress.total {
        "the same command does the rest"
    } else if is_whole {
        "see results.csv, summary.csv and plots"
    } else {
        "once every shard is done, the same command without --shard gathers them"
    };
    let new = progress.done - done_before;
    note(&format!("{progress} in {} ({new} new); {next_step}", shown(&folder.path)));

    if let Some(Failures { count, first }) = folder.with_summary(|summary| summary.failures.clone())
    {
        if is_whole && folder.with_summary(Summary::measures).is_empty() {
            return Err(Error::failure(format!("every trial failed; {first}")));
        }
        note(&format!("warning: a method failed in {}, such as {first}", counted(count, "trial")));
    }
    Ok(())
}

/// Each panel as a table, followed by what was fitted to it.
fn tables_of_means(summary: &Summary, folder: &SweepFolder) -> String {
    let measure = summary.measure_or_first(folder.plan.preset.settings.figure.measure);
    let plotter = Plotter::new(measure, summary, &folder.plan);
    let mut text = String::new();
    for panel in folder.panels.iter().take(MOST_PANELS) {
        let drawing = plotter.draw(panel);
        let separator = if panel.title.is_empty() { "" } else { ": " };
        text += &format!("mean {}{separator}{}\n", measure.name(), panel.title);
        let mut lines = aligned(&table_cells(panel, &drawing, measure, summary), WIDEST_COLUMN);
        // If no key varies, the heading is blank.
        lines.retain(|line| !line.trim().is_empty());
        for line in lines.iter().chain(&drawing.remarks) {
            text += &format!("  {line}\n");
        }
        text += "\n";
    }
    text
}

/// A heading, and then a line for each row of a heat map from the top down, or for each curve.
fn table_cells(
    panel: &Panel,
    drawing: &Drawing,
    measure: Measure,
    summary: &Summary,
) -> Vec<Vec<String>> {
    let line_of_means = |name: &str, cells: &[usize], method: usize| {
        let mut line = vec![name.to_owned()];
        for &cell in cells {
            line.push(match summary.entry(cell, method).measure(measure).mean() {
                Some(mean) if measure.is_success() => format!("{mean:.2}"),
                Some(mean) => short(mean),
                None => "-".into(),
            });
        }
        line
    };
    let mut heading = match panel.method() {
        Some(_) => vec![format!("{} \\ {}", drawing.y.title, drawing.x.title)],
        None => vec![drawing.x.title.clone()],
    };
    heading.extend(drawing.x.ticks.iter().map(|(_, label)| label.clone()));

    let mut lines = vec![heading];
    if let Some(method) = panel.method() {
        let rows = drawing.y.ticks.iter().zip(panel.cells.chunks(panel.width()));
        for ((_, label), cells) in rows.rev() {
            lines.push(line_of_means(label, cells, method));
        }
    }
    for (method, curve) in drawing.curves.iter().enumerate() {
        lines.push(line_of_means(&curve.name, &panel.cells, method));
    }
    lines
}
