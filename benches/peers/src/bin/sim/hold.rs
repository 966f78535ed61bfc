//! The hold model through the bare scheduler, and through a `Sim` with and without layers and watchers.

use anyhow::ensure;
use hecs_desk::prelude::*;
use hecs_desk::{Scheduler, monitor::Monitor, trace::Trace};
use peers::{Result, Suite, Table, cpu_seconds, show};

use crate::model::delays::Delays;
use crate::model::desk::Signal;
use crate::model::runner::{Body, Contender, Runner, Tally};
use crate::model::workload::{Agenda, Hold, Workload};

/// The events of a game with layers, which are far larger than a `Signal`.
#[derive(Clone, Event)]
enum Game {
    Wake(u32),
    Touched(#[expect(dead_code, reason = "nothing touches")] Contact),
    Served(#[expect(dead_code, reason = "nobody queues")] Notice),
    #[event(nested)]
    Contact(ContactEvent),
    #[event(nested)]
    Queue(QueueEvent),
}

trait Waking: Event {
    fn wake(id: u32) -> Self;
    fn woken(self) -> Option<u32>;
}

macro_rules! waking {
    ($($event:ident),*) => {$(
        impl Waking for $event {
            fn wake(id: u32) -> Self {
                Self::Wake(id)
            }

            fn woken(self) -> Option<u32> {
                if let Self::Wake(id) = self { Some(id) } else { None }
            }
        }
    )*};
}

waking!(Signal, Game);

struct OnTimers<'a, E: Event>(Timers<'a, E>);

impl<E: Waking> Agenda for OnTimers<'_, E> {
    #[inline(always)]
    fn wake_after(&mut self, delay: u64) {
        let id = self.0.entity().id();
        self.0.set_after(Span::from_ticks(delay), E::wake(id));
    }

    fn time_out_after(&mut self, _: u64) {
        unreachable!("the hold model sets no timeout")
    }
}

struct Holding<T> {
    game: T,
    hold: Hold,
    tally: Tally,
}

impl<T> Holding<T> {
    fn start<E: Waking>(hold: &Hold, wrap: impl FnOnce(World, Scheduler<E>) -> T) -> Box<Self> {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        for id in 0..hold.entities() {
            hold.open(
                id,
                &mut OnTimers(scheduler.spawn(&mut world, (Body::default(),))),
            );
        }
        Box::new(Self {
            game: wrap(world, scheduler),
            hold: hold.clone(),
            tally: Tally::default(),
        })
    }
}

impl<E: Waking> Contender for Holding<(World, Scheduler<E>)> {
    fn run_until(&mut self, limit: u64) {
        let ((world, scheduler), limit) = (&mut self.game, Time::from_ticks(limit));
        while let Some(fired) = scheduler
            .step_until(world, limit)
            .expect("no delay is zero")
        {
            if let Some(id) = fired.event.woken() {
                let found = scheduler.on_query::<&mut Body>(world, fired.entity);
                let (timers, body) = found.expect("it has just fired");
                self.tally.visit(fired.time.ticks(), id, body);
                self.hold
                    .woke(fired.time.ticks(), id, &mut OnTimers(timers));
            }
        }
    }

    fn tally(&mut self) -> Tally {
        self.tally
    }
}

impl<E: Waking> Contender for Holding<Sim<E>> {
    fn run_until(&mut self, limit: u64) {
        let (sim, limit) = (&mut self.game, Time::from_ticks(limit));
        while let Some(fired) = sim.step_until(limit).expect("no delay is zero") {
            if let Some(id) = fired.event.woken() {
                let found = sim.on_query::<&mut Body>(fired.entity);
                let (timers, body) = found.expect("it has just fired");
                self.tally.visit(fired.time.ticks(), id, body);
                self.hold
                    .woke(fired.time.ticks(), id, &mut OnTimers(timers));
            }
        }
    }

    fn tally(&mut self) -> Tally {
        self.tally
    }
}

fn with_layers(world: World, scheduler: Scheduler<Game>) -> Sim<Game> {
    let mut sim = Sim::from_parts(world, scheduler);
    sim.add(contact::layer(Game::Touched));
    sim.add(queueing::layer(Game::Served));
    sim
}

fn watched(hold: &Hold, monitor: bool, trace: bool) -> Box<dyn Contender> {
    Holding::start::<Signal>(hold, |world, scheduler| {
        let mut sim = Sim::from_parts(world, scheduler);
        if monitor {
            sim.set_monitor(Monitor::new());
        }
        if trace {
            sim.add(Trace::new(10_000));
        }
        sim
    })
}

/// A table with a row for each size, of the `cells` for the times of four contenders.
fn table(
    suite: &Suite,
    headings: &[&str],
    contenders: fn(&Hold) -> [Box<dyn Contender>; 4],
    cells: fn(&[f64]) -> Vec<String>,
) -> Result<Table> {
    let mut table = Table::new(["entities"].iter().chain(headings));
    for size in suite.sizes(&[100, 10_000, 100_000, 1_000_000], &[100]) {
        let hold = Hold::new(size.try_into()?, Delays::exponential(1.0));
        let events = suite.pick(200_000, 20_000);
        let mut runners = contenders(&hold).map(|contender| Runner::new(contender, &hold, events));
        if size > 100_000 {
            // A watcher takes its memory as it meets the entities.
            for runner in &mut runners {
                (0..size / events * 2).for_each(|_| _ = runner.sample(|work| cpu_seconds(work)));
            }
        }
        let times = suite.interleave(4, |index| runners[index].sample(|work| cpu_seconds(work)));
        let tallies = runners.each_mut().map(Runner::tally);
        ensure!(tallies == [tallies[0]; 4], "they fired different events");
        table.row([show::count(size)].into_iter().chain(cells(&times)));
    }
    Ok(table)
}

pub(crate) fn layers(suite: &Suite) -> Result<()> {
    let table = table(
        suite,
        &["no layers", "contact and queueing, unused"],
        |hold| {
            [
                Holding::start::<Signal>(hold, |world, scheduler| (world, scheduler)),
                Holding::start::<Signal>(hold, Sim::from_parts),
                Holding::start::<Game>(hold, |world, scheduler| (world, scheduler)),
                Holding::start(hold, with_layers),
            ]
        },
        |times| (times.chunks(2).map(|pair| show::times(pair[1] / pair[0]))).collect(),
    );
    suite.table("hold", &table?)
}

pub(crate) fn watching(suite: &Suite) -> Result<()> {
    let table = table(
        suite,
        &["unwatched", "a monitor", "a trace", "both"],
        |hold| {
            [(false, false), (true, false), (false, true), (true, true)]
                .map(|(monitor, trace)| watched(hold, monitor, trace))
        },
        |times| {
            let ratios = times[1..].iter().map(|time| show::times(time / times[0]));
            [show::duration(times[0])]
                .into_iter()
                .chain(ratios)
                .collect()
        },
    );
    suite.table("watching", &table?)
}
