use hecs_desk::prelude::*;

#[derive(Clone, Event)]
enum Game {
    #[event(nested)]
    Script(ScriptEvent),
}

const SECOND: Span = Span::from_secs(1);

#[script]
async fn no_sim(me: Entity) {}

#[script]
async fn generic<T>(sim: &mut Sim<Game>, value: T) {}

#[script]
async fn borrows(sim: &mut Sim<Game>, name: &str) {}

#[script]
async fn unnamed(sim: &mut Sim<Game>, (x, y): (u32, u32)) {}

#[script(title = "job")]
async fn option(sim: &mut Sim<Game>) {}

#[script]
async fn twins(sim: &mut Sim<Game>) {
    sleep(SECOND).named("first").await;
    sleep(SECOND).await;
}

#[script]
async fn one_label(sim: &mut Sim<Game>) {
    sleep(SECOND).named("rest").await;
    sleep(SECOND * 2).named("rest").await;
}

#[script]
async fn in_a_macro(sim: &mut Sim<Game>) {
    println!("{:?}", sleep(SECOND).await);
}

#[script]
async fn in_a_guard(sim: &mut Sim<Game>) {
    match 1 {
        1 if sleep(SECOND).await.is_ok() => {}
        _ => {}
    }
}

#[script]
async fn configured(sim: &mut Sim<Game>) {
    #[cfg(debug_assertions)]
    sleep(SECOND).await;
}

#[script]
async fn else_goes_on(sim: &mut Sim<Game>) {
    let Some(_) = Some(SECOND) else {
        sleep(SECOND).await;
    };
}

fn main() {
    _ = SECOND;
}
