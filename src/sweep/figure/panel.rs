//! Divides a sweep's cells into panels, and chooses the keys on their axes.

use super::scale::KeyScale;
use crate::preset::Axis;
use crate::sweep::plan::{Plan, label};
use crate::sweep::theory::{BATCH_SIZE_KEY, ROWS_KEY};
use crate::text::printable;

/// A heat map of one method over two keys, or every method's curve over one key. Any other key has
/// one value throughout the panel.
pub struct Panel {
    pub title: String,
    pub(super) x: KeyScale,
    pub(super) kind: PanelKind,
    /// The cells row by row, from the bottom left.
    pub cells: Vec<usize>,
}

pub(super) enum PanelKind {
    Curves,
    HeatMap { y: KeyScale, method: usize },
}

impl Panel {
    /// How many cells it has from left to right.
    pub fn width(&self) -> usize {
        self.x.len()
    }

    /// How many cells it has from bottom to top. That is 1 for curves.
    pub fn height(&self) -> usize {
        self.cells.len() / self.width()
    }

    /// The method that a heat map shows, as an index into the plan's methods.
    pub fn method(&self) -> Option<usize> {
        match self.kind {
            PanelKind::HeatMap { method, .. } => Some(method),
            PanelKind::Curves => None,
        }
    }
}

/// One panel, or one for each method, for every combination of the keys that are not drawn.
pub fn panels(plan: &Plan) -> Vec<Panel> {
    let axes: Vec<&Axis> = plan.grid().swept().collect();
    let (x, y) = choose_axes(&axes, plan.preset.settings.figure.curves);
    let x_axis = x.map(|x| axes[x]);
    let x_offsets = cell_offsets(&axes, x);
    let y_offsets = cell_offsets(&axes, y);

    let mut panels = Vec::new();
    for corner in 0..plan.cells.len() {
        let coordinates = plan.grid().coordinates(corner);
        let is_bottom_left = [x, y].into_iter().flatten().all(|axis| coordinates[axis] == 0);
        if !is_bottom_left {
            continue;
        }
        let mut fixed_values = Vec::new();
        for (index, Axis { key, values }) in axes.iter().enumerate() {
            if values.len() > 1 && ![x, y].contains(&Some(index)) {
                fixed_values.push(format!("{key} = {}", label(&values[coordinates[index]])));
            }
        }
        let rows = lines_of_cells(corner, &y_offsets, &x_offsets);
        let Some(y) = y else {
            panels.push(Panel {
                title: fixed_values.join(", "),
                x: KeyScale::for_curves(x_axis, &rows, plan),
                kind: PanelKind::Curves,
                cells: rows.concat(),
            });
            continue;
        };
        let columns = lines_of_cells(corner, &x_offsets, &y_offsets);
        for (method, name) in plan.methods.iter().enumerate() {
            let mut title = vec![printable(name)];
            title.extend_from_slice(&fixed_values);
            let y = KeyScale::for_tiles(Some(axes[y]), &columns, plan);
            panels.push(Panel {
                title: title.join(", "),
                x: KeyScale::for_tiles(x_axis, &rows, plan),
                kind: PanelKind::HeatMap { y, method },
                cells: rows.concat(),
            });
        }
    }
    panels
}

/// The indices of the axes that are drawn as x and y. A number of rows is a heat map's y, or the x of
/// curves. Otherwise the first keys that vary are drawn.
fn choose_axes(axes: &[&Axis], wants_curves: bool) -> (Option<usize>, Option<usize>) {
    let varies = |index: &usize| axes[*index].values.len() > 1 && axes[*index].key != "methods";
    let counts_rows =
        |index: usize| [ROWS_KEY, BATCH_SIZE_KEY, "data.sample"].contains(&&*axes[index].key);
    let mut varied: Vec<usize> = (0..axes.len()).filter(varies).collect();
    varied.sort_by_key(|&index| !counts_rows(index));
    match varied[..] {
        [first, ..] if wants_curves => (Some(first), None),
        [first, second, ..] if counts_rows(first) => (Some(second), Some(first)),
        _ => (varied.first().copied(), varied.get(1).copied()),
    }
}

/// What each of an axis's values adds to the number of a cell. The last axis varies fastest.
fn cell_offsets(axes: &[&Axis], axis: Option<usize>) -> Vec<usize> {
    let Some(axis) = axis else { return vec![0] };
    let stride: usize = axes[axis + 1..].iter().map(|later| later.values.len()).product();
    (0..axes[axis].values.len()).map(|index| index * stride).collect()
}

/// A panel's cells as lines. One line begins at each of `starts`, and has a cell at each of `steps`.
fn lines_of_cells(corner: usize, starts: &[usize], steps: &[usize]) -> Vec<Vec<usize>> {
    let line = |start: &usize| steps.iter().map(|step| corner + start + step).collect();
    starts.iter().map(line).collect()
}
