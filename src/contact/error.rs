//! What can go wrong, and the limits on input.

use glam::DVec2;
use hecs::Entity;

/// Why a call on the contact layer was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ContactError {
    /// A number is NaN or outside its limits.
    #[error("the {name} is {value:?}, but must be from {min:?} to {max:?}")]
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
    #[error("the body would overlap entity {with:?}; move it, or use `Shape::may_overlap`")]
    #[non_exhaustive]
    Overlap {
        /// The oldest body in the way.
        with: Entity,
    },
    /// The entity is gone, or was never put in a [`Space`](super::Space).
    #[error("entity {entity:?} is gone or has no body in a space")]
    #[non_exhaustive]
    NoBody {
        /// The entity that was named.
        entity: Entity,
    },
    /// The [`Space`](super::Space) was despawned, or belongs to another world.
    #[error("the space is not in this world")]
    #[non_exhaustive]
    NoSpace {},
    /// A wall cannot move, and a wall or a polygon can neither accelerate nor change its size.
    #[error(
        "a wall cannot move, and a wall or polygon cannot accelerate or change its size; \
         insert a new one instead"
    )]
    #[non_exhaustive]
    FixedWall {},
    /// The corners do not go round a convex polygon that has an area.
    #[error("the corners do not go round a convex polygon")]
    #[non_exhaustive]
    NotConvex {},
    /// The scheduler refused.
    #[error(transparent)]
    Scheduler(#[from] crate::Error),
}

impl From<hecs::NoSuchEntity> for ContactError {
    fn from(error: hecs::NoSuchEntity) -> Self {
        Self::Scheduler(error.into())
    }
}

/// With these limits no square or product in a prediction overflows or vanishes.
const LONGEST: f64 = 1e12;
const SHORTEST: f64 = 1e-9;
const FASTEST: f64 = 1e9;

pub(super) fn check(
    name: &'static str,
    value: f64,
    min: f64,
    max: f64,
) -> Result<(), ContactError> {
    let refusal = || ContactError::OutOfRange {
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

pub(super) fn check_length(name: &'static str, length: f64) -> Result<(), ContactError> {
    check(name, length, SHORTEST, LONGEST)
}

pub(super) fn check_position(position: DVec2) -> Result<(), ContactError> {
    check("x coordinate", position.x, -LONGEST, LONGEST)?;
    check("y coordinate", position.y, -LONGEST, LONGEST)
}

pub(super) fn check_speed(speed: f64) -> Result<(), ContactError> {
    check("speed", speed, SHORTEST, FASTEST)
}

pub(super) fn check_velocity(velocity: DVec2) -> Result<(), ContactError> {
    check("x velocity", velocity.x, -FASTEST, FASTEST)?;
    check("y velocity", velocity.y, -FASTEST, FASTEST)
}

pub(super) fn check_acceleration(pull: DVec2) -> Result<(), ContactError> {
    check("x acceleration", pull.x, -FASTEST, FASTEST)?;
    check("y acceleration", pull.y, -FASTEST, FASTEST)
}

pub(super) fn check_bounds(min: DVec2, max: DVec2) -> Result<(), ContactError> {
    check_position(min)?;
    check_position(max)?;
    check_length("space's width", max.x - min.x)?;
    check_length("space's height", max.y - min.y)
}

impl From<ContactError> for crate::Error {
    fn from(error: ContactError) -> Self {
        match error {
            ContactError::Scheduler(error) => error,
            error => Self::other(error),
        }
    }
}
