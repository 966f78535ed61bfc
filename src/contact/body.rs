//! The component, which holds the truth about a body. The grid is only an index of these.

use std::sync::Arc;

use glam::DVec2;
use hecs::{Entity, World};

use super::course::Course;
use super::error::check_length;
use super::guard::Streak;
use super::shape::Outline;
use super::{
    CellAddress, ContactError, Extra, Figure, Flight, Form, Full, Layers, Links, Moment, PLAIN,
    Shape, Space, Tag,
};
use crate::motion::{Motion, predict};
use crate::scheduled::Tie;
use crate::{Span, Time};

/// The component of an entity that is in a [`Space`]: a disc, a wall, a polygon or a sensor.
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
    #[cfg_attr(feature = "serde", serde(rename = "place"))]
    pub(super) address: CellAddress,
    pub(super) may_overlap: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) extra: Option<Arc<Extra>>,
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
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) tie: Tie,
}

/// What a body's going must be followed up with.
pub(super) struct Departure {
    pub(super) space: Space,
    pub(super) tag: Tag,
    pub(super) links: Vec<Tag>,
    /// If it is a sensor, those who have entered it and have not been told to have left.
    pub(super) inside: Vec<Entity>,
}

impl Drop for Body {
    #[inline]
    fn drop(&mut self) {
        self.tie.post(|| self.departure());
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Role {
    /// The mass is None if infinite, which JSON cannot hold. A polygon is the disc round it.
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
            _ => self.flight(Moment::at(time)).position,
        }
    }

    /// Its present course on the world's clock, for code that samples, draws or predicts a `Motion`.
    /// The velocity is times the entity's [rate](crate::Sim::set_rate). The acceleration is what its
    /// supports leave, so a sleeping disc [is resting](Motion::is_resting).
    pub fn motion(&self) -> Motion<2> {
        let time = self.course.since.tick;
        let flight = self.flight(Moment::at(time));
        Motion::new(time, self.position(time), flight.velocity).with_acceleration(flight.pull)
    }

    /// The velocity as it was last set or bounced, in units a second of the body's own clock.
    pub fn velocity(&self) -> DVec2 {
        self.velocity
    }

    /// The [`velocity`](Self::velocity) with what its acceleration has added by `time`.
    pub fn velocity_at(&self, time: Time) -> DVec2 {
        let mut body = self.trial();
        body.restart(Moment::at(time));
        body.velocity
    }

    /// The bodies that it slides or sleeps on. There are none while it flies.
    pub fn supports(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.extra().footing.supports.iter().map(|tag| tag.entity)
    }

    /// A polygon's corners at `time`, anticlockwise if y is up. Other bodies have none.
    pub fn corners(&self, time: Time) -> impl ExactSizeIterator<Item = DVec2> {
        let (centre, edges) = (self.position(time), self.extra().hull.0.iter());
        edges.map(move |edge| centre + edge.corner)
    }

    /// Where to aim: the first point at which a shot that leaves `from` at `now`, with this `speed`,
    /// meets the body's centre if it keeps its course. None if the shot can never catch it.
    pub fn intercept(&self, now: Time, from: DVec2, speed: f64) -> Option<DVec2> {
        let Flight { velocity, pull, .. } = self.flight(Moment::at(now));
        let (position, apart) = (self.position(now), self.position(now) - from);
        if pull != DVec2::ZERO {
            let path = Flight::new(position, velocity, pull).path(from);
            let seconds = predict::overtaken(&path, speed)?;
            return Some(from + DVec2::from(path.position(seconds)));
        }
        let (distance, closing) = (apart.length_squared(), -apart.dot(velocity));
        let margin = speed * speed - velocity.length_squared();
        let divisor = closing + (closing * closing + margin * distance).sqrt();
        let seconds = distance / if distance == 0.0 { 1.0 } else { divisor };
        (speed > 0.0 && (0.0..f64::INFINITY).contains(&seconds))
            .then(|| position + velocity * seconds)
    }

    /// The radius of a disc or the range of a sensor. Zero for a wall or a polygon.
    #[inline]
    pub fn radius(&self) -> f64 {
        match self.role {
            _ if self.is_polygon() => 0.0,
            Role::Disc { radius, .. } | Role::Sensor { radius, .. } => radius,
            Role::Wall { .. } => 0.0,
        }
    }

    /// Infinite for an immovable disc, a wall, a polygon or a sensor.
    #[inline]
    pub fn mass(&self) -> f64 {
        match self.role {
            Role::Disc { mass, .. } => mass.unwrap_or(f64::INFINITY),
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

    /// The channels that the body is on.
    pub fn layers(&self) -> Layers {
        self.on
    }

    /// The serial number, the owner and the address are the space's to fill in.
    pub(super) fn new(
        shape: &Shape,
        space: Space,
        now: Time,
        rate: f64,
    ) -> Result<Self, ContactError> {
        shape.check()?;
        let mut extra = PLAIN.clone();
        extra.acceleration = shape.acceleration;
        let role = match shape.outline {
            Outline::Disc { radius } => {
                let mass = Some(shape.mass).filter(|mass| mass.is_finite());
                Role::Disc { radius, mass }
            }
            Outline::Wall { to } => Role::Wall { to },
            Outline::Sensor { radius } => {
                extra.senses_walls = shape.senses_walls;
                let (roll_call, gone) = (shape.roll_call, Default::default());
                let watch = Box::new(Watch { roll_call, gone });
                Role::Sensor { radius, watch }
            }
            Outline::Polygon(corners, count) => {
                let corners = corners.map(|corner| corner - shape.position)[..count].to_vec();
                let radius = corners.iter().fold(0.0, |most, at| at.length().max(most));
                extra.hull = corners.try_into()?;
                check_length("polygon's reach", radius)?;
                Role::Disc { radius, mass: None }
            }
        };
        Ok(Self {
            extra: (extra != PLAIN).then(|| Arc::new(extra)),
            space,
            serial: 0,
            links: Links::default(),
            address: CellAddress::default(),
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
            tie: Tie::default(),
        })
    }

    /// A copy to try a change on.
    pub(super) fn trial(&self) -> Self {
        let (links, role, extra) = (Links::default(), self.role.clone(), self.extra.clone());
        Self {
            links,
            role,
            extra,
            tie: Tie::default(),
            ..*self
        }
    }

    pub(super) fn departure(&self) -> Departure {
        let (links, mut inside) = (self.links.sorted(), Vec::new());
        if let Role::Sensor { watch, .. } = &self.role {
            inside.extend(&watch.gone);
            inside.extend(links.iter().map(|tag| tag.entity));
        }
        Departure {
            space: self.space,
            tag: self.tag(self.owner),
            links,
            inside,
        }
    }

    #[inline]
    pub(super) fn extra(&self) -> &Extra {
        self.extra.as_deref().unwrap_or(&PLAIN)
    }

    /// The change must then be [stored](super::planner::Planner::store_extra).
    pub(super) fn extra_mut(&mut self) -> &mut Extra {
        Arc::make_mut(self.extra.get_or_insert_with(|| Arc::new(PLAIN.clone())))
    }

    #[inline]
    pub(super) fn is_polygon(&self) -> bool {
        self.extra
            .as_ref()
            .is_some_and(|extra| !extra.hull.0.is_empty())
    }

    #[inline]
    fn flight(&self, moment: Moment) -> Flight {
        let (velocity, pull) = self.drift();
        Flight::new(self.course.origin, velocity, pull)
            .after(moment.seconds_since(self.course.since))
    }

    /// Its velocity at the start of its course, and its pull.
    #[inline]
    pub(super) fn drift(&self) -> (DVec2, DVec2) {
        (self.course.velocity, self.extra().footing.pull)
    }

    #[inline]
    pub(super) fn set_world_velocity(&mut self, velocity: DVec2) {
        (self.course.velocity, self.velocity) = (velocity, velocity / self.rate);
    }

    /// The same course, described from `moment` on.
    #[inline]
    pub(super) fn restart(&mut self, moment: Moment) {
        let flight = self.flight(moment);
        (self.course.origin, self.course.since) = (flight.position, moment);
        if flight.pull != DVec2::ZERO {
            self.set_world_velocity(flight.velocity);
        }
    }

    /// Readies the course for a change at `now`. After a hit in this very tick it is left to start
    /// at the hit, so that a handler's change takes effect at the exact point of contact.
    #[inline]
    pub(super) fn catch_up(&mut self, now: Time) {
        if self.course.since.tick != now {
            self.restart(Moment::at(now));
        }
    }

    #[inline]
    pub(super) fn tag(&self, entity: Entity) -> Tag {
        let serial = self.serial;
        Tag { serial, entity }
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
    pub(super) fn full(&self) -> Full<'_> {
        let (Course { origin, since, .. }, extra) = (self.course, self.extra());
        let (velocity, pull) = self.drift();
        let (form, vector, size) = match self.role {
            Role::Disc { radius, .. } if self.is_polygon() => (Form::Polygon, velocity, radius),
            Role::Disc { radius, .. } => (Form::Disc, velocity, radius),
            Role::Sensor { radius, .. } => (Form::Sensor, velocity, radius),
            Role::Wall { to } => {
                let length = to.distance(origin);
                (Form::Wall, (to - origin) / length, length)
            }
        };
        let figure = Figure {
            origin,
            vector,
            size,
            tick: since.tick,
            offset: since.offset,
            on: self.on,
            meets: self.meets,
            form,
            plain: self.extra.is_none(),
            curved: pull != DVec2::ZERO,
            senses_walls: extra.senses_walls,
        };
        Full { figure, extra }
    }
}

#[cfg(feature = "serde")]
mod stored {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Body, Role, Shape};
    use crate::contact::error::{ContactError, check};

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

    fn validate(body: &Body) -> Result<(), ContactError> {
        let (course, centre) = (&body.course, glam::DVec2::ZERO);
        // Flight and bounces can take these past the limits on input, but never so far that a
        // prediction overflows.
        for vector in [course.origin, course.velocity, body.velocity] {
            for value in vector.to_array() {
                check("position or velocity", value, -1e60, 1e60)?;
            }
        }
        check("part of a tick", course.since.offset.into(), -1e6, 1e6)?;
        check("rate", body.rate, 0.0, crate::scheduled::FASTEST)?;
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
