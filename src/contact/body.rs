//! The component, which holds the truth about a body. The grid is only an index of these.

use glam::DVec2;
use hecs::{Entity, World};

use super::course::{Course, Moment};
use super::guard::Streak;
use super::layers::Layers;
use super::layout::Place;
use super::links::{Links, Tag};
use super::predict::{Figure, Form};
use super::shape::{Outline, Shape};
use super::space::Space;
use crate::{Span, Time};

/// The component of an entity that is in a [`Space`]: a disc, a wall or a sensor.
///
/// It is for reading. Changes go through [`Bodies`](super::Bodies),
/// which also predicts anew. It is `Clone` for the sake of snapshots; a copy put on another entity
/// is not a second body.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self")
)]
#[repr(C)] // What a cell crossing reads comes first, to share a cache line.
pub struct Body {
    pub(super) space: Space,
    pub(super) serial: u64,
    pub(super) links: Links,
    pub(super) place: Place,
    pub(super) may_overlap: bool,
    pub(super) course: Course,
    pub(super) role: Role,
    pub(super) on: Layers,
    pub(super) meets: Layers,
    /// On the body's own clock; the course has it times `rate`.
    pub(super) velocity: DVec2,
    pub(super) rate: f64,
    pub(super) streak: Streak,
    /// Tells the original from a copy on another entity.
    pub(super) owner: Entity,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Role {
    /// The mass is None if infinite, which JSON cannot hold.
    Disc {
        radius: f64,
        mass: Option<f64>,
    },
    Wall {
        to: DVec2,
    },
    Sensor {
        radius: f64,
        watch: Box<Watch>,
    },
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Watch {
    pub(super) roll_call: Span,
    /// Bodies that were taken away while inside, and are yet to be reported.
    pub(super) gone: std::collections::VecDeque<Entity>,
}

impl Body {
    /// The centre at `time`, if the body keeps its present course. For a wall, its middle.
    pub fn position(&self, time: Time) -> DVec2 {
        match self.role {
            Role::Wall { to } => self.course.origin.midpoint(to),
            _ => self.course.position(Moment::at(time)),
        }
    }

    /// The velocity as it was set, in units a second of the body's own clock.
    pub fn velocity(&self) -> DVec2 {
        self.velocity
    }

    /// The velocity times the entity's [rate](crate::Sim::set_rate): the one to aim by.
    pub fn world_velocity(&self) -> DVec2 {
        self.course.velocity
    }

    /// Where to aim: the first point at which a shot that leaves `from` at `now`, with this `speed`,
    /// meets the body's centre if it keeps its course. None if the shot can never catch it.
    pub fn intercept(&self, now: Time, from: DVec2, speed: f64) -> Option<DVec2> {
        let (position, velocity) = (self.position(now), self.course.velocity);
        let apart = position - from;
        let (distance, closing) = (apart.length_squared(), -apart.dot(velocity));
        let margin = speed * speed - velocity.length_squared();
        let divisor = closing + (closing * closing + margin * distance).sqrt();
        let seconds = if distance == 0.0 {
            0.0
        } else {
            distance / divisor
        };
        (speed > 0.0 && (0.0..f64::INFINITY).contains(&seconds))
            .then(|| position + velocity * seconds)
    }

    /// The radius of a disc or the range of a sensor. Zero for a wall.
    pub fn radius(&self) -> f64 {
        match self.role {
            Role::Disc { radius, .. } | Role::Sensor { radius, .. } => radius,
            Role::Wall { .. } => 0.0,
        }
    }

    /// Infinite for an immovable disc, a wall or a sensor.
    pub fn mass(&self) -> f64 {
        match self.role {
            Role::Disc {
                mass: Some(mass), ..
            } => mass,
            _ => f64::INFINITY,
        }
    }

    /// The two ends, if this is a wall.
    pub fn wall(&self) -> Option<[DVec2; 2]> {
        match self.role {
            Role::Wall { to } => Some([self.course.origin, to]),
            _ => None,
        }
    }

    /// Whether this is a sensor.
    pub fn is_sensor(&self) -> bool {
        matches!(self.role, Role::Sensor { .. })
    }

    /// The layers that the body is on.
    pub fn layers(&self) -> Layers {
        self.on
    }

    /// The layers that the body meets.
    pub fn meets(&self) -> Layers {
        self.meets
    }

    /// The space that the body is in.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The serial number, the owner and the place are the space's to fill in.
    pub(super) fn new(shape: &Shape, space: Space, now: Time, rate: f64) -> Self {
        let role = match shape.outline {
            Outline::Disc { radius } => Role::Disc {
                radius,
                mass: Some(shape.mass).filter(|mass| mass.is_finite()),
            },
            Outline::Wall { to } => Role::Wall { to },
            Outline::Sensor { radius } => {
                let watch = Watch {
                    roll_call: shape.roll_call,
                    gone: Default::default(),
                };
                Role::Sensor {
                    radius,
                    watch: Box::new(watch),
                }
            }
        };
        Self {
            space,
            serial: 0,
            links: Links::default(),
            place: Place::default(),
            may_overlap: shape.may_overlap,
            course: Course {
                origin: shape.position,
                velocity: shape.velocity * rate,
                since: Moment::at(now),
            },
            role,
            on: shape.on,
            meets: shape.meets,
            velocity: shape.velocity,
            rate,
            streak: Streak::default(),
            owner: Entity::DANGLING,
        }
    }

    #[inline]
    pub(super) fn tag(&self, entity: Entity) -> Tag {
        Tag {
            serial: self.serial,
            entity,
        }
    }

    /// The mass that a bounce meets: a frozen body cannot be moved.
    #[inline]
    pub(super) fn inertia(&self) -> f64 {
        if self.rate > 0.0 {
            self.mass()
        } else {
            f64::INFINITY
        }
    }

    /// Whether the body that `tag` names is still in the world.
    pub(super) fn exists(world: &World, space: Space, tag: Tag) -> bool {
        world
            .get::<&Self>(tag.entity)
            .is_ok_and(|body| body.is(space, tag))
    }

    #[inline]
    pub(super) fn is(&self, space: Space, tag: Tag) -> bool {
        self.serial == tag.serial && self.space == space
    }

    /// Drops the link to a body that has gone.
    pub(super) fn lose(&mut self, other: Tag) {
        self.links.remove(other);
        if let Role::Sensor { watch, .. } = &mut self.role {
            watch.gone.push_back(other.entity);
        }
    }

    #[inline]
    pub(super) fn figure(&self) -> Figure {
        let Course {
            origin,
            velocity,
            since,
        } = self.course;
        let (form, vector, size) = match self.role {
            Role::Disc { radius, .. } => (Form::Disc, velocity, radius),
            Role::Sensor { radius, .. } => (Form::Sensor, velocity, radius),
            Role::Wall { to } => {
                let length = to.distance(origin);
                (Form::Wall, (to - origin) / length, length)
            }
        };
        let (tick, offset) = (since.tick, since.offset);
        Figure {
            origin,
            vector,
            size,
            tick,
            offset,
            on: self.on,
            meets: self.meets,
            form,
        }
    }
}

#[cfg(feature = "serde")]
mod stored {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Body, Role, Shape};
    use crate::contact::error::{Error, check};

    impl Serialize for Body {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Self::serialize(self, serializer)
        }
    }

    impl<'de> Deserialize<'de> for Body {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let body = Self::deserialize(deserializer)?;
            if body.links.iter().any(|link| link.entity == body.owner) {
                return Err(D::Error::custom("a body is linked to itself"));
            }
            validate(&body).map_err(|error| D::Error::custom(format!("in a body, {error}")))?;
            Ok(body)
        }
    }

    fn validate(body: &Body) -> Result<(), Error> {
        let (course, centre) = (&body.course, glam::DVec2::ZERO);
        // Flight and bounces can take these past the limits on input, but never so far that a
        // prediction overflows.
        for vector in [course.origin, course.velocity, body.velocity] {
            for value in vector.to_array() {
                check("position or velocity", value, -1e60, 1e60)?;
            }
        }
        check("part of a tick", course.since.offset.into(), -1e6, 1e6)?;
        check("rate", body.rate, 0.0, 1e6)?;
        match &body.role {
            Role::Disc { radius, .. } => Shape::disc(centre, *radius).mass(body.mass()),
            Role::Wall { to } => Shape::wall(course.origin, *to),
            Role::Sensor { radius, watch } => {
                Shape::sensor(centre, *radius).roll_call(watch.roll_call)
            }
        }
        .check()
    }
}
