//! The types that a type holds, and the instances of a generic type that the crate names.

use std::rc::Rc;

use layout_model::collections::Set;
use layout_model::{Place, TypeId, TypeKind};

use super::{Context, ItemLocation, Outcome, Resolved, Subject, TargetViews};
use crate::grammar::declarations::{self, Body};
use crate::grammar::items::{self, Declared, ItemKind};
use crate::grammar::signatures::{self, Signature};
use crate::grammar::types::{self, Argument, Type};
use crate::modules::Modules;
use crate::modules::tree::DefId;
use crate::tokens::{CrateId, Cursor, TokenKind, Tokens, print};
use crate::types::ty::Ty;

/// A struct, union or enum that a subject is, or holds by value.
#[derive(Clone, Debug)]
pub struct Held {
    pub subject: Subject,
    /// As in `Ring<u64, 4>`.
    pub name: String,
    /// The way to it from the holder, as in `slots[0].inner`; empty for the subject itself.
    pub way: String,
    /// The holder's own field that leads to it.
    pub field: Option<String>,
    /// Its definition's [key](ItemLocation::key).
    pub key: u32,
    /// Whether a derive in this crate checks it.
    pub is_derived: bool,
    pub is_generic: bool,
    /// What is inside each of its `#[layout(…)]`.
    pub keys: Vec<String>,
    /// The directory of its package.
    pub package: Option<String>,
    ty: TypeId,
}

/// An instance of a generic type that the crate names.
#[derive(Clone)]
pub struct Mention {
    pub held: Held,
    pub place: Option<Place>,
    /// Whether a type with the derive holds it by value, and so checks its keys.
    pub has_derived_holder: bool,
    /// Whether any type with a defined layout does.
    pub has_holder: bool,
}

impl TargetViews<'_> {
    /// The instances of generic types with `#[layout(…)]` that a subject is or holds, each once.
    pub fn keyed_instances(&self, subject: &Subject, resolved: &Resolved) -> Vec<Held> {
        if !resolved.built.inside.has_keyed_generic {
            return Vec::new();
        }
        let mut all = self.held(subject, resolved, None);
        all.retain(|held| held.is_generic && !held.keys.is_empty());
        all
    }

    /// The subject and all that it holds, each once; or only what one of its fields holds.
    pub fn held(&self, subject: &Subject, resolved: &Resolved, field: Option<&str>) -> Vec<Held> {
        let view = &self.views[resolved.view];
        let typing = &view.typing;
        let modules = &self.trees[view.tree].modules;
        let mut found = Vec::new();
        let mut seen = Set::default();
        let mut to_visit = vec![(resolved.built.ty, Vec::<Option<String>>::new())];
        while let Some((ty, path)) = to_visit.pop() {
            if !seen.insert(ty) {
                continue;
            }
            let on = |step| path.iter().cloned().chain([step]).collect();
            match &typing.model[ty].kind {
                TypeKind::Array { element, .. } => to_visit.push((*element, on(None))),
                TypeKind::Record { members, .. } => {
                    let wanted = members
                        .iter()
                        .filter(|member| !path.is_empty() || field.is_none_or(|field| field == member.name));
                    to_visit.extend(wanted.rev().map(|member| (member.ty, on(Some(member.name.clone())))));
                }
                _ => {}
            }
            let origin = typing.types.origins.get(&ty).filter(|_| field.is_none() || !path.is_empty());
            let Some(Ty::Defined(id, arguments)) = origin.map(|&origin| &typing.types[origin]) else {
                continue;
            };
            let definition = &modules.tree[*id];
            let mut subject = subject.clone();
            let krate = modules.tree[definition.module].krate;
            let step =
                |step: &Option<String>| step.as_ref().map_or_else(|| "[0]".into(), |name| format!(".{name}"));
            subject.path.extend(path.iter().cloned());
            found.push(Held {
                subject,
                name: typing.model[ty].name.clone(),
                way: path.iter().map(step).collect::<String>().trim_start_matches('.').into(),
                field: path.first().cloned().flatten(),
                key: definition.position.0,
                is_derived: definition.is_derived && krate == CrateId::MAIN,
                is_generic: !arguments.is_empty(),
                keys: definition
                    .keys
                    .iter()
                    .map(|keys| source_text(keys.cursor(), modules.symbols))
                    .collect(),
                package: self.host.env(krate, "CARGO_MANIFEST_DIR"),
                ty,
            });
        }
        found
    }

    /// The instances of a generic type that the crate's fields, aliases, statics and signatures name.
    pub fn instances_of(&mut self, generic: &ItemLocation) -> Vec<Mention> {
        let mentions = self.mentions.clone().unwrap_or_else(|| self.find_mentions());
        self.mentions = Some(mentions.clone());
        mentions.iter().filter(|mention| mention.held.key == generic.key()).cloned().collect()
    }

    /// Whether a macro call, or an item whose `cfg` is off, may name an instance that is not among those.
    pub fn may_have_other_instances(&mut self, generic: &ItemLocation) -> bool {
        let home = self.tree(&Context::default(), self.build);
        let tree = &self.trees[home].modules.tree;
        let name = generic.name.as_slice();
        let is_naming = |tokens: &Tokens| {
            let all = tokens.cursor().rest();
            tokens.cursor().mentions(name) && all.iter().all(|token| token.position != generic.position)
        };
        tree.foreign_calls.iter().any(|(.., input)| is_naming(input))
            || tree.dormant.iter().any(|item| item.as_ref().is_none_or(is_naming))
    }

    fn find_mentions(&mut self) -> Rc<[Mention]> {
        let context = Context::default();
        let build = self.build;
        let home = self.tree(&context, build);
        let modules = &mut self.trees[home].modules;
        modules.expand_pending_in_crate(CrateId::MAIN, &|call| {
            call.input.cursor().rest().iter().any(|token| matches!(token.kind, TokenKind::Punct(b'<', _)))
        });
        modules.open_bodies();
        let mut found = Vec::new();
        let mut in_derived = Set::default();
        let mut in_any = Set::default();
        let instances =
            |this: &mut Self, subject: &Subject| match this.ask(home, build, subject, &context).outcome {
                Outcome::Type(resolved) => {
                    this.held(subject, &resolved, None).into_iter().filter(|it| it.is_generic).collect()
                }
                _ => Vec::new(),
            };
        let mut written = Vec::new();
        for (site, tokens) in modules.tree.linked.clone() {
            let steps = self.trees[home].steps_to(site.module);
            let location = ItemLocation {
                steps,
                name: None,
                position: tokens.cursor().position(),
                exported_by: Vec::new(),
            };
            let mut types = Vec::new();
            types_in_signatures(tokens.cursor(), &mut types);
            written.push((location, types));
        }
        for id in (0..self.trees[home].modules.tree.definitions.len() as u32).map(DefId) {
            let modules = &mut self.trees[home].modules;
            let definition = &modules.tree[id];
            if definition.is_associated || !modules.is_in_main_crate(definition.module) {
                continue;
            }
            let is_derived = definition.is_derived;
            let is_type = definition.is_type();
            let is_generic = definition.tokens.cursor().is(b'<');
            let types = types_in(modules, id);
            let mut with_instances = Vec::new();
            types.iter().for_each(|ty| with_arguments(ty, &mut with_instances));
            if with_instances.is_empty() && !is_derived {
                continue;
            }
            let location = self.trees[home].location_of(id);
            let held =
                if is_type && !is_generic { instances(self, &Subject::item(&location)) } else { Vec::new() };
            for held in held {
                in_any.insert(held.ty);
                in_derived.extend(is_derived.then_some(held.ty));
            }
            written.push((location, types));
        }
        for (location, types) in written {
            let mut with_instances = Vec::new();
            types.iter().for_each(|ty| with_arguments(ty, &mut with_instances));
            for ty in with_instances {
                let place = self.files.place(if let Type::Path(path) = ty {
                    path.position
                } else {
                    location.position
                });
                found.extend(instances(self, &Subject::parsed(&location, ty.clone())).into_iter().map(
                    |held| Mention {
                        has_derived_holder: in_derived.contains(&held.ty),
                        has_holder: in_any.contains(&held.ty),
                        held,
                        place: place.clone(),
                    },
                ));
            }
        }
        let mut seen = Set::default();
        found.retain(|mention| seen.insert(mention.held.ty));
        found.into()
    }
}

/// The types that are written in a definition, its body aside.
fn types_in(modules: &mut Modules<'_>, id: DefId) -> Vec<Type> {
    let mut types = Vec::new();
    if modules.tree[id].declared == Declared::Function {
        types.extend(types_of_signature(modules.tree[id].tokens.cursor()));
    } else if let Ok(declaration) = modules.declaration(id) {
        match &declaration.body {
            Body::Alias(ty) | Body::Const(ty, _) => types.push(ty.clone()),
            Body::Fields(fields) => types.extend(fields.iter().map(|field| field.ty.clone())),
            Body::Variants(all) => {
                types.extend(all.iter().flat_map(|it| &it.fields).map(|field| field.ty.clone()))
            }
            Body::Function { .. } => {}
        }
    }
    types
}

fn types_of_signature(rest: Cursor<'_>) -> Vec<Type> {
    let Ok(Signature { inputs, output }) = signatures::signature(rest) else { return Vec::new() };
    inputs.into_iter().filter_map(|input| input.ty).chain(output.map(|(ty, _)| ty)).collect()
}

/// Adds the types of the functions and statics in `extern` blocks and `impl`s.
fn types_in_signatures(mut tokens: Cursor<'_>, found: &mut Vec<Type>) {
    while !tokens.is_empty() {
        match items::item(&mut tokens, &mut Vec::new()).map(|item| item.kind) {
            Ok(ItemKind::ExternBlock(block)) => types_in_signatures(block, found),
            Ok(ItemKind::Impl(rest)) => declarations::impl_block(rest)
                .into_iter()
                .for_each(|(_, block)| types_in_signatures(block, found)),
            Ok(ItemKind::Named(Declared::Function, _, rest)) => found.extend(types_of_signature(rest)),
            Ok(ItemKind::Named(Declared::Static, _, rest)) => found.extend(types::ty(&mut rest.skipped())),
            _ => {}
        }
    }
}

/// Adds each part of `ty` that has generic arguments, or may expand to one that does.
fn with_arguments<'t>(ty: &'t Type, found: &mut Vec<&'t Type>) {
    match ty {
        Type::Pointer(_, inner) | Type::Array(inner, _) | Type::Slice(inner) => with_arguments(inner, found),
        Type::Tuple(elements) => elements.iter().for_each(|element| with_arguments(element, found)),
        Type::Macro(_) => found.push(ty),
        Type::Path(path) => {
            let arguments = path.segments.iter().flat_map(|segment| &segment.arguments);
            found.extend(arguments.clone().next().map(|_| ty));
            for argument in arguments {
                if let Argument::Type(inner) = argument {
                    with_arguments(inner, found);
                }
            }
        }
        Type::Function(_) | Type::Dyn | Type::Never | Type::Inferred(_) => {}
    }
}

/// Tokens as text that reads back as they are, with `$crate` as `crate`.
pub(super) fn source_text(tokens: Cursor<'_>, symbols: &crate::tokens::symbols::Symbols) -> String {
    print(tokens.rest(), symbols).replace("$crate", "crate")
}
