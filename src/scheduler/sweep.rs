//! Removes dead and duplicate entries from the calendar, a few in each step, while it grows.

use hecs::{QueryOneError, World};

use super::ledger::entity_of;
use super::read_ahead;
use crate::calendar::{Calendar, Cursor, Entry};
use crate::ticket::Rank;
use crate::{Event, Scheduled, Time};

/// Entries to look at for each one by which the calendar grows. Above 2, a pass outruns the growth.
const PACE: usize = 4;
/// What one step looks at, unless the calendar grows faster than that can keep up with.
const STEP_BUDGET: usize = 256;
/// No calendar smaller than this is swept.
const FLOOR: usize = 256;

pub(super) struct Sweeper {
    /// The length above which a pass begins; zero during a pass.
    threshold: usize,
    /// The calendar's length at the last step.
    seen: usize,
    cursor: Cursor,
    /// Entries that this pass should have looked at by now, and has not.
    debt: usize,
    /// Whether to pay the debt even though the calendar has stopped growing.
    finding_dead: bool,
    survivors: usize,
}

impl Sweeper {
    /// For a calendar of which this many entries are known to be live.
    pub(super) fn new(live: usize) -> Self {
        Self {
            threshold: 2 * live + FLOOR,
            seen: live,
            cursor: Cursor::default(),
            debt: 0,
            finding_dead: false,
            survivors: 0,
        }
    }

    #[inline]
    pub(super) fn step<E: Event>(&mut self, calendar: &mut Calendar, world: &mut World) {
        if !self.rests(calendar) {
            self.sweep::<E>(calendar, world);
            self.seen = calendar.len();
        }
    }

    /// A [`step`](Self::step) that has nothing to do. False if it would.
    #[inline(always)]
    pub(super) fn rests(&mut self, calendar: &Calendar) -> bool {
        let len = calendar.len();
        let rests = len <= self.threshold || len <= self.seen && !self.finding_dead;
        if rests {
            self.seen = len;
        }
        rests
    }

    #[inline(never)]
    fn sweep<E: Event>(&mut self, calendar: &mut Calendar, world: &mut World) {
        let incurred = PACE * calendar.len().saturating_sub(self.seen);
        // One burst of scheduling is paid off slowly; a second, before that is done, is matched.
        let budget = STEP_BUDGET + incurred.min(self.debt);
        self.debt += incurred;
        self.threshold = 0;
        let (mut looked_at, mut kept) = (0, 0);
        while looked_at < budget && looked_at + STEP_BUDGET / 8 <= self.debt {
            let next = calendar.sweep(self.cursor, |entries| {
                let live = keep_live::<E>(entries, world);
                looked_at += entries.len();
                kept += live;
                live
            });
            let Some(cursor) = next else {
                *self = Self::new((self.survivors + kept).min(calendar.len()));
                return;
            };
            self.cursor = cursor;
        }
        self.debt -= looked_at;
        self.survivors += kept;
        self.finding_dead = kept < looked_at / 4 * 3;
    }
}

/// Moves the live entries to the front, and returns their number.
fn keep_live<E: Event>(entries: &mut [Entry], world: &mut World) -> usize {
    read_ahead::scheduled::<E>(world, entries);
    let mut kept = 0;
    for index in 0..entries.len() {
        let entry = entries[index];
        let rank = Rank(entry.rank);
        let stamp = match world.query_one_mut::<&mut Scheduled<E>>(entity_of(&entry)) {
            Ok(scheduled) => (scheduled.tag_mut(rank.ticket(), Time::from_ticks(entry.time)))
                .and_then(|tag| tag.restamp(rank.stamp())),
            // The component may come back in time, and a sweep must change nothing that fires.
            Err(QueryOneError::Unsatisfied) => Some(rank.stamp()),
            Err(QueryOneError::NoSuchEntity) => None,
        };
        if let Some(stamp) = stamp {
            entries[kept] = Entry {
                rank: rank.with_stamp(stamp).0,
                ..entry
            };
            kept += 1;
        }
    }
    kept
}
