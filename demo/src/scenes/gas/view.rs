//! The picture of the gas, and the plots of its speeds.

use std::collections::VecDeque;

use egui_plot::{Bar, BarChart, Legend, Line, Plot, PlotPoints};
use hecs_desk::contact::{Body, DVec2};
use hecs_desk::hecs::{Entity, EntityRef};
use hecs_desk::{Span, Time};

use super::model::{Gas, GasEvent, Pollen, SPEED, Vessel, energy};
use super::speeds::{Molecule, Speeds, WIDEST, maxwell};
use crate::egui::{Color32, Key, PointerButton, Ui};
use crate::paint::{Bounds, Painter, Point, palette};
use crate::scene::{Frame, Input, Marker, View, slider};
use crate::theme::still_plot;

const BARS: usize = 30;
/// The pollen's trail and the plot of the distance keep this many samples, this far apart.
const HISTORY: (usize, Span) = (600, Span::from_millis(100));

/// The picture of [`Gas`].
#[derive(Debug, Default)]
pub struct GasView {
    history: VecDeque<Sample>,
}

#[derive(Debug)]
struct Sample {
    time: Time,
    pollen: Point,
    distance: f64,
}

impl View for GasView {
    type Model = Gas;

    const KEYS: &'static [(&'static str, &'static str)] =
        &[("click", "heat"), ("L", "level the speeds")];
    const VISUALIZER: bool = false;

    fn bounds(&self, frame: &Frame<'_, Gas>) -> Bounds {
        let vessel = frame.get::<Vessel>(frame.model.vessel);
        Bounds::new([0.0, 0.0], vessel.map_or(DVec2::ONE, |it| it.size))
    }

    fn draw(&mut self, frame: &Frame<'_, Gas>, painter: &mut Painter) {
        let bounds = self.bounds(frame);
        painter.rect(bounds, palette::SURFACE);
        for (entity, body) in &mut frame.world.query::<(Entity, &Body)>().with::<&Molecule>() {
            let colour = frame.tint(entity, speed_colour(body.velocity().length() / SPEED));
            painter.disc(body.position(frame.now), body.radius(), colour);
        }
        for (entity, body) in &mut frame.world.query::<(Entity, &Body)>().with::<&Pollen>() {
            let centre = body.position(frame.now);
            self.sample(frame, centre.to_array());
            painter.disc(centre, body.radius(), frame.tint(entity, palette::WALL));
            painter.ring(centre, body.radius(), 1.5, palette::TEXT);
            let trail = self.history.iter().map(|sample| sample.pollen);
            painter.path(trail.chain([centre.to_array()]), 1.5, palette::TEXT);
        }
        painter.outline(bounds, 2.0, palette::WALL);
        if let Some((pointer, vessel)) = frame.pointer.zip(frame.get::<Vessel>(frame.model.vessel))
        {
            painter.ring(
                pointer,
                vessel.reach(),
                1.0,
                palette::MUTED.gamma_multiply(0.5),
            );
        }
    }

    fn marker(&self, frame: &Frame<'_, Gas>, entity: EntityRef<'_>) -> Option<Marker> {
        let body = entity.get::<&Body>().filter(|body| body.wall().is_none())?;
        Some(Marker::fixed(body.position(frame.now), body.radius()))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match entity {
            _ if entity.has::<Molecule>() => "molecule",
            _ if entity.has::<Pollen>() => "pollen",
            _ if entity.has::<Body>() => "wall",
            _ => "box",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Gas>, ui: &mut Ui) {
        let Some(vessel) = frame.get::<Vessel>(frame.model.vessel) else {
            return;
        };
        ui.label("Speeds, as multiples of their root mean square");
        plot_speeds(ui, &Speeds::of(frame.world));
        ui.label("Distance from Maxwell's curve, by the second");
        let distances = self
            .history
            .iter()
            .map(|sample| [sample.time.as_secs_f64(), sample.distance]);
        let line = Line::new(distances.collect::<PlotPoints<'_>>())
            .color(palette::GREEN)
            .width(2.0);
        small_plot("distance", 90.0)
            .include_y(0.65)
            .show(ui, |plot| plot.line(line));

        let drift = energy(frame.world) / vessel.energy_given - 1.0;
        let drift = if drift.abs() < 1e-4 {
            format!("{drift:.0e}")
        } else {
            format!("{:.1}%", 100.0 * drift)
        };
        ui.label(format!(
            "Hits: {}. The energy has changed by {drift}",
            vessel.hits
        ));
        if let Some(restitution) = slider(ui, vessel.restitution, 0.5..=1.0, |it| {
            it.text("restitution")
        }) {
            frame.send(frame.model.vessel, GasEvent::Restitution(restitution));
        }
        frame.button(ui, "Level the speeds", frame.model.vessel, GasEvent::Level);
    }

    fn input(&mut self, frame: &Frame<'_, Gas>, input: Input) {
        match input {
            Input::Click(PointerButton::Primary, at) => {
                frame.send(frame.model.vessel, GasEvent::Heat(at))
            }
            Input::Pressed(Key::L) => frame.send(frame.model.vessel, GasEvent::Level),
            _ => {}
        }
    }
}

impl GasView {
    fn sample(&mut self, frame: &Frame<'_, Gas>, pollen: Point) {
        // Time goes back after a load or a scrub.
        self.history.retain(|sample| sample.time <= frame.now);
        if self
            .history
            .back()
            .is_none_or(|last| frame.now - last.time >= HISTORY.1)
        {
            if self.history.len() == HISTORY.0 {
                self.history.pop_front();
            }
            let distance = Speeds::of(frame.world).distance_from_maxwell();
            self.history.push_back(Sample {
                time: frame.now,
                pollen,
                distance,
            });
        }
    }
}

/// The same for the discs and the bars, so that the plot is the picture's key.
fn speed_colour(speed: f64) -> Color32 {
    palette::heat((speed / 2.2) as f32)
}

fn small_plot(id: &str, height: f32) -> Plot<'_> {
    let plot = still_plot(id).height(height).include_y(0.0);
    plot.show_x(false).show_y(false)
}

fn plot_speeds(ui: &mut Ui, speeds: &Speeds) {
    // The spike at the start would flatten the curve, so it is cut off.
    let bar = |(speed, height): (f64, f64)| {
        Bar::new(speed, height.min(1.4))
            .width(0.85 * WIDEST / BARS as f64)
            .fill(speed_colour(speed))
            .stroke((0.0, Color32::TRANSPARENT))
    };
    let bars = BarChart::new(speeds.bars(BARS).map(bar).collect());
    let curve = PlotPoints::from_explicit_callback(maxwell, 0.0..=WIDEST, 120);
    let curve = Line::new(curve)
        .color(palette::TEXT)
        .width(2.0)
        .name("Maxwell");
    small_plot("speeds", 190.0)
        .include_y(1.4)
        .legend(Legend::default())
        .show_axes([true, false])
        .show(ui, |plot| {
            plot.bar_chart(bars);
            plot.line(curve);
        });
}
