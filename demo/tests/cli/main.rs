//! The program as a user runs it, headless.

mod arguments;
mod frames;
mod released;
mod saving;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Map, Value};
use tempfile::TempDir;

type Summary = Map<String, Value>;

/// Runs the demo in a folder. Arguments are split at spaces, and `+` stands for a space within one.
struct Demo<F = TempDir>(F);

impl Demo {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

impl<F: AsRef<Path>> Demo<F> {
    fn file(&self, name: &str) -> PathBuf {
        self.0.as_ref().join(name)
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hecs-desk-demo"));
        command.args(arguments.split(' ').map(|it| it.replace('+', " ")));
        command.current_dir(&self.0).env_remove("DISPLAY");
        command.output().unwrap()
    }

    fn summary(&self, arguments: &str) -> Summary {
        let output = self.run(&format!("{arguments} --headless --json"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{arguments}: {message}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The summary without what depends on the machine or the frame rate.
    fn outcome(&self, arguments: &str) -> Summary {
        let mut summary = self.summary(arguments);
        summary.retain(|field, _| field != "frames" && field != "wall_seconds");
        summary
    }

    #[track_caller]
    fn assert_same(&self, arguments: &str, others: &str) {
        assert_eq!(self.outcome(arguments), self.outcome(others), "{arguments}");
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, status: i32, cause: &str) {
        let output = self.run(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
        assert!(message.contains(cause), "{arguments}: {message}");
        assert!(output.stdout.is_empty(), "{arguments}");
    }
}
