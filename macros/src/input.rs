//! Checks the type and its options, and resolves the defaults.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, Field, Fields, Generics, Ident, Member, Result,
    Type, Variant,
};

use crate::options::Options;

/// A type that can be an event.
pub(crate) struct Input<'a> {
    pub(crate) item: &'a DeriveInput,
    /// The name of the type of its kinds.
    pub(crate) kind: Ident,
    /// One for each variant, or one for a struct.
    pub(crate) cases: Vec<Case<'a>>,
}

pub(crate) struct Case<'a> {
    /// `None` for a struct.
    pub(crate) variant: Option<&'a Variant>,
    pub(crate) role: Role<'a>,
    pub(crate) keys: Vec<Key<'a>>,
}

/// A field that is part of the kind.
pub(crate) struct Key<'a> {
    pub(crate) member: Member,
    pub(crate) field: &'a Field,
}

pub(crate) enum Role<'a> {
    World { priority: Option<Expr> },
    System,
    Nested(Nested<'a>),
}

pub(crate) struct Nested<'a> {
    pub(crate) member: Member,
    pub(crate) event: &'a Type,
    pub(crate) kind: Option<Type>,
}

impl<'a> Input<'a> {
    pub(crate) fn new(item: &'a DeriveInput) -> Result<Self> {
        if let Some(lifetime) = item.generics.lifetimes().next() {
            let message = "an event cannot borrow, since it is stored until it fires";
            return Err(Error::new_spanned(lifetime, message));
        }
        let defaults = outer_options(&item.attrs)?;
        if let Some(nested) = &defaults.nested {
            let message = "`nested` goes on the variant of an enum that holds the other event";
            return Err(Error::new(nested.span, message));
        }
        let role = plain_role(&defaults, &Options::default())?;
        let cases = match &item.data {
            Data::Struct(data) => {
                let (variant, keys) = (None, keys(&data.fields, &item.generics)?);
                vec![Case {
                    variant,
                    role,
                    keys,
                }]
            }
            Data::Enum(data) => cases(data.variants.iter(), &defaults, &item.generics)?,
            Data::Union(data) => {
                let message = "`Event` can be derived for an enum or a struct, not for a union";
                return Err(Error::new_spanned(data.union_token, message));
            }
        };
        let kind = kind_name(&item.ident, &defaults)?;
        Ok(Self { item, kind, cases })
    }
}

fn kind_name(event: &Ident, options: &Options) -> Result<Ident> {
    let Some(kind) = &options.kind else {
        return Ok(format_ident!("{event}Kind"));
    };
    match syn::parse2::<Ident>(kind.value.to_token_stream()) {
        Ok(name) if name != *event => Ok(name),
        _ => Err(Error::new_spanned(
            &kind.value,
            format!("`kind` names a new type, so it is one word other than `{event}`"),
        )),
    }
}

/// Reports the first fault of every variant, so that one build shows them all.
fn cases<'a>(
    variants: impl Iterator<Item = &'a Variant>,
    defaults: &Options,
    generics: &Generics,
) -> Result<Vec<Case<'a>>> {
    let mut cases = Vec::new();
    let mut faults: Option<Error> = None;
    for variant in variants {
        let case = case(variant, defaults, generics)
            .and_then(|case| refuse_second_nesting(&case.role, &cases).map(|()| case));
        match (case, &mut faults) {
            (Ok(case), _) => cases.push(case),
            (Err(fault), Some(faults)) => faults.combine(fault),
            (Err(fault), None) => faults = Some(fault),
        }
    }
    faults.map_or(Ok(cases), Err)
}

fn case<'a>(variant: &'a Variant, defaults: &Options, generics: &Generics) -> Result<Case<'a>> {
    let keys = keys(&variant.fields, generics)?;
    let role = role(variant, defaults, generics)?;
    if let (Role::Nested(_), Some(key)) = (&role, keys.first()) {
        let message = "a nested event has its own kinds: put `key` on a field of its type";
        return Err(Error::new_spanned(key.field, message));
    }
    let variant = Some(variant);
    Ok(Case {
        variant,
        role,
        keys,
    })
}

fn role<'a>(variant: &'a Variant, defaults: &Options, generics: &Generics) -> Result<Role<'a>> {
    let options = outer_options(&variant.attrs)?;
    if options.nested.is_some() {
        return nested(variant, options, generics).map(Role::Nested);
    }
    if let Some(kind) = &options.kind {
        let message = "`kind` goes on the enum, or beside `nested`";
        return Err(Error::new(kind.span, message));
    }
    plain_role(&options, defaults)
}

fn plain_role<'a>(options: &Options, defaults: &Options) -> Result<Role<'a>> {
    let system = options.system.as_ref().or(defaults.system.as_ref());
    if !system.is_some_and(|system| system.value) {
        let priority = options.priority.as_ref().or(defaults.priority.as_ref());
        let priority = priority.map(|priority| priority.value.clone());
        return Ok(Role::World { priority });
    }
    match &options.priority {
        Some(priority) => Err(Error::new(
            priority.span,
            "a system event has no priority: those of one instant fire in the order scheduled",
        )),
        None => Ok(Role::System),
    }
}

fn nested<'a>(variant: &'a Variant, options: Options, generics: &Generics) -> Result<Nested<'a>> {
    let system = options.system.map(|system| system.span);
    if let Some(span) = system.or(options.priority.map(|priority| priority.span)) {
        let message = "a nested event has its own `priority` and `system`: set them on its type";
        return Err(Error::new(span, message));
    }
    let mut fields = variant.fields.iter().zip(variant.fields.members());
    let (Some((field, member)), None) = (fields.next(), fields.next()) else {
        let name = &variant.ident;
        let message = format!("a nested variant has exactly one field: `{name}({name}Event)`");
        return Err(Error::new_spanned(name, message));
    };
    let (event, kind) = (&field.ty, options.kind.map(|kind| kind.value));
    if mentions_parameter(kind.as_ref().unwrap_or(event).to_token_stream(), generics) {
        let message = "a nested kind cannot depend on a generic parameter: \
                       name one that does not, with `#[event(nested, kind = Name)]`";
        return Err(Error::new_spanned(kind.as_ref().unwrap_or(event), message));
    }
    Ok(Nested {
        member,
        event,
        kind,
    })
}

fn mentions_parameter(tokens: TokenStream, generics: &Generics) -> bool {
    mentions(tokens, &|word| {
        generics.type_params().any(|param| param.ident == *word)
            || generics.const_params().any(|param| param.ident == *word)
    })
}

fn mentions(tokens: TokenStream, is_sought: &impl Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), is_sought),
        TokenTree::Ident(word) => is_sought(&word),
        _ => false,
    })
}

fn refuse_second_nesting(role: &Role<'_>, earlier: &[Case<'_>]) -> Result<()> {
    let Role::Nested(nested) = role else {
        return Ok(());
    };
    let spelling = |nested: &Nested<'_>| nested.event.to_token_stream().to_string();
    for case in earlier {
        if let (Role::Nested(other), Some(variant)) = (&case.role, case.variant)
            && spelling(other) == spelling(nested)
        {
            let message = format!(
                "this type is already nested in `{}`, and `From` can lead to only one variant",
                variant.ident
            );
            return Err(Error::new_spanned(nested.event, message));
        }
    }
    Ok(())
}

/// The fields marked `#[event(key)]`.
fn keys<'a>(fields: &'a Fields, generics: &Generics) -> Result<Vec<Key<'a>>> {
    let mut keys = Vec::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        let options = Options::parse(&field.attrs)?;
        let is_key = options.key.is_some();
        if let Some(span) = options.other_than_key() {
            let message = "this goes on the variant or the type, not on a field, which takes `key`";
            return Err(Error::new(span, message));
        }
        if !is_key {
            continue;
        }
        let ty = field.ty.to_token_stream();
        if mentions_parameter(ty.clone(), generics) {
            let message = "a key cannot depend on a generic parameter, since the kind has none";
            return Err(Error::new_spanned(ty, message));
        }
        if mentions(ty.clone(), &|word| word == "Self") {
            let message = "a key's type is repeated in the kind, so write out the name for `Self`";
            return Err(Error::new_spanned(ty, message));
        }
        keys.push(Key { member, field });
    }
    Ok(keys)
}

/// The options of a type or a variant.
fn outer_options(attrs: &[Attribute]) -> Result<Options> {
    let options = Options::parse(attrs)?;
    match &options.key {
        Some(key) => Err(Error::new(
            key.span,
            "`key` goes on a field: `Need(#[event(key)] u8)`",
        )),
        None => Ok(options),
    }
}
