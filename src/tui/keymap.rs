//! Every key, once. The handlers, the help and the manual all follow from this table.
//!
//! Esc never quits, and `[`, `O` and `A` to `D` stay unbound: over a slow link an arrow key can
//! arrive as those.

use crossterm::event::KeyCode::{
    self, BackTab, Char, Down, End, Enter, Home, Left, PageDown, PageUp, Right, Tab, Up,
};

use super::views::{self, View};
use crate::pipeline::DigAction;
use crate::preset::Nudge;
use crate::view::bounds::BoundMove;

/// A key, alone or with Ctrl.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    /// The key alone, or with Shift.
    Plain(KeyCode),
    /// Ctrl with this letter.
    Control(char),
}

/// What a key does. The tables below say it in words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pause,
    Step,
    Pace(Nudge),
    FullSpeed,
    Restart,
    NewSeed,
    SwitchPane,
    Move(Nudge),
    Change(Nudge),
    Type,
    NextMethod,
    ToggleMethod,
    CopyMethod,
    Sort,
    Finding(Nudge),
    MostInformative,
    NextView,
    LogScale,
    Warnings,
    Open,
    Save,
    SaveElsewhere,
    ShowFinding,
    ShowData,
    ShowResults,
    ShowTour,
    ShowSuspects,
    /// Opens the selected row, or closes the one that is open.
    ShowRow,
    /// Asks for the number of a row to open.
    NumberRow,
    /// Goes to the row beside the one that is open.
    Row(Nudge),
    Plot(Plot),
    Tour(TourAction),
    Tree(TreeAction),
    /// Scrolls by this many lines.
    Scroll(Nudge, usize),
    Inspect(Inspect),
    Choose(Choose),
    Help,
    Quit,
    Interrupt,
    Suspend,
    Repaint,
}

impl Action {
    /// Whether it acts on the panes of methods and parameters, which must then be in view.
    pub fn acts_on_controls(self) -> bool {
        use Action::{Change, CopyMethod, Sort, SwitchPane, ToggleMethod};
        matches!(self, SwitchPane | Change(_) | ToggleMethod | CopyMethod | Sort)
    }
}

/// What a key does to the scatter plot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Plot {
    Across(Nudge),
    LeadingColumns,
    NameAcross,
    NameUp,
    NextLabel,
}

/// What a key does to the tour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TourAction {
    Pause,
    /// Selects another of the columns that are drawn as axes.
    Axis(Nudge),
    /// Turns that column into the picture, or out of it.
    Turn(Nudge),
    NameColumn,
    Labels,
}

/// What a key does to a tree, or to its selected node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeAction {
    /// Makes the node a leaf.
    Prune,
    Split,
    /// Leaves it to the evidence again.
    Reset,
    Name,
    Detail(Nudge),
}

/// What a key does on a finding's page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inspect {
    NextTab,
    Bound(BoundMove),
    Mark,
    Like,
    Dig(DigAction),
    Undo,
}

/// A role that a key gives a column on the data page, or takes from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choose {
    Search,
    Label,
    Id,
    Batch,
}

/// One line of the help, with the keys that it describes.
pub struct Binding {
    /// The keys, as the help writes them.
    pub shown: &'static str,
    pub help: &'static str,
    /// Its word in the bottom line, if it is listed there.
    pub hint: Option<&'static str>,
    pub keys: &'static [(Key, Action)],
}

const fn bind(
    shown: &'static str,
    hint: Option<&'static str>,
    help: &'static str,
    keys: &'static [(Key, Action)],
) -> Binding {
    Binding { shown, help, hint, keys }
}

const fn key(letter: char) -> Key {
    Key::Plain(Char(letter))
}

const MORE: Nudge = Nudge::Up;
const LESS: Nudge = Nudge::Down;

/// The keys while the search is shown.
#[rustfmt::skip]
static BINDINGS: &[Binding] = &[
    bind("space", Some("pause"), "pause, or go on", &[(key(' '), Action::Pause)]),
    bind(".", None, "take one step", &[(key('.'), Action::Step)]),
    bind("< > f", None, "slower, faster, full speed", &[
        (key('<'), Action::Pace(LESS)), (key('>'), Action::Pace(MORE)), (key('f'), Action::FullSpeed)]),
    bind("+ -", Some("change"), "change the parameter", &[
        (key('+'), Action::Change(MORE)), (key('='), Action::Change(MORE)), (key('-'), Action::Change(LESS))]),
    bind("enter", None, "type a value for it", &[(Key::Plain(Enter), Action::Type)]),
    bind("tab", Some("pane"), "parameters or methods", &[(Key::Plain(Tab), Action::SwitchPane), (Key::Plain(BackTab), Action::SwitchPane)]),
    bind("up down", None, "move in that pane (or k j)", &[
        (Key::Plain(Up), Action::Move(LESS)), (key('k'), Action::Move(LESS)),
        (Key::Plain(Down), Action::Move(MORE)), (key('j'), Action::Move(MORE))]),
    bind("m", None, "next method", &[(key('m'), Action::NextMethod)]),
    bind("x c", None, "turn it on or off, copy it", &[(key('x'), Action::ToggleMethod), (key('c'), Action::CopyMethod)]),
    bind("t", None, "sort the table", &[(key('t'), Action::Sort)]),
    bind("left right", None, "previous, next finding", &[
        (Key::Plain(Left), Action::Finding(LESS)), (Key::Plain(Right), Action::Finding(MORE))]),
    bind("g", None, "the highest-gain finding", &[(key('g'), Action::MostInformative)]),
    bind("e", Some("explain"), "explain it: why, who, dig", &[(key('e'), Action::ShowFinding)]),
    bind("a", Some("results"), "the answer: the results", &[(key('a'), Action::ShowResults)]),
    bind("T", Some("tour"), "tour of the findings", &[(key('T'), Action::ShowTour)]),
    bind("!", None, "the suspect rows", &[(key('!'), Action::ShowSuspects)]),
    bind("#", None, "show a row by its number", &[(key('#'), Action::NumberRow)]),
    bind("d", Some("data"), "the data and its columns", &[(key('d'), Action::ShowData)]),
    bind("v", Some("view"), "starts, clusters and more", &[(key('v'), Action::NextView)]),
    bind("l", None, "log scale for histograms", &[(key('l'), Action::LogScale)]),
    bind("w", None, "show the warnings", &[(key('w'), Action::Warnings)]),
    bind("r", Some("restart"), "restart, or search again", &[(key('r'), Action::Restart)]),
    bind("n", None, "restart with a new seed", &[(key('n'), Action::NewSeed)]),
    bind("o", Some("open"), "open data, presets, runs", &[(key('o'), Action::Open)]),
    bind("s", Some("save"), "save settings and results", &[(key('s'), Action::Save)]),
    bind("S", None, "save in another folder", &[(key('S'), Action::SaveElsewhere)]),
    bind("ctrl-l -z", None, "repaint, suspend", &[(Key::Control('l'), Action::Repaint), (Key::Control('z'), Action::Suspend)]),
    bind("ctrl-c", None, "quit, saving for --resume", &[(Key::Control('c'), Action::Interrupt)]),
    bind("?", Some("help"), "this list", &[(key('?'), Action::Help)]),
    bind("q", Some("quit"), "quit", &[(key('q'), Action::Quit)]),
];

#[rustfmt::skip]
const SCROLL: Binding = bind("up down", None, "scroll; or page, home, end", &[
    (Key::Plain(Up), Action::Scroll(LESS, 1)), (key('k'), Action::Scroll(LESS, 1)),
    (Key::Plain(Down), Action::Scroll(MORE, 1)), (key('j'), Action::Scroll(MORE, 1)),
    (Key::Plain(PageUp), Action::Scroll(LESS, 10)), (Key::Plain(PageDown), Action::Scroll(MORE, 10)),
    (Key::Plain(Home), Action::Scroll(LESS, usize::MAX)), (Key::Plain(End), Action::Scroll(MORE, usize::MAX))]);

#[rustfmt::skip]
static RESULTS_BINDINGS: &[Binding] = &[
    bind("up down", Some("choose"), "choose a finding", SCROLL.keys),
    bind("enter", Some("row"), "its most extreme row", &[(Key::Plain(Enter), Action::ShowRow)]),
    bind("a", Some("search"), "show the search", &[(key('a'), Action::ShowResults)]),
];

const fn bound(movement: BoundMove) -> Action {
    Action::Inspect(Inspect::Bound(movement))
}

const fn dig(action: DigAction) -> Action {
    Action::Inspect(Inspect::Dig(action))
}

#[rustfmt::skip]
static FINDING_PAGE_BINDINGS: &[Binding] = &[
    bind("e", Some("back"), "go back", &[(key('e'), Action::ShowFinding)]),
    bind("tab", Some("why/who/scatter"), "why, who, scatter plot", &[(Key::Plain(Tab), Action::Inspect(Inspect::NextTab))]),
    SCROLL,
    bind("enter", Some("row"), "show the whole row", &[(Key::Plain(Enter), Action::ShowRow)]),
    bind("+ -", Some("bound"), "more, fewer upper members", &[
        (key('+'), bound(BoundMove::Upper(MORE))), (key('='), bound(BoundMove::Upper(MORE))), (key('-'), bound(BoundMove::Upper(LESS)))]),
    bind(") (", None, "more, fewer lower members", &[(key(')'), bound(BoundMove::Lower(MORE))), (key('('), bound(BoundMove::Lower(LESS)))]),
    bind("0", None, "put the bounds back", &[(key('0'), bound(BoundMove::Reset))]),
    bind("x", Some("mark"), "mark the row", &[(key('x'), Action::Inspect(Inspect::Mark))]),
    bind("L", Some("like"), "find more like those marked", &[(key('L'), Action::Inspect(Inspect::Like))]),
    bind("I", None, "search within the members", &[(key('I'), dig(DigAction::Within))]),
    bind("W", None, "search without the members", &[(key('W'), dig(DigAction::Without))]),
    bind("R", None, "with the direction removed", &[(key('R'), dig(DigAction::Remove))]),
    bind("X", None, "without its first column", &[(key('X'), dig(DigAction::Drop))]),
    bind("u", None, "undo the last of these five", &[(key('u'), Action::Inspect(Inspect::Undo))]),
];

#[rustfmt::skip]
static DATA_PAGE_BINDINGS: &[Binding] = &[
    bind("d", Some("back"), "go back", &[(key('d'), Action::ShowData)]),
    SCROLL,
    bind("x", Some("search or not"), "search the column, or not", &[(key('x'), Action::Choose(Choose::Search))]),
    bind("l", Some("label"), "make it the label", &[(key('l'), Action::Choose(Choose::Label))]),
    bind("i", Some("id"), "make it an id", &[(key('i'), Action::Choose(Choose::Id))]),
    bind("b", Some("batch"), "centre within its batches", &[(key('b'), Action::Choose(Choose::Batch))]),
];

#[rustfmt::skip]
static SCATTER_BINDINGS: &[Binding] = &[
    bind("c", None, "plot its leading columns", &[(key('c'), Action::Plot(Plot::LeadingColumns))]),
    bind(", .", None, "previous, next one across", &[
        (key(','), Action::Plot(Plot::Across(LESS))), (key('.'), Action::Plot(Plot::Across(MORE)))]),
    bind("h v", None, "name a column across, up", &[(key('h'), Action::Plot(Plot::NameAcross)), (key('v'), Action::Plot(Plot::NameUp))]),
    bind("z", None, "pick out the next label", &[(key('z'), Action::Plot(Plot::NextLabel))]),
];

#[rustfmt::skip]
static ROW_PAGE_BINDINGS: &[Binding] = &[
    bind("enter", Some("back"), "go back", &[(Key::Plain(Enter), Action::ShowRow)]),
    bind("left right", Some("other rows"), "previous, next row", &[(Key::Plain(Left), Action::Row(LESS)), (Key::Plain(Right), Action::Row(MORE))]),
    SCROLL,
];

#[rustfmt::skip]
static SUSPECTS_BINDINGS: &[Binding] = &[
    bind("!", Some("back"), "go back", &[(key('!'), Action::ShowSuspects)]),
    SCROLL,
    bind("enter", Some("row"), "show the whole row", &[(Key::Plain(Enter), Action::ShowRow)]),
];

const fn tour(action: TourAction) -> Action {
    Action::Tour(action)
}

#[rustfmt::skip]
static TOUR_BINDINGS: &[Binding] = &[
    bind("T", Some("back"), "go back", &[(key('T'), Action::ShowTour)]),
    bind("space", Some("stop/go"), "pause it, or go on", &[(key(' '), tour(TourAction::Pause))]),
    bind("up down", Some("column"), "choose a column", &[
        (Key::Plain(Up), tour(TourAction::Axis(LESS))), (key('k'), tour(TourAction::Axis(LESS))),
        (Key::Plain(Down), tour(TourAction::Axis(MORE))), (key('j'), tour(TourAction::Axis(MORE)))]),
    bind("+ -", Some("turn it"), "turn it in, out", &[
        (key('+'), tour(TourAction::Turn(MORE))), (key('='), tour(TourAction::Turn(MORE))), (key('-'), tour(TourAction::Turn(LESS)))]),
    bind("/", None, "add a column by name", &[(key('/'), tour(TourAction::NameColumn))]),
    bind("z", None, "colour labels or members", &[(key('z'), tour(TourAction::Labels))]),
];

const fn tree(action: TreeAction) -> Action {
    Action::Tree(action)
}

#[rustfmt::skip]
static TREE_BINDINGS: &[Binding] = &[
    bind("up down", Some("choose"), "choose a node", SCROLL.keys),
    bind("+ -", Some("split/leaf"), "split it, make it a leaf", &[
        (key('+'), tree(TreeAction::Split)), (key('='), tree(TreeAction::Split)), (key('-'), tree(TreeAction::Prune))]),
    bind("u", None, "undo either at this node", &[(key('u'), tree(TreeAction::Reset))]),
    bind("enter", Some("name"), "give it a name", &[(Key::Plain(Enter), tree(TreeAction::Name))]),
    bind("( )", Some("detail"), "a coarser, a finer tree", &[
        (key('('), tree(TreeAction::Detail(LESS))), (key(')'), tree(TreeAction::Detail(MORE)))]),
    bind("a", Some("search"), "show the search", &[(key('a'), Action::ShowResults)]),
];

/// Every table of keys, with its heading in the manual.
pub static TABLES: [(&str, &[Binding]); 9] = [
    ("Key", BINDINGS),
    ("On the results", RESULTS_BINDINGS),
    ("After `e`", FINDING_PAGE_BINDINGS),
    ("On the scatter plot", SCATTER_BINDINGS),
    ("On a row", ROW_PAGE_BINDINGS),
    ("After `T`", TOUR_BINDINGS),
    ("After `!`", SUSPECTS_BINDINGS),
    ("After `d`", DATA_PAGE_BINDINGS),
    ("On a tree", TREE_BINDINGS),
];

/// The actions of the search that also work on every page.
const ON_EVERY_PAGE: [Action; 10] = [
    Action::Pause,
    Action::FullSpeed,
    Action::Restart,
    Action::Warnings,
    Action::Save,
    Action::SaveElsewhere,
    Action::Repaint,
    Action::Interrupt,
    Action::Help,
    Action::Quit,
];
/// Further actions of the search that work on one of the pages.
const ON_THE_FINDING_PAGE: [Action; 6] = [
    Action::Finding(MORE),
    Action::NextMethod,
    Action::LogScale,
    Action::ShowData,
    Action::ShowTour,
    Action::NumberRow,
];
const ON_THE_DATA_PAGE: [Action; 2] = [Action::ShowFinding, Action::Open];
const ON_THE_ROW_PAGE: [Action; 2] = [Action::NumberRow, Action::ShowData];
const ON_A_TREE: [Action; 10] = [
    Action::Step,
    Action::SwitchPane,
    Action::NextMethod,
    Action::ToggleMethod,
    Action::NumberRow,
    Action::ShowData,
    Action::NextView,
    Action::LogScale,
    Action::NewSeed,
    Action::Open,
];
const ON_THE_TOUR: [Action; 3] = [Action::Finding(MORE), Action::NextMethod, Action::ShowFinding];

/// The bindings that work in `view`: its own, and then those of the search whose keys it leaves
/// free. A page keeps only those that have one of the actions listed above.
pub fn in_force(view: View) -> impl Iterator<Item = &'static Binding> {
    let (of_view, also_kept): (&[Binding], Option<&[Action]>) = match view {
        View::Results => (RESULTS_BINDINGS, None),
        View::Tree => (TREE_BINDINGS, Some(&ON_A_TREE)),
        View::Finding(_) => (FINDING_PAGE_BINDINGS, Some(&ON_THE_FINDING_PAGE)),
        View::Data => (DATA_PAGE_BINDINGS, Some(&ON_THE_DATA_PAGE)),
        View::Row => (ROW_PAGE_BINDINGS, Some(&ON_THE_ROW_PAGE)),
        View::Suspects => (SUSPECTS_BINDINGS, Some(&ON_THE_ROW_PAGE)),
        View::Tour => (TOUR_BINDINGS, Some(&ON_THE_TOUR)),
        View::Overview | View::Race | View::Histograms | View::Findings => (&[], None),
    };
    let of_tab = if view == View::Finding(views::Tab::Scatter) { SCATTER_BINDINGS } else { &[] };
    let works_here = move |binding: &&Binding| {
        let is_taken = |key| of_view.iter().flat_map(|own| own.keys).any(|(own, _)| own == key);
        let is_kept = |action| {
            also_kept.is_none_or(|kept| ON_EVERY_PAGE.contains(action) || kept.contains(action))
        };
        binding.keys.iter().any(|(key, action)| is_kept(action) && !is_taken(key))
    };
    of_view.iter().chain(of_tab).chain(BINDINGS.iter().filter(works_here))
}

/// What `key` does in `view`.
pub fn action(key: Key, view: View) -> Option<Action> {
    in_force(view)
        .flat_map(|binding| binding.keys)
        .find(|(bound, _)| *bound == key)
        .map(|&(_, action)| action)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_key() {
        let mut tables = Vec::new();
        for (heading, bindings) in TABLES {
            let mut table = format!("| {heading} | Does |\n| --- | --- |\n");
            for binding in bindings {
                table += &format!("| `{}` | {} |\n", binding.shown, binding.help);
            }
            tables.push(table);
        }
        crate::manual::check("dashboard.md", &tables.join("\n"));
    }

    #[test]
    fn no_key_is_bound_twice_or_is_part_of_an_arrow() {
        let scatter = View::Finding(views::Tab::Scatter);
        for view in [
            View::Overview,
            View::Results,
            View::Tree,
            scatter,
            View::Data,
            View::Row,
            View::Tour,
            View::Suspects,
        ] {
            for &(key, bound) in in_force(view).flat_map(|binding| binding.keys) {
                assert_eq!(action(key, view), Some(bound));
            }
            for part in "[OABCD".chars().map(key).chain([Key::Plain(KeyCode::Esc)]) {
                assert_eq!(action(part, view), None);
            }
        }
    }
}
