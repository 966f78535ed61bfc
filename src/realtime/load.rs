use hecs::{Entity, World};

use super::{status::Window, target::Target};
use crate::sampling::Sampling;

/// How much sampling to give up, because the machine cannot keep up.
///
/// It reaches the world as an ordinary world event; see [`Runner::shed_load`](super::Runner::shed_load).
/// A recording therefore holds it, and replays the same on a faster machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Load(u8);

impl Load {
    /// Nothing is given up.
    pub const NONE: Self = Self(0);
    const HIGHEST: u8 = 6;

    /// Each level halves the sampling rates once more. Levels above 6 count as 6.
    pub fn from_level(level: u8) -> Self {
        Self(level.min(Self::HIGHEST))
    }

    /// How many times longer sampling intervals should be: 1, 2, 4 and so on, up to 64.
    pub fn factor(self) -> u32 {
        1 << self.0.min(Self::HIGHEST)
    }

    /// Passes the load to every [`Sampling`] component that is [sheddable](Sampling::sheddable).
    /// Each object slows from its next sample on. This runs one query over them.
    pub fn apply(self, world: &mut World) {
        for sampling in world.query_mut::<&mut Sampling>() {
            sampling.shed(self.factor());
        }
    }
}

/// Calm windows before a lower level is tried, at first and at most.
const PATIENCE: (u32, u32) = (8, 256);
/// A level above none is repeated this often, in windows, for the objects spawned since.
const REPEAT: u32 = 4;

/// Chooses the level. It rises while the world keeps running out of time, and falls when twice the
/// work would fit. The runner cannot know how much of the work is sheddable, so after a calm spell
/// it also tries a lower level, and waits twice as long each time that fails.
pub(super) struct Shedder<E> {
    pub(super) target: Target,
    pub(super) event: fn(Load) -> E,
    pub(super) load: Load,
    /// The world may hold another level than `load`.
    pub(super) unsent: bool,
    calm: u32,
    patience: u32,
    on_trial: bool,
    since_change: u32,
}

impl<E> Shedder<E> {
    pub(super) fn new(entity: Entity, event: fn(Load) -> E) -> Self {
        Self {
            target: Target::new(entity),
            event,
            load: Load::NONE,
            unsent: false,
            calm: 0,
            patience: PATIENCE.0,
            on_trial: false,
            since_change: 0,
        }
    }

    /// `used` is the part of the time open to the world that it took. A world that is busy but
    /// not `losing_ground` is only making up its lag.
    pub(super) fn observe(&mut self, window: &Window, used: f64, losing_ground: bool) {
        let level = self.load.0;
        self.since_change = self.since_change.wrapping_add(1);
        self.calm = match window.cut_rounds {
            0 => self.calm.saturating_add(1),
            _ => 0,
        };
        if self.on_trial && self.calm >= PATIENCE.0 {
            (self.on_trial, self.patience) = (false, PATIENCE.0);
        }

        // A change needs a window to show, since objects only slow at their next sample.
        let settled = level == 0 || self.since_change >= 2;
        if window.cut_rounds == window.rounds && losing_ground && settled {
            if std::mem::take(&mut self.on_trial) {
                self.patience = (self.patience * 2).min(PATIENCE.1);
            }
            self.change_to(level + 1);
        } else if level > 0 && (self.calm >= self.patience || (self.calm >= 2 && used < 0.4)) {
            self.on_trial = true;
            self.change_to(level - 1);
        } else if level > 0 && self.since_change.is_multiple_of(REPEAT) {
            self.unsent = true;
        }
    }

    fn change_to(&mut self, level: u8) {
        self.load = Load::from_level(level);
        (self.unsent, self.calm, self.since_change) = (true, 0, 0);
    }
}
