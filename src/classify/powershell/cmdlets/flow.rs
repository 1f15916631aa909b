//! Cmdlets that run other code, or set variables.

use super::Behaviour::Control;
use super::{Bound, Row, Value, Walker, custom, row};
use crate::classify::Kind;
use crate::classify::powershell::expressions::member_of;
use crate::classify::powershell::paths::with_slashes;
use crate::classify::powershell::value::Item;
use crate::classify::programs::windows_words;
use crate::classify::runner::Shell;
use crate::model::text::Text;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    row("ForEach-Object foreach %", Control(for_each))
        .positional("Process")
        .named("InputObject Begin End RemainingScripts MemberName ArgumentList|Args Parallel ThrottleLimit TimeoutSeconds")
        .switches("AsJob UseNewRunspace WhatIf|wi Confirm|cf"),
    row("Measure-Command", Control(measure)).positional("Expression").named("InputObject"),
    row("Invoke-Command icm", Control(invoke))
        .positional("ScriptBlock|Command")
        .named("ArgumentList|Args InputObject FilePath|PSPath Session ComputerName|Cn ConnectionUri|URI|CU HostName \
            VMId|VMGuid VMName ContainerId SSHConnection Credential Port ConfigurationName ApplicationName \
            ThrottleLimit SessionName JobName SessionOption Authentication UserName KeyFilePath|IdentityFilePath \
            Subsystem ConnectingTimeout Options CertificateThumbprint")
        .switches("NoNewScope AsJob UseSSL InDisconnectedSession|Disconnected HideComputerName|HCN AllowRedirection \
            EnableNetworkAccess RunAsAdministrator SSHTransport RemoteDebug"),
    row("Start-Job sajb", Control(start_job))
        .positional("ScriptBlock|Command InitializationScript")
        .named("ArgumentList|Args InputObject Name WorkingDirectory FilePath LiteralPath|PSPath|LP DefinitionName \
            DefinitionPath Type Credential Authentication PSVersion ConnectingTimeout Options")
        .switches("RunAs32"),
    row("Start-ThreadJob", Control(start_job))
        .positional("ScriptBlock")
        .named("ArgumentList InputObject Name FilePath InitializationScript ThrottleLimit StreamingHost"),
    custom("Invoke-Expression iex", |walker, bound| walker.eval(bound.get_or_input("Command").lines().view()))
        .positional("Command"),
    custom("Start-Process saps start", start_process)
        .positional("FilePath|PSPath|Path ArgumentList|Args")
        .named("WorkingDirectory RedirectStandardOutput|RSO RedirectStandardError|RSE RedirectStandardInput|RSI \
            Credential|RunAs Verb WindowStyle Environment")
        .switches("Wait PassThru NoNewWindow|nnw LoadUserProfile|Lup UseNewEnvironment WhatIf|wi Confirm|cf"),
    custom("New-Object", new_object)
        .positional("TypeName ArgumentList|Args").named("Property ComObject").switches("Strict"),
    row("Set-Variable sv set", Control(set_variable))
        .positional("Name Value")
        .named("Include Exclude Description Option Visibility Scope")
        .switches("Force PassThru Append WhatIf|wi Confirm|cf"),
    row("New-Variable nv", Control(set_variable))
        .positional("Name Value")
        .named("Description Option Visibility Scope")
        .switches("Force PassThru WhatIf|wi Confirm|cf"),
];

const REMOTE: [&str; 8] = [
    "Session",
    "ComputerName",
    "ConnectionUri",
    "HostName",
    "VMId",
    "VMName",
    "ContainerId",
    "SSHConnection",
];

fn for_each(walker: &mut Walker, bound: &Bound) -> Value {
    let input = bound.get_or_input("InputObject");
    let first = bound.get("MemberName").or(bound.get("Process"));
    if let Some(name) = first.and_then(Value::name) {
        return member_of_each(walker, bound, input, &name);
    }
    let named = ["Begin", "Process", "Parallel", "RemainingScripts"].map(|name| bound.get(name));
    let last = [Some(&bound.rest), bound.get("End")];
    let mut output = Value::default();
    for blocks in named.into_iter().chain(last).flatten() {
        if blocks
            .items
            .iter()
            .any(|item| !matches!(item, Item::Block(_)))
        {
            walker.opaque_command();
        }
        output.append(walker.run_blocks_for(blocks, &input));
    }
    output
}

/// Reads or calls a member of each item, as in `ForEach-Object FullName` or
/// `ForEach-Object Delete`.
fn member_of_each(walker: &mut Walker, bound: &Bound, input: Value, name: &str) -> Value {
    let args = bound.get("ArgumentList").unwrap_or(&bound.rest);
    if args.is_empty() && name != "delete" {
        return member_of(&input, name);
    }
    let args = args.items.iter().cloned().map(Value::from).collect();
    walker.call_method(input, name, args)
}

fn run_block(walker: &mut Walker, bound: &Bound, parameter: &str) -> Value {
    let args = bound.get("ArgumentList").cloned().unwrap_or_default();
    match &bound.get(parameter).unwrap_or(Value::NULL).items[..] {
        [Item::Block(block)] => walker.invoke(block, args),
        _ => walker.opaque_command(),
    }
}

fn measure(walker: &mut Walker, bound: &Bound) -> Value {
    run_block(walker, bound, "Expression");
    Value::unknown()
}

fn invoke(walker: &mut Walker, bound: &Bound) -> Value {
    if REMOTE.iter().any(|parameter| bound.has(parameter)) {
        return walker.opaque_command();
    }
    run_block(walker, bound, "ScriptBlock")
}

/// Runs `step` as another process would, in the folder that `-WorkingDirectory` names.
fn run_apart(walker: &mut Walker, bound: &Bound, step: impl FnOnce(&mut Walker) -> Value) -> Value {
    if !bound.is_on("Wait") {
        walker.recorder.note_background();
    }
    walker.in_subshell(|walker| {
        if let Some(folder) = bound.get("WorkingDirectory") {
            walker.enter(folder.text().view());
        }
        step(walker).text()
    });
    Item::Object.into()
}

fn start_job(walker: &mut Walker, bound: &Bound) -> Value {
    run_apart(walker, bound, |walker| {
        run_block(walker, bound, "ScriptBlock")
    })
}

/// Runs `Start-Process`. It joins its arguments with spaces, and the program splits them again.
fn start_process(walker: &mut Walker, bound: &Bound) -> Value {
    for stream in ["RedirectStandardOutput", "RedirectStandardError"] {
        walker.write_all(Kind::File, bound.get(stream).unwrap_or(Value::NULL));
    }

    let program = bound
        .get("FilePath")
        .map_or_else(Text::unknown, Value::text);
    let args = bound.get("ArgumentList").unwrap_or(Value::NULL).texts();
    let mut words = vec![with_slashes(program.view())];
    words.extend(windows_words(Text::joined(&args, " ").view()));
    run_apart(walker, bound, |walker| walker.run_program(&words, None))
}

fn new_object(walker: &mut Walker, bound: &Bound) -> Value {
    let Some(type_name) = bound.get("TypeName").and_then(Value::name) else {
        return walker.opaque_command();
    };
    let args = bound.get("ArgumentList").cloned().unwrap_or_default();
    let args = args.items.into_iter().map(Value::from).collect();
    walker.call_static(&type_name, "new", args)
}

fn set_variable(walker: &mut Walker, bound: &Bound) -> Value {
    if let Some(name) = bound.get("Name").and_then(Value::name) {
        walker.state.set(&name, bound.get_or_input("Value"));
    }
    Value::default()
}
