//! Running a model alone, in a `Sim` of its own.

mod endless;
mod idle;
mod steps;
mod until;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

pub use self::until::Until;
use super::engine::Audience;
use super::{Error, Model, Notice, Queues, Replications, Report};
use crate::Sim;

impl Model {
    /// Runs the model in a `Sim` of its own.
    ///
    /// # Errors
    /// [`Error::Invalid`] names the part at fault and the cause. Also as [`Queues::run`], and if the
    /// run ends within its warm-up.
    pub fn run(&self, until: Until) -> Result<Report, Error> {
        self.alone(0, |queues| queues.run(until))
    }

    /// Runs the model in a `Sim` of its own, and tells `listener` of all that happens.
    ///
    /// ```
    /// use hecs_desk::queueing::{Model, Notice, Source, Station, Until};
    ///
    /// let mut starts = Vec::new();
    /// Model::new()
    ///     .source(Source::at("cars", [0.0, 2.0, 4.0]).to("pump"))
    ///     .station(Station::new("pump", 5.0))
    ///     .run_with(Until::empty(), |queues, notice| {
    ///         if let Notice::Started { .. } = notice {
    ///             starts.push(queues.now().as_secs_f64());
    ///         }
    ///         Ok(())
    ///     })?;
    /// assert_eq!(starts, [0.0, 5.0, 10.0]);
    /// # Ok::<(), hecs_desk::queueing::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`run`](Self::run), and whatever the listener returns.
    pub fn run_with(
        &self,
        until: Until,
        listener: impl FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        self.alone(0, |queues| queues.run_with(until, listener))
    }

    /// Runs `count` independent replications on rayon's threads. The results depend on the seed
    /// alone, and the first replication is what [`run`](Self::run) gives.
    ///
    /// # Errors
    /// If `count` is below 2; otherwise the error of the first replication that has one.
    pub fn replicate(&self, count: u32, until: Until) -> Result<Replications, Error> {
        self.replicate_with(count, |queues| queues.run(until.clone()))
    }

    /// As [`replicate`](Self::replicate), but `run` is given each freshly spawned network, to run
    /// with a listener or in stages.
    ///
    /// # Errors
    /// As [`replicate`](Self::replicate).
    pub fn replicate_with(
        &self,
        count: u32,
        run: impl Fn(&mut Queues<'_>) -> Result<(), Error> + Sync,
    ) -> Result<Replications, Error> {
        if count < 2 {
            let cause = format!("a confidence interval needs 2 replications or more, not {count}");
            return Err(Error::invalid("", cause));
        }
        // Skipping only what comes after a failure keeps the reported error the first one.
        let failed = AtomicU32::new(u32::MAX);
        let results: Vec<Result<Report, Error>> = (0..count)
            .into_par_iter()
            .filter(|&replication| replication < failed.load(Relaxed))
            .map(|replication| {
                self.alone(replication, &run).inspect_err(|_| {
                    failed.fetch_min(replication, Relaxed);
                })
            })
            .collect();
        results
            .into_iter()
            .collect::<Result<_, _>>()
            .map(Replications::new)
    }

    fn alone(
        &self,
        replication: u32,
        run: impl FnOnce(&mut Queues<'_>) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        let mut sim = Sim::new();
        let mut queues = Queues::spawn(self, replication, &mut sim, Audience::Listener)?;
        run(&mut queues)?;
        if queues.state().warming_up {
            let cause = format!("the run ended at {}, within its warm-up", queues.now());
            return Err(Error::invalid("", cause));
        }
        Ok(queues.report())
    }
}
