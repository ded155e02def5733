//! `--help` and the manual page. Each subcommand lists its examples and only the options it reads.

use std::io::{self, Write};

use clap::{Arg, Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::args::Cli;
use crate::methods::KINDS;
use crate::view::GLOSSARY;

#[rustfmt::skip]
const EXAMPLES: [(&str, &str); 14] = [
    ("pursuit", "the demo, live"),
    ("pursuit data.csv --label kind --id name", "your own table; ? lists the keys"),
    ("pursuit --resume", "after a dropped connection"),
    ("pursuit run data.csv --out results", "no screen; see results/report.html"),
    ("pursuit run data.csv --like P17,P40", "more rows like these"),
    ("pursuit run x.csv --set data.transform=log", "for skewed measurements"),
    ("pursuit apply results new.csv --out new-scores.csv", "flag the same groups"),
    ("pursuit sweep --preset sample-size --out enough", "how many rows are enough?"),
    ("pursuit run a.fcs b.fcs --preset cytometry", "raw FCS files, together"),
    ("pursuit run x.npy --meta x.csv --preset embeddings", "vectors and their texts"),
    ("pursuit generate --preset sparse --out x.csv", "a planted signal"),
    ("pursuit presets imbalanced > mine.toml", "a preset to edit"),
    ("pursuit completions fish | source", "for this shell"),
    ("pursuit man | man -l -", "read it"),
];

/// `pursuit --help` shows only the first examples. The manual page has all.
const EXAMPLES_IN_MAIN_HELP: usize = 8;

const FILES: [(&str, &str); 3] = [
    ("$XDG_CONFIG_HOME/pursuit/presets", "your own presets; by default under ~/.config"),
    ("$XDG_STATE_HOME/pursuit", "runs saved for --resume; by default under ~/.local/state"),
    ("$TMPDIR", "nameless copies of standard input and of large tables"),
];

const EXIT_STATUSES: [(&str, &str); 4] = [
    ("0", "done, also when nothing was found"),
    ("1", "a failure that is not the input's"),
    ("2", "bad input or usage"),
    ("signal N", "unfinished files are removed and it dies by the signal; a shell shows 128 + N"),
];

/// The parser of the command line, with all its help. Options may stand before the subcommand too,
/// so every subcommand accepts all of them.
pub fn command() -> Command {
    let methods = format!("The methods to compare: {}", KINDS.map(|kind| kind.name).join(", "));
    let main = Cli::command().mut_arg("method", |method| method.help(methods));
    let options: Vec<_> = main.get_arguments().filter(|arg| arg.is_global_set()).cloned().collect();
    main.after_help(help_section("Examples", &EXAMPLES[..EXAMPLES_IN_MAIN_HELP]))
        .mut_subcommands(|subcommand| with_help(subcommand, &options))
}

/// Adds the global options and the examples to a subcommand's help.
fn with_help(subcommand: Command, options: &[Arg]) -> Command {
    let name = subcommand.get_name().to_owned();
    let mut examples = EXAMPLES.to_vec();
    examples.retain(|(command_line, _)| command_line.split(' ').nth(1) == Some(&name));
    let mut footer = help_section("Examples", &examples);
    if name == "run" {
        footer += &format!("\n{}", help_section("Headings", &GLOSSARY));
    }
    let options = options.iter().map(|option| adapt_option(option.clone(), &name));
    subcommand.args(options).after_help(footer)
}

/// Rewords a global option for one subcommand, or hides it if that subcommand does not read it.
fn adapt_option(option: Arg, subcommand: &str) -> Arg {
    match (subcommand, option.get_id().as_str()) {
        ("apply", "out") => {
            option.value_name("FILE").help("The file to write [default: standard output]")
        }
        ("apply", "set") => {
            option.help("Overrule how the file is read, such as data.encoding=latin1")
        }
        ("generate", "out") => {
            option.value_name("FILE").help("A .csv, .csv.gz or .npy file, or - for standard output")
        }
        ("sweep", "out") => option.help("The folder for results.csv, summary.csv and the plots"),
        ("run", "ascii") | ("sweep", "json") => option.hide(true),
        ("run" | "sweep", _)
        | ("apply" | "generate", "threads")
        | ("apply", "meta")
        | ("generate", "preset" | "seed" | "set") => option,
        _ => option.hide(true),
    }
}

/// A title over terms and their descriptions, in two columns.
fn help_section(title: &str, entries: &[(&str, &str)]) -> String {
    let width = entries.iter().map(|(term, _)| term.len()).max().unwrap_or(0);
    let mut section = format!("{title}:\n");
    for (term, description) in entries {
        section += &format!("  {term:width$}  {description}\n");
    }
    section
}

/// Writes one manual page for all subcommands. clap_mangen's own would refer to a page for each.
pub fn manual(out: &mut dyn Write) -> io::Result<()> {
    let man = Man::new(command());
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_options_section(out)?;

    let mut page = Roff::new();
    add_subcommands(&mut page);
    add_section(&mut page, "EXAMPLES", &EXAMPLES);
    add_section(&mut page, "HEADINGS", &GLOSSARY);
    add_section(&mut page, "FILES", &FILES);
    add_section(&mut page, "EXIT STATUS", &EXIT_STATUSES);
    page.to_writer(out)
}

/// Lists each subcommand, with the arguments that only it has indented below.
fn add_subcommands(page: &mut Roff) {
    page.control("SH", ["COMMANDS"]);
    let mut main = Cli::command().disable_help_flag(true).disable_help_subcommand(true);
    main.build();
    for subcommand in main.get_subcommands() {
        let usage = subcommand.clone().help_template("{usage}").render_help().to_string();
        let about = subcommand.get_about().cloned().unwrap_or_default();
        add_entry(page, usage.trim_end(), &about.to_string());
        page.control("RS", []);
        for arg in subcommand.get_arguments().filter(|arg| !arg.is_global_set()) {
            if let Some(help) = arg.get_help() {
                add_entry(page, &arg.to_string(), &help.to_string());
            }
        }
        page.control("RE", []);
    }
}

fn add_section(page: &mut Roff, title: &str, entries: &[(&str, &str)]) {
    page.control("SH", [title]);
    for (term, description) in entries {
        add_entry(page, term, description);
    }
}

fn add_entry(page: &mut Roff, term: &str, description: &str) {
    page.control("TP", []).text([bold(term)]).text([roman(description)]);
}
