//! How a sensor comes to report the bodies that were taken away inside it.

use hecs::Entity;

use super::body::{Body, Role};
use super::error::Error;
use super::event::{Cause, ContactEvent, ContactEventKind};
use super::links::Tag;
use super::planner::{Planner, body_mut};
use crate::Has;

impl<E: Has<ContactEvent>> Planner<'_, E> {
    /// The next body that a sensor has lost.
    pub(super) fn roll_call(&mut self, tag: Tag) -> Result<Option<Entity>, Error> {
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
        Ok(gone)
    }

    /// Gives a sensor a roll call: now if it has losses to report, later if it is occupied.
    pub(super) fn keep_watch(&mut self, sensor: Tag) -> Result<(), Error> {
        let body = body_mut(self.world, sensor.entity)?;
        let Role::Sensor { watch, .. } = &body.role else {
            return Ok(());
        };
        let (losses, empty, period) = (
            !watch.gone.is_empty(),
            body.links.is_empty(),
            watch.roll_call,
        );
        let mut timers = self.scheduler.on(self.world, sensor.entity)?;
        if losses {
            timers.set_at(self.now, ContactEvent(Cause::RollCall));
        } else if empty {
            timers.cancel(ContactEventKind::RollCall);
        } else if !timers.scheduled().contains(ContactEventKind::RollCall) {
            timers.set_at(self.now + period, ContactEvent(Cause::RollCall));
        }
        Ok(())
    }
}
