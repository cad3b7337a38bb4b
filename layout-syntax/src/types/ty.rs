//! Types with their names resolved. Equal types have one id.

use std::fmt::Write;
use std::ops::Index;
use std::rc::Rc;
use std::sync::Arc;

use layout_core::TargetSet;
use layout_core::scalar::Scalar;
use layout_model::{Declaration, Layout, PointeeId, Pointer, TypeId};

use super::hints::Hints;
use crate::grammar::types::PointerKind;
use crate::modules::macro_calls::MacroId;
use crate::modules::tree::{DefId, ModuleId};
use crate::refusal::{Answer, Refusal};
use crate::standard::Standard;
use crate::tokens::symbols::{Map, Set, Symbol};
use crate::tokens::{Position, Tokens};
use crate::types::Typer;
use crate::types::build::Built;
use crate::valid_for::ValidFor;

/// Where a type's name is cut short. Generics can double its length at each level.
const NAME_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TyId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    /// A struct, union or enum.
    Defined(DefId, Rc<[Arg]>),
    /// With its path. A type that we know nothing of has no [`Standard`].
    Standard(Option<Standard>, Symbol, Rc<[Arg]>),
    Pointer(PointerKind, TyId),
    Function,
    /// A function pointer whose signature is kept: an index into [`Pointees::signatures`].
    Signature(usize),
    Array(TyId, u64),
    Slice(TyId),
    Dyn,
    Tuple(Rc<[TyId]>),
    Never,
    /// What `as`, or `aliases` for this name, claims of a type.
    Hinted {
        real: Option<TyId>,
        claimed: TyId,
        alias: Option<Symbol>,
    },
    /// A parameter with no argument: an `impl`'s, while we see which types that is for, or a type's.
    Parameter(Symbol),
    /// Not an error yet: it may be behind a pointer, or in a `PhantomData`.
    Refused(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arg {
    Type(TyId),
    Const(i128, Scalar),
}

/// Where a type or an expression is written.
#[derive(Clone)]
pub(crate) struct Scope {
    pub module: ModuleId,
    pub macros: Option<MacroId>,
    pub generics: Vec<(Symbol, Arg)>,
    /// The item whose parameters those are.
    pub definition: Option<DefId>,
    /// `Self`
    pub this: Option<TyId>,
    /// Whether the user typed it, and so may name a type without its module.
    pub is_query: bool,
    /// Whether it is in `#[layout(…)]`.
    pub is_attribute: bool,
    pub hints: Option<Rc<Hints>>,
    /// An option that was assumed for the definition to be there at all.
    pub assumed: Option<Symbol>,
}

/// An answer and the targets that it is valid for, or `None` while it is being worked out.
pub(crate) type Known<T> = Option<Rc<(T, ValidFor)>>;

impl Scope {
    pub fn new(module: ModuleId, macros: Option<MacroId>) -> Self {
        let generics = Vec::new();
        Self {
            module,
            macros,
            generics,
            definition: None,
            this: None,
            is_query: false,
            is_attribute: false,
            hints: None,
            assumed: None,
        }
    }

    pub fn generic(&self, name: Symbol) -> Option<Arg> {
        self.generics.iter().rfind(|(own, _)| *own == name).map(|&(_, arg)| arg)
    }
}

#[derive(Default)]
pub(crate) struct Interned {
    all: Vec<Ty>,
    ids: Map<Ty, TyId>,
    pub refusals: Vec<Refusal>,
    pub aliases: Map<(DefId, Rc<[Arg]>), Known<TyId>>,
    pub sized: Map<TyId, Known<Answer<bool>>>,
    pub built: Map<TyId, Known<Answer<Built>>>,
    /// What each struct, union and enum of the model was built from.
    pub origins: Map<TypeId, TyId>,
    pub standard: Map<Symbol, Option<Standard>>,
    /// Each instance of a generic type or alias, and how many tokens their definitions come to.
    pub instances: Set<(DefId, Rc<[Arg]>)>,
    pub instance_tokens: usize,
    /// Whether fields are given their places. That takes time, and a derive has spans instead.
    pub has_places: bool,
    /// Present where more than layouts is asked for. It must be set before any type is lowered.
    pub pointees: Option<Pointees>,
    /// The items that are no types, once they have been asked for.
    pub listing: Option<Rc<crate::interface::Listing>>,
    /// The targets on which a constant in one of these types, such as a length, has another value.
    pub differ_on: TargetSet,
}

/// What the pointers that have been built point to.
#[derive(Default)]
pub(crate) struct Pointees {
    /// Those of the function pointers, and of the functions that have been asked about.
    pub signatures: Vec<WrittenSignature>,
    /// The index of each that has no generic parameter in its scope.
    signature_indices: Map<SignatureKey, usize>,
    ids: Map<Pointee, PointeeId>,
    /// By id, each with a place where it is used.
    pub all: Vec<(Pointee, Position)>,
    /// For each target's index, the layouts of as many of those as have been laid out.
    pub layouts: Map<usize, Vec<Arc<Layout>>>,
}

/// The address of a signature's tokens, and the module, the macros and the `Self` of its scope.
type SignatureKey = (usize, ModuleId, Option<MacroId>, Option<TyId>);

pub(crate) struct WrittenSignature {
    pub scope: Scope,
    /// From a function pointer's `unsafe`, `extern` or `fn`, or from after a function's name.
    pub tokens: Tokens,
    pub lowered: Known<Answer<Rc<LoweredSignature>>>,
}

/// A signature with its names resolved. Each type has the place where it is written.
#[derive(Default)]
pub(crate) struct LoweredSignature {
    /// What follows `extern`, if that is among its tokens.
    pub convention: Option<String>,
    pub parameters: Vec<(TyId, Position)>,
    pub result: Option<(TyId, Position)>,
    pub is_variadic: bool,
    /// From after its `(`.
    pub declaration: Declaration,
}

impl Pointees {
    /// The index of a signature in [`Self::signatures`].
    pub fn signature(&mut self, scope: &Scope, tokens: &Tokens) -> usize {
        let next = self.signatures.len();
        let key = (tokens.cursor().rest().as_ptr().addr(), scope.module, scope.macros, scope.this);
        let is_plain = scope.generics.is_empty() && scope.hints.is_none();
        let index = if is_plain { *self.signature_indices.entry(key).or_insert(next) } else { next };
        if index == next {
            self.signatures.push(WrittenSignature {
                scope: scope.clone(),
                tokens: tokens.clone(),
                lowered: None,
            });
        }
        index
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pointee {
    Data(TyId),
    /// An index into [`Pointees::signatures`].
    Code(usize),
}

impl Index<TyId> for Interned {
    type Output = Ty;

    fn index(&self, id: TyId) -> &Ty {
        &self.all[id.0 as usize]
    }
}

impl Interned {
    pub fn intern(&mut self, ty: Ty) -> TyId {
        if let Some(&known) = self.ids.get(&ty) {
            return known;
        }
        let id = TyId(self.all.len() as u32);
        self.all.push(ty.clone());
        self.ids.insert(ty, id);
        id
    }

    pub fn function(&mut self, scope: &Scope, written: &Tokens) -> Ty {
        self.pointees
            .as_mut()
            .map_or(Ty::Function, |pointees| Ty::Signature(pointees.signature(scope, written)))
    }

    /// The pointee is laid out later, if at all, so a long chain of pointers needs no stack.
    pub fn pointer(&mut self, pointee: Pointee, is_const: bool, position: Position) -> Pointer {
        let Some(Pointees { ids, all, .. }) = &mut self.pointees else { return Pointer::TO_UNKNOWN };
        let to = *ids.entry(pointee).or_insert_with(|| {
            all.push((pointee, position));
            PointeeId(all.len() - 1)
        });
        Pointer::new(to, is_const)
    }

    pub fn refused(&mut self, refusal: Refusal) -> TyId {
        self.refusals.push(refusal);
        self.intern(Ty::Refused(self.refusals.len() - 1))
    }

    /// Fails if the type could not be resolved.
    pub fn resolved(&self, id: TyId) -> Answer<&Ty> {
        match &self[id] {
            Ty::Refused(index) => Err(self.refusals[*index].clone()),
            ty => Ok(ty),
        }
    }
}

impl Typer<'_, '_> {
    /// How reports name a type.
    pub(crate) fn describe(&self, id: TyId) -> String {
        let mut text = String::new();
        self.spell(id, &mut text);
        text
    }

    fn spell(&self, id: TyId, out: &mut String) {
        if out.len() > NAME_BYTES {
            return out.push('…');
        }
        let mut around = |before: &str, inner: TyId, after: &str| {
            out.push_str(before);
            self.spell(inner, out);
            out.push_str(after);
        };
        match &self.types[id] {
            Ty::Pointer(PointerKind::Const, inner) => around("*const ", *inner, ""),
            Ty::Pointer(PointerKind::Mut, inner) => around("*mut ", *inner, ""),
            Ty::Pointer(PointerKind::Shared, inner) => around("&", *inner, ""),
            Ty::Pointer(PointerKind::Exclusive, inner) => around("&mut ", *inner, ""),
            Ty::Array(element, len) => around("[", *element, &format!("; {len}]")),
            Ty::Slice(element) => around("[", *element, "]"),
            Ty::Function | Ty::Signature(_) => out.push_str("fn(…)"),
            Ty::Never => out.push('!'),
            Ty::Dyn => out.push_str("dyn …"),
            Ty::Parameter(name) => out.push_str(&self.symbols.text(*name)),
            Ty::Refused(_) => out.push('_'),
            Ty::Hinted { claimed, .. } => self.spell(*claimed, out),
            Ty::Tuple(elements) => {
                let elements: Vec<_> = elements.iter().map(|&element| Arg::Type(element)).collect();
                self.spell_list("(", &elements, if elements.len() == 1 { ",)" } else { ")" }, out);
            }
            Ty::Defined(id, arguments) => {
                out.push_str(&self.symbols.text(self.modules.tree[*id].name));
                self.spell_arguments(arguments, out);
            }
            Ty::Standard(_, path, arguments) => {
                out.push_str(self.symbols.text(*path).rsplit("::").next().unwrap_or_default());
                self.spell_arguments(arguments, out);
            }
        }
    }

    fn spell_arguments(&self, arguments: &[Arg], out: &mut String) {
        if !arguments.is_empty() {
            self.spell_list("<", arguments, ">", out);
        }
    }

    fn spell_list(&self, open: &str, list: &[Arg], close: &str, out: &mut String) {
        out.push_str(open);
        for (index, arg) in list.iter().enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            match *arg {
                Arg::Type(id) => self.spell(id, out),
                Arg::Const(value, Scalar::Bool) => out.push_str(if value == 0 { "false" } else { "true" }),
                Arg::Const(value, _) => drop(write!(out, "{value}")),
            }
            if out.ends_with('…') {
                break;
            }
        }
        out.push_str(close);
    }
}
