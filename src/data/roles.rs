//! Which of a file's columns are searched, and why each other one is only carried along.

use wildmatch::WildMatch;

use super::DataSettings;
use super::look::Look;
use super::read::{Holds, Sheet};
use crate::error::{Error, Result};
use crate::text::some_of;
use crate::warning::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    Label,
    Id,
    Batch,
    Excluded,
    NotChosen,
    RowNames,
    Text,
    Date,
    Identifier,
    Counter,
    MostlyEmpty,
}

impl Why {
    pub fn words(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Id => "id",
            Self::Batch => "batch",
            Self::Excluded => "excluded",
            Self::NotChosen => "not chosen",
            Self::RowNames => "row names",
            Self::Text => "text",
            Self::Date => "date or time",
            Self::Identifier => "identifier",
            Self::Counter => "row counter",
            Self::MostlyEmpty => "mostly empty",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Role {
    /// `None` for a column that is searched.
    pub why: Option<Why>,
    /// Whether its cells decided that, so that later ones may overturn it.
    pub is_guess: bool,
}

/// For each column; `None` for one that is not there at all.
pub struct Roles(pub Vec<Option<Role>>);

/// The places of the column of this name or, if there is none, of those that fit it as a pattern.
pub fn matching(pattern: &str, names: &[String]) -> Vec<usize> {
    let wild = WildMatch::new(pattern);
    match names.iter().position(|name| name == pattern) {
        Some(place) => vec![place],
        None => (0..names.len()).filter(|&place| wild.matches(&names[place])).collect(),
    }
}

impl Roles {
    pub fn of(sheet: &Sheet, settings: &DataSettings) -> Result<Self> {
        let looks = first_looks(sheet, settings)?;
        let guessed = |place: usize| match sheet.holds[place] {
            Holds::Nothing => None,
            Holds::RowNames => Some(Role { why: Some(Why::RowNames), is_guess: false }),
            Holds::Other => Some(Role {
                why: Some(looks[place].judge(&sheet.names[place]).unwrap_or(Why::Text)),
                is_guess: false,
            }),
            _ if sheet.image.is_some() => Some(Role { why: None, is_guess: false }),
            _ => Some(Role { why: looks[place].judge(&sheet.names[place]), is_guess: true }),
        };
        let mut roles = Self((0..sheet.names.len()).map(guessed).collect());
        let places = |key: &str, pattern: &String| match matching(pattern, &sheet.names) {
            none if none.is_empty() => Err(sheet.lacks(pattern).at(key)),
            places => Ok(places),
        };

        if !settings.columns.is_empty() {
            let mut is_chosen = vec![false; sheet.names.len()];
            for pattern in &settings.columns {
                for place in places("data.columns", pattern)? {
                    is_chosen[place] = true;
                    // A name in full overrules a guess; a pattern does not.
                    if sheet.names[place] == *pattern {
                        roles.give(place, None);
                    }
                }
            }
            for place in (0..is_chosen.len()).filter(|&place| !is_chosen[place]) {
                if roles.0[place].is_some() {
                    roles.give(place, Some(Why::NotChosen));
                }
            }
        }
        for (key, patterns, why) in
            [("data.exclude", &settings.exclude, Why::Excluded), ("data.id", &settings.id, Why::Id)]
        {
            for pattern in patterns {
                places(key, pattern)?.into_iter().for_each(|place| roles.give(place, Some(why)));
            }
        }
        for (key, name, why) in [
            ("data.adjust", &settings.adjust, Why::Batch),
            ("data.label", &settings.label, Why::Label),
        ] {
            if !name.is_empty() {
                roles.give(sheet.place(name).map_err(|error| error.at(key))?, Some(why));
            }
        }
        Ok(roles)
    }

    pub fn give(&mut self, place: usize, why: Option<Why>) {
        self.0[place] = Some(Role { why, is_guess: false });
    }

    pub fn is_guess(&self, place: usize) -> bool {
        self.0[place].is_some_and(|role| role.is_guess)
    }

    pub fn searched(&self) -> Vec<usize> {
        (0..self.0.len())
            .filter(|&place| self.0[place].is_some_and(|role| role.why.is_none()))
            .collect()
    }

    pub fn carried(&self) -> Vec<(usize, Why)> {
        self.0.iter().enumerate().filter_map(|(place, role)| Some((place, (*role)?.why?))).collect()
    }

    /// On the columns that the user did not set aside.
    pub fn warnings(&self, names: &[String]) -> Vec<Warning> {
        use Why::{Counter, Date, Identifier, MostlyEmpty, RowNames, Text};
        const OVERRULE: &str = "; --columns '*,NAME' searches one";
        let kinds: [(_, &[Why], _, _); 3] = [
            ("text-column", &[Text, RowNames], "text or row names", ""),
            (
                "id-column",
                &[Counter, Identifier, Date],
                "row counters, identifiers or dates",
                OVERRULE,
            ),
            ("empty-column", &[MostlyEmpty], "more than half empty", OVERRULE),
        ];
        let carried = self.carried();
        let warning = |(code, whys, words, advice): (&str, &[Why], &str, &str)| {
            let own = carried.iter().filter(|(_, why)| whys.contains(why));
            let own: Vec<_> = own.map(|&(place, _)| &names[place]).collect();
            let message =
                format!("carried along, not searched ({words}): {}{advice}", some_of(&own));
            (!own.is_empty()).then(|| Warning::new(code, message))
        };
        kinds.into_iter().filter_map(warning).collect()
    }

    pub fn nothing_to_search(&self, names: &[String]) -> Error {
        let carried = self.carried();
        let reasons: Vec<_> = carried
            .iter()
            .map(|&(place, why)| format!("{} ({})", names[place], why.words()))
            .collect();
        Error::input(format!(
            "there is no column of numbers to search, only [{}]",
            some_of(&reasons)
        ))
    }
}

fn first_looks(sheet: &Sheet, settings: &DataSettings) -> Result<Vec<Look>> {
    let mut looks = vec![Look::default(); sheet.names.len()];
    let mut open: Vec<_> = (0..looks.len()).collect();
    sheet.body.rows(Sheet::head_len(looks.len()), &mut |row| {
        for &place in &open {
            match sheet.holds[place] {
                Holds::Numbers => looks[place].add_number(row.number(place)?),
                _ => looks[place].add_text(&row.text(place), &settings.reading.missing_words),
            }
        }
        open.retain(|&place| {
            sheet.holds[place] != Holds::Numbers || !looks[place].is_measurement()
        });
        Ok(())
    })?;
    Ok(looks)
}
