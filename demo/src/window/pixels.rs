//! The screen's pixel ratio. macroquad draws the world in points by itself, and egui has to be told.

use std::time::Duration;

use macroquad::miniquad::window::{dpi_scale, schedule_update, screen_size, set_window_size};
use macroquad::window::next_frame;

use crate::platform;

/// The size of a new window, in points.
pub(super) const WINDOW: (u16, u16) = (1280, 800);

/// X11 takes the size of a new window as pixels, which are too few on a dense screen.
pub(super) async fn size_window() {
    let asked = (f32::from(WINDOW.0), f32::from(WINDOW.1));
    let ratio = dpi_scale();
    if platform::IS_BROWSER || ratio <= 1.0 || screen_size() != asked {
        return;
    }
    set_window_size((asked.0 * ratio) as u32, (asked.1 * ratio) as u32);
    // The panels take their sizes from the first frame. A window manager may refuse, so the wait is short.
    for _ in (0..10).take_while(|_| screen_size() == asked) {
        platform::sleep(Duration::from_millis(20));
        schedule_update();
        next_frame().await;
    }
}

/// Makes egui's points as large as macroquad's. It comes before each frame, since a window may be
/// moved to another screen.
pub(super) fn follow_ratio() {
    let ratio = dpi_scale();
    // egui's bindings pass on a change of the ratio during a pass, and never its first value.
    for _ in 0..2 {
        let mut agrees = true;
        egui_macroquad::cfg(|context| {
            agrees = context.pixels_per_point() == ratio;
            let known = context.native_pixels_per_point().unwrap_or(1.0);
            context.options_mut(|options| {
                options.zoom_factor = ratio / known;
                options.zoom_with_keyboard = false;
            });
        });
        if agrees {
            return;
        }
        // The bindings measure the window by the last pass's ratio, so an empty pass goes first.
        egui_macroquad::ui(|_| {});
        egui_macroquad::draw();
    }
}
