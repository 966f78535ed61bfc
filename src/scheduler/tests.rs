//! When dead entries are swept. The length of the calendar is not public, so these are not in
//! `tests/kernel`.

use hecs::{Entity, World};

use crate::{Event, Scheduler, Span, Time};

#[derive(Clone)]
struct Tick;

impl Event for Tick {
    type Kind = ();

    fn kind(&self) {}
}

const FAR: Time = Time::from_secs(1_000_000);

/// One entity that ticks, and sleepers with an event far ahead.
struct Idle {
    world: World,
    scheduler: Scheduler<Tick>,
    sleepers: Vec<Entity>,
    resets: usize,
}

impl Idle {
    fn new(sleepers: usize) -> Self {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let period = Span::from_millis(1);
        let mut ticker = scheduler.spawn(&mut world, ());
        ticker.set_every(period, period, Tick).unwrap();
        let sleepers: Vec<Entity> = (0..sleepers).map(|_| world.spawn(())).collect();
        let mut idle = Self {
            world,
            scheduler,
            sleepers,
            resets: 0,
        };
        idle.reset(idle.sleepers.len());
        idle
    }

    /// Sets the sleepers' events again, in turn. Each time leaves a dead entry.
    fn reset(&mut self, times: usize) {
        for _ in 0..times {
            self.resets += 1;
            let sleeper = self.sleepers[self.resets % self.sleepers.len()];
            let mut timers = self.scheduler.on(&mut self.world, sleeper).unwrap();
            timers.set_at(FAR + Span::from_ticks(self.resets as u64), Tick);
        }
    }

    fn len(&self) -> usize {
        self.scheduler.ledger.calendar.len()
    }

    /// Returns how many entries the step swept.
    fn step(&mut self) -> usize {
        let before = self.len();
        let fired = self.scheduler.step(&mut self.world).unwrap().unwrap();
        assert!(fired.time < FAR);
        before - self.len()
    }

    /// The longest that the calendar gets, with this many resets in each step.
    fn peak(&mut self, steps: usize, resets: usize) -> usize {
        let mut peak = 0;
        for _ in 0..steps {
            self.reset(resets);
            peak = peak.max(self.len());
            self.step();
        }
        peak
    }
}

#[test]
fn one_burst_of_dead_entries_is_swept_a_few_in_each_step() {
    let mut idle = Idle::new(1);
    idle.reset(20_000);
    for _ in 0..100 {
        assert!(idle.step() <= 300);
    }
    assert!(idle.len() < 100, "{} are left", idle.len());
}

#[test]
fn nothing_is_swept_while_the_calendar_does_not_grow() {
    let mut idle = Idle::new(10_000);
    idle.step();
    for &sleeper in &idle.sleepers {
        idle.world.despawn(sleeper).unwrap();
    }
    assert_eq!(idle.peak(100, 0), idle.len());
}

#[test]
fn a_small_calendar_is_not_swept() {
    let mut idle = Idle::new(1);
    idle.peak(200, 1);
    assert_eq!(idle.len(), 202);
}

#[test]
fn slow_growth_is_swept_a_chunk_or_two_at_a_time() {
    let mut idle = Idle::new(1000);
    idle.peak(2000, 1);
    let swept = [(); 4000].map(|()| {
        idle.reset(1);
        idle.step()
    });
    assert!(swept.iter().sum::<usize>() > 2000);
    assert!(swept.iter().all(|&entries| entries <= 64));
}

#[test]
fn dead_entries_may_match_the_live_ones_but_not_swamp_them() {
    for resets in [1, 10, 1000] {
        let mut idle = Idle::new(2000);
        idle.peak(10_000 / resets, resets);
        let peak = idle.peak(20_000 / resets, resets);
        assert!((4000..10_000).contains(&peak), "{peak} at {resets} a step");
    }
}

#[test]
fn a_rewind_leaves_no_dead_entry_and_starts_no_sweep() {
    let mut idle = Idle::new(1000);
    idle.reset(5000);
    let checkpoint = idle.scheduler.checkpoint();
    idle.scheduler.rewind(&checkpoint, &mut idle.world).unwrap();
    assert_eq!(idle.len(), 1001);
    idle.peak(100, 10);
    assert_eq!(idle.len(), 2001);
}

#[test]
fn duplicates_of_a_live_entry_are_swept_and_the_entry_is_not() {
    let mut idle = Idle::new(1);
    let sleeper = idle.sleepers[0];
    let mut timers = idle.scheduler.on(&mut idle.world, sleeper).unwrap();
    timers.set_after(FAR - Time::ZERO, Tick);
    for _ in 0..5000 {
        let mut timers = idle.scheduler.on(&mut idle.world, sleeper).unwrap();
        timers.set_rate(0.0).unwrap();
        timers.set_rate(1.0).unwrap();
        idle.step();
        assert!(idle.len() < 1000);
    }
    let mut entities = idle.world.iter().map(|entity| entity.entity());
    let ticker = entities.find(|&other| other != sleeper).unwrap();
    drop(entities);
    idle.world.despawn(ticker).unwrap();
    assert_eq!(idle.scheduler.next_time(&idle.world), Some(FAR));
}

#[test]
fn a_sweep_keeps_up_from_its_first_steps() {
    let peak = Idle::new(1).peak(2000, 1);
    assert!(peak < 400, "{peak}");
}

#[test]
fn a_sweep_goes_on_without_growth_while_half_of_what_it_finds_is_dead() {
    let mut idle = Idle::new(10_000);
    for &sleeper in idle.sleepers.iter().step_by(2) {
        idle.world.despawn(sleeper).unwrap();
    }
    idle.peak(100, 0);
    assert_eq!(idle.len(), 5001);
}
