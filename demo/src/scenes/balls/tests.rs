use hecs_desk::Time;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::motion::Motion;

use super::model::{Ball, BallEvent, Balls, REACH, awake};
use super::room::{self, HEIGHT, WIDTH};
use crate::scene::Loop;
use crate::scenes::trial::Trial;

fn start(messages: impl IntoIterator<Item = BallEvent>) -> Trial<Balls> {
    let mut run = Trial::<Balls>::seeded(200, 3);
    for event in messages {
        run.sim.input(run.model.fan, event);
    }
    run
}

#[test]
fn balls_stay_in_the_box_and_bounce_exactly_at_a_wall() {
    let mut bounces = 0;
    start([]).watch(Time::from_secs(20), |world, fired| {
        let Ok(ball) = world.get::<&Ball>(fired.entity) else {
            return;
        };
        let [x, y] = world
            .get::<&Motion<2>>(fired.entity)
            .unwrap()
            .position_at(fired.time);
        let gap = x.min(y).min(WIDTH - x).min(HEIGHT - y) - ball.radius;
        assert!(gap > -1e-7, "{gap} m inside a wall");
        if matches!(fired.event, BallEvent::Wall) {
            assert!(gap < 1e-7, "bounced {gap} m from a wall");
            bounces += 1;
        }
    });
    assert!(bounces >= 200);
}

#[test]
fn with_the_fan_off_every_ball_comes_to_rest_and_nothing_is_pending() {
    let mut run = start([BallEvent::Fan(false)]);
    run.run_to(20);
    assert_eq!(awake(run.sim.world()), 0);
    assert_eq!(run.next_time(), None);
}

#[test]
fn the_continuous_loop_takes_sixty_steps_a_second_and_also_comes_to_rest() {
    let mut run = start([BallEvent::Fan(false), BallEvent::Switch(Loop::Continuous)]);
    run.run_to(20);
    assert_eq!(run.sim.scheduler().world_events(), 2 + 20 * 60);
    assert_eq!(awake(run.sim.world()), 0);
}

#[test]
fn a_click_wakes_the_balls_near_it_and_no_others() {
    let mut run = start([BallEvent::Fan(false)]);
    run.run_to(20);
    let click = [WIDTH / 2.0, 1.5];
    let distance = |world: &World, entity: Entity| {
        let position = world.get::<&Motion<2>>(entity).unwrap().stored_position();
        let [x, y] = room::project(position, world.get::<&Ball>(entity).unwrap().depth);
        (x - click[0]).hypot(y - click[1])
    };
    run.sim.input(run.model.hand, BallEvent::Wake(click));
    run.run_to(20);
    assert!(awake(run.sim.world()) > 0);
    for (entity, motion) in &mut run.sim.world().query::<(Entity, &Motion<2>)>() {
        assert_eq!(
            !motion.is_resting(),
            distance(run.sim.world(), entity) <= REACH
        );
    }
}
