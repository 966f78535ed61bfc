//! The component that says what an entity's rate is made of.

use hecs::Entity;

use super::behind::Behind;
use super::follow::Leaderless;
use crate::scheduled::Tie;
use crate::scheduled::{MAX_RATE, OwnClock, Progress, Stage};
use crate::{Error, Event, Scheduled, Span, Time};

/// What the rate of an entity's clock is made of. An entity has it once [`ClockMut`](super::ClockMut)
/// has changed it, or another follows it. [`Scheduled::rate`] is the result.
#[derive(Clone, Debug)]
pub struct Timing {
    /// What `set_rate` was given.
    pub(super) own: Rate,
    /// The product of it all, as the followers know it. Freezing and catching up are no part of it.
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
    /// The place that was last checked for a follower that has gone.
    pub(super) swept: u32,
    /// Each with its end, in the time of the entity's group.
    pub(super) slows: Vec<(Rate, Time)>,
    /// Only from a file of version 1, until it is [upgraded](super::behind::upgrade).
    #[cfg_attr(feature = "serde", serde(rename = "lag"))]
    pub(super) old_lag: Option<OldLag>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) behind: Option<Box<Behind>>,
    /// The flow stores it.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) drive: Option<Drive>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) tie: Tie,
}

/// The share of the flow that drives a clock, and the rate that the clock would have without it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drive {
    pub(super) share: f64,
    pub(super) before: f64,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct OldLag {
    /// The clock as it would be if it had never been frozen.
    pub(super) unfrozen: OwnClock,
    /// Zero while it is frozen.
    pub(super) speed: Rate,
}

impl Drop for Timing {
    #[inline]
    fn drop(&mut self) {
        if let Some(Extras { tie, followers, .. }) = self.extras.as_deref_mut() {
            let (leader, followers) = (self.leader, std::mem::take(followers));
            tie.post(|| Leaderless { leader, followers });
        }
    }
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
        OwnClock::check(rate).map(|()| Self(rate.abs()))
    }
}

impl Timing {
    pub(super) fn new(rate: Rate) -> Self {
        Self {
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

    /// The factor of each timed slow, and the time at which that ends. Add what the entity is
    /// [behind](Self::behind) for the world's time.
    pub fn slows(&self) -> impl Iterator<Item = (f64, Time)> {
        let slows = self.extras.iter().flat_map(|extras| &extras.slows);
        slows.map(|&(factor, end)| (factor.0, end))
    }

    /// Whether this very clock is [frozen](super::ClockMut::freeze), and not only one that it follows.
    pub fn is_frozen(&self) -> bool {
        self.stage()
            .is_some_and(|it| it.progress == Progress::Frozen)
    }

    /// How much of the world's time it has to make up, while it or a clock that it follows is frozen or
    /// catching up. `scheduled` is the entity's.
    pub fn behind<E: Event>(&self, scheduled: &Scheduled<E>, now: Time) -> Span {
        now - scheduled.present(u16::MAX, now)
    }

    pub(crate) fn rate_before_drive(&self) -> Option<f64> {
        Some(self.extras.as_ref()?.drive?.before)
    }

    /// After a load. The rate has the share in it already.
    pub(crate) fn restore_drive(&mut self, share: f64, before: f64) {
        if let Some(extras) = self.extras.as_mut().filter(|_| share < 1.0) {
            extras.drive.get_or_insert(Drive { share, before });
        }
    }

    /// That of the group that it leads, if that is behind.
    pub(super) fn stage(&self) -> Option<Stage> {
        Some(self.extras.as_ref()?.behind.as_ref()?.stage)
    }

    pub(super) fn behind_mut(&mut self) -> Option<&mut Behind> {
        self.extras.as_mut()?.behind.as_deref_mut()
    }

    pub(super) fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }
}

#[cfg(feature = "serde")]
mod stored {
    use std::borrow::Cow;

    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Behind, Entity, Extras, Rate, Timing};
    use crate::versioned::Versioned;

    /// Version 2 adds `behind`. Version 1 is still written without that.
    #[derive(Serialize, Deserialize)]
    #[serde(rename = "Timing")]
    struct Stored<'a> {
        version: u32,
        own: Rate,
        rate: Rate,
        leader: Option<Entity>,
        place: u32,
        extras: Option<Cow<'a, Extras>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        behind: Option<Cow<'a, Behind>>,
    }

    impl Serialize for Timing {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let behind = self.extras.as_ref().and_then(|it| it.behind.as_deref());
            let stored = Stored {
                version: 1 + u32::from(behind.is_some()),
                own: self.own,
                rate: self.rate,
                leader: self.leader,
                place: self.place,
                extras: self.extras.as_deref().map(Cow::Borrowed),
                behind: behind.map(Cow::Borrowed),
            };
            stored.serialize(serializer)
        }
    }

    impl<'de> Deserialize<'de> for Timing {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let stored = Stored::deserialize(Versioned(deserializer))?;
            if !(1..=2).contains(&stored.version) {
                return Err(D::Error::custom(format_args!(
                    "it is in format version {}, and this release reads up to version 2",
                    stored.version
                )));
            }
            let mut timing = Self {
                own: stored.own,
                rate: stored.rate,
                leader: stored.leader,
                place: stored.place,
                extras: stored.extras.map(|it| Box::new(it.into_owned())),
            };
            match stored.behind {
                Some(it) if it.stage.is_valid() => {
                    timing.extras().behind = Some(Box::new(it.into_owned()))
                }
                Some(_) => {
                    return Err(D::Error::custom("it is behind in a way that no run can be"));
                }
                None => {}
            }
            Ok(timing)
        }
    }
}
