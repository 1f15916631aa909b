//! What .NET's methods do. One that is in no table here is opaque.
//!
//! Names are in lower case, and types lack `System.`.

use super::ast::Node;
use super::expressions::{property_of_file, with_name_changed};
use super::paths::with_slashes;
use super::value::{Item, Value};
use super::walk::Walker;
use crate::classify::Kind::{self, Entry, File, Remove, Tree};
use crate::classify::runner::{self, Shell};
use crate::model::limits;
use crate::model::text::{Hole, Text, TextRef};
use MethodEffect::{Custom, Gives, Writes};

/// What a known method does.
#[derive(Clone, Copy)]
enum MethodEffect {
    /// Writes the paths at these positions among its arguments.
    Writes(&'static [(usize, Kind)]),
    /// Only works out a value from its arguments.
    Gives(fn(&[Value]) -> Value),
    Custom(fn(&mut Walker, &[Value]) -> Value),
}

const READS: MethodEffect = Gives(|_| Value::unknown());
const MAKES_OBJECT: MethodEffect = Gives(|_| Item::Object.into());
const MAKES_NAME: MethodEffect = Gives(|_| Value::some_name());
const KEEPS: MethodEffect = Gives(|args| first(args).clone());

/// Types, their static methods, and what those do. The first match counts. A `*` ends a name that
/// may go on.
#[rustfmt::skip]
const STATIC_METHODS: &[(&str, &str, MethodEffect)] = &[
    ("io.file", "writeall* appendall* appendtext create createtext openwrite set* encrypt decrypt", Writes(&[(0, File)])),
    ("io.file", "delete", Writes(&[(0, Entry)])),
    ("io.file", "copy", Writes(&[(1, File)])),
    ("io.file", "move", Writes(&[(0, Entry), (1, File)])),
    ("io.file", "replace", Writes(&[(0, Entry), (1, File), (2, File)])),
    ("io.file io.filestream", "open openhandle new", Custom(open)),
    ("io.file io.directory", "createsymboliclink", Writes(&[(0, Entry)])),
    ("io.directory", "createdirectory", Writes(&[(0, File)])),
    ("io.directory", "delete", Writes(&[(0, Remove)])),
    ("io.directory", "move", Writes(&[(0, Remove), (1, Tree)])),
    ("io.directory", "getfiles getdirectories getfilesystementries enumerate*", Custom(below)),
    ("io.directory", "getcurrentdirectory", Custom(|walker, _| walker.state.process_folder.clone().into())),
    ("io.directory", "setcurrentdirectory", Custom(set_process_folder)),
    ("io.directory", "createtempsubdirectory", Custom(|walker, _| walker.temporary_file())),
    ("io.directory", "set*", Writes(&[(0, File)])),
    ("io.file io.directory", "read* openread opentext exists get*", READS),
    ("io.fileinfo io.directoryinfo", "new", Custom(|walker, args| walker.as_files(first(args)))),
    ("io.streamwriter xml.xmltextwriter xml.xmlwriter", "new create", Writes(&[(0, File)])),
    ("io.compression.zipfile", "createfromdirectory", Writes(&[(1, File)])),
    ("io.compression.zipfile io.compression.zipfileextensions", "extracttodirectory", Writes(&[(1, Tree)])),
    ("io.compression.zipfileextensions", "extracttofile", Writes(&[(1, File)])),
    ("io.compression.zipfile", "open", Custom(open)),
    ("io.compression.zipfile", "openread", READS),
    ("io.path", "combine join", Gives(combined)),
    ("io.path", "getfullpath", Custom(|walker, args| walker.as_files(first(args)).map_text(Text::clone))),
    ("io.path", "getdirectoryname", Gives(|args| part_of_path(args, "directoryname"))),
    ("io.path", "getfilename", Gives(|args| part_of_path(args, "name"))),
    ("io.path", "getfilenamewithoutextension", Gives(|args| part_of_path(args, "basename"))),
    ("io.path", "changeextension", Gives(|args| first(args).map_text(with_other_name))),
    ("io.path", "gettemppath", Custom(|walker, _| TextRef::from(&walker.environment.temp).nest("").into())),
    ("io.path", "gettempfilename", Custom(|walker, _| walker.temporary_file().text().into())),
    ("io.path", "getrandomfilename getextension", MAKES_NAME),
    ("environment", "getenvironmentvariable", Custom(environment_variable)),
    ("environment", "getfolderpath", Custom(special_folder)),
    ("string", "format", Custom(format)),
    ("guid math datetime datetimeoffset timespan", "*", MAKES_NAME),
    ("io.memorystream io.stringwriter io.stringreader io.streamreader io.binaryreader text.* collections.* \
        net.webclient net.http.* net.sockets.* xml xml.xmldocument xml.xmlwritersettings diagnostics.stopwatch \
        security.cryptography.* security.principal.* psobject pscustomobject object", "*", MAKES_OBJECT),
    ("io.path environment console string char regex convert bitconverter array enum int* uint* long double decimal \
        byte* bool version uri random linq.enumerable net.dns net.webutility web.httputility timezoneinfo \
        management.automation.language.parser management.automation.psparser", "*", READS),
];

/// The methods of any object, which is the first argument here.
#[rustfmt::skip]
const METHODS: &[(&str, MethodEffect)] = &[
    ("save saveas", Writes(&[(1, File)])),
    ("downloadfile*", Writes(&[(2, File)])),
    ("foreach", Custom(|walker, args| walker.run_blocks_for(nth(args, 1), first(args)))),
    ("where", Custom(filter)),
    ("invoke", Custom(invoke)),
    ("replace", Gives(replace)),
    ("tostring", Gives(to_string)),
    ("trim* clone toarray getnewclosure", KEEPS),
    ("getstream getrequeststream", MAKES_OBJECT),
    ("get* to* read* is* try* contains* indexof* lastindexof* startswith endswith equals compareto substring split \
        pad* insert remove* add* append* clear sort reverse push pop peek enqueue dequeue match* write* flush close \
        dispose seek load* select* computehash downloadstring downloaddata openread opentext enumerate* refresh \
        setattribute createelement subtract next stop restart connect kill waitforexit", READS),
];

/// The methods of a `FileInfo` or a `DirectoryInfo`.
#[rustfmt::skip]
const FILE_METHODS: &[(&str, MethodEffect)] = &[
    ("delete", Writes(&[(0, Remove)])),
    ("create createtext appendtext openwrite createsubdirectory", Writes(&[(0, File)])),
    ("moveto", Writes(&[(0, Remove), (1, Tree)])),
    ("copyto", Writes(&[(1, File)])),
    ("open", Custom(open)),
    ("getfiles getdirectories enumerate*", Custom(below)),
];

impl Walker<'_> {
    /// Evaluates a method call, static or not, and returns its value.
    pub fn method(&mut self, object: &Node, name: &str, args: &[Node]) -> Value {
        let receiver = self.walk(object);
        let args = args.iter().map(|arg| self.walk(arg)).collect();
        match object {
            Node::Type(type_name) => self.call_static(type_name, name, args),
            _ => self.call_method(receiver, name, args),
        }
    }

    pub fn call_static(&mut self, type_name: &str, name: &str, args: Vec<Value>) -> Value {
        self.set_origin(&format!("[{type_name}]::{name}()"));
        let type_name = type_name.trim_start_matches("system.");
        let mut rows = STATIC_METHODS.iter();
        let row = rows.find(|(types, names, _)| covers(types, type_name) && covers(names, name));
        self.apply(row.map(|&(.., effect)| effect), &args)
    }

    pub fn call_method(&mut self, receiver: Value, name: &str, mut args: Vec<Value>) -> Value {
        self.set_origin(&format!(".{name}()"));
        let is_file = receiver
            .items
            .iter()
            .any(|item| matches!(item, Item::File(_)));
        let own_rows = if is_file { FILE_METHODS } else { &[] };
        let mut rows = own_rows.iter().chain(METHODS);
        let row = rows.find(|(names, _)| covers(names, name));
        args.insert(0, receiver);
        self.apply(row.map(|&(_, effect)| effect), &args)
    }

    fn apply(&mut self, effect: Option<MethodEffect>, args: &[Value]) -> Value {
        match effect {
            Some(Writes(targets)) => {
                let mut files = Value::default();
                for &(position, kind) in targets {
                    files = self.write_from_process(kind, nth(args, position));
                }
                files
            }
            Some(Gives(value)) => value(args),
            Some(Custom(function)) => function(self, args),
            None => self.opaque_command(),
        }
    }

    fn write_from_process(&mut self, kind: Kind, paths: &Value) -> Value {
        let files = self.as_files(paths);
        for file in files.texts() {
            runner::write(self, kind, &file, None);
        }
        files
    }

    pub fn static_property(&self, type_name: &str, name: &str) -> Value {
        match (type_name.trim_start_matches("system."), name) {
            ("io.fileaccess" | "io.filemode" | "io.compression.ziparchivemode", _) => name.into(),
            ("io.path", "directoryseparatorchar") => "/".into(),
            ("environment", "currentdirectory") => self.state.process_folder.clone().into(),
            ("datetime" | "datetimeoffset", _) => Value::some_name(),
            _ => Item::Object.into(),
        }
    }

    pub fn temporary_file(&self) -> Value {
        Item::File(TextRef::from(&self.environment.temp).nest("tmp") + Hole::InName).into()
    }
}

fn covers(list: &str, name: &str) -> bool {
    list.split_whitespace()
        .any(|listed| match listed.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == listed,
        })
}

fn nth(args: &[Value], position: usize) -> &Value {
    args.get(position).unwrap_or(Value::NULL)
}

fn first(args: &[Value]) -> &Value {
    nth(args, 0)
}

/// Opens a file. That counts as a write, unless its mode or access says `Read`.
fn open(walker: &mut Walker, args: &[Value]) -> Value {
    let only_reads = [1, 2]
        .into_iter()
        .any(|position| nth(args, position).name().as_deref() == Some("read"));
    if only_reads {
        return Item::Object.into();
    }
    walker.write_from_process(File, first(args))
}

fn below(walker: &mut Walker, args: &[Value]) -> Value {
    let folders = walker.as_files(first(args)).texts();
    folders
        .iter()
        .map(Text::any_descendant)
        .map(Item::File)
        .collect()
}

fn set_process_folder(walker: &mut Walker, args: &[Value]) -> Value {
    walker.set_process_folder(first(args));
    Value::default()
}

fn combined(args: &[Value]) -> Value {
    let parts = args.iter().map(|arg| with_slashes(arg.text().view()));
    let path = parts.reduce(|so_far, part| so_far.join(&part));
    path.unwrap_or_default().into()
}

fn part_of_path(args: &[Value], property: &str) -> Value {
    let paths = first(args).texts();
    paths
        .iter()
        .map(|path| property_of_file(path.view(), property))
        .collect()
}

fn with_other_name(path: &Text) -> Text {
    with_slashes(path.view()).sibling(Hole::InName)
}

fn environment_variable(walker: &mut Walker, args: &[Value]) -> Value {
    let value = first(args).name().and_then(|name| walker.variable(&name));
    value.unwrap_or_else(Text::unknown).into()
}

fn special_folder(walker: &mut Walker, args: &[Value]) -> Value {
    let home = TextRef::from(&walker.environment.home);
    match first(args).name().as_deref() {
        Some("userprofile") => Text::from(home).into(),
        Some("desktop") => home.nest("Desktop").into(),
        Some("mydocuments") => home.nest("Documents").into(),
        Some("applicationdata") => home.nest("AppData/Roaming").into(),
        Some("localapplicationdata") => home.nest("AppData/Local").into(),
        _ => Value::unknown(),
    }
}

fn format(walker: &mut Walker, args: &[Value]) -> Value {
    let values = args.iter().skip(1).cloned().collect();
    walker.formatted(&first(args).text(), &values)
}

fn filter(walker: &mut Walker, args: &[Value]) -> Value {
    walker.run_blocks_for(nth(args, 1), first(args));
    first(args).clone()
}

fn invoke(walker: &mut Walker, args: &[Value]) -> Value {
    match &first(args).items[..] {
        [Item::Block(block)] => walker.invoke(block, args[1..].iter().cloned().collect()),
        _ => walker.opaque_command(),
    }
}

fn replace(args: &[Value]) -> Value {
    let [text, old, new] = [0, 1, 2].map(|position| nth(args, position).text());
    let is_known = text.is_known() && old.is_known() && !old.is_empty();
    if !is_known || text.len().saturating_mul(new.len()) > limits::COMMAND_BYTES {
        return with_name_changed(&text, &old).into();
    }
    text.replace(&old, &new).into()
}

/// Returns the value of `.ToString()`. With a format, it is a date or a number.
fn to_string(args: &[Value]) -> Value {
    match args {
        [value] => value.map_text(Text::clone),
        _ => Value::some_name(),
    }
}
