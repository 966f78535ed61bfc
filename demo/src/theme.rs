//! The look of the panels, and small widgets that several of them use.

use crate::egui::{
    self, Color32, Context, FontId, Margin, RichText, Stroke, TextStyle, Ui, Visuals, vec2,
};
use crate::paint::palette;
use crate::platform;

/// The width of the scene's panel.
pub(crate) const SIDE_WIDTH: f32 = 320.0;

/// Whether the window is too narrow for the world and the scene's panel side by side.
pub(crate) fn is_narrow(context: &Context) -> bool {
    context.screen_rect().width() < 700.0
}

/// Makes the controls of a narrow window, which may be a phone's, high enough for a finger.
pub(crate) fn follow_size(context: &Context) {
    let height = if is_narrow(context) { 28.0 } else { 18.0 };
    if context.style().spacing.interact_size.y != height {
        context.style_mut(|style| style.spacing.interact_size.y = height);
    }
}

pub(crate) fn apply(context: &Context) {
    let mut visuals = Visuals::dark();
    visuals.panel_fill = palette::SURFACE;
    visuals.window_fill = palette::SURFACE;
    visuals.window_stroke = Stroke::new(1.0, palette::FAINT);
    visuals.extreme_bg_color = palette::BACKGROUND;
    visuals.faint_bg_color = palette::FAINT.gamma_multiply(0.4);
    visuals.selection.bg_fill = Color32::from_rgb(38, 88, 150);
    visuals.selection.stroke = Stroke::new(1.0, palette::TEXT);
    visuals.hyperlink_color = palette::CYAN;
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = palette::FAINT;
    widgets.noninteractive.fg_stroke.color = Color32::from_rgb(192, 200, 215);
    widgets.inactive.fg_stroke.color = palette::TEXT;
    let lit = palette::FAINT.lerp_to_gamma(palette::WALL, 0.4);
    for (state, fill) in [
        (&mut widgets.inactive, palette::FAINT),
        (&mut widgets.hovered, lit),
        (&mut widgets.open, lit),
    ] {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
    }
    context.options_mut(|options| options.line_scroll_speed = platform::SCROLL_SPEED);
    context.set_theme(egui::Theme::Dark);
    context.style_mut(|style| {
        style.visuals = visuals;
        // An animation would keep the window awake.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.button_padding = vec2(7.0, 3.0);
        for (text, size) in [
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Small, 11.5),
            (TextStyle::Heading, 16.0),
        ] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
    });
}

/// The background and margin of a panel.
pub(crate) fn panel() -> egui::Frame {
    egui::Frame::new()
        .fill(palette::SURFACE)
        .inner_margin(Margin::symmetric(10, 6))
}

/// The title of a part of the side panel.
pub(crate) fn section(ui: &mut Ui, name: &str) {
    ui.separator();
    ui.label(title(name));
}

pub(crate) fn title(text: impl Into<String>) -> RichText {
    RichText::new(text).color(palette::TEXT).size(14.5)
}

/// A plot that the pointer neither pans nor zooms.
#[cfg(feature = "all-scenes")]
pub(crate) fn still_plot(id: &str) -> egui_plot::Plot<'_> {
    let plot = egui_plot::Plot::new(id)
        .allow_drag(false)
        .allow_scroll(false);
    plot.allow_zoom(false).allow_boxed_zoom(false)
}

/// Small, quiet text.
pub(crate) fn note(text: impl Into<String>) -> RichText {
    RichText::new(text).small().color(palette::MUTED)
}

/// A count with its thousands set apart.
pub(crate) fn count(value: impl TryInto<u64>) -> String {
    let mut digits = value.try_into().unwrap_or(u64::MAX).to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// The factor to zoom by, for so many points of the wheel.
pub(crate) fn zoom(wheel: f32) -> f64 {
    f64::from(wheel / 200.0).clamp(-1.5, 1.5).exp()
}
