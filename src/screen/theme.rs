//! The styles. They use only the terminal's own colours, and of those only the ones that can be
//! read on both light and dark. Colour never says anything that a sign or a word does not.

use ratatui::style::Style;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dim();
pub const ADDED: Style = Style::new().green();
pub const REMOVED: Style = Style::new().red();
pub const ACCENT: Style = Style::new().cyan();
pub const NOTABLE: Style = Style::new().magenta();
pub const CHOSEN: Style = Style::new().reversed();
pub const CHANGED_WORDS: Style = Style::new().reversed();
pub const FOUND: Style = Style::new().bold().underlined();
