//! Signatures, and what pointers point to. A pointee waits in a queue, so a long chain of pointers
//! needs no stack.

use std::sync::Arc;

use clang_sys::*;
use layout_core::Size;
use layout_model::{Layout, LayoutKind, PointeeId, Pointer, Signature, Unresolved};
use rustc_hash::FxHashMap;

use super::clang::Type;
use super::convert::Converter;
use super::declarations::tag_identity;
use super::spelling::{TOO_LONG, spelling};

#[derive(Default)]
pub struct Pointees<'u> {
    /// By the identity of the canonical type.
    ids: FxHashMap<Option<usize>, PointeeId>,
    /// By id. With no type, it is `void`.
    all: Vec<Option<Type<'u>>>,
    /// The types that have no numbers, so that each is one layout wherever it is used.
    without_layout: FxHashMap<usize, Arc<Layout>>,
}

fn identity(ty: Type<'_>) -> usize {
    tag_identity(ty).unwrap_or(ty.canonical().identity())
}

impl<'u> Converter<'u> {
    /// `ty` is canonical.
    #[allow(non_upper_case_globals)]
    pub(super) fn pointer(&mut self, ty: Type<'u>) -> Pointer {
        let Some(Pointees { ids, all, .. }) = &mut self.pointees else { return Pointer::TO_UNKNOWN };
        // Nothing is known of what a block or an Objective-C object points to.
        let is_plain = matches!(ty.kind(), CXType_Pointer | CXType_LValueReference | CXType_RValueReference);
        let pointee = is_plain.then(|| ty.pointee());
        let to = *ids.entry(pointee.map(identity)).or_insert_with(|| {
            all.push(pointee);
            PointeeId(all.len() - 1)
        });
        Pointer::new(to, pointee.is_none_or(Type::is_const))
    }

    /// `layout`, marked if `written` says that it may be null. A canonical type has forgotten that.
    pub(super) fn with_nullability(&self, layout: Arc<Layout>, written: Type<'u>) -> Arc<Layout> {
        match layout.pointer().filter(|_| self.pointees.is_some() && written.is_nullable()) {
            Some(pointer) => {
                let kind = LayoutKind::Pointer(Pointer { may_be_null: true, ..pointer });
                Arc::new(Layout { kind, ..(*layout).clone() })
            }
            None => layout,
        }
    }

    /// What the pointers so far point to, and what those lead to, by id.
    pub fn pointee_layouts(&mut self) -> Vec<Arc<Layout>> {
        let mut layouts = Vec::new();
        while let Some(&pointee) = self.pointees.as_ref().and_then(|pointees| pointees.all.get(layouts.len()))
        {
            layouts.push(
                pointee
                    .map_or_else(|| Layout::bare(LayoutKind::Void).into(), |ty| self.layout_or_unknown(ty)),
            );
        }
        layouts
    }

    /// Any type, as it is written. One that has no layout keeps its names.
    #[allow(non_upper_case_globals)]
    pub fn layout_or_unknown(&mut self, written: Type<'u>) -> Arc<Layout> {
        let ty = written.canonical();
        if let Err(cause) = self.trust(written) {
            return Arc::new(self.named(Layout::unknown(cause), ty));
        }
        let found = match ty.kind() {
            CXType_Void if self.pointees.is_some() => Ok(Arc::new(Layout::bare(LayoutKind::Void))),
            CXType_FunctionProto | CXType_FunctionNoProto => self.function(ty).map(Arc::new),
            CXType_VariableArray if self.pointees.is_some() => {
                let mut element = ty.array_element();
                while element.kind() == CXType_VariableArray {
                    element = element.array_element();
                }
                let element = self.layout_or_unknown(element);
                Ok(Arc::new(Layout::new(
                    "",
                    Size::ZERO,
                    element.align,
                    LayoutKind::Array { element, len: 0 },
                )))
            }
            _ => self.layout(ty),
        };
        found.unwrap_or_else(|cause| {
            let name =
                if tag_identity(ty).is_some() { spelling(ty.declaration().ty()) } else { String::new() };
            let layout = Arc::new(self.named(Layout { name, ..Layout::unknown(cause) }, ty));
            match &mut self.pointees {
                Some(pointees) => pointees.without_layout.entry(identity(ty)).or_insert(layout).clone(),
                None => layout,
            }
        })
    }

    #[allow(non_upper_case_globals)]
    fn function(&mut self, ty: Type<'u>) -> Result<Layout, Unresolved> {
        let parts = ty.parts();
        let spelled = spelling(ty);
        let (Some((&result, parameters)), false) = (parts.split_last(), spelled == TOO_LONG) else {
            return Err(Unresolved::unknown("its signature has too many parts for clang to spell"));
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
        Ok(Layout::bare(LayoutKind::Function(Signature {
            convention: self.abi.convention(convention, is_variadic),
            parameters: parameters.iter().map(|&parameter| self.layout_or_unknown(parameter)).collect(),
            result: self.layout_or_unknown(result),
            is_variadic,
            has_prototype,
            never_returns: has("((noreturn"),
            unmeasured_flag: self.reliability.unmeasured_flag(),
        })))
    }
}
