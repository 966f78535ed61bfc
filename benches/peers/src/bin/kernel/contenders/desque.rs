//! The `desque` crate, with the world as its state.

use desque::{
    SimState,
    serial::{Event, Simulation},
};

use crate::model::{
    queue::{Entry, Game},
    runner::{Contender, Tally},
    workload::Workload,
};

/// Its clock counts half ticks, so that a pause can fall after everything of one instant.
pub(crate) struct Desque(Simulation<State, u64>);

impl Desque {
    pub(crate) fn new(workload: Workload) -> Self {
        let mut opening = Vec::new();
        let state = State {
            game: Game::new(workload, |entry| opening.push(entry)),
            paused: false,
        };
        let mut simulation = Simulation::new(state, 0);
        for entry in opening {
            let scheduled = simulation.schedule(Fire(entry), 2 * entry.0);
            scheduled.expect("nothing is in the past");
        }
        Self(simulation)
    }
}

impl Contender for Desque {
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

struct State {
    game: Game,
    paused: bool,
}

impl SimState<u64> for State {
    fn is_complete(&self, _: &u64) -> bool {
        self.paused
    }
}

#[derive(Debug)]
struct Fire(Entry);

impl Event<State, u64> for Fire {
    fn execute(&mut self, simulation: &mut Simulation<State, u64>) -> desque::Result {
        let next = simulation.state_mut().game.fire(self.0);
        simulation.schedule(Fire(next), 2 * next.0)
    }
}

#[derive(Debug)]
struct Pause;

impl Event<State, u64> for Pause {
    fn execute(&mut self, simulation: &mut Simulation<State, u64>) -> desque::Result {
        simulation.state_mut().paused = true;
        Ok(())
    }
}
