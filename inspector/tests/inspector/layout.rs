use egui::{Event as Input, LayerId, Pos2, Rect, Vec2, pos2, vec2};
use hecs_desk::prelude::*;

use crate::rig::{DESKTOP, Game, Screen, button, skirmish, ticking};

pub(crate) const SIZES: [Vec2; 7] = [
    vec2(320.0, 568.0),
    vec2(360.0, 740.0),
    vec2(640.0, 480.0),
    vec2(700.0, 360.0),
    vec2(760.0, 600.0),
    vec2(960.0, 700.0),
    vec2(1366.0, 650.0),
];

#[track_caller]
fn assert_apart(screen: &Screen, things: &[(String, Rect)]) {
    let whole = Rect::from_min_size(Pos2::ZERO, screen.size);
    for (index, (name, area)) in things.iter().enumerate() {
        assert!(
            whole.contains_rect(*area),
            "{name} {area} is not in {whole}"
        );
        for (other, other_area) in &things[..index] {
            let shared = area.shrink(0.6).intersect(other_area.shrink(0.6));
            assert!(
                !shared.is_positive(),
                "{name} {area} is on {other} {other_area} in {whole}"
            );
        }
    }
}

#[track_caller]
fn assert_tidy(screen: &Screen) {
    let controls: Vec<_> = screen.egui.viewport(|viewport| {
        let widgets = viewport.prev_pass.widgets.get_layer(LayerId::background());
        let clickable =
            widgets.filter(|it| it.sense.senses_click() && it.interact_rect.is_positive());
        clickable
            .map(|it| ("a control".to_owned(), it.interact_rect))
            .collect()
    });
    assert!(controls.len() >= 6);
    assert_apart(screen, &controls);
    assert_apart(screen, &screen.texts);
}

#[test]
fn no_control_or_text_lies_on_another_or_off_the_screen() {
    let (mut sim, orc, _) = skirmish();
    let speech = Game::Say("a very long line ".repeat(100));
    ticking(&mut sim, "an orator with a remarkably long name", 2, speech);
    let mut screen = Screen::new(sim, DESKTOP);
    screen.run_to(3_000);
    screen.seek(2_000);
    screen.inspector.select(Some(orc));
    screen.search("or");
    for size in SIZES {
        screen.size = size;
        screen.settle();
        let tabs = [
            "Selection",
            "Kinds",
            "Busiest",
            "Events",
            "Frame",
            "Timeline",
        ];
        for tab in tabs.into_iter().take(if size.x < 700.0 { 6 } else { 5 }) {
            screen.tap(tab);
            assert_tidy(&screen);
        }
        screen.tap("Inspector");
        assert!(!screen.inspector.is_open() && !screen.has("Kinds"));
        assert_tidy(&screen);
        screen.tap("Inspector");
    }
}

#[test]
fn the_panel_keeps_the_share_of_the_screen_that_it_was_dragged_to() {
    let mut screen = Screen::new(Sim::new(), DESKTOP);
    let top = |screen: &Screen| screen.egui.available_rect().bottom();
    let (from, to) = (pos2(500.0, top(&screen) + 3.0), pos2(500.0, 403.0));
    screen.draw(vec![button(from, true)]);
    screen.draw(vec![Input::PointerMoved(to)]);
    screen.draw(vec![button(to, false)]);
    screen.settle();
    assert_eq!(top(&screen), 400.0);
    screen.size = vec2(900.0, 500.0);
    screen.settle();
    assert_eq!(top(&screen), 250.0);
}

#[test]
fn a_finger_scrolls_a_list_by_its_drag_and_not_by_where_it_was_before() {
    let mut screen = Screen::new(skirmish().0, SIZES[1]);
    screen.run_to(3_000);
    screen.tap("Events");
    let line = |screen: &Screen| screen.find("2.700 s").center();
    let before = line(&screen);
    screen.draw(vec![Input::PointerMoved(before + vec2(0.0, 60.0))]);
    screen.draw(vec![button(before, true)]);
    screen.draw(Vec::new());
    assert_eq!(line(&screen), before);
    for step in [10.0, 20.0] {
        screen.draw(vec![Input::PointerMoved(before - vec2(0.0, step))]);
    }
    screen.settle();
    assert_eq!(line(&screen), before - vec2(0.0, 20.0));
}
