//! Which trials a sweep has, and the preset of each.

use std::str::FromStr;

use toml::Table;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::preset::{Grid, Param, Preset, Settings, display};
use crate::text::thousands;

const MOST_TRIALS: usize = 100_000_000;

pub struct Plan {
    pub preset: Preset,
    /// Each cell's swept keys, with their values.
    pub cells: Vec<Table>,
    /// Those of any cell.
    pub methods: Vec<String>,
    /// The files that any cell reads.
    pub files: Vec<String>,
}

/// A trial's cell and number, both from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub cell: usize,
    pub trial: usize,
}

impl Plan {
    /// Every cell's settings are checked, so that no mistake waits until hours have passed.
    pub fn new(preset: Preset) -> Result<Self> {
        let values = |cell| preset.sweep.values(cell, &preset.settings);
        let cells: Vec<_> = (0..preset.sweep.cells()?).map(values).collect::<Result<_>>()?;
        let mut plan = Self { preset, cells, methods: Vec::new(), files: Vec::new() };
        if plan.len() > MOST_TRIALS {
            return Err(Error::input(format!(
                "a sweep has at most {} trials",
                thousands(MOST_TRIALS)
            )));
        }
        for cell in 0..plan.cells.len() {
            let preset = plan.of_cell(cell).and_then(|preset| preset.validate().map(|()| preset));
            let at_cell = |error: Error| error.at(format!("sweep: {}", plan.name_of(cell)));
            let Settings { methods, data, .. } = preset.map_err(at_cell)?.settings;
            if let Some(key) = plan.cells[cell].keys().find(|key| Param::is_of_a_model(key))
                && !data.path.is_empty()
            {
                return Err(Error::input(format!(
                    "sweep.{key} varies a synthetic model, and this sweep reads a file; sweep.data.sample varies how many of its rows are searched"
                )));
            }
            for (known, own) in
                [(&mut plan.methods, methods), (&mut plan.files, vec![data.path, data.label_file])]
            {
                for name in own {
                    known.extend((!name.is_empty() && !known.contains(&name)).then_some(name));
                }
            }
        }
        Ok(plan)
    }

    pub fn grid(&self) -> &Grid {
        &self.preset.sweep
    }

    /// How many trials there are in all.
    pub fn len(&self) -> usize {
        self.cells.len() * self.grid().trials()
    }

    pub fn name_of(&self, cell: usize) -> String {
        let pairs = self.cells[cell].iter().map(|(key, value)| format!("{key} = {}", shown(value)));
        pairs.reduce(|all, next| format!("{all}, {next}")).unwrap_or("the only cell".into())
    }

    pub fn of_cell(&self, cell: usize) -> Result<Preset> {
        let mut changes = self.preset.changes.clone();
        changes.retain(|change| !self.cells[cell].contains_key(&change.key));
        Ok(Preset::new(self.preset.settings.with(self.cells[cell].clone())?, changes))
    }

    /// The seed follows from the cell's values, not from its place, so a wider grid has the same
    /// trials. It is below 2⁵³, which R and spreadsheets hold exactly.
    pub fn of_trial(&self, Slot { cell, trial }: Slot) -> Result<Preset> {
        let mut pairs: Vec<_> =
            self.cells[cell].iter().map(|(key, value)| format!("{key}={value}")).collect();
        pairs.sort();
        let mut preset = self.of_cell(cell)?;
        let name = format!("{} {trial} {}", preset.settings.seed, pairs.join(" "));
        preset.settings.seed = xxh3_64(name.as_bytes()) >> 11;
        Ok(preset)
    }

    /// Every cell has its first trial before any has its second, so the whole picture comes early.
    /// Each round is dealt from one cell further on, so no shard keeps the same dear cells.
    pub fn slots(&self, shard: Shard) -> impl Iterator<Item = Slot> + use<> {
        let cells = self.cells.len();
        let slot =
            move |turn: usize| Slot { cell: (turn + turn / cells) % cells, trial: turn / cells };
        (shard.number - 1..self.len()).step_by(shard.count).map(slot)
    }
}

/// To four digits, where a formula or a range gave more.
pub fn shown(value: &toml::Value) -> String {
    let rounded = value.as_float().and_then(|number| format!("{number:.3e}").parse::<f64>().ok());
    display(&rounded.map_or(value.clone(), Into::into))
}

/// One of `count` even shares of the trials; `number` is from 1.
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
        let parts =
            text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
        let parts = parts.filter(|(number, count)| (1..=*count).contains(number));
        parts
            .map(|(number, count)| Self { number, count })
            .ok_or("write it as I/N, with I from 1 to N")
    }
}
