//! Checks that a component reads as its model does.

use hecs_desk::{Scheduled, Span, Time};

use super::Probe;
use super::model::{Entry, Object, narrow};

pub(super) fn component(real: &Scheduled<Probe>, object: &Object, now: u64, kind: u16) {
    let mut entries: Vec<&Entry> = object.entries.iter().collect();
    entries.sort_by_key(|entry| entry.rank());
    assert_eq!(real.len(), entries.len());
    assert_eq!(real.is_empty(), entries.is_empty());
    assert_eq!(real.iter().count(), entries.len());
    assert_eq!(real.rate(), object.clock.rate);
    let time = Time::from_ticks(now);
    assert_eq!(real.clock(time).ticks(), narrow(object.clock.reading(now)));

    for (pending, entry) in real.iter().zip(&entries) {
        assert_eq!(*pending.event, entry.event, "{object:#?}");
        assert_eq!(pending.time.ticks(), entry.time, "{entry:?}");
        assert_eq!(pending.period.map(Span::ticks), entry.period);
        assert_eq!(pending.repeats, entry.repeats);
        assert_eq!(pending.held, object.held(entry), "{entry:?}");
        assert_eq!(pending.source, entry.source);
        assert_eq!(pending.ticket.order(), entry.order);
        assert_eq!(pending.ticket.is_system(), entry.event.system);
    }

    entries.retain(|entry| entry.event.kind == kind);
    let first = entries.first();
    assert_eq!(real.contains(kind), first.is_some());
    assert_eq!(real.due(kind).map(Time::ticks), first.map(|e| e.time));
    let remaining = first.map(|entry| object.remaining(entry, now));
    assert_eq!(real.remaining(kind, time).map(Span::ticks), remaining);
    assert_eq!(real.repeats(kind), first.and_then(|entry| entry.repeats));
}
