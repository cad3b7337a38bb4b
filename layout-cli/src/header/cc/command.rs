//! The compiler's command, found and split as the `cc` crate does it. No shell sees it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use layout_core::Target;

/// These take a value, joined to them or as the next word.
const PREPROCESSOR: [&str; 8] =
    ["-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include", "--sysroot"];

/// Beyond those that are known for clang, these leave calls as they are. The float ABI is confirmed by its macros.
const HARMLESS: &str = "--specs -specs -B --target -target -m32 -m64 -march= -mcpu= -mmcu= -mfpu= -mfloat-abi= -mabi=ilp32 \
    -mabi=lp64 -mcmodel= -marm -mlittle-endian -mbig-endian -flto -fno-lto -fsingle-precision-constant \
    -fmax-errors= -fmessage-length= -fstack-usage -fno-unwind-tables -fno-asynchronous-unwind-tables -mthumb-interwork \
    -MD -MMD -MP";

/// A variable's spellings, the narrowest first.
fn values(name: &str, target: &Target) -> Vec<String> {
    let kind = if crate::targets::host().is_ok_and(|host| host == target) { "HOST" } else { "TARGET" };
    let triple = target.triple();
    let names = [
        format!("{name}_{triple}"),
        format!("{name}_{}", triple.replace(['-', '.'], "_")),
        format!("{kind}_{name}"),
        name.into(),
    ];
    names
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .filter(|value| !value.trim().is_empty())
        .collect()
}

/// The program and its flags. With no command `given`, they come from the environment.
pub fn words(given: Option<&str>, target: &Target) -> Result<Vec<String>> {
    let is_host = crate::targets::host().is_ok_and(|host| host == target);
    let command = given
        .map(String::from)
        .or_else(|| values("CC", target).into_iter().next())
        .or(is_host.then(|| "cc".into()));
    let command = command.with_context(|| {
        format!(
            "`--cc` has no compiler for {target}; name one, or set CC_{}",
            target.triple().replace(['-', '.'], "_")
        )
    })?;
    let split = |text: &str| -> Vec<_> { text.split_whitespace().map(String::from).collect() };
    // A path may have spaces in it.
    let mut words =
        if Path::new(command.trim()).is_file() { vec![command.trim().into()] } else { split(&command) };
    ensure!(!words.is_empty(), "the command of `--cc` is empty");
    let is_escaped = std::env::var("CC_SHELL_ESCAPED_FLAGS")
        .is_ok_and(|value| !["", "0", "false", "no"].contains(&&*value));
    for flags in values("CFLAGS", target).iter().rev().filter(|_| given.is_none()) {
        words.extend(if is_escaped {
            shlex::split(flags).context("CFLAGS has a quote that is not closed")?
        } else {
            split(flags)
        });
    }
    Ok(words)
}

/// Those of the flags that choose files, macros and a dialect, which both compilers must have.
pub fn for_the_preprocessor(flags: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut flags = flags.iter().cloned();
    while let Some(flag) = flags.next() {
        let takes_next = PREPROCESSOR.contains(&&*flag);
        if PREPROCESSOR.iter().any(|start| flag.starts_with(start))
            || flag.starts_with("-std=")
            || flag == "-fms-extensions"
        {
            kept.push(flag);
            kept.extend(takes_next.then(|| flags.next()).flatten());
        }
    }
    kept
}

/// The first flag that may change how arguments are passed.
pub fn unmeasured(words: &[String]) -> Option<String> {
    // A wrapper such as ccache comes before the compiler, and `-target` has a value.
    let flags = words.iter().skip_while(|word| !word.starts_with('-'));
    let is_harmless = |flag: &&String| {
        HARMLESS.split(' ').any(|start| flag.starts_with(start)) && !flag.ends_with("ilp32e")
    };
    let mut is_value = false;
    let is_kept =
        |flag: &&String| !std::mem::replace(&mut is_value, *flag == "-target") && !is_harmless(flag);
    crate::header::call_flags::unmeasured(&flags.filter(is_kept).cloned().collect::<Vec<_>>())
}
