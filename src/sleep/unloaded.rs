//! The wakings that come for a waiter while its `Scheduled` is out of the world.

use hashbrown::HashMap;
use hecs::{Entity, World};

use super::timing::Timing;
use crate::scheduler::Change;
use crate::{Event, Scheduled, Sim, Ticket};

/// The component of an entity that has had mail or a waking while its `Scheduled` was out. Any
/// `Scheduled` that it has meanwhile is only a stand-in.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Unloaded {
    #[cfg(feature = "serde")]
    version: crate::versioned::Version,
    calls: Vec<Call>,
}

/// A waking that was meant for this wait, if that is of its kind.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Call {
    wait: Ticket,
    waker: Entity,
    /// As `Debug` prints it, since a kind cannot be saved. `None` is any kind.
    kind: Option<String>,
    /// How many waiters it was for.
    most: u32,
}

/// An entity with a `Timing` has had a `Scheduled`, so that is out of the world.
pub(super) fn before_first_timers(world: &mut World, entity: Entity) {
    if world.satisfies::<hecs::Without<&Timing, &Unloaded>>(entity) {
        _ = world.insert_one(entity, Unloaded::default());
    }
}

/// Keeps a waking for up to `most` waiters until this one is put back.
#[cold]
pub(super) fn keep_waking(
    world: &mut World,
    (waiter, wait): (Entity, Ticket),
    waker: Entity,
    kind: Option<String>,
    most: u32,
) {
    if !world.satisfies::<&Unloaded>(waiter) {
        _ = world.insert_one(waiter, Unloaded::default());
    }
    let Ok(Unloaded { calls, .. }) = world.query_one_mut::<&mut Unloaded>(waiter) else {
        return;
    };
    let is_same = |it: &&mut Call| (it.wait, it.waker, &it.kind) == (wait, waker, &kind);
    match calls.iter_mut().find(is_same) {
        Some(call) => call.most = call.most.saturating_add(most),
        None => calls.push(Call {
            wait,
            waker,
            kind,
            most,
        }),
    }
}

/// Gives those that were put back the wakings that were kept for them, in the order of their waiting.
pub(crate) fn deliver<E: Event>(sim: &mut Sim<E>, entities: &[Entity]) {
    let (world, scheduler) = sim.parts();
    let mut calls = Vec::new();
    for &entity in entities {
        let kept = world.remove_one::<Unloaded>(entity).unwrap_or_default();
        calls.extend(kept.calls.into_iter().map(|call| (entity, call)));
    }
    calls.sort_by_key(|(_, call)| call.wait.order());
    let mut served = HashMap::new();
    for (entity, call) in calls {
        let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(entity) else {
            continue;
        };
        let own = (scheduled.event(call.wait)).map(|event| format!("{:?}", event.kind()));
        let fits = own.is_some() && (call.kind.is_none() || call.kind == own);
        let served = served.entry((call.waker, call.kind)).or_insert(0);
        if fits && *served < call.most {
            *served += 1;
            let (mut timers, only) = (
                scheduler.on_component(entity, scheduled),
                call.most != u32::MAX,
            );
            let ticket = timers.bring_forward(call.wait, call.waker, only);
            // It may be held by more than what held its chunk.
            scheduler
                .sim_state()
                .note(Change::WakingHeld(entity, ticket));
        }
    }
}
