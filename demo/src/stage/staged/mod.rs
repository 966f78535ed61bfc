//! The one implementation of [`Stage`]. It passes calls on, and leaves decisions to the shell.

mod probe;

use std::any::Any;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hecs_desk::monitor::Monitor;
use hecs_desk::prelude::*;
use hecs_desk_inspector::Inspector;

use super::echo::{Echo, label, name_of};
use super::interface::{Call, Cue, Focus, Origin, Pace, Request, Scene, Stage, State};
use crate::console::{Prompt, read_event};
use crate::egui::{self, Ui};
use crate::paint::{Bounds, Painter};
use crate::platform;
use crate::scene::{
    Actions, Frame, FrameCost, Input, Loop, Model, Report, Screen, Shell, View, Wishes, only,
};
use crate::visualizer::Visualizer;

type EventOf<V> = <<V as View>::Model as Model>::Event;

struct Staged<V: View> {
    sim: Sim<EventOf<V>>,
    model: V::Model,
    view: V,
    actions: Actions<V::Model>,
    focus: Focus,
    /// `None` until a window shows it.
    inspector: Option<Inspector<EventOf<V>>>,
}

pub(crate) const fn scene<V: View>() -> Scene {
    Scene {
        name: V::Model::NAME,
        caption: V::Model::CAPTION,
        keys: V::KEYS,
        opens_visualizer: V::VISUALIZER,
        objects: V::Model::OBJECTS,
        object_limits: V::Model::OBJECT_LIMITS,
        seconds: V::Model::SECONDS,
        open: open::<V>,
    }
}

fn open<V: View>(origin: Origin<'_>) -> Result<Box<dyn Stage>> {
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
    match origin {
        Origin::New(setup) => {
            sim.spawn((Screen,));
            sim.spawn((Prompt,));
            V::Model::setup(&mut sim, setup)?;
        }
        Origin::Save(path) => sim.load(path)?,
        Origin::Recording(path) => sim.replay(path)?,
    }
    sim.on_rewind(Shell::Rewound);
    Ok(Box::new(Staged {
        model: V::Model::attach(sim.world())?,
        sim,
        view: V::default(),
        actions: Actions::new(),
        focus: Focus::default(),
        inspector: None,
    }))
}

/// Lends a view its frame. It takes fields, so that the view can be borrowed beside them.
fn with_frame<M: Model, R>(
    sim: &Sim<M::Event>,
    model: &M,
    inspector: Option<&Inspector<M::Event>>,
    focus: Focus,
    act: impl FnOnce(&Frame<'_, M>) -> R,
) -> R {
    let (now, monitor) = (sim.now(), sim.monitor());
    let tint = |entity: Entity| inspector.filter(|_| focus.tinted)?.tint(sim, entity);
    let last = monitor.and_then(|monitor| monitor.frames().next_back());
    let last = last.copied().unwrap_or_default();
    let is_held = sim.is_paused() || sim.seek_progress().is_some();
    act(&Frame {
        model,
        world: sim.world(),
        now,
        speed: if is_held { 0.0 } else { sim.speed() },
        replaying: sim.is_replaying(),
        selected: focus.selected,
        pointer: focus.pointer,
        cost: FrameCost {
            simulate: last.simulate,
            draw: last.draw,
            free: last.free,
        },
        tint: &tint,
    })
}

impl<V: View> Staged<V> {
    fn with_view<R>(
        &mut self,
        act: impl FnOnce(&mut V, &Frame<'_, V::Model>, &mut Actions<V::Model>) -> R,
    ) -> R {
        with_frame(
            &self.sim,
            &self.model,
            self.inspector.as_ref(),
            self.focus,
            |frame| act(&mut self.view, frame, &mut self.actions),
        )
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
                return self
                    .sim
                    .restore(&before)
                    .map_err(Into::into)
                    .and(Err(error));
            }
        }
        Ok(())
    }
}

impl<V: View> Stage for Staged<V> {
    fn run_until(&mut self, limit: Time) -> Result<Cue> {
        while let Some(fired) = self.sim.step_until(limit)? {
            let (kind, entity, time) = (fired.event.kind(), fired.entity, fired.time);
            if fired.event.is_system() {
                let is_kind = |shell: &Shell| kind == shell.kind().into();
                match Shell::ALL.into_iter().find(is_kind) {
                    Some(Shell::Rewound) => {
                        self.model = V::Model::attach(self.sim.world())?;
                        continue;
                    }
                    Some(shell) => return Ok(Cue::Shell(shell)),
                    None => {}
                }
            }
            if let Err(error) = self.model.handle(&mut self.sim, fired) {
                let place = format!("{kind:?} failed for entity {} at {time}", entity.id());
                return Ok(Cue::Failed(error.context(place)));
            }
        }
        Ok(Cue::Limit)
    }

    fn call(&mut self, call: Call<'_>) -> Result<()> {
        let sim = &mut self.sim;
        match call {
            Call::Pause => sim.pause(),
            Call::Resume => sim.resume(),
            Call::SingleStep => {
                sim.single_step();
                if sim.layer::<Echo>().is_none() {
                    sim.add(Echo::new(V::name));
                }
                sim.layer_mut().into_iter().for_each(Echo::expect_step);
            }
            Call::SetSpeed(speed) => sim.set_speed(speed)?,
            Call::Record => sim.record(),
            Call::SetSeekInterval(events) => sim.set_seek_interval(events),
            Call::SetSeekBudget(bytes) => sim.set_seek_budget(bytes),
            #[cfg(test)]
            Call::Seek(time) => sim.seek(time)?,
            #[cfg(test)]
            Call::GoLive => sim.go_live(),
            Call::Save(path) => platform::save(sim, path)?,
            Call::Load(path) => self.load(path)?,
            Call::SaveRecording(path) => sim.save_recording(path)?,
            Call::Trace(events) => sim.add(Trace::new(events)),
            Call::WriteTrace(file) => {
                let trace = sim.layer::<Trace<_>>().context("nothing was traced")?;
                trace.write_chrome(file, |entity| label(sim.world(), entity, V::name))?;
            }
            // It has room for the entities of the largest scene.
            Call::Monitor => sim.set_monitor(Monitor::with_limits(600, 1 << 22)),
            Call::RealTime(screen, rate) => sim.real_time(screen, Shell::Render, rate)?,
            Call::SetFrames { rate, animating } => {
                sim.runner_mut().set_frame_rate(rate);
                sim.runner_mut().set_animating(animating);
            }
            Call::FinishDrawing => sim.runner_mut().finish_drawing(),
            Call::Idle => {
                // The input that ends the wait is to be drawn at once.
                sim.runner_mut().request_frame();
                sim.runner_mut().finish_drawing_and_idle();
            }
            Call::SetTimer(entity, time, event) => {
                sim.on(entity)?.sent_by(None).set_at(time, event);
            }
            Call::CancelAll(entity) => _ = sim.cancel_all(entity)?,
        }
        Ok(())
    }

    fn send(&mut self, request: Request) -> Result<String> {
        let (model, world, name) = (&self.model, self.sim.world(), V::Model::NAME);
        let (entity, event) = match request {
            Request::Spawn(count) => (model.spawn(world, count))
                .with_context(|| format!("the scene {name} has nothing to spawn"))?,
            Request::SwitchLoop(to) => {
                model.switch_loop(world, to).with_context(|| {
                    match self.state().loops.is_empty() {
                        true => format!("the scene {name} has no choice of loops"),
                        false => format!("the scene {name} does not have that loop"),
                    }
                })?
            }
            Request::Json(entity, event) => (entity, read_event(event)?),
            Request::Message(message) => {
                *(message.downcast().ok()).context("the message is another scene's")?
            }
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

    fn state(&self) -> State {
        let (sim, world) = (&self.sim, self.sim.world());
        State {
            pace: Pace {
                speed: sim.speed(),
                paused: sim.is_paused(),
            },
            status: sim.runner().status(),
            needs_drawing: sim.runner().needs_drawing(),
            main_loop: self.model.running_loop(world),
            chosen_loop: self.model.chosen_loop(world),
            loops: (Loop::ALL.into_iter())
                .filter(|&to| self.model.switch_loop(world, to).is_some())
                .collect(),
            recorded: sim.recorded().unwrap_or(sim.now()..=sim.now()),
            replaying: sim.is_replaying(),
            replay_is_compared: sim.replay_is_compared(),
            seek_progress: sim.seek_progress(),
            world_events: sim.scheduler().world_events(),
            fingerprint: sim.scheduler().fingerprint(),
        }
    }

    fn has_pending(&mut self) -> bool {
        let (world, scheduler) = self.sim.parts();
        scheduler.next_time(world).is_some()
    }

    fn take_stepped(&mut self) -> Vec<String> {
        self.sim.layer_mut().map(Echo::take).unwrap_or_default()
    }

    fn report(&self) -> Report {
        let mut report = Report::new();
        (self.model).report(self.sim.world(), self.sim.now(), &mut report);
        self.view.report(&mut report);
        report
    }

    fn inspect(&mut self, context: &egui::Context, visualizer: &mut Visualizer) {
        let inspector = self.inspector.get_or_insert_with(|| {
            let inspector = Inspector::new(&mut self.sim);
            let named = inspector.with_names(|entity| name_of(entity, V::name));
            match V::Model::FRAME_LOOP {
                Some(kind) => named.with_frame_loop(kind),
                None => named,
            }
        });
        inspector.set_open(visualizer.open);
        inspector.select(visualizer.selected);
        inspector.show(context, &mut self.sim);
        (visualizer.open, visualizer.selected) = (inspector.is_open(), inspector.selected());
    }

    fn set_focus(&mut self, focus: Focus) {
        self.focus = focus;
    }

    fn bounds(&mut self) -> Bounds {
        self.with_view(|view, frame, _| view.bounds(frame))
    }

    fn draw(&mut self, painter: &mut Painter) {
        self.with_view(|view, frame, _| view.draw(frame, painter));
    }

    fn panel(&mut self, ui: &mut Ui) {
        self.with_view(|view, frame, actions| view.panel(frame, ui, actions));
    }

    fn hud(&mut self, ui: &mut Ui) {
        self.with_view(|view, frame, actions| view.hud(frame, ui, actions));
    }

    fn input(&mut self, input: Input) {
        self.with_view(|view, frame, actions| view.input(frame, input, actions));
    }

    fn opening(&mut self) -> Option<Box<dyn Any>> {
        Some(Box::new(
            self.with_view(|view, frame, _| view.opening(frame))?,
        ))
    }

    fn is_moving(&mut self) -> bool {
        self.with_view(|view, frame, _| view.is_moving(frame))
    }

    fn take_wishes(&mut self) -> Wishes {
        std::mem::take(&mut self.actions.wishes)
    }
}
