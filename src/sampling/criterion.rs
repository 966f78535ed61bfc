use super::Activity;
use crate::Error;

/// A point of a band: a speed or a distance, and the sampling rate there.
pub(super) type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Criterion {
    Fixed(f64),
    BySpeed(Point, Point),
    PositionError(f64),
    ByDistance(Point, Point),
}

impl Criterion {
    pub(super) fn check(self) -> Result<(), Error> {
        let band = |name: &'static str, low: Point, high: Point| {
            check_ordered(name, low.0, high.0)?;
            check_positive("sampling rate", low.1)?;
            check_positive("sampling rate", high.1)
        };
        match self {
            Self::Fixed(rate) => check_positive("sampling rate", rate),
            Self::BySpeed(slow, fast) => band("speed", slow, fast),
            Self::PositionError(bound) => check_positive("position error", bound),
            Self::ByDistance(near, far) => band("distance", near, far),
        }
    }

    /// Samples a second. It may be zero, infinite or NaN.
    pub(super) fn rate(self, activity: Activity) -> f64 {
        let (speed, distance) = (activity.speed, activity.distance);
        match self {
            Self::Fixed(rate) => rate,
            Self::BySpeed(_, fast) if speed.is_nan() => fast.1,
            Self::BySpeed(slow, fast) => between(slow, fast, speed),
            Self::ByDistance(near, _) if distance.is_nan() => near.1,
            Self::ByDistance(near, far) => between(near, far, distance),
            // Solves speed t + acceleration t² / 2 = bound, which is the worst direction.
            Self::PositionError(bound) => {
                let final_speed = (speed * speed + 2.0 * activity.acceleration * bound).sqrt();
                (speed + final_speed) / (2.0 * bound)
            }
        }
    }
}

fn between(low: Point, high: Point, value: f64) -> f64 {
    if value <= low.0 {
        low.1
    } else if value >= high.0 {
        high.1
    } else {
        low.1 + (high.1 - low.1) * ((value - low.0) / (high.0 - low.0))
    }
}

pub(super) fn check_positive(name: &str, value: f64) -> Result<(), Error> {
    if value > 0.0 && value.is_finite() {
        return Ok(());
    }
    let reason = format!("a {name} of {value} is not a positive, finite number");
    Err(Error::bad_argument(reason))
}

fn check_zero_or_more(name: &str, value: f64) -> Result<(), Error> {
    match value == 0.0 {
        true => Ok(()),
        false => check_positive(name, value),
    }
}

pub(super) fn check_ordered(name: &str, low: f64, high: f64) -> Result<(), Error> {
    check_zero_or_more(name, low)?;
    check_zero_or_more(name, high)?;
    if low <= high {
        return Ok(());
    }
    let reason = format!("the lower {name}, {low}, is above the higher, {high}");
    Err(Error::bad_argument(reason))
}
