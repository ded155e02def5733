//! Turns the arguments into one of the commands, and its outcome into an exit status.

mod apply;
mod args;
mod generate;
mod help;
mod inputs;
mod output;
mod run;
mod signals;
mod sweep;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::FromArgMatches;

use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::exec::panics::contained;
use crate::preset::catalogue;
use crate::store::saved_run::{self, SavedRun};
use crate::text::{padded, printable, quoted, suggestion};
use crate::{store, tui};
use args::{Cli, CliCommand, Options, SearchArgs};
use output::{note, print};

/// The whole `pursuit` program, for a `main` of your own that first calls
/// [`register_index`](crate::register_index). `args` begins with the program's name.
///
/// It takes over the process's panic hook and signals, so return its value from `main`.
pub fn main(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let matches = help::command().try_get_matches_from(args);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    // Every panic is caught, and reported as an error once the terminal is restored.
    std::panic::set_hook(Box::new(|_| {}));
    match contained(|| dispatch(cli)) {
        Ok(status) => {
            die_if_signalled(status);
            ExitCode::from(status)
        }
        Err(error) => {
            note(&format!("error: {error}"));
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}

/// A dashboard that caught signal N saves its run, restores the terminal and returns 128 + N. The
/// process must then die by that signal: a shell takes an ordinary exit to mean that the signal was
/// dealt with, and goes on with its loop.
fn die_if_signalled(status: u8) {
    const SIGNAL_BASE: u8 = 128;
    if status > SIGNAL_BASE {
        store::discard_unfinished_writes();
        let _ = signal_hook::low_level::emulate_default_handler((status - SIGNAL_BASE).into());
    }
}

/// Runs the command, and returns the exit status.
fn dispatch(Cli { command, input, options }: Cli) -> Result<u8> {
    let exec = || Exec::new(options.threads.map(usize::from));
    match command {
        None => return search(&input, true, &options, exec()?),
        Some(_) if !input.data.is_empty() || input.resume.is_some() => {
            return Err(Error::input("the command comes first, as in `pursuit run data.csv`"));
        }
        Some(CliCommand::Run(input)) => return search(&input, false, &options, exec()?),
        Some(CliCommand::Sweep(args)) => return sweep::sweep(&args, &options, exec()?),
        Some(CliCommand::Apply { result, data, suspects }) => {
            apply::apply(&result, &data, suspects.as_deref(), &options, &exec()?)?
        }
        Some(CliCommand::Generate { truth, labels }) => {
            generate::generate(&options, truth.as_deref(), labels.as_deref(), &exec()?)?
        }
        Some(CliCommand::Presets { name }) => presets(name.as_deref())?,
        Some(CliCommand::Completions { shell }) => {
            // The script goes through a buffer, since clap_complete panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut help::command(), "pursuit", &mut script);
            print(|out| out.write_all(&script))?;
        }
        Some(CliCommand::Man) => drop(print(help::manual)?),
    }
    Ok(0)
}

/// Searches or resumes: in a dashboard if one is wanted and there is a terminal, and otherwise with
/// no screen.
fn search(input: &SearchArgs, wants_screen: bool, options: &Options, exec: Exec) -> Result<u8> {
    let saved = match &input.resume {
        Some(Some(file)) => Some(SavedRun::read(file)?),
        Some(None) => Some(SavedRun::read(&saved_run::last()?)?),
        None => None,
    };
    let mut spec = match &saved {
        Some(saved) => saved.spec()?,
        None => options.spec(options.inputs(&input.data)?)?,
    };
    if let Some(folder) = &options.out {
        store::folder::check(folder, &spec.preset.settings.data)?;
    }
    let wants_screen = wants_screen && !options.json;
    let has_screen = wants_screen && tui::has_terminal();
    if has_screen || spec.preset.settings.data.path.is_empty() {
        spec.preset = spec.preset.or_with_indices();
    }
    if has_screen {
        return tui::dashboard(tui::Launch {
            spec,
            saved,
            out: options.out.clone(),
            ascii: options.ascii,
            exec,
        });
    }
    if spec.preset.sweep.is_given() {
        note("hint: this is one run; `pursuit sweep` runs the preset's whole grid");
    }
    let was_read = run::run(&spec, options, exec)?;
    if was_read && wants_screen {
        note("hint: with a terminal this is a live dashboard; over SSH, use `ssh -t`");
    }
    Ok(0)
}

/// `pursuit presets`: prints the named preset, or lists them all.
fn presets(name: Option<&str>) -> Result<()> {
    let text = match name {
        None => list_of_presets(),
        Some(name) => catalogue::text(name).ok_or_else(|| {
            let nearest = suggestion(name, catalogue::names());
            Error::input(format!("there is no preset {}{nearest}", quoted(name)))
        })?,
    };
    print(|out| out.write_all(text.as_bytes())).map(drop)
}

fn list_of_presets() -> String {
    let summaries = catalogue::summaries();
    let width = summaries.iter().map(|(name, _)| printable(name).len()).max().unwrap_or(0);
    let mut text = String::new();
    for (name, summary) in summaries {
        text += &format!("{}  {summary}\n", padded(&printable(&name), width));
    }
    text
}
