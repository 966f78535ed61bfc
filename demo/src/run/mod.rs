//! One run of one scene, with or without a window: its console, its end and its summary.

mod start;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail};
use hecs_desk::Time;
use hecs_desk::hecs::{ComponentError, Entity, QueryOneError};
use hecs_desk::realtime::FrameRate;
use serde_json::json;

use crate::any_sim::{AnySim, Scene, Stop};
use crate::cli::{Options, Usage};
use crate::console::{Command, Console, HELP, Prompt, Tone};
use crate::platform::{self, DASHES};
use crate::scene::{Loop, Report, Request, Screen, Shell, only};

pub(crate) struct Run {
    pub(crate) scene: Scene,
    pub(crate) sim: Box<dyn AnySim>,
    pub(crate) console: Console,
    /// The answers to `send`, which wait for the next frame, since a handler may yet refuse the event.
    unconfirmed: Vec<String>,
    pub(crate) screen: Entity,
    prompt: Entity,
    pub(crate) frame_rate: FrameRate,
    /// Nothing after this time fires.
    pub(crate) end: Time,
    pub(crate) frames: u64,
    headless: bool,
    started: Duration,
}

impl Run {
    /// Fires events, and runs the commands that fall due, up to the next frame. False if the end comes
    /// first.
    pub(crate) fn next_frame(&mut self) -> Result<bool> {
        loop {
            // Only a window's inspector seeks.
            let was_seeking = !self.headless && self.sim.state().seeking;
            let stop = self.sim.run_until(self.end);
            if was_seeking {
                self.console.fade_all();
                if !self.sim.state().seeking {
                    self.set_console_timer()?;
                }
            }
            match stop? {
                Stop::Shell(Shell::Render) => break,
                Stop::Shell(Shell::Command) => self.run_due_commands()?,
                Stop::Shell(Shell::Fade | Shell::Rewound) => {}
                Stop::Failed(error) => {
                    self.unconfirmed.clear();
                    let error = in_plain_words(error);
                    if !self.sim.state().replaying {
                        return Err(error);
                    }
                    // It failed in the recorded run too, which went on.
                    self.console.print_error(&error);
                }
                // A pause may have come in the middle of the last instant.
                Stop::Limit if self.sim.state().paused => self.sim.set_paused(false),
                Stop::Limit => return Ok(false),
            }
        }
        for line in self.unconfirmed.drain(..) {
            self.console.print(Tone::Reply, &line);
        }
        Ok(true)
    }

    /// Zero pauses, and any other speed resumes.
    pub(crate) fn set_speed(&mut self, speed: f64) -> Result<()> {
        if speed > 0.0 {
            self.sim.set_speed(speed)?;
        }
        // Nobody could resume a headless run.
        self.sim.set_paused(speed == 0.0 && !self.headless);
        Ok(())
    }

    pub(crate) fn choose_loop(&mut self, to: Loop) -> Result<()> {
        let (loops, name) = (self.sim.loops(), self.scene.name);
        match loops.offered.contains(&to) {
            _ if loops.chosen == Some(to) => Ok(()),
            true => self.sim.send(Request::SwitchLoop(to)).map(drop),
            false if loops.offered.is_empty() => bail!("the scene {name} has no choice of loops"),
            false => bail!("the scene {name} does not have that loop"),
        }
    }

    /// Runs a line of the console now, even between two events of one instant.
    pub(crate) fn command(&mut self, line: &str) -> Result<()> {
        self.console.print(Tone::Echo, &format!("> {line}"));
        let reply = match line.parse()? {
            Command::Spawn(count) => {
                self.sim.send(Request::Spawn(count))?;
                format!("spawning {count}")
            }
            Command::Speed(speed) => {
                self.set_speed(speed)?;
                format!("speed {speed}")
            }
            Command::Fps(rate) => {
                self.frame_rate = rate;
                format!("{rate} frames a second")
            }
            Command::Send { entity: id, event } => {
                let mut entities = self.sim.world().iter().map(|found| found.entity());
                let entity = (entities.find(|found| found.id() == id))
                    .with_context(|| format!("there is no entity {id}"))?;
                let event = self.sim.send(Request::Json(entity, event))?;
                self.unconfirmed
                    .push(format!("sent {event} to entity {id}"));
                return Ok(());
            }
            Command::Help => HELP.to_owned(),
        };
        self.console.print(Tone::Reply, &reply);
        Ok(())
    }

    fn run_due_commands(&mut self) -> Result<()> {
        while let Some(line) = self.console.take_due(self.sim.state().now) {
            match self.command(&line) {
                Ok(()) => {}
                // Nobody reads the console, so a command that fails ends the run.
                Err(error) if self.headless => bail!(Usage(format!("{DASHES}at: {error:#}"))),
                Err(error) => self.console.print_error(&error),
            }
        }
        self.set_console_timer()
    }

    /// Sets it from the console as it is, in place of one that a save or a seek has left.
    fn set_console_timer(&mut self) -> Result<()> {
        let time = self.console.next_time();
        self.sim.set_timer(self.prompt, time, Shell::Command)
    }

    /// Swaps in a saved game, and records from there.
    pub(crate) fn load(&mut self, path: &Path) -> Result<()> {
        self.sim.load(path)?;
        self.console.fade_all();
        self.take_up_world()
    }

    /// Makes ready a world that is new or was loaded.
    fn take_up_world(&mut self) -> Result<()> {
        let world = self.sim.world();
        (self.screen, self.prompt) = (only::<Screen>(world)?, only::<Prompt>(world)?);
        // A save holds the frame that was pending then.
        self.sim.set_timer(self.screen, None, Shell::Render)?;
        self.set_console_timer()
    }

    /// Writes the files that were asked for, and sums up.
    pub(crate) fn finish(&mut self, options: &Options) -> Result<Report> {
        let (state, wall) = (
            self.sim.state(),
            platform::now().saturating_sub(self.started),
        );
        let mut report = Report::default();
        report.add("scene", self.scene.name);
        report.add("loop", json!(self.sim.loops().running));
        report.add("simulated_seconds", state.now.as_secs_f64());
        report.add("wall_seconds", wall.as_micros() as f64 / 1e6);
        report.add("world_events", state.world_events);
        report.add("frames", self.frames);
        report.add("fingerprint", format!("{:016x}", state.fingerprint));
        self.sim.report(&mut report);

        // One file that fails does not cost the others.
        let saved = (options.save.as_deref()).map_or(Ok(()), |path| self.sim.save(path));
        let recorded = (options.record.as_deref()).map_or(Ok(()), |it| self.sim.save_recording(it));
        let traced = options.trace.as_deref().map_or(Ok(()), |path| {
            let written = self.sim.write_trace(path);
            written.with_context(|| format!("cannot write {}", path.display()))
        });
        saved.context("cannot write the save")?;
        recorded.context("cannot write the recording")?;
        traced.and(Ok(report))
    }
}

/// Prints how a run ended, and returns the exit status.
pub(crate) fn conclude(outcome: Result<Report>, json: bool) -> u8 {
    let printed = outcome.and_then(|report| match json {
        true => Ok(platform::print(report.to_json())?),
        false => Ok(platform::print(report)?),
    });
    let Err(error) = printed else { return 0 };
    platform::warn(format_args!("error: {error:#}"));
    if error.is::<Usage>() { 2 } else { 1 }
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
