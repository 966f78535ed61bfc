//! Reports as aligned text.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets::NOTHING};

use super::columns::{Row, decimals, rows};
use super::{Interval, Replications, Report};

/// A figure and its heading.
type Column = (&'static str, &'static str);

const FLOW: &[Column] = &[
    ("served", "served"),
    ("lost", "lost"),
    ("throughput", "throughput"),
    ("utilisation", "utilisation"),
    ("queue", "queue"),
    ("present", "present"),
    ("wait_mean", "wait"),
    ("wait_p95", "wait p95"),
    ("stay_mean", "stay"),
    ("stay_p95", "stay p95"),
];
/// An interval is twice as wide as a figure, so the same columns take two tables.
const FLOW_INTERVALS: [&[Column]; 2] = [FLOW.split_at(5).0, FLOW.split_at(5).1];
/// Shown only where they are not all zero.
const MISHAPS: &[Column] = &[
    ("full", "full"),
    ("balked", "balked"),
    ("reneged", "reneged"),
    ("evicted", "evicted"),
    ("withdrawn", "withdrawn"),
    ("interruptions", "interruptions"),
    ("breakdowns", "breakdowns"),
    ("down", "share down"),
    ("blocked", "blocked"),
];
const STOCKS: &[Column] = &[
    ("level", "mean level"),
    ("level_now", "last level"),
    ("puts", "puts"),
    ("takes", "takes"),
    ("timeouts", "timeouts"),
    ("put_wait_mean", "wait to put"),
    ("take_wait_mean", "wait to take"),
];

/// What a cell holds.
trait Figure: Copy {
    fn text(self, figure: &str) -> String;
    fn is_zero(self) -> bool;
}

impl Figure for f64 {
    fn text(self, figure: &str) -> String {
        let measured = matches!(
            figure,
            "throughput" | "utilisation" | "queue" | "present" | "down" | "blocked"
        ) || figure.contains('_')
            || self.fract() != 0.0;
        format!("{self:.*}", if measured { decimals(self, 4) } else { 0 })
    }

    fn is_zero(self) -> bool {
        self == 0.0
    }
}

impl Figure for Interval {
    fn text(self, _: &str) -> String {
        self.to_string()
    }

    fn is_zero(self) -> bool {
        self.mean == 0.0
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |seconds: f64| (seconds * 1e3).round() / 1e3;
        write!(f, "From {} s to {} s", short(self.from), short(self.to))?;
        write_tables(f, &rows(self), &[FLOW])
    }
}

impl fmt::Display for Replications {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, percent) = (self.reports().len(), (self.level * 1e8).round() / 1e6);
        write!(
            f,
            "{count} replications, with {percent}% confidence intervals"
        )?;
        write_tables(f, &self.rows(), &FLOW_INTERVALS)
    }
}

fn write_tables<T: Figure>(
    f: &mut fmt::Formatter<'_>,
    rows: &[Row<'_, T>],
    flow: &[&[Column]],
) -> fmt::Result {
    let (stocks, others): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| row.subject.sort == "stock");
    // A class that has a station to itself would only repeat the station's row.
    let is_alone = |row: &Row<'_, T>| {
        let peers = others
            .iter()
            .filter(|other| other.subject.name == row.subject.name);
        !row.subject.class.is_empty() && peers.count() == 2
    };
    // Nobody leaves a closed network.
    let is_idle = |row: &Row<'_, T>| {
        row.subject.sort == "network"
            && !row.subject.class.is_empty()
            && !shows(row, ("served", ""))
            && !shows(row, ("lost", ""))
    };
    let shown: Vec<_> = others
        .iter()
        .copied()
        .filter(|row| !is_alone(row) && !is_idle(row))
        .collect();
    for columns in flow {
        write_table(f, "station", &shown, columns)?;
    }
    let mishaps = MISHAPS
        .iter()
        .copied()
        .filter(|&column| shown.iter().any(|row| shows(row, column)));
    let mishaps: Vec<_> = mishaps.collect();
    let troubled = shown
        .iter()
        .copied()
        .filter(|row| mishaps.iter().any(|&column| shows(row, column)));
    write_table(f, "station", &troubled.collect::<Vec<_>>(), &mishaps)?;
    write_table(f, "stock", &stocks, STOCKS)
}

fn shows<T: Figure>(row: &Row<'_, T>, (figure, _): Column) -> bool {
    row.get(figure).is_some_and(|value| !value.is_zero())
}

fn write_table<T: Figure>(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    rows: &[&Row<'_, T>],
    columns: &[Column],
) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    let headings = [title]
        .into_iter()
        .chain(columns.iter().map(|column| column.1));
    let mut table = Table::new();
    table
        .load_style(NOTHING)
        .set_header(headings.collect::<Vec<_>>());
    for row in rows {
        let cells = columns.iter().map(|(figure, _)| {
            row.get(figure)
                .map_or_else(|| "-".to_owned(), |value| value.text(figure))
        });
        table.add_row([label(row)].into_iter().chain(cells).collect::<Vec<_>>());
    }
    for column in table.column_iter_mut() {
        if column.index == 0 {
            column.set_padding((0, 0));
        } else {
            column
                .set_padding((2, 0))
                .set_cell_alignment(CellAlignment::Right);
        }
    }
    write!(f, "\n\n{table}")
}

fn label<T>(row: &Row<'_, T>) -> String {
    let label = match (row.subject.name, row.subject.class) {
        ("", "") => "(network)".to_owned(),
        (name, "") => name.to_owned(),
        (_, class) => format!("  {class}"),
    };
    // A line break or an escape code in a name must not disturb the table or the terminal.
    label.replace(char::is_control, "\u{fffd}")
}
