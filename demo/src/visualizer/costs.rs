//! Where the wall time goes: by frame, and by kind of event.

use std::time::Duration;

use egui_plot::{Bar, BarChart, Plot, PlotBounds};
use hecs_desk::monitor::Usage;

use super::probe::{KindRow, Probe};
use crate::egui::{self, Color32, RichText, Ui};
use crate::paint::palette;
use crate::platform;
use crate::theme;

const PLOTTED_FRAMES: usize = 90;
/// Figures that change in every frame cannot be read.
const REFRESH: Duration = Duration::from_millis(400);
/// Counting pending events visits every entity, so a crowd is counted this much less often for each.
const RECOUNT: Duration = Duration::from_micros(8);
const FREE: Color32 = Color32::from_rgb(48, 104, 76);

type Part = (&'static str, Color32, Color32, fn(&Usage) -> Duration);
/// Each part of a frame, with the colours of its name and of its bars.
const PARTS: [Part; 3] = [
    ("simulate", palette::ORANGE, palette::ORANGE, |frame| {
        frame.simulate
    }),
    ("draw", palette::BLUE, palette::BLUE, |frame| frame.draw),
    ("free", palette::GREEN, FREE, |frame| frame.free),
];

#[derive(Default)]
pub(super) struct Costs {
    refreshed: Option<Duration>,
    counted: Option<Duration>,
    kinds: Vec<KindRow>,
    mean_millis: [f64; 3],
}

impl Costs {
    pub(super) fn show(&mut self, ui: &mut Ui, probe: &dyn Probe) {
        let frames: Vec<_> = probe.frames().take(PLOTTED_FRAMES).collect();
        let wall = platform::now();
        let is_older = |then: Option<Duration>, age| then.is_none_or(|it| wall.abs_diff(it) >= age);
        if is_older(self.counted, REFRESH.max(RECOUNT * probe.world().len())) {
            (self.counted, self.kinds) = (Some(wall), probe.kinds());
        }
        if is_older(self.refreshed, REFRESH) {
            let recent = &frames[..frames.len().min(20)];
            self.refreshed = Some(wall);
            self.mean_millis = PARTS
                .map(|part| millis(recent.iter().map(part.3).sum()) / recent.len().max(1) as f64);
        }

        theme::section(ui, "Milliseconds a frame");
        ui.horizontal(|ui| {
            for (part, mean) in PARTS.iter().zip(self.mean_millis) {
                ui.label(RichText::new(format!("{} {mean:.2}", part.0)).color(part.1));
            }
        });
        plot(ui, &frames);
        let total = probe.total();
        let (lag, slow) = (millis(total.lag), total.slow_share() * 100.0);
        ui.label(theme::note(format!(
            "lag {lag:.0} ms; under 25 frames a second {slow:.0}% of the time"
        )));
        theme::section(ui, "Events by kind");
        self.table(ui, probe);
    }

    fn table(&self, ui: &mut Ui, probe: &dyn Probe) {
        egui::Grid::new("kinds")
            .min_col_width(62.0)
            .min_row_height(0.0)
            .show(ui, |ui| {
                for title in ["kind", "fired", "µs each", "pending"] {
                    ui.label(theme::note(title));
                }
                ui.end_row();
                for (kind, row) in self.kinds.iter().enumerate() {
                    ui.label(
                        RichText::new(probe.kind_name(kind))
                            .small()
                            .color(palette::series(kind)),
                    );
                    ui.small(theme::count(row.fired));
                    ui.small(format!(
                        "{:.2}",
                        row.seconds * 1e6 / row.fired.max(1) as f64
                    ));
                    ui.small(theme::count(row.pending));
                    ui.end_row();
                }
            });
    }
}

/// One stacked bar for each frame, the newest on the right.
fn plot(ui: &mut Ui, frames: &[Usage]) {
    let mut lengths: Vec<_> = frames.iter().map(Usage::wall).collect();
    lengths.sort();
    // Scaled to the median, so that one long sleep does not flatten the rest, and in steps, so that it holds still.
    let median = lengths
        .get(lengths.len() / 2)
        .map_or(0.0, |&median| millis(median));
    let top = 5.0 * (median * 1.15 / 5.0).max(1.0).log2().ceil().exp2();
    let bars = frames.iter().enumerate().flat_map(|(age, frame)| {
        let mut base = 0.0;
        PARTS.map(|(_, _, colour, part)| {
            let bar = Bar::new(-(age as f64), millis(part(frame))).base_offset(base);
            base += bar.value;
            bar.width(1.0).fill(colour).stroke(egui::Stroke::NONE)
        })
    });
    let chart = BarChart::new(bars.collect()).allow_hover(false);
    let plot = Plot::new("frames")
        .height(62.0)
        .show_axes([false, true])
        .show_grid(false)
        .y_axis_min_width(18.0);
    let plot = plot.y_grid_spacer(move |_| {
        [0.25, 0.75]
            .map(|share| egui_plot::GridMark {
                value: top * share,
                step_size: top * 2.0,
            })
            .into()
    });
    let plot = plot.y_axis_formatter(|mark, _| mark.value.to_string());
    let plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false);
    plot.show_x(false).show_y(false).show(ui, |plot| {
        plot.set_plot_bounds(PlotBounds::from_min_max(
            [0.5 - PLOTTED_FRAMES as f64, 0.0],
            [0.5, top],
        ));
        plot.bar_chart(chart);
    });
}

fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
