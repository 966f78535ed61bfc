//! The arms of a script, the ways between them, and the locals that go along.

use std::collections::{BTreeSet, HashMap, HashSet};

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Lifetime};

use super::place::Place;

/// A variable of the user's, or one that holds a value on its way.
#[derive(Clone)]
pub(super) struct Local {
    pub(super) name: Ident,
    pub(super) saved_as: String,
    pub(super) is_mut: bool,
}

impl Local {
    pub(super) fn new(name: &Ident, is_mut: bool) -> Self {
        Self {
            name: name.clone(),
            saved_as: name.unraw().to_string(),
            is_mut,
        }
    }
}

#[derive(Default)]
pub(super) struct Arm {
    /// `None` for a join, which is never saved.
    pub(super) place: Option<Place>,
    /// The locals that are in scope at its start.
    pub(super) scope: Vec<usize>,
    pub(super) uses: BTreeSet<usize>,
    pub(super) declares: BTreeSet<usize>,
    pub(super) next: BTreeSet<usize>,
    /// It is a *gate*: a script that runs without `sim` can stop here and be resumed with it.
    pub(super) is_gate: bool,
    pub(super) follows_loop: bool,
    pub(super) is_reached: bool,
    pub(super) names_sim: bool,
    /// Its index in [`Flow::pieces`].
    pub(super) piece: usize,
}

impl Arm {
    /// Whether a script can stop at its start.
    pub(super) fn is_kept(&self) -> bool {
        self.place.is_some() || self.is_gate
    }
}

/// Where the value of an expression goes.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Join(usize),
    Return,
}

/// A loop or a labelled block that has a wait inside.
pub(super) struct Exit {
    pub(super) label: Option<Lifetime>,
    pub(super) on_break: Target,
    pub(super) on_continue: Option<Target>,
}

#[derive(Default)]
pub(super) struct Flow {
    pub(super) locals: Vec<Local>,
    pub(super) arms: Vec<Arm>,
    /// The arms that can be reached, in the order of the source. Types are inferred in that order.
    pub(super) order: Vec<usize>,
    /// The code of arms, and of the branches that stand inside them.
    pub(super) pieces: Vec<TokenStream>,
    /// The arm and the piece that code is added to. `None` where no code can be reached.
    pub(super) current: Option<(usize, usize)>,
    pub(super) scope: Vec<usize>,
    pub(super) exits: Vec<Exit>,
    /// The functions, types and imports of the body, which every arm must see.
    pub(super) items: TokenStream,
    /// The names that more than one variable has.
    pub(super) shadowed: HashSet<Ident>,
    pub(super) sim: Option<Ident>,
    /// `None` until the first pass has found it.
    pub(super) kept: Option<Kept>,
    /// What the first pass has found for each arm.
    pub(super) needs: Vec<Needs>,
}

/// See [`Flow::find_kept`].
pub(super) type Kept = HashMap<Ident, bool>;

/// What the code from the start of an arm needs.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Needs {
    /// The locals that were declared before it.
    locals: BTreeSet<usize>,
    /// Whether it may name `sim` before its next wait.
    pub(super) sim: bool,
}

/// A name that the user's code cannot see.
pub(super) fn own(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

pub(super) fn label(name: &str) -> Lifetime {
    Lifetime::new(&format!("'__{name}"), Span::mixed_site())
}

pub(super) fn variant(arm: usize) -> Ident {
    format_ident!("V{arm}")
}

/// The variable that carries the type of a wait from where it is made to where its outcome is read.
pub(super) fn awaited(arm: usize) -> Ident {
    own(&format!("awaited{arm}"))
}

impl Flow {
    pub(super) fn add(&mut self, code: TokenStream) {
        if let Some((_, piece)) = self.current {
            self.pieces[piece].extend(code);
        }
    }

    pub(super) fn new_arm(&mut self, place: Option<Place>) -> usize {
        self.arms.push(Arm {
            place,
            ..Arm::default()
        });
        self.arms.len() - 1
    }

    pub(super) fn enter(&mut self, arm: usize) {
        self.current = None;
        if self.arms[arm].is_reached {
            (self.arms[arm].scope, self.arms[arm].piece) = (self.scope.clone(), self.pieces.len());
            self.current = Some((arm, self.pieces.len()));
            self.pieces.push(TokenStream::new());
            self.order.push(arm);
        }
    }

    /// The innermost local of this name.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        (self.scope.iter().copied()).rfind(|&local| self.locals[local].name.unraw() == name)
    }

    pub(super) fn mention(&mut self, name: &str) {
        let (local, is_sim) = (
            self.find(name),
            self.sim.as_ref().is_some_and(|it| it.unraw() == name),
        );
        if let Some((arm, _)) = self.current {
            self.arms[arm].uses.extend(local);
            self.arms[arm].names_sim |= is_sim && local.is_none();
        }
    }

    /// Follows the code that has bound it.
    pub(super) fn declare(&mut self, local: Local) {
        self.scope.push(self.locals.len());
        self.locals.push(local);
        self.declare_again(self.locals.len() - 1);
    }

    pub(super) fn declare_again(&mut self, local: usize) {
        self.add(self.capture(local));
        if let Some((arm, _)) = self.current {
            self.arms[arm].declares.insert(local);
        }
    }

    /// A macro sees the variables of the place where it is defined, so it can reach a shadowed one.
    fn capture(&self, local: usize) -> TokenStream {
        let (name, capture) = (&self.locals[local].name, own(&format!("local{local}")));
        match self.shadowed.contains(name) {
            true => quote!(macro_rules! #capture { () => { #name } }),
            false => TokenStream::new(),
        }
    }

    pub(super) fn live(&self, arm: usize) -> impl Iterator<Item = usize> {
        self.needs
            .get(arm)
            .into_iter()
            .flat_map(|it| &it.locals)
            .copied()
    }

    /// Notes the way to the arm, and gives the tuple of the locals that it needs.
    pub(super) fn hand_on(&mut self, to: usize) -> TokenStream {
        if let Some((arm, _)) = self.current {
            self.arms[arm].next.insert(to);
            self.arms[to].is_reached = true;
        }
        let values = self.live(to).map(|local| {
            let (name, capture) = (&self.locals[local].name, own(&format!("local{local}")));
            match self.shadowed.contains(name) {
                true => quote!(#capture!()),
                false => quote!(#name),
            }
        });
        quote!((#(#values,)*))
    }

    /// An expression that leaves with `value`.
    pub(super) fn jump(&mut self, target: Target, value: TokenStream) -> TokenStream {
        let Target::Join(arm) = target else {
            return quote!(return #value);
        };
        let (locals, variant) = (self.hand_on(arm), variant(arm));
        let (next, result) = (label("next"), own("result"));
        quote!({ let #result = #value; break #next __Go::#variant((#locals, #result)) })
    }

    pub(super) fn find_needs(&self) -> Vec<Needs> {
        let mut needs = vec![Needs::default(); self.arms.len()];
        loop {
            let before = needs.clone();
            for (index, arm) in self.arms.iter().enumerate().rev() {
                let later = arm.next.iter().flat_map(|&next| &needs[next].locals);
                let used = arm.uses.iter().chain(later).copied();
                let mut joins = arm.next.iter().filter(|&&next| !self.arms[next].is_kept());
                needs[index] = Needs {
                    locals: used.filter(|it| !arm.declares.contains(it)).collect(),
                    sim: arm.names_sim || joins.any(|&join| needs[join].sim),
                };
            }
            if needs == before {
                return needs;
            }
        }
    }

    /// For each name that is live at the start of an arm: whether it is the only variable of that name, and
    /// is saved at some wait.
    pub(super) fn find_kept(&self) -> Kept {
        let mut kept = Kept::new();
        for (needs, arm) in self.find_needs().iter().zip(&self.arms) {
            for Local { name, .. } in needs.locals.iter().map(|&it| &self.locals[it]) {
                *kept.entry(name.clone()).or_default() |=
                    arm.place.is_some() && !self.shadowed.contains(name);
            }
        }
        kept
    }

    /// Whether a gate is worth having here, and safe. Code that is reached only at times is worth one. It
    /// is safe if every local that still exists is of a type that a wait keeps too.
    pub(super) fn may_gate(&self, is_conditional: bool) -> bool {
        let (Some(kept), Some((arm, piece))) = (&self.kept, self.current) else {
            return false;
        };
        let arm = &self.arms[arm];
        let is_safe = |local: &usize| match &self.locals[*local] {
            Local { name, saved_as, .. } if name != saved_as => saved_as.starts_with("for "),
            Local { name, .. } => *kept.get(name).unwrap_or(&!arm.declares.contains(local)),
        };
        (is_conditional || arm.piece != piece || arm.follows_loop)
            && !(arm.names_sim || arm.is_gate)
            && self.scope.iter().all(is_safe)
    }

    pub(super) fn names_sim(&self, code: &impl ToTokens) -> bool {
        let mut tokens = Vec::from_iter(code.to_token_stream());
        while let Some(token) = tokens.pop() {
            match token {
                TokenTree::Group(group) => tokens.extend(group.stream()),
                TokenTree::Ident(name) if Some(&name) == self.sim.as_ref() => return true,
                _ => {}
            }
        }
        false
    }

    /// Ends the arm before code that names `sim`, so that the rest of the arm can run without it.
    pub(super) fn gate(&mut self, code: &impl ToTokens) {
        if self.may_gate(false) && self.names_sim(code) {
            let arm = self.new_arm(None);
            let (locals, variant, next) = (self.hand_on(arm), variant(arm), label("next"));
            self.add(quote!(break #next __Go::At(__At::#variant(#locals))));
            self.arms[arm].is_gate = true;
            self.enter(arm);
        }
    }

    pub(super) fn fields(&self, arm: usize) -> Vec<Ident> {
        (self.live(arm).map(|local| own(&format!("field{local}")))).collect()
    }

    /// The name and the declaration of each live local. A shadowed one has a `'` for each that hides it.
    pub(super) fn saved_names(&self, arm: usize) -> Vec<(String, Span)> {
        let name = |local: usize| {
            let Local { name, saved_as, .. } = &self.locals[local];
            let inner = self.arms[arm].scope.iter().filter(|&&other| other > local);
            let hiding = inner.filter(|&&other| self.locals[other].saved_as == *saved_as);
            (saved_as.clone() + &"'".repeat(hiding.count()), name.span())
        };
        self.live(arm).map(name).collect()
    }

    /// It as an arm of the `match`. `lend_sim` is the statement that binds `sim`.
    pub(super) fn arm(&self, arm: usize, lend_sim: &TokenStream) -> TokenStream {
        let (variant, fields, result) = (variant(arm), self.fields(arm), own("result"));
        let lets = self.live(arm).zip(&fields).map(|(local, field)| {
            let Local { name, is_mut, .. } = &self.locals[local];
            let (mutable, capture) = (is_mut.then(|| quote!(mut)), self.capture(local));
            quote!(let #mutable #name = #field; #capture)
        });
        let ([at, cx, sim], run) = (["at", "cx", "sim"].map(own), label("run"));
        let whole = quote!(__At::#variant((#(#fields,)*)));
        let gate = (self.arms[arm].is_gate)
            .then(|| quote!(if #cx.lacks(&#sim) { *#at = #whole; break #run }));
        let pattern = match self.arms[arm].is_kept() {
            true => quote!(__Go::At(#whole)),
            false => quote!(__Go::#variant(((#(#fields,)*), #result))),
        };
        let code = &self.pieces[self.arms[arm].piece];
        let lend_sim = self.arms[arm].names_sim.then_some(lend_sim);
        quote!(#pattern => { #gate #lend_sim #(#lets)* #code })
    }
}
