//! The colour of an entity: its sampling rate, and a flash when it is visited.

use egui::{Align2, Color32, Rect, Sense, Ui, pos2, vec2};
use hecs_desk::Span;

use crate::look::{self, BLUE, CYAN, GREEN, RED, YELLOW};

const ASLEEP: Color32 = Color32::from_rgb(72, 84, 108);
/// The sampling rate of the hottest colour. The coldest is 1, and the scale is logarithmic.
const HOTTEST: f32 = 60.0;
/// Wall seconds that a flash lasts.
const FLASH: f64 = 0.14;

/// `age` is the time since the last visit.
pub(crate) fn tint(rate: Option<f64>, age: Option<Span>, speed: f64) -> Color32 {
    let rate = rate.unwrap_or(0.0);
    // At most half the time between visits, or busy entities would stay white.
    let flash = (FLASH * speed).min(0.5 / rate);
    let glow = age
        .map_or(0.0, |age| 1.0 - age.as_secs_f64() / flash)
        .max(0.0);
    let strength = 0.85 / (1.0 + rate / 20.0);
    match glow {
        0.0 => colour_of(rate as f32),
        _ => colour_of(rate as f32).lerp_to_gamma(Color32::WHITE, (glow * strength) as f32),
    }
}

fn colour_of(rate: f32) -> Color32 {
    if rate >= 1.0 {
        heat(rate.log(HOTTEST))
    } else if rate > 0.5 {
        ASLEEP.lerp_to_gamma(heat(0.0), 2.0 * rate - 1.0)
    } else {
        ASLEEP
    }
}

/// From cold at 0 to hot at 1.
fn heat(share: f32) -> Color32 {
    const STOPS: [Color32; 5] = [BLUE, CYAN, GREEN, YELLOW, RED];
    let scaled = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let below = (scaled as usize).min(STOPS.len() - 2);
    STOPS[below].lerp_to_gamma(STOPS[below + 1], scaled - below as f32)
}

/// Draws the scale of [`Inspector::tint`](crate::Inspector::tint), across the width that `ui` has left.
pub fn legend(ui: &mut Ui) {
    const SLICES: u8 = 48;
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::hover());
    let painter = ui.painter();
    let label = |x: f32, anchor: Align2, text: &str| {
        painter.text(
            pos2(x, area.bottom()),
            anchor,
            text,
            look::SMALL,
            look::muted(ui),
        );
    };
    painter.rect_filled(Rect::from_min_size(area.min, vec2(34.0, 8.0)), 0.0, ASLEEP);
    label(area.left(), Align2::LEFT_BOTTOM, "at rest");

    let x_of = |share: f32| (area.left() + 44.0) + (area.width() - 44.0) * share;
    for slice in 0..SLICES {
        let [from, to] = [slice, slice + 1].map(|edge| f32::from(edge) / f32::from(SLICES));
        let rect = Rect::from_x_y_ranges(x_of(from)..=x_of(to), area.top()..=area.top() + 8.0);
        painter.rect_filled(rect, 0.0, heat(from));
    }
    label(x_of(0.0), Align2::LEFT_BOTTOM, "1");
    for rate in [3.0_f32, 10.0] {
        label(
            x_of(rate.log(HOTTEST)),
            Align2::CENTER_BOTTOM,
            &rate.to_string(),
        );
    }
    label(x_of(1.0), Align2::RIGHT_BOTTOM, "60 visits/s");
}
