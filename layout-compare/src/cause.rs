//! The table of causes: for each kind of finding, its id, its level, its words and its usual fix.

/// What a finding means for the verdict. The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// The bits that the other side sees can differ.
    Mismatch,
    /// We cannot tell.
    Refusal,
    /// The same bits may mean another number. Under `strict` it is a mismatch.
    Warning,
    /// The same bits, and the same meaning. Under `strict` it is a mismatch too.
    Note,
}

struct Row {
    id: &'static str,
    level: Level,
    words: &'static str,
    help: Option<&'static str>,
}

/// Each row is `Variant: Level "id" "words" "help";`, where the help is optional.
///
/// The words follow the finding's subject, or for a refusal, "cannot be checked:". In them `{rust}`
/// and `{c}` are the two sides' values, and `{rust kind}` and `{c kind}` their kinds of type. Between two
/// releases, `{new}` takes Rust's place and `{old}` takes C's.
macro_rules! causes {
    ($($(#[$doc:meta])* $cause:ident: $level:ident $id:literal $words:literal $($help:expr)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Cause {
            $($(#[$doc])* $cause,)*
        }

        const TABLE: &[Row] = &[
            $(Row { id: $id, level: Level::$level, words: $words, help: causes!(@help $($help)?) },)*
        ];
    };
    (@help) => { None };
    (@help $help:expr) => { Some($help) };
}

const STORAGE: &str = "mirror C's type or, if the field is only storage, start its name with an underscore";
const NO_SYMBOL: &str = "write it in Rust, or export it from a C file of your own";
const ADD_VARIANT: &str = "a value that a Rust `enum` lacks is undefined behaviour; add it, or use constants";
const TRANSPARENT: &str = "only `repr(transparent)` is passed as its field";
const NEW_SYMBOL: &str = "keep the old function as it was, and export the new one under a new symbol";
const APPEND: &str =
    "put a new field in reserved bytes, or append it behind a size field and list the type in `growable`";
const KEEP_VALUES: &str = "write out each old value, and give new variants new ones";

causes! {
    // Layouts.
    Offset: Mismatch "offset" "is at offset {rust} in Rust but at {c} in C";
    Size: Mismatch "size" "is {rust} in Rust but {c} in C";
    SizeAndKind: Mismatch "size" "is {rust} in Rust but {c} in C: {rust kind} against {c kind}";
    Align: Mismatch "align" "is {rust}-aligned in Rust but {c}-aligned in C"
        "set the alignment with `repr(align(N))` or `repr(packed(N))`";
    Kind: Mismatch "kind" "is {rust} in Rust but {c} in C";
    Length: Mismatch "length" "has {rust} in Rust but {c} in C";
    /// A C member whose bytes Rust does not hold.
    Missing: Mismatch "missing" "is missing in Rust: C has it at offset {c}";
    /// A Rust member where C has none.
    Extra: Mismatch "extra" "is {rust} in Rust, where C has no such member"
        "remove it or, if it is padding, start its name with an underscore";
    BitField: Mismatch "bit-field" "is a field of its own in Rust but a bit-field in C"
        "hold adjacent bit-fields in one field of another name, such as `_bits`";
    Accessor: Mismatch "bit-field" "is reached at {rust} in Rust but is at {c} in C"
        "generate the bindings again for this target";
    /// Rust does not define the type's layout.
    Undefined: Mismatch "undefined" "cannot be relied on to match C: {rust}";
    Sign: Warning "sign" "is {rust} in Rust but {c} in C";
    Regrouped: Warning "regrouped" "holds the same bytes in Rust and C, but cut into different integers";
    MissingAlternative: Note "missing-alternative" "is a member of the C union that the Rust one lacks";
    ExtraAlternative: Warning "extra-alternative" "is a member of the Rust union that the C one lacks";
    StandIn: Note "stand-in" "is {rust} in Rust, which only stands in for {c} in C" STORAGE;
    StandInOfOneKind: Note "stand-in" "holds the same bytes in Rust and C, but not as the same scalars" STORAGE;
    BitStorage: Note "bit-storage" "holds bits of a C bit-field, whose place in it is not compared" STORAGE;
    Boundary: Note "boundary" "is an array in both Rust and C, but does not start and end at the same bytes";
    Crossing: Mismatch "boundary" "is an array that ends within one of C's, while that one ends within the next";
    Hole: Warning "hole" "has bytes in C where Rust has a hole, which a copy may lose";
    /// It would be a mismatch, but for a name that filler may have.
    LikeFiller: Warning "like-filler" "differs between Rust and C, which is harmless only if it is filler";
    Empty: Warning "empty" "has no bytes in Rust, but has some in C"
        "mirror C's fields or, if it is a handle, give it `_private: [u8; 0]`";
    Incomplete: Warning "incomplete" "has bytes in Rust, but C only declares it"
        "add the header that defines it or, if C never looks inside, `skip` it";

    // Symbols.
    ItemKind: Mismatch "kind" "is a {rust} in Rust but a {c} in C";
    Symbol: Mismatch "symbol" "is the symbol `{rust}` in Rust but `{c}` in C"
        "give C's symbol with `link_name`, or with `export_name` for what Rust defines";
    OnlyAMacro: Mismatch "symbol" "has no symbol in C, where it is a macro or a constant" NO_SYMBOL;
    StaticInC: Mismatch "symbol" "has no symbol in C, where it is `static`" NO_SYMBOL;
    ImportModule: Mismatch "symbol" "is imported from the module `{rust}` in Rust but from `{c}` in C"
        "give C's module with `#[link(wasm_import_module = \"…\")]`";
    NotExported: Mismatch "not-exported" "is declared in {c}, which the crate implements, and is not exported"
        "export it with `#[no_mangle]`, or remove it from the header";
    SymbolVersion: Warning "symbol-version" "asks for the version `{rust}` in Rust, which C does not show";

    // Calls.
    RustConvention: Mismatch "convention" "has Rust's own calling convention, which C cannot use"
        "write `extern \"C\"`";
    Convention: Mismatch "convention" "has the convention `{rust}` in Rust but `{c}` in C";
    VariadicInRust: Mismatch "variadic" "is variadic in Rust but not in C";
    VariadicInC: Mismatch "variadic" "is variadic in C but not in Rust";
    Parameters: Mismatch "parameters" "takes {rust} in Rust but {c} in C";
    Result: Mismatch "result" "returns {rust} in Rust but {c} in C";
    NoReturn: Warning "noreturn" "never returns in Rust, but C does not say `noreturn`";
    SignExtended: Mismatch "sign" "is {rust} in Rust but {c} in C, and this target extends it by its sign";
    BoolForInteger: Warning "kind" "is {rust} in Rust but {c} in C";
    CWritesReference: Mismatch "const" "is a shared reference in Rust, but C may write through it"
        "use `&mut` or a raw pointer";
    RustWritesReference: Mismatch "const" "is `const` in C, but is a unique reference in Rust"
        "use `&` or a raw pointer";
    Nullable: Mismatch "nullable" "is `_Nullable` in C, but its Rust type has no null value" "wrap it in `Option`";
    IntegerHandle: Note "stand-in" "is {rust} in Rust, which only stands in for {c} in C";
    CMayWrite: Note "const" "is read-only in Rust, but C may write through it";
    RustMayWrite: Note "const" "is `const` in C, but Rust may write through it";
    Wrapper: Mismatch "wrapper" "is {rust} in Rust but {c} in C" TRANSPARENT;
    WrapperPassedAlike: Note "wrapper" "is {rust} in Rust but {c} in C" TRANSPARENT;
    RecordForScalar: Mismatch "wrapper" "is passed as a record in Rust but as a scalar in C";
    ByValue: Mismatch "by-value" "is passed by value, and is not made of the same scalars in the same groups as in C"
        "mirror each of C's members, with no padding";
    LongerByValue: Mismatch "by-value" "is passed by value, where `c-is-prefix` cannot excuse its further fields";
    AlignedByValue: Mismatch "by-value"
        "has an alignment attribute on one side only, and this target passes such a record by address"
        "give it `repr(align(N))` where C has an attribute";
    Compilers: Mismatch "compilers" "is {c}, which rustc and clang pass differently on this target"
        "no Rust declaration is right here; call it through a C function that takes a pointer";

    // Pointers.
    CodeForData: Mismatch "pointee" "points to code in Rust but to data in C";
    DataForCode: Mismatch "pointee" "points to data in Rust but to code in C";
    Indirection: Mismatch "indirection" "has {rust} of indirection in Rust but {c} in C";
    AnotherHandle: Mismatch "another-record" "is {rust} in Rust but {c} in C, which the crate has as another type";
    BytesForWider: Warning "size" "is a byte in Rust but {c} in C" "use C's type, or `c_void`";
    AnotherRecord: Note "another-record" "is {rust} in Rust but {c} in C";

    // Statics.
    ArrayForPointer: Mismatch "kind" "is {rust} in Rust but {c} in C"
        "an array's symbol is its first element, and holds no address";
    ThreadLocalInRust: Mismatch "thread-local" "is thread-local in Rust but not in C" "reach it through a C function";
    ThreadLocalInC: Mismatch "thread-local" "is thread-local in C but not in Rust" "reach it through a C function";
    ReadOnlyExport: Mismatch "mutability" "is in read-only memory in Rust, but C may write to it"
        "make it `static mut` or an atomic, or `const` in C";
    MutableInRust: Note "mutability" "is mutable in Rust but `const` in C";
    MutableInC: Warning "mutability" "is immutable in Rust, but C may change it";

    // Constants and enums.
    Value: Mismatch "value" "is {rust} in Rust but {c} in C";
    EnumeratorValue: Mismatch "value" "is {rust} in Rust but {c} in C (`{c kind}`)";
    CharacterWidth: Mismatch "value" "has {rust}-byte characters in Rust but {c}-byte ones in C";
    Unterminated: Mismatch "value" "lacks the zero that ends C's string";
    Byte: Mismatch "value" "has {rust} in Rust but {c} in C";
    Resized: Mismatch "wrapped" "is {rust} in Rust but {c} in C, which has another width" "give it C's type";
    Wrapped: Note "wrapped" "is {rust} in Rust but {c} in C, which are equal only after wrapping";
    Rounded: Note "rounded" "is {rust} in Rust but {c} in C, which are equal only as `f32`";
    ReturnedEnumerator: Mismatch "missing-enumerator" "lacks C's `{c kind}`, which is {c}, and C may hand that to Rust"
        ADD_VARIANT;
    /// No function or static shows which side makes the enum's values.
    MissingEnumerator: Warning "missing-enumerator" "lacks C's `{c kind}`, which is {c}" ADD_VARIANT;
    /// Only Rust makes the enum's values, or the enumerator only marks the end of the others.
    UnusedEnumerator: Note "missing-enumerator" "lacks C's `{c kind}`, which is {c}";

    // An earlier release.
    Removed: Mismatch "removed" "is no longer exported, so an old program does not link or load"
        "keep the symbol, even if it only calls the new one";
    Moved: Mismatch "offset" "was at offset {old} and is at {new}, so an old program uses the wrong bytes" APPEND;
    NewSize: Mismatch "size" "was {old} and is {new}, so an old program gives or takes the wrong number of bytes";
    Grown: Mismatch "size" "was {old} and is {new}, so an old program gives or takes the wrong number of bytes" APPEND;
    NewAlign: Mismatch "align" "was {old}-aligned and is {new}-aligned, so one side may misalign it for the other";
    NewKind: Mismatch "kind" "was {old} and is {new}, so the same bits mean something else to an old program";
    NewSign: Warning "sign" "was {old} and is {new}, so half of its values change their meaning";
    NewSignInCall: Mismatch "sign" "was {old} and is {new}, and this target extends it by its sign in a call";
    FieldGone: Mismatch "missing" "is gone, and an old program still uses it at offset {old}" "keep the field";
    FieldAdded: Mismatch "extra" "is new at offset {new}, where an old program sets nothing" APPEND;
    LayoutGone: Mismatch "undefined" "had a layout that an old program relies on, and has none now" "keep its `repr`";
    LayoutAssumed: Warning "pointee" "was `c_void` and is {new}, which an old program may not give";
    NewHandle: Mismatch "another-record" "was `{old}` and is `{new}`, and an old program still takes it for `{old}`" NEW_SYMBOL;
    NewValue: Mismatch "value" "was {old} and is {new}, and an old program has {old} compiled in"
        "keep the value or, if it is meant to change as a version does, `skip` it";
    VariantMoved: Mismatch "value" "was {old} and is {new}, and an old program has {old} compiled in" KEEP_VALUES;
    ValueGone: Mismatch "invalid" "no longer allows {old}, which an old program may give" "keep allowing it";
    ValueMayBeGone: Warning "invalid" "no longer allows {old}, which an old program may store";
    ValueAdded: Mismatch "unknown-value" "may now be {new}, which an old program is handed and does not expect"
        "hand it only to those who ask through a new symbol or, if callers allow for it, `skip` it";
    ValueMayBeAdded: Warning "unknown-value" "may now be {new}, which an old program does not expect";
    NewConvention: Mismatch "convention" "had the convention `{old}` and has `{new}`, so an old caller corrupts the call" NEW_SYMBOL;
    NewParameters: Mismatch "parameters" "took {old} and takes {new}, so an old program passes the wrong arguments" NEW_SYMBOL;
    ParameterMoved: Mismatch "parameters" "is now parameter {new}, so an old caller passes another argument for it" NEW_SYMBOL;
    NewResult: Mismatch "result" "returned {old} and returns {new}, so the caller reads or reserves the wrong place" NEW_SYMBOL;
    IgnoredResult: Warning "result" "returned {old} and returns {new}, in a register that the caller ignores";
    NewCall: Mismatch "by-value" "is passed by value in other registers or stack slots than an old program uses" NEW_SYMBOL;
    NowWritten: Warning "const" "was read-only for one side, which may now write through it";
    NowReadOnly: Mismatch "mutability" "is now read-only, so an old program's write faults or is lost" "keep it `mut`";
    NowWritable: Warning "mutability" "may now change, and an old program takes it for constant";
    Renamed: Note "source" "is now called `{new}`, which changes source alone";
    SourceOnly: Note "source" "has changed or gone in a way that no binary can see";
    Vanished: Refusal "removed" "the new release has no public type of its name or its layout; if that is meant, `skip` it";
    MayBeMade: Refusal "unread" "{new} may export symbols, and is not run; if it exports none, list it in `inert-attributes`";
    Unpromised: Refusal "undefined" "Rust promises nothing of {old}, so even the same source may differ between builds";

    // What cannot be known.
    Unresolved: Refusal "unresolved" "{rust}";
    UnresolvedInC: Refusal "unresolved" "in C, {c}";
    Unread: Refusal "unread" "{rust}; to check the rest, name the types, or pass `--skip {rust kind}=REASON`";
    Unrecorded: Refusal "unrecorded" "the pin file does not say what C has for it"
        "run `target-layout pin` in this package";
    ReadAsAnotherType: Refusal "unrecorded" "C's initialiser in braces was read as a `{c}`"
        "run `target-layout pin` again, or `skip` it";
    Ambiguous: Refusal "ambiguous" "it could be `{rust}` or `{c}`; say which with `rename`";
    RenamedToNothing: Refusal "renamed" "it is renamed to `{rust}`, which the headers do not have";
    RenamedToNoMember: Refusal "renamed" "it is renamed to `{rust}`, which is no member of the C type";
    HandleForDefinedType: Refusal "handle" "it is an opaque handle in Rust, with no bytes to compare, but C defines it";
    Unmatched: Refusal "unmatched" "the headers have no {rust} of that name";
    LeftOver: Refusal "left-over" "no name pairs its {rust} with C's {c}; pair them with `rename`, as in `Enum.Variant`";
    NoValueInC: Refusal "no-value" "{c}";
    NoBitField: Refusal "bit-field" "C has no bit-field for its method `{rust}`";
    MayBeExported: Refusal "not-exported" "C declares it, and only {rust} can export it, which is not run";
    TooManyFindings: Refusal "too-complex" "it has over {rust} faults, which is the limit";
    TooComplex: Refusal "too-complex" "it is too large or too deeply nested to compare with C";
    TooManyParts: Refusal "too-complex" "it has over {rust} parts, which is the limit";
    TooManyPointers: Refusal "too-complex" "its pointers nest over {rust} deep";
    NoPrototype: Refusal "no-prototype" "C declares it with `()`, which says nothing of its parameters";
    OnlyOneIsARecord: Refusal "unresolved" "only one side is a record or an array";
    Unmeasured: Refusal "unmeasured" "how rustc and clang pass {c} was not measured";
    UnknownFloats: Refusal "unmeasured" "how C passes a float on this target depends on its compiler's flags";
}

impl Level {
    /// Whether a finding of this level fails `check` and the build.
    pub fn fails(self) -> bool {
        matches!(self, Self::Mismatch | Self::Refusal)
    }
}

impl Cause {
    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// As JSON gives it. Several causes may share one.
    pub fn id(self) -> &'static str {
        self.row().id
    }

    /// Its level, before `strict` raises that.
    pub fn level(self) -> Level {
        self.row().level
    }

    /// The usual fix, where there is one to give beyond making the two sides equal.
    pub fn help(self) -> Option<&'static str> {
        self.row().help
    }

    /// Whether its values are prose, which may have places in it and so change with any edit.
    pub(crate) fn has_prose(self) -> bool {
        matches!(
            self,
            Self::Undefined
                | Self::Unresolved
                | Self::UnresolvedInC
                | Self::Unread
                | Self::NoValueInC
                | Self::MayBeExported
                | Self::MayBeMade
        )
    }

    pub(crate) fn words(self) -> &'static str {
        self.row().words
    }
}
