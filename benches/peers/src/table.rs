use std::fmt::{self, Display};

use comfy_table::{CellAlignment, ContentLineStyle, TableStyle};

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
        let right: Vec<bool> = (0..self.rows[0].len())
            .map(|column| self.holds_figures(column))
            .collect();
        // A row like any other, since comfy-table's own rule cannot say how to align.
        let rule = cells(right.iter().map(|&right| if right { "--:" } else { "---" }));
        let mut table = comfy_table::Table::new();
        table.load_style(TableStyle::new().content_lines(ContentLineStyle::new('|', '|', '|')));
        table.add_rows([&self.rows[0], &rule].into_iter().chain(&self.rows[1..]));
        for column in table.column_iter_mut().filter(|column| right[column.index]) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        writeln!(f, "{table}")?;
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "\n{note}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_padded_and_figures_stand_to_the_right() {
        let mut table = Table::new(["name", "ratio"]);
        table.row(["a|b", "2x"]);
        let expected = "\
| name | ratio |
| ---  |   --: |
| a\\|b |    2x |
";
        assert_eq!(table.to_string(), expected);
    }
}
