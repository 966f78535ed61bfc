//! A rate of arrivals that changes with time.

use super::{float, seconds};
use crate::{Span, TICKS_PER_SECOND, Time};

/// Periods with their rates. They repeat, unless the last is endless.
#[derive(Clone, Debug)]
pub(crate) struct Rota {
    pub(crate) start: Time,
    pub(crate) periods: Vec<Period>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Period {
    pub(crate) length: Span,
    /// Arrivals a second.
    pub(crate) rate: f64,
    /// When it begins within a round, and how many arrivals are expected in the round by then.
    begins: Span,
    before: f64,
}

impl Period {
    fn ends(&self) -> Span {
        self.begins + self.length
    }

    /// How many arrivals are expected in the round up to `offset`, which is in this period.
    fn expected(&self, offset: Span) -> f64 {
        self.before + self.rate * seconds(float(offset - self.begins))
    }
}

impl Rota {
    /// A rota of `(length, rate)`, or what is wrong with it.
    pub(crate) fn new(start: Time, rates: &[(Span, f64)]) -> Result<Self, String> {
        let mut periods = Vec::new();
        let (mut begins, mut before) = (Span::ZERO, 0.0);
        for &(length, rate) in rates {
            if !(0.0..=TICKS_PER_SECOND as f64).contains(&rate) {
                return Err(format!(
                    "a rate is {rate}, and not from 0 to {TICKS_PER_SECOND} a second"
                ));
            }
            if length > Span::ZERO && begins != Span::FOREVER {
                let period = Period {
                    length,
                    rate,
                    begins,
                    before,
                };
                (begins, before) = (period.ends(), period.expected(period.ends()));
                periods.push(period);
            }
        }
        if periods.is_empty() {
            return Err("the rota of rates takes no time".to_owned());
        }
        Ok(Self { start, periods })
    }

    fn last(&self) -> &Period {
        &self.periods[self.periods.len() - 1]
    }

    /// Whether there is a time after which nobody arrives.
    pub(crate) fn stops(&self) -> bool {
        self.last().ends() == Span::FOREVER && self.last().rate == 0.0
    }

    /// The time from `now` in which `count` arrivals are expected. For a `count` that is exponential
    /// with mean 1, it is the exact gap to the next arrival, however many periods that passes.
    pub(crate) fn gap(&self, now: Time, count: f64) -> Span {
        let round = self.last().ends();
        let per_round = self.last().expected(round);
        let offset = Span::from_ticks((now - self.start).ticks() % round.ticks());
        let present = &self.periods[self.periods.partition_point(|it| it.ends() <= offset)];
        // Apart, so that a short gap is not lost in rounding against a large count so far.
        if count < present.rate * seconds(float(present.ends() - offset)) {
            return Span::from_secs_f64(count / present.rate);
        }
        let target = present.expected(offset) + count;
        if per_round == 0.0 || target.is_infinite() || round == Span::FOREVER && target >= per_round
        {
            return Span::FOREVER;
        }
        let rest = target % per_round;
        let rounds = ((target - rest) / per_round).round() as u64;
        // Its rate is not zero, since the count grows past `rest` in it.
        let period = &self.periods[self.periods.partition_point(|it| it.before <= rest) - 1];
        let within = Span::from_secs_f64((rest - period.before) / period.rate);
        let whole = if rounds == 0 {
            Span::ZERO
        } else {
            round * rounds
        };
        whole + period.begins + within.min(period.length - Span::from_ticks(1)) - offset
    }
}
