//! The one implementation of [`AnySim`], and the only part of the shell that is compiled for each scene.

use std::cell::RefCell;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hecs_desk::Nests;
use hecs_desk::hecs::EntityRef;
use hecs_desk::prelude::*;
use hecs_desk_inspector::Inspector;

use super::{AnySim, Focus, Loops, Namer, PastEvent, Scene, State, Stop, name_of};
use crate::cli::Options;
use crate::console::{Prompt, read_event};
use crate::egui::{self, Ui};
use crate::paint::{Bounds, Painter};
use crate::platform;
use crate::scene::{
    Frame, Input, Loop, Marker, Model, Order, Report, Request, Screen, Setup, Shell, View, only,
};

/// How many events `--trace` writes.
const TRACED: usize = 50_000;
/// A browser's options never name a file. Asking again here keeps the code for files out of its download.
const HAS_FILES: bool = !platform::IS_BROWSER;

type EventOf<V> = <<V as View>::Model as Model>::Event;

struct SceneSim<V: View> {
    sim: Sim<EventOf<V>>,
    model: V::Model,
    view: RefCell<V>,
    orders: RefCell<Vec<Order>>,
    focus: Focus,
    /// `None` until a window shows it.
    inspector: Option<Inspector<EventOf<V>>>,
    /// The number of entities that the interval between snapshots was last fitted to.
    fitted_to: u32,
}

pub(crate) const fn scene<V: View>() -> Scene {
    Scene {
        name: V::Model::NAME,
        caption: V::Model::CAPTION,
        keys: V::KEYS,
        objects: V::Model::OBJECTS,
        object_limits: V::Model::OBJECT_LIMITS,
        seconds: V::Model::SECONDS,
        open: open::<V>,
    }
}

fn open<V: View>(options: &Options, setup: Setup) -> Result<Box<dyn AnySim>> {
    let mut sim = Sim::new();
    if platform::IS_BROWSER {
        sim.set_clock(platform::now);
    }
    let schema = Schema::new()
        .name(V::Model::NAME)
        .component::<Screen>("shell.screen")
        .not_saved::<Prompt>("shell.console");
    sim.set_schema(V::Model::components(schema));
    V::Model::install(&mut sim);
    if HAS_FILES && let Some(path) = options.replay.as_deref() {
        sim.replay(path)?;
    } else if HAS_FILES && let Some(path) = options.load.as_deref() {
        sim.load(path)?;
    } else {
        sim.spawn((Screen,));
        sim.spawn((Prompt,));
        V::Model::setup(&mut sim, setup)?;
    }
    sim.on_rewind(Shell::Rewound);
    if options.replay.is_none() && (options.record.is_some() || !options.headless) {
        sim.record();
    }
    let mut opened = Box::new(SceneSim {
        model: V::Model::attach(sim.world())?,
        sim,
        view: RefCell::new(V::default()),
        orders: RefCell::default(),
        focus: Focus {
            visualizer: V::VISUALIZER,
            tinted: true,
            selected: None,
            pointer: None,
        },
        inspector: None,
        fitted_to: 0,
    });
    if options.headless {
        // Nobody can seek, so no snapshot is needed.
        opened.sim.set_seek_budget(0);
    } else {
        opened.fit_seek_interval();
    }
    // Otherwise only an open inspector watches the run.
    if options.trace.is_some() {
        opened.sim.add(Trace::new(TRACED));
    }
    Ok(opened)
}

impl<V: View> SceneSim<V> {
    /// Has snapshots taken often enough for the time bar to follow the pointer, and rarely enough
    /// for a world of this size.
    fn fit_seek_interval(&mut self) {
        self.fitted_to = self.sim.world().len();
        let events = 16 * u64::from(self.fitted_to);
        self.sim.set_seek_interval(events.max(4_096));
    }

    fn trace(&self) -> Option<&Trace<EventOf<V>>> {
        self.sim.layer()
    }

    fn frame(&self) -> Frame<'_, V::Model> {
        let is_tinted = self.focus.visualizer && self.focus.tinted;
        Frame {
            model: &self.model,
            sim: &self.sim,
            world: self.sim.world(),
            now: self.sim.now(),
            pointer: self.focus.pointer,
            tints: self.inspector.as_ref().filter(|_| is_tinted),
            orders: &self.orders,
        }
    }
}

impl<V: View> AnySim for SceneSim<V> {
    fn world(&self) -> &World {
        self.sim.world()
    }

    fn state(&self) -> State {
        let sim = &self.sim;
        State {
            now: sim.now(),
            speed: sim.speed(),
            paused: sim.is_paused(),
            seeking: sim.seek_progress().is_some(),
            replaying: sim.is_replaying(),
            replay_is_compared: sim.replay_is_compared(),
            recorded_until: sim.recorded().map_or(sim.now(), |times| *times.end()),
            status: sim.runner().status(),
            needs_drawing: sim.runner().needs_drawing(),
            world_events: sim.scheduler().world_events(),
            fingerprint: sim.scheduler().fingerprint(),
        }
    }

    fn loops(&self) -> Loops {
        let (model, world) = (&self.model, self.sim.world());
        let mut offered = Loop::ALL.to_vec();
        offered.retain(|&to| model.switch_loop(to).is_some());
        Loops {
            running: model.running_loop(world),
            chosen: model.chosen_loop(world),
            offered,
        }
    }

    fn has_pending(&mut self) -> bool {
        let (world, scheduler) = self.sim.parts();
        scheduler.next_time(world).is_some()
    }

    fn run_until(&mut self, limit: Time) -> Result<Stop> {
        while let Some(fired) = self.sim.step_until(limit)? {
            let (kind, entity, time) = (fired.event.kind(), fired.entity, fired.time);
            if fired.event.is_system() {
                match fired.event.nested() {
                    Some(Shell::Rewound) => {
                        self.model = V::Model::attach(self.sim.world())?;
                        continue;
                    }
                    Some(shell) => return Ok(Stop::Shell(shell.clone())),
                    None => {}
                }
            }
            if let Err(error) = self.model.handle(&mut self.sim, fired) {
                let place = format!("{kind:?} failed for entity {} at {time:.3}", entity.id());
                return Ok(Stop::Failed(error.context(place)));
            }
        }
        Ok(Stop::Limit)
    }

    fn send(&mut self, request: Request) -> Result<String> {
        let (entity, event) = match request {
            Request::Spawn(count) => {
                (self.model.spawn(count)).context("this scene has nothing to spawn")?
            }
            Request::SwitchLoop(to) => {
                (self.model.switch_loop(to)).context("this scene lacks that loop")?
            }
            Request::Json(entity, event) => (entity, read_event(event)?),
            Request::Message(message) => *message
                .downcast()
                .ok()
                .context("the message is another scene's")?,
        };
        ensure!(!event.is_system(), "{:?} is a system event", event.kind());
        ensure!(
            !self.sim.is_replaying(),
            "input is off during a replay; \"Take over\" plays on from here"
        );
        let text = format!("{event:?}");
        self.sim.input(entity, event);
        Ok(text)
    }

    fn set_timer(&mut self, entity: Entity, time: Option<Time>, event: Shell) -> Result<()> {
        let mut timers = self.sim.on(entity)?.sent_by(None);
        timers.cancel_all();
        if let Some(time) = time {
            timers.set_at(time, event);
        }
        Ok(())
    }

    fn set_speed(&mut self, speed: f64) -> Result<()> {
        Ok(self.sim.set_speed(speed)?)
    }

    fn set_paused(&mut self, paused: bool) {
        match paused {
            true => self.sim.pause(),
            false => self.sim.resume(),
        }
    }

    fn single_step(&mut self) {
        self.sim.single_step();
    }

    #[cfg(test)]
    fn seek(&mut self, time: Time) {
        self.sim.pause();
        self.sim.seek(time).unwrap();
    }

    #[cfg(test)]
    fn set_seek_interval(&mut self, events: u64) {
        self.sim.set_seek_interval(events);
    }

    #[cfg(test)]
    fn set_clock(&mut self, clock: hecs_desk::realtime::ManualClock) {
        self.sim.set_clock(clock);
    }

    fn start_frames(&mut self, screen: Entity, rate: FrameRate) -> Result<()> {
        Ok(self.sim.real_time(screen, Shell::Render, rate)?)
    }

    fn end_frame(&mut self, rate: FrameRate, animating: bool) {
        // A world that has grown would otherwise be copied whole every few events for each entity.
        if self.sim.world().len().abs_diff(self.fitted_to) > self.fitted_to / 4 {
            self.fit_seek_interval();
        }
        self.sim.runner_mut().set_frame_rate(rate);
        self.sim.runner_mut().set_animating(animating);
    }

    fn finish_drawing(&mut self, waits_for_input: bool) {
        let runner = self.sim.runner_mut();
        if waits_for_input {
            // The input that ends the wait is to be drawn at once.
            runner.request_frame();
            runner.finish_drawing_and_idle();
        } else {
            runner.finish_drawing();
        }
    }

    fn save(&mut self, path: &Path) -> Result<()> {
        platform::save(&mut self.sim, path)
    }

    fn load(&mut self, path: &Path) -> Result<()> {
        // A file that was edited may load, and yet lack what the scene or the shell needs.
        let before = self.sim.snapshot()?;
        platform::load(&mut self.sim, path)?;
        let world = self.sim.world();
        let shell = only::<Screen>(world).and(only::<Prompt>(world));
        match shell.and_then(|_| V::Model::attach(world)) {
            Ok(model) => self.model = model,
            Err(error) => {
                self.sim.restore(&before)?;
                return Err(error);
            }
        }
        self.fit_seek_interval();
        Ok(())
    }

    fn save_recording(&mut self, path: &Path) -> Result<()> {
        ensure!(HAS_FILES, "a browser has no files");
        Ok(self.sim.save_recording(path)?)
    }

    fn write_trace(&self, path: &Path) -> Result<()> {
        ensure!(HAS_FILES, "a browser has no files");
        let trace = self.trace().context("nothing was traced")?;
        let label = |entity: Entity| <dyn AnySim>::label(self, entity);
        Ok(trace.write_chrome(File::create(path)?, label)?)
    }

    fn report(&self, report: &mut Report) {
        self.model.report(self.sim.world(), self.sim.now(), report);
        self.view.borrow().report(report);
    }

    fn past(&self) -> Box<dyn Iterator<Item = PastEvent> + '_> {
        let entries = self.trace().into_iter().flat_map(Trace::iter).rev();
        Box::new(entries.map(|entry| PastEvent {
            time: entry.time,
            entity: entry.entity,
            sender: entry.source.filter(|&source| source != entry.entity),
        }))
    }

    fn visited(&self, span: Span, each: &mut dyn FnMut(Entity)) -> Option<bool> {
        let (trace, mut is_whole) = (self.trace()?, true);
        for entry in trace.iter().rev() {
            if self.sim.now() - entry.time >= span {
                return Some(is_whole);
            }
            is_whole &= trace.has_visits_from(entry);
            each(entry.entity);
            trace.visits(entry).for_each(&mut *each);
        }
        Some(is_whole && trace.iter().next().is_none_or(|oldest| oldest.number == 1))
    }

    fn inspect(&mut self, context: &egui::Context) {
        let inspector = self.inspector.get_or_insert_with(|| {
            let inspector = Inspector::new(&mut self.sim);
            let named = inspector.with_labels(|entity| name_of(entity, V::label));
            match V::Model::FRAME_LOOP {
                Some(kind) => named.with_frame_loop(kind),
                None => named,
            }
        });
        inspector.set_open(self.focus.visualizer);
        inspector.select(self.focus.selected);
        inspector.show(context, &mut self.sim);
        self.focus.visualizer = inspector.is_open();
        self.focus.selected = inspector.selected();
    }

    fn chain(&self) -> &[Entity] {
        self.inspector.as_ref().map_or(&[], Inspector::chain)
    }

    fn focus(&mut self) -> &mut Focus {
        &mut self.focus
    }

    fn namer(&self) -> Namer {
        V::label
    }

    fn marker(&self, entity: EntityRef<'_>) -> Option<Marker> {
        self.view.borrow().marker(&self.frame(), entity)
    }

    fn bounds(&self) -> Bounds {
        self.view.borrow().bounds(&self.frame())
    }

    fn draw(&self, painter: &mut Painter) {
        self.view.borrow_mut().draw(&self.frame(), painter);
    }

    fn panel(&self, ui: &mut Ui) {
        self.view.borrow_mut().panel(&self.frame(), ui);
    }

    fn hud(&self, ui: &mut Ui) {
        self.view.borrow_mut().hud(&self.frame(), ui);
    }

    fn input(&self, input: Input) {
        self.view.borrow_mut().input(&self.frame(), input);
    }

    fn opening(&self) -> Option<Request> {
        let message = self.view.borrow().opening(&self.frame())?;
        Some(Request::Message(Box::new(message)))
    }

    fn is_moving(&self) -> bool {
        self.view.borrow().is_moving(&self.frame())
    }

    fn take_orders(&self) -> Vec<Order> {
        self.orders.take()
    }
}
