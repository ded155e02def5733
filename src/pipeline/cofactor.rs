//! `data.cofactor = "auto"`: chooses the c of asinh(x / c) that suits the cytometer.
//!
//! Below c the transform is linear, so c should be about as wide as an unstained population. A
//! smaller one splits that population at zero, and a larger one merges it with the dim ones.

use std::borrow::Cow;

use super::channels::is_marker;
use super::settings::{DataSettings, MASS_COFACTOR, TransformKind};
use crate::choice::OrAuto;
use crate::read::{Cytometer, Sheet};
use crate::table::Table;
use crate::warning::{Warning, WarningKind};

/// The usual cofactor of flow cytometry, and the 18-bit scale that it is usual for. Other scales get
/// one in proportion. The negative values of unstained cells bear that out: they reach 50 to 130 on
/// BD's scale of 262,144, and 0.15 to 0.45 on MACSQuant's of 1,000, whose cofactor is then 0.57.
pub const FLOW_COFACTOR: f64 = 150.0;
const FLOW_SCALE: f64 = 262_144.0;
/// Compensation can take a value past the top of the scale, but not this many times as far.
const MOST_BEYOND_SCALE: f64 = 4.0;
/// Raw values reach hundreds on any instrument, and asinh(x / 5) of a million is 13.
const LARGEST_TRANSFORMED: f64 = 20.0;
/// Most of a mass cytometer's counts are zero, which its software may scatter between -1 and 0. A
/// table with at least this share of such values, and none lower, is taken for its work. By eye.
const LEAST_SHARE_OF_ZEROS: f64 = 0.1;

/// The settings with a number for an `auto` cofactor, and a warning if that was a guess.
///
/// `table` has the columns `inputs` of `sheet`, before any transform.
pub fn with_cofactor<'a>(
    settings: &'a DataSettings,
    sheet: &Sheet,
    inputs: &[String],
    table: &Table,
) -> (Cow<'a, DataSettings>, Option<Warning>) {
    if settings.transform != TransformKind::Asinh || settings.cofactor != OrAuto::Auto {
        return (Cow::Borrowed(settings), None);
    }
    let mut markers = Vec::new();
    let mut tops = Vec::new();
    for (input, name) in inputs.iter().enumerate() {
        if let Ok(column) = sheet.position(name)
            && is_marker(sheet, column)
        {
            markers.push(input);
            let detector = sheet.cytometer.as_ref().and_then(|own| own.detectors.get(column));
            tops.extend(detector.and_then(|own| own.top_of_scale));
        }
    }
    let mut settings = settings.clone();
    if markers.is_empty() {
        settings.cofactor = OrAuto::Given(FLOW_COFACTOR);
        return (Cow::Owned(settings), None);
    }

    let values = ValueRange::of(table, &markers);
    let doubt = if values.largest < LARGEST_TRANSFORMED {
        settings.transform_columns.clear();
        Some(format!(
            "no marker reaches {LARGEST_TRANSFORMED}, so they seem transformed already and are left as they are"
        ))
    } else {
        let (cofactor, guess) = choose(sheet.cytometer.as_ref(), tops, values);
        settings.cofactor = OrAuto::Given(cofactor);
        guess.map(|kind| format!("the values look like {kind}, so the cofactor is {cofactor}"))
    };
    let warning = doubt.map(|doubt| {
        let message = format!("{doubt}; to choose a cofactor, add --set data.cofactor=NUMBER");
        Warning::new(WarningKind::Cofactor, message)
    });
    (Cow::Owned(settings), warning)
}

/// The cofactor and, if only the values suggest it, the kind of data that they were taken for.
/// `tops` are the tops of the markers' scales.
fn choose(
    cytometer: Option<&Cytometer>,
    mut tops: Vec<f64>,
    values: ValueRange,
) -> (f64, Option<&'static str>) {
    if cytometer.is_some_and(Cytometer::is_mass) {
        return (MASS_COFACTOR, None);
    }
    let is_unnamed = cytometer.is_none_or(|own| own.model.is_empty());
    if is_unnamed && values.are_ion_counts {
        return (MASS_COFACTOR, Some("a mass cytometer's counts"));
    }
    let in_proportion = |top: f64| to_two_digits(FLOW_COFACTOR * top / FLOW_SCALE);
    tops.sort_by(f64::total_cmp);
    match tops.get(tops.len() / 2) {
        Some(&top) if top.is_finite() && values.largest <= MOST_BEYOND_SCALE * top => {
            (in_proportion(top), None)
        }
        // The scales in use are powers of 4, or near one: 2¹⁰, 2¹⁶, 2¹⁸, 2²⁰, 2²² and 2²⁴.
        _ => (in_proportion(4f64.powf(values.largest.log(4.0).round())), Some("flow cytometry")),
    }
}

fn to_two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

/// What the values of some columns are like, all taken together.
#[derive(Clone, Copy)]
struct ValueRange {
    largest: f64,
    are_ion_counts: bool,
}

impl ValueRange {
    fn of(table: &Table, columns: &[usize]) -> Self {
        /// The table holds f32, so a zero comes back only to about this.
        const ROUNDING: f64 = 1e-3;
        let mut least = f64::INFINITY;
        let mut largest = f64::NEG_INFINITY;
        let mut zeros = 0;
        table.store.for_each_row(0..table.len(), |_, row| {
            for &column in columns {
                let value = table.frame.value(row[column], column);
                least = least.min(value);
                largest = largest.max(value);
                zeros += usize::from(value <= ROUNDING);
            }
        });
        let share_of_zeros = zeros as f64 / (table.len() * columns.len()) as f64;
        let are_ion_counts = least >= -1.0 - ROUNDING && share_of_zeros >= LEAST_SHARE_OF_ZEROS;
        Self { largest, are_ion_counts }
    }
}
