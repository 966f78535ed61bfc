//! Regions in a world file. One that leaves memory is written at once, but counts only from the next commit.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use hecs::Entity;
use rusqlite::params;
use serde::{Serialize, de::DeserializeOwned};

use super::all::Slot;
use super::shelf::Place;
use super::{Region, Regions};
use crate::formats::{Point, Recorded, Schema, inputs};
use crate::keep::file::{File, State};
use crate::replay::RULES;
use crate::scheduler::Mark;
use crate::{Error, Event, Span, Time};

/// Commits come no more often than this, and take no more than a tenth of the time.
const SHORTEST_GAP: Duration = Duration::from_secs(10);
/// So many regions are saved at once for a commit.
const BATCH: usize = 64;

pub(super) struct Kept {
    file: File,
    /// The regions, and the inboxes, that the file does not have as they are.
    regions: BTreeSet<u64>,
    inboxes: BTreeSet<u64>,
    next_commit: Instant,
    /// A handler has failed, and the game has not gone on.
    pub(super) has_failed: bool,
}

impl<E: Event + Serialize + DeserializeOwned> Regions<E> {
    /// [`new`](Self::new) with a world file, which is made if there is none. It goes on from the last
    /// [commit](Self::commit). If that was by an older [version](Schema::version), every region is upgraded first.
    ///
    /// # Errors
    ///
    /// A [`keep::Error`](crate::keep::Error), or a [`Failure`](super::Failure) of an upgrade. Both leave the file alone.
    pub fn open(
        path: impl AsRef<Path>,
        schema: Schema<E>,
        least_delay: impl Into<Span>,
        set_up: impl Fn(&mut Region<E>) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let mut regions = Self::new(schema, least_delay, set_up)?;
        let (file, state) = File::open(path.as_ref(), "regions")?;
        regions.read_index(&file)?;
        let (none, next_commit) = (BTreeSet::new(), Instant::now() + SHORTEST_GAP);
        // Until it is whole, dropping it must not commit.
        regions.kept = Some(Kept {
            file,
            regions: none.clone(),
            inboxes: none,
            next_commit,
            has_failed: true,
        });
        if let Some(State { version, point, .. }) = state {
            let (is_old, mut ids) = (
                version != regions.maker.schema.list.version,
                Vec::from_iter(regions.ids()),
            );
            regions.now = point.time;
            // One region is enough to tell the file of another game.
            ids.truncate(if is_old { usize::MAX } else { 1 });
            regions.visit(
                ids,
                if is_old { point.time } else { Time::ZERO },
                &|_, _| Ok(()),
            )?;
            let all = Vec::from_iter(regions.slots.keys().copied().filter(|_| is_old));
            all.into_iter()
                .for_each(|id| regions.note_change(id, false));
        }
        regions.commit()?;
        Ok(regions)
    }

    /// Makes every region, and every post between them, durable as it is now: all of them or none.
    ///
    /// A run does this every 10 s or so, and so does dropping the regions, unless the last step or a
    /// loan since has failed.
    ///
    /// # Errors
    ///
    /// [`Error::NotSetUp`] if there is no file, or if a region cannot be saved. After a failure of the disk's, open
    /// the file again.
    pub fn commit(&mut self) -> Result<(), Error> {
        self.check_whole()?;
        let (started, changed) = (
            Instant::now(),
            Vec::from_iter(self.kept()?.regions.iter().copied()),
        );
        for batch in changed.chunks(BATCH) {
            for (id, save) in self.saves(batch)? {
                self.write_save(id, save)?;
            }
        }
        for id in self.kept()?.inboxes.clone() {
            let list = self.list_of_posts(id)?;
            self.write(|file| {
                file.write(|it| match list {
                    Some(list) => it
                        .prepare_cached("REPLACE INTO inputs VALUES (?, 0, ?)")?
                        .execute(params![id as i64, list]),
                    None => it
                        .prepare_cached("DELETE FROM inputs WHERE id = ?")?
                        .execute([id as i64]),
                })
            })?;
        }
        let (version, point) = (
            self.maker.schema.list.version,
            Point {
                time: self.now,
                events: 0,
                fingerprint: 0,
            },
        );
        self.write(|file| {
            file.commit(State {
                version,
                rules: RULES,
                point,
            })
        })?;
        let kept = self.kept()?;
        kept.inboxes.clear();
        (kept.next_commit, kept.has_failed) = (
            Instant::now() + SHORTEST_GAP.max(9 * started.elapsed()),
            false,
        );
        Ok(())
    }

    /// Commits, and copies the world file to a new one.
    ///
    /// # Errors
    ///
    /// As for [`commit`](Self::commit), or if `path` exists or cannot be written.
    pub fn back_up(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.commit()?;
        Ok(self.kept()?.file.back_up(path.as_ref())?)
    }

    pub(super) fn commit_if_due(&mut self) -> Result<(), Error> {
        let Some(kept) = &mut self.kept else {
            return Ok(());
        };
        kept.has_failed = false;
        if Instant::now() >= kept.next_commit {
            self.commit()
        } else {
            Ok(())
        }
    }

    fn kept(&mut self) -> Result<&mut Kept, Error> {
        self.kept.as_mut().ok_or(Error::NotSetUp {
            call: "Regions::open(..)",
        })
    }

    /// A failure undoes all since the last commit, and so loses the regions that have left memory meanwhile.
    fn write<T>(
        &mut self,
        work: impl FnOnce(&File) -> Result<T, crate::keep::Error>,
    ) -> Result<T, Error> {
        let written = work(&self.kept()?.file);
        self.is_open |= written.is_err();
        Ok(written?)
    }

    fn read_index(&mut self, file: &File) -> Result<(), Error> {
        let rows: Vec<(i64, i64, u32)> = file.read(|it| {
            it.prepare("SELECT id, next, entities FROM saves")?
                .query_map([], |row| row.try_into())?
                .collect()
        })?;
        for (id, next, entities) in rows {
            let (place, next) = (Place::Saved(None), Time::from_ticks(next as u64));
            self.slots.insert(
                id as u64,
                Slot {
                    place,
                    next,
                    entities,
                    ..Slot::default()
                },
            );
        }
        for (id, list) in file.lists()? {
            let inbox = &mut self.slots.entry(id as u64).or_default().inbox;
            for post in inputs::from_bytes::<E>(&self.maker.schema.list, None, &list)
                .map_err(|it| file.bad_content(it))?
            {
                inbox
                    .entry((post.after.time, post.after.events))
                    .or_default()
                    .push(post.input.1);
            }
        }
        let due = self.slots.iter().map(|(&id, slot)| (slot.due(), id));
        self.due = due.filter(|it| it.0 != Time::NEVER).collect();
        Ok(())
    }

    fn list_of_posts(&self, id: u64) -> Result<Option<Vec<u8>>, Error> {
        let inbox = self.slots.get(&id).into_iter().flat_map(|it| &it.inbox);
        let posts = Vec::from_iter(inbox.flat_map(|(&(time, events), posts)| {
            let (after, lineage) = (
                Point {
                    time,
                    events,
                    fingerprint: 0,
                },
                Mark::default(),
            );
            posts.iter().map(move |it| Recorded {
                after,
                input: (Entity::DANGLING, it.clone()),
                lineage,
            })
        }));
        Ok((!posts.is_empty())
            .then(|| inputs::to_bytes(&self.maker.schema.list, posts))
            .transpose()?)
    }

    pub(super) fn read_save(&self, id: u64) -> Result<Option<Vec<u8>>, Error> {
        let is_in_file = self
            .slots
            .get(&id)
            .is_some_and(|it| matches!(it.place, Place::Saved(None)));
        Ok(self
            .kept
            .as_ref()
            .filter(|_| is_in_file)
            .map(|it| it.file.save(id))
            .transpose()?)
    }

    /// Gives the save back if there is no file.
    pub(super) fn write_save(
        &mut self,
        id: u64,
        save: Option<Vec<u8>>,
    ) -> Result<Option<Vec<u8>>, Error> {
        let (Some(bytes), Some(_), Some(&Slot { next, entities, .. })) =
            (&save, &self.kept, self.slots.get(&id))
        else {
            return Ok(save);
        };
        self.write(|file| file.set_save(id, next, entities, bytes))?;
        self.kept()?.regions.remove(&id);
        Ok(None)
    }

    pub(super) fn has_changed(&self, id: u64) -> bool {
        self.kept.as_ref().is_none_or(|it| it.regions.contains(&id))
    }

    /// Its inbox may have changed, and with `is_whole` the region too.
    pub(super) fn note_change(&mut self, id: u64, is_whole: bool) {
        if let Some(kept) = &mut self.kept {
            kept.inboxes.insert(id);
            kept.regions.extend(is_whole.then_some(id));
        }
    }
}

impl<E: Event + Serialize + DeserializeOwned> Drop for Regions<E> {
    fn drop(&mut self) {
        if self.kept.as_ref().is_some_and(|it| !it.has_failed) && !std::thread::panicking() {
            _ = self.commit();
        }
    }
}
