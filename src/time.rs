use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};
use std::time::Duration;

use crate::scale::{multiply, saturate};

/// Ticks in one simulated second.
///
/// Every whole microsecond and the periods of 24, 25, 30, 50, 60, 90, 120, 144 and 240 Hz are whole
/// numbers of ticks, so timers do not drift and instants that should tie do tie.
pub const TICKS_PER_SECOND: u64 = 3_528_000_000;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// An instant of simulated time, up to 165 years after [`Time::ZERO`].
///
/// Arithmetic saturates, and [`Time::NEVER`] stays `NEVER`.
///
/// ```
/// use hecs_desk::{Span, Time};
///
/// let later = Time::from_secs(1) + Span::hz(60) * 30;
/// assert_eq!(later, Time::from_millis(1500));
/// assert_eq!(later.to_string(), "1.5s");
/// assert_eq!(later + Span::FOREVER, Time::NEVER);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Time(u64);

/// A length of simulated time.
///
/// Arithmetic saturates, and [`Span::FOREVER`] stays `FOREVER`. Wherever a span is asked for, a
/// [`Duration`] will do.
///
/// ```
/// use hecs_desk::Span;
/// use std::time::Duration;
///
/// assert_eq!(Span::hz(144) * 144, Span::from_secs(1));
/// assert_eq!(Span::from(Duration::from_millis(20)), Span::hz(50));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Span(u64);

macro_rules! count_of_ticks {
    ($name:ident, $endless:ident, $word:literal) => {
        impl $name {
            /// From ticks, of which there are [`TICKS_PER_SECOND`].
            #[inline]
            pub const fn from_ticks(ticks: u64) -> Self {
                Self(ticks)
            }

            /// In ticks, of which there are [`TICKS_PER_SECOND`].
            #[inline]
            pub const fn ticks(self) -> u64 {
                self.0
            }

            /// From whole seconds.
            #[inline]
            pub const fn from_secs(secs: u64) -> Self {
                Self(secs.saturating_mul(TICKS_PER_SECOND))
            }

            /// From whole milliseconds.
            #[inline]
            pub const fn from_millis(millis: u64) -> Self {
                Self(millis.saturating_mul(TICKS_PER_SECOND / 1_000))
            }

            /// From whole microseconds.
            #[inline]
            pub const fn from_micros(micros: u64) -> Self {
                Self(micros.saturating_mul(TICKS_PER_SECOND / 1_000_000))
            }

            #[doc = concat!("In seconds; infinite for [`Self::", stringify!($endless), "`].")]
            #[inline]
            pub fn as_secs_f64(self) -> f64 {
                // A signed number converts in one instruction, and an unsigned one in five.
                match i64::try_from(self.0) {
                    Ok(ticks) => ticks as f64 / TICKS_PER_SECOND as f64,
                    Err(_) => many_seconds(self.0),
                }
            }

            /// From seconds, to the nearest tick. Negative seconds give zero, and too many give
            #[doc = concat!("[`Self::", stringify!($endless), "`].")]
            ///
            /// # Panics
            ///
            /// If `secs` is NaN.
            #[inline]
            #[track_caller]
            pub fn from_secs_f64(secs: f64) -> Self {
                Self(ticks_in(secs))
            }
        }

        impl Add<Span> for $name {
            type Output = Self;
            #[inline]
            fn add(self, span: Span) -> Self {
                Self(self.0.saturating_add(span.0))
            }
        }

        impl Sub<Span> for $name {
            type Output = Self;
            #[inline]
            fn sub(self, span: Span) -> Self {
                match self {
                    Self::$endless => self,
                    _ => Self(self.0.saturating_sub(span.0)),
                }
            }
        }

        impl AddAssign<Span> for $name {
            #[inline]
            fn add_assign(&mut self, span: Span) {
                *self = *self + span;
            }
        }

        impl SubAssign<Span> for $name {
            #[inline]
            fn sub_assign(&mut self, span: Span) {
                *self = *self - span;
            }
        }

        /// Seconds, such as `1.5s`. A precision is honoured: `{:.3}` gives `1.500s`.
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let text = match (*self, f.precision()) {
                    (Self::$endless, _) => $word.to_owned(),
                    (_, Some(digits)) => format!("{:.digits$}s", self.as_secs_f64()),
                    (_, None) => in_seconds(self.0),
                };
                // Unlike `pad`, this does not cut the text to the precision.
                f.pad_integral(true, "", &text)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

count_of_ticks!(Time, NEVER, "never");
count_of_ticks!(Span, FOREVER, "forever");

/// `secs` to the nearest tick, exactly, by one multiplication of whole numbers.
#[inline]
#[track_caller]
fn ticks_in(secs: f64) -> u64 {
    // A positive float is `mantissa * 2^(exponent - 63)`, where the mantissa fills 64 bits. The top
    // half of its product with `TICKS_PER_SECOND * 2^32` counts half ticks if the exponent is 30, and
    // is shifted down for a lower one. A sign bit puts the shift out of range.
    let bits = secs.to_bits();
    let shift = (1023 + 30_u64).wrapping_sub(bits >> 52);
    if shift >= 64 {
        return ticks_in_extreme(secs);
    }
    let mantissa = u128::from(bits << 11 | 1 << 63);
    let product = mantissa * u128::from(TICKS_PER_SECOND << 32);
    let half_ticks = (product >> 64) as u64 >> shift;
    (half_ticks + 1) >> 1
}

/// [`ticks_in`] for less than half a tick, more than 68 years, and NaN.
#[cold]
#[track_caller]
fn ticks_in_extreme(secs: f64) -> u64 {
    assert!(!secs.is_nan(), "a number of seconds is NaN");
    saturate(multiply(TICKS_PER_SECOND, secs.max(0.0)))
}

/// Seconds, from 82 years up.
#[cold]
fn many_seconds(ticks: u64) -> f64 {
    match ticks {
        u64::MAX => f64::INFINITY,
        _ => ticks as f64 / TICKS_PER_SECOND as f64,
    }
}

/// Ten decimals tell any two ticks apart.
fn in_seconds(ticks: u64) -> String {
    let fraction = u128::from(ticks % TICKS_PER_SECOND) * 10_000_000_000;
    let decimals = rounded(fraction, TICKS_PER_SECOND.into());
    let text = format!("{}.{decimals:010}", ticks / TICKS_PER_SECOND);
    format!("{}s", text.trim_end_matches('0').trim_end_matches('.'))
}

#[inline]
const fn rounded(dividend: u128, divisor: u128) -> u128 {
    (dividend + divisor / 2) / divisor
}

impl Time {
    /// When a new scheduler starts.
    pub const ZERO: Self = Self(0);
    /// Later than any other time. An event due then stays pending and does not fire.
    pub const NEVER: Self = Self(u64::MAX);
}

impl Span {
    /// No time at all.
    pub const ZERO: Self = Self(0);
    /// Longer than any other span. An event due after it stays pending and does not fire.
    pub const FOREVER: Self = Self(u64::MAX);

    /// One period at this frequency, to the nearest tick. `hz(0)` is [`Span::FOREVER`].
    #[inline]
    pub const fn hz(frequency: u32) -> Self {
        match frequency {
            0 => Self::FOREVER,
            _ => Self(rounded(TICKS_PER_SECOND as u128, frequency as u128) as u64),
        }
    }

    /// How many times `whole` fits into this span. Equal spans give 1, even zero or endless ones,
    /// so the result is never NaN.
    ///
    /// ```
    /// # use hecs_desk::Span;
    /// assert_eq!(Span::from_millis(500).ratio(Span::from_secs(2)), 0.25);
    /// ```
    pub fn ratio(self, whole: Span) -> f64 {
        match (self, whole) {
            _ if self == whole => 1.0,
            (Self::FOREVER, _) => f64::INFINITY,
            (_, Self::FOREVER) => 0.0,
            _ => self.0 as f64 / whole.0 as f64,
        }
    }

    /// This span times `factor`, to the nearest tick. A negative factor counts as zero.
    ///
    /// # Panics
    ///
    /// If `factor` is NaN.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn mul_f64(self, factor: f64) -> Self {
        assert!(!factor.is_nan(), "a span's factor is NaN");
        match self {
            Self::FOREVER => self,
            _ => Self(saturate(multiply(self.0, factor.max(0.0)))),
        }
    }
}

impl Sub for Time {
    type Output = Span;
    #[inline]
    fn sub(self, earlier: Time) -> Span {
        Span(self.0) - Span(earlier.0)
    }
}

impl Mul<u64> for Span {
    type Output = Self;
    #[inline]
    fn mul(self, factor: u64) -> Self {
        match self {
            Self::FOREVER => self,
            _ => Self(self.0.saturating_mul(factor)),
        }
    }
}

/// Rounds down. Dividing by zero gives [`Span::FOREVER`].
impl Div<u64> for Span {
    type Output = Self;
    #[inline]
    fn div(self, divisor: u64) -> Self {
        match self {
            Self::FOREVER => self,
            _ => self.0.checked_div(divisor).map_or(Self::FOREVER, Self),
        }
    }
}

/// To the nearest tick. More than 165 years is [`Span::FOREVER`].
impl From<Duration> for Span {
    #[inline]
    fn from(duration: Duration) -> Self {
        let fraction = u64::from(duration.subsec_nanos()) * TICKS_PER_SECOND;
        Self::from_secs(duration.as_secs())
            + Self(rounded(fraction.into(), NANOS_PER_SECOND) as u64)
    }
}

/// To the nearest nanosecond. [`Span::FOREVER`] is [`Duration::MAX`].
impl From<Span> for Duration {
    fn from(span: Span) -> Self {
        match span {
            Span::FOREVER => Self::MAX,
            _ => {
                let nanos = rounded(
                    u128::from(span.0) * NANOS_PER_SECOND,
                    TICKS_PER_SECOND.into(),
                );
                Self::from_nanos(nanos as u64)
            }
        }
    }
}
