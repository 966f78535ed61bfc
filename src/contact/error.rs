//! What can go wrong, and the limits on input.

use std::fmt;

use glam::DVec2;
use hecs::Entity;

/// Why a call on the contact layer was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN or outside its limits.
    #[non_exhaustive]
    OutOfRange {
        /// What the number was for, such as `"radius"`.
        name: &'static str,
        /// The number.
        value: f64,
        /// The least that is allowed.
        min: f64,
        /// The most that is allowed.
        max: f64,
    },
    /// The body would start inside one that it can hit.
    #[non_exhaustive]
    Overlap {
        /// The oldest body in the way.
        with: Entity,
    },
    /// The entity is gone, or was never put in a [`Space`](super::Space).
    #[non_exhaustive]
    NoBody {
        /// The entity that was named.
        entity: Entity,
    },
    /// The [`Space`](super::Space) was despawned, or belongs to another world.
    #[non_exhaustive]
    NoSpace {},
    /// A wall cannot move, and a wall or a polygon can neither accelerate nor change its size.
    #[non_exhaustive]
    FixedWall {},
    /// The corners do not go round a convex polygon that has an area.
    #[non_exhaustive]
    NotConvex {},
    /// The scheduler refused.
    Scheduler(crate::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfRange {
                name,
                value,
                min,
                max,
            } => write!(f, "the {name} is {value:?}, but must be from {min:?} to {max:?}"),
            Self::Overlap { with } => write!(
                f,
                "the body would overlap entity {with:?}; move it, or use `Shape::may_overlap`"
            ),
            Self::NoBody { entity } => {
                write!(f, "entity {entity:?} is gone or has no body in a space")
            }
            Self::NoSpace {} => f.write_str("the space is not in this world"),
            Self::FixedWall {} => f.write_str(
                "a wall cannot move, and a wall or polygon cannot accelerate or change its size; insert a new one instead",
            ),
            Self::NotConvex {} => f.write_str("the corners do not go round a convex polygon"),
            Self::Scheduler(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Scheduler(error)
    }
}

impl From<hecs::NoSuchEntity> for Error {
    fn from(error: hecs::NoSuchEntity) -> Self {
        Self::Scheduler(error.into())
    }
}

/// With these limits no square or product in a prediction overflows or vanishes.
const LONGEST: f64 = 1e12;
const SHORTEST: f64 = 1e-9;
const FASTEST: f64 = 1e9;

pub(super) fn check(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), Error> {
    let refusal = || Error::OutOfRange {
        name,
        value,
        min,
        max,
    };
    (min..=max)
        .contains(&value)
        .then_some(())
        .ok_or_else(refusal)
}

pub(super) fn check_length(name: &'static str, length: f64) -> Result<(), Error> {
    check(name, length, SHORTEST, LONGEST)
}

pub(super) fn check_position(position: DVec2) -> Result<(), Error> {
    check("x coordinate", position.x, -LONGEST, LONGEST)?;
    check("y coordinate", position.y, -LONGEST, LONGEST)
}

pub(super) fn check_speed(speed: f64) -> Result<(), Error> {
    check("speed", speed, SHORTEST, FASTEST)
}

pub(super) fn check_velocity(velocity: DVec2) -> Result<(), Error> {
    check("x velocity", velocity.x, -FASTEST, FASTEST)?;
    check("y velocity", velocity.y, -FASTEST, FASTEST)
}

pub(super) fn check_acceleration(pull: DVec2) -> Result<(), Error> {
    check("x acceleration", pull.x, -FASTEST, FASTEST)?;
    check("y acceleration", pull.y, -FASTEST, FASTEST)
}

pub(super) fn check_bounds(min: DVec2, max: DVec2) -> Result<(), Error> {
    check_position(min)?;
    check_position(max)?;
    check_length("space's width", max.x - min.x)?;
    check_length("space's height", max.y - min.y)
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Scheduler(error) => error,
            error => Self::other(error),
        }
    }
}
