//! Programs that list files, and those that run a command on each name. The names carry where they come from.

use super::row::{Row, custom};
use super::{Action, Invocation, Options, lists, owned, print_lines, within, write_each};
use crate::classify::Kind;
use crate::model::text::{self, DEEP, UNKNOWN, WILD};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    custom("find bfs", find).in_order(),
    custom("fd fdfind", fd).in_order(),
    custom("xargs", xargs)
        .valued("-a -d -E -I -J -L -n -P -R -s -S -i? -l? -e? --arg-file --delimiter --max-args --max-procs \
            --max-chars")
        .in_order(),
    custom("parallel", parallel).valued("-j -n -N -a -I --jobs --colsep --halt").in_order(),
];

/// Tests that take a value. Each narrows the search, so that it no longer takes in a whole tree.
const TESTS: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -newer -anewer \
    -cnewer -newermt -mtime -atime -ctime -mmin -amin -cmin -size -perm -user -group -uid -gid -inum -links -samefile";

fn find(call: &Invocation) -> Vec<Action> {
    let leading = call
        .args
        .iter()
        .take_while(|arg| lists("-H -L -P -E -X -d -s -x -O1 -O2 -O3 --", arg))
        .count();
    let args: Vec<&str> = call.args[leading..].iter().map(String::as_str).collect();
    let (starts, expression) = args.split_at(
        args.iter()
            .take_while(|arg| !arg.starts_with(['-', '(', '!']))
            .count(),
    );
    let starts = if starts.is_empty() { &["."] } else { starts };
    let names: Vec<String> = starts
        .iter()
        .map(|start| found_below(start, expression))
        .collect();

    let mut actions = Vec::new();
    let (mut prints, mut prints_other_text) = (None, false);
    let mut words = expression.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "-delete" => actions.extend(write_each(Kind::Entry, &names)),
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                actions.extend(write_each(Kind::File, words.next()))
            }
            "-print" | "-print0" => prints = Some(true),
            "-printf" => {
                prints_other_text |= words
                    .next()
                    .is_some_and(|format| !lists(r"%p\n %p\0 %h\n %h\0", format))
            }
            "-exec" | "-ok" | "-execdir" | "-okdir" => {
                let mut command = Vec::new();
                while let Some(word) = words
                    .next()
                    .filter(|&word| word != ";" && (word, command.last()) != ("+", Some(&"{}")))
                {
                    command.push(word);
                }
                for name in &names {
                    actions.extend(match word.ends_with("dir") {
                        true => within(
                            &text::dirname(name),
                            vec![with_name(
                                &command,
                                "{}",
                                &format!("./{}", text::basename(name)),
                            )],
                        ),
                        false => vec![with_name(&command, "{}", name)],
                    });
                }
                prints.get_or_insert(false);
            }
            _ if lists(TESTS, word) => drop(words.next()),
            _ => {}
        }
    }
    if prints != Some(false) && !prints_other_text {
        actions.extend(print_lines(names));
    }
    actions
}

/// What `find` may come up with under `start`.
fn found_below(start: &str, expression: &[&str]) -> String {
    let tests = &expression[..expression
        .iter()
        .take_while(|word| !word.starts_with("-exec"))
        .count()];
    let value = |option| {
        tests
            .windows(2)
            .find(|pair| pair[0] == option)
            .map(|pair| pair[1])
    };
    let has_logic = expression.iter().any(|word| lists("-o -or ! -not ,", word));
    let narrowed = tests
        .iter()
        .any(|word| lists(TESTS, word) || *word == "-empty")
        || value("-type").is_some_and(|kind| kind != "f");
    let name = match value("-name") {
        Some(glob) if !has_logic && !glob.contains('/') => text::from_glob(glob),
        _ if narrowed => text::unknown(),
        _ => String::new(),
    };
    let start = start.trim_end_matches('/');
    match value("-maxdepth") {
        Some("0") => format!("{start}/"),
        Some("1") if narrowed || value("-type").is_some() => {
            format!(
                "{start}/{}",
                if name.is_empty() { WILD.into() } else { name }
            )
        }
        _ if name.is_empty() => format!("{start}/{DEEP}"),
        _ => format!("{start}/{DEEP}/{name}"),
    }
}

fn with_name(command: &[&str], placeholder: &str, name: &str) -> Action {
    Action::Run(
        command
            .iter()
            .map(|word| word.replace(placeholder, name))
            .collect(),
    )
}

fn fd(call: &Invocation) -> Vec<Action> {
    let own = call
        .args
        .iter()
        .take_while(|arg| !lists("-x -X --exec --exec-batch", arg))
        .count();
    let valued = "-e -t -E -d -S -j -c --extension --type --exclude --max-depth --size --changed-within --changed-before";
    let options = Options::scan(&call.args[..own], &[valued], false);
    let starts = if options.operands.len() > 1 {
        options.operands_from(1)
    } else {
        &["."]
    };
    let names: Vec<String> = starts
        .iter()
        .map(|start| format!("{start}/{DEEP}/{UNKNOWN}"))
        .collect();
    match call.args.get(own + 1..) {
        Some(command) => names
            .iter()
            .map(|name| Action::Run(with_placeholders(command, name)))
            .collect(),
        None => print_lines(names),
    }
}

/// Fills in the placeholders of `fd` and `parallel`; with none, the name goes last.
fn with_placeholders(command: &[String], name: &str) -> Vec<String> {
    let (stem, base, folder) = (
        format!("{}/{WILD}", text::dirname(name)),
        text::basename(name),
        text::dirname(name),
    );
    let values = [
        ("{}", name),
        ("{.}", &stem),
        ("{/}", &base),
        ("{/.}", &WILD.to_string()),
        ("{//}", &folder),
    ];
    let fill = |word: &String| {
        values
            .iter()
            .fold(word.clone(), |word, (placeholder, value)| {
                word.replace(placeholder, value)
            })
    };
    let mut filled: Vec<String> = command.iter().map(fill).collect();
    if filled == command {
        filled.push(name.into());
    }
    filled
}

/// Beyond this many, the names on standard input count as unknown, which bounds the work.
const MOST_NAMES: usize = 256;

fn names_fed<'a>(call: &Invocation<'a>, separators: &[char]) -> Vec<&'a str> {
    let stdin = call
        .around
        .stdin
        .filter(|_| !call.options.has("-a --arg-file"))
        .unwrap_or(text::UNKNOWN_TEXT);
    let names: Vec<&str> = stdin
        .split(separators)
        .filter(|name| !name.is_empty())
        .take(MOST_NAMES + 1)
        .collect();
    if names.len() > MOST_NAMES || names.is_empty() {
        vec![text::UNKNOWN_TEXT]
    } else {
        names
    }
}

fn xargs(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let command = if options.operands.is_empty() {
        &["echo"]
    } else {
        &options.operands[..]
    };
    let placeholder = options
        .value("-I -J -i --replace")
        .filter(|text| !text.is_empty());
    if let Some(placeholder) = placeholder.or(options.has("-i --replace").then_some("{}")) {
        return names_fed(call, &['\n', '\0'])
            .iter()
            .map(|name| with_name(command, placeholder, name))
            .collect();
    }
    let whole_lines = options.has("-0 --null -d --delimiter");
    let names = names_fed(
        call,
        if whole_lines {
            &['\n', '\0']
        } else {
            &['\n', '\0', ' ', '\t']
        },
    );
    let per_run = options
        .value("-n --max-args")
        .and_then(|count| count.parse().ok())
        .unwrap_or(usize::MAX);
    // A name with a hole stands for many, so it is both a source and a destination to `mv`.
    let names = if per_run > 1 && names.len() == 1 && !text::is_known(names[0]) {
        vec![names[0]; 2]
    } else {
        names
    };
    names
        .chunks(per_run.max(1))
        .map(|names| Action::Run(owned(&[command, names].concat())))
        .collect()
}

fn parallel(call: &Invocation) -> Vec<Action> {
    let own = call
        .rest()
        .iter()
        .take_while(|word| !word.starts_with(":::"))
        .count();
    let names = match call.options.operands_from(own) {
        [":::", names @ ..] if names.len() <= MOST_NAMES => names.to_vec(),
        [] => names_fed(call, &['\n', '\0']),
        _ => vec![text::UNKNOWN_TEXT],
    };
    names
        .iter()
        .map(|name| super::script(&with_placeholders(&call.rest()[..own], name).join(" ")))
        .collect()
}
