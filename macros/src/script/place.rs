//! The names under which a script's waits are saved.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Error, Expr, ExprAwait, LitStr, Result};

use super::flow::Flow;

/// Adding or removing one of these leaves it the same step.
const MODIFIERS: [&str; 3] = ["timeout", "named", "or_interrupted"];

pub(super) struct Place {
    pub(super) name: String,
    /// The name that it would have with no label.
    made: String,
    pub(super) span: Span,
}

impl Place {
    pub(super) fn start(span: Span) -> Self {
        let (name, made) = ("start".into(), String::new());
        Self { name, made, span }
    }

    pub(super) fn new(wait: &ExprAwait) -> Result<Self> {
        let (mut label, mut inner) = (None, &*wait.base);
        while let Expr::MethodCall(call) = inner
            && MODIFIERS.iter().any(|name| call.method == name)
        {
            if call.method == "named" {
                label = Some(syn::parse2::<LitStr>(call.args.to_token_stream())?.value());
            }
            inner = &call.receiver;
        }
        let (mut made, mut calls) = (String::new(), Vec::new());
        spell(inner.to_token_stream(), &mut made, &mut calls);
        // A label that has moved to another kind of wait must not take the saves with it.
        let name = label.map_or(made.clone(), |it| format!("{it}: {}", calls.join(" ")));
        let span = wait.await_token.span;
        Ok(Self { name, made, span })
    }
}

/// Adds the tokens to `text` without their numbers, so that tuning those leaves the name alone, and
/// adds the plain functions that they call to `calls`.
fn spell(tokens: TokenStream, text: &mut String, calls: &mut Vec<String>) {
    let mut function = None;
    for token in tokens {
        let called = function.take();
        match token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::None => ("", ""),
                };
                calls.extend(called.filter(|_| open == "("));
                text.push_str(open);
                spell(group.stream(), text, calls);
                text.truncate(text.trim_end_matches([',', ' ']).len());
                text.push_str(close);
            }
            TokenTree::Ident(name) => {
                function = (!text.ends_with(['.', ':'])).then(|| name.to_string());
                if text.ends_with(|it: char| it.is_alphanumeric() || it == '_') {
                    text.push(' ');
                }
                text.push_str(&name.to_string());
            }
            TokenTree::Literal(it)
                if it.to_string().starts_with(char::is_numeric) && !text.ends_with('.') =>
            {
                text.push('_');
            }
            TokenTree::Punct(it) if it.as_char() == ',' => text.push_str(", "),
            token => text.push_str(&token.to_string()),
        }
    }
}

/// Both of two like waits need a label. Otherwise a save made at the one could go on at the other.
pub(super) fn check_names(flow: &Flow) -> Result<()> {
    let places = Vec::from_iter((flow.order.iter()).filter_map(|&it| flow.arms[it].place.as_ref()));
    for (index, place) in places.iter().enumerate() {
        for earlier in &places[..index] {
            let unlabelled = [place, earlier].into_iter().find(|it| it.name == it.made);
            if let Some(place) = unlabelled.filter(|_| place.made == earlier.made) {
                let text = format!(
                    "two waits are called `{}`, so a save could not tell them apart; give each a \
                     label, as in `.named(\"rest\").await`",
                    place.made
                );
                return Err(Error::new(place.span, text));
            } else if place.name == earlier.name {
                return Err(Error::new(
                    place.span,
                    "another wait has this label; give each its own",
                ));
            }
        }
    }
    Ok(())
}
