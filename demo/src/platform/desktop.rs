//! A program with a command line, standard streams and threads that sleep.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use hecs_desk::{Event, Sim};
use serde::{Serialize, de::DeserializeOwned};

use crate::egui::Key;

pub(crate) const CONSOLE_KEY: Key = Key::Backtick;

/// Points to scroll for one of egui's lines. On Linux a notch of the wheel arrives as a ninetieth of one.
pub(crate) const SCROLL_SPEED: f32 = if cfg!(target_os = "linux") {
    40.0 * 90.0
} else {
    40.0
};

/// There is no page, so the options are on the command line.
pub(crate) fn address_parameters() -> Option<Vec<String>> {
    None
}

pub(crate) fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// Prints an error or a note.
pub(crate) fn warn(text: impl Display) {
    eprintln!("{text}");
}

pub(crate) fn save<E: Event + Serialize + DeserializeOwned>(
    sim: &mut Sim<E>,
    path: &Path,
) -> Result<()> {
    Ok(sim.save(path)?)
}

pub(crate) fn load<E: Event + Serialize + DeserializeOwned>(
    sim: &mut Sim<E>,
    path: &Path,
) -> Result<()> {
    Ok(sim.load(path)?)
}

/// Wall time since a fixed start.
pub(crate) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

pub(crate) fn sleep(duration: Duration) {
    std::thread::sleep(duration);
}

/// Shows a line of progress for as long as the result lives, which takes the share that is done.
/// It is hidden unless standard error is a terminal.
pub(crate) fn progress(name: &'static str) -> impl FnMut(f64) {
    let mut line = io::stderr().is_terminal().then(|| ProgressLine(0));
    let started = Instant::now();
    move |share: f64| {
        let percent = (100.0 * share) as u8;
        if let Some(line) = line.as_mut().filter(|line| percent > line.0) {
            line.0 = percent;
            let left = started.elapsed().as_secs_f64() * (1.0 - share) / share;
            let text = format!("{name} {percent:>3}%  {left:.0} s left");
            _ = write!(io::stderr(), "\r{text:40}");
        }
    }
}

/// The percentage on screen. Dropping it wipes the line.
struct ProgressLine(u8);

impl Drop for ProgressLine {
    fn drop(&mut self) {
        _ = write!(io::stderr(), "\r{:40}\r", "");
    }
}

/// On macOS the window's loop never returns, so the program has to end from inside it.
pub(crate) fn exit(status: u8) {
    std::process::exit(status.into());
}
