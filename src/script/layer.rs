//! How scripts hear of events, despawns and rewinds.

use std::fmt;
use std::sync::Arc;

use hecs::Entity;

use super::__support::{Code, Made, Origin};
use super::arm::{Key, end_frames, hold_last_run};
use super::calls::stop;
use super::event::LOST;
use super::frames::{Frame, Frames, Ready, Running, Waiting, Want};
use super::run::{Runner, sleeper};
use super::stored::{self, List};
use super::turns::clean_up;
use super::waits::Ask;
use super::{Listed, ScriptEvent};
use crate::scheduler::Change;
use crate::sim::{Dropped, OwnHooks};
use crate::store::{self, Missed, Outcome, Store, Stores};
use crate::{Error, Event, Fired, Layer, Nests, Scheduled, Sim, Span};

pub(super) const ADD: &str = "sim.add(script::layer())";

/// The layer for scripts, for [`Sim::add`]. It adds that for stores too.
pub fn layer<E: Nests<ScriptEvent>>() -> Scripts<E> {
    Scripts {
        listed: Arc::default(),
        interruptions: Vec::new(),
    }
}

/// What [`layer()`] gives.
pub struct Scripts<E> {
    pub(super) listed: Arc<List<E>>,
    /// Those of an entity whose script is running.
    pub(super) interruptions: Vec<(Entity, Code<E>)>,
}

impl<E: Event> Scripts<E> {
    /// Lists a script, so that it can be run and loaded: `.with::<haul>()`.
    ///
    /// # Panics
    ///
    /// If another script has its name.
    #[must_use]
    #[track_caller]
    pub fn with<S: Listed<E>>(mut self) -> Self {
        if let Made::Outline(outline) = S::make(Origin::Nothing) {
            let old = Arc::make_mut(&mut self.listed).insert(outline.name, (outline, S::make));
            assert!(
                old.is_none_or(|old| std::ptr::eq(old.0, outline)),
                "two scripts are called `{}`; give one `#[script(name = \"..\")]`",
                outline.name
            );
        }
        self
    }
}

impl<E> fmt::Debug for Scripts<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.listed.keys()).finish()
    }
}

impl<E: Nests<ScriptEvent>> Layer<E> for Scripts<E> {
    const WATCHES: bool = false;

    /// It comes after the stores, whose books it relies on.
    fn name() -> &'static str {
        "hecs_desk::store::script"
    }

    fn added(sim: &mut Sim<E>) {
        if sim.layer::<Stores<E>>().is_none() {
            sim.add(store::layer());
        }
        sim.set_own_hooks::<Self>(OwnHooks {
            dropped,
            firing: Some(firing),
            changed: Some(changed),
            parked_at: |sim, entity| match sim
                .world
                .get::<&Running<E>>(entity)
                .ok()?
                .frames
                .last()?
                .waiting
            {
                Waiting::Parked(parked) => Some(parked.other),
                _ => None,
            },
            schema: |sim, schema| {
                let listed = sim.layer::<Self>().map(|it| Arc::clone(&it.listed));
                stored::read_with(schema, listed.unwrap_or_default())
            },
            ..OwnHooks::NONE
        });
        sim.scheduler.read_ahead::<Running<E>>();
        // Only a clean-up that never ends could fail, and it has been stopped.
        _ = Self::rewound(sim);
    }

    #[inline]
    fn takes(event: &E) -> bool {
        event
            .nested()
            .is_some_and(|it| !matches!(it, ScriptEvent::Failed(_)))
    }

    fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), Error> {
        let found = sim
            .world
            .query_one_mut::<(&Scheduled<E>, &mut Running<E>)>(fired.entity);
        if let Ok((scheduled, running)) = found
            && let Some(lent) = sleeper(&fired.event, running).and_then(Frame::lend)
        {
            return Runner::new(&sim.scheduler, fired.entity, scheduled).run(sim, lent, None);
        }
        handle(sim, &fired)
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
        let frames =
            Running::<E>::of(&mut sim.world, entity).map(|it| std::mem::take(&mut it.frames));
        frames.map_or(Ok(()), |frames| stop(sim, entity, frames))
    }

    fn rewound(sim: &mut Sim<E>) -> Result<(), Error> {
        let (mut parked, mut again, mut listens) = (Vec::new(), Vec::new(), false);
        for (entity, running) in sim.world.query_mut::<(Entity, &mut Running<E>)>() {
            running.tie = sim.scheduler.tie(entity);
            for frame in &mut running.frames {
                let hears = |it: &(u32, Want<E>)| matches!(it.1, Want::Event(_) | Want::Woken(..));
                listens |= frame.wants().iter().any(hears);
                if frame
                    .more
                    .as_mut()
                    .is_some_and(|it| std::mem::take(&mut it.starts_again))
                {
                    again.push(Key::new(entity, frame.id));
                } else if let Waiting::Parked(at) = frame.waiting {
                    parked.push((
                        at.other,
                        store::Parked {
                            other: entity,
                            ..at
                        },
                    ));
                }
            }
        }
        if listens {
            sim.listen_for(None);
        }
        for &(store, own) in &parked {
            if !store::open(sim, store).is_ok_and(|store| store.park_again(own)) {
                sim.scheduler.sim_state().note(Change::Unparked(own.other));
            }
        }
        for (store, _) in parked {
            if store::open(sim, store).is_ok_and(|store| !store.is_parking_sound()) {
                sim.unpark(store)?;
            }
        }
        again.into_iter().try_for_each(|key| start_again(sim, key))
    }
}

fn start_again<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, key: Key) -> Result<(), Error> {
    let mut clean_ups = key.close(sim);
    if let Some(frame) = Running::<E>::frame(&mut sim.world, key.entity, key.id) {
        let old = Frame {
            code: None,
            more: frame.more.take(),
            ..*frame
        };
        (frame.waiting, frame.is_plain) = (Waiting::Timer, false);
        clean_ups.extend(end_frames(sim, key.entity, [old]));
        key.post_in_turn(sim, Ok(()));
    }
    clean_up(sim, key.entity, clean_ups)
}

/// Handles any event but the end of a plain sleep.
#[inline(never)]
fn handle<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, fired: &Fired<E>) -> Result<(), Error> {
    match fired.event.nested() {
        Some(&ScriptEvent::Resume {
            script,
            wait,
            outcome,
        }) => {
            store::firing(sim, fired);
            arrive(sim, Key::new(fired.entity, script).at(wait), outcome, false)
        }
        Some(&ScriptEvent::Mark {
            waiter,
            script,
            wait,
        }) => arrive(sim, Key::new(waiter, script).at(wait), Ok(()), true),
        _ => hurry(sim, fired.entity),
    }
}

/// The event of one of a frame's waits has fired, or the timer of its mark.
fn arrive<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    mut key: Key,
    mut outcome: Outcome,
    is_mark: bool,
) -> Result<(), Error> {
    let running = Running::<E>::of(&mut sim.world, key.entity);
    let Some((index, running)) = running.and_then(|it| Some((it.index_of(key.id)?, it))) else {
        return Ok(());
    };
    let (frame, innermost) = (
        &running.frames[index],
        &running.frames[running.run_of(index).end - 1],
    );
    let path = match frame.wants().get(usize::from(key.wait)).cloned() {
        // It must first hear of the wait that has ended, and may then have another.
        _ if key.wait == LOST && (innermost.is_ready() || running.is_interrupted(index)) => {
            key.post_in_turn(sim, outcome);
            return Ok(());
        }
        _ if key.wait == LOST => {
            key.id = innermost.id;
            innermost.wants().first().map_or(0, |it| it.0)
        }
        None if frame.is_ready() => return hurry(sim, key.entity),
        None => return Ok(()),
        Some((path, Want::Mark(mark))) if !is_mark => {
            match key.watch(sim, &mark) {
                Ok(None) => return Ok(()),
                reached => outcome = reached.ok().flatten().unwrap_or(Err(Missed::Gone)),
            }
            path
        }
        Some((path, Want::End(other))) if !sim.world.contains(other) => {
            outcome = Err(Missed::Gone);
            path
        }
        Some((path, _)) => path,
    };
    let clean_ups = key.settle(sim, Ready::new(path, outcome));
    clean_up(sim, key.entity, clean_ups).and(hurry(sim, key.entity))
}

/// Runs the entity's script now, if it has something to hear and its clock runs.
fn hurry<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
    let found = sim
        .world
        .query_one_mut::<(&mut Scheduled<E>, &mut Running<E>)>(entity);
    if let Ok((scheduled, running)) = found
        && scheduled.rate() > 0.0
        && let Some(frame) = running.frames.last_mut()
        && let Some(heard) = frame.more.as_mut().and_then(|it| it.ready.take())
        && let id = frame.id
        && let Some(lent) = running.lend(id)
    {
        (sim.scheduler.on_component(entity, scheduled)).cancel(Key::new(entity, id).kind::<E>());
        sim.scheduler.act_as(entity);
        return Runner::new(&sim.scheduler, entity, scheduled).run(sim, lent, Some(heard));
    }
    Ok(())
}

/// Ends the waits for this event of the game's.
fn firing<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, fired: &Fired<E>) {
    let (entity, kind, mut name) = (fired.entity, fired.event.kind(), None);
    while let Some(running) =
        Running::<E>::of(&mut sim.world, entity).filter(|_| !fired.event.is_system())
    {
        let mut wants = running
            .frames
            .iter()
            .flat_map(|frame| frame.wants().iter().map(|it| (frame.id, it)));
        let Some((id, (path, want))) = wants.find(|(_, it)| match &it.1 {
            Want::Event(wanted) => wanted == name.get_or_insert_with(|| format!("{kind:?}")),
            Want::Woken(_, event) => event.kind() == kind,
            _ => false,
        }) else {
            return;
        };
        let (mut ready, want) = (Ready::new(*path, Ok(())), want.clone());
        match want {
            Want::Woken(target, _) if !sim.world.contains(target) => {
                ready.outcome = Err(Missed::Gone)
            }
            Want::Woken(..) => {}
            _ => ready.event = Some(fired.event.clone()),
        }
        let clean_ups = Key::new(entity, id).settle(sim, ready);
        // As news, so that it waits again before a second event of this instant.
        sim.scheduler.tell_first(entity, ScriptEvent::Heard.into());
        // Only a clean-up that never ends could fail, and it has been stopped.
        _ = clean_up(sim, entity, clean_ups);
    }
}

fn changed<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, change: &Change<E>) -> bool {
    match change {
        &Change::Unparked(entity) => _ = ask_anew(sim, entity),
        Change::MarkLost(event) => {
            if let Some(&ScriptEvent::Mark {
                waiter,
                script,
                wait,
            }) = event.nested()
            {
                let key = Key::new(waiter, script).at(wait);
                _ = sim
                    .on(waiter)
                    .map(|mut timers| timers.cancel(key.kind::<E>()));
                key.post_in_turn(sim, Ok(()));
            }
        }
        &Change::CancelAll(entity, _) | &Change::Adopted(entity) => resume_last_run(sim, entity),
        _ => {}
    }
    false
}

/// Turns a script that was parked into a request.
fn ask_anew<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, entity: Entity) -> Option<()> {
    let is_unloaded = !sim.world.satisfies::<&Scheduled<E>>(entity);
    let frame = Running::<E>::of(&mut sim.world, entity)?
        .frames
        .last_mut()?;
    let (Waiting::Parked(parked), key) = (frame.waiting, Key::new(entity, frame.id)) else {
        return None;
    };
    frame.waiting = Waiting::Wants;
    frame.more().wants.push((0, Want::Request(None)));
    let store = sim.world.query_one_mut::<&Store>(parked.other).ok();
    let amount = store
        .and_then(|it| it.amount_of(parked))
        .filter(|_| !sim.is_despawning(parked.other));
    let request = amount.map(|amount| Ask(parked.other, parked.side, amount).into_request());
    if request.is_none_or(|request| key.ask(sim, &request).is_err()) {
        key.post(sim, Span::ZERO, Err(Missed::Gone));
    }
    // It goes on when its `Scheduled` is put back.
    is_unloaded.then(|| hold_last_run(sim, entity, true))
}

/// Lets the last run go on. It gets back in any line that the game's `cancel_all` has taken it out of.
pub(super) fn resume_last_run<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, entity: Entity) {
    let Ok((timers, running)) = sim.on_query::<&Running<E>>(entity) else {
        return;
    };
    let mut lost = Vec::new();
    for index in running
        .last_run()
        .into_iter()
        .filter_map(|id| running.index_of(id))
    {
        for ((_, want), wait) in running.frames[index].wants().iter().zip(0..) {
            if matches!(want, Want::Woken(_, event) if !timers.scheduled().contains(event.kind())) {
                lost.push((
                    Key::new(entity, running.frames[index].id).at(wait),
                    want.clone(),
                ));
            }
        }
    }
    (lost.into_iter()).for_each(|(key, mut want)| _ = key.arm(sim, &mut want));
    hold_last_run(sim, entity, false);
}

fn dropped<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    dropped: &Dropped,
) -> Result<(), Error> {
    (dropped.get::<Frames<E>>(entity)).try_for_each(|frames| stop(sim, entity, frames.clone()))
}
