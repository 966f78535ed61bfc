//! A `Sim` and the outside world: the wall clock, frames, input and the pause.

use hecs::Entity;

use super::Sim;
use super::control::Pause;
use crate::monitor::Monitor;
use crate::realtime::{Clock, FrameRate, Runner, Sender, WallTimers};
use crate::{Error, Event, Span};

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
        self.runner_mut().set_frames(screen, frame, rate)?;
        self.real_time_headless();
        Ok(())
    }

    /// Runs against the wall clock with no frames, as a server does. A step sleeps until the next
    /// event or input. On a [clock](Self::set_clock) that cannot sleep, it returns `None` each time
    /// it has caught up, so that you can call it from another loop.
    pub fn real_time_headless(&mut self) {
        self.paced = true;
        self.scheduler.hosting().attention = true;
    }

    /// Sets the wall clock, in place of the system's: a [`SecondsClock`](crate::realtime::SecondsClock)
    /// for a browser, or a [`ManualClock`](crate::realtime::ManualClock) for a test.
    ///
    /// A browser has no other, so there a step in real time fails until one is set.
    pub fn set_clock(&mut self, clock: impl Clock) {
        self.runner.set_clock(clock);
    }

    /// What keeps real time. It tells how the run is [keeping up](Runner::status).
    pub fn runner(&self) -> &Runner<E> {
        &self.runner
    }

    /// The runner, to change the frame rate, to say when nothing moves, or to shed load.
    pub fn runner_mut(&mut self) -> &mut Runner<E> {
        self.scheduler.hosting().attention = true;
        &mut self.runner
    }

    /// Gives the game an event from outside, such as a click that a frame's handler has read.
    ///
    /// The next step sends it to `target` as a message with no source, even while paused. It is
    /// recorded if a recording runs. It is dropped, and
    /// [counted](crate::realtime::Status::undelivered), if `target` has gone by then, or if it is a
    /// world event and a replay is running. A world event waits for the end of a
    /// [fast-forward](Self::fast_forward).
    pub fn input(&mut self, target: Entity, event: impl Into<E>) {
        self.make_up_lost_time();
        if let Some(event) = self.control.keep_for_arrival(target, event.into()) {
            self.control.inputs.push_back((target, event));
        }
        self.scheduler.hosting().attention = true;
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
        #[cfg(feature = "save")]
        let replaying = self.is_replaying();
        #[cfg(not(feature = "save"))]
        let replaying = false;
        self.scheduler.hosting().attention = true;
        self.runner.on_wall(&self.world, entity, replaying)
    }

    /// Has the next steps return the world's events for `span` without waiting, as for the time that a
    /// player was away. Real time then goes on from there.
    ///
    /// Input for the world that is given meanwhile, also by a sender or a wall timer, counts on
    /// arrival. Frames and system events go on, so a long one can show its
    /// [progress](Self::fast_forward_progress).
    ///
    /// | With | It |
    /// | --- | --- |
    /// | a second call | grows by that span |
    /// | any speed, even 0, or a step's limit | goes on |
    /// | a pause | waits for `resume`, or for an input for the world, which lets it arrive |
    /// | a load, a rollback or a seek | ends, and the input that waited is dropped |
    /// | a save or a recording | is not stored, nor is the input that waits. That is recorded on arrival. |
    ///
    /// ```
    /// # #[cfg(not(feature = "derive"))] fn main() {}
    /// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
    /// use hecs_desk::prelude::*;
    ///
    /// #[derive(Clone, PartialEq, Event)]
    /// enum Game { Fish, Click }
    ///
    /// let mut sim = Sim::<Game>::new();
    /// let (player, period) = (sim.spawn(()).entity(), Span::from_secs(3));
    /// sim.on(player)?.set_every(period, period, Game::Fish)?;
    /// sim.real_time_headless();
    ///
    /// sim.fast_forward(Span::from_secs(3600));
    /// sim.input(player, Game::Click);
    /// let mut fish = 0;
    /// while sim.step()?.is_some_and(|fired| fired.event == Game::Fish) {
    ///     fish += 1;
    /// }
    /// assert_eq!(fish, 1200);
    /// # Ok(()) }
    /// ```
    pub fn fast_forward(&mut self, span: impl Into<Span>) {
        self.make_up_lost_time();
        let now = self.now();
        self.control.forward_from(now).add_asked(now, span.into());
        self.scheduler.hosting().attention = true;
    }

    /// How far a [fast-forward](Self::fast_forward) has come, from 0 to 1. `None` if there is none on
    /// its way.
    pub fn fast_forward_progress(&self) -> Option<f64> {
        Some(self.control.forward.as_ref()?.progress(self.now()))
    }

    /// Stops the world after the event in hand, even in the middle of an instant. Frames and input go
    /// on, and an input lets its instant run to the end.
    pub fn pause(&mut self) {
        self.set_pause(Pause::On);
    }

    /// Ends a pause.
    pub fn resume(&mut self) {
        self.set_pause(Pause::Off);
    }

    /// Whether the game is paused.
    pub fn is_paused(&self) -> bool {
        self.control.pause != Pause::Off
    }

    /// Pauses after one more world event, however far off. That may be a layer's event.
    pub fn single_step(&mut self) {
        self.set_pause(match self.control.pause {
            Pause::After(steps) => Pause::After(steps.saturating_add(1)),
            _ => Pause::After(1),
        });
    }

    /// Simulated seconds a wall second, in real time. A pause does not change it.
    /// [`Status::speed`](crate::realtime::Status::speed) is what is achieved.
    pub fn speed(&self) -> f64 {
        self.runner.speed()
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
        self.make_up_lost_time();
        let (now, old) = (self.now(), self.speed());
        self.runner.set_speed(speed)?;
        if let Some(forward) = &mut self.control.forward {
            forward.follow_speed(now, old, speed);
        }
        Ok(())
    }

    /// Ends the loop: every later step returns `None`, and senders are refused. To fire the inputs
    /// that are still queued first, use [`Sender::stop`].
    pub fn stop(&mut self) {
        self.runner_mut().stop();
    }

    /// Keeps a monitor informed of every event and frame.
    pub fn set_monitor(&mut self, monitor: Monitor<E>) {
        self.runner_mut().set_monitor(Some(monitor));
    }

    /// The monitor, if one was set.
    pub fn monitor(&self) -> Option<&Monitor<E>> {
        self.runner.monitor()
    }

    /// After a rewind, lets go of what was addressed to entities that the world now lacks. A seek may
    /// spawn them again on its way, so that waits for its arrival.
    #[inline]
    pub(super) fn drop_old_handles(&mut self) {
        if self.runner.has_old_handles() && !self.control.is_seeking() {
            self.runner.drop_old_handles(&self.world);
            let dropped = self.control.drop_gone(&self.world);
            self.runner.count_undelivered(dropped);
        }
    }

    /// A call that is the first after a suspend must not reach back to before it.
    fn make_up_lost_time(&mut self) {
        (self.runner).make_up_now(&mut self.control, self.scheduler.now());
    }

    fn set_pause(&mut self, pause: Pause) {
        self.make_up_lost_time();
        self.control.pause = pause;
        let held = self.control.holds_clock();
        self.runner_mut().hold(held);
    }
}
