mod drawing;
mod hosted;
mod lost_time;
mod round;

use std::{fmt, time::Duration};

use hecs::{Entity, World};

use self::round::{Round, Stage};
use super::clock::Wall;
use super::driver::Direct;
use super::frames::Frames;
use super::load::Shedder;
use super::pace::Pace;
use super::sender::Inbox;
use super::status::Window;
use super::wall_timers::WallTable;
use super::{Clock, Driver, Load, Sender, Status};
use crate::monitor::{Monitor, Phase};
use crate::{Event, Fired, Scheduler, Time};

/// Keeps a `Sim` in step with the wall clock, and decides when to draw.
/// [`Sim::runner_mut`](crate::Sim::runner_mut) gives it.
pub struct Runner<E: Event> {
    wall: Wall,
    pace: Pace,
    inbox: Inbox<E>,
    wall_timers: WallTable<E>,
    frames: Option<Frames<E>>,
    shedder: Option<Shedder<E>>,
    monitor: Option<Monitor<E>>,
    stage: Stage,
    round: Round,
    window: Window,
    status: Status,
    /// The scheduler's clock as the last step left it.
    left_at: Time,
    animating: bool,
    /// The last frame is out of date.
    changed: bool,
    needs_drawing: bool,
    /// Whether it is an error if the entity for frames has gone.
    needs_screen: bool,
    has_clock: bool,
    /// The last step without real time gave no event.
    ran_dry: bool,
    /// The world was rewound, and the handles kept here have yet to be checked against it.
    has_old_handles: bool,
}

impl<E: Event> Runner<E> {
    /// A runner on the system's clock, with no frames. In a browser, use
    /// [`with_clock`](Self::with_clock).
    #[cfg(not(target_family = "wasm"))]
    #[doc(hidden)]
    pub fn new() -> Self {
        Self::with_clock(super::system_clock::SystemClock::new())
    }

    /// A runner on a clock of your own, with no frames. Time starts at the first step.
    #[doc(hidden)]
    pub fn with_clock(clock: impl Clock) -> Self {
        Self {
            wall: Wall::new(clock),
            pace: Pace::new(),
            inbox: Inbox::new(),
            wall_timers: WallTable::new(),
            frames: None,
            shedder: None,
            monitor: None,
            stage: Stage::Starting,
            round: Round::default(),
            window: Window::default(),
            status: Status::default(),
            left_at: Time::ZERO,
            animating: true,
            changed: true,
            needs_drawing: true,
            needs_screen: true,
            has_clock: true,
            ran_dry: false,
            has_old_handles: false,
        }
    }

    /// The next event, once its time has come. Sleeps until then, or until an input arrives. With
    /// nothing pending it waits for input.
    ///
    /// Returns `None` once stopped. With no frames and a [`Clock`] that cannot sleep, it also
    /// returns `None` each time it has caught up, so that you can call it from another loop.
    ///
    /// # Errors
    ///
    /// [`Stalled`](crate::Error::Stalled), after which you may call again, and
    /// [`NoSuchEntity`](crate::Error::NoSuchEntity) if the entity for frames has gone.
    #[doc(hidden)]
    pub fn step(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Option<Fired<E>>, crate::Error> {
        self.step_with(&mut Direct, world, scheduler)
    }

    /// [`step`](Self::step) through a [`Driver`], such as a recorder.
    ///
    /// # Errors
    ///
    /// Those of `step`, and the driver's.
    #[doc(hidden)]
    pub fn step_with<D: Driver<E> + ?Sized>(
        &mut self,
        driver: &mut D,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Option<Fired<E>>, D::Error> {
        if scheduler.now() != self.left_at {
            self.follow_jump(scheduler.now());
        }
        let result = self.run(driver, world, scheduler);
        self.left_at = scheduler.now();
        result
    }

    /// Ends the loop: every later step returns `None`, and senders are refused. To fire the inputs
    /// that are still queued first, use [`Sender::stop`].
    #[doc(hidden)]
    pub fn stop(&mut self) {
        self.inbox.close();
        self.stage = Stage::Stopped;
    }

    /// Whether the loop has ended.
    pub fn is_stopped(&self) -> bool {
        matches!(self.stage, Stage::Stopped)
    }

    /// Opens a queue that holds `capacity` inputs (at least one). Each call opens another, so that
    /// a flood from the network need not crowd out the keyboard.
    #[doc(hidden)]
    pub fn sender(&mut self, capacity: usize) -> Sender<E> {
        self.inbox.sender(capacity, self.wall.clock.waker())
    }

    /// Simulated seconds a wall second, as asked for. [`Status::speed`] is what is achieved.
    #[doc(hidden)]
    pub fn speed(&self) -> f64 {
        self.pace.asked_speed
    }

    /// Sets the speed from now on. At 0 simulated time stands still, while frames and input go on.
    ///
    /// # Errors
    ///
    /// [`InvalidRate`](crate::Error::InvalidRate) if it is negative, NaN or infinite.
    #[doc(hidden)]
    pub fn set_speed(&mut self, speed: f64) -> Result<(), crate::Error> {
        let wall = self.pace_reading();
        self.pace.set_speed(wall, self.left_at, speed)
    }

    /// The clock is not read before the first step, since its first reading starts the run.
    fn pace_reading(&mut self) -> Duration {
        match self.stage {
            Stage::Starting => Duration::ZERO,
            _ => self.wall.now(),
        }
    }

    /// Sends `entity` a [`Load`] when giving up frames is not enough, and again as the load
    /// changes. It is an input like any other, so a recording holds it.
    ///
    /// ```
    /// use hecs_desk::{prelude::*, realtime::Load};
    ///
    /// #[derive(Clone, Event)]
    /// enum Game { Load(Load) }
    ///
    /// let mut sim = Sim::<Game>::new();
    /// sim.spawn((Sampling::fixed(60.0)?.sheddable(4),)); // down to 15 Hz
    /// let director = sim.spawn(()).entity();
    /// sim.real_time_headless();
    /// sim.runner_mut().shed_load(director, Game::Load);
    /// # sim.stop();
    ///
    /// while let Some(fired) = sim.step()? {
    ///     match fired.event {
    ///         Game::Load(load) => load.apply(sim.world_mut()),
    ///     }
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    pub fn shed_load(&mut self, entity: Entity, event: fn(Load) -> E) {
        self.shedder = Some(Shedder::new(entity, event));
    }

    /// How the run is keeping up.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Swaps the [monitor](crate::Sim::set_monitor) for another, or with `None` takes it away. Returns
    /// the last one.
    pub fn set_monitor(&mut self, monitor: Option<Monitor<E>>) -> Option<Monitor<E>> {
        std::mem::replace(&mut self.monitor, monitor)
    }

    /// The monitor, if one was set.
    #[doc(hidden)]
    pub fn monitor(&self) -> Option<&Monitor<E>> {
        self.monitor.as_ref()
    }

    /// The monitor, to tell it of events that you step by hand.
    #[doc(hidden)]
    pub fn monitor_mut(&mut self) -> Option<&mut Monitor<E>> {
        self.monitor.as_mut()
    }

    fn enter(&mut self, phase: Phase, now: Duration) {
        if let Some(monitor) = &mut self.monitor {
            monitor.enter(phase, now);
        }
    }
}

#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
impl<E: Event> Default for Runner<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Event> fmt::Debug for Runner<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner")
            .field("speed", &self.speed())
            .field("frame_rate", &self.frame_rate())
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}
