//! Makes and drops the links between bodies that are in contact, and reports those that a sensor
//! has lost.

use super::{
    Body, Cause, Contact, ContactError, ContactEventKind, Moment, Planner, Role, Tag, approach,
    body_mut,
};
use crate::Span;

impl Planner<'_> {
    /// Notes on one body that its contact with `other` has been reported.
    pub(super) fn link(&mut self, tag: Tag, other: Tag) -> Result<(), ContactError> {
        self.index.touch_link(tag, other);
        let body = body_mut(self.world, tag.entity)?;
        // A sensor must report its dead, which is the roll call's job.
        if body.links.insert(other) && !body.is_sensor() {
            self.drop_dead_links(tag)?;
        }
        Ok(())
    }

    pub(super) fn unlink(&mut self, a: Tag, b: Tag) {
        for (tag, other) in [(a, b), (b, a)] {
            self.index.touch_link(tag, other);
            if let Some(body) = self.live(tag) {
                body.links.remove(other);
            }
        }
    }

    /// A sensor keeps those dropped, to report them.
    pub(super) fn drop_dead_links(&mut self, tag: Tag) -> Result<(), ContactError> {
        let mut dead = body_mut(self.world, tag.entity)?.links.sorted();
        dead.retain(|&other| self.live(other).is_none());
        let body = body_mut(self.world, tag.entity)?;
        dead.into_iter().for_each(|other| body.lose(other));
        Ok(())
    }

    /// After a change of course, lets a disc hit again the solids that it is no longer inside.
    pub(super) fn review_links(&mut self, tag: Tag) -> Result<(), ContactError> {
        let (body, now) = (body_mut(self.world, tag.entity)?, self.now);
        if body.is_sensor() {
            return Ok(());
        }
        let (just_hit, soon) = (body.streak.was_hit_at(now), now + Span::from_ticks(1));
        for other in body.links.sorted() {
            let holds = self.live(other).is_some() && self.index.address(other).is_some() && {
                let [me, other] = self.index.pair(tag, other, Moment::at(now));
                // A handler that steers, but not away, means the two to pass through.
                let meeting = || approach::meeting(&me, &other, now, Moment::at(soon));
                me.is_sensing(&other)
                    || me.is_deep(&other)
                    || (just_hit && meeting().is_some_and(|at| at.tick <= soon))
            };
            if !holds {
                self.unlink(tag, other);
            }
        }
        Ok(())
    }

    /// The next body that a sensor has lost.
    pub(super) fn roll_call(&mut self, tag: Tag) -> Result<Option<Contact>, ContactError> {
        let next_gone = |body: &mut Body| match &mut body.role {
            Role::Sensor { watch, .. } => watch.gone.pop_front(),
            _ => None,
        };
        let mut gone = next_gone(body_mut(self.world, tag.entity)?);
        if gone.is_none() {
            self.drop_dead_links(tag)?;
            gone = next_gone(body_mut(self.world, tag.entity)?);
        }
        self.keep_watch(tag)?;
        let sensor = tag.entity;
        Ok(gone.map(|body| Contact::Left { sensor, body }))
    }

    /// Gives a sensor a roll call: now if it has losses to report, later if it is occupied.
    pub(super) fn keep_watch(&mut self, sensor: Tag) -> Result<(), ContactError> {
        let body = body_mut(self.world, sensor.entity)?;
        let Role::Sensor { watch, .. } = &body.role else {
            return Ok(());
        };
        let (losses, period) = (!watch.gone.is_empty(), watch.roll_call);
        let empty = body.links.is_empty();
        let (entity, kind) = (sensor.entity, ContactEventKind::RollCall);
        if losses {
            self.schedule(sensor, self.now, Cause::RollCall)?;
        } else if empty {
            self.agenda.cancel(self.world, entity, kind);
        } else if !self.agenda.has(self.world, entity, kind) {
            self.schedule(sensor, self.now + period, Cause::RollCall)?;
        }
        Ok(())
    }
}
