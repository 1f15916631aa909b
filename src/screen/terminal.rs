//! Taking the terminal over, and giving it back however the screen ends.

use anyhow::Result;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{
    DisableBracketedPaste, DisableFocusChange, DisableMouseCapture, EnableBracketedPaste,
    EnableFocusChange, EnableMouseCapture,
};
use ratatui::crossterm::execute;
use ratatui::crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use ratatui::prelude::CrosstermBackend;
use ratatui::style::Color;
use ratatui::{DefaultTerminal, Frame};
use std::io::stdout;
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// The terminal, taken over for the screen until this is dropped.
pub struct Terminal {
    inner: DefaultTerminal,
    has_colour: bool,
}

impl Terminal {
    /// Takes the terminal over, and arranges for a panic to give it back.
    pub fn enter() -> Result<Self> {
        // A panic's message is printed before anything is dropped, and would vanish with the
        // screen.
        let print_panic = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            give_back();
            print_panic(panic);
        }));
        let terminal = Self {
            inner: DefaultTerminal::new(CrosstermBackend::new(stdout()))?,
            has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        };
        take_over()?;
        Ok(terminal)
    }

    /// Draws one frame, without colour if `NO_COLOR` is set.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        execute!(stdout(), BeginSynchronizedUpdate)?;
        self.inner.draw(|frame| {
            draw(frame);
            if !self.has_colour {
                for cell in &mut frame.buffer_mut().content {
                    cell.fg = Color::Reset;
                }
            }
        })?;
        Ok(execute!(stdout(), EndSynchronizedUpdate)?)
    }

    /// Lends the terminal to another program.
    pub fn lend<T>(&mut self, run: impl FnOnce() -> T) -> Result<T> {
        give_back();
        let result = run();
        take_over()?;
        // This one knows of nothing on the screen, and so draws it all.
        self.inner = DefaultTerminal::new(CrosstermBackend::new(stdout()))?;
        Ok(result)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn take_over() -> Result<()> {
    IS_TAKEN.store(true, Ordering::Relaxed);
    enable_raw_mode()?;
    execute!(
        stdout(),
        EnterAlternateScreen,
        Clear(ClearType::All),
        EnableMouseCapture,
        EnableFocusChange
    )?;
    // It keeps pasted text from being taken for keys. An old Windows console has no such mode.
    execute!(stdout(), EnableBracketedPaste).ok();
    Ok(())
}

/// Puts the terminal back as it was. Each part is tried, whatever became of the others.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::Relaxed) {
        execute!(stdout(), DisableBracketedPaste).ok();
        execute!(stdout(), DisableFocusChange, DisableMouseCapture).ok();
        disable_raw_mode().ok();
        execute!(stdout(), EndSynchronizedUpdate, LeaveAlternateScreen, Show).ok();
    }
}
