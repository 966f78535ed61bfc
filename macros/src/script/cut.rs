//! Cutting a body into arms. Whatever has a wait inside is taken apart, and the rest stays whole.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{
    BinOp, Block, Error, Expr, ExprAwait, Ident, ItemFn, Result, Stmt, parse_quote,
    parse_quote_spanned,
};

use super::flow::{Exit, Flow, Kept, Local, Needs, Target, awaited, label, own, variant};
use super::place::Place;
use super::plain::{self, SEPARATE, is_variable, stall_check};
use super::{Head, name_of};

pub(super) fn body(
    item: &ItemFn,
    head: &Head<'_>,
    kept: Option<Kept>,
    needs: Vec<Needs>,
) -> Result<Flow> {
    let mut survey = Survey::default();
    survey.visit_signature(&item.sig);
    survey.visit_block(&item.block);
    let mut flow = Flow {
        shadowed: survey.shadowed,
        sim: name_of(head.sim).cloned(),
        kept,
        needs,
        ..Flow::default()
    };
    for argument in &head.arguments {
        flow.bind(|plain| plain.visit_pat_mut(&mut argument.pat.clone()))?;
    }
    let start = flow.new_arm(Some(Place::start(item.sig.ident.span())));
    flow.arms[start].is_reached = true;
    flow.enter(start);
    let cx = own("cx");
    flow.add(quote!(#cx.start();));
    flow.block((*item.block).clone(), Target::Return)?;
    Ok(flow)
}

#[derive(Default)]
struct Survey {
    has_wait: bool,
    names: HashSet<Ident>,
    shadowed: HashSet<Ident>,
}

impl Visit<'_> for Survey {
    fn visit_expr(&mut self, expr: &Expr) {
        self.has_wait |= matches!(expr, Expr::Await(_));
        if !matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
            visit::visit_expr(self, expr);
        }
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.shadowed
            .extend(self.names.replace(pattern.ident.clone()));
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

fn waits(expr: &Expr) -> bool {
    let mut survey = Survey::default();
    survey.visit_expr(expr);
    survey.has_wait
}

fn never_ends(expr: &Expr) -> bool {
    const PANICS: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];
    match expr {
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Macro(it) => PANICS.iter().any(|name| it.mac.path.is_ident(name)),
        _ => false,
    }
}

fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(it) => has_let(&it.left) || has_let(&it.right),
        _ => matches!(condition, Expr::Let(_)),
    }
}

/// Whether naming it has no effect, so that it can as well be named after a wait.
fn is_simple_place(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Field(it) => is_simple_place(&it.base),
        Expr::Paren(it) => is_simple_place(&it.expr),
        Expr::Index(it) => is_simple_place(&it.expr) && is_simple_place(&it.index),
        _ => false,
    }
}

/// The operands in the order of their evaluation, and whether the first is only borrowed.
fn operands(expr: &mut Expr) -> (Vec<&mut Expr>, bool) {
    use BinOp::*;
    let values = match expr {
        Expr::MethodCall(it) => {
            return (
                std::iter::once(&mut *it.receiver)
                    .chain(&mut it.args)
                    .collect(),
                true,
            );
        }
        Expr::Call(it) => {
            return (
                std::iter::once(&mut *it.func).chain(&mut it.args).collect(),
                true,
            );
        }
        Expr::Index(it) => return (vec![&mut it.expr, &mut it.index], true),
        Expr::Binary(it) => match it.op {
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                let is_borrowed = is_simple_place(&it.left);
                return (vec![&mut it.left, &mut it.right], is_borrowed);
            }
            And(_) | Or(_) => vec![&mut *it.left],
            op if op.to_token_stream().to_string().ends_with('=') => vec![&mut *it.right],
            _ => vec![&mut *it.left, &mut it.right],
        },
        Expr::Assign(it) => vec![&mut *it.right],
        Expr::Array(it) => it.elems.iter_mut().collect(),
        Expr::Tuple(it) => it.elems.iter_mut().collect(),
        Expr::Struct(it) => (it.fields.iter_mut())
            .map(|field| {
                field.colon_token.get_or_insert_default();
                &mut field.expr
            })
            .chain(it.rest.as_deref_mut())
            .collect(),
        Expr::Range(it) => [&mut it.start, &mut it.end]
            .into_iter()
            .flatten()
            .map(|it| &mut **it)
            .collect(),
        Expr::Return(syn::ExprReturn { expr, .. }) | Expr::Break(syn::ExprBreak { expr, .. }) => {
            expr.as_deref_mut().into_iter().collect()
        }
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Let(syn::ExprLet { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. })
        | Expr::Try(syn::ExprTry { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => vec![&mut **expr],
        _ => Vec::new(),
    };
    (values, false)
}

impl Flow {
    fn plain(&mut self, mut expr: Expr) -> Result<TokenStream> {
        plain::visit(self, |plain| plain.visit_expr_mut(&mut expr))?;
        Ok(expr.into_token_stream())
    }

    fn bind(&mut self, code: impl FnOnce(&mut plain::Plain<'_>)) -> Result<()> {
        let bound = plain::visit(self, code)?;
        bound.into_iter().for_each(|local| self.declare(local));
        Ok(())
    }

    /// Puts a value into a new variable, and names that.
    fn hold(&mut self, value: TokenStream, saved_as: &str, span: Span) -> Expr {
        let name = format!("__value{}", self.locals.len());
        let name = Ident::new(&name, Span::mixed_site().located_at(span));
        self.add(quote!(let mut #name = #value;));
        let (path, saved_as) = (parse_quote!(#name), saved_as.into());
        self.declare(Local {
            name,
            saved_as,
            is_mut: true,
        });
        path
    }

    /// Adds code after which nothing is reached.
    fn end(&mut self, code: TokenStream) {
        self.add(code);
        self.current = None;
    }

    /// The code of a branch, up to its first wait. It stands in the present arm.
    fn branch(
        &mut self,
        bound: Vec<Local>,
        code: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<TokenStream> {
        let (outer, scope, piece) = (self.current, self.scope.len(), self.pieces.len());
        self.pieces.push(TokenStream::new());
        self.current = outer.map(|(arm, _)| (arm, piece));
        bound.into_iter().for_each(|local| self.declare(local));
        code(self)?;
        self.current = outer;
        self.scope.truncate(scope);
        Ok(std::mem::take(&mut self.pieces[piece]))
    }

    fn block(&mut self, mut block: Block, target: Target) -> Result<()> {
        let scope = self.scope.len();
        // Marked as the macro's own, or clippy would object to it.
        let end = Span::call_site().located_at(block.brace_token.span.close());
        let unit = parse_quote_spanned!(end=> ());
        let tail = match block.stmts.pop_if(|it| matches!(it, Stmt::Expr(_, None))) {
            Some(Stmt::Expr(tail, _)) => tail,
            _ => unit,
        };
        block
            .stmts
            .into_iter()
            .try_for_each(|it| self.statement(it))?;
        self.finish(tail, target)?;
        self.scope.truncate(scope);
        Ok(())
    }

    fn statement(&mut self, statement: Stmt) -> Result<()> {
        let mut survey = Survey::default();
        survey.visit_stmt(&statement);
        if survey.has_wait
            && statement
                .to_token_stream()
                .to_string()
                .replace(' ', "")
                .starts_with("#[cfg")
        {
            let text = "`#[cfg]` cannot remove a wait; write `if cfg!(..) { .. }`";
            return Err(Error::new_spanned(statement, text));
        }
        if let Stmt::Expr(Expr::If(it), _) = &statement
            && (it.attrs.is_empty() && !has_let(&it.cond) && !survey.has_wait)
            && (self.may_gate(true) && self.names_sim(it) && !self.names_sim(&it.cond))
        {
            let join = self.new_arm(None);
            self.branches(it.clone(), Target::Join(join))?;
            self.enter(join);
            return Ok(());
        } else if !survey.has_wait {
            self.gate(&statement);
        }
        let expr = match statement {
            Stmt::Item(item) => {
                item.to_tokens(&mut self.items);
                return Ok(());
            }
            Stmt::Local(local) => return self.local(local),
            Stmt::Macro(syn::StmtMacro { attrs, mac, .. }) => {
                Expr::Macro(syn::ExprMacro { attrs, mac })
            }
            Stmt::Expr(expr, _) => expr,
        };
        let (scope, span) = (self.scope.len(), expr.span());
        let mut expr = self.value(expr)?;
        if let Expr::Assign(assign) = &mut expr {
            plain::visit(self, |plain| {
                plain.visit_expr_mut(&mut assign.right.clone())
            })?;
            self.overwrite(&assign.left);
        } else if survey.has_wait && matches!(expr, Expr::Path(_)) {
            // A call, so that an unused `Result` is warned of.
            expr = parse_quote_spanned!(span=> ::core::convert::identity(#expr));
        }
        let (is_last, code) = (never_ends(&expr), self.plain(expr)?);
        self.add(quote!(#code;));
        self.current = self.current.filter(|_| !is_last);
        self.scope.truncate(scope);
        Ok(())
    }

    /// A local that is assigned before any use in its arm need not be brought along. It may have been moved.
    fn overwrite(&mut self, place: &Expr) {
        if let (Expr::Path(path), Some((arm, piece))) = (place, self.current)
            && let Some(local) = path
                .path
                .get_ident()
                .and_then(|it| self.find(&it.to_string()))
            && let arm = &self.arms[arm]
            && (arm.piece == piece && arm.next.is_empty())
            && !(arm.uses.contains(&local) || arm.declares.contains(&local))
        {
            let name = &self.locals[local].name;
            self.add(quote!(let mut #name;));
            self.declare_again(local);
        }
    }

    fn local(&mut self, mut local: syn::Local) -> Result<()> {
        let scope = self.scope.len();
        if let Some(init) = &mut local.init {
            *init.expr = self.value((*init.expr).clone())?;
            if let Some((keyword, otherwise)) = &mut init.diverge
                && let (true, Expr::Block(block)) = (waits(otherwise), &**otherwise)
            {
                let code = self.branch(Vec::new(), |flow| {
                    (block.block.stmts.iter()).try_for_each(|it| flow.statement(it.clone()))?;
                    let text = "end this `else` with `return`, `break`, `continue` or `panic!`";
                    flow.current
                        .map_or(Ok(()), |_| Err(Error::new(keyword.span, text)))
                })?;
                **otherwise = Expr::Verbatim(quote!({ #code }));
            }
        }
        let bound = plain::visit(self, |plain| plain.visit_local_mut(&mut local))?;
        self.add(local.into_token_stream());
        self.scope.truncate(scope);
        bound.into_iter().for_each(|local| self.declare(local));
        Ok(())
    }

    /// Does the waits of an expression, and returns what is left of it.
    fn value(&mut self, mut expr: Expr) -> Result<Expr> {
        let span = expr.span();
        let is_branch = match &expr {
            _ if !waits(&expr) => return Ok(expr),
            Expr::Await(wait) => return self.wait(wait.clone()),
            Expr::Binary(it) => {
                matches!(it.op, BinOp::And(_) | BinOp::Or(_)) && waits(&it.right) && !has_let(&expr)
            }
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) => true,
            other => matches!(other, Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_)),
        };
        if is_branch {
            let (join, is_loop) = (
                self.new_arm(None),
                matches!(expr, Expr::Loop(_) | Expr::While(_)),
            );
            self.finish(expr, Target::Join(join))?;
            self.enter(join);
            self.arms[join].follows_loop = is_loop;
            return Ok(self.hold(own("result").into_token_stream(), "value", span));
        }
        let (mut operands, borrows_first) = operands(&mut expr);
        let last = operands.iter().rposition(|it| waits(it)).unwrap_or(0);
        for (index, operand) in operands.iter_mut().enumerate().take(last + 1) {
            **operand = self.value(operand.clone())?;
            let is_borrowed = index == 0 && borrows_first;
            match &**operand {
                _ if index == last => {}
                Expr::Lit(_) | Expr::Closure(_) => {}
                Expr::Path(it) if !it.path.get_ident().is_some_and(is_variable) => {}
                Expr::Reference(it) if is_simple_place(&it.expr) => {}
                place if is_borrowed && is_simple_place(place) => {}
                Expr::Field(_) | Expr::Index(_) | Expr::Paren(_) if is_borrowed => {
                    return Err(Error::new(span, SEPARATE));
                }
                _ => {
                    let (span, code) = (operand.span(), self.plain(operand.clone())?);
                    **operand = self.hold(code, "value", span);
                }
            }
        }
        Ok(expr)
    }

    fn wait(&mut self, wait: ExprAwait) -> Result<Expr> {
        let (place, span) = (Place::new(&wait)?, wait.base.span());
        let base = self.value(*wait.base)?;
        let (base, arm) = (self.plain(base)?, self.new_arm(Some(place)));
        let (locals, variant, mut awaited) = (self.hand_on(arm), variant(arm), awaited(arm));
        awaited.set_span(awaited.span().located_at(span));
        let ([cx, at, result], run) = (["cx", "at", "result"].map(own), label("run"));
        let is_plain = self.needs.get(arm).is_some_and(|it| !it.sim);
        let begin = quote_spanned!(span=> #cx.wait(#awaited, #base, #is_plain));
        self.end(quote! {
            #begin;
            *#at = __At::#variant(#locals);
            break #run
        });
        let index = self
            .order
            .iter()
            .filter(|&&it| self.arms[it].place.is_some())
            .count();
        self.enter(arm);
        let heard = quote_spanned!(span=> #cx.heard(#awaited, #index));
        self.add(quote!(let ::core::option::Option::Some(#result) = #heard else { break #run };));
        Ok(self.hold(result.into_token_stream(), "value", span))
    }

    fn branches(&mut self, it: syn::ExprIf, target: Target) -> Result<()> {
        let mut condition = self.value(*it.cond)?;
        let bound = plain::visit(self, |plain| plain.visit_expr_mut(&mut condition))?;
        let then = self.branch(bound, |flow| flow.block(it.then_branch, target))?;
        let otherwise = it
            .else_branch
            .map_or(parse_quote_spanned!(it.if_token.span=> ()), |it| *it.1);
        let otherwise = self.branch(Vec::new(), |flow| flow.finish(otherwise, target))?;
        self.end(quote!(if #condition { #then } else { #otherwise }));
        Ok(())
    }

    /// Evaluates an expression, and leaves with its value.
    fn finish(&mut self, expr: Expr, target: Target) -> Result<()> {
        let (scope, has_wait) = (self.scope.len(), waits(&expr));
        match expr {
            // Even one with no wait, to see whether its end is reached.
            Expr::Block(it) => {
                let exits = self.exits.len();
                self.exits.extend(it.label.map(|label| Exit {
                    label: Some(label.name),
                    on_break: target,
                    on_continue: None,
                }));
                self.block(it.block, target)?;
                self.exits.truncate(exits);
            }
            Expr::If(it) if has_wait => self.branches(it, target)?,
            Expr::Match(it) if has_wait => {
                let (value, mut arms) = (self.value(*it.expr)?, TokenStream::new());
                for syn::Arm {
                    attrs,
                    mut pat,
                    body,
                    ..
                } in it.arms
                {
                    let bound = plain::visit(self, |plain| plain.visit_pat_mut(&mut pat))?;
                    let code = self.branch(bound, |flow| flow.finish(*body, target))?;
                    arms.extend(quote!(#(#attrs)* #pat => { #code }));
                }
                let value = self.plain(value)?;
                self.end(quote_spanned!(it.match_token.span=> match #value { #arms }));
            }
            Expr::Loop(it) if has_wait => {
                let head = self.new_arm(None);
                let jump = self.jump(Target::Join(head), quote!(()));
                self.end(jump);
                self.enter(head);
                self.add(stall_check().into_token_stream());
                self.exits.push(Exit {
                    label: it.label.map(|label| label.name),
                    on_break: target,
                    on_continue: Some(Target::Join(head)),
                });
                self.block(it.body, Target::Join(head))?;
                self.exits.pop();
            }
            Expr::While(it) if has_wait => {
                let syn::ExprWhile {
                    label, cond, body, ..
                } = it;
                self.finish(
                    parse_quote!(#label loop { if #cond #body else { break } }),
                    target,
                )?;
            }
            Expr::ForLoop(it) if has_wait => {
                let syn::ExprForLoop {
                    label,
                    pat,
                    expr,
                    body,
                    ..
                } = it;
                let (span, items) = (expr.span(), self.value(*expr)?);
                let items = self.plain(items)?;
                let items = quote_spanned!(span=> ::hecs_desk::script::Items::into_rest(#items));
                let rest = self.hold(items, &format!("for {}", pat.to_token_stream()), span);
                let next = quote!(::core::iter::Iterator::next(&mut #rest));
                let arms = quote!(::core::option::Option::Some(#pat) => #body, ::core::option::Option::None => break);
                self.finish(parse_quote!(#label loop { match #next { #arms } }), target)?;
            }
            Expr::Binary(syn::ExprBinary {
                left,
                op: op @ (BinOp::And(_) | BinOp::Or(_)),
                right,
                ..
            }) if waits(&right) => {
                let branches = match op {
                    BinOp::And(_) => quote!({ #right } else { false }),
                    _ => quote!({ true } else { #right }),
                };
                self.finish(parse_quote!(if (#left) #branches), target)?;
            }
            expr => {
                if !has_wait {
                    self.gate(&expr);
                }
                let expr = self.value(expr)?;
                let (is_last, code) = (never_ends(&expr), self.plain(expr)?);
                let code = if is_last {
                    code
                } else {
                    self.jump(target, code)
                };
                self.end(code);
            }
        }
        self.scope.truncate(scope);
        Ok(())
    }
}
