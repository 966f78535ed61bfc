//! The bars around the world: the scene picker with the shell's buttons, and the line of help.

use hecs_desk::realtime::FrameRate;

use super::keys;
use crate::any_sim::{Loops, Scene, State};
use crate::egui::{
    Align, Button, ComboBox, Context, Key, Label, Layout, Margin, Response, RichText, Sense,
    TextStyle, TopBottomPanel, Ui, Vec2, vec2,
};
use crate::paint::palette;
use crate::run::Run;
use crate::scene::{Loop, Order};
use crate::scenes::SCENES;
use crate::{theme, visualizer};

/// The widths that the shell's buttons need in a row, and gathered in a menu.
const BUTTONS_WIDTH: f32 = 420.0;
const MENU_WIDTH: f32 = 130.0;

/// What the top bar's buttons open and close.
pub(super) struct Toggles<'a> {
    pub(super) panel: &'a mut bool,
    pub(super) console: &'a mut bool,
    /// The world is tinted, and no side panel has the legend.
    pub(super) has_legend: bool,
}

pub(super) fn top(
    context: &Context,
    run: &Run,
    at_rest: bool,
    toggles: Toggles<'_>,
    orders: &mut Vec<Order>,
) {
    let is_narrow = theme::is_narrow(context);
    let panel = TopBottomPanel::top("scenes").frame(theme::panel());
    panel.show(context, |ui| {
        // As high as a button, so that all stand on one line.
        ui.spacing_mut().interact_size.y = ui.spacing().interact_size.y.max(22.0);
        ui.horizontal(|ui| {
            ui.label(RichText::new("hecs-desk").size(18.0).color(palette::BLUE));
            scenes(ui, run.scene.name, orders);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let has_room = ui.available_width() >= BUTTONS_WIDTH;
                ui.toggle_value(toggles.panel, "Panel");
                if has_room {
                    let rate = ComboBox::from_id_salt("fps").width(84.0);
                    let rate = rate.selected_text(rate_name(run.frame_rate));
                    rate.show_ui(ui, |ui| frame_rates(ui, run.frame_rate, orders));
                    buttons(ui, toggles.console, orders);
                } else {
                    ui.menu_button("Menu", |ui| menu(ui, run, toggles.console, orders));
                }
            });
        });

        let size = if is_narrow { 11.5 } else { 13.5 };
        ui.label(
            RichText::new(run.scene.caption)
                .color(palette::TEXT)
                .size(size),
        );
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.y = size;
            ui.label(status(&run.sim.state(), at_rest).size(size));
            if let Some(visited) = visualizer::visited_line(run.sim.as_ref()) {
                ui.label(RichText::new(visited).color(palette::YELLOW).size(size));
            }
        });
        if toggles.has_legend {
            hecs_desk_inspector::legend(ui);
        }
    });
}

/// A tab for each scene, or a list where those do not fit.
fn scenes(ui: &mut Ui, running: &str, orders: &mut Vec<Order>) {
    let mut list = |ui: &mut Ui| {
        for scene in SCENES {
            let tab = ui.selectable_label(scene.name == running, scene.name);
            if tab.on_hover_text(scene.caption).clicked() && scene.name != running {
                orders.push(Order::Open(scene.name));
            }
        }
    };
    let names = SCENES.iter().map(|scene| scene.name).collect();
    let font = TextStyle::Button.resolve(ui.style());
    let letters = ui.painter().layout_no_wrap(names, font, palette::TEXT);
    let gap = 2.0 * ui.spacing().button_padding.x + ui.spacing().item_spacing.x;
    if letters.size().x + gap * SCENES.len() as f32 + MENU_WIDTH <= ui.available_width() {
        list(ui);
    } else {
        let picker = ComboBox::from_id_salt("scene").width(90.0).height(400.0);
        picker.selected_text(running).show_ui(ui, list);
    }
}

fn buttons(ui: &mut Ui, console: &mut bool, orders: &mut Vec<Order>) {
    if ui.toggle_value(console, "Console").clicked() {
        ui.close_menu();
    }
    for (name, tip, order) in [
        ("Restart", "Ctrl+R", Order::Restart(None)),
        ("Load", "Quick load (Ctrl+L)", Order::QuickLoad),
        ("Save", "Quick save (Ctrl+S)", Order::QuickSave),
    ] {
        if ui.button(name).on_hover_text(tip).clicked() {
            orders.push(order);
            ui.close_menu();
        }
    }
}

fn menu(ui: &mut Ui, run: &Run, console: &mut bool, orders: &mut Vec<Order>) {
    ui.set_width(240.0);
    buttons(ui, console, orders);
    ui.separator();
    ui.horizontal_wrapped(|ui| frame_rates(ui, run.frame_rate, orders));
}

fn rate_name(rate: FrameRate) -> String {
    match rate == FrameRate::default() {
        true => "adaptive".to_owned(),
        false => format!("{rate} fps"),
    }
}

fn frame_rates(ui: &mut Ui, chosen: FrameRate, orders: &mut Vec<Order>) {
    let fixed = [10, 30, 60, 144, 240].map(FrameRate::fixed);
    for rate in fixed.into_iter().flatten().chain([FrameRate::default()]) {
        if (ui.selectable_label(rate == chosen, rate_name(rate))).clicked() {
            orders.push(Order::SetFrameRate(rate));
        }
    }
}

fn status(state: &State, at_rest: bool) -> RichText {
    let mut end = format!("{:.2} s", state.recorded_until.as_secs_f64());
    if !state.replay_is_compared {
        end += "; not compared";
    }
    let (text, colour) = match (state.paused, state.replaying, state.status.overloaded) {
        _ if state.seeking => ("seeking".to_owned(), palette::ORANGE),
        (true, true, _) => (
            format!("paused in a replay that ends at {end}"),
            palette::ORANGE,
        ),
        (true, false, _) => ("paused".to_owned(), palette::MUTED),
        (false, true, false) => (format!("replaying, until {end}"), palette::ORANGE),
        _ if at_rest => (
            "at rest: asleep until there is input".to_owned(),
            palette::GREEN,
        ),
        (.., true) => (state.status.to_string(), palette::ORANGE),
        _ => (
            format!("{:.0} frames/s", state.status.frame_rate),
            palette::MUTED,
        ),
    };
    RichText::new(text).color(colour)
}

/// Lists the keys. The scene's own are buttons too, for a touch screen; returns the one that is held.
pub(super) fn help(context: &Context, scene: &Scene) -> Option<Key> {
    let is_narrow = theme::is_narrow(context);
    let panel =
        TopBottomPanel::bottom("help").frame(theme::panel().inner_margin(Margin::symmetric(10, 3)));
    let shown = panel.show_animated(context, !is_narrow || !scene.keys.is_empty(), |ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 2.0);
        ui.spacing_mut().button_padding.y = 1.0;
        let (small, mut held) = (|text: &str| RichText::new(text).size(12.0), None);
        ui.horizontal_wrapped(|ui| {
            let shell_keys = if is_narrow { &[][..] } else { &keys::HELP };
            for (index, (names, meaning)) in scene.keys.iter().chain(shell_keys).enumerate() {
                let is_own = index < scene.keys.len();
                let colour = if is_own {
                    palette::YELLOW
                } else {
                    palette::TEXT
                };
                let keys: Option<Vec<_>> = names.split(' ').map(Key::from_name).collect();
                let keys = keys.filter(|_| is_own).unwrap_or_default();
                let is_down = |it: Response| it.is_pointer_button_down_on() || it.clicked();
                for &key in &keys {
                    let button = Button::new(small(key.name()).color(colour));
                    let button = button.min_size(Vec2::splat(ui.spacing().interact_size.y));
                    held = held.or(is_down(ui.add(button)).then_some(key));
                }
                if keys.is_empty() {
                    ui.add(Label::new(small(names).color(colour)).extend());
                }
                let meaning = Label::new(small(meaning).color(palette::MUTED)).extend();
                match keys[..] {
                    [key] => {
                        held =
                            held.or(is_down(ui.add(meaning.sense(Sense::click()))).then_some(key))
                    }
                    _ => _ = ui.add(meaning),
                }
                ui.add_space(8.0);
            }
        });
        held
    });
    shown?.inner
}

pub(super) fn loop_choice(ui: &mut Ui, loops: &Loops, orders: &mut Vec<Order>) {
    if loops.offered.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.label(theme::title("Loop"));
        for &choice in &loops.offered {
            let (name, tip) = match choice {
                Loop::Discrete => ("discrete", "Each object has an event of its own"),
                Loop::Continuous => ("continuous", "A frame loop visits them all at 60 Hz"),
                Loop::Cohorts => ("cohorts", "Those that are due are visited together"),
            };
            let button = ui.selectable_label(choice == loops.running, name);
            if button.on_hover_text(tip).clicked() {
                orders.push(Order::SwitchLoop(choice));
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::Options;
    use crate::egui::{LayerId, Pos2, RawInput, Rect};

    #[test]
    fn no_button_lies_on_another_or_outside_the_window() {
        let context = Context::default();
        theme::apply(&context);
        for scene in SCENES {
            let run = Run::start(&Options::parse_from(["demo", scene.name])).unwrap();
            for width in [360.0, 640.0, 760.0, 960.0, 1366.0] {
                let window = Rect::from_min_size(Pos2::ZERO, vec2(width, 650.0));
                for _ in 0..3 {
                    let input = RawInput {
                        screen_rect: Some(window),
                        ..RawInput::default()
                    };
                    let _ = context.run(input, |context| {
                        theme::follow_size(context);
                        let (panel, console) = (&mut false, &mut false);
                        let toggles = Toggles {
                            panel,
                            console,
                            has_legend: true,
                        };
                        top(context, &run, true, toggles, &mut Vec::new());
                        help(context, scene);
                    });
                }
                let buttons: Vec<_> = context.viewport(|viewport| {
                    let all = viewport.prev_pass.widgets.get_layer(LayerId::background());
                    let buttons = all.filter(|widget| widget.sense.senses_click());
                    buttons.map(|widget| widget.rect.shrink(0.5)).collect()
                });
                assert!(buttons.len() >= 3);
                for (index, &button) in buttons.iter().enumerate() {
                    let is_free = !buttons[..index].iter().any(|it| it.intersects(button));
                    assert!(
                        is_free && window.contains_rect(button),
                        "{} at {width}",
                        scene.name
                    );
                }
            }
        }
    }
}
