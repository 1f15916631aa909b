//! What people and agents read, held to the real binary: the manual's transcripts, and the snapshots
//! in `transcripts/`.

use crate::player::{Player, assert_file_has};
use std::fs;
use std::path::{Path, PathBuf};

const FENCE: &str = "```console\n";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Plays a page's transcripts in turn. Before each, `prepare` does what the page only tells of.
fn check_page(page: &str, prepare: impl Fn(usize, &mut Player)) {
    let file = in_repository(page);
    let text = fs::read_to_string(&file).unwrap();
    let (start, rest) = text.split_once(FENCE).unwrap();

    let mut player = Player::new();
    let mut played = start.to_owned();
    for (number, part) in rest.split(FENCE).enumerate() {
        prepare(number, &mut player);
        player.is_brief = true;
        let (transcript, prose) = part.split_once("```").unwrap();
        played += &format!("{FENCE}{}```{prose}", player.play(transcript));
    }
    assert_file_has(&file, &played);
}

#[test]
fn the_readmes_transcripts_are_true() {
    check_page("README.md", |number, player| {
        *player = Player::new();
        match number {
            0 => {
                player.play("claude> ls");
                player.stage.person("echo 'Open on Sundays' >> README.md; echo 'Buy cups' > notes.txt; workgate status");
                player.stage.age_record(1);
            }
            1 => {
                player.play("claude> workgate start Listen on 8080 && sed -i s/80/8080/ server.py; workgate end");
                player.play("claude> workgate start Raise the price of tea && sed -i s/4/5/ prices.csv && sh export.sh; workgate end");
                player
                    .play("claude> workgate start Retry the database && sh tune.sh; workgate end");
            }
            _ => player.edits.push_back(("coffee,3", "coffee,4")),
        }
    });
}

#[test]
fn the_guides_transcripts_are_true() {
    check_page("docs/guide.md", |number, player| match number {
        1 => player.edits.push_back(("tea,4", "tea,5")),
        2 => player.stage.write("README.md", "# Shop\nOpen on Sundays\n"),
        4 => player.edits.push_back(("80", "8080")),
        5 => drop(player.play("claude> (SessionEnd)")),
        6 => {
            player
                .stage
                .person("git commit -qam Sundays && workgate uninstall");
            player.stage.write(
                ".workgate/config.toml",
                "protect = [\"migrations\"]\ntitle = '^SHOP-\\d+'\n",
            );
        }
        _ => {}
    });
}

fn check_snapshot(name: &str) {
    let file = in_repository(&format!("tests/suite/transcripts/{name}.txt"));
    let played = Player::new().play(&fs::read_to_string(&file).unwrap());
    assert_file_has(&file, &played);
}

#[test]
fn the_help() {
    check_snapshot("help");
}

#[test]
fn what_an_agent_is_told() {
    check_snapshot("agent");
}

#[test]
fn what_agents_in_one_checkout_are_told() {
    check_snapshot("overlap");
}

#[test]
fn what_a_person_sees_of_the_record() {
    check_snapshot("person");
}

#[test]
fn what_setting_up_says() {
    check_snapshot("setup");
}
