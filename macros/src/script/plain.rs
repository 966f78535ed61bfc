//! Code with no wait in it. It stays as it is, but for its jumps out of loops that were cut.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Error, Expr, Ident, Item, Lifetime, Result, Stmt, parse_quote};

use super::flow::{Flow, Local, label, own};

pub(super) const SEPARATE: &str =
    "a script cannot wait here; write `let value = ….await;` before this, and use `value`";

/// Ends a script whose loop has gone round too often with no wait.
pub(super) fn stall_check() -> Stmt {
    let (cx, run) = (own("cx"), label("run"));
    parse_quote!(if #cx.spins() { break #run; })
}

/// A capital starts the name of a constant or a variant.
pub(super) fn is_variable(name: &Ident) -> bool {
    !name.to_string().starts_with(char::is_uppercase)
}

/// Notes the locals that the code uses, and returns those that it binds for the code after it.
pub(super) fn visit(flow: &mut Flow, code: impl FnOnce(&mut Plain<'_>)) -> Result<Vec<Local>> {
    let mut plain = Plain {
        flow,
        bound: Vec::new(),
        exits: Vec::new(),
        is_apart: false,
        error: None,
    };
    code(&mut plain);
    plain.error.map_or(Ok(plain.bound), Err)
}

pub(super) struct Plain<'a> {
    flow: &'a mut Flow,
    /// The variables of this code that are in scope.
    bound: Vec<Local>,
    /// The labels of this code's own loops and blocks around here, and whether each is a loop.
    exits: Vec<(Option<Lifetime>, bool)>,
    /// Inside a closure or the like, from which nothing jumps out.
    is_apart: bool,
    error: Option<Error>,
}

impl Plain<'_> {
    fn scoped(&mut self, code: impl FnOnce(&mut Self)) {
        let outer = (self.bound.len(), self.exits.len(), self.is_apart);
        code(self);
        self.bound.truncate(outer.0);
        self.exits.truncate(outer.1);
        self.is_apart = outer.2;
    }

    fn mention(&mut self, name: &str) {
        if self.bound.iter().all(|it| it.saved_as != name) {
            self.flow.mention(name);
        }
    }

    /// In a macro's tokens, any name may be a variable, also in a format string.
    fn scan(&mut self, tokens: TokenStream) {
        let mut dots = 0;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Ident(name) if name == "await" && !self.is_apart => {
                    self.error.get_or_insert(Error::new(name.span(), SEPARATE));
                }
                TokenTree::Ident(name) if dots != 1 => self.mention(&name.unraw().to_string()),
                TokenTree::Literal(text) => {
                    let text = text.to_string().replace("{{", "");
                    let holes = text.split('{').skip(1).filter_map(|it| it.split_once('}'));
                    let words =
                        holes.flat_map(|it| it.0.split(|c| c != '_' && !char::is_alphanumeric(c)));
                    words.for_each(|word| self.mention(word));
                }
                _ => {}
            }
            let is_dot = matches!(token, TokenTree::Punct(it) if it.as_char() == '.');
            dots = if is_dot { dots + 1 } else { 0 };
        }
    }

    fn body(&mut self, label: &Option<syn::Label>, body: &mut Block, may_not_end: bool) {
        self.exits.push((label.clone().map(|it| it.name), true));
        self.visit_block_mut(body);
        if may_not_end && !self.is_apart {
            body.stmts.insert(0, stall_check());
        }
    }

    /// What takes the place of a `break` or a `continue`, if it leaves a loop that was cut.
    fn jump(&mut self, to: &Option<Lifetime>, is_break: bool, value: TokenStream) -> Option<Expr> {
        let fits = |label: &Option<Lifetime>, is_loop: bool| match to {
            Some(_) => label == to,
            None => is_loop,
        };
        if self.is_apart || self.exits.iter().any(|it| fits(&it.0, it.1)) {
            return None;
        }
        let exit =
            (self.flow.exits.iter()).rfind(|it| fits(&it.label, it.on_continue.is_some()))?;
        let target = if is_break {
            exit.on_break
        } else {
            exit.on_continue?
        };
        Some(Expr::Verbatim(self.flow.jump(target, value)))
    }
}

impl VisitMut for Plain<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) => {
                if let Some(name) = path.path.get_ident() {
                    self.mention(&name.unraw().to_string());
                }
            }
            Expr::Await(it) if !self.is_apart => {
                self.error
                    .get_or_insert(Error::new(it.await_token.span, SEPARATE));
            }
            Expr::Break(it) => {
                it.expr
                    .iter_mut()
                    .for_each(|value| self.visit_expr_mut(value));
                let value = it
                    .expr
                    .as_ref()
                    .map_or(quote!(()), ToTokens::to_token_stream);
                if let Some(jump) = self.jump(&it.label, true, value) {
                    *expr = jump;
                }
            }
            Expr::Continue(it) => {
                if let Some(jump) = self.jump(&it.label, false, quote!(())) {
                    *expr = jump;
                }
            }
            Expr::Let(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.visit_pat_mut(&mut it.pat);
            }
            Expr::If(it) => {
                self.scoped(|plain| {
                    plain.visit_expr_mut(&mut it.cond);
                    plain.visit_block_mut(&mut it.then_branch);
                });
                it.else_branch
                    .iter_mut()
                    .for_each(|it| self.visit_expr_mut(&mut it.1));
            }
            Expr::Loop(it) => self.scoped(|plain| plain.body(&it.label, &mut it.body, true)),
            Expr::While(it) => self.scoped(|plain| {
                plain.visit_expr_mut(&mut it.cond);
                plain.body(&it.label, &mut it.body, true);
            }),
            Expr::ForLoop(it) => self.scoped(|plain| {
                plain.visit_expr_mut(&mut it.expr);
                plain.visit_pat_mut(&mut it.pat);
                let has_no_end = matches!(&*it.expr, Expr::Range(range) if range.end.is_none());
                plain.body(&it.label, &mut it.body, has_no_end);
            }),
            Expr::Block(it) => self.scoped(|plain| {
                plain
                    .exits
                    .push((it.label.clone().map(|it| it.name), false));
                plain.visit_block_mut(&mut it.block);
            }),
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => self.scoped(|plain| {
                plain.is_apart = true;
                visit_mut::visit_expr_mut(plain, expr);
            }),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|plain| visit_mut::visit_block_mut(plain, block));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|plain| visit_mut::visit_arm_mut(plain, arm));
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local
            .init
            .iter_mut()
            .for_each(|it| self.visit_local_init_mut(it));
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        if is_variable(&pattern.ident) {
            self.bound
                .push(Local::new(&pattern.ident, pattern.mutability.is_some()));
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    /// Every case binds the same names.
    fn visit_pat_or_mut(&mut self, pattern: &mut syn::PatOr) {
        pattern
            .cases
            .iter_mut()
            .take(1)
            .for_each(|it| self.visit_pat_mut(it));
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.scan(call.tokens.clone());
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
