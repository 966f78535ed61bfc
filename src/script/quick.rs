//! Scripts that go from one sleep, take or put to the next without naming `sim`.
//!
//! Nothing can then change the world's layout. So they run where they lie, one event after another, and are
//! found through views, at a fifth of the cost of a look-up. The result must be just that of `run`.

use std::any::Any;
use std::cell::Cell;

use hecs::{PreparedQuery, PreparedView};

use super::__support::Next;
use super::ScriptEvent;
use super::event::resume;
use super::frames::{Frame, Lent, Running, Waiting};
use super::run::{Runner, can_wake, sleeper};
use crate::calendar::{BATCH, Entry};
use crate::prefetch::prefetch;
use crate::scheduler::entity_of;
use crate::store::{Store, Tried};
use crate::{Event, Nests, Scheduled, Scheduler, Sim};

type Scripted<E> = (&'static mut Scheduled<E>, &'static mut Running<E>);
type Stores<'a> = PreparedView<'a, &'static mut Store>;
type Queries<E> = (
    PreparedQuery<Scripted<E>>,
    PreparedQuery<&'static mut Store>,
);

thread_local! {
    /// The last [`Queries`], to spare their allocations. They are not `Send`, so a layer cannot keep them.
    static QUERIES: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
    /// How many bursts in a row were not worth their views, and how many chances are passed over for that.
    static SHORT: Cell<u8> = const { Cell::new(0) };
    static REST: Cell<u8> = const { Cell::new(0) };
}

/// What is left to do with the `Sim`.
pub(super) enum Exit<E> {
    /// Serve whoever is left, or take the next step.
    Step,
    Resume(Lent<E>),
    /// Do what it has asked for.
    GoOn(Lent<E>),
}

impl<E: Nests<ScriptEvent>> Runner<E> {
    /// Runs those who can be served, and then the scripts whose events are next, while none needs the `Sim`.
    pub(super) fn run_quickly(&mut self, sim: &mut Sim<E>) -> Exit<E> {
        if REST.replace(REST.get().saturating_sub(1)) > 0 {
            return Exit::Step;
        }
        let kept = QUERIES.take().and_then(|it| it.downcast().ok());
        let mut queries: Box<Queries<E>> = kept.unwrap_or_default();
        let before = sim.scheduler.world_events();
        let exit = self.run_in_views(sim, &mut queries);
        let gained = sim.scheduler.world_events() - before;
        // Bursts of any length are cut short now and then, so it takes several short ones in a row.
        let short = if gained < 2 { SHORT.get() + 1 } else { 0 };
        SHORT.set(short % 4);
        REST.set(short / 4 * 64);
        QUERIES.set(Some(queries));
        exit.unwrap_or(Exit::Step)
    }

    #[inline(never)]
    fn run_in_views(&mut self, sim: &mut Sim<E>, queries: &mut Queries<E>) -> Option<Exit<E>> {
        let (world, scheduler, mut leave) = sim.leave_to_step()?;
        let (mut scripts, mut stores) = (queries.0.query(world), queries.1.query(world));
        let (mut scripts, mut stores) = (scripts.view(), stores.view());
        loop {
            let (scheduled, frame) = if let Some(&store) = self.changed.last() {
                let held = stores.get_mut(store)?;
                let Some((index, parked)) = held.next_parked() else {
                    self.changed.pop();
                    continue;
                };
                let (scheduled, running) = scripts.get_mut(parked.other)?;
                let frame = can_wake(scheduler, scheduled, running, &self.lag)?;
                if !held.serve_parked(index) {
                    self.changed.pop();
                }
                scheduler.act_as(parked.other);
                leave.show_visit(parked.other, scheduler);
                self.cx.entity = parked.other;
                (scheduled, frame)
            } else {
                let show = |batch: &[Entry]| fetch(batch, &mut scripts, &mut stores);
                let due = scheduler.peek_due(leave.reach(scheduler)?, world.len(), show)?;
                let (scheduled, running) = scripts.get_mut(due.entity)?;
                let frame = match scheduled.event(due.ticket) {
                    Some(event) => Some(sleeper(event, running)?),
                    None => None,
                };
                let Some((fired, frame)) = scheduler.fire(due, scheduled).zip(frame) else {
                    continue;
                };
                leave.show(&fired, scheduler);
                self.take_up(due.entity, scheduled);
                (scheduled, frame)
            };
            if let exit @ Some(_) = self.run_in_place(scheduler, scheduled, frame, &mut stores) {
                return exit;
            }
        }
    }

    #[inline(always)]
    fn run_in_place(
        &mut self,
        scheduler: &mut Scheduler<E>,
        scheduled: &mut Scheduled<E>,
        frame: &mut Frame<E>,
        stores: &mut Stores<'_>,
    ) -> Option<Exit<E>> {
        self.cx.hear(Ok(()));
        while frame.is_plain {
            self.cx.begin(frame.is_called);
            frame.code.as_mut()?.0.resume(None, &mut self.cx);
            frame.is_plain = self.cx.is_plain;
            frame.waiting = match self.cx.next {
                Next::Sleep(span) => {
                    let mut timers = scheduler.on_component(self.cx.entity, scheduled);
                    timers.sleep(span, resume(frame.id, 0, Ok(())));
                    Waiting::Timer
                }
                Next::Ask(store, side) => {
                    if frame.stores[0] != Some(store) {
                        frame.stores = [Some(store), frame.stores[0]];
                    }
                    match self.try_or_park(scheduler, stores.get_mut(store), store, side) {
                        Tried::Done(_) => continue,
                        Tried::Parked(parked) => Waiting::Parked(parked),
                        Tried::NeedsRequest => return frame.lend().map(Exit::GoOn),
                    }
                }
                Next::NeedsSim => break,
                _ => return frame.lend().map(Exit::GoOn),
            };
            return None;
        }
        frame.lend().map(Exit::Resume)
    }
}

/// Reads ahead the scripts that are due next, and the stores that they last used. Each pass needs what the
/// one before has fetched, so the cache misses of a whole batch overlap.
#[inline(never)]
fn fetch<E: Event>(
    batch: &[Entry],
    scripts: &mut PreparedView<'_, Scripted<E>>,
    stores: &mut Stores<'_>,
) {
    let mut stores_used = [None; 2 * BATCH];
    let due = batch.iter().rev().map(entity_of);
    for entity in due.clone() {
        if let Some((scheduled, running)) = scripts.get_mut(entity) {
            prefetch(scheduled);
            prefetch(&running.frames);
        }
    }
    for (entity, used) in due.zip(stores_used.as_chunks_mut().0) {
        if let Some(frame) = scripts.get_mut(entity).and_then(|it| it.1.frames.last()) {
            frame.code.iter().for_each(|code| prefetch(&*code.0));
            *used = frame.stores;
        }
    }
    for &store in stores_used.iter().flatten() {
        stores
            .get_mut(store)
            .into_iter()
            .for_each(|it| prefetch(it));
    }
}
