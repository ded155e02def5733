//! `pursuit sweep`: a grid of runs into one folder.

use std::sync::Arc;

use super::args::{Options, Sweep};
use super::output::{ProgressLine, note, print};
use super::signals;
use crate::error::{Error, Result};
use crate::exec::{Exec, Interrupts};
use crate::plot::phases::MOST_PANELS;
use crate::store::shown;
use crate::store::sweep::{SweepFolder, stored_preset};
use crate::sweep::Plan;
use crate::sweep::tally::Tally;
use crate::text::{aligned, counted, short};
use crate::tui;

/// Returns the exit status.
pub fn sweep(sweep: &Sweep, options: &Options, exec: Exec) -> Result<u8> {
    let path =
        options.out.as_deref().ok_or_else(|| Error::input("a sweep needs a folder: --out DIR"))?;
    if options.json {
        return Err(Error::input(
            "a sweep has no --json; its results.csv and summary.csv hold everything",
        ));
    }
    let stored = (sweep.data.is_none() && !options.names_preset()).then(|| stored_preset(path));
    let (title, preset) = match stored.transpose()?.flatten() {
        Some(preset) => (shown(path), options.applied_to(preset, None)?),
        None => {
            let spec = options.opening_at(sweep.data.as_deref(), sweep.quick)?;
            (spec.title, spec.preset)
        }
    };
    if !preset.sweep.is_given() {
        let size = if preset.settings.data.path.is_empty() { "rows" } else { "sample" };
        return Err(Error::input(format!(
            "{title} has no [sweep]; try --preset fig1a --quick, or --set sweep.data.{size}=600,1200,2400"
        )));
    }
    let plan = Plan::new(preset)?;
    let on_wait =
        || note(&format!("waiting for another process that does these trials in {}", shown(path)));
    let has_screen = tui::has_terminal();
    if !has_screen {
        signals::exit_on_signals();
    }
    let folder = Arc::new(SweepFolder::open(path, plan, sweep.shard, exec.threads(), on_wait)?);
    let before = folder.standing().done;
    if has_screen {
        if let status @ 1.. = tui::sweep::dashboard(&title, &folder, options.ascii, &exec)? {
            return Ok(status);
        }
    } else {
        let line = ProgressLine::new();
        let ended =
            folder.complete(&Interrupts::default(), || line.show(|| folder.standing().to_string()));
        line.clear();
        ended?;
    }
    folder.derive()?;

    let standing = folder.standing();
    if sweep.shard.is_none() {
        print(|out| out.write_all(folder.with_tally(|tally| findings(tally, &folder)).as_bytes()))?;
    }
    let next = match sweep.shard {
        _ if standing.done < standing.total => "the same command does the rest",
        Some(_) => "once every shard is done, the same command without --shard gathers them",
        None => "see results.csv, summary.csv and plots",
    };
    note(&format!("{standing} in {} ({} new); {next}", shown(path), standing.done - before));
    match folder.with_tally(|tally| (tally.failures.clone(), tally.measures().is_empty())) {
        (Some((_, first)), true) if sweep.shard.is_none() => {
            Err(Error::failure(format!("every trial failed; {first}")))
        }
        (Some((count, first)), _) => {
            note(&format!(
                "warning: a method failed in {}, such as {first}",
                counted(count, "trial")
            ));
            Ok(0)
        }
        (None, _) => Ok(0),
    }
}

/// Each panel's means, and what was fitted to them.
fn findings(tally: &Tally, SweepFolder { plan, panels, .. }: &SweepFolder) -> String {
    let (measure, mut text) =
        (tally.measure_or_first(&plan.preset.settings.figure.measure), String::new());
    let written = |mean: f64| if measure.is_success() { format!("{mean:.2}") } else { short(mean) };
    for panel in panels.iter().take(MOST_PANELS) {
        let (drawing, [across, _]) = (panel.draw(measure, tally, plan), panel.shape());
        let line = |name: &str, cells: &[usize], method| -> Vec<String> {
            let mean = |&cell: &usize| {
                tally.entry(cell, method).of(measure).mean().map_or("-".into(), written)
            };
            [name.into()].into_iter().chain(cells.iter().map(mean)).collect()
        };
        let labels = drawing.x.ticks.iter().map(|(_, label)| label.clone());
        let mut lines: Vec<Vec<String>> =
            vec![[drawing.x.title.clone()].into_iter().chain(labels).collect()];
        let title = format!("mean {}", measure.name());
        if let Some(method) = panel.method() {
            lines[0][0] = format!("{} \\ {}", drawing.y.title, drawing.x.title);
            let rows = drawing.y.ticks.iter().zip(panel.cells.chunks(across)).rev();
            lines.extend(rows.map(|((_, label), cells)| line(label, cells, method)));
        }
        lines.extend(
            drawing
                .curves
                .iter()
                .enumerate()
                .map(|(method, curve)| line(&curve.name, &panel.cells, method)),
        );
        text +=
            &format!("{title}{}{}\n", if panel.title.is_empty() { "" } else { ": " }, panel.title);
        // With no swept key, the heading is blank.
        let table = aligned(&lines, 40).into_iter().filter(|line| !line.trim().is_empty());
        text.extend(table.chain(drawing.remarks).map(|line| format!("  {line}\n")));
        text += "\n";
    }
    text
}
