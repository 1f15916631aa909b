//! The keys, and what the screen says of them.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// What a key press asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    /// A move by so many rows.
    Step(isize),
    /// A scroll by so many half pages.
    Leap(isize),
    First,
    Last,
    NextHunk,
    PreviousHunk,
    NextFile,
    PreviousFile,
    ToList,
    ToPage,
    OtherPane,
    OtherView,
    Search,
    NextMatch,
    PreviousMatch,
    Refresh,
    Help,
    Quit,
    Act(Action),
    Edit,
    TakeBack,
}

/// What can be done to a hunk, a file, a work or a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Seen,
    Reject { is_forced: bool },
    Move,
    Comment,
    Commit,
    Branch,
    Restore,
}

/// Returns what a key press asks for, if anything.
pub fn meaning(event: &KeyEvent) -> Option<Key> {
    use KeyCode::{
        BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up,
    };
    if event.modifiers.contains(KeyModifiers::CONTROL)
        && !event.modifiers.contains(KeyModifiers::ALT)
    {
        return Some(match event.code {
            Char('c') => Key::Quit,
            Char('d') => Key::Leap(1),
            Char('u') => Key::Leap(-1),
            Char('f') => Key::Leap(2),
            Char('b') => Key::Leap(-2),
            _ => return None,
        });
    }
    Some(match event.code {
        Down | Char('j') => Key::Step(1),
        Up | Char('k') => Key::Step(-1),
        PageDown => Key::Leap(2),
        PageUp => Key::Leap(-2),
        Home | Char('g') => Key::First,
        End | Char('G') => Key::Last,
        Char('J') => Key::NextHunk,
        Char('K') => Key::PreviousHunk,
        Char(']') => Key::NextFile,
        Char('[') => Key::PreviousFile,
        Left | Esc | Char('h') => Key::ToList,
        Right | Enter | Char('l') => Key::ToPage,
        Tab | BackTab => Key::OtherPane,
        Char('t') => Key::OtherView,
        Char('/') => Key::Search,
        Char('n') => Key::NextMatch,
        Char('N') => Key::PreviousMatch,
        Char('R') => Key::Refresh,
        Char('?') => Key::Help,
        Char('q') => Key::Quit,
        Char(' ') => Key::Act(Action::Seen),
        Char('x') => Key::Act(Action::Reject { is_forced: false }),
        Char('X') => Key::Act(Action::Reject { is_forced: true }),
        Char('m') => Key::Act(Action::Move),
        Char('c') => Key::Act(Action::Comment),
        Char('C') => Key::Act(Action::Commit),
        Char('b') => Key::Act(Action::Branch),
        Char('r') => Key::Act(Action::Restore),
        Char('e') => Key::Edit,
        Char('u') => Key::TakeBack,
        _ => return None,
    })
}

/// Keys, each with what it does.
pub type Legend = &'static [(&'static str, &'static str)];

pub const IN_LIST: Legend = &[
    ("→", "hunks"),
    ("space", "seen"),
    ("C", "commit"),
    ("b", "branch"),
    ("x", "reject"),
    ("u", "undo"),
    ("m", "move"),
    ("c", "comment"),
    ("t", "timeline"),
];
pub const IN_PAGE: Legend = &[
    ("←", "works"),
    ("space", "seen"),
    ("x", "reject"),
    ("m", "move"),
    ("c", "comment"),
    ("u", "undo"),
    ("e", "edit"),
    ("J/K", "hunk"),
    ("C", "commit"),
];
pub const IN_TIMELINE: Legend = &[
    ("←→", "pane"),
    ("r", "restore"),
    ("u", "undo"),
    ("/", "search"),
    ("t", "works"),
];
pub const IN_EMPTY: Legend = &[("t", "other view"), ("u", "undo"), ("R", "refresh")];
/// The keys that are shown however little room there is.
pub const ALWAYS: Legend = &[("?", "help"), ("q", "quit")];

pub const HELP_ON_MOVING: Legend = &[
    ("j k ↓ ↑", "down, up"),
    ("h l ← → Tab", "list, hunks"),
    ("J K", "next, previous hunk"),
    ("] [", "next, previous file"),
    ("PgDn PgUp", "by a page"),
    ("^D ^U", "by half a page"),
    ("g G", "first, last"),
    ("/ n N", "search, next, back"),
    ("t", "works, timeline"),
    ("R", "read the files again"),
    ("q", "quit"),
];
pub const HELP_ON_ACTING: Legend = &[
    ("space", "mark as seen, or unseen"),
    ("x", "reject: undo, tell the agent"),
    ("X", "reject, with your own edits"),
    ("m", "move to another work, or you"),
    ("c", "comment, for the agent"),
    ("e", "open in $EDITOR"),
    ("C", "commit the work"),
    ("b", "commit it to a branch"),
    ("r", "restore to before the step"),
    ("u", "undo your last action"),
];
