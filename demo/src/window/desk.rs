//! Everything in the window, around whichever scene is running.

use std::time::Duration;

use anyhow::Result;

use super::bars::{self, Toggles};
use super::keys;
use super::live::{Attention, Live};
use super::order::Order;
use super::terminal::Terminal;
use super::viewport::Viewport;
use crate::cli::Options;
use crate::egui::{self, Context, Key, Ui};
use crate::scene::Input;
use crate::stage::{Call, Request};
use crate::visualizer::Visualizer;
use crate::{platform, theme};

/// How long frames keep coming after the last input, for tooltips and scrolling to settle.
const ATTENTION: Duration = Duration::from_millis(800);

pub(super) struct Desk {
    pub(super) live: Live,
    pub(super) options: Options,
    visualizer: Visualizer,
    viewport: Viewport,
    terminal: Terminal,
    orders: Vec<Order>,
    /// Whether the scene's panel is shown in a wide window, and in a narrow one.
    has_panel: [bool; 2],
    /// The key whose button in the line of help is down.
    held_key: Option<Key>,
    last_input: Duration,
    has_results: bool,
    quit: bool,
}

impl Desk {
    pub(super) fn new(live: Live, options: Options, has_results: bool) -> Self {
        Self {
            visualizer: Visualizer::new(live.session.scene.opens_visualizer),
            viewport: Viewport::new(),
            terminal: Terminal::default(),
            orders: Vec::new(),
            has_panel: [true, false],
            held_key: None,
            last_input: platform::now(),
            live,
            options,
            has_results,
            quit: false,
        }
    }

    /// Lays out and draws one frame, and collects what the user asks for.
    pub(super) fn show(&mut self, context: &Context) {
        let has_input = context.input(|input| !input.events.is_empty() || input.pointer.any_down());
        // The inspector asks for frames while it searches a large world.
        if has_input || context.requested_repaint_last_pass() {
            self.last_input = platform::now();
        }
        theme::follow_size(context);
        let session = &mut self.live.session;
        let (state, scene) = (session.stage.state(), session.scene);
        keys::read(
            context,
            session.stage.as_mut(),
            &mut self.terminal,
            &mut self.visualizer,
            &mut self.viewport,
            &mut self.orders,
        );
        let is_narrow = theme::is_narrow(context);
        let has_panel = &mut self.has_panel[usize::from(is_narrow)];
        let (had_panel, at_rest) = (*has_panel, self.live.at_rest);
        let toggles = Toggles {
            panel: has_panel,
            console: &mut self.terminal.open,
        };
        bars::top(context, &state, session, at_rest, toggles, &mut self.orders);
        // A narrow window has room for only one of the two.
        if is_narrow && *has_panel {
            self.visualizer.open &= had_panel;
            *has_panel = !self.visualizer.open;
        }
        let held = bars::help(context, &scene);
        if held != self.held_key {
            let lifted = std::mem::replace(&mut self.held_key, held).map(Input::Released);
            let inputs = lifted.into_iter().chain(held.map(Input::Pressed));
            inputs.for_each(|input| session.stage.input(input));
        }
        session.stage.inspect(context, &mut self.visualizer);
        session.follow_seek();

        let panel = |ui: &mut Ui| {
            let scroll = egui::ScrollArea::vertical().auto_shrink(false);
            // A finger's press arrives as a jump of the pointer, which is no drag.
            let scroll = scroll.drag_to_scroll(!ui.input(|input| input.pointer.any_pressed()));
            scroll.min_scrolled_height(0.0).show(ui, |ui| {
                bars::loop_choice(ui, &state, &mut self.orders);
                ui.push_id(scene.name, |ui| session.stage.panel(ui));
                if self.visualizer.open || is_narrow {
                    self.visualizer.side_panel(ui);
                }
            });
        };
        let room = context.available_rect();
        if *has_panel && is_narrow && room.height() > room.width() {
            let below = egui::TopBottomPanel::bottom("below").frame(theme::panel());
            (below.exact_height((room.height() / 2.0).round())).show(context, panel);
        } else if *has_panel {
            let side = egui::SidePanel::right("side").frame(theme::panel());
            (side.resizable(false).exact_width(theme::SIDE_WIDTH)).show(context, panel);
        }
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(context, |ui| {
                let area = self.viewport.show(
                    ui,
                    session.stage.as_mut(),
                    &mut self.visualizer,
                    state.pace.speed,
                );
                let typed = self.terminal.show(ui, area, &session.console);
                self.orders.extend(typed.map(Order::Command));
            });
    }

    pub(super) fn is_done(&self) -> bool {
        self.quit || self.live.over
    }

    /// Carries out the frame's orders. True if the window may now wait for input.
    pub(super) fn end_frame(&mut self) -> bool {
        let wishes = self.live.session.stage.take_wishes();
        // First, so that they reach the world that the view saw.
        let messages = (!wishes.messages.is_empty()).then_some(Order::Send(wishes.messages));
        let orders = (messages.into_iter())
            .chain(wishes.speed.map(Order::SetSpeed))
            .chain(std::mem::take(&mut self.orders))
            .chain(wishes.look_at.map(Order::LookAt))
            .chain(wishes.restart.map(Order::Restart));
        for order in orders {
            if let Err(error) = self.obey(order) {
                self.live.report(&error);
            }
            // An order may take long, and its result is still to be drawn.
            self.last_input = platform::now();
        }
        self.live.end_frame(Attention {
            recent_input: platform::now().abs_diff(self.last_input) < ATTENTION,
            visualizer: self.visualizer.open,
            has_results: self.has_results,
        })
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        let session = &mut self.live.session;
        match order {
            Order::SetPace(pace) => session.set_pace(pace)?,
            Order::SetSpeed(speed) => session.set_speed(speed)?,
            Order::SetFrameRate(rate) => session.frame_rate = rate,
            Order::StepOne => session.stage.call(Call::SingleStep)?,
            Order::QuickSave => self.live.quick_save()?,
            Order::QuickLoad => self.live.quick_load()?,
            Order::SwitchLoop(to) => session.choose_loop(to)?,
            Order::Command(line) => session.run_line(&line),
            Order::Send(messages) => {
                for message in messages {
                    session.stage.send(Request::Message(message))?;
                }
            }
            Order::LookAt(bounds) => self.viewport.look_at(Some(bounds)),
            Order::Restart(first_input) => {
                let name = session.scene.name;
                let first_input = first_input.or_else(|| session.stage.opening());
                self.open(name, true)?;
                self.obey(Order::Send(Vec::from_iter(first_input)))?;
            }
            Order::Open(name) => self.open(name, false)?,
            Order::Quit => self.quit = true,
        }
        Ok(())
    }

    fn open(&mut self, name: &str, is_restart: bool) -> Result<()> {
        let mut options = self.options.fresh(name, is_restart);
        options.fps = Some(self.live.session.frame_rate);
        self.live = Live::start(&options)?;
        self.options = options;
        let open = if is_restart {
            self.visualizer.open
        } else {
            self.live.session.scene.opens_visualizer
        };
        self.visualizer = Visualizer::new(open);
        self.viewport.look_at(None);
        Ok(())
    }
}
