//! The part of libclang's C interface that we use, made safe. All of this module's `unsafe` is here.
//!
//! SAFETY, for every call: libclang accepts any cursor or type of a live translation unit, invalid
//! and null ones included, and the lifetimes keep each from outliving its unit. None of these types
//! is `Send`, so each stays on a thread where the library is loaded.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int, c_ulong};
use std::marker::PhantomData;
use std::ptr;

use crate::paths::PathExt;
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

pub struct Diagnostic<'u> {
    pub is_error: bool,
    /// `'x.h' file not found`
    pub message: String,
    /// The same, after its place and severity.
    pub formatted: String,
    /// The flag that turns a warning on, such as `-Wunknown-attributes`.
    pub flag: String,
    pub spot: Option<Spot<'u>>,
}

/// A byte of a file. For what a macro wrote, it is where the macro was used.
#[derive(Clone, Copy)]
pub struct Spot<'u> {
    pub file: File<'u>,
    pub offset: usize,
}

/// The value of a variable's initialiser. Only the low 64 bits of an integer are given.
#[derive(Clone, Copy)]
pub enum Evaluated {
    Integer(u64),
    Float(f64),
}

/// A file's name, and the text that clang is to read in its place.
pub type Replacement = (String, Vec<u8>);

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
    let mut file = ptr::null_mut();
    let mut line = 0;
    let mut column = 0;
    unsafe { clang_getFileLocation(location, &mut file, &mut line, &mut column, ptr::null_mut()) };
    (!file.is_null()).then_some((File(file, PhantomData), line, column))
}

fn spot<'u>(location: CXSourceLocation) -> Option<Spot<'u>> {
    let mut file = ptr::null_mut();
    let mut offset = 0;
    unsafe { clang_getExpansionLocation(location, &mut file, ptr::null_mut(), ptr::null_mut(), &mut offset) };
    (!file.is_null()).then_some(Spot { file: File(file, PhantomData), offset: offset as usize })
}

/// Lets libclang's handler for crashes run when the stack is full, on the spare stack that each of
/// Rust's threads has. A header that nests too deeply then fails its parse, and not the program.
pub fn recover_from_stack_overflow() {
    #[cfg(unix)]
    for signal in [libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the handler stays as it is, and gains one flag.
        unsafe {
            let mut action = std::mem::zeroed::<libc::sigaction>();
            if libc::sigaction(signal, ptr::null(), &mut action) == 0 {
                action.sa_flags |= libc::SA_ONSTACK;
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }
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
    /// Parses the file `name`. `None` if clang would not start, or crashed.
    pub fn parse(name: &str, replacements: &[&Replacement], args: &[String]) -> Result<Option<Self>> {
        let c_string = |text: &str| CString::new(text).context("an argument for clang contains a NUL");
        let args = args.iter().map(|arg| c_string(arg)).collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = args.iter().map(|arg| arg.as_ptr()).collect();
        ensure!(c_int::try_from(pointers.len()).is_ok(), "too many arguments for clang");
        let name = c_string(name)?;
        let names = replacements.iter().map(|(name, _)| c_string(name)).collect::<Result<Vec<_>>>()?;
        let unsaved = |(name, (_, text)): (&CString, &&Replacement)| CXUnsavedFile {
            Filename: name.as_ptr(),
            Contents: text.as_ptr().cast(),
            Length: text.len() as c_ulong,
        };
        let mut files: Vec<_> = names.iter().zip(replacements).map(unsaved).collect();
        let index = Index::new();
        let mut raw = ptr::null_mut();
        let outcome = unsafe {
            let args = pointers.as_ptr();
            let count = pointers.len() as c_int;
            clang_parseTranslationUnit2(
                index.0,
                name.as_ptr(),
                args,
                count,
                files.as_mut_ptr(),
                files.len() as u32,
                CXTranslationUnit_IncludeAttributedTypes
                    | CXTranslationUnit_VisitImplicitAttributes
                    | CXTranslationUnit_DetailedPreprocessingRecord,
                &mut raw,
            )
        };
        Ok((outcome == CXError_Success && !raw.is_null()).then(|| Self { raw, _index: index }))
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic<'_>> {
        let read = |set, index| unsafe {
            let raw = clang_getDiagnosticInSet(set, index);
            let options = CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn;
            let diagnostic = Diagnostic {
                is_error: clang_getDiagnosticSeverity(raw) >= CXDiagnostic_Error,
                message: string(clang_getDiagnosticSpelling(raw)),
                formatted: string(clang_formatDiagnostic(raw, options)),
                flag: string(clang_getDiagnosticOption(raw, ptr::null_mut())),
                spot: spot(clang_getDiagnosticLocation(raw)),
            };
            clang_disposeDiagnostic(raw);
            diagnostic
        };
        // The unit owns the set. Asking the unit for each would build it anew each time.
        let set = unsafe { clang_getDiagnosticSetFromTU(self.raw) };
        (0..unsafe { clang_getNumDiagnosticsInSet(set) }).map(|index| read(set, index)).collect()
    }

    pub fn errors(&self) -> Vec<Diagnostic<'_>> {
        self.diagnostics().into_iter().filter(|diagnostic| diagnostic.is_error).collect()
    }

    pub fn text<'u>(&'u self, file: File<'u>) -> &'u [u8] {
        let mut length = 0;
        let start = unsafe { clang_getFileContents(self.raw, file.0, &mut length) };
        if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } }
    }

    /// The text of a declaration or a macro's definition.
    pub fn source<'u>(&'u self, cursor: Cursor<'u>) -> Cow<'u, str> {
        let extent = cursor.extent().filter(|(start, end)| start.file == end.file);
        let text = extent.and_then(|(start, end)| self.text(start.file).get(start.offset..end.offset));
        String::from_utf8_lossy(text.unwrap_or_default())
    }

    pub fn is_system_header<'u>(&'u self, file: File<'u>) -> bool {
        unsafe { clang_Location_isInSystemHeader(clang_getLocationForOffset(self.raw, file.0, 0)) != 0 }
    }

    /// Every definition of a macro, in order.
    pub fn macros(&self) -> Vec<Cursor<'_>> {
        self.root().children_where(|kind| kind == CXCursor_MacroDefinition)
    }

    pub fn root(&self) -> Cursor<'_> {
        Cursor(unsafe { clang_getTranslationUnitCursor(self.raw) }, PhantomData)
    }

    /// Every file that was included, with its depth: 1 for those that the source itself includes.
    pub fn includes(&self) -> Vec<(File<'_>, u32)> {
        extern "C" fn visit(file: CXFile, _: *mut CXSourceLocation, depth: u32, files: CXClientData) {
            unsafe { &mut *files.cast::<Vec<(File, u32)>>() }.push((File(file, PhantomData), depth));
        }
        let mut files = Vec::<(File, u32)>::new();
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
        if cfg!(windows) {
            return crate::paths::tidy_for_windows(&name);
        }
        // clang reaches system headers by ways such as `/../lib/gcc/12/../../include`.
        if name.starts_with('/')
            && name.contains("/../")
            && let Ok(path) = std::path::Path::new(&name).real()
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
        Some(self.spelling()).filter(|name| !name.is_empty() && !name.contains('('))
    }

    pub fn spelling(self) -> String {
        string(unsafe { clang_getCursorSpelling(self.0) })
    }

    /// The linker's name for a function or a variable.
    pub fn symbol(self) -> String {
        string(unsafe { clang_Cursor_getMangling(self.0) })
    }

    /// Whether it is `static`.
    pub fn is_internal(self) -> bool {
        unsafe { clang_getCursorLinkage(self.0) != CXLinkage_External }
    }

    pub fn has_initializer(self) -> bool {
        unsafe { clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(self.0)) == 0 }
    }

    pub fn is_thread_local(self) -> bool {
        unsafe { clang_getCursorTLSKind(self.0) != CXTLS_None }
    }

    pub fn takes_arguments(self) -> bool {
        unsafe { clang_Cursor_isMacroFunctionLike(self.0) != 0 }
    }

    /// Whether a declaration has this attribute, which libclang shows only in print.
    pub fn says(self, attribute: &str) -> bool {
        self.with_attributes().is_some_and(|text| text.contains(attribute))
    }

    /// The string in an attribute such as `import_name("log")`.
    pub fn attribute_text(self, attribute: &str) -> Option<String> {
        Some(self.with_attributes()?.split_once(&format!("{attribute}(\""))?.1.split_once("\")")?.0.into())
    }

    /// A declaration in print, if it has attributes.
    fn with_attributes(self) -> Option<String> {
        unsafe {
            if clang_Cursor_hasAttrs(self.0) == 0 {
                return None;
            }
            let policy = clang_getCursorPrintingPolicy(self.0);
            clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
            let text = string(clang_getCursorPrettyPrinted(self.0, policy));
            clang_PrintingPolicy_dispose(policy);
            Some(text)
        }
    }

    /// Whether a function has a body anywhere.
    pub fn is_defined(self) -> bool {
        unsafe { clang_Cursor_isNull(clang_getCursorDefinition(self.0)) == 0 }
    }

    /// The first declaration of the same thing.
    pub fn canonical(self) -> Self {
        Self(unsafe { clang_getCanonicalCursor(self.0) }, PhantomData)
    }

    /// The declaration that an expression names.
    pub fn referenced(self) -> Self {
        Self(unsafe { clang_getCursorReferenced(self.0) }, PhantomData)
    }

    pub fn parameters(self) -> Vec<Self> {
        let count = unsafe { clang_Cursor_getNumArguments(self.0) }.try_into().unwrap_or(0);
        (0..count)
            .map(|index| Self(unsafe { clang_Cursor_getArgument(self.0, index) }, PhantomData))
            .collect()
    }

    pub fn result(self) -> Type<'u> {
        Type(unsafe { clang_getCursorResultType(self.0) }, PhantomData)
    }

    #[allow(non_upper_case_globals)]
    pub fn evaluate(self) -> Option<Evaluated> {
        unsafe {
            let result = Some(clang_Cursor_Evaluate(self.0)).filter(|result| !result.is_null())?;
            let value = match clang_EvalResult_getKind(result) {
                CXEval_Int => {
                    Some(Evaluated::Integer(clang_EvalResult_getAsLongLong(result).cast_unsigned()))
                }
                CXEval_Float => Some(Evaluated::Float(clang_EvalResult_getAsDouble(result))),
                _ => None,
            };
            clang_EvalResult_dispose(result);
            value
        }
    }

    pub fn ty(self) -> Type<'u> {
        Type(unsafe { clang_getCursorType(self.0) }, PhantomData)
    }

    /// Without what the preprocessor did.
    pub fn children(self) -> Vec<Self> {
        self.children_where(|kind| {
            !(CXCursor_PreprocessingDirective..=CXCursor_InclusionDirective).contains(&kind)
        })
    }

    fn children_where(self, is_wanted: fn(CXCursorKind) -> bool) -> Vec<Self> {
        extern "C" fn visit(child: CXCursor, _: CXCursor, children: CXClientData) -> CXChildVisitResult {
            unsafe { &mut *children.cast::<Vec<Cursor>>() }.push(Cursor(child, PhantomData));
            CXChildVisit_Continue
        }
        let mut children = Vec::<Self>::new();
        unsafe { clang_visitChildren(self.0, visit, (&raw mut children).cast()) };
        children.retain(|child| is_wanted(child.kind()));
        children
    }

    pub fn is_declaration(self) -> bool {
        unsafe { clang_isDeclaration(self.kind()) != 0 }
    }

    pub fn is_definition(self) -> bool {
        unsafe { clang_isCursorDefinition(self.0) != 0 }
    }

    /// Its file, line and column.
    pub fn position(self) -> Option<(File<'u>, u32, u32)> {
        position(unsafe { clang_getCursorLocation(self.0) })
    }

    /// Its first byte, and the one after its last.
    pub fn extent(self) -> Option<(Spot<'u>, Spot<'u>)> {
        let range = unsafe { clang_getCursorExtent(self.0) };
        unsafe { spot(clang_getRangeStart(range)).zip(spot(clang_getRangeEnd(range))) }
    }

    /// The namespace, class or file that it belongs to.
    pub fn parent(self) -> Self {
        Self(unsafe { clang_getCursorSemanticParent(self.0) }, PhantomData)
    }

    /// Whether it is a struct, union or enum with no tag, which goes by this typedef's name.
    pub fn is_known_only_as(self, name: &str) -> bool {
        string(unsafe { clang_getCursorUSR(self.0) }).ends_with(&format!("A@{name}"))
    }

    /// The template that a C++ class is an instance of.
    pub fn template(self) -> Option<Self> {
        let template = unsafe { clang_getSpecializedCursorTemplate(self.0) };
        (unsafe { clang_Cursor_isNull(template) } == 0).then_some(Self(template, PhantomData))
    }

    pub fn definition(self) -> Self {
        Self(unsafe { clang_getCursorDefinition(self.0) }, PhantomData)
    }

    pub fn is_virtual(self) -> bool {
        unsafe { clang_CXXMethod_isVirtual(self.0) != 0 }
    }

    /// Equal for two cursors of one declaration.
    pub fn identity(self) -> usize {
        self.0.data[0].addr()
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
        // libclang 22 gives the declaration that the type was written with, which may be a forward one.
        let written = Cursor(unsafe { clang_getTypeDeclaration(self.0) }, PhantomData);
        let definition = written.definition();
        if definition.kind() == written.kind() { definition } else { written }
    }

    /// `None` for an incomplete type.
    pub fn size(self) -> Option<u64> {
        unsafe { clang_Type_getSizeOf(self.0) }.try_into().ok()
    }

    pub fn align(self) -> Option<u64> {
        unsafe { clang_Type_getAlignOf(self.0) }.try_into().ok()
    }

    pub fn pointee(self) -> Self {
        Self(unsafe { clang_getPointeeType(self.0) }, PhantomData)
    }

    /// Whether it is `const`, or an array of what is.
    pub fn is_const(self) -> bool {
        unsafe { clang_isConstQualifiedType(self.canonical().0) != 0 }
    }

    /// Whether a pointer is marked `_Nullable`, itself or in a typedef.
    pub fn is_nullable(self) -> bool {
        let nullability = unsafe { clang_Type_getNullability(self.0) };
        [CXTypeNullability_Nullable, CXTypeNullability_NullableResult].contains(&nullability)
    }

    /// Without the attributes that are written on it.
    pub fn unattributed(mut self) -> Self {
        while self.kind() == CXType_Attributed {
            self.0 = unsafe { clang_Type_getModifiedType(self.0) };
        }
        self
    }

    /// Whether C++ treats it as C would.
    pub fn is_plain_data(self) -> bool {
        unsafe { clang_isPODType(self.0) != 0 }
    }

    pub fn is_variadic(self) -> bool {
        unsafe { clang_isFunctionTypeVariadic(self.0) != 0 }
    }

    pub fn convention(self) -> CXCallingConv {
        unsafe { clang_getFunctionTypeCallingConv(self.0) }
    }

    pub fn array_element(self) -> Self {
        Self(unsafe { clang_getArrayElementType(self.0) }, PhantomData)
    }

    /// The type of each half of a `_Complex`.
    pub fn half(self) -> Self {
        Self(unsafe { clang_getElementType(self.0) }, PhantomData)
    }

    /// The types that a pointer, an array or a function is written with.
    #[allow(non_upper_case_globals)]
    pub fn parts(self) -> Vec<Self> {
        let parts = match self.kind() {
            CXType_Attributed => vec![self.unattributed().0],
            CXType_Pointer | CXType_LValueReference => vec![self.pointee().0],
            CXType_ConstantArray | CXType_IncompleteArray => vec![self.array_element().0],
            CXType_FunctionProto | CXType_FunctionNoProto => unsafe {
                let parameters = 0..clang_getNumArgTypes(self.0).try_into().unwrap_or(0);
                parameters
                    .map(|index| clang_getArgType(self.0, index))
                    .chain([clang_getResultType(self.0)])
                    .collect()
            },
            _ => Vec::new(),
        };
        parts.into_iter().map(|part| Self(part, PhantomData)).collect()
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
