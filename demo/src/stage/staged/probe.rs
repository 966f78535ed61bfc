//! What the visualizer reads, from the trace, the monitor and the world.

use hecs_desk::cohort::next_visits;
use hecs_desk::hecs::{Entity, EntityRef, World};
use hecs_desk::monitor::{Monitor, Usage, pending_by_kind};
use hecs_desk::trace::{Cause, Entry, Trace};
use hecs_desk::{Event, Scheduled, Ticket, Time};

use super::{EventOf, KindOf, Staged, with_frame};
use crate::scene::{Loop, Model, Place, Shell, View};
use crate::stage::echo::label;
use crate::stage::interface::Focus;
use crate::visualizer::{Excerpt, KindRow, Mark, PendingMark, Probe, SWEEP_RATE};

/// An entity may have any number of messages waiting.
const MOST_PENDING: usize = 200;

impl<V: View> Staged<V> {
    fn trace(&self) -> Option<&Trace<EventOf<V>>> {
        self.sim.layer()
    }

    fn number_of(&self, kind: KindOf<V>) -> usize {
        let mut kinds = self.kinds.borrow_mut();
        kinds
            .iter()
            .position(|&known| known == kind)
            .unwrap_or_else(|| {
                kinds.push(kind);
                kinds.len() - 1
            })
    }

    fn mark(&self, entry: &Entry<KindOf<V>>) -> Mark {
        let Entry {
            time,
            entity,
            source,
            ticket,
            kind,
            ..
        } = *entry;
        Mark {
            time,
            entity,
            source,
            ticket: Some(ticket),
            kind: self.number_of(kind),
            cohort: None,
        }
    }
}

impl<V: View> Probe for Staged<V> {
    fn now(&self) -> Time {
        self.sim.now()
    }

    fn world(&self) -> &World {
        self.sim.world()
    }

    fn is_sweeping(&self) -> bool {
        self.model.running_loop(self.sim.world()) == Loop::Continuous
    }

    fn label(&self, entity: Entity) -> String {
        label(self.world(), entity, V::name)
    }

    fn place(&self, entity: EntityRef<'_>) -> Option<Place> {
        let focus = Focus {
            tinted: false,
            ..self.focus
        };
        with_frame(&self.sim, &self.model, focus, |frame| {
            self.view.place(frame, entity)
        })
    }

    fn kind_name(&self, kind: usize) -> String {
        self.kinds
            .borrow()
            .get(kind)
            .map_or_else(String::new, |kind| format!("{kind:?}"))
    }

    fn sampling_rate(&self, entity: Entity) -> Option<f64> {
        if self.is_sweeping() {
            return Some(SWEEP_RATE.into());
        }
        self.sim.monitor()?.sampling_rate(entity, self.now())
    }

    fn last_visit(&self, entity: Entity) -> Option<Time> {
        self.sim.monitor()?.last_visit(entity)
    }

    fn excerpt(&self, entities: &[Entity], after: Option<Mark>) -> Excerpt {
        let mut excerpt = Excerpt::default();
        let Some(trace) = self.trace() else {
            return excerpt;
        };
        // One look in this table turns away nearly all of a crowd.
        let mut likely = [false; 4096];
        let cell = |entity: Entity| entity.id() as usize % 4096;
        for &entity in entities {
            likely[cell(entity)] = true;
        }
        let is_wanted = |entity: &Entity| likely[cell(*entity)] && entities.contains(entity);
        let after = after.map(|mark| (mark.ticket, mark.time, mark.entity));

        excerpt.newest = trace.iter().next_back().map(|entry| self.mark(entry));
        for entry in trace.iter().rev() {
            if after == Some((Some(entry.ticket), entry.time, entry.entity)) {
                excerpt.continues = true;
                return excerpt;
            }
            if is_wanted(&entry.entity) {
                excerpt.marks.push(self.mark(entry));
            }
            if !trace.has_visits_from(entry) {
                excerpt.visits_from = excerpt.visits_from.max(entry.time);
                continue;
            }
            for member in trace.visits(entry).filter(is_wanted) {
                excerpt.marks.push(Mark {
                    entity: member,
                    source: None,
                    cohort: Some(entry.entity),
                    ..self.mark(entry)
                });
            }
        }
        let oldest = trace.iter().next().filter(|oldest| oldest.number > 1);
        excerpt.events_from = oldest.map_or(Time::ZERO, |oldest| oldest.time);
        excerpt
    }

    fn visited(&self, since: Time) -> Box<dyn Iterator<Item = (Time, Entity)> + '_> {
        Box::new(self.trace().into_iter().flat_map(move |trace| {
            let recent = (trace.iter().rev()).take_while(move |entry| entry.time >= since);
            recent.flat_map(|entry| {
                let entities = [entry.entity].into_iter().chain(trace.visits(entry));
                entities.map(|entity| (entry.time, entity))
            })
        }))
    }

    fn past(&self) -> Box<dyn Iterator<Item = Mark> + '_> {
        let entries = self
            .trace()
            .into_iter()
            .flat_map(|trace| trace.iter().rev());
        Box::new(entries.map(|entry| self.mark(entry)))
    }

    fn chain(&self, ticket: Ticket) -> Box<dyn Iterator<Item = Mark> + '_> {
        let entries = self
            .trace()
            .into_iter()
            .flat_map(move |trace| trace.chain(ticket));
        Box::new(entries.map(|entry| self.mark(entry)))
    }

    fn came_from_outside(&self, ticket: Ticket) -> bool {
        self.trace()
            .is_some_and(|trace| matches!(trace.cause(ticket), Cause::Outside))
    }

    fn pending(&self, entity: Entity) -> Vec<PendingMark> {
        let Ok(scheduled) = self.world().get::<&Scheduled<EventOf<V>>>(entity) else {
            return Vec::new();
        };
        let marks = scheduled.iter().take(MOST_PENDING).map(|pending| {
            let kind = self.number_of(pending.event.kind());
            let mark = Mark {
                time: pending.time,
                entity,
                source: pending.source,
                ticket: Some(pending.ticket),
                kind,
                cohort: None,
            };
            PendingMark {
                mark,
                text: format!("{:?}", pending.event),
                period: pending.period,
            }
        });
        marks.collect()
    }

    fn next_visits(&self, entity: Entity) -> Vec<Mark> {
        let marks = next_visits(&self.sim, entity).into_iter().map(|visit| {
            let scheduled = self.world().get::<&Scheduled<EventOf<V>>>(visit.cohort);
            let ticket = scheduled.ok().and_then(|scheduled| {
                let beat = (scheduled.iter()).find(|pending| pending.event.kind() == visit.kind);
                beat.map(|pending| pending.ticket)
            });
            Mark {
                time: visit.time,
                entity,
                source: None,
                ticket,
                kind: self.number_of(visit.kind),
                cohort: Some(visit.cohort),
            }
        });
        marks.collect()
    }

    fn kinds(&self) -> Vec<KindRow> {
        let shell = Shell::ALL.map(|shell| KindOf::<V>::from(shell.kind()));
        let fired = self
            .sim
            .monitor()
            .map_or(&[][..], Monitor::kinds)
            .iter()
            .map(|cost| {
                (
                    cost.kind,
                    KindRow {
                        fired: cost.events,
                        seconds: cost.cost.as_secs_f64(),
                        pending: 0,
                    },
                )
            });
        let pending = pending_by_kind::<EventOf<V>>(self.sim.world()).into_iter();
        let pending = pending.map(|(kind, pending)| {
            (
                kind,
                KindRow {
                    pending,
                    ..KindRow::default()
                },
            )
        });
        let mut rows: Vec<KindRow> = Vec::new();
        for (kind, part) in fired
            .chain(pending)
            .filter(|(kind, _)| !shell.contains(kind))
        {
            let number = self.number_of(kind);
            rows.resize(rows.len().max(number + 1), KindRow::default());
            rows[number].fired += part.fired;
            rows[number].seconds += part.seconds;
            rows[number].pending += part.pending;
        }
        rows
    }

    fn frames(&self) -> Box<dyn Iterator<Item = Usage> + '_> {
        Box::new(
            self.sim
                .monitor()
                .into_iter()
                .flat_map(|monitor| monitor.frames().rev().copied()),
        )
    }

    fn total(&self) -> Usage {
        self.sim.monitor().map(Monitor::total).unwrap_or_default()
    }
}
