//! Writes the type of the kinds and the impls.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, Generics, Ident, Meta, parse_quote};

use crate::input::{Case, Input, Nested, Role};

/// What `Event::variant_number` gives for a nested event, one with keys, and for the variants from this one on.
const MANY_KINDS: usize = 63;

pub(crate) fn expand(input: &Input<'_>) -> TokenStream {
    let generics = bounded_generics(input);
    let kind_type = kind_type(input);
    let event_impl = event_impl(input, &generics);
    let kind_impls = kind_impls(input, &generics);
    let nesting_impls = input.cases.iter().map(|case| nesting_impls(input, case));
    // Only where needed, since an `allow` is an error under a user's `forbid`.
    let variants = input.cases.iter().filter_map(|case| case.variant);
    let mut attrs = (variants.flat_map(|variant| &variant.attrs)).chain(&input.item.attrs);
    let allow = attrs
        .any(|attr| attr.path().is_ident("deprecated"))
        .then(|| quote!(#[allow(deprecated)]));
    quote! {
        #kind_type
        #allow
        const _: () = {
            #event_impl
            #kind_impls
            #(#nesting_impls)*
        };
    }
}

/// A generic type is an event for those parameters that let it be stored.
fn bounded_generics(input: &Input<'_>) -> Generics {
    let mut generics = input.item.generics.clone();
    if !generics.params.is_empty() {
        let name = &input.item.ident;
        let (_, arguments, _) = input.item.generics.split_for_impl();
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.push(parse_quote! {
            #name #arguments:
                ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync + 'static
        });
        for case in &input.cases {
            if let Role::Nested(Nested {
                event,
                kind: Some(kind),
                ..
            }) = &case.role
            {
                predicates.push(parse_quote!(#event: ::hecs_desk::Event<Kind = #kind>));
            }
        }
    }
    generics
}

fn kind_type(input: &Input<'_>) -> TokenStream {
    let (vis, kind) = (&input.item.vis, &input.kind);
    let name = input.item.ident.unraw();
    let inherited = inherited(&input.item.attrs);
    let doc = format!("The kind of a [`{name}`]: what `set_*` replaces and `cancel` removes.");
    let head = quote! {
        #[doc = #doc]
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash,
        )]
        #(#inherited)*
    };
    if !matches!(input.item.data, Data::Enum(_)) {
        let keys = input.cases.first().and_then(key_fields);
        return quote!(#head #vis struct #kind #keys;);
    }
    let attrs = input.item.attrs.iter();
    let non_exhaustive = attrs.filter(|attr| attr.path().is_ident("non_exhaustive"));
    let variants = input.cases.iter().map(|case| kind_variant(&name, case));
    quote!(#head #(#non_exhaustive)* #vis enum #kind { #(#variants)* })
}

fn kind_variant(name: &Ident, case: &Case<'_>) -> Option<TokenStream> {
    let variant = case.variant?;
    let ident = &variant.ident;
    let inherited = inherited(&variant.attrs);
    let doc = format!("The kind of [`{name}::{}`].", ident.unraw());
    let field = match &case.role {
        Role::Nested(Nested {
            kind: Some(kind), ..
        }) => quote!((#kind)),
        Role::Nested(Nested { event, .. }) => {
            quote_spanned!(event.span()=> (<#event as ::hecs_desk::Event>::Kind))
        }
        _ => key_fields(case).into_token_stream(),
    };
    Some(quote!(#[doc = #doc] #(#inherited)* #ident #field,))
}

fn key_fields(case: &Case<'_>) -> Option<TokenStream> {
    let fields = case.keys.iter().map(|key| {
        let (vis, ty) = (&key.field.vis, &key.field.ty);
        quote!(#vis #ty)
    });
    (!case.keys.is_empty()).then(|| quote!((#(#fields),*)))
}

/// What is allowed or hidden on an event is so on its kind, which repeats its names.
fn inherited(attrs: &[Attribute]) -> impl Iterator<Item = TokenStream> {
    attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
            let lints = &list.tokens;
            Some(quote!(#[allow(#lints)]))
        }
        Meta::List(list) if list.path.is_ident("doc") && list.tokens.to_string() == "hidden" => {
            Some(attr.to_token_stream())
        }
        _ => None,
    })
}

fn event_impl(input: &Input<'_>, generics: &Generics) -> TokenStream {
    let (name, kind) = (&input.item.ident, &input.kind);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let inner = binding();
    let kinds = input.cases.iter().map(|case| kind_arm(input, case));
    let priorities = match_self(input, |case| match &case.role {
        Role::World {
            priority: Some(priority),
        } => quote!(const { #priority }),
        Role::Nested(_) => quote!(::hecs_desk::Event::priority(#inner)),
        _ => quote!(0),
    });
    let systems = match_self(input, |case| match case.role {
        Role::World { .. } => quote!(false),
        Role::System => quote!(true),
        Role::Nested(_) => quote!(::hecs_desk::Event::is_system(#inner)),
    });
    let numbers = match_self(input, |case| {
        let index = input
            .cases
            .iter()
            .position(|other| std::ptr::eq(other, case));
        let number = match (&case.role, index) {
            (Role::World { .. } | Role::System, Some(index)) if case.keys.is_empty() => {
                index.min(MANY_KINDS)
            }
            _ => MANY_KINDS,
        };
        Literal::usize_unsuffixed(number).into_token_stream()
    });
    quote! {
        #[automatically_derived]
        impl #parameters ::hecs_desk::Event for #name #arguments #bounds {
            type Kind = #kind;
            #[inline]
            fn kind(&self) -> #kind { match *self { #(#kinds)* } }
            #[inline]
            fn priority(&self) -> ::core::primitive::i8 { #priorities }
            #[inline]
            fn is_system(&self) -> ::core::primitive::bool { #systems }
            #[inline]
            fn variant_number(&self) -> ::core::primitive::u8 { #numbers }
        }
    }
}

/// The arm of `Event::kind` for one case.
fn kind_arm(input: &Input<'_>, case: &Case<'_>) -> TokenStream {
    let (event, kind, inner) = (
        path(&input.item.ident, case),
        path(&input.kind, case),
        binding(),
    );
    match &case.role {
        Role::Nested(Nested { member, .. }) => {
            quote!(#event { #member: ref #inner } => #kind(::hecs_desk::Event::kind(#inner)),)
        }
        _ if case.keys.is_empty() => quote!(#event { .. } => #kind,),
        _ => {
            let members = case.keys.iter().map(|key| &key.member);
            let names: Vec<Ident> = (0..case.keys.len())
                .map(|index| format_ident!("key_{index}", span = Span::mixed_site()))
                .collect();
            quote!(#event { #(#members: #names,)* .. } => #kind(#(#names),*),)
        }
    }
}

fn kind_impls(input: &Input<'_>, generics: &Generics) -> TokenStream {
    let (name, kind) = (&input.item.ident, &input.kind);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let mut with_outer = input.item.generics.clone();
    with_outer.params.push(parse_quote!(__Outer));
    let (with_outer, _, own_bounds) = with_outer.split_for_impl();
    let inner = binding();
    quote! {
        #[automatically_derived]
        impl #parameters ::core::convert::From<#name #arguments> for #kind #bounds {
            #[inline]
            fn from(#inner: #name #arguments) -> Self { ::hecs_desk::Event::kind(&#inner) }
        }
        #[automatically_derived]
        #[doc(hidden)]
        impl #with_outer ::hecs_desk::__nesting::Derived<__Outer> for #name #arguments #own_bounds {
            type Kind = #kind;
        }
    }
}

fn nesting_impls(input: &Input<'_>, case: &Case<'_>) -> Option<TokenStream> {
    let Role::Nested(nested) = &case.role else {
        return None;
    };
    let (name, kind) = (&input.item.ident, &input.kind);
    let (parameters, arguments, bounds) = input.item.generics.split_for_impl();
    let Nested { member, event, .. } = nested;
    let (event_path, kind_path, inner) = (path(name, case), path(kind, case), binding());
    let inner_kind = match &nested.kind {
        Some(kind) => kind.to_token_stream(),
        // `__nesting` says why this is not simply `<#event as Event>::Kind`.
        None => quote! {
            <#kind as ::hecs_desk::__nesting::Route<#event, {
                use ::hecs_desk::__nesting::Otherwise as _;
                <::hecs_desk::__nesting::Probe<#event>>::DERIVED
                    + <::hecs_desk::__nesting::Probe<#event>>::OWN_KIND
            }>>::Kind
        },
    };
    let mut nesting = input.item.generics.clone();
    if !nesting.params.is_empty() {
        let predicates = &mut nesting.make_where_clause().predicates;
        predicates.push(parse_quote!(#event: ::hecs_desk::Event));
        predicates.push(parse_quote!(Self: ::hecs_desk::Has<#event>));
    }
    let nesting_bounds = &nesting.where_clause;
    let others = (input.cases.len() > 1).then(|| quote!(_ => ::core::option::Option::None,));
    Some(quote! {
        #[automatically_derived]
        impl #parameters ::hecs_desk::Nests<#event> for #name #arguments #nesting_bounds {
            #[inline]
            fn nested(&self) -> ::core::option::Option<&#event> {
                match *self {
                    #event_path { #member: ref #inner } => ::core::option::Option::Some(#inner),
                    #others
                }
            }
        }
        #[automatically_derived]
        impl #parameters ::core::convert::From<#event> for #name #arguments #bounds {
            #[inline]
            fn from(#inner: #event) -> Self { #event_path { #member: #inner } }
        }
        #[automatically_derived]
        impl ::core::convert::From<#inner_kind> for #kind {
            #[inline]
            fn from(#inner: #inner_kind) -> Self { #kind_path(#inner) }
        }
    })
}

/// A `match` over every case, in which a nested event is bound to [`binding`].
fn match_self(input: &Input<'_>, value: impl Fn(&Case<'_>) -> TokenStream) -> TokenStream {
    let arms = input.cases.iter().map(|case| {
        let (path, value, inner) = (path(&input.item.ident, case), value(case), binding());
        match &case.role {
            Role::Nested(Nested { member, .. }) => quote!(#path { #member: ref #inner } => #value,),
            _ => quote!(#path { .. } => #value,),
        }
    });
    quote!(match *self { #(#arms)* })
}

fn path(ty: &Ident, case: &Case<'_>) -> TokenStream {
    let variant = case.variant.map(|variant| &variant.ident).into_iter();
    quote!(#ty #(::#variant)*)
}

fn binding() -> Ident {
    Ident::new("nested", Span::mixed_site())
}
