//! A slider that refuses what is no number. egui's own reads "nan" as its highest value.

use std::cell::Cell;
use std::ops::RangeInclusive;

use crate::egui::emath::{Numeric, remap_clamp};
use crate::egui::{Slider, SliderClamping, Ui};
use crate::paint::palette;

/// Returns the value that the user has chosen in this frame. `shape` adds the label and the like.
pub(crate) fn slider<N: Numeric>(
    ui: &mut Ui,
    value: N,
    range: RangeInclusive<N>,
    shape: impl FnOnce(Slider<'_>) -> Slider<'_>,
) -> Option<N> {
    let (mut chosen, typed) = (value, Cell::new(None));
    let (low, high) = (range.start().to_f64(), range.end().to_f64());
    let is_logarithmic = low > 0.0 && high / low > 100.0;
    let slider = Slider::new(&mut chosen, range)
        .logarithmic(is_logarithmic)
        .custom_parser(|text| {
            let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite());
            typed.set(Some(number.is_none().then(|| text.to_owned())));
            number
        });
    // Otherwise it would change, unasked, a value beyond its range, which the console may set.
    let slider = slider.clamping(SliderClamping::Edits);
    let id = ui.next_auto_id().with("refused");
    let response = ui.add(shape(slider));
    // egui's slider misses a click that begins and ends within one frame.
    let (rail, handle) = (
        response
            .rect
            .with_max_x(response.rect.left() + ui.spacing().slider_width),
        response.rect.height() / 2.5,
    );
    let quick = ui.input(|it| {
        it.pointer
            .interact_pos()
            .filter(|_| it.pointer.primary_pressed() && it.pointer.primary_released())
    });
    if let Some(at) = quick.filter(|&at| {
        rail.intersect(ui.clip_rect()).contains(at)
            && ui
                .ctx()
                .layer_id_at(at)
                .is_none_or(|it| it == ui.layer_id())
    }) {
        let share = f64::from(remap_clamp(
            at.x,
            rail.left() + handle..=rail.right() - handle,
            0.0..=1.0,
        ));
        let number = if is_logarithmic {
            low * (high / low).powf(share)
        } else {
            low + (high - low) * share
        };
        chosen = N::from_f64((number * 100.0).round() / 100.0);
    }
    let refused = ui.data_mut(|data| {
        let refused: &mut Option<String> = data.get_temp_mut_or_default(id);
        if let Some(verdict) = typed.take().or(response.changed().then_some(None)) {
            *refused = verdict;
        }
        refused.clone()
    });
    // A scope takes one id whatever it holds, so the widgets below keep theirs.
    ui.scope(|ui| {
        if let Some(text) = refused.filter(|_| !response.has_focus()) {
            ui.colored_label(palette::RED, format!("{text:?} is not a number"));
        }
    });
    (chosen != value).then_some(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::egui::{CentralPanel, Context, Event, Key, Modifiers, RawInput, Shape};

    fn press(key: Key, modifiers: Modifiers) -> Event {
        Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers,
        }
    }

    /// Types into the field of a slider that stands at 1.5. Returns its value, and all text on screen.
    fn enter(text: &str) -> (f64, String) {
        let (context, mut value, mut shown) = (Context::default(), 1.5, String::new());
        let [tab, enter] = [Key::Tab, Key::Enter].map(|key| press(key, Modifiers::NONE));
        let (all, text) = (
            press(Key::A, Modifiers::COMMAND),
            Event::Text(text.to_owned()),
        );
        for events in [
            vec![],
            vec![tab.clone()],
            vec![tab],
            vec![],
            vec![all, text],
            vec![enter],
            vec![],
            vec![],
        ] {
            let output = context.run(
                RawInput {
                    events,
                    ..RawInput::default()
                },
                |context| {
                    CentralPanel::default().show(context, |ui| {
                        value = slider(ui, value, 0.1..=5.0, |slider| slider).unwrap_or(value);
                    });
                },
            );
            shown.clear();
            for clipped in output.shapes {
                if let Shape::Text(text) = clipped.shape {
                    shown += text.galley.text();
                }
            }
        }
        (value, shown)
    }

    #[test]
    fn a_click_within_one_frame_moves_it() {
        let (context, mut value) = (Context::default(), 1.0);
        let (pos, button, modifiers) = (
            crate::egui::pos2(106.0, 16.0),
            crate::egui::PointerButton::Primary,
            Modifiers::NONE,
        );
        let click = [true, false].map(|pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers,
        });
        for events in [vec![], click.to_vec()] {
            _ = context.run(
                RawInput {
                    events,
                    ..RawInput::default()
                },
                |context| {
                    CentralPanel::default().show(context, |ui| {
                        value = slider(ui, value, 0.0..=5.0, |it| it).unwrap_or(value)
                    });
                },
            );
        }
        assert_eq!(value, 5.0);
    }

    #[test]
    fn a_typed_number_is_taken_and_anything_else_is_named() {
        assert_eq!(enter("2.5").0, 2.5);
        assert_eq!(enter("99").0, 5.0);
        for text in ["nan", "inf", "fast"] {
            let (value, shown) = enter(text);
            assert_eq!(value, 1.5);
            assert!(
                shown.contains(&format!("{text:?} is not a number")),
                "{shown}"
            );
        }
    }
}
