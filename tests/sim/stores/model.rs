//! Random games, beside a plain model of the five rules that searches everything at each step.

use std::collections::BTreeMap;

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use hecs_desk::store::{DealState, Request};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::{Item, Mill, MillKind, add, despawn, mill};
use crate::Outcome;

const CAPACITY: u32 = 6;
const ITEMS: [Item; 2] = [Item::Iron, Item::Coal];

/// A store, a good, and whether it is the room for that.
type Line = (Entity, Item, bool);

#[derive(Clone)]
struct Part {
    line: Line,
    is_claim: bool,
    count: u32,
    /// What its asker's claim does not cover.
    needed: u32,
    was_passed: bool,
}

#[derive(Clone)]
struct Ask {
    asker: Entity,
    priority: i8,
    parts: Vec<Part>,
    may_time_out: bool,
    is_suspended: bool,
    is_served: bool,
    has_failed: bool,
}

#[derive(Default)]
struct Model {
    counts: BTreeMap<(Entity, Item), u32>,
    /// In order of turn. Each asker has one at most.
    asks: Vec<Ask>,
    claims: BTreeMap<(Entity, Line), u32>,
    frozen: Vec<Entity>,
}

impl Model {
    fn is_held(&self, ask: &Ask) -> bool {
        (ask.is_suspended || self.frozen.contains(&ask.asker))
            && ask.parts.iter().any(|it| it.needed > 0)
    }

    fn waits(&self, ask: &Ask) -> bool {
        !ask.is_served && !ask.has_failed && !self.is_held(ask)
    }

    fn spare(&self, (store, item, is_room): Line) -> u32 {
        let counts =
            |line: Line| line.0 == store && line.2 == is_room && (is_room || line.1 == item);
        let served = self
            .asks
            .iter()
            .filter(|it| it.is_served)
            .flat_map(|it| &it.parts);
        let claimed = self.claims.iter().map(|(key, &count)| (key.1, count));
        let reserved = served
            .map(|it| (it.line, it.needed))
            .chain(claimed)
            .filter(|it| counts(it.0));
        let there = match is_room {
            true => {
                CAPACITY
                    - ITEMS
                        .map(|it| self.counts[&(store, it)])
                        .iter()
                        .sum::<u32>()
            }
            false => self.counts[&(store, item)],
        };
        there - reserved.map(|it| it.1).sum::<u32>()
    }

    fn unused(&self, asker: Entity, line: Line) -> u32 {
        let own = self
            .asks
            .iter()
            .filter(|it| it.asker == asker && !it.has_failed);
        let covered = own
            .flat_map(|it| &it.parts)
            .filter(|it| it.line == line)
            .map(|it| it.count - it.needed);
        self.claims.get(&(asker, line)).unwrap_or(&0) - covered.sum::<u32>()
    }

    /// Those whom this request would pass, unless the second rule holds it up.
    fn passed_by(&self, index: usize) -> Option<Vec<(usize, Line)>> {
        let mut passed = Vec::new();
        for own in self.asks[index].parts.iter().filter(|it| it.needed > 0) {
            let (mut left, mut all, mut ahead) = (self.spare(own.line), own.needed, Vec::new());
            for (other, ask) in self.asks[..index]
                .iter()
                .enumerate()
                .filter(|it| self.waits(it.1))
            {
                for part in ask
                    .parts
                    .iter()
                    .filter(|it| it.line == own.line && it.needed > 0)
                {
                    let without = left.checked_sub(part.needed)?;
                    left = if part.was_passed { without } else { left };
                    all += part.needed;
                    ahead.push((other, own.line));
                }
            }
            left.checked_sub(own.needed)?;
            passed.extend(ahead.into_iter().filter(|_| all > self.spare(own.line)));
        }
        Some(passed)
    }

    fn serve(&mut self) {
        for index in 0..self.asks.len() {
            self.asks[index].is_served &= !self.is_held(&self.asks[index]);
        }
        let waiting = |model: &Self, index: usize| model.waits(&model.asks[index]);
        while let Some((index, passed)) = (0..self.asks.len())
            .filter(|&it| waiting(self, it))
            .find_map(|it| Some((it, self.passed_by(it)?)))
        {
            self.asks[index].is_served = true;
            for (other, line) in passed {
                (self.asks[other].parts.iter_mut()).for_each(|it| it.was_passed |= it.line == line);
            }
        }
    }

    fn hear(&mut self, asker: Entity, how: Result<(), Missed>) {
        let ask = self.asks.remove(
            self.asks
                .iter()
                .position(|it| it.asker == asker)
                .expect("it has asked"),
        );
        assert_eq!(how.is_ok(), ask.is_served);
        assert_eq!(how == Err(Missed::Gone), ask.has_failed);
        assert!(ask.may_time_out || how != Err(Missed::TimedOut));
        for part in ask.parts.iter().filter(|_| how.is_ok()) {
            let claim = self.claims.entry((asker, part.line)).or_default();
            let count = self.counts.entry((part.line.0, part.line.1)).or_default();
            match (part.is_claim, part.line.2) {
                (true, _) => *claim += part.count,
                (false, true) => {
                    (*claim, *count) = (*claim + part.needed - part.count, *count + part.count)
                }
                (false, false) => {
                    (*claim, *count) = (*claim + part.needed - part.count, *count - part.count)
                }
            }
        }
    }

    fn compare(&self, sim: &Sim<Mill>, store: Entity) -> Outcome {
        let held = sim.world().get::<&Store>(store)?;
        assert_eq!(held.room(), self.spare((store, Item::Iron, true)));
        for item in ITEMS {
            assert_eq!(held.count(item), self.counts[&(store, item)]);
            assert_eq!(held.free(item), self.spare((store, item, false)));
        }
        let here = |ask: &&Ask| !ask.has_failed && ask.parts.iter().any(|it| it.line.0 == store);
        let expected = self
            .asks
            .iter()
            .filter(here)
            .map(|ask| match ask.is_served {
                true => (ask.asker, DealState::Served),
                false if self.is_held(ask) => (ask.asker, DealState::Held),
                false => (ask.asker, DealState::Waiting),
            });
        let found = sim
            .deals(store)
            .into_iter()
            .filter(|it| it.state != DealState::Claimed);
        assert_eq!(
            Vec::from_iter(found.map(|it| (it.entity, it.state))),
            Vec::from_iter(expected)
        );
        Ok(())
    }
}

fn ask(
    sim: &mut Sim<Mill>,
    model: &mut Model,
    dice: &mut Pcg32,
    asker: Entity,
    stores: &[Entity],
) -> Outcome {
    model.asks.retain(|it| it.asker != asker);
    model.serve();
    let (priority, may_time_out) = (dice.random_range(0..5) / 4, dice.random_bool(0.5));
    let timeout = if may_time_out {
        Span::from_secs(dice.random_range(0..9))
    } else {
        Span::FOREVER
    };
    let (mut request, mut parts) = (
        Request::new().priority(priority).timeout(timeout),
        Vec::new(),
    );
    let how_many = dice.random_range(1..=2);
    for &store in stores.sample(dice, how_many) {
        let (item, count) = (ITEMS[dice.random_range(0..4) / 3], dice.random_range(1..=2));
        let (line, is_claim) = ((store, item, dice.random()), dice.random_bool(0.2));
        request = match (line.2, is_claim) {
            (false, false) => request.take(store, (item, count)),
            (true, false) => request.put(store, (item, count)),
            (false, true) => request.claim(store, (item, count)),
            (true, true) => request.claim_room(store, (item, count)),
        };
        let needed = count.saturating_sub(if is_claim {
            0
        } else {
            model.unused(asker, line)
        });
        parts.push(Part {
            line,
            is_claim,
            count,
            needed,
            was_passed: false,
        });
    }
    let [is_suspended, is_served, has_failed] = [false; 3];
    let place = model.asks.partition_point(|it| it.priority >= priority);
    model.asks.insert(
        place,
        Ask {
            asker,
            priority,
            parts,
            may_time_out,
            is_suspended,
            is_served,
            has_failed,
        },
    );
    sim.request(asker, request, Mill::Took)
}

/// Returns how many deals were done.
fn play(seed: u64) -> Outcome<u32> {
    let ((mut sim, [idle]), mut dice) = (mill(), Pcg32::seed_from_u64(seed));
    let (mut model, mut askers, mut stores, mut done) =
        (Model::default(), Vec::new(), Vec::new(), 0);
    for _ in 0..600 {
        askers.resize_with(8, || sim.spawn(()).entity());
        stores.resize_with(3, || add(&mut sim, Store::new(CAPACITY)));
        for key in stores
            .iter()
            .flat_map(|&store| ITEMS.map(|item| (store, item)))
        {
            model.counts.entry(key).or_default();
        }
        let (asker, store) = (
            askers[dice.random_range(0..8)],
            stores[dice.random_range(0..3)],
        );
        let own = model.asks.iter_mut().find(|it| it.asker == asker);
        match dice.random_range(0..100) {
            0..35 => ask(&mut sim, &mut model, &mut dice, asker, &stores)?,
            35..38 => {
                sim.on(asker)?.cancel(MillKind::Took);
                model.asks.retain(|it| it.asker != asker);
            }
            38..41 => {
                despawn(&mut sim, asker, dice.random())?;
                askers.retain(|&it| it != asker);
                model.asks.retain(|it| it.asker != asker);
                model.claims.retain(|key, _| key.0 != asker);
            }
            41 => {
                despawn(&mut sim, store, dice.random())?;
                stores.retain(|&it| it != store);
                model.claims.retain(|key, _| key.1.0 != store);
                for ask in model
                    .asks
                    .iter_mut()
                    .filter(|it| it.parts.iter().any(|it| it.line.0 == store))
                {
                    (ask.has_failed, ask.is_served) = (true, false);
                }
            }
            42..45 => {
                sim.on(asker)?.suspend(MillKind::Took);
                own.into_iter().for_each(|it| it.is_suspended = true);
            }
            45..50 => {
                sim.on(asker)?.resume(MillKind::Took);
                own.into_iter().for_each(|it| it.is_suspended = false);
            }
            50..52 => {
                sim.clock_of(asker)?.freeze()?;
                model.frozen.push(asker);
            }
            52..60 => {
                sim.clock_of(asker)?.thaw()?;
                model.frozen.retain(|&it| it != asker);
            }
            60..66 => {
                sim.release_all(asker)?;
                for key in Vec::from_iter(model.claims.keys().copied().filter(|key| key.0 == asker))
                {
                    model
                        .claims
                        .insert(key, model.claims[&key] - model.unused(asker, key.1));
                }
            }
            66 => {
                let bytes = sim.save_to_bytes([Format::Binary, Format::Json][seed as usize % 2])?;
                sim = mill::<0>().0;
                sim.load_bytes(&bytes)?;
            }
            67 => {
                let snapshot = sim.snapshot()?;
                super::until(&mut sim, 9_999)?;
                sim.restore(&snapshot)?;
            }
            _ => match sim
                .step_until(sim.now() + Span::from_secs(1))?
                .map(|it| (it.entity, it.event))
            {
                Some((_, Mill::Took(Err(Missed::ClaimLost)))) | None => {}
                Some((asker, Mill::Took(how))) => {
                    model.hear(asker, how);
                    done += u32::from(how.is_ok());
                }
                Some((store, Mill::Spilled(goods))) => {
                    assert_eq!(
                        ITEMS.map(|it| goods.count(it)),
                        ITEMS.map(|it| model.counts[&(store, it)])
                    );
                }
                Some(other) => panic!("{other:?}"),
            },
        }
        model.serve();
        // Any call on stores has them hear of what was done through timers and hecs.
        sim.release_all(idle)?;
        stores
            .iter()
            .try_for_each(|&store| model.compare(&sim, store))?;
    }
    Ok(done)
}

#[test]
fn random_games_agree_with_a_plain_model() -> Outcome {
    let done: u32 = (0..100).map(play).sum::<Outcome<_>>()?;
    assert!(done > 3_000, "{done}");
    Ok(())
}
