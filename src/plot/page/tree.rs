//! A tree's parts of the report: its diagram in the summary, and a section on its leaves and splits.

use super::html::{element, prose};
use crate::view::tree::{KEY, TreeLine};

/// The plots of a tree, as SVG.
pub struct TreeFigures {
    pub diagram: String,
    /// There is none if the leaves differ in no column, as when there is only one.
    pub heat_map: Option<String>,
    /// One for each node that is split, in the order of the tree's lines.
    pub histograms: Vec<String>,
}

/// What the report's terms mean, where a tree is its only method.
pub const TERMS: [&str; 3] = [
    "Each split scores the rows of a group by a weighted sum of their columns, and cuts them at a \
     bound. The smaller side branches off, and the rest goes on down the trunk.",
    "Every row ends in one leaf, whose number is its `tree_cluster` in `scores.csv`.",
    "A leaf is a group in which no further split was found. It may still hold several kinds of rows.",
];

/// The diagram, with what its headings mean.
pub fn diagram(figures: &TreeFigures) -> String {
    let key = KEY.iter().filter(|(heading, _)| *heading != "node");
    let key: Vec<_> = key.map(|(heading, meaning)| format!("`{heading}`: {meaning}.")).collect();
    format!(
        "<div class='wide'>{}</div><p class='faint'>{}</p>\n",
        figures.diagram,
        prose(&key.join(" "))
    )
}

/// The heat map, and behind a click each split's histogram and reasons.
pub fn section(lines: &[TreeLine<'_>], figures: &TreeFigures) -> String {
    let mut splits = String::new();
    // A node that is split is followed by its child above the bound.
    let pairs = lines.windows(2).filter_map(|pair| Some((pair, pair[0].node.split.as_ref()?)));
    for ((pair, split), histogram) in pairs.zip(&figures.histograms) {
        let mut caption =
            format!("Above the bound: {}; {}.", pair[1].title(), split.evidence_in_words());
        if let Some(rule) = pair[1].rule_in_words() {
            caption += &format!(" Rule: {rule}.");
        }
        splits +=
            &format!("<figure>{histogram}<figcaption>{}</figcaption></figure>\n", prose(&caption));
    }
    if splits.is_empty() {
        return String::new();
    }
    format!(
        "<section><h3>The leaves</h3><div class='wide'>{}</div>\n\
         <details>{}<div class='splits'>{splits}</div></details></section>\n",
        figures.heat_map.as_deref().unwrap_or_default(),
        element("summary", "The scores at each split"),
    )
}
