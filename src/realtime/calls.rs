//! A `Sim`'s calls for the wall clock, frames, senders and the monitor.

use std::{any::Any, cell::OnceCell};

use hecs::Entity;

use super::{FrameRate, Runner, Sender, WallClock, WallTimers};
use crate::monitor::Monitor;
use crate::sim::Pacing;
use crate::{Error, Event, Sim};

impl<E: Event> Sim<E> {
    /// Runs against the wall clock, and has the system event `frame` fire on `screen` for each frame.
    /// Draw in its handler, and read the keys there. The time until the next step counts as drawing.
    ///
    /// The frame goes through the calendar, after the world's events of its instant, and schedules
    /// the next by itself. It is returned directly if that instant takes too long, or if `screen` has
    /// no [`Scheduled`](crate::Scheduled). Frames go on while paused, during a seek, and after a load,
    /// even of a world that has no `screen`, where their entity is [`Entity::DANGLING`].
    ///
    /// ```
    /// # #[cfg(not(feature = "derive"))] fn main() {}
    /// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
    /// use hecs_desk::prelude::*;
    ///
    /// #[derive(Clone, Event)]
    /// enum Game { Over, #[event(system)] Render }
    ///
    /// let mut sim = Sim::<Game>::new();
    /// sim.spawn(()).set_after(Span::from_millis(50), Game::Over);
    /// let screen = sim.spawn(()).entity();
    /// sim.real_time(screen, Game::Render, FrameRate::default())?;
    ///
    /// while let Some(fired) = sim.step()? {
    ///     match fired.event {
    ///         Game::Over => sim.stop(),
    ///         Game::Render => { /* draw `sim.world()` as of `fired.time` */ }
    ///     }
    /// }
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// If `frame` is a world event.
    pub fn real_time(
        &mut self,
        screen: Entity,
        frame: impl Into<E>,
        rate: FrameRate,
    ) -> Result<(), Error> {
        self.runner_mut().set_frames(screen, frame.into(), rate)?;
        self.real_time_headless();
        Ok(())
    }

    /// Runs against the wall clock with no frames, as a server does. A step sleeps until the next
    /// event or input. On a [clock](Self::set_clock) that cannot sleep, it returns `None` each time
    /// it has caught up, so that you can call it from another loop.
    pub fn real_time_headless(&mut self) {
        self.runner_mut().is_paced = true;
    }

    /// Sets the wall clock, in place of the system's: a [`SecondsClock`](crate::realtime::SecondsClock)
    /// for a browser, or a [`ManualClock`](crate::realtime::ManualClock) for a test.
    ///
    /// A browser has no other, so there a step in real time fails until one is set.
    pub fn set_clock(&mut self, clock: impl WallClock) {
        self.runner_mut().set_clock(clock);
    }

    /// What keeps real time. It tells how the run is [keeping up](Runner::status).
    pub fn runner(&self) -> &Runner<E> {
        let pacer = self.pacer.get_or_init(|| Box::new(Runner::new(self)));
        let pacer: &dyn Any = &**pacer;
        pacer.downcast_ref().expect("a runner is the only pacer")
    }

    /// The runner, to change the frame rate, to say when nothing moves, or to shed load.
    pub fn runner_mut(&mut self) -> &mut Runner<E> {
        self.runner();
        self.replan();
        runner_in(&mut self.pacer).expect("it was just made")
    }

    /// Opens a queue through which any thread can give [`input`](Self::input). It holds `capacity`
    /// events (at least one). Each call opens another, so that a flood from the network need not
    /// crowd out the keyboard.
    pub fn sender(&mut self, capacity: usize) -> Sender<E> {
        self.runner_mut().sender(capacity)
    }

    /// The entity's timers on the [wall clock](Self::set_clock), for menus and connections. A step in
    /// real time wakes for them, and any other step gives those that are due.
    ///
    /// ```
    /// # #[cfg(not(feature = "derive"))] fn main() {}
    /// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
    /// use hecs_desk::prelude::*;
    ///
    /// #[derive(Clone, Event)]
    /// enum Game { #[event(system)] HideHint }
    ///
    /// let mut sim = Sim::<Game>::new();
    /// let menu = sim.spawn(()).entity();
    /// sim.real_time_headless();
    /// sim.pause();
    /// sim.on_wall(menu)?.set_after(Span::from_millis(20), Game::HideHint);
    ///
    /// assert!(sim.step()?.is_some_and(|fired| fired.entity == menu));
    /// assert_eq!(sim.now(), Time::ZERO);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], or in a browser [`Error::NotSetUp`] until a clock is set.
    pub fn on_wall(&mut self, entity: Entity) -> Result<WallTimers<'_, E>, Error> {
        self.runner_mut().check_clock()?;
        self.world.entity(entity)?;
        let runner = runner_in(&mut self.pacer).expect("it was just made");
        runner.wall_timers.sweep(&self.world);
        Ok(runner.on_wall(entity, self.control.is_replaying()))
    }

    /// Simulated seconds a wall second, in real time. A pause does not change it.
    /// [`Status::speed`](crate::realtime::Status::speed) is what is achieved.
    pub fn speed(&self) -> f64 {
        self.runner().speed()
    }

    /// Sets the speed from now on. At 0 simulated time stands still, while frames and input go on.
    ///
    /// A lower speed counts from the event in hand, however far the frame was to go. A higher one
    /// counts from this moment on the wall clock.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidRate`] if it is negative, NaN or infinite.
    pub fn set_speed(&mut self, speed: f64) -> Result<(), Error> {
        self.read_clock();
        let (now, old) = (self.now(), self.speed());
        self.runner_mut().set_speed(now, speed)?;
        if let Some(forward) = &mut self.control.forward {
            forward.follow_speed(now, old, speed);
        }
        Ok(())
    }

    /// Ends the loop: every later step returns `None`, and senders are refused. To fire the inputs
    /// that are still queued first, use [`Sender::stop`].
    pub fn stop(&mut self) {
        self.control.is_stopped = true;
        self.replan();
        if let Some(runner) = runner_in(&mut self.pacer) {
            runner.inbox.close();
        }
    }

    /// Keeps a monitor informed of every event and frame.
    pub fn set_monitor(&mut self, monitor: Monitor<E>) {
        self.runner_mut().set_monitor(Some(monitor));
    }

    /// The monitor, if one was set.
    pub fn monitor(&self) -> Option<&Monitor<E>> {
        let pacer: &dyn Any = &**self.pacer.get()?;
        pacer.downcast_ref::<Runner<E>>()?.monitor.as_ref()
    }
}

/// A `Sim`'s runner, unless no call has needed one.
fn runner_in<E: Event>(pacer: &mut OnceCell<Box<dyn Pacing<E>>>) -> Option<&mut Runner<E>> {
    let pacer: &mut dyn Any = &mut **pacer.get_mut()?;
    pacer.downcast_mut()
}
