//! Four times the job must take about four times the steps.

use hecs::{Entity, World};

use super::steps::STEPS;
use super::{Cast, Contact, ContactEvent, DVec2, Shape, Space, dvec2, handle, set_velocity};
use crate::{Scheduler, Time};

type OwnClock = Scheduler<ContactEvent>;

/// Gives `job` a square of discs, one to a unit of area, and the square's side.
#[track_caller]
fn assert_linear(job: impl Fn(&mut World, &mut OwnClock, Space, &[Entity], f64)) {
    let [small, large] = [23u32, 46].map(|count| {
        let (mut world, mut clock, side) = (World::new(), OwnClock::new(), f64::from(count));
        let space = Space::new(
            &mut world,
            DVec2::ZERO,
            DVec2::splat(side),
            count.pow(2) as usize,
        )
        .unwrap();
        let discs: Vec<Entity> = (0..count * count)
            .map(|n| Shape::disc(dvec2((n % count).into(), (n / count).into()), 0.2))
            .map(|disc| space.spawn(&mut world, &mut clock, disc, ()).unwrap())
            .collect();
        STEPS.set(0);
        job(&mut world, &mut clock, space, &discs, side);
        STEPS.get()
    });
    assert!(
        small > 0 && large < 6 * small,
        "{small} steps, then {large}"
    );
}

#[test]
fn a_moving_sensor_pays_once_for_each_disc_whatever_the_handler_does() {
    for answer in 0..3 {
        assert_linear(|world, clock, space, discs, side| {
            let sensor = Shape::sensor(DVec2::splat(side / 2.0), side).velocity(dvec2(side, 0.0));
            space.spawn(world, clock, sensor, ()).unwrap();
            let mut reports = 0;
            while let Some(fired) = clock.step_until(world, Time::from_secs(3)).unwrap() {
                let contact = handle(world, clock, fired.entity, fired.event).unwrap();
                reports += usize::from(contact.is_some());
                match (contact, answer) {
                    (Some(Contact::Entered { body, .. }), 1) => world.despawn(body).unwrap(),
                    (Some(Contact::Entered { body, .. }), 2) => {
                        set_velocity(world, clock, body, dvec2(0.0, 0.01)).unwrap()
                    }
                    _ => {}
                }
            }
            assert_eq!(reports, 2 * discs.len());
        });
    }
}

#[test]
fn a_plan_gets_past_despawned_bodies_in_one_look() {
    assert_linear(|world, clock, space, discs, side| {
        discs.iter().for_each(|&disc| world.despawn(disc).unwrap());
        let disc = Shape::disc(DVec2::splat(side / 2.0), side).velocity(DVec2::X);
        space.spawn(world, clock, disc, ()).unwrap();
    });
}

#[test]
fn a_new_space_does_not_look_at_the_bodies_of_others() {
    assert_linear(|world, clock, _, discs, _| {
        for _ in 0..discs.len() / 16 {
            let space = Space::new(world, DVec2::ZERO, DVec2::ONE, 1).unwrap();
            space
                .spawn(world, clock, Shape::disc(DVec2::ZERO, 1.0), ())
                .unwrap();
        }
    });
}

#[test]
fn a_cast_pays_for_its_length_and_not_for_its_bounding_box() {
    // Four times the area has twice the diagonal, and so twice as many casts take four times the steps.
    assert_linear(|world, clock, space, _, side| {
        let cast = Cast::ray(dvec2(0.5, 0.0), dvec2(side + 0.5, side));
        (0..side as u32).for_each(|_| assert_eq!(space.cast(world, clock.now(), cast), None));
    });
}
