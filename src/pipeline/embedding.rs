//! Rows that are embeddings: which columns are the coordinates, and which one holds the texts.

use std::collections::{BTreeMap, HashSet};

use super::carried::{CarriedColumn, CarriedColumns};
use super::role::ColumnRole;
use super::settings::DataSettings;
use super::summary::Embedding;
use crate::error::{Error, Result};
use crate::read::{ColumnType, Sheet};
use crate::text::quoted;
use crate::warning::{Warning, WarningKind};

/// The column of texts is chosen by this many of its cells.
const CELLS_COMPARED: usize = 1000;

/// Those of the columns of numbers that are the embedding. A rating or a length beside it would
/// dwarf its coordinates, which all keep one unit.
///
/// They are a matrix, the items of a list or else, if most are numbered alike as `emb_0` and `emb_1` are, those.
pub fn coordinates(sheet: &Sheet, numeric: &[usize]) -> Vec<usize> {
    if sheet.matrix.is_some() || !sheet.lists.is_empty() {
        let is_coordinate =
            |&own: &usize| sheet.types[own] == ColumnType::Matrix || sheet.is_list_item(own);
        return numeric.iter().copied().filter(is_coordinate).collect();
    }
    let mut by_stem: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for &column in numeric {
        let stem = sheet.names[column].trim_end_matches(|c: char| c.is_ascii_digit());
        by_stem.entry(stem).or_default().push(column);
    }
    let most = by_stem.into_values().find(|columns| 2 * columns.len() > numeric.len());
    most.unwrap_or_else(|| numeric.to_vec())
}

/// Says whether the rows are embeddings: by `data.embedding`, because `data.text` names their texts,
/// or because only a list is `searched` and texts stand beside it.
pub fn recognise(
    sheet: &Sheet,
    searched: &[usize],
    carried: &CarriedColumns,
    settings: &DataSettings,
) -> Result<Option<Embedding>> {
    if !settings.text.is_empty() {
        sheet.position(&settings.text).map_err(|error| error.at("data.text"))?;
        if carried.named(&settings.text).is_none() {
            let message = format!("{} is searched, and holds no texts", quoted(&settings.text));
            return Err(Error::input(message).at("data.text"));
        }
        return Ok(Some(Embedding { text: Some(settings.text.clone()) }));
    }
    if !settings.embedding && !searched.iter().all(|&column| sheet.is_list_item(column)) {
        return Ok(None);
    }
    let text = column_of_texts(carried).map(|column| column.name.clone());
    Ok((settings.embedding || text.is_some()).then_some(Embedding { text }))
}

/// Of the columns that hold mostly phrases, the one whose distinct cells are longest in all.
fn column_of_texts(carried: &CarriedColumns) -> Option<&CarriedColumn> {
    // Chinese and Japanese have no spaces.
    let is_phrase = |cell: &&&str| cell.contains(|c: char| c.is_whitespace() || !c.is_ascii());
    let length = |column: &CarriedColumn| {
        let cells = column.cells.iter().map(str::trim).filter(|cell| !cell.is_empty());
        let cells: HashSet<&str> = cells.take(CELLS_COMPARED).collect();
        let phrases = cells.iter().filter(is_phrase).filter(|cell| has_a_word(cell)).count();
        (2 * phrases > cells.len()).then(|| cells.iter().map(|cell| cell.len()).sum::<usize>())
    };
    let columns = carried.columns.iter().filter(|column| column.role != ColumnRole::Label);
    let lengths = columns.filter_map(|column| Some((length(column)?, column)));
    lengths.rev().max_by_key(|&(length, _)| length).map(|(_, column)| column)
}

/// A date with its time has a space too, but no letters.
fn has_a_word(cell: &str) -> bool {
    cell.contains(char::is_alphabetic)
}

impl Embedding {
    /// Says how to give the texts, if there are none.
    pub(super) fn warning(&self, carried: &CarriedColumns) -> Option<Warning> {
        let remedy = if carried.columns.iter().all(|column| column.role == ColumnRole::Label) {
            "give a table with a text for each row, as in --meta texts.csv"
        } else {
            "if a column has them, name it with --set data.text=COLUMN"
        };
        let message = format!("there are no texts to describe the findings by; {remedy}");
        self.text.is_none().then(|| Warning::new(WarningKind::NoTexts, message))
    }
}
