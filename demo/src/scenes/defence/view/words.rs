//! What things are called on the screen.

use crate::scenes::defence::puff::Refusal;
use crate::scenes::defence::rules::{DOSES, Design, Species, Weapon};

/// A name, and what it is good for.
pub(super) fn weapon(weapon: Weapon) -> (&'static str, &'static str) {
    match weapon {
        Weapon::Crossbow => ("Crossbow", "Quick bolts at one creep"),
        Weapon::Frost => ("Frost", "Slows time for a group"),
        Weapon::Poison => ("Poison", "Eats through armour and swarms"),
    }
}

/// A name, and what to beware of.
pub(super) fn species(species: Species) -> (&'static str, &'static str) {
    match species {
        Species::Grunt => ("grunt", "plain and steady"),
        Species::Runner => ("runner", "fast; frost helps"),
        Species::Mite => ("mite", "a swarm; splash it"),
        Species::Beetle => ("beetle", "armoured; poison it"),
        Species::Troll => ("troll", "heals, and takes 3 lives"),
    }
}

pub(super) fn effect(design: Design) -> String {
    let (damage, range) = (design.damage(), design.range());
    match design.weapon {
        Weapon::Crossbow => format!("{damage} damage, range {range}"),
        Weapon::Frost => format!("slows to {:.0}%, range {range}", 100.0 * design.chill()),
        Weapon::Poison => format!("{DOSES} doses of {damage}, range {range}"),
    }
}

pub(super) fn refusal(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::NoGold => "Not enough gold",
        Refusal::NoRoom => "Build on free grass",
        Refusal::NoTower => "No tower here",
        Refusal::TopLevel => "Already at the top level",
    }
}
