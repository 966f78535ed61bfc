//! The contact layer, through its public API.

mod all_pairs;
mod cases;
mod casts;
mod despawning;
mod falling;
mod gas;
mod geometry;
mod handlers;
mod jams;
mod marching;
mod mayhem;
mod piles;
mod polygons;
mod queries;
mod rates;
mod refusals;
mod rig;
mod saving;
mod sensors;
mod tiles;
mod walls;
mod wrapping;
