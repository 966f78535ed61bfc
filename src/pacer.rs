//! Turns readings of a wall clock into simulated time.

use std::time::Duration;

use crate::scale::{decompose, shifted};
use crate::{Error, Span, TICKS_PER_SECOND};

/// A nanosecond is exactly `TICKS / NANOS` ticks.
const TICKS: u128 = 441;
const NANOS: u128 = 125;
const _: () = assert!(TICKS * 1_000_000_000 == NANOS * TICKS_PER_SECOND as u128);

/// What is owed is counted in parts of a tick, as fine as lets a `u128` hold any span.
const PART_BITS: i32 = 56;
const PARTS_PER_TICK: u128 = NANOS << PART_BITS;

/// Turns wall-clock readings into simulated time, at a speed that may change.
///
/// It reads no clock itself. A reading is the time since any fixed moment, such as
/// `started.elapsed()`. Fractions of a tick are carried from step to step, so the steps add up to
/// the exact time, to the nearest tick, however often the speed changes.
///
/// ```
/// use hecs_desk::{Pacer, Span};
/// use std::time::Duration;
///
/// let ms = Duration::from_millis;
/// let mut pacer = Pacer::new();
/// assert_eq!(pacer.step(ms(1000)), Span::ZERO); // the first reading is the base
/// assert_eq!(pacer.step(ms(1016)), Span::from_millis(16));
///
/// pacer.set_speed(ms(1016), 0.5)?;
/// assert_eq!(pacer.step(ms(1032)), Span::from_millis(8));
/// # Ok::<(), hecs_desk::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pacer {
    speed: f64,
    max_step: Duration,
    last_reading: Option<Duration>,
    expected_sleep: Duration,
    dropped: Duration,
    /// In parts, and half a tick ahead, so that cutting off the fraction rounds to the nearest.
    owed: u128,
}

impl Default for Pacer {
    fn default() -> Self {
        Self::new()
    }
}

impl Pacer {
    /// A pacer at speed 1, with a longest step of 250 ms.
    pub fn new() -> Self {
        Self {
            speed: 1.0,
            max_step: Duration::from_millis(250),
            last_reading: None,
            expected_sleep: Duration::ZERO,
            dropped: Duration::ZERO,
            owed: PARTS_PER_TICK / 2,
        }
    }

    /// The simulated time owed since the last `step`, or [`Span::FOREVER`] if no span holds it.
    ///
    /// The first reading, or one that goes back, owes nothing and is the new base.
    pub fn step(&mut self, wall: Duration) -> Span {
        self.read(wall);
        self.expected_sleep = Duration::ZERO;
        self.take_whole_ticks()
    }

    /// Sets the simulated seconds per wall second, from the reading `wall` on. 0 pauses.
    ///
    /// The time before `wall` is owed at the old speed, and comes with the next [`step`](Self::step).
    /// From an event's handler, call [`set_speed_within`](Self::set_speed_within).
    ///
    /// ```
    /// # use hecs_desk::{Pacer, Span};
    /// # let ms = std::time::Duration::from_millis;
    /// let mut pacer = Pacer::new();
    /// pacer.step(ms(0));
    /// pacer.set_speed(ms(10), 0.0)?;
    /// assert_eq!(pacer.step(ms(16)), Span::from_millis(10));
    /// assert_eq!(pacer.step(ms(32)), Span::ZERO);
    /// # Ok::<(), hecs_desk::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidRate`] if `speed` is negative, NaN or infinite. Nothing changes then.
    pub fn set_speed(&mut self, wall: Duration, speed: f64) -> Result<(), Error> {
        if !(0.0..=f64::MAX).contains(&speed) {
            return Err(Error::InvalidRate { rate: speed });
        }
        self.read(wall);
        self.speed = speed.abs(); // -0.0 passes the check
        Ok(())
    }

    /// [`set_speed`](Self::set_speed) from the handler of an event, with `left` of the last step still
    /// to run. Returns what to run in its place.
    ///
    /// A lower speed counts from that event on: `left`, and all else that is owed, shrink with it. A
    /// higher one counts from `wall`.
    ///
    /// ```
    /// # use hecs_desk::{Pacer, Span, Time};
    /// # let ms = std::time::Duration::from_millis;
    /// let mut pacer = Pacer::new();
    /// pacer.set_speed(ms(0), 1000.0)?;
    /// let mut limit = Time::ZERO + pacer.step(ms(20));
    ///
    /// let now = Time::from_secs(5); // an event on the way to 20 s
    /// limit = now + pacer.set_speed_within(ms(20), limit - now, 1.0)?;
    /// assert_eq!(limit, Time::from_millis(5015));
    /// # Ok::<(), hecs_desk::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `set_speed`.
    pub fn set_speed_within(
        &mut self,
        wall: Duration,
        left: Span,
        speed: f64,
    ) -> Result<Span, Error> {
        let old = self.speed;
        self.set_speed(wall, speed)?;
        let owed = slowed(self.take_whole_ticks(), old, speed);
        self.owed += u128::from(owed.ticks()) * PARTS_PER_TICK;
        Ok(slowed(left, old, speed))
    }

    /// The simulated seconds per wall second.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the most wall time that counts between two readings.
    ///
    /// The rest, after a suspend or a breakpoint, is [dropped](Self::dropped) and not made up.
    /// `Duration::MAX` drops nothing.
    pub fn set_max_step(&mut self, wall: Duration) {
        self.max_step = wall;
    }

    /// All the wall time dropped so far.
    ///
    /// ```
    /// # use hecs_desk::{Pacer, Span};
    /// # let ms = std::time::Duration::from_millis;
    /// let mut pacer = Pacer::new();
    /// pacer.step(ms(0));
    /// assert_eq!(pacer.step(ms(5000)), Span::from_millis(250));
    /// assert_eq!(pacer.dropped(), ms(4750));
    /// ```
    pub fn dropped(&self) -> Duration {
        self.dropped
    }

    /// How long `span` takes at this speed, rounded up, for sleeping. `None` while paused.
    ///
    /// [`Span::FOREVER`], and whatever else is too long for a `Duration`, takes `Duration::MAX`.
    ///
    /// ```
    /// # use hecs_desk::{Pacer, Span};
    /// # let ms = std::time::Duration::from_millis;
    /// let mut pacer = Pacer::new();
    /// pacer.set_speed(ms(0), 4.0)?;
    /// assert_eq!(pacer.wall_time(Span::from_secs(1)), Some(ms(250)));
    /// # Ok::<(), hecs_desk::Error>(())
    /// ```
    pub fn wall_time(&self, span: Span) -> Option<Duration> {
        if self.speed == 0.0 {
            return None;
        }
        if span == Span::FOREVER {
            return Some(Duration::MAX);
        }
        // Bisecting the sum that `step` makes, instead of dividing, means that the two agree.
        let wanted = u128::from(span.ticks()) * PARTS_PER_TICK;
        let (mut low, mut high) = (0, Duration::MAX.as_nanos());
        while low < high {
            let middle = low.midpoint(high);
            if parts(middle, self.speed) < wanted {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        let (secs, nanos) = (low / 1_000_000_000, low % 1_000_000_000);
        Some(Duration::new(secs as u64, nanos as u32))
    }

    /// Announces a sleep on purpose: the next [`step`](Self::step) allows this much more than the
    /// [longest step](Self::set_max_step). Several sleeps before one step add up.
    ///
    /// ```
    /// # use hecs_desk::{Pacer, Span};
    /// # let ms = std::time::Duration::from_millis;
    /// let mut pacer = Pacer::new();
    /// pacer.step(ms(0));
    /// pacer.expect_sleep(ms(5000));
    /// assert_eq!(pacer.step(ms(5003)), Span::from_millis(5003));
    /// ```
    pub fn expect_sleep(&mut self, wall: Duration) {
        self.expected_sleep = self.expected_sleep.saturating_add(wall);
    }

    fn take_whole_ticks(&mut self) -> Span {
        let ticks = self.owed / PARTS_PER_TICK;
        self.owed %= PARTS_PER_TICK;
        u64::try_from(ticks).map_or(Span::FOREVER, Span::from_ticks)
    }

    pub(crate) fn read(&mut self, wall: Duration) {
        let last = self.last_reading.replace(wall).unwrap_or(wall);
        let elapsed = wall.saturating_sub(last);
        let excess = elapsed.saturating_sub(self.max_step);
        let dropped = excess.saturating_sub(self.expected_sleep);
        self.expected_sleep = self.expected_sleep.saturating_sub(excess);
        self.dropped = self.dropped.saturating_add(dropped);
        let counted = (elapsed - dropped).as_nanos();
        self.owed = self.owed.saturating_add(parts(counted, self.speed));
    }
}

/// What is left of a span that was owed at the speed `old`, once the speed is `new`. It never grows,
/// or a world that is a little behind would leap when it is sped up.
pub(crate) fn slowed(owed: Span, old: f64, new: f64) -> Span {
    if new >= old {
        return owed;
    }
    Span::from_ticks((owed.ticks() as f64 * (new / old)).round() as u64)
}

/// The parts that pass in a `Duration`'s `nanos` at `speed`. Saturates.
///
/// The product is taken in integers: an `f64` would lose whole ticks from a long span.
fn parts(nanos: u128, speed: f64) -> u128 {
    let (mantissa, exponent) = decompose(speed);
    let shift = exponent + PART_BITS;
    let scaled = nanos * TICKS;
    let (high, low) = (scaled >> 64, scaled & u128::from(u64::MAX));
    shifted(high * mantissa, shift + 64).saturating_add(shifted(low * mantissa, shift))
}
