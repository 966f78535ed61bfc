//! Who waits for an entity, and whose clock it follows.

use egui::Ui;
use hecs_desk::flow::Flowing;
use hecs_desk::hecs::Entity;
use hecs_desk::sleep::{Timing, Waiters};
use hecs_desk::{Span, Time};

use super::scripts;
use crate::look::{self, number};
use crate::source::Source;
use crate::waits::MOST_TARGETS;

const MOST_LEADERS: usize = 16;

/// The first who wait for it. Returns the one that was clicked.
pub(super) fn waiters(ui: &mut Ui, source: &dyn Source, entity: Entity) -> Option<Entity> {
    let (line, mut clicked) = (source.world().get::<&Waiters>(entity).ok()?, None);
    for (waiter, ticket) in line.iter().take(MOST_TARGETS) {
        let (pending, _) = source.pending(waiter);
        if let Some(due) = pending.iter().find(|due| due.mark.ticket == Some(ticket)) {
            let (name, event) = (source.label(waiter), scripts::describe(source, &due.mark));
            let line = format!("{name} waits here, with {event}");
            if look::link(ui, line, ui.visuals().hyperlink_color) {
                clicked = Some(waiter);
            }
        }
    }
    clicked
}

/// Its clock, and each that it follows. Returns the leader that was clicked.
pub(super) fn clock(ui: &mut Ui, source: &dyn Source, entity: Entity) -> Option<Entity> {
    let (rate, _) = source.clock(entity)?;
    let leader_of = |&it: &Entity| source.world().get::<&Timing>(it).ok()?.leader();
    let (leader, causes) = (leader_of(&entity), causes(source, entity));
    if rate == 1.0 && leader.is_none() && causes.is_empty() {
        return None;
    }
    ui.label(match rate {
        0.0 => format!("Its clock stands still{causes}"),
        rate => format!("Its clock runs at {}×{causes}", number(rate)),
    });
    let mut clicked = None;
    for leader in std::iter::successors(leader, leader_of).take(MOST_LEADERS) {
        let (name, causes) = (source.label(leader), self::causes(source, leader));
        let line = format!("    follows {name}{causes}");
        if look::link(ui, line, ui.visuals().hyperlink_color) {
            clicked = Some(leader);
        }
    }
    clicked
}

/// What this one clock adds to the rate, after a colon. Empty if nothing.
fn causes(source: &dyn Source, entity: Entity) -> String {
    let Ok(timing) = source.world().get::<&Timing>(entity) else {
        return String::new();
    };
    let (now, mut parts) = (source.state().now, Vec::new());
    let (rate, behind) = source.clock(entity).unwrap_or((1.0, Span::ZERO));
    if timing.own_rate() != 1.0 {
        parts.push(format!("set to {}×", number(timing.own_rate())));
    }
    parts.extend(timing.slows().map(|(factor, end)| match end {
        Time::NEVER => format!("slowed to {}×", number(factor)),
        end => format!(
            "slowed to {}× for {}",
            number(factor),
            look::span(end + behind - now)
        ),
    }));
    let flowing = source.world().get::<&Flowing>(entity);
    if let Some(it) = flowing
        .iter()
        .find(|it| it.is_driving() && it.share() < 1.0)
    {
        parts.push(format!("its flow runs at {}", look::percent(it.share())));
    }
    if timing.is_frozen() {
        parts.push(format!("frozen, {} behind", look::span(behind)));
    } else if behind > Span::ZERO && rate > 0.0 {
        parts.push(format!("catching up, {} behind", look::span(behind)));
    }
    match parts.is_empty() {
        true => String::new(),
        false => format!(": {}", parts.join(", ")),
    }
}
