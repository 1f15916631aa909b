//! Cmdlets that give the names of files, or change the location.

use super::{Bound, Row, Value, Walker, custom};
use crate::classify::powershell::expressions::property_of_file;
use crate::classify::powershell::paths::with_slashes;
use crate::classify::powershell::value::Item;
use crate::model::text::{Hole, Text};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    custom("Set-Location cd sl chdir", set_location)
        .positional("Path").named("LiteralPath|PSPath|LP StackName").switches("PassThru"),
    custom("Push-Location pushd", push_location)
        .positional("Path").named("LiteralPath|PSPath|LP StackName").switches("PassThru"),
    custom("Pop-Location popd", pop_location),
    custom("cd..", |walker, _| go_to(walker, &"..".into())),
    custom("cd\\", |walker, _| go_to(walker, &"/".into())),
    custom("Get-Location gl pwd", |walker, _| Item::File(walker.state.folder.clone()).into()),
    custom("Get-ChildItem gci dir", children).shared_names("ls")
        .positional("Path Filter")
        .named("LiteralPath|PSPath|LP Include Exclude Depth Attributes")
        .switches("Recurse|s|r Force Name FollowSymlink Directory|ad File|af Hidden|ah|h ReadOnly|ar System|as"),
    custom("Get-Item gi", |walker, bound| files(chosen(walker, bound)))
        .positional("Path").named("LiteralPath|PSPath|LP Filter Include Exclude Credential Stream").switches("Force"),
    custom("Resolve-Path rvpa", |walker, bound| files(chosen(walker, bound)))
        .positional("Path").named("LiteralPath|PSPath|LP RelativeBasePath Credential").switches("Relative Force"),
    custom("Convert-Path cvpa", |walker, bound| chosen(walker, bound).into_iter().collect())
        .positional("Path").named("LiteralPath|PSPath|LP").switches("Force"),
    custom("Join-Path", join)
        .positional("Path|PSPath ChildPath AdditionalChildPath").named("Credential").switches("Resolve"),
    custom("Split-Path", split)
        .positional("Path")
        .named("LiteralPath|PSPath|LP Credential")
        .switches("Qualifier NoQualifier Parent Leaf LeafBase Extension Resolve IsAbsolute"),
    custom("New-TemporaryFile", |walker, _| walker.temporary_file()),
];

fn go_to(walker: &mut Walker, path: &Text) -> Value {
    walker.set_location(path.view());
    Value::default()
}

fn set_location(walker: &mut Walker, bound: &Bound) -> Value {
    let path = match bound.paths().text() {
        // PowerShell rejects the likes of `cd /d src`, and goes on with the line.
        _ if bound.has_unbound_argument => return Value::default(),
        path if path.is_empty() => "~".into(),
        path if path.view() == "-" => walker.state.previous_folder.clone(),
        path => path,
    };
    go_to(walker, &path)
}

fn push_location(walker: &mut Walker, bound: &Bound) -> Value {
    walker.state.folder_stack.push(walker.state.folder.clone());
    if bound.paths().is_empty() {
        return Value::default();
    }
    set_location(walker, bound)
}

fn pop_location(walker: &mut Walker, _: &Bound) -> Value {
    match walker.state.folder_stack.pop() {
        Some(folder) => go_to(walker, &folder),
        None => Value::default(),
    }
}

fn files(paths: Vec<Text>) -> Value {
    paths.into_iter().map(Item::File).collect()
}

/// Returns what `-Filter` or `-Include` narrows the names to.
fn patterns(bound: &Bound) -> Vec<Text> {
    let given = bound.get("Include").or(bound.get("Filter"));
    let texts = given.map(Value::texts).unwrap_or_default();
    texts.iter().map(Text::globbed).collect()
}

fn ends_in_wildcard(path: &Text) -> bool {
    path.view().after_last("/").has_hole(Hole::InName)
}

/// Returns the absolute paths that a cmdlet such as `Remove-Item` acts on.
pub fn chosen(walker: &Walker, bound: &Bound) -> Vec<Text> {
    let mut chosen = Vec::new();
    for path in walker.locate_all(&bound.paths()) {
        let is_narrowed =
            !patterns(bound).is_empty() && (bound.may_be_on("Recurse") || ends_in_wildcard(&path));
        if is_narrowed {
            chosen.extend(listed(&path, bound));
        } else {
            chosen.push(path);
        }
    }
    chosen
}

/// Returns what is in a folder, or what a wildcard at the end of a path matches.
fn listed(path: &Text, bound: &Bound) -> Vec<Text> {
    let (mut folder, name) = if ends_in_wildcard(path) {
        (path.dirname(), path.basename())
    } else {
        (
            path.view().without_trailing_separators().into(),
            Hole::InName.into(),
        )
    };
    if bound.may_be_on("Recurse") || bound.has("Depth") {
        folder = folder.nest(Hole::Folders);
    }

    let mut names = patterns(bound);
    if names.is_empty() {
        names.push(name);
    }
    names.iter().map(|name| folder.nest(name)).collect()
}

fn children(walker: &mut Walker, bound: &Bound) -> Value {
    let is_given = bound.given_paths().is_some() || bound.input.is_some();
    let paths = if is_given { bound.paths() } else { ".".into() };
    let mut found = Vec::new();
    for path in walker.locate_all(&paths) {
        // Given a file, it lists that file.
        if may_be_file(&path) && patterns(bound).is_empty() {
            found.push(path.clone());
        }
        found.extend(listed(&path, bound));
    }

    if bound.may_be_on("Name") {
        return found.iter().map(Text::basename).collect();
    }
    if found.is_empty() {
        // It lists a drive such as `Env:`, and what it gives is on that drive too.
        return paths;
    }
    files(found)
}

fn may_be_file(path: &Text) -> bool {
    let name = path.basename();
    name.is_known() && name.view().trim_start(|c| c == '.').contains(".")
}

fn join(_: &mut Walker, bound: &Bound) -> Value {
    let children = [bound.get("ChildPath"), bound.get("AdditionalChildPath")];
    let mut names: Vec<Text> = children
        .iter()
        .flatten()
        .map(|child| child.text())
        .collect();
    names.extend(bound.rest.texts());
    let rest = with_slashes(Text::joined(&names, "/").view());
    let rest = rest.view().trim_start(|c| c == '/').into();
    let parents = bound.get_or_input("Path");
    parents.map_text(|parent| with_slashes(parent.view()).child(&rest))
}

fn split(_: &mut Walker, bound: &Bound) -> Value {
    let parts = [
        ("Leaf", "name"),
        ("LeafBase", "basename"),
        ("Extension", "extension"),
        ("NoQualifier", "fullname"),
        ("Qualifier", "drive"),
    ];
    let asked = parts.iter().find(|(switch, _)| bound.has(switch));
    let property = asked.map_or("directoryname", |(_, property)| property);
    let paths = bound.get("LiteralPath").cloned();
    let paths = paths.unwrap_or_else(|| bound.get_or_input("Path")).texts();
    paths
        .iter()
        .map(|path| property_of_file(path.view(), property))
        .collect()
}
