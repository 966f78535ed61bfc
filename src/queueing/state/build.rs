//! From descriptions to state, refusing what makes no sense.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use hecs::Entity;

use super::{
    Areas, ByClass, DEFAULT_CLASS, Exception, GAP, Index, Items, Jobs, Line, PATIENCE, PartId,
    REPAIR, Rota, Rule, SERVICE, Seed, SourceState, State, StationState, StockState, StockTally,
    Table, UNLIMITED, UPTIME, Way,
};
use crate::queueing::model::{Balking, span};
use crate::queueing::{
    Discipline, EXIT, Error, Model, Preempt, Route, Source, Station, Stock, Times,
};
use crate::{Span, Time};

impl State {
    /// The whole of a model, with no entities yet.
    pub(crate) fn new(model: &Model, replication: u32, now: Time) -> Result<Self, Error> {
        let warm_up = span(model.warm_up);
        let warm_up = warm_up.map_err(|flaw| Error::invalid("", format!("the warm-up {flaw}")))?;
        if now + warm_up == Time::NEVER {
            return Err(Error::invalid("", "the warm-up never ends"));
        }
        let mut state = Self::empty(model, replication, now, warm_up);
        let mut named = BTreeSet::new();
        for (name, priority) in &model.classes {
            if !named.insert(name) {
                return Err(Error::invalid(name, "the class is declared twice"));
            }
            let class = state.class_or_new(name)?;
            state.classes[usize::from(class)].1 = *priority;
        }
        for class in model
            .sources
            .iter()
            .filter_map(|source| source.class.as_ref())
        {
            state.class_or_new(class)?;
        }
        let stations = (0..)
            .zip(&model.stations)
            .map(|(i, it)| (&it.name, PartId::Station(i)));
        let sources = (0..)
            .zip(&model.sources)
            .map(|(i, it)| (&it.name, PartId::Source(i)));
        let stocks = (0..)
            .zip(&model.stocks)
            .map(|(i, it)| (&it.name, PartId::Stock(i)));
        for (name, part) in stations.chain(sources).chain(stocks) {
            state.check_name(name)?;
            state.names.insert(name.clone(), part);
        }
        for station in &model.stations {
            let station = state.build_station(station, now)?;
            state.stations.push(station);
        }
        for source in &model.sources {
            let source = state.build_source(source, now)?;
            state.sources.push(source);
        }
        for stock in &model.stocks {
            state.stocks.push(build_stock(stock, now)?);
        }
        Ok(state)
    }

    fn empty(model: &Model, replication: u32, now: Time, warm_up: Span) -> Self {
        Self {
            entity: Entity::DANGLING,
            seed: Seed {
                model: model.seed,
                replication,
            },
            client_limit: model.client_limit,
            progress_limit: model.progress_limit,
            stations: Table::default(),
            sources: Table::default(),
            stocks: Vec::new(),
            classes: Table::from_iter([(DEFAULT_CLASS.to_owned(), 0)]),
            names: BTreeMap::new(),
            index: Index {
                classes: BTreeMap::from([(DEFAULT_CLASS.to_owned(), 0)]),
                ..Index::default()
            },
            clients_host_timers: false,
            jobs: Jobs::default(),
            claims: BTreeSet::new(),
            blocked_terms: BTreeMap::new(),
            transfers: BTreeSet::new(),
            notices: VecDeque::new(),
            delivery_pending: false,
            numbered: 0,
            walks: 0,
            turns: 0,
            swept: 0,
            overran: false,
            opened: now,
            warming_up: warm_up > Span::ZERO,
            clients: 0,
            updated: now,
            area: 0.0,
            passages: ByClass::default(),
            records: model.records.then(Vec::new),
            scratch: Vec::new(),
            ousted: Vec::new(),
            suspects: Vec::new(),
            roomy: Vec::new(),
            gone: Vec::new(),
            fault: None,
        }
    }

    pub(crate) fn check_name(&self, name: &str) -> Result<(), Error> {
        if name.is_empty() {
            Err(Error::invalid("", "a station, source or stock has no name"))
        } else if name == EXIT {
            Err(Error::invalid(name, "the name is kept for the way out"))
        } else if self.names.contains_key(name) {
            Err(Error::invalid(name, "the name is used twice"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn class_or_new(&mut self, name: &str) -> Result<u16, Error> {
        if let Ok(class) = self.find_class(name) {
            return Ok(class);
        }
        if name.is_empty() {
            return Err(Error::invalid("", "a class has no name"));
        }
        let class = u16::try_from(self.classes.len());
        let class = class.map_err(|_| Error::invalid(name, "there are over 65,536 classes"))?;
        self.classes.push((name.to_owned(), 0));
        self.index.classes.insert(name.to_owned(), class);
        let count = self.classes.len();
        self.passages.fit(count);
        self.stations
            .iter_mut()
            .for_each(|station| station.visits.fit(count));
        Ok(class)
    }

    /// A route of the part `name`. `purpose` keeps its draws apart from its other routes'.
    pub(crate) fn build_way(
        &self,
        name: &str,
        purpose: [&str; 2],
        route: &Route,
    ) -> Result<Way, Error> {
        let rng = self.seed.rng(&[name, purpose[0], purpose[1]]);
        Way::new(name, route, rng, |target| match self.names.get(target) {
            Some(&PartId::Station(index)) => Some(index),
            _ => None,
        })
    }

    pub(crate) fn build_source(
        &mut self,
        source: &Source,
        now: Time,
    ) -> Result<SourceState, Error> {
        let name = &source.name;
        let refuse = |cause: &str| Err(Error::invalid(name, cause));
        let Some(route) = &source.route else {
            return refuse("the source sends its clients nowhere; give it a route with `to`");
        };
        let listed = source
            .arrivals
            .map(|count| count.saturating_mul(source.batch.into()));
        let remaining = listed.into_iter().chain(source.limit).min();
        let at_once = u64::from(source.batch).min(remaining.unwrap_or(u64::MAX));
        if source.batch == 0 {
            return refuse("a batch has no clients");
        }
        if at_once > self.client_limit.into() {
            let limit = self.client_limit;
            return refuse(&format!(
                "{at_once} clients at once pass the `client_limit` of {limit}"
            ));
        }
        let what = if listed.is_some() {
            "a time of arrival"
        } else {
            GAP
        };
        source
            .gaps
            .check(what)
            .map_err(|cause| Error::invalid(name, cause))?;
        check_gaps(name, &source.gaps, remaining)?;
        let rota = source.rates.as_ref().map(|rates| build_rota(rates, now));
        Ok(SourceState {
            name: name.clone(),
            entity: Entity::DANGLING,
            removed: false,
            gaps: self.seed.stream(name, GAP, "", source.gaps.clone())?,
            rota: rota
                .transpose()
                .map_err(|cause| Error::invalid(name, cause))?,
            remaining,
            armed: false,
            batch: source.batch,
            way: self.build_way(name, ["route", ""], route)?,
            // Last, because it is the one step that changes anything.
            class: self.class_or_new(source.class.as_deref().unwrap_or(DEFAULT_CLASS))?,
        })
    }

    pub(crate) fn build_station(
        &self,
        station: &Station,
        now: Time,
    ) -> Result<StationState, Error> {
        let name = &station.name;
        let refuse = |cause: String| Error::invalid(name, cause);
        let stream = |what: &str, class: &str, times: &Times| {
            self.seed.stream(name, what, class, times.clone())
        };
        let optional = |what: &str, class: &str, times: &Option<Times>| {
            times
                .as_ref()
                .map(|times| stream(what, class, times))
                .transpose()
        };
        let shifts = build_shifts(station).map_err(refuse)?;
        let servers = shifts
            .first()
            .map_or(station.servers.unwrap_or(UNLIMITED), |shift| shift.1);
        let most = shifts.iter().map(|shift| shift.1).fold(servers, u32::max);
        if most == 0 {
            return Err(refuse("the station has no servers".to_owned()));
        }
        check_options(station).map_err(refuse)?;

        let mut exceptions = Vec::new();
        for (class, own) in &station.classes {
            let index = self.find_class(class).map(usize::from);
            let index =
                index.map_err(|_| refuse(format!("a rule is for the unknown class {class:?}")))?;
            exceptions.resize_with(exceptions.len().max(index + 1), Exception::default);
            let way = own
                .route
                .as_ref()
                .map(|route| self.build_way(name, ["route", class], route));
            exceptions[index] = Exception {
                service: optional(SERVICE, class, &own.service)?,
                patience: optional(PATIENCE, class, &own.patience)?,
                units: own.units,
                way: way.transpose()?,
            };
        }
        let discipline = match station.discipline {
            Discipline::FirstCome if station.preempt.is_some() || station.pushes_out => {
                Discipline::Priority
            }
            discipline => discipline,
        };
        let ranked = discipline == Discipline::Priority;
        let interrupts =
            station.preempt.or(station.interruption).is_some() || station.breakdowns.is_some();
        let mut built = StationState {
            name: name.clone(),
            entity: Entity::DANGLING,
            removed: false,
            clock: None,
            discipline,
            preempt: station.preempt,
            interruption: station.interruption,
            room: station.room.unwrap_or(UNLIMITED),
            blocking: station.blocking,
            pushes_out: station.pushes_out,
            balking: station.balking.clone(),
            balking_rng: self.seed.rng(&[name, "balking"]),
            usual: Rule {
                service: stream(SERVICE, "", &station.service)?,
                patience: optional(PATIENCE, "", &station.patience)?,
                units: station.units,
                way: self.build_way(name, ["route", ""], &station.route)?,
            },
            exceptions,
            overflow: self.build_way(name, ["overflow", ""], &station.overflow)?,
            renege: self.build_way(name, ["renege", ""], &station.renege)?,
            shifts,
            shift: 0,
            breakdowns: match &station.breakdowns {
                Some((up, repair)) => Some((stream(UPTIME, "", up)?, stream(REPAIR, "", repair)?)),
                None => None,
            },
            servers,
            most,
            down: false,
            waiting: 0,
            impatient: 0,
            serving: 0,
            finished: 0,
            busy: 0,
            held: 0,
            queue: Line::new(ranked),
            in_service: interrupts.then(|| Line::new(ranked)),
            seated: Vec::new(),
            inbound: 0,
            upstream: Line::new(station.blocks_by_priority),
            blocked_on: Vec::new(),
            shared_clock: Time::ZERO,
            shared_ends: BinaryHeap::new(),
            visited: 0,
            opened: now,
            updated: now,
            areas: Areas::default(),
            longest: 0,
            failures: 0,
            visits: ByClass::default(),
        };
        built.visits.fit(self.classes.len());
        let own_units = built.exceptions.iter().filter_map(|own| own.units);
        for units in own_units.chain([station.units]) {
            built.check_units(units, most).map_err(refuse)?;
        }
        Ok(built)
    }
}

pub(crate) fn check_gaps(name: &str, gaps: &Times, remaining: Option<u64>) -> Result<(), Error> {
    if remaining.is_none() && gaps.is_always(Span::ZERO) {
        let cause = "the time between arrivals is always zero, so the source needs a `limit`";
        return Err(Error::invalid(name, cause));
    }
    Ok(())
}

fn build_rota(rates: &[(f64, f64)], now: Time) -> Result<Rota, String> {
    let mut periods = Vec::new();
    for &(seconds, rate) in rates {
        let length = span(seconds).map_err(|flaw| format!("the length of a period {flaw}"))?;
        periods.push((length, rate));
    }
    Rota::new(now, &periods)
}

fn build_shifts(station: &Station) -> Result<Vec<(Span, u32)>, String> {
    let Some(rota) = &station.shifts else {
        return Ok(Vec::new());
    };
    let mut shifts = Vec::new();
    for &(seconds, servers) in rota {
        let length = span(seconds).map_err(|flaw| format!("the length of a shift {flaw}"))?;
        if length > Span::ZERO {
            shifts.push((length, servers));
        }
        if length == Span::FOREVER {
            break;
        }
    }
    if shifts.is_empty() {
        return Err("the rota of shifts takes no time".to_owned());
    }
    Ok(shifts)
}

/// Refuses options that contradict each other, or that would be ignored.
fn check_options(station: &Station) -> Result<(), String> {
    if let Balking::Chances(chances) = &station.balking
        && let Some(chance) = chances.iter().find(|chance| !(0.0..=1.0).contains(*chance))
    {
        return Err(format!("a probability of balking is {chance}"));
    }
    if let Some((uptime, repair)) = &station.breakdowns
        && uptime.is_always(Span::ZERO)
        && repair.is_always(Span::ZERO)
    {
        return Err("breakdowns and repairs follow each other in no time".to_owned());
    }
    if station.pushes_out
        && matches!(
            station.discipline,
            Discipline::LastCome | Discipline::Sharing
        )
    {
        return Err("`push_out` needs a queue in order of priority".to_owned());
    }
    if station.discipline != Discipline::Sharing {
        return Ok(());
    }
    let own_patience = station.classes.values().any(|own| own.patience.is_some());
    let option = if station.preempt.is_some() {
        "pre-emption"
    } else if station.patience.is_some() || own_patience {
        "patience"
    } else if !matches!(station.balking, Balking::Never) {
        "balking"
    } else if station
        .interruption
        .is_some_and(|policy| policy != Preempt::Resume)
    {
        "an interruption other than `Resume`"
    } else {
        return Ok(());
    };
    Err(format!(
        "processor sharing has no queue, so it cannot have {option}"
    ))
}

pub(crate) fn build_stock(stock: &Stock, now: Time) -> Result<StockState, Error> {
    let (capacity, level) = (stock.capacity, stock.level);
    let cause = if capacity.is_nan() || capacity <= 0.0 {
        format!("the capacity is {capacity}")
    } else if stock.holds_items && level != 0.0 {
        "a store starts empty; fill it with `put_item`".to_owned()
    } else if !(0.0..=capacity).contains(&level) || level.is_infinite() {
        format!("the level {level} does not fit the capacity {capacity}")
    } else {
        return Ok(StockState {
            name: stock.name.clone(),
            entity: Entity::DANGLING,
            capacity: capacity.min(f64::MAX),
            level,
            items: stock.holds_items.then(Items::default),
            putting: BTreeMap::new(),
            taking: BTreeMap::new(),
            ranked: stock.ranked,
            order: BTreeSet::new(),
            tally: StockTally {
                opened: now,
                updated: now,
                ..StockTally::default()
            },
        });
    };
    Err(Error::invalid(&stock.name, cause))
}
