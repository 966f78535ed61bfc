//! The description of a body that is yet to be put in a space.

use glam::DVec2;

use super::error::{check_acceleration, check_length, check_position, check_velocity};
use super::hull::MOST_CORNERS;
use super::{ContactError, Layers, check};
use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outline {
    Disc {
        radius: f64,
    },
    Sensor {
        radius: f64,
    },
    Wall {
        to: DVec2,
    },
    /// The corners, and how many were given.
    Polygon([DVec2; MOST_CORNERS], usize),
}

/// Describes a body for [`Bodies::spawn`](super::Bodies::spawn), which checks
/// the numbers.
///
/// Unless told otherwise it is at rest, has a mass of 1, is on channel 0 and meets every channel.
///
/// ```
/// use hecs_desk::contact::{Shape, dvec2};
///
/// let puck = Shape::disc(dvec2(1.0, 2.0), 0.5).velocity(dvec2(3.0, 0.0)).mass(0.17);
/// let stone = Shape::disc(dvec2(1.0, 5.0), 0.2).acceleration(dvec2(0.0, -9.8));
/// let lift = Shape::rect(dvec2(3.0, 0.0), dvec2(5.0, 0.5)).velocity(dvec2(0.0, 1.0));
/// let post = Shape::disc(dvec2(9.0, 2.0), 0.1).immovable();
/// let goal = Shape::sensor(dvec2(10.0, 3.0), 0.8);
/// let boards = Shape::walls_around(dvec2(0.0, 0.0), dvec2(12.0, 6.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "a shape does nothing until it is put in a space"]
pub struct Shape {
    pub(super) outline: Outline,
    pub(super) position: DVec2,
    pub(super) velocity: DVec2,
    pub(super) acceleration: DVec2,
    pub(super) senses_walls: bool,
    pub(super) mass: f64,
    pub(super) on: Layers,
    pub(super) meets: Layers,
    pub(super) may_overlap: bool,
    pub(super) roll_call: Span,
}

impl Shape {
    const fn new(outline: Outline, position: DVec2) -> Self {
        Self {
            outline,
            position,
            velocity: DVec2::ZERO,
            acceleration: DVec2::ZERO,
            senses_walls: false,
            mass: 1.0,
            on: Layers::single(0),
            meets: Layers::ALL,
            may_overlap: false,
            roll_call: Span::from_millis(100),
        }
    }

    /// A solid disc, which hits discs, walls and polygons.
    pub const fn disc(centre: DVec2, radius: f64) -> Self {
        Self::new(Outline::Disc { radius }, centre)
    }

    /// A round range that reports each disc and polygon as it first touches and as it last leaves.
    pub const fn sensor(centre: DVec2, range: f64) -> Self {
        Self::new(Outline::Sensor { radius: range }, centre)
    }

    /// A fixed segment with no thickness. Discs hit both its sides and both its ends.
    pub const fn wall(from: DVec2, to: DVec2) -> Self {
        Self::new(Outline::Wall { to }, from)
    }

    /// A solid convex polygon with 3 to 12 corners, in order either way round. It is immovable, never
    /// turns, and meets only discs and sensors. Its position is the middle of its bounding box.
    pub fn polygon(corners: &[DVec2]) -> Self {
        let held = std::array::from_fn(|n| corners.get(n).copied().unwrap_or_default());
        let [min, max] = [DVec2::min, DVec2::max]
            .map(|pick| corners.iter().copied().reduce(pick).unwrap_or_default());
        Self::new(Outline::Polygon(held, corners.len()), min.midpoint(max))
    }

    /// A box: the [`polygon`](Self::polygon) with these opposite corners.
    pub fn rect(min: DVec2, max: DVec2) -> Self {
        Self::polygon(&Self::walls_around(min, max).map(|wall| wall.position))
    }

    /// The four walls of the rectangle with these opposite corners.
    pub const fn walls_around(min: DVec2, max: DVec2) -> [Self; 4] {
        let (right, up) = (DVec2::new(max.x, min.y), DVec2::new(min.x, max.y));
        [
            Self::wall(min, right),
            Self::wall(right, max),
            Self::wall(max, up),
            Self::wall(up, min),
        ]
    }

    /// Sets the velocity, in units a second. A wall can have none.
    pub const fn velocity(mut self, velocity: DVec2) -> Self {
        self.velocity = velocity;
        self
    }

    /// Gives a disc or a sensor a constant acceleration, such as gravity. A disc whose hits are
    /// [bounced](super::Bodies::bounce) comes to slide and then to sleep, with no events.
    pub const fn acceleration(mut self, acceleration: DVec2) -> Self {
        self.acceleration = acceleration;
        self
    }

    /// Has a sensor report walls too.
    pub const fn sensing_walls(mut self) -> Self {
        self.senses_walls = true;
        self
    }

    /// Sets a disc's mass, which only a [bounce](super::Bodies::bounce) uses.
    pub const fn mass(mut self, mass: f64) -> Self {
        self.mass = mass;
        self
    }

    /// Gives a disc an infinite mass, so that it keeps its velocity in a bounce: a post, a paddle.
    pub const fn immovable(self) -> Self {
        self.mass(f64::INFINITY)
    }

    /// Puts the body `on` some channels, and says which it `meets`. See [`Layers`].
    pub const fn layers(mut self, on: Layers, meets: Layers) -> Self {
        self.on = on;
        self.meets = meets;
        self
    }

    /// Lets the body be put on top of one that it can hit, as a shot fired at close range is.
    /// Instead of [`ContactError::Overlap`] there is then a hit at once, after which the two pass
    /// through each other until they are apart.
    pub const fn may_overlap(mut self) -> Self {
        self.may_overlap = true;
        self
    }

    /// Sets how often an occupied sensor checks that its bodies still exist: every 100 ms unless set.
    /// The layer hears of every despawn at once, so [`Span::FOREVER`] saves those events and loses nothing.
    pub const fn roll_call(mut self, period: Span) -> Self {
        self.roll_call = period;
        self
    }

    pub(super) fn check(&self) -> Result<(), ContactError> {
        check_position(self.position)?;
        check_velocity(self.velocity)?;
        check_acceleration(self.acceleration)?;
        if self.mass != f64::INFINITY {
            check("mass", self.mass, 1e-30, 1e30)?;
        }
        let (period, least) = (self.roll_call.as_secs_f64(), Span::from_micros(1));
        check(
            "roll call's period",
            period,
            least.as_secs_f64(),
            f64::INFINITY,
        )?;
        match self.outline {
            Outline::Disc { radius } => check_length("radius", radius),
            Outline::Sensor { radius } => check_length("range", radius),
            _ if self.acceleration != DVec2::ZERO => Err(ContactError::FixedWall {}),
            Outline::Wall { .. } if self.velocity != DVec2::ZERO => Err(ContactError::FixedWall {}),
            Outline::Wall { to } => {
                check_position(to)?;
                check_length("wall's length", to.distance(self.position))
            }
            Outline::Polygon(corners, count) => {
                check("number of corners", count as f64, 3.0, MOST_CORNERS as f64)?;
                corners.into_iter().try_for_each(check_position)
            }
        }
    }
}
