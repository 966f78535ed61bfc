//! Turns an event that has fired into a contact, or into the body's next plan.

use hecs::Entity;

use super::approach::blur;
use super::figure::SEAM;
use super::guard::Party;
use super::{
    Cause, ContactError, ContactEvent, Form, Hit, Moment, Planner, Tag, approach, body_mut, guard,
};
use crate::Span;

/// Something that two bodies did at this instant. Each is reported once.
///
/// In its handler you are free to change or despawn any body, these two included, or to do nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Contact {
    /// A disc touched a disc, a wall or a polygon. If you do nothing, they pass through each other.
    Hit(Hit),
    /// A body came into a sensor's range, or was there when either was added.
    Entered {
        /// The sensor.
        sensor: Entity,
        /// The disc, polygon or wall.
        body: Entity,
    },
    /// A body that had entered is out of range or no longer meets the sensor's channels, or either
    /// of the two is gone.
    Left {
        /// The sensor, which may have been despawned.
        sensor: Entity,
        /// The body, which may have been despawned.
        body: Entity,
    },
}

impl Planner<'_> {
    /// Handles an event that fired on this body. Most are bookkeeping and give None.
    pub(super) fn handle(
        &mut self,
        tag: Tag,
        event: ContactEvent,
    ) -> Result<Option<Contact>, ContactError> {
        match event.0 {
            // A wall has no events, so this one was meant for a body that it replaced.
            _ if self.index.figure(tag.entity.id()).form == Form::Wall => Ok(None),
            Cause::Crossing => self.cross(tag).map(|()| None),
            Cause::Meeting(other) => self.meet(tag, other),
            Cause::Replan => self.plan(tag).map(|()| None),
            Cause::RollCall => self.roll_call(tag),
        }
    }

    fn cross(&mut self, tag: Tag) -> Result<(), ContactError> {
        let (id, now) = (tag.entity.id(), self.now);
        let me = self.index.full(id);
        let (moment, next) = self.index.layout.crossing(&me, self.address(tag)?, now);
        if !me.plain
            && let (turn, jump) = self.turn(&me)
            && turn.tick <= now
            && turn <= moment
        {
            let body = body_mut(self.world, tag.entity)?;
            body.restart(turn.later(body.course.since));
            return self.steer(tag, |body| body.course.origin += jump);
        } else if moment.tick <= now {
            self.index.shift(id, next);
            body_mut(self.world, tag.entity)?.address = next;
        }
        self.plan(tag)
    }

    /// When the pair is due, if that is by now, and whether it is linked.
    #[inline]
    fn due(&mut self, tag: Tag, other: Tag) -> Option<(Moment, bool)> {
        let (now, linked) = (self.now, self.live(tag)?.links.contains(other));
        let form = |tag: Tag| self.index.figure(tag.entity.id());
        let forms = [form(tag), form(other)];
        if !forms[0].is_round() && !forms[1].is_round() || !linked && !forms[0].can_meet(forms[1]) {
            return None;
        }
        let [me, it] = self.index.pair(tag, other, Moment::at(now));
        let moment = if linked {
            approach::parting(&me, &it, now)?
        } else {
            approach::meeting(&me, &it, now, Moment::at(now + Span::from_ticks(1)))?
        };
        (moment.tick <= now && self.live(other).is_some()).then_some((moment, linked))
    }

    fn meet(&mut self, tag: Tag, other: Entity) -> Result<Option<Contact>, ContactError> {
        self.index.prefetch(other.id());
        let due = (self.index.tag(other.id()))
            .filter(|found| found.entity == other && other != tag.entity)
            .and_then(|other| Some((other, self.due(tag, other)?)));
        let Some((other, (moment, linked))) = due else {
            return self.plan(tag).map(|()| None);
        };
        let is_sensor = |tag: Tag| self.index.figure(tag.entity.id()).form == Form::Sensor;
        let (watcher, seen) = match () {
            () if is_sensor(tag) => (tag, other),
            () if is_sensor(other) => (other, tag),
            () if linked => {
                self.unlink(tag, other);
                return self.plan(tag).map(|()| None);
            }
            () => return Ok(Some(Contact::Hit(self.hit(tag, other, moment)?))),
        };
        let (sensor, body) = (watcher.entity, seen.entity);
        let contact = if linked {
            self.unlink(watcher, seen);
            Contact::Left { sensor, body }
        } else {
            self.link(watcher, seen)?;
            self.link(seen, watcher)?;
            Contact::Entered { sensor, body }
        };
        self.keep_watch(watcher)?;
        self.plan(tag)?;
        Ok(Some(contact))
    }

    fn hit(&mut self, tag: Tag, other: Tag, moment: Moment) -> Result<Hit, ContactError> {
        let rank = |tag: Tag| (!self.index.figure(tag.entity.id()).is_round(), tag);
        let (a, b) = if rank(tag) < rank(other) {
            (tag, other)
        } else {
            (other, tag)
        };
        // An overlap from long ago is met now; the courses must not be wound back to it.
        let moment = if moment.tick < self.now {
            Moment::at(self.now)
        } else {
            moment
        };
        let [first, second] = self.index.pair(a, b, moment);
        let (mine, theirs) = (first.flight(moment), second.flight(moment));
        let seam = if first.plain & second.plain {
            SEAM * first.size
        } else {
            blur(first.size, mine.position)
        };
        let (normal, _) = second.push(moment, mine.position, 2.0 * seam);
        let point = self.index.fold(mine.position - normal * first.size);
        let speed = (theirs.velocity - mine.velocity).dot(normal).max(0.0);
        let at_wall = second.form == Form::Wall;

        let mut party = |tag: Tag| body_mut(self.world, tag.entity).map(|body| Party::of(body));
        let mut parties = [party(a)?, party(b)?];
        let guard = guard::judge(&mut parties, self.now, speed);
        for ((side, other), party) in [(a, b), (b, a)]
            .into_iter()
            .zip(parties)
            .take(2 - usize::from(at_wall))
        {
            let body = body_mut(self.world, side.entity)?;
            body.restart(moment);
            body.streak = party.streak;
            self.index.update(side.entity.id(), body);
            self.link(side, other)?;
        }
        self.schedule(tag, self.now, Cause::Replan)?;
        let (a, b) = (a.entity, b.entity);
        Ok(Hit {
            a,
            b,
            point,
            normal,
            speed,
            guard,
        })
    }
}
