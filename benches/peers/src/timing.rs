use std::hint::black_box;

use cpu_time::ProcessTime;

/// The CPU time that `work` takes on all this process's threads: sleep and other programs do not count.
/// Its result is kept from the optimiser, and dropped untimed.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = ProcessTime::now();
    let _result = black_box(work());
    start.elapsed().as_secs_f64()
}

/// The middle sample, or the mean of the middle two.
///
/// # Panics
///
/// If there is no sample.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) / 2].midpoint(samples[samples.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::median;

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(median(vec![900.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(vec![4.0, 900.0, 1.0, 2.0]), 3.0);
    }
}
