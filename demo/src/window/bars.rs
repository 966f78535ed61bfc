//! The bars around the world: the scene picker with the shell's buttons, and the line of help.

use hecs_desk::realtime::FrameRate;

use super::keys;
use super::order::Order;
use crate::egui::text::LayoutJob;
use crate::egui::{
    self, Align, ComboBox, Context, Label, Layout, RichText, TextStyle, TopBottomPanel, Ui,
};
use crate::paint::palette;
use crate::scene::Loop;
use crate::scenes::SCENES;
use crate::session::Session;
use crate::stage::{Scene, State};
use crate::{theme, visualizer};

/// The widths that the shell's buttons need in a row, and gathered in a menu.
const BUTTONS_WIDTH: f32 = 420.0;
const MENU_WIDTH: f32 = 130.0;

/// What the top bar's buttons open and close.
pub(super) struct Toggles<'a> {
    pub(super) panel: &'a mut bool,
    pub(super) console: &'a mut bool,
}

pub(super) fn top(
    context: &Context,
    state: &State,
    session: &Session,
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
            scenes(ui, session.scene.name, orders);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let has_room = !is_narrow && ui.available_width() >= BUTTONS_WIDTH;
                ui.toggle_value(toggles.panel, "Panel");
                if has_room {
                    let rate = ComboBox::from_id_salt("fps").width(84.0);
                    let rate = rate.selected_text(rate_name(session.frame_rate));
                    rate.show_ui(ui, |ui| frame_rates(ui, session.frame_rate, orders));
                    buttons(ui, toggles.console, orders);
                } else {
                    ui.menu_button("Menu", |ui| menu(ui, session, toggles.console, orders));
                }
            });
        });

        let caption = RichText::new(session.scene.caption).color(palette::TEXT);
        let visited = RichText::new(visualizer::visited_line(session.stage.as_ref()));
        let (visited, status) = (visited.color(palette::YELLOW), status(state, at_rest));
        let (first, rest) = if is_narrow {
            ui.label(caption.small());
            (status.small(), vec![visited.small()])
        } else {
            (caption, vec![visited, status])
        };
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            for text in rest {
                ui.add(Label::new(text).truncate());
            }
            ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                ui.add(Label::new(first).truncate())
            });
        });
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

fn menu(ui: &mut Ui, session: &Session, console: &mut bool, orders: &mut Vec<Order>) {
    ui.set_width(240.0);
    buttons(ui, console, orders);
    ui.separator();
    ui.horizontal_wrapped(|ui| frame_rates(ui, session.frame_rate, orders));
    if theme::is_narrow(ui.ctx()) {
        ui.separator();
        ui.label(key_list(&session.scene));
    }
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
    RichText::new(text).color(colour)
}

/// In a narrow window the keys are listed in the menu.
pub(super) fn help(context: &Context, scene: &Scene) {
    if !theme::is_narrow(context) {
        let panel = TopBottomPanel::bottom("help").frame(theme::panel());
        panel.show(context, |ui| ui.label(key_list(scene)));
    }
}

fn key_list(scene: &Scene) -> LayoutJob {
    let mut text = LayoutJob::default();
    let format = |colour| egui::TextFormat::simple(egui::FontId::proportional(12.0), colour);
    for (keys, colour) in [
        (scene.keys, palette::YELLOW),
        (&keys::HELP[..], palette::TEXT),
    ] {
        for (key, meaning) in keys {
            // A line may break only between two keys.
            let unbroken = |words: &str| words.replace(' ', "\u{a0}");
            text.append(&unbroken(key), 0.0, format(colour));
            let meaning = format!("\u{a0}{}     ", unbroken(meaning));
            text.append(&meaning, 0.0, format(palette::MUTED));
        }
    }
    text
}

pub(super) fn loop_choice(ui: &mut Ui, state: &State, orders: &mut Vec<Order>) {
    if state.loops.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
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
