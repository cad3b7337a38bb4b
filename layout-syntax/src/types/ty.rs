//! Types with their names resolved. Equal types have one id.

use std::fmt::Write;
use std::ops::Index;
use std::rc::Rc;

use layout_core::scalar::Scalar;

use crate::Resolver;
use crate::grammar::types::PointerKind;
use crate::modules::macro_calls::MacroId;
use crate::modules::tree::{DefId, ModuleId};
use crate::refusal::{Answer, Refusal};
use crate::standard::Standard;
use crate::tokens::symbols::{Map, Set, Symbol};
use crate::types::build::Built;

/// Where a type's name is cut short. Generics can double its length at each level.
const NAME_BYTES: usize = 200;
/// The same for a foreign type's text, which is refused if it is longer.
const FOREIGN_BYTES: usize = 8192;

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
    Array(TyId, u64),
    Slice(TyId),
    Dyn,
    Tuple(Rc<[TyId]>),
    Never,
    /// Outside a confined module.
    Foreign(Symbol, Rc<[Arg]>),
    /// An `impl`'s parameter, while we see which types the `impl` is for.
    Parameter(Symbol),
    /// Not an error yet: it may be behind a pointer, or in a `PhantomData`.
    Refused(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arg {
    Type(TyId),
    Const(i128, Scalar),
    /// Kept only for a foreign type, whose text needs it.
    Lifetime,
}

/// Where a type or an expression is written.
#[derive(Clone)]
pub(crate) struct Scope {
    pub module: ModuleId,
    pub macros: Option<MacroId>,
    pub generics: Vec<(Symbol, Arg)>,
    /// `Self`
    pub this: Option<TyId>,
    /// Whether the user typed it, and so may name a type without its module.
    pub is_query: bool,
}

impl Scope {
    pub fn generic(&self, name: Symbol) -> Option<Arg> {
        self.generics.iter().rfind(|(own, _)| *own == name).map(|&(_, arg)| arg)
    }
}

/// In each table of answers, `None` marks one that is being worked out.
#[derive(Default)]
pub(crate) struct Types {
    all: Vec<Ty>,
    ids: Map<Ty, TyId>,
    pub refusals: Vec<Refusal>,
    pub aliases: Map<(DefId, Rc<[Arg]>), Option<TyId>>,
    pub sized: Map<TyId, Option<Answer<bool>>>,
    pub built: Map<TyId, Option<Answer<Built>>>,
    pub standard: Map<Symbol, Option<Standard>>,
    /// Each instance of a generic type or alias, and how many tokens their definitions come to.
    pub instances: Set<(DefId, Rc<[Arg]>)>,
    pub instance_tokens: usize,
}

impl Index<TyId> for Types {
    type Output = Ty;

    fn index(&self, id: TyId) -> &Ty {
        &self.all[id.0 as usize]
    }
}

impl Types {
    pub fn intern(&mut self, ty: Ty) -> TyId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.all.push(ty.clone());
            TyId(self.all.len() as u32 - 1)
        })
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

/// Text that stops growing at a length.
struct Spelling {
    text: String,
    /// Whether it is Rust for the confined module, rather than a name for people.
    as_source: bool,
    is_whole: bool,
}

impl Resolver<'_> {
    /// How reports name a type.
    pub(crate) fn describe(&self, id: TyId) -> String {
        let mut spelling = Spelling { text: String::new(), as_source: false, is_whole: true };
        self.spell(id, &mut spelling);
        spelling.text
    }

    /// A type as the confined module could write it, if it can be written.
    pub(crate) fn source_text(&self, id: TyId) -> Option<String> {
        let mut spelling = Spelling { text: String::new(), as_source: true, is_whole: true };
        self.spell(id, &mut spelling);
        spelling.is_whole.then_some(spelling.text)
    }

    fn spell(&self, id: TyId, out: &mut Spelling) {
        if out.text.len() > if out.as_source { FOREIGN_BYTES } else { NAME_BYTES } {
            out.text.push('…');
            out.is_whole = false;
            return;
        }
        let mut around = |before: &str, inner: TyId, after: &str| {
            out.text += before;
            self.spell(inner, out);
            out.text += after;
        };
        match &self.types[id] {
            Ty::Pointer(PointerKind::Const, inner) => around("*const ", *inner, ""),
            Ty::Pointer(PointerKind::Mut, inner) => around("*mut ", *inner, ""),
            Ty::Pointer(PointerKind::Shared, inner) => around("&", *inner, ""),
            Ty::Pointer(PointerKind::Exclusive, inner) => around("&mut ", *inner, ""),
            Ty::Array(element, len) => around("[", *element, &format!("; {len}]")),
            Ty::Slice(element) => around("[", *element, "]"),
            Ty::Function => out.text += if out.as_source { "fn()" } else { "fn(…)" },
            Ty::Never => out.text += "!",
            Ty::Dyn | Ty::Parameter(_) | Ty::Refused(_) => {
                out.text += if self.types[id] == Ty::Dyn { "dyn …" } else { "_" };
                out.is_whole = false;
            }
            Ty::Tuple(elements) => {
                let elements: Vec<_> = elements.iter().map(|&element| Arg::Type(element)).collect();
                self.spell_list("(", &elements, if elements.len() == 1 { ",)" } else { ")" }, out);
            }
            Ty::Defined(id, arguments) => {
                let definition = &self.tree[*id];
                match out.as_source {
                    true => out.text += &self.path_text(definition.module, definition.name),
                    false => out.text += &self.symbols.text(definition.name),
                }
                self.spell_arguments(arguments, out);
            }
            Ty::Standard(_, path, arguments) => {
                let path = self.symbols.text(*path);
                let (module, name) = path.rsplit_once("::").unwrap_or(("", &path));
                if out.as_source && !module.is_empty() {
                    let is_in_core =
                        !matches!(module, "boxed" | "collections" | "rc" | "string" | "sync" | "vec")
                            && (!module.starts_with("os") || module == "os::raw");
                    out.text += if is_in_core { "::core::" } else { "::std::" };
                    out.text += if module == "os::raw" { "ffi" } else { module };
                    out.text += "::";
                }
                out.text += name;
                self.spell_arguments(arguments, out);
            }
            Ty::Foreign(text, arguments) => {
                out.text += &self.symbols.text(*text);
                self.spell_arguments(arguments, out);
            }
        }
    }

    fn spell_arguments(&self, arguments: &[Arg], out: &mut Spelling) {
        if !arguments.is_empty() {
            self.spell_list("<", arguments, ">", out);
        }
    }

    fn spell_list(&self, open: &str, list: &[Arg], close: &str, out: &mut Spelling) {
        out.text += open;
        for (index, arg) in list.iter().enumerate() {
            out.text += if index > 0 { ", " } else { "" };
            match *arg {
                Arg::Type(id) => self.spell(id, out),
                Arg::Const(value, Scalar::Bool) => out.text += if value == 0 { "false" } else { "true" },
                Arg::Const(value, _) => drop(write!(out.text, "{value}")),
                Arg::Lifetime => out.text += "'static",
            }
            if out.text.ends_with('…') {
                break;
            }
        }
        out.text += close;
    }
}
