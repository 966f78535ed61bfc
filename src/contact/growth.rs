//! Four times the job must take about four times the steps.

use hecs::Entity;

use super::steps::STEPS;
use super::{Cast, Contact, ContactEvent, DVec2, Shape, Space, dvec2, layer};
use crate::{Event, Sim, Time};

type Outcome = Result<(), crate::Error>;

#[derive(Clone, Event)]
enum Game {
    Touched(Contact),
    #[event(nested)]
    Contact(ContactEvent),
}

/// Gives `job` a square of discs, one to a unit of area, and the square's side.
#[track_caller]
fn assert_linear(job: impl Fn(&mut Sim<Game>, &[Entity], f64) -> Outcome) {
    let [small, large] = [23u32, 46].map(|count| {
        let (mut sim, side) = (Sim::new(), f64::from(count));
        sim.add(layer(Game::Touched));
        let bodies = count.pow(2) as usize;
        Space::new(sim.world_mut(), DVec2::ZERO, DVec2::splat(side), bodies).unwrap();
        let discs: Vec<Entity> = (0..count * count)
            .map(|n| Shape::disc(dvec2((n % count).into(), (n / count).into()), 0.2))
            .map(|disc| sim.contact().unwrap().spawn(disc, ()).unwrap())
            .collect();
        STEPS.set(0);
        job(&mut sim, &discs, side).unwrap();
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
        assert_linear(|sim, discs, side| {
            let sensor = Shape::sensor(DVec2::splat(side / 2.0), side).velocity(dvec2(side, 0.0));
            sim.contact()?.spawn(sensor, ())?;
            let mut reports = 0;
            while let Some(fired) = sim.step_until(Time::from_secs(3))? {
                reports += 1;
                if let Game::Touched(Contact::Entered { body, .. }) = fired.event {
                    match answer {
                        1 => sim.world_mut().despawn(body)?,
                        2 => sim.contact()?.set_velocity(body, dvec2(0.0, 0.01))?,
                        _ => {}
                    }
                }
            }
            assert_eq!(reports, 2 * discs.len());
            Ok(())
        });
    }
}

#[test]
fn a_plan_gets_past_bodies_that_went_unheard_in_one_look() {
    assert_linear(|sim, discs, side| {
        // The layer hears of a body when it is dropped, which these are not yet.
        let take = |&disc| sim.world_mut().remove_one::<super::Body>(disc);
        let _held: Vec<_> = discs.iter().map(take).collect();
        let disc = Shape::disc(DVec2::splat(side / 2.0), side).velocity(DVec2::X);
        sim.contact()?.spawn(disc, ())?;
        Ok(())
    });
}

#[test]
fn a_new_space_does_not_look_at_the_bodies_of_others() {
    assert_linear(|sim, discs, _| {
        for _ in 0..discs.len() / 16 {
            let space = Space::new(sim.world_mut(), DVec2::ZERO, DVec2::ONE, 1)?;
            let disc = Shape::disc(DVec2::ZERO, 1.0);
            sim.contact()?.in_space(space).spawn(disc, ())?;
        }
        Ok(())
    });
}

#[test]
fn a_cast_pays_for_its_length_and_not_for_its_bounding_box() {
    // Four times the area has twice the diagonal, and so twice as many casts take four times the steps.
    assert_linear(|sim, _, side| {
        let cast = Cast::ray(dvec2(0.5, 0.0), dvec2(side + 0.5, side));
        let bodies = sim.contact()?;
        (0..side as u32).for_each(|_| assert_eq!(bodies.cast(cast), None));
        Ok(())
    });
}
