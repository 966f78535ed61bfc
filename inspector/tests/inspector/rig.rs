//! A small game, and a screen to show its inspector on.

use egui::{Context, Event as Input, PointerButton, Pos2, RawInput, Rect, Shape, Vec2, vec2};
use hecs_desk::hecs::EntityRef;
use hecs_desk::prelude::*;
use hecs_desk_inspector::Inspector;
use serde::{Deserialize, Serialize};

pub(crate) const DESKTOP: Vec2 = vec2(1280.0, 800.0);
pub(crate) const FRAME: Span = Span::hz(60);

#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub(crate) enum Game {
    Tick,
    /// Sends the target a `Hit`.
    Shoot(Entity),
    Hit {
        damage: u32,
    },
    /// Spawns an egg, which lives for a second.
    Lay,
    Expire,
    Beat,
    Sweep,
    Take,
    Hungry,
    Fed,
    Say(String),
    Got(Result<(), Missed>),
    #[event(nested)]
    Script(ScriptEvent),
    #[event(nested)]
    Flow(FlowEvent),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Name(pub(crate) String);

pub(crate) fn spawn(sim: &mut Sim<Game>, name: &str) -> Entity {
    sim.spawn((Name(name.to_owned()),)).entity()
}

/// An entity with an event so many times a second.
pub(crate) fn ticking(sim: &mut Sim<Game>, name: &str, rate: u32, event: Game) -> Entity {
    let (entity, period) = (spawn(sim, name), Span::hz(rate));
    let mut timers = sim.on(entity).unwrap();
    timers.set_every(period, period, event).unwrap();
    entity
}

/// An orc 0 that ticks 10 times a second, and an archer 1 that shoots it once a second. It records.
pub(crate) fn skirmish() -> (Sim<Game>, Entity, Entity) {
    let mut sim = Sim::new();
    let orc = ticking(&mut sim, "orc", 10, Game::Tick);
    let archer = ticking(&mut sim, "archer", 1, Game::Shoot(orc));
    sim.set_schema(Schema::new().component::<Name>("name"));
    sim.record();
    (sim, orc, archer)
}

pub(crate) fn play(sim: &mut Sim<Game>, limit: Time) {
    while let Some(fired) = sim.step_until(limit).unwrap() {
        match fired.event {
            Game::Shoot(target) => _ = sim.send(target, Game::Hit { damage: 7 }),
            Game::Lay => {
                let egg = (Name("egg".to_owned()),);
                sim.spawn(egg).set_after(Span::from_secs(1), Game::Expire);
            }
            Game::Expire => sim.despawn(fired.entity).unwrap(),
            Game::Beat => {
                let mut cohort = sim.cohort(fired.entity).unwrap();
                cohort.visit::<()>(|_, ()| Span::hz(5)).unwrap();
            }
            _ => {}
        }
    }
}

pub(crate) fn name_of(entity: EntityRef<'_>) -> String {
    let name = entity.get::<&Name>();
    name.map_or("thing".to_owned(), |name| name.0.clone())
}

pub(crate) struct Screen {
    pub(crate) sim: Sim<Game>,
    pub(crate) inspector: Inspector<Game>,
    pub(crate) egui: Context,
    pub(crate) size: Vec2,
    /// Those of the last frame, each with the part of it that is not clipped.
    pub(crate) texts: Vec<(String, Rect)>,
    /// The centres of the timeline's ticks.
    pub(crate) ticks: Vec<Pos2>,
}

impl Screen {
    pub(crate) fn new(mut sim: Sim<Game>, size: Vec2) -> Self {
        let inspector = Inspector::new(&mut sim).with_names(name_of);
        Self::with(sim, inspector, size)
    }

    pub(crate) fn with(sim: Sim<Game>, inspector: Inspector<Game>, size: Vec2) -> Self {
        let mut screen = Self {
            sim,
            inspector,
            egui: Context::default(),
            size,
            texts: Vec::new(),
            ticks: Vec::new(),
        };
        screen.settle();
        screen
    }

    /// One frame, in which no event fires.
    pub(crate) fn draw(&mut self, events: Vec<Input>) {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, self.size)),
            events,
            ..RawInput::default()
        };
        let output = (self.egui).run(input, |egui| self.inspector.show(egui, &mut self.sim));
        (self.texts, self.ticks) = Default::default();
        for clipped in output.shapes {
            match clipped.shape {
                Shape::Text(text) if !text.galley.is_empty() => {
                    // A label that goes on with a wrapped line starts with empty space.
                    let left = text.galley.rows[0].rect.left();
                    let area = text
                        .galley
                        .rect
                        .with_min_x(left)
                        .translate(text.pos.to_vec2());
                    let area = area.intersect(clipped.clip_rect);
                    if area.is_positive() {
                        self.texts.push((text.galley.text().to_owned(), area));
                    }
                }
                Shape::Mesh(mesh) => {
                    let corners = mesh.vertices.chunks(4);
                    (self.ticks).extend(corners.map(|it| it[0].pos.lerp(it[3].pos, 0.5)));
                }
                _ => {}
            }
        }
    }

    /// Finishes any seek or single step, and draws until the lists are up to date.
    pub(crate) fn settle(&mut self) {
        if self.sim.is_paused() {
            play(&mut self.sim, Time::NEVER);
        }
        (0..33).for_each(|_| self.draw(Vec::new()));
    }

    /// Runs and draws up to a time, or to a pause.
    pub(crate) fn run_to(&mut self, millis: u64) {
        let end = Time::from_millis(millis);
        while self.sim.now() < end && !self.sim.is_paused() {
            let limit = end.min(self.sim.now() + FRAME * 6);
            play(&mut self.sim, limit);
            self.draw(Vec::new());
        }
        self.settle();
    }

    pub(crate) fn seek(&mut self, millis: u64) {
        self.sim.pause();
        self.sim.seek(Time::from_millis(millis)).unwrap();
        self.settle();
    }

    pub(crate) fn has(&self, part: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.contains(part))
    }

    /// Where this very text is, or else the first that contains it.
    #[track_caller]
    pub(crate) fn find(&self, part: &str) -> Rect {
        let exact = self.texts.iter().find(|(text, _)| text == part);
        let found = exact.or(self.texts.iter().find(|(text, _)| text.contains(part)));
        let all: Vec<_> = self.texts.iter().map(|(text, _)| text).collect();
        found.unwrap_or_else(|| panic!("no {part:?} in {all:#?}")).1
    }

    /// The texts at the height of this one and to its right.
    pub(crate) fn row(&self, first: &str) -> Vec<&str> {
        let first = self.find(first);
        let is_beside = |area: Rect| {
            area.left() >= first.right() && (area.center().y - first.center().y).abs() < 3.0
        };
        let mut row: Vec<_> = self.texts.iter().filter(|it| is_beside(it.1)).collect();
        row.sort_by(|a, b| a.1.left().total_cmp(&b.1.left()));
        row.into_iter().map(|(text, _)| text.as_str()).collect()
    }

    /// The ticks in the row of this name, from left to right.
    pub(crate) fn ticks_of(&self, name: &str) -> Vec<Pos2> {
        let row = self.find(name).y_range();
        let own = self.ticks.iter().filter(|tick| row.contains(tick.y));
        own.copied().collect()
    }

    /// As a finger does it: it hovers neither before nor after, and is gone within one frame.
    pub(crate) fn tap_at(&mut self, at: Pos2) {
        self.draw(vec![
            button(at, true),
            button(at, false),
            Input::PointerGone,
        ]);
        self.settle();
    }

    #[track_caller]
    pub(crate) fn tap(&mut self, text: &str) {
        self.tap_at(self.find(text).center());
    }

    pub(crate) fn search(&mut self, text: &str) {
        self.tap("name or id");
        self.draw(vec![Input::Text(text.to_owned())]);
        self.settle();
    }
}

pub(crate) fn button(pos: Pos2, pressed: bool) -> Input {
    Input::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Default::default(),
    }
}
