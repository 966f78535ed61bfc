//! The operations, each done to the scheduler and to the model.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::{Checkpoint, Error, Scheduled, Scheduler, Span, Ticket, Time};

use super::dice::Dice;
use super::model::{Model, NEVER, Object, Request, Step, When};
use super::{Probe, compare};

type Component = Scheduled<Probe>;

#[derive(Clone)]
struct Save {
    checkpoint: Checkpoint,
    components: Vec<(Entity, Option<Component>)>,
    fingerprint: u64,
    model: Model,
}

pub(super) struct Pair {
    dice: Dice,
    world: World,
    scheduler: Scheduler<Probe>,
    model: Model,
    entities: Vec<Entity>,
    /// Pending, fired and cancelled alike.
    tickets: Vec<(Entity, Ticket)>,
    /// A component copied earlier, to be put on some entity later.
    copy: Option<(Component, Object)>,
    save: Option<Save>,
    operation: u64,
    fired: u64,
}

impl Drop for Pair {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let (seed, operation, now) = (self.dice.seed, self.operation, self.model.now);
            eprintln!("with seed {seed}, in operation {operation}, at tick {now}");
        }
    }
}

impl Pair {
    pub(super) fn new(dice: Dice) -> Self {
        let mut scheduler = Scheduler::new();
        scheduler.set_instant_limit(dice.shape.instant_limit);
        let model = Model {
            instant_limit: dice.shape.instant_limit,
            ..Model::default()
        };
        Self {
            dice,
            world: World::new(),
            scheduler,
            model,
            entities: Vec::new(),
            tickets: Vec::new(),
            copy: None,
            save: None,
            operation: 0,
            fired: 0,
        }
    }

    /// Returns how many events fired.
    pub(super) fn run(mut self) -> u64 {
        self.step_until(self.dice.shape.start);
        while self.operation < self.dice.shape.operations {
            while self.entities.len() < self.dice.shape.entities {
                self.spawn();
            }
            let entity = self.dice.pick(&self.entities);
            self.operate(entity);
            self.check(entity);
            self.operation += 1;
        }
        for entity in self.entities.clone() {
            self.check(entity);
        }
        self.fired
    }

    fn operate(&mut self, entity: Entity) {
        match self.dice.below(200) {
            0..60 => self.schedule(entity),
            60..70 => self.burst(entity),
            70..110 => self.step(),
            110..130 => self.advance(),
            130..138 => self.cancel(entity),
            138..152 => self.revoke(entity),
            152..168 => self.set_rate(entity),
            168..178 => self.peek(),
            178..181 => self.despawn(entity),
            181..183 => self.remove_component(entity),
            183..187 => self.take_copy(entity),
            187..191 => self.put_copy(entity),
            191..193 => self.cancel_all(entity),
            193..195 => self.save = Some(self.take_save()),
            195..198 => self.load(self.take_save()),
            198 => self.go_back(),
            _ => self.clear(),
        }
    }

    fn check(&mut self, entity: Entity) {
        assert_eq!(self.scheduler.now().ticks(), self.model.now);
        assert_eq!(self.scheduler.next_order(), self.model.orders[0] + 1);
        assert_eq!(self.scheduler.world_events(), self.model.world_events);
        let real = self.world.get::<&Component>(entity).ok();
        let object = self.model.objects.get(&entity);
        assert_eq!(real.is_some(), object.is_some());
        if let Some((real, object)) = real.zip(object) {
            compare::component(&real, object, self.model.now, self.dice.kind());
        }
    }

    fn spawn(&mut self) {
        let entity = match self.dice.below(3) {
            0 => self.world.spawn(()),
            1 => self.scheduler.spawn(&mut self.world, ()).entity(),
            _ => self.scheduler.spawn(&mut self.world, (7_u8,)).entity(),
        };
        if self.world.satisfies::<&Component>(entity) {
            self.model.object(entity);
        }
        self.entities.push(entity);
    }

    fn burst(&mut self, entity: Entity) {
        let scattered = self.dice.shape.entities > 10;
        for _ in 0..=self.dice.below(self.dice.shape.burst) {
            let other = self.dice.pick(&self.entities);
            self.schedule(if scattered { other } else { entity });
        }
    }

    fn schedule(&mut self, entity: Entity) {
        let (dice, now) = (&mut self.dice, self.model.now);
        let mut timers = self.scheduler.on(&mut self.world, entity).unwrap();
        let sent_by = dice.one_in(6).then(|| dice.pick(&[None, Some(entity)]));
        if let Some(source) = sent_by {
            timers = timers.sent_by(source);
        }
        let own_clock = dice.pick(&[None, None, Some(true), Some(false)]);
        timers = match own_clock {
            Some(true) => timers.on_own_clock(),
            Some(false) => timers.on_world_clock(),
            None => timers,
        };
        let (event, delay, time) = (dice.event(), dice.delay(), dice.time(now));
        let (period, count) = (dice.delay(), 1 + dice.below(4) as u32);
        let (span, every) = (Span::from_ticks(delay), Span::from_ticks(period));
        let after = |own_by_default: bool| match own_clock.unwrap_or(own_by_default) {
            true => When::AfterOnOwnClock(delay),
            false => When::AfterOnWorldClock(delay),
        };
        let mut request = Request {
            event,
            when: after(true),
            period: None,
            repeats: None,
            sent_by,
        };
        let mut ticket = None;
        match dice.below(12 + dice.shape.burst / 8) {
            0..3 => timers.set_after(span, event),
            3 => {
                timers.set_at(Time::from_ticks(time), event);
                request.when = When::At(time);
            }
            choice @ 4..7 => {
                request.period = Some(period);
                request.repeats = (choice > 4).then_some(count);
                let result = match request.repeats {
                    Some(count) => timers.set_repeat(span, every, count, event),
                    None => timers.set_every(span, every, event),
                };
                assert_eq!(result.is_err(), period == 0);
                if period == 0 {
                    self.model.object(entity);
                    return;
                }
            }
            7 => {
                ticket = Some(timers.send(event));
                request.when = When::At(now);
            }
            8 => {
                ticket = Some(timers.send_at(Time::from_ticks(time), event));
                request.when = When::At(time);
            }
            _ => {
                ticket = Some(timers.send_after(span, event));
                request.when = after(false);
            }
        }
        if ticket.is_none() {
            self.model
                .remove(entity, |old| old.event.kind == event.kind);
        }
        let order = self.model.add(entity, request);
        if let Some(ticket) = ticket {
            assert_eq!((ticket.is_system(), ticket.order()), (event.system, order));
            self.tickets.push((entity, ticket));
        }
    }

    fn step(&mut self) {
        self.step_until(NEVER);
    }

    fn advance(&mut self) {
        let limit = self.dice.time(self.model.now);
        for _ in 0..30 {
            if !self.step_until(limit) {
                break;
            }
        }
    }

    /// Returns whether something was due.
    fn step_until(&mut self, limit: u64) -> bool {
        let before = self.scheduler.fingerprint();
        let (scheduler, world) = (&mut self.scheduler, &mut self.world);
        let real = match limit == NEVER && self.dice.one_in(2) {
            true => scheduler.step(world),
            false => scheduler.step_until(world, Time::from_ticks(limit)),
        };
        let hashed = self.scheduler.fingerprint() != before;
        match (real, self.model.step_until(limit)) {
            (Ok(None), Step::Nothing) if !hashed => return false,
            (Err(Error::Stalled { time, entity, .. }), Step::Stalled(next)) if !hashed => {
                assert_eq!((time.ticks(), entity), (self.model.now, next));
            }
            (Ok(Some(fired)), Step::Fired(entity, entry)) => {
                assert_eq!(
                    (fired.time.ticks(), fired.entity, fired.event, fired.source),
                    (entry.time, entity, entry.event, entry.source)
                );
                assert_eq!(fired.ticket.order(), entry.order);
                assert_eq!(hashed, !entry.event.system);
                self.tickets.push((entity, fired.ticket));
                self.fired += 1;
            }
            (real, expected) => panic!("got {real:?}, expected {expected:?}"),
        }
        true
    }

    fn peek(&mut self) {
        let expected = self.model.next().map(|(_, entry)| entry.time);
        let real = self.scheduler.next_time(&self.world);
        assert_eq!(real.map(Time::ticks), expected);
    }

    fn cancel(&mut self, entity: Entity) {
        let kind = self.dice.kind();
        let mut timers = self.scheduler.on(&mut self.world, entity).unwrap();
        let removed = self.model.remove(entity, |entry| entry.event.kind == kind);
        assert_eq!(timers.cancel(kind), removed.len());
    }

    fn cancel_all(&mut self, entity: Entity) {
        let mut timers = self.scheduler.on(&mut self.world, entity).unwrap();
        let removed = self.model.remove(entity, |_| true);
        assert_eq!(timers.cancel_all(), removed.len());
    }

    /// Revokes a pending ticket or any other, at its own entity or at the wrong one.
    fn revoke(&mut self, entity: Entity) {
        let timers = self.scheduler.on(&mut self.world, entity).unwrap();
        self.model.object(entity);
        let pending = timers.scheduled().iter();
        let pending: Vec<_> = pending.map(|pending| (entity, pending.ticket)).collect();
        let choices = self.dice.pick(&[&pending, &self.tickets]);
        if choices.is_empty() {
            return;
        }
        let (owner, ticket) = self.dice.pick(choices);
        let right = self.world.contains(owner) && !self.dice.one_in(4);
        let entity = if right { owner } else { entity };
        let removed = self.model.remove(entity, |entry| {
            (entry.event.system, entry.order) == (ticket.is_system(), ticket.order())
        });
        let mut timers = self.scheduler.on(&mut self.world, entity).unwrap();
        assert_eq!(timers.revoke(ticket), removed.first().map(|e| e.event));
    }

    fn set_rate(&mut self, entity: Entity) {
        let rate = self.dice.pick(self.dice.shape.rates);
        let mut timers = self.scheduler.on(&mut self.world, entity).unwrap();
        timers.set_rate(rate).unwrap();
        self.model.set_rate(entity, rate);
    }

    fn despawn(&mut self, entity: Entity) {
        self.world.despawn(entity).unwrap();
        self.entities.retain(|&other| other != entity);
        self.model.objects.remove(&entity);
    }

    fn remove_component(&mut self, entity: Entity) {
        let removed = self.world.remove_one::<Component>(entity).ok();
        self.copy = removed.zip(self.model.objects.remove(&entity));
    }

    fn clear(&mut self) {
        if self.dice.one_in(3) {
            self.world.clear();
            self.entities.clear();
            self.model.objects.clear();
        }
    }

    fn component(&self, entity: Entity) -> Option<Component> {
        let component = self.world.get::<&Component>(entity).ok()?;
        Some(Component::clone(&component))
    }

    fn take_copy(&mut self, entity: Entity) {
        let object = self.model.objects.get(&entity).cloned();
        self.copy = self.component(entity).zip(object);
    }

    fn put_copy(&mut self, entity: Entity) {
        if let Some((component, object)) = self.copy.clone() {
            self.world.insert_one(entity, component).unwrap();
            self.scheduler.reindex(&mut self.world, entity).unwrap();
            self.model.adopt(entity, object);
        }
    }

    fn take_save(&self) -> Save {
        let entities = self.entities.iter().rev();
        Save {
            checkpoint: self.scheduler.checkpoint(),
            components: entities.map(|&e| (e, self.component(e))).collect(),
            fingerprint: self.scheduler.fingerprint(),
            model: self.model.clone(),
        }
    }

    fn go_back(&mut self) {
        if let Some(save) = self.save.clone() {
            self.copy = None; // its clock was set in what is now the future
            self.load(save);
        }
    }

    fn load(&mut self, save: Save) {
        let stored = (save.checkpoint, save.components);
        let stored = match self.dice.below(3) {
            0 => serde_json::from_str(&serde_json::to_string(&stored).unwrap()).unwrap(),
            1 => postcard::from_bytes(&postcard::to_stdvec(&stored).unwrap()).unwrap(),
            _ => stored,
        };
        let (checkpoint, components) = stored;
        self.world.clear();
        self.entities.clear();
        for (entity, component) in components {
            match component {
                Some(component) => self.world.spawn_at(entity, (component,)),
                None => self.world.spawn_at(entity, ()),
            }
            self.entities.push(entity);
        }
        if self.dice.one_in(2) {
            self.scheduler = Scheduler::restore(&checkpoint, &mut self.world).unwrap();
        } else {
            self.scheduler.rewind(&checkpoint, &mut self.world).unwrap();
        }
        self.model = save.model;
        assert_eq!(self.scheduler.fingerprint(), save.fingerprint);
    }
}
