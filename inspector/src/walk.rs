//! A pass over the world that takes as many frames as it needs.

use hecs_desk::hecs::{Query, World};

const BATCH: u32 = 256;

/// Where the pass has come to. An entity that moves in storage meanwhile may be missed, or met twice.
#[derive(Default)]
pub(crate) struct Walk {
    batches: usize,
}

impl Walk {
    /// Visits about `budget` more entities. True if the pass is over; the next call starts another.
    pub(crate) fn advance<Q: Query>(
        &mut self,
        world: &World,
        budget: usize,
        mut each: impl FnMut(Q::Item<'_>),
    ) -> bool {
        let (mut query, mut visited) = (world.query::<Q>(), 0);
        for batch in query.iter_batched(BATCH).skip(self.batches) {
            if visited >= budget {
                return false;
            }
            self.batches += 1;
            for item in batch {
                visited += 1;
                each(item);
            }
        }
        self.batches = 0;
        true
    }

    pub(crate) fn is_under_way(&self) -> bool {
        self.batches > 0
    }
}
