//! From the command line to a session: a new world, a save or a recording.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail};
use hecs_desk::realtime::FrameRate;
use hecs_desk::{Span, Time, save};

use super::Session;
use crate::cli::{Options, Usage};
use crate::console::{Console, Prompt};
use crate::platform::{self, DASHES};
use crate::scene::{Screen, Setup, only};
use crate::scenes::SCENES;
use crate::stage::{Call, Origin, Scene, Stage};

/// How many events the timeline and the chains of causes reach back.
const WINDOW_TRACE: usize = 200_000;
/// How many a headless `--trace` writes.
const HEADLESS_TRACE: usize = 50_000;

impl Session {
    pub(crate) fn start(options: &Options) -> Result<Self> {
        let started = platform::now();
        let scene = choose_scene(options)?;
        let script = options.script()?;
        let mut stage = open(&scene, options)?;

        let now = stage.now();
        let end = match options.seconds {
            Some(end) if end < now => bail!(Usage(format!(
                "{DASHES}seconds is {end}, but the file starts at {now}"
            ))),
            Some(end) => end,
            None if !options.headless => Time::NEVER,
            None if options.replay.is_some() => *stage.state().recorded.end(),
            None => now + Span::from_secs(scene.seconds),
        };
        if options.replay.is_none() && (options.record.is_some() || !options.headless) {
            stage.call(Call::Record)?;
        }
        if options.headless {
            if options.replay.is_some() && !stage.state().replay_is_compared {
                platform::warn(
                    "note: the recording is from another version, so the replay is not compared with it",
                );
            }
            // Nobody can seek, so no snapshot is needed.
            stage.call(Call::SetSeekBudget(0))?;
            if options.trace.is_some() {
                stage.call(Call::Trace(HEADLESS_TRACE))?;
            }
        }
        let frame_rate = match options.fps {
            Some(rate) => rate,
            None if options.headless => FrameRate::fixed(60)?,
            None => FrameRate::default(),
        };

        let mut console = Console::default();
        for (time, line) in script {
            if time < now {
                platform::warn(format_args!(
                    "note: {line:?} is not run: it is due at {time}, and the file starts at {now}"
                ));
            } else {
                console.enqueue(time, line);
            }
        }
        let mut session = Self {
            screen: only::<Screen>(stage.world())?,
            prompt: only::<Prompt>(stage.world())?,
            scene,
            stage,
            console,
            unconfirmed: Vec::new(),
            frame_rate,
            end,
            is_seeking: false,
            frames: 0,
            headless: options.headless,
            started,
        };
        session.take_up_world()?;
        if let Some(to) = options.main_loop {
            let chosen = session.choose_loop(to);
            chosen.map_err(|error| Usage(format!("{DASHES}loop: {error}")))?;
        }
        Ok(session)
    }

    /// Has snapshots taken often enough for the scrub bar to follow the pointer, and seldom enough
    /// for a world of this size.
    pub(crate) fn fit_seek_interval(&mut self) -> Result<()> {
        let interval = (16 * u64::from(self.stage.world().len())).max(4_096);
        self.stage.call(Call::SetSeekInterval(interval))
    }

    /// Makes ready a world that is new or was loaded.
    pub(super) fn take_up_world(&mut self) -> Result<()> {
        if !self.headless {
            self.fit_seek_interval()?;
            self.stage.call(Call::Trace(WINDOW_TRACE))?;
            self.stage.call(Call::Monitor)?;
        }
        // A save holds the frame that was pending then.
        self.stage.call(Call::CancelAll(self.screen))?;
        self.set_console_timer()
    }
}

/// The scene that was named, or else that of the file to start from, or else the first.
fn choose_scene(options: &Options) -> Result<Scene> {
    let Some(name) = options.scene.clone().or_else(|| scene_of_file(options)) else {
        return Ok(SCENES[0]);
    };
    let found = SCENES
        .iter()
        .find(|scene| scene.name.eq_ignore_ascii_case(&name));
    let cause = || format!("the file is of {name:?}, which is not a scene of this demo");
    found.copied().with_context(cause)
}

/// A fault in the file shows when it is loaded.
fn scene_of_file(options: &Options) -> Option<String> {
    let path = options.replay.as_ref().or(options.load.as_ref())?;
    Some(save::Header::read(path).ok()?.game)
}

fn open(scene: &Scene, options: &Options) -> Result<Box<dyn Stage>> {
    let (origin, path) = match (&options.replay, &options.load) {
        (Some(path), _) => (Origin::Recording(path), path),
        (_, Some(path)) => (Origin::Save(path), path),
        _ => return (scene.open)(Origin::New(setup(scene, options)?)),
    };
    if options.objects.is_some() || options.seed.is_some() {
        platform::warn(
            "note: the world comes from the file, so --objects and --seed have no effect",
        );
    }
    (scene.open)(origin).map_err(|error| unreadable(&error, path))
}

/// Only a failure of the system names the file by itself.
fn unreadable(error: &Error, path: &Path) -> Error {
    let cause = error.downcast_ref::<hecs_desk::Error>();
    match cause.and_then(hecs_desk::Error::downcast_ref) {
        Some(save::Error::Io { .. }) => anyhow!("cannot read {error}"),
        _ => anyhow!("cannot read {}: {error}", path.display()),
    }
}

fn setup(scene: &Scene, options: &Options) -> Result<Setup> {
    let name = scene.name;
    let objects = match (options.objects, scene.object_limits) {
        (None, _) => scene.objects,
        (Some(_), None) => {
            platform::warn(format_args!(
                "note: the scene {name} has a fixed cast, so {DASHES}objects has no effect"
            ));
            scene.objects
        }
        (Some(asked), Some((least, most))) => {
            let allowed = u32::try_from(asked)
                .ok()
                .filter(|asked| (least..=most).contains(asked));
            allowed.ok_or_else(|| {
                Usage(format!(
                    "{DASHES}objects {asked}: the scene {name} takes from {least} to {most}"
                ))
            })?
        }
    };
    let seed = options.seed.unwrap_or(1);
    Ok(Setup { objects, seed })
}
