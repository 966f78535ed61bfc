//! Finding bodies by where they are at this instant.

use glam::DVec2;
use hecs::{Entity, World};

use super::body::Body;
use super::course::Moment;
use super::index::Index;
use super::layers::Layers;
use super::links::Tag;
use super::predict::{Figure, Form, TOUCH};
use super::space::Space;
use crate::Time;

/// A disc or a wall that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearby {
    /// Its entity.
    pub entity: Entity,
    /// A disc's centre, or a wall's nearest point.
    pub position: DVec2,
    /// From the point asked about to its edge. Negative if the point is inside it.
    pub distance: f64,
}

/// The discs that have [entered](super::Contact::Entered) a sensor, and have neither left nor been
/// despawned, oldest first. Empty if the entity is not a sensor.
pub fn inside(world: &World, sensor: Entity) -> Vec<Entity> {
    let Some(body) = world
        .get::<&Body>(sensor)
        .ok()
        .filter(|body| body.is_sensor())
    else {
        return Vec::new();
    };
    living(world, body.space, body.links.sorted())
}

fn living(world: &World, space: Space, tags: Vec<Tag>) -> Vec<Entity> {
    tags.into_iter()
        .filter(|&tag| Body::exists(world, space, tag))
        .map(|tag| tag.entity)
        .collect()
}

/// In each query `now` must be the present time, since the grid knows no other. Bodies
/// are found by the layers they are on, whichever they meet. A NaN finds nothing.
impl Space {
    /// The discs and walls on `layers` that reach to within `range` of `point`, nearest first; of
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
            for_within(index, now, point, range, layers, |tag, nearby| {
                found.push((tag, nearby))
            });
        });
        found.sort_unstable_by(|a, b| a.1.distance.total_cmp(&b.1.distance).then(a.0.cmp(&b.0)));
        found.dedup_by_key(|found| found.0);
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

    /// The discs, walls and sensors on `layers` that reach into a rectangle, oldest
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
            index.for_rect(min, max, |id, figure| {
                if figure.on.intersects(layers) && reaches(figure, now, min, max) {
                    found.extend(index.tag(id));
                }
            });
        });
        found.sort_unstable();
        found.dedup();
        living(world, self, found)
    }
}

fn reaches(figure: &Figure, now: Time, min: DVec2, max: DVec2) -> bool {
    if figure.form != Form::Wall {
        let centre = figure.position(Moment::at(now));
        return min.cmple(max).all()
            && centre.distance_squared(centre.max(min).min(max)) <= figure.size * figure.size;
    }
    // The boxes overlap, and the rectangle's corners are not all on one side of the line.
    let end = figure.origin + figure.vector * figure.size;
    let side = figure.vector.perp();
    let height = (min.midpoint(max) - figure.origin).dot(side).abs();
    let beside = height > 0.5 * (max - min).dot(side.abs());
    figure.origin.min(end).cmple(max).all() && figure.origin.max(end).cmpge(min).all() && !beside
}

fn for_within(
    index: &Index,
    now: Time,
    point: DVec2,
    range: f64,
    layers: Layers,
    mut visit: impl FnMut(Tag, Nearby),
) {
    let reach = range.max(0.0);
    index.for_rect(point - reach, point + reach, |id, figure| {
        if figure.form == Form::Sensor || !figure.on.intersects(layers) {
            return;
        }
        let position = figure.core(Moment::at(now), point);
        let distance = position.distance(point) - figure.radius();
        // With this allowance a query finds the disc that a sensor of the same range just reported.
        if distance <= range + TOUCH * (reach + figure.radius())
            && let Some(tag) = index.tag(id)
        {
            visit(
                tag,
                Nearby {
                    entity: tag.entity,
                    position,
                    distance,
                },
            );
        }
    });
}
