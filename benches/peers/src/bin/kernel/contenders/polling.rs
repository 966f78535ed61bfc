//! A timer component that a query counts down in every frame, as Bevy's users write it. The timer
//! is one integer, so this is leaner than Bevy's own.

use hecs_desk::{
    Span,
    hecs::{Entity, World},
};

use crate::model::{
    runner::{Body, Contender, Tally},
    workload::{Agenda, Stamp, Wakes, Workload},
};

pub(crate) const FRAME: u64 = Span::hz(60).ticks();
const UNSET: i64 = i64::MAX;

/// Ticks until the entity wakes. An entity with nothing pending has none, and is not polled.
struct WakeTimer(i64);
/// Ticks until the entity times out.
struct TimeoutTimer(i64);

pub(crate) struct Polling<W> {
    world: World,
    workload: W,
    tally: Tally,
    now: u64,
    last_limit: u64,
    dead: Vec<(u64, Entity)>,
}

impl<W: Workload> Polling<W> {
    pub(crate) fn new(workload: W) -> Self {
        let mut world = World::new();
        for id in 0..workload.entities() {
            let mut timers = Countdowns::since(0);
            workload.open(id, &mut timers);
            timers.spawn::<W>(&mut world);
        }
        Self {
            world,
            workload,
            tally: Tally::default(),
            now: 0,
            last_limit: 0,
            dead: Vec::new(),
        }
    }

    fn frame(&mut self) {
        self.now += FRAME;
        let (now, workload) = (self.now, &self.workload);
        // A local, so that the loops keep it in registers.
        let mut tally = self.tally;
        let wake = |tally: &mut Tally, id: u32, left: i64, body: &mut Body| {
            let (due, mut timers) = (now.wrapping_add_signed(left), Countdowns::since(left));
            tally.visit(due, id, body);
            workload.woke(due, id, &mut timers);
            if W::WAKES == Wakes::Periodic {
                timers.wake_after(W::period(due, id));
            }
            timers
        };

        if W::Stamp::TIMEOUTS {
            type Polled<'a> = (
                Entity,
                &'a mut WakeTimer,
                &'a mut TimeoutTimer,
                &'a mut Body,
            );
            for (entity, timer, timeout, body) in self.world.query_mut::<Polled>() {
                timer.0 -= FRAME as i64;
                timeout.0 -= FRAME as i64;
                while timer.0 <= 0 {
                    let timers = wake(&mut tally, entity.id(), timer.0, body);
                    timer.0 = timers.wake;
                    if timers.timeout != UNSET {
                        timeout.0 = timers.timeout;
                    }
                }
                if timeout.0 <= 0 {
                    let due = now.wrapping_add_signed(timeout.0);
                    tally.visit(due, entity.id(), body);
                    timeout.0 = UNSET;
                    if W::MORTAL {
                        self.dead.push((due, entity));
                    }
                }
            }
        } else {
            type Polled<'a> = (Entity, &'a mut WakeTimer, &'a mut Body);
            for (entity, timer, body) in self.world.query_mut::<Polled>() {
                timer.0 -= FRAME as i64;
                while timer.0 <= 0 {
                    timer.0 = wake(&mut tally, entity.id(), timer.0, body).wake;
                }
            }
        }
        self.tally = tally;

        for (due, entity) in self.dead.drain(..) {
            self.world.despawn(entity).expect("it has just timed out");
            let mut timers = Countdowns::since(due.wrapping_sub(now) as i64);
            workload.born(due, entity.id(), &mut timers);
            timers.spawn::<W>(&mut self.world);
        }
    }
}

impl<W: Workload> Contender for Polling<W> {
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

/// Timers that a handler has set, counted from the end of the frame.
struct Countdowns {
    /// When the handler's event was due, which is zero or less.
    due: i64,
    wake: i64,
    timeout: i64,
}

impl Countdowns {
    fn since(due: i64) -> Self {
        Self {
            due,
            wake: UNSET,
            timeout: UNSET,
        }
    }

    fn spawn<W: Workload>(self, world: &mut World) -> Entity {
        let (body, timer) = (Body::default(), WakeTimer(self.wake));
        match self.wake {
            UNSET => world.spawn((body,)),
            _ if W::Stamp::TIMEOUTS => world.spawn((body, timer, TimeoutTimer(self.timeout))),
            _ => world.spawn((body, timer)),
        }
    }
}

impl Agenda for Countdowns {
    #[inline]
    fn wake_after(&mut self, delay: u64) {
        self.wake = self.due + delay as i64;
    }

    #[inline]
    fn time_out_after(&mut self, delay: u64) {
        self.timeout = self.due + delay as i64;
    }
}
