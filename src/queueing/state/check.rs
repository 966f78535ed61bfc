//! Checks a loaded state, so that a damaged save is refused instead of panicking later.

use super::{ByClass, NONE, Part, Phase, Role, State, StationState, Stream, Visits, Way};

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
    blocked: u32,
}

impl State {
    /// Rebuilds what is not stored, or says which part does not agree with the rest.
    pub(crate) fn check_loaded(&mut self) -> Result<(), String> {
        let census = self.census().ok_or("its clients")?;
        for ((index, station), census) in (0..).zip(self.stations.iter()).zip(census) {
            if !self.station_is_sound(index, station, census) {
                return Err(format!("the station {:?}", station.name));
            }
        }
        for source in self.sources.iter() {
            let known = usize::from(source.class) < self.classes.len();
            if !(known && is_sound(&source.gaps) && self.way_is_sound(&source.way)) {
                return Err(format!("the source {:?}", source.name));
            }
        }
        for stock in &self.stocks {
            let counted = stock
                .items
                .as_ref()
                .is_none_or(|items| items.len() as f64 == stock.level);
            if !(counted && stock.tally.put_wait.is_sound() && stock.tally.take_wait.is_sound()) {
                return Err(format!("the stock {:?}", stock.name));
            }
        }
        if !self.indices_are_sound() {
            return Err("its indices".to_owned());
        }
        let parts = self
            .names
            .values()
            .map(|&part| (self.identity(part).1.to_bits().get(), part));
        self.parts = parts.collect();
        Ok(())
    }

    fn census(&self) -> Option<Vec<Census>> {
        let mut census = vec![Census::default(); self.stations.len()];
        let (mut clients, mut claims) = (0, 0);
        for (slot, job) in self.jobs.iter() {
            self.classes.get(usize::from(job.class))?;
            if job.role == Role::Claim {
                let key = (job.entity.to_bits().get(), job.station, slot);
                (self.claims.contains(&key) && job.is_at_station()).then_some(())?;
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
                here.blocked += 1;
                census.get_mut(job.target as usize)?.upstream += 1;
            }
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
        let blocked = station
            .blocked_on
            .iter()
            .fold(0, |sum: u32, on| sum.saturating_add(on.1));
        let claimed = Census {
            waiting: station.waiting,
            impatient: station.impatient,
            serving: station.serving,
            finished: station.finished,
            busy: station.busy.into(),
            held: station.held.into(),
            upstream: census.upstream,
            blocked,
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
        claimed == census
            && holds(&station.queue, census.waiting, Phase::Waiting)
            && holds(&station.upstream, census.upstream, Phase::Blocked)
            && station
                .in_service
                .iter()
                .all(|line| holds(line, census.serving, Phase::Serving))
            && station
                .blocked_on
                .iter()
                .all(|on| (on.0 as usize) < self.stations.len())
            && station.shifts.iter().all(|shift| shift.0.ticks() > 0)
            && station.ways().all(|way| self.way_is_sound(way))
            && is_sound(&station.usual.service)
            && streams.all(is_sound)
            && self.all_classes(&station.visits, |it: &Visits| {
                it.wait.is_sound() && it.stay.is_sound()
            })
    }

    fn way_is_sound(&self, way: &Way) -> bool {
        let may_exit = !matches!(way, Way::Shortest(_));
        let known =
            |target: u32| (target as usize) < self.stations.len() || may_exit && target == NONE;
        matches!(way, Way::Ask) || way.targets().next().is_some() && way.targets().all(known)
    }

    fn all_classes<T>(&self, tallies: &ByClass<T>, sound: impl Fn(&T) -> bool) -> bool {
        tallies.each.len() <= self.classes.len()
            && tallies.each.iter().chain([&tallies.all]).all(sound)
    }

    fn indices_are_sound(&self) -> bool {
        let part_exists = |part: &Part| match *part {
            Part::Station(index) => (index as usize) < self.stations.len(),
            Part::Source(index) => (index as usize) < self.sources.len(),
            Part::Stock(index) => (index as usize) < self.stocks.len(),
        };
        !self.classes.is_empty()
            && self
                .blocked_terms
                .values()
                .flat_map(|terms| terms.class)
                .all(|class| usize::from(class) < self.classes.len())
            && self.names.values().all(part_exists)
            && self.transfers.iter().all(|&(client, turn, stock)| {
                let stock = self.stocks.get(stock as usize);
                let transfer =
                    stock.and_then(|stock| stock.taking.get(&turn).or(stock.putting.get(&turn)));
                transfer.is_some_and(|transfer| transfer.client.to_bits().get() == client)
            })
            && self.all_classes(&self.passages, |passages| passages.stay.is_sound())
            && self.records.iter().flatten().all(|visit| {
                part_exists(&Part::Station(visit.station))
                    && usize::from(visit.class) < self.classes.len()
            })
    }
}

fn is_sound(stream: &Stream) -> bool {
    stream.times.check("").is_ok()
}
