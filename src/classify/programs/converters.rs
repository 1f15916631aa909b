//! Converters of media, documents and keys.

use super::row::Targets::{Fixed, Operands, Trees};
use super::row::{Row, custom, group, reads, writes};
use super::table::{Table, table};
use super::{Action, HERE, Invocation, lists, owned, write_below, write_each};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    custom("ffmpeg", ffmpeg).any_option(),
    reads("ffprobe")
        .valued("-i -v -loglevel -of -print_format -select_streams -show_entries")
        .flags("-hide_banner -show_format -show_streams")
        .output("-o"),
    custom("convert magick", image_magick)
        .valued(IMAGE_SETTINGS)
        .flags("-strip -verbose")
        .unless("-version -list")
        .output("-write"),
    writes("mogrify", Trees).valued(IMAGE_SETTINGS).flags("-strip").unless("-path -version").output_folder("-path"),
    writes("optipng", Trees).valued("-o -strip").unless("-out -dir -simulate").output("-out").output_folder("-dir"),
    writes("jpegoptim", Trees)
        .valued("-m --max")
        .flags("-s --strip-all")
        .unless("-n --noaction -d --dest")
        .output_folder("-d --dest"),
    // The values of `-i` and `-f` are rewritten, as operands are.
    writes("svgo", Trees)
        .valued("-p --precision --config -s --string")
        .flags("-i --input -f --folder -r --recursive -q --multipass --pretty")
        .unless("-o --output")
        .output("-o --output")
        .short_help(),
    reads("pandoc").valued("-f -t -V -M --from --to --wrap").flags("-s --standalone --toc").output("-o --output"),
    custom("pdftoppm pdfimages", |call| numbered(call.options.operand(1)))
        .valued(PDF_SETTINGS)
        .flags("-png -jpeg -tiff -gray -mono -singlefile -cropbox -j -all -p -q")
        .unless("-list -v -h -help"),
    custom("pdftocairo", |call| numbered(call.options.operand(1).or(call.options.operand(0).map(stem))))
        .valued(PDF_SETTINGS)
        .flags("-png -jpeg -tiff -svg -pdf -ps -eps -gray -mono -transp -singlefile -cropbox -q")
        .unless("-v -h -help"),
    custom("pdftotext", pdf_to_text)
        .valued(PDF_SETTINGS)
        .flags("-layout -raw -nopgbrk -bbox -bbox-layout -tsv -htmlmeta -cropbox -q")
        .unless("-listenc -v -h -help"),
    group("mutool", table![
        reads("info pages").valued("-p"),
        custom("draw convert merge", |call| write_each(Kind::File, call.options.value("-o").map(with_page_numbers)))
            .valued("-o -p -F -r -w -h -R -c -O")
            .flags("-q -i"),
    ]),
    custom("dot neato", beside_each).valued("-T -K -G -N -E").flags("-V").when("-O").output("-o"),
    writes("msgfmt", Fixed("messages.mo"))
        .flags("-c --check -v --statistics")
        .unless("-o --output-file")
        .output("-o --output-file"),
    reads("openssl")
        .valued("-in -inform -outform -connect -servername -subj -days -newkey -key -pass -hmac")
        .flags("-noout -text -dates -subject -issuer -fingerprint -hex -base64 -binary -sha1 -sha256 -a -d -pubout")
        .opaque_when("-newkey")
        .output("-out -keyout"),
    reads("age").valued("-r -R -i").flags("-d --decrypt -e -a -p").output("-o --output"),
    // With no command it decrypts a file into another.
    custom("gpg", beside_each)
        .valued("-r --recipient -u")
        .flags("-a --armor --batch --yes")
        .when("-c --symmetric -e --encrypt -s --sign -b --detach-sign --clearsign")
        .or_opaque()
        .unless("-o --output -d --decrypt --verify -k -K --list-keys --list-secret-keys --export")
        .output("-o --output"),
    custom("ssh-keygen", |call| write_each(Kind::File, call.options.value("-f")))
        .valued("-f -t -b -C -N -P -F")
        .flags("-q")
        .unless("-l -y -e -F"),
    // macOS
    custom("sips", sips).any_option(),
    writes("plutil", Operands)
        .valued("-convert -create -insert -replace -remove -type -string -integer -float -bool -date -data -xml -json")
        .flags("-p -lint -r -s -append -array -dictionary")
        .when("-convert -create -insert -replace -remove")
        .unless("-o")
        .output("-o"),
    custom("textutil", textutil)
        .valued("-convert -cat -format -encoding -font -fontsize -title")
        .flags("-info")
        .when("-convert -cat")
        .unless("-stdout -output")
        .output("-output"),
];

const IMAGE_SETTINGS: &str = "-resize -format -quality -crop -density -size -rotate -background";

const PDF_SETTINGS: &str =
    "-f -l -r -rx -ry -x -y -W -H -scale-to -scale-to-x -scale-to-y -jpegopt -enc -eol -opw -upw";

/// Writes files whose names begin with `root`. With none, or `-`, the result is printed.
fn numbered(root: Option<TextRef>) -> Vec<Action> {
    write_each(
        Kind::File,
        root.filter(|root| *root != "-")
            .map(|root| root + Hole::InName),
    )
}

fn stem(file: TextRef<'_>) -> TextRef<'_> {
    file.after_last("/")
        .strip_suffix(".pdf")
        .unwrap_or(file.after_last("/"))
}

/// Returns what `pdftotext` writes. With no second operand, the text lies beside the document.
fn pdf_to_text(call: &Invocation) -> Vec<Action> {
    match call.options.operands[..] {
        [document] => numbered(Some(document.strip_suffix(".pdf").unwrap_or(document))),
        [_, text] => write_each(Kind::File, [text]),
        _ => Vec::new(),
    }
}

/// Makes a name unknown from its page number on, as in `page%d.png`.
fn with_page_numbers(name: TextRef) -> Text {
    name.split_once("%")
        .map_or(name.into(), |(start, _)| start + Hole::InName)
}

/// Writes a file beside each input, with the input's name and one more extension.
fn beside_each(call: &Invocation) -> Vec<Action> {
    let inputs = call.options.operands.iter();
    write_each(Kind::File, inputs.map(|input| *input + "." + Hole::InName))
}

/// Returns the file that an output names, or `None` for a stream, such as `info:`, `png:-` or
/// `pipe:1`. A format may come before a file.
fn output_file(word: TextRef<'_>) -> Option<TextRef<'_>> {
    match word.split_once(":") {
        Some((drive, _)) if drive.len() == 1 || drive.has_separator() => Some(word),
        Some((_, file)) => (file.contains(".") && !file.starts_with("//")).then_some(file),
        None => Some(word),
    }
}

/// Returns what ImageMagick writes, which is its last argument.
fn image_magick(call: &Invocation) -> Vec<Action> {
    match call.args {
        [tool, ..] if lists("identify mogrify", tool) => vec![Action::Run(owned(call.args))],
        [_, .., last] if !last.starts_with("-") => write_each(Kind::File, output_file(*last)),
        _ => Vec::new(),
    }
}

/// Returns what `ffmpeg` writes. Nearly every option takes a value, and each word that is left over
/// is an output.
fn ffmpeg(call: &Invocation) -> Vec<Action> {
    const FLAGS: &str = "-y -n -an -vn -sn -dn -re -shortest -copyts -bitexact -stats -nostats \
        -nostdin -hide_banner -version -formats -codecs -encoders -decoders -filters";
    const SETTINGS: &str = "-i -f -v -loglevel -ss -t -to -map -c -codec -vcodec -acodec -b -q -r \
        -s -ar -ac -crf -preset -pix_fmt -frames -vframes -threads";
    let mut actions = Vec::new();
    let mut words = call.args.iter().copied().peekable();
    while let Some(word) = words.next() {
        if word == "-" || !word.starts_with("-") {
            actions.extend(write_each(Kind::File, output_file(word)));
        } else if lists(SETTINGS, word.before_first(":")) {
            // A stream may follow the name: `-c:v`.
            words.next();
        } else if !lists(FLAGS, word) {
            words.next_if(|next| !next.starts_with("-"));
            actions.push(Action::Opaque);
        }
    }
    actions
}

#[rustfmt::skip]
const SIPS: Row = writes("sips", Operands)
    .valued("-g --getProperty -s --setProperty -d --deleteProperty -e --embedProfile -m --matchTo -r --rotate -f \
        --flip -c --cropToHeightWidth --cropOffset -p --padToHeightWidth --padColor -z --resampleHeightWidth -Z \
        --resampleHeightWidthMax --resampleWidth --resampleHeight")
    .flags("--oneLine --verify")
    .when("-s --setProperty -d --deleteProperty -e --embedProfile -m --matchTo -r --rotate -f --flip -c \
        --cropToHeightWidth -p --padToHeightWidth -z --resampleHeightWidth -Z --resampleHeightWidthMax --resampleWidth \
        --resampleHeight -i --addIcon")
    .unless("-o --out")
    .output("-o --out -x --extractProfile");

/// Applies the row for `sips`. Some options take two values, of which the row needs to see one.
fn sips(call: &Invocation) -> Vec<Action> {
    const TAKE_TWO: &str = "-s --setProperty -c --cropToHeightWidth --cropOffset -p \
        --padToHeightWidth -z --resampleHeightWidth";
    let mut args = Vec::new();
    let mut words = call.args.iter().copied();
    while let Some(word) = words.next() {
        args.push(word);
        if lists(TAKE_TWO, word) {
            words.next();
        }
    }
    SIPS.apply(call.name, &args, call.surroundings)
}

/// Returns what `textutil` writes. A converted file lies beside its original, and joined ones in
/// the working folder.
fn textutil(call: &Invocation) -> Vec<Action> {
    if call.options.has("-cat") {
        return vec![write_below(HERE)];
    }
    let inputs = call.options.operands.iter();
    write_each(Kind::File, inputs.map(|input| input.sibling(Hole::InName)))
}
