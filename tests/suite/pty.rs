//! A line of shell in a pseudo-terminal, and what a person would see of it.

use crate::stage::Stage;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const ESC: &str = "\x1b";

/// The code that ends a synchronized update, and so a frame.
const FRAME_END: &str = "\x1b[?2026l";
/// How long to wait for more output before a test fails.
const PATIENCE: Duration = Duration::from_mins(1);

/// A line of shell that runs in a pseudo-terminal, with the screen that it has drawn.
pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// All that has been written to the terminal.
    pub bytes: Vec<u8>,
}

impl Pty {
    /// Opens the review screen in 80 columns and 24 rows, and waits until it is drawn.
    pub fn review(stage: &Stage) -> Self {
        Self::drawn(stage, "workgate review", (80, 24))
    }

    /// Starts a line in a terminal of `(columns, rows)`, and waits for its first frame.
    pub fn drawn(stage: &Stage, line: &str, size: (u16, u16)) -> Self {
        let mut pty = Self::run(stage, line, size);
        pty.wait_for_frame();
        pty
    }

    /// Starts a line in a terminal of this size, without waiting for it.
    pub fn run(stage: &Stage, line: &str, (columns, rows): (u16, u16)) -> Self {
        let pair = native_pty_system().openpty(size(columns, rows)).unwrap();
        let mut shell = CommandBuilder::new("bash");
        shell.args(["-c", line]);
        shell.cwd(&stage.project);
        shell.env_clear();
        shell.env("TERM", "xterm-256color");
        for (name, value) in stage.command("bash").get_envs() {
            shell.env(name, value.unwrap());
        }
        let child = pair.slave.spawn_command(shell).unwrap();

        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                sender.send(buffer[..count].to_vec()).ok();
            }
        });
        Self {
            keyboard: pair.master.take_writer().unwrap(),
            master: pair.master,
            child,
            output,
            parser: vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0),
            bytes: Vec::new(),
        }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    /// Returns the text on the screen, with no spaces at the ends of rows.
    pub fn text(&self) -> String {
        let rows = self.screen().rows(0, u16::MAX);
        rows.map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    /// Returns the cells of each row.
    pub fn cells(&self) -> Vec<Vec<&vt100::Cell>> {
        let mut rows = Vec::new();
        for row in 0..self.screen().size().0.get() {
            let cells = (0..u16::MAX).map_while(|column| self.screen().cell(row, column));
            rows.push(cells.collect());
        }
        rows
    }

    /// Returns the runs of text in the cells that pass a test.
    pub fn runs(&self, is_meant: impl Fn(&vt100::Cell) -> bool) -> Vec<String> {
        let mut runs = Vec::new();
        for cells in self.cells() {
            let chunks = cells
                .split(|cell| !is_meant(cell))
                .filter(|run| !run.is_empty());
            runs.extend(chunks.map(|run| run.iter().map(|cell| cell.contents()).collect()));
        }
        runs
    }

    /// Types each character, and waits for the frame after it.
    #[track_caller]
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.send(&key.to_string());
        }
        self
    }

    /// Sends the code of one event, and waits for the frame after it.
    #[track_caller]
    pub fn send(&mut self, code: &str) -> &mut Self {
        self.write(code);
        self.wait_for_frame()
    }

    /// Types some bytes, without waiting for a frame.
    pub fn write(&mut self, bytes: &str) -> &mut Self {
        while let Ok(bytes) = self.output.try_recv() {
            self.show(&bytes);
        }
        self.keyboard.write_all(bytes.as_bytes()).unwrap();
        self
    }

    /// Resizes the terminal, and waits for the frame after that.
    #[track_caller]
    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.parser
            .screen_mut()
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(size(columns, rows)).unwrap();
        self.wait_for_frame()
    }

    /// Waits until a text is shown, and no frame is half drawn.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |pty| {
            pty.text().contains(text) && (pty.is_drawn() || !pty.screen().alternate_screen())
        })
    }

    /// Asserts that a text is on the screen.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        assert!(
            self.text().contains(text),
            "{text:?} is not in:\n{}",
            self.text()
        );
        self
    }

    /// Asserts that a text is not on the screen.
    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(
            !self.text().contains(text),
            "{text:?} is in:\n{}",
            self.text()
        );
        self
    }

    /// Says whether the alternate screen shows a whole frame.
    fn is_drawn(&self) -> bool {
        self.screen().alternate_screen()
            && self.bytes.ends_with(FRAME_END.as_bytes())
            && !self.text().trim().is_empty()
    }

    #[track_caller]
    fn wait_for_frame(&mut self) -> &mut Self {
        let earlier = self.bytes.len();
        self.wait_until("a frame", |pty| pty.bytes.len() > earlier && pty.is_drawn())
    }

    #[track_caller]
    fn wait_until(&mut self, what: &str, is_met: impl Fn(&Self) -> bool) -> &mut Self {
        while !is_met(self) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else {
                panic!("waited in vain for {what:?} in:\n{}", self.text());
            };
            self.show(&bytes);
        }
        self
    }

    /// Feeds the program's output to the emulated terminal.
    fn show(&mut self, bytes: &[u8]) {
        self.parser.process(bytes);
        self.bytes.extend(bytes);
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols: columns,
        ..PtySize::default()
    }
}
