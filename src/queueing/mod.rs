//! The queueing layer.
