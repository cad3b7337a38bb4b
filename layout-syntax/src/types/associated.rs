//! The types, constants and functions in `impl` blocks. None is parsed until one is needed.

use std::rc::Rc;

use crate::Resolver;
use crate::grammar::declarations::{self, Body, ImplHeader};
use crate::grammar::items::{self, Declared, ItemKind};
use crate::grammar::types::Segment;
use crate::modules::attributes::Attributes;
use crate::modules::collect::Site;
use crate::modules::tree::{DefId, Definition, Meaning, Namespace};
use crate::refusal::{Answer, Refusal};
use crate::standard::Standard;
use crate::tokens::symbols::{Map, Symbol, word};
use crate::tokens::{Cursor, Delimiter, Kind, Position, Tokens};
use crate::types::ty::{Arg, Scope, Ty, TyId};

#[derive(Default)]
pub(crate) struct Impls {
    unparsed: Vec<(Site, Tokens)>,
    /// The values of `const _`, where macros hide their `impl`s.
    blocks: Vec<(Site, Tokens)>,
    members: Map<(Symbol, Namespace), Vec<Member>>,
}

type Member = (Rc<ImplHeader>, DefId);

impl Impls {
    pub fn add(&mut self, site: &Site, rest: Cursor<'_>) {
        self.unparsed.push((site.clone(), rest.to_tokens()));
    }

    pub fn add_block(&mut self, site: &Site, mut rest: Cursor<'_>) {
        while !rest.is_empty() && !rest.eat(b'=') {
            rest.bump();
        }
        let Some(block) = rest.unwrapped().group(Delimiter::Brace) else { return };
        // bindgen writes thousands of these, with only assertions in them.
        let mut next = block;
        while !next.is_empty() && !next.is(b'!') && next.peek() != Some(Kind::Word(word::IMPL)) {
            next.bump();
        }
        if !next.is_empty() {
            self.blocks.push((site.clone(), block.to_tokens()));
        }
    }
}

impl Resolver<'_> {
    fn index_impls(&mut self) {
        while let Some((outer, block)) = self.impls.blocks.pop() {
            let module = self.tree.add_module(self.tree[outer.module].krate, Some(outer.module), None);
            let mut site = Site { module, ..outer };
            self.collecting(|this| {
                this.with_fresh_budget(|this| this.collect_items(&mut site, block.cursor()))
            });
            self.expand_pending(module, &|_| true);
        }
        for (site, tokens) in std::mem::take(&mut self.impls.unparsed) {
            let Ok((header, mut inside)) = declarations::impl_block(tokens.cursor()) else { continue };
            let header = Rc::new(header);
            items::inner_attributes(&mut inside);
            while !inside.is_empty() {
                let (mut list, mut attributes) = (Vec::new(), Attributes::default());
                let Ok(item) = items::item(&mut inside, &mut list) else { continue };
                let ItemKind::Named(declared, name, rest) = item.kind else { continue };
                self.read_attributes(site.module, &list, declared != Declared::Function, &mut attributes);
                if !attributes.disabled {
                    let definition =
                        self.definition(&site, (declared, name, rest), item.position, attributes);
                    let namespace =
                        if declared == Declared::Alias { Namespace::Type } else { Namespace::Value };
                    let id = self.tree.add_definition(Definition { is_associated: true, ..definition });
                    self.impls.members.entry((name, namespace)).or_default().push((header.clone(), id));
                }
            }
        }
    }

    /// The member of `owner` with this name, and the scope that it is written in.
    pub(crate) fn associated(
        &mut self,
        owner: TyId,
        of_trait: Option<Meaning>,
        key: (Symbol, Namespace),
        position: Position,
    ) -> Answer<(DefId, Scope)> {
        self.types.resolved(owner)?;
        self.index_impls();
        let (mut inherent, mut from_traits) = (Vec::new(), Vec::new());
        for (header, id) in self.impls.members.get(&key).cloned().unwrap_or_default() {
            self.constants.step(position)?;
            if let Some(scope) = self.impl_scope(&header, id, owner, of_trait, position) {
                if header.of_trait.is_some() { &mut from_traits } else { &mut inherent }.push((id, scope));
            }
        }
        // Bounds are not checked, so only a sole candidate is sure to be the one that rustc picks.
        let mut found = if inherent.is_empty() { from_traits } else { inherent };
        let problem =
            if found.is_empty() { "no `impl` that we can follow has" } else { "more than one `impl` has" };
        found.pop().filter(|_| found.is_empty()).ok_or_else(|| {
            Refusal::unknown(
                position,
                format!("{problem} `{}::{}`", self.describe(owner), self.symbols.text(key.0)),
            )
        })
    }

    /// The scope inside an `impl`, if it is for `owner`.
    fn impl_scope(
        &mut self,
        header: &ImplHeader,
        id: DefId,
        owner: TyId,
        wanted: Option<Meaning>,
        position: Position,
    ) -> Option<Scope> {
        let mut scope = self.scope_of(id);
        let has_arguments = |segment: &Segment| !segment.arguments.is_empty();
        match (&header.of_trait, wanted) {
            (Some(own), _) if own.segments.iter().any(has_arguments) => return None,
            (Some(own), Some(wanted))
                if self.resolve_whole(scope.module, own, Namespace::Type).ok()? != wanted =>
            {
                return None;
            }
            (None, Some(_)) => return None,
            _ => {}
        }
        for parameter in &header.parameters {
            scope
                .generics
                .push((parameter.name, Arg::Type(self.types.intern(Ty::Parameter(parameter.name)))));
        }
        let pattern = self.lower(&scope, &header.owner, position);
        let is_blanket = matches!(self.types[pattern], Ty::Parameter(_));
        scope = Scope { generics: Vec::new(), this: Some(owner), ..scope };
        (!is_blanket && self.unify(Arg::Type(pattern), Arg::Type(owner), &mut scope, position).ok()?)
            .then_some(scope)
    }

    /// Whether `actual` fits `pattern`, whose parameters are given their arguments in `scope`.
    fn unify(&mut self, pattern: Arg, actual: Arg, scope: &mut Scope, position: Position) -> Answer<bool> {
        self.constants.step(position)?;
        let Arg::Type(pattern_id) = pattern else { return Ok(pattern == actual) };
        if let Ty::Parameter(name) = self.types[pattern_id] {
            let earlier = scope.generic(name);
            scope.generics.push((name, actual));
            return Ok(earlier.is_none_or(|earlier| earlier == actual));
        }
        let Arg::Type(actual_id) = actual else { return Ok(false) };
        let one = |id: &TyId| Rc::<[Arg]>::from([Arg::Type(*id)]);
        let (patterns, actuals) = match (&self.types[pattern_id], &self.types[actual_id]) {
            (Ty::Standard(Some(Standard::Scalar(a)), ..), Ty::Standard(Some(Standard::Scalar(b)), ..)) => {
                return Ok(self.primitive(*a) == self.primitive(*b));
            }
            (Ty::Defined(a, patterns), Ty::Defined(b, actuals)) if a == b => {
                (patterns.clone(), actuals.clone())
            }
            (Ty::Standard(_, a, patterns), Ty::Standard(_, b, actuals)) if a == b => {
                (patterns.clone(), actuals.clone())
            }
            (Ty::Pointer(a, pattern), Ty::Pointer(b, actual)) if a == b => (one(pattern), one(actual)),
            (Ty::Array(pattern, a), Ty::Array(actual, b)) if a == b => (one(pattern), one(actual)),
            // These stand for many types each.
            (Ty::Function | Ty::Dyn | Ty::Refused(_), _) => return Ok(false),
            _ => return Ok(pattern == actual),
        };
        for (&pattern, &actual) in patterns.iter().zip(&*actuals) {
            if !self.deeper(position, |this| this.unify(pattern, actual, scope, position))? {
                return Ok(false);
            }
        }
        Ok(patterns.len() == actuals.len())
    }

    pub(crate) fn associated_type(
        &mut self,
        owner: TyId,
        of_trait: Option<Meaning>,
        member: &Segment,
        position: Position,
    ) -> Answer<TyId> {
        let (id, scope) = self.associated(owner, of_trait, (member.name, Namespace::Type), position)?;
        let declaration = self.declaration(id)?;
        match &declaration.body {
            Body::Alias(ty) if declaration.parameters.is_empty() => Ok(self.lower(&scope, ty, position)),
            _ => Err(Refusal::unknown(position, "a generic associated type is not resolved")),
        }
    }
}
