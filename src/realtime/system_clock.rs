use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant, SystemTime};

use super::WallClock;

/// The date may gain this much on `Instant` between two looks by being corrected.
const DRIFT: Duration = Duration::from_secs(1);

pub(super) struct SystemClock {
    started: Instant,
    /// Both clocks at the last look for a suspend.
    compared: (Instant, SystemTime),
    alarm: Arc<Alarm>,
}

impl SystemClock {
    pub(super) fn new() -> Self {
        Self {
            started: Instant::now(),
            compared: (Instant::now(), SystemTime::now()),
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

impl WallClock for SystemClock {
    fn now(&mut self) -> Duration {
        self.started.elapsed()
    }

    /// `Instant` stands still during a suspend on Linux and macOS, but the date goes on. The date can
    /// also be set, so it has no part in `now`, on which wall timers count.
    fn missed(&mut self) -> Duration {
        let now = (Instant::now(), SystemTime::now());
        let (instant, date) = std::mem::replace(&mut self.compared, now);
        let by_date = now.1.duration_since(date).unwrap_or_default();
        let gained = by_date.saturating_sub(now.0 - instant);
        if gained > DRIFT {
            gained
        } else {
            Duration::ZERO
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_that_has_gained_is_one_suspend_and_one_that_went_back_is_none() {
        let (mut clock, hour) = (SystemClock::new(), Duration::from_secs(3600));
        clock.compared.1 -= hour;
        assert!(clock.missed().abs_diff(hour) < DRIFT);
        assert_eq!(clock.missed(), Duration::ZERO);
        clock.compared.1 += hour;
        assert_eq!(clock.missed(), Duration::ZERO);
    }
}
