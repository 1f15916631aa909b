//! Cmdlets that create, change or remove files.

use super::names::chosen;
use super::{Bound, Row, Value, Walker, writes};
use crate::classify::powershell::expressions::property_of_file;
use crate::classify::powershell::paths::with_slashes;
use crate::classify::powershell::value::Item;
use crate::classify::{Kind, runner};
use crate::model::text::{Hole, Text};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Windows PowerShell has `sc` for this, where later versions run the service controller.
    content("Set-Content", overwrite).shared_names("sc"),
    content("Add-Content", change).shared_names("ac"),
    writes("Clear-Content clc", overwrite)
        .positional("Path")
        .named("LiteralPath|PSPath|LP Filter Include Exclude Credential Stream")
        .switches("Force WhatIf|wi Confirm|cf"),
    writes("Out-File", export)
        .positional("FilePath|Path Encoding")
        .named("LiteralPath|PSPath|LP Width InputObject")
        .switches("Append Force NoClobber|NoOverwrite NoNewline WhatIf|wi Confirm|cf"),
    writes("Tee-Object", tee).shared_names("tee")
        .positional("FilePath|Path").named("LiteralPath|PSPath|LP InputObject Encoding Variable").switches("Append"),
    writes("New-Item ni", create)
        .positional("Path").named("Name ItemType|Type Value|Target Credential").switches("Force WhatIf|wi Confirm|cf"),
    writes("md", create).shared_names("mkdir")
        .positional("Path").named("Name Value Credential").switches("Force WhatIf|wi Confirm|cf"),
    writes("Remove-Item ri del erase rd", remove).shared_names("rm rmdir")
        .positional("Path")
        .named("LiteralPath|PSPath|LP Filter Include Exclude Credential Stream")
        .switches("Recurse Force WhatIf|wi Confirm|cf"),
    writes("Copy-Item cpi copy", copy).shared_names("cp")
        .positional("Path Destination")
        .named("LiteralPath|PSPath|LP Filter Include Exclude Credential FromSession ToSession")
        .switches("Container Force Recurse PassThru WhatIf|wi Confirm|cf"),
    writes("Move-Item mi move", move_items).shared_names("mv")
        .positional("Path Destination")
        .named("LiteralPath|PSPath|LP Filter Include Exclude Credential")
        .switches("Force PassThru WhatIf|wi Confirm|cf"),
    writes("Rename-Item rni ren", rename)
        .positional("Path NewName")
        .named("LiteralPath|PSPath|LP Credential")
        .switches("Force PassThru WhatIf|wi Confirm|cf"),
    writes("Set-Item si", change)
        .positional("Path Value")
        .named("LiteralPath|PSPath|LP Filter Include Exclude Credential")
        .switches("Force PassThru WhatIf|wi Confirm|cf"),
    writes("Set-ItemProperty sp", change)
        .positional("Path Name|PSProperty Value")
        .named("LiteralPath|PSPath|LP InputObject Filter Include Exclude Credential Type")
        .switches("PassThru Force WhatIf|wi Confirm|cf"),
    writes("Set-Acl", change)
        .positional("Path AclObject")
        .named("LiteralPath|PSPath InputObject Filter Include Exclude")
        .switches("ClearCentralAccessPolicy PassThru WhatIf|wi Confirm|cf"),
    writes("Export-Csv epcsv", export)
        .positional("Path Delimiter")
        .named("LiteralPath|PSPath|LP InputObject Encoding QuoteFields|QF UseQuotes|UQ")
        .switches("Force NoClobber|NoOverwrite Append UseCulture IncludeTypeInformation|ITI NoTypeInformation|NTI \
            NoHeader WhatIf|wi Confirm|cf"),
    writes("Export-Clixml", export)
        .positional("Path")
        .named("LiteralPath|PSPath|LP Depth InputObject Encoding")
        .switches("Force NoClobber|NoOverwrite WhatIf|wi Confirm|cf"),
    writes("Start-Transcript", transcript)
        .positional("Path")
        .named("LiteralPath|PSPath|LP OutputDirectory")
        .switches("Append Force NoClobber|NoOverwrite IncludeInvocationHeader UseMinimalHeader WhatIf|wi Confirm|cf"),
    writes("Compress-Archive", compress)
        .positional("Path DestinationPath")
        .named("LiteralPath|PSPath CompressionLevel")
        .switches("Update Force PassThru WhatIf|wi Confirm|cf"),
    writes("Expand-Archive", expand)
        .positional("Path DestinationPath").named("LiteralPath|PSPath").switches("Force PassThru WhatIf|wi Confirm|cf"),
    writes("Add-Type", compile)
        .positional("TypeDefinition MemberDefinition")
        .named("Name Namespace|NS UsingNamespace|Using Path LiteralPath|PSPath|LP AssemblyName|AN Language \
            ReferencedAssemblies|RA OutputAssembly|OA OutputType|OT CompilerOptions")
        .switches("PassThru IgnoreWarnings"),
    // Only Windows PowerShell has these two aliases.
    web("Invoke-WebRequest iwr").shared_names("curl wget"),
    web("Invoke-RestMethod irm"),
];

const fn content(names: &'static str, effect: fn(&mut Walker, &Bound) -> Value) -> Row {
    writes(names, effect)
        .positional("Path Value")
        .named("LiteralPath|PSPath|LP Filter Include Exclude Credential Encoding Stream")
        .switches("PassThru Force NoNewline AsByteStream WhatIf|wi Confirm|cf")
}

/// Returns the row for `Invoke-WebRequest` or `Invoke-RestMethod`. It has the parameters of both,
/// though only the second has the last few.
const fn web(names: &'static str) -> Row {
    writes(names, download)
        .positional("Uri")
        .named(
            "OutFile Method CustomMethod|CM Headers Body Form ContentType InFile TransferEncoding \
            UserAgent HttpVersion WebSession SessionVariable|SV Authentication Credential Token \
            Certificate CertificateThumbprint SslProtocol ConnectionTimeoutSeconds|TimeoutSec \
            OperationTimeoutSeconds MaximumRedirection MaximumRetryCount RetryIntervalSec \
            UnixSocket Proxy ProxyCredential \
            MaximumFollowRelLink|ML ResponseHeadersVariable|RHV StatusCodeVariable",
        )
        .switches(
            "UseBasicParsing PassThru Resume SkipHttpErrorCheck SkipCertificateCheck \
            SkipHeaderValidation UseDefaultCredentials AllowUnencryptedAuthentication \
            AllowInsecureRedirect DisableKeepAlive PreserveAuthorizationOnRedirect \
            PreserveHttpMethodOnRedirect NoProxy ProxyUseDefaultCredentials FollowRelLink|FL",
        )
}

/// Returns `output` if `-PassThru` asks for it. Otherwise, a cmdlet that writes outputs nothing.
fn passed_through(bound: &Bound, output: Value) -> Value {
    if bound.may_be_on("PassThru") {
        output
    } else {
        Value::default()
    }
}

fn change(walker: &mut Walker, bound: &Bound) -> Value {
    write_chosen(walker, bound, Kind::File)
}

fn overwrite(walker: &mut Walker, bound: &Bound) -> Value {
    write_chosen(walker, bound, Kind::Overwrite)
}

fn write_chosen(walker: &mut Walker, bound: &Bound, kind: Kind) -> Value {
    for path in chosen(walker, bound) {
        runner::write(walker, kind, &path, None);
    }
    passed_through(bound, Value::unknown())
}

/// Writes the file that a parameter names. What is piped in is the contents, and never the path.
fn export(walker: &mut Walker, bound: &Bound) -> Value {
    let kind = if bound.may_be_on("Append") || bound.may_be_on("NoClobber") {
        Kind::File
    } else {
        Kind::Overwrite
    };
    walker.write_all(kind, &bound.given_paths().unwrap_or_default());
    Value::default()
}

fn tee(walker: &mut Walker, bound: &Bound) -> Value {
    export(walker, bound);
    let input = bound.get_or_input("InputObject");
    if let Some(variable) = bound.get("Variable").and_then(Value::name) {
        walker.state.set(&variable, input.clone());
    }
    input
}

fn create(walker: &mut Walker, bound: &Bound) -> Value {
    let paths = match (bound.get("Path"), bound.get("Name")) {
        (Some(folders), Some(name)) => folders.map_text(|folder| folder.nest(&name.text())),
        (Some(paths), None) | (None, Some(paths)) => paths.clone(),
        (None, None) => bound.input.clone().unwrap_or_default(),
    };
    let item_type = bound.get("ItemType").and_then(Value::name);
    let is_link = item_type.is_some_and(|name| name.starts_with(['s', 'h', 'j']));
    let kind = if is_link { Kind::Entry } else { Kind::File };
    walker.write_all(kind, &paths)
}

fn remove(walker: &mut Walker, bound: &Bound) -> Value {
    let kind = if bound.may_be_on("Recurse") {
        Kind::Remove
    } else {
        Kind::Entry
    };
    for path in chosen(walker, bound) {
        runner::write(walker, kind, &path, None);
    }
    Value::default()
}

fn copy(walker: &mut Walker, bound: &Bound) -> Value {
    if bound.has("ToSession") {
        return Value::default();
    }
    // With `-Recurse` it copies the folder that it is given, whatever `-Filter` leaves of it.
    let sources = walker.locate_all(&bound.paths());
    put_in_destination(walker, bound, &sources, bound.may_be_on("Recurse"))
}

fn move_items(walker: &mut Walker, bound: &Bound) -> Value {
    let sources = chosen(walker, bound);
    for source in &sources {
        runner::write(walker, Kind::Remove, source, None);
    }
    put_in_destination(walker, bound, &sources, true)
}

fn put_in_destination(
    walker: &mut Walker,
    bound: &Bound,
    sources: &[Text],
    is_deep: bool,
) -> Value {
    let destinations = bound.get("Destination").cloned().unwrap_or(".".into());
    for destination in walker.locate_all(&destinations) {
        for name in sources.iter().map(Text::basename) {
            let kind = if is_deep && name.is_known() {
                Kind::Tree
            } else {
                Kind::Overwrite
            };
            runner::write(walker, kind, &destination, Some(name));
        }
    }
    passed_through(bound, Value::unknown())
}

fn rename(walker: &mut Walker, bound: &Bound) -> Value {
    let Some(new_name) = bound.get("NewName") else {
        return Value::default();
    };
    // The new name may be a path, but only to the same folder.
    let new_name = with_slashes(new_name.text().view()).basename();
    let mut renamed = Value::default();
    for source in chosen(walker, bound) {
        let target = source.sibling(&new_name);
        runner::write(walker, Kind::Remove, &source, None);
        runner::write(walker, Kind::Tree, &target, None);
        renamed.items.push(Item::File(target));
    }
    passed_through(bound, renamed)
}

fn transcript(walker: &mut Walker, bound: &Bound) -> Value {
    if let Some(folder) = bound.get("OutputDirectory") {
        walker.write_all(
            Kind::File,
            &folder.map_text(|folder| folder.nest(Hole::InName)),
        );
    }
    export(walker, bound)
}

fn compress(walker: &mut Walker, bound: &Bound) -> Value {
    let archives = bound.get("DestinationPath").unwrap_or(Value::NULL);
    let written = walker.write_all(Kind::File, &archives.map_text(with_zip_extension));
    passed_through(bound, written)
}

/// Adds `.zip` to a path whose name has no extension.
fn with_zip_extension(path: &Text) -> Text {
    let name = with_slashes(path.view()).basename();
    let lacks_one = name.is_known() && !name.contains(".");
    path.view() + if lacks_one { ".zip" } else { "" }
}

/// Runs `Expand-Archive`. With no destination, it makes a folder here that is named after the
/// archive.
fn expand(walker: &mut Walker, bound: &Bound) -> Value {
    let folders = match bound.get("DestinationPath") {
        Some(folders) => folders.clone(),
        None => property_of_file(bound.paths().text().view(), "basename"),
    };
    let written = walker.write_all(
        Kind::Tree,
        &folders.map_text(|folder| folder.nest(Hole::Anything)),
    );
    passed_through(bound, written)
}

/// Writes the `-OutFile` of a web request. That may name a folder, which gets a file named after
/// the address.
fn download(walker: &mut Walker, bound: &Bound) -> Value {
    // With only a URL, `wget` may also be the program, which saves a file.
    if bound.get("OutFile").is_none() && walker.recorder.origin.program.eq_ignore_ascii_case("wget")
    {
        return walker.opaque_command();
    }
    for path in walker.locate_all(bound.get("OutFile").unwrap_or(Value::NULL)) {
        runner::write(walker, Kind::File, &path, Some(Hole::InName.into()));
    }
    Value::unknown()
}

fn compile(walker: &mut Walker, bound: &Bound) -> Value {
    let assembly = bound.get("OutputAssembly").unwrap_or(Value::NULL);
    walker.write_all(Kind::File, assembly);
    passed_through(bound, Value::unknown())
}
