//! The calls of a `Sim` on scripts.

use hecs::Entity;

use super::__support::{Code, Ending};
use super::arm::{Key, end_frames, hold_last_run, tell_of_end};
use super::frames::{Frame, Frames, Ready, Running, Waiting, Want};
use super::layer::ADD;
use super::turns::clean_up;
use super::{Script, ScriptEvent, Scripts};
use crate::store::Missed;
use crate::versioned::Version;
use crate::{Error, Event, Nests, Sim, Span};

const MOST_FRAMES: u16 = 10_000;

impl<E: Nests<ScriptEvent>> Sim<E> {
    /// Has the entity run a [script](mod@crate::script), in place of any that it runs. It begins by an event
    /// that is due now.
    ///
    /// # Errors
    ///
    /// If there is no such entity, or the [layer](super::layer()) was not added or does not list the
    /// script. [`Error::Stalled`] if a clean-up never ends.
    pub fn start<R: Ending>(&mut self, entity: Entity, script: Script<E, R>) -> Result<(), Error> {
        self.need_scripts(entity, &script.0)?;
        // A clean-up may start another script, which has had no time to name one of its own.
        let stopped = self.stop_script(entity).and(self.stop_script(entity));
        Key::new(entity, push(self, entity, script.0, false)?).post(self, Span::ZERO, Ok(()));
        stopped.map(drop)
    }

    /// Has the entity run a script now. The one that it interrupts goes on afterwards, with the time that
    /// it had left, its claims, and its place in any line. One that interrupts itself runs on to its next wait.
    ///
    /// # Errors
    ///
    /// As for [`start`](Self::start). [`Error::BadArgument`] if it has 10,000 scripts under way.
    pub fn interrupt<R: Ending>(
        &mut self,
        entity: Entity,
        script: Script<E, R>,
    ) -> Result<(), Error> {
        self.need_scripts(entity, &script.0)?;
        interrupt(self, entity, script.0)
    }

    /// Ends all the entity's scripts, the interrupted ones too, and says whether it had any. One that
    /// stops itself runs on to its next `.await`.
    ///
    /// # Errors
    ///
    /// If there is no such entity. [`Error::Stalled`] if a clean-up never ends.
    pub fn stop_script(&mut self, entity: Entity) -> Result<bool, Error> {
        self.inform_layers()?;
        self.world.entity(entity)?;
        let frames =
            Running::<E>::of(&mut self.world, entity).map(|it| std::mem::take(&mut it.frames));
        let Some(frames) = frames.filter(|it| !it.is_empty()) else {
            return Ok(false);
        };
        stop(self, entity, frames)
            .and(self.inform_layers())
            .map(|()| true)
    }

    /// Names a clean-up for the script that is running: a script with no wait, which runs however that
    /// one ends. The last to be named runs first. After a despawn, its entity may have gone.
    ///
    /// # Errors
    ///
    /// If no script is running, or the layer does not list the clean-up.
    pub fn finally<R: Ending>(&mut self, clean_up: Script<E, R>) -> Result<(), Error> {
        let entity = (self.in_script)
            .ok_or_else(|| Error::bad_argument("only a script can call `finally`"))?;
        check_listed(self, &clean_up.0)?;
        match lent_frame::<E>(self, entity) {
            Some(frame) => frame.more().clean_ups.push(clean_up.0),
            None => super::turns::clean_up(self, entity, vec![clean_up.0])?,
        }
        Ok(())
    }

    fn need_scripts(&mut self, entity: Entity, code: &Code<E>) -> Result<(), Error> {
        self.need::<Scripts<E>>(ADD)?;
        check_listed(self, code)?;
        crate::store::check_present(self, entity)
    }
}

fn lent_frame<E: Event>(sim: &mut Sim<E>, entity: Entity) -> Option<&mut Frame<E>> {
    let frame = Running::<E>::of(&mut sim.world, entity)?
        .frames
        .last_mut()?;
    frame.code.is_none().then_some(frame)
}

/// A save could not name a script that the layer does not list.
pub(super) fn check_listed<E: Nests<ScriptEvent>>(
    sim: &Sim<E>,
    code: &Code<E>,
) -> Result<(), Error> {
    let (outline, layer) = (code.0.outline(), sim.layer::<Scripts<E>>());
    match layer.and_then(|it| it.listed.get(outline.name)) {
        Some(listed) if std::ptr::eq(listed.0, outline) => Ok(()),
        _ => Err(Error::bad_argument(super::stored::unlisted(outline.name))),
    }
}

/// Puts a script at its start on top of the entity's, and returns its id.
pub(super) fn push<E: Event>(
    sim: &mut Sim<E>,
    entity: Entity,
    code: Code<E>,
    is_called: bool,
) -> Result<u16, Error> {
    if Running::<E>::of(&mut sim.world, entity).is_none() {
        let (frames, tie) = (Frames::<E>::new(), sim.scheduler.tie(entity));
        sim.world.insert_one(
            entity,
            Running {
                version: Version,
                frames,
                tie,
            },
        )?;
    }
    let frames = &mut sim.world.query_one_mut::<&mut Running<E>>(entity)?.frames;
    let id = next_id(frames)?;
    frames.push(Frame {
        id,
        is_called,
        is_plain: code.0.outline().starts_plain,
        code: Some(code),
        waiting: Waiting::Timer,
        more: None,
        stores: [None; 2],
    });
    Ok(id)
}

fn next_id<E: Event>(frames: &Frames<E>) -> Result<u16, Error> {
    match frames.last().map_or(0, |frame| frame.id) {
        id @ ..MOST_FRAMES => Ok(id + 1),
        _ => Err(Error::bad_argument(format!(
            "an entity can have at most {MOST_FRAMES} scripts under way; does one call itself for ever?"
        ))),
    }
}

/// For frames that were all of the entity's.
pub(super) fn stop<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    frames: Frames<E>,
) -> Result<(), Error> {
    sim.is_script_disturbed = true;
    if let Some(layer) = sim.layer_mut::<Scripts<E>>() {
        layer.interruptions.retain(|it| it.0 != entity);
    }
    let clean_ups = end_frames(sim, entity, frames);
    tell_of_end(sim, entity);
    clean_up(sim, entity, clean_ups)
}

fn interrupt<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    code: Code<E>,
) -> Result<(), Error> {
    if lent_frame(sim, entity).is_some() {
        sim.is_script_disturbed = true;
        if let Some(layer) = sim.layer_mut::<Scripts<E>>() {
            layer.interruptions.push((entity, code));
        }
        return Ok(());
    }
    let mut clean_ups = Vec::new();
    if let Some(running) = Running::<E>::of(&mut sim.world, entity) {
        next_id(&running.frames)?;
        let run = running
            .last_run()
            .into_iter()
            .filter_map(|id| running.index_of(id));
        let hears = run.map(|index| &running.frames[index]).find_map(|frame| {
            let want = frame
                .wants()
                .iter()
                .find(|it| matches!(it.1, Want::Interruption))?;
            Some((frame.id, Ready::new(want.0, Err(Missed::Interrupted))))
        });
        match (hears, running.frames.last().map(|it| it.waiting)) {
            (Some((id, ready)), _) => clean_ups = Key::new(entity, id).settle(sim, ready),
            (None, Some(Waiting::Parked(parked))) => sim.unpark(parked.other)?,
            _ => {}
        }
        hold_last_run(sim, entity, true);
    }
    Key::new(entity, push(sim, entity, code, false)?).post(sim, Span::ZERO, Ok(()));
    clean_up(sim, entity, clean_ups).and(sim.inform_layers())
}

/// Carries out those that had to wait until their entity's script did.
pub(super) fn take_interruptions<E: Nests<ScriptEvent>>(sim: &mut Sim<E>) -> Result<(), Error> {
    let waiting = sim
        .layer_mut::<Scripts<E>>()
        .map(|it| std::mem::take(&mut it.interruptions));
    (waiting.into_iter().flatten()).try_for_each(|(entity, code)| interrupt(sim, entity, code))
}
