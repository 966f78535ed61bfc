//! The velocities after a bounce.
//!
//! A bounce is one push, equal and opposite on its two sides, so it keeps momentum. A disc that is
//! pressed to a curve must also leave it in a hop, or it would hit again at once. The two pay for
//! that hop out of their own motion, so it adds no energy.

use glam::DVec2;

use super::approach::NOISE;
use super::settle::{HOP, SLOW};
use super::{Body, Guard, Hit};
use crate::Time;
use crate::motion::predict::hop_speed;

/// Off what cannot be moved, a disc is squeezed along its face only if the normal leans this far.
const LEAST_LEAN: f64 = 0.1;
/// The height of the hop of two discs that rattle on each other, as a share of the radius.
const RATTLING_HOP: f64 = 4e-3;
/// The height of a hop off a curve. It is under `HOP`, so that a disc right on top comes to rest.
const ROLLING_HOP: f64 = 0.99 * HOP;
/// Discs with no motion to pay with still hop at this share of the full speed, so that time moves
/// on. That lifts them by less than a millionth of a radius, and later hops grow as they roll down.
const LEAST_HOP: f64 = 0.03;
/// A hop takes no more than this share of the speed of passing, so that the roll goes on.
const DEAREST_HOP: f64 = 0.5;

/// One side of a bounce.
pub(super) struct Side {
    pub(super) velocity: DVec2,
    /// Infinite for what cannot be moved, as a frozen body cannot.
    mass: f64,
    /// How fast it yields along `way` to a unit of push: the inverse of the mass, unless it is braced.
    give: f64,
    /// How its velocity changes for each unit by which it is pushed away from the other.
    way: DVec2,
    /// It is a paddle, or passes on the push of one, which no sleeper may hold up.
    pub(super) pushes: bool,
    pub(super) asleep: bool,
    /// It sleeps where it can stand up to a slow disc.
    pub(super) is_lodged: bool,
    /// What its supports leave of its acceleration.
    pull: DVec2,
    radius: f64,
    /// The face that it is on.
    face: Option<DVec2>,
    /// That face takes part of the blow.
    is_braced: bool,
    fall: Option<Fall>,
}

/// What only a disc that falls has.
#[derive(Clone, Copy)]
struct Fall {
    gravity: f64,
    rattles: bool,
}

impl Side {
    #[inline]
    pub(super) fn of(body: &Body, way: DVec2, now: Time) -> Self {
        let (velocity, mass) = (body.course.velocity, body.inertia());
        let footing = &body.extra().footing;
        let mut side = Self {
            velocity,
            mass,
            give: 1.0 / mass,
            way,
            pushes: velocity != DVec2::ZERO,
            asleep: footing.asleep,
            is_lodged: false,
            pull: footing.pull,
            radius: body.radius(),
            face: None,
            is_braced: false,
            fall: None,
        };
        if body.falls() {
            side.is_lodged = footing.asleep && !body.coasts();
            (side.face, side.pushes) = (footing.face, footing.pushed == Some(now));
            side.fall = Some(Fall {
                gravity: body.gravity().length(),
                rattles: body.streak.rattles(),
            });
        }
        side
    }

    /// Whether it is a disc that falls, and could be at rest after parting at this speed.
    #[inline]
    pub(super) fn may_rest(&self, parting: f64) -> bool {
        let is_held = self.asleep || self.face.is_some();
        self.fall.is_some()
            && (is_held || self.rattles() || parting <= 2.0 * self.speed_to_rise(SLOW))
    }

    fn rattles(&self) -> bool {
        self.fall.is_some_and(|fall| fall.rattles)
    }

    /// The speed that would lift it by this share of its radius.
    fn speed_to_rise(&self, share: f64) -> f64 {
        (self.fall).map_or(0.0, |fall| hop_speed(fall.gravity, share * self.radius))
    }

    /// Lets its supports take their share of the blow.
    #[inline]
    fn brace(&mut self, other: &Self, closing: f64) {
        let Some(fall) = self.fall else {
            return;
        };
        let bears = self.is_lodged && (fall.rattles || closing <= self.speed_to_rise(SLOW));
        if bears && other.fall.is_some() && !other.asleep && !other.pushes {
            (self.mass, self.give) = (f64::INFINITY, 0.0);
        } else if let Some(face) = self.face.filter(|face| face.dot(self.way) < 0.0)
            && let lean = face.perp_dot(self.way)
            && (lean.abs() > LEAST_LEAN || other.give > 0.0)
        {
            self.is_braced = true;
            self.give *= lean * lean;
            self.way = face.perp() / if self.give > 0.0 { lean } else { 1.0 };
        }
    }
}

/// None if neither side can be moved. `reach` gives the distance from the centre of `a` to that of
/// the curve that it has hit, which is infinite for a flat face.
#[inline]
pub(super) fn rebound(
    [a, b]: &mut [Side; 2],
    hit: &Hit,
    restitution: f64,
    reach: impl FnOnce() -> f64,
) -> Option<[DVec2; 2]> {
    if a.give + b.give == 0.0 {
        return None;
    } else if hit.guard == Some(Guard::Stop) {
        return Some([DVec2::ZERO; 2]);
    }
    let closing = (b.velocity - a.velocity).dot(hit.normal).max(0.0);
    if a.fall.is_some() || b.fall.is_some() {
        a.brace(b, closing);
        b.brace(a, closing);
        let parting = restitution * closing;
        let is_slow = parting < a.speed_to_rise(SLOW).max(b.speed_to_rise(SLOW));
        if is_slow
            && let speed = wanted_hop(a, b, hit, reach())
            && speed > parting
        {
            return Some(hop(a, b, closing, parting, speed));
        }
    }
    Some(push(a, b, (1.0 + restitution) * closing))
}

/// The velocities after a push that raises the speed of parting by `change`.
#[inline]
fn push(a: &Side, b: &Side, change: f64) -> [DVec2; 2] {
    let give = a.give + b.give;
    let share = |side: &Side| if give > 0.0 { side.give / give } else { 0.0 };
    [a, b].map(|side| side.velocity + side.way * change * share(side))
}

/// The speed at which the two should part so as not to hit again at once, or zero if any will do.
fn wanted_hop(a: &Side, b: &Side, hit: &Hit, reach: f64) -> f64 {
    if a.fall.is_some() && b.fall.is_some() && (a.rattles() || b.rattles()) {
        let hop = |side: &Side| side.speed_to_rise(RATTLING_HOP) * f64::from(side.rattles());
        return hop(a).max(hop(b));
    }
    // A disc slides on a flat face, unless it is already on another and caught between the two.
    if reach.is_infinite() && !(a.face.is_some() && a.rattles()) {
        return 0.0;
    }
    let pull = b.pull - a.pull;
    let press = pull.dot(hit.normal);
    // One that goes fast enough round a curve leaves it by itself.
    let across = (a.velocity - b.velocity).perp_dot(hit.normal);
    if press <= across * across / reach + NOISE * pull.length() {
        return 0.0;
    }
    let fallers = [a, b].into_iter().filter(|side| side.fall.is_some());
    let radius = fallers.fold(f64::INFINITY, |least, side| side.radius.min(least));
    hop_speed(press, ROLLING_HOP * radius)
}

/// The velocities after a hop at the `wanted` speed, or at as much of it as the two can pay for.
/// Without it they would part at the speed `parting`.
fn hop(a: &Side, b: &Side, closing: f64, parting: f64, wanted: f64) -> [DVec2; 2] {
    let is_paddle = |side: &Side| side.mass.is_infinite() && side.velocity != DVec2::ZERO;
    if is_paddle(a) || is_paddle(b) {
        // The paddle does the work.
        return push(a, b, closing + wanted);
    }
    let least = LEAST_HOP * wanted;
    let affordable = closing.max(DEAREST_HOP * a.velocity.distance(b.velocity));
    let speed = affordable.max(least).min(wanted);
    let after = push(a, b, closing + speed.max(parting));

    // Scaling their motion about a velocity that they share changes its energy, but no momentum.
    let shared = shared_velocity(a, b);
    let energy = |velocities: [DVec2; 2]| -> f64 {
        let sides = [a, b].into_iter().zip(velocities);
        (sides.filter(|(side, _)| side.mass.is_finite()))
            .map(|(side, velocity)| 0.5 * side.mass * velocity.distance_squared(shared))
            .sum()
    };
    let of_least_hop = 0.5 * least * least / (1.0 / a.mass + 1.0 / b.mass);
    let (budget, cost) = (
        energy([a.velocity, b.velocity]).max(of_least_hop),
        energy(after),
    );
    if cost <= budget {
        return after;
    }
    let scale = (budget / cost).sqrt();
    after.map(|velocity| shared + (velocity - shared) * scale)
}

/// The velocity that the two would have if they stuck together, and stayed on their faces.
fn shared_velocity(a: &Side, b: &Side) -> DVec2 {
    let mass = a.mass + b.mass;
    let faces = [a, b].map(|side| side.face.filter(|_| side.is_braced));
    let is_cornered = matches!(faces, [Some(a), Some(b)] if a.perp_dot(b).abs() > NOISE);
    if mass.is_infinite() || is_cornered {
        return DVec2::ZERO;
    }
    let mut shared = (a.velocity * a.mass + b.velocity * b.mass) / mass;
    for (side, face) in [a, b].into_iter().zip(faces) {
        if let Some(face) = face {
            shared += face * (side.velocity - shared).dot(face);
        }
    }
    shared
}
