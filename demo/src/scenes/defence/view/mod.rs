//! The picture of the game, and its controls. It reads the world and sends [`Order`]s.

mod art;
mod effects;
mod field;
mod home;
mod hud;
mod panel;
mod pen;
mod words;

use hecs_desk::contact::{Body, DVec2, dvec2};
use hecs_desk::hecs::{EntityRef, Ref};

use super::creeps::{Column, Creep};
use super::event::{DefenceEvent, Order};
use super::map::SIZE;
use super::model::Defence;
use super::puff::Puff;
use super::rules::{Design, Weapon};
use super::shots::Shot;
use super::towers::Tower;
use super::valley::{Realm, Valley};
use crate::egui::{Color32, Key, PointerButton, Ui, Vec2};
use crate::paint::{Bounds, Painter, palette};
use crate::scene::{Frame, Input, Marker, Message, View};
use home::{design_at, home, new_game, takes_orders};
use pen::Pen;

/// The picture of `Defence`.
#[derive(Debug, Default)]
pub struct DefenceView {
    controls: hud::Controls,
    effects: effects::Effects,
    /// The size of the world's part of the window, once it is known.
    area: Option<Vec2>,
}

impl View for DefenceView {
    type Model = Defence;

    const KEYS: &'static [(&'static str, &'static str)] =
        &[("1 2 3", "tower"), ("N", "next wave"), ("A", "autoplay")];
    const VISUALIZER: bool = false;

    fn bounds(&self, frame: &Frame<'_, Defence>) -> Bounds {
        let size = match frame.world.get::<&Realm>(frame.model.realm) {
            Ok(realm) if home(frame).is_some_and(|home| home.autoplay) => realm.size,
            _ => SIZE,
        };
        // The map is to fit between the two bars.
        let height = self.area.map_or(670.0, |area| area.y);
        let room = (height - 24.0 - hud::TOP - hud::BOTTOM).max(50.0);
        let [above, below] = [hud::TOP, hud::BOTTOM].map(|bar| size.y * f64::from(bar / room));
        Bounds::new([0.0, -below], size + dvec2(0.0, above))
    }

    fn draw(&mut self, frame: &Frame<'_, Defence>, painter: &mut Painter) {
        field::draw(frame, painter, &mut self.effects);
        let Some(home) = home(frame).filter(|home| takes_orders(home)) else {
            return;
        };
        let pointed = frame.pointer.and_then(|at| home.map.cell_at(at.into()));
        let Some(cell) = self.controls.chosen.or(pointed) else {
            return;
        };
        let at = home.map.centre(cell);
        self.controls.anchor = painter.to_screen(at);
        if let Some(design) = design_at(frame, &home, cell) {
            show_range(painter, at, design, Color32::WHITE);
        } else if home.is_free(cell) {
            let design = self.controls.weapon.basic();
            let colour = match home.gold >= design.worth() {
                true => art::weapon_colour(self.controls.weapon),
                false => palette::RED,
            };
            show_range(painter, at, design, colour);
            let mut pen = Pen::at(painter, at);
            pen.turn(DVec2::X * 0.75);
            art::tower(&mut pen, design, DVec2::NEG_X, 0.0, colour);
        }
    }

    fn marker(&self, frame: &Frame<'_, Defence>, entity: EntityRef<'_>) -> Option<Marker> {
        let Some(body) = entity.get::<&Body>() else {
            return Some(Marker::fixed(entity.get::<&Valley>()?.map.keep(), 0.8));
        };
        Some(Marker::fixed(
            body.position(frame.now),
            body.radius().min(0.45),
        ))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        if let Some(creep) = entity.get::<&Creep>() {
            return words::species(creep.species).0;
        }
        match entity {
            _ if entity.has::<Tower>() => "tower",
            _ if entity.has::<Shot>() => "shot",
            _ if entity.has::<Puff>() => "puff",
            _ if entity.has::<Column>() => "column",
            _ if entity.has::<Valley>() => "keep",
            _ => "map",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Defence>, ui: &mut Ui) {
        if let Some(home) = home(frame) {
            panel::show(frame, &home, ui);
        }
    }

    fn hud(&mut self, frame: &Frame<'_, Defence>, ui: &mut Ui) {
        self.area = Some(ui.max_rect().size());
        if let Some(home) = home(frame) {
            self.controls.chosen = self
                .controls
                .chosen
                .filter(|&cell| takes_orders(&home) && home.tower_at(cell).is_some());
            hud::show(&mut self.controls, frame, &home, ui);
        }
    }

    fn input(&mut self, frame: &Frame<'_, Defence>, input: Input) {
        let Some(home) = home(frame) else { return };
        let order = match input {
            Input::Pressed(Key::A) => Some(Order::Autoplay(!home.autoplay)),
            _ if takes_orders(&home) => self.command(&home, input),
            Input::Pressed(Key::Enter) => return new_game(frame),
            _ => None,
        };
        if let Some(order) = order {
            frame.send(frame.model.home, order);
        }
    }

    fn opening(&self, frame: &Frame<'_, Defence>) -> Option<Message<DefenceEvent>> {
        let keep_playing = (frame.model.home, Order::Autoplay(false).into());
        (!home(frame)?.autoplay).then_some(keep_playing)
    }

    fn is_moving(&self, frame: &Frame<'_, Defence>) -> bool {
        let world = frame.world;
        let is_undecided =
            |realm: Ref<'_, Realm>| ((realm.won + realm.lost) as usize) < realm.valleys.len();
        frame
            .get::<Realm>(frame.model.realm)
            .is_some_and(is_undecided)
            || world.query::<&Creep>().iter().len() > 0
            || world.query::<&Puff>().iter().len() > 0
    }
}

impl DefenceView {
    fn command(&mut self, home: &Valley, input: Input) -> Option<Order> {
        match input {
            Input::Pressed(Key::Num1) => self.controls.pick(Weapon::Crossbow),
            Input::Pressed(Key::Num2) => self.controls.pick(Weapon::Frost),
            Input::Pressed(Key::Num3) => self.controls.pick(Weapon::Poison),
            Input::Pressed(Key::N) => return Some(Order::Call),
            Input::Pressed(Key::U) => return self.controls.chosen.map(Order::Upgrade),
            Input::Pressed(Key::S) => return self.controls.chosen.map(Order::Sell),
            Input::Click(PointerButton::Primary, at) | Input::Selected(at) => {
                let (open, cell) = (self.controls.chosen.take(), home.map.cell_at(at.into())?);
                if home.tower_at(cell).is_some() {
                    self.controls.chosen = Some(cell).filter(|_| open != Some(cell));
                } else if open.is_none() && input != Input::Selected(at) {
                    // A click that closes the menu, or selects a creep, spends nothing.
                    return Some(Order::Build(self.controls.weapon, cell));
                }
            }
            Input::Pressed(Key::Escape) | Input::Click(..) => self.controls.chosen = None,
            _ => {}
        }
        None
    }
}

fn show_range(painter: &mut Painter, at: DVec2, design: Design, colour: Color32) {
    painter.disc(at, design.range(), colour.gamma_multiply(0.12));
    painter.ring(at, design.range(), 1.5, colour.gamma_multiply(0.8));
    painter.outline(Bounds::around(at, [1.0, 1.0]), 1.5, colour);
}
