//! How a disc that accelerates comes to slide and to sleep.
//!
//! Left alone it would bounce ever lower, infinitely often. So after each change of course it looks
//! at what it touches. If it is slow and held up, it sleeps. Otherwise, if it is pressed to a flat
//! face, it slides. Anything else that it is pressed to it hits, and leaves in a small hop, since a
//! roll round a curve is no parabola, and a hop takes time.

use glam::DVec2;

use super::approach::{NOISE, blur};
use super::extra::Footing;
use super::figure::{ALLOWED, DEEP};
use super::guard::Streak;
use super::{Body, ContactError, Edge, Flight, Form, Moment, Planner, Tag, body_mut};
use crate::motion::predict::{hop_speed, plane};

/// The height of the lowest hop, as a share of the radius.
pub(super) const HOP: f64 = 1e-3;
/// A disc is slow if it could not rise by this share of its radius.
pub(super) const SLOW: f64 = 0.02;
/// One of a sleeper's two supports may be this share of its radius away.
const SKIN: f64 = 0.01;
/// Two supports can grip a disc if their normals together point up by this much.
const GRIP: f64 = 0.3;
/// Normals that differ by less than this angle are parallel.
const PARALLEL: f64 = 1e-9;
/// Within this angle of the top of a curve, a disc that just fits under a roof has no room to hop.
const PINCH: f64 = 0.05;

/// The bounce that a disc has just made.
#[derive(Clone, Copy)]
pub(super) struct Bounce {
    pub(super) other: Tag,
    /// The speed at which they part.
    pub(super) parting: f64,
    /// A paddle is behind it.
    pub(super) is_pushed: bool,
    /// Nothing but each other can push the two sideways, so they keep their momentum however slow.
    pub(super) in_the_open: bool,
    /// The guard has stopped them.
    pub(super) stops: bool,
}

/// A solid within the skin of the disc.
#[derive(Clone, Copy)]
struct Touch {
    tag: Tag,
    normal: DVec2,
    gap: f64,
    /// The gap is no more than rounding.
    is_close: bool,
    /// Its position is that of the disc, as seen from the solid's origin.
    flight: Flight,
    face: Option<Edge>,
    /// From the disc's centre to the solid's core.
    reach: f64,
    /// It will not give way.
    is_firm: bool,
    /// See [`Body::coasts`].
    coasts: bool,
    /// Their hit has been reported, and not bounced.
    is_linked: bool,
    falls: bool,
}

impl Body {
    /// Its acceleration on the world's clock.
    #[inline]
    pub(super) fn gravity(&self) -> DVec2 {
        self.extra().acceleration * (self.rate * self.rate)
    }

    /// Whether it is a disc that can be moved, and has an acceleration.
    #[inline]
    pub(super) fn falls(&self) -> bool {
        self.extra.is_some() && self.gravity() != DVec2::ZERO && self.inertia().is_finite()
    }

    /// Whether it is a disc that moves by its own momentum: it slides, or rides on one that does. To
    /// take on its pace, or to be turned back by it, would make energy out of nothing.
    pub(super) fn coasts(&self) -> bool {
        let footing = &self.extra().footing;
        let rides = footing.face.is_none() && footing.supports.len() == 1;
        let moves = self.course.velocity != DVec2::ZERO && self.inertia().is_finite();
        moves && (rides || !footing.asleep)
    }

    /// The speed that would lift it by this share of its radius.
    pub(super) fn speed_to_rise(&self, share: f64) -> f64 {
        hop_speed(self.gravity().length(), share * self.radius())
    }
}

impl Planner<'_> {
    /// Finds the footing of a body whose course has just begun anew, and files it.
    pub(super) fn settle(&mut self, tag: Tag, bounce: Option<Bounce>) -> Result<(), ContactError> {
        let body = body_mut(self.world, tag.entity)?;
        let (gravity, course, falls) = (body.gravity(), body.course, body.falls());
        let mut disc = Disc::of(body);
        // Whatever else a disc touches as it flies off, it will hit.
        let flies_off = bounce.is_some_and(|it| it.parting > 2.0 * body.speed_to_rise(SLOW))
            && body.supports().len() == 0
            && !disc.streak.rattles();
        let mut footing = if gravity != DVec2::ZERO && bounce.is_some_and(|it| it.stops) {
            let touches = self.touches(tag, &disc);
            let is_held = touches.iter().any(|touch| touch.is_firm);
            is_held.then(|| disc.sleep(DVec2::ZERO, &touches))
        } else if falls && !flies_off {
            let touches = self.touches(tag, &disc);
            disc.rest(&touches, bounce)
                .or_else(|| disc.squeeze_through(&touches))
                .or_else(|| Some(disc.go_on(&touches)))
        } else {
            None
        }
        .unwrap_or(Footing::flying(gravity));
        footing.pushed = bounce.filter(|it| it.is_pushed).map(|_| self.now);
        let body = body_mut(self.world, tag.entity)?;
        body.course.origin = disc.flight.position;
        if disc.flight.velocity != course.velocity {
            body.set_world_velocity(disc.flight.velocity);
        }
        let is_new = body.extra().footing != footing;
        if is_new {
            body.extra_mut().footing = footing;
        }
        Self::refile(self.index, tag, body);
        if is_new {
            self.store_extra(tag)
        } else {
            Ok(())
        }
    }

    /// Has the discs that rest on a changed body look at their footing, and so on up a pile. The
    /// one `except` has just done so.
    #[inline]
    pub(super) fn wake(&mut self, support: Tag, except: Option<Tag>) -> Result<(), ContactError> {
        let mut waiting = self.index.riders(support);
        waiting.retain(|&tag| Some(tag) != except);
        while let Some(tag) = waiting.pop() {
            let now = self.now;
            if let Some(body) = self.live(tag) {
                let before = body.drift();
                body.catch_up(now);
                self.set_off(tag)?;
                if body_mut(self.world, tag.entity)?.drift() != before {
                    waiting.extend(self.index.riders(tag));
                }
            }
        }
        Ok(())
    }

    /// Whether a disc that falls has nothing at its sides but `other`, which has just hit it along
    /// `normal`, and is not pushed against a roof.
    pub(super) fn is_in_the_open(&self, tag: Tag, other: Tag, normal: DVec2) -> bool {
        let Some(body) = (self.world.get::<&Body>(tag.entity).ok()).filter(|it| it.falls()) else {
            return false;
        };
        let up = -body.gravity().normalize();
        let is_harmless = |it: &Touch| {
            let is_level = !it.falls && it.normal.perp_dot(up).abs() < PARALLEL;
            is_level && (it.normal.dot(up) > 0.0 || normal.dot(up) < PARALLEL)
        };
        let touches = self.touches(tag, &Disc::of(&body));
        touches.iter().all(|it| it.tag == other || is_harmless(it))
    }

    /// Oldest first.
    fn touches(&self, me: Tag, disc: &Disc) -> Vec<Touch> {
        let (index, radius, moment) = (&*self.index, disc.radius, disc.since);
        let (figure, mut touches) = (index.figure(me.entity.id()), Vec::new());
        let (centre, range) = (disc.flight.position, radius * (1.0 + SKIN));
        let blur = blur(radius, centre);
        let Ok(mine) = self.world.get::<&Body>(me.entity) else {
            return touches;
        };
        index.for_rect([centre - range, centre + range], |shift, tag, other| {
            if tag == me || other.form == Form::Sensor || !figure.can_meet(other) {
                return;
            }
            let (centre, reach) = (centre + shift, radius + other.radius());
            let gap = other.core(moment, centre).1 - reach;
            if (-DEEP * radius..=SKIN * radius).contains(&gap)
                && let Ok(body) = self.world.get::<&Body>(tag.entity)
                && body.is(index.space, tag)
            {
                let ((normal, face), mut flight) =
                    (other.push(moment, centre, 2.0 * blur), other.flight(moment));
                flight.position = centre - flight.position;
                let is_held =
                    body.inertia().is_infinite() || !other.extra.footing.supports.is_empty();
                touches.push(Touch {
                    tag,
                    normal,
                    gap,
                    is_close: gap <= ALLOWED * radius + blur,
                    flight,
                    face,
                    reach,
                    is_firm: !other.curved && (is_held || other.is_still()),
                    coasts: body.coasts(),
                    is_linked: mine.links.contains(tag),
                    falls: body.falls(),
                });
            }
        });
        touches.sort_by_key(|touch| touch.tag);
        touches.dedup_by_key(|touch| (touch.tag, touch.normal));
        touches
    }
}

struct Disc {
    flight: Flight,
    radius: f64,
    since: Moment,
    streak: Streak,
}

impl Disc {
    #[inline]
    fn of(body: &Body) -> Self {
        Self {
            flight: Flight::new(body.course.origin, body.course.velocity, body.gravity()),
            radius: body.radius(),
            since: body.course.since,
            streak: body.streak,
        }
    }

    fn sleep(&mut self, velocity: DVec2, on: &[Touch]) -> Footing {
        let holds = |it: &&Touch| it.face.is_some() && it.normal.dot(self.flight.pull) < 0.0;
        let mut footing = Footing::flying(DVec2::ZERO);
        footing.face = on.iter().find(holds).map(|touch| touch.normal);
        (footing.supports, footing.asleep) = (on.iter().map(|touch| touch.tag).collect(), true);
        self.flight.velocity = velocity;
        footing
    }

    /// Puts it to sleep, if it is slow and right on top of one support or cradled by two, or if it is
    /// jammed. Unless it has bounced, only a velocity of nothing is slow: the user's is kept.
    fn rest(&mut self, touches: &[Touch], bounce: Option<Bounce>) -> Option<Footing> {
        let Flight { velocity, pull, .. } = self.flight;
        let (up, slow) = (
            -pull.normalize(),
            hop_speed(pull.length(), SLOW * self.radius),
        );
        let hit = bounce.and_then(|bounce| touches.iter().find(|it| it.tag == bounce.other));
        let noise = NOISE * (slow + velocity.length());
        let keeps_pace =
            |a: &Touch, b: &Touch| a.flight.velocity.distance(b.flight.velocity) <= noise;
        // What a paddle pushes must move, however slowly.
        let in_pile = hit.is_some_and(|hit| hit.falls)
            && bounce.is_some_and(|it| !it.is_pushed && !it.in_the_open);
        let may_stop =
            |a: &Touch| in_pile || hit.is_some_and(|hit| !hit.falls && keeps_pace(a, hit));
        let (rattles, firm) = (
            self.streak.rattles(),
            touches.iter().filter(|it| it.is_firm && !it.coasts),
        );
        for a in touches.iter().filter(|a| a.is_firm && a.is_close) {
            let (theirs, speed) = (a.flight.velocity, velocity.distance(a.flight.velocity));
            let is_slow = speed <= if may_stop(a) { slow } else { noise };
            let is_abreast = (velocity - theirs).perp_dot(up).abs() <= noise;
            let lands = is_abreast && self.lacks(a, pull).is_some();
            let sticks = is_slow && in_pile && (is_abreast || !a.coasts);
            if a.normal.distance(up) < PARALLEL && (lands || sticks) {
                return Some(self.sleep(theirs, &[*a]));
            } else if a.coasts {
                continue;
            }
            let cradles = |b: &&Touch| {
                let spread = a.normal.perp_dot(b.normal);
                let holds = |share: f64| share * spread.signum() >= -PARALLEL;
                let is_between = holds(a.normal.perp_dot(up)) && holds(up.perp_dot(b.normal));
                // The discs of a pile grip each other a little.
                let grips = rattles
                    && may_stop(a)
                    && (a.falls || b.falls)
                    && (a.normal + b.normal).dot(up) > GRIP;
                spread.abs() > PARALLEL && (is_between || grips) && keeps_pace(a, b)
            };
            if let Some(b) = firm.clone().find(cradles)
                && (is_slow || (may_stop(a) && self.streak.is_wedged()))
            {
                return Some(self.sleep(theirs, &[*a, *b]));
            }
        }
        // It sleeps on all that it touches, so it wakes as soon as any of them moves off.
        let is_jammed = in_pile && (self.streak.is_wedged() || self.streak.is_crowded());
        // At the pace of a neighbour that moves, it would run into one that stands, again and again.
        let pace = |touch: &Touch| touch.flight.velocity.length_squared();
        let held = firm
            .filter(|_| is_jammed)
            .min_by(|a, b| pace(a).total_cmp(&pace(b)))?;
        Some(self.sleep(held.flight.velocity, touches))
    }

    /// How much faster it must leave a solid to make the lowest hop, if this `pull` presses it there
    /// and it is as good as at rest on it.
    fn lacks(&self, touch: &Touch, pull: DVec2) -> Option<f64> {
        let (press, velocity) = (
            -pull.dot(touch.normal),
            self.flight.velocity - touch.flight.velocity,
        );
        let (hop, rising) = (
            hop_speed(press, HOP * self.radius),
            velocity.dot(touch.normal),
        );
        let is_pressed = press > PARALLEL * pull.length();
        (touch.is_close && is_pressed && rising.abs() <= hop).then_some(hop - rising)
    }

    /// Its flight along a face from the point of contact.
    fn slide(&self, touch: &Touch) -> Flight {
        let (along, theirs) = (touch.normal.perp(), touch.flight.velocity);
        let Flight {
            position,
            velocity,
            pull,
        } = self.flight;
        let slope = pull.dot(along);
        Flight::new(
            position - touch.normal * touch.gap.max(-ALLOWED * self.radius),
            theirs + along * (velocity - theirs).dot(along),
            along * slope * f64::from(slope.abs() > PARALLEL * pull.length()),
        )
    }

    /// If it is pinched between a curve and a roof, lets it slide along the roof until it has room.
    fn squeeze_through(&mut self, touches: &[Touch]) -> Option<Footing> {
        let Flight { velocity, pull, .. } = self.flight;
        let fixed = touches.iter().filter(|it| it.is_firm && !it.falls);
        let is_on_face = |it: &Touch| it.face.is_some() && self.lacks(it, pull).is_some();
        let is_pressed_to = |curve: &&Touch| {
            let swing = velocity.distance_squared(curve.flight.velocity) / curve.reach;
            curve.face.is_none() && -pull.dot(curve.normal) > swing
        };
        let (curve, roof) = fixed.clone().filter(is_pressed_to).find_map(|curve| {
            let roof = fixed.clone().find(|roof| {
                (roof.normal + curve.normal).length() < PINCH
                    && roof.flight.velocity == curve.flight.velocity
                    // It would be at rest on the roof if it were pulled the other way.
                    && self.lacks(roof, -pull).is_some()
            });
            Some((curve, roof?))
        })?;
        if touches.iter().any(is_on_face) {
            return None;
        }
        self.flight = self.slide(roof);
        let along = roof.normal.perp();
        let (offset, end) = (curve.normal.dot(along), 1.1 * PINCH);
        let room = [end + offset, end - offset].map(|angle| angle * curve.reach);
        Some(Footing {
            supports: vec![curve.tag, roof.tag],
            face: Some(roof.normal),
            until: self.slides_until(roof, along, room),
            ..Footing::flying(self.flight.pull)
        })
    }

    /// When its slide on a solid has used up the room behind it or ahead of it.
    fn slides_until(&self, on: &Touch, along: DVec2, [behind, ahead]: [f64; 2]) -> Moment {
        let speed = (self.flight.velocity - on.flight.velocity).dot(along);
        let pull = self.flight.pull.dot(along);
        let ends = [plane(behind, speed, pull), plane(ahead, -speed, -pull)];
        (self.since).after(ends.into_iter().flatten().fold(f64::INFINITY, f64::min))
    }

    /// Lets it slide on the face that suits it best, if any.
    fn go_on(&mut self, touches: &[Touch]) -> Footing {
        let gravity = self.flight.pull;
        // Where two faces meet, it takes the one that leads away from the other, or else the flatter.
        let rank = |touch: &Touch| {
            let velocity = self.slide(touch).velocity;
            let closing = |other: &Touch| (other.flight.velocity - velocity).dot(other.normal);
            let blocks =
                |other: &Touch| other.is_close && closing(other) > NOISE * velocity.length();
            (touches.iter().any(blocks), gravity.dot(touch.normal))
        };
        let face = (touches.iter())
            .filter(|touch| touch.face.is_some() && self.lacks(touch, gravity).is_some())
            .reduce(|best, touch| {
                if rank(touch) < rank(best) {
                    touch
                } else {
                    best
                }
            });
        if let Some(touch) = face {
            self.flight = self.slide(touch);
        }
        let pull = self.flight.pull;
        // A handler that steers in place of a bounce has made no hop, so the disc is given one.
        for touch in touches.iter().filter(|touch| touch.is_linked) {
            let velocity = self.flight.velocity - touch.flight.velocity;
            let swing = velocity.length_squared() / touch.reach * f64::from(touch.face.is_none());
            let is_pressed =
                (touch.flight.pull - pull).dot(touch.normal) > swing + NOISE * pull.length();
            if let Some(lack) = self.lacks(touch, pull).filter(|_| is_pressed) {
                let way = face.map_or(touch.normal, |_| -pull.normalize());
                self.flight.velocity += way * lack;
            }
        }
        let mut footing = Footing::flying(pull);
        if let Some(touch) = face
            && let Some(edge) = touch.face
        {
            // It goes a little past the end, so that it is then clearly off the face.
            let past = 4.0 * blur(self.radius, self.flight.position);
            let from_corner = (touch.flight.position - edge.corner).dot(edge.along);
            let room = [from_corner, edge.length - from_corner].map(|room| room + past);
            footing.until = self.slides_until(touch, edge.along, room);
            (footing.supports, footing.face) = (vec![touch.tag], Some(touch.normal));
        }
        footing
    }
}
