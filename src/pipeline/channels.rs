//! Tells a cytometer's markers from its other channels: scatter, time and the shape of the pulse.

use super::settings::{DataSettings, TransformKind};
use crate::read::Sheet;
use crate::warning::{Warning, WarningKind};

/// Whole names of channels that describe the event and not the cell, in lower case and with only
/// their letters. `center`, `offset`, `width` and `residual` are a mass cytometer's fit to the pulse.
#[rustfmt::skip]
const EVENT_CHANNELS: [&str; 15] = [
    "time", "event", "eventnum", "eventnumber", "eventcount", "eventlength", "celllength", "center",
    "offset", "width", "residual", "pulsewidth", "triggerpulsewidth", "doublet", "sampleid",
];

/// Whether a column holds a marker, going by its name and by that of its detector.
pub fn is_marker(sheet: &Sheet, column: usize) -> bool {
    let name = &sheet.names[column];
    let detector = sheet.cytometer.as_ref().and_then(|own| own.detectors.get(column));
    let mut names = [name].into_iter().chain(detector.map(|own| &own.name));
    let is_width = name.ends_with("-W");
    !is_width && !names.any(|name| is_scatter(name) || describes_the_event(name))
}

/// Makers write `FSC-A`, `SSC-B-H`, `VSSC-A`, `488-FSC1-Area`, `FS INT LIN` or `Side Scatter`.
fn is_scatter(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).collect();
    let names_scatter = |word: &&str| {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        stem == "scatter" || (stem.len() <= 4 && (stem.ends_with("fsc") || stem.ends_with("ssc")))
    };
    ["fs", "ss"].contains(&words[0]) || words.iter().any(names_scatter)
}

fn describes_the_event(name: &str) -> bool {
    let letters: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    // MACSQuant's housekeeping channels are `HDR-CE`, `HDR-SE` and `HDR-V`.
    EVENT_CHANNELS.contains(&&*letters) || name.starts_with("HDR-")
}

/// Suggests the preset if an FCS file is searched as it was recorded.
pub fn raw_file_warning(sheet: &Sheet, settings: &DataSettings) -> Option<Warning> {
    let is_raw = settings.transform == TransformKind::None && !settings.reading.compensate;
    let message = "a cytometer's raw values hide dim populations; to compensate them, take asinh \
                   and search only the markers, add --preset cytometry";
    (sheet.cytometer.is_some() && is_raw).then(|| Warning::new(WarningKind::RawCytometry, message))
}
