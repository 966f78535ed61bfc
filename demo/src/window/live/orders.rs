//! Stepping, seeking, saving and loading, as the keys and buttons ask.

use anyhow::{Context, Result};
use hecs_desk::Time;

use super::{Live, new_monitor};
use crate::console::Tone;
use crate::platform;
use crate::scene::{Model, View};
use crate::window::stage::Order;

impl<V: View> Live<V> {
    pub(super) fn carry_out(&mut self, order: Order) -> Result<()> {
        let session = &mut self.session;
        match order {
            Order::SetPace(pace) => session.pace = pace,
            Order::StepOne => {
                let steps = session.tape.steps + 1;
                self.hold(steps);
            }
            Order::Seek(time) => self.seek(time)?,
            Order::TakeOver => {
                session.tape.recording.go_live();
                session.tape.held = false;
            }
            Order::QuickSave => self.quick_save()?,
            Order::QuickLoad => self.quick_load()?,
            Order::SwitchLoop(to) => session.choose_loop(to)?,
            Order::Command(line) => session.submit(session.scheduler.now(), line)?,
            Order::Send(message) => {
                let message = message
                    .downcast()
                    .ok()
                    .context("the message is another scene's")?;
                session.send(*message)?;
            }
            Order::LookAt(_) | Order::Restart(_) | Order::Open(_) | Order::Quit => {}
        }
        Ok(())
    }

    fn seek(&mut self, time: Time) -> Result<()> {
        // The old monitor knows of visits that are now in the future.
        let mut monitor = new_monitor();
        let sought = self
            .session
            .seek(time, |fired| monitor.event(fired, platform::now()));
        self.runner.set_monitor(Some(monitor));
        self.braking = false;
        sought
    }

    fn quick_save(&mut self) -> Result<()> {
        let session = &mut self.session;
        let mut text = format!("saved at {:.2} s", session.scheduler.now().as_secs_f64());
        if platform::IS_BROWSER {
            self.slot = Some(
                session
                    .schema
                    .snapshot(&mut session.world, &session.scheduler)?,
            );
        } else {
            session.schema.save(
                quick_file::<V::Model>(),
                &mut session.world,
                &session.scheduler,
            )?;
            text = format!("{text} to {}", quick_file::<V::Model>());
        }
        session.print(Tone::Reply, &text)
    }

    fn quick_load(&mut self) -> Result<()> {
        let (world, scheduler) = if platform::IS_BROWSER {
            self.slot
                .as_ref()
                .context("nothing has been saved yet")?
                .restore()?
        } else {
            self.session
                .schema
                .load(quick_file::<V::Model>())
                .context("cannot load")?
        };
        let text = format!(
            "loaded the save from {:.2} s",
            scheduler.now().as_secs_f64()
        );
        self.session.replace(world, scheduler)?;
        self.follow_world()?;
        self.session.print(Tone::Reply, &text)
    }
}

fn quick_file<M: Model>() -> String {
    format!("{}.quicksave", M::NAME)
}
