use rand::RngExt;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::NONE;
use crate::queueing::model::Plan;
use crate::queueing::{EXIT, Error, Route};

/// A [`Route`] whose names have become indices of stations. `NONE` is the exit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Way {
    To(u32),
    /// Each station with the sum of the probabilities up to and including its own.
    Split(Vec<(u32, f64)>, Pcg32),
    Shortest(Vec<u32>),
    Cycle(Vec<u32>, u32),
    Ask,
}

/// Where one client goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Next {
    Station(u32),
    Exit,
    Ask,
}

/// A choice that may still need a look at the other stations.
pub(crate) enum Choice {
    Made(Next),
    Shortest,
}

impl Way {
    /// Checks a route of the part `name`. `find` knows the stations.
    pub(crate) fn new(
        name: &str,
        route: &Route,
        rng: Pcg32,
        find: impl Fn(&str) -> Option<u32>,
    ) -> Result<Self, Error> {
        let refuse = |cause: String| Error::invalid(name, cause);
        let station = |target: &String| {
            find(target)
                .ok_or_else(|| refuse(format!("a route leads to the unknown station {target:?}")))
        };
        let step = |target: &String| {
            if target == EXIT {
                Ok(NONE)
            } else {
                station(target)
            }
        };
        Ok(match &route.0 {
            Plan::Shortest(names) | Plan::Cycle(names) if names.is_empty() => {
                return Err(refuse("a route chooses among no stations".to_owned()));
            }
            Plan::To(target) => Self::To(step(target)?),
            Plan::Shortest(names) => {
                Self::Shortest(names.iter().map(station).collect::<Result<_, _>>()?)
            }
            Plan::Cycle(names) => Self::Cycle(names.iter().map(step).collect::<Result<_, _>>()?, 0),
            Plan::Ask => Self::Ask,
            Plan::Split(shares) => {
                let (mut sum, mut bounds) = (0.0, Vec::new());
                for (target, share) in shares {
                    let index = step(target)?;
                    if !(0.0..=1.0).contains(share) {
                        return Err(refuse(format!(
                            "the probability of going to {target:?} is {share}"
                        )));
                    }
                    sum += share;
                    if *share > 0.0 {
                        bounds.push((index, sum));
                    }
                }
                if (sum - 1.0).abs() > 1e-9 {
                    // Rounded, so that 0.3 + 0.6 reads as 0.9.
                    let sum = (sum * 1e12).round() / 1e12;
                    let hint = if sum < 1.0 {
                        "; name `EXIT` for the share that leaves"
                    } else {
                        ""
                    };
                    return Err(refuse(format!(
                        "the probabilities of a route sum to {sum}, not 1{hint}"
                    )));
                }
                Self::Split(bounds, rng)
            }
        })
    }

    /// Becomes `other` but keeps its generator, so that no draw is repeated.
    pub(crate) fn replace(&mut self, mut other: Self) {
        if let (Self::Split(_, old), Self::Split(_, new)) = (&mut *self, &mut other) {
            std::mem::swap(old, new);
        }
        *self = other;
    }

    /// Leads no more to a station that has gone. A choice among several passes it over, and any other
    /// step to it leads to the exit.
    pub(crate) fn avoid(&mut self, gone: u32) {
        match self {
            Self::To(station) if *station == gone => *station = NONE,
            Self::Split(bounds, _) => {
                let shares = bounds.iter_mut().filter(|(station, _)| *station == gone);
                shares.for_each(|(station, _)| *station = NONE);
            }
            Self::Shortest(stations) | Self::Cycle(stations, _)
                if stations.iter().all(|&station| station == gone) =>
            {
                *self = Self::To(NONE);
            }
            Self::Shortest(stations) => stations.retain(|&station| station != gone),
            Self::Cycle(stations, turn) => {
                let passed = stations.iter().take(*turn as usize);
                *turn = passed.filter(|&&station| station != gone).count() as u32;
                stations.retain(|&station| station != gone);
            }
            Self::To(_) | Self::Ask => {}
        }
    }

    #[inline]
    pub(crate) fn choose(&mut self) -> Choice {
        let station = match self {
            Self::To(station) => *station,
            Self::Split(bounds, rng) => {
                let draw: f64 = rng.random();
                // The last takes whatever rounding has left over.
                let rest = &bounds[..bounds.len() - 1];
                bounds[rest.partition_point(|&(_, bound)| bound <= draw)].0
            }
            Self::Cycle(stations, turn) => {
                let index = *turn as usize % stations.len();
                *turn = index as u32 + 1;
                stations[index]
            }
            Self::Shortest(_) => return Choice::Shortest,
            Self::Ask => return Choice::Made(Next::Ask),
        };
        Choice::Made(if station == NONE {
            Next::Exit
        } else {
            Next::Station(station)
        })
    }

    /// Everywhere that it may lead without a listener, the exit included.
    pub(crate) fn targets(&self) -> impl Iterator<Item = u32> {
        let (plain, split): (&[u32], &[(u32, f64)]) = match self {
            Self::To(station) => (std::slice::from_ref(station), &[]),
            Self::Split(bounds, _) => (&[], bounds),
            Self::Shortest(stations) | Self::Cycle(stations, _) => (stations, &[]),
            Self::Ask => (&[], &[]),
        };
        plain
            .iter()
            .chain(split.iter().map(|(station, _)| station))
            .copied()
    }
}
