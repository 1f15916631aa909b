//! `workgate review`: the uncommitted works and the timeline, on one screen.
//!
//! It has no logic of its own. It draws what `review/` reads, and it changes files by running the
//! very commands that a person would type. Between keys it has nothing open, so it holds no lock.

mod actions;
mod backend;
mod browser;
mod dialog;
mod draw;
mod editor;
mod fingerprint;
mod item;
mod keys;
mod operation;
mod reversal;
mod search;
mod state;
mod terminal;
mod theme;

use crate::model::work::WorkId;
use crate::platform::failure_point;
use crate::repo::project::Project;
use anyhow::{Result, ensure};
use backend::Backend;
use ratatui::crossterm::event;
use state::Screen;
use std::io::{self, IsTerminal};
use std::time::Duration;
use terminal::Terminal;

/// Shows the screen until the person leaves. `first` is the work to begin with.
pub fn run(project: Project, first: Option<WorkId>) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "review needs a terminal; to print a work's change, run: workgate diff N"
    );
    let mut screen = Screen::open(Backend::new(project)?, first)?;
    let mut terminal = Terminal::enter()?;
    let mut is_stale = true;
    while !screen.is_done {
        // Keys that come faster than frames are all handled first.
        if is_stale && !event::poll(Duration::ZERO)? {
            failure_point("frame")?;
            terminal.draw(|frame| draw::screen(frame, &mut screen))?;
            is_stale = false;
        }
        let has_changed = if event::poll(screen.poll_interval)? {
            screen.handle(&event::read()?, &mut terminal).map(|()| true)
        } else {
            screen.follow()
        };
        is_stale |= has_changed.unwrap_or_else(|fault| {
            screen.report(&fault);
            true
        });
    }
    Ok(())
}
