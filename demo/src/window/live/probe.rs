//! What the visualizer reads, from the trace, the monitor and the world.

use hecs_desk::hecs::{Entity, EntityRef, World};
use hecs_desk::monitor::{Monitor, Usage, pending_by_kind};
use hecs_desk::trace::{Cause, Entry};
use hecs_desk::{Event, Scheduled, Ticket, Time};

use super::{EventOf, Live, with_frame};
use crate::scene::{Loop, Model, Place, ShellKind, View};
use crate::visualizer::{KindRow, Mark, PendingMark, Probe, SWEEP_RATE};
use crate::window::stage::Focus;

/// An entity may have any number of messages waiting.
const MOST_PENDING: usize = 200;

type KindOf<V> = <EventOf<V> as Event>::Kind;

impl<V: View> Live<V> {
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

impl<V: View> Probe for Live<V> {
    fn now(&self) -> Time {
        self.session.scheduler.now()
    }

    fn world(&self) -> &World {
        &self.session.world
    }

    fn is_sweeping(&self) -> bool {
        self.session.model.running_loop(&self.session.world) == Loop::Continuous
    }

    fn label(&self, entity: Entity) -> String {
        self.session.label(&self.view, entity)
    }

    fn place(&self, entity: EntityRef<'_>) -> Option<Place> {
        let focus = Focus {
            tinted: false,
            ..self.focus
        };
        with_frame(&self.session, &self.runner, focus, |frame| {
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
        self.runner.monitor()?.sampling_rate(entity, self.now())
    }

    fn past(&self) -> Box<dyn Iterator<Item = Mark> + '_> {
        // Just after a seek, the trace may still hold the future.
        let fired = self.session.scheduler.world_events();
        let entries = self
            .session
            .tape
            .trace
            .iter()
            .rev()
            .skip_while(move |entry| entry.number > fired);
        Box::new(entries.map(|entry| self.mark(entry)))
    }

    fn chain(&self, ticket: Ticket) -> Box<dyn Iterator<Item = Mark> + '_> {
        Box::new(
            self.session
                .tape
                .trace
                .chain(ticket)
                .map(|entry| self.mark(entry)),
        )
    }

    fn came_from_outside(&self, ticket: Ticket) -> bool {
        matches!(self.session.tape.trace.cause(ticket), Cause::Outside)
    }

    fn pending(&self, entity: Entity) -> Vec<PendingMark> {
        let Ok(scheduled) = self.session.world.get::<&Scheduled<EventOf<V>>>(entity) else {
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
        let shell = [ShellKind::Render, ShellKind::Command, ShellKind::Fade].map(KindOf::<V>::from);
        let fired = self
            .runner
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
        let pending = pending_by_kind::<EventOf<V>>(&self.session.world).into_iter();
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
            self.runner
                .monitor()
                .into_iter()
                .flat_map(|monitor| monitor.frames().rev().copied()),
        )
    }

    fn total(&self) -> Usage {
        self.runner
            .monitor()
            .map(Monitor::total)
            .unwrap_or_default()
    }
}
