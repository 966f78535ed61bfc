//! `#[script]`: turns an `async fn` into a state machine that can be saved.
//!
//! The body is cut into *arms* of one `match`: one after each wait, and one wherever two ways join.
//! An arm starts with the locals that the code from there on needs, and ends by handing those of the
//! next arm on. A macro sees no types, so the two enums that carry them are generic, and the compiler
//! infers the rest.
//!
//! ```text
//! let n = count(sim);        At::V0(())   => { let n = count(sim); wait(sleep(..)); At::V1((n,)) }
//! sleep(SECOND).await?;      At::V1((n,)) => { heard()?; return Ok(n) }
//! Ok(n)
//! ```

mod cut;
mod flow;
mod place;
mod plain;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, FnArg, Ident, ItemFn, LitStr, Pat, PatType, Result, ReturnType, Type};

use self::flow::{Flow, own, variant};

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let item: ItemFn = syn::parse2(item)?;
    let (attrs, vis, name) = (&item.attrs, &item.vis, &item.sig.ident);
    let (saved_name, head) = (saved_name(options, name)?, Head::new(&item)?);
    let (event, arguments) = (head.event(), &head.arguments);
    let output = match &item.sig.output {
        // Clippy would object to `-> ()`.
        ReturnType::Default => quote!(::hecs_desk::script::__support::Unit),
        ReturnType::Type(_, output) => output.to_token_stream(),
    };
    // The first pass finds what is saved, the second what each arm needs, and the third hands that on.
    let kept = Some(cut::body(&item, &head, None, Vec::new())?.find_kept());
    let needs = cut::body(&item, &head, kept.clone(), Vec::new())?.find_needs();
    let flow = cut::body(&item, &head, kept, needs)?;
    place::check_names(&flow)?;
    let (items, make) = (&flow.items, make(&flow, &head, &saved_name, &output));
    let types: Vec<_> = arguments.iter().map(|it| &it.ty).collect();
    let names: Vec<_> = arguments.iter().filter_map(name_of).collect();
    let lints = attrs.iter().filter(|it| it.path().is_ident("allow"));
    let (support, origin) = (support(), own("origin"));
    Ok(quote! {
        #(#attrs)*
        #vis fn #name(#(#names: #types),*) -> ::hecs_desk::script::Script<#event, #output> {
            #support::start::<#name, _, _>((#(#names,)*))
        }

        #[doc(hidden)]
        #[allow(non_camel_case_types, missing_debug_implementations)]
        #vis enum #name {}

        #(#lints)*
        impl #support::Listed<#event> for #name {
            fn make(#origin: #support::Origin<'_>) -> #support::Made<#event> {
                #items
                #make
            }
        }
    })
}

fn support() -> TokenStream {
    quote!(::hecs_desk::script::__support)
}

fn saved_name(options: TokenStream, function: &Ident) -> Result<String> {
    let mut name = function.unraw().to_string();
    let parser = syn::meta::parser(|option| match option.path.is_ident("name") {
        true => (option.value()?.parse()).map(|it: LitStr| name = it.value()),
        false => Err(option.error("a script's only option is `name = \"..\"`, its name in saves")),
    });
    syn::parse::Parser::parse2(parser, options).map(|()| name)
}

/// A script's parameters.
struct Head<'a> {
    sim: &'a PatType,
    sim_type: &'a Type,
    me: Option<&'a PatType>,
    arguments: Vec<PatType>,
}

impl<'a> Head<'a> {
    fn new(item: &'a ItemFn) -> Result<Self> {
        const FIRST: &str = "a script's first parameter must be `sim: &mut Sim<YourEvent>`";
        if let Some(generic) = item.sig.generics.params.first() {
            let text = "a script cannot be generic, since saves know it by name; write the type";
            return Err(Error::new_spanned(generic, text));
        }
        let mut typed = Vec::new();
        for input in &item.sig.inputs {
            let FnArg::Typed(input) = input else {
                let text = "a script cannot be a method; write it outside the `impl`";
                return Err(Error::new_spanned(input, text));
            };
            typed.push(input);
        }
        let Some((&sim, rest)) = typed.split_first() else {
            return Err(Error::new(item.sig.paren_token.span.join(), FIRST));
        };
        let sim_type = match &*sim.ty {
            Type::Reference(it) if it.mutability.is_some() => &it.elem,
            _ => return Err(Error::new_spanned(sim, FIRST)),
        };
        let me = (rest.first().copied()).filter(|it| name_of(it).is_some_and(|it| it == "me"));
        let arguments = &rest[usize::from(me.is_some())..];
        for argument in arguments {
            let text = match &*argument.ty {
                _ if name_of(argument).is_none() => "give this argument a name, to be saved under",
                Type::Reference(_) | Type::ImplTrait(_) => {
                    "a script's arguments are saved, so each must own its value: write `String` for \
                     `&str`, or pass an `Entity`"
                }
                _ => continue,
            };
            return Err(Error::new_spanned(argument, text));
        }
        Ok(Self {
            sim,
            sim_type,
            me,
            arguments: arguments.iter().copied().cloned().collect(),
        })
    }

    /// As the user has written it, unless the type of the `Sim` is an alias.
    fn event(&self) -> TokenStream {
        let (sim, support) = (self.sim_type, support());
        if let Type::Path(path) = sim
            && let Some(last) = path.path.segments.last().filter(|it| it.ident == "Sim")
            && let syn::PathArguments::AngleBracketed(event) = &last.arguments
        {
            return event.args.to_token_stream();
        }
        quote_spanned!(sim.span()=> <#sim as #support::SimOf>::Event)
    }
}

fn name_of(argument: &PatType) -> Option<&Ident> {
    match &*argument.pat {
        Pat::Ident(pattern) => Some(&pattern.ident),
        _ => None,
    }
}

/// The body of `Listed::make`.
fn make(flow: &Flow, head: &Head<'_>, name: &str, output: &TokenStream) -> TokenStream {
    let support = support();
    let [origin, at, go, cx, locals] = ["origin", "at", "go", "cx", "locals"].map(own);
    let (run, next) = (flow::label("run"), flow::label("next"));
    let (kept, joins): (Vec<_>, Vec<_>) =
        (flow.order.iter().copied()).partition(|&arm| flow.arms[arm].is_kept());
    let [kept_variants, join_variants] =
        [&kept, &joins].map(|arms| Vec::from_iter(arms.iter().map(|&arm| variant(arm))));
    let places = Vec::from_iter(kept.iter().copied().filter(|&arm| !flow.arms[arm].is_gate));
    let (mut outline, mut read, mut show) = (Vec::new(), Vec::new(), Vec::new());
    for (index, &arm) in places.iter().enumerate() {
        let (place, variant) = (flow.arms[arm].place.iter(), variant(arm));
        outline.extend(place.map(|place::Place { name, span, .. }| {
            quote_spanned!(*span=> #support::Place::new(#name, ::core::line!()))
        }));
        let (fields, kept) = (flow.fields(arm), flow.saved_names(arm));
        // The same call for both, so that a local that cannot be saved gives one error, where it is declared.
        let keeps = kept
            .iter()
            .map(|it| quote_spanned!(it.1=> ::hecs_desk::script::__support::keep()));
        let (names, keeps): (Vec<_>, Vec<_>) = kept.iter().map(|it| &it.0).zip(keeps).unzip();
        read.push(quote!(#index => __At::#variant((#(#keeps.get(#locals, #names)?,)*)),));
        let puts = quote!(#(#keeps.put(#locals, #names, #fields);)*);
        show.push(quote!(__At::#variant((#(#fields,)*)) => { #puts #index }));
    }
    let types = head.arguments.iter().map(|it| &it.ty);
    let names = head.arguments.iter().filter_map(name_of);
    let starts_plain = !flow.needs[0].sim;
    let first = flow.live(0).map(|local| &flow.locals[local].name);
    let (sim, event, lent) = (head.sim, head.event(), own("sim"));
    let lend_sim = quote!(#[allow(unused_variables)] let #sim = #support::lent(&mut #lent););
    let me = head.me.map(|me| quote!(let #me = #cx.entity();));
    let awaited = places.iter().skip(1).map(|&arm| flow::awaited(arm));
    let arms = flow.order.iter().map(|&arm| flow.arm(arm, &lend_sim));
    quote! {
        static OUTLINE: #support::Outline = #support::Outline {
            name: #name,
            file: ::core::file!(),
            places: &[#(#outline),*],
            starts_plain: #starts_plain,
        };
        #[derive(::core::clone::Clone)]
        enum __At<#(#kept_variants),*> { Running, #(#kept_variants(#kept_variants)),* }
        enum __Go<At, #(#join_variants),*> { At(At), #(#join_variants(#join_variants)),* }

        #[allow(unused_variables)]
        let #at = match #origin {
            #support::Origin::Nothing => return #support::Made::Outline(&OUTLINE),
            #support::Origin::Start(#at) => {
                let (#(#names,)*): (#(#types,)*) = #support::arguments(#at);
                ::core::result::Result::Ok(__At::V0((#(#first,)*)))
            }
            #support::Origin::Saved(#at, #locals) => #support::read(|| {
                ::core::result::Result::Ok(match #at { #(#read)* _ => __At::Running })
            }),
        };
        #[allow(unused_mut, unused_macros, unused_labels, unreachable_code, unused_assignments)]
        #[allow(clippy::diverging_sub_expression, clippy::let_unit_value, clippy::never_loop)]
        #[allow(clippy::needless_return, clippy::needless_late_init, clippy::unit_arg)]
        #support::body::<#event, _>(|| &OUTLINE, #at, |#at, mut #lent, #cx| {
            #me
            // An async block lets `return`, `?` and macros such as `bail!` stay as they were written.
            let #go = #support::poll::<#output>(async {
                // This sets the block's type, so that a wrong value is an error at the user's line.
                if false { return ::core::future::pending::<#output>().await; }
                #(let #awaited = #support::awaited();)*
                let mut #go = __Go::At(::core::mem::replace(#at, __At::Running));
                #run: loop {
                    #go = #next: { match #go { #(#arms)* __Go::At(__At::Running) => break #run } };
                }
                ::core::future::pending().await
            });
            #[allow(unused_imports)]
            use #support::NoEnding as _;
            #cx.end_with(#go, <#support::Returns<#output>>::ERROR);
        }, |#at, #locals| match #at { #(#show)* _ => 0 })
    }
}
