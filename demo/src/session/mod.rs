//! One run of one scene, with or without a window: its stage and its console.

mod commands;
mod start;
mod summary;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use hecs_desk::Time;
use hecs_desk::hecs::{ComponentError, Entity, QueryOneError};
use hecs_desk::realtime::FrameRate;
pub(crate) use summary::{Summary, conclude};

use crate::console::{Console, MAX_SPEED, Prompt, Tone};
use crate::scene::{Loop, Screen, Shell, only};
use crate::stage::{Call, Cue, Pace, Request, Scene, Stage};

pub(crate) struct Session {
    pub(crate) scene: Scene,
    pub(crate) stage: Box<dyn Stage>,
    pub(crate) console: Console,
    /// The answers to `send`, which wait for the next frame, since a handler may yet refuse the event.
    unconfirmed: Vec<String>,
    pub(crate) screen: Entity,
    prompt: Entity,
    pub(crate) frame_rate: FrameRate,
    /// Nothing after this time fires.
    pub(crate) end: Time,
    is_seeking: bool,
    pub(crate) frames: u64,
    headless: bool,
    started: Duration,
}

/// What [`Session::advance`] came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    /// A frame, which is the caller's to draw.
    Frame,
    /// The console may have printed something.
    Console,
    End,
}

impl Session {
    /// Runs the scene up to the shell's next event.
    pub(crate) fn advance(&mut self) -> Result<Turn> {
        let cue = self.stage.run_until(self.end);
        if self.is_seeking && self.stage.state().seek_progress.is_none() {
            self.is_seeking = false;
            self.set_console_timer()?;
        }
        match cue? {
            Cue::Shell(Shell::Render) => {
                for line in self.stage.take_stepped() {
                    self.console.print(Tone::Reply, &line);
                }
                for line in self.unconfirmed.drain(..) {
                    self.console.print(Tone::Reply, &line);
                }
                return Ok(Turn::Frame);
            }
            Cue::Shell(Shell::Command) => self.run_due_commands()?,
            Cue::Shell(Shell::Fade | Shell::Rewound) => {}
            Cue::Failed(error) => {
                self.unconfirmed.clear();
                let error = in_plain_words(error);
                if !self.stage.state().replaying {
                    return Err(error);
                }
                // It failed in the recorded run too, which went on.
                self.console.print(Tone::Error, &format!("{error:#}"));
            }
            // A pause may have come in the middle of the last instant.
            Cue::Limit if self.stage.state().pace.paused => self.stage.call(Call::Resume)?,
            Cue::Limit => return Ok(Turn::End),
        }
        Ok(Turn::Console)
    }

    pub(crate) fn set_pace(&mut self, pace: Pace) -> Result<()> {
        let old = self.stage.state().pace;
        if pace.speed != old.speed {
            self.stage.call(Call::SetSpeed(pace.speed))?;
        }
        match (old.paused, pace.paused) {
            // Nobody could resume a headless run.
            (false, true) if !self.headless => self.stage.call(Call::Pause),
            (true, false) => self.stage.call(Call::Resume),
            _ => Ok(()),
        }
    }

    /// Zero pauses, and any other speed resumes.
    pub(crate) fn set_speed(&mut self, speed: f64) -> Result<()> {
        let paused = speed.is_nan() || speed <= 0.0;
        let speed = match paused {
            true => self.stage.state().pace.speed,
            false => speed.min(MAX_SPEED),
        };
        self.set_pace(Pace { speed, paused })
    }

    pub(crate) fn choose_loop(&mut self, to: Loop) -> Result<()> {
        if Some(to) != self.stage.state().chosen_loop {
            self.stage.send(Request::SwitchLoop(to))?;
        }
        Ok(())
    }

    /// Takes note of a seek that the inspector has begun.
    pub(crate) fn follow_seek(&mut self) {
        if !self.is_seeking && self.stage.state().seek_progress.is_some() {
            self.is_seeking = true;
            self.console.fade_all();
        }
    }

    /// Swaps in a saved game, and records from there.
    pub(crate) fn load(&mut self, path: &Path) -> Result<()> {
        self.stage.call(Call::Load(path))?;
        let world = self.stage.world();
        (self.screen, self.prompt) = (only::<Screen>(world)?, only::<Prompt>(world)?);
        self.is_seeking = false;
        self.console.fade_all();
        self.take_up_world()
    }
}

/// A handler that is given the wrong sort of entity fails at its first query, in hecs's words.
fn in_plain_words(error: Error) -> Error {
    let cause = error.root_cause();
    let is_wrong_sort = matches!(cause.downcast_ref(), Some(QueryOneError::Unsatisfied))
        || matches!(
            cause.downcast_ref(),
            Some(ComponentError::MissingComponent(_))
        )
        || matches!(
            cause.downcast_ref(),
            Some(hecs_desk::Error::MissingComponent { .. })
        );
    match is_wrong_sort {
        true => anyhow!("{error}: that event is for another sort of entity"),
        false => error,
    }
}
