//! The component that says what an entity's rate is made of.

use hecs::Entity;

use crate::scheduled::{Clock, MAX_RATE};
use crate::{Error, Event, Scheduled, Span, Time};

/// What the rate of an entity's clock is made of. An entity has it once [`OwnClock`](super::OwnClock)
/// has changed it, or another follows it. [`Scheduled::rate`] is the result.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Timing {
    #[cfg(feature = "serde")]
    version: super::version::Version,
    /// What `set_rate` was given.
    pub(super) own: Rate,
    /// The product of it all, as the followers know it.
    pub(super) rate: Rate,
    pub(super) leader: Option<Entity>,
    /// Its index among the leader's followers.
    pub(super) place: u32,
    pub(super) extras: Option<Box<Extras>>,
}

/// What an entity that only follows does not need.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Extras {
    /// An entry counts only if that entity's `leader` and `place` point back at it.
    pub(super) followers: Vec<Entity>,
    /// The place that was last checked for a follower despawned without a word.
    pub(super) swept: u32,
    /// Each with its end, on the world's clock.
    pub(super) slows: Vec<(Rate, Time)>,
    pub(super) lag: Option<Lag>,
}

/// A clock that is frozen, or is catching up.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Lag {
    /// The clock as it would be if it had never been frozen.
    pub(super) unfrozen: Clock,
    /// Zero while it is frozen.
    pub(super) speed: Rate,
}

/// From 0 to the highest rate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "f64")
)]
pub(super) struct Rate(pub(super) f64);

impl Rate {
    pub(super) const ONE: Self = Self(1.0);
    pub(super) const ZERO: Self = Self(0.0);

    /// Stops at the highest rate.
    pub(super) fn product(factors: impl IntoIterator<Item = Self>) -> Self {
        let product: f64 = factors.into_iter().map(|factor| factor.0).product();
        // NaN is zero times a product that has overflowed.
        Self(if product.is_nan() {
            0.0
        } else {
            product.min(MAX_RATE.into())
        })
    }
}

impl TryFrom<f64> for Rate {
    type Error = Error;

    fn try_from(rate: f64) -> Result<Self, Error> {
        Clock::check(rate).map(|()| Self(rate.abs()))
    }
}

impl Timing {
    pub(super) fn new(rate: Rate) -> Self {
        Self {
            #[cfg(feature = "serde")]
            version: super::version::Version,
            own: rate,
            rate,
            leader: None,
            place: 0,
            extras: None,
        }
    }

    /// The entity whose clock it follows.
    pub fn leader(&self) -> Option<Entity> {
        self.leader
    }

    /// The rate that it was [given](crate::Sim::set_rate), before its slows and its leader.
    pub fn own_rate(&self) -> f64 {
        self.own.0
    }

    /// The factor of each timed slow, and the world's time at which that ends.
    pub fn slows(&self) -> impl Iterator<Item = (f64, Time)> {
        let slows = self.extras.iter().flat_map(|extras| &extras.slows);
        slows.map(|&(factor, end)| (factor.0, end))
    }

    /// Whether this very clock is [frozen](super::OwnClock::freeze), and not only one that it follows.
    pub fn is_frozen(&self) -> bool {
        self.lag().is_some_and(|lag| lag.speed == Rate::ZERO)
    }

    /// How much it has to make up, while it is frozen or catching up. `scheduled` is the entity's.
    pub fn behind<E: Event>(&self, scheduled: &Scheduled<E>, now: Time) -> Span {
        let behind = |lag: &Lag| lag.unfrozen.read(now).since(scheduled.own_time(now));
        self.lag().map_or(Span::ZERO, behind)
    }

    pub(super) fn lag(&self) -> Option<&Lag> {
        self.extras.as_ref()?.lag.as_ref()
    }

    pub(super) fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }
}
