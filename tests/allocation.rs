//! What the kernel allocates, counted by the allocator of this test binary.

use allocation_counter::measure;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::script::{ScriptEvent, layer, put, sleep, take};
use hecs_desk::store::{Missed, Store};
use hecs_desk::{Event, Scheduler, Sim, Span, Time, Timers, script};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Game {
    Act,
    Timeout,
    Heal,
}

impl Event for Game {
    type Kind = Self;

    fn kind(&self) -> Self {
        *self
    }
}

const HOUR: Span = Span::from_secs(3600);
/// Far below a byte for each of the operations that the tests of growth make.
const SLACK_BYTES: u64 = 64 * 1024;

struct Crowd {
    world: World,
    scheduler: Scheduler<Game>,
    rng: Pcg64,
}

impl Crowd {
    fn new(count: u32, mut start: impl FnMut(Timers<'_, Game>, &mut Pcg64)) -> Self {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let mut rng = Pcg64::seed_from_u64(1);
        for _ in 0..count {
            start(scheduler.spawn(&mut world, ()), &mut rng);
        }
        Self {
            world,
            scheduler,
            rng,
        }
    }

    fn on(&mut self, entity: Entity) -> Timers<'_, Game> {
        self.scheduler.on(&mut self.world, entity).unwrap()
    }

    fn run(&mut self, events: u32, mut handle: impl FnMut(&mut Self, Entity)) {
        for _ in 0..events {
            let fired = self.scheduler.step(&mut self.world).unwrap().unwrap();
            assert_eq!(fired.event, Game::Act);
            handle(self, fired.entity);
        }
    }

    /// How many times it allocates in `events` events, after as many to warm up.
    fn allocations(&mut self, events: u32, mut handle: impl FnMut(&mut Self, Entity)) -> u64 {
        self.run(events, &mut handle);
        measure(|| self.run(events, handle)).count_total
    }

    /// The most that memory grows in `events` events, after a few to warm up.
    fn growth(&mut self, events: u32, mut handle: impl FnMut(&mut Self, Entity)) -> u64 {
        self.run(10_000, &mut handle);
        measure(|| self.run(events, handle)).bytes_max
    }

    fn act_again(&mut self, entity: Entity) {
        let delay = delay(&mut self.rng);
        self.on(entity).set_after(delay, Game::Act);
    }
}

/// Exponential, with a mean of a second.
fn delay(rng: &mut Pcg64) -> Span {
    Span::from_secs_f64(rng.sample(rand_distr::Exp1))
}

fn act_soon(mut timers: Timers<'_, Game>, rng: &mut Pcg64) {
    timers.set_after(delay(rng), Game::Act);
}

fn act_every_millisecond(mut timers: Timers<'_, Game>, _: &mut Pcg64) {
    let period = Span::from_millis(1);
    timers.set_every(period, period, Game::Act).unwrap();
}

#[test]
fn the_allocator_counts() {
    let info = measure(|| drop(Crowd::new(10, act_soon)));
    assert!(info.count_total > 0);
    assert_eq!(info.bytes_current, 0);
}

#[test]
fn entities_that_reschedule_themselves_do_not_allocate() {
    for count in [1, 100, 10_000] {
        let allocations = Crowd::new(count, act_soon).allocations(100_000, Crowd::act_again);
        assert_eq!(allocations, 0, "with {count} entities");
    }
}

#[test]
fn periodic_timers_that_all_tie_do_not_allocate() {
    let mut crowd = Crowd::new(1000, act_every_millisecond);
    assert_eq!(crowd.allocations(100_000, |_, _| {}), 0);
}

#[test]
fn staggered_timers_of_several_periods_do_not_allocate() {
    let mut crowd = Crowd::new(3000, |mut timers, rng| {
        let period = Span::from_millis([500, 2000, 7000][rng.random_range(0..3)]);
        let first = period.mul_f64(rng.random());
        timers.set_every(first, period, Game::Act).unwrap();
    });
    assert_eq!(crowd.allocations(50_000, |_, _| {}), 0);
}

#[test]
fn a_second_event_that_comes_and_goes_does_not_allocate() {
    let allocations = Crowd::new(1000, act_soon).allocations(100_000, |crowd, entity| {
        crowd.act_again(entity);
        let mut timers = crowd.on(entity);
        assert_eq!(
            timers.cancel(Game::Timeout) + timers.cancel(Game::Timeout),
            0
        );
        let ticket = timers.send(Game::Timeout);
        assert!(timers.scheduled().due(Game::Timeout).is_some());
        assert_eq!(timers.scheduled().iter().count(), 2);
        timers.revoke(ticket).unwrap();
        crowd.scheduler.next_time(&crowd.world).unwrap();
    });
    assert_eq!(allocations, 0);
}

#[test]
fn periods_counts_and_rates_allocate_only_the_first_time() {
    // A change of rate leaves dead entries, whose peak comes at random: get past it first.
    let mut crowd = Crowd::new(100, |mut timers, rng| {
        (0..20).for_each(|_| timers.set_after(delay(rng), Game::Act));
    });
    let allocations = crowd.allocations(50_000, |crowd, entity| {
        let (first, rate) = (delay(&mut crowd.rng), crowd.rng.random_range(0.5..2.0));
        let choice = crowd.rng.random_range(0..4);
        let mut timers = crowd.on(entity);
        timers.cancel_all();
        match choice {
            0 => timers.set_every(first, HOUR, Game::Act).unwrap(),
            1 => timers.set_repeat(first, HOUR, 2, Game::Act).unwrap(),
            _ => timers.set_after(first, Game::Act),
        }
        timers
            .set_rate(if choice == 3 { 1.0 } else { rate })
            .unwrap();
    });
    assert_eq!(allocations, 0);
}

#[test]
fn an_entitys_first_period_count_and_rate_allocate_once_between_them() {
    let mut crowd = Crowd::new(1, act_soon);
    crowd.run(1000, Crowd::act_again);
    let entity = crowd.world.iter().next().unwrap().entity();
    let mut timers = crowd.on(entity);
    let info = measure(|| {
        timers.set_every(HOUR, HOUR, Game::Act).unwrap();
        timers.set_repeat(HOUR, HOUR, 3, Game::Timeout).unwrap();
        timers.set_rate(0.5).unwrap();
    });
    assert!(info.count_total <= 1, "{info:?}");
}

#[test]
fn three_staggered_timers_take_one_slot_beside_the_component() {
    assert_eq!(size_of::<hecs_desk::Scheduled<Game>>(), 112);
    let mut crowd = Crowd::new(100, act_soon);
    let mut timers = crowd.scheduler.spawn(&mut crowd.world, ());
    let info = measure(|| {
        for (millis, event) in [(500, Game::Act), (2000, Game::Timeout), (7000, Game::Heal)] {
            let period = Span::from_millis(millis);
            timers.set_every(period / 11, period, event).unwrap();
        }
    });
    assert_eq!((info.count_total, info.bytes_current), (1, 40));
}

#[test]
fn rewinding_reuses_the_storage() {
    let mut crowd = Crowd::new(1000, act_soon);
    let mut round = || {
        crowd.run(100, Crowd::act_again);
        let checkpoint = crowd.scheduler.checkpoint();
        (crowd.scheduler.rewind(&checkpoint, &mut crowd.world)).unwrap();
    };
    (0..300).for_each(|_| round());
    assert_eq!(measure(|| (0..100).for_each(|_| round())).count_total, 0);
}

#[test]
fn a_timeout_reset_a_million_times_does_not_grow_memory() {
    let growth = Crowd::new(1, act_every_millisecond).growth(1_000_000, |crowd, entity| {
        crowd.on(entity).set_after(HOUR, Game::Timeout);
    });
    assert_eq!(growth, 0);
}

#[test]
fn nor_does_one_that_comes_nearer_each_time() {
    let growth = Crowd::new(1, act_every_millisecond).growth(300_000, |crowd, entity| {
        let elapsed = crowd.scheduler.now() - Time::ZERO;
        let deadline = Time::ZERO + HOUR - elapsed;
        crowd.on(entity).set_at(deadline, Game::Timeout);
    });
    assert!(growth < SLACK_BYTES, "{growth} bytes");
}

#[test]
fn nor_do_many_resets_in_each_handler() {
    let growth = Crowd::new(1, act_every_millisecond).growth(10_000, |crowd, entity| {
        for _ in 0..50 {
            let mut timers = crowd.on(entity);
            timers.cancel(Game::Timeout);
            timers.send_after(HOUR, Game::Timeout);
        }
    });
    assert!(growth < SLACK_BYTES, "{growth} bytes");
}

#[test]
fn nor_does_a_periodic_timer_that_is_replaced_each_time_it_fires() {
    let growth = Crowd::new(1, act_soon).growth(100_000, |crowd, entity| {
        let first = Span::from_millis(1);
        crowd.on(entity).set_every(first, HOUR, Game::Act).unwrap();
    });
    assert!(growth < SLACK_BYTES, "{growth} bytes");
}

#[test]
fn nor_do_the_far_events_of_despawned_entities() {
    let growth = Crowd::new(1, act_every_millisecond).growth(300_000, |crowd, _| {
        let mut timers = crowd.scheduler.spawn(&mut crowd.world, ());
        timers.set_after(HOUR, Game::Timeout);
        let entity = timers.entity();
        crowd.world.despawn(entity).unwrap();
    });
    assert!(growth < SLACK_BYTES, "{growth} bytes");
}

#[test]
fn nor_does_freezing_and_thawing_which_indexes_one_event_again_and_again() {
    let mut crowd = Crowd::new(1, act_every_millisecond);
    let mut timers = crowd.scheduler.spawn(&mut crowd.world, ());
    timers.set_after(HOUR, Game::Timeout);
    let sleeper = timers.entity();
    let growth = crowd.growth(300_000, |crowd, _| {
        crowd.on(sleeper).set_rate(0.0).unwrap();
        crowd.on(sleeper).set_rate(1.0).unwrap();
    });
    assert!(growth < SLACK_BYTES, "{growth} bytes");
}

#[test]
fn nor_does_a_mailbox_that_stays_equally_full() {
    let mut crowd = Crowd::new(1, |mut timers, rng| {
        for _ in 0..500 {
            timers.send_after(delay(rng), Game::Act);
        }
    });
    let growth = crowd.growth(200_000, |crowd, entity| {
        let delay = delay(&mut crowd.rng);
        crowd.on(entity).send_after(delay, Game::Act);
        crowd.on(entity).set_after(HOUR, Game::Timeout);
    });
    assert!(growth < SLACK_BYTES, "{growth} bytes");
}

#[test]
fn an_emptied_mailbox_gives_its_memory_back() {
    let mut crowd = Crowd::new(1, act_soon);
    let entity = crowd.world.iter().next().unwrap().entity();
    let mut timers = crowd.on(entity);
    let info = measure(|| {
        for _ in 0..20_000 {
            timers.send_at(Time::NEVER, Game::Timeout);
        }
        assert_eq!(timers.cancel(Game::Timeout), 20_000);
    });
    assert!(info.bytes_current < SLACK_BYTES as i64, "{info:?}");
}

#[test]
fn the_calendar_holds_little_more_than_its_entries() {
    const ENTRY_BYTES: u64 = 24;
    for (count, fixed_bytes) in [(1, 64 * 1024), (200_000, 2 * 1024 * 1024)] {
        let mut crowd = Crowd::new(count, act_soon);
        let checkpoint = crowd.scheduler.checkpoint();
        let info = measure(|| {
            let mut restored = Scheduler::<Game>::restore(&checkpoint, &mut crowd.world).unwrap();
            restored.step(&mut crowd.world).unwrap();
        });
        let most = fixed_bytes + u64::from(count) * ENTRY_BYTES * 5 / 4;
        assert!(info.bytes_max < most, "{info:?} for {count} entities");
    }
}

#[test]
fn storage_for_a_run_is_there_as_soon_as_its_events_are() {
    for count in [10, 1000, 20_000] {
        let mut crowd = Crowd::new(count, act_soon);
        let info = measure(|| crowd.run(40_000, Crowd::act_again));
        assert_eq!(info.count_total, 0, "with {count} entities");
    }
}

#[test]
fn a_mailbox_that_shrinks_is_rebuilt_only_now_and_then() {
    let mut crowd = Crowd::new(1, |mut timers, rng| {
        for _ in 0..10_000 {
            timers.send_after(delay(rng), Game::Act);
        }
    });
    let info = measure(|| crowd.run(10_000, |_, _| {}));
    assert!((1..=4).contains(&info.count_total), "{info:?}");
}

#[derive(Clone, Event)]
enum Scripted {
    #[event(nested)]
    Script(ScriptEvent),
}

#[script]
async fn carry(sim: &mut Sim<Scripted>, from: Entity, to: Entity) -> Result<(), Missed> {
    loop {
        take(from, 1).await?;
        sleep(Span::from_secs(1)).await?;
        put(to, 1).await?;
    }
}

#[test]
fn scripts_that_hand_goods_on_allocate_nothing() -> Result<(), hecs_desk::Error> {
    let mut sim = Sim::<Scripted>::new();
    sim.add(layer().with::<carry>());
    let stores = Vec::from_iter((0..100).map(|at| match at % 3 {
        0 => sim.spawn((Store::full(1),)).entity(),
        _ => sim.spawn((Store::new(1),)).entity(),
    }));
    for (&from, &to) in stores.iter().zip(stores.iter().cycle().skip(1)) {
        let carrier = sim.spawn(()).entity();
        sim.start(carrier, carry(from, to))?;
    }
    sim.step_until(Time::from_secs(100))?;
    let info = measure(|| assert!(matches!(sim.step_until(Time::from_secs(400)), Ok(None))));
    assert_eq!(info.count_total, 0);
    assert!(sim.scheduler().world_events() > 10_000);
    Ok(())
}
