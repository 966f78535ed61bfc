//! The stored form of a [`Scheduled`], which is checked as it is read.

use serde::de::Error as _;
use serde::ser::{SerializeSeq, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use hecs::Entity;

use super::clock::MAX_RATE;
use super::{Counts, Lag, OwnClock, OwnTime, Scheduled, Stage, Tie, Timer};
use crate::versioned::Versioned;
use crate::{Event, Span, Ticket, Time};

/// It adds `more` to version 1, which is still written when that is empty.
const VERSION: u32 = 2;

#[derive(Deserialize)]
#[serde(rename = "Scheduled")]
struct Stored<E> {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    clock: Option<OwnClock>,
    events: Vec<StoredTimer<E>>,
    #[serde(default)]
    more: Option<Box<More>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Timer")]
struct StoredTimer<E> {
    due: Time,
    ticket: Ticket,
    source: Option<Entity>,
    span: Span,
    own_clock: bool,
    deadline: Option<OwnTime>,
    period: Option<Span>,
    repeats: Option<u32>,
    event: E,
}

impl<E> StoredTimer<E> {
    #[inline]
    fn new(timer: Timer<E>) -> Self {
        let (own_clock, deadline) = timer.counts.to_stored();
        Self {
            due: timer.due,
            ticket: timer.ticket,
            source: timer.source,
            span: timer.span,
            own_clock,
            deadline,
            period: timer.period,
            repeats: timer.repeats,
            event: timer.event,
        }
    }

    #[inline]
    fn into_timer<New>(self, upgrade: impl Fn(E) -> Option<New>) -> Option<Timer<New>> {
        Some(Timer {
            due: self.due,
            ticket: self.ticket,
            source: self.source,
            span: self.span,
            counts: Counts::from_stored(self.own_clock, self.deadline),
            period: self.period,
            repeats: self.repeats,
            event: upgrade(self.event)?,
            depth: 0,
            is_woken: false,
        })
    }
}

/// What few entities have.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct More {
    lag: Vec<Stage>,
    /// Each event whose depth is not 0. This list and the next are in the order of the tickets.
    depths: Vec<(Ticket, u16)>,
    woken: Vec<Ticket>,
    is_stray: bool,
}

impl More {
    #[inline]
    fn of<E: Event>(scheduled: &Scheduled<E>) -> Option<Box<Self>> {
        let is_usual = scheduled.lag().is_empty() && !scheduled.tie.is_stray();
        (!is_usual || scheduled.has_woken()).then(|| Self::of_unusual(scheduled))
    }

    #[cold]
    fn of_unusual<E: Event>(scheduled: &Scheduled<E>) -> Box<Self> {
        let timers = || scheduled.sorted_by(|timer| timer.ticket.bits());
        let deep = timers().filter(|it| it.depth > 0);
        Box::new(Self {
            lag: scheduled.lag().stages().to_vec(),
            depths: deep.map(|it| (it.ticket, it.depth)).collect(),
            woken: timers()
                .filter(|it| it.is_woken)
                .map(|it| it.ticket)
                .collect(),
            is_stray: scheduled.tie.is_stray(),
        })
    }

    fn complete<E>(&self, timer: &mut Timer<E>) {
        let ticket = timer.ticket.bits();
        let found = (self.depths).binary_search_by_key(&ticket, |it| it.0.bits());
        timer.depth = found.map_or(0, |index| self.depths[index].1);
        timer.is_woken = (self.woken.binary_search_by_key(&ticket, |it| it.bits())).is_ok();
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u32::deserialize(deserializer)? {
        1..=VERSION => Ok(()),
        other => Err(D::Error::custom(format_args!(
            "pending events are in format version {other}, and this release reads up to version {VERSION}"
        ))),
    }
}

/// A way to write a `Scheduled`. If it is `BRIEF`, each event's fields are a list without names,
/// which a format that describes itself reads just the same.
struct Written<'a, E: Event, const BRIEF: bool>(&'a Scheduled<E>);

impl<E: Event + Serialize, const BRIEF: bool> Serialize for Written<'_, E, BRIEF> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let more = More::of(self.0);
        let mut stored =
            serializer.serialize_struct("Scheduled", 3 + usize::from(more.is_some()))?;
        stored.serialize_field("version", if more.is_some() { &VERSION } else { &1 })?;
        stored.serialize_field("clock", &self.0.own_clock())?;
        stored.serialize_field("events", &Events::<E, BRIEF>(self.0))?;
        if more.is_some() {
            stored.serialize_field("more", &more)?;
        }
        stored.end()
    }
}

/// In firing order, so that equal components give equal bytes.
struct Events<'a, E: Event, const BRIEF: bool>(&'a Scheduled<E>);

impl<E: Event + Serialize, const BRIEF: bool> Serialize for Events<'_, E, BRIEF> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut events = serializer.serialize_seq(Some(self.0.len()))?;
        self.0.in_order_of_due().try_for_each(|timer| {
            let it = StoredTimer::new(timer);
            if !BRIEF {
                return events.serialize_element(&it);
            }
            let (clock, deadline) = (it.own_clock, it.deadline);
            events.serialize_element(&(
                it.due, it.ticket, it.source, it.span, clock, deadline, it.period, it.repeats,
                it.event,
            ))
        })?;
        events.end()
    }
}

impl<E: Event + Serialize> Serialize for Scheduled<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Written::<E, false>(self).serialize(serializer)
    }
}

#[cfg(feature = "save")]
impl<E: Event + Serialize> Scheduled<E> {
    /// For a binary file, where the names would be most of the work.
    pub(crate) fn brief(&self) -> impl Serialize {
        Written::<E, true>(self)
    }
}

impl<'de, E: Event + Deserialize<'de>> Deserialize<'de> for Scheduled<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::checked(Stored::deserialize(Versioned(deserializer))?, Some)
    }
}

#[cfg(feature = "save")]
impl<E: Event> crate::versioned::HoldsEvents<E> for Scheduled<E> {
    fn read_old<'de, Old: Deserialize<'de>, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Self, D::Error> {
        Self::checked(Stored::deserialize(Versioned(stored))?, upgrade)
    }
}

impl<E: Event> Scheduled<E> {
    #[inline]
    fn checked<Old, X: serde::de::Error>(
        stored: Stored<Old>,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Self, X> {
        let events = stored.events.into_iter();
        let events = events.filter_map(|it| it.into_timer(&upgrade)).collect();
        Self::from_parts(stored.clock, events, stored.more).map_err(X::custom)
    }

    /// Takes no format's error, so that it is compiled once for all of them.
    fn from_parts(
        clock: Option<OwnClock>,
        mut events: Vec<Timer<E>>,
        more: Option<Box<More>>,
    ) -> Result<Self, String> {
        let mut scheduled = Self::default();
        let mut lag = Lag::NONE;
        if let Some(more) = more {
            events.iter_mut().for_each(|timer| more.complete(timer));
            scheduled.tie = if more.is_stray {
                Tie::STRAY
            } else {
                Tie::default()
            };
            lag = Lag::new(more.lag);
        }
        match clock {
            Some(clock) if lag.stages().iter().all(Stage::is_valid) => {
                OwnClock::check(clock.rate()).map_err(|error| error.to_string())?;
                scheduled.set_lag(clock, lag, |_| false);
            }
            None if lag.is_empty() => {}
            _ => return Err("the entity is behind in a way that no run can be".into()),
        }
        events.sort_unstable_by_key(|timer| timer.ticket.bits());
        let mut previous = None;
        for timer in events {
            let fault = match previous.replace(timer.ticket) == Some(timer.ticket) {
                true => Some("shares its ticket with another"),
                false => fault(&timer, scheduled.own_clock(), scheduled.lag()),
            };
            if let Some(fault) = fault {
                let kind = timer.event.kind();
                return Err(format!("the pending event {kind:?} {fault}"));
            }
            scheduled.insert(timer);
        }
        Ok(scheduled)
    }
}

/// Why the scheduler cannot have made this event.
fn fault<E: Event>(timer: &Timer<E>, clock: Option<&OwnClock>, lag: &Lag) -> Option<&'static str> {
    let fits_clock = match (timer.counts, clock) {
        (Counts::OnWorldClock, _) | (Counts::OnOwnClock(None), None) => true,
        (Counts::Suspended { .. }, _) => timer.due == Time::NEVER,
        (Counts::OnOwnClock(Some(_)), Some(_)) if timer.due == Time::NEVER => true,
        // Rounding to a tick of the world leaves a deadline behind by less than the rate, and the end of
        // a catching up in format 1 by as much again. A group that is behind may have any that it missed.
        (Counts::OnOwnClock(Some(deadline)), Some(clock)) => {
            let behind = clock.read(timer.due).since(deadline).ticks();
            !clock.is_stopped() && (behind <= 2 * u64::from(MAX_RATE) || timer.depth > 0)
        }
        _ => false,
    };
    if timer.period == Some(Span::ZERO) {
        Some("has a period of zero")
    } else if timer.repeats == Some(0) {
        Some("has a count of zero")
    } else if timer.repeats.is_some() && timer.period.is_none() {
        Some("has a count and no period")
    } else if !(1..=Ticket::MAX_SAVED_ORDER).contains(&timer.ticket.order()) {
        Some("has an order number that no scheduler gives")
    } else if timer.ticket.is_system() != timer.event.is_system() {
        Some("has a world ticket and is a system event, or the reverse")
    } else if timer.depth > lag.depth() || timer.is_on_own_clock() && timer.depth < lag.depth() {
        Some("counts in a group that its entity is not in")
    } else if !fits_clock {
        Some("has a deadline that does not fit its entity's clock")
    } else {
        None
    }
}
