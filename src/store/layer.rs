//! How stores hear of events, cancels, freezes, despawns and rewinds.

use std::fmt;

use hecs::Entity;

use super::Store;
use super::books::{book, line_of, reserve, set_state, store_of, tell};
use super::component::{self, Books};
use super::deals::{self, Deals, State, needs};
use super::ending::{close, end, mend, retire};
use super::serve::{Work, serve, tell_later};
use crate::scheduled::LostWakings;
use crate::scheduler::Change;
use crate::sim::{Dropped, OwnHooks};
use crate::{Error, Event, Fired, Layer, Scheduled, Sim};

pub(super) const ADD: &str = "sim.add(store::layer())";

/// The layer for stores, for [`Sim::add`].
pub fn layer<E: Event>() -> Stores<E> {
    Stores {
        spilled: None,
        work: Work::default(),
        has_requests: false,
    }
}

/// What [`layer()`] gives.
pub struct Stores<E> {
    spilled: Option<fn(Box<Store>) -> E>,
    pub(super) work: Work,
    /// Whether any was ever made.
    pub(super) has_requests: bool,
}

impl<E> Stores<E> {
    /// Has the game hear of each store that goes with goods in it. The news is for the store's entity,
    /// and has a store with those goods, to be spawned as a pile.
    #[must_use]
    pub fn spills(self, event: fn(Box<Store>) -> E) -> Self {
        Self {
            spilled: Some(event),
            ..self
        }
    }
}

impl<E> fmt::Debug for Stores<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stores").finish_non_exhaustive()
    }
}

impl<E: Event> Layer<E> for Stores<E> {
    const WATCHES: bool = false;

    fn name() -> &'static str {
        "hecs_desk::store"
    }

    fn added(sim: &mut Sim<E>) {
        sim.set_own_hooks::<Self>(OwnHooks {
            dropped,
            firing: Some(firing),
            changed: Some(changed),
            spawned: Some(|sim, entity| _ = open(sim, entity)),
            ..OwnHooks::NONE
        });
        rebuild(sim);
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
        if let Some(deals) = Deals::<E>::of(sim.world_mut(), entity) {
            let remains = deals.remains();
            deals.requests.clear();
            deals.claims.clear();
            retire(sim, entity, remains);
        }
        if let Ok(store) = sim.world_mut().query_one_mut::<&mut Store>(entity) {
            let remains = store.remains();
            store.books = Books::default();
            spill(sim, entity, remains);
        }
        Ok(())
    }

    fn rewound(sim: &mut Sim<E>) -> Result<(), Error> {
        rebuild(sim);
        Ok(())
    }
}

/// The layer may have heard of a despawn that is under way, and would not hear of it again.
pub(crate) fn check_present<E: Event>(sim: &Sim<E>, entity: Entity) -> Result<(), Error> {
    match sim.world().contains(entity) && !sim.is_despawning(entity) {
        true => Ok(()),
        false => Err(Error::NoSuchEntity {}),
    }
}

/// The entity's store, which is tied to it from now on.
#[inline]
pub(crate) fn open<E: Event>(sim: &mut Sim<E>, entity: Entity) -> Result<&mut Store, Error> {
    let (world, scheduler) = sim.parts();
    let store = world.query_one_mut::<&mut Store>(entity)?;
    store.tie(entity, scheduler);
    Ok(store)
}

pub(crate) fn firing<E: Event>(sim: &mut Sim<E>, fired: &Fired<E>) {
    end(sim, fired.entity, true, |asked, _| {
        asked.ticket == fired.ticket
    });
}

fn changed<E: Event>(sim: &mut Sim<E>, change: &Change<E>) -> bool {
    match *change {
        Change::WakingLost { waiter, kind, .. } => return cancelled(sim, waiter, kind),
        Change::WakingHeld(asker, ticket) => {
            let deals = Deals::<E>::of(sim.world_mut(), asker);
            let is_request = deals.is_some_and(|it| it.asked().any(|it| it.ticket == ticket));
            review(sim, asker);
            return is_request;
        }
        // Most worlds with many clocks have few requests, or none.
        Change::Rate(_) if sim.layer::<Stores<E>>().is_some_and(|it| !it.has_requests) => {}
        Change::Rate(asker) | Change::Adopted(asker) => review(sim, asker),
        Change::Settled => _ = serve(sim),
        _ => {}
    }
    false
}

/// A marked timer of this kind is lost, which may be that of a plain wait.
fn cancelled<E: Event>(sim: &mut Sim<E>, asker: Entity, kind: E::Kind) -> bool {
    let timers = sim.world_mut().query_one_mut::<&Scheduled<E>>(asker).ok();
    let marked = timers.and_then(|it| it.of_kind(kind).find(|timer| timer.is_woken));
    let pending = marked.map(|timer| timer.ticket);
    end(sim, asker, false, |asked, event| {
        event.kind() == kind && Some(asked.ticket) != pending
    })
    .is_some()
}

/// Takes the entity's requests out of their lines while their timers cannot fire, and puts them back.
fn review<E: Event>(sim: &mut Sim<E>, asker: Entity) {
    let mut index = 0;
    while let Ok((deals, scheduled)) =
        (sim.world_mut()).query_one_mut::<(&mut Deals<E>, Option<&Scheduled<E>>)>(asker)
        && let Some((asked, [event, ..])) = deals.requests.get_mut(index)
    {
        index += 1;
        // One that was put back may have a new ticket.
        let marked = |it: &'_ Scheduled<E>| {
            let timer = it
                .timer(asked.ticket)
                .or_else(|| it.of_kind(event.kind()).find(|it| it.is_woken))?;
            Some((timer.ticket, !it.is_held(&timer)))
        };
        let (ticket, runs) = scheduled.and_then(marked).unwrap_or((asked.ticket, false));
        asked.ticket = ticket;
        let (turn, needs_any) = (asked.turn, needs(&asked.wants).next().is_some());
        match asked.state {
            State::Waiting | State::Served if needs_any && !runs => {
                set_state(sim, asker, turn, State::Held)
            }
            State::Held if runs => set_state(sim, asker, turn, State::Waiting),
            State::Missed(..) => _ = tell(sim, asker, turn),
            _ => {}
        }
    }
}

fn dropped<E: Event>(sim: &mut Sim<E>, entity: Entity, dropped: &Dropped) -> Result<(), Error> {
    for remains in dropped.get::<deals::Remains>(entity) {
        retire(sim, entity, remains.clone());
    }
    for remains in dropped.get::<component::Remains>(entity) {
        spill(sim, entity, remains.clone());
    }
    for &(_, kind) in dropped.get::<LostWakings<E>>(entity).flatten() {
        cancelled(sim, entity, kind);
    }
    Ok(())
}

fn spill<E: Event>(sim: &mut Sim<E>, entity: Entity, (store, parties, parked): component::Remains) {
    (parked.into_iter()).for_each(|it| sim.scheduler.sim_state().note(Change::Unparked(it)));
    close(sim, entity, parties);
    if let Some(spilled) = sim
        .layer::<Stores<E>>()
        .and_then(|it| it.spilled)
        .filter(|_| store.total() > 0)
    {
        sim.tell(entity, spilled(Box::new(store)));
    }
}

/// Works out the books of a world that is new to the layer.
fn rebuild<E: Event>(sim: &mut Sim<E>) {
    if let Some(layer) = sim.layer_mut::<Stores<E>>() {
        layer.work = Work::default();
    }
    let ((world, scheduler), mut requests, mut claims) = (sim.parts(), Vec::new(), Vec::new());
    for (entity, store) in world.query_mut::<(Entity, &mut Store)>() {
        (store.books.requests, store.books.tie) = (None, scheduler.tie(entity));
    }
    for (entity, deals) in world.query_mut::<(Entity, &mut Deals<E>)>() {
        deals.tie = scheduler.tie(entity);
        requests.extend(
            deals
                .requests
                .iter()
                .map(|it| (entity, it.0.clone(), it.1[0].clone())),
        );
        claims.extend(deals.claims.iter().map(|it| (entity, it.0)));
    }
    requests.sort_by_key(|it| it.1.turn);
    let has_deals = sim.world.query_mut::<&Deals<E>>().into_iter().len() > 0;
    sim.layer_mut::<Stores<E>>()
        .into_iter()
        .for_each(|it| it.has_requests = has_deals);
    for (asker, asked, event) in &requests {
        if asked.scope.owner == 0 {
            sim.listen_for(Some(event));
        }
        book(sim, *asker, asked, State::Held);
    }
    (claims.iter()).for_each(|(_, claim)| reserve(sim, claim.line, claim.count.into()));

    // An upgrade of the save may have despawned or changed what the deals rely on.
    let wants = (requests.iter())
        .flat_map(|(asker, asked, _)| asked.wants.iter().map(|it| (*asker, it.line)));
    let mut short = Vec::new();
    for (party, line) in wants.chain(claims.iter().map(|(holder, claim)| (*holder, claim.line))) {
        store_of(sim.world_mut(), line.store).map(|store| store.requests().parties.insert(party));
        match line_of(sim.world_mut(), line) {
            Some((_, spare)) => short.extend((spare < 0).then_some(line.store)),
            None => close(sim, line.store, [party]),
        }
    }
    short.sort_unstable();
    short.dedup();
    short.into_iter().for_each(|store| _ = mend(sim, store));
    for (asker, asked, _) in &requests {
        review(sim, *asker);
        tell_later(sim, *asker, asked);
    }
}
