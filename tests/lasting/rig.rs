//! A shop whose state depends on the order of all that happens in it, and a folder for its file.

use std::path::{Path, PathBuf};

use hecs_desk::keep::Opened;
use hecs_desk::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(crate) enum Game {
    Tick,
    Order(u32),
    #[event(system)]
    Look,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Books {
    /// Each with the number of ticks before it.
    pub(crate) orders: Vec<(u32, u32)>,
    pub(crate) ticks: u32,
}

pub(crate) const SHOP: Entity = Entity::from_bits(1 << 32).expect("the first handle");
pub(crate) const TICK: Span = Span::from_millis(100);

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Outcome<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A copy of a fixture, since opening one would change it.
    pub(crate) fn fixture(&self, name: &str) -> Outcome<PathBuf> {
        std::fs::copy(
            format!("{}/lasting/fixtures/{name}", env!("CARGO_MANIFEST_DIR")),
            self.path(name),
        )?;
        Ok(self.path(name))
    }
}

pub(crate) fn schema() -> Schema<Game> {
    Schema::new().name("shop").component::<Books>("books")
}

pub(crate) fn shop() -> Outcome<Sim<Game>> {
    let mut sim = Sim::new();
    sim.spawn((Books::default(),))
        .set_every(TICK, TICK, Game::Tick)?;
    Ok(sim)
}

pub(crate) fn open(path: &Path) -> Outcome<(Sim<Game>, Opened)> {
    let mut sim = shop()?;
    let opened = sim.keep(path, schema())?;
    Ok((sim, opened))
}

pub(crate) fn handle(sim: &mut Sim<Game>, fired: Fired<Game>) -> Outcome {
    let books = sim.world_mut().query_one_mut::<&mut Books>(SHOP)?;
    match fired.event {
        Game::Tick => books.ticks += 1,
        Game::Order(number) => books.orders.push((number, books.ticks)),
        Game::Look => {}
    }
    Ok(())
}

pub(crate) fn run(sim: &mut Sim<Game>, second: u64) -> Outcome {
    while let Some(fired) = sim.step_until(Time::from_secs(second))? {
        handle(sim, fired)?;
    }
    Ok(())
}

pub(crate) fn books(sim: &Sim<Game>) -> Outcome<Books> {
    Ok(Books::clone(&*sim.world().get::<&Books>(SHOP)?))
}

/// Leaves a journal with the orders 1 and 2, at 1 s and 2 s, that ends at 3 s.
pub(crate) fn leave_journal(path: &Path) -> Outcome {
    let (mut sim, _) = open(path)?;
    for second in 1..=2 {
        run(&mut sim, second)?;
        sim.input(SHOP, Game::Order(second as u32));
    }
    run(&mut sim, 3)
}

#[track_caller]
pub(crate) fn assert_says<T>(outcome: Outcome<T>, words: &str) {
    let message = outcome.err().map(|it| it.to_string());
    assert!(
        message.as_ref().is_some_and(|it| it.contains(words)),
        "{message:?} lacks {words:?}"
    );
}
