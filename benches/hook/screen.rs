//! How quickly the review screen answers.

use crate::Programs;
use crate::project::{Project, file_name};
use crate::timing::{heading, ms, row};
use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};
use std::io::{Read, Write};
use std::time::Instant;

const FRAME_END: &[u8] = b"\x1b[?2026l";
/// Half of them are removed, and half added.
const CHANGED_LINES: usize = 50_000;
const PRESSES: usize = 100;

/// `workgate review`, in a terminal of 160 columns and 50 rows.
pub struct Screen {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    display: Box<dyn Read + Send>,
    /// Milliseconds from spawn.
    pub first_frame: f64,
}

impl Screen {
    /// `expected` must be in the first frame.
    pub fn open(project: &Project, expected: &str) -> Self {
        let size = PtySize {
            rows: 50,
            cols: 160,
            ..PtySize::default()
        };
        let pty = native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new(&project.workgate);
        command.arg("review");
        command.cwd(&project.root);
        command.env_clear();
        command.env("HOME", project.home.path());
        command.env("PATH", std::env::var("PATH").unwrap());

        let began = Instant::now();
        let mut screen = Self {
            child: pty.slave.spawn_command(command).unwrap(),
            keyboard: pty.master.take_writer().unwrap(),
            display: pty.master.try_clone_reader().unwrap(),
            first_frame: 0.0,
        };
        let frame = screen.next_frame();
        screen.first_frame = began.elapsed().as_secs_f64() * 1000.0;
        assert!(frame.contains(expected), "{frame}");
        screen
    }

    /// Returns the milliseconds until the next frame is all there.
    fn press(&mut self, keys: &str) -> f64 {
        let began = Instant::now();
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self.next_frame();
        began.elapsed().as_secs_f64() * 1000.0
    }

    fn next_frame(&mut self) -> String {
        let (mut frame, mut buffer) = (Vec::new(), [0; 4096]);
        while !frame.ends_with(FRAME_END) {
            let count = self.display.read(&mut buffer).unwrap();
            assert!(count > 0, "{}", String::from_utf8_lossy(&frame));
            frame.extend(&buffer[..count]);
        }
        String::from_utf8_lossy(&frame).into()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn run(programs: &Programs) {
    heading(&[
        "A diff of 50000 lines",
        "First frame",
        "`j`",
        "Page down",
        "`J`",
        "`n`",
        "Space",
        "The slowest key",
    ]);
    for (name, files, lines_of_hunk) in [
        ("in one hunk", 1, CHANGED_LINES / 2),
        ("in 5000 hunks of 100 files", 100, 5),
    ] {
        let project = Project::new(&programs.workgate, 1);
        let write = |word: &str| {
            for file in 0..files {
                project.write(
                    &file_name("big", file),
                    &text(word, CHANGED_LINES / 2 / files, lines_of_hunk),
                );
            }
        };
        write("old");
        project.commit();
        project.declare("big", "workgate start Big");
        project.perform(&project.bash("big", "make"), || write("new"));

        let mut screen = Screen::open(&project, "+25000");
        let (mut cells, mut slowest) = (vec![name.into(), ms(screen.first_frame)], 0.0);
        for key in ["l", "/", "7", "7", "\r"] {
            screen.press(key);
        }
        for key in ["j", "\x1b[6~", "J", "n", " "] {
            let mut times = Vec::from_iter((0..PRESSES).map(|_| screen.press(key)));
            times.sort_by(f64::total_cmp);
            cells.push(ms(times[PRESSES / 2]));
            slowest = times[PRESSES - 1].max(slowest);
        }
        cells.push(ms(slowest));
        row(&Vec::from_iter(cells.iter().map(String::as_str)));
    }
}

/// Returns so many lines with a word in them, in runs that have other lines between them.
fn text(word: &str, lines: usize, lines_of_run: usize) -> String {
    let line = |number: usize| {
        let between = if number.is_multiple_of(lines_of_run) {
            format!("// part {number}\n")
        } else {
            String::new()
        };
        format!("{between}let value_{number} = compute({word}, {number});\n")
    };
    (0..lines).map(line).collect()
}
