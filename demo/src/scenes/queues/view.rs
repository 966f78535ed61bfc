use hecs_desk::hecs::EntityRef;
use hecs_desk::queueing::{self, Activity, Client, Network};

use super::floor::{Floor, LANE, PATHS, PLACES, RADIUS, SERVERS, seat};
use super::model::{Log, Terminal, TerminalEvent};
use super::plan::{AGAIN, DESKS, TO_DESKS};
use super::{plots, theory};
use crate::egui::{Align2, Key, Ui};
use crate::paint::{Bounds, Painter, palette};
use crate::scene::{Frame, Input, Marker, View, slider};

/// The picture of `Terminal`.
#[derive(Debug, Default)]
pub struct QueuesView {
    floor: Floor,
}

impl View for QueuesView {
    type Model = Terminal;

    const KEYS: &'static [(&'static str, &'static str)] = &[("R", "reset means")];
    const VISUALIZER: bool = false;

    fn bounds(&self, _frame: &Frame<'_, Terminal>) -> Bounds {
        Bounds::new([-1.0, 1.0], [98.0, 66.5])
    }

    fn draw(&mut self, frame: &Frame<'_, Terminal>, painter: &mut Painter) {
        let network = frame.get::<Network>(frame.model.network);
        let Some((network, log)) = network.zip(frame.get::<Log>(frame.model.log)) else {
            return;
        };
        self.floor.update(frame.world, &network, frame.now);
        draw_walks(painter);
        for (desk, theory) in theory::solve(&log.rates).into_iter().enumerate() {
            self.draw_desk(painter, &network, desk, theory.load);
        }
        for (&entity, &(at, activity)) in &self.floor.passengers {
            let colour = if activity == Activity::Waiting {
                palette::YELLOW
            } else {
                palette::TEXT
            };
            painter.disc(at, RADIUS, frame.tint(entity, colour));
        }
        plots::draw(painter, &log);
    }

    fn marker(&self, _frame: &Frame<'_, Terminal>, entity: EntityRef<'_>) -> Option<Marker> {
        if let Some(&(at, _)) = self.floor.passengers.get(&entity.entity()) {
            return Some(Marker::fixed(at, RADIUS));
        }
        let place = entity.get::<&queueing::Part>()?;
        let desk = DESKS.iter().position(|(name, _)| *name == place.name())?;
        Some(Marker::fixed(SERVERS[desk], 2.5))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match entity.get::<&queueing::Part>() {
            Some(place) if place.name() == "door" => "source",
            Some(_) => "station",
            None if entity.has::<Client>() => "passenger",
            None if entity.has::<Log>() => "log",
            None => "network",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Terminal>, ui: &mut Ui) {
        let log = frame.model.log;
        let Some(rates) = frame.get::<Log>(log).map(|log| log.rates) else {
            return;
        };
        ui.label("Arrivals a second");
        if let Some(rate) = rate_slider(ui, rates.arrivals, "door") {
            frame.send(log, TerminalEvent::Arrivals(rate));
        }
        ui.label("Services a second, for each server");
        for (index, (rate, (name, _))) in rates.services.into_iter().zip(DESKS).enumerate() {
            if let Some(rate) = rate_slider(ui, rate, name) {
                frame.send(log, TerminalEvent::Service(index as u8, rate));
            }
        }
        ui.horizontal_wrapped(|ui| {
            if ui.button("Fast forward").clicked() {
                frame.set_speed(300.0);
            }
            if ui.button("Real time").clicked() {
                frame.set_speed(1.0);
            }
            frame.button(ui, "Reset means", log, TerminalEvent::Reset);
        });
        ui.label("Bars show each queue, the line its mean since the last reset or change of a rate, and the dashes Jackson's theorem.");
    }

    fn input(&mut self, frame: &Frame<'_, Terminal>, input: Input) {
        if input == Input::Pressed(Key::R) {
            frame.send(frame.model.log, TerminalEvent::Reset);
        }
    }
}

fn rate_slider(ui: &mut Ui, rate: f64, name: &str) -> Option<f64> {
    slider(ui, rate, 0.1..=5.0, |it| it.fixed_decimals(2).text(name))
}

fn draw_walks(painter: &mut Painter) {
    let size = painter.points(1.3);
    for path in PATHS {
        painter.path(path.iter().copied(), 2.0, palette::FAINT);
        painter.arrow(
            path[path.len() - 2],
            path[path.len() - 1],
            2.0,
            palette::WALL,
        );
    }
    for (at, text) in [
        ([0.5, 43.0], "in".to_owned()),
        ([95.5, 43.0], "out".to_owned()),
        ([28.6, 50.5], format!("{:.0}%", 100.0 * TO_DESKS)),
        ([28.6, 39.0], format!("{:.0}%", 100.0 * (1.0 - TO_DESKS))),
        ([46.5, 64.8], format!("{:.0}% are sent back", 100.0 * AGAIN)),
    ] {
        painter.label(at, text, size, palette::MUTED);
    }
}

impl QueuesView {
    fn draw_desk(&self, painter: &mut Painter, network: &Network, desk: usize, load: f64) {
        let ((name, servers), [x, y]) = (DESKS[desk], SERVERS[desk]);
        let (colour, size) = (palette::series(desk), painter.points(1.4));
        let shade = |share: f32| palette::SURFACE.lerp_to_gamma(colour, share);
        painter.slab([x - LANE, y - 1.2], [x - 2.0, y + 1.2], 0.6, shade(0.15));
        for index in 0..servers as usize {
            let is_busy = self.floor.seats[desk][index].is_some();
            let fill = shade(if is_busy { 0.85 } else { 0.25 });
            painter.rounded_rect(Bounds::around(seat(desk, index), [3.0, 3.0]), 0.6, fill);
        }
        painter.text(
            [x - LANE, y + 1.8],
            Align2::LEFT_BOTTOM,
            name,
            size * 1.2,
            colour,
        );
        let tone = if load < 1.0 {
            palette::MUTED
        } else {
            palette::RED
        };
        let load = format!("load {:.0}%", 100.0 * load);
        painter.text(
            [x - 2.2, y - 1.8],
            Align2::RIGHT_TOP,
            load,
            size * 0.9,
            tone,
        );
        let waiting = network
            .station(name)
            .map_or(0, |status| status.waiting as usize);
        if waiting > PLACES {
            let more = format!("+{}", waiting - PLACES);
            painter.text(
                [x - LANE, y - 1.8],
                Align2::LEFT_TOP,
                more,
                size * 0.9,
                palette::YELLOW,
            );
        }
    }
}
