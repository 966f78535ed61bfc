//! The end of a run: its files and its summary.

use std::fmt;
use std::fs::File;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Session;
use crate::cli::{Options, Usage};
use crate::platform;
use crate::stage::Call;

/// The results of a run, in the order to print them in.
pub(crate) struct Summary(Vec<(String, Value)>);

impl Session {
    /// Writes the files that were asked for, and sums up.
    pub(crate) fn finish(&mut self, options: &Options) -> Result<Summary> {
        let (now, state) = (self.stage.now(), self.stage.state());
        let shared = [
            ("scene", json!(self.scene.name)),
            ("loop", json!(state.main_loop)),
            ("simulated_seconds", json!(now.as_secs_f64())),
            (
                "wall_seconds",
                json!(platform::now().saturating_sub(self.started).as_micros() as f64 / 1e6),
            ),
            ("world_events", json!(state.world_events)),
            ("frames", json!(self.frames)),
            ("fingerprint", json!(format!("{:016x}", state.fingerprint))),
        ];
        let mut own = self.stage.report();
        own.retain(|name, _| shared.iter().all(|field| field.0 != name));

        // One file that fails does not cost the others.
        let stage = &mut self.stage;
        let saved = options.save.as_deref().map(|path| {
            let saved = stage.call(Call::Save(path));
            saved.context("cannot write the save")
        });
        let recorded = options.record.as_deref().map(|path| {
            let saved = stage.call(Call::SaveRecording(path));
            saved.context("cannot write the recording")
        });
        let traced = options.trace.as_deref().map(|path| {
            let mut write = || stage.call(Call::WriteTrace(File::create(path)?));
            write().with_context(|| format!("cannot write {}", path.display()))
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

/// Prints how a run ended, and returns the exit status.
pub(crate) fn conclude(outcome: Result<Summary>, json: bool) -> u8 {
    let printed = outcome.and_then(|summary| {
        let text = if json {
            summary.to_json()
        } else {
            summary.to_string()
        };
        Ok(platform::print(text)?)
    });
    let Err(error) = printed else { return 0 };
    platform::warn(format_args!("error: {error:#}"));
    if error.is::<Usage>() { 2 } else { 1 }
}

impl Summary {
    fn to_json(&self) -> String {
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
