//! The bar that goes back and forth in what has been recorded.

use egui::{Event, PointerButton, Pos2, Rect, Sense, Ui, pos2, vec2};
use hecs_desk::Time;

use crate::look;
use crate::source::State;

#[derive(Default)]
pub(super) struct TimeBar {
    is_held: bool,
    /// The goal of the seek that is on its way.
    sought: Option<Time>,
}

impl TimeBar {
    /// During a seek the handle stands at its goal, and the bar fills up to where the world is.
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State) -> Option<Time> {
        let recorded = state.recorded.as_ref()?;
        let (start, length) = (*recorded.start(), *recorded.end() - *recorded.start());
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        let (area, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        response.on_hover_text("Click or drag to go back and forth in time");
        let track = Rect::from_center_size(area.center(), vec2((size.x - 20.0).max(1.0), 5.0));

        let share = |x: f32| ((x - track.left()) / track.width()).clamp(0.0, 1.0);
        let goal = (self.pointed(ui, area)).map(|x| start + length.mul_f64(share(x).into()));
        self.sought = goal.or(self.sought.filter(|_| state.seek_progress.is_some()));

        let x_of = |time: Time| match state.replaying {
            true => track.left() + track.width() * (time - start).ratio(length).min(1.0) as f32,
            false => track.right(),
        };
        let colour = look::ink(
            ui,
            if state.replaying {
                look::ORANGE
            } else {
                look::BLUE
            },
        );
        let (painter, done) = (ui.painter(), track.with_max_x(x_of(state.now)));
        painter.rect_filled(track, 2.5, look::faint(ui));
        painter.rect_filled(done, 2.5, colour.gamma_multiply(0.6));
        let handle = pos2(x_of(self.sought.unwrap_or(state.now)), track.center().y);
        painter.circle_filled(handle, 6.0, colour);
        goal
    }

    /// Where the pointer last pressed or dragged it in this frame.
    ///
    /// A `Response` knows only where the pointer is at the end of a frame. In a slow one, it may have
    /// pressed, let go and moved on.
    fn pointed(&mut self, ui: &Ui, area: Rect) -> Option<f32> {
        let is_on_top = |at: Pos2| {
            ui.ctx()
                .layer_id_at(at)
                .is_none_or(|it| it == ui.layer_id())
        };
        let mut last = None;
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton {
                    pos,
                    button: PointerButton::Primary,
                    pressed,
                    ..
                } => {
                    self.is_held = pressed && area.contains(pos) && is_on_top(pos);
                    last = self.is_held.then_some(pos.x).or(last);
                }
                Event::PointerMoved(pos) if self.is_held => last = Some(pos.x),
                _ => {}
            }
        }
        self.is_held &= ui.input(|input| input.pointer.primary_down());
        last
    }
}
