//! A module in the page of `demo/web`, which shows what is logged here.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hecs_desk::realtime::{SecondsClock, WallClock};
use hecs_desk::{Event, Sim, save::Format};
use macroquad::logging;
use serde::{Serialize, de::DeserializeOwned};

use crate::egui::Key;

/// miniquad loses the backtick in a browser, so the page sends this key in its place.
pub(crate) const CONSOLE_KEY: Key = Key::Insert;

/// Points to scroll for one of egui's lines. A notch of the wheel arrives as over three.
pub(crate) const SCROLL_SPEED: f32 = 12.0;

/// The parameters of the query string. It is the program's first call, so from here on a panic shows on
/// the page.
pub(crate) fn address_parameters() -> Option<Vec<String>> {
    std::panic::set_hook(Box::new(|panic| warn(format_args!("error: {panic}"))));
    let parameters = quad_url::get_program_parameters();
    Some(parameters.into_iter().skip(1).collect())
}

pub(crate) fn print(text: impl Display) -> io::Result<()> {
    logging::info!("{}", without_nul(text));
    Ok(())
}

/// Prints an error or a note.
pub(crate) fn warn(text: impl Display) {
    logging::warn!("{}", without_nul(text));
}

/// The log passes C strings, and panics at a NUL.
fn without_nul(text: impl Display) -> String {
    text.to_string().replace('\0', "\u{fffd}")
}

thread_local! {
    /// The saves that the browser refused to store.
    static UNSTORED: RefCell<BTreeMap<String, String>> = RefCell::default();
}

fn storage_key(path: &Path) -> String {
    format!("hecs-desk/{}", path.display())
}

/// To the browser's local storage, which holds only text.
pub(crate) fn save<E: Event + Serialize + DeserializeOwned>(
    sim: &mut Sim<E>,
    path: &Path,
) -> Result<()> {
    let (key, text) = (
        storage_key(path),
        BASE64_STANDARD.encode(sim.save_to_bytes(Format::Binary)?),
    );
    quad_storage_sys::set(&key, &text);
    let is_stored = quad_storage_sys::get(&key).as_ref() == Some(&text);
    UNSTORED.with_borrow_mut(|unstored| match is_stored {
        true => unstored.remove(&key),
        false => unstored.insert(key, text),
    });
    ensure!(
        is_stored,
        "the browser's storage is full or off, so this save lasts only until a reload"
    );
    Ok(())
}

pub(crate) fn load<E: Event + Serialize + DeserializeOwned>(
    sim: &mut Sim<E>,
    path: &Path,
) -> Result<()> {
    let key = storage_key(path);
    let text = UNSTORED.with_borrow(|unstored| unstored.get(&key).cloned());
    let text =
        (text.or_else(|| quad_storage_sys::get(&key))).context("nothing has been saved yet")?;
    let bytes = BASE64_STANDARD
        .decode(text)
        .context("the stored save is damaged")?;
    Ok(sim.load_bytes(&bytes)?)
}

/// Wall time since a fixed start. The browser gives the date, which the user may set back.
pub(crate) fn now() -> Duration {
    type Date = SecondsClock<fn() -> f64>;
    thread_local! {
        static CLOCK: RefCell<Date> = RefCell::new(Date::new(macroquad::miniquad::date::now));
    }
    CLOCK.with_borrow_mut(WallClock::now)
}

pub(crate) fn sleep(duration: Duration) {
    let until = now() + duration;
    while now() < until {}
}

/// A page cannot repaint during a headless run, so it shows no progress.
pub(crate) fn progress(_name: &'static str) -> impl FnMut(f64) {
    |_: f64| {}
}

/// Tells the page to stop calling.
pub(crate) fn exit(_status: u8) {
    logging::debug!("exit");
}
