//! Objects that lower their sampling rates under load.

use std::time::Duration;

use hecs_desk::hecs::{Entity, World};
use hecs_desk::realtime::{Driver, Load};
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::{Error, Fired, Scheduler, Span, Ticket, Time};

use crate::rig::{Game, Log, Rig, adaptive, assert_near, handle};

/// 100 objects at 50 Hz that need `share` of the machine, of which `stubborn` do not opt in.
fn crowd(share: f64, stubborn: usize) -> Rig {
    let mut rig = Rig::windowed(adaptive(10, 60));
    for index in 0..100 {
        spawn(&mut rig, if index < stubborn { 1 } else { 16 });
    }
    rig.event_cost = Duration::from_secs_f64(share / 5_000.0);
    rig.draw_cost = Duration::from_millis(5);
    rig.runner.shed_load(rig.player, Game::Load);
    rig
}

fn spawn(rig: &mut Rig, factor: u32) -> Entity {
    let sampling = Sampling::fixed(50.0).unwrap().sheddable(factor);
    let mut timers = rig.scheduler.spawn(&mut rig.world, (sampling,));
    sampling.start(&mut timers, Activity::AWAKE, Game::Sample);
    timers.entity()
}

/// Each factor that was sent, without the repeats.
fn factors(log: &Log) -> Vec<u32> {
    let loads = log
        .events
        .iter()
        .filter_map(|(_, fired)| match fired.event {
            Game::Load(load) => Some(load.factor()),
            _ => None,
        });
    let mut factors: Vec<u32> = loads.collect();
    factors.dedup();
    factors
}

#[test]
fn nothing_is_shed_while_giving_up_frames_is_enough() {
    let log = crowd(0.9, 0).run(10.0);
    assert!(factors(&log).is_empty());
    assert_near(log.speed(), 1.0, 0.01);
}

#[test]
fn shedding_brings_back_full_speed_and_ends_with_the_load() {
    let mut rig = crowd(3.0, 0);
    // Three machines' work fits in one at a quarter of the rate.
    rig.run(20.0);
    assert_eq!(rig.runner.status().load.factor(), 4);
    assert!(rig.run(60.0).speed() > 0.97);

    rig.event_cost /= 20;
    rig.run(5.0);
    assert_eq!(rig.runner.status().load, Load::NONE);
    assert_near(rig.run(1.0).events.len() as f64, 5_000.0, 100.0);
}

#[test]
fn under_a_steady_load_a_lower_level_is_tried_ever_more_rarely() {
    let mut rig = crowd(1.5, 0);
    rig.run(150.0);
    assert!(factors(&rig.run(100.0)).len() <= 3);
}

#[test]
fn shedding_ends_even_when_most_of_the_work_cannot_be_shed() {
    let mut rig = crowd(1.2, 70);
    rig.run(5.0);
    assert!(rig.runner.status().load > Load::NONE);
    rig.event_cost = rig.event_cost * 2 / 3;
    rig.run(30.0);
    assert_eq!(rig.runner.status().load, Load::NONE);
}

#[test]
fn only_objects_that_opted_in_slow_down_and_late_comers_follow() {
    let mut rig = crowd(10.0, 0);
    rig.run(10.0);
    let objects = [1, 2].map(|factor| spawn(&mut rig, factor));
    rig.run(2.5);
    let intervals = objects.map(|object| {
        let sampling = rig.world.get::<&Sampling>(object).unwrap();
        sampling.interval(Activity::AWAKE).unwrap()
    });
    assert_eq!(intervals, [Span::hz(50), Span::hz(25)]);
}

/// Notes each input with its place in the order of events.
#[derive(Default)]
struct Notebook(Vec<(u64, Time, Entity, Game)>);

impl Driver<Game> for Notebook {
    type Error = Error;

    fn step_until(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<Game>,
        limit: Time,
    ) -> Result<Option<Fired<Game>>, Error> {
        scheduler.step_until(world, limit)
    }

    fn send(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<Game>,
        target: Entity,
        event: Game,
    ) -> Option<Ticket> {
        (self.0).push((
            scheduler.world_events(),
            scheduler.now(),
            target,
            event.clone(),
        ));
        scheduler.send(world, target, event)
    }
}

#[test]
fn a_run_that_shed_load_replays_from_its_inputs_on_a_fast_machine() {
    let (mut slow, mut notebook) = (crowd(3.0, 0), Notebook::default());
    while slow.clock.elapsed().as_secs() < 10 {
        let fired = slow
            .runner
            .step_with(&mut notebook, &mut slow.world, &mut slow.scheduler);
        slow.clock.advance(slow.event_cost);
        handle(
            &mut slow.world,
            &mut slow.scheduler,
            &fired.unwrap().unwrap(),
        );
    }
    assert!(notebook.0.len() >= 2);

    let replay = |inputs: &[(u64, Time, Entity, Game)]| {
        let Rig {
            mut world,
            mut scheduler,
            ..
        } = crowd(0.0, 0);
        let mut inputs = inputs.iter().peekable();
        while scheduler.world_events() < slow.scheduler.world_events() {
            if let Some(input) = inputs.next_if(|input| input.0 == scheduler.world_events()) {
                scheduler
                    .on(&mut world, input.2)
                    .unwrap()
                    .send_at(input.1, input.3.clone());
            }
            let fired = scheduler.step(&mut world).unwrap().unwrap();
            handle(&mut world, &mut scheduler, &fired);
        }
        scheduler.fingerprint()
    };
    assert_eq!(replay(&notebook.0), slow.scheduler.fingerprint());
    assert_ne!(replay(&[]), slow.scheduler.fingerprint());
}
