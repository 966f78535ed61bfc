//! Everything in the window, around whichever scene is running.

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::bars::{self, Toggles};
use super::keys;
use super::legibility::Legibility;
use super::pacing::Pacing;
use super::terminal::Terminal;
use super::viewport::Viewport;
use crate::cli::Options;
use crate::console::Tone;
use crate::egui::{self, Context, Key, Ui};
use crate::run::Run;
use crate::scene::{Input, Order};
use crate::visualizer::Visualizer;
use crate::{platform, theme};

/// In a window lower than this, the inspector would leave no room for the scene.
const LOW: f32 = 480.0;

pub(super) struct Desk {
    pub(super) run: Run,
    pub(super) options: Options,
    pub(super) legibility: Legibility,
    pacing: Pacing,
    visualizer: Visualizer,
    viewport: Viewport,
    terminal: Terminal,
    orders: Vec<Order>,
    /// Whether the scene's panel is shown in a wide window, and in a narrow one.
    has_panel: [bool; 2],
    /// The key whose button in the line of help is down.
    held_key: Option<Key>,
    /// The scene whose inspector was closed because the window is too low for both.
    uncovered: Option<&'static str>,
    quit: bool,
}

/// Starts a run in real time.
pub(super) fn start(options: &Options) -> Result<Run> {
    let mut run = Run::start(options)?;
    run.sim.start_frames(run.screen, run.frame_rate)?;
    Ok(run)
}

impl Desk {
    pub(super) fn new(run: Run, options: Options) -> Self {
        Self {
            run,
            options,
            legibility: Legibility::default(),
            pacing: Pacing::new(),
            visualizer: Visualizer::new(),
            viewport: Viewport::new(),
            terminal: Terminal::default(),
            orders: Vec::new(),
            has_panel: [true, false],
            held_key: None,
            uncovered: None,
            quit: false,
        }
    }

    /// See [`Pacing::run_to_frame`].
    pub(super) fn run_to_frame(&mut self) -> bool {
        self.pacing.run_to_frame(&mut self.run, &self.options)
    }

    /// Lays out and draws one frame, and collects what the user asks for.
    pub(super) fn show(&mut self, context: &Context) {
        let has_input = context.input(|input| !input.events.is_empty() || input.pointer.any_down());
        // The inspector asks for frames while it searches a large world.
        if has_input || context.requested_repaint_last_pass() {
            self.pacing.last_input = platform::now();
        }
        theme::follow_size(context);
        let (run, orders) = (&mut self.run, &mut self.orders);
        keys::read(
            context,
            run.sim.as_mut(),
            &mut self.terminal,
            &mut self.viewport,
            orders,
        );
        let low = (context.screen_rect().height() < LOW).then_some(run.scene.name);
        if std::mem::replace(&mut self.uncovered, low) != low && low.is_some() {
            run.sim.focus().visualizer = false;
        }
        let is_narrow = theme::is_narrow(context);
        let has_panel = &mut self.has_panel[usize::from(is_narrow)];
        let (had_panel, at_rest) = (*has_panel, self.pacing.at_rest);
        let is_tinted = run.sim.focus().visualizer && run.sim.focus().tinted;
        let toggles = Toggles {
            has_legend: is_tinted && (is_narrow || !had_panel),
            panel: has_panel,
            console: &mut self.terminal.open,
        };
        bars::top(context, run, at_rest, toggles, orders);
        // A narrow window has room for only one of the two.
        if is_narrow && *has_panel {
            run.sim.focus().visualizer &= had_panel;
            *has_panel = !run.sim.focus().visualizer;
        }
        let held = bars::help(context, &run.scene);
        if held != self.held_key {
            let lifted = std::mem::replace(&mut self.held_key, held).map(Input::Released);
            let inputs = lifted.into_iter().chain(held.map(Input::Pressed));
            inputs.for_each(|input| run.sim.input(input));
        }
        run.sim.inspect(context);

        let panel = |ui: &mut Ui| {
            let scroll = egui::ScrollArea::vertical().auto_shrink(false);
            // A finger's press arrives as a jump of the pointer, which is no drag.
            let scroll = scroll.drag_to_scroll(!ui.input(|input| input.pointer.any_pressed()));
            scroll.min_scrolled_height(0.0).show(ui, |ui| {
                bars::loop_choice(ui, &run.sim.loops(), orders);
                ui.push_id(run.scene.name, |ui| run.sim.panel(ui));
                if run.sim.focus().visualizer {
                    self.visualizer.side_panel(ui, run.sim.focus());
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
        let centre = egui::CentralPanel::default().frame(egui::Frame::NONE);
        centre.show(context, |ui| {
            let area = (self.viewport).show(ui, &run.scene, run.sim.as_mut(), &mut self.visualizer);
            let typed = self.terminal.show(ui, area, &run.console);
            orders.extend(typed.map(Order::Command));
        });
        if self.options.json {
            self.legibility.look(context);
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.quit || self.pacing.over
    }

    /// Carries out the frame's orders. True if the window may now wait for input.
    pub(super) fn end_frame(&mut self) -> bool {
        // The view's restart goes last, so that all else reaches the world that the frame showed.
        let from_view = self.run.sim.take_orders().into_iter();
        let (restarts, mut orders): (Vec<_>, Vec<_>) =
            from_view.partition(|it| matches!(it, Order::Restart(_)));
        orders.append(&mut self.orders);
        for order in orders.into_iter().chain(restarts) {
            if let Err(error) = self.obey(order) {
                self.run.console.print_error(&error);
            }
            // An order may take long, and its result is still to be drawn.
            self.pacing.last_input = platform::now();
        }
        self.pacing.end_frame(&mut self.run, &self.options)
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        let (state, run) = (self.run.sim.state(), &mut self.run);
        let file = PathBuf::from(format!("{}.quicksave", run.scene.name));
        match order {
            Order::SetSpeed(speed) => run.set_speed(speed)?,
            Order::ChangeSpeed(change) => run.sim.set_speed(change(state.speed))?,
            Order::TogglePause => run.sim.set_paused(!state.paused),
            Order::SingleStep => run.sim.single_step(),
            Order::SetFrameRate(rate) => run.frame_rate = rate,
            Order::QuickSave => {
                run.sim.save(&file)?;
                let text = format!(
                    "saved at {:.2} s as {}",
                    state.now.as_secs_f64(),
                    file.display()
                );
                run.console.print(Tone::Reply, &text);
            }
            Order::QuickLoad => {
                run.load(&file).context("cannot load")?;
                // The screen may be another entity in that world.
                run.sim.start_frames(run.screen, run.frame_rate)?;
                let seconds = run.sim.state().now.as_secs_f64();
                let text = format!("loaded the save from {seconds:.2} s");
                run.console.print(Tone::Reply, &text);
            }
            Order::SwitchLoop(to) => run.choose_loop(to)?,
            Order::Command(line) => run.command(&line)?,
            Order::Send(request) => _ = run.sim.send(request)?,
            Order::Restart(first_input) => {
                let first_input = first_input.or_else(|| run.sim.opening());
                let (name, visualizer) = (run.scene.name, run.sim.focus().visualizer);
                self.open(name)?;
                self.run.sim.focus().visualizer = visualizer;
                if let Some(request) = first_input {
                    self.run.sim.send(request)?;
                }
            }
            Order::Open(name) => self.open(name)?,
            Order::Quit => self.quit = true,
        }
        Ok(())
    }

    fn open(&mut self, name: &str) -> Result<()> {
        let mut options = self.options.fresh(name, name == self.run.scene.name);
        options.fps = Some(self.run.frame_rate);
        (self.run, self.options) = (start(&options)?, options);
        (self.pacing, self.visualizer) = (Pacing::new(), Visualizer::new());
        self.viewport.fit();
        Ok(())
    }
}
