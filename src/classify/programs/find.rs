//! Programs that list files, and those that run a command on each name.
//!
//! A name is mostly holes, but carries the folder that it comes from.

use super::row::custom;
use super::table::{Table, table};
use super::{
    Action, HERE, Invocation, Options, is_bundle_of, lists, or_here, owned, print_lines, script,
    split_before, within, write_each,
};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    custom("find bfs", find).any_option().in_order(),
    custom("fd fdfind", fd).any_option().in_order(),
    custom("xargs", xargs)
        .valued("-a -d -E -I -J -L -n -P -R -s -S -i? -l? -e? --arg-file --delimiter --max-args --max-procs \
            --max-chars")
        .flags("--null -r --no-run-if-empty -t --verbose -p -o -x --replace")
        .in_order(),
    custom("parallel", parallel)
        .valued("-j -n -N -a -I --jobs --colsep --halt")
        .flags("-k --keep-order -q -m -X --null --bar --tag --line-buffer")
        .in_order(),
];

/// Tests that take a value. Each narrows the search, so that it no longer takes in a whole tree.
const TESTS: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname \
    -ilname -newer -anewer -cnewer -newermt -mtime -atime -ctime -mmin -amin -cmin -size -perm \
    -user -group -uid -gid -inum -links -samefile";
/// The other words of an expression that neither write nor run.
const HARMLESS: &str = "-type -xtype -maxdepth -mindepth -depth -prune -quit -empty -ls -o -or -a \
    -and -not -true -false -follow -mount -xdev -daystart -noleaf -regextype -readable -writable \
    -executable -nouser -nogroup -fstype -used -flags -Btime -Bmin -mnewer";
const FD_VALUED: &str = "-e -t -E -d -S -j -c --extension --type --exclude --max-depth --size \
    --changed-within --changed-before -C --base-directory --search-path";
/// The most names that are taken from standard input. Any more count as unknown, which bounds the
/// work.
const MOST_NAMES: usize = 256;

fn find(call: &Invocation) -> Vec<Action> {
    let (starts, expression) = starts_and_expression(call.args);
    let starts = or_here(&starts).iter();
    let names: Vec<Text> = starts
        .map(|&start| found_below(start, expression))
        .collect();

    let mut actions = Vec::new();
    let (mut asks_to_print, mut runs_command, mut prints_other_text) = (false, false, false);
    let mut words = expression.iter().copied();
    while let Some(word) = words.next() {
        match word.known() {
            Some("-delete") => actions.extend(write_each(Kind::Entry, &names)),
            Some("-fprint" | "-fprint0" | "-fprintf" | "-fls") => {
                actions.extend(write_each(Kind::File, words.next()));
            }
            Some("-print" | "-print0") => asks_to_print = true,
            Some("-printf") => {
                let prints_path = words
                    .next()
                    .is_none_or(|format| lists(r"%p\n %p\0 %h\n %h\0", format));
                prints_other_text |= !prints_path;
            }
            Some("-exec" | "-ok") => {
                let command = take_command(&mut words);
                actions.extend(names.iter().map(|name| with_name(&command, "{}", name)));
                runs_command = true;
            }
            Some("-execdir" | "-okdir") => {
                let command = take_command(&mut words);
                actions.extend(names.iter().map(|name| in_folder_of(name, &command)));
                runs_command = true;
            }
            _ if lists(TESTS, word) || word.starts_with("-newer") => {
                words.next();
            }
            _ if word.starts_with("-") && !lists(HARMLESS, word) => actions.push(Action::Opaque),
            _ => {}
        }
    }

    if (asks_to_print || !runs_command) && !prints_other_text {
        actions.extend(print_lines(names));
    }
    actions
}

/// Splits the arguments of `find` into its starting points and its expression. BSD's bundles its
/// options, and can be given a start with `-f`.
fn starts_and_expression<'l, 'a>(
    mut args: &'l [TextRef<'a>],
) -> (Vec<TextRef<'a>>, &'l [TextRef<'a>]) {
    let mut starts = Vec::new();
    loop {
        args = match args {
            [option, start, rest @ ..] if *option == "-f" => {
                starts.push(*start);
                rest
            }
            [option, rest @ ..] if is_bundle_of(option, "HLPEXdsxO123-") => rest,
            _ => break,
        };
    }
    let (operands, expression) = split_before(args, |arg| arg.starts_with_any(&['-', '(', '!']));
    starts.extend(operands);
    (starts, expression)
}

/// Takes the words of an `-exec`, up to `;` or `{} +`.
fn take_command<'a>(words: impl Iterator<Item = TextRef<'a>>) -> Vec<TextRef<'a>> {
    let mut command: Vec<TextRef> = Vec::new();
    for word in words {
        let follows_name = command.last().is_some_and(|last| *last == "{}");
        if word == ";" || (word == "+" && follows_name) {
            break;
        }
        command.push(word);
    }
    command
}

fn in_folder_of(name: &Text, command: &[TextRef]) -> Action {
    let from_there = HERE.nest(&name.basename());
    within(name.dirname(), vec![with_name(command, "{}", &from_there)])
}

/// Returns what `find` may come up with under `start`.
fn found_below(start: TextRef, expression: &[TextRef]) -> Text {
    let (tests, _) = split_before(expression, |word| word.starts_with("-exec"));

    let has_logic = expression.iter().any(|word| lists("-o -or ! -not ,", word));
    let has_test = tests
        .iter()
        .any(|word| lists(TESTS, word) || *word == "-empty");
    let narrowed = has_test || value_of(tests, "-type").is_some_and(|kind| kind != "f");

    // `None` if the search takes in every name.
    let name = match value_of(tests, "-name") {
        Some(glob) if !has_logic && !glob.has_separator() => Some(glob.globbed()),
        _ => narrowed.then(Text::unknown),
    };
    let name = name.filter(|name| !name.is_empty());
    let start = start.without_trailing_separators();
    match (value_of(tests, "-maxdepth").and_then(TextRef::known), name) {
        (Some("0"), _) => start.nest(""),
        (Some("1"), name) if narrowed || value_of(tests, "-type").is_some() => {
            start.nest(&name.unwrap_or(Hole::InName.into()))
        }
        (_, Some(name)) => start.nest(Hole::Folders).nest(&name),
        (_, None) => start.nest(Hole::Folders),
    }
}

/// Returns the word that follows the first use of `test`.
fn value_of<'a>(tests: &[TextRef<'a>], test: &str) -> Option<TextRef<'a>> {
    let at = tests.iter().position(|word| *word == test)?;
    tests.get(at + 1).copied()
}

fn with_name<'a>(
    command: &[TextRef],
    placeholder: impl Into<TextRef<'a>>,
    name: impl Into<TextRef<'a>>,
) -> Action {
    let (placeholder, name) = (placeholder.into(), name.into());
    let filled = command.iter().map(|word| word.replace(placeholder, name));
    Action::Run(filled.collect())
}

fn fd(call: &Invocation) -> Vec<Action> {
    let (own, exec) = split_before(call.args, |arg| lists("-x -X --exec --exec-batch", arg));
    let options = Options::scan(own, &[FD_VALUED]);
    let mut starts = options.operands_from(1).to_vec();
    starts.extend(options.values("--search-path"));
    let names = or_here(&starts).iter().map(TextRef::any_descendant);
    // In a bundle or with `=`, the command was not split off.
    if options.has("-x -X --exec --exec-batch") {
        return vec![Action::Opaque];
    }
    let [_, command @ ..] = exec else {
        return print_lines(names);
    };
    let runs = names.map(|name| Action::Run(with_placeholders(command, name.view())));
    let folder = options.value("-C --base-directory").unwrap_or(HERE);
    vec![within(folder, runs.collect())]
}

/// Fills in the placeholders of `fd` and `parallel`; with none, the name goes last.
fn with_placeholders(command: &[TextRef], name: TextRef) -> Vec<Text> {
    let values = [
        ("{}", name.into()),
        ("{.}", name.sibling(Hole::InName)),
        ("{/}", name.basename()),
        ("{/.}", Hole::InName.into()),
        ("{//}", name.dirname()),
    ];
    let mut filled = owned(command);
    for word in &mut filled {
        for (placeholder, value) in &values {
            *word = word.replace(*placeholder, value);
        }
    }
    let unchanged = filled.iter().map(Text::view).eq(command.iter().copied());
    if unchanged {
        filled.push(name.into());
    }
    filled
}

const LINE_ENDS: &[char] = &['\n', '\0'];
const WORD_ENDS: &[char] = &['\n', '\0', ' ', '\t'];

fn names_fed<'a>(call: &Invocation<'a>, separators: &[char]) -> Vec<TextRef<'a>> {
    let stdin = match call.surroundings.stdin {
        Some(stdin) if !call.options.has("-a --arg-file") => stdin,
        _ => TextRef::UNKNOWN,
    };
    let names: Vec<TextRef> = stdin.pieces(separators).take(MOST_NAMES + 1).collect();
    if names.is_empty() || names.len() > MOST_NAMES {
        return vec![TextRef::UNKNOWN];
    }
    names
}

fn xargs(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let mut command = options.operands.clone();
    if command.is_empty() {
        command.push("echo".into());
    }

    let placeholder = match options.value("-I -J -i --replace") {
        Some(given) if !given.is_empty() => Some(given),
        _ => options.has("-i --replace").then_some("{}".into()),
    };
    if let Some(placeholder) = placeholder {
        let names = names_fed(call, LINE_ENDS).into_iter();
        return names
            .map(|name| with_name(&command, placeholder, name))
            .collect();
    }

    let mut names = if options.has("-0 --null -d --delimiter") {
        names_fed(call, LINE_ENDS)
    } else {
        names_fed(call, WORD_ENDS)
    };
    let count = options.value("-n --max-args").and_then(TextRef::known);
    let per_run = count
        .and_then(|count| count.parse().ok())
        .unwrap_or(usize::MAX);
    // A name with a hole stands for many, so it is both a source and a destination to `mv`.
    if let [only] = names[..]
        && !only.is_known()
        && per_run > 1
    {
        names.push(only);
    }
    let runs = names.chunks(per_run.max(1));
    runs.map(|names| Action::Run(owned(&[&command, names].concat())))
        .collect()
}

fn parallel(call: &Invocation) -> Vec<Action> {
    let (command, input) = split_before(&call.options.operands, |word| word.starts_with(":::"));
    let names = match input {
        [] => names_fed(call, LINE_ENDS),
        [sign, names @ ..] if *sign == ":::" && names.len() <= MOST_NAMES => names.to_vec(),
        _ => vec![TextRef::UNKNOWN],
    };
    let lines = names
        .into_iter()
        .map(|name| Text::joined(&with_placeholders(command, name), " "));
    lines.map(script).collect()
}
