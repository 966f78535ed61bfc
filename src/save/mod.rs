//! The save layer.
