//! What pandas notes in a Parquet file about its index and the types that Parquet lacks.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta};
use serde::Deserialize;

/// The JSON under the key `pandas`. A file that has none, or one that cannot be read, is an
/// ordinary table.
#[derive(Default)]
pub struct PandasNotes {
    index: Vec<Index>,
    /// The types of the columns, by their names in the file.
    types: HashMap<String, PandasType>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Index {
    Column(String),
    Range(RangeIndex),
}

/// An index that counts, which pandas stores in no column.
#[derive(Clone, Deserialize)]
pub struct RangeIndex {
    pub name: Option<String>,
    pub start: i64,
    stop: i64,
    pub step: i64,
}

#[derive(Clone, Copy)]
pub enum PandasType {
    /// A category, or the bounds of a bin. Though it may be stored as numbers, it is no measurement.
    Category,
    Period(Frequency),
}

/// The length of a period. A column of periods holds how many there have been since 1970.
#[derive(Clone, Copy)]
pub enum Frequency {
    Year,
    Quarter,
    Month,
    Day,
    Seconds(i64),
    /// Such as business days, which are carried as their count.
    Other,
}

impl PandasNotes {
    pub fn parse(json: &str) -> Self {
        #[derive(Deserialize)]
        struct Stored {
            index_columns: Vec<Index>,
            columns: Vec<StoredColumn>,
        }
        #[derive(Deserialize)]
        struct StoredColumn {
            field_name: Option<String>,
            pandas_type: String,
            numpy_type: String,
        }
        let Ok(stored) = serde_json::from_str::<Stored>(json) else { return Self::default() };
        let mut types = HashMap::new();
        for StoredColumn { field_name, pandas_type, numpy_type } in stored.columns {
            let Some(name) = field_name else { continue };
            if let Some(frequency) = numpy_type.strip_prefix("period[") {
                types.insert(
                    name,
                    PandasType::Period(Frequency::named(frequency.trim_end_matches(']'))),
                );
            } else if pandas_type == "categorical" || numpy_type.starts_with("interval") {
                types.insert(name, PandasType::Category);
            }
        }
        Self { index: stored.index_columns, types }
    }

    pub fn is_index(&self, column: &str) -> bool {
        self.index.iter().any(|index| matches!(index, Index::Column(name) if name == column))
    }

    pub fn type_of(&self, column: &str) -> Option<PandasType> {
        self.types.get(column).copied()
    }

    /// The index, if it is a range with a name. Other tools keep these notes when they drop or add
    /// rows, so it must have as many values as the file has `rows`.
    pub fn named_range(&self, rows: i64) -> Option<&RangeIndex> {
        let [Index::Range(range)] = &self.index[..] else { return None };
        let span = range.stop.abs_diff(range.start);
        let fits = range.step != 0 && span.div_ceil(range.step.unsigned_abs()) == rows as u64;
        (fits && range.name.is_some()).then_some(range)
    }
}

impl Frequency {
    fn named(name: &str) -> Self {
        match name {
            "Y-DEC" | "A-DEC" => Self::Year,
            "Q-DEC" => Self::Quarter,
            "M" => Self::Month,
            "D" => Self::Day,
            "h" | "H" => Self::Seconds(3600),
            "min" | "T" => Self::Seconds(60),
            "s" | "S" => Self::Seconds(1),
            _ => Self::Other,
        }
    }

    /// The period with this number, as pandas prints it. It is `None` if it is out of range, as the
    /// number for a missing period is.
    pub fn period(self, number: i64) -> Option<String> {
        if number == i64::MIN {
            return None;
        }
        let year = |per_year: i64| number.div_euclid(per_year).checked_add(1970);
        let part = |per_year: i64| number.rem_euclid(per_year) + 1;
        let after = |time: Option<TimeDelta>| DateTime::UNIX_EPOCH.checked_add_signed(time?);
        Some(match self {
            Self::Year => year(1)?.to_string(),
            Self::Quarter => format!("{}Q{}", year(4)?, part(4)),
            Self::Month => format!("{}-{:02}", year(12)?, part(12)),
            Self::Day => after(TimeDelta::try_days(number))?.date_naive().to_string(),
            Self::Seconds(seconds) => {
                after(TimeDelta::try_seconds(number.checked_mul(seconds)?))?.naive_utc().to_string()
            }
            Self::Other => number.to_string(),
        })
    }
}
