//! The types that a type holds, and the instances of a generic type that the crate names.

use std::collections::BTreeSet;
use std::rc::Rc;

use layout_model::{Place, TypeId, TypeKind};

use super::{Context, ItemLocation, Outcome, Resolved, Subject, TargetViews};
use crate::grammar::declarations::Body;
use crate::grammar::items::Declared;
use crate::grammar::types::{Argument, Type};
use crate::modules::tree::DefId;
use crate::tokens::{CrateId, Cursor, TokenKind, print};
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

/// An instance of a generic type with keys, and where the crate names it.
pub(super) type Mention = (Held, Option<Place>);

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
        let mut seen = BTreeSet::new();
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

    /// The instances of a generic type that the crate's own fields and aliases name, and where. One
    /// that a derived type holds by value is left to that type's derive.
    pub fn instances_of(&mut self, generic: &ItemLocation) -> Vec<(Held, Option<Place>)> {
        let mentions = self.mentions.clone().unwrap_or_else(|| self.find_mentions());
        self.mentions = Some(mentions.clone());
        mentions.iter().filter(|(held, _)| held.key == generic.key()).cloned().collect()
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
        let mut left_to_holders = BTreeSet::new();
        let instances =
            |this: &mut Self, subject: &Subject| match this.ask(home, build, subject, &context).outcome {
                Outcome::Type(resolved) => this.keyed_instances(subject, &resolved),
                _ => Vec::new(),
            };
        for id in (0..modules.tree.definitions.len() as u32).map(DefId) {
            let modules = &mut self.trees[home].modules;
            let definition = &modules.tree[id];
            let is_derived = definition.is_derived;
            let position = definition.position;
            let has_types = definition.is_type() || definition.declared == Declared::Alias;
            if !has_types || definition.is_associated || !modules.is_in_main_crate(definition.module) {
                continue;
            }
            let Ok(declaration) = modules.declaration(id) else { continue };
            let mut written = Vec::new();
            match &declaration.body {
                Body::Alias(ty) => with_arguments(ty, &mut written),
                Body::Fields(fields) => {
                    fields.iter().for_each(|field| with_arguments(&field.ty, &mut written))
                }
                Body::Variants(variants) => {
                    variants
                        .iter()
                        .flat_map(|variant| &variant.fields)
                        .for_each(|field| with_arguments(&field.ty, &mut written));
                }
                _ => {}
            }
            let location = self.trees[home].location_of(id);
            if is_derived && declaration.parameters.is_empty() {
                left_to_holders.extend(instances(self, &Subject::item(&location)).iter().map(|held| held.ty));
            }
            for ty in written {
                let place =
                    self.files.place(if let Type::Path(path) = ty { path.position } else { position });
                found.extend(
                    instances(self, &Subject::parsed(&location, ty.clone()))
                        .into_iter()
                        .map(|held| (held, place.clone())),
                );
            }
        }
        found.retain(|(held, _)| left_to_holders.insert(held.ty));
        found.into()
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
