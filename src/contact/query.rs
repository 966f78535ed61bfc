//! Finding bodies by where they are at this instant.

use glam::DVec2;
use hecs::{Entity, World};

use super::figure::TOUCH;
use super::{Body, Form, Full, Layers, Moment, Space, Tag};
use crate::Time;

/// A disc, wall or polygon that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearby {
    /// Its entity.
    pub entity: Entity,
    /// A disc's centre, or the nearest point of another body's outline.
    pub position: DVec2,
    /// From the point asked about to its edge. Negative if the point is inside it.
    pub distance: f64,
}

pub(super) fn living(world: &World, space: Space, tags: Vec<Tag>) -> Vec<Entity> {
    tags.into_iter()
        .filter(|&tag| Body::exists(world, space, tag))
        .map(|tag| tag.entity)
        .collect()
}

/// In each query `now` must be the present time, since the grid knows no other. Bodies
/// are found by the channels they are on, whichever they meet. A NaN finds nothing.
impl Space {
    /// The solids on `layers` that reach to within `range` of `point`, nearest first; of
    /// two as near, the older.
    ///
    /// ```
    /// # use hecs_desk::{contact::{Layers, dvec2}, prelude::*};
    /// # #[derive(Clone, Event)]
    /// # enum Game { Touched(Contact), #[event(nested)] Contact(ContactEvent) }
    /// # let mut sim = Sim::<Game>::new();
    /// # sim.add(contact::layer(Game::Touched));
    /// # let space = Space::new(sim.world_mut(), dvec2(0.0, 0.0), dvec2(10.0, 10.0), 10)?;
    /// let barrel = sim.contact()?.spawn(Shape::disc(dvec2(3.0, 4.0), 1.0), ())?;
    /// let blast = space.within(sim.world(), sim.now(), dvec2(0.0, 0.0), 4.5, Layers::ALL);
    /// assert_eq!((blast[0].entity, blast[0].distance), (barrel, 4.0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn within(
        self,
        world: &World,
        now: Time,
        point: DVec2,
        range: f64,
        layers: Layers,
    ) -> Vec<Nearby> {
        let mut found = Vec::new();
        self.read_index(world, |index| {
            let (point, reach) = (index.fold(point), range.max(0.0));
            index.for_rect([point - reach, point + reach], |shift, tag, body| {
                let (position, distance) = body.core(Moment::at(now), point + shift);
                let (entity, distance) = (tag.entity, distance - body.radius());
                // With this allowance it finds the disc that a sensor of the same range just reported.
                let is_near = distance <= range + TOUCH * (reach + body.radius());
                if is_near && body.form != Form::Sensor && body.on.intersects(layers) {
                    found.push((
                        tag,
                        Nearby {
                            entity,
                            position,
                            distance,
                        },
                    ));
                }
            });
        });
        // Of several images, the nearest stays.
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.distance.total_cmp(&b.1.distance)));
        found.dedup_by_key(|found| found.0);
        found.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        found.retain(|found| Body::exists(world, self, found.0));
        found.into_iter().map(|found| found.1).collect()
    }

    /// The first that [`within`](Self::within) would give, at the cost of a search only as far as
    /// that one. `range` may be infinite.
    pub fn nearest(
        self,
        world: &World,
        now: Time,
        point: DVec2,
        range: f64,
        layers: Layers,
    ) -> Option<Nearby> {
        self.nearest_where(world, now, point, range, layers, |_| true)
    }

    /// The [`nearest`](Self::nearest) that `accept` agrees to, such as any but oneself.
    pub fn nearest_where(
        self,
        world: &World,
        now: Time,
        point: DVec2,
        range: f64,
        layers: Layers,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<Nearby> {
        let layout = self.read_index(world, |index| index.layout)?;
        let (mut reach, widest) = (layout.width(0), layout.width(layout.top_level()));
        loop {
            let last = reach >= range || reach > widest || range.is_nan();
            let found = self.within(world, now, point, if last { range } else { reach }, layers);
            let found = found.into_iter().find(|nearby| accept(nearby.entity));
            if last || found.is_some() {
                return found;
            }
            reach *= 2.0;
        }
    }

    /// The bodies on `layers` that reach into a rectangle, oldest
    /// first: what to draw for a camera.
    pub fn in_rect(
        self,
        world: &World,
        now: Time,
        min: DVec2,
        max: DVec2,
        layers: Layers,
    ) -> Vec<Entity> {
        let mut found = Vec::new();
        self.read_index(world, |index| {
            let start = if min.is_finite() {
                index.fold(min) - min
            } else {
                DVec2::ZERO
            };
            let [min, max] = [min + start, max + start];
            index.for_rect([min, max], |shift, tag, body| {
                if body.on.intersects(layers) && reaches(body, now, min + shift, max + shift) {
                    found.push(tag);
                }
            });
        });
        found.sort_unstable();
        found.dedup();
        living(world, self, found)
    }
}

fn reaches(body: &Full, now: Time, min: DVec2, max: DVec2) -> bool {
    let origin = body.flight(Moment::at(now)).position;
    if body.is_round() {
        return min.cmple(max).all()
            && origin.distance_squared(origin.max(min).min(max)) <= body.size * body.size;
    }
    // The bounding boxes overlap, and the rectangle is not wholly beyond any face.
    let spare = &mut Default::default();
    let edges = body.edges(spare).iter();
    let corners = || edges.clone().map(|edge| origin + edge.corner);
    let (middle, half) = (min.midpoint(max) - origin, 0.5 * (max - min));
    corners().fold(DVec2::INFINITY, DVec2::min).cmple(max).all()
        && corners()
            .fold(DVec2::NEG_INFINITY, DVec2::max)
            .cmpge(min)
            .all()
        && !edges
            .clone()
            .any(|edge| edge.height(middle) > half.dot(edge.outward().abs()))
}
