//! Customers with bodies walk to a shop, queue, are served and leave. The run is in real time, and
//! is then replayed from its recording by the same loop.
//!
//! `cargo run --example shop --features contact,queueing,save`

use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::queueing::{Model, Station, Times};
use serde::{Deserialize, Serialize};

const STREET: f64 = 40.0;
const SHOP: DVec2 = dvec2(20.0, 0.0);
const WALKING_SPEED: f64 = 4.0;
const CUSTOMERS: Layers = Layers::single(0);
const DOOR: Layers = Layers::single(1);

#[derive(Clone, Event, Serialize, Deserialize)]
enum Game {
    /// The player calls a customer with this initial.
    Invite(char),
    Gone,
    Touched(Contact),
    Shop(Notice),
    #[event(system)]
    Render,
    #[event(nested)]
    Contact(ContactEvent),
    #[event(nested)]
    Queue(QueueEvent),
}

#[derive(Clone, Serialize, Deserialize)]
struct Initial(char);

fn open_shop() -> Result<(Sim<Game>, Entity), Error> {
    let mut sim = Sim::new();
    let screen = sim.spawn(()).entity();
    sim.add(contact::layer(Game::Touched));
    sim.add(queueing::layer(Game::Shop));
    sim.set_schema(Schema::new().component::<Initial>("initial"));
    sim.record();
    sim.real_time(screen, Game::Render, FrameRate::fixed(8)?)?;
    sim.set_speed(8.0)?;

    Space::new(sim.world_mut(), dvec2(0.0, -1.0), dvec2(STREET, 1.0), 20)?;
    let door = Shape::sensor(SHOP, 1.0).layers(DOOR, CUSTOMERS);
    sim.contact()?.spawn(door, ())?;
    let till = Station::new("till", Times::uniform(1.5, 2.5));
    Model::new().station(till).spawn_in(&mut sim)?;
    Ok((sim, screen))
}

/// Runs for 20 simulated seconds, and returns who went home when.
fn run(sim: &mut Sim<Game>, screen: Entity) -> Result<Vec<(char, Time)>, Error> {
    let (mut guests, mut gone) = ("ABCD".chars(), Vec::new());
    while let Some(fired) = sim.step_until(Time::from_secs(20))? {
        match fired.event {
            Game::Invite(initial) => {
                let shape = Shape::disc(DVec2::ZERO, 0.4).layers(CUSTOMERS, DOOR);
                let customer = sim.contact()?.spawn(shape, (Initial(initial),))?;
                sim.contact()?.head_for(customer, SHOP, WALKING_SPEED)?;
            }
            Game::Touched(Contact::Entered { body, .. }) => {
                sim.contact()?.set_velocity(body, DVec2::ZERO)?;
                sim.queues()?.send(body, "till")?;
            }
            Game::Shop(Notice::Left { client, .. }) => {
                let home = dvec2(STREET, 0.0);
                let walk = sim.contact()?.head_for(client, home, WALKING_SPEED)?;
                sim.on(client)?.set_after(walk, Game::Gone);
            }
            Game::Gone => {
                gone.push((sim.world().get::<&Initial>(fired.entity)?.0, fired.time));
                sim.despawn(fired.entity)?;
            }
            Game::Render => {
                draw(sim)?;
                // This stands in for the keyboard. A replay ignores it, and plays the recorded input.
                if let Some(initial) = guests.next() {
                    sim.input(screen, Game::Invite(initial));
                }
            }
            _ => {}
        }
    }
    Ok(gone)
}

fn draw(sim: &mut Sim<Game>) -> Result<(), Error> {
    let (now, mut street) = (sim.now(), ['.'; STREET as usize + 1]);
    street[SHOP.x as usize] = '$';
    for (body, initial) in sim.world_mut().query_mut::<(&Body, &Initial)>() {
        street[body.position(now).x.clamp(0.0, STREET) as usize] = initial.0;
    }
    let waiting = sim.queues()?.network().station("till")?.waiting;
    let street = String::from_iter(street);
    println!("{:5.1} s  {street}  {waiting} waiting", now.as_secs_f64());
    Ok(())
}

fn main() -> Result<(), Error> {
    let (mut sim, screen) = open_shop()?;
    let live = run(&mut sim, screen)?;

    println!("And again, from the recording, at twice the speed:");
    sim.seek(Time::ZERO)?;
    sim.set_speed(16.0)?;
    assert_eq!(run(&mut sim, screen)?, live);
    Ok(())
}

#[test]
fn every_customer_is_served_in_turn_and_the_replay_agrees() -> Result<(), Error> {
    let (mut sim, screen) = open_shop()?;
    sim.set_clock(hecs_desk::realtime::ManualClock::new());
    let live = run(&mut sim, screen)?;
    assert!(live.iter().map(|&(initial, _)| initial).eq("ABCD".chars()));
    assert_eq!(sim.queues()?.report()["till"].served, 4);

    sim.seek(Time::ZERO)?;
    sim.set_speed(16.0)?;
    assert_eq!(run(&mut sim, screen)?, live);
    Ok(())
}
