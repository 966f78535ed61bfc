//! The bars around the world: the scene picker, the transport with its scrub bar, and the line of help.

use hecs_desk::Time;
use hecs_desk::realtime::FrameRate;

use super::keys;
use super::order::Order;
use crate::egui::{
    self, Align, Button, Context, Layout, RichText, Sense, TopBottomPanel, Ui, pos2, vec2,
};
use crate::paint::palette;
use crate::scene::Loop;
use crate::scenes::SCENES;
use crate::session::Session;
use crate::stage::{Pace, Scene, State};
use crate::{theme, visualizer};

pub(super) fn top(
    context: &Context,
    state: &State,
    session: &Session,
    at_rest: bool,
    orders: &mut Vec<Order>,
) {
    let (running, probe) = (session.scene, session.stage.as_ref());
    TopBottomPanel::top("scenes")
        .frame(theme::panel())
        .show(context, |ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new("hecs-desk").size(18.0).color(palette::BLUE));
                ui.add_space(6.0);
                for scene in SCENES {
                    let tab = ui.selectable_label(scene.name == running.name, scene.name);
                    if tab.on_hover_text(scene.caption).clicked() && scene.name != running.name {
                        orders.push(Order::Open(scene.name));
                    }
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    frame_rate(ui, session.frame_rate, orders);
                    status(ui, state, at_rest);
                });
            });
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                ui.label(
                    RichText::new(visualizer::visited_line(probe, state.pace.paused))
                        .color(palette::YELLOW),
                );
                ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                    ui.add(
                        egui::Label::new(RichText::new(running.caption).color(palette::TEXT))
                            .truncate(),
                    );
                });
            });
        });
}

fn frame_rate(ui: &mut Ui, chosen: FrameRate, orders: &mut Vec<Order>) {
    let name = |rate: FrameRate| match rate == FrameRate::default() {
        true => "adaptive".to_owned(),
        false => format!("{rate} fps"),
    };
    egui::ComboBox::from_id_salt("fps")
        .width(84.0)
        .selected_text(name(chosen))
        .show_ui(ui, |ui| {
            let fixed = [10, 30, 60, 144, 240]
                .into_iter()
                .flat_map(FrameRate::fixed);
            for frame_rate in fixed.chain([FrameRate::default()]) {
                if ui
                    .selectable_label(frame_rate == chosen, name(frame_rate))
                    .clicked()
                {
                    orders.push(Order::SetFrameRate(frame_rate));
                }
            }
        });
}

fn status(ui: &mut Ui, state: &State, at_rest: bool) {
    let end = state.recorded.end().as_secs_f64();
    let (text, colour) = if state.seek_progress.is_some() {
        ("seeking".to_owned(), palette::ORANGE)
    } else if state.pace.paused && state.replaying {
        (
            format!("paused in a replay that ends at {end:.2} s"),
            palette::ORANGE,
        )
    } else if state.pace.paused {
        ("paused".to_owned(), palette::MUTED)
    } else if state.replaying && !state.status.overloaded {
        (format!("replaying, until {end:.2} s"), palette::ORANGE)
    } else if at_rest {
        (
            "at rest: asleep until there is input".to_owned(),
            palette::GREEN,
        )
    } else if state.status.overloaded {
        (state.status.to_string(), palette::ORANGE)
    } else {
        (
            format!("{:.0} frames/s", state.status.frame_rate),
            palette::MUTED,
        )
    };
    ui.label(RichText::new(text).color(colour));
}

pub(super) fn help(context: &Context, scene: &Scene) {
    TopBottomPanel::bottom("help")
        .frame(theme::panel())
        .show(context, |ui| {
            let mut text = egui::text::LayoutJob::default();
            let format =
                |colour| egui::TextFormat::simple(egui::FontId::proportional(12.0), colour);
            for (keys, colour) in [
                (scene.keys, palette::YELLOW),
                (&keys::HELP[..], palette::TEXT),
            ] {
                for (key, meaning) in keys {
                    text.append(
                        key,
                        if text.is_empty() { 0.0 } else { 14.0 },
                        format(colour),
                    );
                    text.append(meaning, 4.0, format(palette::MUTED));
                }
            }
            ui.label(text);
        });
}

pub(super) fn loop_choice(ui: &mut Ui, state: &State, orders: &mut Vec<Order>) {
    if state.loops.is_empty() {
        return;
    }
    ui.horizontal(|ui| {
        ui.label(theme::title("Loop"));
        for &choice in &state.loops {
            let (name, tip) = match choice {
                Loop::Discrete => ("discrete", "Each object has an event of its own"),
                Loop::Continuous => ("continuous", "A frame loop visits them all at 60 Hz"),
                Loop::Cohorts => ("cohorts", "Those that are due are visited together"),
            };
            let button = ui.selectable_label(choice == state.main_loop, name);
            if button.on_hover_text(tip).clicked() {
                orders.push(Order::SwitchLoop(choice));
            }
        }
    });
}

pub(super) fn transport(
    ui: &mut Ui,
    state: &State,
    session: &Session,
    toggles: [(&mut bool, &str); 2],
    scrubber: &mut Scrubber,
    orders: &mut Vec<Order>,
) {
    let (pace, now) = (state.pace, session.stage.now());
    let mut button = |ui: &mut Ui, text: &str, width: f32, tip: &str, order: Order| {
        if ui
            .add(Button::new(text).min_size(vec2(width, 0.0)))
            .on_hover_text(tip)
            .clicked()
        {
            orders.push(order);
        }
    };
    let sought = ui.horizontal(|ui| {
        let toggled = Order::SetPace(Pace {
            paused: !pace.paused,
            ..pace
        });
        button(
            ui,
            if pace.paused { "▶ Play" } else { "⏸ Pause" },
            72.0,
            "Space",
            toggled,
        );
        button(ui, "⏭ Step", 0.0, "Fire one event (.)", Order::StepOne);
        button(
            ui,
            "−",
            24.0,
            "Slower (-)",
            Order::SetPace(keys::slower(pace)),
        );
        ui.add_sized([48.0, 20.0], egui::Label::new(format!("{}×", pace.speed)));
        button(
            ui,
            "+",
            24.0,
            "Faster (=)",
            Order::SetPace(keys::faster(pace)),
        );
        let right = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (open, name) in toggles.into_iter().rev() {
                ui.toggle_value(open, name);
            }
            ui.separator();
            button(ui, "Restart", 0.0, "Ctrl+R", Order::Restart(None));
            button(ui, "Load", 0.0, "Quick load (Ctrl+L)", Order::QuickLoad);
            button(ui, "Save", 0.0, "Quick save (Ctrl+S)", Order::QuickSave);
            // It keeps its place when it is of no use, or the scrub bar would change under the pointer.
            ui.scope(|ui| {
                if !state.replaying {
                    ui.disable();
                }
                button(
                    ui,
                    "Take over",
                    0.0,
                    "Forget the rest of the replay, and play on from here",
                    Order::TakeOver,
                );
            });
            let reading = match state.seek_progress {
                Some(done) => {
                    RichText::new(format!("seek {:.0}%", done * 100.0)).color(palette::ORANGE)
                }
                None => RichText::new(format!("{:.2} s", now.as_secs_f64())),
            };
            ui.add_sized([68.0, 20.0], egui::Label::new(reading));
            scrubber.show(ui, state, now, session.sought)
        });
        right.inner
    });
    orders.extend(sought.inner.map(Order::Seek));
}

/// The bar that goes back and forth in what has been recorded.
#[derive(Default)]
pub(super) struct Scrubber {
    /// Where the pointer held it in the last frame.
    held_at: Option<f32>,
}

impl Scrubber {
    /// During a seek the handle stands at its goal, and the bar fills up to where the world is.
    fn show(
        &mut self,
        ui: &mut Ui,
        state: &State,
        now: Time,
        sought: Option<Time>,
    ) -> Option<Time> {
        let (area, response) =
            ui.allocate_exact_size(vec2(ui.available_width().max(40.0), 20.0), Sense::drag());
        let track = area.shrink2(vec2(10.0, 7.5));
        let (start, length) = (
            *state.recorded.start(),
            *state.recorded.end() - *state.recorded.start(),
        );
        let x_of = |time: Time| match state.replaying {
            true => track.left() + track.width() * (time - start).ratio(length).min(1.0) as f32,
            false => track.right(),
        };
        let handle = pos2(x_of(sought.unwrap_or(now)), track.center().y);
        let colour = if state.replaying {
            palette::ORANGE
        } else {
            palette::BLUE
        };
        ui.painter().rect_filled(track, 2.5, palette::FAINT);
        ui.painter()
            .rect_filled(track.with_max_x(x_of(now)), 2.5, colour.gamma_multiply(0.6));
        ui.painter().circle_filled(handle, 6.0, colour);

        let response = response.on_hover_text("Drag to go back and forth in time");
        let share = response
            .interact_pointer_pos()
            .map(|at| ((at.x - track.left()) / track.width()).clamp(0.0, 1.0));
        let moved = std::mem::replace(&mut self.held_at, share) != share;
        share
            .filter(|_| moved)
            .map(|share| start + length.mul_f64(share.into()))
    }
}
