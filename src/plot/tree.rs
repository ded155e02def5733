//! The plots of a tree of groups. Each function returns the text of an SVG file.

use unicode_width::UnicodeWidthStr;

use super::svg::{
    CHARACTER_WIDTH, MEMBERS_COLOUR, REST_COLOUR, colour, document_with_heading, escaped, text,
};
use crate::explain::ColumnProfile;
use crate::text::{cut, percent, thousands, to_precision};
use crate::view::tree::TreeLine;

/// These lengths are in pixels.
const MARGIN: f64 = 12.0;
const LINE_HEIGHT: f64 = 22.0;
const INDENT: f64 = 20.0;
/// Text is lowered by this much to be centred on its line.
const TO_BASELINE: f64 = 4.0;
/// The bar of a node that has all rows is this long.
const BAR_LENGTH: f64 = 70.0;
const CELL_WIDTH: f64 = 26.0;

/// Names and labels are cut to this many characters, and rules to this many.
const LONGEST_NAME: u16 = 32;
const LONGEST_RULE: u16 = 90;
/// A cell of the heat map has its full colour at this many SD from the table's mean.
const FULL_COLOUR_SD: f64 = 3.0;

const FAINT: &str = "fill='#5f5f5f'";

fn width_of<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    CHARACTER_WIDTH * texts.into_iter().map(|own| own.width()).max().unwrap_or(0) as f64
}

/// The tree with a line for each node: its size, its matching label and its rule.
pub fn diagram(method: &str, lines: &[TreeLine<'_>]) -> String {
    const HEADINGS_Y: f64 = 46.0;
    let y_of = |place: usize| HEADINGS_Y + LINE_HEIGHT * (place + 1) as f64;
    let x_of = |line: &TreeLine<'_>| 2.0 * MARGIN + INDENT * line.indent as f64;
    let column = |cell: &dyn Fn(&TreeLine<'_>) -> Option<String>, longest: u16| -> Vec<String> {
        lines.iter().map(|line| cut(&cell(line).unwrap_or_default(), longest)).collect()
    };
    let all_rows = lines.first().map_or(0, |root| root.size);
    let titles = column(&|line| Some(line.title()), LONGEST_NAME);
    let size = |line: &TreeLine<'_>| {
        Some(format!("{} ({})", thousands(line.size), percent(line.size, all_rows)))
    };
    let strength = |line: &TreeLine<'_>| Some(line.node.split.as_ref()?.evidence_in_short());
    let columns = [
        ("rows", column(&size, LONGEST_NAME)),
        ("split", column(&strength, LONGEST_NAME)),
        ("matches", column(&|line| line.label(), LONGEST_NAME)),
        ("rule", column(&|line| Some(line.rule()?.replace('`', "")), LONGEST_RULE)),
    ];

    let bars_x = lines.iter().map(x_of).fold(0.0, f64::max) + width_of(&titles) + 2.0 * MARGIN;
    let mut branches = String::new();
    let mut body = String::new();
    for (place, (line, title)) in lines.iter().zip(&titles).enumerate() {
        let (x, y) = (x_of(line), y_of(place));
        let parent = line.id.parent();
        if let Some(above) = lines.iter().position(|other| Some(other.id) == parent.as_ref()) {
            branches += &format!("M{} {}V{y}H{x}", x_of(&lines[above]), y_of(above));
        }
        let is_leaf = line.node.split.is_none();
        let (fill, style) =
            if is_leaf { (MEMBERS_COLOUR, "font-weight='bold'") } else { (REST_COLOUR, FAINT) };
        let length = (BAR_LENGTH * line.size as f64 / all_rows.max(1) as f64).max(1.0);
        body += &format!(
            "<circle cx='{x}' cy='{y}' r='4.5' fill='{fill}'><title>node {}</title></circle>\
             <path d='M{bars_x} {y}h{length:.1}' stroke='{fill}' stroke-width='10'/>",
            line.id
        );
        body += &text(x + 10.0, y + TO_BASELINE, style, title);
    }

    let mut x = bars_x + BAR_LENGTH + MARGIN;
    for (heading, cells) in columns.iter().filter(|(_, cells)| width_of(cells) > 0.0) {
        body += &text(x, HEADINGS_Y + TO_BASELINE, FAINT, heading);
        for (place, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            body += &text(x, y_of(place) + TO_BASELINE, "", cell);
        }
        x += width_of(cells).max(CHARACTER_WIDTH * heading.len() as f64) + MARGIN;
    }
    let branches = format!("<path d='{branches}' stroke='#777' fill='none'/>\n");
    let size = [x.ceil(), y_of(lines.len())];
    document_with_heading(size, &format!("The groups of {method}"), &(branches + &body))
}

/// A row for each leaf and a column for each profile, coloured by how far the leaf's mean lies from
/// that of all rows.
pub fn heat_map(leaves: &[&TreeLine<'_>], profiles: &[ColumnProfile]) -> String {
    /// The columns' names rise at 60°, so these shares of their length go up and to the right.
    const RISE: f64 = 0.87;
    const RUN: f64 = 0.5;
    /// The heading and the key need this width.
    const MIN_WIDTH: f64 = 440.0;
    let row_name = |leaf: &&TreeLine<'_>| {
        let label = leaf.label().map(|label| format!(", {}", cut(&label, LONGEST_NAME)));
        let title = cut(&leaf.title(), LONGEST_NAME);
        format!("{title} ({}{})", thousands(leaf.size), label.unwrap_or_default())
    };
    let row_names: Vec<_> = leaves.iter().map(row_name).collect();
    let column_names: Vec<_> = profiles.iter().map(|own| cut(&own.name, LONGEST_NAME)).collect();
    let left = 2.0 * MARGIN + width_of(&row_names);
    let top = (4.0 * MARGIN + RISE * width_of(&column_names)).round();
    let x_of = |column: usize| left + CELL_WIDTH * column as f64;
    let y_of = |row: usize| top + LINE_HEIGHT * row as f64;

    let mut body = String::new();
    for (column, name) in column_names.iter().enumerate() {
        let x = x_of(column) + CELL_WIDTH / 2.0 + TO_BASELINE;
        let y = top - TO_BASELINE;
        body += &text(x, y, &format!("transform='rotate(-60 {x:.1} {y:.1})'"), name);
    }
    for (row, (leaf, name)) in leaves.iter().zip(&row_names).enumerate() {
        let middle = y_of(row) + LINE_HEIGHT / 2.0;
        body += &text(left - MARGIN / 2.0, middle + TO_BASELINE, "text-anchor='end'", name);
        let Some(cluster) = leaf.node.cluster.filter(|_| leaf.size > 0) else { continue };
        for (column, profile) in profiles.iter().enumerate() {
            let z = profile.z_scores[cluster as usize];
            let mean = to_precision(profile.means[cluster as usize], profile.sd);
            let tip = format!("{}: {} is {mean} ({z:+.1} SD)", leaf.title(), profile.name);
            body += &cell(x_of(column), y_of(row), z, &tip);
        }
    }

    let key_y = y_of(leaves.len()) + MARGIN;
    for (place, z) in (-3..=3).enumerate() {
        let x = MARGIN + CELL_WIDTH * place as f64;
        body += &cell(x, key_y, z.into(), &format!("{z} SD"));
        body += &text(x + CELL_WIDTH / 2.0, key_y + 15.0, "text-anchor='middle'", &z.to_string());
    }
    body +=
        &text(2.0 * MARGIN + 7.0 * CELL_WIDTH, key_y + 15.0, FAINT, "SD from the mean of all rows");
    let width = x_of(profiles.len()) + RUN * width_of(&column_names) + MARGIN;
    let size = [width.max(MIN_WIDTH).ceil(), key_y + LINE_HEIGHT + MARGIN];
    document_with_heading(size, "The leaves' means in their leading columns", &body)
}

/// One cell of the heat map, which is orange for a high `z` and blue for a low one.
fn cell(x: f64, y: f64, z: f64, tip: &str) -> String {
    let opacity = (z.abs() / FULL_COLOUR_SD).min(1.0);
    format!(
        "<rect x='{x}' y='{y}' width='{CELL_WIDTH}' height='{LINE_HEIGHT}' fill='{}' \
         fill-opacity='{opacity:.2}' stroke='#eee'><title>{}</title></rect>\n",
        if z > 0.0 { MEMBERS_COLOUR } else { colour(0) },
        escaped(tip)
    )
}
