use anyhow::Result;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::chart::{COLOURS, GREY, INK, Picture, font};
use crate::{Table, show};

/// A contender is level with the fastest if it takes at most so many times as long.
const LEVEL: f64 = 1.15;
const CELL: (i32, i32) = (126, 80);
const CORNER: (i32, i32) = (96, 84);

/// A grid of the times of `N` contenders, in which each cell has the colour of its fastest.
#[derive(Clone, Debug)]
pub struct Map<const N: usize> {
    title: String,
    contenders: [&'static str; N],
    axes: (&'static str, &'static str),
    columns: Vec<String>,
    rows: Vec<(String, Vec<[f64; N]>)>,
}

impl<const N: usize> Map<N> {
    /// A map with no rows yet. `axes` says what the columns and the rows stand for.
    pub fn new(
        title: String,
        contenders: [&'static str; N],
        axes: (&'static str, &'static str),
        columns: impl IntoIterator<Item = String>,
    ) -> Self {
        Self {
            title,
            contenders,
            axes,
            columns: columns.into_iter().collect(),
            rows: Vec::new(),
        }
    }

    /// Adds a row below the others, with a cell for each column.
    pub fn row(&mut self, name: String, cells: Vec<[f64; N]>) {
        self.rows.push((name, cells));
    }

    /// The same figures, with a row for each contender.
    pub fn table(&self) -> Table {
        let headings = [self.axes.1, "loop"].map(String::from);
        let mut table = Table::new(headings.iter().chain(&self.columns));
        for (name, cells) in &self.rows {
            for (index, contender) in self.contenders.into_iter().enumerate() {
                let times = cells.iter().map(|cell| show::duration(cell[index]));
                table.row([name.clone(), contender.into()].into_iter().chain(times));
            }
        }
        table
    }

    fn draw_cell(&self, cell: &DrawingArea<SVGBackend<'_>, Shift>, times: [f64; N]) -> Result<()> {
        let best = times.into_iter().fold(f64::INFINITY, f64::min);
        let leaders: Vec<usize> = (0..N).filter(|&it| times[it] <= best * LEVEL).collect();
        match leaders[..] {
            [winner] => cell.fill(&COLOURS[winner].mix(0.18))?,
            _ => cell.fill(&GREY.mix(0.08))?,
        }
        for (index, name) in self.contenders.into_iter().enumerate() {
            let style = match leaders.contains(&index) {
                true => (("sans-serif", 16, FontStyle::Bold).into_font()).color(&COLOURS[index]),
                false => font(GREY),
            };
            let level = 20 + 18 * index as i32;
            let at = |side: HPos| style.pos(Pos::new(side, VPos::Center));
            cell.draw_text(name, &at(HPos::Left), (8, level))?;
            cell.draw_text(
                &show::duration(times[index]),
                &at(HPos::Right),
                (CELL.0 - 12, level),
            )?;
        }
        Ok(())
    }
}

impl<const N: usize> Picture for Map<N> {
    fn draw(&self, page: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<()> {
        let centred = |colour: RGBColor| font(colour).pos(Pos::new(HPos::Center, VPos::Center));
        let bottom = CORNER.1 + CELL.1 * self.rows.len() as i32;
        page.draw_text(self.axes.1, &font(INK), (14, CORNER.1 - 22))?;
        let middle = CORNER.0 + CELL.0 * self.columns.len() as i32 / 2;
        page.draw_text(self.axes.0, &centred(INK), (middle, bottom + 38))?;
        for (left, name) in (CORNER.0..).step_by(CELL.0 as usize).zip(&self.columns) {
            page.draw_text(name, &centred(INK), (left + CELL.0 / 2, bottom + 12))?;
        }
        for (top, (name, cells)) in (CORNER.1..).step_by(CELL.1 as usize).zip(&self.rows) {
            page.draw_text(name, &centred(INK), (CORNER.0 / 2 + 6, top + CELL.1 / 2))?;
            for (left, &times) in (CORNER.0..).step_by(CELL.0 as usize).zip(cells) {
                let cell = page.clone().shrink((left, top), (CELL.0 - 4, CELL.1 - 4));
                self.draw_cell(&cell, times)?;
            }
        }
        Ok(())
    }

    fn title(&self) -> &str {
        &self.title
    }
}
