//! An entity's levels, and the calls on one.

use hecs::Entity;

use super::{Level, Sleep, refuse};
use crate::scheduled::Tie;
use crate::scheduler::Change;
use crate::{Error, Event, Scheduled, Sim, Timers};

/// A level is found by its name, and each change of one goes through all of its marks.
const MOST_LEVELS: usize = 256;
const MOST_MARKS: usize = 1024;

/// The component that holds an entity's [levels](Level), for drawing them. Change them through
/// [`Sim::level`].
#[derive(Clone, Debug)]
pub struct Levels<E> {
    levels: Vec<Level<E>>,
}

impl<E> Levels<E> {
    /// The level of this name.
    pub fn get(&self, name: &str) -> Option<&Level<E>> {
        self.iter().find(|level| level.name() == name)
    }

    /// All of them, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &Level<E>> {
        self.levels.iter()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Level<E>> {
        self.levels.iter_mut()
    }
}

impl<E: Event> Sim<E> {
    /// Gives the entity a level from now on, in place of any of that name, whose flows it takes over. A mark
    /// that the level has reached already does not fire.
    ///
    /// # Errors
    ///
    /// If there is no such entity. [`Error::BadArgument`] for a NaN, a value or a mark outside the
    /// limits, two marks of one kind on the entity, or more than 256 levels or 1,024 marks on it.
    pub fn add_level(&mut self, entity: Entity, mut level: Level<E>) -> Result<(), Error> {
        self.inform_layers()?;
        level.check()?;
        let present = self.world().entity(entity)?.get::<&Levels<E>>();
        let others = present.iter().flat_map(|levels| &levels.levels);
        let levels = others
            .filter(|other| other.name() != level.name())
            .chain([&level]);
        let marks = levels.clone().map(|level| level.marks().count());
        if levels.clone().count() > MOST_LEVELS || marks.sum::<usize>() > MOST_MARKS {
            return refuse(format!(
                "an entity can have at most {MOST_LEVELS} levels and {MOST_MARKS} marks, and {:?} \
                 would give {entity:?} more",
                level.name()
            ));
        }
        let mut kinds = hashbrown::HashSet::new();
        let marks = levels.flat_map(Level::marks);
        if let Some(kind) = marks.map(|(_, it)| it.kind()).find(|&it| !kinds.insert(it)) {
            return refuse(format!(
                "two marks of {entity:?} would be of the kind {kind:?}; give each a variant of its \
                 own, or tell them apart by an `#[event(key)]`"
            ));
        }
        drop(present);

        if let Ok(old) = self.level(entity, level.name()) {
            old.remove();
        }
        level.start(&mut self.on(entity)?);
        match self.world_mut().query_one_mut::<&mut Levels<E>>(entity) {
            Ok(levels) => levels.levels.push(level),
            Err(_) => self.world_mut().insert_one(
                entity,
                Levels {
                    levels: vec![level],
                },
            )?,
        }
        self.add_built_in(Sleep);
        Ok(())
    }

    /// The calls on one of the entity's levels.
    ///
    /// # Errors
    ///
    /// If there is no such entity, or it has no level of that name.
    pub fn level(&mut self, entity: Entity, name: &str) -> Result<LevelMut<'_, E>, Error> {
        let (world, scheduler) = self.parts();
        let found = world.query_one_mut::<Option<(&mut Scheduled<E>, &mut Levels<E>)>>(entity)?;
        if let Some((scheduled, Levels { levels })) = found
            && let Some(index) = levels.iter().position(|level| level.name() == name)
        {
            let timers = scheduler.on_component(entity, scheduled);
            return Ok(LevelMut {
                timers,
                levels,
                index,
            });
        }
        refuse(format!("{entity:?} has no level named {name:?}"))
    }
}

/// One of an entity's levels, from [`Sim::level`]. Each change sets the timers of its marks again.
pub struct LevelMut<'a, E: Event> {
    timers: Timers<'a, E>,
    levels: &'a mut Vec<Level<E>>,
    index: usize,
}

impl<E: Event> LevelMut<'_, E> {
    /// Its value now.
    pub fn value(&self) -> f64 {
        self.levels[self.index].value(self.timers.scheduled(), self.timers.now())
    }

    /// Makes it jump to `value`, or to the nearer limit.
    ///
    /// # Errors
    ///
    /// If `value` is NaN or infinite.
    pub fn set(&mut self, value: f64) -> Result<(), Error> {
        self.jump(value, |_| value)
    }

    /// Makes it jump by `amount`, which may be negative, but not past a limit.
    ///
    /// # Errors
    ///
    /// If `amount` is NaN or infinite.
    pub fn add(&mut self, amount: f64) -> Result<(), Error> {
        self.jump(amount, |value| value + amount)
    }

    /// From now on it changes by so much in a second of the entity's clock.
    ///
    /// # Errors
    ///
    /// If `slope` is NaN or infinite.
    pub fn set_slope(&mut self, slope: f64) -> Result<(), Error> {
        self.check(slope)?;
        self.levels[self.index].change(&mut self.timers, |value| value, slope);
        Ok(())
    }

    /// A level that spills never holds back the [flows](crate::flow) that give to it. What does not fit is lost.
    pub fn set_spills(&mut self, spills: bool) {
        let level = &mut self.levels[self.index];
        level.spills = spills;
        level.disturb(&mut self.timers);
    }

    pub(crate) fn flows(&self) -> &[Entity] {
        self.levels[self.index].flows()
    }

    /// Lists a flow. `tie` is to the level's entity.
    pub(crate) fn join(&mut self, flow: Entity, tie: Tie) {
        let joint = self.levels[self.index].join(&mut self.timers);
        joint.flows.push(flow);
        joint.tie = tie;
    }

    /// Takes the level away, with the timers of its marks. Its flows stop until they are added again.
    pub fn remove(mut self) {
        for (_, event) in self.levels.remove(self.index).marks() {
            self.timers.cancel(event.kind());
            self.timers.note(Change::MarkLost(event.clone()));
        }
    }

    /// Adds a mark, unless the level has reached it. Says whether it has.
    #[cfg(feature = "script")]
    pub(crate) fn watch(&mut self, value: f64, rising: bool, event: E) -> Result<bool, Error> {
        if self.levels.iter().flat_map(Level::marks).count() >= MOST_MARKS {
            return refuse(format!("an entity can have at most {MOST_MARKS} marks"));
        }
        self.levels[self.index].watch(&mut self.timers, value, rising, event)
    }

    #[cfg(feature = "script")]
    pub(crate) fn unwatch(&mut self, kind: E::Kind) {
        self.levels[self.index].remove_mark(kind);
        self.timers.cancel(kind);
    }

    fn jump(&mut self, given: f64, jump: impl FnOnce(f64) -> f64) -> Result<(), Error> {
        self.check(given)?;
        let level = &mut self.levels[self.index];
        level.change(&mut self.timers, jump, level.slope());
        level.drain(&mut self.timers);
        Ok(())
    }

    fn check(&self, given: f64) -> Result<(), Error> {
        match (given.is_finite(), self.levels[self.index].name()) {
            (true, _) => Ok(()),
            (false, name) => refuse(format!("the level {name:?} cannot be given {given}")),
        }
    }
}

impl<E: Event> std::fmt::Debug for LevelMut<'_, E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = self.levels[self.index].name();
        f.debug_tuple("LevelMut")
            .field(&name)
            .field(&self.value())
            .finish()
    }
}

/// Gives the marks their timers again after a `cancel_all`.
pub(crate) fn rearm<E: Event>(sim: &mut Sim<E>, entity: Entity, ripe: &[E::Kind]) {
    if let Ok((mut timers, levels)) = sim.on_query::<&Levels<E>>(entity) {
        for level in levels.iter() {
            level.rearm(&mut timers, ripe);
        }
    }
}

#[cfg(feature = "serde")]
mod stored {
    use std::borrow::Cow;

    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Level, Levels};
    use crate::sleep::Joint;
    use crate::versioned::Versioned;

    /// Version 2 adds `plumbing`, for each level. Version 1 is still written without that.
    #[derive(Serialize, Deserialize)]
    #[serde(rename = "Levels")]
    struct Stored<'a, L> {
        version: u32,
        levels: L,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        plumbing: Vec<Plumbing<'a>>,
    }

    #[derive(Serialize, Deserialize)]
    struct Plumbing<'a> {
        spills: bool,
        joint: Option<Cow<'a, Joint>>,
    }

    impl<E: Serialize> Serialize for Levels<E> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let has_any = self.iter().any(|it| it.spills || it.joint.is_some());
            let plumbing = self.iter().filter(|_| has_any).map(|it| Plumbing {
                spills: it.spills,
                joint: it.joint.as_deref().map(Cow::Borrowed),
            });
            let stored = Stored {
                version: 1 + u32::from(has_any),
                levels: &self.levels,
                plumbing: plumbing.collect(),
            };
            stored.serialize(serializer)
        }
    }

    fn read<'de, Old: Deserialize<'de>, E, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Levels<E>, D::Error> {
        let mut stored = Stored::<Vec<Level<Old>>>::deserialize(Versioned(stored))?;
        if !(1..=2).contains(&stored.version) {
            return Err(D::Error::custom(format_args!(
                "it is in format version {}, and this release reads up to version 2",
                stored.version
            )));
        }
        for (level, Plumbing { spills, joint }) in stored.levels.iter_mut().zip(stored.plumbing) {
            (level.spills, level.joint) = (spills, joint.map(|it| Box::new(it.into_owned())));
        }
        (stored.levels.iter().try_for_each(Level::check)).map_err(D::Error::custom)?;
        let levels = stored
            .levels
            .into_iter()
            .map(|level| level.map(&upgrade))
            .collect();
        Ok(Levels { levels })
    }

    #[cfg(feature = "save")]
    impl<E> crate::versioned::HoldsEvents<E> for Levels<E> {
        fn read_old<'de, Old: Deserialize<'de>, D: Deserializer<'de>>(
            stored: D,
            upgrade: impl Fn(Old) -> Option<E>,
        ) -> Result<Self, D::Error> {
            read(stored, upgrade)
        }
    }

    impl<'de, E: Deserialize<'de>> Deserialize<'de> for Levels<E> {
        fn deserialize<D: Deserializer<'de>>(stored: D) -> Result<Self, D::Error> {
            read(stored, Some)
        }
    }
}
