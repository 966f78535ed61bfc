//! NeXosim on one thread, with one model that owns the world. Its nanosecond stands for a tick.

use std::time::Duration;

use nexosim::{
    model::{BuildContext, Context, InitializedModel, Model, ProtoModel, SchedulableId},
    ports::QuerySource,
    simulation::{Mailbox, QueryId, SimInit, Simulation},
    time::MonotonicTime,
};
use serde::{Deserialize, Serialize};

use crate::model::{
    queue::{Entry, Game},
    runner::{Contender, Tally},
    workload::Workload,
};

fn instant(ticks: u64) -> MonotonicTime {
    MonotonicTime::EPOCH + Duration::from_nanos(ticks)
}

pub(crate) struct Nexosim {
    simulation: Simulation,
    tally: QueryId<(), Tally>,
}

impl Nexosim {
    pub(crate) fn new(workload: Workload) -> Self {
        let (mut bench, mailbox) = (SimInit::with_num_threads(1), Mailbox::new());
        let tally = QuerySource::new()
            .connect(Owner::tally, &mailbox)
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

struct Plan(Workload);

impl ProtoModel for Plan {
    type Model = Owner;

    fn build(self, cx: &mut BuildContext<Self>) -> (Owner, Env) {
        let mut opening = Vec::new();
        let env = Env {
            game: Game::new(self.0, |entry| opening.push(entry)),
            opening,
            fire: cx.register_schedulable(Owner::fire),
        };
        (Owner, env)
    }
}

#[derive(Serialize, Deserialize)]
struct Owner;

struct Env {
    game: Game,
    opening: Vec<Entry>,
    fire: SchedulableId<Owner, Entry>,
}

impl Env {
    #[inline]
    fn schedule(&self, cx: &Context<Owner>, entry: Entry) {
        let scheduled = cx.schedule_event(instant(entry.0), &self.fire, entry);
        scheduled.expect("no delay is zero");
    }
}

impl Model for Owner {
    type Env = Env;

    async fn init(self, cx: &Context<Self>, env: &mut Env) -> InitializedModel<Self> {
        for entry in std::mem::take(&mut env.opening) {
            env.schedule(cx, entry);
        }
        self.into()
    }
}

impl Owner {
    fn fire(&mut self, entry: Entry, cx: &Context<Self>, env: &mut Env) {
        let next = env.game.fire(entry);
        env.schedule(cx, next);
    }

    async fn tally(&mut self, (): (), _: &Context<Self>, env: &mut Env) -> Tally {
        env.game.tally
    }
}
