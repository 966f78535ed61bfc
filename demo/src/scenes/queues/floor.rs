//! Where the stations, the walks and the passengers are.

use std::collections::BTreeMap;

use hecs_desk::Time;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::queueing::{Activity, Client, Network};

use super::plan::{DESKS, WALKS};
use crate::paint::Point;

pub(super) const RADIUS: f64 = 0.6;
/// The middle of the servers of each of `DESKS`.
pub(super) const SERVERS: [Point; 4] = [[24.0, 45.0], [54.0, 53.0], [54.0, 36.0], [85.0, 45.0]];
/// From the entrance of a queue to its servers.
pub(super) const LANE: f64 = 17.0;
/// How many of a queue are drawn.
pub(super) const PLACES: usize = 10;
/// The course of each of `WALKS`.
pub(super) const PATHS: [&[Point]; 7] = [
    &[[0.0, 45.0], [7.0, 45.0]],
    &[[24.0, 45.0], [29.0, 45.0], [33.0, 53.0], [37.0, 53.0]],
    &[[24.0, 45.0], [29.0, 45.0], [33.0, 36.0], [37.0, 36.0]],
    &[[54.0, 53.0], [60.0, 53.0], [64.0, 45.0], [68.0, 45.0]],
    &[[54.0, 36.0], [60.0, 36.0], [64.0, 45.0], [68.0, 45.0]],
    &[
        [85.0, 45.0],
        [90.0, 45.0],
        [90.0, 63.0],
        [3.0, 63.0],
        [3.0, 45.0],
        [7.0, 45.0],
    ],
    &[[85.0, 45.0], [97.0, 45.0]],
];
/// How fast a passenger goes up a queue to its place.
const PACE: f64 = 50.0;

/// The places of the passengers in the latest frame.
#[derive(Debug, Default)]
pub(super) struct Floor {
    pub(super) passengers: BTreeMap<Entity, (Point, Activity)>,
    /// Who is at each server, so that nobody changes seat when a neighbour leaves.
    pub(super) seats: [[Option<Entity>; 2]; 4],
}

impl Floor {
    pub(super) fn update(&mut self, world: &World, network: &Network, now: Time) {
        let desks = DESKS.map(|(name, _)| network.entity(name).ok());
        let walks = WALKS.map(|(name, _, _)| network.entity(name).ok());
        let status = |entity: Entity| network.client(&*world.get::<&Client>(entity).ok()?);
        for (seats, desk) in self.seats.iter_mut().zip(desks) {
            for seat in seats {
                *seat = seat.filter(|&it| {
                    status(it)
                        .is_some_and(|it| it.station == desk && it.activity != Activity::Waiting)
                });
            }
        }
        self.passengers.clear();
        for (entity, client) in &mut world.query::<(Entity, &Client)>() {
            let Some(status) = network.client(client) else {
                continue;
            };
            let seconds = (now - status.arrived).as_secs_f64();
            if let Some(walk) = walks.iter().position(|walk| *walk == status.station) {
                let at = along(PATHS[walk], seconds / WALKS[walk].1);
                self.passengers.insert(entity, (at, Activity::Idle));
            } else if let Some(desk) = desks.iter().position(|desk| *desk == status.station)
                && let Some(goal) = self.goal(network, desk, entity, status.activity)
            {
                let [x, y] = SERVERS[desk];
                let reached = x - LANE + PACE * seconds;
                let at = if reached < goal[0] {
                    [reached, y]
                } else {
                    goal
                };
                self.passengers.insert(entity, (at, status.activity));
            }
        }
    }

    /// Where a passenger at a station belongs, unless it is too far back to be drawn.
    fn goal(
        &mut self,
        network: &Network,
        desk: usize,
        entity: Entity,
        activity: Activity,
    ) -> Option<Point> {
        if activity == Activity::Waiting {
            let place = network
                .queue(DESKS[desk].0)
                .ok()?
                .take(PLACES)
                .position(|it| it == entity)?;
            return Some([
                SERVERS[desk][0] - 3.2 - 1.42 * place as f64,
                SERVERS[desk][1],
            ]);
        }
        let seats = &mut self.seats[desk][..DESKS[desk].1 as usize];
        let own = seats.iter().position(|seat| *seat == Some(entity));
        let index = own.or(seats.iter().position(Option::is_none))?;
        seats[index] = Some(entity);
        Some(seat(desk, index))
    }
}

pub(super) fn seat(desk: usize, index: usize) -> Point {
    let [x, y] = SERVERS[desk];
    [
        x,
        y + 1.7 * (f64::from(DESKS[desk].1 - 1) - 2.0 * index as f64),
    ]
}

/// The point at this share of a path's length.
fn along(path: &[Point], share: f64) -> Point {
    let length = |leg: &[Point]| (leg[1][0] - leg[0][0]).hypot(leg[1][1] - leg[0][1]);
    let mut left = share * path.windows(2).map(length).sum::<f64>();
    for leg in path.windows(2) {
        if left <= length(leg) {
            return [0, 1]
                .map(|axis| leg[0][axis] + (leg[1][axis] - leg[0][axis]) * left / length(leg));
        }
        left -= length(leg);
    }
    path[path.len() - 1]
}
