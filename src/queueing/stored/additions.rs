//! Version 2 of the stored form: the state of version 1, and a list of what that cannot hold.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::queueing::state::{Rota, State};
use crate::scheduled::OwnClock;
use crate::{Span, Time};

/// One fact about the part with that index. Binary formats go by position, so a later version
/// adds its variants at the end.
#[derive(Serialize, Deserialize)]
pub(super) enum Addition {
    PushOut {
        station: u32,
    },
    /// Version 1 has the line's flag, but a reader of only that version would not keep the order.
    BlockingByPriority {
        station: u32,
    },
    Rates {
        source: u32,
        start: Time,
        periods: Vec<(Span, f64)>,
    },
    ByPriority {
        stock: u32,
    },
    Transfer {
        stock: u32,
        turn: u64,
        priority: i32,
        wanted: Option<Entity>,
    },
    Clock {
        station: u32,
        clock: OwnClock,
    },
}

impl Addition {
    pub(super) fn all_of(state: &State) -> Vec<Self> {
        let mut all = Vec::new();
        for (station, it) in (0..)
            .zip(state.stations.iter())
            .filter(|(_, it)| !it.removed)
        {
            all.extend(it.pushes_out.then_some(Self::PushOut { station }));
            all.extend(
                it.upstream
                    .ranked
                    .then_some(Self::BlockingByPriority { station }),
            );
            all.extend(it.clock.map(|clock| Self::Clock { station, clock }));
        }
        for (source, it) in (0..)
            .zip(state.sources.iter())
            .filter(|(_, it)| !it.removed)
        {
            all.extend(it.rota.as_ref().map(|rota| Self::Rates {
                source,
                start: rota.start,
                periods: rota.periods.iter().map(|it| (it.length, it.rate)).collect(),
            }));
        }
        for (stock, it) in (0..).zip(&state.stocks) {
            all.extend(it.ranked.then_some(Self::ByPriority { stock }));
            let transfers = it.putting.iter().chain(&it.taking);
            let unusual = transfers.filter(|(_, it)| it.priority != 0 || it.wanted.is_some());
            all.extend(unusual.map(|(&turn, it)| Self::Transfer {
                stock,
                turn,
                priority: it.priority,
                wanted: it.wanted,
            }));
        }
        all
    }

    /// Gives `None` if it does not fit the state.
    pub(super) fn apply(self, state: &mut State) -> Option<()> {
        match self {
            Self::PushOut { station } => {
                state.stations.get_mut(station as usize)?.pushes_out = true
            }
            Self::BlockingByPriority { station } => {
                state.stations.get_mut(station as usize)?.upstream.ranked = true;
            }
            Self::Rates {
                source,
                start,
                periods,
            } => {
                state.sources.get_mut(source as usize)?.rota =
                    Some(Rota::new(start, &periods).ok()?);
            }
            Self::Clock { station, clock } => {
                state.stations.get_mut(station as usize)?.clock = Some(clock);
            }
            Self::ByPriority { stock } => state.stocks.get_mut(stock as usize)?.ranked = true,
            Self::Transfer {
                stock,
                turn,
                priority,
                wanted,
            } => {
                let stock = state.stocks.get_mut(stock as usize)?;
                let picks = stock.items.is_some() && stock.taking.contains_key(&turn);
                (picks || wanted.is_none()).then_some(())?;
                let transfer = stock
                    .taking
                    .get_mut(&turn)
                    .or(stock.putting.get_mut(&turn))?;
                (transfer.priority, transfer.wanted) = (priority, wanted);
            }
        }
        Some(())
    }
}
