//! What the console's commands do.

use anyhow::{Context, Result};

use super::Session;
use crate::console::{Command, HELP, Tone};
use crate::scene::Shell;
use crate::stage::{Call, Request};

impl Session {
    /// Runs a line now, even between two events of one instant.
    pub(crate) fn run_line(&mut self, line: &str) {
        self.console.print(Tone::Echo, &format!("> {line}"));
        match line.parse().and_then(|command| self.execute(command)) {
            Ok(reply) => self.console.print(Tone::Reply, &reply),
            Err(error) => self.console.print(Tone::Error, &format!("{error:#}")),
        }
    }

    pub(super) fn run_due_commands(&mut self) -> Result<()> {
        while let Some(line) = self.console.take_due(self.stage.now()) {
            self.run_line(&line);
        }
        self.set_console_timer()
    }

    /// Sets it from the console as it is, in place of one that a save or a seek has left.
    pub(super) fn set_console_timer(&mut self) -> Result<()> {
        self.stage.call(Call::CancelAll(self.prompt))?;
        if let Some(time) = self.console.next_time() {
            let timer = Call::SetTimer(self.prompt, time, Shell::Command);
            self.stage.call(timer)?;
        }
        Ok(())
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
                let answer = format!("sent {event} to entity {number}");
                self.unconfirmed.push(answer);
                String::new()
            }
            Command::Help => HELP.to_owned(),
        })
    }
}
