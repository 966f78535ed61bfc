//! The demo of hecs-desk: a shell that runs any [`scene`] in a window or headless, and the [`scenes`].

mod cli;
mod console;
mod headless;
pub mod paint;
mod platform;
mod registry;
pub mod scene;
pub mod scenes;
mod session;
mod visualizer;
mod window;

use std::process::ExitCode;

use anyhow::Result;
pub use egui_macroquad::egui;

use crate::cli::{Options, Usage};
use crate::session::Summary;

/// Runs the demo with the options on the command line, or in the page's address.
pub fn run() -> ExitCode {
    ExitCode::from(match platform::read_options() {
        Ok(options) => start(options).unwrap_or_else(|error| conclude(Err(error), false)),
        Err(status) => status,
    })
}

/// The names of all scenes.
pub fn scene_names() -> impl Iterator<Item = &'static str> {
    scenes::SCENES.iter().map(|scene| scene.name)
}

fn start(options: Options) -> Result<u8> {
    options.check_outputs()?;
    let scene = registry::choose(&options)?;
    if options.headless {
        return Ok(conclude((scene.headless)(&options), options.json));
    }
    window::open((scene.stage)(&options)?, options);
    Ok(0)
}

/// Prints how a run ended, and returns the exit status.
fn conclude(outcome: Result<Summary>, json: bool) -> u8 {
    let printed = outcome.and_then(|summary| {
        let text = if json {
            summary.to_json()
        } else {
            summary.to_string()
        };
        Ok(platform::print(text)?)
    });
    let Err(error) = printed else { return 0 };
    platform::warn(format_args!("error: {error:#}"));
    if error.is::<Usage>() { 2 } else { 1 }
}
