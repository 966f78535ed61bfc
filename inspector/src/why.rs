//! Why an entity is not running: one sentence, and the chain of those that it depends on.

use hecs_desk::Time;
use hecs_desk::flow::{Flowing, Hold, Reason};
use hecs_desk::hecs::Entity;
use hecs_desk::sleep::Timing;
use hecs_desk::store::{Deal, DealState, Store};

use crate::look;
use crate::source::Source;
use crate::waits::Waits;

const LONGEST_CHAIN: usize = 40;
const MOST_LEADERS: usize = 64;

/// What a link of a chain is about.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Subject {
    Entity(Entity),
    /// A store that lacks goods, or with `true` room.
    Store(Entity, bool),
    /// A level that is empty, or with `true` full.
    Level(Entity, String, bool),
}

impl Subject {
    pub(crate) fn entity(&self) -> Entity {
        let (Self::Entity(entity) | Self::Store(entity, _) | Self::Level(entity, ..)) = *self;
        entity
    }
}

pub(crate) struct Link {
    pub(crate) subject: Subject,
    pub(crate) words: String,
    /// Whether something is due that ends this wait, whatever the rest of the chain does.
    pub(crate) has_end: bool,
    /// What it depends on.
    pub(crate) next: Option<Subject>,
}

/// The sentence, whether the wait has an end, and what it depends on.
type Found = (String, bool, Option<Subject>);

pub(crate) struct Why<'a> {
    pub(crate) source: &'a dyn Source,
    pub(crate) waits: &'a Waits,
}

impl Why<'_> {
    /// From the entity to the root. If that comes round in a circle, the last link still has a `next`.
    pub(crate) fn chain(&self, entity: Entity) -> Vec<Link> {
        let mut chain = vec![self.link(Subject::Entity(entity))];
        while let Some(next) = chain.last().and_then(|it| it.next.clone())
            && chain.len() < LONGEST_CHAIN
            && chain.iter().all(|it| it.subject != next)
        {
            chain.push(self.link(next));
        }
        chain
    }

    fn link(&self, subject: Subject) -> Link {
        let name = self.source.label(subject.entity());
        let (words, has_end, next) = match &subject {
            _ if !self.source.world().contains(subject.entity()) => {
                ("has been despawned".into(), false, None)
            }
            Subject::Entity(entity) => self.of_entity(*entity),
            Subject::Store(store, is_full) => self.of_store(*store, *is_full),
            Subject::Level(entity, level, is_full) => self.of_level(*entity, level, *is_full),
        };
        Link {
            subject,
            words: format!("{name} {words}."),
            has_end,
            next,
        }
    }

    fn of_entity(&self, entity: Entity) -> Found {
        let (source, (pending, _)) = (self.source, self.source.pending(entity));
        let flow = source.world().get::<&Flowing>(entity).ok();
        let timer = pending.iter().find(|it| it.mark.time != Time::NEVER);
        let deals = source.deals(entity);
        let deal = deals.iter().find(|it| {
            it.entity == entity && matches!(it.state, DealState::Waiting | DealState::Held)
        });
        let wait = pending
            .iter()
            .find_map(|it| Some((it, self.waits.targets(it).next()?)));

        let (what, end, mut next) = if let Some(deal) = deal {
            let (store, timeout) = (
                source.label(deal.store),
                pending.iter().find(|it| it.mark.ticket == deal.ticket),
            );
            (
                format!("for {} in {store}", goods(deal)),
                timeout,
                Some(Subject::Store(deal.store, deal.is_room)),
            )
        } else if let Some((due, target)) = wait {
            (
                format!("for {} to wake it", source.label(target)),
                Some(due),
                Some(Subject::Entity(target)),
            )
        } else if let Some(found) = flow.and_then(|it| self.of_flow(&it)) {
            return found;
        } else if let Some((script, _)) = source.scripts(entity, 1).pop() {
            (
                format!("in {} of the script {}", script.place, script.script),
                timer,
                None,
            )
        } else if let Some(due) = pending.first() {
            (
                format!("for {}", source.kind_name(due.mark.kind)),
                timer,
                None,
            )
        } else {
            return self.of_idle(entity);
        };
        let (end, since) = (
            end.filter(|it| it.mark.time != Time::NEVER),
            source.last_visit(entity),
        );
        let mut words = since.map_or(format!("waits {what}"), |it| {
            format!("has waited {what} since {}", look::when(it))
        });
        if let Some(due) = end {
            let ends = if next.is_some() {
                "which times out"
            } else {
                "which is due"
            };
            words += &format!(
                ", {ends} in {}",
                look::span(due.mark.time - source.state().now)
            );
        } else if let Some((cause, holder)) = self.holder_of_clock(entity) {
            words += &format!(", and its clock stands still: {cause}");
            next = holder;
        } else if pending.iter().any(|it| it.suspended) {
            words += ", which is suspended until the game resumes it";
        }
        (words, end.is_some(), next)
    }

    fn of_idle(&self, entity: Entity) -> Found {
        let (source, visits) = (self.source, self.source.next_visits(entity));
        let (words, has_end) = match (visits.iter().map(|it| it.time).min(), source.loop_rate()) {
            (_, Some(_)) => (
                "is visited by the frame loop, in each of its steps".into(),
                true,
            ),
            (Some(Time::NEVER), _) => (
                "is asleep or held in its cohort, until the game wakes it".into(),
                false,
            ),
            (Some(time), _) => (
                format!(
                    "is visited by its cohort in {}",
                    look::span(time - source.state().now)
                ),
                true,
            ),
            (None, _) if source.world().satisfies::<&Flowing>(entity) => {
                ("has a flow that runs as fast as it may".into(), true)
            }
            (None, _) => (
                "has nothing pending: it sleeps until it is sent an event".into(),
                false,
            ),
        };
        (words, has_end, None)
    }

    /// `None` if nothing holds it back.
    fn of_flow(&self, flow: &Flowing) -> Option<Found> {
        let state = match flow.share() {
            0.0 => "has a flow that has stopped".to_owned(),
            share => format!("has a flow that runs at {}", look::percent(share)),
        };
        let Some(Hold {
            entity,
            level,
            reason,
            ..
        }) = flow.held_by()
        else {
            let is_set = flow.allowed() < 1.0;
            return is_set.then(|| {
                (
                    format!("{state}, because the game has throttled it or switched it off"),
                    flow.share() > 0.0,
                    None,
                )
            });
        };
        let (fault, next) = match reason {
            Reason::Empty => (
                "is empty",
                Some(Subject::Level(entity, level.to_string(), false)),
            ),
            Reason::Full => (
                "is full",
                Some(Subject::Level(entity, level.to_string(), true)),
            ),
            Reason::Gone => ("has gone", None),
            _ => ("is across the edge of a frozen group", None),
        };
        Some((
            format!(
                "{state}, because {level} of {} {fault}",
                self.source.label(entity)
            ),
            flow.share() > 0.0,
            next,
        ))
    }

    /// What stops the entity's clock, and the flow to ask next if it is one.
    fn holder_of_clock(&self, entity: Entity) -> Option<(String, Option<Subject>)> {
        let (source, world) = (self.source, self.source.world());
        source.clock(entity).filter(|it| it.0 == 0.0)?;
        let leaders =
            std::iter::successors(Some(entity), |&it| world.get::<&Timing>(it).ok()?.leader());
        let found = leaders.take(MOST_LEADERS).find_map(|leader| {
            let (timing, flow) = (
                world.get::<&Timing>(leader).ok()?,
                world.get::<&Flowing>(leader),
            );
            let (name, next) = (|| source.label(leader), Some(Subject::Entity(leader)));
            if timing.is_frozen() {
                Some((format!("{} is frozen", name()), None))
            } else if timing.own_rate() == 0.0 {
                Some((format!("{} is set to a rate of 0", name()), None))
            } else if timing.slows().any(|it| it.0 == 0.0) {
                Some((format!("{} is stunned", name()), next))
            } else if flow.is_ok_and(|it| it.is_driving() && it.share() == 0.0) {
                Some((format!("the flow of {} has stopped", name()), next))
            } else {
                None
            }
        });
        found.or(Some(("it is set to a rate of 0".to_owned(), None)))
    }

    fn of_store(&self, store: Entity, is_full: bool) -> Found {
        let source = self.source;
        let is_claim = |it: &Deal| {
            it.state == DealState::Claimed && (it.store, it.is_room) == (store, is_full)
        };
        if let Some(claim) = source.deals(store).into_iter().find(is_claim) {
            let words = format!(
                "has {} claimed by {}",
                goods(&claim),
                source.label(claim.entity)
            );
            return (words, false, Some(Subject::Entity(claim.entity)));
        }
        let held = source.world().get::<&Store>(store).ok();
        let (lack, verb, last) = match is_full {
            true => ("room", "emptied", held.and_then(|it| it.last_taker())),
            false => ("goods", "filled", held.and_then(|it| it.last_giver())),
        };
        match last {
            Some(other) => (
                format!(
                    "lacks {lack}, and was last {verb} by {}",
                    source.label(other)
                ),
                false,
                Some(Subject::Entity(other)),
            ),
            None => (
                format!("lacks {lack}, and nobody is known to have {verb} it"),
                false,
                None,
            ),
        }
    }

    /// The next is the one of its flows that would help most by running in full.
    fn of_level(&self, entity: Entity, name: &str, is_full: bool) -> Found {
        let source = self.source;
        let (state, verb) = match is_full {
            true => ("full", "drains"),
            false => ("empty", "fills"),
        };
        let levels = source
            .levels(entity)
            .into_iter()
            .filter(|it| it.name == name);
        let helpers = levels.flat_map(|it| it.flows).filter_map(|other| {
            let flow = source.world().get::<&Flowing>(other).ok()?;
            let rate: f64 = flow
                .flow()
                .rates()
                .filter(|it| (it.0, it.1) == (entity, name))
                .map(|it| it.2)
                .sum();
            (rate != 0.0 && (rate < 0.0) == is_full)
                .then(|| (rate.abs() * (1.0 - flow.share()), other))
        });
        match helpers.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, other)) => (
                format!(
                    "has its {name} {state}, which {} {verb}",
                    source.label(other)
                ),
                false,
                Some(Subject::Entity(other)),
            ),
            None => (
                format!("has its {name} {state}, and no flow {verb} that"),
                false,
                None,
            ),
        }
    }
}

/// As in "room for 3 ore".
pub(crate) fn goods(deal: &Deal) -> String {
    let room = if deal.is_room { "room for " } else { "" };
    let good = match (&*deal.good, deal.count) {
        ("", 1) => "item",
        ("", _) => "items",
        (name, _) => name,
    };
    format!("{room}{} {good}", deal.count)
}
