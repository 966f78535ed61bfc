use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use super::{Clock, Runner};
use crate::Event;

impl<E: Event> Runner<E> {
    /// A runner on the system's clock, with no frames. In a browser, use
    /// [`with_clock`](Self::with_clock).
    #[doc(hidden)]
    pub fn new() -> Self {
        Self::with_clock(SystemClock {
            started: Instant::now(),
            alarm: Arc::default(),
        })
    }
}

#[doc(hidden)]
impl<E: Event> Default for Runner<E> {
    fn default() -> Self {
        Self::new()
    }
}

struct SystemClock {
    started: Instant,
    alarm: Arc<Alarm>,
}

/// Unlike a thread's park token, this follows the runner from one thread to another.
#[derive(Default)]
struct Alarm {
    rung: Mutex<bool>,
    bell: Condvar,
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        *self.rung.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.bell.notify_one();
    }
}

impl Clock for SystemClock {
    fn now(&mut self) -> Duration {
        self.started.elapsed()
    }

    fn can_sleep(&self) -> bool {
        true
    }

    fn sleep(&mut self, duration: Duration) {
        let Alarm { rung, bell } = &*self.alarm;
        let rung = rung.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut rung, _) = bell
            .wait_timeout_while(rung, duration, |rung| !*rung)
            .unwrap_or_else(PoisonError::into_inner);
        *rung = false;
    }

    fn waker(&self) -> Waker {
        self.alarm.clone().into()
    }
}
