//! Cmdlets that change no file in a project.

use super::Behaviour::{Filter, Read, Silent};
use super::{Bound, Row, Value, Walker, custom, row};
use crate::classify::powershell::expressions::member_of;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    row("Write-Host Write-Error Write-Warning Write-Verbose Write-Debug Write-Information Write-Progress Out-Null \
        Out-Host oh Out-Default Clear-Host cls Start-Sleep Set-StrictMode Set-ExecutionPolicy Set-Clipboard scb \
        Stop-Process spps Wait-Process Stop-Job spjb Remove-Job rjb Stop-Transcript Remove-Variable rv \
        Remove-Module rmo", Silent),
    row("Where-Object where ? Get-Unique gu Out-String oss Wait-Job wjb Add-Member", Filter),
    row("Sort-Object", Filter).shared_names("sort")
        .positional("Property")
        .named("Top Bottom InputObject Culture")
        .switches("Stable Descending Unique CaseSensitive"),
    custom("Select-Object select", select)
        .positional("Property")
        .named("InputObject ExcludeProperty ExpandProperty Last First Skip SkipLast Index SkipIndex")
        .switches("Unique CaseInsensitive Wait"),
    custom("Write-Output echo write", output).positional("InputObject").switches("NoEnumerate"),
    custom("Get-Date Get-Random New-Guid", |_, _| Value::some_name()),
    row("Get-Content gc type Select-String sls Select-Xml Test-Path Test-Json Get-FileHash Get-Acl Get-ItemProperty gp \
        Get-ItemPropertyValue gpv Get-AuthenticodeSignature Import-Csv ipcsv Import-Clixml Import-PowerShellDataFile", Read),
    row("Format-Table ft Format-List fl Format-Wide fw Format-Custom fc Format-Hex fhx Measure-Object measure \
        Group-Object group Compare-Object compare Join-String Get-Member gm New-TimeSpan Read-Host", Read),
    row("ConvertTo-Json ConvertFrom-Json ConvertTo-Csv ConvertFrom-Csv ConvertTo-Html ConvertTo-Xml \
        ConvertFrom-StringData ConvertFrom-Markdown ConvertTo-SecureString ConvertFrom-SecureString", Read),
    row("Get-Command gcm Get-Help Get-Alias gal Get-Module gmo Get-InstalledModule Find-Module Get-Variable gv \
        Get-History h Get-Error Get-Host Get-Culture Get-TimeZone Get-Uptime Get-PSDrive gdr Get-ExecutionPolicy \
        Get-Clipboard gcb Get-Process gps Get-Job gjb Receive-Job rcjb Test-Connection", Read),
    // Only Windows has these.
    row("Get-Service gsv Get-CimInstance gcim Get-WmiObject gwmi Get-ComputerInfo Get-WinEvent Get-EventLog Get-Volume \
        Get-ScheduledTask Get-NetTCPConnection Get-NetIPAddress Get-NetAdapter Test-NetConnection Resolve-DnsName", Read),
];

fn select(_: &mut Walker, bound: &Bound) -> Value {
    let input = bound.get_or_input("InputObject");
    match bound.get("ExpandProperty").map(Value::name) {
        Some(Some(property)) => member_of(&input, &property),
        Some(None) => Value::unknown(),
        None => input,
    }
}

fn output(_: &mut Walker, bound: &Bound) -> Value {
    Value::from_iter([bound.get_or_input("InputObject"), bound.rest.clone()])
}
