//! Colours, sizes and the wording of figures. Backgrounds and plain text follow the host's style.

use std::fmt::{self, Debug, Write};

use egui::{Color32, FontId, Label, Response, RichText, Sense, TextStyle, Ui, vec2};
use hecs_desk::{Span, Time};

pub(crate) const BLUE: Color32 = Color32::from_rgb(88, 166, 255);
pub(crate) const CYAN: Color32 = Color32::from_rgb(86, 214, 222);
pub(crate) const GREEN: Color32 = Color32::from_rgb(98, 210, 132);
pub(crate) const YELLOW: Color32 = Color32::from_rgb(250, 214, 92);
pub(crate) const ORANGE: Color32 = Color32::from_rgb(255, 152, 72);
pub(crate) const RED: Color32 = Color32::from_rgb(248, 96, 104);
const PURPLE: Color32 = Color32::from_rgb(190, 140, 255);

pub(crate) const KINDS: [Color32; 7] = [BLUE, ORANGE, GREEN, PURPLE, YELLOW, RED, CYAN];

pub(crate) const SMALL: FontId = FontId::proportional(11.5);
/// Below this width the panels stand one at a time, and the controls are sized for a finger.
pub(crate) const NARROW: f32 = 700.0;
/// The most bytes of an event's data that are shown.
const LONGEST_DATA: usize = 300;

/// Sets the sizes that the layout counts on.
pub(crate) fn apply(ui: &mut Ui, is_narrow: bool) {
    let style = ui.style_mut();
    let body = FontId::proportional(13.0);
    style.text_styles.insert(TextStyle::Body, body.clone());
    style.text_styles.insert(TextStyle::Button, body);
    style.text_styles.insert(TextStyle::Small, SMALL);
    style.interaction.selectable_labels = false;
    style.spacing.button_padding = vec2(6.0, 2.0);
    style.spacing.item_spacing = vec2(if is_narrow { 4.0 } else { 6.0 }, 3.0);
    style.spacing.interact_size = vec2(20.0, if is_narrow { 28.0 } else { 20.0 });
    style.spacing.scroll = egui::style::ScrollStyle::solid();
}

/// One of this file's colours, dark enough for a light background.
pub(crate) fn ink(ui: &Ui, colour: Color32) -> Color32 {
    match ui.visuals().dark_mode {
        true => colour,
        false => colour.lerp_to_gamma(Color32::BLACK, 0.4),
    }
}

pub(crate) fn of_kind(ui: &Ui, kind: usize) -> Color32 {
    ink(ui, KINDS[kind % KINDS.len()])
}

pub(crate) fn muted(ui: &Ui) -> Color32 {
    (ui.visuals().text_color()).lerp_to_gamma(ui.visuals().panel_fill, 0.05)
}

pub(crate) fn faint(ui: &Ui) -> Color32 {
    ui.visuals().widgets.noninteractive.bg_stroke.color
}

/// Small, quiet text.
pub(crate) fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).small().color(muted(ui)))
}

/// A line of text that can be clicked.
pub(crate) fn link(ui: &mut Ui, text: impl Into<String>, colour: Color32) -> bool {
    let label = Label::new(RichText::new(text).color(colour)).sense(Sense::click());
    let response = ui.add(label);
    (response.on_hover_cursor(egui::CursorIcon::PointingHand)).clicked()
}

/// A count with its thousands set apart.
pub(crate) fn count(value: u64) -> String {
    let mut digits = value.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// With up to three decimals, and no zeros at the end.
pub(crate) fn number(value: f64) -> String {
    let text = format!("{value:.3}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", number(share * 100.0))
}

pub(crate) fn span(span: Span) -> String {
    format!("{:.3} s", span.as_secs_f64())
}

pub(crate) fn when(time: Time) -> String {
    match time {
        Time::NEVER => "never".to_owned(),
        time => span(time - Time::ZERO),
    }
}

/// The start of what `Debug` writes. An event may carry a whole map.
pub(crate) fn brief(data: &dyn Debug) -> String {
    struct Capped(String);

    impl Write for Capped {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|letter| {
                let has_room = self.0.len() < LONGEST_DATA;
                has_room.then(|| self.0.push(letter)).ok_or(fmt::Error)
            })
        }
    }

    let mut text = Capped(String::new());
    if write!(text, "{data:?}").is_err() {
        text.0.push('…');
    }
    text.0
}
