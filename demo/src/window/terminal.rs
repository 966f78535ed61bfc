//! The console on screen: its output over the world, and the line to type in while it is open.

use macroquad::input::{KeyCode, is_key_pressed};

use crate::console::{Console, Tone};
use crate::egui::text::{CCursor, CCursorRange};
use crate::egui::{
    self, Align2, Color32, Key, Rect, Sense, StrokeKind, TextEdit, Ui, UiBuilder, vec2,
};
use crate::paint::palette;

const LONGEST_LINE: usize = 1_000;
/// How many lines show while the console is closed.
const MOST_MESSAGES: usize = 4;
const PROMPT_HEIGHT: f32 = 18.0;
const MARGIN: f32 = 8.0;
const LINE_GAP: f32 = 3.0;

#[derive(Default)]
pub(super) struct Terminal {
    pub(super) open: bool,
    line: String,
    previous: String,
}

impl Terminal {
    /// Shows the console at the foot of `area`, and returns the line that was entered, if any.
    ///
    /// It is measured and painted in one frame, which may be the last before the window waits. While
    /// it is closed it is no widget, so clicks go through it.
    pub(super) fn show(&mut self, ui: &mut Ui, area: Rect, console: &Console) -> Option<String> {
        let (count, prompt_height) = match self.open {
            true => (console.output.len(), PROMPT_HEIGHT),
            false => (console.fresh().min(MOST_MESSAGES), 0.0),
        };
        if !self.open && count == 0 {
            return None;
        }
        let room = area.shrink(2.0 * MARGIN);
        let widest = room.width().clamp(100.0, 620.0);
        let tallest = room.height() * if self.open { 1.0 } else { 0.5 };
        let mut size = vec2(if self.open { widest } else { 0.0 }, prompt_height);
        let mut lines = Vec::new();
        for (tone, line) in console.output.iter().rev().take(count) {
            let font = egui::TextStyle::Monospace.resolve(ui.style());
            let line = ui
                .painter()
                .layout(line.clone(), font, colour(*tone), widest);
            if !lines.is_empty() && size.y + line.size().y > tallest {
                break;
            }
            size = vec2(size.x.max(line.size().x), size.y + line.size().y + LINE_GAP);
            lines.push(line);
        }

        let inside = Align2::LEFT_BOTTOM.anchor_size(room.left_bottom(), size);
        let (outside, painter) = (inside.expand(MARGIN), ui.painter());
        let fill = palette::BACKGROUND.gamma_multiply(0.92);
        painter.rect(
            outside,
            5.0,
            fill,
            (1.0, palette::FAINT),
            StrokeKind::Inside,
        );
        let mut corner = inside.left_top();
        for line in lines.into_iter().rev() {
            let height = line.size().y;
            painter.galley(corner, line, palette::TEXT);
            corner.y += height + LINE_GAP;
        }
        if !self.open {
            return None;
        }
        ui.interact(outside, ui.id().with("console"), Sense::click_and_drag());
        let place = UiBuilder::new().max_rect(inside.with_min_y(corner.y));
        self.prompt(&mut ui.new_child(place))
    }

    fn prompt(&mut self, ui: &mut Ui) -> Option<String> {
        let field = TextEdit::singleline(&mut self.line)
            .id(egui::Id::new("prompt"))
            .font(egui::TextStyle::Monospace)
            .char_limit(LONGEST_LINE);
        let field = field
            .hint_text("try help; Esc closes")
            .desired_width(f32::INFINITY);
        let mut field = field.return_key(None).frame(false).show(ui);
        // Another field, such as the inspector's search, keeps the keyboard once it is clicked.
        if ui.memory(|it| it.focused().is_none()) {
            field.response.request_focus();
        }
        // The key that opens the console arrives as text too.
        self.line.retain(|typed| typed != '`');
        let is_pressed =
            |key| field.response.has_focus() && ui.input(|input| input.key_pressed(key));
        // egui's bindings do not know the number pad's Enter.
        let is_entered = is_pressed(Key::Enter)
            || field.response.has_focus() && is_key_pressed(KeyCode::KpEnter);
        if is_pressed(Key::ArrowUp) {
            self.line.clone_from(&self.previous);
            let end = CCursorRange::one(CCursor::new(self.line.chars().count()));
            field.state.cursor.set_char_range(Some(end));
            field.state.store(ui.ctx(), field.response.id);
        }
        if !is_entered || self.line.trim().is_empty() {
            return None;
        }
        self.previous = std::mem::take(&mut self.line);
        Some(self.previous.clone())
    }
}

fn colour(tone: Tone) -> Color32 {
    match tone {
        Tone::Echo => palette::MUTED,
        Tone::Reply => palette::TEXT,
        Tone::Error => palette::RED,
    }
}
