//! The flags of clang's that are known to leave calls as they are. Under any other, calls are refused.

/// These take the next word as their value.
const WITH_VALUE: &str =
    "-D -F -I -U -idirafter -iframework -imacros -include -iquote -isysroot -isystem -x --sysroot";

/// These, and all that start with one, choose files, macros, a dialect, diagnostics or how code is made.
const STARTS: &str = "-D -F -I -O -U -W -g -idirafter -iframework -imacros -include -iquote -isysroot -isystem -std= \
    -stdlib= -x --std= --sysroot -fdiagnostics- -ferror-limit -fmacro- -fms-compatibility -fno-builtin \
    -fno-stack-protector -fstack-protector -fvisibility -mios -mmacos -mtune= -mtvos -mwatchos -nobuiltininc -nostd \
    -pedantic -resource-dir -fpack-struct -fbracket-depth";

/// Some of these change types, which are then compared as they are.
const WHOLE: &str = "-ansi -pipe -pthread -v -w -fPIC -fPIE -fblocks -fcommon -fdata-sections -fdeclspec -fexceptions \
    -ffreestanding -ffunction-sections -fgnu89-inline -fms-extensions -fno-common -fno-exceptions -fno-ms-extensions \
    -fno-omit-frame-pointer -fno-rtti -fno-short-enums -fno-strict-aliasing -fpic -fpie -fshort-enums -fshort-wchar \
    -fsigned-char -funsigned-char -fwrapv -malign-double -mms-bitfields -mno-ms-bitfields -mthumb";

/// The first of the user's flags that is not listed.
pub fn unmeasured(arguments: &[String]) -> Option<String> {
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if WITH_VALUE.split(' ').any(|flag| flag == word) {
            words.next();
        } else if !WHOLE.split(' ').any(|flag| flag == word)
            && !STARTS.split(' ').any(|start| word.starts_with(start))
        {
            return Some(word.clone());
        }
    }
    None
}
