//! The stored form of a [`Scheduled`], which is checked as it is read.

use serde::de::Error as _;
use serde::ser::{SerializeSeq, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::clock::MAX_RATE;
use super::{Clock, Scheduled, Timer};
use crate::{Event, Span, Ticket, Time};

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename = "Scheduled")]
struct Stored<E> {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    clock: Option<Clock>,
    events: Vec<Timer<E>>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(()),
        other => Err(D::Error::custom(format_args!(
            "pending events are in format version {other}, and this release reads version {VERSION}"
        ))),
    }
}

/// A way to write a `Scheduled`. If it is `BRIEF`, each event's fields are a list without names,
/// which a format that describes itself reads just the same.
struct Written<'a, E: Event, const BRIEF: bool>(&'a Scheduled<E>);

impl<E: Event + Serialize, const BRIEF: bool> Serialize for Written<'_, E, BRIEF> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut stored = serializer.serialize_struct("Scheduled", 3)?;
        stored.serialize_field("version", &VERSION)?;
        stored.serialize_field("clock", &self.0.own_clock())?;
        stored.serialize_field("events", &Events::<E, BRIEF>(self.0))?;
        stored.end()
    }
}

/// In firing order, so that equal components give equal bytes.
struct Events<'a, E: Event, const BRIEF: bool>(&'a Scheduled<E>);

impl<E: Event + Serialize, const BRIEF: bool> Serialize for Events<'_, E, BRIEF> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut events = serializer.serialize_seq(Some(self.0.len()))?;
        self.0.in_firing_order().try_for_each(|timer| {
            if !BRIEF {
                return events.serialize_element(&timer);
            }
            let Timer {
                due,
                ticket,
                source,
                span,
                own_clock,
                deadline,
                period,
                repeats,
                event,
            } = timer;
            events.serialize_element(&(
                due, ticket, source, span, own_clock, deadline, period, repeats, event,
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

    /// A quicker [`timers`](Self::timers) for the usual entity, which has no clock. None for others.
    #[inline(always)]
    pub(crate) fn plain_timers(&self) -> Option<impl Iterator<Item = Timer<&E>>> {
        match &self.storage {
            super::storage::Storage::Compact(compact) => {
                Some(compact.slots().map(|slot| slot.view(|| None)))
            }
            _ => None,
        }
    }
}

impl<'de, E: Event + Deserialize<'de>> Deserialize<'de> for Scheduled<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored::<E> { clock, events, .. } = Stored::deserialize(deserializer)?;
        Self::checked(clock, events)
    }
}

#[cfg(feature = "save")]
impl<E: Event> crate::save::HoldsEvents<E> for Scheduled<E> {
    fn read_old<'de, Old: Deserialize<'de>, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Option<Self>, D::Error> {
        let Stored::<Old> { clock, events, .. } = Stored::deserialize(stored)?;
        let events = events.into_iter().filter_map(|old| {
            Some(Timer {
                event: upgrade(old.event)?,
                due: old.due,
                ticket: old.ticket,
                source: old.source,
                span: old.span,
                own_clock: old.own_clock,
                deadline: old.deadline,
                period: old.period,
                repeats: old.repeats,
            })
        });
        Self::checked(clock, events.collect()).map(Some)
    }
}

impl<E: Event> Scheduled<E> {
    fn checked<X: serde::de::Error>(
        clock: Option<Clock>,
        mut events: Vec<Timer<E>>,
    ) -> Result<Self, X> {
        let mut scheduled = Self::default();
        if let Some(clock) = clock {
            scheduled.set_clock(clock);
        }
        events.sort_unstable_by_key(|timer| timer.ticket.bits());
        let mut previous = None;
        for timer in events {
            let fault = match previous.replace(timer.ticket) == Some(timer.ticket) {
                true => Some("shares its ticket with another"),
                false => fault(&timer, scheduled.own_clock()),
            };
            if let Some(fault) = fault {
                let kind = timer.event.kind();
                return Err(X::custom(format_args!(
                    "the pending event {kind:?} {fault}"
                )));
            }
            scheduled.insert(timer);
        }
        Ok(scheduled)
    }
}

/// Why the scheduler cannot have made this event.
fn fault<E: Event>(timer: &Timer<E>, clock: Option<&Clock>) -> Option<&'static str> {
    let fits_clock = match (timer.deadline, clock.filter(|_| timer.own_clock)) {
        (None, None) => true,
        (Some(_), Some(_)) if timer.due == Time::NEVER => true,
        (Some(_), None) if timer.is_suspended() => timer.due == Time::NEVER,
        // Rounding to a tick of the world leaves a deadline behind by less than the rate, and the end of
        // a catching up by as much again.
        (Some(deadline), Some(clock)) => {
            let behind = clock.read(timer.due).since(deadline).ticks();
            !clock.is_stopped() && behind <= 2 * u64::from(MAX_RATE)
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
    } else if !fits_clock {
        Some("has a deadline that does not fit its entity's clock")
    } else {
        None
    }
}
