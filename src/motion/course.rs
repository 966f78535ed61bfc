use super::predict::{self, Path};
use super::vector::{add_scaled, along_plane, difference, dot, length};
use crate::{Span, TICKS_PER_SECOND, Time};

/// In seconds. Hops much shorter than this are kept up by the rounding of their times to ticks.
const SHORTEST_HOP: f64 = 1e-6;

/// A component: motion under constant acceleration in `N` dimensions, on the world's clock.
///
/// Velocities are per second. Predictions are rounded to the nearest tick. They are `None` for what
/// never happens, what lies past the end of time, and where a number is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Motion<const N: usize> {
    time: Time,
    #[cfg_attr(feature = "serde", serde(with = "super::array_serde"))]
    position: [f64; N],
    #[cfg_attr(feature = "serde", serde(with = "super::array_serde"))]
    velocity: [f64; N],
    #[cfg_attr(feature = "serde", serde(with = "super::array_serde"))]
    acceleration: [f64; N],
}

impl<const N: usize> Motion<N> {
    /// Steady motion that passes `position` at `time`.
    pub fn new(time: Time, position: impl Into<[f64; N]>, velocity: impl Into<[f64; N]>) -> Self {
        Self {
            time,
            position: position.into(),
            velocity: velocity.into(),
            acceleration: [0.0; N],
        }
    }

    /// No motion.
    pub fn resting(position: impl Into<[f64; N]>) -> Self {
        Self::new(Time::ZERO, position, [0.0; N])
    }

    /// The same start, under this acceleration.
    #[must_use]
    pub fn with_acceleration(mut self, acceleration: impl Into<[f64; N]>) -> Self {
        self.acceleration = acceleration.into();
        self
    }

    /// The time of the last sample, which the stored values are as of.
    pub fn time(&self) -> Time {
        self.time
    }

    /// The position at the last sample.
    pub fn stored_position(&self) -> [f64; N] {
        self.position
    }

    /// The position at any time, before or after the last sample.
    pub fn position_at(&self, time: Time) -> [f64; N] {
        self.path().position(self.seconds_to(time))
    }

    /// The velocity at any time.
    pub fn velocity_at(&self, time: Time) -> [f64; N] {
        self.path().velocity(self.seconds_to(time))
    }

    /// The length of the velocity at any time.
    pub fn speed_at(&self, time: Time) -> f64 {
        length(self.velocity_at(time))
    }

    /// The distance from a point at any time.
    pub fn distance_at(&self, time: Time, point: impl Into<[f64; N]>) -> f64 {
        length(difference(self.position_at(time), point.into()))
    }

    /// The acceleration.
    pub fn acceleration(&self) -> [f64; N] {
        self.acceleration
    }

    /// Whether it has neither velocity nor acceleration.
    pub fn is_resting(&self) -> bool {
        self.velocity == [0.0; N] && self.acceleration == [0.0; N]
    }

    /// Takes a sample: stores the position and velocity as of `now`. The course stays the same.
    pub fn advance(&mut self, now: Time) {
        (self.position, self.velocity) = (self.position_at(now), self.velocity_at(now));
        self.time = now;
    }

    /// Jumps to a position at `now`, and moves on from there as before.
    pub fn set_position(&mut self, now: Time, position: impl Into<[f64; N]>) {
        self.advance(now);
        self.position = position.into();
    }

    /// Changes the velocity at `now`.
    pub fn set_velocity(&mut self, now: Time, velocity: impl Into<[f64; N]>) {
        self.advance(now);
        self.velocity = velocity.into();
    }

    /// Changes the acceleration from `now` on.
    pub fn set_acceleration(&mut self, now: Time, acceleration: impl Into<[f64; N]>) {
        self.advance(now);
        self.acceleration = acceleration.into();
    }

    /// Comes to rest where it is at `now`.
    pub fn stop(&mut self, now: Time) {
        *self = Self::new(now, self.position_at(now), [0.0; N]);
    }

    /// Bounces at `now` off a wall that faces along `normal`, keeping `restitution` of its speed
    /// towards the wall. If it is not moving towards the wall, its course stays the same.
    pub fn bounce(&mut self, now: Time, normal: impl Into<[f64; N]>, restitution: f64) {
        let normal = normal.into();
        self.advance(now);
        let along = dot(self.velocity, normal) / dot(normal, normal);
        if along < 0.0 {
            self.velocity = add_scaled(self.velocity, normal, -along * (1.0 + restitution));
        }
    }

    /// As [`bounce`](Self::bounce), unless its acceleration would bring it back before it had risen
    /// `lowest_hop` off the wall. Then it stays on the wall, and this returns true: it keeps only the
    /// velocity and acceleration along the wall, and never [reaches](Self::reaches_plane) it again.
    ///
    /// When the wall ends or goes, give the acceleration back with
    /// [`set_acceleration`](Self::set_acceleration).
    ///
    /// ```
    /// use hecs_desk::{Time, motion::Motion};
    ///
    /// let (mut ball, mut now) = (Motion::resting([10.0]).with_acceleration([-9.8]), Time::ZERO);
    /// while let Some(landing) = ball.reaches_plane(now, [0.0], [1.0]) {
    ///     now = landing;
    ///     ball.bounce_or_rest(now, [1.0], 0.5, 0.001);
    /// }
    /// assert!(ball.is_resting());
    /// ```
    pub fn bounce_or_rest(
        &mut self,
        now: Time,
        normal: impl Into<[f64; N]>,
        restitution: f64,
        lowest_hop: f64,
    ) -> bool {
        let normal = normal.into();
        self.bounce(now, normal, restitution);
        let unit = normal.map(|part| part / length(normal));
        let pull = -dot(self.acceleration, unit);
        let slowest = predict::hop_speed(pull, lowest_hop).max(pull * SHORTEST_HOP);
        let rests = pull > 0.0 && dot(self.velocity, unit) <= slowest;
        if rests {
            self.velocity = along_plane(self.velocity, unit);
            self.acceleration = along_plane(self.acceleration, unit);
        }
        rests
    }

    /// The first time from `now` on at which it is at or behind a plane, and heading further in.
    ///
    /// The plane is a wall through `point`, whose `normal`, of any length, faces the open side. An
    /// object that has just bounced off it is heading out, so it is not caught again even if
    /// rounding left it a hair behind. One that is already behind and heading in is caught `now`.
    pub fn reaches_plane(
        &self,
        now: Time,
        point: impl Into<[f64; N]>,
        normal: impl Into<[f64; N]>,
    ) -> Option<Time> {
        let (path, normal) = (self.relative_to(now, &Self::resting(point)), normal.into());
        let [gap, speed, pull] =
            [path.position, path.velocity, path.acceleration].map(|vector| dot(vector, normal));
        after(now, predict::plane(gap, speed, pull)?)
    }

    /// The first time from `now` on at which it is within `range` of a point, and closing in.
    ///
    /// An object that is in range but leaving or still does not count, so that one meeting is not
    /// found twice. [`distance_at`](Self::distance_at) tells whether it is in range now.
    pub fn comes_within(&self, now: Time, point: impl Into<[f64; N]>, range: f64) -> Option<Time> {
        self.meets(now, &Self::resting(point), range)
    }

    /// [`comes_within`](Self::comes_within) for another mover. It holds until either changes course.
    ///
    /// ```
    /// use hecs_desk::{Time, motion::Motion};
    ///
    /// let thief = Motion::new(Time::ZERO, [17.0, 0.0], [6.0, 0.0]);
    /// let dog = Motion::resting([0.0, 0.0]).with_acceleration([4.0, 0.0]);
    /// assert_eq!(dog.meets(Time::ZERO, &thief, 9.0), Some(Time::from_secs(4)));
    /// ```
    pub fn meets(&self, now: Time, other: &Self, range: f64) -> Option<Time> {
        after(now, predict::sphere(&self.relative_to(now, other), range)?)
    }

    fn path(&self) -> Path<N> {
        Path {
            position: self.position,
            velocity: self.velocity,
            acceleration: self.acceleration,
        }
    }

    fn relative_to(&self, now: Time, other: &Self) -> Path<N> {
        Path {
            position: difference(self.position_at(now), other.position_at(now)),
            velocity: difference(self.velocity_at(now), other.velocity_at(now)),
            acceleration: difference(self.acceleration, other.acceleration),
        }
    }

    /// Ticks are subtracted before they become a float, so an old world is as precise as a new one.
    fn seconds_to(&self, time: Time) -> f64 {
        let seconds = time.ticks().abs_diff(self.time.ticks()) as f64 / TICKS_PER_SECOND as f64;
        if time < self.time { -seconds } else { seconds }
    }
}

fn after(now: Time, seconds: f64) -> Option<Time> {
    let time = (!seconds.is_nan()).then(|| now + Span::from_secs_f64(seconds));
    time.filter(|&time| time != Time::NEVER)
}
