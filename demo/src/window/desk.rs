//! Everything in the window, around whichever scene is running.

use std::time::Duration;

use anyhow::Result;

use super::bars::{self, Scrubber};
use super::stage::{Attention, Order, Stage};
use super::terminal::Terminal;
use super::viewport::Viewport;
use super::{keys, theme};
use crate::cli::Options;
use crate::egui::{self, Context};
use crate::visualizer::Visualizer;
use crate::{platform, registry};

/// How long frames keep coming after the last input, for tooltips and scrolling to settle.
const ATTENTION: Duration = Duration::from_millis(800);

pub(super) struct Desk {
    pub(super) stage: Box<dyn Stage>,
    pub(super) options: Options,
    pub(super) visualizer: Visualizer,
    pub(super) viewport: Viewport,
    pub(super) terminal: Terminal,
    pub(super) orders: Vec<Order>,
    scrubber: Scrubber,
    last_input: Duration,
    has_results: bool,
    quit: bool,
}

impl Desk {
    pub(super) fn new(stage: Box<dyn Stage>, options: Options, has_results: bool) -> Self {
        Self {
            visualizer: Visualizer::new(stage.state().opens_visualizer),
            viewport: Viewport::new(),
            terminal: Terminal::default(),
            orders: Vec::new(),
            scrubber: Scrubber::default(),
            last_input: platform::now(),
            stage,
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
        let state = self.stage.state();
        keys::read(context, &state, self);
        bars::top(context, &state, self.stage.as_ref(), &mut self.orders);
        bars::help(context, &state);
        if self.visualizer.open {
            self.visualizer.bottom_panel(context, self.stage.as_ref());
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
                    self.stage.now(),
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
                    ui.push_id(state.name, |ui| self.stage.panel(ui));
                    if self.visualizer.open {
                        self.visualizer.side_panel(ui, self.stage.as_ref());
                    }
                });
        });
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(context, |ui| {
                let area = ui.max_rect();
                self.viewport.show(
                    ui,
                    self.stage.as_mut(),
                    &mut self.visualizer,
                    state.pace.speed,
                );
                let typed = self
                    .terminal
                    .show(ui, area, self.stage.world(), state.console);
                self.orders.extend(typed.map(Order::Command));
            });
    }

    pub(super) fn is_done(&self) -> bool {
        self.quit || self.stage.state().over
    }

    /// Carries out the frame's orders. True if the window may now wait for input.
    pub(super) fn end_frame(&mut self) -> bool {
        self.orders.extend(self.stage.take_actions());
        for order in std::mem::take(&mut self.orders) {
            if let Err(error) = self.obey(order) {
                self.stage.report(&error);
            }
            // An order may take long, and its result is still to be drawn.
            self.last_input = platform::now();
        }
        self.stage.end_frame(Attention {
            recent_input: platform::now().abs_diff(self.last_input) < ATTENTION,
            visualizer: self.visualizer.open,
            has_results: self.has_results,
        })
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        match order {
            Order::LookAt(bounds) => self.viewport.look_at(Some(bounds)),
            Order::Restart(first_input) => {
                self.open(self.stage.state().name, true)?;
                if let Some(message) = first_input {
                    self.stage.obey(Order::Send(message));
                }
            }
            Order::Open(name) => self.open(name, false)?,
            Order::Quit => self.quit = true,
            order => self.stage.obey(order),
        }
        Ok(())
    }

    fn open(&mut self, name: &str, is_restart: bool) -> Result<()> {
        let mut options = self.options.fresh(name, is_restart);
        options.fps = Some(self.stage.state().pace.frame_rate);
        self.stage = (registry::choose(&options)?.stage)(&options)?;
        self.options = options;
        let open = if is_restart {
            self.visualizer.open
        } else {
            self.stage.state().opens_visualizer
        };
        self.visualizer = Visualizer::new(open);
        self.viewport.look_at(None);
        Ok(())
    }
}
