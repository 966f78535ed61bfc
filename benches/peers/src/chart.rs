use std::ops::Range;

use anyhow::Result;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::Axis;

const SIZE: (u32, u32) = (860, 460);
const LABEL_HEIGHT: i32 = 17;
pub(crate) const INK: RGBColor = RGBColor(0x1f, 0x23, 0x28);
pub(crate) const GREY: RGBColor = RGBColor(0x65, 0x6d, 0x76);
const GRID: RGBColor = RGBColor(0xe4, 0xe8, 0xec);
pub(crate) const COLOURS: [RGBColor; 9] = [
    RGBColor(0x09, 0x69, 0xda),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x87, 0x62),
    RGBColor(0x82, 0x50, 0xdf),
    RGBColor(0xbf, 0x39, 0x89),
    RGBColor(0x9a, 0x67, 0x00),
    RGBColor(0x1b, 0x8a, 0xa6),
    RGBColor(0xa4, 0x0e, 0x26),
    RGBColor(0x24, 0x29, 0x2f),
];

/// What [`crate::Suite::chart`] can draw.
pub trait Picture {
    /// Stands above the picture.
    fn title(&self) -> &str;

    /// Draws all but the title.
    fn draw(&self, page: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<()>;
}

/// It has a white ground of its own, so that it reads on a dark page too.
pub(crate) fn to_svg(picture: &impl Picture) -> Result<String> {
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let heading = ("sans-serif", 21, FontStyle::Bold).into_font().color(&INK);
    page.draw_text(picture.title(), &heading, (20, 18))?;
    picture.draw(&page)?;
    page.present()?;
    drop(page);
    Ok(svg)
}

/// A line chart.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    name: String,
    points: Vec<(f64, f64)>,
    colour: RGBColor,
}

impl Line {
    fn is_guide(&self) -> bool {
        self.colour == GREY
    }
}

impl Chart {
    /// A chart with no lines yet.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            x,
            y,
            lines: Vec::new(),
        }
    }

    /// Adds measured points, from left to right. The first line is the boldest.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let earlier = self.lines.iter().filter(|line| !line.is_guide()).count();
        self.with(name, points, COLOURS[earlier % COLOURS.len()])
    }

    /// Adds a dashed grey line, for a target, a limit or theory.
    pub fn guide(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, points, GREY)
    }

    fn with(
        mut self,
        name: &str,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: RGBColor,
    ) -> Self {
        let points = points
            .into_iter()
            .filter(|&(x, y)| self.x.can_place(x) && self.y.can_place(y))
            .collect();
        self.lines.push(Line {
            name: name.to_owned(),
            points,
            colour,
        });
        self
    }
}

impl Picture for Chart {
    fn title(&self) -> &str {
        &self.title
    }

    fn draw(&self, page: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<()> {
        let points = || self.lines.iter().flat_map(|line| &line.points);
        let longest = self.lines.iter().map(|line| line.name.chars().count());
        let mut plot = ChartBuilder::on(page)
            .margin(14)
            .margin_top(58)
            .margin_right(48 + 7 * longest.max().unwrap_or(0) as u32)
            .x_label_area_size(48)
            .y_label_area_size(84)
            .build_cartesian_2d(
                self.x.fitted(points().map(|point| point.0)),
                self.y.fitted(points().map(|point| point.1)),
            )?;
        plot.configure_mesh()
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(font(GREY))
            .axis_desc_style(font(INK))
            .x_desc(&self.x.title)
            .y_desc(&self.y.title)
            .draw()?;

        let mut ends = Vec::new();
        for line in self.lines.iter().rev() {
            let points = line.points.iter().copied();
            if line.is_guide() {
                plot.draw_series(DashedLineSeries::new(points, 6, 4, GREY.stroke_width(2)))?;
            } else {
                let width = if line.colour == COLOURS[0] { 4 } else { 2 };
                let style = line.colour.stroke_width(width);
                plot.draw_series(LineSeries::new(points.clone(), style))?;
                let dot = |point| Circle::new(point, width + 1, line.colour.filled());
                plot.draw_series(points.map(dot))?;
            }
            ends.extend((line.points.last()).map(|end| (plot.backend_coord(end).1, line)));
        }

        ends.sort_by_key(|&(level, _)| level);
        let (across, down) = plot.plotting_area().get_pixel_range();
        let levels = spaced(ends.iter().map(|&(level, _)| level).collect(), down);
        for ((_, line), level) in ends.into_iter().zip(levels) {
            let style = font(line.colour).pos(Pos::new(HPos::Left, VPos::Center));
            page.draw_text(&line.name, &style, (across.end + 14, level))?;
        }
        Ok(())
    }
}

/// Moves ascending levels apart, as far up as down, until names that stand at them do not overlap.
fn spaced(levels: Vec<i32>, room: Range<i32>) -> Vec<i32> {
    let (mut down, mut up) = (levels.clone(), levels);
    let count = down.len();
    for index in 1..count {
        down[index] = down[index].max(down[index - 1] + LABEL_HEIGHT);
        up[count - 1 - index] = up[count - 1 - index].min(up[count - index] - LABEL_HEIGHT);
    }
    let place = |index: usize| {
        let highest = room.start + LABEL_HEIGHT * index as i32;
        let lowest = room.end - LABEL_HEIGHT * (count - 1 - index) as i32;
        down[index].midpoint(up[index]).max(highest).min(lowest)
    };
    (0..count).map(place).collect()
}

pub(crate) fn font(colour: RGBColor) -> TextStyle<'static> {
    ("sans-serif", 16).into_font().color(&colour)
}
