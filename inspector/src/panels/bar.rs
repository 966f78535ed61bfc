//! The controls: pause, step, speed, the time bar, and the button that opens the rest.

use egui::{Align, Button, Label, Layout, RichText, Ui, vec2};

use super::Command;
use super::time_bar::TimeBar;
use crate::look;
use crate::source::{Source, State};

const SPEEDS: [f64; 16] = [
    0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0,
];

/// On a screen narrower than this, the time has a row of its own.
const TWO_ROWS: f32 = 600.0;

#[derive(Default)]
pub(super) struct Bar {
    time_bar: TimeBar,
}

impl Bar {
    /// In a panel on a screen of this width.
    pub(super) fn height(width: f32) -> f32 {
        match width {
            ..TWO_ROWS => 59.0,
            ..look::NARROW => 28.0,
            _ => 22.0,
        }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        source: &dyn Source,
        width: f32,
        open: &mut bool,
        commands: &mut Vec<Command>,
    ) {
        let (state, from_right) = (source.state(), Layout::right_to_left(Align::Center));
        ui.spacing_mut().interact_size.y = Self::height(width).min(28.0);
        ui.horizontal(|ui| {
            pace(ui, &state, commands);
            ui.with_layout(from_right, |ui| {
                ui.toggle_value(open, "Inspector");
                if width >= TWO_ROWS {
                    self.time(ui, &state, commands);
                }
            });
        });
        if width < TWO_ROWS {
            ui.with_layout(from_right, |ui| self.time(ui, &state, commands));
        }
    }

    /// From right to left. The time bar takes what the others leave.
    fn time(&mut self, ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
        if state.recorded.is_some() {
            // It keeps its place when it is of no use, or the time bar would change under the pointer.
            let button = ui.add_enabled(state.replaying, Button::new("Take over"));
            let tip = "Forget the rest of the replay, and play on from here";
            if button.on_hover_text(tip).clicked() {
                commands.extend([Command::GoLive, Command::Resume]);
            }
        }
        let reading = match state.seek_progress {
            Some(done) => RichText::new(format!("seek {:.0}%", done * 100.0))
                .color(look::ink(ui, look::ORANGE)),
            None => RichText::new(format!("{:.2} s", state.now.as_secs_f64())),
        };
        let size = [72.0, ui.spacing().interact_size.y];
        ui.add_sized(size, Label::new(reading).extend());
        if let Some(time) = self.time_bar.show(ui, state) {
            commands.extend([Command::Pause, Command::Seek(time)]);
        }
    }
}

fn pace(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    let height = ui.spacing().interact_size.y;
    let mut button = |ui: &mut Ui, text: &str, width: f32, tip: &str, command: Option<Command>| {
        let button = Button::new(text).min_size(vec2(width, height));
        let response = ui.add_enabled(command.is_some(), button);
        commands.extend(command.filter(|_| response.on_hover_text(tip).clicked()));
    };
    match state.paused {
        true => button(ui, "▶ Play", 66.0, "Go on", Some(Command::Resume)),
        false => button(ui, "⏸ Pause", 66.0, "Stop the world", Some(Command::Pause)),
    }
    button(ui, "⏭ Step", 0.0, "Fire one event", Some(Command::Step));

    let slower = SPEEDS.into_iter().rfind(|&speed| speed < state.speed);
    let faster = SPEEDS.into_iter().find(|&speed| speed > state.speed);
    button(ui, "−", height, "Slower", slower.map(Command::SetSpeed));
    let speed = Label::new(format!("{}×", look::number(state.speed)));
    ui.add_sized([40.0, height], speed.extend());
    button(ui, "+", height, "Faster", faster.map(Command::SetSpeed));
}
