//! The colours that all scenes and panels share. `colour.gamma_multiply(0.3)` gives a translucent one.

use crate::egui::Color32;

/// Behind the world.
pub const BACKGROUND: Color32 = Color32::from_rgb(13, 16, 23);
/// Behind panels, and the floor of an arena.
pub const SURFACE: Color32 = Color32::from_rgb(22, 27, 37);
/// Grid lines and things at rest in the background.
pub const FAINT: Color32 = Color32::from_rgb(42, 50, 66);
/// Walls and outlines.
pub const WALL: Color32 = Color32::from_rgb(96, 108, 132);
/// Secondary text.
pub const MUTED: Color32 = Color32::from_rgb(146, 156, 176);
/// Text.
pub const TEXT: Color32 = Color32::from_rgb(226, 231, 240);
/// The accent.
pub const BLUE: Color32 = Color32::from_rgb(88, 166, 255);
/// A cold accent.
pub const CYAN: Color32 = Color32::from_rgb(86, 214, 222);
/// Right, healthy, free.
pub const GREEN: Color32 = Color32::from_rgb(98, 210, 132);
/// Selected, or worth a look.
pub const YELLOW: Color32 = Color32::from_rgb(250, 214, 92);
/// A warning.
pub const ORANGE: Color32 = Color32::from_rgb(255, 152, 72);
/// Wrong, or hurt.
pub const RED: Color32 = Color32::from_rgb(248, 96, 104);
/// Messages.
pub const PURPLE: Color32 = Color32::from_rgb(190, 140, 255);

/// One of seven colours that are easy to tell apart, for the series of a plot.
pub fn series(index: usize) -> Color32 {
    const ALL: [Color32; 7] = [BLUE, ORANGE, GREEN, PURPLE, YELLOW, RED, CYAN];
    ALL[index % ALL.len()]
}

/// From cold at 0 to hot at 1.
pub fn heat(share: f32) -> Color32 {
    const STOPS: [Color32; 5] = [BLUE, CYAN, GREEN, YELLOW, RED];
    let scaled = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let below = (scaled as usize).min(STOPS.len() - 2);
    STOPS[below].lerp_to_gamma(STOPS[below + 1], scaled - below as f32)
}
