//! Narrowing `log`, and naming a session by the start of its id.

use crate::stage::Stage;
use serde_json::Value;

#[test]
fn log_takes_a_pattern_a_time_some_text_and_a_count() {
    let stage = Stage::working("mkdir -p src/deep");
    stage.call(
        "A",
        "gen 'src/[id].css' && workgate note 'For the Élan menu'",
    );
    stage.call("A", "workgate start deep && gen src/deep/d.css");
    stage.call(
        "A",
        "workgate start top && gen t.css a.txt && workgate end '- all menus'",
    );
    stage.sql(
        "UPDATE events SET at = 0 WHERE work = 1;
         UPDATE steps SET at = 0 WHERE id IN (SELECT step FROM owners WHERE work = 1)",
    );
    for (line, expected) in [
        ("workgate log '*.css'", "w deep top"),
        ("workgate log 'src/*.css'", "w"),
        ("cd src; workgate log '*.css'", "w deep"),
        ("workgate log 'src/[id].css'", "w"),
        ("workgate log --since 1d", "deep top"),
        ("workgate log --grep éLAN", "w"),
        ("workgate log --grep '- all'", "top"),
        ("workgate log --grep DEE", "deep"),
        ("workgate log -n 2", "deep top"),
        ("workgate log src -n 1", "deep"),
        ("workgate log -n 0", ""),
    ] {
        let works: Vec<Value> =
            serde_json::from_str(&stage.person(&format!("{line} --json"))).unwrap();
        let titles: Vec<_> = works
            .iter()
            .flat_map(|work| work["title"].as_str())
            .collect();
        assert_eq!(titles.join(" "), expected, "{line}");
    }
    assert_eq!(
        stage.person("workgate log --grep none"),
        "No work matches.\n"
    );
}

#[test]
fn the_start_of_a_sessions_id_will_do_for_reading_only() {
    let stage = Stage::new();
    for (session, title) in [
        ("abc", "short"),
        ("abc-1", "one"),
        ("abd-2", "two"),
        ("x", "last"),
    ] {
        stage.start(session, title);
    }
    let shown = |start| stage.shell_in(None, &format!("workgate show --session {start}"));
    assert!(shown("abd").out.starts_with("Work 3: two"));
    assert!(shown("abc").out.starts_with("Work 1: short"));
    let several = shown("ab");
    assert!(
        several.code == 1 && several.err.contains("abd-2  \"two\""),
        "{several:?}"
    );
    assert_eq!(stage.shell_in(None, "workgate end --session abd").code, 1);
}

#[test]
fn a_long_journal_is_listed_whole_and_in_order() {
    let stage = Stage::new();
    let starts: Vec<String> = (1..=60).map(|n| format!("workgate start w{n}")).collect();
    for _ in 0..2 {
        stage.begin(stage.line("A", &starts.join(";"))).finish();
    }
    let ids = stage
        .works()
        .into_iter()
        .map(|work| work["id"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(ids), Vec::from_iter(1..=120));
}
