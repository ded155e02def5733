//! `--help` and the manual page: examples, and for each command only the options that it reads.

use std::io::{self, Write};

use clap::{Arg, Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::args::Cli;
use crate::methods::KINDS;
use crate::view::GLOSSARY;

#[rustfmt::skip]
const EXAMPLES: [(&str, &str); 12] = [
    ("pursuit", "the demo, live"),
    ("pursuit data.csv --label kind --id name", "your own table; ? lists the keys"),
    ("pursuit --resume", "after a dropped connection"),
    ("pursuit run data.csv --out results", "no screen; see results/report.html"),
    ("pursuit run data.csv --like P17,P40", "more rows like these"),
    ("pursuit run x.csv --set data.transform=log", "for skewed measurements"),
    ("pursuit apply results new.csv --out new-scores.csv", "flag the same groups"),
    ("pursuit sweep --preset sample-size --out enough", "how many rows are enough?"),
    ("pursuit generate --preset sparse --out x.csv", "a planted signal"),
    ("pursuit presets imbalanced > mine.toml", "a preset to edit"),
    ("pursuit completions fish | source", "for this shell"),
    ("pursuit man | man -l -", "read it"),
];

const FILES: [(&str, &str); 3] = [
    ("$XDG_CONFIG_HOME/pursuit/presets", "your own presets; by default under ~/.config"),
    ("$XDG_STATE_HOME/pursuit", "runs saved for --resume; by default under ~/.local/state"),
    ("$TMPDIR", "nameless copies of standard input and of large tables"),
];

const STATUSES: [(&str, &str); 4] = [
    ("0", "done, also when nothing was found"),
    ("1", "a failure that is not the input's"),
    ("2", "bad input or usage"),
    ("128 + N", "signal N"),
];

/// Options may stand before the command too, so every command takes all of them.
pub fn command() -> Command {
    let methods = format!("The methods to compare: {}", KINDS.map(|kind| kind.name).join(", "));
    let main = Cli::command().mut_arg("method", |method| method.help(methods));
    let options: Vec<_> = main.get_arguments().filter(|arg| arg.is_global_set()).cloned().collect();
    main.after_help(listed("Examples", &EXAMPLES[..8])).mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        let is_own = |(line, _): &(&str, &str)| line.split(' ').nth(1) == Some(&name);
        let mut after = listed("Examples", &Vec::from_iter(EXAMPLES.into_iter().filter(is_own)));
        if name == "run" {
            after += &format!("\n{}", listed("Headings", &GLOSSARY));
        }
        command.args(options.iter().map(|option| tailored(option.clone(), &name))).after_help(after)
    })
}

fn tailored(option: Arg, command: &str) -> Arg {
    match (command, option.get_id().as_str()) {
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
        | ("generate", "preset" | "seed" | "set") => option,
        _ => option.hide(true),
    }
}

fn listed(title: &str, pairs: &[(&str, &str)]) -> String {
    let width = pairs.iter().map(|(term, _)| term.len()).max().unwrap_or(0);
    let line = |(term, words): &(&str, &str)| format!("  {term:width$}  {words}\n");
    format!("{title}:\n{}", pairs.iter().map(line).collect::<String>())
}

/// One page for all commands; clap_mangen's own would refer to a page for each.
pub fn manual(out: &mut dyn Write) -> io::Result<()> {
    let man = Man::new(command());
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_options_section(out)?;

    let mut page = Roff::new();
    page.control("SH", ["COMMANDS"]);
    let mut built = Cli::command().disable_help_flag(true).disable_help_subcommand(true);
    built.build();
    for command in built.get_subcommands_mut() {
        let usage = command.render_usage().to_string().replace("Usage: ", "");
        entry(&mut page, &usage, &command.get_about().cloned().unwrap_or_default().to_string());
        page.control("RS", []);
        let own = command.get_arguments().filter(|arg| !arg.is_global_set());
        for (arg, help) in own.filter_map(|arg| Some((arg, arg.get_help()?))) {
            entry(&mut page, &arg.to_string(), &help.to_string());
        }
        page.control("RE", []);
    }
    let sections: [(_, &[_]); 4] = [
        ("EXAMPLES", &EXAMPLES),
        ("HEADINGS", &GLOSSARY),
        ("FILES", &FILES),
        ("EXIT STATUS", &STATUSES),
    ];
    for (title, pairs) in sections {
        page.control("SH", [title]);
        pairs.iter().for_each(|(term, words)| entry(&mut page, term, words));
    }
    page.to_writer(out)
}

fn entry(page: &mut Roff, term: &str, words: &str) {
    page.control("TP", []).text([bold(term)]).text([roman(words)]);
}
