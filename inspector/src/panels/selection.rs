//! The selected entity: whether it exists, and what it has pending.

use egui::Ui;
use hecs_desk::Time;
use hecs_desk::hecs::Entity;
use hecs_desk::store::{Deal, DealState};

use super::levels::{self, Levels};
use super::{scripts, sleep, stores};
use crate::filter::{Stops, toggle};
use crate::look;
use crate::source::{Choice, Due, Source};
use crate::why::Why;

pub(super) struct Selection {
    pub(super) entity: Entity,
    /// It is kept after a despawn.
    pub(super) name: String,
    life: Life,
    /// Those that it depends on, as of the last frame in which it was shown, starting with itself.
    pub(super) chain: Vec<Entity>,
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
            chain: Vec::new(),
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

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        why: &Why<'_>,
        loop_rate: Option<f64>,
        stops: &mut Stops,
    ) -> Option<Choice> {
        let (entity, source) = (self.entity, why.source);
        let cause = self.explain(ui, why);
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
        scripts::show(ui, source, entity);
        let deals = source.deals(entity);
        let choice = self.pending(ui, why, &deals);
        let party = stores::show(ui, source, entity, &deals);
        let leader = sleep::clock(ui, source, entity);
        let joined = levels::flow(ui, source, entity).or(self.levels.show(ui, source, entity));
        let waiter = sleep::waiters(ui, source, entity);
        scripts::locals(ui, source, entity);
        choice.or(cause
            .or(party)
            .or(leader)
            .or(joined)
            .or(waiter)
            .map(Choice::Entity))
    }

    /// Why it is not running, down to the root. Returns the entity that was clicked.
    fn explain(&mut self, ui: &mut Ui, why: &Why<'_>) -> Option<Entity> {
        let (chain, mut clicked) = (why.chain(self.entity), None);
        self.chain = chain.iter().map(|it| it.subject.entity()).collect();
        matches!(self.life, Life::Alive(_)).then_some(())?;
        ui.strong(&chain.first()?.words);
        for link in &chain[1..] {
            if look::link(ui, format!("› {}", link.words), look::ink(ui, look::ORANGE)) {
                clicked = Some(link.subject.entity());
            }
        }
        let next = chain.last()?.next.as_ref();
        if next.is_some_and(|next| chain.iter().any(|it| it.subject == *next)) {
            ui.colored_label(
                look::ink(ui, look::RED),
                "They wait for each other in a circle.",
            );
        }
        clicked
    }

    fn pending(&self, ui: &mut Ui, why: &Why<'_>, deals: &[Deal]) -> Option<Choice> {
        let (source, now, mut choice) = (why.source, why.source.state().now, None);
        let (visits, (pending, all)) =
            (source.next_visits(self.entity), source.pending(self.entity));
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

        for due in &pending {
            let mut targets = why.waits.targets(due).peekable();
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
            Time::NEVER => " is not due at any time".to_owned(),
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
