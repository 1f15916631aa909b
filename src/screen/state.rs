//! All that the screen keeps, and how events move the person about in it.

use super::backend::{Backend, Reload};
use super::browser::{Browser, Part, Row};
use super::dialog::{Answer, Dialog, Purpose};
use super::fingerprint::Fingerprint;
use super::item::ItemId;
use super::keys::{self, Key};
use super::reversal::Reversal;
use super::search;
use super::terminal::Terminal;
use crate::model::moves::ChangeOwner;
use crate::model::work::WorkId;
use crate::setup;
use crate::store::StepId;
use anyhow::{Error, Result};
use ratatui::crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};
use std::time::{Duration, Instant};

/// The shortest time between two checks of the record for news.
const LEAST_POLL_INTERVAL: Duration = Duration::from_millis(300);
/// The time between checks after a fault. One that lasts must leave the person time to quit.
const POLL_INTERVAL_AFTER_A_FAULT: Duration = Duration::from_secs(5);
/// How many steps of the timeline are read at a time.
const STEPS_AT_ONCE: usize = 300;
/// How many rows one notch of the mouse wheel scrolls.
const ROWS_OF_A_NOTCH: isize = 3;

/// Which of the two lists is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Works,
    Timeline,
}

/// The whole state of the review screen.
pub struct Screen {
    pub backend: Backend,
    pub view: View,
    pub works: Browser,
    pub timeline: Browser,
    pub dialog: Option<Dialog>,
    /// The line that says what was last done.
    pub notice: String,
    pub query: String,
    /// A comment that could not be sent.
    pub draft: String,
    /// How to take back each action, the latest last.
    pub reversals: Vec<Reversal>,
    /// The latest step of what is shown.
    pub step: StepId,
    /// When the target last changed by itself.
    pub changed_at: Option<Instant>,
    pub drawn: Drawn,
    pub is_set_up: bool,
    pub is_done: bool,
    /// How long to wait for a key before asking for news.
    pub poll_interval: Duration,
    fingerprint: Fingerprint,
    steps_wanted: usize,
}

/// Where the last frame put things, for the mouse.
#[derive(Default)]
pub struct Drawn {
    pub list: Rect,
    pub page: Rect,
    /// For each line of the list, its item.
    pub items: Vec<usize>,
    /// For each line of the page, its row.
    pub rows: Vec<usize>,
}

impl Screen {
    /// Reads the record, and chooses the work `first` if it has uncommitted changes.
    pub fn open(backend: Backend, first: Option<WorkId>) -> Result<Self> {
        let mut screen = Self {
            is_set_up: true,
            backend,
            view: View::Works,
            works: Browser::default(),
            timeline: Browser::default(),
            dialog: None,
            notice: String::new(),
            query: String::new(),
            draft: String::new(),
            reversals: Vec::new(),
            step: StepId(0),
            changed_at: None,
            drawn: Drawn::default(),
            is_done: false,
            poll_interval: LEAST_POLL_INTERVAL,
            fingerprint: Fingerprint::default(),
            steps_wanted: STEPS_AT_ONCE,
        };

        screen.reload(Reload::WithScan)?;
        if let Some(id) = first {
            screen.backend.with_journal(|journal| journal.life(id))?;
            match screen
                .works
                .items
                .iter()
                .position(|item| item.id == ItemId::Changes(ChangeOwner::Work(id)))
            {
                Some(place) => screen.choose(place)?,
                None => {
                    screen.notice =
                        format!("Work {id} has nothing uncommitted here. See: workgate diff {id}")
                }
            }
        }
        Ok(screen)
    }

    /// Returns the browser of the view that is shown.
    pub fn browser(&self) -> &Browser {
        match self.view {
            View::Works => &self.works,
            View::Timeline => &self.timeline,
        }
    }

    pub fn browser_mut(&mut self) -> &mut Browser {
        match self.view {
            View::Works => &mut self.works,
            View::Timeline => &mut self.timeline,
        }
    }

    /// Shows a fault in a dialog.
    pub fn report(&mut self, fault: &Error) {
        self.poll_interval = POLL_INTERVAL_AFTER_A_FAULT;
        self.dialog = Some(Dialog::message("That did not work", &format!("{fault:#}")));
    }

    /// Reads the view afresh, and keeps the person's place in it.
    pub fn reload(&mut self, reload: Reload) -> Result<()> {
        let began = Instant::now();

        let data = self.backend.read(
            (self.view == View::Timeline).then_some(self.steps_wanted),
            reload,
        )?;
        (self.step, self.fingerprint) = (data.step, data.fingerprint);
        self.is_set_up = !data.items.is_empty() || setup::is_set_up(&self.backend.project);
        self.browser_mut().replace(data.items);
        self.poll_interval = LEAST_POLL_INTERVAL.max(began.elapsed() * 5);
        if !data.warnings.is_empty() {
            self.dialog = Some(Dialog::message("Warning", &data.warnings.join("\n")));
        }
        self.choose(self.browser().chosen)
    }

    /// Reloads, and says whether the target is still as it was drawn.
    pub fn reload_and_compare(&mut self, reload: Reload) -> Result<bool> {
        let drawn = self.browser().target_digest();
        self.reload(reload)?;
        let is_same = drawn == self.browser().target_digest();
        if !is_same {
            self.changed_at = Some(Instant::now());
        }
        Ok(is_same)
    }

    /// Keeps up with the agents, and says whether there was news. What a dialog is about stays as
    /// it was drawn.
    pub fn follow(&mut self) -> Result<bool> {
        let has_news = self.dialog.is_none() && self.fingerprint.has_news(&self.backend.project)?;
        if has_news {
            self.reload_and_compare(Reload::WithoutScan)?;
        }
        Ok(has_news)
    }

    /// Chooses the item at a place in the list. At the timeline's end, it reads more steps.
    pub fn choose(&mut self, place: usize) -> Result<()> {
        let browser = match self.view {
            View::Works => &mut self.works,
            View::Timeline => &mut self.timeline,
        };
        browser.leave();
        browser.chosen = place.min(browser.items.len().saturating_sub(1));
        let filled = browser
            .items
            .get_mut(browser.chosen)
            .map_or(Ok(()), |item| self.backend.fill(item));
        browser.open();
        if self.view == View::Timeline && self.timeline.chosen + 1 == self.steps_wanted {
            self.steps_wanted += STEPS_AT_ONCE;
            self.reload(Reload::WithoutScan)?;
        }
        filled
    }

    /// Handles one event from the terminal.
    pub fn handle(&mut self, event: &Event, terminal: &mut Terminal) -> Result<()> {
        if let Some(dialog) = &mut self.dialog {
            let answer = dialog.handle(event);
            return self.take_answer(answer, terminal);
        }
        match event {
            Event::Key(key) if key.is_press() => {
                self.notice.clear();
                keys::meaning(key).map_or(Ok(()), |key| self.press(key, terminal))
            }
            Event::Mouse(mouse) => self.point(mouse),
            // The person may have been at their editor, or at git.
            Event::FocusGained => self.reload_and_compare(Reload::WithScan).map(drop),
            _ => Ok(()),
        }
    }

    fn take_answer(&mut self, answer: Answer, terminal: &mut Terminal) -> Result<()> {
        if !matches!(answer, Answer::NotYet) {
            self.dialog = None;
        }
        match answer {
            Answer::NotYet | Answer::Dismissed => {}
            Answer::Search(query) => {
                self.query = query;
                self.find(true)?;
            }
            Answer::NewWork => {
                self.dialog = Some(Dialog::prompt(
                    "The new work's title".into(),
                    String::new(),
                    Purpose::Title,
                ))
            }
            Answer::Do(operation) => self.carry_out(&operation, terminal)?,
        }
        Ok(())
    }

    fn press(&mut self, key: Key, terminal: &mut Terminal) -> Result<()> {
        let half_page = isize::try_from(self.drawn.page.height / 2)?;
        let browser = self.browser_mut();
        let cursor = browser.cursor;
        let chosen = browser.chosen;
        match key {
            Key::Step(rows) if browser.is_in_page => {
                browser.go_to(cursor.saturating_add_signed(rows))
            }
            Key::Step(rows) => self.choose(chosen.saturating_add_signed(rows))?,
            Key::Leap(halves) => browser.scroll(halves * half_page),
            Key::First if browser.is_in_page => browser.go_to(0),
            Key::Last if browser.is_in_page => browser.go_to(usize::MAX),
            Key::First => self.choose(0)?,
            Key::Last => self.choose(usize::MAX)?,
            Key::NextHunk | Key::PreviousHunk => {
                let starts = Vec::from_iter(browser.hunk_starts().into_iter().map(|(row, _)| row));
                jump_among(browser, &starts, key == Key::NextHunk);
            }
            Key::NextFile | Key::PreviousFile => {
                let starts = Vec::from_iter(
                    (0..browser.rows.len())
                        .filter(|&row| matches!(browser.rows[row], Row::InFile(_, Part::Name))),
                );
                jump_among(browser, &starts, key == Key::NextFile);
            }
            Key::ToList => browser.is_in_page = false,
            Key::OtherPane if browser.is_in_page => browser.is_in_page = false,
            Key::ToPage | Key::OtherPane if browser.rows.is_empty() => {}
            Key::ToPage | Key::OtherPane => browser.jump_to(cursor),
            Key::OtherView => {
                self.view = if self.view == View::Works {
                    View::Timeline
                } else {
                    View::Works
                };
                self.reload(Reload::WithScan)?;
            }
            Key::Search => {
                self.dialog = Some(Dialog::prompt(
                    "Search".into(),
                    String::new(),
                    Purpose::Search,
                ))
            }
            Key::NextMatch | Key::PreviousMatch => self.find(key == Key::NextMatch)?,
            Key::Refresh => self.reload(Reload::WithScan)?,
            Key::Help => self.dialog = Some(Dialog::Help),
            Key::Quit => self.is_done = true,
            Key::Act(action) => self.act(action, terminal)?,
            Key::Edit => self.edit(terminal)?,
            Key::TakeBack => self.take_back()?,
        }
        Ok(())
    }

    /// Handles a click or a turn of the mouse wheel.
    fn point(&mut self, mouse: &MouseEvent) -> Result<()> {
        let is_on_list = self
            .drawn
            .list
            .contains(Position::new(mouse.column, mouse.row));
        let (area, places) = if is_on_list {
            (self.drawn.list, &self.drawn.items)
        } else {
            (self.drawn.page, &self.drawn.rows)
        };
        let line = mouse.row.checked_sub(area.y);
        let place = line.and_then(|line| places.get(usize::from(line))).copied();

        let notches = match (mouse.kind, place) {
            (MouseEventKind::ScrollDown, _) => 1,
            (MouseEventKind::ScrollUp, _) => -1,
            (MouseEventKind::Down(MouseButton::Left), Some(place)) => {
                self.browser_mut().is_in_page = !is_on_list && !self.browser().rows.is_empty();
                if is_on_list {
                    return self.choose(place);
                }
                self.browser_mut().go_to(place);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if is_on_list {
            return self.choose(self.browser().chosen.saturating_add_signed(notches));
        }
        self.browser_mut().scroll(notches * ROWS_OF_A_NOTCH);
        Ok(())
    }

    /// Goes to the query's next or previous match.
    fn find(&mut self, is_forwards: bool) -> Result<()> {
        if self.query.is_empty() {
            self.notice = "Press / to search.".into();
            return Ok(());
        }
        let browser = match self.view {
            View::Works => &mut self.works,
            View::Timeline => &mut self.timeline,
        };
        let count = browser.items.len();
        match search::next(browser, &self.backend, &self.query, is_forwards)? {
            Some((item, row)) => {
                self.choose(item)?;
                self.browser_mut().is_in_page = true;
                self.browser_mut().go_to(row);
            }
            None if self.view == View::Timeline && count == self.steps_wanted => {
                self.notice = format!("Not found in the last {count} steps: {}", self.query)
            }
            None => self.notice = format!("Not found: {}", self.query),
        }
        Ok(())
    }
}

/// Jumps to the next or the previous of some rows.
fn jump_among(browser: &mut Browser, rows: &[usize], is_forwards: bool) {
    let cursor = browser.cursor;
    let row = if is_forwards {
        rows.iter()
            .find(|row| **row > cursor || (**row == cursor && !browser.is_in_page))
    } else {
        rows.iter().rfind(|row| **row < cursor)
    };
    if let Some(row) = row {
        browser.jump_to(*row);
    }
}
