use std::{collections::VecDeque, fmt, time::Duration};

use hecs::Entity;

use super::kinds::Kinds;
use super::rates::Rates;
use super::{KindCost, Phase, Usage};
use crate::{Event, Fired, Time};

/// The most events between two readings of the clock.
const LONGEST_RUN: u64 = 128;

/// What the time since the last reading of the clock is charged to.
#[derive(Clone, Copy)]
enum Charge {
    NoKind,
    /// One event: the row of its kind, and its number.
    Timed(usize, u64),
    Untimed,
}

/// Adds up wall time and events. The [module's page](super) shows how to feed it.
///
/// Every `wall` argument is a reading of one clock. One that goes back counts as no time passing.
#[derive(Clone)]
pub struct Monitor<E: Event> {
    phase: Phase,
    since: Option<Duration>,
    charge: Charge,
    /// The clock must be read for the event of this number, at the latest.
    read_by: u64,
    frame: Usage,
    total: Usage,
    history: VecDeque<Usage>,
    history_limit: usize,
    kinds: Kinds<E::Kind>,
    rates: Rates,
}

impl<E: Event> Monitor<E> {
    /// A monitor that remembers 600 frames and follows up to 1,048,576 entities.
    pub fn new() -> Self {
        Self::with_limits(600, 1 << 20)
    }

    /// A monitor that remembers so many frames, and follows the entities whose
    /// [`id`](Entity::id) is below `entities`, at 32 bytes each. Memory is taken as it is needed.
    pub fn with_limits(frames: usize, entities: usize) -> Self {
        Self {
            phase: Phase::Free,
            since: None,
            charge: Charge::NoKind,
            read_by: 0,
            frame: Usage::default(),
            total: Usage::default(),
            history: VecDeque::new(),
            history_limit: frames,
            kinds: Kinds::new(),
            rates: Rates::new(entities),
        }
    }

    /// The numbers of frames and entities that it was [made with](Self::with_limits).
    pub fn limits(&self) -> (usize, usize) {
        (self.history_limit, self.rates.limit)
    }

    /// Counts the time from `wall` on as `phase`.
    pub fn enter(&mut self, phase: Phase, wall: Duration) {
        let spent = wall.saturating_sub(self.since.replace(wall).unwrap_or(wall));
        self.frame.spend(self.phase, spent);
        self.total.spend(self.phase, spent);
        match std::mem::replace(&mut self.charge, Charge::NoKind) {
            Charge::NoKind => {}
            Charge::Timed(row, number) => self.kinds.charge(row, number, spent),
            Charge::Untimed => self.kinds.share(spent),
        }
        (self.phase, self.read_by) = (phase, 0);
    }

    /// Notes an event that is about to be handled. The time until the next call is its cost.
    pub fn event(&mut self, fired: &Fired<E>, wall: Duration) {
        let row = self.count(fired);
        self.start_timing(row, wall);
    }

    /// [`event`](Self::event), which reads the clock only for a [sample](super::sampler) of them.
    #[inline]
    pub(crate) fn sample(&mut self, fired: &Fired<E>, wall: impl FnOnce() -> Duration) {
        let (row, number) = (self.count(fired), self.total.events);
        match row {
            Some(row) if !self.kinds.samplers[row].wants(number) => {
                if number >= self.read_by {
                    self.start_untimed_run(wall());
                }
                self.kinds.samplers[row].skip();
            }
            _ => self.start_timing(row, wall()),
        }
    }

    /// Counts an event and its visit. Returns the row of its kind.
    #[inline(always)]
    fn count(&mut self, fired: &Fired<E>) -> Option<usize> {
        self.frame.events += 1;
        self.total.events += 1;
        if !fired.event.is_system() {
            let is_new = (self.rates).visit(fired.entity, fired.time, self.total.frames);
            self.frame.visited += u64::from(is_new);
            self.total.visited += u64::from(is_new);
        }
        self.kinds.count(&fired.event)
    }

    #[inline(never)]
    fn start_timing(&mut self, row: Option<usize>, wall: Duration) {
        self.enter(Phase::Simulate, wall);
        self.charge = row.map_or(Charge::NoKind, |row| Charge::Timed(row, self.total.events));
    }

    #[inline(never)]
    fn start_untimed_run(&mut self, wall: Duration) {
        self.enter(Phase::Simulate, wall);
        (self.charge, self.read_by) = (Charge::Untimed, self.total.events + LONGEST_RUN);
    }

    /// Starts fetching what an event for this entity would read.
    #[inline]
    pub(crate) fn expect(&self, entity: Entity) {
        self.rates.prefetch(entity);
    }

    /// Notes how far the simulation is behind the wall clock.
    pub fn set_lag(&mut self, lag: Duration) {
        (self.frame.lag, self.total.lag) = (lag, lag);
    }

    /// Ends a frame. The time from `wall` on is free.
    pub fn end_frame(&mut self, wall: Duration) {
        self.enter(Phase::Free, wall);
        let mut frame = std::mem::take(&mut self.frame);
        frame.close_frame();
        self.frame.lag = frame.lag;
        self.total.frames += 1;
        self.total.slow += frame.slow;
        self.kinds.end_frame();
        self.history.push_back(frame);
        if self.history.len() > self.history_limit {
            self.history.pop_front();
        }
    }

    /// Notes the visits that a cohort has made.
    pub(crate) fn visit_members(&mut self, members: &[Entity], time: Time) {
        let mut visited = 0;
        for (index, &member) in members.iter().enumerate() {
            // Far enough ahead for its record to arrive from memory in time.
            if let Some(&later) = members.get(index + 24) {
                self.rates.prefetch(later);
            }
            visited += u64::from(self.rates.visit(member, time, self.total.frames));
        }
        self.frame.visited += visited;
        self.total.visited += visited;
    }

    /// After a rewind, the visits that it knows of may lie in the future.
    pub(crate) fn forget_visits(&mut self) {
        self.rates.clear();
    }

    /// Everything so far.
    pub fn total(&self) -> Usage {
        self.total
    }

    /// The latest frames, oldest first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = &Usage> + ExactSizeIterator {
        self.history.iter()
    }

    /// The events so far by kind, in the order first seen. Only the first 256 kinds have a row.
    pub fn kinds(&self) -> &[KindCost<E::Kind>] {
        &self.kinds.total
    }

    /// The same for the last frame alone.
    pub fn last_frame_kinds(&self) -> &[KindCost<E::Kind>] {
        &self.kinds.last_frame
    }

    /// How often the entity has lately been visited, in visits a simulated second. Events of one
    /// instant are one visit, and the figure falls towards 0 once visits stop. `None` until its
    /// second visit.
    pub fn sampling_rate(&self, entity: Entity, now: Time) -> Option<f64> {
        self.rates.rate(entity, now)
    }

    /// When the entity's last world event fired.
    pub fn last_visit(&self, entity: Entity) -> Option<Time> {
        self.rates.last_visit(entity)
    }
}

impl<E: Event> Default for Monitor<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Event> fmt::Debug for Monitor<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor")
            .field("total", &self.total)
            .field("kinds", &self.kinds.total)
            .finish_non_exhaustive()
    }
}
