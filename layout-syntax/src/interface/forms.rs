//! From a [`Ty`] to the model's form. Parts wait in a queue, so a long chain of pointers needs no stack.

use std::sync::Arc;

use layout_core::Target;
use layout_core::record::RecordKind;
use layout_core::scalar::{Scalar, ScalarKind};
use layout_model::interface::{
    Abi, Declaration, Form, FormId, FormKind, Grouping, Interface, Part, Signature,
};
use layout_model::{Layout, LayoutKind};

use crate::grammar::declarations::Body;
use crate::grammar::signatures;
use crate::grammar::types::PointerKind;
use crate::refusal::Answer;
use crate::standard::Standard;
use crate::tokens::symbols::{Map, word};
use crate::tokens::{Position, print};
use crate::types::Typer;
use crate::types::build::first_type;
use crate::types::ty::{Arg, Scope, Ty, TyId};

pub(super) struct Forms {
    pub interface: Interface,
    abi: Abi,
    void: FormId,
    by_type: Map<TyId, FormId>,
    /// With a share of each layout, which keeps its address its own.
    by_layout: Map<usize, (FormId, Arc<Layout>)>,
    pending: Vec<(FormId, TyId, Position)>,
}

impl Forms {
    pub fn new(target: &'static Target) -> Self {
        let mut interface = Interface::default();
        let void = interface.add(Form::bare(FormKind::Void));
        Self {
            interface,
            abi: Abi::of(target),
            void,
            by_type: Map::default(),
            by_layout: Map::default(),
            pending: Vec::new(),
        }
    }

    /// All that a layout tells, where its pointers may point to anything. It is for enums with fields.
    fn of_layout(&mut self, layout: &Layout) -> Form {
        let mut inner = |layout: &Arc<Layout>| {
            let address = Arc::as_ptr(layout).addr();
            if !self.by_layout.contains_key(&address) {
                let form = self.of_layout(layout);
                self.by_layout.insert(address, (self.interface.add(form), layout.clone()));
            }
            self.by_layout[&address].0
        };
        let kind = match &layout.kind {
            LayoutKind::Array { element, len } => FormKind::Array { element: inner(element), len: *len },
            LayoutKind::Record { kind, fields } => FormKind::Record {
                grouping: grouping(*kind),
                parts: fields.iter().map(|field| Part::new(field, inner(&field.layout))).collect(),
            },
            LayoutKind::Scalar(ScalarKind::Pointer) => FormKind::Pointer { to: self.void, is_const: false },
            _ => return Form::leaf(layout),
        };
        Form::laid_out(layout, kind)
    }
}

fn grouping(kind: RecordKind) -> Grouping {
    if kind == RecordKind::Union { Grouping::Union } else { Grouping::Struct }
}

impl Typer<'_, '_> {
    /// The form is a blank until [`Self::fill_forms`].
    pub(super) fn form(&mut self, ty: TyId, position: Position, forms: &mut Forms) -> FormId {
        *forms.by_type.entry(ty).or_insert_with(|| {
            let id = forms.interface.add(Form::bare(FormKind::Void));
            forms.pending.push((id, ty, position));
            id
        })
    }

    pub(super) fn fill_forms(&mut self, forms: &mut Forms) {
        while let Some((id, ty, position)) = forms.pending.pop() {
            let mut names = Vec::new();
            let form = self.new_form(ty, position, &mut names, forms).unwrap_or_else(|refusal| {
                Form::bare(FormKind::Opaque(refusal.unresolved(self.modules.files)))
            });
            forms.interface.forms[id.0] = Form { names, ..form };
        }
    }

    /// `names` gains that of the type, and of each that it is a transparent wrapper for.
    fn new_form(
        &mut self,
        ty: TyId,
        position: Position,
        names: &mut Vec<String>,
        forms: &mut Forms,
    ) -> Answer<Form> {
        let own = self.types.resolved(ty)?.clone();
        match own {
            Ty::Never => return Ok(Form::bare(FormKind::Never)),
            Ty::Defined(id, _) => names.push(self.symbols.text(self.modules.tree[id].name).to_string()),
            _ => {}
        }
        let layout = self.layout(ty, position)?;
        let kind = match (own, &layout.kind) {
            (Ty::Standard(Some(Standard::Void), ..), _) => FormKind::Void,
            (Ty::Hinted { real, claimed, .. }, _) => {
                return self.new_form(real.unwrap_or(claimed), position, names, forms);
            }
            (
                Ty::Standard(
                    Some(Standard::Wrapper { .. } | Standard::Option | Standard::Result),
                    _,
                    arguments,
                ),
                _,
            ) => {
                let is_unit = |ty: &TyId| matches!(&self.types[*ty], Ty::Tuple(parts) if parts.is_empty());
                let types =
                    arguments.iter().filter_map(|it| if let Arg::Type(ty) = it { Some(*ty) } else { None });
                match { types }.find(|ty| !is_unit(ty)) {
                    Some(inner) => return self.new_form(inner, position, names, forms),
                    None => FormKind::Void,
                }
            }
            (
                Ty::Standard(
                    Some(Standard::NonNullPointer | Standard::Atomic(Scalar::Pointer)),
                    _,
                    arguments,
                ),
                _,
            ) => {
                let to = first_type(&arguments).map_or(forms.void, |to| self.form(to, position, forms));
                FormKind::Pointer { to, is_const: false }
            }
            (Ty::Pointer(kind, to), _) => {
                let is_const = matches!(kind, PointerKind::Const | PointerKind::Shared) && !self.is_cell(to);
                FormKind::Pointer { to: self.form(to, position, forms), is_const }
            }
            (Ty::Signature(index), _) => {
                let function = self.callback(index, forms)?;
                FormKind::Pointer { to: forms.interface.add(function), is_const: false }
            }
            (Ty::Array(element, _) | Ty::Slice(element), &LayoutKind::Array { len, .. }) => {
                FormKind::Array { element: self.form(element, position, forms), len }
            }
            (Ty::Defined(id, arguments), LayoutKind::Record { kind, fields }) => {
                let declaration = self.modules.declaration(id)?;
                let scope = self.instance_scope(ty, id, &arguments)?;
                let written = match &declaration.body {
                    Body::Fields(fields) => fields,
                    Body::Variants(all) if *kind == RecordKind::Transparent && all.len() == 1 => {
                        &all[0].fields
                    }
                    _ => return Ok(forms.of_layout(&layout)),
                };
                let mut types = Vec::new();
                for field in written {
                    if self.is_enabled(scope.module, &field.attributes)? {
                        types.push((self.lower(&scope, &field.ty, field.position), field.position));
                    }
                }
                let mut typed = fields.iter().zip(types);
                if *kind == RecordKind::Transparent
                    && layout.size.bytes() > 0
                    && let Some((_, (inner, position))) = typed.find(|(field, _)| field.size == layout.size)
                {
                    return self.new_form(inner, position, names, forms);
                }
                let parts =
                    typed.map(|(field, (ty, position))| Part::new(field, self.form(ty, position, forms)));
                let kind = FormKind::Record { grouping: grouping(*kind), parts: parts.collect() };
                return Ok(Form {
                    asks_alignment: self.modules.tree[id].reprs.align.is_some(),
                    ..Form::laid_out(&layout, kind)
                });
            }
            _ => return Ok(forms.of_layout(&layout)),
        };
        Ok(Form::laid_out(&layout, kind))
    }

    /// Whether a type may change behind a shared reference.
    pub(super) fn is_cell(&self, ty: TyId) -> bool {
        match self.types[ty] {
            Ty::Standard(Some(Standard::Atomic(_)), ..) => true,
            Ty::Standard(_, path, _) => self.symbols.text(path).starts_with("cell::"),
            _ => false,
        }
    }

    fn callback(&mut self, index: usize, forms: &mut Forms) -> Answer<Form> {
        let (scope, tokens) = self.types.signatures.get_or_insert_default()[index].clone();
        let mut cursor = tokens.cursor();
        let convention =
            signatures::convention(&mut cursor).map_or(Ok("Rust".into()), |it| self.convention(it))?;
        cursor.eat_word(word::FN);
        self.function_form(
            &scope,
            &signatures::signature(cursor)?,
            &convention,
            &mut Declaration::default(),
            forms,
        )
    }

    /// It writes the rest of `declaration`, after its `(`.
    pub(super) fn function_form(
        &mut self,
        scope: &Scope,
        signature: &signatures::Signature<'_>,
        convention: &str,
        declaration: &mut Declaration,
        forms: &mut Forms,
    ) -> Answer<Form> {
        let mut parameters = Vec::new();
        let mut is_variadic = false;
        let mut form = |this: &mut Self, ty, position| {
            let ty = this.lower(scope, ty, position);
            (this.form(ty, position, forms), matches!(this.types[ty], Ty::Never))
        };
        for input in &signature.inputs {
            if !self.is_enabled(scope.module, &input.attributes)? {
                continue;
            }
            let name = input.name.map(|name| self.symbols.text(name).to_string()).unwrap_or_default();
            declaration.push_parameter(name, &print(input.written.rest(), self.symbols));
            match &input.ty {
                Some(ty) => parameters.push(form(self, ty, input.written.position()).0),
                None => is_variadic = true,
            }
        }
        declaration.text += ")";
        let result = signature.output.as_ref().map(|(ty, written)| {
            let start = declaration.text.len() + " -> ".len();
            declaration.text += &format!(" -> {}", print(written.rest(), self.symbols));
            declaration.result = Some(start..declaration.text.len());
            form(self, ty, written.position())
        });
        let (result, never_returns) = result.unwrap_or((forms.void, false));
        let convention = forms.abi.convention(convention, is_variadic);
        let signature =
            Signature { convention, parameters, result, is_variadic, has_prototype: true, never_returns };
        Ok(Form::bare(FormKind::Function(signature)))
    }
}
