//! The one implementation of [`Source`], from the trace, the monitor and the world.

use std::cell::RefCell;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;
use std::sync::Arc;

use hecs_desk::cohort::next_visits;
use hecs_desk::flow::Flowing;
use hecs_desk::hecs::{Entity, EntityRef, Ref, World};
use hecs_desk::monitor::{Monitor, Usage};
use hecs_desk::script::{self, Status};
use hecs_desk::sleep::{Levels, Timing};
use hecs_desk::store::Deal;
use hecs_desk::trace::{Cause, Entry, Trace};
use hecs_desk::{Event, Fired, Scheduled, Sim, Span, Ticket, Time};

use crate::look;
use crate::source::{Cost, Due, Excerpt, Gauge, Glance, Mark, OTHER_KINDS, Origin, Source, State};
use crate::walk::Walk;
use crate::watching::Notes;

pub(crate) type Namer = dyn Fn(EntityRef<'_>) -> String + Send + Sync;

/// An entity may have any number of messages waiting.
const MOST_PENDING: usize = 60;
/// The entities whose pending events are counted in one frame.
const COUNTED: usize = 2_048;
/// A frame loop counts as running if two of its steps are among so many of the newest events.
const LOOP_SEARCH: usize = 1_000;

pub(crate) struct Reader<'a, E: Event> {
    pub(crate) sim: &'a Sim<E>,
    pub(crate) trace: Option<&'a Trace<E>>,
    pub(crate) kinds: RefCell<&'a mut [Option<E::Kind>]>,
    pub(crate) frame_loop: Option<E::Kind>,
    pub(crate) namer: &'a Namer,
}

/// Adds up the bytes of a kind's discriminants and keys.
struct Variant(usize);

impl Hasher for Variant {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.iter().map(|&it| usize::from(it)).sum::<usize>();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}

pub(crate) fn costs<E: Event>(sim: &Sim<E>) -> impl Iterator<Item = (E::Kind, Cost)> {
    let rows = sim.monitor().map_or(&[][..], Monitor::kinds);
    rows.iter().map(|row| {
        let (fired, time) = (row.events, row.cost);
        (row.kind, Cost { fired, time })
    })
}

impl<E: Event + Debug> Reader<'_, E> {
    pub(crate) fn fired(&self, number: u64, fired: &Fired<E>) -> Mark {
        Mark {
            number: Some(number),
            time: fired.time,
            entity: fired.entity,
            source: fired.source,
            ticket: Some(fired.ticket),
            kind: self.number_of(fired.event.kind()),
            cohort: None,
            data: Some(Arc::new(fired.event.clone())),
        }
    }

    /// The first free number of the kind's colour, which follows from its variant, and so is the same in every run.
    fn number_of(&self, kind: E::Kind) -> usize {
        let (mut kinds, mut variant) = (self.kinds.borrow_mut(), Variant(0));
        kind.hash(&mut variant);
        let mut numbers = (variant.0 % look::KINDS.len()..OTHER_KINDS).step_by(look::KINDS.len());
        numbers
            .find(|&it| *kinds[it].get_or_insert(kind) == kind)
            .unwrap_or(OTHER_KINDS)
    }

    fn mark(&self, entry: &Entry<E::Kind>) -> Mark {
        let event = self.trace.and_then(|trace| trace.event(entry));
        Mark {
            number: Some(entry.number),
            time: entry.time,
            entity: entry.entity,
            source: entry.source,
            ticket: Some(entry.ticket),
            kind: self.number_of(entry.kind),
            cohort: None,
            data: event.map(|event| Arc::new(event.clone()) as _),
        }
    }

    fn scheduled(&self, entity: Entity) -> Option<Ref<'_, Scheduled<E>>> {
        self.world().get::<&Scheduled<E>>(entity).ok()
    }
}

impl<E: Event + Debug> Source for Reader<'_, E> {
    fn world(&self) -> &World {
        self.sim.world()
    }

    fn state(&self) -> State {
        State {
            now: self.sim.now(),
            events: self.sim.scheduler().world_events(),
            paused: self.sim.is_paused(),
            speed: self.sim.speed(),
            recorded: self.sim.recorded(),
            replaying: self.sim.is_replaying(),
            seek_progress: self.sim.seek_progress(),
        }
    }

    fn name(&self, entity: Entity) -> Option<String> {
        Some((self.namer)(self.world().entity(entity).ok()?))
    }

    fn kind_name(&self, kind: usize) -> String {
        match self.kinds.borrow().get(kind).copied().flatten() {
            Some(kind) => format!("{kind:?}"),
            None => "other kinds".to_owned(),
        }
    }

    fn rate(&self, entity: Entity) -> Option<f64> {
        self.sim.monitor()?.sampling_rate(entity, self.sim.now())
    }

    fn last_visit(&self, entity: Entity) -> Option<Time> {
        self.sim.monitor()?.last_visit(entity)
    }

    fn oldest(&self) -> Option<(u64, Time)> {
        let oldest = self.trace?.iter().next()?;
        Some((oldest.number, oldest.time))
    }

    fn event(&self, number: u64) -> Option<Mark> {
        let index = number.checked_sub(self.oldest()?.0)?.try_into().ok()?;
        Some(self.mark(self.trace?.iter().nth(index)?))
    }

    fn cause(&self, ticket: Ticket) -> Origin {
        match self.trace.map(|trace| trace.cause(ticket)) {
            Some(Cause::Event(entry)) => Origin::Event(entry.number),
            Some(Cause::Outside) => Origin::Outside,
            _ => Origin::Unknown,
        }
    }

    fn excerpt(&self, entities: &[Entity], after: u64) -> Excerpt {
        let mut excerpt = Excerpt::default();
        let (Some(trace), Some((first, from))) = (self.trace, self.oldest()) else {
            let lacks_some = after < self.sim.scheduler().world_events();
            excerpt.events_from = lacks_some.then_some(self.sim.now());
            return excerpt;
        };
        excerpt.events_from = (first > after + 1).then_some(from);
        // One look in this table turns away nearly all of a crowd.
        let mut likely = [false; 4096];
        let cell = |entity: Entity| entity.id() as usize % 4096;
        entities.iter().for_each(|&it| likely[cell(it)] = true);
        let is_wanted = |entity: &Entity| likely[cell(*entity)] && entities.contains(entity);

        for entry in trace.iter().rev().take_while(|entry| entry.number > after) {
            if Some(entry.kind) == self.frame_loop {
                excerpt.loop_steps.push(self.mark(entry));
            } else if is_wanted(&entry.entity) {
                excerpt.marks.push(self.mark(entry));
            }
            if !trace.has_visits_from(entry) {
                excerpt.visits_from.get_or_insert(entry.time);
                continue;
            }
            let visits = trace.visits(entry);
            if visits.len() == 0 {
                continue;
            }
            for member in visits.filter(is_wanted) {
                excerpt.marks.push(Mark {
                    entity: member,
                    source: None,
                    cohort: Some(entry.entity),
                    ..self.mark(entry)
                });
            }
        }
        excerpt
    }

    fn recent(&self, each: &mut dyn FnMut(Glance) -> ControlFlow<()>) {
        let Some(trace) = self.trace else { return };
        let _ = trace.iter().rev().try_for_each(|entry| {
            let glance = |entity: Entity, is_visit: bool| Glance {
                number: entry.number,
                time: entry.time,
                entity,
                kind: self.number_of(entry.kind),
                is_visit,
            };
            each(glance(entry.entity, false))?;
            (trace.visits(entry)).try_for_each(|member| each(glance(member, true)))
        });
    }

    fn loop_rate(&self) -> Option<f64> {
        let (kind, newest) = (self.frame_loop?, self.trace?.iter().rev().take(LOOP_SEARCH));
        let mut steps = newest.filter(|entry| entry.kind == kind);
        let (last, before) = (steps.next()?.time, steps.next()?.time);
        let period = last - before;
        (period > Span::ZERO && self.sim.now() - last <= period).then(|| 1.0 / period.as_secs_f64())
    }

    fn pending(&self, entity: Entity) -> (Vec<Due>, usize) {
        let Some(scheduled) = self.scheduled(entity) else {
            return (Vec::new(), 0);
        };
        let first = scheduled.iter().take(MOST_PENDING).map(|pending| Due {
            mark: Mark {
                number: None,
                time: pending.time,
                entity,
                source: pending.source,
                ticket: Some(pending.ticket),
                kind: self.number_of(pending.event.kind()),
                cohort: None,
                data: Some(Arc::new(pending.event.clone())),
            },
            period: pending.period,
            repeats: pending.repeats,
            held: pending.held,
            suspended: pending.suspended,
        });
        (first.collect(), scheduled.len())
    }

    fn next_visits(&self, entity: Entity) -> Vec<Mark> {
        let marks = next_visits(self.sim, entity).into_iter().map(|visit| Mark {
            number: None,
            time: visit.time,
            entity,
            source: None,
            ticket: self.scheduled(visit.cohort).and_then(|scheduled| {
                let beat = scheduled.iter().find(|it| it.event.kind() == visit.kind);
                beat.map(|pending| pending.ticket)
            }),
            kind: self.number_of(visit.kind),
            cohort: Some(visit.cohort),
            data: None,
        });
        marks.collect()
    }

    fn clock(&self, entity: Entity) -> Option<(f64, Span)> {
        let (scheduled, timing) = (self.scheduled(entity)?, self.world().get::<&Timing>(entity));
        let behind = timing.map_or(Span::ZERO, |it| it.behind(&scheduled, self.sim.now()));
        Some((scheduled.rate(), behind))
    }

    fn levels(&self, entity: Entity) -> Vec<Gauge> {
        let levels = self.world().get::<&Levels<E>>(entity);
        let (Some(scheduled), Ok(levels)) = (self.scheduled(entity), levels) else {
            return Vec::new();
        };
        let mark = |(value, event): (f64, &E)| {
            let kind = event.kind();
            (value, self.number_of(kind), scheduled.due(kind))
        };
        let gauges = levels.iter().map(|level| Gauge {
            name: level.name().to_owned(),
            value: level.value(&scheduled, self.sim.now()),
            trend: level.trend(&scheduled, self.sim.now()),
            limits: level.limits(),
            flows: level
                .flows()
                .iter()
                .take(Gauge::MOST_FLOWS)
                .copied()
                .collect(),
            flow_count: level.flows().len(),
            marks: level.marks().map(mark).collect(),
        });
        gauges.collect()
    }

    fn deals(&self, entity: Entity) -> Vec<Deal> {
        self.sim.deals(entity)
    }

    fn scripts(&self, entity: Entity, most: usize) -> Vec<(Status, Vec<(&'static str, String)>)> {
        let Ok(entity) = self.sim.world().entity(entity) else {
            return Vec::new();
        };
        let stack = Vec::from_iter(script::stack::<E>(entity).enumerate());
        let stack = stack.into_iter().rev().take(most);
        stack
            .map(|(index, status)| (status, script::locals::<E>(entity, index)))
            .collect()
    }

    fn is_waiting(&self, entity: Entity) -> bool {
        self.world().entity(entity).is_ok_and(|it| {
            (it.get::<&Scheduled<E>>()).is_some_and(|it| it.iter().any(|it| !it.event.is_system()))
                || script::stack::<E>(it).next().is_some()
                || it.get::<&Flowing>().is_some_and(|it| it.share() == 0.0)
        })
    }

    fn count_pending(&self, walk: &mut Walk, counts: &mut [u64]) -> bool {
        walk.advance::<&Scheduled<E>>(self.world(), COUNTED, |scheduled| {
            for pending in scheduled.iter().filter(|it| !it.event.is_system()) {
                counts[self.number_of(pending.event.kind())] += 1;
            }
        })
    }

    fn costs(&self) -> Vec<(usize, Cost)> {
        let numbered = costs(self.sim).map(|(kind, cost)| (self.number_of(kind), cost));
        numbered.collect()
    }

    fn news(&self) -> Vec<(usize, u64)> {
        let counts = self
            .sim
            .layer::<Notes<E>>()
            .into_iter()
            .flat_map(|it| &it.news);
        counts
            .map(|&(kind, count)| (self.number_of(kind), count))
            .collect()
    }

    fn frames(&self, most: usize) -> (Usage, Vec<Usage>) {
        self.sim.monitor().map_or_else(Default::default, |monitor| {
            let frames = monitor.frames().rev().take(most);
            (monitor.total(), frames.copied().collect())
        })
    }
}
