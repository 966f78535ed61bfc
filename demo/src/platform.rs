//! All that differs between a desktop and a browser: the clock, sleep, files and the end of the program.

use std::time::Duration;

use hecs_desk::Event;
use hecs_desk::realtime::Runner;

/// Whether this is the browser, which has no files, cannot sleep and paces the frames itself.
pub(crate) const IS_BROWSER: bool = cfg!(target_family = "wasm");

/// Points to scroll for one of egui's lines. On Linux a notch of the wheel arrives as a ninetieth of one.
pub(crate) const SCROLL_SPEED: f32 = if cfg!(target_os = "linux") {
    40.0 * 90.0
} else {
    40.0
};

#[cfg(target_family = "wasm")]
pub(crate) use browser::*;
#[cfg(not(target_family = "wasm"))]
pub(crate) use desktop::*;

#[cfg(not(target_family = "wasm"))]
mod desktop {
    use std::sync::LazyLock;
    use std::time::Instant;

    use super::{Duration, Event, Runner};

    /// Wall time since a fixed start.
    pub(crate) fn now() -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    pub(crate) fn sleep(duration: Duration) {
        std::thread::sleep(duration);
    }

    pub(crate) fn runner<E: Event>() -> Runner<E> {
        Runner::new()
    }

    /// On macOS the window's loop never returns, so the program has to end from inside it.
    pub(crate) fn exit(status: u8) {
        std::process::exit(status.into());
    }
}

#[cfg(target_family = "wasm")]
mod browser {
    use super::{Duration, Event, Runner};

    pub(crate) fn now() -> Duration {
        Duration::from_secs_f64(macroquad::miniquad::date::now())
    }

    pub(crate) fn sleep(duration: Duration) {
        let until = now() + duration;
        while now() < until {}
    }

    pub(crate) fn runner<E: Event>() -> Runner<E> {
        Runner::with_clock(now)
    }

    pub(crate) fn exit(_status: u8) {}
}
