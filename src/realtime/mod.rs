//! The realtime layer.
