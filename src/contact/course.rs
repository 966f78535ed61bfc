//! Motion, and instants that fall between two ticks.

use glam::DVec2;

use crate::motion::predict::{Path, plane};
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

    /// The earliest instant whose event can fire at `tick`.
    pub(super) const fn opening(tick: Time) -> Self {
        Self { tick, offset: -1.0 }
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

/// Where a point was at one moment, and its velocity then, on the world's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Course {
    pub(super) origin: DVec2,
    pub(super) velocity: DVec2,
    pub(super) since: Moment,
}

/// A [`Path`] in glam's vectors. Its times are seconds from its start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    pub(super) position: DVec2,
    pub(super) velocity: DVec2,
    pub(super) pull: DVec2,
}

impl Flight {
    #[inline]
    pub(super) fn new(position: DVec2, velocity: DVec2, pull: DVec2) -> Self {
        Self {
            position,
            velocity,
            pull,
        }
    }

    /// As seen from `point`.
    #[inline]
    pub(super) fn path(&self, point: DVec2) -> Path<2> {
        Path {
            position: (self.position - point).into(),
            velocity: self.velocity.into(),
            acceleration: self.pull.into(),
        }
    }

    #[inline]
    pub(super) fn after(&self, seconds: f64) -> Self {
        let position = self.position + (self.velocity + self.pull * (0.5 * seconds)) * seconds;
        Self::new(position, self.velocity + self.pull * seconds, self.pull)
    }

    #[inline]
    pub(super) fn chord(&self, [from, until]: [f64; 2]) -> Chord {
        let span = until - from;
        Chord {
            start: self.after(from).position,
            way: (self.velocity + self.pull * (from + 0.5 * span)) * span,
            strays: 0.125 * self.pull.abs().element_sum() * span * span,
        }
    }

    /// The corners of the rectangle that it covers in a window.
    #[inline]
    pub(super) fn covers(&self, [from, until]: [f64; 2]) -> [DVec2; 2] {
        let (a, b) = (self.after(from).position, self.after(until).position);
        let apex = |axis: usize| {
            let seconds = -self.velocity[axis] / self.pull[axis];
            self.after(seconds.max(from).min(until)).position[axis]
        };
        let apex = DVec2::new(apex(0), apex(1));
        [a.min(b).min(apex), a.max(b).max(apex)]
    }

    /// When a flight that began at `since` leaves the rectangle that it is in `now`, whose sides
    /// may be infinite. Also the axis, and 1 if it leaves by the high side or else -1.
    #[inline]
    pub(super) fn leaves(
        &self,
        since: Moment,
        now: Time,
        [low, high]: [DVec2; 2],
    ) -> (Moment, usize, f64) {
        let mut first = (f64::INFINITY, 0, 0.0);
        for axis in 0..2 {
            for (side, way) in [(low[axis], -1.0), (high[axis], 1.0)] {
                let (speed, pull) = (-way * self.velocity[axis], -way * self.pull[axis]);
                if side.is_finite()
                    && let Some(seconds) = plane(way * (side - self.position[axis]), speed, pull)
                    && seconds < first.0
                    // Past its apex, it has left by this side and come back.
                    && (pull <= 0.0 || since.after(-speed / pull).tick > now)
                {
                    first = (seconds, axis, way);
                }
            }
        }
        (since.after(first.0), first.1, first.2)
    }
}

/// The line between the ends of a piece of a flight, and the most that the flight strays from it.
pub(super) struct Chord {
    start: DVec2,
    way: DVec2,
    strays: f64,
}

impl Chord {
    /// A quick test without branches, which every circle passes that the flight reaches.
    #[inline]
    pub(super) fn nears(&self, centre: DVec2, radius: f64) -> bool {
        let apart = centre - self.start;
        // `max` turns the NaN of a chord with no length into zero.
        let share = f64::max(apart.dot(self.way) / self.way.length_squared(), 0.0);
        let reach = 1.01 * (radius + self.strays);
        apart.distance_squared(self.way * share.min(1.0)) <= reach * reach
    }
}
