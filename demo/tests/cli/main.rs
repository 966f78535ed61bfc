//! The program as a user runs it, headless.

mod arguments;
mod frames;
mod released;
mod saving;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Map, Value};

/// Runs the demo in `folder`. The arguments are split at spaces, and `+` stands for a space within one.
fn demo(folder: &Path, arguments: &str) -> Output {
    let arguments = arguments
        .split(' ')
        .map(|argument| argument.replace('+', " "));
    let mut command = Command::new(env!("CARGO_BIN_EXE_hecs-desk-demo"));
    command
        .args(arguments)
        .current_dir(folder)
        .env_remove("DISPLAY")
        .output()
        .unwrap()
}

fn summary(folder: &Path, arguments: &str) -> Map<String, Value> {
    let output = demo(folder, &format!("{arguments} --headless --json"));
    assert!(
        output.status.success(),
        "{arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The summary without what depends on the machine or the frame rate.
fn outcome(folder: &Path, arguments: &str) -> Map<String, Value> {
    let mut summary = summary(folder, arguments);
    summary.retain(|field, _| field != "frames" && field != "wall_seconds");
    summary
}

#[track_caller]
fn assert_refused(folder: &Path, arguments: &str, status: i32, cause: &str) {
    let output = demo(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
    assert!(message.contains(cause), "{arguments}: {message}");
    assert!(output.stdout.is_empty(), "{arguments}");
}

/// For runs that touch no file.
fn here() -> &'static Path {
    Path::new(".")
}
