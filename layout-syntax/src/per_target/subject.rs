//! The type that a macro asks about, and what it resolves to on one target.

use std::rc::Rc;
use std::sync::Arc;

use layout_core::Target;
use layout_model::{Member, Place, TypeId, TypeKind, UnresolvedKind};

use super::{Context, ItemLocation, Reply, TargetViews};
use crate::files::Files;
use crate::grammar::declarations::{self, Body};
use crate::grammar::types::{self, Path, Root, Segment, Type};
use crate::modules::tree::{DefId, Meaning, ModuleId};
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard::Namespace;
use crate::tokens::symbols::Symbol;
use crate::tokens::{Position, TokenKind, Tokens};
use crate::types::Typer;
use crate::types::build::Built;
use crate::types::hints::Hints;
use crate::types::ty::{Arg, Scope, Ty, TyId};
use crate::valid_for::{Condition, ValidFor, either};

#[derive(Clone, Debug)]
pub struct Subject {
    pub(super) location: ItemLocation,
    what: What,
    /// The way on from there to a type that it holds: a field's name, or `None` for an element.
    pub(super) path: Vec<Option<String>>,
    /// A type that is written in the keys of that one.
    then: Option<Arc<Type>>,
    /// The keys of the macro call at the location.
    keys: Option<Tokens>,
}

#[derive(Clone, Debug)]
enum What {
    /// The item at the location, with its default arguments.
    Item,
    /// The same with no arguments, which has a layout only if they cannot matter.
    Open,
    /// Which definition it is, and which fields that has, whatever their types.
    Frame,
    Written(Arc<Type>),
}

#[derive(Clone)]
pub enum Outcome {
    Type(Resolved),
    /// The target has no such item.
    Absent,
    /// One for each field that has one.
    Faults(Rc<[Fault]>),
}

#[derive(Clone, Copy)]
pub struct Resolved {
    pub(super) view: usize,
    pub(super) built: Built,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// The subject's own field that leads to the cause.
    pub field: Option<String>,
    /// How many fields lead there.
    pub depth: usize,
    /// The cause and, after a semicolon, a fix.
    pub reason: String,
    /// Where the cause is.
    pub place: Option<Place>,
    /// The [keys](ItemLocation::key) of the derived types that hold the cause, the subject's among them.
    pub held_by: Vec<u32>,
    pub(super) position: Position,
    pub(super) is_missing: bool,
    /// Which type was being built, so that the same fault in another is known for another.
    pub(super) subject: Rc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// The subject itself has no `repr`.
    NoRepr,
    /// No `repr` and no fields, like the opaque handle `enum Foo {}`.
    Empty,
    /// It holds something that has no defined layout.
    Undefined,
    /// `as` or `aliases` is wrong.
    Contradicted,
    /// Its layout depends on its arguments.
    Generic,
    /// It depends on an option that is not known.
    Varying,
    /// It could not be resolved, and rustc may know better.
    Unknown,
}

impl Subject {
    fn new(location: &ItemLocation, what: What) -> Self {
        Self { location: location.clone(), what, path: Vec::new(), then: None, keys: None }
    }

    /// Where its definition is, if it is an item and not a part of one.
    pub fn definition(&self) -> Option<&ItemLocation> {
        (self.path.is_empty() && matches!(self.what, What::Item | What::Open)).then_some(&self.location)
    }

    pub fn item(location: &ItemLocation) -> Self {
        Self::new(location, What::Item)
    }

    pub fn open(location: &ItemLocation) -> Self {
        Self::new(location, What::Open)
    }

    pub fn frame(location: &ItemLocation) -> Self {
        Self::new(location, What::Frame)
    }

    pub(super) fn parsed(location: &ItemLocation, ty: Type) -> Self {
        Self::new(location, What::Written(ty.into()))
    }
}

impl Resolved {
    pub fn is_unsized(&self) -> bool {
        self.built.is_unsized
    }

    /// A bit for each `Storage` in it, that of `c_int` for a `repr(C)` enum too.
    pub fn storage(&self) -> u16 {
        self.built.inside.storage
    }

    pub fn has_c_enum(&self) -> bool {
        self.built.inside.has_c_enum
    }
}

impl Fault {
    pub(super) fn assumed(reason: String) -> Self {
        Self {
            kind: FaultKind::Varying,
            ..Self::new(&Refusal::unknown(Position::default(), reason), None, "".into())
        }
    }

    pub(super) fn new(refusal: &Refusal, files: Option<&Files>, subject: Rc<str>) -> Self {
        let kind = match (refusal.kind, refusal.cause) {
            (UnresolvedKind::NoRepr, _) => FaultKind::NoRepr,
            (UnresolvedKind::Empty, _) => FaultKind::Empty,
            (UnresolvedKind::UndefinedMember, _) => FaultKind::Undefined,
            (UnresolvedKind::Generic, _) => FaultKind::Generic,
            (_, RefusalCause::Contradicted) => FaultKind::Contradicted,
            _ => FaultKind::Unknown,
        };
        Self {
            kind,
            field: refusal.field.as_deref().map(String::from),
            depth: refusal.depth,
            reason: refusal.reason.to_string(),
            place: files.and_then(|files| files.place(refusal.position)),
            held_by: refusal.through_derived.iter().map(|position| position.0).collect(),
            position: refusal.position,
            is_missing: refusal.cause == RefusalCause::Missing,
            subject,
        }
    }

    /// The cause, and a `help:` line if there is a fix.
    pub fn explanation(&self) -> String {
        self.reason.replacen("; ", "\nhelp: ", 1)
    }
}

impl TargetViews<'_> {
    /// A type that is written at `location`. `keys` are those of the macro call there, if it is one.
    pub fn written(&self, location: &ItemLocation, ty: &str, keys: Option<&str>) -> Option<Subject> {
        let keys = keys.and_then(|keys| self.files.lex_argument(keys).ok());
        Some(Subject { keys, ..Subject::parsed(location, self.parse(ty)?) })
    }

    /// A type that is written in the keys of `subject`.
    pub fn beside(&self, subject: &Subject, ty: &str) -> Option<Subject> {
        Some(Subject { then: Some(self.parse(ty)?.into()), ..subject.clone() })
    }

    fn parse(&self, ty: &str) -> Option<Type> {
        types::whole_type(self.files.lex_argument(ty).ok()?.cursor()).ok()
    }

    pub(super) fn ask(
        &mut self,
        tree: usize,
        target: &'static Target,
        subject: &Subject,
        context: &Context,
    ) -> Reply {
        let view = self.view(tree, target, context);
        self.ask_view(view, subject)
    }

    pub(super) fn ask_view(&mut self, view: usize, subject: &Subject) -> Reply {
        let tree = self.views[view].tree;
        self.trees[tree].modules.valid_for = ValidFor::EVERYWHERE;
        let location = &subject.location;
        let found = match (location.name, &subject.what) {
            (None, _) | (_, What::Written(_)) => self
                .module_at(tree, &location.steps)
                .map(|module| module.map(|module| (module, Meaning::Other))),
            (Some(name), _) => self.meaning_at(tree, location, name),
        };
        let typer = &mut self.views[view].typing.over(&mut self.trees[tree].modules);
        // An option that only lets the item in changes nothing. One that may choose another item does.
        typer.modules.valid_for.assumed = None;
        let contested = typer.modules.valid_for.contested.take();
        let mut lowered = None;
        let built = found.and_then(|found| {
            found
                .map(|(module, meaning)| typer.build_subject(subject, module, meaning, &mut lowered))
                .transpose()
        });
        let mut valid_for = typer.modules.valid_for;
        valid_for.decisive = either(valid_for.decisive, contested.or(valid_for.contested));
        let outcome = match built.map(Option::flatten) {
            Ok(None) => Outcome::Absent,
            Ok(Some(built)) => {
                valid_for.is_hinted |= built.is_hinted;
                Outcome::Type(Resolved { view, built })
            }
            Err(refusal) => {
                let name: Rc<str> = lowered.map(|ty| typer.identify(ty)).unwrap_or_default().into();
                let all = [&refusal].into_iter().chain(&refusal.also);
                Outcome::Faults(
                    all.map(|refusal| Fault::new(refusal, Some(self.files), name.clone())).collect(),
                )
            }
        };
        Reply { outcome, valid_for }
    }
}

impl Typer<'_, '_> {
    /// `None` if the subject's path leads to a field that this target lacks.
    fn build_subject(
        &mut self,
        subject: &Subject,
        module: ModuleId,
        meaning: Meaning,
        lowered: &mut Option<TyId>,
    ) -> Answer<Option<Built>> {
        let position = subject.location.position;
        let mut scope = self.scope_at(subject, module);
        let ty = match (&subject.what, meaning) {
            (What::Written(ty), _) => self.lower(&scope, ty, position),
            (What::Frame, Meaning::Definition(id)) if self.modules.tree[id].is_type() => {
                return self.frame(id).map(Some);
            }
            (What::Open, Meaning::Definition(id)) if self.modules.tree[id].is_type() => {
                let arguments = self.open_arguments(id)?.into_iter().map(|(_, argument)| argument).collect();
                self.types.intern(Ty::Defined(id, arguments))
            }
            _ => {
                let segments = subject.location.name.map(Segment::plain).into_iter().collect();
                self.lower_meaning(&scope, meaning, &Path { root: Root::Relative, segments, position }, 1)?
            }
        };
        *lowered = Some(ty);
        if let Some(other) = subject.then.as_ref().filter(|_| subject.path.is_empty()) {
            // The other type is one in its own right, whatever is wrong with the first.
            if let (Ty::Defined(id, arguments), None) = (self.types[ty].clone(), &subject.keys) {
                scope = self.instance_scope(ty, id, &arguments)?;
            }
            return self.build_beside(&scope, other, position).map(Some);
        }
        let whole = self.build_whole(ty, position)?;
        if subject.path.is_empty() {
            return Ok(Some(whole));
        }
        let Some(&part) = self.follow(whole.ty, &subject.path).and_then(|part| self.types.origins.get(&part))
        else {
            return Ok(None);
        };
        match (&subject.then, self.types[part].clone()) {
            (Some(other), Ty::Defined(id, arguments)) => {
                let scope = self.instance_scope(part, id, &arguments)?;
                self.build_beside(&scope, other, position).map(Some)
            }
            _ => self.build(part, position).map(Some),
        }
    }

    fn build_beside(&mut self, scope: &Scope, ty: &Type, position: Position) -> Answer<Built> {
        let ty = self.lower(scope, ty, position);
        self.build_whole(ty, position)
    }

    fn follow(&self, mut ty: TypeId, path: &[Option<String>]) -> Option<TypeId> {
        for step in path {
            ty = match (&self.model[ty].kind, step) {
                (TypeKind::Array { element, .. }, None) => *element,
                (TypeKind::Record { members, .. }, Some(name)) => {
                    members.iter().find(|member| member.name == *name)?.ty
                }
                _ => return None,
            };
        }
        Some(ty)
    }

    /// The scope of what is written at the location. Its item's parameters have no arguments.
    fn scope_at(&mut self, subject: &Subject, module: ModuleId) -> Scope {
        let tree = &self.modules.tree;
        let location = &subject.location;
        let named = location.name.and_then(|name| tree[module].names.get(&(name, Namespace::Type)));
        if let (Some(&Ok(Meaning::Definition(id))), What::Written(_)) =
            (named.map(|binding| &binding.meaning), &subject.what)
        {
            let generics = self.open_arguments(id).unwrap_or_default();
            return Scope { generics, hints: self.hints_of(id), ..self.scope_of(id) };
        }
        let site =
            tree.calls_at.get(&location.position).into_iter().flatten().find(|site| site.module == module);
        let hints =
            subject.keys.as_ref().map(|keys| Rc::new(Hints::of(std::slice::from_ref(keys), self.symbols)));
        Scope { hints, ..Scope::new(module, site.and_then(|site| site.macros)) }
    }

    /// A placeholder for each parameter. One that may have no size makes even a pointer to it unknown.
    fn open_arguments(&mut self, id: DefId) -> Answer<Vec<(Symbol, Arg)>> {
        let definition = self.modules.tree[id].tokens.clone();
        let declaration = self.modules.declaration(id)?;
        let may_be_unsized =
            definition.cursor().rest().iter().any(|token| matches!(token.kind, TokenKind::Punct(b'?', _)));
        let mut arguments = Vec::new();
        for parameter in &declaration.parameters {
            if self.is_enabled(self.modules.tree[id].module, &parameter.attributes)? {
                let reason = format!("its layout depends on `{}`", self.symbols.text(parameter.name));
                let refusal = Refusal::new(UnresolvedKind::Generic, self.modules.tree[id].position, reason);
                let argument = if may_be_unsized {
                    self.types.refused(refusal.unsized_if(true))
                } else {
                    self.types.intern(Ty::Parameter(parameter.name))
                };
                arguments.push((parameter.name, Arg::Type(argument)));
            }
        }
        Ok(arguments)
    }

    /// A record that is equal on two targets only if they have the same definition, with the same
    /// `repr` and the same fields.
    fn frame(&mut self, id: DefId) -> Answer<Built> {
        let own = &self.modules.tree[id];
        let module = own.module;
        let condition = own.attribute_condition;
        let name = format!("{:?} {:?}", own.position, own.reprs);
        self.modules.valid_for.add_name(&Condition { assumed: None, ..condition });
        self.modules.valid_for.add_value(&Condition { assumed: condition.assumed, ..Condition::ALWAYS });
        let tokens = own.tokens.clone();
        let declaration = declarations::declaration(own.declared, tokens.cursor())?;
        let attributes: Vec<_> = match &declaration.body {
            Body::Variants(variants) => {
                let fields =
                    variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.attributes);
                variants.iter().map(|variant| &variant.attributes).chain(fields).collect()
            }
            Body::Fields(fields) => fields.iter().map(|field| &field.attributes).collect(),
            _ => Vec::new(),
        };
        let unit = self.types.intern(Ty::Tuple(Rc::new([])));
        let unit = self.build(unit, Position::default())?;
        let mut members = Vec::new();
        for attributes in attributes {
            let keys = self.keys_if_enabled(module, attributes)?;
            members.push(Member::new(format!("{:?}", keys.map(|keys| keys.len())), "", unit.ty));
        }
        let kind = layout_model::Reprs::default().record(false, members);
        Ok(Built { ty: self.model.add(name, kind, None), ..unit })
    }

    /// A type's name, and where it is defined.
    fn identify(&self, mut ty: TyId) -> String {
        let name = self.describe(ty);
        while let Ty::Array(element, _) = self.types[ty] {
            ty = element;
        }
        match self.types[ty] {
            Ty::Defined(id, _) => format!("{name} {:?}", self.modules.tree[id].position),
            _ => name,
        }
    }
}
