use crate::{Time, motion::Motion};

/// What an object is doing at the moment it is sampled. Signs are ignored.
///
/// A NaN is taken as the most demanding value: very fast, or very near.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Activity {
    pub(super) awake: bool,
    pub(super) speed: f64,
    pub(super) acceleration: f64,
    pub(super) distance: f64,
}

impl Activity {
    /// At rest: under any criterion, it gets no event.
    pub const RESTING: Self = Self {
        awake: false,
        speed: 0.0,
        acceleration: 0.0,
        distance: 0.0,
    };

    /// Not moving, but busy all the same, as a guard who keeps watch is.
    pub const AWAKE: Self = Self {
        awake: true,
        ..Self::RESTING
    };

    /// Moving steadily, or at rest if `speed` is 0.
    pub fn moving(speed: f64) -> Self {
        Self::accelerating(speed, 0.0)
    }

    /// Moving and accelerating, or at rest if both are 0.
    pub fn accelerating(speed: f64, acceleration: f64) -> Self {
        Self {
            awake: speed != 0.0 || acceleration != 0.0,
            speed: speed.abs(),
            acceleration: acceleration.abs(),
            distance: 0.0,
        }
    }

    /// What a [`Motion`] is doing at `now`.
    pub fn of<const N: usize>(motion: &Motion<N>, now: Time) -> Self {
        let squared: f64 = motion.acceleration().iter().map(|a| a * a).sum();
        Self::accelerating(motion.speed_at(now), squared.sqrt())
    }

    /// The same, this far from the camera. Without it the distance is 0.
    #[must_use]
    pub fn at_distance(mut self, distance: f64) -> Self {
        self.distance = distance.abs();
        self
    }
}
