//! Colonists haul wood and build, while hunger interrupts them and disasters strike.
//! `--seeds N` checks N games, each saved and loaded midway.

use hecs_desk::{hecs::*, prelude::*, script::*, sleep::Levels, store::Request};
use rand::{RngExt, SeedableRng};

#[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
enum Game {
    Hungry,
    Spilled(Box<Store>),
    #[event(nested)]
    Script(ScriptEvent),
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Site;
const WALK: Span = Span::from_secs(4);

#[script]
async fn work(sim: &mut Sim<Game>, yard: Entity, town: Entity) {
    loop {
        _ = build(yard, town).await; // if the site is lost, there is another
    }
}

#[script]
async fn build(sim: &mut Sim<Game>, me: Entity, yard: Entity, town: Entity) -> Result<(), Error> {
    let (sites, needs_wood) = (all::<Site>(sim), store(sim, me).total() == 0);
    let wood = needs_wood.then(|| Request::new().claim(yard, 5));
    let job = |&site| request(wood.clone().unwrap_or_default().claim_room(site, 1));
    let (index, ()) = first(Vec::from_iter(sites.iter().map(job))).await?;
    if needs_wood {
        sleep(WALK).named("to the yard").await?;
        transfer(yard, me, 5).await?;
    }
    sleep(WALK).named("to the site").await?;
    for _second in 0..10 {
        while let Err(why) = sleep(Span::from_secs(1)).or_interrupted().await {
            (why == Missed::Interrupted).then_some(()).ok_or(why)?;
            sleep(WALK).named("back to the site").await?;
        }
    }
    transfer(me, town, 5).await?;
    sim.spawn((Site, Store::new(1)));
    sim.despawn(sites[index])
}

#[script]
async fn eat(sim: &mut Sim<Game>, me: Entity, bed: Entity) -> Result<(), Error> {
    claim(bed, 1).await?;
    sleep(Span::from_secs(3)).await?;
    sim.level(me, "food")?.set(40.0)
}

fn all<T: Component>(sim: &mut Sim<Game>) -> Vec<Entity> {
    Vec::from_iter(sim.world_mut().query_mut::<Entity>().with::<&T>())
}

fn store(sim: &Sim<Game>, entity: Entity) -> Ref<'_, Store> {
    sim.world().get::<&Store>(entity).expect("all have one")
}

pub(crate) fn play(seed: u64) -> Result<(), Error> {
    let (mut sim, mut dice) = (Sim::new(), rand_pcg::Pcg32::seed_from_u64(seed));
    sim.add(store::layer().spills(Game::Spilled));
    sim.add(layer().with::<work>().with::<build>().with::<eat>());
    sim.set_schema(Schema::new().component::<Site>("site"));
    let stores = [Store::full(400), Store::new(400), Store::full(1)];
    let [yard, town, bed] = stores.map(|store| sim.spawn((store,)).entity());
    let back = |wood: u32| Request::new().put(yard, wood);
    for second in 1..=600 {
        let victims = [all::<Site>(&mut sim), all::<Levels<Game>>(&mut sim)].concat();
        let victim = victims.get(dice.random_range(0..150));
        victim.map_or(Ok(()), |&it| sim.despawn(it))?;
        (all::<Site>(&mut sim).len()..5).for_each(|_| _ = sim.spawn((Site, Store::new(1))));
        if all::<Levels<Game>>(&mut sim).len() < 6 {
            let food = Level::new("food", 40.0).with_slope(-1.0);
            let me = sim.spawn((Store::new(5),)).entity();
            sim.add_level(me, food.falling_to(0.0, Game::Hungry))?;
            sim.start(me, work(yard, town))?;
        }
        if second == 300 {
            let file = sim.save_to_bytes(hecs_desk::save::Format::Json)?;
            sim.load_bytes(&file)?;
        }
        while let Some(fired) = sim.step_until(Time::from_secs(second))? {
            match fired.event {
                Game::Hungry => sim.interrupt(fired.entity, eat(bed))?,
                Game::Spilled(it) => _ = sim.request_now(yard, back(it.total()))?,
                Game::Script(failure) => return Err(failure.into()),
            }
        }
        check(&mut sim, yard).map_err(|fault| Error::other(format!("seed {seed}: {fault}")))?;
    }
    println!("seed {seed}: {} houses", store(&sim, town).total() / 5);
    Ok(())
}

fn check(sim: &mut Sim<Game>, yard: Entity) -> Result<(), &'static str> {
    let stores = sim.world_mut().query_mut::<&Store>().into_iter();
    if stores.map(Store::total).sum::<u32>() != 400 + 1 {
        return Err("wood was lost or doubled");
    }
    let has_site = all::<Site>(sim).iter().any(|&it| store(sim, it).room() > 0);
    for me in all::<Levels<Game>>(sim) {
        let script = stack::<Game>(sim.world().entity(me).expect("it is there")).next_back();
        let is_idle = script.is_none_or(|it| it.place.starts_with("first"));
        if is_idle && has_site && store(sim, me).total() + store(sim, yard).free(()) >= 5 {
            return Err("someone idles beside work");
        }
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let seeds = std::env::args().skip_while(|it| it != "--seeds").nth(1);
    (0..seeds.map_or(Ok(1), |it| it.parse()).map_err(Error::other)?).try_for_each(play)
}
