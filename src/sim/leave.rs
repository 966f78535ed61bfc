//! Letting a layer's handler fire the layer's next events itself, while the step's loop has no part in them.

use std::any::Any;

use hecs::World;

use super::control::Plan;
use super::layers::Records;
use super::{Pacing, Sim};
use crate::{Event, Fired, Scheduler, Time};

pub(crate) struct Leave<'a, E: Event> {
    /// `None` if the loop has something to do first.
    reach: Option<Time>,
    recorder_due: u64,
    pacer: Option<&'a mut Box<dyn Pacing<E>>>,
    plan: &'a mut Option<Plan>,
    trace: Option<(Records<E>, &'a mut dyn Any)>,
}

impl<E: Event> Sim<E> {
    /// The handler must do nothing meanwhile that the layers or the game would have to hear of.
    #[inline]
    pub(crate) fn leave_to_step(&mut self) -> (&World, &mut Scheduler<E>, Leave<'_, E>) {
        let is_steady = (self.control.plan).is_some_and(|plan| plan.is_steady && !plan.polls);
        let (is_free, trace) = (is_steady && !self.has_backlog(), self.layers.recorder());
        let leave = Leave {
            reach: self.reach.filter(|_| is_free && trace.is_some()),
            trace: trace.flatten(),
            recorder_due: self.control.recorder_due,
            pacer: self.pacer.get_mut(),
            plan: &mut self.control.plan,
        };
        (&self.world, &mut self.scheduler, leave)
    }
}

impl<E: Event> Leave<'_, E> {
    /// By when the next event must be due, if it may be fired.
    #[inline(always)]
    pub(crate) fn reach(&self, scheduler: &Scheduler<E>) -> Option<Time> {
        let is_busy = scheduler.has_late() | scheduler.mailbox().has_mail();
        (self.reach).filter(|_| !is_busy && scheduler.world_events() < self.recorder_due)
    }

    /// Must follow each event that is fired.
    #[inline(always)]
    pub(crate) fn show(&mut self, fired: &Fired<E>, scheduler: &Scheduler<E>) {
        if let Some((record, trace)) = &mut self.trace {
            record(*trace, fired, scheduler);
        }
        if (self.pacer.as_mut()).is_some_and(|pacer| !pacer.saw(fired, scheduler)) {
            (*self.plan, self.reach) = (None, None);
        }
    }
}
