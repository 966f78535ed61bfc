use egui_plot::{
    Bar, BarChart, GridMark, HLine, Line, LineStyle, PlotBounds, PlotUi, Points, VLine,
};

use super::readings::{Readings, SMOOTH, Verdict};
use crate::egui::{Color32, RichText, Ui};
use crate::paint::palette;
use crate::theme;

const PARTS: [(&str, Color32); 3] = [
    ("simulate", palette::ORANGE),
    ("draw", palette::BLUE),
    ("free", palette::GREEN),
];

/// One loop as the plots show it.
pub(super) struct Series<'a> {
    pub(super) name: &'static str,
    pub(super) colour: Color32,
    pub(super) readings: &'a Readings,
}

/// A number of balls: `500`, `64k` or `1.0M`.
pub(super) fn balls(count: f64) -> String {
    match count {
        count if count < 999.5 => format!("{count:.0}"),
        count if count < 999_500.0 => format!("{:.0}k", count / 1e3),
        count => format!("{:.1}M", count / 1e6),
    }
}

/// Four plots side by side, over the base-2 logarithms `range` of the number of balls. A narrow
/// window has only the first.
pub(super) fn show(ui: &mut Ui, loops: &[Series<'_>; 3], range: [f64; 2]) {
    let count = if ui.available_width() < 760.0 { 1 } else { 4 };
    ui.columns(count, |columns| {
        let legend = loops.each_ref().map(|series| (series.name, series.colour));
        let rates = loops.iter().flat_map(|series| series.readings.iter());
        let top = rates
            .map(|(_, reading)| reading.frame_rate())
            .fold(60.0, f64::max)
            * 1.1;
        plot(
            &mut columns[0],
            ("Frames a second", palette::TEXT),
            &legend,
            range,
            top,
            |plot| {
                plot.hline(
                    HLine::new(SMOOTH)
                        .color(palette::MUTED)
                        .style(LineStyle::dashed_loose()),
                );
                for series in loops {
                    frame_rates(plot, series);
                }
            },
        );
        for (ui, series) in columns[1..].iter_mut().zip(loops) {
            let title = format!("{}: % of the time", series.name);
            plot(ui, (&title, series.colour), &PARTS, range, 100.0, |plot| {
                shares(plot, series)
            });
        }
    });
}

fn plot(
    ui: &mut Ui,
    (title, ink): (&str, Color32),
    legend: &[(&str, Color32)],
    [first, last]: [f64; 2],
    top: f64,
    contents: impl FnOnce(&mut PlotUi<'_>),
) {
    ui.vertical_centered(|ui| ui.label(RichText::new(title).color(ink).size(14.0)));
    ui.horizontal(|ui| {
        ui.add_space(24.0);
        ui.spacing_mut().item_spacing.x = 6.0;
        for &(name, colour) in legend {
            ui.label(RichText::new(format!("■ {name}")).color(colour).size(11.5));
        }
    });
    let marks = |start: f64, step: f64, end: f64| -> Vec<GridMark> {
        let values = (0..).map(|index| start + step * f64::from(index));
        // egui_plot labels a mark only if its step is wide on the screen.
        values
            .take_while(|&value| value <= end)
            .map(|value| GridMark {
                value,
                step_size: end,
            })
            .collect()
    };
    theme::still_plot(title)
        .show_grid(false)
        .show_background(false)
        .x_axis_label("balls")
        .y_axis_min_width(24.0)
        .x_grid_spacer(move |_| {
            marks(
                first,
                if last - first > 6.0 { 3.0 } else { 2.0 },
                last + 0.01,
            )
        })
        .y_grid_spacer(move |_| marks(0.0, SMOOTH, top))
        .x_axis_formatter(|mark, _| balls(mark.value.exp2()))
        .label_formatter(|_, point| format!("{} balls: {:.0}", balls(point.x.exp2()), point.y))
        .show(ui, |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max(
                [first - 0.6, 0.0],
                [last + 0.6, top * 1.03],
            ));
            plot.hline(HLine::new(0.0).color(palette::FAINT));
            contents(plot);
        });
}

fn log(count: u32) -> f64 {
    f64::from(count).log2()
}

fn frame_rates(plot: &mut PlotUi<'_>, series: &Series<'_>) {
    let points: Vec<[f64; 2]> = series
        .readings
        .iter()
        .map(|(count, reading)| [log(count), reading.frame_rate()])
        .collect();
    plot.line(Line::new(points.clone()).color(series.colour).width(2.0));
    plot.points(Points::new(points).color(series.colour).radius(3.0));
    mark_limit(plot, series);
}

fn shares(plot: &mut PlotUi<'_>, series: &Series<'_>) {
    for (part, (name, colour)) in PARTS.into_iter().enumerate() {
        let bars = series.readings.iter().map(|(count, reading)| {
            let shares = reading.shares().map(|share| 100.0 * share);
            let bar = Bar::new(log(count), shares[part]).base_offset(shares[..part].iter().sum());
            bar.width(0.38)
                .fill(colour.gamma_multiply(0.75))
                .stroke((0.0, colour))
        });
        let label = move |bar: &Bar, _: &BarChart| {
            format!(
                "{} balls: {name} {:.0}%",
                balls(bar.argument.exp2()),
                bar.value
            )
        };
        plot.bar_chart(BarChart::new(bars.collect()).element_formatter(Box::new(label)));
    }
    mark_limit(plot, series);
}

fn mark_limit(plot: &mut PlotUi<'_>, series: &Series<'_>) {
    if let Verdict::Limit(limit) = series.readings.verdict() {
        plot.vline(
            VLine::new(log(limit))
                .color(series.colour)
                .width(2.0)
                .style(LineStyle::dashed_dense()),
        );
    }
}
