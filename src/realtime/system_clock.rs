use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use super::Clock;

pub(super) struct SystemClock {
    started: Instant,
    alarm: Arc<Alarm>,
}

impl SystemClock {
    pub(super) fn new() -> Self {
        Self {
            started: Instant::now(),
            alarm: Arc::default(),
        }
    }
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
