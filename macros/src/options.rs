//! Parses what stands inside `#[event(..)]`.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Lit, LitBool, Meta, Result, Token, Type, UnOp};

const EXPECTED: &str = "expected `system`, `priority = N`, `nested`, `kind = Name` or `key`";

/// An option's value, and where its name stands.
pub(crate) struct Given<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

/// The options on one type, variant or field, not yet checked against each other.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) system: Option<Given<bool>>,
    pub(crate) priority: Option<Given<Expr>>,
    pub(crate) nested: Option<Given<()>>,
    pub(crate) kind: Option<Given<Type>>,
    pub(crate) key: Option<Given<()>>,
}

impl Options {
    pub(crate) fn parse(attrs: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("event")) {
            if !matches!(&attr.meta, Meta::List(list) if !list.tokens.is_empty()) {
                let message = format!("`event` takes options in parentheses: {EXPECTED}");
                return Err(Error::new_spanned(attr, message));
            }
            attr.parse_nested_meta(|meta| options.add(&meta))?;
        }
        Ok(options)
    }

    /// Where an option stands that a field cannot take.
    pub(crate) fn other_than_key(self) -> Option<Span> {
        (self.system.map(|given| given.span))
            .or(self.priority.map(|given| given.span))
            .or(self.nested.map(|given| given.span))
            .or(self.kind.map(|given| given.span))
    }

    fn add(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let path = &meta.path;
        let name = quote::quote!(#path).to_string();
        match name.as_str() {
            "system" => set(&mut self.system, &name, meta, system),
            "priority" => set(&mut self.priority, &name, meta, priority),
            "nested" => set(&mut self.nested, &name, meta, flag),
            "key" => set(&mut self.key, &name, meta, flag),
            "kind" => set(&mut self.kind, &name, meta, kind),
            _ => Err(meta.error(format!("unknown option `{name}`: {EXPECTED}"))),
        }
    }
}

fn set<T>(
    slot: &mut Option<Given<T>>,
    name: &str,
    meta: &ParseNestedMeta<'_>,
    parse: fn(&ParseNestedMeta<'_>) -> Result<T>,
) -> Result<()> {
    if slot.is_some() {
        return Err(meta.error(format!("`{name}` is given twice")));
    }
    *slot = Some(Given {
        value: parse(meta)?,
        span: meta.path.span(),
    });
    Ok(())
}

fn stands_alone(meta: &ParseNestedMeta<'_>) -> bool {
    meta.input.is_empty() || meta.input.peek(Token![,])
}

/// Parses `= value`, and reports any failure as `usage`.
fn value<T: syn::parse::Parse>(meta: &ParseNestedMeta<'_>, usage: &str) -> Result<T> {
    meta.value()
        .and_then(|input| input.parse())
        .map_err(|_| Error::new_spanned(&meta.path, usage))
}

fn system(meta: &ParseNestedMeta<'_>) -> Result<bool> {
    if stands_alone(meta) {
        return Ok(true);
    }
    Ok(value::<LitBool>(meta, "write `system` or `system = false`")?.value)
}

fn flag(meta: &ParseNestedMeta<'_>) -> Result<()> {
    if stands_alone(meta) {
        Ok(())
    } else {
        let path = &meta.path;
        Err(meta.error(format!("`{}` takes no value", quote::quote!(#path))))
    }
}

fn kind(meta: &ParseNestedMeta<'_>) -> Result<Type> {
    value(meta, "`kind` needs a name without quotes: `kind = Name`")
}

fn priority(meta: &ParseNestedMeta<'_>) -> Result<Expr> {
    let expr: Expr = value(meta, "`priority` needs a value: `priority = 5`")?;
    let (sign, magnitude) = match &expr {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => ("-", &*unary.expr),
        other => ("", other),
    };
    // Anything but a literal is left to the compiler, which knows the constants.
    if let Expr::Lit(literal) = magnitude {
        let fits = matches!(&literal.lit, Lit::Int(int)
            if format!("{sign}{}", int.base10_digits()).parse::<i8>().is_ok());
        if !fits {
            let message = "a priority is a whole number from -128 to 127";
            return Err(Error::new_spanned(expr, message));
        }
    }
    Ok(expr)
}
