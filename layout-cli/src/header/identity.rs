//! Shows the user's own headers another compiler's predefined macros. The C library's headers keep clang's,
//! since they would otherwise ask for built-ins that clang lacks.
//!
//! In the text of the user's headers, each such macro gets another name, which is then defined or not.

use std::collections::BTreeMap;

/// What only clang defines, and what GCC may define with another value.
const UNLIKE_GCC: &str = "__clang__ __clang_major__ __clang_minor__ __clang_patchlevel__ __clang_version__ __llvm__ \
    __has_feature __has_extension __has_warning __has_declspec_attribute __is_identifier __building_module \
    __INT_FAST8_TYPE__ __INT_FAST16_TYPE__ __INT_FAST32_TYPE__ __UINT_FAST8_TYPE__ __UINT_FAST16_TYPE__ __UINT_FAST32_TYPE__";

/// A header can ask for an attribute or a built-in. Both compilers have those that are listed here. For any
/// other, GCC is taken to give the opposite of clang's answer, so that nothing rests on the answer.
const QUERIES: [&str; 2] = ["__has_attribute", "__has_builtin"];
const IN_BOTH: &str = "aligned cdecl const deprecated fastcall format may_alias mode ms_abi nonnull noreturn packed \
    pure regparm section stdcall sysv_abi transparent_union unused vector_size visibility weak \
    __builtin_bswap16 __builtin_bswap32 __builtin_bswap64 __builtin_constant_p __builtin_offsetof __builtin_va_list";

/// By name. With no value, the other compiler lacks it.
#[derive(Clone, Default)]
pub struct Identity(pub BTreeMap<String, Option<String>>);

/// Of the same length, so that no column moves. `name` starts with two underscores.
fn renamed(name: &str) -> String {
    name.replacen("__", "_9", 1)
}

impl Identity {
    /// A current GCC's, for an architecture.
    pub fn of_gcc(arch: &str) -> Self {
        let mut defined = vec![("__GNUC__", "14"), ("__GNUC_MINOR__", "2"), ("__GNUC_PATCHLEVEL__", "0")];
        match arch {
            "x86" => defined.push(("__SIZEOF_FLOAT80__", "12")),
            "x86_64" => defined.push(("__SIZEOF_FLOAT80__", "16")),
            _ => {}
        }
        let defined = defined.into_iter().map(|(name, value)| (name, Some(value.into())));
        let opposite = |query| (query, Some(format!("(_9both_##it ? {query}(it) : !{query}(it))")));
        let all = defined
            .chain(QUERIES.map(opposite))
            .chain(UNLIKE_GCC.split_whitespace().map(|name| (name, None)));
        Self(all.map(|(name, value)| (name.into(), value)).collect())
    }

    /// `None` if the text asks for none of the macros.
    pub fn rewrite(&self, text: &str) -> Option<String> {
        let is_in_word = |sign: char| sign.is_ascii_alphanumeric() || sign == '_';
        let mut rewritten = None::<String>;
        for (at, _) in text.match_indices("__").filter(|(at, _)| !text[..*at].ends_with(is_in_word)) {
            let word = text[at..].split(|sign| !is_in_word(sign)).next().unwrap_or_default();
            if self.0.contains_key(word) || (word == "__GNUC_PREREQ" && self.has_version()) {
                rewritten
                    .get_or_insert_with(|| text.into())
                    .replace_range(at..at + word.len(), &renamed(word));
            }
        }
        rewritten
    }

    fn has_version(&self) -> bool {
        self.0.get("__GNUC__").is_some_and(Option::is_some)
    }

    /// clang's flags that define the new names.
    pub fn flags(&self) -> Vec<String> {
        let define = |(name, value): (&String, &Option<String>)| {
            let parameter = if QUERIES.contains(&&**name) { "(it)" } else { "" };
            Some(format!("-D{}{parameter}={}", renamed(name), value.as_ref()?))
        };
        let in_both = IN_BOTH
            .split_whitespace()
            .flat_map(|name| [format!("-D_9both_{name}"), format!("-D_9both___{name}__")]);
        let defined = self.0.iter().filter_map(define).chain(in_both);
        // glibc's test of the version, which other headers use too.
        let test =
            "-D_9GNUC_PREREQ(major,minor)=((_9GNUC__ << 16) + _9GNUC_MINOR__ >= ((major) << 16) + (minor))";
        defined.chain(self.has_version().then(|| test.into())).collect()
    }
}
