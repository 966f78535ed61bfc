//! A plot of each queue, below the floor.

use super::model::{Log, PERIOD, READINGS};
use super::plan::DESKS;
use super::theory;
use crate::egui::Align2;
use crate::paint::{Bounds, Painter, palette};

const WIDTH: f64 = 20.5;
const PITCH: f64 = 24.5;
const BOTTOM: f64 = 4.0;
/// Of a plot with its three lines of text.
const HEIGHT: f64 = 24.0;

pub(super) fn draw(painter: &mut Painter, log: &Log) {
    let size = painter.points(1.4).max(Painter::SMALLEST_TEXT);
    let line = 1.2 * f64::from(size) / painter.scale();
    for (desk, theory) in theory::solve(&log.rates).into_iter().enumerate() {
        let (left, colour) = (3.0 + PITCH * desk as f64, palette::series(desk));
        let readings = || log.readings.iter().map(move |readings| readings[desk]);
        let most = readings()
            .map(|it| it.mean.max(it.waiting.into()))
            .fold(1.0, f64::max);
        let top = (most.max(theory.queue.unwrap_or(0.0).min(100.0)) / 5.0).ceil() * 5.0;
        let x = |index: usize| {
            left + WIDTH * (index + READINGS).saturating_sub(log.readings.len()) as f64
                / READINGS as f64
        };
        let y = |length: f64| BOTTOM + (HEIGHT - 3.0 * line) * (length / top).min(1.0);

        painter.rect(
            Bounds::new([left, BOTTOM], [left + WIDTH, y(top)]),
            palette::SURFACE,
        );
        for (index, it) in readings().enumerate().filter(|(_, it)| it.waiting > 0) {
            let bar = Bounds::new([x(index), BOTTOM], [x(index + 1), y(it.waiting.into())]);
            painter.rect(bar, palette::SURFACE.lerp_to_gamma(colour, 0.35));
        }
        if let Some(queue) = theory.queue {
            for dash in 0..14 {
                let from = left + WIDTH * f64::from(dash) / 13.6;
                painter.line(
                    [from, y(queue)],
                    [from + WIDTH * 0.6 / 13.6, y(queue)],
                    1.5,
                    palette::TEXT,
                );
            }
        }
        if log.readings.len() > 1 {
            painter.path(
                readings()
                    .enumerate()
                    .map(|(index, it)| [x(index + 1), y(it.mean)]),
                2.5,
                colour,
            );
        }

        let mean = readings().next_back().map_or(0.0, |it| it.mean);
        let (verdict, tone) = match theory.queue {
            Some(queue) => (format!("theory {queue:.2}"), palette::TEXT),
            None => ("overloaded".to_owned(), palette::RED),
        };
        let title = (format!("{} queue", DESKS[desk].0), palette::MUTED);
        let lines = [(verdict, tone), (format!("mean {mean:.2}"), colour), title];
        for (row, (text, colour)) in (0..).zip(lines) {
            let at = [left, y(top) + 0.3 + line * f64::from(row)];
            painter.text(at, Align2::LEFT_BOTTOM, text, size, colour);
        }
        let window = format!("{} s ago", PERIOD.as_secs_f64() * READINGS as f64);
        for (at, anchor, text) in [
            ([left - 0.4, y(top)], Align2::RIGHT_TOP, top.to_string()),
            ([left - 0.4, BOTTOM], Align2::RIGHT_BOTTOM, "0".to_owned()),
            ([left, BOTTOM - 0.4], Align2::LEFT_TOP, window),
            (
                [left + WIDTH, BOTTOM - 0.4],
                Align2::RIGHT_TOP,
                "now".to_owned(),
            ),
        ] {
            painter.text(at, anchor, text, size * 0.85, palette::MUTED);
        }
    }
}
