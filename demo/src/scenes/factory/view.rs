use hecs_desk::hecs::{Entity, EntityRef};

use super::art::{DETAIL, PITCH, Pen, SIGNS, SIZE, districts_in, ground, middle, post};
use super::census::Census;
use super::model::{Factory, FactoryEvent as Event, PACKING_LIMITS};
use super::parts::Building::{Assembler, Chest, Inserter, Mine};
use super::parts::*;
use super::status;
use crate::egui::{Key, PointerButton, RichText, Sense, TopBottomPanel, Ui, Vec2};
use crate::paint::{Bounds, Painter, Point, palette};
use crate::scene::{Frame, Input, Marker, View, slider};
use crate::theme::{self, count, note, section, title};

/// `None` removes.
const TOOLS: [Option<Building>; 5] = [
    Some(Mine),
    Some(Inserter),
    Some(Assembler),
    Some(Chest),
    None,
];
const TOOL_KEYS: [Key; 5] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];

/// The picture of `Factory`.
#[derive(Debug, Default)]
pub struct FactoryView {
    /// An index of `TOOLS`.
    tool: usize,
    /// The number of the district last clicked, and of that last pointed at.
    clicked: Option<u32>,
    pointed: u32,
    /// The tile last clicked.
    site: Option<Site>,
    /// The size of the world's part of the window, and what it showed in the last frame.
    area: Option<Vec2>,
    visible: Option<Bounds>,
    census: Census,
}

impl FactoryView {
    /// The district that P and F act on. Once one has been clicked, the pointer may cross others on
    /// its way to the buttons.
    fn chosen(&self) -> u32 {
        self.clicked.unwrap_or(self.pointed)
    }

    /// The height of the bar of tools. It does not follow the text, or the picture would move.
    fn bar(&self) -> f32 {
        if self.area.is_some_and(|it| it.x < 760.0) {
            80.0
        } else {
            54.0
        }
    }

    fn click(&mut self, frame: &Frame<'_, Factory>, at: Point, input: Input) -> Option<()> {
        let (entity, district, tile) = under(frame, at)?;
        self.clicked = Some(district.number);
        self.site = tile.map(|it| Site(district.number, it));
        let tile = tile?;
        let line = frame.get::<Floor>(entity)?.lines[usize::from(tile.line)];
        let event = match (input, TOOLS[self.tool], line[usize::from(tile.column)]) {
            // A finger has no Shift, so the tool for removal acts on a selection too.
            (Input::Click(PointerButton::Secondary, _), _, Some(_))
            | (Input::Click(PointerButton::Primary, _) | Input::Selected(_), None, Some(_)) => {
                Event::Remove(tile)
            }
            (Input::Click(PointerButton::Primary, _), Some(it), None) => Event::Place(tile, it),
            _ => return None,
        };
        frame.send(entity, event);
        Some(())
    }

    fn press(&mut self, frame: &Frame<'_, Factory>, key: Key) -> Option<()> {
        self.tool = TOOL_KEYS
            .iter()
            .position(|&it| it == key)
            .unwrap_or(self.tool);
        let entity = *frame.model.districts.get(self.chosen() as usize)?;
        let district = frame.get::<District>(entity)?;
        match key {
            Key::P => frame.send(entity, Event::Cut(!district.cut)),
            Key::F => frame.send(entity, Event::Freeze(!district.frozen)),
            _ => {}
        }
        Some(())
    }

    /// The building under the pointer, or else the one last clicked.
    fn words(&self, frame: &Frame<'_, Factory>) -> RichText {
        let pointed = frame.pointer.and_then(|at| under(frame, at));
        let pointed = pointed.and_then(|(_, district, tile)| Some(Site(district.number, tile?)));
        let mut sites = pointed.into_iter().chain(self.site);
        match sites.find_map(|it| status::describe(frame, it)) {
            Some((words, true)) => RichText::new(words).color(palette::ORANGE),
            Some((words, false)) => RichText::new(words).color(palette::TEXT),
            None => RichText::new(format!(
                "Click a tile to use the tool. P and F act on {}; click another district to choose it.",
                District::name(self.chosen())
            ))
            .color(palette::MUTED),
        }
    }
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
        &[("1 2 3 4 5", "tool"), ("P", "power"), ("F", "freeze")];
    const VISUALIZER: bool = false;

    /// Up to two districts each way, as far as their machines can be made out.
    fn bounds(&self, frame: &Frame<'_, Factory>) -> Bounds {
        let area = self.area.unwrap_or(Vec2::new(960.0, 680.0));
        let room = [area.x, area.y - self.bar()].map(|it| f64::from(it - 24.0).max(1.0));
        let most = f64::from(frame.model.across.min(2));
        let [width, height] = [0, 1].map(|axis| {
            SIZE[axis]
                * (room[axis] / SIZE[axis] / (1.2 * DETAIL))
                    .floor()
                    .clamp(1.0, most)
        });
        let scale = (room[0] / width).min(room[1] / height);
        Bounds::new([0.0, -height - f64::from(self.bar()) / scale], [width, 0.0])
    }

    fn draw(&mut self, frame: &Frame<'_, Factory>, painter: &mut Painter) {
        let (mut visible, mut pen) = (painter.visible(), Pen { frame, painter });
        districts_in(frame.model, visible).for_each(|it| _ = pen.district(it));
        visible.min[1] += f64::from(self.bar()) / painter.scale();
        self.visible = Some(visible);

        let pointed = frame.pointer.and_then(|at| under(frame, at));
        self.pointed = pointed.map_or(self.pointed, |it| it.1.number);
        painter.outline(ground(frame.model, self.chosen()), 1.0, palette::BLUE);
        let pointed = pointed.and_then(|(_, district, tile)| Some(Site(district.number, tile?)));
        for (site, colour) in [(pointed, palette::MUTED), (self.site, palette::TEXT)] {
            if let Some(Site(number, tile)) = site {
                let at = middle(frame.model, number, tile.line.into(), tile.column.into());
                painter.outline(Bounds::around(at, [1.0; 2]), 1.0, colour);
            }
        }
    }

    fn marker(&self, frame: &Frame<'_, Factory>, entity: EntityRef<'_>) -> Option<Marker> {
        let heading = |number: u32, column: f64| middle(frame.model, number, -0.9, column);
        let district = entity.get::<&District>().map(|it| heading(it.number, 4.0));
        let grid = entity.get::<&Grid>().map(|it| heading(it.0, 6.0));
        let at = match entity.get::<&Site>().map(|it| *it) {
            Some(Site(number, it)) => middle(frame.model, number, it.line.into(), it.column.into()),
            None => district.or(grid).or_else(|| Some(post(frame, entity)?.0))?,
        };
        Some(Marker::fixed(at, 0.45))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match entity.get::<&Machine>() {
            Some(machine) => ["mine", "inserter", "assembler", "chest"][machine.building as usize],
            None if entity.has::<Site>() => "chest",
            None if entity.has::<Store>() => "hopper",
            None if entity.has::<Worker>() => "worker",
            None => "office",
        }
    }

    fn label(entity: EntityRef<'_>) -> String {
        match (entity.get::<&District>(), entity.get::<&Grid>()) {
            (Some(district), _) => District::name(district.number),
            (_, Some(grid)) => format!("the grid of {}", District::name(grid.0)),
            _ => format!("{} {}", Self::name(entity), entity.entity().id()),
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
            "stopped: no power, or frozen",
        ];
        if self
            .visible
            .is_none_or(|it| !self.census.advance(frame, it))
        {
            ui.ctx().request_repaint();
        }
        let signs = SIGNS.into_iter().chain([palette::MUTED]);
        for ((state, sign), number) in states.into_iter().zip(signs).zip(self.census.counts) {
            ui.colored_label(sign, format!("{} {state}", count(number)));
        }

        section(ui, "Workers");
        ui.label(note("They empty the last chests, and stop when hungry."));
        let chosen = slider(ui, office.packing, PACKING_LIMITS, |it| {
            it.text("s for a chest")
        });
        if let Some(packing) = chosen {
            frame.send(frame.model.office, Event::Packing(packing));
        }

        section(ui, "Build");
        ui.label(note("Goods move from left to right. An orange cross marks the side on which a machine is cut off."));
        ui.label(note("A right click removes, with any tool."));
        section(ui, &District::name(self.chosen()));
        ui.label(note("P cuts its power, or restores it."));
        ui.label(note("F freezes it, or lets it catch up."));
    }

    fn hud(&mut self, frame: &Frame<'_, Factory>, ui: &mut Ui) {
        self.area = Some(ui.max_rect().size());
        let bar = TopBottomPanel::bottom("tools").frame(theme::panel());
        bar.exact_height(self.bar()).show_inside(ui, |ui| {
            // A click that misses a button must not build on the tile behind the bar.
            ui.interact(ui.clip_rect(), ui.id().with("bar"), Sense::click());
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                for (index, tool) in TOOLS.into_iter().enumerate() {
                    let name = tool.map_or("Remove".to_owned(), |it| format!("{it:?}"));
                    ui.selectable_value(&mut self.tool, index, name);
                }
            });
            ui.label(self.words(frame).size(12.5));
        });
    }

    fn input(&mut self, frame: &Frame<'_, Factory>, input: Input) {
        match input {
            Input::Click(_, at) | Input::Selected(at) => self.click(frame, at, input),
            Input::Pressed(key) => self.press(frame, key),
            Input::Released(_) => None,
        };
    }
}
