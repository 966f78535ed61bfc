//! `#[derive(Event)]` and `#[script]` for hecs-desk. Use them through that crate, which re-exports them.

mod expand;
mod input;
mod options;
#[cfg(feature = "script")]
mod script;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

/// Implements `Event` and writes the type of its kinds.
///
/// An enum `Game` gets `GameKind`, which has the same variants with only their keys, and
/// `From<Game> for GameKind`. The kind of a struct is a struct of its keys. The kind is as visible
/// as the event, and is `#[non_exhaustive]` if an enum of events is.
///
/// ```
/// use hecs_desk::Event;
///
/// #[derive(Clone, Event)]
/// enum DoorEvent { Open, Close }
///
/// #[derive(Clone, Event)]
/// enum Game {
///     Tick,
///     #[event(priority = 5)]
///     Hit { damage: u32 },
///     Need(#[event(key)] u8),
///     #[event(system)]
///     Render,
///     #[event(nested)]
///     Door(DoorEvent),
/// }
///
/// assert_eq!(Game::Hit { damage: 3 }.kind(), GameKind::Hit);
/// assert_eq!(Game::Need(1).kind(), GameKind::Need(1));
/// assert_eq!(Game::from(DoorEvent::Open).kind(), GameKind::Door(DoorEventKind::Open));
/// ```
///
/// # On a variant
///
/// | `#[event(..)]` | meaning |
/// | --- | --- |
/// | `priority = N` | At one instant, higher goes first. From -128 to 127, or a constant; 0 if left out. |
/// | `system` | A system event, such as drawing. These have no priority. |
/// | `system = false` | A world event, in an enum marked `system`. |
/// | `nested` | The one field is a module's own event, which keeps its kinds, priorities and system events. |
/// | `nested, kind = Path` | The same, and names the `Kind` of the module's event. |
///
/// `nested` makes the enum `Has<DoorEvent>` and `Nests<DoorEvent>`. The compiler needs `kind`
/// beside it in two cases: the field uses a generic parameter, or its `Event` impl was written by
/// hand in another crate with a `Kind` other than `Self`. The second shows as conflicting
/// implementations of `From`.
///
/// # On a field
///
/// `#[event(key)]` makes the field part of the kind, so that an entity has one timer for each of its
/// values. `Order { #[event(key)] item: Item, amount: u32 }` has the kind `Order(Item)`, and several
/// keys stand in the order of their fields. A key is `Copy + Eq + Hash + Debug`, and uses no generic
/// parameter.
///
/// # On the type
///
/// | `#[event(..)]` | meaning |
/// | --- | --- |
/// | `priority = N`, `system` | The default for every variant that is not nested. |
/// | `kind = Name` | Another name for the type of the kinds. |
#[proc_macro_derive(Event, attributes(event))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    derive(input.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes an `async fn` a script, which can be saved at any of its waits. The module `script` describes it.
///
/// The first parameter is `sim: &mut Sim<YourEvent>`, and the second may be `me: Entity`. The library
/// fills in those two, and callers give the rest. `#[script(name = "..")]` sets its name in saves,
/// which is otherwise the function's.
#[cfg(feature = "script")]
#[proc_macro_attribute]
pub fn script(options: TokenStream, item: TokenStream) -> TokenStream {
    script::expand(options.into(), item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

fn derive(tokens: proc_macro2::TokenStream) -> syn::Result<proc_macro2::TokenStream> {
    let item = syn::parse2(tokens)?;
    Ok(expand::expand(&input::Input::new(&item)?))
}
