//! The bounce that is supplied for a hit.

use glam::DVec2;
use hecs::World;

use super::body::Body;
use super::error::{Error, check};
use super::event::ContactEvent;
use super::guard::Guard;
use super::hit::Hit;
use super::planner::{Planner, body_mut};
use super::predict;
use crate::{Has, Scheduler};

/// One side of a bounce.
struct Side {
    velocity: DVec2,
    /// The inverse of the mass; zero for what cannot be moved, as a frozen body cannot.
    give: f64,
}

impl Side {
    #[inline]
    fn of(body: &Body) -> Self {
        Self {
            velocity: body.course.velocity,
            give: 1.0 / body.inertia(),
        }
    }
}

impl Hit {
    /// Bounces the two apart, without friction or spin. They part at `restitution` times the speed
    /// at which they closed: 1 is elastic, and 0 leaves them together. Momentum is kept.
    ///
    /// Two that cannot be moved pass through each other. Discs that rattle against each other
    /// bounce elastically, and those that are wedged or crushed stop, so that time always moves on:
    /// [`guard`](Self::guard) says which.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] unless `restitution` is from 0 to 1, and
    /// [`Error::NoBody`] if either side is gone: bounce first, then despawn.
    #[doc(hidden)]
    pub fn bounce<E: Has<ContactEvent>>(
        &self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        restitution: f64,
    ) -> Result<(), Error> {
        check("restitution", restitution, 0.0, 1.0)?;
        check(
            "normal's length",
            self.normal.length_squared(),
            0.999,
            1.001,
        )?;
        let body = body_mut(world, self.b)?;
        let (b, second) = (body.tag(self.b), Side::of(body));
        let body = body_mut(world, self.a)?;
        let (a, first, space) = (body.tag(self.a), Side::of(body), body.space);
        let Some(velocities) = rebound([&first, &second], self, restitution) else {
            return Ok(());
        };

        Planner::run(world, scheduler, space, |planner| {
            planner.place(a)?;
            planner.place(b)?;
            let sides = [
                (a, b, velocities[0] != first.velocity),
                (b, a, velocities[1] != second.velocity),
            ];
            let deep = predict::is_deep(
                planner.index.figure(self.a.id()),
                planner.index.figure(self.b.id()),
            );
            let mut linked = [false; 2];
            for (side, (tag, other, changes)) in sides.into_iter().enumerate() {
                let body = body_mut(planner.world, tag.entity)?;
                if !deep {
                    body.links.remove(other);
                }
                if changes {
                    body.course.catch_up(planner.now);
                    body.course.velocity = velocities[side];
                    body.velocity = velocities[side] / body.rate;
                    Planner::<E>::refile(planner.index, tag, body);
                }
                linked[side] = !body.links.is_empty();
            }
            for (side, (tag, _, changes)) in sides.into_iter().enumerate() {
                if changes && linked[side] {
                    planner.review_links(tag)?;
                }
            }
            sides
                .into_iter()
                .filter(|side| side.2)
                .try_for_each(|side| planner.replan(side.0))
        })
    }
}

/// The velocities after a bounce. None if neither side can be moved.
#[inline]
fn rebound([a, b]: [&Side; 2], hit: &Hit, restitution: f64) -> Option<[DVec2; 2]> {
    let (normal, give) = (hit.normal, a.give + b.give);
    let restitution = match hit.guard {
        _ if give == 0.0 => return None,
        Some(Guard::Stop) => return Some([DVec2::ZERO; 2]),
        Some(Guard::Slide) => 0.0,
        Some(Guard::Elastic) => 1.0,
        None => restitution,
    };
    let closing = (b.velocity - a.velocity).dot(normal).max(0.0);
    let change = normal * ((1.0 + restitution) * closing);
    Some([
        a.velocity + change * (a.give / give),
        b.velocity - change * (b.give / give),
    ])
}
