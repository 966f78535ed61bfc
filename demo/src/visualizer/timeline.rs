//! One row for each entity: a tick for each past event or visit, and a diamond for each that is pending.

use std::ops::Range;

use hecs_desk::hecs::Entity;
use hecs_desk::{Span, Time};

use super::history::{History, Row};
use super::inspector::{Causes, name, when};
use super::probe::{Mark, Probe, SWEEP_RATE};
use super::rows::Rows;
use crate::egui::{
    self, Align2, Color32, FontId, Painter, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, pos2,
    vec2,
};
use crate::paint::palette;
use crate::theme;

const ROW_HEIGHT: f32 = 13.0;
const LABEL_WIDTH: f32 = 92.0;
const AXIS_HEIGHT: f32 = 15.0;
const BAR_WIDTH: f32 = 8.0;
/// Seconds across, at first.
const WIDTH: f64 = 4.0;
/// The share of the width that lies in the future, at first.
const FUTURE: f64 = 0.2;
const MOST_SWEEPS: usize = 64;

pub(super) enum Choice {
    Row(Entity),
    Event(Mark),
}

pub(super) struct Timeline {
    rows: Rows,
    first_row: f32,
    /// Seconds from the left edge to the right, and from now to the right edge.
    width: f64,
    ahead: f64,
    history: History,
    /// The latest stretches of time under the continuous loop. The last may still be growing.
    sweeps: Vec<Range<Time>>,
    is_sweeping: bool,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            rows: Rows::default(),
            first_row: 0.0,
            width: WIDTH,
            ahead: WIDTH * FUTURE,
            history: History::default(),
            sweeps: Vec::new(),
            is_sweeping: false,
        }
    }
}

/// The rows and the stretch of time that are on screen.
struct Chart {
    area: Rect,
    painter: Painter,
    entities: Vec<Entity>,
    left: f64,
    width: f64,
}

impl Timeline {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        probe: &dyn Probe,
        selected: Option<Entity>,
        causes: Option<&Causes>,
    ) -> Option<Choice> {
        self.header(ui);
        let (whole, response) =
            ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let area = Rect::from_min_max(
            whole.min + vec2(LABEL_WIDTH, 0.0),
            whole.max - vec2(BAR_WIDTH + 3.0, AXIS_HEIGHT),
        );
        if !area.is_positive() {
            return None;
        }
        self.navigate(ui, &response, area);

        let now = probe.now();
        let left = now.as_secs_f64() + self.ahead - self.width;
        self.rows.refresh(probe, Time::from_secs_f64(left));
        let room = (area.height() / ROW_HEIGHT) as usize;
        self.scroll_bar(ui, area, room);
        // The selected entity is pinned to the top.
        let listed = self
            .rows
            .entities
            .iter()
            .copied()
            .skip(self.first_row as usize);
        let entities = selected
            .into_iter()
            .chain(listed.filter(|&entity| Some(entity) != selected));
        let chart = Chart {
            area,
            painter: ui.painter_at(area),
            entities: entities.take(room).collect(),
            left,
            width: self.width,
        };

        chart.backdrop(ui.painter(), probe, selected);
        self.note_sweep(probe.is_sweeping(), now);
        for sweep in &self.sweeps {
            chart.sweeps(sweep.start, sweep.end);
        }
        let marks = chart.marks(probe, self.history.follow(probe, &chart.entities));
        if let Some(causes) = causes {
            chart.chain(&causes.marks);
        }
        chart.choose(&response, probe, &marks)
    }

    fn note_sweep(&mut self, is_sweeping: bool, now: Time) {
        // Time may have gone back.
        self.sweeps.retain(|sweep| sweep.start <= now);
        let goes_on = std::mem::replace(&mut self.is_sweeping, is_sweeping) && is_sweeping;
        match self.sweeps.last_mut() {
            Some(last) if goes_on || last.end > now => last.end = now,
            _ if is_sweeping => self.sweeps.push(now..now),
            _ => {}
        }
        if self.sweeps.len() > MOST_SWEEPS {
            self.sweeps.remove(0);
        }
    }

    fn header(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.label(theme::title("Timeline"));
            ui.label(theme::note(
                "a tick is a past event or visit, a diamond is pending; the colour is its kind",
            ));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if (self.width, self.ahead) != (WIDTH, WIDTH * FUTURE)
                    && ui.small_button("reset zoom").clicked()
                {
                    (self.width, self.ahead) = (WIDTH, WIDTH * FUTURE);
                }
                ui.checkbox(&mut self.rows.all, "rows at rest too");
            });
        });
    }

    /// The wheel zooms about the pointer, or scrolls the rows from over their names. A drag pans both ways.
    fn navigate(&mut self, ui: &Ui, response: &Response, area: Rect) {
        let drag = response.drag_delta();
        self.ahead -= f64::from(drag.x / area.width()) * self.width;
        self.first_row -= drag.y / ROW_HEIGHT;
        let Some(pointer) = response.hover_pos() else {
            return;
        };
        let wheel = ui.input(|input| input.raw_scroll_delta.y);
        if pointer.x < area.left() {
            self.first_row -= wheel / ROW_HEIGHT;
        } else if wheel != 0.0 {
            let width = (self.width / theme::zoom(wheel)).clamp(1e-3, 3_600.0);
            self.ahead +=
                f64::from((area.right() - pointer.x) / area.width()) * (width - self.width);
            self.width = width;
        }
    }

    fn scroll_bar(&mut self, ui: &Ui, area: Rect, room: usize) {
        let count = self.rows.entities.len() as f32;
        // One more than fits, since the pinned row may take a place.
        let last = if count < room as f32 {
            0.0
        } else {
            count - room as f32 + 1.0
        };
        let track = Rect::from_x_y_ranges(
            area.right() + 3.0..=area.right() + 3.0 + BAR_WIDTH,
            area.y_range(),
        );
        let response = ui.interact(track, ui.id().with("rows"), Sense::drag());
        if let Some(pointer) = response.interact_pointer_pos() {
            self.first_row = (pointer.y - track.top()) / track.height() * last;
        }
        self.first_row = self.first_row.clamp(0.0, last);
        if last > 0.0 {
            let length = (track.height() * room as f32 / (count + 1.0)).max(14.0);
            let top = track.top() + (track.height() - length) * self.first_row / last;
            ui.painter().rect_filled(
                Rect::from_x_y_ranges(track.x_range(), top..=top + length),
                4.0,
                palette::FAINT,
            );
        }
    }
}

impl Chart {
    fn x_of(&self, seconds: f64) -> f32 {
        self.area.left()
            + ((seconds - self.left) / self.width).clamp(-1.0, 2.0) as f32 * self.area.width()
    }

    fn y_of(&self, row: usize) -> f32 {
        self.area.top() + (row as f32 + 0.5) * ROW_HEIGHT
    }

    fn row_of(&self, entity: Entity) -> Option<usize> {
        self.entities.iter().position(|&listed| listed == entity)
    }

    fn position(&self, mark: &Mark) -> Option<Pos2> {
        let row = self.row_of(mark.entity)?;
        Some(pos2(self.x_of(mark.time.as_secs_f64()), self.y_of(row)))
    }

    /// The stripes, the names and the axis of time.
    fn backdrop(&self, outside: &Painter, probe: &dyn Probe, selected: Option<Entity>) {
        let font = FontId::proportional(11.0);
        self.painter
            .rect_filled(self.area, 3.0, palette::BACKGROUND);
        for (row, &entity) in self.entities.iter().enumerate() {
            let y = self.y_of(row);
            let stripe = Rect::from_x_y_ranges(
                self.area.x_range(),
                y - ROW_HEIGHT / 2.0..=y + ROW_HEIGHT / 2.0,
            );
            let (fill, ink) = match Some(entity) == selected {
                true => (palette::YELLOW.gamma_multiply(0.1), palette::YELLOW),
                false => (
                    palette::SURFACE.gamma_multiply((row % 2) as f32 * 0.7),
                    palette::MUTED,
                ),
            };
            self.painter.rect_filled(stripe, 0.0, fill);
            outside.text(
                pos2(self.area.left() - 6.0, y),
                Align2::RIGHT_CENTER,
                probe.label(entity),
                font.clone(),
                ink,
            );
        }
        if self.entities.is_empty() {
            let text = "No event has fired in this stretch of time.";
            self.painter.text(
                self.area.center(),
                Align2::CENTER_CENTER,
                text,
                font.clone(),
                palette::MUTED,
            );
        }

        let least = self.width * f64::from(70.0 / self.area.width());
        let decade = 10_f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|factor| factor * decade >= least)
            .unwrap_or(10.0)
            * decade;
        let digits = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        for line in (self.left / step).ceil().max(0.0) as i64
            ..=((self.left + self.width) / step).floor() as i64
        {
            let seconds = line as f64 * step;
            let x = self.x_of(seconds);
            self.painter.vline(
                x,
                self.area.y_range(),
                (1.0, palette::FAINT.gamma_multiply(0.7)),
            );
            let below = pos2(x, self.area.bottom() + 2.0);
            outside.text(
                below,
                Align2::CENTER_TOP,
                format!("{seconds:.digits$} s"),
                font.clone(),
                palette::MUTED,
            );
        }
        self.painter.vline(
            self.x_of(probe.now().as_secs_f64()),
            self.area.y_range(),
            (1.0, palette::TEXT),
        );
    }

    /// Under the continuous loop, every row is visited at every step.
    fn sweeps(&self, since: Time, now: Time) {
        let step = Span::hz(SWEEP_RATE).as_secs_f64();
        let stride = (self.width / step * f64::from(2.0 / self.area.width())).ceil() as usize;
        let first = (since.as_secs_f64().max(self.left) / step).ceil() as u64;
        for index in (first..=(now.as_secs_f64().min(self.left + self.width) / step) as u64)
            .step_by(stride.max(1))
        {
            for row in 0..self.entities.len() {
                self.tick(
                    pos2(self.x_of(index as f64 * step), self.y_of(row)),
                    palette::RED.gamma_multiply(0.6),
                );
            }
        }
    }

    /// Draws the marks of the rows on screen, at most one to a point, and returns them with their positions.
    fn marks(&self, probe: &dyn Probe, rows: &[Row]) -> Vec<(Pos2, Mark)> {
        let mut drawn = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let mut last_x = f32::INFINITY;
            let newest_first = row.marks.iter().rev();
            for &mark in newest_first.take_while(|mark| mark.time.as_secs_f64() >= self.left) {
                let at = pos2(self.x_of(mark.time.as_secs_f64()), self.y_of(index));
                // A message is worth more than the tick that would hide it.
                if at.x <= self.area.right()
                    && (last_x - at.x >= 1.0 || mark.sender().is_some() && drawn.len() < 20_000)
                {
                    last_x = at.x;
                    self.tick(at, palette::series(mark.kind));
                    drawn.push((at, mark));
                }
            }
        }
        self.shade_unknown(rows);
        let pending = self.entities.iter().flat_map(|&entity| {
            let events = probe
                .pending(entity)
                .into_iter()
                .map(|pending| pending.mark);
            let visits = probe.next_visits(entity).into_iter();
            events.chain(visits.filter(|visit| visit.time != Time::NEVER))
        });
        for mark in pending {
            let Some(at) = self.position(&mark) else {
                continue;
            };
            // What lies past the right edge is shown at it, faintly.
            let (edge, colour) = (self.area.right() - 5.0, palette::series(mark.kind));
            let (at, colour) = if at.x > edge {
                (pos2(edge, at.y), colour.gamma_multiply(0.45))
            } else {
                (at, colour)
            };
            let corners = [
                vec2(0.0, -4.5),
                vec2(4.5, 0.0),
                vec2(0.0, 4.5),
                vec2(-4.5, 0.0),
            ]
            .map(|corner| at + corner);
            self.painter
                .add(Shape::closed_line(corners.into(), Stroke::new(1.3, colour)));
            drawn.push((at, mark));
        }
        drawn
    }

    /// An empty stretch must not pass for rest where the trace merely ends.
    fn shade_unknown(&self, rows: &[Row]) {
        let before = |time: Time| self.area.with_max_x(self.x_of(time.as_secs_f64()));
        for (index, row) in rows.iter().enumerate() {
            let top = self.y_of(index) - ROW_HEIGHT / 2.0;
            let lost = (before(row.known_from).with_min_y(top)).with_max_y(top + ROW_HEIGHT);
            if row.known_from > Time::ZERO && lost.is_positive() {
                self.painter
                    .rect_filled(lost, 0.0, palette::SURFACE.gamma_multiply(0.85));
            }
        }
        let for_all = rows.iter().map(|row| row.known_from).min();
        let for_all = for_all.filter(|&time| time > Time::ZERO).map(before);
        if let Some(lost) = for_all.filter(|lost| lost.width() > 120.0) {
            let font = FontId::proportional(11.5);
            self.painter.text(
                lost.center(),
                Align2::CENTER_CENTER,
                "older than the trace",
                font,
                palette::MUTED,
            );
        }
    }

    fn tick(&self, at: Pos2, colour: Color32) {
        self.painter.rect_filled(
            Rect::from_center_size(at, vec2(1.5, ROW_HEIGHT - 4.0)),
            0.0,
            colour,
        );
    }

    /// Rings the selected event, and joins it to those of its causes that are on screen.
    fn chain(&self, marks: &[Mark]) {
        let on_screen = marks
            .iter()
            .take_while(|mark| mark.time.as_secs_f64() >= self.left - self.width);
        let mut points: Vec<_> = on_screen.filter_map(|mark| self.position(mark)).collect();
        points.dedup_by(|a, b| a.distance(*b) < 1.0);
        for pair in points.windows(2) {
            self.painter
                .line_segment([pair[0], pair[1]], (1.2, palette::TEXT.gamma_multiply(0.8)));
        }
        if let Some(at) = marks.first().and_then(|mark| self.position(mark)) {
            self.painter.circle_stroke(at, 7.0, (1.5, palette::TEXT));
        }
    }

    /// Names the mark under the pointer, and returns what a click chose.
    fn choose(
        &self,
        response: &Response,
        probe: &dyn Probe,
        marks: &[(Pos2, Mark)],
    ) -> Option<Choice> {
        let pointer = response.hover_pos()?;
        let row = ((pointer.y - self.area.top()) / ROW_HEIGHT) as usize;
        let entity = *self.entities.get(row)?;
        let gap = |at: &Pos2| (at.x - pointer.x).abs();
        let near = marks
            .iter()
            .filter(|(at, mark)| mark.entity == entity && gap(at) <= 6.0);
        let Some(&(at, mark)) = near.min_by(|a, b| gap(&a.0).total_cmp(&gap(&b.0))) else {
            return response.clicked().then_some(Choice::Row(entity));
        };
        self.painter.circle_stroke(at, 6.0, (1.0, palette::MUTED));
        let text = format!("{}, {}", name(&mark, probe), when(mark.time));
        egui::show_tooltip_at_pointer(&response.ctx, response.layer_id, response.id, |ui| {
            ui.add(egui::Label::new(text).extend())
        });
        response.clicked().then_some(Choice::Event(mark))
    }
}
