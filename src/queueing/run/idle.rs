//! Telling after each event whether a run has anything left to do, without a search each time.

use hecs::{Entity, World};

use crate::Scheduled;
use crate::queueing::state::{State, count_step};
use crate::queueing::{QueueEvent, QueueEventKind, Queues};

/// Where a run last found something still to come. That is checked first, and a search is made
/// only when it has all gone.
#[derive(Default)]
pub(super) struct Idleness {
    source: usize,
    /// Entities that had a wake-up pending.
    sleepers: Vec<Entity>,
}

impl Idleness {
    /// Whether only shifts and breakdowns remain.
    #[inline]
    pub(super) fn is_idle(&mut self, queues: &mut Queues<'_>) -> bool {
        let state = queues.state();
        state.jobs.len() == 0
            && !state
                .sources
                .get(self.source)
                .is_some_and(|source| source.armed)
            && state.index.timeouts == 0
            && !self.finds_more(queues)
    }

    fn finds_more(&mut self, queues: &mut Queues<'_>) -> bool {
        let engine = queues.engine();
        let (state, world) = (engine.state, engine.sim.world_mut());
        let last_wake = &mut state.index.last_wake;
        *last_wake = last_wake.filter(|&(_, entity)| sleeps(world, entity));
        if last_wake.is_some() {
            return true;
        }
        while let Some(&entity) = self.sleepers.last() {
            if sleeps(world, entity) {
                return true;
            }
            self.sleepers.pop();
        }
        if self.finds_source(state) {
            return true;
        }
        let all = world.query_mut::<(Entity, &Scheduled<QueueEvent>)>();
        let sleepers = all
            .into_iter()
            .filter(|(_, scheduled)| is_asleep(scheduled));
        self.sleepers.extend(sleepers.map(|(entity, _)| entity));
        !self.sleepers.is_empty()
    }

    /// Goes on from the last source found, so that those which have stopped are passed only once.
    fn finds_source(&mut self, state: &State) -> bool {
        let count = state.sources.len();
        let mut indices = (self.source..count).chain(0..self.source.min(count));
        let found = indices.find(|&index| {
            count_step();
            state.sources[index].armed
        });
        self.source = found.unwrap_or(0);
        found.is_some()
    }
}

fn sleeps(world: &World, entity: Entity) -> bool {
    let scheduled = world.get::<&Scheduled<QueueEvent>>(entity);
    scheduled.is_ok_and(|scheduled| is_asleep(&scheduled))
}

fn is_asleep(scheduled: &Scheduled<QueueEvent>) -> bool {
    count_step();
    scheduled.contains(QueueEventKind::Wake)
}
