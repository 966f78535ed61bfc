//! The workloads as the peers run them: one hecs look-up for each entry that comes due, and a
//! generation check for a timeout that may have been replaced.

use std::marker::PhantomData;

use hecs_desk::hecs::{Entity, World};

use super::{
    runner::{Body, Tally},
    workload::{Agenda, Stamp, Wakes, Workload},
};

/// An event in a peer's queue: when it is due, and for whom.
pub(crate) type Entry<S> = (u64, Entity, S);

/// Where a peer's handlers put new events.
pub(crate) trait Sink<S> {
    /// Whether it re-arms periodic events by itself.
    const REPEATS: bool = false;

    fn push(&mut self, entry: Entry<S>);
}

impl<S> Sink<S> for Vec<Entry<S>> {
    fn push(&mut self, entry: Entry<S>) {
        Vec::push(self, entry);
    }
}

/// Everything of a peer but its queue.
pub(crate) struct Game<W> {
    world: World,
    workload: W,
    pub(crate) tally: Tally,
}

impl<W: Workload> Game<W> {
    pub(crate) fn new(workload: W, sink: &mut impl Sink<W::Stamp>) -> Self {
        let mut world = World::new();
        for id in 0..workload.entities() {
            if W::MORTAL {
                // A steady state holds the dead entry of about one forerunner for each entity.
                let forerunner = spawn(&mut world, 0, sink, |on| workload.woke(2, id, on));
                world.despawn(forerunner).expect("it was just spawned");
            }
            spawn(&mut world, 0, sink, |on| workload.open(id, on));
        }
        Self {
            world,
            workload,
            tally: Tally::default(),
        }
    }

    /// Handles an entry that has come due. Returns whether it was alive.
    #[inline(always)]
    pub(crate) fn fire<K: Sink<W::Stamp>>(&mut self, entry: Entry<W::Stamp>, sink: &mut K) -> bool {
        let (now, entity, stamp) = entry;
        let Ok(body) = self.world.query_one_mut::<&mut Body>(entity) else {
            return false;
        };
        let (id, woke) = (entity.id(), stamp.generation() == 0);
        if !woke && stamp.generation() != body.generation {
            return false;
        }
        self.tally.visit(now, id, body);
        if woke {
            let mut on = OnSink::new(now, entity, body, sink);
            self.workload.woke(now, id, &mut on);
            if W::WAKES == Wakes::Periodic && !K::REPEATS {
                on.wake_after(W::period(now, id));
            }
        } else if W::MORTAL {
            self.world.despawn(entity).expect("it has just fired");
            let workload = &self.workload;
            spawn(&mut self.world, now, sink, |on| {
                workload.born(now, on.entity.id(), on);
            });
        }
        true
    }
}

#[inline(always)]
fn spawn<S, K>(
    world: &mut World,
    now: u64,
    sink: &mut K,
    schedule: impl FnOnce(&mut OnSink<'_, S, K>),
) -> Entity {
    let entity = world.spawn((Body::default(),));
    let found = world.query_one_mut::<&mut Body>(entity);
    let body = found.expect("it was just spawned");
    schedule(&mut OnSink::new(now, entity, body, sink));
    entity
}

struct OnSink<'a, S, K> {
    now: u64,
    entity: Entity,
    body: &'a mut Body,
    sink: &'a mut K,
    stamp: PhantomData<S>,
}

impl<'a, S, K> OnSink<'a, S, K> {
    fn new(now: u64, entity: Entity, body: &'a mut Body, sink: &'a mut K) -> Self {
        Self {
            now,
            entity,
            body,
            sink,
            stamp: PhantomData,
        }
    }
}

impl<S: Stamp, K: Sink<S>> Agenda for OnSink<'_, S, K> {
    #[inline(always)]
    fn wake_after(&mut self, delay: u64) {
        self.sink.push((self.now + delay, self.entity, S::new(0)));
    }

    #[inline(always)]
    fn time_out_after(&mut self, delay: u64) {
        self.body.generation += 1;
        let stamp = S::new(self.body.generation);
        self.sink.push((self.now + delay, self.entity, stamp));
    }
}
