//! From the command line to a session: a new world, a save or a recording.

use std::path::Path;

use anyhow::{Error, Result, anyhow, bail};
use hecs_desk::hecs::World;
use hecs_desk::realtime::FrameRate;
use hecs_desk::replay::Recording;
use hecs_desk::save::{self, Schema};
use hecs_desk::trace::Trace;
use hecs_desk::{Event, Scheduler, Span, Time};

use super::{Pace, Screen, Session, Tape};
use crate::cli::{Options, Usage};
use crate::console::Console;
use crate::platform;
use crate::scene::{Loop, Message, Model, Setup, only};

/// How many events the timeline and the chains of causes reach back.
const WINDOW_TRACE: usize = 200_000;
/// How many a headless `--trace` writes.
const HEADLESS_TRACE: usize = 50_000;

type Start<E> = (Recording<E, Message<E>>, World, Scheduler<E>);

impl<M: Model> Session<M> {
    pub(crate) fn start(options: &Options) -> Result<Self> {
        let started = platform::now();
        let script = options.script()?;
        let schema = Schema::new()
            .name(M::NAME)
            .component::<Screen>("shell.screen");
        let schema = M::components(schema.not_saved::<Console>("shell.console"));
        let (mut recording, world, mut scheduler) = open::<M>(options, &schema)?;

        let now = scheduler.now();
        let end = match options.seconds {
            Some(end) if end < now => bail!(Usage(format!(
                "--seconds is {end}, but the file starts at {now}"
            ))),
            Some(end) => end,
            None if !options.headless => Time::NEVER,
            None if options.replay.is_some() => recording.end_time(&scheduler),
            None => now + Span::from_secs(M::SECONDS),
        };
        let mut trace = Trace::new(WINDOW_TRACE);
        allow_scrubbing(&mut recording, &world);
        if options.headless {
            // Nobody can seek, so no snapshot is needed.
            recording.set_budget(0);
            trace = Trace::new(options.trace.as_ref().map_or(0, |_| HEADLESS_TRACE));
        }

        let frame_rate = match options.fps {
            Some(rate) => rate,
            None if options.headless => FrameRate::fixed(60)?,
            None => FrameRate::default(),
        };

        let mut session = Self {
            model: M::attach(&world, &mut scheduler)?,
            screen: only::<Screen>(&world)?,
            console: only::<Console>(&world)?,
            tape: Tape {
                recording,
                trace,
                end,
                held: false,
                steps: 0,
                rewound: false,
            },
            pace: Pace {
                speed: 1.0,
                paused: false,
                frame_rate,
            },
            frames: 0,
            world,
            scheduler,
            schema,
            started,
        };
        session.clear_system_events()?;
        if let Some(to) = options.main_loop {
            session.choose_loop(to)?;
        }
        for (time, line) in script {
            if time < now {
                platform::warn(format_args!(
                    "note: {line:?} is not run: it is due at {time}, and the file starts at {now}"
                ));
            } else {
                session.submit(time, line)?;
            }
        }
        Ok(session)
    }

    pub(crate) fn choose_loop(&mut self, to: Loop) -> Result<()> {
        if to == self.model.running_loop(&self.world) {
            return Ok(());
        }
        let message = self.model.switch_loop(&self.world, to);
        self.send(message.ok_or_else(|| {
            Usage(format!(
                "--loop: the scene {} has no choice of loops",
                M::NAME
            ))
        })?)
    }
}

fn open<M: Model>(options: &Options, schema: &Schema<M::Event>) -> Result<Start<M::Event>> {
    let from_file = options.load.is_some() || options.replay.is_some();
    if from_file && (options.objects.is_some() || options.seed.is_some()) {
        platform::warn(
            "note: the world comes from the file, so --objects and --seed have no effect",
        );
    }
    if let Some(path) = &options.replay {
        return Recording::load(schema, path).map_err(|error| unreadable(error, path));
    }
    let (mut world, scheduler) = match &options.load {
        Some(path) => schema.load(path).map_err(|error| unreadable(error, path))?,
        None => set_up::<M>(options)?,
    };
    Ok((
        Recording::start(schema, &mut world, &scheduler)?,
        world,
        scheduler,
    ))
}

/// Only a failure of the system names the file by itself.
fn unreadable(error: save::Error, path: &Path) -> Error {
    match error {
        save::Error::Io { .. } => anyhow!("cannot read {error}"),
        _ => anyhow!("cannot read {}: {error}", path.display()),
    }
}

/// Takes snapshots often enough for the scrub bar to follow the pointer.
pub(super) fn allow_scrubbing<E: Event>(recording: &mut Recording<E, Message<E>>, world: &World) {
    recording.set_snapshot_interval((16 * u64::from(world.len())).max(4_096));
}

fn set_up<M: Model>(options: &Options) -> Result<(World, Scheduler<M::Event>)> {
    let objects = match (options.objects, M::OBJECT_LIMITS) {
        (None, _) => M::OBJECTS,
        (Some(_), None) => {
            platform::warn(format_args!(
                "note: the scene {} has a fixed cast, so --objects has no effect",
                M::NAME
            ));
            M::OBJECTS
        }
        (Some(asked), Some((least, most))) => {
            let allowed = u32::try_from(asked)
                .ok()
                .filter(|asked| (least..=most).contains(asked));
            allowed.ok_or_else(|| {
                Usage(format!(
                    "--objects {asked}: the scene {} takes from {least} to {most}",
                    M::NAME
                ))
            })?
        }
    };
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    scheduler.spawn(&mut world, (Screen,));
    scheduler.spawn(&mut world, (Console::default(),));
    M::setup(
        &mut world,
        &mut scheduler,
        Setup {
            objects,
            seed: options.seed.unwrap_or(1),
        },
    )?;
    Ok((world, scheduler))
}
