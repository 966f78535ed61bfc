//! Runs contenders side by side, and checks that the exact ones agree.

use anyhow::{Result, ensure};
use peers::{Suite, cpu_seconds, show};

use crate::{
    contenders::Who,
    model::{runner::Runner, workload::Workload},
};

/// Seconds per event, for each contender that ran one workload at one size.
#[derive(Default)]
pub(crate) struct Times(Vec<(Who, f64)>);

impl Times {
    pub(crate) fn of(&self, who: Who) -> Option<f64> {
        self.0.iter().find(|time| time.0 == who).map(|time| time.1)
    }

    /// How many times as long as hecs-desk it takes.
    pub(crate) fn ratio(&self, who: Who) -> Option<f64> {
        Some(self.of(who)? / self.of(Who::Desk)?)
    }

    /// `97.2 ns (2.1x)`, or a dash.
    pub(crate) fn cell(&self, who: Who) -> String {
        match (self.of(who), self.ratio(who)) {
            (None, _) => "–".to_owned(),
            (Some(time), Some(ratio)) if who != Who::Desk => {
                format!("{} ({})", show::duration(time), show::times(ratio))
            }
            (Some(time), _) => show::duration(time),
        }
    }
}

/// Times everybody in `field` on the workload, all taking turns.
pub(crate) fn race(suite: &Suite, field: &[Who], workload: &Workload) -> Result<Times> {
    let events = suite.pick(100_000, 20_000);
    let start = |who: &Who| Runner::new(who.start(workload.clone()), workload, events);
    let mut runners: Vec<Runner> = field.iter().map(start).collect();
    let medians = suite.interleave(field.len(), |lane| {
        runners[lane].sample(|work| cpu_seconds(work))
    });

    let (mut times, mut witness) = (Times::default(), None);
    for ((&who, mut runner), median) in field.iter().zip(runners).zip(medians) {
        let (name, tally) = (who.name(), runner.tally());
        ensure!(median.is_finite(), "{name} fired nothing in its samples");
        if who.is_exact() {
            let (witness, expected) = *witness.get_or_insert((name, tally));
            ensure!(
                tally == expected,
                "{name} and {witness} fired different events: {tally:?} and {expected:?}"
            );
        }
        times.0.push((who, median));
    }
    Ok(times)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::runner::Tally;

    fn tally(who: Who, workload: Workload, limit: u64) -> Tally {
        let mut contender = who.start(workload);
        contender.run_until(limit);
        contender.tally()
    }

    #[test]
    fn the_check_notices_the_same_events_in_another_order() {
        let hold = Workload::hold(10_000, 1.0);
        let [heap, radix, wheel, polling] = [Who::Heap, Who::Radix, Who::Wheel, Who::Polling]
            .map(|who| tally(who, hold.clone(), hecs_desk::TICKS_PER_SECOND));
        assert_eq!(radix, heap);
        for inexact in [wheel, polling] {
            assert_eq!(inexact.events, heap.events);
            assert_ne!(inexact, heap);
        }
    }

    #[test]
    fn every_workload_starts_at_its_steady_rate() {
        for workload in [Workload::hold(200_000, 1.0), Workload::mail(200_000)] {
            let limit = workload.span_of(50_000);
            let events = tally(Who::Radix, workload, limit).events;
            assert!((45_000..55_000).contains(&events), "{events} events");
        }
    }
}
