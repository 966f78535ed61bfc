//! Draws the rows and the stretch of time that are on screen.

use std::collections::VecDeque;

use egui::{Align2, Label, Mesh, Painter, Pos2, Rect, Response, Shape, Stroke, Ui, pos2, vec2};
use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use super::history::{History, Row};
use crate::filter::Filter;
use crate::look;
use crate::source::{Choice, Mark, Source};

/// In points, as are the next two.
const TICK_WIDTH: f32 = 1.5;
const DIAMOND: f32 = 4.5;
/// How far from a mark a click still means it.
const SLACK: f32 = 6.0;

pub(super) struct Chart<'a> {
    pub(super) ui: &'a Ui,
    pub(super) source: &'a dyn Source,
    pub(super) filter: &'a Filter,
    pub(super) history: &'a History,
    pub(super) area: Rect,
    pub(super) painter: Painter,
    pub(super) row_height: f32,
    /// In seconds, as is the width.
    pub(super) left: f64,
    pub(super) width: f64,
}

impl Chart<'_> {
    /// The stripes, the names and the axis of time.
    pub(super) fn backdrop(&self, names_from: f32, selected: Option<Entity>) {
        let (ui, visuals) = (self.ui, self.ui.visuals());
        (self.painter).rect_filled(self.area, 3.0, visuals.extreme_bg_color);
        let names = ui.painter_at(self.area.with_min_x(names_from).expand2(vec2(0.0, 2.0)));
        for (index, row) in self.history.rows.iter().enumerate() {
            let yellow = look::ink(ui, look::YELLOW);
            let stripe = visuals.panel_fill.gamma_multiply((index % 2) as f32 * 0.7);
            let (fill, ink) = match Some(row.entity) == selected {
                true => (yellow.gamma_multiply(0.1), yellow),
                false => (stripe, look::muted(ui)),
            };
            self.painter.rect_filled(self.stripe(index), 0.0, fill);
            let at = pos2(self.area.left() - 6.0, self.y_of(index));
            let name = names.text(at, Align2::RIGHT_CENTER, &row.name, look::SMALL, ink);
            // Another entity may have its id by now.
            if !self.source.world().contains(row.entity) {
                names.hline(name.x_range(), at.y, (1.0, ink));
            }
        }
        self.axis();
    }

    pub(super) fn remark(&self, text: &str) {
        let at = self.area.center_bottom() - vec2(0.0, 4.0);
        (self.painter).text(
            at,
            Align2::CENTER_BOTTOM,
            text,
            look::SMALL,
            look::muted(self.ui),
        );
    }

    /// Draws the marks, names the one under the pointer, and returns what a click chose.
    pub(super) fn show(&self, response: &Response, chain: &[Mark]) -> Option<Choice> {
        // A finger that has lifted hovers nowhere.
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let pointed_row = pointer.map(|at| ((at.y - self.area.top()) / self.row_height) as usize);
        let mut nearest: Option<(f32, Pos2, Mark)> = None;
        let mut offer = |row: usize, at: Pos2, mark: &Mark| {
            if let Some(pointer) = pointer.filter(|_| pointed_row == Some(row)) {
                let gap = (at.x - pointer.x).abs();
                if gap < nearest.as_ref().map_or(SLACK, |nearest| nearest.0) {
                    nearest = Some((gap, at, mark.clone()));
                }
            }
        };

        let (mut ticks, rows) = (Mesh::default(), &self.history.rows);
        // In whole pixels, or a tick would flicker between two widths as it moves.
        let ratio = self.ui.pixels_per_point();
        let size = vec2((TICK_WIDTH * ratio).round() / ratio, self.row_height - 4.0);
        let loop_steps = self.in_view(&self.history.loop_steps);
        for (index, row) in rows.iter().enumerate() {
            self.shade_unknown(index, row);
            for (list, strength) in [(&loop_steps, 0.6), (&self.in_view(&row.marks), 1.0)] {
                for &(x, mark) in list {
                    let at = pos2(x, self.y_of(index));
                    let colour = look::of_kind(self.ui, mark.kind).gamma_multiply(strength);
                    ticks.add_colored_rect(Rect::from_center_size(at, size), colour);
                    offer(index, at, mark);
                }
            }
        }
        self.painter.add(ticks);
        self.name_unknown();
        for (index, row) in rows.iter().enumerate() {
            let events = self.source.pending(row.entity).0.into_iter();
            let mut visits = self.source.next_visits(row.entity);
            visits.retain(|visit| visit.time != Time::NEVER);
            let pending = events.map(|due| due.mark).chain(visits);
            for mark in pending.filter(|mark| self.filter.shows(mark.kind)) {
                offer(index, self.diamond(index, &mark), &mark);
            }
        }
        self.chain(chain);

        let entity = rows.get(pointed_row?)?.entity;
        let Some((_, at, mark)) = nearest else {
            return response.clicked().then_some(Choice::Entity(entity));
        };
        (self.painter).circle_stroke(at, 6.0, (1.0, look::muted(self.ui)));
        let text = format!("{}, {}", self.source.describe(&mark), look::when(mark.time));
        egui::show_tooltip_at_pointer(&response.ctx, response.layer_id, response.id, |ui| {
            let is_short = text.len() < 60;
            let label = Label::new(text);
            ui.add(if is_short { label.extend() } else { label })
        });
        response.clicked().then_some(Choice::Event(mark))
    }

    fn x_of(&self, seconds: f64) -> f32 {
        let share = ((seconds - self.left) / self.width).clamp(-1.0, 2.0);
        self.area.left() + share as f32 * self.area.width()
    }

    fn y_of(&self, row: usize) -> f32 {
        self.area.top() + (row as f32 + 0.5) * self.row_height
    }

    fn stripe(&self, row: usize) -> Rect {
        let centre = pos2(self.area.center().x, self.y_of(row));
        Rect::from_center_size(centre, vec2(self.area.width(), self.row_height))
    }

    fn axis(&self) {
        let least = self.width * f64::from(55.0 / self.area.width());
        let decade = 10_f64.powf(least.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade);
        let step = steps.find(|&step| step >= least).unwrap_or(10.0 * decade);
        let digits = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let first = (self.left / step).ceil().max(0.0) as i64;
        for line in first..=((self.left + self.width) / step).floor() as i64 {
            let (seconds, faint) = (line as f64 * step, look::faint(self.ui));
            let x = self.x_of(seconds);
            (self.painter).vline(x, self.area.y_range(), (1.0, faint.gamma_multiply(0.7)));
            if x < self.area.right() - 15.0 {
                let (at, text) = (
                    pos2(x, self.area.bottom() + 2.0),
                    format!("{seconds:.digits$} s"),
                );
                let ink = look::muted(self.ui);
                (self.ui.painter()).text(at, Align2::CENTER_TOP, text, look::SMALL, ink);
            }
        }
        let now = self.x_of(self.source.state().now.as_secs_f64());
        let stroke = (1.0, self.ui.visuals().strong_text_color());
        self.painter.vline(now, self.area.y_range(), stroke);
    }

    /// The marks to draw, with their places: of those that would overlap, only the first.
    fn in_view<'m>(&self, marks: &'m VecDeque<Mark>) -> Vec<(f32, &'m Mark)> {
        let first_from = |seconds: f64| {
            let time = Time::from_secs_f64(seconds.max(0.0));
            marks.partition_point(|mark| mark.time < time)
        };
        // Slots are fixed in time, so that the choice holds still while the chart moves.
        let slot = self.width * f64::from(TICK_WIDTH / self.area.width());
        let (mut shown, mut index) = (Vec::new(), first_from(self.left));
        while let Some(mark) = marks.get(index) {
            let seconds = mark.time.as_secs_f64();
            if seconds > self.left + self.width {
                break;
            }
            index += 1;
            if self.filter.shows(mark.kind) {
                shown.push((self.x_of(seconds), mark));
                let end = ((seconds / slot).floor() + 1.0) * slot;
                if (marks.get(index)).is_some_and(|next| next.time.as_secs_f64() < end) {
                    index = index.max(first_from(end));
                }
            }
        }
        shown
    }

    /// What lies past the right edge is shown at it, faintly.
    fn diamond(&self, row: usize, mark: &Mark) -> Pos2 {
        let (x, edge) = (self.x_of(mark.time.as_secs_f64()), self.area.right() - 5.0);
        let strength = if x > edge { 0.45 } else { 1.0 };
        let colour = look::of_kind(self.ui, mark.kind).gamma_multiply(strength);
        let at = pos2(x.min(edge), self.y_of(row));
        let corners = [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)];
        let corners = corners.map(|(x, y)| at + vec2(x, y) * DIAMOND);
        (self.painter).add(Shape::closed_line(corners.into(), Stroke::new(1.3, colour)));
        at
    }

    /// An empty stretch must not pass for rest where the trace merely ends.
    fn shade_unknown(&self, index: usize, row: &Row) {
        let lost = (self.stripe(index)).with_max_x(self.x_of(row.known_from.as_secs_f64()));
        if row.known_from > Time::ZERO && lost.is_positive() {
            let shade = self.ui.visuals().panel_fill.gamma_multiply(0.85);
            self.painter.rect_filled(lost, 0.0, shade);
        }
    }

    fn name_unknown(&self) {
        let rows = self.history.rows.iter();
        let drawn_from = |row: &Row| row.marks.front().map_or(Time::NEVER, |mark| mark.time);
        let for_all = rows.map(|row| row.known_from.min(drawn_from(row))).min();
        let Some(time) = for_all.filter(|&time| time > Time::ZERO) else {
            return;
        };
        let lost = self
            .area
            .with_max_x(self.x_of(time.as_secs_f64()).min(self.area.right()));
        if lost.width() > 120.0 {
            let (text, ink) = ("older than the trace", look::muted(self.ui));
            (self.painter).text(lost.center(), Align2::CENTER_CENTER, text, look::SMALL, ink);
        }
    }

    /// Rings the selected event, and joins it to those of its causes that are on screen.
    fn chain(&self, marks: &[Mark]) {
        let position = |mark: &Mark| {
            let row = (self.history.rows.iter()).position(|row| row.entity == mark.entity)?;
            Some(pos2(self.x_of(mark.time.as_secs_f64()), self.y_of(row)))
        };
        let near = (marks.iter()).take_while(|it| it.time.as_secs_f64() >= self.left - self.width);
        let mut points: Vec<_> = near.filter_map(position).collect();
        points.dedup_by(|a, b| a.distance(*b) < 1.0);
        let ink = self.ui.visuals().strong_text_color();
        for pair in points.windows(2) {
            (self.painter).line_segment([pair[0], pair[1]], (1.2, ink.gamma_multiply(0.7)));
        }
        if let Some(at) = marks.first().and_then(position) {
            self.painter.circle_stroke(at, 7.0, (1.5, ink));
        }
    }
}
