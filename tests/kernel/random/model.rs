//! The rules, as plainly as they can be written: lists, and a search of them all at each step.
//! It shares no code with the library, and is kept slow and obvious.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hecs_desk::hecs::Entity;

use super::Probe;

pub(super) const NEVER: u64 = u64::MAX;
/// A fast clock outruns 64 bits, so own times are wider.
const ENDLESS: u128 = u128::MAX;

/// An entity's clock: it showed `own` at the world's time `world`, and has run at `rate` since.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    pub(super) rate: f64,
    world: u64,
    own: u128,
    /// Until then it is the world's clock, and ends where that does.
    ever_changed: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            rate: 1.0,
            world: 0,
            own: 0,
            ever_changed: false,
        }
    }
}

impl Clock {
    /// The rate as an exact fraction.
    fn fraction(&self) -> (u128, u128) {
        let (mut above, mut below) = (self.rate, 1_u64);
        while above.fract() != 0.0 {
            above *= 2.0;
            below = below
                .checked_mul(2)
                .expect("a rate that the model can hold");
        }
        (above as u128, below.into())
    }

    pub(super) fn reading(&self, now: u64) -> u128 {
        let (above, below) = self.fraction();
        self.own + nearest(u128::from(now - self.world) * above, below)
    }

    fn after(&self, start: u128, span: u64) -> u128 {
        let deadline = start + u128::from(span);
        let endless = span == NEVER || !self.ever_changed && narrow(deadline) == NEVER;
        if endless { ENDLESS } else { deadline }
    }

    /// A deadline that the clock already shows is due now, however slow the clock is.
    fn world_time(&self, deadline: u128, now: u64) -> u64 {
        if self.rate == 0.0 || deadline == ENDLESS {
            return NEVER;
        } else if deadline <= self.reading(now) {
            return now;
        }
        let (above, below) = self.fraction();
        let run = nearest((deadline - self.own) * below, above);
        narrow(u128::from(self.world) + run).max(now)
    }
}

fn nearest(above: u128, below: u128) -> u128 {
    (above + below / 2) / below
}

pub(super) fn narrow(ticks: u128) -> u64 {
    ticks.try_into().unwrap_or(NEVER)
}

/// A pending event.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) event: Probe,
    pub(super) time: u64,
    /// Set if it counts on the entity's clock.
    pub(super) own_deadline: Option<u128>,
    pub(super) period: Option<u64>,
    pub(super) repeats: Option<u32>,
    pub(super) source: Option<Entity>,
    pub(super) order: u64,
}

impl Entry {
    /// Events without a time are listed by what they have left.
    pub(super) fn rank(&self) -> (u64, u128, bool, Reverse<i8>, u64) {
        let Probe {
            system, priority, ..
        } = self.event;
        let priority = if system { 0 } else { priority };
        let left = match self.time {
            NEVER => self.own_deadline.unwrap_or(ENDLESS),
            _ => 0,
        };
        (self.time, left, system, Reverse(priority), self.order)
    }

    fn retime(&mut self, clock: &Clock, now: u64) {
        if let Some(deadline) = self.own_deadline {
            self.time = clock.world_time(deadline, now);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Object {
    pub(super) clock: Clock,
    pub(super) entries: Vec<Entry>,
}

impl Object {
    pub(super) fn held(&self, entry: &Entry) -> bool {
        self.clock.rate == 0.0 && entry.own_deadline.is_some()
    }

    pub(super) fn remaining(&self, entry: &Entry, now: u64) -> u64 {
        match entry.own_deadline {
            Some(deadline) => narrow(deadline.saturating_sub(self.clock.reading(now))),
            None if entry.time == NEVER => NEVER,
            None => entry.time - now,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum When {
    At(u64),
    AfterOnWorldClock(u64),
    AfterOnOwnClock(u64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    pub(super) event: Probe,
    pub(super) when: When,
    pub(super) period: Option<u64>,
    pub(super) repeats: Option<u32>,
    pub(super) sent_by: Option<Option<Entity>>,
}

#[derive(Debug)]
pub(super) enum Step {
    Nothing,
    Stalled(Entity),
    Fired(Entity, Entry),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Model {
    pub(super) now: u64,
    pub(super) objects: BTreeMap<Entity, Object>,
    /// The last order numbers given: the world's, then the system's.
    pub(super) orders: [u64; 2],
    pub(super) world_events: u64,
    pub(super) instant_limit: u64,
    pub(super) scheduled_for_this_instant: u64,
    /// The entity of the world event being handled.
    pub(super) handling: Option<Entity>,
}

impl Model {
    fn take_order(&mut self, event: Probe) -> u64 {
        let counter = &mut self.orders[usize::from(event.system)];
        *counter += 1;
        *counter
    }

    pub(super) fn object(&mut self, entity: Entity) -> &mut Object {
        self.objects.entry(entity).or_default()
    }

    /// Adds an event, and returns its order number.
    pub(super) fn add(&mut self, entity: Entity, request: Request) -> u64 {
        let (now, clock) = (self.now, self.object(entity).clock);
        let (time, own_deadline) = match request.when {
            When::At(time) => (time.max(now), None),
            When::AfterOnWorldClock(delay) => (now.saturating_add(delay), None),
            When::AfterOnOwnClock(delay) => (now, Some(clock.after(clock.reading(now), delay))),
        };
        let order = self.take_order(request.event);
        let mut entry = Entry {
            event: request.event,
            time,
            own_deadline,
            period: request.period,
            repeats: request.repeats,
            source: request.sent_by.unwrap_or(self.handling),
            order,
        };
        entry.retime(&clock, now);
        self.count(&entry);
        self.object(entity).entries.push(entry);
        order
    }

    fn count(&mut self, entry: &Entry) {
        if self.handling.is_some() && !entry.event.system && entry.time == self.now {
            self.scheduled_for_this_instant += 1;
        }
    }

    pub(super) fn remove(&mut self, entity: Entity, test: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let entries = &mut self.object(entity).entries;
        entries.extract_if(.., |entry| test(entry)).collect()
    }

    pub(super) fn set_rate(&mut self, entity: Entity, rate: f64) {
        let now = self.now;
        let Object { clock, entries } = self.object(entity);
        if rate != clock.rate {
            let (world, own) = (now, clock.reading(now));
            *clock = Clock {
                rate,
                world,
                own,
                ever_changed: true,
            };
            for entry in entries {
                entry.retime(clock, now);
            }
        }
    }

    /// Puts a copied component on the entity, and reindexes it.
    pub(super) fn adopt(&mut self, entity: Entity, mut object: Object) {
        object.entries.sort_by_key(Entry::rank);
        for entry in &mut object.entries {
            entry.order = self.take_order(entry.event);
            if entry.time < self.now {
                entry.time = self.now;
                entry.own_deadline = entry.own_deadline.map(|_| object.clock.reading(self.now));
            }
            self.count(entry);
        }
        self.objects.insert(entity, object);
    }

    /// The next event that can fire.
    pub(super) fn next(&self) -> Option<(Entity, &Entry)> {
        let objects = self.objects.iter();
        objects
            .flat_map(|(&entity, object)| object.entries.iter().map(move |entry| (entity, entry)))
            .filter(|(_, entry)| entry.time != NEVER)
            .min_by_key(|(_, entry)| entry.rank())
    }

    pub(super) fn step_until(&mut self, limit: u64) -> Step {
        self.handling = None;
        let Some((entity, entry)) = self.next().filter(|(_, entry)| entry.time <= limit) else {
            if limit != NEVER {
                self.advance(limit);
            }
            return Step::Nothing;
        };
        let entry = entry.clone();
        self.advance(entry.time);
        if entry.event.system {
            self.scheduled_for_this_instant = 0;
        } else if self.scheduled_for_this_instant > self.instant_limit {
            self.scheduled_for_this_instant = 0;
            return Step::Stalled(entity);
        } else {
            self.handling = Some(entity);
            self.world_events += 1;
        }
        self.remove(entity, |other| other.rank() == entry.rank());
        self.rearm(entity, entry.clone());
        Step::Fired(entity, entry)
    }

    fn advance(&mut self, time: u64) {
        if time > self.now {
            self.now = time;
            self.scheduled_for_this_instant = 0;
        }
    }

    fn rearm(&mut self, entity: Entity, mut entry: Entry) {
        let Some(period) = entry.period.filter(|_| entry.repeats != Some(1)) else {
            return;
        };
        entry.repeats = entry.repeats.map(|left| left - 1);
        entry.order = self.take_order(entry.event);
        entry.time = entry.time.saturating_add(period);
        let now = self.now;
        let object = self.object(entity);
        entry.own_deadline = entry
            .own_deadline
            .map(|own| object.clock.after(own, period));
        entry.retime(&object.clock, now);
        object.entries.push(entry);
    }
}
