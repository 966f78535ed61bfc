//! Why an entity sleeps: what it waits for, and whose clock it follows.

use egui::Ui;
use hecs_desk::flow::Flowing;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::sleep::{Timing, Waiters};
use hecs_desk::{Span, Ticket, Time};

use super::{levels, scripts};
use crate::look::{self, number};
use crate::source::{Due, Source};
use crate::walk::Walk;

/// The lines that are searched in one frame.
const SEARCHED: usize = 20_000;
const MOST_TARGETS: usize = 20;
const MOST_LEADERS: usize = 16;

/// What the entity's pending events wait for.
///
/// A wait is listed only by its target, so the world is searched for it. A ticket's targets never
/// change, and so one pass settles each ticket that was pending at its start.
#[derive(Default)]
pub(super) struct Waits {
    walk: Walk,
    found: Vec<(Ticket, Entity)>,
    sought: Vec<Ticket>,
    settled: Vec<Ticket>,
}

impl Waits {
    pub(super) fn search(&mut self, ui: &Ui, world: &World, waiter: Entity, pending: &[Due]) {
        let tickets: Vec<_> = pending.iter().filter_map(|due| due.mark.ticket).collect();
        self.found.retain(|(ticket, _)| tickets.contains(ticket));
        if !pending.iter().any(|due| self.is_unsettled(due)) {
            return;
        }
        if !self.walk.is_under_way() {
            self.sought.clone_from(&tickets);
        }
        let found = &mut self.found;
        let look_at = |(target, waiters): (Entity, &Waiters)| {
            for (_, ticket) in waiters.iter().filter(|&(entity, _)| entity == waiter) {
                let is_new = tickets.contains(&ticket) && !found.contains(&(ticket, target));
                if is_new && found.len() < MOST_TARGETS {
                    found.push((ticket, target));
                }
            }
        };
        match (self.walk).advance::<(Entity, &Waiters)>(world, SEARCHED, look_at) {
            true => self.settled = std::mem::take(&mut self.sought),
            false => ui.ctx().request_repaint(),
        }
    }

    /// A periodic event is never a wait.
    pub(super) fn is_unsettled(&self, due: &Due) -> bool {
        due.period.is_none() && (due.mark.ticket).is_some_and(|it| !self.settled.contains(&it))
    }

    pub(super) fn targets(&self, due: &Due) -> impl Iterator<Item = Entity> {
        let own = self.found.iter().filter(|it| Some(it.0) == due.mark.ticket);
        own.map(|&(_, target)| target)
    }
}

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
        parts.push(format!("its flow runs at {}", levels::percent(it.share())));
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
