use super::{Activity, Error};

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
            Error::unless_ordered(name, low.0, high.0)?;
            Error::unless_positive("sampling rate", low.1)?;
            Error::unless_positive("sampling rate", high.1)
        };
        match self {
            Self::Fixed(rate) => Error::unless_positive("sampling rate", rate),
            Self::BySpeed(slow, fast) => band("speed", slow, fast),
            Self::PositionError(bound) => Error::unless_positive("position error", bound),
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
