//! A row for each kind: what it costs, whether it is shown, and whether to pause at it.

use std::sync::Arc;

use egui::{Align, Align2, Checkbox, Galley, Label, Layout, Rect, Sense, Ui, UiBuilder, vec2};
use hecs_desk::Time;

use crate::filter::{Filter, Stops, toggle};
use crate::look;
use crate::refresh::Refresh;
use crate::source::{Choice, Cost, OTHER_KINDS, Rewind, Source};
use crate::walk::Walk;

/// The heading and the width of each column of figures.
const FIGURES: [(&str, f32); 3] = [("fired", 48.0), ("each", 46.0), ("pending", 50.0)];
const FIGURES_WIDTH: f32 = FIGURES[0].1 + FIGURES[1].1 + FIGURES[2].1;
const BOX_WIDTH: f32 = 20.0;
const PAUSE_WIDTH: f32 = 38.0;

#[derive(Default)]
pub(super) struct Kinds {
    refresh: Refresh,
    /// By kind, as are the next three.
    costs: Vec<Cost>,
    news: Vec<u64>,
    pending: Vec<u64>,
    counting: Vec<u64>,
    walk: Walk,
    /// Events fired while `pending` was counted.
    is_rough: bool,
    count_began: u64,
    /// The counts of events and of entities when it ended.
    counted_at: u64,
    entities: u32,
    /// What the monitor had counted before the last rewind, by its rows.
    undone: Vec<Cost>,
    /// When the counts started again, and whether that was at a rewind.
    since: Option<(Time, bool)>,
}

impl Kinds {
    pub(super) fn count_from(&mut self, rewind: &Rewind) {
        *self = Self {
            undone: rewind.costs.clone(),
            since: Some((rewind.time, rewind.was_seen)),
            ..Self::default()
        };
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        source: &dyn Source,
        filter: &mut Filter,
        stops: &mut Stops,
    ) -> Option<Choice> {
        self.update(ui, source);
        if let Some((time, is_rewind)) = self.since {
            // A seek rewinds to a snapshot, at a time that the user never chose.
            let start = if is_rewind {
                "the last rewind".to_owned()
            } else {
                format!("it was opened at {}", look::when(time))
            };
            look::note(ui, format!("Counted since {start}"));
        }
        let (heading, _) = ui.allocate_exact_size(vec2(ui.available_width(), 13.0), Sense::hover());
        let text =
            |at, anchor, text| (ui.painter()).text(at, anchor, text, look::SMALL, look::muted(ui));
        text(heading.left_center(), Align2::LEFT_CENTER, "show");
        text(heading.right_center(), Align2::RIGHT_CENTER, "pause");
        figures(ui, heading, FIGURES.map(|(title, _)| title.to_owned()));

        let of = |list: &[u64], kind: usize| list.get(kind).copied().unwrap_or(0);
        ui.spacing_mut().item_spacing.y = 0.0;
        for kind in 0..=OTHER_KINDS {
            let (cost, pending) = (self.costs.get(kind), of(&self.pending, kind));
            let is_chosen = stops.kinds.contains(&kind) || filter.hidden_kinds.contains(&kind);
            let (cost, news) = (cost.filter(|it| it.fired > 0), of(&self.news, kind));
            if cost.is_none() && pending + news == 0 && !is_chosen {
                continue;
            }
            let room = ui.available_width() - PAUSE_WIDTH - FIGURES_WIDTH - BOX_WIDTH;
            let name = ui.painter().layout(
                source.kind_name(kind),
                look::SMALL,
                look::of_kind(ui, kind),
                room,
            );
            let (_, row) = ui.allocate_space(vec2(
                ui.available_width(),
                name.size().y.max(ui.spacing().interact_size.y),
            ));
            if !ui.is_rect_visible(row) {
                continue;
            }
            let cost = cost.copied().unwrap_or_default();
            let each = match cost.fired {
                0 if news > 0 => "news".to_owned(),
                0 => String::new(),
                fired => short_time(cost.time.as_secs_f64() / fired as f64),
            };
            let pending = match (self.pending.is_empty(), self.is_rough && pending > 0) {
                (true, _) => "…".to_owned(),
                (_, true) => format!("~{}", short(pending)),
                (_, false) => short(pending),
            };
            figures(ui, row, [short(cost.fired + news), each, pending]);
            self.controls(ui, row, name, kind, filter, stops);
        }
        stopped_entities(ui, source, stops)
    }

    fn update(&mut self, ui: &Ui, source: &dyn Source) {
        let (is_due, events) = (self.refresh.is_due(ui, source), source.state().events);
        if is_due {
            (self.costs, self.news) = (Vec::new(), vec![0; OTHER_KINDS + 1]);
            source
                .news()
                .into_iter()
                .for_each(|(kind, count)| self.news[kind] += count);
            let costs = source.costs();
            let has_counted_less = |(row, before): (usize, &Cost)| {
                (costs.get(row)).is_none_or(|(_, cost)| cost.fired < before.fired)
            };
            if self.undone.iter().enumerate().any(has_counted_less) {
                // The game has replaced the monitor.
                self.undone.clear();
            }
            for (row, (kind, cost)) in costs.into_iter().enumerate() {
                let undone = self.undone.get(row).copied().unwrap_or_default();
                (self.costs).resize(self.costs.len().max(kind + 1), Cost::default());
                self.costs[kind].fired += cost.fired - undone.fired;
                self.costs[kind].time += cost.time.saturating_sub(undone.time);
            }
        }
        if !self.walk.is_under_way() {
            let can_be_exact = self.is_rough && source.state().paused;
            if !is_due && !can_be_exact {
                return;
            }
            (self.counting, self.count_began) = (vec![0; OTHER_KINDS + 1], events);
        }
        if source.count_pending(&mut self.walk, &mut self.counting) {
            self.pending = std::mem::take(&mut self.counting);
            self.is_rough = events != self.count_began;
            (self.counted_at, self.entities) = (events, source.world().len());
        } else {
            // The last count is out of date, and this one takes a while.
            self.is_rough |= events != self.counted_at;
            if source.world().len().abs_diff(self.entities) > self.entities / 4 {
                self.pending.clear();
            }
            ui.ctx().request_repaint();
        }
    }

    fn controls(
        &self,
        ui: &mut Ui,
        row: Rect,
        name: Arc<Galley>,
        kind: usize,
        filter: &mut Filter,
        stops: &mut Stops,
    ) {
        let mut cell = |name: &str, area: Rect| {
            let builder = UiBuilder::new().id_salt((name, kind)).max_rect(area);
            ui.new_child(builder.layout(Layout::left_to_right(Align::Center)))
        };
        let left = &mut cell(
            "show",
            row.with_max_x(row.right() - PAUSE_WIDTH - FIGURES_WIDTH),
        );
        left.spacing_mut().item_spacing.x = 0.0;
        if left
            .add(Checkbox::without_text(&mut filter.shows(kind)))
            .changed()
            && !filter.hidden_kinds.remove(&kind)
        {
            filter.hidden_kinds.insert(kind);
        }
        let name = left.add(Label::new(name).sense(Sense::click()));
        if name.on_hover_text("Click to show only this kind").clicked() {
            let others = (0..=OTHER_KINDS).filter(|&other| other != kind).collect();
            let is_alone = filter.hidden_kinds == others;
            filter.hidden_kinds = if is_alone { Default::default() } else { others };
        }

        let right = &mut cell("pause", row.with_min_x(row.right() - BOX_WIDTH - 8.0));
        let mut stops_here = stops.kinds.contains(&kind);
        let pause = right.add_enabled(kind < OTHER_KINDS, Checkbox::without_text(&mut stops_here));
        if pause.on_hover_text("Pause when one fires").changed() {
            toggle(&mut stops.kinds, kind);
        }
    }
}

fn figures(ui: &Ui, row: Rect, texts: [String; 3]) {
    let mut at = row.right_center() - vec2(PAUSE_WIDTH, 0.0);
    for (text, (_, width)) in texts.into_iter().zip(FIGURES).rev() {
        let colour = ui.visuals().text_color();
        (ui.painter()).text(at, Align2::RIGHT_CENTER, text, look::SMALL, colour);
        at.x -= width;
    }
}

/// A count that fits its column.
fn short(count: u64) -> String {
    match count {
        ..1_000_000 => look::count(count),
        1_000_000..1_000_000_000 => format!("{:.2} M", count as f64 / 1e6),
        _ => format!("{:.2} G", count as f64 / 1e9),
    }
}

/// A time that fits its column.
fn short_time(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..999.5e-6 => (seconds * 1e6, "µs"),
        ..999.5e-3 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {unit}")
}

/// The entities to pause at, so that each can be found again.
fn stopped_entities(ui: &mut Ui, source: &dyn Source, stops: &Stops) -> Option<Choice> {
    let mut choice = None;
    for &entity in &stops.entities {
        let line = format!("It pauses when {} fires.", source.label(entity));
        if look::link(ui, line, ui.visuals().hyperlink_color) {
            choice = Some(Choice::Entity(entity));
        }
    }
    choice
}
