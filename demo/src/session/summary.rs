//! The end of a run: its files and its summary.

use std::fmt;
use std::fs::File;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Session;
use crate::cli::Options;
use crate::platform;
use crate::scene::{Model, Report, View};

/// The results of a run, in the order to print them in.
pub(crate) struct Summary(Vec<(String, Value)>);

impl<M: Model> Session<M> {
    /// Writes the files that were asked for, and sums up.
    pub(crate) fn finish(&mut self, view: &impl View, options: &Options) -> Result<Summary> {
        let now = self.scheduler.now();
        let shared = [
            ("scene", json!(M::NAME)),
            ("loop", json!(self.model.running_loop(&self.world))),
            ("simulated_seconds", json!(now.as_secs_f64())),
            (
                "wall_seconds",
                json!(platform::now().saturating_sub(self.started).as_micros() as f64 / 1e6),
            ),
            ("world_events", json!(self.scheduler.world_events())),
            ("frames", json!(self.frames)),
            (
                "fingerprint",
                json!(format!("{:016x}", self.scheduler.fingerprint())),
            ),
        ];
        let mut own = Report::new();
        self.model.report(&self.world, now, &mut own);
        own.retain(|name, _| shared.iter().all(|field| field.0 != name));

        // One file that fails does not cost the others.
        let saved = options.save.as_ref().map(|path| {
            self.schema
                .save(path, &mut self.world, &self.scheduler)
                .context("cannot write the save")
        });
        let recorded = options.record.as_ref().map(|path| {
            self.tape
                .recording
                .save(path, &self.scheduler)
                .context("cannot write the recording")
        });
        let traced = options.trace.as_ref().map(|path| {
            let write = |file| {
                self.tape
                    .trace
                    .write_chrome(file, |entity| self.label(view, entity))
            };
            File::create(path)
                .and_then(write)
                .with_context(|| format!("cannot write {}", path.display()))
        });
        [saved, recorded, traced]
            .into_iter()
            .flatten()
            .collect::<Result<()>>()?;
        Ok(Summary(
            shared
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .chain(own)
                .collect(),
        ))
    }
}

impl Summary {
    pub(crate) fn to_json(&self) -> String {
        Value::Object(self.0.iter().cloned().collect()).to_string()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.iter().map(|field| field.0.len()).max().unwrap_or(0);
        let lines = self.0.iter().map(|(name, value)| {
            let value = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            format!("{:width$}  {value}", name.replace('_', " "))
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
