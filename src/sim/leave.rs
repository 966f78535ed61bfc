//! Letting a layer's handler fire the layer's next events itself, while the step's loop has no part in them.

use std::any::Any;

use hecs::{Entity, World};

use super::control::Plan;
use super::layers::{Records, Seen};
use super::{Pacing, Sim};
use crate::{Event, Fired, Scheduler, Time};

pub(crate) struct Leave<'a, E: Event> {
    /// `None` if the loop has something to do first.
    reach: Option<Time>,
    is_watched: bool,
    recorder_due: u64,
    pacer: Option<&'a mut Box<dyn Pacing<E>>>,
    plan: &'a mut Option<Plan>,
    trace: Option<(Records<E>, &'a mut dyn Any)>,
}

impl<E: Event> Sim<E> {
    /// The handler must do nothing meanwhile that the layers or the game would have to hear of.
    /// `None` if a layer needs the whole `Sim` to watch.
    #[inline]
    pub(crate) fn leave_to_step(&mut self) -> Option<(&World, &mut Scheduler<E>, Leave<'_, E>)> {
        let is_steady = (self.control.plan).is_some_and(|plan| plan.is_steady && !plan.polls);
        let (is_free, is_watched) = (is_steady && !self.has_backlog(), self.is_watched());
        let leave = Leave {
            reach: self.reach.filter(|_| is_free),
            is_watched,
            trace: self.layers.recorder()?,
            recorder_due: self.control.recorder_due,
            pacer: self.pacer.get_mut(),
            plan: &mut self.control.plan,
        };
        Some((&self.world, &mut self.scheduler, leave))
    }
}

impl<E: Event> Leave<'_, E> {
    /// By when the next event must be due, if it may be fired.
    #[inline(always)]
    pub(crate) fn reach(&self, scheduler: &Scheduler<E>) -> Option<Time> {
        let is_busy = scheduler.has_late() | scheduler.mailbox().has_mail();
        (self.reach).filter(|_| !is_busy && scheduler.world_events() < self.recorder_due)
    }

    /// For an entity that runs within another's event.
    #[inline(always)]
    pub(crate) fn show_visit(&mut self, entity: Entity, scheduler: &Scheduler<E>) {
        if let Some((record, trace)) = &mut self.trace {
            record(*trace, Seen::Visit(entity), scheduler);
        }
        if let Some(pacer) = self.pacer.as_mut().filter(|_| self.is_watched) {
            pacer.saw_visits(&[entity], scheduler.now());
        }
    }

    /// Must follow each event that is fired.
    #[inline(always)]
    pub(crate) fn show(&mut self, fired: &Fired<E>, scheduler: &Scheduler<E>) {
        if let Some((record, trace)) = &mut self.trace {
            record(*trace, Seen::Event(fired), scheduler);
        }
        if (self.pacer.as_mut()).is_some_and(|pacer| !pacer.saw(fired, scheduler)) {
            (*self.plan, self.reach) = (None, None);
        }
    }
}
