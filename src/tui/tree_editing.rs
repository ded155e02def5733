//! Moving about in a tree of groups, and what the keys do to its nodes.

use toml::Value;

use super::keymap::TreeAction;
use super::lists::scrolled;
use super::overlay::{Asking, Overlay};
use super::state::{Request, State};
use super::views::View;
use crate::error::{Error, Result};
use crate::methods::{Family, NodeName, TreeSettings};
use crate::model::{MethodResult, NodeId, Tree};
use crate::preset::{Nudge, Param};
use crate::text::quoted;
use crate::view::tree::TreeLine;

/// A key multiplies or divides `tree.detail` by this, so that three presses double it.
const DETAIL_FACTOR: f64 = 1.259_921_049_894_873_2;

impl State {
    /// Whether the selected method grows a tree.
    pub fn has_tree(&self) -> bool {
        self.family() == Some(Family::Tree)
    }

    /// The lines of the selected method's tree.
    pub fn tree_lines(&self) -> Vec<TreeLine<'_>> {
        self.method_result().map_or(Vec::new(), MethodResult::tree_lines)
    }

    /// The place of the selected node among `lines`. If that node is gone, its nearest ancestor
    /// stands in. Until the user chooses one, a growing tree shows its last split.
    pub fn selected_line(&self, lines: &[TreeLine<'_>]) -> usize {
        let place = match &self.node {
            Some(node) => lines.iter().rposition(|line| line.id.contains(node)),
            None if self.is_over() => None,
            None => lines.iter().rposition(|line| line.node.split.is_some()),
        };
        place.unwrap_or(0)
    }

    pub(super) fn scroll_tree(&mut self, nudge: Nudge, count: usize) {
        let lines = self.tree_lines();
        let place = scrolled(self.selected_line(&lines), nudge, count);
        self.node = lines.get(place).or(lines.last()).map(|line| line.id.clone());
    }

    /// The selected node, and whether it is split.
    fn selected_node(&self) -> Result<(NodeId, bool)> {
        if self.shows_saved_findings() || self.is_previewing() {
            return Err(Error::input("a saved tree stays as it is; r searches again"));
        }
        let lines = self.tree_lines();
        let line = lines.get(self.selected_line(&lines));
        let line = line.ok_or_else(|| Error::input("there is no tree; x turns the method on"))?;
        Ok((line.id.clone(), line.node.split.is_some()))
    }

    /// The selected method's settings, as the user has asked for them.
    pub fn tree_settings(&self) -> TreeSettings {
        self.wanted.method(&self.focus.method).map(|(_, own)| own.tree).unwrap_or_default()
    }

    /// Whether the tree on the screen has every edit. Keys can come faster than the worker answers.
    fn shows_every_edit(&self) -> bool {
        let shown = self.snapshot.as_ref().map(|now| now.settings.method(&self.focus.method));
        matches!(shown, Some(Ok((_, own))) if own.tree == self.tree_settings())
    }

    pub(super) fn edit_tree(&mut self, action: TreeAction) -> Result<Option<Request>> {
        let (node, is_split) = self.selected_node()?;
        let mut settings = self.tree_settings();
        let was_made_a_leaf = settings.leaves.contains(&node);
        // A key is refused only if the node will stay as it is shown. A leaf may yet be split for as
        // long as the search goes on.
        let stays_split = is_split && self.shows_every_edit();
        let stays_a_leaf = !is_split && self.shows_every_edit() && self.is_over();
        let is_full = self.method_result().and_then(MethodResult::tree).is_some_and(Tree::is_full);
        let notice = match action {
            TreeAction::Name => {
                let name = settings.name_of(&node).unwrap_or_default().into();
                self.overlay = Some(Overlay::Prompt(Asking::NodeName, name));
                self.node = Some(node);
                return Ok(None);
            }
            TreeAction::Detail(nudge) => {
                settings.detail = nudged_detail(settings.detail, nudge);
                format!("tree.detail = {}.", settings.detail)
            }
            TreeAction::Prune if was_made_a_leaf || stays_a_leaf => "It is a leaf already.".into(),
            TreeAction::Prune => {
                settings.leave_to_evidence(&node);
                settings.leaves.push(node.clone());
                format!("Node {node} is now a leaf; u undoes that.")
            }
            TreeAction::Split if stays_split => "It is split already.".into(),
            TreeAction::Split
                if stays_a_leaf && !was_made_a_leaf && settings.splits.contains(&node) =>
            {
                if is_full {
                    format!("It cannot be split: a tree has at most {} leaves.", Tree::MAX_LEAVES)
                } else {
                    "It cannot be split: its rows are too few, or all alike.".into()
                }
            }
            TreeAction::Split => {
                settings.leave_to_evidence(&node);
                settings.splits.push(node.clone());
                // In a full tree, the split is made only if it takes the place of a deeper one.
                if is_full {
                    let most = Tree::MAX_LEAVES;
                    format!(
                        "The tree is full at {most} leaves, so this may stay a leaf; u undoes it."
                    )
                } else {
                    format!("Splitting node {node}, whatever the evidence; u undoes that.")
                }
            }
            TreeAction::Reset => {
                settings.leave_to_evidence(&node);
                format!("The evidence decides whether node {node} is split.")
            }
        };
        self.node = Some(node);
        self.change_tree(&settings, notice)
    }

    /// Gives the selected node this name or, if it is empty, takes its name away.
    pub(super) fn name_node(&mut self, name: &str) -> Result<Option<Request>> {
        let (node, _) = self.selected_node()?;
        let mut settings = self.tree_settings();
        settings.names.retain(|own| own.node != node);
        if name.is_empty() {
            return self.change_tree(&settings, format!("Node {node} has no name."));
        }
        let notice = format!("Node {node} is now {}; s saves that with the results.", quoted(name));
        settings.names.push(NodeName { node, name: name.into() });
        self.change_tree(&settings, notice)
    }

    /// Sets each key in which `settings` differ from the selected method's.
    fn change_tree(&mut self, settings: &TreeSettings, notice: String) -> Result<Option<Request>> {
        let as_table = |settings: &TreeSettings| {
            toml::Table::try_from(settings).map_err(|error| Error::failure(error.to_string()))
        };
        let old = as_table(&self.tree_settings())?;
        let mut changes: Vec<(String, Value)> = Vec::new();
        for (key, value) in as_table(settings)? {
            if old.get(&key) != Some(&value) {
                changes.push((self.key_of(&Param::of(&format!("tree.{key}"))?), value));
            }
        }
        let request = self.set_all(changes)?;
        // A change can set the search going again, and the tree should stay in front meanwhile.
        self.chosen_front = Some(View::Results);
        self.notice = Some(notice);
        Ok(request)
    }
}

/// The next power of the factor, to two decimals.
fn nudged_detail(detail: f64, nudge: Nudge) -> f64 {
    let step = if nudge == Nudge::Up { 1.0 } else { -1.0 };
    let next = DETAIL_FACTOR.powf(detail.log(DETAIL_FACTOR).round() + step);
    ((100.0 * next).round() / 100.0).clamp(TreeSettings::MIN_DETAIL, TreeSettings::MAX_DETAIL)
}
