use std::{fmt, str::FromStr};

use crate::Error;

const HIGHEST: u32 = 10_000;

/// How many frames to draw in a second of wall time.
///
/// A frame is drawn when the world has caught up with the wall clock, but never sooner than the
/// ceiling allows and never later than the floor demands. So the rate is whatever the world leaves
/// time for. Nothing is estimated or fed back, and there is nothing to oscillate.
///
/// The world always gets at least as much time as drawing. If one frame takes more than half of
/// the floor's period and the world needs the rest, the rate falls below the floor.
///
/// ```
/// use hecs_desk::realtime::FrameRate;
///
/// assert_eq!("60".parse(), FrameRate::fixed(60));
/// assert_eq!("15-144".parse(), FrameRate::adaptive(15, 144));
/// assert_eq!("adaptive".parse(), Ok(FrameRate::default()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameRate {
    floor: u32,
    ceiling: u32,
    idle: u32,
}

impl FrameRate {
    /// One rate. Under load the game slows down rather than give up frames.
    ///
    /// # Errors
    ///
    /// [`Error::BadArgument`] unless `rate` is from 1 to 10,000.
    pub fn fixed(rate: u32) -> Result<Self, Error> {
        Self::adaptive(rate, rate)
    }

    /// The ceiling while there is time for it, and as little as the floor under load.
    ///
    /// # Errors
    ///
    /// [`Error::BadArgument`] unless both are from 1 to 10,000 and in order.
    pub fn adaptive(floor: u32, ceiling: u32) -> Result<Self, Error> {
        let reason = if let Some(rate) = [floor, ceiling]
            .into_iter()
            .find(|rate| !(1..=HIGHEST).contains(rate))
        {
            format!("{rate} is not from 1 to {HIGHEST} frames a second")
        } else if floor > ceiling {
            format!("the floor, {floor}, is above the ceiling, {ceiling}")
        } else {
            return Ok(Self {
                floor,
                ceiling,
                idle: floor,
            });
        };
        Err(invalid(&reason))
    }

    /// Sets the rate while nothing changes; see [`Runner::set_animating`](super::Runner::set_animating).
    ///
    /// It starts at the floor, because many window libraries read input only once a frame. With 0
    /// there are no frames at all until something happens. It is never more than the ceiling.
    #[must_use]
    pub fn when_idle(self, rate: u32) -> Self {
        let idle = rate.min(self.ceiling);
        Self { idle, ..self }
    }

    /// The lowest rate under load.
    pub fn floor(self) -> u32 {
        self.floor
    }

    /// The highest rate.
    pub fn ceiling(self) -> u32 {
        self.ceiling
    }

    /// The rate while nothing changes.
    pub fn idle(self) -> u32 {
        self.idle
    }
}

/// Adaptive, from 10 to 60.
impl Default for FrameRate {
    fn default() -> Self {
        Self {
            floor: 10,
            ceiling: 60,
            idle: 10,
        }
    }
}

/// Writes `60` or `10-60`.
impl fmt::Display for FrameRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.floor == self.ceiling {
            write!(f, "{}", self.floor)
        } else {
            write!(f, "{}-{}", self.floor, self.ceiling)
        }
    }
}

/// Reads `60`, `10-60` or `adaptive`.
impl FromStr for FrameRate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim().eq_ignore_ascii_case("adaptive") {
            return Ok(Self::default());
        }
        let number = |part: &str| {
            part.trim().parse().map_err(|_| {
                invalid(&format!(
                    "{text:?} is not a whole number, a range such as 10-60, or \"adaptive\""
                ))
            })
        };
        let (floor, ceiling) = text.split_once('-').unwrap_or((text, text));
        Self::adaptive(number(floor)?, number(ceiling)?)
    }
}

fn invalid(reason: &str) -> Error {
    Error::bad_argument(format!("invalid frame rate: {reason}"))
}
