//! One run of one scene, with or without a window: its world, its recording and its console.

mod commands;
mod start;
mod summary;
mod tape;
#[cfg(test)]
pub(crate) mod tests;

use std::mem;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::realtime::{Driver, FrameRate};
use hecs_desk::replay::Recording;
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Scheduler, Span, Time};
use serde::{Deserialize, Serialize};
pub(crate) use summary::Summary;
use tape::Tape;

use crate::console::{Console, Tone};
use crate::scene::{Message, Model, Shell, ShellKind, View, only};

/// A seek fires at least this much of the past, so that the visualizer has something to show.
const LEAD_IN: Span = Span::from_secs(1);

/// Marks the entity whose events are the frames.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Screen;

/// How the run keeps time with the wall clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// Never zero: it is the speed to resume at.
    pub(crate) speed: f64,
    pub(crate) paused: bool,
    pub(crate) frame_rate: FrameRate,
}

impl Pace {
    pub(crate) fn set_speed(&mut self, speed: f64) {
        self.paused = speed.is_nan() || speed <= 0.0;
        if !self.paused {
            self.speed = speed.min(crate::console::MAX_SPEED);
        }
    }

    pub(crate) fn actual_speed(self) -> f64 {
        if self.paused { 0.0 } else { self.speed }
    }
}

pub(crate) struct Session<M: Model> {
    pub(crate) world: World,
    pub(crate) scheduler: Scheduler<M::Event>,
    pub(crate) model: M,
    pub(crate) tape: Tape<M::Event>,
    pub(crate) schema: Schema<M::Event>,
    pub(crate) screen: Entity,
    pub(crate) console: Entity,
    pub(crate) pace: Pace,
    pub(crate) frames: u64,
    started: Duration,
}

impl<M: Model> Session<M> {
    /// The next event that is due by the end of the run, at once.
    pub(crate) fn step(&mut self) -> Result<Option<Fired<M::Event>>> {
        self.tape
            .step_until(&mut self.world, &mut self.scheduler, Time::NEVER)
    }

    /// Handles an event. True if it is a frame, which is the caller's to draw.
    pub(crate) fn handle(&mut self, fired: Fired<M::Event>) -> Result<bool> {
        self.reattach()?;
        let (kind, entity, time) = (fired.event.kind(), fired.entity, fired.time);
        if fired.event.is_system() {
            if kind == ShellKind::Render.into() {
                self.frames += 1;
                return Ok(true);
            } else if kind == ShellKind::Command.into() {
                return self.run_due_commands().map(|()| false);
            } else if kind == ShellKind::Fade.into() {
                return self
                    .with_console(|console| console.fresh = 0)
                    .map(|()| false);
            }
        }
        let handled = self
            .model
            .handle(&mut self.world, &mut self.scheduler, fired);
        match handled
            .with_context(|| format!("{kind:?} failed for entity {} at {time}", entity.id()))
        {
            // It failed in the recorded run too, which went on.
            Err(error) if self.tape.recording.is_replaying() => {
                self.print(Tone::Error, &format!("{error:#}"))?
            }
            handled => handled?,
        }
        Ok(false)
    }

    /// Gives the world an input, through the recording.
    pub(crate) fn send(&mut self, message: Message<M::Event>) -> Result<()> {
        ensure!(
            !message.1.is_system(),
            "{:?} is a system event",
            message.1.kind()
        );
        let replaying = self.tape.recording.is_replaying();
        ensure!(
            !replaying,
            "input is off during a replay; \"Take over\" plays on from here"
        );
        self.tape.recording.push(message);
        Ok(())
    }

    /// Goes to a time that was recorded. `observe` sees the events on the way there.
    pub(crate) fn seek(
        &mut self,
        time: Time,
        mut observe: impl FnMut(&Fired<M::Event>),
    ) -> Result<()> {
        self.keeping_console(|session| {
            let time = time.min(session.tape.recording.end_time(&session.scheduler));
            // The seek comes first, whatever the limit of a step; the lead-in is then an ordinary replay.
            session.tape.recording.seek(time - LEAD_IN);
            while let Some(fired) =
                session
                    .tape
                    .step_until(&mut session.world, &mut session.scheduler, time)?
            {
                observe(&fired);
                session.handle(fired)?;
            }
            session.reattach()
        })
    }

    /// Swaps in a loaded game, and records from there. A failure leaves the running one alone.
    pub(crate) fn replace(
        &mut self,
        mut world: World,
        mut scheduler: Scheduler<M::Event>,
    ) -> Result<()> {
        let model = M::attach(&world, &mut scheduler)?;
        let (screen, console) = (only::<Screen>(&world)?, only::<Console>(&world)?);
        let mut recording = Recording::start(&self.schema, &mut world, &scheduler)?;
        start::allow_scrubbing(&mut recording, &world);
        self.keeping_console(|session| {
            (session.world, session.scheduler, session.model) = (world, scheduler, model);
            (session.screen, session.console, session.tape.recording) =
                (screen, console, recording);
            session.tape.trace.clear();
            Ok(())
        })
    }

    /// What to call an entity, such as "ball 7".
    pub(crate) fn label(&self, view: &impl View, entity: Entity) -> String {
        let name = match self.world.entity(entity) {
            _ if entity == self.screen => "screen",
            _ if entity == self.console => "console",
            Ok(found) => view.name(found),
            Err(_) => "gone",
        };
        format!("{name} {}", entity.id())
    }

    fn reattach(&mut self) -> Result<()> {
        if mem::take(&mut self.tape.rewound) {
            self.model = M::attach(&self.world, &mut self.scheduler)?;
        }
        Ok(())
    }

    /// Carries the console across a change of worlds.
    fn keeping_console(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let kept = self.with_console(mem::take)?;
        (self.tape.held, self.tape.steps) = (false, 0);
        self.clear_system_events()?;
        let changed = change(self);
        self.clear_system_events()?;
        self.with_console(|console| *console = Console { fresh: 0, ..kept })?;
        self.wake_console()?;
        changed
    }

    /// A save holds the frame and the commands that were pending then.
    fn clear_system_events(&mut self) -> Result<()> {
        for entity in [self.screen, self.console] {
            self.scheduler.on(&mut self.world, entity)?.cancel_all();
        }
        Ok(())
    }

    fn with_console<R>(&mut self, act: impl FnOnce(&mut Console) -> R) -> Result<R> {
        Ok(act(self
            .world
            .query_one_mut::<&mut Console>(self.console)?))
    }

    fn wake_console(&mut self) -> Result<()> {
        if let Some(time) = self.with_console(|console| console.next_time())? {
            self.scheduler
                .on(&mut self.world, self.console)?
                .sent_by(None)
                .set_at(time, Shell::Command);
        }
        Ok(())
    }
}
