//! The window: macroquad presents each frame that the scene's calendar asks for.

mod bars;
mod callbacks;
mod desk;
mod keys;
mod legibility;
mod pacing;
mod pixels;
mod terminal;
mod viewport;

use std::path::Path;

use anyhow::{Context, Result};
use macroquad::conf::{Conf, UpdateTrigger};
use macroquad::miniquad::{self, conf::Platform};
use macroquad::prelude::{
    clear_background, get_screen_data, is_quit_requested, next_frame, prevent_quit,
};

use self::desk::Desk;
use crate::cli::Options;
use crate::console::Tone;
use crate::paint::{Painter, palette};
use crate::run::{Run, conclude};
use crate::{platform, theme};

pub(crate) fn open(options: Options) -> Result<()> {
    let mut run = desk::start(&options)?;
    if let Some(note) = &options.note {
        run.console.print(Tone::Reply, note);
    }
    if !cfg!(feature = "all-scenes") {
        let note = "For the other scenes, build without --no-default-features.";
        run.console.print(Tone::Reply, note);
    }
    // miniquad tells of a missing display only by a panic.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {
        eprintln!("error: cannot open a window: there is no display, or it has no OpenGL");
        eprintln!("To run without one, add --headless.");
        platform::exit(1);
    }));
    macroquad::Window::from_config(configuration(), async move {
        std::panic::set_hook(usual_hook);
        platform::exit(show(run, options).await);
    });
    Ok(())
}

async fn show(run: Run, options: Options) -> u8 {
    let has_results = options.has_results();
    if has_results {
        prevent_quit();
    }
    pixels::size_window().await;
    egui_macroquad::cfg(|context| {
        theme::apply(context);
        // Input carries no time, so egui would take a click that spans a slow frame for a long press.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    });
    let mut desk = Desk::new(run, options);
    loop {
        while !desk.run_to_frame() {
            next_frame().await;
        }
        pixels::follow_ratio();
        let [red, green, blue, alpha] = palette::BACKGROUND.to_array();
        clear_background(macroquad::color::Color::from_rgba(red, green, blue, alpha));
        egui_macroquad::ui(|context| desk.show(context));
        egui_macroquad::draw();
        if desk.is_done() || is_quit_requested() {
            break;
        }
        if !desk.end_frame() {
            miniquad::window::schedule_update();
        }
        next_frame().await;
    }
    if !has_results {
        return 0;
    }
    let Desk {
        mut run,
        options,
        legibility,
        ..
    } = desk;
    let pictured = options.screenshot.as_deref().map_or(Ok(()), screenshot);
    let mut report = pictured.and(run.finish(&options));
    if let (Ok(report), false) = (&mut report, legibility.faults.is_empty()) {
        report.add("illegible", Vec::from_iter(legibility.faults));
    }
    conclude(report, options.json)
}

fn configuration() -> Conf {
    let window = miniquad::conf::Conf {
        window_title: "hecs-desk".to_owned(),
        window_width: pixels::WINDOW.0.into(),
        window_height: pixels::WINDOW.1.into(),
        high_dpi: true,
        platform: Platform {
            // The calendar paces the frames, not the display.
            swap_interval: Some(0),
            // Unless another frame is asked for, the window waits for input at no cost.
            blocking_event_loop: !platform::IS_BROWSER,
            ..Platform::default()
        },
        ..Default::default()
    };
    let any_input = UpdateTrigger {
        key_down: true,
        mouse_down: true,
        mouse_up: true,
        mouse_motion: true,
        mouse_wheel: true,
        touch: true,
        specific_key: None,
    };
    Conf {
        miniquad_conf: window,
        update_on: Some(any_input),
        draw_call_vertex_capacity: Painter::VERTICES,
        draw_call_index_capacity: Painter::INDICES,
        ..Conf::default()
    }
}

fn screenshot(path: &Path) -> Result<()> {
    let screen = get_screen_data();
    let (width, height) = (u32::from(screen.width), u32::from(screen.height));
    let pixels = image::RgbaImage::from_raw(width, height, screen.bytes)
        .context("the screen cannot be read")?;
    let picture = image::DynamicImage::from(pixels).flipv().into_rgb8();
    let saved = picture.save_with_format(path, image::ImageFormat::Png);
    saved.with_context(|| format!("cannot write {}", path.display()))
}
