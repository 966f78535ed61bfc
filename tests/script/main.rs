//! Scripts: the macro against the compiler, and each rule of the manual's page.

mod bodies;
mod endings;
mod errors;
mod interrupting;
mod rig;
mod stored;
mod stores;
mod waits;

type Outcome<T = ()> = Result<T, hecs_desk::Error>;
