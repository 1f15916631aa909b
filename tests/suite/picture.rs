//! The README's pictures of the review screen. `UPDATE_EXPECT=1` draws them again.

use crate::pty::Pty;
use crate::shop::shop;
use expect_test::expect_file;
use std::fmt::Write;
use vt100::{Cell, Color};

const COLUMNS: u16 = 108;
const ROWS: u16 = 32;
const CELL_WIDTH: u16 = 9;
const CELL_HEIGHT: u16 = 19;
const BASELINE: u16 = 14;
const MARGIN: u16 = 12;

/// A terminal's colours.
struct Palette {
    text: &'static str,
    background: &'static str,
    /// The eight ANSI colours, from black to white in the usual order.
    colours: [&'static str; 8],
}

const DARK: Palette = Palette {
    text: "#d8dee4",
    background: "#14181e",
    colours: [
        "#000000", "#f0776c", "#62c073", "#d9b34c", "#6ea8f0", "#c792ea", "#56b9c9", "#ffffff",
    ],
};
const LIGHT: Palette = Palette {
    text: "#22272e",
    background: "#fafbfc",
    colours: [
        "#000000", "#c42b2b", "#1a7a37", "#8a6500", "#1560c4", "#8a3fc7", "#0f7482", "#ffffff",
    ],
};

#[test]
fn the_pictures_are_of_the_real_screen() {
    let stage = shop();
    let mut pty = Pty::drawn(&stage, "workgate review", (COLUMNS, ROWS));
    pty.keys("l ");
    expect_file!["../../docs/review-dark.svg"].assert_eq(&svg(&pty, &DARK));
    expect_file!["../../docs/review-light.svg"].assert_eq(&svg(&pty, &LIGHT));
}

/// Draws the terminal's screen as an SVG image.
fn svg(pty: &Pty, palette: &Palette) -> String {
    let width = COLUMNS * CELL_WIDTH + 2 * MARGIN;
    let height = ROWS * CELL_HEIGHT + 2 * MARGIN;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' font-size='15' \
         font-family='DejaVu Sans Mono, Menlo, Consolas, monospace' xml:space='preserve'>\n\
         <rect width='{width}' height='{height}' rx='8' fill='{}'/>\n",
        palette.background
    );
    for (row, cells) in (0..ROWS).zip(pty.cells()) {
        let mut x = MARGIN;
        let y = MARGIN + row * CELL_HEIGHT;
        for run in cells.chunk_by(|one, next| style(one) == style(next)) {
            let width = u16::try_from(run.len()).unwrap() * CELL_WIDTH;
            svg += &shapes(run, palette, [x, y, width]);
            x += width;
        }
    }
    svg + "</svg>\n"
}

/// Returns what decides how a cell is drawn: its colour, whether it is bold, dim and inverse, and
/// its stroke if it is part of a box.
fn style(cell: &Cell) -> (Color, [bool; 3], Option<&'static str>) {
    (
        cell.fgcolor(),
        [cell.bold(), cell.dim(), cell.inverse()],
        stroke(cell.contents()),
    )
}

/// Returns an SVG path within a cell for a character that draws boxes, as fonts leave gaps between
/// those.
fn stroke(character: &str) -> Option<&'static str> {
    Some(match character {
        "─" => "m0 9.5h9",
        "│" => "m4.5 0v19",
        "┃" => "m3.5 0v19m1 0v-19m1 0v19",
        "╭" => "m9 9.5q-4.5 0-4.5 4.5v5",
        "╮" => "m0 9.5q4.5 0 4.5 4.5v5",
        "╰" => "m9 9.5q-4.5 0-4.5-4.5v-5",
        "╯" => "m0 9.5q4.5 0 4.5-4.5v-5",
        _ => return None,
    })
}

/// Returns the SVG elements for a run of cells that have one style.
fn shapes(run: &[&Cell], palette: &Palette, [x, y, width]: [u16; 3]) -> String {
    let (colour, [is_bold, is_dim, is_inverse], stroke) = style(run[0]);
    let mut colour = match colour {
        Color::Idx(number) => palette.colours[usize::from(number)],
        _ => palette.text,
    };
    let opacity = if is_dim { " opacity='.55'" } else { "" };
    if let Some(stroke) = stroke {
        let stroke = stroke.replace("h9", &format!("h{width}"));
        let starts = (x..x + width).step_by(if stroke.contains('h') {
            usize::MAX
        } else {
            CELL_WIDTH.into()
        });
        let path = Vec::from_iter(starts.map(|x| format!("M{x} {y}{stroke}"))).concat();
        return format!("<path d='{path}' fill='none' stroke='{colour}'{opacity}/>\n");
    }

    let mut shapes = String::new();
    if is_inverse {
        writeln!(
            shapes,
            "<rect x='{x}' y='{y}' width='{width}' height='{CELL_HEIGHT}' fill='{colour}'/>"
        )
        .unwrap();
        colour = palette.background;
    }

    let text = String::from_iter(run.iter().map(|cell| {
        if cell.has_contents() {
            cell.contents()
        } else {
            " "
        }
    }));
    let indent = text.len() - text.trim_start().len();
    let text = text.trim();
    if !text.is_empty() {
        let [indent, length] =
            [indent, text.chars().count()].map(|cells| u16::try_from(cells).unwrap() * CELL_WIDTH);
        let weight = if is_bold { " font-weight='bold'" } else { "" };
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        let (x, y) = (x + indent, y + BASELINE);
        writeln!(shapes, "<text x='{x}' y='{y}' textLength='{length}' fill='{colour}'{weight}{opacity}>{text}</text>").unwrap();
    }
    shapes
}
