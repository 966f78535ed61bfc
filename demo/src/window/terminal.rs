//! The console on screen: its output over the world, and the line to type in while it is open.

use crate::console::{Console, Tone};
use crate::egui::{self, Align2, Key, Rect, RichText, TextEdit, Ui, vec2};
use crate::paint::palette;

const LONGEST_LINE: usize = 1_000;

#[derive(Default)]
pub(super) struct Terminal {
    pub(super) open: bool,
    line: String,
    previous: String,
}

impl Terminal {
    /// Returns the line that was entered, if any.
    pub(super) fn show(&mut self, ui: &Ui, area: Rect, console: &Console) -> Option<String> {
        let hidden = if self.open {
            0
        } else {
            console.output.len() - console.fresh
        };
        if !self.open && console.fresh == 0 {
            return None;
        }
        let place = egui::Area::new(ui.id().with("console"))
            .pivot(Align2::LEFT_BOTTOM)
            .fade_in(false);
        let place = place
            .fixed_pos(area.left_bottom() + vec2(18.0, -18.0))
            .interactable(self.open);
        let frame = egui::Frame::new()
            .fill(palette::BACKGROUND.gamma_multiply(0.92))
            .inner_margin(8.0);
        let frame = frame.corner_radius(5.0).stroke((1.0, palette::FAINT));
        let shown = place.show(ui.ctx(), |ui| {
            ui.set_max_width((area.width() - 52.0).clamp(100.0, 620.0));
            frame.show(ui, |ui| {
                for (tone, line) in console.output.iter().skip(hidden) {
                    let colour = match tone {
                        Tone::Echo => palette::MUTED,
                        Tone::Reply => palette::TEXT,
                        Tone::Error => palette::RED,
                    };
                    ui.label(RichText::new(line).monospace().color(colour));
                }
                self.open.then(|| self.prompt(ui))?
            })
        });
        shown.inner.inner
    }

    fn prompt(&mut self, ui: &mut Ui) -> Option<String> {
        let field = TextEdit::singleline(&mut self.line)
            .font(egui::TextStyle::Monospace)
            .char_limit(LONGEST_LINE);
        let field = field
            .hint_text("spawn, speed, fps, send or help; Esc closes")
            .desired_width(f32::INFINITY);
        ui.add(field.return_key(None).frame(false)).request_focus();
        // The key that opens the console arrives as text too.
        self.line.retain(|typed| typed != '`');
        if ui.input(|input| input.key_pressed(Key::ArrowUp)) {
            self.line.clone_from(&self.previous);
        }
        if !ui.input(|input| input.key_pressed(Key::Enter)) || self.line.trim().is_empty() {
            return None;
        }
        self.previous = std::mem::take(&mut self.line);
        Some(self.previous.clone())
    }
}
