//! What the console's commands do.

use anyhow::{Context, Result};
use hecs_desk::{Span, Time};

use super::Session;
use crate::console::{Command, HELP, Tone};
use crate::scene::Shell;
use crate::stage::{Call, Request};

/// How long output stays on screen, by the wall clock at a steady speed.
const FADE: Span = Span::from_secs(5);

impl Session {
    /// Runs a line now, even between two events of one instant.
    pub(crate) fn run_line(&mut self, line: &str) -> Result<()> {
        self.print(Tone::Echo, &format!("> {line}"))?;
        match line.parse().and_then(|command| self.execute(command)) {
            Ok(reply) => self.print(Tone::Reply, &reply),
            Err(error) => self.print(Tone::Error, &format!("{error:#}")),
        }
    }

    pub(crate) fn print(&mut self, tone: Tone, text: &str) -> Result<()> {
        self.console.print(tone, text);
        self.set_console_timers()
    }

    pub(super) fn run_due_commands(&mut self) -> Result<()> {
        while let Some(line) = self.console.take_due(self.stage.now()) {
            self.run_line(&line)?;
        }
        self.set_console_timers()
    }

    /// Sets them from the console as it is, in place of those that a save or a seek has left.
    pub(super) fn set_console_timers(&mut self) -> Result<()> {
        self.stage.call(Call::CancelAll(self.prompt))?;
        if let Some(time) = self.console.next_time() {
            self.set_timer(time, Shell::Command)?;
        }
        if self.console.fresh > 0 {
            let left = FADE.mul_f64(self.stage.state().pace.speed);
            self.set_timer(self.stage.now() + left, Shell::Fade)?;
        }
        Ok(())
    }

    fn set_timer(&mut self, time: Time, event: Shell) -> Result<()> {
        self.stage.call(Call::SetTimer(self.prompt, time, event))
    }

    fn execute(&mut self, command: Command) -> Result<String> {
        Ok(match command {
            Command::Spawn(count) => {
                self.stage.send(Request::Spawn(count))?;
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
            Command::Send {
                entity: number,
                event,
            } => {
                let mut entities = self.stage.world().iter().map(|found| found.entity());
                let entity = (entities.find(|found| found.id() == number))
                    .with_context(|| format!("there is no entity {number}"))?;
                let event = self.stage.send(Request::Json(entity, event))?;
                format!("sent {event} to entity {number}")
            }
            Command::Help => HELP.to_owned(),
        })
    }
}
