//! Reports as CSV and JSON.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::columns::{FIGURES, Row, rows};
use super::{Replications, Report};

/// Raised if a field ever changes its meaning or goes. New fields do not raise it.
const JSON_VERSION: u32 = 1;

impl Report {
    /// A header and one row for each station, class, stock and the whole network. A figure that
    /// does not apply is empty.
    ///
    /// A name that a spreadsheet would run as a formula gets an apostrophe in front.
    pub fn to_csv(&self) -> String {
        figures_csv(&rows(self), &[""], |value| [value])
    }

    /// A header and one row for each of [`records`](Self::records), with names guarded as in
    /// [`to_csv`](Self::to_csv).
    pub fn records_to_csv(&self) -> String {
        let header = [
            "client", "class", "station", "arrived", "waited", "departed", "outcome",
        ];
        let rows = self.records.iter().map(|it| {
            let [arrived, waited, departed] =
                [it.arrived, it.waited, it.departed].map(|time| time.to_string());
            let (client, outcome) = (it.client.to_string(), it.outcome.to_string());
            vec![
                client,
                text(&it.class),
                text(&it.station),
                arrived,
                waited,
                departed,
                outcome,
            ]
        });
        csv(header.map(str::to_owned).into(), rows)
    }

    /// The whole report, under the names of its fields, with a `version`.
    pub fn to_json(&self) -> String {
        versioned(self)
    }
}

impl Replications {
    /// As [`Report::to_csv`], with each figure's mean followed by a column for its half-width.
    pub fn to_csv(&self) -> String {
        figures_csv(&self.rows(), &["", "_half_width"], |it| {
            [it.mean, it.half_width]
        })
    }

    /// The `confidence`, the `intervals` of each row of the CSV, and all the `reports`.
    pub fn to_json(&self) -> String {
        let intervals = self.rows().into_iter().map(|Row { subject, figures }| {
            let named = FIGURES.into_iter().zip(figures);
            let figures: BTreeMap<_, _> = named.filter_map(|(name, it)| Some((name, it?))).collect();
            json!({ "sort": subject.sort, "name": subject.name, "class": subject.class, "figures": figures })
        });
        let intervals: Vec<_> = intervals.collect();
        versioned(
            &json!({ "confidence": self.level, "intervals": intervals, "reports": self.reports() }),
        )
    }
}

fn versioned(content: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        content: T,
    }
    serde_json::to_string_pretty(&Versioned {
        version: JSON_VERSION,
        content,
    })
    .expect("a report holds only numbers and text")
}

/// Each figure takes one column for each of `suffixes`.
fn figures_csv<T: Copy, const N: usize>(
    rows: &[Row<'_, T>],
    suffixes: &[&str; N],
    values: fn(T) -> [f64; N],
) -> String {
    let figures = FIGURES
        .iter()
        .flat_map(|figure| suffixes.map(|suffix| format!("{figure}{suffix}")));
    let header = ["sort", "name", "class"]
        .map(str::to_owned)
        .into_iter()
        .chain(figures);
    let rows = rows.iter().map(|Row { subject, figures }| {
        let cells = figures.iter().flat_map(|figure| match *figure {
            Some(figure) => values(figure).map(|value| value.to_string()),
            None => [const { String::new() }; N],
        });
        [subject.sort, subject.name, subject.class]
            .map(text)
            .into_iter()
            .chain(cells)
            .collect()
    });
    csv(header.collect(), rows)
}

fn csv(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [header].into_iter().chain(rows) {
        writer
            .write_record(row)
            .expect("all rows are as long as the header");
    }
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("every cell is text")
}

/// Keeps a spreadsheet from running a name as a formula, also one that it finds behind spaces.
fn text(name: &str) -> String {
    let is_formula =
        name.starts_with(['\t', '\r', '\n']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{name}", if is_formula { "'" } else { "" })
}
