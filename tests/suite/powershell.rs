//! PowerShell beyond the targets of its commands: who sends it, work commands, and remedies.

use crate::scratch::*;

#[test]
fn explain_takes_a_line_for_powershell_when_told_so() {
    let scratch = Scratch::new();
    let line = "'Set-Content a.txt x'";
    let effect = |flag| scratch.json(&format!("explain {flag} {line}"))["effect"].clone();
    assert_eq!([effect("--powershell"), effect("")], ["write", "opaque"]);
}
