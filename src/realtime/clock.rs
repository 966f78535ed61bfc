use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::Waker;
use std::time::Duration;

/// A wall clock, for [`Sim::set_clock`](crate::Sim::set_clock).
///
/// A [`SecondsClock`], or any `FnMut() -> Duration`, is a clock that cannot sleep, which is the kind
/// a browser has.
pub trait WallClock: Send + 'static {
    /// Wall time since any fixed start. A reading that goes back counts as no time passing.
    fn now(&mut self) -> Duration;

    /// For a clock that stands still while the machine is suspended: how long that has been since the
    /// last call. It is dropped or [made up](super::Runner::make_up_to), like a leap in the readings.
    fn missed(&mut self) -> Duration {
        Duration::ZERO
    }

    /// Whether [`sleep`](Self::sleep) works. If not, the runner hands control back where it would
    /// have slept: with the frame event if it has one, and otherwise with `None`.
    fn can_sleep(&self) -> bool {
        false
    }

    /// Waits for `duration`, or until the [`waker`](Self::waker) is woken. Returning early is fine.
    fn sleep(&mut self, duration: Duration) {
        let _ = duration;
    }

    /// What a [`Sender`](super::Sender) wakes to end the current sleep, or else the next one.
    fn waker(&self) -> Waker {
        Waker::noop().clone()
    }
}

impl<F: FnMut() -> Duration + Send + 'static> WallClock for F {
    fn now(&mut self) -> Duration {
        self()
    }
}

/// A clock that reads seconds from a function, such as macroquad's `get_time`. It cannot sleep.
///
/// Such a function may follow the system's date, and so go back or below zero. Only the steps
/// forward are counted.
///
/// ```
/// use hecs_desk::realtime::{WallClock, SecondsClock};
///
/// let mut readings = [5.0, 6.0, -3600.0, -3599.5].into_iter();
/// let mut clock = SecondsClock::new(move || readings.next().unwrap_or(f64::NAN));
/// assert_eq!([(); 5].map(|()| clock.now().as_secs_f64()), [0.0, 1.0, 1.0, 1.5, 1.5]);
/// ```
#[derive(Clone, Debug)]
pub struct SecondsClock<F> {
    read: F,
    last: Option<f64>,
    elapsed: Duration,
}

impl<F: FnMut() -> f64 + Send + 'static> SecondsClock<F> {
    /// A clock that is at zero when it is first read.
    pub fn new(read: F) -> Self {
        Self {
            read,
            last: None,
            elapsed: Duration::ZERO,
        }
    }
}

impl<F: FnMut() -> f64 + Send + 'static> WallClock for SecondsClock<F> {
    fn now(&mut self) -> Duration {
        let reading = (self.read)();
        if reading.is_finite() {
            let step = reading - self.last.replace(reading).unwrap_or(reading);
            let step = Duration::try_from_secs_f64(step).unwrap_or_default();
            self.elapsed = self.elapsed.saturating_add(step);
        }
        self.elapsed
    }
}

/// A clock that moves only when told to, or when slept on. Its clones share one time.
///
/// With it a real-time loop runs as fast as it can and the same way every time, for tests and for
/// rendering to a file. Sleeping takes no real time, so end the loop with an event of your own.
///
/// ```
/// use hecs_desk::{prelude::*, realtime::ManualClock};
///
/// #[derive(Clone, Event)]
/// enum Game { Dawn }
///
/// let mut sim = Sim::<Game>::new();
/// sim.spawn(()).set_after(Span::from_secs(600), Game::Dawn);
///
/// let clock = ManualClock::new();
/// sim.set_clock(clock.clone());
/// sim.real_time_headless();
/// sim.step()?;
/// assert_eq!(clock.elapsed().as_secs(), 600);
/// # Ok::<(), hecs_desk::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ManualClock {
    nanos: Arc<AtomicU64>,
}

impl ManualClock {
    /// A clock at zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves the clock on, as if work had taken this long.
    pub fn advance(&self, duration: Duration) {
        let nanos = u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX);
        let add = |now: u64| Some(now.saturating_add(nanos));
        // `add` never refuses, so this cannot fail.
        let _ = self.nanos.fetch_update(Relaxed, Relaxed, add);
    }

    /// The time it shows.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.nanos.load(Relaxed))
    }
}

impl WallClock for ManualClock {
    fn now(&mut self) -> Duration {
        self.elapsed()
    }

    fn can_sleep(&self) -> bool {
        true
    }

    fn sleep(&mut self, duration: Duration) {
        self.advance(duration);
    }
}

/// Any clock, made to start at zero and never go back.
pub(super) struct Wall {
    pub(super) clock: Box<dyn WallClock>,
    reading: Option<Duration>,
    elapsed: Duration,
}

impl Wall {
    pub(super) fn new(clock: impl WallClock) -> Self {
        Self {
            clock: Box::new(clock),
            reading: None,
            elapsed: Duration::ZERO,
        }
    }

    /// Goes on from the present reading with another clock.
    pub(super) fn replace(&mut self, clock: impl WallClock) {
        (self.clock, self.reading) = (Box::new(clock), None);
    }

    pub(super) fn now(&mut self) -> Duration {
        let reading = self.clock.now();
        let previous = self.reading.replace(reading).unwrap_or(reading);
        self.elapsed += reading.saturating_sub(previous);
        self.elapsed
    }
}
