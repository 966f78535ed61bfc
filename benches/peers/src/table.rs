use std::fmt::{self, Display};

/// A bound that a figure should keep. NaN keeps none.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// This or more.
    AtLeast(f64),
    /// This or less.
    AtMost(f64),
    /// More than this.
    Over(f64),
    /// Less than this.
    Under(f64),
}

impl Target {
    /// The bound in words, and whether `value` keeps it: `at least 5x` and `met`.
    pub fn judge(self, value: f64, show: fn(f64) -> String) -> [String; 2] {
        let (words, bound, met) = match self {
            Self::AtLeast(bound) => ("at least", bound, value >= bound),
            Self::AtMost(bound) => ("at most", bound, value <= bound),
            Self::Over(bound) => ("over", bound, value > bound),
            Self::Under(bound) => ("under", bound, value < bound),
        };
        let verdict = if met { "met" } else { "**missed**" };
        [format!("{words} {}", show(bound)), verdict.to_owned()]
    }
}

/// A Markdown table, padded so that it also reads well in a terminal.
///
/// A column with figures in it is aligned to the right, unless it is the first.
#[derive(Clone, Debug)]
pub struct Table {
    /// The headings come first.
    rows: Vec<Vec<String>>,
    notes: Vec<String>,
}

impl Table {
    /// An empty table with these headings.
    pub fn new(headings: impl IntoIterator<Item = impl Display>) -> Self {
        Self {
            rows: vec![cells(headings)],
            notes: Vec::new(),
        }
    }

    /// An empty table for [`Table::target`] to fill.
    pub fn targets() -> Self {
        Self::new(["measure", "measured", "target", "result"])
    }

    /// Adds a row.
    ///
    /// # Panics
    ///
    /// If it has not one cell for each heading.
    pub fn row(&mut self, row: impl IntoIterator<Item = impl Display>) {
        let row = cells(row);
        assert_eq!(row.len(), self.rows[0].len(), "cells in the row {row:?}");
        self.rows.push(row);
    }

    /// Adds a figure beside its target, marked met or missed, to a table from [`Table::targets`].
    pub fn target(
        &mut self,
        measure: impl Display,
        value: f64,
        target: Target,
        show: fn(f64) -> String,
    ) {
        let [bound, verdict] = target.judge(value, show);
        self.row([measure.to_string(), show(value), bound, verdict]);
    }

    /// Adds a paragraph below the table, unless it is there already.
    pub fn note(&mut self, note: impl Display) {
        let note = note.to_string();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Whether it has nothing but headings.
    pub fn is_empty(&self) -> bool {
        self.rows.len() == 1
    }

    fn width(&self, column: usize) -> usize {
        let widths = self.rows.iter().map(|row| row[column].chars().count());
        widths.fold(3, usize::max)
    }

    fn holds_figures(&self, column: usize) -> bool {
        let is_figure = |cell: &str| cell.starts_with(|first: char| first.is_ascii_digit());
        let mut cells = self.rows[1..].iter().map(|row| &row[column]);
        column > 0 && cells.any(|cell| is_figure(cell.trim_start_matches(['*', '-'])))
    }
}

fn cells(row: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    row.into_iter()
        .map(|cell| cell.to_string().replace('|', "\\|"))
        .collect()
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<(usize, bool)> = (0..self.rows[0].len())
            .map(|column| (self.width(column), self.holds_figures(column)))
            .collect();
        let rule: Vec<String> = columns
            .iter()
            .map(|&(width, right)| "-".repeat(width - 1) + if right { ":" } else { "-" })
            .collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (cell, &(width, right)) in row.iter().zip(&columns) {
                if right {
                    write!(f, "| {cell:>width$} ")?;
                } else {
                    write!(f, "| {cell:<width$} ")?;
                }
            }
            writeln!(f, "|")?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "\n{note}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::show;

    #[test]
    fn a_target_is_met_or_missed() {
        let mut table = Table::targets();
        table.target("a", 2.0, Target::AtLeast(2.0), show::times);
        table.target("b", 2.0, Target::Under(2.0), show::times);
        table.target("c", f64::NAN, Target::AtMost(2.0), show::number);
        let expected = "\
| measure | measured | target      | result     |
| ------- | -------: | ----------- | ---------- |
| a       |       2x | at least 2x | met        |
| b       |       2x | under 2x    | **missed** |
| c       |      NaN | at most 2   | **missed** |
";
        assert_eq!(table.to_string(), expected);
    }
}
