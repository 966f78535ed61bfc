use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use hecs_desk::realtime::FrameRate;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The fastest that the simulation may run against the wall clock.
const MAX_SPEED: f64 = 1_000.0;
const MAX_SPAWN: u32 = 100_000;

/// What `help` prints.
pub(crate) const HELP: &str = "\
spawn N                    add N objects
speed X                    run at X times the wall clock; 0 pauses
fps N | adaptive           set the frame rate
send ENTITY EVENT [JSON]   send an event to the entity of that number
help                       show this list";

/// A line of the console, understood.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Spawn(u32),
    Speed(f64),
    Fps(FrameRate),
    Send { entity: u32, event: Value },
    Help,
}

impl FromStr for Command {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let (name, rest) = first_word(line);
        match name.to_lowercase().as_str() {
            "spawn" => match rest.parse() {
                Ok(count @ 1..=MAX_SPAWN) => Ok(Self::Spawn(count)),
                _ => bail!("spawn takes a count from 1 to {MAX_SPAWN}, not {rest:?}"),
            },
            "speed" => match rest.parse() {
                Ok(speed @ 0.0..=MAX_SPEED) => Ok(Self::Speed(speed)),
                _ => bail!("speed takes a number from 0 to {MAX_SPEED}, not {rest:?}"),
            },
            "fps" => Ok(Self::Fps(rest.parse()?)),
            "send" => send(rest),
            "help" => Ok(Self::Help),
            _ => bail!(
                "there is no command {name:?}; the commands are spawn, speed, fps, send and help"
            ),
        }
    }
}

fn send(arguments: &str) -> Result<Command> {
    let (entity, rest) = first_word(arguments);
    let (kind, payload) = first_word(rest);
    ensure!(
        !kind.is_empty(),
        "send takes an entity's number and an event, as in `send 7 Kick`"
    );
    let number = entity.trim_start_matches('#').parse();
    let entity = number.map_err(|_| anyhow!("{entity:?} is not an entity's number"))?;
    let mut event = None;
    if !payload.is_empty() {
        event = Some(
            serde_json::from_str(payload).with_context(|| format!("{payload:?} is not JSON"))?,
        );
    }
    // `Door.Open` is the event `Open` nested in `Door`.
    for name in kind.rsplit('.') {
        event = Some(event.map_or_else(|| json!(name), |inner: Value| json!({ name: inner })));
    }
    Ok(Command::Send {
        entity,
        event: event.unwrap_or_default(),
    })
}

/// Reads what `send` was given as one of a scene's events.
pub(crate) fn read_event<E: DeserializeOwned>(event: Value) -> Result<E> {
    let error = match E::deserialize(&event) {
        Ok(event) => return Ok(event),
        Err(error) => error,
    };
    // With a value of the wrong type, serde says which it wants.
    if let Some(name) = event
        .as_str()
        .filter(|_| error.to_string().contains("unit variant"))
        && let Err(error) = E::deserialize(json!({ name: null }))
        && let Some((_, wanted)) = error.to_string().split_once("expected ")
    {
        bail!(
            "{name} needs {} after it",
            wanted
                .replace("a boolean", "true or false")
                .replace("f32", "a number")
                .replace("f64", "a number")
        );
    }
    Err(error).context("that is not one of this scene's events")
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_read_in_any_case_and_spacing() {
        let read = |line: &str| line.parse::<Command>().unwrap();
        assert_eq!(read("  SPAWN   12 "), Command::Spawn(12));
        assert_eq!(read("speed 0.5"), Command::Speed(0.5));
        assert_eq!(read("fps Adaptive"), Command::Fps(FrameRate::default()));
        assert_eq!(
            read("send #7 Kick"),
            Command::Send {
                entity: 7,
                event: json!("Kick")
            }
        );
        let nested = json!({"Door": {"Open": {"wide": true}}});
        assert_eq!(
            read(r#"send 7 Door.Open {"wide": true}"#),
            Command::Send {
                entity: 7,
                event: nested
            }
        );
    }

    #[test]
    fn a_wrong_command_names_the_cause() {
        for (line, cause) in [
            ("jump", "no command \"jump\""),
            ("spawn -1", "count from 1"),
            ("speed NaN", "not \"NaN\""),
            ("fps 0", "0 is not from 1"),
            ("send 7", "and an event"),
            ("send seven Kick", "not an entity's number"),
            ("send 7 Kick {", "not JSON"),
        ] {
            let message = line.parse::<Command>().unwrap_err().to_string();
            assert!(message.contains(cause), "{line}: {message}");
        }
    }
}
