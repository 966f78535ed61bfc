//! The inspector's panel: the bar, the timeline, and the tabs beside it.

mod bar;
mod busiest;
mod causes;
mod frames;
mod kinds;
mod levels;
mod log;
mod scripts;
mod selection;
mod sleep;
mod sleepers;
mod stores;
mod time_bar;

use egui::{
    Align, Button, Context, CursorIcon, Frame, Label, Layout, Margin, Rect, RichText, ScrollArea,
    Sense, TextEdit, TopBottomPanel, Ui, UiBuilder, vec2,
};
use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use self::bar::Bar;
use self::busiest::Busiest;
use self::causes::Causes;
use self::frames::Frames;
use self::kinds::Kinds;
use self::log::Log;
use self::selection::Selection;
use self::sleepers::Sleepers;
use crate::filter::{Filter, Stops};
use crate::look;
use crate::source::{Choice, Mark, Rewind, Source};
use crate::timeline::Timeline;
use crate::waits::Waits;
use crate::why::Why;

const TABS_WIDTH: f32 = 320.0;
/// The strip at the top, by which the panel is resized.
const GRIP: i8 = 6;

/// What the user asks of the `Sim`.
pub(crate) enum Command {
    Pause,
    Resume,
    Step,
    GoLive,
    SetSpeed(f64),
    Seek(Time),
    SetStops(Stops),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    /// A tab only on a narrow screen.
    #[default]
    Timeline,
    Selection,
    Kinds,
    Busiest,
    Sleepers,
    Events,
    Frame,
}

const TABS: [(Tab, &str); 7] = [
    (Tab::Timeline, "Timeline"),
    (Tab::Selection, "Selection"),
    (Tab::Kinds, "Kinds"),
    (Tab::Busiest, "Busiest"),
    (Tab::Sleepers, "Sleepers"),
    (Tab::Events, "Events"),
    (Tab::Frame, "Frame"),
];

#[derive(Default)]
pub(crate) struct Panels {
    pub(crate) open: bool,
    /// Steps a second of the game's frame loop, as of the last frame.
    pub(crate) loop_rate: Option<f64>,
    /// Why the last command failed.
    pub(crate) failure: Option<String>,
    /// Of the screen's height, once the user has dragged the edge.
    share: Option<f32>,
    tab: Tab,
    filter: Filter,
    stops: Stops,
    /// The event that a stop has paused at.
    hit: Option<Mark>,
    selection: Option<Selection>,
    causes: Option<Causes>,
    bar: Bar,
    timeline: Timeline,
    kinds: Kinds,
    busiest: Busiest,
    sleepers: Sleepers,
    waits: Waits,
    log: Log,
    frames: Frames,
}

impl Panels {
    pub(crate) fn opened() -> Self {
        Self {
            open: true,
            ..Self::default()
        }
    }

    pub(crate) fn selected(&self) -> Option<Entity> {
        self.selection.as_ref().map(|selection| selection.entity)
    }

    pub(crate) fn chain(&self) -> &[Entity] {
        self.selection.as_ref().map_or(&[], |it| &it.chain)
    }

    /// Does nothing if it is selected already, so that a game may call it in every frame.
    pub(crate) fn select(&mut self, entity: Option<Entity>) {
        if entity != self.selected() {
            (self.selection, self.causes) = (entity.map(Selection::new), None);
            match (entity, self.tab) {
                (Some(_), _) => self.tab = Tab::Selection,
                (None, Tab::Selection) => self.tab = Tab::Timeline,
                (None, _) => {}
            }
        }
    }

    /// Forgets all that the rewind has undone.
    pub(crate) fn follow_rewind(&mut self, source: &dyn Source, rewind: &Rewind) {
        // The trace starts afresh if the world is not an earlier state of the same game.
        let is_same_game = (source.oldest()).is_some_and(|(first, _)| first <= rewind.kept);
        let kept = if is_same_game { rewind.kept } else { 0 };
        self.causes.take_if(|causes| !causes.has_fired_by(kept));
        self.hit = None;
        self.timeline.forget_after(kept);
        self.kinds.count_from(rewind);
        (self.busiest, self.log, self.sleepers, self.waits) = Default::default();
    }

    pub(crate) fn follow_hit(&mut self, source: &dyn Source, mark: Mark) {
        self.select(Some(mark.entity));
        self.choose(source, Choice::Event(mark.clone()));
        self.hit = Some(mark);
    }

    pub(crate) fn show(&mut self, egui: &Context, source: &dyn Source) -> Vec<Command> {
        let (mut commands, stops) = (Vec::new(), self.stops.clone());
        let (screen, is_open) = (egui.available_rect(), self.open);
        let width = screen.width();
        let is_narrow = width < look::NARROW;
        self.loop_rate = source.loop_rate().filter(|_| is_open);
        if let Some(selection) = &mut self.selection {
            selection.follow(source);
        }

        let sides = if is_narrow { 4 } else { 10 };
        let frame = Frame::new()
            .fill(egui.style().visuals.panel_fill)
            .inner_margin(Margin::symmetric(sides, GRIP));
        let bar = Bar::height(width) + f32::from(2 * GRIP);
        let whole = egui.screen_rect().height();
        let height = match self.share.unwrap_or(if is_narrow { 0.46 } else { 0.33 }) {
            share if is_open => (share * whole).min(screen.height() - 40.0).max(bar + 110.0),
            _ => bar,
        };
        let panel = TopBottomPanel::bottom("hecs-desk-inspector").frame(frame);
        panel.exact_height(height.round()).show(egui, |ui| {
            look::apply(ui, is_narrow);
            let area = ui.max_rect();
            let (top, body) = area.split_top_bottom_at_y(area.top() + Bar::height(width));
            let ui_of_bar = &mut part(ui, "bar", top);
            (self.bar).show(ui_of_bar, source, width, &mut self.open, &mut commands);
            if is_open {
                self.resize(ui, area, whole);
                self.body(ui, body.with_min_y(body.top() + 6.0), source, is_narrow);
            }
        });

        if self.stops != stops {
            commands.push(Command::SetStops(self.stops.clone()));
        }
        if !commands.is_empty() || self.open != is_open {
            egui.request_repaint();
        }
        commands
    }

    /// The height is kept as a share of the screen's, so that it follows a window that is resized.
    fn resize(&mut self, ui: &Ui, area: Rect, whole: f32) {
        let grip = Rect::from_x_y_ranges(area.x_range(), area.top() - f32::from(GRIP)..=area.top());
        let response = ui.interact(grip, ui.id().with("grip"), Sense::drag());
        let response = response.on_hover_cursor(CursorIcon::ResizeVertical);
        let handle = Rect::from_center_size(grip.center(), vec2(36.0, 2.0));
        ui.painter().rect_filled(handle, 1.0, look::faint(ui));
        if let Some(pointer) = response
            .interact_pointer_pos()
            .filter(|_| response.dragged())
        {
            self.share = Some((area.bottom() + 1.5 * f32::from(GRIP) - pointer.y) / whole);
        }
    }

    fn body(&mut self, ui: &mut Ui, area: Rect, source: &dyn Source, is_narrow: bool) {
        let filter = self.filter.clone();
        let choice = if is_narrow {
            let ui = &mut part(ui, "all", area);
            self.tabs(ui, &TABS, self.tab);
            if matches!(self.tab, Tab::Timeline | Tab::Busiest | Tab::Events) {
                ui.horizontal(|ui| self.tools(ui, self.tab == Tab::Timeline));
            }
            if let Some(status) = self.status(ui, source) {
                ui.label(status);
            }
            self.content(ui, source, self.tab)
        } else {
            let (left, right) = area.split_left_right_at_x(area.right() - TABS_WIDTH);
            let stroke = (1.0, look::faint(ui));
            ui.painter()
                .vline(right.left() + 9.0, area.y_range(), stroke);

            let left = &mut part(ui, "timeline", left);
            left.horizontal_wrapped(|ui| {
                self.tools(ui, true);
                let legend = "a tick has fired, a diamond is pending; the colour is the kind";
                let legend = RichText::new(legend).small().color(look::muted(ui));
                ui.label(self.status(ui, source).unwrap_or(legend));
            });
            let choice = self.content(left, source, Tab::Timeline);

            let right = &mut part(ui, "tabs", right.with_min_x(right.left() + 18.0));
            let tab = match self.tab {
                Tab::Timeline => Tab::Kinds,
                tab => tab,
            };
            self.tabs(right, &TABS[1..], tab);
            self.content(right, source, tab).or(choice)
        };
        if self.filter != filter {
            self.timeline.forget_rows();
            (self.busiest, self.log) = Default::default();
            ui.ctx().request_repaint();
        }
        if let Some(choice) = choice {
            self.choose(source, choice);
            ui.ctx().request_repaint();
        }
    }

    fn choose(&mut self, source: &dyn Source, choice: Choice) {
        match choice {
            Choice::Entity(entity) => {
                self.select(Some(entity));
                self.causes = None;
            }
            Choice::Event(mark) => self.causes = Some(Causes::of(mark, source)),
        }
        self.tab = Tab::Selection;
    }

    fn tabs(&mut self, ui: &mut Ui, tabs: &[(Tab, &str)], shown: Tab) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.spacing_mut().button_padding.x = 2.0;
            for &(tab, name) in tabs {
                if ui.selectable_label(tab == shown, name).clicked() {
                    self.tab = tab;
                }
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui, has_timeline: bool) {
        let field = TextEdit::singleline(&mut self.filter.search).char_limit(100);
        let field = field.hint_text("name or id").vertical_align(Align::Center);
        ui.add_sized([88.0, ui.spacing().interact_size.y], field);
        if has_timeline {
            (ui.checkbox(&mut self.filter.at_rest, "at rest"))
                .on_hover_text("Rows for entities with no event in view");
            self.timeline.zoom_buttons(ui);
        }
        let is_filtered = !self.filter.search.is_empty() || !self.filter.hidden_kinds.is_empty();
        if is_filtered && ui.add(Button::new("clear")).clicked() {
            self.filter.search.clear();
            self.filter.hidden_kinds.clear();
        }
    }

    /// A failure, or during a pause the last event.
    fn status(&self, ui: &Ui, source: &dyn Source) -> Option<RichText> {
        if let Some(failure) = &self.failure {
            return Some(RichText::new(failure).color(ui.visuals().error_fg_color));
        }
        let state = source.state();
        if !state.paused || state.seek_progress.is_some() {
            return None;
        }
        let (words, mark) = match &self.hit {
            Some(hit) if hit.number == Some(state.events) => ("Stopped at", hit.clone()),
            _ => ("Last:", source.event(state.events)?),
        };
        let (event, entity) = (source.describe(&mark), source.label(mark.entity));
        let text = format!("{words} {event} for {entity}, {}", look::when(mark.time));
        Some(RichText::new(text).color(look::ink(ui, look::YELLOW)))
    }

    fn content(&mut self, ui: &mut Ui, source: &dyn Source, tab: Tab) -> Option<Choice> {
        if tab == Tab::Timeline {
            let (selected, chain) = (self.selected(), self.causes.as_ref());
            let chain = chain.map_or(&[][..], Causes::marks);
            return (self.timeline).show(ui, source, &self.filter, selected, chain);
        }
        let scroll = ScrollArea::vertical().id_salt(tab as u8).auto_shrink(false);
        // Some hosts report a finger's press as a jump of the pointer, which is no drag.
        let scroll = scroll.drag_to_scroll(!ui.input(|input| input.pointer.any_pressed()));
        let shown = scroll.min_scrolled_height(0.0).show(ui, |ui| match tab {
            Tab::Selection | Tab::Timeline => self.selection_tab(ui, source),
            Tab::Kinds => (self.kinds).show(ui, source, &mut self.filter, &mut self.stops),
            Tab::Busiest => self.busiest.show(ui, source, &self.filter),
            Tab::Sleepers => {
                self.waits.search(ui, source);
                self.sleepers.show(
                    ui,
                    &Why {
                        source,
                        waits: &self.waits,
                    },
                )
            }
            Tab::Events => self.log.show(ui, source, &self.filter),
            Tab::Frame => {
                self.frames.show(ui, source);
                None
            }
        });
        shown.inner
    }

    fn selection_tab(&mut self, ui: &mut Ui, source: &dyn Source) -> Option<Choice> {
        if let Some(causes) = &self.causes {
            if heading(ui, RichText::new("Chain of causes").strong()) {
                self.causes = None;
                return None;
            }
            return causes.show(ui);
        }
        let Some(selection) = &mut self.selection else {
            ui.label(
                "Click the name of a row to see what that entity has pending, or why it sleeps.",
            );
            ui.label("Click a tick or a diamond to see its data and its causes.");
            look::note(ui, "Over the timeline, the wheel zooms and a drag pans.");
            return None;
        };
        let name = RichText::new(&selection.name).color(look::ink(ui, look::YELLOW));
        if heading(ui, name) {
            self.selection = None;
            return None;
        }
        self.waits.search(ui, source);
        selection.show(
            ui,
            &Why {
                source,
                waits: &self.waits,
            },
            self.loop_rate,
            &mut self.stops,
        )
    }
}

/// A `Ui` that keeps to `area`, however much is put into it.
fn part(ui: &mut Ui, name: &str, area: Rect) -> Ui {
    let mut part = ui.new_child(UiBuilder::new().id_salt(name).max_rect(area));
    part.shrink_clip_rect(area.expand(2.0));
    part
}

/// True if its button was clicked.
fn heading(ui: &mut Ui, title: RichText) -> bool {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let is_closed = ui.button("close").clicked();
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(title).wrap())
        });
        is_closed
    });
    row.inner
}
