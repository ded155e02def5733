//! The command line, and the preset that it describes.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::error::{Error, Result};
use crate::job::JobSpec;
use crate::preset::{Preset, builtin};
use crate::sweep::Shard;
use crate::text::{printable, quoted};

/// Finds the small group hiding in a wide table, and shows the search live.
#[derive(Parser)]
#[command(name = "pursuit", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Search with no screen, and print a table
    Run(Input),
    /// Score new rows with a saved result, and print them as scores.csv has them
    Apply {
        /// A result.json, or the folder that holds it
        result: PathBuf,
        /// A file with the result's columns, in any order; - for standard input
        data: String,
    },
    /// Run a preset's grid of trials into --out; the same command again does what is missing
    Sweep(Sweep),
    /// Write a synthetic data set to --out, as CSV or NPY
    Generate {
        /// Also write the planted direction and each row's signal, as JSON
        #[arg(long, value_name = "FILE")]
        truth: Option<PathBuf>,
        /// Also write each row's group, for --label-file
        #[arg(long, value_name = "FILE")]
        labels: Option<PathBuf>,
    },
    /// List the built-in presets and your own, or print one
    Presets {
        /// The one to print, as a start for your own
        name: Option<String>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `man -l -`
    Man,
}

#[derive(Args)]
pub struct Sweep {
    /// A table to search in every trial, or a preset that ends in .toml
    pub data: Option<String>,
    /// Take the preset's [quick] grid, which shows the shape sooner
    #[arg(long)]
    pub quick: bool,
    /// Do only the I-th of N shares of the trials, with I from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

#[derive(Args, Default)]
pub struct Input {
    /// A table (CSV, Parquet, xlsx, NPY, NPZ, IDX or FCS), - for standard input, or a preset that ends in .toml
    pub data: Option<String>,
    /// Take up the last saved run, or the one in FILE
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    #[arg(conflicts_with_all = ["data", "preset", "method", "label", "label_file", "id", "columns", "exclude", "conditions", "adjust", "like", "seed", "set"])]
    pub resume: Option<Option<PathBuf>>,
}

#[derive(Args)]
pub struct Options {
    /// A built-in preset, one of yours in ~/.config/pursuit/presets, or a TOML file
    #[arg(long, global = true, value_name = "NAME|FILE")]
    preset: Option<String>,
    /// The methods to compare
    #[arg(long, global = true, value_name = "A,B")]
    method: Vec<String>,
    /// The column of labels; they colour and score, and no search sees them
    #[arg(long, global = true, value_name = "COLUMN", conflicts_with = "label_file")]
    label: Option<String>,
    /// A file with one label for each row
    #[arg(long, global = true, value_name = "FILE")]
    label_file: Option<String>,
    /// Columns that name the rows; they are carried along, not searched
    #[arg(long, global = true, value_name = "A,B")]
    id: Vec<String>,
    /// Search only these columns; * and ? are wildcards
    #[arg(long, global = true, value_name = "A,B")]
    columns: Vec<String>,
    /// Keep these columns out of the search
    #[arg(long, global = true, value_name = "A,B")]
    exclude: Vec<String>,
    /// Search only such rows, as in site=A or 'age>=40'; repeatable
    #[arg(long = "where", global = true, value_name = "CONDITION")]
    conditions: Vec<String>,
    /// Centre the rows within each batch of this column
    #[arg(long, global = true, value_name = "COLUMN")]
    adjust: Option<String>,
    /// Find more rows like these, given by id or by row number
    #[arg(long, global = true, value_name = "A,B")]
    like: Vec<String>,
    /// Fixes everything that is random
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    seed: Option<String>,
    /// Set any preset key, such as ascent.eta1=2; repeatable
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// How many threads to use; the result is the same [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The folder for result.json, scores.csv, report.html and the rest
    #[arg(long, global = true, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print the result as JSON, with no screen
    #[arg(long, global = true)]
    pub json: bool,
    /// Draw with ASCII characters alone
    #[arg(long, global = true)]
    pub ascii: bool,
}

impl Options {
    pub fn set_keys(&self, preset: &mut Preset) -> Result<()> {
        self.set.iter().try_for_each(|setting| {
            let parts =
                setting.split_once('=').ok_or_else(|| Error::input("write it as KEY=VALUE"));
            let set = parts.and_then(|(key, value)| preset.set(key.trim(), value));
            set.map_err(|error| error.at(format!("--set {}", printable(setting))))
        })
    }

    /// A flag that was given and would change which numbers are scored, or how.
    pub fn of_a_search(&self) -> Option<&'static str> {
        let flags = [
            ("--preset", self.preset.is_some()),
            ("--method", !self.method.is_empty()),
            ("--columns", !self.columns.is_empty()),
            ("--exclude", !self.exclude.is_empty()),
            ("--adjust", self.adjust.is_some()),
            ("--where", !self.conditions.is_empty()),
            ("--like", !self.like.is_empty()),
            ("--json", self.json),
        ];
        flags.into_iter().find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }

    pub fn names_preset(&self) -> bool {
        self.preset.is_some()
    }

    pub fn spec(&self, data: Option<&str>) -> Result<JobSpec> {
        self.opening_at(data, false)
    }

    /// If `is_quick`, its sweep is the quick one.
    pub fn opening_at(&self, data: Option<&str>, is_quick: bool) -> Result<JobSpec> {
        let (name, data) = match (self.preset.as_deref(), data) {
            (Some(_), Some(file)) if file.ends_with(".toml") => {
                return Err(Error::input(format!(
                    "{} and --preset are both presets; keep one",
                    quoted(file)
                )));
            }
            (None, Some(file)) if file.ends_with(".toml") => (Some(file), None),
            (_, Some("")) => return Err(Error::input("the name of the data file is empty")),
            (None, None) => (Some(builtin::DEMO), None),
            given => given,
        };
        let preset = name.map(Preset::open).transpose()?.unwrap_or_default();
        let own_path = preset.settings.data.path.clone();

        let preset = self.applied_to(if is_quick { preset.quickened() } else { preset }, data)?;
        let title = match name {
            Some(name) if preset.settings.data.path == own_path => printable(name),
            _ => preset.settings.data.short_name(),
        };
        Ok(JobSpec::new(title, preset))
    }

    /// Options beat the preset, which beats the defaults.
    pub fn applied_to(&self, mut preset: Preset, data: Option<&str>) -> Result<Preset> {
        let verbatim = |key, text: Option<&str>| text.map(|text| (key, toml::Value::from(text)));
        verbatim("data.path", data)
            .into_iter()
            .try_for_each(|(key, value)| preset.set_value(key, value))?;
        self.set_keys(&mut preset)?;
        if let Some(file) = data.filter(|_| preset.settings.data.path.is_empty()) {
            return Err(Error::input(format!(
                "{} and a model are both given; keep one",
                quoted(file)
            )));
        }
        let files = [
            verbatim("data.label", self.label.as_deref()),
            verbatim("data.label_file", self.label_file.as_deref()),
            verbatim("data.adjust", self.adjust.as_deref()),
            (!self.conditions.is_empty()).then(|| ("data.where", self.conditions.clone().into())),
        ];
        files.into_iter().flatten().try_for_each(|(key, value)| preset.set_value(key, value))?;
        let flags = [
            ("--method", "methods", &self.method[..]),
            ("--id", "data.id", &self.id),
            ("--columns", "data.columns", &self.columns),
            ("--exclude", "data.exclude", &self.exclude),
            ("--like", "data.like", &self.like),
            ("--seed", "seed", self.seed.as_slice()),
        ];
        for (flag, key, values) in flags.into_iter().filter(|(_, _, values)| !values.is_empty()) {
            preset.set(key, &values.join(",")).map_err(|error| error.at(flag))?;
        }
        preset.validate()?;
        Ok(preset)
    }
}
