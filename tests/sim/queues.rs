//! Queueing beside another layer.

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::queueing::{Model, Station};

use crate::Outcome;
use crate::rig::{Game, secs, until, with_layers};

#[test]
fn a_sensor_hears_at_once_of_a_client_that_the_network_despawns() -> Outcome {
    let (mut sim, desk) = (with_layers(), Station::new("desk", 5.0));
    Model::new().station(desk).spawn_in(&mut sim)?;
    let body = sim.queues()?.spawn_client("default", ())?;
    sim.queues()?.send(body, "desk")?;
    Space::new(sim.world_mut(), DVec2::ZERO, dvec2(10.0, 10.0), 10)?;
    let door = Shape::sensor(DVec2::ZERO, 2.0).roll_call(Span::from_secs(60));
    let sensor = sim.contact()?.spawn(door, ())?;
    sim.contact()?.insert(body, Shape::disc(DVec2::ZERO, 1.0))?;
    let left = (secs(5), Game::Touched(Contact::Left { sensor, body }));
    assert_eq!(until(&mut sim, secs(6))?.last(), Some(&left));
    Ok(())
}
