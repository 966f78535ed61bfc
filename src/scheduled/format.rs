//! The stored form of a [`Scheduled`], which is checked as it is read.

use serde::de::Error as _;
use serde::ser::{SerializeSeq, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::clock::MAX_RATE;
use super::{Clock, Lag, Scheduled, Stage, Timer};
use crate::tie::Tie;
use crate::versioned::Versioned;
use crate::{Event, Span, Ticket, Time};

/// It adds `more` to version 1, which is still written when that is empty.
const VERSION: u32 = 2;

#[derive(Deserialize)]
#[serde(rename = "Scheduled")]
struct Stored<E> {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    clock: Option<Clock>,
    events: Vec<Timer<E>>,
    #[serde(default)]
    more: Option<Box<More>>,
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
                ..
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
        let stored = Stored::<E>::deserialize(Versioned(deserializer))?;
        Self::checked(stored.clock, stored.events, stored.more)
    }
}

#[cfg(feature = "save")]
impl<E: Event> crate::save::HoldsEvents<E> for Scheduled<E> {
    fn read_old<'de, Old: Deserialize<'de>, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Option<Self>, D::Error> {
        let stored = Stored::<Old>::deserialize(Versioned(stored))?;
        let events = stored.events.into_iter().filter_map(|old| {
            let timer = old.with(());
            Some(timer.with(upgrade(old.event)?))
        });
        Self::checked(stored.clock, events.collect(), stored.more).map(Some)
    }
}

impl<E: Event> Scheduled<E> {
    fn checked<X: serde::de::Error>(
        clock: Option<Clock>,
        mut events: Vec<Timer<E>>,
        more: Option<Box<More>>,
    ) -> Result<Self, X> {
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
                Clock::check(clock.rate()).map_err(X::custom)?;
                scheduled.set_lag(clock, lag, |_| false);
            }
            None if lag.is_empty() => {}
            _ => {
                return Err(X::custom(
                    "the entity is behind in a way that no run can be",
                ));
            }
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
fn fault<E: Event>(timer: &Timer<E>, clock: Option<&Clock>, lag: &Lag) -> Option<&'static str> {
    let fits_clock = match (timer.deadline, clock.filter(|_| timer.own_clock)) {
        (None, None) => true,
        (Some(_), Some(_)) if timer.due == Time::NEVER => true,
        (Some(_), None) if timer.is_suspended() => timer.due == Time::NEVER,
        // Rounding to a tick of the world leaves a deadline behind by less than the rate, and the end of
        // a catching up in format 1 by as much again. A group that is behind may have any that it missed.
        (Some(deadline), Some(clock)) => {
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
    } else if timer.depth > lag.depth() || timer.own_clock && timer.depth < lag.depth() {
        Some("counts in a group that its entity is not in")
    } else if !fits_clock {
        Some("has a deadline that does not fit its entity's clock")
    } else {
        None
    }
}
