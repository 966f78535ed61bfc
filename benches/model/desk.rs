//! The workloads on hecs-desk.

use std::marker::PhantomData;

use hecs_desk::{
    Event, Fired, Scheduler, Span, Time, Timers,
    hecs::{Entity, World},
};

use super::{
    runner::{Body, Contender, Tally},
    workload::{Agenda, Stamp, Wakes, Workload},
};

/// Eight bytes, as a game's event might be. The peers carry no payload.
#[derive(Clone, Event)]
pub(crate) enum Signal {
    Wake(u32),
    Timeout,
    /// An entity's second and third periodic timers.
    Heal,
    Grow,
}

const _: () = assert!(size_of::<Signal>() == 8);

/// A handler that sets a timer uses `on_query` if `ON_QUERY`, and otherwise a look-up and then `on`.
pub(crate) struct Desk<W, const ON_QUERY: bool = true> {
    pub(crate) world: World,
    pub(crate) scheduler: Scheduler<Signal>,
    workload: W,
    tally: Tally,
}

impl<W: Workload, const ON_QUERY: bool> Desk<W, ON_QUERY> {
    pub(crate) fn new(workload: W) -> Self {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        for id in 0..workload.entities() {
            if W::MORTAL {
                // A steady state holds the dead entry of about one forerunner for each entity.
                let timers = scheduler.spawn(&mut world, (Body::default(),));
                let forerunner = timers.entity();
                workload.woke(2, id, &mut Self::agenda(timers));
                world.despawn(forerunner).expect("it was just spawned");
            }
            let mut timers = scheduler.spawn(&mut world, (Body::default(),));
            let rate = 1.0 / W::slowing(id) as f64;
            timers.set_rate(rate).expect("the rate is at most 1");
            workload.open(id, &mut Self::agenda(timers));
        }
        Self {
            world,
            scheduler,
            workload,
            tally: Tally::default(),
        }
    }

    pub(crate) fn reading_ahead(mut self) -> Self {
        self.scheduler.read_ahead::<Body>();
        self
    }

    #[inline(always)]
    pub(crate) fn handle(&mut self, fired: Fired<Signal>) {
        let (now, entity) = (fired.time.ticks(), fired.entity);
        match fired.event {
            _ if W::WAKES == Wakes::Periodic => self.visit(now, entity),
            Signal::Heal | Signal::Grow => unreachable!("these are periodic"),
            Signal::Timeout if W::Stamp::TIMEOUTS => {
                self.visit(now, entity);
                if W::MORTAL {
                    self.world.despawn(entity).expect("it has just fired");
                    let timers = self.scheduler.spawn(&mut self.world, (Body::default(),));
                    let id = timers.entity().id();
                    self.workload.born(now, id, &mut Self::agenda(timers));
                }
            }
            Signal::Timeout => unreachable!("this workload sets no timeout"),
            Signal::Wake(id) if ON_QUERY => {
                let found = (self.scheduler).on_query::<&mut Body>(&mut self.world, entity);
                let (timers, body) = found.expect("it has just fired");
                self.tally.visit(now, id, body);
                self.workload.woke(now, id, &mut Self::agenda(timers));
            }
            Signal::Wake(id) => {
                self.visit(now, entity);
                let found = self.scheduler.on(&mut self.world, entity);
                let timers = found.expect("it has just fired");
                self.workload.woke(now, id, &mut Self::agenda(timers));
            }
        }
    }

    #[inline(always)]
    fn visit(&mut self, now: u64, entity: Entity) {
        let found = self.world.query_one_mut::<&mut Body>(entity);
        let body = found.expect("it has just fired");
        self.tally.visit(now, entity.id(), body);
    }

    #[inline(always)]
    fn agenda(timers: Timers<'_, Signal>) -> impl Agenda {
        OnTimers::<W>(timers, PhantomData)
    }
}

impl<W: Workload, const ON_QUERY: bool> Contender for Desk<W, ON_QUERY> {
    fn run_until(&mut self, limit: u64) {
        let limit = Time::from_ticks(limit);
        while let Some(fired) = (self.scheduler)
            .step_until(&mut self.world, limit)
            .expect("no delay is zero")
        {
            self.handle(fired);
        }
    }

    fn tally(&mut self) -> Tally {
        self.tally
    }
}

struct OnTimers<'a, W>(Timers<'a, Signal>, PhantomData<W>);

impl<W: Workload> Agenda for OnTimers<'_, W> {
    #[inline(always)]
    fn wake_after(&mut self, delay: u64) {
        let (delay, id) = (Span::from_ticks(delay), self.0.entity().id());
        match W::WAKES {
            Wakes::Timer => self.0.set_after(delay, Signal::Wake(id)),
            Wakes::Messages => _ = self.0.send_after(delay, Signal::Wake(id)),
            Wakes::Periodic => {
                let due = (self.0.now() + delay).ticks();
                let signal = match W::timer(due) {
                    0 => Signal::Wake(id),
                    1 => Signal::Heal,
                    _ => Signal::Grow,
                };
                let period = Span::from_ticks(W::period(due, id));
                let [first, period] = [delay, period].map(|span| span / W::slowing(id));
                let set = match W::COUNTED {
                    true => self.0.set_repeat(first, period, u32::MAX, signal),
                    false => self.0.set_every(first, period, signal),
                };
                set.expect("no period is zero");
            }
        }
    }

    #[inline(always)]
    fn time_out_after(&mut self, delay: u64) {
        self.0.set_after(Span::from_ticks(delay), Signal::Timeout);
    }
}
