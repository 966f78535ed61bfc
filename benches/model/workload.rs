//! What the entities do, written once for all contenders.
//!
//! An entity has two kinds of event. It wakes on even ticks and times out on odd ones, so the
//! events that fire never depend on how a contender orders ties.

use hecs_desk::{Span, TICKS_PER_SECOND as SECOND};

use super::delays::{Delays, noise, share_of};

/// One entity's timers, however a contender keeps them.
pub(crate) trait Agenda {
    fn wake_after(&mut self, delay: u64);
    /// Replaces the pending timeout.
    fn time_out_after(&mut self, delay: u64);
}

/// How an entity comes to wake.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wakes {
    /// By one timer, which its handler sets again.
    Timer,
    /// By timers that repeat, each with its [`Workload::period`].
    Periodic,
    /// By any number of messages.
    Messages,
}

/// What a peer stores with an event, to tell a wake (generation 0) from a timeout, and a live
/// timeout from a replaced one. It takes no room where there are no timeouts.
pub(crate) trait Stamp: Copy + Ord + std::fmt::Debug + Send + Sync + 'static {
    const TIMEOUTS: bool;
    fn new(generation: u32) -> Self;
    fn generation(self) -> u32;
}

impl Stamp for () {
    const TIMEOUTS: bool = false;

    fn new(_: u32) -> Self {}

    fn generation(self) -> u32 {
        0
    }
}

impl Stamp for u32 {
    const TIMEOUTS: bool = true;

    fn new(generation: u32) -> Self {
        generation
    }

    fn generation(self) -> u32 {
        self
    }
}

pub(crate) trait Workload: Clone + Send + Sync + 'static {
    type Stamp: Stamp;
    const WAKES: Wakes = Wakes::Timer;
    /// Whether a timeout despawns its entity, and another is spawned in its place.
    const MORTAL: bool = false;
    /// Whether periodic timers have a count. It never runs out, so the peers keep none.
    const COUNTED: bool = false;

    fn entities(&self) -> u32;
    /// The ticks in which about so many events fire.
    fn span_of(&self, events: u64) -> u64;
    /// Schedules what an entity has pending at time zero.
    fn open(&self, id: u32, agenda: &mut impl Agenda);
    /// Schedules what follows a wake.
    fn woke(&self, _now: u64, _id: u32, _agenda: &mut impl Agenda) {}
    /// Schedules the events of an entity that was spawned in place of another.
    fn born(&self, _now: u64, _id: u32, _agenda: &mut impl Agenda) {}
    /// The period of the entity's timer that is due then.
    fn period(_due: u64, _id: u32) -> u64 {
        unreachable!("this workload has no periodic timers")
    }
    /// Which of an entity's periodic timers is due then, from 0 to 2.
    fn timer(_due: u64) -> u64 {
        0
    }
    /// By how much the entity's clock is slowed. Delays and periods include that already.
    fn slowing(_id: u32) -> u64 {
        1
    }
}

/// The hold model: each entity wakes, and sets its timer again.
#[derive(Clone)]
pub(crate) struct Hold {
    delays: Delays,
    busy: u32,
    start: Start,
}

#[derive(Clone, Copy)]
enum Start {
    Steady,
    Together,
    Among(Sleepers),
}

/// Entities that do not wake during the run.
#[derive(Clone, Copy)]
pub(crate) struct Sleepers {
    pub(crate) count: u32,
    /// Whether each has an event pending, a day or two ahead.
    pub(crate) pending: bool,
    /// Whether the busy entities lie evenly among them in memory, or before them.
    pub(crate) mixed: bool,
}

impl Hold {
    pub(crate) fn new(busy: u32, delays: Delays) -> Self {
        let start = Start::Steady;
        Self {
            delays,
            busy,
            start,
        }
    }

    /// All wake on the same instant, every second.
    pub(crate) fn together(busy: u32) -> Self {
        Self {
            start: Start::Together,
            ..Self::new(busy, Delays::constant())
        }
    }

    pub(crate) fn among(self, sleepers: Sleepers) -> Self {
        let start = Start::Among(sleepers);
        Self { start, ..self }
    }

    fn is_busy(&self, id: u32) -> bool {
        let stride = match self.start {
            Start::Among(Sleepers { mixed: true, .. }) => self.entities() / self.busy,
            _ => 1,
        };
        id.is_multiple_of(stride) && id / stride < self.busy
    }
}

impl Workload for Hold {
    type Stamp = ();

    fn entities(&self) -> u32 {
        match self.start {
            Start::Among(sleepers) => self.busy + sleepers.count,
            _ => self.busy,
        }
    }

    fn span_of(&self, events: u64) -> u64 {
        match self.start {
            Start::Together => events.div_ceil(self.busy.into()) * SECOND,
            _ => events * self.delays.mean() / u64::from(self.busy),
        }
    }

    fn open(&self, id: u32, agenda: &mut impl Agenda) {
        const DAY: u64 = 86_400 * SECOND;
        match self.start {
            Start::Together => agenda.wake_after(SECOND),
            Start::Among(sleepers) if !self.is_busy(id) => {
                if sleepers.pending {
                    agenda.wake_after(DAY + (share_of(DAY, noise(0, id)) & !1));
                }
            }
            _ => agenda.wake_after(self.delays.running(noise(0, id)).1),
        }
    }

    #[inline(always)]
    fn woke(&self, now: u64, id: u32, agenda: &mut impl Agenda) {
        agenda.wake_after(self.delays.draw(noise(now, id)));
    }
}

const HERTZ: [u32; 8] = [1, 2, 4, 5, 10, 20, 30, 60];

/// So many repeating timers, from 1 to 60 Hz, each with its own phase.
#[derive(Clone)]
pub(crate) struct Periodic(pub(crate) u32);

impl Workload for Periodic {
    type Stamp = ();
    const WAKES: Wakes = Wakes::Periodic;

    fn entities(&self) -> u32 {
        self.0
    }

    fn span_of(&self, events: u64) -> u64 {
        let per_second = u64::from(self.0) * u64::from(HERTZ.iter().sum::<u32>()) / 8;
        events * SECOND / per_second
    }

    fn open(&self, id: u32, agenda: &mut impl Agenda) {
        agenda.wake_after(2 + (share_of(Self::period(0, id), noise(0, id)) & !1));
    }

    #[inline(always)]
    fn period(_: u64, id: u32) -> u64 {
        const PERIODS: [u64; 8] = {
            let (mut periods, mut index) = ([0; 8], 0);
            while index < 8 {
                periods[index] = Span::hz(HERTZ[index]).ticks();
                index += 1;
            }
            periods
        };
        PERIODS[(id.wrapping_mul(0x9e37_79b9) >> 29) as usize]
    }
}

/// So many entities with three repeating timers each, of 0.5, 2 and 7 s, all with phases of their own.
/// If `VARIED`, the timers have counts, and every fourth entity runs at half speed.
///
/// The low bits of a time tell which timer is due, so the peers' entries need not say.
#[derive(Clone)]
pub(crate) struct Staggered<const VARIED: bool>(pub(crate) u32);

impl<const VARIED: bool> Workload for Staggered<VARIED> {
    type Stamp = ();
    const WAKES: Wakes = Wakes::Periodic;
    const COUNTED: bool = VARIED;

    fn entities(&self) -> u32 {
        self.0
    }

    fn span_of(&self, events: u64) -> u64 {
        // 2 + 1/2 + 1/7 events a second, and an eighth fewer if some entities are slow.
        let in_112_seconds = u64::from(self.0) * if VARIED { 259 } else { 296 };
        events * 112 * SECOND / in_112_seconds
    }

    fn open(&self, id: u32, agenda: &mut impl Agenda) {
        for low_bits in [0, 2, 4] {
            let phase = share_of(Self::period(low_bits, id), noise(low_bits, id));
            agenda.wake_after(8 + (phase & !7) + low_bits);
        }
    }

    #[inline(always)]
    fn period(due: u64, id: u32) -> u64 {
        [SECOND / 2, 2 * SECOND, 7 * SECOND, 0][Self::timer(due) as usize] * Self::slowing(id)
    }

    #[inline(always)]
    fn timer(due: u64) -> u64 {
        due % 8 / 2
    }

    #[inline(always)]
    fn slowing(id: u32) -> u64 {
        1 + u64::from(VARIED && id.is_multiple_of(4))
    }
}

/// Each entity wakes every 0 to 2 s and resets a timeout of 1.98 s, so 1 timeout in 100 fires.
#[derive(Clone)]
pub(crate) struct Timeouts(Hold);

impl Timeouts {
    const PATIENCE: u64 = SECOND * 198 / 100 + 1;

    pub(crate) fn new(entities: u32) -> Self {
        Self(Hold::new(entities, Delays::uniform()))
    }

    /// Repeats the resets from before time zero, oldest first, for the dead entries they leave.
    fn reset_in_the_past(&self, id: u32, ago: u64, agenda: &mut impl Agenda) {
        if ago < Self::PATIENCE {
            self.reset_in_the_past(id, ago + self.0.delays.draw(noise(!ago, id)), agenda);
            agenda.time_out_after(Self::PATIENCE - ago);
        }
    }
}

impl Workload for Timeouts {
    type Stamp = u32;

    fn entities(&self) -> u32 {
        self.0.entities()
    }

    fn span_of(&self, events: u64) -> u64 {
        self.0.span_of(events)
    }

    fn open(&self, id: u32, agenda: &mut impl Agenda) {
        let (gone, left) = self.0.delays.running(noise(0, id));
        agenda.wake_after(left);
        self.reset_in_the_past(id, gone, agenda);
    }

    #[inline(always)]
    fn woke(&self, now: u64, id: u32, agenda: &mut impl Agenda) {
        self.0.woke(now, id, agenda);
        agenda.time_out_after(Self::PATIENCE);
    }
}

/// The hold model, in which an entity lives for 1 s on average, and dies with a wake pending.
#[derive(Clone)]
pub(crate) struct Churn(Hold);

impl Churn {
    pub(crate) fn new(entities: u32) -> Self {
        Self(Hold::new(entities, Delays::exponential(1.0)))
    }
}

impl Workload for Churn {
    type Stamp = u32;
    const MORTAL: bool = true;

    fn entities(&self) -> u32 {
        self.0.entities()
    }

    fn span_of(&self, events: u64) -> u64 {
        self.0.span_of(events / 2)
    }

    fn open(&self, id: u32, agenda: &mut impl Agenda) {
        self.0.open(id, agenda);
        agenda.time_out_after(self.0.delays.draw(noise(!0, id)) + 1);
    }

    #[inline(always)]
    fn woke(&self, now: u64, id: u32, agenda: &mut impl Agenda) {
        self.0.woke(now, id, agenda);
    }

    #[inline(always)]
    fn born(&self, now: u64, id: u32, agenda: &mut impl Agenda) {
        agenda.wake_after(self.0.delays.draw(noise(now, id)) + 1);
        agenda.time_out_after(self.0.delays.draw(noise(!now, id)));
    }
}

/// One entity with so many messages pending. For each that arrives it is sent another.
#[derive(Clone)]
pub(crate) struct Mail(Hold);

impl Mail {
    pub(crate) fn new(messages: u32) -> Self {
        Self(Hold::new(messages, Delays::exponential(1.0)))
    }
}

impl Workload for Mail {
    type Stamp = ();
    const WAKES: Wakes = Wakes::Messages;

    fn entities(&self) -> u32 {
        1
    }

    fn span_of(&self, events: u64) -> u64 {
        self.0.span_of(events)
    }

    fn open(&self, _: u32, agenda: &mut impl Agenda) {
        for message in 0..self.0.busy {
            self.0.open(message, agenda);
        }
    }

    #[inline(always)]
    fn woke(&self, now: u64, id: u32, agenda: &mut impl Agenda) {
        self.0.woke(now, id, agenda);
    }
}
