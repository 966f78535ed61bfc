//! An entity's own clock, and its conversion to and from the world's.

use ordered_float::NotNan;

use crate::scale::{divide, multiply, saturate};
use crate::{Error, Span, Time};

pub(crate) const MAX_RATE: u32 = 1_000_000;

/// Ticks on an entity's clock. At the highest rate, 64 bits would run out in 87 minutes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct OwnTime(u64, u64); // high and low: many formats lack u128

impl OwnTime {
    pub(crate) const NEVER: Self = Self(u64::MAX, u64::MAX);

    pub(crate) fn from_ticks(ticks: u128) -> Self {
        Self((ticks >> 64) as u64, ticks as u64)
    }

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
pub(crate) struct Clock {
    rate: NotNan<f64>,
    /// The last change of rate, on the world's clock and on this one.
    since: Time,
    own_since: OwnTime,
}

impl Clock {
    pub(crate) fn new(rate: f64, since: Time, own_since: OwnTime) -> Result<Self, Error> {
        match NotNan::new(rate.abs()) {
            Ok(valid) if (0.0..=f64::from(MAX_RATE)).contains(&rate) => Ok(Self {
                rate: valid,
                since,
                own_since,
            }),
            _ => Err(Error::InvalidRate { rate }),
        }
    }

    /// One that reads `skip` ticks past `reading` now, and runs at a `rate` that is known to be valid.
    pub(crate) fn from_now(rate: f64, now: Time, reading: OwnTime, skip: u64) -> Self {
        let reading = reading.after(Span::from_ticks(skip));
        Self::new(rate, now, reading).expect("the rate was checked")
    }

    pub(crate) fn check(rate: f64) -> Result<(), Error> {
        Self::new(rate, Time::ZERO, OwnTime::default()).map(drop)
    }

    pub(crate) fn rate(&self) -> f64 {
        self.rate.into_inner()
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.rate() == 0.0
    }

    /// What this clock reads at world time `now`.
    pub(crate) fn read(&self, now: Time) -> OwnTime {
        let elapsed = multiply((now - self.since).ticks(), self.rate());
        OwnTime::from_ticks(self.own_since.ticks().saturating_add(elapsed))
    }

    /// The world time, no earlier than `now`, at which this clock reaches `deadline`.
    pub(crate) fn due(&self, deadline: OwnTime, now: Time) -> Time {
        if self.is_stopped() || deadline == OwnTime::NEVER {
            Time::NEVER
        } else if deadline <= self.read(now) {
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
impl From<Clock> for StoredClock {
    fn from(clock: Clock) -> Self {
        Self {
            rate: clock.rate().to_bits(),
            since: clock.since,
            own_since: clock.own_since,
        }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<StoredClock> for Clock {
    type Error = Error;

    fn try_from(stored: StoredClock) -> Result<Self, Error> {
        Self::new(f64::from_bits(stored.rate), stored.since, stored.own_since)
    }
}
