/// The description of a stock: a store of items, or a container of something measured.
///
/// Whoever takes from one that has too little, or puts into one that has too little room, waits in
/// order of arrival or [by priority](Self::by_priority), for ever or until a timeout. See
/// [`Queues::take`](crate::queueing::Queues::take).
///
/// ```
/// use hecs_desk::queueing::Stock;
///
/// Stock::container("tank", 200.0).level(150.0);
/// Stock::store("shelf", 12);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Stock {
    pub(in crate::queueing) name: String,
    pub(in crate::queueing) holds_items: bool,
    pub(in crate::queueing) capacity: f64,
    pub(in crate::queueing) level: f64,
    pub(in crate::queueing) ranked: bool,
}

impl Stock {
    /// An empty container for an amount of up to `capacity`, which may be infinite.
    pub fn container(name: impl Into<String>, capacity: f64) -> Self {
        Self {
            name: name.into(),
            holds_items: false,
            capacity,
            level: 0.0,
            ranked: false,
        }
    }

    /// An empty store for up to `capacity` items. The items are entities, and come out in the
    /// order in which they went in.
    pub fn store(name: impl Into<String>, capacity: u32) -> Self {
        Self {
            holds_items: true,
            ..Self::container(name, f64::from(capacity))
        }
    }

    /// Serves those who wait by priority, and in order of arrival among equals. A client has the
    /// priority of its class, and any other entity 0, until
    /// [`set_priority_at`](crate::queueing::Queues::set_priority_at) changes it.
    pub fn by_priority(mut self) -> Self {
        self.ranked = true;
        self
    }

    /// Starts a container with this amount in it.
    pub fn level(mut self, amount: f64) -> Self {
        self.level = amount;
        self
    }
}
