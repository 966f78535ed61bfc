//! A market that uses every layer. Shoppers bounce about a hall, and queue when they come near a
//! stall. Each of them, and the player, keeps despawning, cancelling and slowing the others.

use std::collections::BTreeSet;

use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::queueing::{Client, Model, Source, Station, Times};
use hecs_desk::realtime::Load;
use hecs_desk::sampling::Activity;
use hecs_desk::script::{Wait, claim, event, falls_to, first, put, sleep, take};
use hecs_desk::sleep::Timing;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::Outcome;

pub(super) const HALL: DVec2 = dvec2(30.0, 20.0);
const MOST_SHOPPERS: usize = 25;
pub(super) const APPLES: u32 = 12;
pub(super) const LITTER: u32 = 2;
pub(super) const BASKETS: u32 = 4;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(super) enum Game {
    /// The player's input. The number chooses the mischief and its victim.
    Meddle(u64),
    /// The market's own mischief.
    Stir,
    Think,
    /// The beat of the cohort in which shoppers tire.
    Tire,
    Load(Load),
    Touched(Contact),
    Served(Notice),
    #[event(system)]
    Render,
    #[event(nested)]
    Contact(ContactEvent),
    #[event(nested)]
    Queue(QueueEvent),
    #[event(nested)]
    Clock(ClockEvent),
    /// A shopper's energy has run low.
    Weary,
    /// Its wait for the market's bell is over.
    Rested,
    /// It has asked for a basket, or lost it.
    Lent(Result<(), Missed>),
    /// It has asked for an apple from the barrel, for its own bag.
    Bought(Result<(), Missed>),
    Spilled(Box<Store>),
    #[event(nested)]
    Script(ScriptEvent),
    #[event(nested)]
    Flow(FlowEvent),
}

/// The market's dice, and what its handlers have been told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Market {
    dice: Pcg32,
    crowd: Entity,
    /// The clock that the shoppers follow.
    pub(super) hall: Entity,
    pub(super) rests: u32,
    baskets: Entity,
    barrel: Entity,
    pub(super) sales: u32,
    /// The sweeper's bin and cart, and how many errands have ended in any way.
    bins: [Entity; 2],
    pub(super) errands: u32,
    /// It is outside the hall, and the shoppers get their energy from it.
    pub(super) urn: Entity,
    pub(super) dry_cups: u32,
    /// Each stall with each body near it.
    pub(super) near: BTreeSet<(Entity, Entity)>,
    /// Those who have come into the network, and have neither left nor been despawned by mischief.
    pub(super) clients: BTreeSet<Entity>,
    pub(super) hits: u32,
    pub(super) open: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Shopper {
    /// All the time that its visits have covered.
    pub(super) age: Span,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stall;

/// With the layers and the schema, for a game to be loaded into.
pub(super) fn empty() -> Sim<Game> {
    let mut sim = Sim::new();
    sim.add(queueing::layer(Game::Served));
    sim.add(Trace::new(500));
    sim.add(sleep::layer());
    sim.add(flow::layer());
    sim.add(store::layer().spills(Game::Spilled));
    sim.add(contact::layer(Game::Touched));
    let scripts = script::layer().with::<errand>().with::<tally>();
    sim.add(scripts.with::<sweep>().with::<dawdle>());
    let schema = Schema::new().component::<Market>("market");
    let schema = schema
        .component::<Shopper>("shopper")
        .component::<Stall>("stall");
    sim.set_schema(schema.component::<Sampling>("sampling"));
    sim
}

pub(super) fn set_up(seed: u64) -> Outcome<Sim<Game>> {
    let mut sim = empty();
    let market = Market {
        dice: Pcg32::seed_from_u64(seed),
        crowd: sim.spawn_cohort(Span::hz(20), Game::Tire)?,
        hall: sim.spawn(()).entity(),
        rests: 0,
        baskets: sim.spawn((Store::full(BASKETS),)).entity(),
        barrel: sim.spawn((Store::full(APPLES),)).entity(),
        sales: 0,
        bins: [Store::full(LITTER), Store::new(1)].map(|it| sim.spawn((it,)).entity()),
        errands: 0,
        urn: sim.spawn(()).entity(),
        dry_cups: 0,
        near: BTreeSet::new(),
        clients: BTreeSet::new(),
        hits: 0,
        open: true,
    };
    let period = Span::from_millis(100);
    let ([bin, cart], hall, urn) = (market.bins, market.hall, market.urn);
    sim.add_level(urn, Level::new("tea", 0.0).with_limits(0.0, 3.0))?;
    sim.add_flow(urn, Flow::new().gives(urn, "tea", 6.0))?;
    for (from, to) in [(bin, cart), (bin, cart), (cart, bin)] {
        let sweeper = sim.spawn((Store::new(1),)).entity();
        sim.clock_of(sweeper)?.follow(hall)?;
        sim.start(sweeper, sweep(from, to))?;
        sim.add_flow(
            sweeper,
            Flow::new()
                .takes(urn, "tea", 0.5)
                .priority(1)
                .drives_clock(),
        )?;
    }
    sim.spawn((market,)).set_every(period, period, Game::Stir)?;
    Space::new(sim.world_mut(), DVec2::ZERO, HALL, MOST_SHOPPERS)?;
    for wall in Shape::walls_around(DVec2::ZERO, HALL) {
        sim.contact()?.spawn(wall, ())?;
    }
    // Stalls do not see it.
    let fountain = Shape::rect(HALL / 2.0 - 1.5, HALL / 2.0 + 1.5);
    sim.contact()?
        .spawn(fountain.layers(Layers::single(1), Layers::ALL), ())?;
    let counter = Station::new("counter", Times::exponential(1.0)).servers(3);
    Model::new()
        .seed(seed)
        .source(Source::new("street", Times::rate(1.0)).to("counter"))
        .station(counter.room(4).patience(1.5).to("till"))
        .station(Station::new("till", 0.3).room(1).blocking())
        .spawn_in(&mut sim)?;
    for _ in 0..2 {
        add_stall(&mut sim)?;
    }
    Ok(sim)
}

pub(super) fn market(sim: &mut Sim<Game>) -> (Entity, &mut Market) {
    let markets = sim.world_mut().query_mut::<(Entity, &mut Market)>();
    markets
        .into_iter()
        .next()
        .expect("the market is never despawned")
}

fn somewhere(sim: &mut Sim<Game>) -> DVec2 {
    let dice = &mut market(sim).1.dice;
    dvec2(
        dice.random_range(1.0..HALL.x - 1.0),
        dice.random_range(1.0..HALL.y - 1.0),
    )
}

fn add_stall(sim: &mut Sim<Game>) -> Outcome {
    let shape = Shape::sensor(somewhere(sim), 3.0).layers(Layers::single(0), Layers::single(0));
    sim.contact()?.spawn(shape, (Stall,))?;
    Ok(())
}

/// Makes a shopper of the entity, if the place that the dice choose is free.
fn embody(sim: &mut Sim<Game>, entity: Entity) -> Outcome<bool> {
    let shape = Shape::disc(somewhere(sim), 0.6).velocity(somewhere(sim) - HALL / 2.0);
    // Half of them are drawn to the south wall, where they slide and sleep.
    let pull = dvec2(0.0, -3.0) * f64::from(somewhere(sim).x < HALL.x / 2.0);
    match sim.contact()?.insert(entity, shape.acceleration(pull)) {
        Err(contact::ContactError::Overlap { .. }) => return Ok(false),
        result => result?,
    }
    let sampling = Sampling::fixed(10.0)?.sheddable(8);
    sim.world_mut()
        .insert(entity, (Shopper { age: Span::ZERO }, sampling))?;
    let crowd = market(sim).1.crowd;
    sim.cohort(crowd)?.join(entity, Span::ZERO)?;
    let hall = market(sim).1.hall;
    sim.clock_of(entity)?.follow(hall)?;
    let energy = Level::new("energy", 10.0)
        .with_slope(-5.0)
        .with_limits(0.0, 10.0);
    sim.add_level(entity, energy.falling_to(2.0, Game::Weary))?;
    let sip = Flow::new().takes(market(sim).1.urn, "tea", 1.0);
    sim.add_flow(entity, sip.gives(entity, "energy", 1.0).announces())?;
    sim.send(entity, Game::Think);
    sim.world_mut().insert_one(entity, Store::new(2))?;
    let baskets = market(sim).1.baskets;
    sim.claim(entity, baskets, 1, Game::Lent)?;
    sim.start(entity, errand(baskets))?;
    Ok(true)
}

/// Its own store mirrors what it has in hand, so that the count of all goods stays.
#[script]
async fn sweep(sim: &mut Sim<Game>, me: Entity, from: Entity, to: Entity) -> Outcome {
    loop {
        take(from, 1).await?;
        sim.set_count(me, 1)?;
        sleep(Span::from_millis(130)).await?;
        put(to, 1).await?;
        sim.set_count(me, 0)?;
    }
}

#[script]
async fn errand(sim: &mut Sim<Game>, me: Entity, baskets: Entity) -> Outcome {
    sim.finally(tally())?;
    for _ in 0..3 {
        first((event(GameKind::Touched), falls_to(me, "energy", 4.0))).await?;
        if claim(baskets, 1)
            .timeout(Span::from_millis(200))
            .await
            .is_ok()
        {
            _ = dawdle().or_interrupted().await;
            sim.release_all(me)?;
        }
    }
    Ok(())
}

#[script]
async fn dawdle(sim: &mut Sim<Game>) -> Result<(), Missed> {
    sleep(Span::from_millis(150)).await
}

#[script]
fn tally(sim: &mut Sim<Game>) {
    for market in sim.world_mut().query_mut::<&mut Market>() {
        market.errands += 1;
    }
}

fn all<T: hecs_desk::hecs::Component>(sim: &mut Sim<Game>) -> Vec<Entity> {
    sim.world_mut()
        .query_mut::<Entity>()
        .with::<&T>()
        .into_iter()
        .collect()
}

fn meddle(sim: &mut Sim<Game>, number: u64) -> Outcome {
    let (shoppers, stalls) = (all::<Shopper>(sim), all::<Stall>(sim));
    let victims = [shoppers.clone(), all::<Client>(sim)].concat();
    let pick = (number / 16) as usize;
    let rate = [0.0, 0.25, 1.0, 1.0, 3.0][pick % 5];
    let hall = market(sim).1.hall;
    let frozen = (sim.world().get::<&Timing>(hall)).is_ok_and(|it| it.is_frozen());
    match ((number >> 32) % 24, victims.last()) {
        (0 | 1, Some(&victim)) => sim.clock_of(victim)?.slow(rate, Span::from_millis(700))?,
        (2, _) => sim.clock_of(hall)?.freeze()?,
        (3..8, _) => _ = sim.wake_one(hall, GameKind::Rested),
        (8..15, _) if frozen => sim.clock_of(hall)?.catch_up(4.0)?,
        (15, _) if frozen => sim.clock_of(hall)?.catch_up_now()?,
        (16, _) => {
            let urn = market(sim).1.urn;
            sim.flow(urn)?.throttle([0.1, 1.0][pick % 2])?;
        }
        _ => {}
    }
    match (number % 16, victims.get(pick % victims.len().max(1))) {
        (0 | 1, Some(&victim)) => {
            market(sim).1.clients.remove(&victim);
            match number % 2 {
                0 => sim.despawn(victim)?,
                _ => sim.world_mut().despawn(victim)?,
            }
        }
        (2 | 3, Some(&victim)) => _ = sim.cancel_all(victim)?,
        (4, Some(&victim)) => _ = sim.on(victim)?.cancel_all(),
        (5 | 6, Some(&victim)) => sim.set_rate(victim, rate)?,
        (7, Some(&victim)) => sim.on(victim)?.set_rate(rate)?,
        (10, Some(&victim)) => sim.interrupt(victim, dawdle())?,
        (11, Some(&victim)) if pick.is_multiple_of(3) => _ = sim.stop_script(victim)?,
        (8, _) => {
            sim.despawn(stalls[pick % stalls.len()])?;
            add_stall(sim)?;
        }
        (9, _) if pick.is_multiple_of(3) => {
            let name = ["street", "counter", "till"][pick / 15 % 3];
            let part = sim.queues()?.network().entity(name)?;
            sim.set_rate(part, rate)?;
        }
        _ if shoppers.len() < MOST_SHOPPERS => {
            let entity = sim.spawn(()).entity();
            if !embody(sim, entity)? {
                sim.despawn(entity)?;
            }
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn handle(sim: &mut Sim<Game>, fired: Fired<Game>) -> Outcome {
    match fired.event {
        Game::Meddle(number) => meddle(sim, number)?,
        Game::Stir => {
            let number = market(sim).1.dice.random();
            meddle(sim, number)?;
        }
        Game::Think => {
            let (mut timers, sampling) = sim.on_query::<&Sampling>(fired.entity)?;
            sampling.schedule(&mut timers, Activity::AWAKE, Game::Think);
        }
        Game::Tire => {
            let mut crowd = sim.cohort(fired.entity)?;
            crowd.visit::<(&mut Shopper, &Sampling)>(|visit, (shopper, sampling)| {
                shopper.age += visit.elapsed();
                if shopper.age.ticks() % 11 == 0 {
                    visit.send(visit.entity(), Game::Think);
                }
                sampling.within(Activity::AWAKE)
            })?;
        }
        Game::Weary => {
            assert!(sim.level(fired.entity, "energy")?.value() <= 2.0);
            let hall = market(sim).1.hall;
            sim.on(fired.entity)?.suspend(GameKind::Think);
            sim.wait(fired.entity, &[hall], Span::from_secs(1), Game::Rested)?;
        }
        Game::Rested => {
            market(sim).1.rests += 1;
            sim.level(fired.entity, "energy")?.set(10.0)?;
            sim.on(fired.entity)?.resume(GameKind::Think);
        }
        Game::Lent(Ok(())) => {
            let purchase = store::Request::new()
                .take(market(sim).1.barrel, 1)
                .put(fired.entity, 1);
            sim.request(
                fired.entity,
                purchase.timeout(Span::from_millis(300)),
                Game::Bought,
            )?;
        }
        Game::Bought(how) => {
            market(sim).1.sales += u32::from(how.is_ok());
            sim.release_all(fired.entity)?;
        }
        Game::Spilled(bag) => {
            let barrel = market(sim).1.barrel;
            assert!(sim.request_now(barrel, store::Request::new().put(barrel, bag.total()))?);
        }
        Game::Load(load) => load.apply(sim.world_mut()),
        Game::Touched(Contact::Hit(hit)) => {
            market(sim).1.hits += 1;
            sim.contact()?.bounce(hit, 0.95)?;
        }
        Game::Touched(Contact::Entered { sensor, body }) => {
            assert!(market(sim).1.near.insert((sensor, body)));
            if market(sim).1.open && market(sim).1.clients.insert(body) {
                sim.queues()?.send(body, "counter")?;
            }
        }
        Game::Touched(Contact::Left { sensor, body }) => {
            assert!(market(sim).1.near.remove(&(sensor, body)));
        }
        Game::Served(Notice::Spawned { client, .. }) => {
            assert!(market(sim).1.clients.insert(client));
            embody(sim, client)?;
        }
        Game::Served(Notice::Left { client, .. }) => assert!(market(sim).1.clients.remove(&client)),
        Game::Flow(FlowEvent::Stopped) => market(sim).1.dry_cups += 1,
        Game::Script(failure) => return Err(failure.into()),
        Game::Contact(_) | Game::Queue(_) | Game::Clock(_) | Game::Flow(FlowEvent::Limit) => {
            return Err(Error::other("bookkeeping got out"));
        }
        _ => {}
    }
    Ok(())
}
