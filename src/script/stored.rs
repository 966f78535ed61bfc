//! Scripts in files: how they are written, whether they fit today's code, and how an upgrade mends them.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::{Entity, World};
use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::__support::{Body, Code, Context, Locals, Made, Origin, Outline, Place, Shown, keep};
use super::frames::{Frame, More, Ready, Running, Want};
use super::{Saved, Script};
use crate::formats::{self, ColumnType, Contents, Raw, Schema};
use crate::scheduled::Tie;
use crate::versioned::{HoldsEvents, Version};
use crate::{Error, Event, Sim};

/// The scripts of a game, by name.
pub(super) type List<E> = BTreeMap<&'static str, (&'static Outline, fn(Origin<'_>) -> Made<E>)>;

pub(super) fn unlisted(name: &str) -> String {
    format!("the script `{name}` is not listed; write `sim.add(script::layer().with::<{name}>())`")
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "Script")]
pub(super) struct Stored<S, P, L> {
    name: S,
    place: S,
    /// The hash of the name of each of its places, in their order.
    places: P,
    locals: L,
}

/// A script from a file, until the game's list has given it its code.
pub(super) type Unread = Stored<String, Vec<u32>, Locals>;

struct Places(&'static [Place]);

impl Serialize for Places {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|place| place.hash))
    }
}

struct Values<'a>(Shown<'a>);

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Both kinds of file call themselves human-readable, and a checksum does not.
        if serializer.is_human_readable() {
            let locals = self.0.iter();
            return serializer
                .collect_map(locals.map(|it| (it.0, it.1 as &dyn erased_serde::Serialize)));
        }
        let digests: Result<Vec<_>, _> =
            self.0.iter().map(|it| Ok((it.0, it.1.digest()?))).collect();
        serializer
            .collect_map(digests.map_err(|error: serde::de::value::Error| S::Error::custom(error))?)
    }
}

impl<E> Serialize for Code<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (outline, mut locals) = (self.0.outline(), Shown::new());
        let place = outline.places[self.0.show(&mut locals)].name;
        let (places, locals) = (Places(outline.places), Values(locals));
        Stored {
            name: outline.name,
            place,
            places,
            locals,
        }
        .serialize(serializer)
    }
}

impl<'de, E> Deserialize<'de> for Code<E> {
    fn deserialize<D: Deserializer<'de>>(stored: D) -> Result<Self, D::Error> {
        Unread::deserialize(stored).map(|unread| Self(Box::new(unread)))
    }
}

/// It is seen only by the upgrades of its file.
impl<E> Body<E> for Unread {
    fn resume(&mut self, _: Option<&mut Sim<E>>, _: &mut Context<E>)
    where
        E: Event,
    {
    }

    fn outline(&self) -> &'static Outline {
        &Outline {
            name: "of an old save",
            file: "",
            starts_plain: false,
            places: const { &[Place::new("start", 0)] },
        }
    }

    fn show(&self, _: &mut Shown<'_>) -> usize {
        0
    }

    fn copy(&self) -> Code<E> {
        Code(Box::new(self.clone()))
    }

    fn unread(&mut self) -> Option<&mut Unread> {
        Some(self)
    }
}

impl Unread {
    fn read<E>(&self, list: &List<E>) -> Result<Code<E>, String> {
        let &(outline, make) = list.get(&*self.name).ok_or_else(|| unlisted(&self.name))?;
        let today = outline.places;
        let order =
            (self.places.iter()).filter_map(|&hash| today.iter().position(|it| it.hash == hash));
        let order: Vec<_> = order.collect();
        let swapped = order.windows(2).find(|pair| pair[0] > pair[1]);
        let code = match (today.iter().position(|it| it.name == self.place), swapped) {
            (None, _) => {
                let names = Vec::from_iter(today.iter().map(|it| it.name));
                Err(format!("it has no such wait now, but {names:?}"))
            }
            (Some(1..), Some(pair)) => {
                let [early, late] = [pair[1], pair[0]].map(|index| today[index].name);
                Err(format!(
                    "`{early}` now comes before `{late}`, so a step could be done twice or never"
                ))
            }
            (Some(place), _) => match make(Origin::Saved(place, &self.locals)) {
                Made::Body(code) => code,
                Made::Outline(_) => unreachable!("it was asked for a body"),
            },
        };
        let Self { name, place, .. } = self;
        code.map_err(|why| format!("the script `{name}` cannot go on at `{place}`: {why}; mend that with `upgrade_script`"))
    }
}

impl<E: Event> Frame<E> {
    fn codes(&mut self) -> impl Iterator<Item = &mut Code<E>> {
        (self.code.iter_mut()).chain(self.more.iter_mut().flat_map(|it| &mut it.clean_ups))
    }
}

pub(crate) fn list_component<E: Event + Serialize + DeserializeOwned>(
    schema: Schema<E>,
) -> Schema<E> {
    read_with(
        schema.add(ColumnType::erased::<Running<E>>("hecs-desk.scripts")),
        Arc::default(),
    )
}

/// Has the schema give each script of a file its code, or refuse the file.
pub(super) fn read_with<E: Event>(mut schema: Schema<E>, list: Arc<List<E>>) -> Schema<E> {
    schema.upgrades_mut().finish = Some(Arc::new(move |contents: &mut Contents, _| {
        for (entity, running) in contents.rows_mut::<Running<E>>() {
            let refuse =
                |why: &str| formats::Error::invalid(format!("on entity {entity:?}, {why}"));
            let frames = &mut running.frames;
            let is_whole = frames.iter().all(|it| it.id > 0 && it.code.is_some());
            if !is_whole
                || !frames.is_sorted_by(|a, b| a.id < b.id)
                || frames.first().is_some_and(|it| it.is_called)
            {
                return Err(refuse("the scripts are in a state that no run can leave"));
            }
            for code in frames.iter_mut().flat_map(Frame::codes) {
                if let Some(unread) = code.0.unread() {
                    *code = unread.read(&list).map_err(|why| refuse(&why))?;
                }
            }
        }
        Ok(())
    }));
    schema
}

impl<E: Event> HoldsEvents<E> for Running<E> {
    fn read_old<'de, Old: DeserializeOwned, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "Scripts", bound = "Old: Deserialize<'de>")]
        struct Scripts<E: Event, Old> {
            version: Version,
            frames: Vec<Frame<E, Old>>,
        }
        let Scripts::<E, Old> { version, frames } = Scripts::deserialize(stored)?;
        let upgrade_more = |more: More<E, Old>| {
            let wants = more
                .wants
                .into_iter()
                .map(|(path, want)| Some((path, want.map(&upgrade)?)));
            let ready = more.ready.map(
                |Ready {
                     path,
                     outcome,
                     event,
                 }| {
                    let event = event.map_or(Some(None), |old| upgrade(old).map(Some))?;
                    Some(Ready {
                        path,
                        outcome,
                        event,
                    })
                },
            );
            Some(Box::new(More {
                wants: wants.collect::<Option<_>>()?,
                ready: ready.map_or(Some(None), |it| it.map(Some))?,
                clean_ups: more.clean_ups,
                starts_again: more.starts_again,
            }))
        };
        let frames = frames.into_iter().map(
            |Frame {
                 id,
                 is_called,
                 code,
                 waiting,
                 more,
                 ..
             }| {
                let more = more.map_or(Some(None), |more| upgrade_more(*more).map(Some))?;
                Some(Frame {
                    id,
                    is_called,
                    code,
                    waiting,
                    more,
                    is_plain: false,
                    stores: [None; 2],
                })
            },
        );
        let dropped = || {
            D::Error::custom(
                "a script needs an event that an upgrade has dropped; give it any, and mend the script with `upgrade_script`",
            )
        };
        let (frames, tie) = (
            frames.collect::<Option<_>>().ok_or_else(dropped)?,
            Tie::default(),
        );
        Ok(Self {
            version,
            frames,
            tie,
        })
    }
}

impl<Old> Want<Old> {
    fn map<New>(self, upgrade: impl Fn(Old) -> Option<New>) -> Option<Want<New>> {
        Some(match self {
            Self::Woken(target, event) => Want::Woken(target, upgrade(event)?),
            Self::Sleep(span) => Want::Sleep(span),
            Self::Timeout(span) => Want::Timeout(span),
            Self::Until(time) => Want::Until(time),
            Self::Request(request) => Want::Request(request),
            Self::Mark(mark) => Want::Mark(mark),
            Self::Event(kind) => Want::Event(kind),
            Self::End(other) => Want::End(other),
            Self::Interruption => Want::Interruption,
            Self::Call => Want::Call,
        })
    }
}

/// A script in an old save, as [`Schema::upgrade_script`] gives it.
#[expect(missing_debug_implementations, reason = "its locals have no types yet")]
pub struct OldScript<'a, E> {
    entity: Entity,
    unread: &'a mut Unread,
    again: Option<Code<E>>,
}

impl<E> OldScript<'_, E> {
    /// The entity that runs it.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The name of the wait that it is at, or `start`.
    pub fn place(&self) -> &str {
        &self.unread.place
    }

    /// One of the locals that it had there.
    ///
    /// # Errors
    ///
    /// If it had none of this name and type.
    pub fn local<T: Saved>(&self, name: &str) -> Result<T, Error> {
        keep().get(&self.unread.locals, name).map_err(Error::other)
    }

    /// Adds a local, or changes one.
    ///
    /// # Errors
    ///
    /// If the value cannot be written.
    pub fn set_local(&mut self, name: &str, value: &impl Saved) -> Result<(), Error> {
        self.unread.locals.0.insert(name.into(), Raw::new(value)?);
        Ok(())
    }

    /// When the wait that it is in has ended, it goes on after this one, whatever their order now is.
    pub fn go_on_at(&mut self, place: &str) {
        (self.unread.place, self.unread.places) = (place.into(), Vec::new());
    }

    /// The script now has this name.
    pub fn rename(&mut self, name: &str) {
        self.unread.name = name.into();
    }

    /// It ends as if it were stopped, and this script starts in its place, for the same caller.
    pub fn start_again<R>(&mut self, script: Script<E, R>) {
        self.again = Some(script.0);
    }
}

pub(crate) fn upgrade<E: Event>(
    world: &mut World,
    name: &str,
    upgrade: &impl Fn(&mut OldScript<'_, E>, &World) -> Result<(), Error>,
) -> Result<(), Error> {
    let world = &*world;
    for (entity, running) in &mut world.query::<(Entity, &mut Running<E>)>() {
        for index in 0..running.frames.len() {
            let mut again = None;
            for (number, code) in running.frames[index].codes().enumerate() {
                let Some(unread) = code.0.unread().filter(|it| it.name == name) else {
                    continue;
                };
                let mut old = OldScript {
                    entity,
                    unread,
                    again: None,
                };
                upgrade(&mut old, world)?;
                if let Some(new) = old.again {
                    again = again.or((number == 0).then(|| new.clone()));
                    *code = new;
                }
            }
            // The scripts that it has called end with it, so they need not fit.
            let callees = index + 1..running.run_of(index).end;
            if let Some(new) = again {
                running.frames[index].more().starts_again = true;
                running.frames[callees]
                    .iter_mut()
                    .for_each(|it| it.code = Some(new.clone()));
            }
        }
    }
    Ok(())
}
