//! An entity's own clock, and its conversion to and from the world's.

use ordered_float::NotNan;

use super::Shift;
use crate::scale::{divide, multiply, saturate};
use crate::{Error, Span, Time};

pub(crate) const MAX_RATE: u32 = 1_000_000;

/// No clock runs faster against the world's, with the speed of a catching up.
pub(crate) const FASTEST: f64 = 1e15;

/// Ticks on an entity's clock. At the highest rate, 64 bits would run out in 87 minutes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct OwnTime(u64, u64); // high and low: many formats lack u128

impl OwnTime {
    pub(crate) const NEVER: Self = Self(u64::MAX, u64::MAX);

    #[inline]
    pub(crate) fn from_ticks(ticks: u128) -> Self {
        Self((ticks >> 64) as u64, ticks as u64)
    }

    #[inline]
    pub(crate) fn ticks(self) -> u128 {
        u128::from(self.0) << 64 | u128::from(self.1)
    }

    pub(crate) fn from_world(time: Time) -> Self {
        match time {
            Time::NEVER => Self::NEVER,
            _ => Self(0, time.ticks()),
        }
    }

    pub(crate) fn to_time(self) -> Time {
        Time::from_ticks(saturate(self.ticks()))
    }

    #[inline]
    pub(crate) fn after(self, span: Span) -> Self {
        match span {
            Span::FOREVER => Self::NEVER,
            _ => Self::from_ticks(self.ticks().saturating_add(span.ticks().into())),
        }
    }

    pub(crate) fn since(self, earlier: Self) -> Span {
        Span::from_ticks(saturate(self.ticks().saturating_sub(earlier.ticks())))
    }
}

/// Always converts from the last change of rate, so rounding does not add up.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "StoredClock", into = "StoredClock")
)]
pub(crate) struct OwnClock {
    rate: NotNan<f64>,
    /// The last change of rate, on the world's clock and on this one.
    since: Time,
    own_since: OwnTime,
}

impl OwnClock {
    /// One that reads `reading` now, and runs at a `rate` that is known to be valid.
    pub(crate) fn from_now(rate: f64, now: Time, reading: OwnTime) -> Self {
        Self {
            rate: NotNan::new(rate.abs()).expect("the rate was checked"),
            since: now,
            own_since: reading,
        }
    }

    /// One that reads as the world's does.
    pub(crate) fn plain() -> Self {
        Self::from_now(1.0, Time::ZERO, OwnTime::default())
    }

    /// The same clock, for a time that has moved. It rounds as it did, unless it would start before zero.
    pub(crate) fn shifted(mut self, shift: Shift) -> Self {
        let start = self.since.max(Time::ZERO + shift.earlier);
        (self.own_since, self.since) = (self.read(start), start);
        shift.apply(&mut self.since);
        self
    }

    pub(crate) fn check(rate: f64) -> Result<(), Error> {
        let is_valid = (0.0..=f64::from(MAX_RATE)).contains(&rate);
        is_valid.then_some(()).ok_or(Error::InvalidRate { rate })
    }

    #[inline]
    pub(crate) fn rate(&self) -> f64 {
        self.rate.into_inner()
    }

    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.rate() == 0.0
    }

    /// What this clock reads at world time `now`.
    #[inline]
    pub(crate) fn read(&self, now: Time) -> OwnTime {
        let elapsed = match ((now - self.since).ticks(), self.rate()) {
            (ticks, 1.0) => ticks.into(),
            (ticks, rate) => multiply(ticks, rate),
        };
        OwnTime::from_ticks(self.own_since.ticks().saturating_add(elapsed))
    }

    /// The world time, no earlier than `now`, at which this clock reaches `deadline`.
    pub(crate) fn due(&self, deadline: OwnTime, now: Time) -> Time {
        self.due_given(self.read(now), deadline, now)
    }

    /// [`due`](Self::due) for a caller that knows what the clock reads `now`.
    #[inline]
    pub(crate) fn due_given(&self, reading: OwnTime, deadline: OwnTime, now: Time) -> Time {
        if self.is_stopped() || deadline == OwnTime::NEVER {
            Time::NEVER
        } else if deadline <= reading {
            now
        } else {
            let span = divide(deadline.ticks() - self.own_since.ticks(), self.rate());
            now.max(self.since + Span::from_ticks(span))
        }
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct StoredClock {
    /// The float's bits, which every format keeps exactly.
    rate: u64,
    since: Time,
    own_since: OwnTime,
}

#[cfg(feature = "serde")]
impl From<OwnClock> for StoredClock {
    fn from(clock: OwnClock) -> Self {
        Self {
            rate: clock.rate().to_bits(),
            since: clock.since,
            own_since: clock.own_since,
        }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<StoredClock> for OwnClock {
    type Error = Error;

    fn try_from(stored: StoredClock) -> Result<Self, Error> {
        match f64::from_bits(stored.rate) {
            rate @ 0.0..=FASTEST => Ok(Self::from_now(rate, stored.since, stored.own_since)),
            rate => Err(Error::InvalidRate { rate }),
        }
    }
}
