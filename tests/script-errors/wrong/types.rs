use hecs_desk::{prelude::*, script::*};

#[derive(Clone, Event)]
enum Game {
    #[event(nested)]
    Script(ScriptEvent),
}

const SECOND: Span = Span::from_secs(1);

#[derive(Clone, Debug)]
struct Tool;

#[script]
async fn unsaved(sim: &mut Sim<Game>) {
    let tool = Tool;
    _ = sleep(SECOND).await;
    drop(tool);
}

#[script]
async fn iterator(sim: &mut Sim<Game>, list: Vec<u32>) {
    for _ in list.iter() {
        _ = sleep(SECOND).await;
    }
}

#[script]
async fn future(sim: &mut Sim<Game>) {
    std::future::ready(()).await;
}

#[script]
async fn mistyped(sim: &mut Sim<Game>) -> Result<u32, Missed> {
    let count = 1_u32;
    sleep(SECOND).await?;
    let _text: String = count;
    Ok("one")
}

#[script]
async fn borrows(sim: &mut Sim<Game>, me: Entity) -> Result<(), Error> {
    let store = sim.world_mut().query_one_mut::<&Store>(me)?;
    sleep(SECOND).await?;
    store.total();
    Ok(())
}

#[script]
async fn wrong_error(sim: &mut Sim<Game>, me: Entity) -> Result<(), Missed> {
    sim.despawn(me)?;
    sleep(SECOND).await
}

#[script]
async fn moved(sim: &mut Sim<Game>, name: String) {
    drop(name);
    _ = sleep(SECOND).await;
    println!("{name}");
}

#[script]
async fn counts(sim: &mut Sim<Game>) -> u32 {
    1
}

fn main() {
    _ = Sim::new().start(Entity::DANGLING, counts());
}
