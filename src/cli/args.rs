//! The command line, and the preset that it describes.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand};

use super::inputs::Inputs;
use crate::error::{Error, Result};
use crate::job::JobSpec;
use crate::preset::Preset;
use crate::store::saved_run::other_version_warning;
use crate::sweep::Shard;
use crate::text::{printable, quoted};

/// Finds the small group hiding in a wide table, and shows the search live.
#[derive(Parser)]
#[command(name = "pursuit", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub input: SearchArgs,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Search with no screen, and print a table
    Run(SearchArgs),
    /// Score new rows with a saved result, and print them as scores.csv has them
    Apply {
        /// A result.json, or the folder that holds it
        result: PathBuf,
        /// A file with the result's columns, in any order, or several FCS files; - for standard input
        #[arg(required = true)]
        data: Vec<String>,
        /// Also write the suspect rows with their reasons, as suspects.csv has them
        #[arg(long, value_name = "FILE")]
        suspects: Option<PathBuf>,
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
    pub data: Vec<String>,
    /// Take the preset's [quick] grid, which shows the shape sooner
    #[arg(long)]
    pub quick: bool,
    /// Do only the I-th of N shares of the trials, with I from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

#[derive(Args, Default)]
pub struct SearchArgs {
    /// A table (CSV, Parquet, xlsx, h5ad, 10x, mtx, NPY, NPZ, IDX or FCS), several FCS files, a folder of them or of Parquet parts, - for standard input, a preset that ends in .toml, or a result folder to search again
    pub data: Vec<String>,
    /// Take up the last saved run, or the one in FILE
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    #[arg(conflicts_with_all = ["data", "preset", "method", "label", "label_file", "meta", "id", "columns", "exclude", "conditions", "adjust", "given", "like", "seed", "set"])]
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
    /// A table with one row for each row of the data; its columns are carried along
    #[arg(long, global = true, value_name = "FILE")]
    pub meta: Option<String>,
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
    /// Search only what these columns, of numbers or categories, do not explain
    #[arg(long, global = true, value_name = "A,B")]
    given: Vec<String>,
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

/// Puts the positional files, if there are any, in the place of the preset's own.
pub fn set_paths(preset: &mut Preset, data: &[String]) -> Result<()> {
    let Some((first, more)) = data.split_first() else { return Ok(()) };
    preset.set_value("data.path", first.as_str().into())?;
    preset.set_value("data.more_paths", more.to_vec().into())
}

impl Options {
    /// Applies every `--set`, in order.
    pub fn set_keys(&self, preset: &mut Preset) -> Result<()> {
        for setting in &self.set {
            let set = match setting.split_once('=') {
                Some((key, value)) => preset.set(key.trim(), value),
                None => Err(Error::input("write it as KEY=VALUE")),
            };
            set.map_err(|error| error.at(format!("--set {}", printable(setting))))?;
        }
        Ok(())
    }

    /// The first flag that was given and only makes sense for a search, if there is one.
    pub fn first_search_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--preset", self.preset.is_some()),
            ("--method", !self.method.is_empty()),
            ("--columns", !self.columns.is_empty()),
            ("--exclude", !self.exclude.is_empty()),
            ("--adjust", self.adjust.is_some()),
            ("--given", !self.given.is_empty()),
            ("--where", !self.conditions.is_empty()),
            ("--like", !self.like.is_empty()),
            ("--json", self.json),
        ];
        flags.into_iter().find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }

    pub fn names_preset(&self) -> bool {
        self.preset.is_some()
    }

    /// The preset and the data files that `--preset` and the positional `arguments` name.
    pub fn inputs<'a>(&self, arguments: &'a [String]) -> Result<Inputs<'a>> {
        Inputs::new(arguments, self.preset.as_deref())
    }

    /// The run that the options make of these inputs.
    pub fn spec(&self, Inputs { preset, preset_name, files }: Inputs<'_>) -> Result<JobSpec> {
        let path_in_preset = preset.settings.data.path.clone();
        let preset = self.applied_to(preset, files)?;
        let title = match &preset_name {
            Some(name) if preset.settings.data.path == path_in_preset => printable(name),
            _ => preset.settings.data.short_name(),
        };
        let mut spec = JobSpec::new(title, preset);
        if let Some(warning) = preset_name.and_then(|name| other_version_warning(Path::new(&name)))
        {
            spec.warnings.push(warning);
        }
        Ok(spec)
    }

    /// Options take precedence over the preset, and the preset over the defaults.
    pub fn applied_to(&self, mut preset: Preset, data: &[String]) -> Result<Preset> {
        set_paths(&mut preset, data)?;
        self.set_keys(&mut preset)?;
        if let Some(file) = data.first().filter(|_| preset.settings.data.path.is_empty()) {
            return Err(Error::input(format!(
                "{} and a model are both given; keep one",
                quoted(file)
            )));
        }
        // These are taken as they are, since a name or a condition may hold a comma.
        let names = [
            ("data.label", &self.label),
            ("data.label_file", &self.label_file),
            ("data.meta", &self.meta),
            ("data.adjust", &self.adjust),
        ];
        for (key, name) in names {
            if let Some(name) = name {
                preset.set_value(key, name.as_str().into())?;
            }
        }
        if !self.conditions.is_empty() {
            preset.set_value("data.where", self.conditions.clone().into())?;
        }
        // These are parsed as `--set` would parse them.
        let flags = [
            ("--method", "methods", &self.method[..]),
            ("--id", "data.id", &self.id),
            ("--columns", "data.columns", &self.columns),
            ("--exclude", "data.exclude", &self.exclude),
            ("--given", "data.given", &self.given),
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
