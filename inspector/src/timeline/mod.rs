//! One row for each entity: a tick for each past event or visit, and a diamond for each that is pending.

mod chart;
mod history;
mod rows;

use egui::{Button, Rect, Response, Sense, Ui, vec2};
use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use self::chart::Chart;
use self::history::History;
use self::rows::{MOST_LISTED, Rows};
use crate::filter::Filter;
use crate::look;
use crate::source::{Choice, Mark, Source};

const LABEL_WIDTH: f32 = 104.0;
const AXIS_HEIGHT: f32 = 15.0;
const BAR_WIDTH: f32 = 11.0;
/// The share of the width that lies in the future, at first.
const FUTURE: f64 = 0.2;

#[derive(Default)]
pub(crate) struct Timeline {
    rows: Rows,
    first_row: f32,
    view: View,
    history: History,
}

/// Seconds from the left edge to the right, and from now to the right edge.
#[derive(Clone, Copy, PartialEq)]
struct View {
    width: f64,
    ahead: f64,
}

impl Default for View {
    fn default() -> Self {
        let width = 4.0;
        let ahead = width * FUTURE;
        Self { width, ahead }
    }
}

impl View {
    /// `fixed` is the share of the width between the right edge and the point that stays.
    fn zoom(&mut self, factor: f64, fixed: f64) {
        let width = (self.width / factor).clamp(1e-3, 3_600.0);
        self.ahead += fixed * (width - self.width);
        self.width = width;
    }
}

impl Timeline {
    pub(crate) fn forget_rows(&mut self) {
        (self.rows, self.first_row) = Default::default();
    }

    /// Forgets the events after the one of this number.
    pub(crate) fn forget_after(&mut self, number: u64) {
        self.history.forget_after(number);
        self.rows = Rows::default();
    }

    pub(crate) fn zoom_buttons(&mut self, ui: &mut Ui) {
        let size = egui::Vec2::splat(ui.spacing().interact_size.y);
        for (sign, factor, tip) in [("🔍+", 2.0, "Zoom in"), ("🔍−", 0.5, "Zoom out")] {
            let button = ui.add(Button::new(sign).min_size(size));
            if button.on_hover_text(tip).clicked() {
                let now = self.view.ahead / self.view.width;
                self.view.zoom(factor, now.clamp(0.0, 1.0));
            }
        }
        let reset = Button::new("⟲").min_size(size);
        let reset = ui.add_enabled(self.view != View::default(), reset);
        if reset.on_hover_text("Back to the present").clicked() {
            self.view = View::default();
        }
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        source: &dyn Source,
        filter: &Filter,
        selected: Option<Entity>,
        chain: &[Mark],
    ) -> Option<Choice> {
        let whole = ui.available_rect_before_wrap();
        let area = Rect::from_min_max(
            whole.min + vec2(LABEL_WIDTH, 0.0),
            whole.max - vec2(BAR_WIDTH, AXIS_HEIGHT),
        );
        if !area.is_positive() {
            return None;
        }
        let id = ui.id().with("chart");
        let response = ui.interact(whole.with_max_x(area.right()), id, Sense::click_and_drag());
        let row_height = (ui.spacing().interact_size.y * 0.65).round();
        self.navigate(ui, &response, area, row_height);

        let left = source.state().now.as_secs_f64() + self.view.ahead - self.view.width;
        let since = Time::from_secs_f64(left.max(0.0));
        self.rows.update(ui, source, filter, since);
        let room = (area.height() / row_height) as usize;
        self.scroll_bar(ui, area, room);
        // The selected entity is pinned to the top.
        let listed = self.rows.entities.iter().skip(self.first_row as usize);
        let others = listed.copied().filter(|&entity| Some(entity) != selected);
        let entities: Vec<_> = selected.into_iter().chain(others).take(room).collect();
        self.history.follow(source, &entities);

        let chart = Chart {
            ui,
            source,
            filter,
            history: &self.history,
            area,
            painter: ui.painter_at(area),
            row_height,
            left,
            width: self.view.width,
        };
        chart.backdrop(whole.left(), selected);
        let count = self.rows.entities.len();
        if self.rows.is_searching() {
            chart.remark("Searching…");
        } else if count == 0 && filter.search.trim().is_empty() {
            chart.remark("No events in this stretch.");
        } else if count == 0 {
            chart.remark("No entity matches the search.");
        } else if count >= MOST_LISTED && self.first_row as usize + room > count {
            chart.remark("Search for any more.");
        }
        chart.show(&response, chain)
    }

    /// The wheel or a pinch zooms about the pointer, or scrolls the rows from over their names. A drag
    /// pans both ways.
    fn navigate(&mut self, ui: &Ui, response: &Response, area: Rect, row_height: f32) {
        // Some hosts report a finger's press as a jump of the pointer, which is no drag.
        let is_new = ui.input(|input| input.pointer.any_pressed());
        let drag = if is_new {
            egui::Vec2::ZERO
        } else {
            response.drag_delta()
        };
        self.view.ahead -= f64::from(drag.x / area.width()) * self.view.width;
        self.first_row -= drag.y / row_height;
        let Some(pointer) = response.hover_pos() else {
            return;
        };
        let (wheel, pinch) = ui.input(|input| (input.raw_scroll_delta.y, input.zoom_delta()));
        if pointer.x < area.left() {
            self.first_row -= wheel / row_height;
        } else if wheel != 0.0 || pinch != 1.0 {
            let factor = (wheel / 200.0).clamp(-1.5, 1.5).exp() * pinch;
            let fixed = (area.right() - pointer.x) / area.width();
            self.view.zoom(factor.into(), fixed.into());
        }
    }

    fn scroll_bar(&mut self, ui: &Ui, area: Rect, room: usize) {
        let count = self.rows.entities.len();
        // One more than fits, since the pinned row may take a place.
        let last = (count + 1).saturating_sub(room) as f32;
        let track = Rect::from_x_y_ranges(area.right()..=area.right() + BAR_WIDTH, area.y_range());
        let response = ui.interact(track, ui.id().with("rows"), Sense::click_and_drag());
        if let Some(pointer) = response.interact_pointer_pos() {
            self.first_row = (pointer.y - track.top()) / track.height() * last;
        }
        self.first_row = self.first_row.clamp(0.0, last);
        if last > 0.0 {
            let length = (track.height() * room as f32 / (count + 1) as f32).max(14.0);
            let top = track.top() + (track.height() - length) * self.first_row / last;
            let thumb =
                Rect::from_x_y_ranges(track.left() + 3.0..=track.right(), top..=top + length);
            ui.painter().rect_filled(thumb, 4.0, look::faint(ui));
        }
    }
}
