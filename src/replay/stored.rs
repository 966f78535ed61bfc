//! Recordings in files.

use std::path::Path;

use hecs::World;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};

use super::{
    Recording,
    keyframes::Keyframes,
    recording::{Place, Recorded},
};
use crate::{
    Event, Scheduler, Time,
    save::{
        Error, Format, Schema, Snapshot,
        container::{self, Content},
        digest,
        fields::Fields,
        file,
        floats::Exact,
        read::Failure,
        read_back,
    },
};

const FORMAT_VERSION: u32 = 1;

impl<E: Event, I: Clone + Serialize + DeserializeOwned> Recording<E, I> {
    /// Saves the whole recording: as JSON if the name ends in `.json`, and otherwise as binary.
    ///
    /// The scheduler tells where a live recording ends. An error or a crash leaves the old file
    /// whole. Snapshots for seeking are not stored, but taken again as the replay passes.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] or [`Error::Io`].
    pub fn save(&self, path: impl AsRef<Path>, scheduler: &Scheduler<E>) -> Result<(), Error> {
        let path = path.as_ref();
        file::write(path, &self.to_bytes(Format::of(path), scheduler)?)
    }

    /// Loads a recording, with the world and scheduler of its start. Step it to replay it.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], or as for [`from_bytes`](Self::from_bytes).
    pub fn load(
        schema: &Schema<E>,
        path: impl AsRef<Path>,
    ) -> Result<(Self, World, Scheduler<E>), Error> {
        Self::from_bytes(schema, &file::read(path.as_ref())?)
    }

    /// The content of the file that [`save`](Self::save) writes.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] if a component or an input would not load again as it is, or if the
    /// game was replaced by one that is not in the recording.
    pub fn to_bytes(&self, format: Format, scheduler: &Scheduler<E>) -> Result<Vec<u8>, Error> {
        let Some(had) = self.inputs_had(scheduler) else {
            return Err(Error::unwritable(self.replaced(scheduler)));
        };
        // A live game that was just rewound has not had the later inputs.
        let inputs = match self.is_replaying() {
            true => &self.inputs[..],
            false => &self.inputs[..had],
        };
        let stored = Written {
            version: FORMAT_VERSION,
            start: &self.keyframes.start().snapshot,
            inputs: Exact(inputs),
            end: self.end(scheduler),
        };
        let bytes = container::encode(Content::Recording, format, &stored)?;
        let read = Self::from_bytes(self.keyframes.schema(), &bytes).and_then(|(read, ..)| {
            stored.start.compare(&read.keyframes.start().snapshot)?;
            read_back::compare("an input", inputs, &read.inputs)
        });
        let misfit = || {
            let fit = read_back::fits_binary(inputs, |input| {
                let read = Vec::<Recorded<I>>::deserialize(input);
                read.is_ok_and(|read| digest::is_same(inputs, &read))
            });
            (stored.start.binary_misfit()).or((!fit).then(|| "an input".into()))
        };
        read.map_err(|error| read_back::refusal(format, error, misfit))?;
        Ok(bytes)
    }

    /// As [`load`](Self::load), from a file's content.
    ///
    /// # Errors
    ///
    /// As for [`Schema::from_bytes`] and [`Snapshot::restore`].
    pub fn from_bytes(
        schema: &Schema<E>,
        bytes: &[u8],
    ) -> Result<(Self, World, Scheduler<E>), Error> {
        let failure = Failure::default();
        let seed = Read {
            schema,
            failure: &failure,
            start: None,
            inputs: Vec::new(),
            end: None,
        };
        let (start, inputs, end) = container::decode(Content::Recording, bytes, seed, &failure)?;
        let (world, scheduler) = start.restore()?;
        let first = Place::of(&scheduler);
        let places = inputs.iter().map(|recorded| recorded.after);
        let places = [first].into_iter().chain(places).chain([end]);
        if end.time == Time::NEVER || !places.is_sorted_by(|a, b| a.is_by(*b)) {
            let reason = "the recording's start, inputs and end are not in order of time";
            return Err(Error::invalid(reason));
        }
        let keyframes = Keyframes::new(schema, start, first, world.len());
        let recording = Self::new(keyframes, inputs, Some(end), &scheduler);
        Ok((recording, world, scheduler))
    }
}

#[derive(Serialize)]
#[serde(rename = "Recording", bound = "I: Serialize")]
struct Written<'a, E: Event, I> {
    version: u32,
    start: &'a Snapshot<E>,
    inputs: Exact<&'a [Recorded<I>]>,
    end: Place,
}

struct Read<'a, E: Event, I> {
    schema: &'a Schema<E>,
    failure: &'a Failure,
    start: Option<Snapshot<E>>,
    inputs: Vec<Recorded<I>>,
    end: Option<Place>,
}

impl<'de, E: Event, I: DeserializeOwned> Fields<'de> for Read<'_, E, I> {
    const NAME: &'static str = "Recording";
    const FIELDS: &'static [&'static str] = &["version", "start", "inputs", "end"];

    fn field<D: Deserializer<'de>>(&mut self, name: &str, value: D) -> Result<(), D::Error> {
        match name {
            "version" => _ = self.failure.check_version(value, FORMAT_VERSION)?,
            "start" => self.start = Some(self.schema.seed(self.failure).deserialize(value)?),
            "inputs" => {
                let inputs = Exact(std::marker::PhantomData).deserialize(value);
                self.inputs = inputs.map_err(|error| {
                    let cause = Error::invalid(format!("an input: {error}"));
                    self.failure.raise::<D::Error>(cause)
                })?;
            }
            _ => self.end = Some(Place::deserialize(value)?),
        }
        Ok(())
    }
}

impl<'de, E: Event, I: DeserializeOwned> DeserializeSeed<'de> for Read<'_, E, I> {
    type Value = (Snapshot<E>, Vec<Recorded<I>>, Place);

    fn deserialize<D: Deserializer<'de>>(mut self, value: D) -> Result<Self::Value, D::Error> {
        self.fill(value)?;
        let (start, end) = self.start.zip(self.end).expect("every field was read");
        Ok((start, self.inputs, end))
    }
}
