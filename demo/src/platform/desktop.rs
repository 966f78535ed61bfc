//! A program with a command line, standard streams and threads that sleep.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;
use hecs_desk::{Event, Sim};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::{Serialize, de::DeserializeOwned};

use crate::egui::Key;

pub(crate) const CONSOLE_KEY: Key = Key::Backtick;

/// Points to scroll for one of egui's lines. On Linux a notch of the wheel arrives as a ninetieth of one.
pub(crate) const SCROLL_SPEED: f32 = if cfg!(target_os = "linux") {
    40.0 * 90.0
} else {
    40.0
};

/// The options, with no note: a command line has nothing that may be passed over.
pub(crate) fn parse_arguments<P: Parser>() -> Result<(P, Option<String>), u8> {
    Ok((P::parse(), None))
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

/// Shows a bar for as long as the result lives, which takes the share that is done.
/// It is hidden unless standard error is a terminal.
pub(crate) fn progress(name: &'static str) -> Result<impl Fn(f64)> {
    const STEPS: u32 = 1_000;
    let style = ProgressStyle::with_template("{prefix} {bar:40} {percent:>3}%  {eta} left")?;
    let bar = ProgressBar::new(STEPS.into())
        .with_style(style)
        .with_prefix(name)
        .with_finish(ProgressFinish::AndClear);
    Ok(move |share: f64| bar.set_position((share * f64::from(STEPS)) as u64))
}

/// On macOS the window's loop never returns, so the program has to end from inside it.
pub(crate) fn exit(status: u8) {
    std::process::exit(status.into());
}
