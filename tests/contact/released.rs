//! Runs whose fingerprints were taken with the first release, and must never change.

use hecs_desk::contact::{Shape, dvec2};
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::mayhem::{arena, round};
use crate::rig::{Rig, barrier, point, puck};

fn finish(mut rig: Rig, until: f64, restitution: f64) -> u64 {
    rig.run_with(until, |rig, contact| rig.bounce(contact, restitution));
    rig.scheduler.fingerprint()
}

#[test]
fn jams_that_the_first_release_ended_end_in_the_same_way() {
    let mut found = Vec::new();
    for restitution in [0.0, 1.0] {
        let mut rig = Rig::new();
        rig.fence(100.0);
        rig.add(puck(90.0, 1.0).immovable());
        rig.add(puck(97.0, 0.0));
        found.push(finish(rig, 20.0, restitution));
    }
    let mut rig = Rig::new();
    rig.add(barrier(9.0));
    rig.add(barrier(11.0));
    rig.add(puck(10.0, 0.0).velocity(dvec2(3.0, 2.0)));
    found.push(finish(rig, 5.0, 1.0));

    let mut rig = Rig::with_grid(10.0, 10);
    rig.fence(10.0);
    let discs = [1.0, 3.0, 5.0, 7.0, 9.0].map(|x| rig.add(Shape::disc(dvec2(x, 5.0), 1.0)));
    rig.steer(discs[2], 1.0, 0.0);
    found.push(finish(rig, 5.0, 1.0));
    assert_eq!(
        found,
        [
            4136094883074463301,
            9607087277620494418,
            12488542292256666270,
            13083912554031803895
        ]
    );
}

#[test]
fn a_gas_round_a_large_disc_and_under_moving_sensors_runs_as_it_did() {
    let found = [0.0, 0.5, 1.0].map(|restitution| {
        let (mut rig, mut rng) = (Rig::with_grid(40.0, 400), Pcg64::seed_from_u64(4));
        rig.fence(40.0);
        rig.add(Shape::disc(dvec2(20.0, 20.0), 8.0).mass(50.0));
        for _ in 0..400 {
            rig.scatter(&mut rng, 40.0, 0.6, 1.0);
        }
        for range in [6.0, 12.0, 25.0] {
            let sensor = Shape::sensor(point(&mut rng, 10.0, 30.0), range);
            rig.add(sensor.velocity(point(&mut rng, -3.0, 3.0)));
        }
        finish(rig, 10.0, restitution)
    });
    assert_eq!(
        found,
        [
            3345964802715328846,
            11080385406062405913,
            1738471595632154253
        ]
    );
}

#[test]
fn random_changes_run_as_they_did_on_any_grid() {
    let found = [1, 200, 50_000].map(|bodies| {
        let mut rig = arena(bodies);
        (0..200).for_each(|number| drop(round(&mut rig, 7, number)));
        rig.scheduler.fingerprint()
    });
    assert_eq!(
        found,
        [
            13968705340088807478,
            15982795368076828665,
            12505965398522160290
        ]
    );
}
