use std::collections::BTreeMap;
use std::iter::successors;

use serde::{Deserialize, Serialize};

use super::{Jobs, NONE};

/// Jobs in order, linked through their own slots, so that any of them leaves in constant time. A
/// job is in one line at most.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Line {
    /// Whether higher priorities stand ahead. If not, every job counts as priority 0.
    pub(crate) ranked: bool,
    /// Priority 0, apart so that most lines never touch the map.
    pub(crate) plain: List,
    /// The other priorities that have jobs.
    pub(crate) levels: BTreeMap<i32, List>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct List {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

impl Default for List {
    fn default() -> Self {
        Self {
            first: NONE,
            last: NONE,
        }
    }
}

/// Where a job joins those of its own priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Front,
    Back,
}

impl Line {
    pub(crate) fn new(ranked: bool) -> Self {
        Self {
            ranked,
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn first(&self) -> Option<u32> {
        let plain = link(self.plain.first);
        if !self.ranked {
            return plain;
        }
        match self.levels.last_key_value() {
            Some((&priority, list)) if priority > 0 || plain.is_none() => Some(list.first),
            _ => plain,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, jobs: &mut Jobs, job: u32, end: End) {
        let priority = jobs[job].priority;
        if self.ranked && priority != 0 {
            self.levels
                .entry(priority)
                .or_default()
                .push(jobs, job, end);
        } else {
            self.plain.push(jobs, job, end);
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, jobs: &mut Jobs, job: u32) {
        let priority = jobs[job].priority;
        if !self.ranked || priority == 0 {
            self.plain.remove(jobs, job);
        } else if let Some(list) = self.levels.get_mut(&priority) {
            list.remove(jobs, job);
            if list.first == NONE {
                self.levels.remove(&priority);
            }
        }
    }

    pub(crate) fn iter<'a>(&'a self, jobs: &'a Jobs) -> impl Iterator<Item = u32> + 'a {
        let lists = self.lists().rev();
        lists.flat_map(|(_, list)| successors(link(list.first), |&job| link(jobs[job].next)))
    }

    pub(crate) fn iter_back<'a>(&'a self, jobs: &'a Jobs) -> impl Iterator<Item = u32> + 'a {
        let lists = self.lists();
        lists.flat_map(|(_, list)| successors(link(list.last), |&job| link(jobs[job].previous)))
    }

    /// Lowest priority first.
    fn lists(&self) -> impl DoubleEndedIterator<Item = (&i32, &List)> {
        let below = self.levels.range(..0);
        below
            .chain([(&0, &self.plain)])
            .chain(self.levels.range(1..))
    }

    /// Its jobs, if every link of a line that was loaded is in range and agrees with its opposite.
    pub(crate) fn checked(&self, jobs: &Jobs) -> Option<Vec<u32>> {
        if self.levels.contains_key(&0) || self.levels.values().any(|list| list.first == NONE) {
            return None;
        }
        let mut members = Vec::new();
        for (&priority, list) in self.lists() {
            let (mut previous, mut current) = (NONE, list.first);
            while current != NONE {
                let job = jobs.get(current)?;
                if job.previous != previous || priority != job.priority * i32::from(self.ranked) {
                    return None;
                }
                members.push(current);
                (previous, current) = (current, job.next);
            }
            if previous != list.last {
                return None;
            }
        }
        Some(members)
    }
}

impl List {
    #[inline]
    fn push(&mut self, jobs: &mut Jobs, job: u32, end: End) {
        let (previous, next) = match end {
            End::Front => (NONE, self.first),
            End::Back => (self.last, NONE),
        };
        self.join(jobs, previous, job);
        self.join(jobs, job, next);
    }

    #[inline]
    fn remove(&mut self, jobs: &mut Jobs, job: u32) {
        self.join(jobs, jobs[job].previous, jobs[job].next);
    }

    #[inline]
    fn join(&mut self, jobs: &mut Jobs, ahead: u32, behind: u32) {
        match ahead {
            NONE => self.first = behind,
            _ => jobs[ahead].next = behind,
        }
        match behind {
            NONE => self.last = ahead,
            _ => jobs[behind].previous = ahead,
        }
    }
}

#[inline]
fn link(job: u32) -> Option<u32> {
    (job != NONE).then_some(job)
}
