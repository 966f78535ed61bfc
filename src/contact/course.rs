//! Straight-line motion, and instants that fall between two ticks.

use glam::DVec2;

use crate::{TICKS_PER_SECOND, Time};

const TICKS: f64 = TICKS_PER_SECOND as f64;
const TICK: f64 = 1.0 / TICKS;

/// An instant this little after a tick counts as on it, so that rounding does not make a contact
/// at exactly one second a tick late.
const SNAP: f64 = 1.0 / 1024.0;

/// An exact instant. Its event fires at `tick`, the first tick that is not before it, but the
/// geometry is worked out at the instant itself.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Moment {
    pub(super) tick: Time,
    /// In ticks, from -1 to `SNAP`.
    pub(super) offset: f32,
}

impl Moment {
    pub(super) const NEVER: Self = Self::at(Time::NEVER);

    pub(super) const fn at(tick: Time) -> Self {
        Self { tick, offset: 0.0 }
    }

    /// Negative if `earlier` is in fact later. Swapping the two negates the result exactly.
    #[inline]
    pub(super) fn seconds_since(self, earlier: Self) -> f64 {
        let (a, b) = (self.tick.ticks(), earlier.tick.ticks());
        let whole = if (a | b) >> 63 == 0 {
            (a as i64 - b as i64) as f64
        } else {
            far_apart(a, b)
        };
        let offset = f64::from(self.offset) - f64::from(earlier.offset);
        (whole + offset) * TICK
    }

    /// The moment `seconds` later. A time in the past means this moment.
    #[inline]
    pub(super) fn after(self, seconds: f64) -> Self {
        if seconds <= 0.0 {
            return self;
        }
        let ticks = seconds * TICKS + f64::from(self.offset);
        // Signed conversions are single instructions, and reach 82 years.
        let (whole, exact) = if ticks < 9e18 {
            let floor = ((ticks - SNAP) as i64).max(0);
            let whole = floor + i64::from((floor as f64) < ticks - SNAP);
            (whole as u64, whole as f64)
        } else {
            (ticks as u64, ticks)
        };
        match self.tick.ticks().checked_add(whole) {
            Some(tick) if tick < u64::MAX && !ticks.is_nan() => Self {
                tick: Time::from_ticks(tick),
                offset: (ticks - exact) as f32,
            },
            _ => Self::NEVER,
        }
    }

    #[inline]
    pub(super) fn later(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

/// After 82 years the difference of two times may not fit an `i64`.
#[cold]
fn far_apart(a: u64, b: u64) -> f64 {
    (i128::from(a) - i128::from(b)) as f64
}

/// Where a point was at one moment, and how it has moved since, on the world's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Course {
    pub(super) origin: DVec2,
    pub(super) velocity: DVec2,
    pub(super) since: Moment,
}

impl Course {
    #[inline]
    pub(super) fn position(&self, moment: Moment) -> DVec2 {
        self.origin + self.velocity * moment.seconds_since(self.since)
    }

    /// The same line, described from `moment` on.
    #[inline]
    pub(super) fn restart(&mut self, moment: Moment) {
        self.origin = self.position(moment);
        self.since = moment;
    }

    /// Readies the course for a change at `now`. After a hit in this very tick it is left to start
    /// at the hit, so that a handler's change takes effect at the exact point of contact.
    #[inline]
    pub(super) fn catch_up(&mut self, now: Time) {
        if self.since.tick != now {
            self.restart(Moment::at(now));
        }
    }
}
