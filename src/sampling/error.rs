/// Why a [`Sampling`](super::Sampling) was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite, negative, or zero where that makes no sense.
    #[error("a {name} of {value} is not a positive, finite number")]
    #[non_exhaustive]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The number.
        value: f64,
    },
    /// The two ends of a range are the wrong way round.
    #[error("the lower {name}, {low}, is above the higher, {high}")]
    #[non_exhaustive]
    OutOfOrder {
        /// What the range is of.
        name: &'static str,
        /// The end that should be the lower.
        low: f64,
        /// The end that should be the higher.
        high: f64,
    },
}

impl Error {
    pub(super) fn unless_positive(name: &'static str, value: f64) -> Result<(), Self> {
        if value > 0.0 && value.is_finite() {
            Ok(())
        } else {
            Err(Self::OutOfRange { name, value })
        }
    }

    pub(super) fn unless_zero_or_more(name: &'static str, value: f64) -> Result<(), Self> {
        if value == 0.0 {
            Ok(())
        } else {
            Self::unless_positive(name, value)
        }
    }

    pub(super) fn unless_ordered(name: &'static str, low: f64, high: f64) -> Result<(), Self> {
        Self::unless_zero_or_more(name, low)?;
        Self::unless_zero_or_more(name, high)?;
        if low <= high {
            Ok(())
        } else {
            Err(Self::OutOfOrder { name, low, high })
        }
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
