//! The calls that can be judged: those for which a test has compared rustc's machine code with clang's.

use layout_model::{Abi, Layout, LayoutKind, Signature};

use crate::Cause;
use crate::class::{Class, is_void, scalar_class};
use crate::difference::{Difference, Found};

/// The refusal of a function, unless its architecture, its flags and its convention are listed.
pub(super) fn unmeasured(abi: Abi, function: &Signature) -> Found {
    let convention = function.convention.as_str();
    let parts = || function.parameters.iter().chain([&function.result]).map(|part| &**part);
    let is_nothing = |part: &Layout| is_void(part) || matches!(part.kind, LayoutKind::Never);
    let is_scalar = |part: &Layout| {
        is_nothing(part)
            || scalar_class(part).is_some_and(|class| class != Class::Vector && part.size.bytes() <= 8)
    };
    let fits_register = |part: &Layout| {
        scalar_class(part).is_some_and(|class| !class.is_float()) && part.size.bytes() <= abi.word
    };
    let is_listed = match (convention, abi.arch) {
        // rustc expects a narrow result to be extended, and clang does not extend it.
        ("C", "bpf") => is_nothing(&function.result) || function.result.size.bytes() >= 4,
        ("C", _) | ("stdcall", "x86") => true,
        ("win64", "x86_64") | ("aapcs", "arm") => parts().all(is_scalar),
        // It extends a narrow integer by its sign, which Windows's own convention does not.
        ("sysv64", "x86_64") => parts().all(|part| is_scalar(part) && !matches!(part.size.bytes(), 1 | 2)),
        // The first arguments take registers, and the two compilers count a wider one differently.
        ("fastcall" | "thiscall", "x86") => {
            parts().all(is_scalar) && function.parameters.iter().take(2).all(|part| fits_register(part))
        }
        _ => false,
    };
    let what = match &function.unmeasured_flag {
        Some(flag) => format!("arguments under `{flag}`"),
        None if !abi.has_measured_scalars => "arguments on this architecture".into(),
        None if !is_listed => format!("such arguments or results with the convention `{convention}`"),
        None => return None,
    };
    Some(Difference::in_c(Cause::Unmeasured, what))
}
