//! The keys. Those that the shell does not use go to the scene.

use super::terminal::Terminal;
use super::viewport::Viewport;
use crate::any_sim::AnySim;
use crate::egui::{Context, Event, Key, Modifiers, TextEdit};
use crate::platform;
use crate::scene::{Input, Order};

/// The shell's keys, for the line of help.
pub(super) const HELP: [(&str, &str); 9] = [
    ("Space", "pause"),
    (".", "step one event"),
    ("- =", "slower, faster"),
    ("0", "speed 1"),
    ("V", "visualizer"),
    ("`", "console"),
    ("Home", "fit"),
    ("Ctrl+S", "save"),
    ("Ctrl+L", "load"),
];

const SPEEDS: [f64; 16] = [
    0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0,
];

fn slower(speed: f64) -> f64 {
    SPEEDS.into_iter().rfind(|&it| it < speed).unwrap_or(speed)
}

fn faster(speed: f64) -> f64 {
    SPEEDS.into_iter().find(|&it| it > speed).unwrap_or(speed)
}

pub(super) fn read(
    context: &Context,
    sim: &mut dyn AnySim,
    terminal: &mut Terminal,
    viewport: &mut Viewport,
    orders: &mut Vec<Order>,
) {
    context.input_mut(|input| drop_letters_of_shortcuts(&mut input.events));
    let is_in_field = keep_focus_for_text(context);
    for event in context.input(|input| input.events.clone()) {
        let Event::Key {
            key,
            pressed,
            repeat,
            modifiers,
            ..
        } = event
        else {
            continue;
        };
        if !pressed {
            sim.input(Input::Released(key));
            continue;
        }
        let is_typing = terminal.open || is_in_field;
        match key {
            _ if repeat && !matches!(key, Key::Period | Key::Minus | Key::Equals) => {}
            Key::S if modifiers.command => orders.push(Order::QuickSave),
            Key::L if modifiers.command => orders.push(Order::QuickLoad),
            Key::R if modifiers.command => orders.push(Order::Restart(None)),
            Key::Q if modifiers.command => orders.push(Order::Quit),
            platform::CONSOLE_KEY => terminal.open ^= true,
            Key::Escape if terminal.open => terminal.open = false,
            _ if is_typing || modifiers.command => {}
            Key::Escape => {
                sim.focus().selected = None;
                sim.input(Input::Pressed(key));
            }
            Key::V => sim.focus().visualizer ^= true,
            Key::Home => viewport.fit(),
            Key::Period => {
                // The inspector names the event.
                sim.focus().visualizer = true;
                orders.push(Order::SingleStep);
            }
            Key::Space => orders.push(Order::TogglePause),
            Key::Minus => orders.push(Order::ChangeSpeed(slower)),
            Key::Equals => orders.push(Order::ChangeSpeed(faster)),
            Key::Num0 => orders.push(Order::ChangeSpeed(|_| 1.0)),
            _ => sim.input(Input::Pressed(key)),
        }
    }
    if !terminal.open && !is_in_field {
        // They would also press a button that Tab has reached in this very frame.
        context.input_mut(|input| {
            input.consume_key(Modifiers::NONE, Key::Space);
            input.consume_key(Modifiers::NONE, Key::Enter);
        });
    }
}

/// X11 sends the letter of Ctrl+S as text, just before it tells that Ctrl is held.
fn drop_letters_of_shortcuts(events: &mut Vec<Event>) {
    events.dedup_by(|later, earlier| {
        let is_letter = match (&*earlier, &*later) {
            (Event::Text(text), Event::Key { key, modifiers, .. }) => {
                modifiers.command && text.eq_ignore_ascii_case(key.name())
            }
            _ => false,
        };
        if is_letter {
            std::mem::swap(earlier, later);
        }
        is_letter
    });
}

/// Whether a text field has the keyboard. Any other widget has to give it back: Tab would hand it to
/// a button, and so turn off the shortcuts.
fn keep_focus_for_text(context: &Context) -> bool {
    let Some(widget) = context.memory(|memory| memory.focused()) else {
        return false;
    };
    let is_field = TextEdit::load_state(context, widget).is_some();
    if !is_field {
        context.memory_mut(|memory| memory.surrender_focus(widget));
    }
    is_field
}
