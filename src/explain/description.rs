//! Describes a group of embeddings by its typical members, and by the words and carried values that
//! set it apart.

use std::collections::HashSet;

use super::telling::{telling_values, telling_words};
use crate::data::Dataset;
use crate::model::description::{Description, TypicalMember};
use crate::pipeline::CarriedColumn;
use crate::table::TableRow;
use crate::text::excerpt;

const TYPICAL_MEMBERS: usize = 5;

pub fn describe(is_member: &[bool], data: &Dataset) -> Description {
    let texts = data.texts();
    let rows = (0..is_member.len()).map(TableRow);
    let (members, others): (Vec<_>, Vec<_>) = rows.partition(|row| is_member[row.0]);
    let words = texts.map(|texts| {
        telling_words(&members, &others, |row| data.carried.cell(texts, data.table.file_row(row)))
    });
    Description {
        typical: typical_members(&members, texts, data),
        words: words.unwrap_or_default(),
        values: telling_values(is_member, data),
    }
}

/// The members with the highest scores are the least like all other rows, which makes them odd
/// members too. Those nearest to the members' mean show what the group is about.
fn typical_members(
    members: &[TableRow],
    texts: Option<&CarriedColumn>,
    data: &Dataset,
) -> Vec<TypicalMember> {
    let mut mean = vec![0.0; data.table.dims()];
    for &row in members {
        for (mean, value) in mean.iter_mut().zip(data.table.row(row)) {
            *mean += value / members.len() as f64;
        }
    }
    let squared_distance = |row: TableRow| -> f64 {
        data.table.row(row).iter().zip(&mean).map(|(value, mean)| (value - mean).powi(2)).sum()
    };
    let mut nearest: Vec<_> = members.iter().map(|&row| (squared_distance(row), row)).collect();
    nearest.sort_by(|a, b| a.0.total_cmp(&b.0));

    // If only the texts name the rows, a row's number is the shorter name.
    let are_texts_the_ids = data.carried.ids().is_some_and(|ids| data.is_texts(ids));
    let member = |(_, row): (f64, TableRow)| {
        let file_row = data.table.file_row(row);
        TypicalMember {
            name: if are_texts_the_ids { file_row.to_string() } else { data.name_of(row) },
            text: texts.map(|texts| excerpt(data.carried.cell(texts, file_row))),
        }
    };
    let mut seen = HashSet::new();
    let is_new = |own: &TypicalMember| own.text.clone().is_none_or(|text| seen.insert(text));
    nearest.into_iter().map(member).filter(is_new).take(TYPICAL_MEMBERS).collect()
}
