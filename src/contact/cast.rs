//! Casts of a ray or a disc.

use std::collections::BTreeSet;

use glam::DVec2;
use hecs::{Entity, EntityRef, World};

use super::approach::Approach;
use super::{Body, Figure, Flight, Form, Index, Layers, Moment, Space, Tag};
use crate::Time;

/// In a space that wraps, a cast ends after this many times its shorter side.
const MOST_LAPS: f64 = 1000.0;

/// A straight path to try, for [`Bodies::cast`](super::Bodies::cast) or [`Space::cast`].
///
/// It finds discs, walls and polygons where they are at this instant. It passes through a body that
/// it starts inside, so it can start at the centre of the one who looks.
#[derive(Clone, Copy, Debug)]
#[must_use = "a cast does nothing until it is given to a space"]
pub struct Cast<F = fn(EntityRef<'_>) -> bool> {
    ends: [DVec2; 2],
    radius: f64,
    layers: Layers,
    accept: F,
}

impl Cast {
    /// A line of sight.
    pub fn ray(from: DVec2, to: DVec2) -> Self {
        Self::disc(from, to, 0.0)
    }

    /// A disc whose centre goes from one point to the other.
    pub fn disc(from: DVec2, to: DVec2, radius: f64) -> Self {
        Self {
            ends: [from, to],
            radius,
            layers: Layers::ALL,
            accept: |_| true,
        }
    }

    /// Finds only the bodies that `accept` agrees to.
    pub fn filter<F: Fn(EntityRef<'_>) -> bool>(self, accept: F) -> Cast<F> {
        let Self {
            ends,
            radius,
            layers,
            ..
        } = self;
        Cast {
            ends,
            radius,
            layers,
            accept,
        }
    }
}

impl<F> Cast<F> {
    /// Finds only the bodies that are on these channels.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }
}

/// What a [`Cast`] met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its entity.
    pub entity: Entity,
    /// How far the cast got.
    pub distance: f64,
    /// Where they touch.
    pub point: DVec2,
    /// The unit vector out of the obstacle there.
    pub normal: DVec2,
}

impl Space {
    /// The first body in the way of a cast; of two as near, the older. The cost follows the length
    /// of the path up to that body.
    pub fn cast(
        self,
        world: &World,
        now: Time,
        cast: Cast<impl Fn(EntityRef<'_>) -> bool>,
    ) -> Option<Obstacle> {
        let accept = |tag: Tag| {
            let is_there =
                |entity: &EntityRef| entity.get::<&Body>().is_some_and(|body| body.is(self, tag));
            world
                .entity(tag.entity)
                .ok()
                .filter(is_there)
                .is_some_and(&cast.accept)
        };
        // The filter is called with the index unlocked, since it may make a query of its own.
        let mut refused = BTreeSet::new();
        let mut reached = 0.0;
        loop {
            let find = |index: &Index| cast.first(index, Moment::at(now), &mut reached, &refused);
            let (tag, obstacle) = self.read_index(world, find)??;
            if accept(tag) {
                return Some(obstacle);
            }
            refused.insert(tag);
        }
    }
}

impl<F> Cast<F> {
    /// Goes on from `reached`, about a cell at a time, until it meets a body that was not refused.
    fn first(
        &self,
        index: &Index,
        now: Moment,
        reached: &mut f64,
        refused: &BTreeSet<Tag>,
    ) -> Option<(Tag, Obstacle)> {
        let ([from, to], radius, layers) = (self.ends, self.radius, self.layers);
        let (direction, mut length) = (to - from).normalize_and_length();
        if let Some(wrap) = index.wrap {
            length = length.min(MOST_LAPS * wrap.size().min_element());
        }
        let mut first: Option<(Tag, Obstacle)> = None;
        while *reached < length && radius >= 0.0 {
            let start = index.fold(from + direction * *reached);
            let step = index.stride(start, direction, radius).max(1e-12 * *reached);
            let end = length.min(*reached + step);
            let stop = start + direction * (end - *reached);
            let covered = [start.min(stop) - radius, start.max(stop) + radius];
            for shift in index.shifts(covered) {
                // Every step measures from the cast's own start, or from an image of that.
                let from = if index.wrap.is_some() {
                    start + shift - direction * *reached
                } else {
                    from
                };
                let flight = Flight::new(from, direction, DVec2::ZERO);
                let keep = |_, other: &Figure| {
                    let centre = other.origin + other.vector * now.seconds_since(other.since());
                    let is_near =
                        (centre - from).perp_dot(direction).abs() <= 1.01 * (other.size + radius);
                    (is_near | (other.form == Form::Wall) | other.curved)
                        & (other.form != Form::Sensor)
                        & other.on.intersects(layers)
                };
                index.sift_rect(
                    [covered[0] + shift, covered[1] + shift],
                    u32::MAX,
                    keep,
                    |id| {
                        let other = index.full(id);
                        let held =
                            Flight::new(other.flight(now).position, DVec2::ZERO, DVec2::ZERO);
                        let approach = Approach::new([flight, held], radius, &other);
                        if let Some((distance, normal)) =
                            approach.hit([0.0, first.map_or(end, |first| first.1.distance)])
                            && (distance > 0.0 || !approach.is_sunk(0.0))
                            && let Some(tag) = index.tag(id)
                            && first
                                .is_none_or(|(old, first)| (distance, tag) < (first.distance, old))
                            && !refused.contains(&tag)
                        {
                            let point = index.fold(from + direction * distance - normal * radius);
                            first = Some((
                                tag,
                                Obstacle {
                                    entity: tag.entity,
                                    distance,
                                    point,
                                    normal,
                                },
                            ));
                        }
                    },
                );
            }
            if first.is_some() {
                break;
            }
            *reached = end;
        }
        first
    }
}
