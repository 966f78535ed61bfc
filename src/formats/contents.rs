//! What a snapshot holds, with the event type erased, so that files are written and read by one copy
//! of the code.

use std::{path::Path, sync::Arc};

use hecs::{Entity, World};

use super::{
    AnyList, Error, Format, Header, List,
    container::{self, Content, Encoded},
    file,
    table::{EmptyUnlisted, Tables},
};
use crate::{Checkpoint, Event, Scheduler, scheduler::News};

pub(crate) struct Contents {
    pub(super) list: Arc<List>,
    pub(super) world: Tables,
    pub(super) checkpoint: Checkpoint,
    /// The [`News`] that is unheard.
    pub(super) news: AnyList,
    /// Those that wait for the next step. They have the form of news with a void ticket, so that the
    /// same code writes, reads and upgrades both.
    pub(super) inputs: AnyList,
    pub(super) note: Arc<str>,
    /// The version of the game that made it.
    pub(crate) version: u32,
    /// The version whose types it holds, which is a later one after an upgrade.
    pub(super) holds_version: u32,
    /// Read from outside, so that the checkpoint may not fit the world.
    pub(super) is_foreign: bool,
}

impl Contents {
    /// A new world and scheduler, without the inputs.
    pub(crate) fn restore<E: Event>(&self) -> Result<(World, Scheduler<E>), Error> {
        let (mut world, mut scheduler) = (self.world.build(), Scheduler::new());
        self.rewind_scheduler(&mut world, &mut scheduler)?;
        Ok((world, scheduler))
    }

    /// [`restore`](Self::restore) in place.
    pub(crate) fn rewind<E: Event>(
        &self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), Error> {
        if !self.is_foreign {
            // The components that are overwritten have nothing to tell.
            scheduler.mailbox().listen(false);
            if self.world.overwrite(world) {
                return self.rewind_scheduler(world, scheduler);
            }
        }
        let mut rebuilt = self.world.build();
        self.rewind_scheduler(&mut rebuilt, scheduler)?;
        *world = rebuilt;
        Ok(())
    }

    fn rewind_scheduler<E: Event>(
        &self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), Error> {
        scheduler.rewind(&self.checkpoint, world)?;
        let news = self.news.items::<News<E>>();
        scheduler.sim_state().news.extend(news.iter().cloned());
        Ok(())
    }

    /// Takes the game that an upgrade has made, and keeps what is known of the file.
    pub(crate) fn retake<E: Event + serde::Serialize>(
        &mut self,
        world: &mut World,
        scheduler: &Scheduler<E>,
        list: &List,
    ) -> Result<(), Error> {
        self.world = Tables::copy(world, list, EmptyUnlisted::LeaveOut)?;
        self.checkpoint = scheduler.checkpoint();
        self.news = AnyList::new(scheduler.news().iter().cloned().collect());
        Ok(())
    }

    /// Each component of this type, with its entity.
    #[cfg(feature = "script")]
    pub(crate) fn rows_mut<T: hecs::Component>(
        &mut self,
    ) -> impl Iterator<Item = (Entity, &mut T)> {
        self.world.tables.iter_mut().flat_map(|table| {
            let rows = table.columns.iter_mut().flat_map(|it| it.1.rows_mut());
            table.entities.iter().copied().zip(rows)
        })
    }

    pub(crate) fn header(&self) -> Header {
        Header {
            game: self.list.name.clone(),
            version: self.holds_version,
            time: self.checkpoint.now(),
            note: self.note.to_string(),
        }
    }

    pub(crate) fn to_bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        let (header, content) = (self.header(), self.laid_out(format));
        let Encoded { bytes, expanded } =
            container::encode(Content::Save, format, &header, &content)?;
        let read = Self::from_bytes(&self.list, &bytes, expanded).map_err(Error::would_not_load)?;
        self.check_read_back(&read)?;
        Ok(bytes)
    }

    pub(crate) fn save(&self, path: &Path) -> Result<(), Error> {
        file::write(path, &self.to_bytes(Format::of(path))?)
    }

    pub(crate) fn estimated_bytes(&self) -> usize {
        let handles = self.world.live() + self.world.free.len();
        let columns = self.world.tables.iter().flat_map(|table| &table.columns);
        let values = columns.map(|column| size_of_val(column) + column.1.estimated_bytes());
        size_of::<Self>() + handles * size_of::<Entity>() + values.sum::<usize>()
    }
}
