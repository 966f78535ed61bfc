//! What the code that `#[script]` writes calls. Not part of the API, but for what `script` re-exports.
#![allow(
    missing_docs,
    missing_debug_implementations,
    clippy::missing_errors_doc
)]

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::task::{self, Poll, Waker};

use hecs::Entity;
use serde::{Serialize, de::DeserializeOwned};
use smallvec::SmallVec;

use super::frames::{Ready, Want};
use super::stored::Unread;
use super::{Script, Wait};
use crate::formats::{Raw, digest::Digest, reader::Read};
use crate::store::{Amount, Outcome, Side};
use crate::{Event, Scheduler, Sim, Span};

/// A value that a script can keep across a wait.
#[diagnostic::on_unimplemented(
    message = "a script cannot keep `{Self}` across a wait, since it could not be saved",
    label = "this is still used after a wait",
    note = "derive `Clone`, `Debug`, `Serialize` and `Deserialize` for it, or get it anew after the wait"
)]
pub trait Saved: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static> Saved for T {}

/// `#[script]` gives each script a type of the same name, for [`Scripts::with`](super::Scripts::with).
pub trait Listed<E: Event> {
    #[doc(hidden)]
    fn make(origin: Origin<'_>) -> Made<E>;
}

#[diagnostic::on_unimplemented(
    message = "a script's first parameter must be `sim: &mut Sim<YourEvent>`"
)]
pub trait SimOf {
    type Event;
}

impl<E: Event> SimOf for Sim<E> {
    type Event = E;
}

pub struct Outline {
    pub name: &'static str,
    pub file: &'static str,
    /// The start, and then each wait in the order of the source.
    pub places: &'static [Place],
    /// Whether it comes to its first wait without naming `sim`.
    pub starts_plain: bool,
}

pub struct Place {
    pub(super) name: &'static str,
    pub(super) line: u32,
    /// FNV-1a of the name. Saves hold it, so it must not change.
    pub(super) hash: u32,
}

impl Place {
    pub const fn new(name: &'static str, line: u32) -> Self {
        let (mut hash, mut bytes) = (0x811c_9dc5_u32, name.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), rest);
        }
        Self { name, line, hash }
    }
}

/// The types of a script's locals are known only inside one function, so that does all three jobs.
pub enum Origin<'a> {
    Nothing,
    /// An `Option` of the tuple of arguments.
    Start(&'a mut dyn Any),
    Saved(usize, &'a Locals),
}

pub enum Made<E> {
    Outline(&'static Outline),
    Body(Result<Code<E>, String>),
}

#[inline]
pub fn start<S: Listed<E>, E: Event, R>(arguments: impl Any) -> Script<E, R> {
    match S::make(Origin::Start(&mut Some(arguments))) {
        Made::Body(Ok(code)) => Script(code, PhantomData),
        _ => unreachable!("a start cannot fail"),
    }
}

#[inline]
pub fn arguments<A: Any>(given: &mut dyn Any) -> A {
    (given.downcast_mut().and_then(Option::take)).expect("the macro wrote both ends")
}

#[derive(Clone, serde::Deserialize)]
#[serde(transparent)]
pub struct Locals(pub(super) BTreeMap<String, Raw>);

/// What can be done with a local that is [`Saved`].
pub struct Keep<T>(fn(&Raw) -> Read<T>, fn(&T) -> &dyn Local);

pub fn keep<T: Saved>() -> Keep<T> {
    Keep(Raw::read, |local| local)
}

impl<T> Keep<T> {
    pub fn get(self, locals: &Locals, name: &str) -> Result<T, String> {
        let raw = (locals.0.get(name)).ok_or_else(|| format!("the save has no local `{name}`"))?;
        self.0(raw).map_err(|misfit| format!("its local `{name}` does not fit: {misfit}"))
    }

    pub fn put<'a>(self, shown: &mut Shown<'a>, name: &'static str, local: &'a T) {
        shown.push((name, self.1(local)));
    }
}

pub fn read<T>(locals: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    locals()
}

pub trait Local: Debug + erased_serde::Serialize {
    /// Erased serde would hide that a set has no order.
    fn digest(&self) -> Result<u64, serde::de::value::Error>;
}

impl<T: Saved> Local for T {
    fn digest(&self) -> Result<u64, serde::de::value::Error> {
        Digest::loose().with(self).map(Digest::finish)
    }
}

pub type Shown<'a> = SmallVec<[(&'static str, &'a dyn Local); 8]>;

/// A script at one of its places, with its locals.
pub struct Code<E>(pub(super) Box<dyn Body<E>>);

pub(super) trait Body<E>: Send + Sync {
    fn resume(&mut self, sim: Option<&mut Sim<E>>, cx: &mut Context<E>)
    where
        E: Event;
    fn outline(&self) -> &'static Outline;
    /// Returns the index of its place.
    fn show<'a>(&'a self, locals: &mut Shown<'a>) -> usize;
    fn copy(&self) -> Code<E>;

    fn unread(&mut self) -> Option<&mut Unread> {
        None
    }
}

impl<E> Clone for Code<E> {
    fn clone(&self) -> Self {
        self.0.copy()
    }
}

/// All but the first are closures that capture nothing, and so take no room.
#[derive(Clone)]
struct Machine<At, O, R, S>(At, O, R, S);

#[inline]
pub fn body<E: Event, At: Clone + Send + Sync + 'static>(
    outline: impl Fn() -> &'static Outline + Copy + Send + Sync + 'static,
    at: Result<At, String>,
    resume: impl Fn(&mut At, Option<&mut Sim<E>>, &mut Context<E>) + Copy + Send + Sync + 'static,
    show: impl for<'a> Fn(&'a At, &mut Shown<'a>) -> usize + Copy + Send + Sync + 'static,
) -> Made<E> {
    Made::Body(at.map(|at| Code(Box::new(Machine(at, outline, resume, show)))))
}

impl<E: Event, At, O, R, S> Body<E> for Machine<At, O, R, S>
where
    Self: Clone + Send + Sync + 'static,
    O: Fn() -> &'static Outline,
    R: Fn(&mut At, Option<&mut Sim<E>>, &mut Context<E>),
    S: for<'a> Fn(&'a At, &mut Shown<'a>) -> usize,
{
    fn resume(&mut self, sim: Option<&mut Sim<E>>, cx: &mut Context<E>) {
        self.2(&mut self.0, sim, cx);
    }

    fn outline(&self) -> &'static Outline {
        self.1()
    }

    fn show<'a>(&'a self, locals: &mut Shown<'a>) -> usize {
        self.3(&self.0, locals)
    }

    fn copy(&self) -> Code<E> {
        Code(Box::new(self.clone()))
    }
}

#[inline(always)]
pub fn poll<R>(code: impl Future<Output = R>) -> Poll<R> {
    std::pin::pin!(code).poll(&mut task::Context::from_waker(Waker::noop()))
}

#[inline(always)]
pub fn lent<'a, E: Event>(sim: &'a mut Option<&mut Sim<E>>) -> &'a mut Sim<E> {
    sim.as_deref_mut()
        .expect("only code that does not name `sim` runs without it")
}

pub type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// What a script may return if no other script has called it.
#[diagnostic::on_unimplemented(
    message = "nobody would hear of the `{Self}` that this script returns",
    label = "only a script that returns `()`, or a `Result` with an error type, can stand alone"
)]
pub trait Ending {
    fn error(self) -> Option<AnyError>;
}

impl Ending for () {
    fn error(self) -> Option<AnyError> {
        None
    }
}

impl<T, X: Into<AnyError>> Ending for Result<T, X> {
    fn error(self) -> Option<AnyError> {
        self.err().map(Into::into)
    }
}

/// Has a constant of its own for an [`Ending`], and else that of [`NoEnding`].
pub struct Returns<R>(PhantomData<R>);

impl<R: Ending> Returns<R> {
    pub const ERROR: fn(R) -> Option<AnyError> = R::error;
}

pub trait NoEnding<R> {
    const ERROR: fn(R) -> Option<AnyError> = |_| None;
}

impl<R> NoEnding<R> for Returns<R> {}

/// Why a script has given control back.
#[derive(Clone, Copy)]
pub(super) enum Next {
    Sleep(Span),
    /// One take or put, of [`Context::amount`].
    Ask(Entity, Side),
    /// For the first of [`Context::wants`].
    Wait,
    /// It has come to code that names `sim`, and has none.
    NeedsSim,
    Returned,
    Stalled,
    /// What it has heard is not what its wait gives.
    Misfit,
}

/// What passes between the library and the scripts that run in one handler.
pub struct Context<E> {
    pub(super) entity: Entity,
    pub(super) is_called: bool,
    /// How often its loops have gone round since its last wait.
    pub(super) turns: u64,
    most_turns: u64,
    pub(super) place: usize,
    pub(super) heard: Ready<E>,
    /// What the script that it called has returned.
    pub(super) value: Option<Box<dyn Any>>,
    pub(super) error: Option<AnyError>,
    pub(super) next: Next,
    /// Whether the code after that wait comes to the next without naming `sim`.
    pub(super) is_plain: bool,
    pub(super) amount: Amount,
    /// Each with the way down to it through any `first`, outermost in the lowest digit.
    pub(super) wants: Vec<(u32, Want<E>)>,
    pub(super) callees: Vec<Code<E>>,
}

/// Carries the type of a wait to where its outcome is read.
pub fn awaited<W>() -> PhantomData<W> {
    PhantomData
}

/// However low the instant's limit, a script must be able to enter its loops.
const LEAST_TURNS: u64 = 1000;

impl<E: Event> Context<E> {
    #[inline]
    pub(super) fn new(scheduler: &Scheduler<E>, entity: Entity) -> Self {
        Self {
            entity,
            is_called: false,
            turns: 0,
            most_turns: scheduler.instant_limit().max(LEAST_TURNS),
            place: 0,
            heard: Ready::new(0, Ok(())),
            value: None,
            error: None,
            next: Next::Misfit,
            is_plain: false,
            amount: 0.into(),
            wants: Vec::new(),
            callees: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, is_called: bool) {
        (self.is_called, self.next, self.turns) = (is_called, Next::Misfit, 0);
    }

    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    #[inline]
    pub fn start(&mut self) {
        self.place = 0;
    }

    #[inline]
    pub fn lacks<T>(&mut self, sim: &Option<T>) -> bool {
        if sim.is_none() {
            self.next = Next::NeedsSim;
        }
        sim.is_none()
    }

    #[inline]
    pub fn spins(&mut self) -> bool {
        self.turns += 1;
        let is_stalled = self.turns > self.most_turns;
        if is_stalled {
            self.next = Next::Stalled;
        }
        is_stalled
    }

    #[inline]
    pub fn wait<W: Wait<Event = E>>(&mut self, _: PhantomData<W>, wait: W, is_plain: bool) {
        self.is_plain = is_plain;
        wait.begin(self);
    }

    #[inline]
    pub fn heard<W: Wait<Event = E>>(
        &mut self,
        _: PhantomData<W>,
        place: usize,
    ) -> Option<W::Output> {
        self.place = place;
        W::output(self)
    }

    #[inline]
    pub(super) fn hear(&mut self, outcome: Outcome) {
        (self.heard.path, self.heard.outcome) = (0, outcome);
    }

    #[inline(always)]
    pub fn end_with<R: Any>(&mut self, result: Poll<R>, error: fn(R) -> Option<AnyError>) {
        if let Poll::Ready(result) = result {
            self.next = Next::Returned;
            match self.is_called {
                true => self.value = Some(Box::new(result)),
                false => self.error = error(result),
            }
        }
    }
}

/// The result of a script that names none.
pub type Unit = ();
