//! Puffs: splashes, sparks and floating words.

use std::collections::BTreeMap;
use std::time::Duration;

use hecs_desk::Scheduled;
use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::hecs::Entity;

use super::pen::spokes;
use super::{art, words};
use crate::egui::{Color32, Rect, vec2};
use crate::paint::{Painter, palette};
use crate::platform;
use crate::scene::Frame;
use crate::scenes::defence::event::{DefenceEvent, DefenceEventKind};
use crate::scenes::defence::model::Defence;
use crate::scenes::defence::puff::{Look, Puff};

/// How long a puff lasts by the wall clock while the game is paused.
const PAUSED_LIFE: Duration = Duration::from_millis(1_200);

/// What the view remembers of the puffs, whose timers stand still in a pause.
#[derive(Debug, Default)]
pub(super) struct Effects {
    /// When each puff was first drawn in a pause.
    paused_at: BTreeMap<Entity, Duration>,
}

/// One puff at one instant.
struct Effect<'a> {
    painter: &'a mut Painter,
    /// Where newer puffs have put words in this frame.
    taken: &'a mut Vec<Rect>,
    at: DVec2,
    /// From 0 to 1.
    age: f64,
}

impl Effects {
    pub(super) fn draw(&mut self, frame: &Frame<'_, Defence>, painter: &mut Painter) {
        let (visible, wall) = (painter.visible(), platform::now());
        self.paused_at.retain(|&puff, _| frame.world.contains(puff));
        let mut shown = Vec::new();
        let mut puffs = frame
            .world
            .query::<(Entity, &Puff, &Scheduled<DefenceEvent>)>();
        for (entity, &puff, timers) in &mut puffs {
            if visible.reaches(puff.at, 1.5)
                && let Some(mut age) = timers.progress(DefenceEventKind::Vanish, frame.now)
            {
                // The others are part of the picture that was paused.
                let answers_user =
                    matches!(puff.look, Look::Built | Look::Gold(_) | Look::Refused(_));
                if answers_user && frame.speed() == 0.0 {
                    self.paused_at.entry(entity).or_insert(wall);
                }
                if let Some(&since) = self.paused_at.get(&entity) {
                    age += wall.saturating_sub(since).div_duration_f64(PAUSED_LIFE);
                }
                shown.extend((age < 1.0).then_some((age, puff)));
            }
        }
        shown.sort_by(|a, b| a.0.total_cmp(&b.0));
        let taken = &mut Vec::new();
        for (age, Puff { at, look }) in shown {
            Effect {
                painter,
                taken,
                at,
                age,
            }
            .show(look);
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
        // A letter is about half as wide as it is high.
        let extent = vec2(0.5 * size * text.len() as f32, size);
        let place = Rect::from_center_size(self.painter.to_screen(at), extent);
        if self.taken.iter().any(|other| other.intersects(place)) {
            return;
        }
        self.taken.push(place);
        let left = 1.0 - self.age.powi(4) as f32;
        let shadow = dvec2(1.0, -1.0) / self.painter.scale();
        for (at, colour) in [(at + shadow, Color32::BLACK), (at, colour)] {
            let colour = colour.gamma_multiply(left);
            self.painter.label(at, text, size, colour);
        }
    }
}
