//! The selected entity: whether it exists, and what it has pending.

use egui::Ui;
use hecs_desk::Time;
use hecs_desk::hecs::Entity;
use hecs_desk::store::{Deal, DealState, Store};

use super::levels::{self, Levels};
use super::sleep::{self, Waits};
use super::{scripts, stores};
use crate::filter::{Stops, toggle};
use crate::look;
use crate::source::{Choice, Due, Source};

pub(super) struct Selection {
    pub(super) entity: Entity,
    /// It is kept after a despawn.
    pub(super) name: String,
    life: Life,
    waits: Waits,
    levels: Levels,
}

/// What is known of an entity, by the count of world events at which it was last seen to exist.
#[derive(Clone, Copy)]
enum Life {
    Unknown,
    Alive(u64),
    Despawned(u64),
    Unborn(u64),
}

impl Selection {
    pub(super) fn new(entity: Entity) -> Self {
        Self {
            entity,
            name: format!("entity {}", entity.id()),
            life: Life::Unknown,
            waits: Waits::default(),
            levels: Levels::default(),
        }
    }

    /// Notes whether it exists. An entity's life is one stretch of the run, so one that is missing
    /// before the point at which it was seen has yet to be spawned.
    pub(super) fn follow(&mut self, source: &dyn Source) {
        let events = source.state().events;
        self.life = match (source.name(self.entity), self.life) {
            (Some(name), _) => {
                self.name = name;
                Life::Alive(events)
            }
            (_, Life::Alive(seen) | Life::Despawned(seen) | Life::Unborn(seen))
                if events < seen =>
            {
                Life::Unborn(seen)
            }
            (_, Life::Alive(seen) | Life::Despawned(seen)) => Life::Despawned(seen),
            // It was spawned and despawned between two frames, or the game has taken another course.
            (_, Life::Unborn(_) | Life::Unknown) => Life::Unknown,
        };
    }

    pub(super) fn forget_waits(&mut self) {
        self.waits = Waits::default();
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        source: &dyn Source,
        loop_rate: Option<f64>,
        stops: &mut Stops,
    ) -> Option<Choice> {
        let entity = self.entity;
        let mut stops_here = stops.entities.contains(&entity);
        if ui
            .checkbox(&mut stops_here, "pause when it fires")
            .changed()
        {
            toggle(&mut stops.entities, entity);
        }
        if !self.name.ends_with(&format!(" {}", entity.id())) {
            look::note(ui, format!("Its id is {}.", entity.id()));
        }
        let absence = match self.life {
            Life::Alive(_) => None,
            Life::Despawned(_) => Some("It has been despawned, and its events with it."),
            Life::Unborn(_) => Some("It has not been spawned yet."),
            Life::Unknown => Some("It does not exist at this time."),
        };
        if let Some(absence) = absence {
            ui.label(absence);
            return None;
        }
        if let Some(rate) = loop_rate.or(source.rate(entity)) {
            ui.label(format!("{rate:.2} visits a second"));
        }
        let (deals, has_script) = (source.deals(entity), scripts::show(ui, source, entity));
        let choice = self.pending(ui, source, &deals, has_script);
        let party = stores::show(ui, source, entity, &deals);
        let leader = sleep::clock(ui, source, entity);
        let joined = levels::flow(ui, source, entity).or(self.levels.show(ui, source, entity));
        let waiter = sleep::waiters(ui, source, entity);
        scripts::locals(ui, source, entity);
        choice.or(party.or(leader).or(joined).or(waiter).map(Choice::Entity))
    }

    fn pending(
        &mut self,
        ui: &mut Ui,
        source: &dyn Source,
        deals: &[Deal],
        has_script: bool,
    ) -> Option<Choice> {
        let (now, mut choice) = (source.state().now, None);
        let (visits, (pending, all)) =
            (source.next_visits(self.entity), source.pending(self.entity));
        let is_store = source.world().satisfies::<&Store>(self.entity);
        if visits.is_empty() && pending.is_empty() && !is_store && !has_script {
            ui.label("Nothing is pending: it sleeps until it is sent an event.");
        }
        for mark in visits {
            let cohort = mark.cohort.map_or_else(String::new, |it| source.label(it));
            let line = match mark.time {
                Time::NEVER => format!("asleep or held in {cohort}"),
                time => format!("next visit in {}, with {cohort}", look::span(time - now)),
            };
            if look::link(ui, line, look::of_kind(ui, mark.kind)) {
                choice = Some(Choice::Event(mark));
            }
        }

        self.waits.search(ui, source.world(), self.entity, &pending);
        for due in &pending {
            let mut targets = self.waits.targets(due).peekable();
            let is_its =
                |deal: &&Deal| deal.state == DealState::Waiting && deal.ticket == due.mark.ticket;
            let name = || scripts::kind_name(source, self.entity, due.mark.kind);
            let line = match (deals.iter().find(is_its), due.mark.time) {
                // Its event says that it has timed out, until it is served.
                (Some(_), Time::NEVER) => format!("{} when it is served", name()),
                (Some(_), time) => format!(
                    "{} when it is served, or in {}",
                    name(),
                    look::span(time - now)
                ),
                (None, _) => self.line(source, due, targets.peek().is_some()),
            };
            if look::link(ui, line, look::of_kind(ui, due.mark.kind)) {
                choice = Some(Choice::Event(due.mark.clone()));
            }
            for target in targets {
                let line = format!("    waits for {}", source.label(target));
                if look::link(ui, line, ui.visuals().hyperlink_color) {
                    choice = Some(Choice::Entity(target));
                }
            }
        }
        if all > pending.len() {
            let more = look::count((all - pending.len()) as u64);
            look::note(ui, format!("and {more} more"));
        }
        choice
    }

    fn line(&self, source: &dyn Source, due: &Due, is_wait: bool) -> String {
        let (mark, now) = (&due.mark, source.state().now);
        let mut line = scripts::describe(source, mark);
        line += &match mark.time {
            _ if due.suspended => " is suspended".to_owned(),
            _ if due.held => " is held while its clock stands still".to_owned(),
            Time::NEVER if is_wait => " when it is woken".to_owned(),
            Time::NEVER if self.waits.is_unsettled(due) => " is not due; searching…".to_owned(),
            Time::NEVER => " is never due".to_owned(),
            time if is_wait => format!(" when it is woken, or in {}", look::span(time - now)),
            time => format!(" in {}", look::span(time - now)),
        };
        if let Some(period) = due.period {
            line += &format!(", every {} s", look::number(period.as_secs_f64()));
        }
        if let Some(repeats) = due.repeats {
            line += &format!(", {repeats} left");
        }
        if let Some(sender) = mark.source.filter(|&sender| sender != self.entity) {
            line += &format!(", from {}", source.label(sender));
        }
        line
    }
}
