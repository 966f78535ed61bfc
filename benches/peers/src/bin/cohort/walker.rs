//! The object that every part visits, and the loops that visit it.

use hecs_desk::prelude::*;
use rand::RngExt;

use crate::Move;

pub(crate) const FRAME: Span = Span::hz(60);
/// No walker may go farther between two visits. The fastest goes this far in a frame.
const BOUND: f64 = 100.0 / 60.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Position([f64; 2]);

#[derive(Clone, Copy)]
pub(crate) struct Walker {
    speed: f64,
    heading: f64,
}

impl Walker {
    /// One that needs a visit every `frames`.
    pub(crate) fn visited_every(frames: f64, random: &mut impl RngExt) -> Self {
        Self {
            speed: 100.0 / frames,
            heading: random.random_range(0.0..std::f64::consts::TAU),
        }
    }

    /// Its speed is log-uniform over a factor of 100.
    pub(crate) fn of_the_spread(random: &mut impl RngExt) -> Self {
        Self::visited_every(100f64.powf(random.random()), random)
    }

    /// A visit. Each turn is one `sin_cos`. With none, the two fields are added as a velocity.
    #[inline(always)]
    pub(crate) fn walk<const TURNS: usize>(&mut self, position: &mut Position, seconds: f64) {
        if TURNS == 0 {
            position.0[0] += self.speed * seconds;
            position.0[1] += self.heading * seconds;
        }
        for _ in 0..TURNS {
            let seconds = seconds / TURNS as f64;
            self.heading += seconds;
            let (sin, cos) = self.heading.sin_cos();
            position.0[0] += cos * self.speed * seconds;
            position.0[1] += sin * self.speed * seconds;
        }
    }

    /// How long its next visit may be put off.
    #[inline(always)]
    pub(crate) fn patience(&self) -> Span {
        Span::from_secs_f64(BOUND / self.speed)
    }

    pub(crate) fn bundle(self) -> (Position, Self) {
        (Position::default(), self)
    }
}

pub(crate) type Walking = (&'static mut Position, &'static mut Walker);

/// Visits every walker in each of so many frames.
pub(crate) fn fixed_step<const TURNS: usize>(world: &mut World, frames: u64) {
    for _ in 0..frames {
        for (position, walker) in world.query_mut::<Walking>() {
            walker.walk::<TURNS>(position, 1.0 / 60.0);
        }
    }
}

/// A cohort of walkers, whose first visits are `within` these spans.
pub(crate) fn cohort(
    walkers: impl IntoIterator<Item = (Walker, Span)>,
) -> Result<Sim<Move>, Error> {
    let mut sim = Sim::new();
    let cohort = sim.spawn_cohort(FRAME, Move)?;
    for (walker, within) in walkers {
        let member = sim.world_mut().spawn(walker.bundle());
        sim.cohort(cohort)?.join(member, within)?;
    }
    Ok(sim)
}

/// Runs a cohort for so many frames, and returns the number of visits.
pub(crate) fn beats<const TURNS: usize>(sim: &mut Sim<Move>, frames: u64) -> usize {
    let (end, mut visits) = (sim.now() + FRAME * frames, 0);
    while let Some(fired) = sim.step_until(end).expect("no stall") {
        let mut cohort = sim.cohort(fired.entity).expect("only the cohort fires");
        let visited = cohort.visit::<Walking>(|visit, (position, walker)| {
            walker.walk::<TURNS>(position, visit.elapsed().as_secs_f64());
            walker.patience()
        });
        visits += visited.expect("nothing is despawned");
    }
    visits
}
