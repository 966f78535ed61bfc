//! What the console's commands do.

use anyhow::{Context, Result};
use hecs_desk::{Span, Time};

use super::Session;
use crate::console::{Command, HELP, Tone, read_event};
use crate::scene::{Model, Shell};

/// How long output stays on screen, by the wall clock at a steady speed.
const FADE: Span = Span::from_secs(5);

impl<M: Model> Session<M> {
    /// Hands the console a line to run at `time`.
    pub(crate) fn submit(&mut self, time: Time, line: String) -> Result<()> {
        self.with_console(|console| console.enqueue(time, line))?;
        // No event can fire between two steps taken by hand.
        if self.tape.held {
            self.run_due_commands()
        } else {
            self.wake_console()
        }
    }

    pub(crate) fn print(&mut self, tone: Tone, text: &str) -> Result<()> {
        self.with_console(|console| console.print(tone, text))?;
        let mut timers = self
            .scheduler
            .on(&mut self.world, self.console)?
            .sent_by(None);
        timers.set_after(FADE.mul_f64(self.pace.speed), Shell::Fade);
        Ok(())
    }

    pub(super) fn run_due_commands(&mut self) -> Result<()> {
        let now = self.scheduler.now();
        while let Some(line) = self.with_console(|console| console.take_due(now))? {
            self.print(Tone::Echo, &format!("> {line}"))?;
            match line.parse().and_then(|command| self.execute(command)) {
                Ok(reply) => self.print(Tone::Reply, &reply)?,
                Err(error) => self.print(Tone::Error, &format!("{error:#}"))?,
            }
        }
        self.wake_console()
    }

    fn execute(&mut self, command: Command) -> Result<String> {
        Ok(match command {
            Command::Spawn(count) => {
                let message = self.model.spawn(&self.world, count);
                self.send(
                    message
                        .with_context(|| format!("the scene {} has nothing to spawn", M::NAME))?,
                )?;
                format!("spawning {count}")
            }
            Command::Speed(speed) => {
                self.pace.set_speed(speed);
                format!("speed {speed}")
            }
            Command::Fps(rate) => {
                self.pace.frame_rate = rate;
                format!("{rate} frames a second")
            }
            Command::Send {
                entity: number,
                event,
            } => {
                let found = self
                    .world
                    .iter()
                    .map(|found| found.entity())
                    .find(|found| found.id() == number);
                let entity = found.with_context(|| format!("there is no entity {number}"))?;
                let event: M::Event = read_event(event)?;
                let reply = format!("sent {event:?} to entity {number}");
                self.send((entity, event))?;
                reply
            }
            Command::Help => HELP.to_owned(),
        })
    }
}
