//! Running a script from one wait to the next, and then those that it has served.

use hecs::Entity;
use smallvec::SmallVec;

use super::__support::{Context, Next};
use super::ScriptEvent;
use super::arm::Key;
use super::calls::take_interruptions;
use super::event::resume;
use super::frames::{Frame, Lent, Ready, Running, Waiting};
use super::quick::Exit;
use super::turns::{go_on, is_lent, keep, report_error};
use crate::scheduled::Lag;
use crate::store::{Parked, Side, Store, Tried};
use crate::{Error, Event, Nests, Scheduled, Scheduler, Sim};

pub(super) struct Runner<E> {
    pub(super) cx: Context<E>,
    /// The entity whose event is being handled, and its lag.
    first: Entity,
    pub(super) lag: Lag,
    /// The stores at which someone who is parked can be served. The last is next.
    pub(super) changed: SmallVec<[Entity; 4]>,
    /// The first error. Those who can be served are, even after one.
    result: Result<(), Error>,
}

/// The frame whose start or plain sleep this event ends.
#[inline(always)]
pub(super) fn sleeper<'a, E: Nests<ScriptEvent>>(
    event: &E,
    running: &'a mut Running<E>,
) -> Option<&'a mut Frame<E>> {
    let (
        frame,
        &ScriptEvent::Resume {
            script, wait: 0, ..
        },
    ) = (running.frames.last_mut()?, event.nested()?)
    else {
        return None;
    };
    (script == frame.id && matches!(frame.waiting, Waiting::Timer) && !frame.is_ready())
        .then_some(frame)
}

/// The frame that is parked, unless it is held, lives in another time, or the instant has stalled.
#[inline(always)]
pub(super) fn can_wake<'a, E: Event>(
    scheduler: &mut Scheduler<E>,
    scheduled: &Scheduled<E>,
    running: &'a mut Running<E>,
    lag: &Lag,
) -> Option<&'a mut Frame<E>> {
    let frame = running
        .frames
        .last_mut()
        .filter(|it| matches!(it.waiting, Waiting::Parked(_)))?;
    (scheduled.lag() == lag && scheduled.rate() > 0.0 && scheduler.may_skip_event())
        .then_some(frame)
}

impl<E: Nests<ScriptEvent>> Runner<E> {
    #[inline]
    pub(super) fn new(scheduler: &Scheduler<E>, entity: Entity, scheduled: &Scheduled<E>) -> Self {
        Self {
            cx: Context::new(scheduler, entity),
            first: entity,
            lag: scheduled.lag().clone(),
            changed: SmallVec::new(),
            result: Ok(()),
        }
    }

    /// Goes on to the entity of the next event.
    #[inline(always)]
    pub(super) fn take_up(&mut self, entity: Entity, scheduled: &Scheduled<E>) {
        (self.cx.entity, self.first) = (entity, entity);
        if !(self.lag.is_empty() && scheduled.lag().is_empty()) {
            self.lag = scheduled.lag().clone();
        }
    }

    /// Runs the script, and every script that can be served because of it. It may go on to later events.
    pub(super) fn run(
        &mut self,
        sim: &mut Sim<E>,
        lent: Lent<E>,
        heard: Option<Ready<E>>,
    ) -> Result<(), Error> {
        self.cx.heard = heard.unwrap_or(Ready::new(0, Ok(())));
        self.run_entity(sim, Exit::Resume(lent));
        let is_quick = self.cx.is_plain;
        loop {
            let exit = match is_quick && self.result.is_ok() {
                true => self.run_quickly(sim),
                false => Exit::Step,
            };
            match exit {
                Exit::Step if self.changed.is_empty() => break,
                Exit::Step => self.serve_next(sim),
                exit => self.run_entity(sim, exit),
            }
        }
        sim.scheduler.act_as(self.first);
        std::mem::replace(&mut self.result, Ok(()))
    }

    fn serve_next(&mut self, sim: &mut Sim<E>) {
        let Some(store) = self.changed.pop() else {
            return;
        };
        let held = sim.world.query_one_mut::<&mut Store>(store).ok();
        let Some((index, Parked { other: entity, .. })) = held.and_then(Store::next_parked) else {
            return;
        };
        let found = sim
            .world
            .query_one_mut::<(&Scheduled<E>, &mut Running<E>)>(entity)
            .ok();
        let frame = found.and_then(|it| can_wake(&mut sim.scheduler, it.0, it.1, &self.lag));
        let Some(lent) = frame.and_then(Frame::lend) else {
            return keep(&mut self.result, sim.unpark(store));
        };
        if sim
            .world
            .query_one_mut::<&mut Store>(store)
            .is_ok_and(|it| it.serve_parked(index))
        {
            self.changed.push(store);
        }
        sim.scheduler.act_as(entity);
        self.cx.entity = entity;
        self.cx.hear(Ok(()));
        if sim.is_watched() {
            sim.show_visits(&[entity]);
        }
        self.run_entity(sim, Exit::Resume(lent));
    }

    fn run_entity(&mut self, sim: &mut Sim<E>, mut next: Exit<E>) {
        (sim.in_script, sim.is_script_disturbed) = (Some(self.cx.entity), false);
        loop {
            next = match next {
                Exit::Resume(lent) => self.resume(sim, lent),
                Exit::GoOn(lent) => go_on(sim, &mut self.cx, lent, &mut self.result)
                    .map_or(Exit::Step, Exit::Resume),
                Exit::Step => break,
            };
        }
        sim.in_script = None;
        if sim.is_script_disturbed {
            keep(&mut self.result, take_interruptions(sim));
        }
    }

    #[inline(always)]
    fn resume(&mut self, sim: &mut Sim<E>, mut lent: Lent<E>) -> Exit<E> {
        let (entity, cx) = (self.cx.entity, &mut self.cx);
        cx.begin(lent.is_called);
        lent.code.0.resume(Some(sim), cx);
        if (sim.is_script_disturbed | sim.scheduler.mailbox().has_mail())
            && !is_lent(sim, entity, &mut self.result)
        {
            report_error(sim, cx, &lent.code);
            cx.wants.clear();
            cx.callees.clear();
            return Exit::Step;
        }
        let waiting = match cx.next {
            Next::Sleep(span) => {
                if let Ok((mut timers, running)) = sim.on_query::<&mut Running<E>>(entity) {
                    timers.sleep(span, resume(lent.id, 0, Ok(())));
                    running.take_back(lent.code, Waiting::Timer, cx.is_plain);
                    return Exit::Step;
                }
                Key::new(entity, lent.id).post(sim, span, Ok(()));
                Waiting::Timer
            }
            Next::Ask(store, side) => {
                let held = sim.world.query_one_mut::<&mut Store>(store).ok();
                match self.try_or_park(&mut sim.scheduler, held, store, side) {
                    Tried::Done(_) => return Exit::Resume(lent),
                    Tried::Parked(parked) => Waiting::Parked(parked),
                    Tried::NeedsRequest => return Exit::GoOn(lent),
                }
            }
            _ => return Exit::GoOn(lent),
        };
        if let Some(running) = Running::of(&mut sim.world, entity) {
            running.take_back(lent.code, waiting, self.cx.is_plain);
        }
        Exit::Step
    }

    /// What is parked names the store.
    #[inline(always)]
    pub(super) fn try_or_park(
        &mut self,
        scheduler: &mut Scheduler<E>,
        held: Option<&mut Store>,
        store: Entity,
        side: Side,
    ) -> Tried {
        let Some(held) = held.filter(|_| scheduler.may_skip_event()) else {
            return Tried::NeedsRequest;
        };
        held.tie(store, scheduler);
        self.cx.hear(Ok(()));
        match held.try_or_park(self.cx.entity, side, &self.cx.amount) {
            Tried::Parked(parked) => Tried::Parked(Parked {
                other: store,
                ..parked
            }),
            Tried::Done(true) if self.changed.last() != Some(&store) => {
                self.changed.push(store);
                Tried::Done(true)
            }
            tried => tried,
        }
    }
}
