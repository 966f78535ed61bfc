//! Checks the type and its options, and resolves the defaults.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{Data, DeriveInput, Error, Expr, Fields, Generics, Ident, Member, Result, Type, Variant};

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
        let defaults = Options::parse(&item.attrs)?;
        if let Some(nested) = &defaults.nested {
            let message = "`nested` goes on the variant of an enum that holds the other event";
            return Err(Error::new(nested.span, message));
        }
        let role = plain_role(&defaults, &Options::default())?;
        let cases = match &item.data {
            Data::Struct(data) => {
                refuse_options_on_fields(&data.fields)?;
                let variant = None;
                vec![Case { variant, role }]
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
        let role = role(variant, defaults, generics)
            .and_then(|role| refuse_second_nesting(&role, &cases).map(|()| role));
        match (role, &mut faults) {
            (Ok(role), _) => {
                let variant = Some(variant);
                cases.push(Case { variant, role });
            }
            (Err(fault), Some(faults)) => faults.combine(fault),
            (Err(fault), None) => faults = Some(fault),
        }
    }
    faults.map_or(Ok(cases), Err)
}

fn role<'a>(variant: &'a Variant, defaults: &Options, generics: &Generics) -> Result<Role<'a>> {
    refuse_options_on_fields(&variant.fields)?;
    let options = Options::parse(&variant.attrs)?;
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
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions_parameter(group.stream(), generics),
        TokenTree::Ident(word) => {
            generics.type_params().any(|param| param.ident == word)
                || generics.const_params().any(|param| param.ident == word)
        }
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

fn refuse_options_on_fields(fields: &Fields) -> Result<()> {
    let mut attrs = fields.iter().flat_map(|field| &field.attrs);
    match attrs.find(|attr| attr.path().is_ident("event")) {
        Some(attr) => Err(Error::new_spanned(
            attr,
            "`#[event(..)]` goes on the variant or the type, not on a field",
        )),
        None => Ok(()),
    }
}
