//! What the visualizer reads, from the trace, the monitor and the world.

use hecs_desk::hecs::{Entity, EntityRef, World};
use hecs_desk::monitor::{Monitor, Usage, pending_by_kind};
use hecs_desk::trace::{Cause, Entry, Trace};
use hecs_desk::{Event, Scheduled, Ticket, Time};

use super::{EventOf, KindOf, Staged, with_frame};
use crate::scene::{Loop, Model, Place, Shell, View};
use crate::stage::echo::label;
use crate::stage::interface::Focus;
use crate::visualizer::{KindRow, Mark, PendingMark, Probe, SWEEP_RATE};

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
            ticket,
            kind: self.number_of(kind),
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
                ticket: pending.ticket,
                kind,
            };
            PendingMark {
                mark,
                text: format!("{:?}", pending.event),
                period: pending.period,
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
