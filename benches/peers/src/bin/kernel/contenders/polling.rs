//! A timer component that a query counts down in every frame, as Bevy's users write it. The timer
//! is one integer, so this is leaner than Bevy's own.

use hecs_desk::{
    Span,
    hecs::{Entity, World},
};

use crate::model::{
    runner::{Body, Contender, Tally},
    workload::Workload,
};

pub(crate) const FRAME: u64 = Span::hz(60).ticks();

/// Ticks until the entity wakes.
struct Countdown(i64);

pub(crate) struct Polling {
    world: World,
    workload: Workload,
    tally: Tally,
    now: u64,
    last_limit: u64,
}

impl Polling {
    /// Only for the hold model, since a component holds one deadline.
    pub(crate) fn new(workload: Workload) -> Self {
        let opening = (0..workload.entities()).flat_map(|id| workload.opening(id));
        let bundles = opening.map(|due| (Body::default(), Countdown(due as i64)));
        Self {
            world: bundles.collect(),
            workload,
            tally: Tally::default(),
            now: 0,
            last_limit: 0,
        }
    }

    fn frame(&mut self) {
        self.now += FRAME;
        // Locals, so that the loop keeps them in registers.
        let (now, workload, mut tally) = (self.now, &self.workload, self.tally);
        type Polled<'a> = (Entity, &'a mut Countdown, &'a mut Body);
        for (entity, left, body) in self.world.query_mut::<Polled>() {
            left.0 -= FRAME as i64;
            while left.0 <= 0 {
                let due = now.wrapping_add_signed(left.0);
                tally.visit(due, entity.id(), body);
                left.0 += workload.delay(due, entity.id()) as i64;
            }
        }
        self.tally = tally;
    }
}

impl Contender for Polling {
    /// Runs whole frames. Where few timers of many are due it stops early, once it has polled and
    /// fired enough for a sample: its cost does not change as time goes on.
    fn run_until(&mut self, limit: u64) {
        let frames = (limit - self.last_limit).div_ceil(FRAME);
        self.last_limit = limit;
        let before = self.tally.events;
        for frame in 1..=frames {
            self.frame();
            let polled = frame * u64::from(self.world.len());
            if polled >= 50_000_000 && self.tally.events - before >= 2_000 {
                break;
            }
        }
    }

    fn tally(&mut self) -> Tally {
        self.tally
    }
}
