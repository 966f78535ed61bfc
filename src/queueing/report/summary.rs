use std::fmt;

use serde::Serialize;

use crate::queueing::state::Sample;

/// The distribution of a series of times, in seconds. All is 0 if the series is empty.
///
/// Percentiles come from a histogram and are within 0.8% of the true value. The rest is exact.
#[derive(Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many times there were.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation, as a sample.
    pub deviation: f64,
    /// The least.
    pub min: f64,
    /// The median.
    pub p50: f64,
    /// The 90th percentile.
    pub p90: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The greatest.
    pub max: f64,
    #[serde(skip)]
    sample: Sample,
}

impl Summary {
    pub(super) fn new(sample: &Sample) -> Self {
        Self {
            count: sample.count,
            mean: sample.mean(),
            deviation: sample.deviation(),
            min: sample.min(),
            p50: sample.quantile(0.5),
            p90: sample.quantile(0.9),
            p95: sample.quantile(0.95),
            p99: sample.quantile(0.99),
            max: sample.max(),
            sample: sample.clone(),
        }
    }

    /// The least time that `percent` of the series do not exceed.
    ///
    /// # Panics
    /// If `percent` is not from 0 to 100.
    #[track_caller]
    pub fn percentile(&self, percent: f64) -> f64 {
        assert!(
            (0.0..=100.0).contains(&percent),
            "a percentile is from 0 to 100, not {percent}"
        );
        self.sample.quantile(percent / 100.0)
    }
}

impl fmt::Debug for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Summary")
            .field("count", &self.count)
            .field("mean", &self.mean)
            .field("deviation", &self.deviation)
            .field("min", &self.min)
            .field("p50", &self.p50)
            .field("p95", &self.p95)
            .field("max", &self.max)
            .finish_non_exhaustive()
    }
}
