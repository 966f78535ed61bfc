//! The workloads on hecs-desk.

use hecs_desk::{Event, Fired, Scheduler, Span, Time, Timers, hecs::World};

use super::{
    runner::{Body, Contender, Tally},
    workload::Workload,
};

/// Eight bytes, as a game's event might be. The peers carry no payload.
#[derive(Clone, Event)]
enum Signal {
    Wake(u32),
    Message(u32),
}

const _: () = assert!(size_of::<Signal>() == 8);

pub(crate) struct Desk {
    world: World,
    scheduler: Scheduler<Signal>,
    workload: Workload,
    tally: Tally,
}

impl Desk {
    pub(crate) fn new(workload: Workload) -> Self {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        for id in 0..workload.entities() {
            let mut timers = scheduler.spawn(&mut world, (Body::default(),));
            for delay in workload.opening(id).map(Span::from_ticks) {
                match workload.is_mail {
                    true => _ = timers.send_after(delay, Signal::Message(id)),
                    false => timers.set_after(delay, Signal::Wake(id)),
                }
            }
        }
        Self {
            world,
            scheduler,
            workload,
            tally: Tally::default(),
        }
    }

    pub(crate) fn reading_ahead(mut self) -> Self {
        self.scheduler.read_ahead::<Body>();
        self
    }
}

impl Contender for Desk {
    fn run_until(&mut self, limit: u64) {
        let (world, scheduler) = (&mut self.world, &mut self.scheduler);
        let limit = Time::from_ticks(limit);
        let handle = |fired: Fired<Signal>, mut timers: Timers<'_, Signal>, body: &mut Body| {
            let (Signal::Wake(id) | Signal::Message(id)) = fired.event;
            let now = fired.time.ticks();
            self.tally.visit(now, id, body);
            let delay = Span::from_ticks(self.workload.delay(now, id));
            match fired.event {
                Signal::Wake(id) => timers.set_after(delay, Signal::Wake(id)),
                Signal::Message(id) => _ = timers.send_after(delay, Signal::Message(id)),
            }
            None
        };
        let left = scheduler.step_with::<&mut Body>(world, limit, handle);
        assert!(
            matches!(left, Ok(None)),
            "every entity has a body, and no delay is zero"
        );
    }

    fn tally(&mut self) -> Tally {
        self.tally
    }
}
