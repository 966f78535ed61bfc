//! Where the wall time of each frame goes.

use std::time::Duration;

use egui::{Align2, Color32, Mesh, Rect, Sense, Ui, vec2};
use hecs_desk::monitor::Usage;

use crate::look;
use crate::refresh::Refresh;
use crate::source::Source;

const PLOTTED: usize = 90;
const AVERAGED: usize = 20;

type Part = (&'static str, Color32, f32, fn(&Usage) -> Duration);
/// Each part of a frame, with its colour and the strength of that in the plot.
const PARTS: [Part; 3] = [
    ("simulate", look::ORANGE, 1.0, |frame| frame.simulate),
    ("draw", look::BLUE, 1.0, |frame| frame.draw),
    ("free", look::GREEN, 0.45, |frame| frame.free),
];

#[derive(Default)]
pub(super) struct Frames {
    refresh: Refresh,
    mean_millis: [f64; 3],
}

impl Frames {
    pub(super) fn show(&mut self, ui: &mut Ui, source: &dyn Source) {
        let (total, frames) = source.frames(PLOTTED);
        if self.refresh.is_due(ui, source) {
            let recent = &frames[..frames.len().min(AVERAGED)];
            let mean = |part: Part| millis(recent.iter().map(part.3).sum());
            self.mean_millis = PARTS.map(|part| mean(part) / recent.len().max(1) as f64);
        }
        ui.horizontal_wrapped(|ui| {
            for (part, mean) in PARTS.iter().zip(self.mean_millis) {
                ui.colored_label(look::ink(ui, part.1), format!("{} {mean:.2}", part.0));
            }
            ui.label("ms");
        });
        plot(ui, &frames);
        let (lag, slow) = (millis(total.lag), total.slow_share() * 100.0);
        let line = format!("lag {lag:.0} ms; under 25 frames a second {slow:.0}% of the time");
        look::note(ui, line);
    }
}

/// One stacked bar for each frame, the newest on the right.
fn plot(ui: &mut Ui, frames: &[Usage]) {
    let mut lengths: Vec<_> = frames.iter().map(Usage::wall).collect();
    lengths.sort();
    // Scaled to the median, so that one long sleep does not flatten the rest, and in steps, so that it
    // holds still.
    let median = lengths.get(lengths.len() / 2).copied().map_or(0.0, millis);
    let top = 5.0 * (median * 1.15 / 5.0).max(1.0).log2().ceil().exp2();

    let size = vec2(
        ui.available_width(),
        (ui.available_height() - 20.0).max(50.0),
    );
    let (whole, _) = ui.allocate_exact_size(size, Sense::hover());
    let area = whole.with_min_x(whole.left() + 28.0);
    let y_of = |millis: f64| area.bottom() - area.height() * (millis / top).min(1.0) as f32;
    let x_of = |age: usize| area.right() - area.width() * age as f32 / PLOTTED as f32;
    let mut bars = Mesh::default();
    for (age, frame) in frames.iter().enumerate() {
        let mut sum = 0.0;
        for (_, colour, strength, part) in PARTS {
            let bottom = y_of(sum);
            sum += millis(part(frame));
            let bar = Rect::from_x_y_ranges(x_of(age + 1)..=x_of(age), y_of(sum)..=bottom);
            bars.add_colored_rect(bar, colour.gamma_multiply(strength));
        }
    }
    let painter = ui.painter();
    painter.rect_filled(area, 0.0, ui.visuals().extreme_bg_color);
    painter.add(bars);
    for mark in [0.25 * top, 0.75 * top] {
        let (at, text) = (
            egui::pos2(area.left() - 3.0, y_of(mark)),
            look::number(mark),
        );
        painter.text(at, Align2::RIGHT_CENTER, text, look::SMALL, look::muted(ui));
    }
}

fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
