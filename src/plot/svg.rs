//! The pieces of SVG text that all plots use.

use crate::text::printable;

/// The first six colours are Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [&str; 10] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c5b800", "#555555",
    "#882255", "#aaaaaa",
];

/// The colours of a finding's members and of the other rows, where there are no labels to show.
pub const MEMBERS_COLOUR: &str = "#d55e00";
pub const REST_COLOUR: &str = "#a9b1b8";

/// The attributes of the line at a finding's bound, or at a rule's threshold.
pub const THRESHOLD_STROKE: &str = "stroke='#222' stroke-dasharray='4 3'";

/// A little more than the mean width of a character, so that columns of text do not touch.
pub const CHARACTER_WIDTH: f64 = 7.0;

/// The colour of a group of rows, or of a curve.
pub fn colour(group: usize) -> &'static str {
    COLOURS[group % COLOURS.len()]
}

/// Makes a user's text safe between tags and in attributes, in XML and HTML alike.
pub fn escaped(text: &str) -> String {
    // The ampersand comes first, since the other entities contain one.
    const ENTITIES: [(char, &str); 5] =
        [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    // XML forbids these two characters even as entities.
    let mut text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    for (character, entity) in ENTITIES {
        text = text.replace(character, entity);
    }
    text
}

/// A `<text>` element. The content is escaped, and the attributes are not.
pub fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{}</text>\n", escaped(content))
}

/// A whole SVG file of this width and height, with the title drawn as a heading at its top.
pub fn document_with_heading(size: [f64; 2], title: &str, body: &str) -> String {
    let heading = text(12.0, 20.0, "font-size='14' font-weight='bold'", title);
    document(size, title, &(heading + body))
}

/// A whole SVG file. The title is not drawn; it is for screen readers and tooltips.
pub fn document([width, height]: [f64; 2], title: &str, body: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' height='{height}' \
         role='img' font-family='sans-serif' font-size='12' fill='#222'>\n<title>{}</title>\n\
         <rect width='{width}' height='{height}' fill='white'/>\n{body}</svg>\n",
        escaped(title)
    )
}
