//! The `desque` crate, with the world as its state.

use std::mem;

use desque::{
    SimState,
    serial::{Event, Simulation},
};

use crate::model::{
    game::{Entry, Game},
    runner::{Contender, Tally},
    workload::Workload,
};

/// Its clock counts half ticks, so that a pause can fall after everything of one instant.
pub(crate) struct Desque<W: Workload>(Simulation<State<W>, u64>);

impl<W: Workload> Desque<W> {
    pub(crate) fn new(workload: W) -> Self {
        let mut outbox = Vec::new();
        let state = State {
            game: Game::new(workload, &mut outbox),
            outbox,
            paused: false,
        };
        let mut simulation = Simulation::new(state, 0);
        schedule_outbox(&mut simulation).expect("nothing is in the past");
        simulation.state_mut().outbox.shrink_to_fit();
        Self(simulation)
    }
}

impl<W: Workload> Contender for Desque<W> {
    fn run_until(&mut self, limit: u64) {
        self.0.state_mut().paused = false;
        let paused = self.0.schedule(Pause, 2 * limit + 1);
        let ran = paused.and_then(|()| self.0.run());
        ran.expect("nothing is in the past");
    }

    fn tally(&mut self) -> Tally {
        self.0.state().game.tally
    }
}

struct State<W: Workload> {
    game: Game<W>,
    /// The state and the queue cannot be borrowed together, so new events pass through here.
    outbox: Vec<Entry<W::Stamp>>,
    paused: bool,
}

impl<W: Workload> SimState<u64> for State<W> {
    fn is_complete(&self, _: &u64) -> bool {
        self.paused
    }
}

#[inline]
fn schedule_outbox<W: Workload>(simulation: &mut Simulation<State<W>, u64>) -> desque::Result {
    let mut outbox = mem::take(&mut simulation.state_mut().outbox);
    for entry in outbox.drain(..) {
        simulation.schedule(Fire(entry), 2 * entry.0)?;
    }
    simulation.state_mut().outbox = outbox;
    Ok(())
}

#[derive(Debug)]
struct Fire<S>(Entry<S>);

impl<W: Workload> Event<State<W>, u64> for Fire<W::Stamp> {
    fn execute(&mut self, simulation: &mut Simulation<State<W>, u64>) -> desque::Result {
        let State { game, outbox, .. } = simulation.state_mut();
        game.fire(self.0, outbox);
        schedule_outbox(simulation)
    }
}

#[derive(Debug)]
struct Pause;

impl<W: Workload> Event<State<W>, u64> for Pause {
    fn execute(&mut self, simulation: &mut Simulation<State<W>, u64>) -> desque::Result {
        simulation.state_mut().paused = true;
        Ok(())
    }
}
