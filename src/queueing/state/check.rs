//! Checks a loaded state, so that a damaged save is refused instead of panicking later.

use std::collections::{BTreeMap, BTreeSet};

use rand_pcg::Pcg32;

use super::tally::is_count;
use super::{
    ByClass, NONE, PartId, Passages, Phase, Role, SourceState, State, StationState, StockState,
    Stream, Visits, Way, check_gaps,
};
use crate::queueing::Discipline;

/// What the jobs say of one station.
#[derive(Clone, Default, PartialEq)]
struct Census {
    waiting: u32,
    impatient: u32,
    serving: u32,
    finished: u32,
    busy: u64,
    held: u64,
    upstream: u32,
    /// How many are blocked on each other station.
    blocked_on: Vec<(u32, u32)>,
}

impl State {
    /// Says which part does not agree with the rest.
    pub(crate) fn check_loaded(&self) -> Result<(), String> {
        let census = self.census().ok_or("its clients")?;
        for ((index, station), census) in (0..).zip(self.stations.iter()).zip(census) {
            if !self.station_is_sound(index, station, census) {
                return Err(format!("the station {:?}", station.name));
            }
        }
        if let Some(source) = self.sources.iter().find(|it| !self.source_is_sound(it)) {
            return Err(format!("the source {:?}", source.name));
        }
        if let Some(stock) = self.stocks.iter().find(|it| !self.stock_is_sound(it)) {
            return Err(format!("the stock {:?}", stock.name));
        }
        if !(self.names_are_sound() && self.indices_are_sound()) {
            return Err("its indices".to_owned());
        }
        Ok(())
    }

    fn census(&self) -> Option<Vec<Census>> {
        let mut census = vec![Census::default(); self.stations.len()];
        let (mut clients, mut claims) = (0, 0);
        let mut exits = vec![0; self.jobs.slots.len()];
        for &(_, slot) in self.notices.iter().filter(|(_, slot)| *slot != NONE) {
            self.jobs.get(slot)?;
            exits[slot as usize] += 1;
        }
        let mut blocked = BTreeMap::new();
        for (slot, job) in self.jobs.iter() {
            let is_timed = matches!(job.phase, Phase::Waiting | Phase::Serving);
            (job.exits == exits[slot as usize] && (is_timed || job.timer.is_none()))
                .then_some(())?;
            self.classes.get(usize::from(job.class))?;
            if job.role == Role::Claim {
                let key = (job.entity.to_bits().get(), job.station, slot);
                (self.claims.contains(&key) && is_timed && job.exits == 0).then_some(())?;
                claims += 1;
            } else {
                clients += 1;
            }
            if !job.is_at_station() {
                continue;
            }
            let shares = self.stations.get(job.station as usize)?.shares();
            let units = if shares { 0 } else { u64::from(job.units) };
            let here = &mut census[job.station as usize];
            match job.phase {
                Phase::Waiting => {
                    here.waiting += 1;
                    here.impatient += u32::from(job.timer.is_some());
                }
                Phase::Serving => (here.serving, here.busy) = (here.serving + 1, here.busy + units),
                _ => (here.finished, here.held) = (here.finished + 1, here.held + units),
            }
            if job.phase == Phase::Blocked {
                *blocked.entry((job.station, job.target)).or_insert(0) += 1;
                census.get_mut(job.target as usize)?.upstream += 1;
            }
        }
        for ((station, target), count) in blocked {
            census[station as usize].blocked_on.push((target, count));
        }
        let mut vacant = self.jobs.vacant.clone();
        vacant.sort_unstable();
        let unused =
            (0..self.jobs.slots.len() as u32).filter(|&slot| self.jobs.get(slot).is_none());
        (unused.eq(vacant) && clients == self.clients && claims == self.claims.len())
            .then_some(census)
    }

    fn station_is_sound(&self, index: u32, station: &StationState, census: Census) -> bool {
        let holds = |line: &super::Line, count: u32, phase: Phase| {
            line.checked(&self.jobs).is_some_and(|members| {
                let fits = |&job: &u32| {
                    let job = &self.jobs[job];
                    let at = if phase == Phase::Blocked {
                        job.target
                    } else {
                        job.station
                    };
                    job.phase == phase && at == index
                };
                members.len() == count as usize && members.iter().all(fits)
            })
        };
        let mut blocked_on = station.blocked_on.clone();
        blocked_on.sort_unstable();
        let claimed = Census {
            waiting: station.waiting,
            impatient: station.impatient,
            serving: station.serving,
            finished: station.finished,
            busy: station.busy.into(),
            held: station.held.into(),
            upstream: census.upstream,
            blocked_on,
        };
        let own = station
            .exceptions
            .iter()
            .flat_map(|own| [&own.service, &own.patience]);
        let breakdowns = station
            .breakdowns
            .iter()
            .flat_map(|(up, repair)| [up, repair]);
        let mut streams = own
            .chain([&station.usual.patience])
            .flatten()
            .chain(breakdowns);
        let ranked = station.discipline == Discipline::Priority;
        claimed == census
            && station.busy.checked_add(station.held).is_some()
            && (!station.removed || station.present() == 0 && census.upstream == 0)
            && station
                .in_service
                .iter()
                .chain([&station.queue])
                .all(|line| line.ranked == ranked)
            && holds(&station.queue, census.waiting, Phase::Waiting)
            && holds(&station.upstream, census.upstream, Phase::Blocked)
            && station
                .in_service
                .iter()
                .all(|line| holds(line, census.serving, Phase::Serving))
            && (station.shift as usize) < station.shifts.len().max(1)
            && station.visited <= self.walks
            && is_count(station.failures)
            && (ranked || !station.pushes_out)
            && has_full_period(&station.balking_rng)
            && station.shifts.iter().all(|shift| shift.0.ticks() > 0)
            && (station.removed || station.ways().all(|way| self.way_is_sound(way)))
            && is_sound(&station.usual.service)
            && streams.all(is_sound)
            && self.all_classes(&station.visits, Visits::is_sound)
    }

    fn source_is_sound(&self, source: &SourceState) -> bool {
        usize::from(source.class) < self.classes.len()
            && source.batch > 0
            && is_sound(&source.gaps)
            && check_gaps("", &source.gaps.times, source.remaining).is_ok()
            && (source.removed || self.way_is_sound(&source.way))
    }

    fn stock_is_sound(&self, stock: &StockState) -> bool {
        let fits = |amount: f64| (0.0..=stock.capacity).contains(&amount);
        let mut transfers = stock.putting.iter().chain(&stock.taking);
        let counted = stock.items.as_ref().is_none_or(|items| {
            items.iter().len() as f64 == stock.level
                && transfers.clone().all(|(_, it)| it.amount == 1.0)
                && stock.putting.values().all(|it| it.item.is_some())
        });
        counted
            && stock.capacity.is_finite()
            && fits(stock.level)
            && transfers.all(|(&turn, it)| turn <= self.turns && fits(it.amount))
            && stock
                .putting
                .keys()
                .all(|turn| !stock.taking.contains_key(turn))
            && is_count(stock.tally.timeouts)
            && stock.tally.put_wait.is_sound()
            && stock.tally.take_wait.is_sound()
    }

    fn way_is_sound(&self, way: &Way) -> bool {
        let known = |target: u32| match self.stations.get(target as usize) {
            Some(station) => !station.removed,
            None => target == NONE && !matches!(way, Way::Shortest(_)),
        };
        match way {
            Way::Ask => true,
            Way::Split(_, rng) if !has_full_period(rng) => false,
            _ => way.targets().next().is_some() && way.targets().all(known),
        }
    }

    /// Whether the names are those of the parts that have not been removed, each with its own entity.
    fn names_are_sound(&self) -> bool {
        let stations = (0..)
            .zip(self.stations.iter())
            .filter(|(_, it)| !it.removed);
        let sources = (0..).zip(self.sources.iter()).filter(|(_, it)| !it.removed);
        let mut parts = (stations.map(|(index, _)| PartId::Station(index)))
            .chain(sources.map(|(index, _)| PartId::Source(index)))
            .chain((0..self.stocks.len() as u32).map(PartId::Stock));
        let mut entities = BTreeSet::new();
        parts.all(|part| {
            let (name, entity) = self.identity(part);
            self.names.get(name) == Some(&part) && entities.insert(entity)
        }) && entities.len() == self.names.len()
    }

    fn all_classes<T>(&self, tallies: &ByClass<T>, sound: impl Fn(&T) -> bool) -> bool {
        let classes = self.classes.len();
        tallies.each.len() == if classes > 1 { classes } else { 0 }
            && tallies.each.iter().chain([&tallies.all]).all(sound)
    }

    fn indices_are_sound(&self) -> bool {
        let waiting = self
            .stocks
            .iter()
            .map(|it| it.putting.len() + it.taking.len());
        (1..=1 << 16).contains(&self.classes.len())
            && [self.numbered, self.walks, self.turns]
                .into_iter()
                .all(is_count)
            && (self.swept as usize) < self.jobs.slots.len().max(1)
            && self
                .blocked_terms
                .values()
                .flat_map(|terms| terms.class)
                .all(|class| usize::from(class) < self.classes.len())
            && self.transfers.len() == waiting.sum::<usize>()
            && self.transfers.iter().all(|&(client, turn, stock)| {
                let stock = self.stocks.get(stock as usize);
                let transfer =
                    stock.and_then(|stock| stock.taking.get(&turn).or(stock.putting.get(&turn)));
                transfer.is_some_and(|transfer| transfer.client.to_bits().get() == client)
            })
            && self.all_classes(&self.passages, Passages::is_sound)
            && self.records.iter().flatten().all(|visit| {
                (visit.station as usize) < self.stations.len()
                    && usize::from(visit.class) < self.classes.len()
            })
    }
}

fn is_sound(stream: &Stream) -> bool {
    stream.times.check("").is_ok() && has_full_period(&stream.rng)
}

/// A generator with an even increment can give one number for ever, and a draw that rejects that
/// number never ends. Only its serialised form shows the increment.
fn has_full_period(rng: &Pcg32) -> bool {
    let increment = serde_json::to_value(rng)
        .ok()
        .and_then(|rng| rng["increment"].as_u64());
    increment.is_some_and(|increment| increment % 2 == 1)
}
