//! Which trials a sweep has, and the preset of each.

use std::collections::HashSet;
use std::str::FromStr;

use toml::Table;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::preset::{
    Grid, Param, Preset, Settings, display, key_that_invalidates_digs, stale_digs_error,
};
use crate::text::thousands;

/// The journal's index takes 24 bytes of a temporary file for each trial.
const MOST_TRIALS: usize = 100_000_000;

/// A preset's grid, expanded into cells that have all been checked.
pub struct Plan {
    pub preset: Preset,
    /// Each cell's swept keys, with their values.
    pub cells: Vec<Table>,
    /// The methods that any cell runs, in the order in which they first appear.
    pub methods: Vec<String>,
    /// The files that any cell reads.
    pub files: Vec<String>,
}

/// A trial's cell, and its number within that cell. Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrialId {
    pub cell: usize,
    pub trial: usize,
}

impl Plan {
    /// Every cell's settings are checked here, so that no mistake waits until hours have passed.
    pub fn new(preset: Preset) -> Result<Self> {
        let mut cells = Vec::new();
        for cell in 0..preset.sweep.cell_count()? {
            cells.push(preset.sweep.cell_values(cell, &preset.settings)?);
        }
        let mut plan = Self { preset, cells, methods: Vec::new(), files: Vec::new() };
        if plan.len() > MOST_TRIALS {
            let most = thousands(MOST_TRIALS);
            return Err(Error::input(format!("a sweep has at most {most} trials")));
        }

        let first_cell = plan.checked_settings(0)?;
        let mut methods = DistinctNames::default();
        let mut files = DistinctNames::default();
        for cell in 0..plan.cells.len() {
            let settings = plan.checked_settings(cell)?;
            plan.check_digs(&settings, &first_cell)?;
            for method in settings.methods {
                methods.add(method);
            }
            for path in settings.data.table_paths() {
                files.add(path.into());
            }
            files.add(settings.data.label_file);
        }
        plan.methods = methods.in_order;
        plan.files = files.in_order;
        Ok(plan)
    }

    fn checked_settings(&self, cell: usize) -> Result<Settings> {
        let at_cell = |error: Error| error.at(format!("sweep: {}", self.cell_name(cell)));
        let preset = self.cell_preset(cell).map_err(at_cell)?;
        preset.validate().map_err(at_cell)?;
        if let Some(key) = self.cells[cell].keys().find(|key| Param::is_model_key(key))
            && !preset.settings.data.path.is_empty()
        {
            return Err(Error::input(format!(
                "sweep.{key} varies a synthetic model, and this sweep reads a file; sweep.data.sample varies how many of its rows are searched"
            )));
        }
        Ok(preset.settings)
    }

    /// A cell's digs must see the same numbers in every cell and trial as when they were made.
    fn check_digs(&self, cell: &Settings, first_cell: &Settings) -> Result<()> {
        let other_trial = Settings { seed: cell.seed ^ 1, ..cell.clone() };
        let references =
            self.preset.settings_of_digs().into_iter().chain([first_cell, &other_trial]);
        for reference in references {
            if let Some(key) = key_that_invalidates_digs(reference, cell) {
                return Err(stale_digs_error(key).at("sweep"));
            }
        }
        Ok(())
    }

    pub fn grid(&self) -> &Grid {
        &self.preset.sweep
    }

    /// How many trials there are in all.
    pub fn len(&self) -> usize {
        self.cells.len() * self.grid().trials()
    }

    /// A cell as messages name it, such as "data.dims = 32, data.rows = 160".
    pub fn cell_name(&self, cell: usize) -> String {
        let pairs: Vec<_> = self.cells[cell]
            .iter()
            .map(|(key, value)| format!("{key} = {}", label(value)))
            .collect();
        if pairs.is_empty() { "the only cell".into() } else { pairs.join(", ") }
    }

    /// The preset with a cell's values, which hold for the whole run.
    pub fn cell_preset(&self, cell: usize) -> Result<Preset> {
        let mut changes = self.preset.changes.clone();
        changes.retain(|change| !self.cells[cell].contains_key(&change.key));
        Ok(Preset::new(self.preset.settings.with(self.cells[cell].clone())?, changes))
    }

    /// The cell's preset with the trial's own seed. The seed follows from the cell's values, not from
    /// its position, so a wider grid has the same trials. It is below 2⁵³, which R and spreadsheets
    /// hold exactly.
    pub fn trial_preset(&self, TrialId { cell, trial }: TrialId) -> Result<Preset> {
        let mut pairs: Vec<_> =
            self.cells[cell].iter().map(|(key, value)| format!("{key}={value}")).collect();
        pairs.sort();
        let mut preset = self.cell_preset(cell)?;
        let name = format!("{} {trial} {}", preset.settings.seed, pairs.join(" "));
        preset.settings.seed = xxh3_64(name.as_bytes()) >> (u64::BITS - f64::MANTISSA_DIGITS);
        Ok(preset)
    }

    /// A shard's trials in the order in which they run. Every cell has its first trial before any has
    /// its second, so the whole picture comes early. Each round starts one cell further on, so that no
    /// shard gets the same slow cells every time.
    pub fn trials_of(&self, shard: Shard) -> impl ExactSizeIterator<Item = TrialId> + use<> {
        let cells = self.cells.len();
        (shard.number - 1..self.len()).step_by(shard.count).map(move |position| {
            let round = position / cells;
            TrialId { cell: (position + round) % cells, trial: round }
        })
    }
}

/// Collects names without repeats, and leaves out the empty name.
#[derive(Default)]
struct DistinctNames {
    in_order: Vec<String>,
    seen: HashSet<String>,
}

impl DistinctNames {
    fn add(&mut self, name: String) {
        if !name.is_empty() && self.seen.insert(name.clone()) {
            self.in_order.push(name);
        }
    }
}

/// A swept value as labels show it: a number from a formula or a range is rounded to four digits.
pub fn label(value: &toml::Value) -> String {
    let rounded = value.as_float().and_then(|number| format!("{number:.3e}").parse::<f64>().ok());
    display(&rounded.map_or(value.clone(), Into::into))
}

/// One of `count` even shares of the trials. `number` counts from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        if let Some((number, count)) = text.split_once('/')
            && let (Ok(number), Ok(count)) = (number.parse(), count.parse())
            && (1..=count).contains(&number)
        {
            return Ok(Self { number, count });
        }
        Err("write it as I/N, with I from 1 to N")
    }
}
