mod drawing;
mod lost_time;
mod pacing;
mod round;

use std::{fmt, time::Duration};

use hecs::Entity;

use self::round::{Round, Stage};
use super::clock::Wall;
use super::frames::Frames;
use super::load::Shedder;
use super::pace::Pace;
use super::sender::Inbox;
use super::status::Window;
use super::wall_timers::WallTable;
use super::{Load, Sender, Status, WallClock, WallTimers};
use crate::monitor::{Monitor, Phase};
use crate::{Error, Event, Sim, Time};

/// Keeps a `Sim` in step with the wall clock, and decides when to draw.
/// [`Sim::runner_mut`](crate::Sim::runner_mut) gives it.
pub struct Runner<E: Event> {
    /// Events wait for the wall clock. Otherwise it only brings input and feeds the monitor.
    pub(super) is_paced: bool,
    wall: Wall,
    pace: Pace,
    pub(super) inbox: Inbox<E>,
    pub(super) wall_timers: WallTable<E>,
    frames: Option<Frames<E>>,
    shedder: Option<Shedder<E>>,
    pub(super) monitor: Option<Monitor<E>>,
    stage: Stage,
    round: Round,
    window: Window,
    status: Status,
    animating: bool,
    /// The last frame is out of date.
    changed: bool,
    needs_drawing: bool,
    has_clock: bool,
    /// Without real time: the instant at which input was last taken, until a step finds nothing.
    collected_at: Option<Time>,
    /// Without real time: this step has found nothing once already.
    is_retrying: bool,
}

impl<E: Event> Runner<E> {
    pub(super) fn new(sim: &Sim<E>) -> Self {
        #[cfg(not(target_family = "wasm"))]
        let clock = super::system_clock::SystemClock::new();
        #[cfg(target_family = "wasm")]
        let clock = || Duration::ZERO;
        let mut inbox = Inbox::new();
        if sim.control.is_stopped {
            inbox.close();
        }
        Self {
            is_paced: false,
            wall: Wall::new(clock),
            pace: Pace::new(),
            inbox,
            wall_timers: WallTable::new(),
            frames: None,
            shedder: None,
            monitor: None,
            stage: Stage::Starting,
            round: Round::default(),
            window: Window::default(),
            status: Status {
                undelivered: sim.control.undelivered,
                ..Status::default()
            },
            animating: true,
            changed: true,
            needs_drawing: true,
            has_clock: cfg!(not(target_family = "wasm")),
            collected_at: None,
            is_retrying: false,
        }
    }

    pub(super) fn set_clock(&mut self, clock: impl WallClock) {
        self.inbox.set_waker(clock.waker());
        self.wall.replace(clock);
        self.has_clock = true;
        if !self.wall_timers.is_empty() {
            // They count on the new clock from its first reading.
            self.wall.now();
        }
    }

    pub(super) fn check_clock(&self) -> Result<(), Error> {
        self.has_clock.then_some(()).ok_or(Error::NotSetUp {
            call: "sim.set_clock(..)",
        })
    }

    pub(super) fn on_wall(&mut self, entity: Entity, replaying: bool) -> WallTimers<'_, E> {
        WallTimers {
            now: self.wall.now(),
            table: &mut self.wall_timers,
            entity,
            replaying,
        }
    }

    pub(super) fn sender(&mut self, capacity: usize) -> Sender<E> {
        self.inbox.sender(capacity, self.wall.clock.waker())
    }

    pub(super) fn speed(&self) -> f64 {
        self.pace.asked_speed
    }

    pub(super) fn set_speed(&mut self, now: Time, speed: f64) -> Result<(), Error> {
        let wall = self.pace_reading();
        self.pace.set_speed(wall, now, speed)
    }

    /// While it is held, no simulated time is owed for the wall time that passes.
    fn hold(&mut self, now: Time, held: bool) {
        if held != self.pace.is_held() {
            let wall = self.pace_reading();
            self.pace.hold(wall, now, held);
            self.changed = true;
        }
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

    fn enter(&mut self, phase: Phase, now: Duration) {
        if let Some(monitor) = &mut self.monitor {
            monitor.enter(phase, now);
        }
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
