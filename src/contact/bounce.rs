//! The bounce that is supplied for a hit.

use glam::DVec2;
use hecs::World;

use super::settle::{RATTLING_HOP, SLOW};
use super::{Body, Bounce, ContactEvent, Error, Guard, Hit, Moment, Planner, body_mut, check};
use crate::{Has, Scheduler, Time};

/// Off what cannot be moved, a disc is squeezed along its face only if the normal leans this far.
const LEAST_LEAN: f64 = 0.1;

/// One side of a bounce.
#[derive(Default)]
struct Side {
    velocity: DVec2,
    /// The inverse of the mass; zero for what cannot be moved, as a frozen body cannot.
    give: f64,
    /// How its velocity changes for each unit by which it is pushed away from the other.
    way: DVec2,
    /// It is a paddle, or passes on the push of one, which no sleeper may hold up.
    pushes: bool,
    falls: bool,
    asleep: bool,
    /// The face that it is on.
    face: Option<DVec2>,
    /// Asleep, it stands up to a disc that falls on it no faster than this.
    bears: f64,
    /// The least speed at which it parts from the other.
    hop: f64,
}

impl Side {
    #[inline]
    fn of(body: &Body, way: DVec2, now: Time) -> Self {
        let (velocity, give) = (body.course.velocity, 1.0 / body.inertia());
        let (footing, rattles) = (&body.extra().footing, body.streak.rattles());
        let mut side = Self {
            velocity,
            give,
            way,
            ..Self::default()
        };
        (side.pushes, side.asleep) = (velocity != DVec2::ZERO, footing.asleep);
        if body.falls() {
            (side.falls, side.face, side.pushes) =
                (true, footing.face, footing.pushed == Some(now));
            side.bears = if rattles {
                f64::INFINITY
            } else {
                body.speed_to_rise(SLOW)
            };
            side.hop = if rattles {
                body.speed_to_rise(RATTLING_HOP)
            } else {
                0.0
            };
        }
        side
    }

    /// Lets its supports take their share of the blow.
    #[inline]
    fn brace(&mut self, other: &Self, closing: f64) {
        if self.asleep && closing <= self.bears && other.falls && !other.asleep && !other.pushes {
            self.give = 0.0;
        } else if let Some(face) = self.face.filter(|face| face.dot(self.way) < 0.0)
            && let lean = face.perp_dot(self.way)
            && (lean.abs() > LEAST_LEAN || other.give > 0.0)
        {
            self.give *= lean * lean;
            self.way = face.perp() / if self.give > 0.0 { lean } else { 1.0 };
        }
    }
}

impl Hit {
    #[doc(hidden)]
    pub fn bounce<E: Has<ContactEvent>>(
        &self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        restitution: f64,
    ) -> Result<(), Error> {
        check("restitution", restitution, 0.0, 1.0)?;
        let (normal, now) = (self.normal, scheduler.now());
        check("normal's length", normal.length_squared(), 0.999, 1.001)?;
        let body = body_mut(world, self.b)?;
        let (b, second) = (body.tag(self.b), Side::of(body, -normal, now));
        let body = body_mut(world, self.a)?;
        let (a, first, space) = (body.tag(self.a), Side::of(body, normal, now), body.space);
        let (mut sides, stops) = ([first, second], self.guard == Some(Guard::Stop));
        let Some(velocities) = rebound(&mut sides, self, restitution) else {
            return Ok(());
        };
        let parting = (velocities[0] - velocities[1]).dot(normal);

        Planner::run(world, scheduler, space, |planner| {
            planner.place(a)?;
            planner.place(b)?;
            let [first, second] = planner.index.pair(a, b, Moment::at(planner.now));
            let (deep, plain) = (first.is_deep(&second), [first.plain, second.plain]);
            // The lower settles first, so that the upper knows whether it will give way.
            let order = if first.extra.acceleration.dot(normal) < 0.0 {
                [1, 0]
            } else {
                [0, 1]
            };
            let (tags, mut changed, mut linked) = ([a, b], [None; 2], [false; 2]);
            for side in 0..2 {
                let (tag, body) = (tags[side], body_mut(planner.world, tags[side].entity)?);
                if !deep {
                    body.links.remove(tags[1 - side]);
                }
                let is_pushed = velocities[side] != sides[side].velocity;
                let is_pulled =
                    !plain[side] && body.gravity() != DVec2::ZERO && !sides[side].asleep;
                if is_pushed || (is_pulled && (stops || body.falls())) {
                    changed[side] = Some(body.drift());
                    body.catch_up(planner.now);
                    body.set_world_velocity(velocities[side]);
                    Planner::<E>::refile(planner.index, tag, body);
                }
                linked[side] = !body.links.is_empty();
            }
            for side in order
                .into_iter()
                .filter(|&side| changed[side].is_some() && !plain[side])
            {
                let (other, is_pushed) = (tags[1 - side], sides[0].pushes || sides[1].pushes);
                planner.settle(
                    tags[side],
                    Some(Bounce {
                        other,
                        parting,
                        is_pushed,
                        stops,
                    }),
                )?;
            }
            let changes = || (0..2).filter(|&side| changed[side].is_some());
            (changes().filter(|&side| linked[side]))
                .try_for_each(|side| planner.review_links(tags[side]))?;
            changes().try_for_each(|side| planner.replan(tags[side]))?;
            for side in changes()
                .filter(|_| planner.index.has_riders())
                .collect::<Vec<_>>()
            {
                let body = body_mut(planner.world, tags[side].entity)?;
                let (before, asleep) = (
                    changed[side].unwrap_or_default(),
                    body.extra().footing.asleep,
                );
                // A disc that falls asleep in mid-flight wakes nobody, so that a jam ends.
                if body.drift() != before && !(asleep && before.1 != DVec2::ZERO) {
                    planner.wake(tags[side], changed[1 - side].map(|_| tags[1 - side]))?;
                }
            }
            Ok(())
        })
    }
}

/// The velocities after a bounce. None if neither side can be moved.
#[inline]
fn rebound([a, b]: &mut [Side; 2], hit: &Hit, restitution: f64) -> Option<[DVec2; 2]> {
    let restitution = match hit.guard {
        _ if a.give + b.give == 0.0 => return None,
        Some(Guard::Stop) => return Some([DVec2::ZERO; 2]),
        Some(Guard::Slide) => 0.0,
        Some(Guard::Elastic) => 1.0,
        None => restitution,
    };
    let closing = (b.velocity - a.velocity).dot(hit.normal).max(0.0);
    a.brace(b, closing);
    b.brace(a, closing);
    // A face that is landed on takes up a hop, so only discs hop apart.
    let hop = if a.falls && b.falls && hit.guard.is_none() {
        a.hop.max(b.hop)
    } else {
        0.0
    };
    let (give, change) = (
        a.give + b.give,
        ((1.0 + restitution) * closing).max(closing + hop),
    );
    let share = |side: &Side| if give > 0.0 { side.give / give } else { 0.0 };
    let after = |side: &Side| side.velocity + side.way * change * share(side);
    Some([after(a), after(b)])
}
