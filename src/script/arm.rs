//! Making a frame's waits, holding them, and taking them back.

use hecs::Entity;

use super::__support::Code;
use super::event::{LOST, resume};
use super::frames::{Frame, Mark, Ready, Running, Waiting, Want};
use super::{ScriptEvent, ScriptEventKind as Kind};
use crate::sleep::Waiters;
use crate::store::{Missed, OUTCOMES, Outcome, Request, Store};
use crate::{Error, Event, Nests, Sim, Span};

/// One wait of one frame.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub(super) entity: Entity,
    pub(super) id: u16,
    pub(super) wait: u16,
}

/// In the order in which they are to run.
pub(super) type CleanUps<E> = Vec<Code<E>>;

impl Key {
    /// That of a frame's first or only wait.
    pub(super) fn new(entity: Entity, id: u16) -> Self {
        Self {
            entity,
            id,
            wait: 0,
        }
    }

    pub(super) fn at(self, wait: u16) -> Self {
        Self { wait, ..self }
    }

    pub(super) fn kind<E: Nests<ScriptEvent>>(self) -> E::Kind {
        Kind::Resume(self.id, self.wait).into()
    }

    fn mark(self) -> ScriptEvent {
        let (waiter, script, wait) = (self.entity, self.id, self.wait);
        ScriptEvent::Mark {
            waiter,
            script,
            wait,
        }
    }

    /// Has its event fire after so long on the entity's clock.
    pub(super) fn post<E: Nests<ScriptEvent>>(
        self,
        sim: &mut Sim<E>,
        delay: Span,
        outcome: Outcome,
    ) {
        if let Ok(timers) = sim.on(self.entity) {
            (timers.on_own_clock()).send_after(delay, resume::<E>(self.id, self.wait, outcome));
        }
    }

    fn cancel<E: Event>(self, sim: &mut Sim<E>, kind: E::Kind) {
        _ = sim.on(self.entity).map(|mut timers| timers.cancel(kind));
    }

    /// An error is a fault in the script, which ends it.
    pub(super) fn arm<E: Nests<ScriptEvent>>(
        self,
        sim: &mut Sim<E>,
        want: &mut Want<E>,
    ) -> Result<(), Error> {
        match self.try_to_arm(sim, want) {
            Err(Error::NoSuchEntity {}) => self.post(sim, Span::ZERO, Err(Missed::Gone)),
            armed => armed?,
        }
        Ok(())
    }

    fn try_to_arm<E: Nests<ScriptEvent>>(
        self,
        sim: &mut Sim<E>,
        want: &mut Want<E>,
    ) -> Result<(), Error> {
        let (me, done) = (self.entity, resume::<E>(self.id, self.wait, Ok(())));
        match want {
            Want::Sleep(span) => self.post(sim, *span, Ok(())),
            Want::Timeout(span) => self.post(sim, *span, Err(Missed::TimedOut)),
            Want::Until(time) => _ = sim.on(me)?.send_at(*time, done),
            Want::Request(request) => {
                if let Some(request) = request.take() {
                    sim.check_request(me, &request)?;
                    self.ask(sim, &request)?;
                }
            }
            Want::Mark(mark) => {
                if let Some(outcome) = self.watch(sim, mark)? {
                    self.post(sim, Span::ZERO, outcome);
                }
            }
            Want::Woken(_, event) if event.is_system() => {
                return Err(Error::bad_argument(
                    "a script cannot be woken by a system event",
                ));
            }
            Want::Woken(target, event) => {
                sim.listen_for(None);
                sim.wait(me, &[*target], Span::FOREVER, event.clone())?;
            }
            Want::Event(_) => sim.listen_for(None),
            Want::End(other) if *other == me => {
                return Err(Error::bad_argument("a script cannot wait for its own end"));
            }
            Want::End(other) => match Running::<E>::of(sim.world_mut(), *other) {
                Some(running) if !running.frames.is_empty() => {
                    sim.wait(me, &[*other], Span::FOREVER, done)?
                }
                _ => self.post(sim, Span::ZERO, Ok(())),
            },
            Want::Interruption | Want::Call => {}
        }
        Ok(())
    }

    pub(super) fn ask<E: Nests<ScriptEvent>>(
        self,
        sim: &mut Sim<E>,
        request: &Request,
    ) -> Result<(), Error> {
        let running = Running::<E>::of(sim.world_mut(), self.entity);
        let scope = running.map(|it| it.scope(self.id)).unwrap_or_default();
        let [a, b, c, d] = OUTCOMES.map(|outcome| resume(self.id, self.wait, outcome));
        let lost = resume(self.id, LOST, Err(Missed::ClaimLost));
        sim.ask(self.entity, request, scope, [a, b, c, d, lost])
    }

    /// Puts its mark on the level, unless the wait is over.
    pub(super) fn watch<E: Nests<ScriptEvent>>(
        self,
        sim: &mut Sim<E>,
        mark: &Mark,
    ) -> Result<Option<Outcome>, Error> {
        let mut level = sim.level(mark.entity, &mark.level)?;
        level.unwatch(self.mark().kind().into());
        if level.watch(mark.value, mark.rising, self.mark().into())? {
            return Ok(Some(Ok(())));
        } else if mark.entity == self.entity {
            return Ok(None);
        }
        // To hear of a despawn.
        let done = resume::<E>(self.id, self.wait, Ok(()));
        sim.wait(self.entity, &[mark.entity], Span::FOREVER, done)
            .map(|()| None)
    }

    fn disarm<E: Nests<ScriptEvent>>(self, sim: &mut Sim<E>, want: &Want<E>) {
        match want {
            Want::Event(_) | Want::Interruption | Want::Call => return,
            Want::Request(_) => sim.withdraw(self.entity, self.kind::<E>()),
            Want::Woken(_, event) => self.cancel(sim, event.kind()),
            Want::Mark(mark) => {
                let level = sim.level(mark.entity, &mark.level);
                _ = level.map(|mut level| level.unwatch(self.mark().kind().into()));
            }
            Want::Sleep(_) | Want::Timeout(_) | Want::Until(_) | Want::End(_) => {}
        }
        self.cancel(sim, self.kind::<E>());
    }

    fn disarm_all<E: Nests<ScriptEvent>>(
        self,
        sim: &mut Sim<E>,
        waiting: Waiting,
        wants: &[(u32, Want<E>)],
    ) {
        match waiting {
            Waiting::Timer => self.cancel(sim, self.kind::<E>()),
            Waiting::Parked(parked) => {
                let store = sim.world_mut().query_one_mut::<&mut Store>(parked.other);
                _ = store.map(|store| store.leave_parking(self.entity));
            }
            Waiting::Wants => {
                (wants.iter().zip(0..))
                    .for_each(|((_, want), wait)| self.at(wait).disarm(sim, want));
            }
        }
    }

    /// Ends all the waits of the frame, and the scripts that it has called.
    pub(super) fn close<E: Nests<ScriptEvent>>(self, sim: &mut Sim<E>) -> CleanUps<E> {
        let running = Running::<E>::of(sim.world_mut(), self.entity);
        let Some((index, running)) = running.and_then(|it| Some((it.index_of(self.id)?, it)))
        else {
            return Vec::new();
        };
        let callees = index + 1..running.run_of(index).end;
        let callees = Vec::from_iter(running.frames.drain(callees));
        let frame = &mut running.frames[index];
        let waiting = std::mem::replace(&mut frame.waiting, Waiting::Wants);
        let wants = frame
            .more
            .as_mut()
            .map(|more| std::mem::take(&mut more.wants));
        self.disarm_all(sim, waiting, &wants.unwrap_or_default());
        end_frames(sim, self.entity, callees)
    }

    /// [Closes](Self::close) the frame, and has it hear this as soon as it can run.
    pub(super) fn settle<E: Nests<ScriptEvent>>(
        self,
        sim: &mut Sim<E>,
        ready: Ready<E>,
    ) -> CleanUps<E> {
        let clean_ups = self.close(sim);
        if let Some(frame) = Running::frame(sim.world_mut(), self.entity, self.id) {
            (frame.waiting, frame.more().ready) = (Waiting::Timer, Some(ready));
            self.at(0).post_in_turn(sim, Ok(()));
        }
        clean_ups
    }

    /// Has its event fire now, or when its run is no longer interrupted.
    pub(super) fn post_in_turn<E: Nests<ScriptEvent>>(self, sim: &mut Sim<E>, outcome: Outcome) {
        self.post(sim, Span::ZERO, outcome);
        if let Ok((mut timers, running)) = sim.on_query::<&Running<E>>(self.entity)
            && running
                .index_of(self.id)
                .is_some_and(|it| running.is_interrupted(it))
        {
            timers.suspend(self.kind::<E>());
        }
    }
}

/// Takes back the waits and the claims of frames that have left their stack.
pub(super) fn end_frames<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    frames: impl IntoIterator<Item = Frame<E>, IntoIter: DoubleEndedIterator>,
) -> CleanUps<E> {
    let mut clean_ups = Vec::new();
    for frame in frames.into_iter().rev() {
        let key = Key::new(entity, frame.id);
        key.disarm_all(sim, frame.waiting, frame.wants());
        key.cancel(sim, key.at(LOST).kind::<E>());
        sim.release_claims(entity, |owner| owner == frame.id);
        clean_ups.extend(frame.more.into_iter().flat_map(|it| it.clean_ups).rev());
    }
    clean_ups
}

/// Suspends what the last run has pending, or lets it go on. A time of the world's cannot be held.
pub(super) fn hold_last_run<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    is_held: bool,
) {
    let Ok((mut timers, running)) = sim.on_query::<&Running<E>>(entity) else {
        return;
    };
    for frame in running
        .last_run()
        .into_iter()
        .filter_map(|id| running.index_of(id))
    {
        let (frame, mut kinds) = (&running.frames[frame], Vec::new());
        let key = Key::new(entity, frame.id);
        kinds.extend((frame.waiting == Waiting::Timer).then(|| key.kind::<E>()));
        for ((_, want), wait) in frame.wants().iter().zip(0..) {
            kinds.extend((!matches!(want, Want::Until(_))).then(|| key.at(wait).kind::<E>()));
            kinds.extend(if let Want::Woken(_, event) = want {
                Some(event.kind())
            } else {
                None
            });
        }
        for kind in kinds.into_iter().chain([key.at(LOST).kind::<E>()]) {
            _ = if is_held {
                timers.suspend(kind)
            } else {
                timers.resume(kind)
            };
        }
    }
}

/// Wakes those who wait for the end of the entity's script.
pub(super) fn tell_of_end<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, entity: Entity) {
    let line = sim.world_mut().query_one_mut::<&Waiters>(entity);
    for (waiter, ticket) in Vec::from_iter(line.into_iter().flat_map(Waiters::iter)) {
        if let Ok(mut timers) = sim.on(waiter)
            && timers
                .scheduled()
                .event(ticket)
                .is_some_and(|it| it.nested().is_some())
        {
            timers.bring_forward(ticket, entity, false);
        }
    }
}
