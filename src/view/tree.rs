//! A tree of groups as lines of text, for `run`, the dashboard and the report alike.
//!
//! Most splits peel a small group off a large one, so indenting every child would soon run off the
//! screen. Instead a split's smaller side branches off, and the rest goes on down the same trunk.

use unicode_width::UnicodeWidthStr;

use super::explanation::joined;
use crate::model::explanation::{Match, Rule, Threshold};
use crate::model::{Clusters, MethodResult, Node, NodeId, Split, SplitSource, Tree};
use crate::text::{counted, cut, padded, percent, printable, quoted, thousands};

/// The most cells that `run` gives to a node with its name, and to a label.
const WIDEST_CELL: u16 = 40;

/// One node, as it is listed.
pub struct TreeLine<'a> {
    pub id: &'a NodeId,
    pub node: &'a Node,
    /// The split that made it. The root has none.
    pub made_by: Option<&'a Split>,
    /// How many branches lie between it and the root's trunk.
    pub indent: usize,
    pub size: usize,
    /// The size of its sibling, or 0 for the root.
    pub sibling_size: usize,
}

/// The lines of a tree whose clusters have these sizes. Each node is followed by its child above
/// the bound with all that descend from it, and then by its other child.
pub fn lines<'a>(tree: &'a Tree, sizes: &[usize]) -> Vec<TreeLine<'a>> {
    let mut lines = Vec::new();
    let mut pending = vec![(NodeId::root(), 0)];
    while let Some((id, indent)) = pending.pop() {
        let Some((id, node)) = tree.nodes.get_key_value(&id) else { continue };
        let parent = id.parent();
        let size = tree.size_of(id, sizes);
        lines.push(TreeLine {
            id,
            node,
            made_by: parent.as_ref().and_then(|parent| tree.nodes[parent].split.as_ref()),
            indent,
            size,
            sibling_size: parent.map_or(0, |parent| tree.size_of(&parent, sizes) - size),
        });
        let [below, above] = id.children();
        pending.extend([(below, indent), (above, indent + 1)]);
    }
    lines
}

impl MethodResult {
    /// The lines of its tree. There are none if it has no tree.
    pub(crate) fn tree_lines(&self) -> Vec<TreeLine<'_>> {
        match (self.tree(), &self.clusters) {
            (Some(tree), Some(Clusters { sizes, .. })) => lines(tree, sizes),
            _ => Vec::new(),
        }
    }
}

impl TreeLine<'_> {
    /// The trunks and the branch that lead to it, followed by its title.
    pub fn drawn(&self) -> String {
        let is_leaf = self.node.split.is_none();
        let trunks = "│ ".repeat(self.indent - usize::from(self.id.is_above()));
        let branch = match (self.id.is_above(), is_leaf) {
            (true, true) => "├─",
            (true, false) => "├─•",
            (false, true) if !self.id.is_root() => "└─",
            (false, _) => "•",
        };
        format!("{trunks}{branch} {}", self.title())
    }

    /// A leaf's cluster and the user's name for the node or, with neither, what kind of node it is.
    pub fn title(&self) -> String {
        match (self.node.cluster, self.node.name.as_deref().map(printable)) {
            (Some(cluster), Some(name)) => format!("{cluster} {name}"),
            (Some(cluster), None) => format!("leaf {cluster}"),
            (None, Some(name)) => name,
            (None, None) if self.id.is_root() => "all rows".into(),
            (None, None) if self.id.is_above() => "group".into(),
            (None, None) => "the rest".into(),
        }
    }

    /// The rule that picks it out among its parent's rows, if there is one.
    pub fn rule(&self) -> Option<String> {
        let Rule { thresholds, any, .. } = self.made_by?.rule.as_ref()?;
        // The rows below the bound are picked by the rule's negation, which is De Morgan's law.
        let is_negated = !self.id.is_above();
        let condition = |own: &Threshold| {
            Threshold { above: own.above != is_negated, ..own.clone() }.condition()
        };
        Some(joined(&Vec::from_iter(thresholds.iter().map(condition)), *any != is_negated))
    }

    /// The rule, and for how many of the parent's rows it agrees with the split.
    pub fn rule_in_words(&self) -> Option<String> {
        let Some(rule) = &self.made_by?.rule else {
            return Some("none: no three thresholds on single columns do as the split does".into());
        };
        let is_above = self.id.is_above();
        let above = if is_above { self.size } else { self.sibling_size };
        let hits = (rule.recall * above as f64).round() as usize;
        let missed = above.saturating_sub(hits);
        let strays = ((hits as f64 / rule.precision).round() as usize).saturating_sub(hits);
        let (missed, others) = if is_above { (missed, strays) } else { (strays, missed) };
        Some(format!(
            "{} holds for {} of its {}, and {} of the other side's {}",
            self.rule()?,
            thousands(self.size.saturating_sub(missed)),
            counted(self.size, "row"),
            thousands(others),
            thousands(self.sibling_size),
        ))
    }

    /// Such as "98% Gentoo": the matching label, with the share of the node's rows that have it.
    pub fn label(&self) -> Option<String> {
        let Match { column, first, last, recall, .. } = self.node.matches.as_ref()?;
        let value = if first == last { first.clone() } else { format!("{first} to {last}") };
        // "85% 0" would read as two figures.
        let needs_column = first.is_empty() || first.parse::<f64>().is_ok();
        let value = if needs_column { format!("{column}={value}") } else { value };
        Some(format!("{:.0}% {}", 100.0 * recall, printable(&value)))
    }

    /// The matching label, with both of its shares.
    pub fn match_in_words(&self) -> Option<String> {
        let Match { column, first, last, precision, recall } = self.node.matches.as_ref()?;
        let to_last = if first == last { String::new() } else { format!(" to {}", quoted(last)) };
        Some(format!(
            "{} is {}{to_last} in {:.0}% of its rows, which are {:.0}% of all such rows",
            quoted(column),
            quoted(first),
            100.0 * recall,
            100.0 * precision,
        ))
    }
}

impl Split {
    /// Its strength, with a mark if it was forced.
    pub(crate) fn evidence_in_short(&self) -> String {
        let strength = format!("{:.1}", self.evidence.strength);
        if self.forced { strength + " forced" } else { strength }
    }

    /// What speaks for it, and which search proposed it.
    pub(crate) fn evidence_in_words(&self) -> String {
        let source = match self.source {
            SplitSource::Graph => "the neighbour graph",
            SplitSource::Ascent => "the ascent",
            SplitSource::Cure => "CURE",
            SplitSource::Component => "the first principal component",
        };
        let is_clear = self.evidence.valley >= self.source.needed_valley();
        let valley = if is_clear { "a clear valley" } else { "no clear valley" };
        format!(
            "strength {}; the closest groups on its two sides are {:.1} SD apart, with {valley} \
             between them; from {source}",
            self.evidence_in_short(),
            2.0 * self.evidence.separation,
        )
    }
}

/// What the headings of [`table`] mean.
pub const KEY: [(&str, &str); 3] = [
    ("split", "the evidence for splitting the node; 1 is enough at the default tree.detail"),
    ("node", "its id, for tree.names, tree.leaves and tree.splits"),
    ("rule", "picks out nearly the same rows among those of the node that it was split from"),
];

/// The tree as `run` prints it, with a line of headings. A column that no line fills is left out.
pub fn table(lines: &[TreeLine<'_>]) -> Vec<String> {
    const RIGHT_ALIGNED: [&str; 2] = ["rows", "share"];
    let all_rows = lines.first().map_or(0, |root| root.size);
    let mut cells =
        vec![["", "rows", "share", "split", "matches", "node", "rule"].map(String::from)];
    for line in lines {
        cells.push([
            cut(&line.drawn(), WIDEST_CELL + 2 * line.indent.min(100) as u16),
            thousands(line.size),
            percent(line.size, all_rows),
            line.node.split.as_ref().map(Split::evidence_in_short).unwrap_or_default(),
            cut(&line.label().unwrap_or_default(), WIDEST_CELL),
            line.id.to_string(),
            line.rule().unwrap_or_default(),
        ]);
    }
    let mut texts = vec![String::new(); cells.len()];
    for (column, heading) in cells[0].iter().enumerate() {
        if cells[1..].iter().all(|line| line[column].is_empty()) {
            continue;
        }
        let width = cells.iter().map(|line| line[column].width()).max().unwrap_or(0);
        for (text, line) in texts.iter_mut().zip(&cells) {
            let cell = &line[column];
            let is_number = RIGHT_ALIGNED.contains(&&**heading);
            *text += &if is_number { format!("{cell:>width$}") } else { padded(cell, width) };
            *text += "  ";
        }
    }
    texts.iter().map(|text| text.trim_end().into()).collect()
}
