use hecs::Entity;

use crate::prefetch::prefetch;
use crate::{Span, TICKS_PER_SECOND, Time};

/// How often each entity is visited, indexed by its id. hecs reuses ids, so they stay dense.
#[derive(Clone)]
pub(super) struct Rates {
    visits: Vec<Option<Visits>>,
    pub(super) limit: usize,
}

#[derive(Clone, Copy)]
struct Visits {
    entity: Entity,
    last: Time,
    /// A moving average; zero until the second visit.
    interval: Span,
    /// The frame of the last visit, wrapped.
    frame: u32,
    /// How many gaps in a row were far shorter than the average.
    short_gaps: u8,
}

impl Rates {
    pub(super) fn new(limit: usize) -> Self {
        let visits = Vec::new();
        Self { visits, limit }
    }

    pub(super) fn clear(&mut self) {
        self.visits.clear();
    }

    /// Notes a visit. False if the entity is known to have had one in this frame already.
    #[inline]
    pub(super) fn visit(&mut self, entity: Entity, time: Time, frame: u64) -> bool {
        let frame = frame as u32;
        match self.visits.get_mut(entity.id() as usize) {
            Some(Some(known)) if known.entity == entity && known.last <= time => {
                let (mean, gap) = (known.interval.ticks(), time.ticks() - known.last.ticks());
                known.short_gaps = match gap {
                    0 => known.short_gaps,
                    _ if gap < mean / 8 => known.short_gaps + 1,
                    _ => 0,
                };
                known.interval = Span::from_ticks(match (mean, gap) {
                    (0, _) | (_, 0) => mean + gap,
                    // It has woken, and the average still has its rest in it.
                    _ if known.short_gaps == 3 => gap,
                    _ => mean - mean / 4 + gap / 4,
                });
                (known.last, known.short_gaps) = (time, known.short_gaps % 3);
                std::mem::replace(&mut known.frame, frame) != frame
            }
            _ => self.first_visit(entity, time, frame),
        }
    }

    /// For a new entity, or a clock that was rewound.
    #[inline(never)]
    fn first_visit(&mut self, entity: Entity, time: Time, frame: u32) -> bool {
        let id = entity.id() as usize;
        if id >= self.limit {
            return true;
        }
        if id >= self.visits.len() {
            let length = (id + 1).next_power_of_two().min(self.limit);
            self.visits.reserve_exact(length - self.visits.len());
            self.visits.resize(length, None);
        }
        let previous = self.visits[id].replace(Visits {
            entity,
            last: time,
            interval: Span::ZERO,
            frame,
            short_gaps: 0,
        });
        previous.is_none_or(|known| (known.entity, known.frame) != (entity, frame))
    }

    #[inline]
    pub(super) fn prefetch(&self, entity: Entity) {
        if let Some(visits) = self.visits.get(entity.id() as usize) {
            prefetch(visits);
        }
    }

    pub(super) fn last_visit(&self, entity: Entity) -> Option<Time> {
        self.get(entity).map(|visits| visits.last)
    }

    pub(super) fn rate(&self, entity: Entity, now: Time) -> Option<f64> {
        let visits = self.get(entity).filter(|v| v.interval > Span::ZERO)?;
        let interval = visits.interval.max(now - visits.last);
        Some(TICKS_PER_SECOND as f64 / interval.ticks() as f64)
    }

    fn get(&self, entity: Entity) -> Option<Visits> {
        let visits = (*self.visits.get(entity.id() as usize)?)?;
        (visits.entity == entity).then_some(visits)
    }
}
