//! NeXosim on one thread as its own examples use it: each entity is a model, and there is no world.
//! Only for the hold model.

use std::{cell::RefCell, marker::PhantomData, sync::Arc, time::Duration};

use nexosim::{
    model::{BuildContext, Context, InitializedModel, Model, ProtoModel, SchedulableId},
    simulation::{Mailbox, SimInit, Simulation},
};
use serde::{Deserialize, Serialize};

use super::nexosim::instant;
use crate::model::{
    runner::{Body, Contender, Tally},
    workload::{Agenda, Workload},
};

thread_local! {
    /// Of the simulation that is running. With one thread, models run on the caller's.
    static TALLY: RefCell<Tally> = RefCell::default();
}

pub(crate) struct NexosimModels {
    simulation: Simulation,
    tally: Tally,
}

impl NexosimModels {
    pub(crate) fn new<W: Workload>(workload: W) -> Self {
        let workload = Arc::new(workload);
        let bench = (0..workload.entities()).fold(SimInit::with_num_threads(1), |bench, id| {
            bench.add_model(Plan(id, workload.clone()), Mailbox::with_capacity(1), "")
        });
        Self {
            simulation: bench.init(instant(0)).expect("the model is sound"),
            tally: Tally::default(),
        }
    }
}

impl Contender for NexosimModels {
    fn run_until(&mut self, limit: u64) {
        TALLY.set(self.tally);
        let ran = self.simulation.step_until(instant(limit));
        ran.expect("the model is sound");
        self.tally = TALLY.take();
    }

    fn tally(&mut self) -> Tally {
        self.tally
    }
}

struct Plan<W>(u32, Arc<W>);

impl<W: Workload> ProtoModel for Plan<W> {
    type Model = Holder<W>;

    fn build(self, cx: &mut BuildContext<Self>) -> (Holder<W>, Env<W>) {
        let env = Env {
            id: self.0,
            workload: self.1,
            body: Body::default(),
            wake: cx.register_schedulable(Holder::<W>::wake),
        };
        (Holder(PhantomData), env)
    }
}

#[derive(Serialize, Deserialize)]
struct Holder<W>(PhantomData<W>);

struct Env<W: Workload> {
    id: u32,
    workload: Arc<W>,
    body: Body,
    wake: SchedulableId<Holder<W>, ()>,
}

impl<W: Workload> Model for Holder<W> {
    type Env = Env<W>;

    async fn init(self, cx: &Context<Self>, env: &mut Env<W>) -> InitializedModel<Self> {
        env.workload.open(env.id, &mut OnContext(cx, &env.wake));
        self.into()
    }
}

impl<W: Workload> Holder<W> {
    fn wake(&mut self, (): (), cx: &Context<Self>, env: &mut Env<W>) {
        let now = cx.time().duration_since(instant(0)).as_nanos() as u64;
        TALLY.with_borrow_mut(|tally| tally.visit(now, env.id, &mut env.body));
        let mut agenda = OnContext(cx, &env.wake);
        env.workload.woke(now, env.id, &mut agenda);
    }
}

struct OnContext<'a, M: Model>(&'a Context<M>, &'a SchedulableId<M, ()>);

impl<M: Model> Agenda for OnContext<'_, M> {
    fn wake_after(&mut self, delay: u64) {
        let scheduled = (self.0).schedule_event(Duration::from_nanos(delay), self.1, ());
        scheduled.expect("no delay is zero");
    }

    fn time_out_after(&mut self, _: u64) {
        unreachable!("the hold model sets no timeout");
    }
}
