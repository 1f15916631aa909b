//! Past a limit, a call counts as a write and the refusal names the limit.

use crate::scratch::*;
use serde_json::{Value, json};

fn capped(scratch: &Scratch, payload: &str) -> Option<String> {
    let mut hook = scratch.command("sh");
    hook.args(["-c", "ulimit -v 2000000; exec workgate hook"]);
    let ran = finish(hook, payload.as_bytes());
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    refusal(&serde_json::from_str::<Value>(&ran.out).unwrap())
}

#[test]
fn hostile_commands_are_refused_by_the_name_of_a_limit() {
    let scratch = Scratch::new();
    let nested =
        |open: &str, close: &str, depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
    let doubling: String = (0..40)
        .map(|n| format!("f{n}() {{ f{}; f{}; }}; ", n + 1, n + 1))
        .collect();
    for command in [
        format!("echo {}", nested("$(", ")", 5000)),
        format!("echo {}", nested("$(echo ", ")", 70)),
        format!("echo {}", nested("\"${a:-", "}\"", 5000)),
        nested("( ", " )", 5000),
        nested("{ ", "; }", 5000),
        "time ".repeat(100_000) + "ls",
        "coproc ".repeat(100_000) + "ls",
        "f() ".repeat(100_000) + "{ ls; }",
        "eval ".repeat(5000) + "ls",
        "env ".repeat(5000) + "ls",
        "ls && ".repeat(5000) + "ls",
        "ls;".repeat(2_000_000),
        format!("echo {}", "{a,b}".repeat(40)),
        format!("x=xx; {}", "x=$x$x; ".repeat(60)),
        format!("x=(x); {}", "x=(\"${x[@]}\" \"${x[@]}\"); ".repeat(60)),
        doubling + "f0",
        "workgate status; ".repeat(5000),
        format!("echo {}", "$a".repeat(7 << 20)),
        format!("echo {}", "x".repeat(17 << 20)),
        format!("python3 -c '{}'", nested("(", ")", 50_000)),
        format!("node -e '{}'", nested("[", "]", 50_000)),
    ] {
        let said = capped(&scratch, &scratch.bash(&command).to_string());
        assert!(
            said.as_ref().is_some_and(|said| said.contains("limit")),
            "{}: {said:?}",
            &command[..60]
        );
    }
}

#[test]
fn large_ordinary_calls_are_judged_as_usual() {
    let scratch = Scratch::new();
    let body = "a line of text > with $symbols\n".repeat(30_000);
    assert_eq!(
        scratch.ask(&format!("cat > x <<'E'\n{body}E")),
        no_work("x")
    );
    assert_eq!(scratch.ask(&("ls && ".repeat(900) + "ls")), None);
    assert!(
        refusal(&scratch.hook(&scratch.tool("Write", json!({"file_path": "a/".repeat(1 << 20)}))))
            .is_some()
    );
    assert_eq!(scratch.ask("f() { f; touch x; }; f"), no_work("x"));
    let deep = scratch.bash("touch x").to_string().replace(
        "\"command\"",
        &format!(
            "\"deep\":{}{},\"command\"",
            "[".repeat(100_000),
            "]".repeat(100_000)
        ),
    );
    assert_eq!(capped(&scratch, &deep), no_work("x"));
}

#[test]
fn an_oversized_payload_is_refused_until_work_is_open() {
    let scratch = Scratch::new();
    let payload = scratch
        .tool("Write", json!({"content": "@", "file_path": "x"}))
        .to_string()
        .replace('@', &"x".repeat(65 << 20));
    assert!(
        capped(&scratch, &payload)
            .unwrap()
            .contains("past the payload size limit of 64 MiB")
    );
    scratch.sh("workgate start A");
    assert_eq!(capped(&scratch, &payload), None);
}
