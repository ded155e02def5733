//! SVG plots, and the HTML page that gathers them.

mod chart;
pub mod figures;
pub mod page;
pub mod phases;

use crate::text::printable;

/// A user's text, safe between tags and in attributes, in XML and HTML alike.
fn escaped(text: &str) -> String {
    let plain = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    entities.iter().fold(plain, |text, (sign, entity)| text.replace(sign, entity))
}
