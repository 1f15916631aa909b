//! Past a limit, a call counts as a write and the refusal names the limit.

use crate::scratch::*;
use serde_json::{Value, json};
use workgate::model::limits::{EXPANDED_BYTES, Limit, WRITES};

/// How often a case is tried before the time limit is blamed on it and not on a busy machine.
const ATTEMPTS: usize = 10;

/// Runs the hook with its memory capped at about 2 GB, and returns its refusal, if any.
fn capped(scratch: &Scratch, payload: &str) -> Option<String> {
    let mut hook = scratch.command("sh");
    // macOS has no such limit.
    hook.args(["-c", "ulimit -v 2000000 2>/dev/null; exec workgate hook"]);
    let ran = finish(hook, payload.as_bytes());
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    refusal(&serde_json::from_str::<Value>(&ran.out).unwrap())
}

/// Asserts that each Bash command is refused for being past `limit`.
#[track_caller]
fn assert_refused_past(limit: Limit, commands: &[String]) {
    assert_tool_refused_past("Bash", limit, commands);
}

/// Asserts that each PowerShell command is refused for being past `limit`.
#[track_caller]
fn assert_powershell_refused_past(limit: Limit, commands: &[String]) {
    assert_tool_refused_past("PowerShell", limit, commands);
}

/// Asserts that each command of a shell tool is refused for being past `limit`.
///
/// Any command can run out of time on a busy machine. That earns another try, and never a pass.
#[track_caller]
fn assert_tool_refused_past(tool: &str, limit: Limit, commands: &[String]) {
    let scratch = Scratch::new();
    for (index, command) in commands.iter().enumerate() {
        let payload = scratch.tool(tool, json!({"command": command})).to_string();
        let mut said = String::new();
        for _ in 0..ATTEMPTS {
            said = capped(&scratch, &payload).unwrap_or_else(|| "it passed".into());
            if limit == Limit::Time || !said.contains(&Limit::Time.to_string()) {
                break;
            }
        }
        let names_limit = said.contains(&format!("past {limit}"));
        assert!(names_limit, "case {index} is not past {limit}: {said}");
    }
}

/// Returns `x` inside `depth` pairs of `open` and `close`.
fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}x{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn deep_nesting_is_past_the_depth_limit() {
    let commands = [
        format!("echo {}", nested("$(", ")", 200)),
        format!("echo {}", nested("$(echo ", ")", 70)),
        "eval ".repeat(100) + "ls",
        "env ".repeat(100) + "ls",
    ];
    assert_refused_past(Limit::Depth, &commands);
}

#[test]
fn what_overflows_the_parsers_stack_is_past_the_depth_limit() {
    let commands = [
        "time ".repeat(100_000) + "ls",
        "coproc ".repeat(100_000) + "ls",
        "f() ".repeat(100_000) + "{ ls; }",
    ];
    assert_refused_past(Limit::Depth, &commands);
}

#[test]
fn what_the_parser_gives_up_on_is_past_its_limit() {
    let commands = [
        nested("( ", " )", 5000),
        nested("{ ", "; }", 5000),
        "ls && ".repeat(5000) + "ls",
        "ls;".repeat(200_000),
    ];
    assert_refused_past(Limit::Parser, &commands);
}

#[test]
fn what_keeps_the_parser_busy_is_past_the_time_limit() {
    let commands = [
        format!("echo {}", nested("$(", ")", 20_000)),
        format!("echo {}", nested("\"${a:-", "}\"", 20_000)),
        format!("echo {}", "$a".repeat(7 << 20)),
    ];
    assert_refused_past(Limit::Time, &commands);
}

#[test]
fn doubling_is_past_the_expansion_limit() {
    // Spending the whole budget on small items takes about as long as the time limit. So most of
    // it goes first, on a few large copies.
    let block = "x".repeat(64 << 10);
    let copies = EXPANDED_BYTES / (block.len() + 64) - 4;
    let head_start = format!("big={block}; {}", "copy=$big; ".repeat(copies));

    // Each function calls the next one twice.
    let functions: String = (0..40)
        .map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1))
        .collect();
    let array = "x=(\"${x[@]}\" \"${x[@]}\"); ".repeat(60);
    let commands = [
        format!("x=xx; {}", "x=$x$x; ".repeat(60)),
        format!("{head_start} x=(x); {array}"),
        format!("{head_start} {functions} f0"),
    ];
    assert_refused_past(Limit::Expansion, &commands);
}

#[test]
fn inline_code_has_limits_of_its_own() {
    let deep = [
        format!("python3 -c '{}'", nested("(", ")", 5000)),
        format!("node -e '{}'", nested("[", "]", 5000)),
    ];
    assert_refused_past(Limit::CodeDepth, &deep);

    // Each function calls the next one twice.
    let functions: String = (0..16)
        .map(|n| format!("def f{n}(): f{0}(); f{0}()\n", n + 1))
        .collect();
    assert_refused_past(Limit::CodeSteps, &[format!("python3 -c '{functions}f0()'")]);
}

#[test]
fn too_much_of_one_thing_is_past_the_limit_on_it() {
    assert_refused_past(Limit::Braces, &[format!("echo {}", "{a,b}".repeat(40))]);
    let files: String = (0..=WRITES).map(|n| format!(" /tmp/{n}")).collect();
    assert_refused_past(Limit::Writes, &[format!("touch{files}")]);
    assert_refused_past(Limit::OwnCommands, &["workgate status; ".repeat(101)]);
    assert_refused_past(
        Limit::CommandSize,
        &[format!("echo {}", "x".repeat(17 << 20))],
    );
}

#[test]
fn powershell_is_held_to_the_same_limits() {
    let deep = [
        nested("(", ")", 100_000),
        nested("& {", "}", 100),
        nested("\"$(", ")\"", 100_000),
        "$code = 'Invoke-Expression $code'; Invoke-Expression $code".into(),
        "pwsh -c ".repeat(100) + "ls",
        "cmd /c ".repeat(100) + "dir",
    ];
    assert_powershell_refused_past(Limit::Depth, &deep);
    assert_powershell_refused_past(
        Limit::CodeDepth,
        &["1 + ".repeat(5000) + "1", "!".repeat(5000) + "1"],
    );
    let doubling = ["$x = \"$x$x\"; ", "$x = $x, $x; "];
    let start = format!("$x = '{}'; ", "x".repeat(64 << 10));
    assert_powershell_refused_past(
        Limit::Expansion,
        &doubling.map(|step| start.clone() + &step.repeat(60)),
    );
    assert_powershell_refused_past(Limit::Time, &["$a;".repeat(5 << 20)]);
    assert_powershell_refused_past(Limit::CommandSize, &["x".repeat(17 << 20)]);
}

#[test]
fn a_large_here_string_is_judged_as_usual() {
    let scratch = Scratch::new();
    let body = "a line of text > with 'quotes' and (brackets\n".repeat(20_000);
    for quote in ['\'', '"'] {
        let payload = scratch.powershell(&format!("@{quote}\n{body}{quote}@ | Set-Content x"));
        assert_eq!(refusal(&scratch.hook(&payload)), no_work("x"));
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

/// Returns the 150 quoted names that a long loop goes through, joined by `separator`.
fn loop_items(separator: &str) -> String {
    Vec::from_iter((0..150).map(|number| format!("'n{number}'"))).join(separator)
}

/// Returns the payload of a long PowerShell loop that runs `body` in a branch, followed by `end`.
fn powershell_loop(scratch: &Scratch, body: &str, end: &str) -> Value {
    let items = loop_items(",");
    scratch.powershell(&format!("$t = @{{}}; $a = @(); $s = ''; foreach ($n in {items}) {{ if (Test-Path $n) {{ {body} }} }}; {end}"))
}

/// Returns the payload of a long bash loop that runs `body` in a branch, followed by `end`.
fn bash_loop(scratch: &Scratch, body: &str, end: &str) -> Value {
    let items = loop_items(" ");
    scratch.bash(&format!(
        "for n in {items}; do if [ -e $n ]; then {body}; fi; done; {end}"
    ))
}

/// Says whether a call passes in any of several tries. A busy machine may run out of time, but
/// only now and then.
fn passes(scratch: &Scratch, payload: Value) -> bool {
    (0..ATTEMPTS).any(|_| refusal(&scratch.hook(&payload)).is_none())
}

#[test]
fn a_long_loop_with_a_branch_is_still_a_read_and_its_writes_are_still_seen() {
    let scratch = Scratch::new();
    for (body, variable) in [
        ("$t[$n] = 1", "$t.Keys"),
        ("$a += $n", "$a"),
        ("$s += $n", "$s"),
    ] {
        assert!(
            passes(&scratch, powershell_loop(&scratch, body, variable)),
            "{body}"
        );
        assert!(
            !passes(
                &scratch,
                powershell_loop(&scratch, body, &format!("Remove-Item {variable}"))
            ),
            "{body}"
        );
    }
    for (body, variable) in [
        ("a+=($n)", "${a[@]}"),
        ("s=\"$s $n\"", "$s"),
        ("t[$n]=1", "${!t[@]}"),
    ] {
        assert!(
            passes(
                &scratch,
                bash_loop(&scratch, body, &format!("echo {variable}"))
            ),
            "{body}"
        );
        assert!(
            !passes(
                &scratch,
                bash_loop(&scratch, body, &format!("rm {variable}"))
            ),
            "{body}"
        );
    }
}
