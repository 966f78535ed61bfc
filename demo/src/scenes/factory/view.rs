use hecs_desk::hecs::{Entity, EntityRef};

use super::art::{PITCH, Pen, SIGNS, SIZE, middle, post};
use super::model::{Factory, FactoryEvent as Event, PACKING_LIMITS};
use super::parts::Building::{Assembler, Chest, Inserter, Mine};
use super::parts::*;
use crate::egui::{Key, PointerButton, Ui};
use crate::paint::{Bounds, Painter, Point, palette};
use crate::scene::{Frame, Input, Marker, View, slider};
use crate::theme::{count, note, section, title};

const TOOLS: [Building; 4] = [Mine, Inserter, Assembler, Chest];
const TOOL_KEYS: [Key; 4] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4];

/// The picture of `Factory`.
#[derive(Debug, Default)]
pub struct FactoryView {
    /// An index of `TOOLS`.
    tool: usize,
    /// The machines in each state, in the districts that were last drawn.
    counts: [u32; 3],
}

/// The district under a point, and the tile if there is one.
fn under(frame: &Frame<'_, Factory>, [x, y]: Point) -> Option<(Entity, District, Option<Tile>)> {
    let across = f64::from(frame.model.across);
    let place = [x / SIZE[0], -y / SIZE[1]].map(f64::floor);
    let is_inside = place.iter().all(|it| (0.0..across).contains(it));
    let number = is_inside.then_some((place[1] * across + place[0]) as usize)?;
    let entity = *frame.model.districts.get(number)?;
    let district = *frame.get::<District>(entity)?;
    let first = middle(frame.model, district.number, 0.0, 0.0);
    let [line, column] = [(first[1] - y) / PITCH, x - first[0]].map(f64::round);
    let is_tile = (0.0..LINES as f64).contains(&line) && (0.0..TILES as f64).contains(&column);
    let (line, column) = (line as u8, column as u8);
    Some((entity, district, is_tile.then_some(Tile { line, column })))
}

impl View for FactoryView {
    type Model = Factory;

    const KEYS: &'static [(&'static str, &'static str)] =
        &[("1 2 3 4", "building"), ("P", "power"), ("F", "freeze")];
    const VISUALIZER: bool = false;

    fn bounds(&self, frame: &Frame<'_, Factory>) -> Bounds {
        let shown = f64::from(frame.model.across.min(2));
        Bounds::new([0.0, -shown * SIZE[1]], [shown * SIZE[0], 0.0])
    }

    fn draw(&mut self, frame: &Frame<'_, Factory>, painter: &mut Painter) {
        let (Bounds { min, max }, across) = (painter.visible(), frame.model.across as usize);
        let seen = |from: f64, to: f64| from as usize..across.min(to.ceil() as usize);
        let counts = [0; 3];
        let mut pen = Pen {
            frame,
            painter,
            counts,
        };
        for row in seen(-max[1] / SIZE[1], -min[1] / SIZE[1]) {
            for column in seen(min[0] / SIZE[0], max[0] / SIZE[0]) {
                let district = frame.model.districts.get(row * across + column);
                district.and_then(|&it| pen.district(it));
            }
        }
        self.counts = pen.counts;
        if let Some((_, it, Some(tile))) = frame.pointer.and_then(|at| under(frame, at)) {
            let at = middle(frame.model, it.number, tile.line.into(), tile.column.into());
            painter.outline(Bounds::around(at, [1.0; 2]), 1.0, palette::MUTED);
        }
    }

    fn marker(&self, frame: &Frame<'_, Factory>, entity: EntityRef<'_>) -> Option<Marker> {
        let at = match entity.get::<&Site>().map(|it| *it) {
            Some(Site(number, it)) => middle(frame.model, number, it.line.into(), it.column.into()),
            None => post(frame, entity)?.0,
        };
        Some(Marker::fixed(at, 0.45))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match entity.get::<&Machine>() {
            Some(machine) => ["mine", "inserter", "assembler", "chest"][machine.building as usize],
            None if entity.has::<Site>() => "chest",
            None if entity.has::<Store>() => "hopper",
            None if entity.has::<Worker>() => "worker",
            None if entity.has::<District>() => "district",
            None if entity.has::<Office>() => "office",
            None => "grid",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Factory>, ui: &mut Ui) {
        let Some(office) = frame.get::<Office>(frame.model.office) else {
            return;
        };
        ui.label(title(format!("{} goods made", count(office.made))).color(palette::PURPLE));
        ui.label(note("Ore becomes plates, and plates become goods."));
        section(ui, "Machines in view");
        let states = [
            "working",
            "asleep: starved of goods",
            "asleep: blocked, with no room",
        ];
        for ((state, sign), number) in states.into_iter().zip(SIGNS).zip(self.counts) {
            ui.colored_label(sign, format!("{} {state}", count(number)));
        }

        section(ui, "Workers");
        ui.label(note("They empty the last chests, and stop when hungry."));
        let chosen = slider(ui, office.packing, PACKING_LIMITS, |it| {
            it.logarithmic(true).text("s for a chest")
        });
        if let Some(packing) = chosen {
            frame.send(frame.model.office, Event::Packing(packing));
        }

        section(ui, "Build");
        ui.horizontal(|ui| {
            for (index, building) in TOOLS.into_iter().enumerate() {
                ui.selectable_value(&mut self.tool, index, format!("{building:?}"));
            }
        });
        ui.label(note("Click an empty tile to build. Right-click to remove."));
        section(ui, "The district under the pointer");
        ui.label(note("P cuts its power, or restores it."));
        ui.label(note("F freezes it, or lets it catch up."));
    }

    fn input(&mut self, frame: &Frame<'_, Factory>, input: Input) {
        let tool = TOOL_KEYS.iter().position(|&it| input == Input::Pressed(it));
        self.tool = tool.unwrap_or(self.tool);
        let (button, at) = match input {
            Input::Click(button, at) => (Some(button), Some(at)),
            _ => (None, frame.pointer),
        };
        let Some((entity, district, tile)) = at.and_then(|at| under(frame, at)) else {
            return;
        };
        let event = match (input, button.zip(tile)) {
            (Input::Pressed(Key::P), _) => Event::Cut(!district.cut),
            (Input::Pressed(Key::F), _) => Event::Freeze(!district.frozen),
            (_, Some((PointerButton::Primary, tile))) => Event::Place(tile, TOOLS[self.tool]),
            (_, Some((PointerButton::Secondary, tile))) => Event::Remove(tile),
            _ => return,
        };
        frame.send(entity, event);
    }
}
