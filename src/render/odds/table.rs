//! Columns of text that line up in a terminal.

use unicode_width::UnicodeWidthStr;

const GAP: &str = "  ";
/// A cell that is wider than this pushes its own line along, and not the whole column.
const WIDEST: usize = 60;

#[derive(Clone)]
pub(super) struct Column {
    /// Its heading, and then its cells, all padded to one width.
    lines: Vec<String>,
    width: usize,
}

impl Column {
    pub(super) fn left(heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        Self::new(heading, cells, |cell, room| cell + &" ".repeat(room))
    }

    pub(super) fn right(heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        Self::new(heading, cells, |cell, room| " ".repeat(room) + &cell)
    }

    /// To the right, with the decimal points one below another.
    pub(super) fn decimal(heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        let ending =
            |cell: &str| cell.find(['.', '%', ' ', '/']).map_or(0, |at| cell[at..].width());
        let longest = cells.iter().map(|cell| ending(cell)).max().unwrap_or(0);
        Self::right(heading, cells.iter().map(|it| it.clone() + &" ".repeat(longest - ending(it))))
    }

    /// As `decimal`, if any of its cells holds something.
    pub(super) fn unless_empty(heading: &str, cells: Vec<Option<String>>) -> Option<Self> {
        let is_used = cells.iter().any(Option::is_some);
        is_used.then(|| Self::decimal(heading, cells.into_iter().map(Option::unwrap_or_default)))
    }

    fn new(
        heading: &str,
        cells: impl IntoIterator<Item = String>,
        pad: fn(String, usize) -> String,
    ) -> Self {
        let lines: Vec<_> = [heading.into()].into_iter().chain(cells).collect();
        let width = lines.iter().map(|line| line.width()).max().unwrap_or(0).min(WIDEST);
        let padded = |line: String| {
            let room = width.saturating_sub(line.width());
            pad(line, room)
        };
        Self { lines: lines.into_iter().map(padded).collect(), width }
    }
}

/// Of the columns, each with the gap before it.
fn width(columns: &[Column]) -> usize {
    columns.iter().map(|column| GAP.len() + column.width).sum()
}

/// The columns side by side, set in from the margin.
pub(super) fn table(columns: &[Column]) -> String {
    let mut text = String::new();
    for row in 0..columns.first().map_or(0, |first| first.lines.len()) {
        text.extend(columns.iter().flat_map(|column| [GAP, &column.lines[row]]));
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}

/// As many tables as it takes to fit the groups of columns in `room`, each starting with `key`.
pub(super) fn tables(key: &Column, groups: Vec<Vec<Column>>, room: usize) -> String {
    let mut tables: Vec<Vec<Column>> = Vec::new();
    for group in groups {
        match tables.last_mut().filter(|last| width(last) + width(&group) <= room) {
            Some(last) => last.extend(group),
            None => tables.push([key.clone()].into_iter().chain(group).collect()),
        }
    }
    tables.iter().map(|columns| table(columns)).collect::<Vec<_>>().join("\n")
}

/// A bar that is `share` of `room` columns long, to an eighth of a column.
fn bar(share: f64, room: usize) -> String {
    const ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share.clamp(0.0, 1.0) * (8 * room) as f64).round() as usize;
    "█".repeat(eighths / 8) + ENDS[eighths % 8]
}

/// Adds a column of bars, if there is room for them.
pub(super) fn add_bars(columns: &mut Vec<Column>, sizes: &[f64], room: usize) {
    const SHORTEST: usize = 6;
    const LONGEST: usize = 40;
    let room = room.saturating_sub(width(columns) + GAP.len() + 1).min(LONGEST);
    let greatest = sizes.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    if room >= SHORTEST && sizes.iter().all(|&size| size >= 0.0) {
        columns.push(Column::left("", sizes.iter().map(|size| bar(size / greatest, room))));
    }
}
