//! The bounce that is supplied for a hit.

use glam::DVec2;

use super::approach::blur;
use super::rebound::{Side, rebound};
use super::{Bounce, ContactError, Guard, Hit, Moment, Planner, body_mut, check};

impl Planner<'_> {
    pub(super) fn bounce(&mut self, hit: &Hit, restitution: f64) -> Result<(), ContactError> {
        check("restitution", restitution, 0.0, 1.0)?;
        let (normal, now) = (hit.normal, self.now);
        check("normal's length", normal.length_squared(), 0.999, 1.001)?;
        let body = body_mut(self.world, hit.b)?;
        let (b, second) = (body.tag(hit.b), Side::of(body, -normal, now));
        let body = body_mut(self.world, hit.a)?;
        let is_wedged = body.streak.is_wedged();
        let (a, first) = (body.tag(hit.a), Side::of(body, normal, now));
        let (mut sides, stops) = ([first, second], hit.guard == Some(Guard::Stop));

        self.address(b)?;
        let in_the_open = (sides.iter()).any(|side| side.may_rest(restitution * hit.speed))
            && self.is_in_the_open(a, b, normal)
            && self.is_in_the_open(b, a, -normal);
        if in_the_open {
            (sides[0].is_lodged, sides[1].is_lodged) = (false, false);
        }
        let has_room = || !(self.is_backed(a, normal) && self.is_backed(b, -normal));
        let restitution = match hit.guard {
            Some(Guard::Slide) => 0.0,
            _ if restitution == 1.0 => 1.0,
            // With no gap at all, the hits to come would take all its speed in no time.
            _ if is_wedged && !has_room() => 0.0,
            // Elastic bounces spread discs out, but would keep a row with no room rattling.
            Some(Guard::Elastic) if has_room() => 1.0,
            _ => restitution,
        };
        let [first, second] = self.index.pair(a, b, Moment::at(self.now));
        let reach = || {
            let (moment, centre) = (first.since(), first.origin);
            match second.push(moment, centre, 2.0 * blur(first.size, centre)) {
                (_, Some(_)) => f64::INFINITY,
                (_, None) => first.size + second.radius(),
            }
        };
        let Some(velocities) = rebound(&mut sides, hit, restitution, reach) else {
            return Ok(());
        };
        let parting = (velocities[0] - velocities[1]).dot(normal);
        let (deep, plain) = (first.is_deep(&second), [first.plain, second.plain]);
        // The lower settles first, so that the upper knows whether it will give way.
        let order = if first.extra.acceleration.dot(normal) < 0.0 {
            [1, 0]
        } else {
            [0, 1]
        };
        let (tags, mut changed, mut linked) = ([a, b], [None; 2], [false; 2]);
        for side in 0..2 {
            let (tag, body) = (tags[side], body_mut(self.world, tags[side].entity)?);
            if !deep {
                body.links.remove(tags[1 - side]);
            }
            let is_pushed = velocities[side] != sides[side].velocity;
            let is_pulled = !plain[side] && body.gravity() != DVec2::ZERO && !sides[side].asleep;
            if is_pushed || (is_pulled && (stops || body.falls())) {
                changed[side] = Some(body.drift());
                body.catch_up(self.now);
                body.set_world_velocity(velocities[side]);
                Self::refile(self.index, tag, body);
            }
            linked[side] = !body.links.is_empty();
        }
        for side in order
            .into_iter()
            .filter(|&side| changed[side].is_some() && !plain[side])
        {
            let (other, is_pushed) = (tags[1 - side], sides[0].pushes || sides[1].pushes);
            self.settle(
                tags[side],
                Some(Bounce {
                    other,
                    parting,
                    is_pushed,
                    in_the_open,
                    stops,
                }),
            )?;
        }
        let changes = || (0..2).filter(|&side| changed[side].is_some());
        (changes().filter(|&side| linked[side]))
            .try_for_each(|side| self.review_links(tags[side]))?;
        changes().try_for_each(|side| self.replan(tags[side]))?;
        for side in changes()
            .filter(|_| self.index.has_riders())
            .collect::<Vec<_>>()
        {
            let body = body_mut(self.world, tags[side].entity)?;
            let (before, asleep) = (
                changed[side].unwrap_or_default(),
                body.extra().footing.asleep,
            );
            // A disc that falls asleep in mid-flight wakes nobody, so that a jam ends.
            if body.drift() != before && !(asleep && before.1 != DVec2::ZERO) {
                self.wake(tags[side], changed[1 - side].map(|_| tags[1 - side]))?;
            }
        }
        Ok(())
    }
}
