//! The part of libclang's C interface that we use, made safe. All of this module's `unsafe` is here.
//!
//! SAFETY, for every call: libclang accepts any cursor or type of a live translation unit, invalid
//! and null ones included, and the lifetimes keep each from outliving its unit. None of these types
//! is `Send`, so each stays on a thread where the library is loaded.

use std::ffi::{CStr, CString, c_int, c_ulong};
use std::marker::PhantomData;
use std::ptr;

use anyhow::{Context, Result, ensure};
use clang_sys::*;

pub struct Index(CXIndex);

/// A parsed source file.
pub struct Unit {
    raw: CXTranslationUnit,
    _index: Index,
}

#[derive(Clone, Copy)]
pub struct Cursor<'u>(CXCursor, PhantomData<&'u Unit>);

#[derive(Clone, Copy)]
pub struct Type<'u>(CXType, PhantomData<&'u Unit>);

/// One of a unit's source files.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct File<'u>(CXFile, PhantomData<&'u Unit>);

pub struct Error {
    /// `'x.h' file not found`
    pub message: String,
    /// The same, after its place and severity.
    pub formatted: String,
    pub file: Option<String>,
}

pub fn version() -> String {
    string(unsafe { clang_getClangVersion() })
}

fn string(raw: CXString) -> String {
    unsafe {
        let chars = clang_getCString(raw);
        let text = if chars.is_null() {
            String::new()
        } else {
            CStr::from_ptr(chars).to_string_lossy().into_owned()
        };
        clang_disposeString(raw);
        text
    }
}

fn position<'u>(location: CXSourceLocation) -> Option<(File<'u>, u32, u32)> {
    let (mut file, mut line, mut column) = (ptr::null_mut(), 0, 0);
    unsafe { clang_getFileLocation(location, &mut file, &mut line, &mut column, ptr::null_mut()) };
    (!file.is_null()).then_some((File(file, PhantomData), line, column))
}

impl Index {
    pub fn new() -> Self {
        Self(unsafe { clang_createIndex(0, 0) })
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        unsafe { clang_disposeIndex(self.0) }
    }
}

impl Unit {
    /// Parses `source` as if it were the file `name`. `None` if clang would not start, or crashed.
    pub fn parse(name: &str, source: &str, args: &[String]) -> Result<Option<Self>> {
        let c_string = |text: &str| CString::new(text).context("an argument for clang contains a NUL");
        let args = args.iter().map(|arg| c_string(arg)).collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = args.iter().map(|arg| arg.as_ptr()).collect();
        ensure!(c_int::try_from(pointers.len()).is_ok(), "too many arguments for clang");
        let name = c_string(name)?;
        let mut file = CXUnsavedFile {
            Filename: name.as_ptr(),
            Contents: source.as_ptr().cast(),
            Length: source.len() as c_ulong,
        };
        let (index, mut raw) = (Index::new(), ptr::null_mut());
        let outcome = unsafe {
            let (args, count) = (pointers.as_ptr(), pointers.len() as c_int);
            clang_parseTranslationUnit2(
                index.0,
                name.as_ptr(),
                args,
                count,
                &mut file,
                1,
                CXTranslationUnit_None,
                &mut raw,
            )
        };
        Ok((outcome == CXError_Success && !raw.is_null()).then(|| Self { raw, _index: index }))
    }

    pub fn errors(&self) -> Vec<Error> {
        let error = |index| unsafe {
            let diagnostic = clang_getDiagnostic(self.raw, index);
            let error = (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error).then(|| {
                let at = position(clang_getDiagnosticLocation(diagnostic));
                let options = CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn;
                Error {
                    message: string(clang_getDiagnosticSpelling(diagnostic)),
                    formatted: string(clang_formatDiagnostic(diagnostic, options)),
                    file: at.map(|(file, ..)| file.name()),
                }
            });
            clang_disposeDiagnostic(diagnostic);
            error
        };
        (0..unsafe { clang_getNumDiagnostics(self.raw) }).filter_map(error).collect()
    }

    pub fn root(&self) -> Cursor<'_> {
        Cursor(unsafe { clang_getTranslationUnitCursor(self.raw) }, PhantomData)
    }

    /// The files that the source itself includes.
    pub fn direct_includes(&self) -> Vec<File<'_>> {
        extern "C" fn visit(file: CXFile, _: *mut CXSourceLocation, depth: u32, files: CXClientData) {
            if depth == 1 {
                unsafe { &mut *files.cast::<Vec<File>>() }.push(File(file, PhantomData));
            }
        }
        let mut files = Vec::<File>::new();
        unsafe { clang_getInclusions(self.raw, visit, (&raw mut files).cast()) };
        files
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        unsafe { clang_disposeTranslationUnit(self.raw) }
    }
}

impl File<'_> {
    pub fn name(self) -> String {
        let name = string(unsafe { clang_getFileName(self.0) });
        // clang reaches system headers by ways such as `/../lib/gcc/12/../../include`.
        if name.starts_with('/')
            && name.contains("/../")
            && let Ok(path) = std::fs::canonicalize(&name)
        {
            return path.to_string_lossy().into_owned();
        }
        name.trim_start_matches("./").replace("/./", "/")
    }
}

impl<'u> Cursor<'u> {
    pub fn kind(self) -> CXCursorKind {
        self.0.kind
    }

    /// Its name, if it has one. Newer clangs describe what has none, in parentheses.
    pub fn name(self) -> Option<String> {
        Some(string(unsafe { clang_getCursorSpelling(self.0) }))
            .filter(|name| !name.is_empty() && !name.contains('('))
    }

    pub fn ty(self) -> Type<'u> {
        Type(unsafe { clang_getCursorType(self.0) }, PhantomData)
    }

    pub fn children(self) -> Vec<Self> {
        extern "C" fn visit(child: CXCursor, _: CXCursor, children: CXClientData) -> CXChildVisitResult {
            unsafe { &mut *children.cast::<Vec<Cursor>>() }.push(Cursor(child, PhantomData));
            CXChildVisit_Continue
        }
        let mut children = Vec::<Self>::new();
        unsafe { clang_visitChildren(self.0, visit, (&raw mut children).cast()) };
        children
    }

    pub fn is_definition(self) -> bool {
        unsafe { clang_isCursorDefinition(self.0) != 0 }
    }

    /// Its file, line and column.
    pub fn position(self) -> Option<(File<'u>, u32, u32)> {
        position(unsafe { clang_getCursorLocation(self.0) })
    }

    pub fn is_in_system_header(self) -> bool {
        unsafe { clang_Location_isInSystemHeader(clang_getCursorLocation(self.0)) != 0 }
    }

    /// What a typedef names.
    pub fn underlying(self) -> Type<'u> {
        Type(unsafe { clang_getTypedefDeclUnderlyingType(self.0) }, PhantomData)
    }

    /// A field's offset in bits. It takes time in proportion to the whole record, expanded.
    pub fn bit_offset(self) -> Option<u64> {
        unsafe { clang_Cursor_getOffsetOfField(self.0) }.try_into().ok()
    }

    pub fn bit_width(self) -> Option<u64> {
        unsafe { clang_getFieldDeclBitWidth(self.0) }.try_into().ok()
    }

    pub fn enum_integer(self) -> Type<'u> {
        Type(unsafe { clang_getEnumDeclIntegerType(self.0) }, PhantomData)
    }

    pub fn enumerator_value(self, signed: bool) -> i128 {
        if signed {
            unsafe { clang_getEnumConstantDeclValue(self.0) }.into()
        } else {
            unsafe { clang_getEnumConstantDeclUnsignedValue(self.0) }.into()
        }
    }
}

impl<'u> Type<'u> {
    pub fn kind(self) -> CXTypeKind {
        self.0.kind
    }

    /// Equal for two canonical types if they are one type with the same qualifiers.
    pub fn identity(self) -> usize {
        self.0.data[0].addr()
    }

    pub fn spelling(self) -> String {
        string(unsafe { clang_getTypeSpelling(self.0) })
    }

    /// Without typedefs.
    pub fn canonical(self) -> Self {
        Self(unsafe { clang_getCanonicalType(self.0) }, PhantomData)
    }

    /// Its definition if it has one, or else a declaration.
    pub fn declaration(self) -> Cursor<'u> {
        Cursor(unsafe { clang_getTypeDeclaration(self.0) }, PhantomData)
    }

    /// `None` for an incomplete type.
    pub fn size(self) -> Option<u64> {
        unsafe { clang_Type_getSizeOf(self.0) }.try_into().ok()
    }

    pub fn align(self) -> Option<u64> {
        unsafe { clang_Type_getAlignOf(self.0) }.try_into().ok()
    }

    pub fn array_element(self) -> Self {
        Self(unsafe { clang_getArrayElementType(self.0) }, PhantomData)
    }

    /// 0 for a flexible array.
    pub fn array_len(self) -> u64 {
        unsafe { clang_getArraySize(self.0) }.try_into().unwrap_or(0)
    }

    /// What an `_Atomic` holds.
    pub fn atomic_value(self) -> Self {
        Self(unsafe { clang_Type_getValueType(self.0) }, PhantomData)
    }

    /// A record's fields, anonymous members included.
    pub fn fields(self) -> Vec<Cursor<'u>> {
        extern "C" fn visit(field: CXCursor, fields: CXClientData) -> CXVisitorResult {
            unsafe { &mut *fields.cast::<Vec<Cursor>>() }.push(Cursor(field, PhantomData));
            CXVisit_Continue
        }
        let mut fields = Vec::<Cursor>::new();
        unsafe { clang_Type_visitFields(self.0, visit, (&raw mut fields).cast()) };
        fields
    }
}
