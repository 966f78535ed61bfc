//! What a handler is told of a hit.

use glam::DVec2;
use hecs::{Component, Entity, World};

use super::Guard;

/// A disc touching a disc, a wall or a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hit {
    /// The disc; of two, the one that was put in the space first.
    pub a: Entity,
    /// The wall, the polygon, or the other disc.
    pub b: Entity,
    /// Where they touch.
    pub point: DVec2,
    /// The unit vector along which `b` would push `a`.
    pub normal: DVec2,
    /// How fast they close along the normal.
    pub speed: f64,
    /// Set if the two have so little room that [`bounce`](super::Bodies::bounce) may overrule
    /// its restitution.
    pub guard: Option<Guard>,
}

impl Hit {
    /// The two entities in the order of their components: first the one with an `A`, then the one
    /// with a `B`. None if they are not such a pair.
    ///
    /// ```
    /// # use hecs_desk::{contact::Hit, prelude::*};
    /// struct Shot;
    /// struct Health(u32);
    ///
    /// fn strike<E: Event>(sim: &mut Sim<E>, hit: Hit) -> Result<(), Error> {
    ///     if let Some((shot, target)) = hit.between::<Shot, Health>(sim.world()) {
    ///         sim.world().get::<&mut Health>(target)?.0 -= 1;
    ///         sim.despawn(shot)?;
    ///     }
    ///     Ok(())
    /// }
    /// ```
    pub fn between<A: Component, B: Component>(&self, world: &World) -> Option<(Entity, Entity)> {
        [(self.a, self.b), (self.b, self.a)]
            .into_iter()
            .find(|&(first, second)| {
                world.entity(first).is_ok_and(|entity| entity.has::<A>())
                    && world.entity(second).is_ok_and(|entity| entity.has::<B>())
            })
    }
}
