//! All that differs between a desktop and a browser: options, output, saves, the clock, sleep and the end of the program.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

#[cfg(target_family = "wasm")]
pub(crate) use browser::*;
#[cfg(not(target_family = "wasm"))]
pub(crate) use desktop::*;

/// Whether this is the browser, which has no files, cannot sleep and paces the frames itself.
pub(crate) const IS_BROWSER: bool = cfg!(target_family = "wasm");

/// What stands before the name of an option: nothing, in a page's address.
pub(crate) const DASHES: &str = if IS_BROWSER { "" } else { "--" };
