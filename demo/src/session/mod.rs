//! One run of one scene, with or without a window: its stage and its console.

mod commands;
mod start;
mod summary;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hecs_desk::Time;
use hecs_desk::hecs::Entity;
use hecs_desk::realtime::FrameRate;
pub(crate) use summary::{Summary, conclude};

use crate::console::{Console, MAX_SPEED, Prompt, Tone};
use crate::scene::{Loop, Screen, Shell, only};
use crate::stage::{Call, Cue, Pace, Request, Scene, Stage};

pub(crate) struct Session {
    pub(crate) scene: Scene,
    pub(crate) stage: Box<dyn Stage>,
    pub(crate) console: Console,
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
            self.set_console_timers()?;
        }
        match cue? {
            Cue::Shell(Shell::Render) => {
                for line in self.stage.take_stepped() {
                    self.print(Tone::Reply, &line)?;
                }
                return Ok(Turn::Frame);
            }
            Cue::Shell(Shell::Command) => self.run_due_commands()?,
            Cue::Shell(Shell::Fade | Shell::Rewound) => self.console.fresh = 0,
            // It failed in the recorded run too, which went on.
            Cue::Failed(error) if self.stage.state().replaying => {
                self.print(Tone::Error, &format!("{error:#}"))?;
            }
            Cue::Failed(error) => return Err(error),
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
            (self.is_seeking, self.console.fresh) = (true, 0);
        }
    }

    /// Swaps in a saved game, and records from there.
    pub(crate) fn load(&mut self, path: &Path) -> Result<()> {
        self.stage.call(Call::Load(path))?;
        let world = self.stage.world();
        (self.screen, self.prompt) = (only::<Screen>(world)?, only::<Prompt>(world)?);
        (self.is_seeking, self.console.fresh) = (false, 0);
        self.take_up_world()
    }
}
