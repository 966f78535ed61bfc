//! What a level has once a [flow](crate::flow) uses it.

use hecs::Entity;

use crate::Time;
use crate::scheduled::Tie;

/// Flows move goods even while the level's own clock stands, so a joined level counts in its group's time.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Joint {
    /// It may list a flow twice, or one that has left, until the next solution.
    pub(crate) flows: Vec<Entity>,
    /// The change in a second, from the flows and the level's own slope.
    pub(crate) gain: f64,
    pub(crate) ration: Ration,
    pub(crate) pace: Pace,
    /// How often it has come to each [`Side`] in quick succession, and when it last did.
    pub(crate) arrivals: [u8; 2],
    pub(crate) arrived: Time,
    /// The last solution was not exact.
    pub(crate) is_rough: bool,
    pub(crate) is_stale: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) tie: Tie,
}

impl Joint {
    pub(super) fn is_valid(&self) -> bool {
        self.gain.is_finite() && (0.0..=1.0).contains(&self.ration.share)
    }
}

/// The flows of a level that has gone.
pub(crate) struct Orphans(pub(crate) Vec<Entity>);

impl Drop for Joint {
    fn drop(&mut self) {
        self.tie.post(|| Orphans(std::mem::take(&mut self.flows)));
    }
}

/// What the last solution took from an entity's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Pace {
    /// The clock's rate for a flow, and that times the slope for a level.
    pub(crate) rate: f64,
    pub(crate) is_behind: bool,
}

/// One of a level's two limits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Side {
    Empty,
    Full,
}

impl Side {
    /// Of a rate that leads away from this limit.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Empty => 1.0,
            Self::Full => -1.0,
        }
    }

    /// The one that this rate leads to.
    pub(crate) fn ahead(rate: f64) -> Self {
        if rate < 0.0 { Self::Empty } else { Self::Full }
    }
}

/// How far a level at a limit serves the flows that push against that limit: those above `priority` in full,
/// those of it up to `share`, and the rest not at all.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ration {
    pub(crate) side: Side,
    pub(crate) priority: i8,
    pub(crate) share: f64,
}

impl Default for Ration {
    fn default() -> Self {
        Self::all(Side::Empty)
    }
}

impl Ration {
    pub(crate) fn all(side: Side) -> Self {
        let (priority, share) = (i8::MIN, 1.0);
        Self {
            side,
            priority,
            share,
        }
    }

    pub(crate) fn none(side: Side) -> Self {
        let (priority, share) = (i8::MAX, 0.0);
        Self {
            side,
            priority,
            share,
        }
    }

    pub(crate) fn is_all(self) -> bool {
        self == Self::all(self.side)
    }

    /// The highest share for a flow of this priority, which changes the level at this rate.
    pub(crate) fn allows(self, priority: i8, rate: f64) -> f64 {
        match priority.cmp(&self.priority) {
            _ if Side::ahead(rate) != self.side => 1.0,
            std::cmp::Ordering::Greater => 1.0,
            std::cmp::Ordering::Equal => self.share,
            std::cmp::Ordering::Less => 0.0,
        }
    }
}
