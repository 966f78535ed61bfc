//! From the command line to a run: a new world, a save or a recording.

use anyhow::{Context, Result, anyhow, bail};
use hecs_desk::realtime::FrameRate;
use hecs_desk::{Span, Time, save};

use super::Run;
use crate::any_sim::{AnySim, Scene};
use crate::cli::{Options, Usage};
use crate::console::Console;
use crate::platform::{self, DASHES};
use crate::scene::Setup;
use crate::scenes::SCENES;
use hecs_desk::hecs::Entity;

impl Run {
    pub(crate) fn start(options: &Options) -> Result<Self> {
        let started = platform::now();
        let scene = choose_scene(options)?;
        let script = options.script()?;
        let sim = open(&scene, options)?;

        let state = sim.state();
        let now = state.now;
        let end = match options.seconds {
            Some(end) if end < now => bail!(Usage(format!(
                "{DASHES}seconds is {end}, but the file starts at {now}"
            ))),
            Some(end) => end,
            None if !options.headless => Time::NEVER,
            None if options.replay.is_some() => state.recorded_until,
            None => now + Span::from_secs(scene.seconds),
        };
        if options.headless && options.replay.is_some() && !state.replay_is_compared {
            platform::warn(
                "note: the recording is from another version, so the replay is not compared with it",
            );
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
        let mut run = Self {
            screen: Entity::DANGLING,
            prompt: Entity::DANGLING,
            scene,
            sim,
            console,
            unconfirmed: Vec::new(),
            frame_rate,
            end,
            frames: 0,
            headless: options.headless,
            started,
        };
        run.take_up_world()?;
        if let Some(to) = options.main_loop {
            let chosen = run.choose_loop(to);
            chosen.map_err(|error| Usage(format!("{DASHES}loop: {error}")))?;
        }
        Ok(run)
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
    Some(save::Header::read(options.start_file()?).ok()?.game)
}

fn open(scene: &Scene, options: &Options) -> Result<Box<dyn AnySim>> {
    let Some(path) = options.start_file() else {
        let (objects, seed) = (objects(scene, options)?, options.seed.unwrap_or(1));
        return (scene.open)(options, Setup { objects, seed });
    };
    if options.objects.is_some() || options.seed.is_some() {
        platform::warn(
            "note: the world comes from the file, so --objects and --seed have no effect",
        );
    }
    (scene.open)(options, Setup::default()).map_err(|error| {
        // Only a failure of the system names the file by itself.
        let cause = error.downcast_ref::<hecs_desk::Error>();
        match cause.and_then(hecs_desk::Error::downcast_ref) {
            Some(save::Error::Io { .. }) => anyhow!("cannot read {error}"),
            _ => anyhow!("cannot read {}: {error}", path.display()),
        }
    })
}

fn objects(scene: &Scene, options: &Options) -> Result<u32> {
    let name = scene.name;
    let Some(asked) = options.objects else {
        return Ok(scene.objects);
    };
    let Some((least, most)) = scene.object_limits else {
        platform::warn(format_args!(
            "note: the scene {name} has a fixed cast, so {DASHES}objects has no effect"
        ));
        return Ok(scene.objects);
    };
    match u32::try_from(asked) {
        Ok(allowed) if (least..=most).contains(&allowed) => Ok(allowed),
        _ => bail!(Usage(format!(
            "{DASHES}objects {asked}: the scene {name} takes from {least} to {most}"
        ))),
    }
}
