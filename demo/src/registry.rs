//! Scenes with their types erased, so that they fit in one list.

use anyhow::{Context, Result};
use hecs_desk::replay::Recording;
use hecs_desk::save::{self, Schema};

use crate::cli::Options;
use crate::scene::{Model, Shell, View};
use crate::scenes::SCENES;
use crate::session::Summary;
use crate::window::{self, Stage};

pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) caption: &'static str,
    pub(crate) headless: fn(&Options) -> Result<Summary>,
    pub(crate) stage: fn(&Options) -> Result<Box<dyn Stage>>,
    #[cfg(test)]
    pub(crate) check_scrubbing: fn(),
}

impl Entry {
    pub(crate) const fn of<V: View>() -> Self {
        Self {
            name: V::Model::NAME,
            caption: V::Model::CAPTION,
            headless: crate::headless::run::<V>,
            stage: window::stage::<V>,
            #[cfg(test)]
            check_scrubbing: crate::session::tests::check_scrubbing::<V::Model>,
        }
    }
}

/// The scene that was named, or else that of the file to start from, or else the first.
pub(crate) fn choose(options: &Options) -> Result<&'static Entry> {
    let Some(name) = options.scene.clone().or_else(|| scene_of_file(options)) else {
        return Ok(&SCENES[0]);
    };
    let found = SCENES
        .iter()
        .find(|scene| scene.name.eq_ignore_ascii_case(&name));
    found.with_context(|| format!("the file is of {name:?}, which is not a scene of this demo"))
}

/// A schema without a name refuses the file, and tells whose it is. Other faults show when it is loaded.
fn scene_of_file(options: &Options) -> Option<String> {
    let nameless = Schema::<Shell>::new();
    let refusal = match (&options.load, &options.replay) {
        (Some(path), _) => nameless.load(path).err(),
        (_, Some(path)) => Recording::<Shell, ()>::load(&nameless, path).err(),
        _ => None,
    };
    match refusal? {
        save::Error::OtherGame { found, .. } => Some(found),
        _ => None,
    }
}
