//! An entity's levels, each with a plot, and its flow.

use std::collections::{BTreeMap, VecDeque};

use egui::{Align2, Rect, Sense, Shape, Stroke, Ui, pos2, remap, vec2};
use hecs_desk::flow::Flowing;
use hecs_desk::hecs::Entity;
use hecs_desk::{Span, Time};

use super::scripts;
use crate::look::{self, number};
use crate::source::{Gauge, Source};

const PAST: Span = Span::from_secs(30);
const FUTURE: Span = Span::from_secs(10);
/// Between two points of a plot, but for the newest.
const GAP: Span = Span::from_millis(100);
const MOST_PLOTS: usize = 8;
const MOST_LINES: usize = 20;

/// What each level has read while its entity was shown.
#[derive(Default)]
pub(super) struct Levels(BTreeMap<String, VecDeque<(Time, f64)>>);

impl Levels {
    /// Returns the flow that was clicked.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        source: &dyn Source,
        entity: Entity,
    ) -> Option<Entity> {
        let (now, levels, mut clicked) = (source.state().now, source.levels(entity), None);
        self.0
            .retain(|name, _| levels.iter().any(|it| it.name == *name));
        for (index, level) in levels.iter().enumerate() {
            let trend = match level.trend {
                0.0 => "steady".to_owned(),
                trend if trend > 0.0 => format!("rising by {} a second", number(trend)),
                trend => format!("falling by {} a second", number(-trend)),
            };
            ui.label(format!("{} is {:.2}, {trend}", level.name, level.value));
            if index < MOST_PLOTS && level.limits.0 < level.limits.1 {
                plot(ui, level, self.note(level, now), now);
            }
            for &(value, kind, due) in &level.marks {
                let (name, value) = (scripts::kind_name(source, entity, kind), number(value));
                let line = match due {
                    Some(Time::NEVER) => format!("    {name} at {value}: not while it is held"),
                    Some(due) => format!("    {name} at {value} in {}", look::span(due - now)),
                    None => format!("    {name} at {value}: not on this course"),
                };
                ui.colored_label(look::of_kind(ui, kind), line);
            }
            clicked = clicked.or(users(ui, source, entity, level));
        }
        clicked
    }

    fn note(&mut self, level: &Gauge, now: Time) -> &VecDeque<(Time, f64)> {
        let past = self.0.entry(level.name.clone()).or_default();
        past.retain(|&(time, _)| time < now && now - time <= PAST);
        if past.len() > 1 && past[past.len() - 1].0 - past[past.len() - 2].0 < GAP {
            past.pop_back();
        }
        past.push_back((now, level.value));
        past
    }
}

/// The past as a line, and as dashes the course that the level is on.
fn plot(ui: &mut Ui, level: &Gauge, past: &VecDeque<(Time, f64)>, now: Time) {
    let (lowest, highest) = level.limits;
    let end = (level.value + level.trend * FUTURE.as_secs_f64()).clamp(lowest, highest);
    let limits = [lowest, highest]
        .into_iter()
        .filter(|it| it.abs() < f64::MAX);
    let values = past.iter().map(|it| it.1).chain([end]).chain(limits);
    let (low, high) = values.fold((end, end), |(low, high), it| (low.min(it), high.max(it)));
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 52.0), Sense::hover());
    let area = Rect::from_min_max(whole.min + vec2(40.0, 2.0), whole.max - vec2(2.0, 12.0));
    let at = |seconds: f64, value: f64| {
        let x = remap(
            seconds,
            -PAST.as_secs_f64()..=FUTURE.as_secs_f64(),
            0.0..=1.0,
        );
        let y = if low < high {
            remap(value, low..=high, 1.0..=0.0)
        } else {
            0.5
        };
        area.lerp_inside(vec2(x as f32, y as f32))
    };
    let (painter, ink) = (ui.painter(), Stroke::new(1.5, look::ink(ui, look::BLUE)));
    painter.rect_filled(area, 0.0, ui.visuals().extreme_bg_color);
    painter.vline(
        at(0.0, low).x,
        area.y_range(),
        Stroke::new(1.0, look::faint(ui)),
    );
    let line = past
        .iter()
        .map(|&(time, value)| at(-(now - time).as_secs_f64(), value));
    painter.line(line.collect(), ink);
    let rising_for = if level.trend == 0.0 {
        0.0
    } else {
        (end - level.value) / level.trend
    };
    let course = [
        at(0.0, level.value),
        at(rising_for, end),
        at(FUTURE.as_secs_f64(), end),
    ];
    painter.extend(Shape::dashed_line(&course, ink, 3.0, 3.0));
    for (place, align, text) in [
        (
            area.left_top() - vec2(3.0, 2.0),
            Align2::RIGHT_TOP,
            number(high),
        ),
        (
            area.left_bottom() - vec2(3.0, -2.0),
            Align2::RIGHT_BOTTOM,
            number(low),
        ),
        (
            area.left_bottom(),
            Align2::LEFT_TOP,
            format!("{} s ago", PAST.as_secs_f64()),
        ),
        (
            pos2(at(0.0, low).x, area.bottom()),
            Align2::CENTER_TOP,
            "now".to_owned(),
        ),
    ] {
        painter.text(place, align, text, look::SMALL, look::muted(ui));
    }
}

/// The flows of a level. Returns the one that was clicked.
fn users(ui: &mut Ui, source: &dyn Source, entity: Entity, level: &Gauge) -> Option<Entity> {
    let mut clicked = None;
    for &user in &level.flows {
        let Ok(flowing) = source.world().get::<&Flowing>(user) else {
            continue;
        };
        for (.., rate) in flowing
            .flow()
            .rates()
            .filter(|it| (it.0, it.1) == (entity, &level.name))
        {
            let line = format!(
                "    {} {}",
                source.label(user),
                moves(rate, flowing.share())
            );
            clicked =
                clicked.or(look::link(ui, line, ui.visuals().hyperlink_color).then_some(user));
        }
    }
    if level.flow_count > level.flows.len() {
        look::note(
            ui,
            format!(
                "    and {} more",
                look::count((level.flow_count - level.flows.len()) as u64)
            ),
        );
    }
    clicked
}

/// Returns the entity of the level that was clicked.
pub(super) fn flow(ui: &mut Ui, source: &dyn Source, entity: Entity) -> Option<Entity> {
    let flowing = source.world().get::<&Flowing>(entity).ok()?;
    let (share, mut clicked) = (flowing.share(), None);
    ui.label(format!("Its flow runs at {}", look::percent(share)));
    for (other, name, rate) in flowing.flow().rates().take(MOST_LINES) {
        let line = format!(
            "    {}: {name} of {}",
            moves(rate, share),
            source.label(other)
        );
        clicked = clicked.or(look::link(ui, line, ui.visuals().hyperlink_color).then_some(other));
    }
    clicked
}

fn moves(rate: f64, share: f64) -> String {
    let (verb, full) = (
        if rate < 0.0 { "takes" } else { "gives" },
        number(rate.abs()),
    );
    match share {
        1.0 => format!("{verb} {full} a second"),
        _ => format!("{verb} {} of {full} a second", number(rate.abs() * share)),
    }
}
