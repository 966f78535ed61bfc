//! Everything in the window, around whichever scene is running.

use std::time::Duration;

use anyhow::Result;

use super::bars::{self, Scrubber};
use super::keys;
use super::live::{Attention, Live};
use super::order::Order;
use super::terminal::Terminal;
use super::viewport::Viewport;
use crate::cli::Options;
use crate::egui::{self, Context};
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
    scrubber: Scrubber,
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
            scrubber: Scrubber::default(),
            last_input: platform::now(),
            live,
            options,
            has_results,
            quit: false,
        }
    }

    /// Lays out and draws one frame, and collects what the user asks for.
    pub(super) fn show(&mut self, context: &Context) {
        if context.input(|input| !input.events.is_empty() || input.pointer.any_down()) {
            self.last_input = platform::now();
        }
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
        bars::top(
            context,
            &state,
            session,
            self.live.at_rest,
            &mut self.orders,
        );
        bars::help(context, &scene);
        if self.visualizer.open {
            self.visualizer
                .bottom_panel(context, session.stage.as_ref());
        }
        egui::TopBottomPanel::bottom("transport")
            .frame(theme::panel())
            .show(context, |ui| {
                let toggles = [
                    (&mut self.visualizer.open, "Visualizer"),
                    (&mut self.terminal.open, "Console"),
                ];
                bars::transport(
                    ui,
                    &state,
                    session,
                    toggles,
                    &mut self.scrubber,
                    &mut self.orders,
                );
            });
        let side = egui::SidePanel::right("side")
            .frame(theme::panel())
            .resizable(false);
        side.exact_width(theme::SIDE_WIDTH).show(context, |ui| {
            egui::ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| {
                    bars::loop_choice(ui, &state, &mut self.orders);
                    ui.push_id(scene.name, |ui| session.stage.panel(ui));
                    if self.visualizer.open {
                        self.visualizer.side_panel(ui, session.stage.as_ref());
                    }
                });
        });
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(context, |ui| {
                let area = ui.max_rect();
                self.viewport.show(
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
            Order::Seek(time) => session.seek(time)?,
            Order::TakeOver => session.stage.call(Call::GoLive)?,
            Order::QuickSave => self.live.quick_save()?,
            Order::QuickLoad => self.live.quick_load()?,
            Order::SwitchLoop(to) => session.choose_loop(to)?,
            Order::Command(line) => session.run_line(&line)?,
            Order::Send(messages) => {
                for message in messages {
                    session.stage.send(Request::Message(message))?;
                }
            }
            Order::LookAt(bounds) => self.viewport.look_at(Some(bounds)),
            Order::Restart(first_input) => {
                let name = session.scene.name;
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
