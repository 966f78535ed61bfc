//! Makes and drops the links between bodies that are in contact.

use super::error::Error;
use super::event::ContactEvent;
use super::links::Tag;
use super::planner::{Planner, body_mut};
use super::predict;
use crate::{Has, Span};

impl<E: Has<ContactEvent>> Planner<'_, E> {
    /// Notes on one body that its contact with `other` has been reported.
    pub(super) fn link(&mut self, tag: Tag, other: Tag) -> Result<(), Error> {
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
    pub(super) fn drop_dead_links(&mut self, tag: Tag) -> Result<(), Error> {
        let mut dead = body_mut(self.world, tag.entity)?.links.sorted();
        dead.retain(|&other| self.live(other).is_none());
        let body = body_mut(self.world, tag.entity)?;
        dead.into_iter().for_each(|other| body.lose(other));
        Ok(())
    }

    /// After a change of course, lets a disc hit again the solids that it is no longer inside.
    /// (On one straight course a pair meets only once, so links need no look in between.)
    pub(super) fn review_links(&mut self, tag: Tag) -> Result<(), Error> {
        let (body, now) = (body_mut(self.world, tag.entity)?, self.now);
        if body.is_sensor() {
            return Ok(());
        }
        let (me, just_hit) = (body.figure(), body.streak.was_hit_at(now));
        for other in body.links.sorted() {
            let holds = self.live(other).is_some_and(|other| {
                let other = other.figure();
                // A handler that steers, but not away, means the two to pass through.
                let going_in = || {
                    predict::meeting(&me, &other, now)
                        .is_some_and(|at| at.tick <= now + Span::from_ticks(1))
                };
                predict::is_sensing(&me, &other)
                    || predict::is_deep(&me, &other)
                    || (just_hit && going_in())
            });
            if !holds {
                self.unlink(tag, other);
            }
        }
        Ok(())
    }
}
