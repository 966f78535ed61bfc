//! The results of a run.

use std::fmt;

use serde_json::Value;

/// The fields of a run's summary, in the order to print them in.
#[derive(Debug, Default)]
pub struct Report(Vec<(String, Value)>);

impl Report {
    /// Adds a field.
    pub fn add(&mut self, name: &str, value: impl Into<Value>) {
        self.0.push((name.to_owned(), value.into()));
    }

    /// The output of `--json`.
    pub(crate) fn to_json(&self) -> Value {
        Value::Object(self.0.iter().cloned().collect())
    }
}

impl fmt::Display for Report {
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
