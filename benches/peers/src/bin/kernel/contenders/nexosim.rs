//! NeXosim on one thread, with one model that owns the world. It repeats and cancels by its own
//! periodic and keyed events, and its nanosecond stands for a tick.

use std::{marker::PhantomData, time::Duration};

use hecs_desk::hecs::Entity;
use nexosim::{
    model::{BuildContext, Context, InitializedModel, Model, ProtoModel, SchedulableId},
    ports::QuerySource,
    simulation::{EventKey, Mailbox, QueryId, SimInit, Simulation},
    time::MonotonicTime,
};
use serde::{Deserialize, Serialize};

use crate::model::{
    game::{Entry, Game, Sink},
    runner::{Contender, Tally},
    workload::{Stamp, Wakes, Workload},
};

pub(crate) fn instant(ticks: u64) -> MonotonicTime {
    MonotonicTime::EPOCH + Duration::from_nanos(ticks)
}

pub(crate) struct Nexosim {
    simulation: Simulation,
    tally: QueryId<(), Tally>,
}

impl Nexosim {
    pub(crate) fn new<W: Workload>(workload: W) -> Self {
        let (mut bench, mailbox) = (SimInit::with_num_threads(1), Mailbox::new());
        let tally = QuerySource::new()
            .connect(Owner::<W>::tally, &mailbox)
            .register(&mut bench);
        let bench = bench.add_model(Plan(workload), mailbox, "world");
        let simulation = bench.init(instant(0)).expect("the model is sound");
        Self { simulation, tally }
    }
}

impl Contender for Nexosim {
    fn run_until(&mut self, limit: u64) {
        let ran = self.simulation.step_until(instant(limit));
        ran.expect("the model is sound");
    }

    fn tally(&mut self) -> Tally {
        let reply = self.simulation.process_query(&self.tally, ());
        reply.expect("the model is sound")
    }
}

/// An [`Entry`], with the generation in place of the stamp.
type Argument = (u64, Entity, u32);

struct Plan<W>(W);

impl<W: Workload> ProtoModel for Plan<W> {
    type Model = Owner<W>;

    fn build(self, cx: &mut BuildContext<Self>) -> (Owner<W>, Env<W>) {
        let (mut opening, entities) = (Vec::new(), self.0.entities() as usize);
        let env = Env {
            game: Game::new(self.0, &mut opening),
            opening,
            fire: cx.register_schedulable(Owner::<W>::fire),
            keys: vec![None; if OnContext::<W>::CANCELS { entities } else { 0 }],
        };
        (Owner(PhantomData), env)
    }
}

#[derive(Serialize, Deserialize)]
struct Owner<W>(PhantomData<W>);

struct Env<W: Workload> {
    game: Game<W>,
    opening: Vec<Entry<W::Stamp>>,
    fire: SchedulableId<Owner<W>, Argument>,
    /// Each entity's pending timeout.
    keys: Vec<Option<EventKey>>,
}

impl<W: Workload> Model for Owner<W> {
    type Env = Env<W>;

    async fn init(self, cx: &Context<Self>, env: &mut Env<W>) -> InitializedModel<Self> {
        let (fire, keys) = (&env.fire, &mut env.keys);
        let mut sink = OnContext { cx, fire, keys };
        for entry in std::mem::take(&mut env.opening) {
            sink.push(entry);
        }
        self.into()
    }
}

impl<W: Workload> Owner<W> {
    fn fire(&mut self, (due, entity, generation): Argument, cx: &Context<Self>, env: &mut Env<W>) {
        // A periodic event carries the time of its first firing.
        let now = match W::WAKES {
            Wakes::Periodic => cx.time().duration_since(instant(0)).as_nanos() as u64,
            _ => due,
        };
        let (fire, keys) = (&env.fire, &mut env.keys);
        let entry = (now, entity, Stamp::new(generation));
        env.game.fire(entry, &mut OnContext { cx, fire, keys });
    }

    async fn tally(&mut self, (): (), _: &Context<Self>, env: &mut Env<W>) -> Tally {
        env.game.tally
    }
}

struct OnContext<'a, W: Workload> {
    cx: &'a Context<Owner<W>>,
    fire: &'a SchedulableId<Owner<W>, Argument>,
    keys: &'a mut [Option<EventKey>],
}

impl<W: Workload> OnContext<'_, W> {
    const CANCELS: bool = W::Stamp::TIMEOUTS && !W::MORTAL;
}

impl<W: Workload> Sink<W::Stamp> for OnContext<'_, W> {
    const REPEATS: bool = true;

    #[inline]
    fn push(&mut self, (due, entity, stamp): Entry<W::Stamp>) {
        let (time, argument) = (instant(due), (due, entity, stamp.generation()));
        let scheduled = if W::WAKES == Wakes::Periodic {
            let period = Duration::from_nanos(W::period(due, entity.id()));
            (self.cx).schedule_periodic_event(time, period, self.fire, argument)
        } else if Self::CANCELS && stamp.generation() != 0 {
            let key = self.cx.schedule_keyed_event(time, self.fire, argument);
            key.map(|key| {
                if let Some(replaced) = self.keys[entity.id() as usize].replace(key) {
                    replaced.cancel();
                }
            })
        } else {
            self.cx.schedule_event(time, self.fire, argument)
        };
        scheduled.expect("no delay is zero");
    }
}
