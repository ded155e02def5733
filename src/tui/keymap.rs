//! Every key, once. The handlers, the help and the manual all follow from this table.
//!
//! Esc never quits, and `[`, `O` and `A` to `D` stay unbound: over a slow link an arrow key can
//! arrive as those.

use crossterm::event::KeyCode::{self, BackTab, Char, Down, Enter, Left, Right, Tab, Up};

use crate::preset::Nudge;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Plain(KeyCode),
    Control(char),
}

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
    Help,
    Quit,
    Interrupt,
    Suspend,
    Repaint,
}

pub struct Binding {
    /// The keys, as the help writes them.
    pub shown: &'static str,
    pub help: &'static str,
    /// Its word in the bottom line, if it has a place there.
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

#[rustfmt::skip]
pub static BINDINGS: &[Binding] = &[
    bind("space", Some("pause"), "pause, or go on", &[(key(' '), Action::Pause)]),
    bind(".", None, "take one step", &[(key('.'), Action::Step)]),
    bind("< >", None, "slower, faster", &[(key('<'), Action::Pace(LESS)), (key('>'), Action::Pace(MORE))]),
    bind("f", None, "full speed, or paced again", &[(key('f'), Action::FullSpeed)]),
    bind("+ -", Some("change"), "change the parameter", &[
        (key('+'), Action::Change(MORE)), (key('='), Action::Change(MORE)), (key('-'), Action::Change(LESS))]),
    bind("enter", None, "type a value for it", &[(Key::Plain(Enter), Action::Type)]),
    bind("tab", Some("pane"), "parameters or methods", &[(Key::Plain(Tab), Action::SwitchPane), (Key::Plain(BackTab), Action::SwitchPane)]),
    bind("up down", None, "move in that pane (or k j)", &[
        (Key::Plain(Up), Action::Move(LESS)), (key('k'), Action::Move(LESS)),
        (Key::Plain(Down), Action::Move(MORE)), (key('j'), Action::Move(MORE))]),
    bind("m", None, "next method", &[(key('m'), Action::NextMethod)]),
    bind("x", None, "turn the method on or off", &[(key('x'), Action::ToggleMethod)]),
    bind("c", None, "copy it under a new name", &[(key('c'), Action::CopyMethod)]),
    bind("t", None, "sort the table", &[(key('t'), Action::Sort)]),
    bind("left right", None, "previous, next finding", &[
        (Key::Plain(Left), Action::Finding(LESS)), (Key::Plain(Right), Action::Finding(MORE))]),
    bind("g", None, "the highest-gain finding", &[(key('g'), Action::MostInformative)]),
    bind("v", Some("view"), "starts, histograms, findings", &[(key('v'), Action::NextView)]),
    bind("l", None, "log scale for histograms", &[(key('l'), Action::LogScale)]),
    bind("w", None, "show the warnings", &[(key('w'), Action::Warnings)]),
    bind("r", Some("restart"), "restart", &[(key('r'), Action::Restart)]),
    bind("n", None, "restart with a new seed", &[(key('n'), Action::NewSeed)]),
    bind("o", Some("open"), "open a preset or saved run", &[(key('o'), Action::Open)]),
    bind("s", Some("save"), "save settings and results", &[(key('s'), Action::Save)]),
    bind("ctrl-l", None, "repaint", &[(Key::Control('l'), Action::Repaint)]),
    bind("ctrl-z", None, "suspend", &[(Key::Control('z'), Action::Suspend)]),
    bind("ctrl-c", None, "quit, saving for --resume", &[(Key::Control('c'), Action::Interrupt)]),
    bind("?", Some("help"), "this list", &[(key('?'), Action::Help)]),
    bind("q", Some("quit"), "quit", &[(key('q'), Action::Quit)]),
];

pub fn action(key: Key) -> Option<Action> {
    BINDINGS
        .iter()
        .flat_map(|binding| binding.keys)
        .find(|(bound, _)| *bound == key)
        .map(|&(_, action)| action)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice_or_is_part_of_an_arrow() {
        for &(key, bound) in BINDINGS.iter().flat_map(|binding| binding.keys) {
            assert_eq!(action(key), Some(bound));
        }
        for part in "[OABCD".chars().map(key).chain([Key::Plain(KeyCode::Esc)]) {
            assert_eq!(action(part), None);
        }
    }
}
