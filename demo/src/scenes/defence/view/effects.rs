//! Puffs: splashes, sparks and floating words.

use hecs_desk::Scheduled;
use hecs_desk::contact::{DVec2, dvec2};

use super::pen::spokes;
use super::{art, words};
use crate::egui::{Align2, Color32};
use crate::paint::{Painter, palette};
use crate::scene::Frame;
use crate::scenes::defence::event::{DefenceEvent, DefenceEventKind};
use crate::scenes::defence::model::Defence;
use crate::scenes::defence::puff::{Look, Puff};

/// One puff at one instant.
struct Effect<'a> {
    painter: &'a mut Painter,
    at: DVec2,
    /// From 0 to 1.
    age: f64,
}

pub(super) fn draw(frame: &Frame<'_, Defence>, painter: &mut Painter) {
    let visible = painter.visible();
    for (&Puff { at, look }, timers) in
        &mut frame.world.query::<(&Puff, &Scheduled<DefenceEvent>)>()
    {
        if visible.reaches(at, 1.5)
            && let Some(age) = timers.progress(DefenceEventKind::Vanish, frame.now)
        {
            Effect { painter, at, age }.show(look);
        }
    }
}

impl Effect<'_> {
    fn show(&mut self, look: Look) {
        match look {
            Look::Impact(design) => match design.splash() {
                Some(splash) => self.wave(splash, art::weapon_colour(design.weapon)),
                None => self.sparks(0.3, 0.05, Color32::WHITE),
            },
            Look::Death(species) => {
                let traits = species.traits();
                self.sparks(
                    2.6 * traits.radius,
                    0.4 * traits.radius,
                    art::species_colour(species),
                );
                self.say(&format!("+{}", traits.bounty), art::GOLD);
            }
            Look::Breach(lives) => {
                self.wave(1.4, palette::RED);
                self.say(&format!("-{lives}"), palette::RED);
            }
            Look::Built => self.wave(0.9, Color32::WHITE),
            Look::Gold(gold) => self.say(&format!("+{gold}"), art::GOLD),
            Look::Refused(refusal) => self.say(words::refusal(refusal), Color32::WHITE),
        }
    }

    /// Quick at first.
    fn spread(&self) -> f64 {
        1.0 - (1.0 - self.age).powi(3)
    }

    fn wave(&mut self, radius: f64, colour: Color32) {
        let (radius, left) = (radius * self.spread(), 1.0 - self.age as f32);
        self.painter
            .disc(self.at, radius, colour.gamma_multiply(0.4 * left));
        self.painter
            .ring(self.at, radius, 2.0, colour.gamma_multiply(left));
    }

    fn sparks(&mut self, reach: f64, size: f64, colour: Color32) {
        let colour = colour.gamma_multiply(1.0 - (self.age * self.age) as f32);
        for spoke in spokes(7, 9.0 * (self.at.x + self.at.y)) {
            let at = self.at + spoke * reach * self.spread();
            self.painter.disc(at, size * (1.0 - self.age), colour);
        }
    }

    fn say(&mut self, text: &str, colour: Color32) {
        let at = self.at + dvec2(0.0, 0.3 + 0.55 * self.spread());
        let size = (0.32 * self.painter.scale()).max(11.0) as f32;
        let left = 1.0 - self.age.powi(4) as f32;
        let shadow = dvec2(1.0, -1.0) / self.painter.scale();
        for (at, colour) in [(at + shadow, Color32::BLACK), (at, colour)] {
            let colour = colour.gamma_multiply(left);
            self.painter
                .text(at, Align2::CENTER_CENTER, text, size, colour);
        }
    }
}
