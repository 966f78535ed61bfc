//! The numbers of the game. Distances are in tiles.

use hecs_desk::Span;
use hecs_desk::contact::Layers;
use serde::{Deserialize, Serialize};

/// Creeps walk through each other, but are shot and seen.
pub(super) const CREEPS: Layers = Layers::single(0);
pub(super) const SHOTS: Layers = Layers::single(1);
pub(super) const TOWERS: Layers = Layers::single(2);

pub(super) const LIVES: u32 = 20;
pub(super) const GOLD: u32 = 130;
pub(super) const WAVE_PERIOD: Span = Span::from_secs(24);
/// Between two looks of the built-in player.
pub(super) const THINKING: Span = Span::from_millis(600);
/// Paid as each wave sets out.
pub(super) const WAGES: u32 = 15;
pub(super) const DOSES: u32 = 6;
pub(super) const DOSE_PERIOD: Span = Span::from_millis(600);
pub(super) const CHILL: Span = Span::from_millis(1_800);
/// A troll gets back one part in this many of its health, each second of its own clock.
pub(super) const HEALING: u32 = 50;

/// The three kinds of tower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weapon {
    /// Quick bolts at one creep.
    #[default]
    Crossbow,
    /// Slows the clocks of the creeps in a small area.
    Frost,
    /// Hurts the creeps in a small area over time, through any armour.
    Poison,
}

impl Weapon {
    pub(super) const ALL: [Self; 3] = [Self::Crossbow, Self::Frost, Self::Poison];

    pub(super) fn basic(self) -> Design {
        Design {
            weapon: self,
            upgrades: 0,
        }
    }
}

/// A kind of tower at one of its three levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    pub(super) weapon: Weapon,
    pub(super) upgrades: u8,
}

impl Design {
    fn by_level<T: Copy>(self, values: [T; 3]) -> T {
        values[usize::from(self.upgrades.min(2))]
    }

    pub(super) fn upgraded(self) -> Option<Self> {
        let upgrades = self.by_level([Some(1), Some(2), None])?;
        Some(Self { upgrades, ..self })
    }

    /// All the gold that it takes to get this far.
    pub(super) fn worth(self) -> u32 {
        self.by_level(match self.weapon {
            Weapon::Crossbow => [40, 100, 200],
            Weapon::Frost => [50, 110, 200],
            Weapon::Poison => [70, 160, 300],
        })
    }

    pub(super) fn upgrade_price(self) -> Option<u32> {
        Some(self.upgraded()?.worth() - self.worth())
    }

    pub(super) fn refund(self) -> u32 {
        self.worth() * 7 / 10
    }

    pub(super) fn range(self) -> f64 {
        self.by_level(match self.weapon {
            Weapon::Crossbow => [2.4, 2.7, 3.0],
            Weapon::Frost | Weapon::Poison => [2.0, 2.25, 2.5],
        })
    }

    pub(super) fn reload(self) -> Span {
        Span::from_millis(match self.weapon {
            Weapon::Crossbow => 550,
            Weapon::Frost => 1_300,
            Weapon::Poison => 1_700,
        })
    }

    pub(super) fn shot_speed(self) -> f64 {
        match self.weapon {
            Weapon::Crossbow => 11.0,
            Weapon::Frost | Weapon::Poison => 6.5,
        }
    }

    /// Of one hit, or of one dose of poison.
    pub(super) fn damage(self) -> u32 {
        self.by_level(match self.weapon {
            Weapon::Crossbow => [10, 23, 46],
            Weapon::Frost => [3, 7, 14],
            Weapon::Poison => [4, 10, 20],
        })
    }

    /// How far a shot splashes, if it does.
    pub(super) fn splash(self) -> Option<f64> {
        (self.weapon != Weapon::Crossbow).then(|| self.by_level([0.7, 0.85, 1.0]))
    }

    /// The rate at which frost of this level leaves a creep's clock.
    pub(super) fn chill(self) -> f64 {
        self.by_level([0.55, 0.45, 0.35])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Species {
    Grunt,
    Runner,
    Mite,
    Beetle,
    Troll,
}

pub(super) struct Traits {
    /// In the first wave.
    health: u32,
    pub(super) speed: f64,
    pub(super) radius: f64,
    /// The share of a hit that gets through its armour, in hundredths.
    pub(super) softness: u32,
    pub(super) bounty: u32,
    /// The lives that it takes at the keep.
    pub(super) harm: u32,
    /// Milliseconds between two of a column.
    pub(super) spacing: u64,
}

impl Species {
    pub(super) fn traits(self) -> Traits {
        let (health, speed, radius, softness, bounty, harm, spacing) = match self {
            Self::Grunt => (50, 1.5, 0.26, 100, 4, 1, 900),
            Self::Runner => (32, 2.7, 0.21, 100, 4, 1, 700),
            Self::Mite => (16, 1.8, 0.14, 100, 1, 1, 220),
            Self::Beetle => (70, 1.15, 0.31, 40, 8, 2, 1_300),
            Self::Troll => (520, 0.95, 0.43, 100, 50, 3, 4_000),
        };
        Traits {
            health,
            speed,
            radius,
            softness,
            bounty,
            harm,
            spacing,
        }
    }

    /// Waves count from 1. `menace` is how steeply the late ones toughen.
    pub(super) fn health(self, wave: u8, menace: u32) -> u32 {
        let later = u32::from(wave.saturating_sub(1));
        self.traits().health * (100 + 12 * later + menace * later * later / 10) / 100
    }
}

/// Who comes in each wave, and how many.
pub(super) const WAVES: [&[(Species, u32)]; 12] = {
    use Species::{Beetle, Grunt, Mite, Runner, Troll};
    [
        &[(Grunt, 8)],
        &[(Grunt, 8), (Runner, 5)],
        &[(Mite, 24), (Grunt, 6)],
        &[(Beetle, 6), (Grunt, 6)],
        &[(Runner, 18)],
        &[(Troll, 1), (Grunt, 10)],
        &[(Mite, 40), (Beetle, 5)],
        &[(Runner, 14), (Grunt, 14)],
        &[(Beetle, 12), (Mite, 20)],
        &[(Troll, 2), (Runner, 12)],
        &[(Grunt, 16), (Mite, 40), (Beetle, 6)],
        &[(Troll, 3), (Beetle, 8), (Runner, 16)],
    ]
};
