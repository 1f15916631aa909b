//! Reads the shell cases under `fixtures/commands`. The unit tests of the program tables use it
//! too.

use std::fs;

/// One command, with what it should be classified as.
pub struct Case {
    /// The write targets as shell words, or an effect such as `read` or `opaque`.
    pub expected: String,
    pub command: String,
}

/// Returns the cases in every file of one folder under `fixtures/commands`.
pub fn cases(folder: &str) -> Vec<Case> {
    let folder = format!("{}/fixtures/commands/{folder}", env!("CARGO_MANIFEST_DIR"));
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(files);
    files.sort();

    let mut cases = Vec::new();
    for file in files {
        let text = fs::read_to_string(file).unwrap();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let (expected, command) = line.split_once(" <- ").expect(line);
            for command in spellings(command) {
                let expected = expected.into();
                cases.push(Case { expected, command });
            }
        }
    }
    cases
}

/// Returns the commands that a case stands for: one for each word in `«…»`, with `⏎` as a newline.
fn spellings(command: &str) -> Vec<String> {
    let Some((head, rest)) = command.split_once('«') else {
        return vec![command.replace('⏎', "\n")];
    };
    let (words, tail) = rest.split_once('»').unwrap();
    words
        .split(' ')
        .flat_map(|word| spellings(&format!("{head}{word}{tail}")))
        .collect()
}
