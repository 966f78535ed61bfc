use super::*;

struct Run {
    world: World,
    scheduler: Scheduler<BallEvent>,
    balls: Balls,
}

impl Run {
    fn new(messages: impl IntoIterator<Item = BallEvent>) -> Self {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        Balls::setup(
            &mut world,
            &mut scheduler,
            Setup {
                objects: 200,
                seed: 3,
            },
        )
        .unwrap();
        let balls = Balls::attach(&world, &mut scheduler).unwrap();
        for event in messages {
            scheduler.send(&mut world, balls.fan, event);
        }
        Self {
            world,
            scheduler,
            balls,
        }
    }

    fn until(&mut self, seconds: u64, mut before: impl FnMut(&World, &Fired<BallEvent>)) {
        while let Some(fired) = self
            .scheduler
            .step_until(&mut self.world, Time::from_secs(seconds))
            .unwrap()
        {
            before(&self.world, &fired);
            self.balls
                .handle(&mut self.world, &mut self.scheduler, fired)
                .unwrap();
        }
    }
}

#[test]
fn balls_stay_in_the_box_and_bounce_exactly_at_a_wall() {
    let mut bounces = 0;
    Run::new([]).until(20, |world, fired| {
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
    let mut run = Run::new([BallEvent::Fan(false)]);
    run.until(20, |_, _| {});
    assert_eq!(awake(&run.world), 0);
    assert_eq!(run.scheduler.next_time(&run.world), None);
}

#[test]
fn the_continuous_loop_takes_sixty_steps_a_second_and_also_comes_to_rest() {
    let mut run = Run::new([BallEvent::Fan(false), BallEvent::Switch(Loop::Continuous)]);
    run.until(20, |_, _| {});
    assert_eq!(run.scheduler.world_events(), 2 + 20 * 60);
    assert_eq!(awake(&run.world), 0);
}

#[test]
fn a_click_wakes_the_balls_near_it_and_no_others() {
    let mut run = Run::new([BallEvent::Fan(false)]);
    run.until(20, |_, _| {});
    let click = [WIDTH / 2.0, 1.5];
    let distance = |world: &World, entity: Entity| {
        let position = world.get::<&Motion<2>>(entity).unwrap().stored_position();
        let [x, y] = room::project(position, world.get::<&Ball>(entity).unwrap().depth);
        (x - click[0]).hypot(y - click[1])
    };
    run.scheduler
        .send(&mut run.world, run.balls.hand, BallEvent::Wake(click));
    run.until(20, |_, _| {});
    assert!(awake(&run.world) > 0);
    for (entity, motion) in &mut run.world.query::<(Entity, &Motion<2>)>() {
        assert_eq!(!motion.is_resting(), distance(&run.world, entity) <= REACH);
    }
}
