//! libclang's types as forms. Parts wait in a queue, so a long chain of pointers needs no stack.

use clang_sys::*;
use layout_check::compare::Kind;
use layout_model::interface::{Abi, Form, FormId, FormKind, Grouping, Interface, Part, Signature};
use layout_model::{LayoutKind, Unresolved};
use rustc_hash::FxHashMap;

use super::clang::Type;
use super::convert::{Converter, TOO_LONG, spelling, unknown};
use super::declarations::{Declarations, keyword, tag_identity};

pub struct Forms<'u, 'c> {
    pub interface: Interface,
    pub converter: &'c mut Converter<'u>,
    declarations: &'u Declarations<'u>,
    abi: Abi,
    by_type: FxHashMap<usize, FormId>,
    pending: Vec<(FormId, Type<'u>)>,
}

impl<'u, 'c> Forms<'u, 'c> {
    pub fn new(declarations: &'u Declarations<'u>, converter: &'c mut Converter<'u>, abi: Abi) -> Self {
        let (interface, by_type, pending) = Default::default();
        Self { interface, converter, declarations, abi, by_type, pending }
    }

    /// The form of a type as it is written, with all that it leads to.
    pub fn whole(&mut self, ty: Type<'u>) -> FormId {
        let id = self.queued(ty);
        while let Some((id, ty)) = self.pending.pop() {
            let form = self.form(ty).unwrap_or_else(|cause| Form::bare(FormKind::Opaque(cause)));
            let declared = tag_identity(ty).and_then(|identity| self.declarations.of_tag(identity));
            let names = declared.map(|index| self.declarations.all[index].names.clone()).unwrap_or_default();
            self.interface.forms[id.0] = Form { names, ..form };
        }
        id
    }

    fn queued(&mut self, ty: Type<'u>) -> FormId {
        if let Err(cause) = self.converter.trust(ty) {
            return self.interface.add(Form::bare(FormKind::Opaque(cause)));
        }
        let ty = ty.canonical();
        *self.by_type.entry(tag_identity(ty).unwrap_or(ty.identity())).or_insert_with(|| {
            let id = self.interface.add(Form::bare(FormKind::Void));
            self.pending.push((id, ty));
            id
        })
    }

    #[allow(non_upper_case_globals)]
    fn form(&mut self, ty: Type<'u>) -> Result<Form, Unresolved> {
        match ty.kind() {
            CXType_Void => return Ok(Form::bare(FormKind::Void)),
            CXType_FunctionProto | CXType_FunctionNoProto => return self.function(ty),
            CXType_VariableArray => {
                return Ok(Form::bare(FormKind::Array { element: self.queued(ty.array_element()), len: 0 }));
            }
            _ => {}
        }
        let layout = self.converter.layout(ty)?;
        let inner = if ty.kind() == CXType_Atomic { ty.atomic_value().canonical() } else { ty };
        let kind = match (&layout.kind, inner.kind()) {
            (&LayoutKind::Array { len, .. }, _) => {
                FormKind::Array { element: self.queued(inner.array_element()), len }
            }
            (LayoutKind::Record { fields, .. }, _) => {
                let declaration = inner.declaration();
                let grouping = match keyword(declaration) {
                    Some("union") if declaration.says("transparent_union") => Grouping::TransparentUnion,
                    Some("union") => Grouping::Union,
                    _ => Grouping::Struct,
                };
                let cursors =
                    inner.fields().into_iter().filter(|it| it.bit_width().is_none() || it.name().is_some());
                let parts = fields
                    .iter()
                    .zip(cursors)
                    .map(|(field, cursor)| Part::new(field, self.queued(cursor.ty())));
                let kind = FormKind::Record { grouping, parts: parts.collect() };
                let mut attributes =
                    inner.fields().into_iter().chain([declaration]).flat_map(|it| it.children());
                let asks_alignment = attributes.any(|it| it.kind() == CXCursor_AlignedAttr);
                return Ok(Form { asks_alignment, ..Form::laid_out(&layout, kind) });
            }
            (_, CXType_Pointer | CXType_LValueReference | CXType_RValueReference)
                if layout.leaf_kind() == Some(Kind::Pointer) =>
            {
                FormKind::Pointer { to: self.queued(inner.pointee()), is_const: inner.pointee().is_const() }
            }
            // A block, or an Objective-C object.
            _ if layout.leaf_kind() == Some(Kind::Pointer) => {
                FormKind::Pointer { to: self.interface.add(Form::bare(FormKind::Void)), is_const: true }
            }
            _ => return Ok(Form::leaf(&layout)),
        };
        Ok(Form::laid_out(&layout, kind))
    }

    #[allow(non_upper_case_globals)]
    fn function(&mut self, ty: Type<'u>) -> Result<Form, Unresolved> {
        let parts = ty.parts();
        let spelled = spelling(ty);
        let (Some((&result, parameters)), false) = (parts.split_last(), spelled == TOO_LONG) else {
            return Err(unknown("its signature has too many parts for clang to spell".into()));
        };
        // libclang has no query for these. One that is not a part's is the function's own.
        let has = |attribute: &str| {
            let count = spelled.matches(attribute).count();
            count > 0 && count > parts.iter().map(|part| part.spelling().matches(attribute).count()).sum()
        };
        let convention = match ty.convention() {
            _ if has("((regparm") => "regparm",
            CXCallingConv_Default | CXCallingConv_C => "C",
            CXCallingConv_X86StdCall => "stdcall",
            CXCallingConv_X86FastCall => "fastcall",
            CXCallingConv_X86ThisCall => "thiscall",
            CXCallingConv_X86VectorCall => "vectorcall",
            CXCallingConv_X86_64Win64 => "win64",
            CXCallingConv_X86_64SysV => "sysv64",
            CXCallingConv_AAPCS => "aapcs",
            CXCallingConv_AAPCS_VFP => "aapcs-vfp",
            _ => "other",
        };
        let has_prototype = ty.kind() == CXType_FunctionProto;
        let is_variadic = has_prototype && ty.is_variadic();
        Ok(Form::bare(FormKind::Function(Signature {
            convention: self.abi.convention(convention, is_variadic),
            parameters: parameters.iter().map(|&parameter| self.queued(parameter)).collect(),
            result: self.queued(result),
            is_variadic,
            has_prototype,
            never_returns: has("((noreturn"),
        })))
    }
}
