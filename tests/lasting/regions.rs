//! Towns that trade at random, against one plain loop, however they are run.

use std::collections::BTreeMap;

use hecs_desk::prelude::*;
use hecs_desk::regions::{Failure, Region, Regions};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::rig::{Folder, assert_says};

pub(crate) const ROAD: Span = Span::from_secs(3);
const END: u64 = 60;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(crate) enum Trade {
    Market,
    Caravan(u32),
}

/// Whole seconds make many things happen at one instant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Town {
    dice: Pcg32,
    pub(crate) log: Vec<(u64, Trade)>,
}

/// The delay until the next market, and the posts: where to, the delay, and the event.
type Plans = (Option<u64>, Vec<(u64, u64, Trade)>);

impl Town {
    fn new(seed: u64, id: u64) -> Self {
        let (dice, log) = (Pcg32::seed_from_u64(seed * 100 + id), Vec::new());
        Self { dice, log }
    }

    fn act(&mut self, second: u64, event: Trade) -> Plans {
        let (dice, is_market) = (&mut self.dice, event == Trade::Market);
        self.log.push((second, event));
        let market = dice
            .random_bool(if is_market { 0.7 } else { 0.1 })
            .then(|| dice.random_range(1..9));
        let count = dice.random_range(0..if is_market { 4 } else { 2 });
        let post = |_| {
            (
                dice.random_range(0..12),
                dice.random_range(3..6),
                Trade::Caravan(dice.random()),
            )
        };
        (market, (0..count).map(post).collect())
    }
}

pub(crate) fn schema() -> Schema<Trade> {
    Schema::new().name("towns").component::<Town>("town")
}

pub(crate) fn set_up(seed: u64) -> impl Fn(&mut Region<Trade>) -> Outcome + Send + Sync {
    move |region| {
        let (gate, town) = (region.gate(), Town::new(seed, region.id()));
        region.world_mut().insert_one(gate, town)?;
        region
            .on(gate)?
            .set_after(Span::from_secs(1), Trade::Market);
        Ok(())
    }
}

pub(crate) fn handle(region: &mut Region<Trade>, fired: Fired<Trade>) -> Outcome {
    let (mut timers, town) = region.on_query::<&mut Town>(fired.entity)?;
    let (market, posts) = town.act(fired.time.as_secs_f64() as u64, fired.event);
    market
        .into_iter()
        .for_each(|it| timers.set_after(Span::from_secs(it), Trade::Market));
    (posts.into_iter())
        .try_for_each(|(to, delay, event)| region.post(to, Span::from_secs(delay), event))
}

pub(crate) fn towns(regions: &mut Regions<Trade>) -> Outcome<BTreeMap<u64, Town>> {
    let town = |region: &mut Region<Trade>| {
        Ok((
            region.id(),
            Town::clone(&*region.world().get::<&Town>(region.gate())?),
        ))
    };
    Vec::from_iter(regions.ids())
        .into_iter()
        .map(|id| regions.lend(id, town))
        .collect()
}

/// Each second, a town's market comes first, and then its caravans by sender and in order.
pub(crate) fn plain(seed: u64, end: u64) -> BTreeMap<u64, Town> {
    let mut towns = BTreeMap::from_iter((0..3).map(|id| (id, (Town::new(seed, id), Some(1)))));
    let mut posts: Vec<(u64, u64, u64, Trade)> = Vec::new();
    for (second, id) in (0..=end).flat_map(|second| (0..12).map(move |id| (second, id))) {
        let mut arrived = Vec::from_iter(posts.extract_if(.., |it| (it.0, it.1) == (second, id)));
        arrived.sort_by_key(|it| it.2);
        if !arrived.is_empty() {
            towns
                .entry(id)
                .or_insert((Town::new(seed, id), Some(second + 1)));
        }
        let Some((town, next)) = towns.get_mut(&id) else {
            continue;
        };
        let market = next.take_if(|it| *it == second).map(|_| Trade::Market);
        for event in market.into_iter().chain(arrived.into_iter().map(|it| it.3)) {
            let (market, sent) = town.act(second, event);
            *next = market.map(|it| second + it).or(*next);
            posts.extend(
                sent.into_iter()
                    .map(|(to, delay, event)| (second + delay, to, id, event)),
            );
        }
    }
    towns.into_iter().map(|(id, it)| (id, it.0)).collect()
}

pub(crate) fn found(regions: &mut Regions<Trade>) -> Outcome {
    (0..3).try_for_each(|id| regions.lend(id, |_| Ok(())))
}

#[test]
fn threads_budgets_slices_and_restarts_change_nothing() -> Outcome {
    let (folder, mut events) = (Folder::new()?, 0);
    let pools = [1, 2, 5].map(|it| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(it)
            .build()
            .expect("threads start")
    });
    for seed in 0..24 {
        let (mut dice, expected, mut checksums) =
            (Pcg32::seed_from_u64(seed), plain(seed, END), Vec::new());
        for way in 0..3 {
            let open = || match way {
                2 => Regions::open(
                    folder.path(&format!("{seed}.db")),
                    schema(),
                    ROAD,
                    set_up(seed),
                ),
                _ => Regions::new(schema(), ROAD, set_up(seed)),
            };
            let (mut regions, end) = (open()?, Time::from_secs(END));
            found(&mut regions)?;
            while regions.now() < end {
                let slice = Span::from_millis(if way == 0 {
                    99_000
                } else {
                    500 * dice.random_range(0..30)
                });
                let limit = end.min(regions.now() + slice);
                regions.set_budget(if way == 0 {
                    u64::MAX
                } else {
                    dice.random_range(0..8) * 400
                });
                pools[dice.random_range(0..3)].install(|| regions.run_until(limit, handle))?;
                if way == 2 && dice.random_bool(0.4) {
                    drop(regions);
                    regions = open()?;
                }
            }
            assert_eq!(towns(&mut regions)?, expected, "seed {seed}, way {way}");
            let all = expected
                .keys()
                .map(|&id| regions.lend(id, |it| it.checksum()));
            checksums.push(all.collect::<Outcome<Vec<_>>>()?);
        }
        assert!(
            checksums.iter().all(|it| *it == checksums[0]),
            "seed {seed}"
        );
        events += expected.values().map(|it| it.log.len()).sum::<usize>();
    }
    assert!(events > 4000, "{events}");
    Ok(())
}

#[test]
fn those_that_are_needed_last_leave_memory_and_come_back_by_themselves() -> Outcome {
    let mut regions = Regions::new(schema(), ROAD, |region: &mut Region<Trade>| {
        let (gate, delay) = (region.gate(), Span::from_secs(100 * region.id()));
        region.on(gate)?.set_after(delay, Trade::Market);
        Ok(())
    })?;
    (1..=10).try_for_each(|id| regions.lend(id, |_| Ok(())))?;
    regions.run_until(Time::from_secs(50), |_, _| Ok(()))?;
    regions.set_budget(1000);
    regions.lend(9, |_| Ok(()))?;
    assert_eq!(Vec::from_iter(regions.in_memory()), [1, 2, 3, 9]);
    let mut windows = Vec::new();
    while regions.step_until(Time::NEVER, |_, _| Ok(()))? {
        windows.push(regions.now().as_secs_f64() as u64 / 100);
        assert!(regions.in_memory().count() <= 4);
    }
    assert_eq!(windows, Vec::from_iter(1..=10));
    Ok(())
}

#[test]
fn an_input_to_a_region_that_is_lent_fires_at_that_time_though_it_leaves_memory() -> Outcome {
    let mut regions = Regions::new(schema(), ROAD, set_up(0))?;
    regions.set_budget(0);
    regions.run_until(Time::from_secs(7), handle)?;
    regions.lend(u64::MAX, |region| {
        let gate = region.gate();
        region.input(gate, Trade::Caravan(1));
        region.pause();
        Ok(())
    })?;
    regions.run_until(Time::from_secs(8), handle)?;
    assert_eq!(
        towns(&mut regions)?[&u64::MAX].log[0],
        (7, Trade::Caravan(1))
    );
    assert_says(regions.lend(0, |it| it.step()), "cannot be stepped");
    Ok(())
}

#[test]
fn an_error_names_its_region_and_the_run_can_go_on() -> Outcome {
    assert_says(Regions::new(schema(), Span::ZERO, set_up(0)), "above zero");
    let mut regions = Regions::new(schema(), ROAD, set_up(0))?;
    found(&mut regions)?;
    let hasty = regions.run_until(Time::from_secs(END), |region, fired| {
        handle(region, fired)?;
        match region.id() {
            0 => Ok(()),
            _ => region.post(0, Span::from_secs(2), Trade::Market),
        }
    });
    let failure = hasty
        .as_ref()
        .err()
        .and_then(Error::downcast_ref::<Failure>);
    assert_eq!(
        failure.map(|it| (it.region, it.time)),
        Some((1, Time::from_secs(1)))
    );
    assert_says(
        hasty,
        "in region 1 at 1s: the post Market to region 0 is too soon",
    );
    regions.run_until(Time::from_secs(END), handle)?;
    assert_eq!(towns(&mut regions)?, plain(0, END));

    regions.lend(1, |it| {
        it.post(1, ROAD, Trade::Market).and_then(|()| {
            let gate = it.gate();
            it.despawn(gate)
        })
    })?;
    assert_says(
        regions.run_until(Time::from_secs(99), handle),
        "its gate was despawned",
    );
    Ok(())
}
