//! What the review screen shows, in a real terminal. `UPDATE_EXPECT=1` writes the snapshots again.

use crate::pty::{DOWN, ESC, LEFT, Pty, RIGHT, UP};
use crate::shop::shop;
use crate::stage::Stage;
use expect_test::expect_file;
use vt100::{Cell, Color};

/// Compares the screen with its snapshot. Dates and times are left out.
#[track_caller]
fn assert_looks_like(pty: &Pty, name: &str) {
    let times = regex_lite::Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d").unwrap();
    expect_file![format!("screens/{name}.txt")]
        .assert_eq(&times.replace_all(&pty.text(), "YYYY-MM-DD hh:mm"));
}

#[test]
fn the_works_their_hunks_and_the_dialogs_fit_in_80_by_24() {
    let stage = shop();
    let mut pty = Pty::review(&stage);
    assert_looks_like(&pty, "works");
    assert_looks_like(pty.keys("l "), "hunks");
    assert_looks_like(pty.keys("m"), "move");
    assert_looks_like(pty.send(ESC).keys("cWhy not a 303?"), "comment");
    assert_looks_like(pty.send(ESC).keys("?"), "help");
    assert_looks_like(pty.send(ESC).keys("hC"), "commit");
    assert_looks_like(pty.keys("ntjj"), "timeline");
}

#[test]
fn a_resized_screen_keeps_the_place_at_any_size() {
    let stage = shop();
    let mut pty = Pty::review(&stage);
    pty.keys("lJ");
    assert_looks_like(pty.resize(120, 40), "wide");
    for (columns, rows) in [(40, 10), (12, 5), (4, 3), (200, 3), (3, 50)] {
        pty.resize(columns, rows)
            .keys("jkh?")
            .send(ESC)
            .keys("m")
            .send(ESC)
            .keys("/")
            .send(ESC)
            .keys("l");
    }
    pty.resize(80, 24)
        .shows("▶── +1 -1")
        .shows("safe_next() or");
}

#[test]
fn the_changed_words_are_marked_with_or_without_colour() {
    let stage = shop();
    for (line, has_colour) in [
        ("workgate review 3", true),
        ("NO_COLOR=1 workgate review 3", false),
    ] {
        let mut pty = Pty::drawn(&stage, line, (80, 24));
        pty.keys("l");
        assert_eq!(pty.runs(Cell::inverse), ["round(", ", 2)"]);
        assert_eq!(
            pty.runs(|cell| cell.fgcolor() != Color::Default).is_empty(),
            !has_colour
        );
        assert!(
            pty.runs(|cell| cell.bgcolor() != Color::Default).is_empty(),
            "the background is the terminal's own"
        );
    }
}

#[test]
fn wide_characters_keep_the_columns_and_control_codes_stay_text() {
    let stage = Stage::new();
    stage.start("A", "'挨拶を日本語に直して、絵文字も足す 🎌'");
    let text = format!(
        "こんにちは 🌏 e\u{301}\n\ttab\n\x1b]0;title\x07\x1b[2J\u{202e}\u{9b}\n{}\nlast",
        "長".repeat(30)
    );
    stage.save("A", "挨拶\x1b[31m.txt", &text);
    stage.call("A", r"workgate note $'red \e[31m'");
    let pty = Pty::review(&stage);
    assert_looks_like(&pty, "characters");
    let sent = String::from_utf8_lossy(&pty.bytes);
    for code in ["\x1b]", "\x07", "\x1b[31m", "\u{202e}", "\u{9b}"] {
        assert!(!sent.contains(code), "{code:?} reached the terminal");
    }
}

#[test]
fn what_has_no_lines_is_said_in_words() {
    let stage = Stage::new();
    stage.work(
        "odd",
        r"chmod +x a.txt; mv b.txt moved.txt; printf '\0' > blob; ln -s a.txt link; : > empty",
    );
    assert_looks_like(&Pty::drawn(&stage, "workgate review", (80, 30)), "remarks");
}

#[test]
fn an_empty_screen_says_what_to_do_first() {
    let stage = Stage::new();
    assert_looks_like(&Pty::review(&stage), "empty");
    stage.person("workgate init claude && git add -A && git commit -qm hook --allow-empty");
    let mut pty = Pty::review(&stage);
    pty.shows("Nothing is uncommitted.")
        .shows("Give your agent a task");
    pty.keys("jlJ]G xmcCbe/x\ru")
        .shows("There is nothing to undo.");
}

#[test]
fn with_no_terminal_it_points_to_diff() {
    let ran = Stage::new().shell_in(None, "workgate review");
    assert_eq!((ran.code, ran.out.as_str()), (1, ""));
    assert!(ran.err.contains("workgate diff"), "{ran:?}");
}

#[test]
fn an_agent_may_not_act_as_the_person_through_it() {
    let refusal = Stage::working("").refusal("A", "workgate review");
    assert!(
        refusal.contains("Only the person may run `workgate review`"),
        "{refusal}"
    );
}

#[test]
fn arrows_vi_keys_and_the_mouse_go_to_the_same_places() {
    let stage = shop();
    let mut one = Pty::review(&stage);
    let mut other = Pty::review(&stage);
    let wheel_down_on_list = "\x1b[<65;5;5M";
    let wheel_up_on_list = "\x1b[<64;5;5M";
    let click_on_third = "\x1b[<0;5;8M";
    for (key, code) in [
        ("j", DOWN),
        ("k", UP),
        ("l", RIGHT),
        ("j", DOWN),
        ("h", LEFT),
        ("j", wheel_down_on_list),
        ("k", wheel_up_on_list),
        ("jj", click_on_third),
    ] {
        let earlier = one.text();
        assert_eq!(one.keys(key).text(), other.send(code).text(), "{key}");
        assert_ne!(one.text(), earlier, "{key}");
    }
    one.keys("g")
        .lacks("def logout")
        .send("\x1b[<65;60;5M")
        .send("\x1b[<65;60;5M")
        .send("\x1b[<65;60;5M")
        .shows("def logout");
}

#[test]
fn a_search_goes_through_every_work_and_round_again() {
    let stage = shop();
    let mut pty = Pty::review(&stage);
    pty.keys("/BABEL\r").shows("Not found: BABEL");
    pty.keys("/code.rate\r").shows("Work 2 · shop/cart.py");
    assert_eq!(pty.runs(Cell::underline).last().unwrap(), "code.rate");
    pty.shows("+4 · 1 changed since");
    pty.keys("nn")
        .shows("Work 3")
        .keys("nn")
        .shows("Work 2")
        .keys("N")
        .shows("Work 3");
}

/// Presses a key that ends the review screen, and asserts that `said` is shown and the terminal is
/// as it was. `plan` is the value of `WORKGATE_FAIL`, which may name a failure point.
#[track_caller]
pub fn assert_gives_terminal_back(plan: &str, key: &str, said: &str) {
    let line = format!(
        "before=$(stty -g); WORKGATE_FAIL='{plan}' workgate review; echo status $?
         [ $before = $(stty -g) ] && echo same settings; echo over"
    );
    let stage = Stage::new();
    let mut pty = Pty::drawn(&stage, &line, (80, 24));
    pty.write(key)
        .wait_for("over\n")
        .shows(said)
        .shows("same settings");
    let screen = pty.screen();
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

#[test]
fn q_and_control_c_give_the_terminal_back() {
    assert_gives_terminal_back("", "q", "status 0");
    assert_gives_terminal_back("", "\x03", "status 0");
}
