//! The factory in a frame loop, with hecs alone: every machine counts down or looks for work.

use anyhow::Result;
use hecs_desk::hecs::{Entity, World};

use super::parts::*;

pub(super) const STEPS_A_SECOND: u8 = 60;
const STEP: f32 = 1.0 / STEPS_A_SECOND as f32;

pub(super) fn step(world: &mut World, office: Entity, districts: usize) -> Result<()> {
    let packing = world.query_one_mut::<&Office>(office)?.packing;

    // By district: the seconds that pass in it, and those that its machines get.
    let (mut passed, mut powered) = (vec![0.0; districts], vec![0.0; districts]);
    for district in world.query_mut::<&mut District>() {
        let gained = match district.frozen {
            true => -STEP,
            false => district.behind.min(STEP * (CATCH_UP - 1.0)),
        };
        let seconds = STEP + gained;
        district.behind -= gained;
        district.left -= seconds;
        if district.left <= 0.0 {
            district.left += district.turn();
        }
        let number = district.number as usize;
        if number < districts {
            (passed[number], powered[number]) = (seconds, seconds * district.power());
        }
    }
    step_workers(world, &passed, packing);
    let batches = step_machines(world, &powered);
    world.query_one_mut::<&mut Office>(office)?.made += batches * u64::from(Store::BATCH);
    Ok(())
}

fn step_workers(world: &mut World, passed: &[f32], packing: f32) {
    let mut done = Vec::new();
    let districts = world.view::<&District>();
    for (entity, worker) in &mut world.query::<(Entity, &mut Worker)>() {
        let district = districts.get(worker.district);
        let Some(&seconds) = district.and_then(|it| passed.get(it.number as usize)) else {
            continue;
        };
        if worker.eating {
            worker.food += EATING * seconds;
            worker.eating = worker.food < FULL;
            continue;
        }
        worker.food += WORKING * seconds;
        worker.eating = worker.food <= HUNGRY;
        worker.left -= seconds;
        if worker.left <= 0.0 {
            worker.left += packing;
            done.push(entity);
        }
    }
    drop(districts);
    for worker in done {
        Worker::pack(world, worker);
    }
}

/// Returns how many batches of finished goods were made.
fn step_machines(world: &World, powered: &[f32]) -> u64 {
    let mut batches = 0;
    let mut stores = world.view::<&mut Store>();
    for machine in &mut world.query::<&mut Machine>() {
        let seconds = powered
            .get(machine.district as usize)
            .copied()
            .unwrap_or(0.0);
        if seconds == 0.0 {
            continue;
        }
        // A job that follows another at once gets the rest of the step, so that no time is lost.
        let mut spare = 0.0;
        if machine.state == State::Working {
            machine.left -= seconds;
            if machine.left > 0.0 {
                continue;
            }
            (machine.state, spare) = (State::Blocked, -machine.left);
        }
        if machine.state == State::Blocked {
            if !machine
                .to
                .and_then(|to| stores.get_mut(to))
                .is_some_and(Store::put)
            {
                continue;
            }
            batches += u64::from(machine.finishes);
            machine.state = State::Starved;
        }
        if machine.building == Building::Mine
            || machine
                .from
                .and_then(|from| stores.get_mut(from))
                .is_some_and(Store::take)
        {
            machine.state = State::Working;
            machine.left = f32::from(machine.building.seconds()) - spare;
        }
    }
    batches
}
