//! The demo of hecs-desk: a shell that runs any [`scene`] in a window or headless, and the [`scenes`].

// Invariants:
//
// - A model keeps all its state in the world. A view changes it only through the `Sim`'s input.
// - Of the shell, only `any_sim/scene_sim.rs` is compiled for each scene. The rest reaches the `Sim`
//   through `dyn AnySim`.
// - A module imports only those before it: `platform, paint, theme, console, scene, cli, any_sim,
//   visualizer, scenes, run, headless, window`.
// - The released saves, in binary format 1, number the variants of a scene's events, so a new one
//   goes last.
// - The tutorial's listings equal the files in `demo/examples/tutorial/`, and a test holds them to
//   that.

// Parts of the shell serve only the other scenes.
#![cfg_attr(not(feature = "all-scenes"), allow(dead_code, unused_imports))]

mod any_sim;
mod cli;
mod console;
mod headless;
pub mod paint;
mod platform;
mod run;
pub mod scene;
pub mod scenes;
mod theme;
mod visualizer;
mod window;

use std::process::ExitCode;

use anyhow::Result;
pub use egui_macroquad::egui;

use crate::cli::Options;
use crate::run::conclude;
use crate::scenes::SCENES;

/// Runs the demo with the options on the command line, or in the page's address.
pub fn run() -> ExitCode {
    let scenes: Vec<_> = SCENES.iter().map(|it| (it.name, it.caption)).collect();
    ExitCode::from(match Options::read(&scenes) {
        Ok(options) => start(options).unwrap_or_else(|error| conclude(Err(error), false)),
        Err(status) => status,
    })
}

/// The names of all scenes.
pub fn scene_names() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|scene| scene.name)
}

fn start(options: Options) -> Result<u8> {
    options.check_outputs()?;
    if options.headless {
        options.note.iter().for_each(platform::warn);
        return Ok(conclude(headless::run(&options), options.json));
    }
    window::open(options)?;
    Ok(0)
}
