//! Bears out each reported mismatch by compiling both sides: the compilers' own account of the item
//! must show a difference of the reported kind, in the reported field or parameter.

use std::sync::Mutex;

use serde_json::Value;
use testkit::clang;
use testkit::compiled::Dependent;
use testkit::process::stdout_with_input;

use crate::debug_info::{Class, DebugInfo, Member, Type};
use crate::project::X86_64;
use crate::real_crates::Bindings;

fn text<'a>(cause: &'a Value, key: &str) -> &'a str {
    cause[key].as_str().unwrap_or_default()
}

/// The messages of the first causes in `report` that the compilers do not show. A type that only
/// holds another's cause is left to that type.
pub fn unconfirmed(bindings: &Bindings, report: &Value) -> Vec<String> {
    let all = report["mismatches"].as_array().unwrap().iter();
    let firsts = all.filter(|it| it["first"] == true && it["comes_from"].is_null());
    let (constants, mut others): (Vec<_>, Vec<_>) = firsts
        .filter(|it| !bindings.private.contains(&text(it, "item")))
        .partition(|it| it["kind"] == "constant");
    if constants.is_empty() && others.is_empty() {
        return Vec::new();
    }
    let triple = text(report, "target");
    let (mut c, flags) = bindings.c_input(triple);
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let mut rust = String::from(
        "#![no_std] #![recursion_limit = \"1024\"] #![allow(warnings)] #[repr(C)] struct After<T>(u8, T);
         fn after_pointee<T>(_: *const T) -> *const After<T> { 0 as _ }\n",
    );
    rust +=
        &constants_differ(bindings, &constants, |asked| clang::values(triple, &flags, &c, asked).unwrap());
    for (index, cause) in others.iter().enumerate() {
        let path = bindings.public_path(text(cause, "path"));
        let c_name = text(cause, "c_type").replace("typedef ", "");
        c += &format!("__typeof__({c_name}) *probe{index};\n");
        let mut body = format!("let probe{index}: *const {path} = 0 as _; 0 as _");
        if cause["kind"] == "function" {
            c += &format!("void *address{index}(void) {{ return {c_name}; }}\n");
            body = format!("let probe{index} = {path}; {path} as _");
        } else if cause["cause"] == "align" && is_about_a_pointee(cause) {
            c += &format!("struct {{ char byte; __typeof__(*({c_name})0) it; }} *after{index};\n");
            body = format!("let after{index} = after_pointee(0 as {path}); {body}");
        } else if cause["cause"] == "align" {
            c += &format!("struct {{ char byte; {c_name} it; }} *after{index};\n");
            body = format!("let after{index}: *const After<{path}> = 0 as _; {body}");
        }
        rust += &format!("#[no_mangle] pub fn address{index}() -> *const () {{ {body} }}\n");
    }

    let mut clang = clang::clang();
    clang.args(clang::target_args(triple).unwrap()).args(flags);
    let clangs_ir =
        stdout_with_input(clang.args("-xc -nostdlibinc -w -g -S -emit-llvm -o - -".split(' ')), &c);
    let irs = [rustcs_ir(bindings, triple, &rust), clangs_ir];
    let infos = irs.each_ref().map(|ir| DebugInfo::of(ir));
    let mut index = 0..;
    others.retain(|cause| !is_shown(cause, index.next().unwrap(), &irs, &infos));
    others.iter().map(|cause| text(cause, "message").into()).collect()
}

fn rustcs_ir(bindings: &Bindings, triple: &str, source: &str) -> String {
    // The probes for one target share a directory.
    static PROBING: Mutex<()> = Mutex::new(());
    let _turn = PROBING.lock();
    // Windows's `std` would need MinGW's tools.
    let library = if triple.contains("windows") { "core" } else { "std" };
    Dependent::new(triple, &bindings.dependency(), (triple != X86_64).then_some(library)).llvm_ir(source)
}

/// Rust that compiles only if each constant differs from clang's value.
fn constants_differ(
    bindings: &Bindings,
    constants: &[&Value],
    ask: impl Fn(&[String]) -> Vec<i64>,
) -> String {
    if constants.is_empty() {
        return String::new();
    }
    let is_text = |cause: &Value| text(cause, "message").ends_with("\" in C");
    let count = |cause: &&Value| {
        if is_text(cause) { "sizeof(@) / sizeof((@)[0]) - 1" } else { "1" }
            .replace('@', text(cause, "c_type"))
    };
    let counts = ask(&constants.iter().map(count).collect::<Vec<_>>());
    let parts = |(cause, &count): (&&Value, &i64)| {
        let name = text(cause, "c_type");
        let part = |at| match (is_text(cause), text(cause, "cause")) {
            (true, _) => format!("({name})[{at}]"),
            (false, "wrapped") => format!("sizeof({name})"),
            (false, _) => format!("(long long)({name})"),
        };
        (0..count).map(part).collect::<Vec<_>>()
    };
    let mut values = ask(&constants.iter().zip(&counts).flat_map(parts).collect::<Vec<_>>()).into_iter();
    let differs = |(cause, &count): (&&Value, &i64)| {
        let path = bindings.public_path(text(cause, "path"));
        let declaration = text(&cause["rust"], "declaration");
        let list: String = values.by_ref().take(count as usize).map(|value| format!("{value},")).collect();
        let method = if declaration.contains("CStr =") { "to_bytes" } else { "as_bytes" };
        match (is_text(cause), text(cause, "message").contains("\" in Rust")) {
            (false, _) if cause["cause"] == "wrapped" => {
                format!("const _: () = assert!(size_of_val(&{path}) != [{list}][0]);\n")
            }
            // A sign alone does not count.
            (false, _) => format!("const _: () = assert!(({path} as i64 ^ [{list}][0]) as u32 != 0);\n"),
            (true, true) => {
                format!("const _: () = assert!(!matches!({path}.{method}(), [{list}] | [{list} 0]));\n")
            }
            // It is a number, and C's is an array.
            (true, false) => format!("const _: i64 = {path} as i64;\n"),
        }
    };
    constants.iter().zip(&counts).map(differs).collect()
}

/// Both arrays have rustc's, then clang's.
fn is_shown(cause: &Value, index: usize, irs: &[String; 2], infos: &[DebugInfo; 2]) -> bool {
    let probe = |name: &str| infos.each_ref().map(|info| info.pointee_of(&format!("{name}{index}")));
    let symbol = |ir: &String| {
        let (_, body) = ir.split_once(&format!("@address{index}(")).unwrap();
        body.split("ret ptr ").nth(1).unwrap().split([',', '\n']).next().unwrap().to_owned()
    };
    let is_variadic = |ir: &String| {
        let head = format!("{}(", symbol(ir));
        ir.lines().any(|it| it.contains(&head) && it.contains("...)"))
    };
    let [mut rust, c] = probe("probe");
    if rust.class() == Class::Pointer && c.class() == Class::Function {
        rust = rust.inner();
    }
    let is_direct = match (text(cause, "cause"), cause["parameter"].as_u64(), text(cause, "field")) {
        ("symbol", ..) => symbol(&irs[0]) != symbol(&irs[1]),
        ("variadic", None, "") => is_variadic(&irs[0]) != is_variadic(&irs[1]),
        ("align", ..) => matches!(probe("after").map(|it| it.members()[1].offset), [a, b] if a != b),
        (kind, Some(number), _) if cause["kind"] == "function" => {
            shows(kind, rust.signature()[number as usize], c.signature()[number as usize], "")
        }
        (kind, _, field) => shows(kind, rust, c, field),
    };
    is_direct || (is_about_a_pointee(cause) && pointees_differ(rust, c, 2))
}

fn is_about_a_pointee(cause: &Value) -> bool {
    text(cause, "message").starts_with("the pointee of")
}

/// Whether two types lead, through at most so many pointers, to data of another size or other scalars.
fn pointees_differ(rust: Type, c: Type, pointers: usize) -> bool {
    let any =
        |pairs: Vec<(Type, Type)>| pairs.into_iter().any(|(rust, c)| pointees_differ(rust, c, pointers));
    match (rust.class(), c.class()) {
        (Class::Function, Class::Function) => any(rust.signature().into_iter().zip(c.signature()).collect()),
        (Class::Record, Class::Record) => {
            any(rust.members().iter().zip(c.members()).map(|(a, b)| (a.ty, b.ty)).collect())
        }
        (Class::Record, Class::Pointer) => {
            matches!(&rust.members()[..], [only] if pointees_differ(only.ty, c, pointers))
        }
        (Class::Pointer, Class::Pointer) if pointers > 0 => {
            let (rust, c) = (rust.inner(), c.inner());
            let has_bytes = |ty: Type| ty.class() != Class::Void && ty.bits() > 0;
            (has_bytes(rust) && has_bytes(c) && (rust.bits(), leaves(rust, 0)) != (c.bits(), leaves(c, 0)))
                || pointees_differ(rust, c, pointers - 1)
        }
        _ => false,
    }
}

fn are_namesakes(a: &Member, b: &Member) -> bool {
    !a.name.is_empty() && a.name.replace('_', "").eq_ignore_ascii_case(&b.name.replace('_', ""))
}

fn pointers(ty: Type) -> usize {
    if ty.class() == Class::Pointer { 1 + pointers(ty.inner()) } else { 0 }
}

/// The offset and the class of each scalar and array in a type.
fn leaves(ty: Type, start: u64) -> Vec<(u64, Class)> {
    match ty.class() {
        Class::Record => ty.members().iter().flat_map(|it| leaves(it.ty, start + it.offset)).collect(),
        class => vec![(start, class)],
    }
}

/// Whether two types differ in this way, themselves or in their parts. In a record only `field` counts,
/// if one is given, and a record behind a pointer does not.
fn shows(kind: &str, rust: Type, c: Type, field: &str) -> bool {
    let both = |class| rust.class() == class && c.class() == class;
    let ours = rust.members();
    let theirs = c.members();
    let is_meant = |member: &&Member| field.is_empty() || member.name == field;
    let has_namesake = |member: &Member, others: &[Member]| others.iter().any(|it| are_namesakes(member, it));
    // It has no partner by name, nor by its bytes.
    let is_alone = |member: &Member, own: &[Member], others: &[Member]| {
        let is_renamed =
            |it: &Member| (it.offset, it.size) == (member.offset, member.size) && !has_namesake(it, own);
        !has_namesake(member, others) && !others.iter().any(is_renamed)
    };
    let is_here = match kind {
        "size" | "length" => field.is_empty() && rust.bits() != c.bits(),
        "kind" => rust.class() != c.class(),
        "offset" => ours
            .iter()
            .filter(is_meant)
            .any(|a| theirs.iter().any(|b| are_namesakes(a, b) && a.offset != b.offset)),
        "extra" => both(Class::Record) && ours.iter().filter(is_meant).any(|it| is_alone(it, &ours, &theirs)),
        "missing" => {
            both(Class::Record) && theirs.iter().filter(is_meant).any(|it| is_alone(it, &theirs, &ours))
        }
        "by-value" => field.is_empty() && both(Class::Record) && leaves(rust, 0) != leaves(c, 0),
        "indirection" => both(Class::Pointer) && pointers(rust) != pointers(c),
        "pointee" => {
            both(Class::Pointer)
                && (rust.inner().class() == Class::Function) != (c.inner().class() == Class::Function)
        }
        "parameters" => both(Class::Function) && rust.signature().len() != c.signature().len(),
        "result" => {
            both(Class::Function)
                && (rust.signature()[0].class() == Class::Void) != (c.signature()[0].class() == Class::Void)
        }
        _ => false,
    };
    let parts = match (rust.class(), c.class()) {
        (Class::Function, Class::Function) => rust.signature().into_iter().zip(c.signature()).collect(),
        (Class::Pointer, Class::Pointer)
            if [rust, c].iter().all(|it| it.inner().class() == Class::Record) =>
        {
            Vec::new()
        }
        (Class::Pointer, Class::Pointer) | (Class::Array, Class::Array) => vec![(rust.inner(), c.inner())],
        _ => {
            let partners = |a: &Member| {
                let is_named = has_namesake(a, &theirs);
                let is_partner =
                    |b: &&Member| if is_named { are_namesakes(a, b) } else { a.offset == b.offset };
                theirs.iter().filter(is_partner).map(|b| b.ty).collect::<Vec<_>>()
            };
            ours.iter().filter(is_meant).flat_map(|a| partners(a).into_iter().map(|b| (a.ty, b))).collect()
        }
    };
    is_here || parts.into_iter().any(|(rust, c)| shows(kind, rust, c, ""))
}
