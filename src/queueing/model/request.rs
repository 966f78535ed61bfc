use serde::{Deserialize, Serialize};

use super::times::span;
use crate::Span;

/// The terms of one visit, where they differ from what the station and the client's class say.
///
/// ```
/// use hecs_desk::queueing::Request;
///
/// Request::new().units(3).priority(1).patience(60.0).lasting(12.5);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Request<'a> {
    pub(in crate::queueing) class: Option<&'a str>,
    units: Option<u32>,
    priority: Option<i32>,
    patience: Option<f64>,
    service: Option<f64>,
}

/// A [`Request`] whose times have been checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::queueing) struct Terms {
    pub(in crate::queueing) class: Option<u16>,
    pub(in crate::queueing) units: Option<u32>,
    pub(in crate::queueing) priority: Option<i32>,
    pub(in crate::queueing) patience: Option<Span>,
    pub(in crate::queueing) service: Option<Span>,
}

impl Terms {
    pub(in crate::queueing) const USUAL: Self = Self {
        class: None,
        units: None,
        priority: None,
        patience: None,
        service: None,
    };
}

impl<'a> Request<'a> {
    /// The usual terms.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks as one of this class. A client stays of that class afterwards.
    pub fn class(mut self, class: &'a str) -> Self {
        self.class = Some(class);
        self
    }

    /// Asks for this many servers at once.
    pub fn units(mut self, units: u32) -> Self {
        self.units = Some(units);
        self
    }

    /// Asks with this priority. Higher goes first.
    pub fn priority(mut self, priority: i32) -> Self {
        self.priority = Some(priority);
        self
    }

    /// Gives up after waiting this many seconds.
    pub fn patience(mut self, seconds: f64) -> Self {
        self.patience = Some(seconds);
        self
    }

    /// Keeps the servers for this many seconds of service. Infinity keeps them until released.
    pub fn lasting(mut self, seconds: f64) -> Self {
        self.service = Some(seconds);
        self
    }

    pub(in crate::queueing) fn terms(self) -> Result<Terms, String> {
        let checked = |seconds: Option<f64>, what: &str| {
            let span = seconds.map(span).transpose();
            span.map_err(|flaw| format!("the {what} of a request {flaw}"))
        };
        Ok(Terms {
            class: None,
            units: self.units,
            priority: self.priority,
            patience: checked(self.patience, "patience")?,
            service: checked(self.service, "service time")?,
        })
    }
}
