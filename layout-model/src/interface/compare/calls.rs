//! Signatures: of functions, and of callbacks.

use std::ops::Range;

use layout_check::compare::Kind;

use super::{Comparer, Finding, Found, bytes, gravest, quirks};
use crate::interface::{Form, FormId, FormKind, Grouping, Signature};

impl<'a> Comparer<'a, '_> {
    /// `names` are those of Rust's parameters. With `is_export`, it is C that calls.
    pub(super) fn signatures(
        &mut self,
        ours: FormId,
        theirs: FormId,
        names: &[(String, Range<usize>)],
        is_export: bool,
    ) -> Vec<Finding<'a>> {
        let rust = self.rust;
        let c = self.c;
        let (FormKind::Function(a), FormKind::Function(b)) = (&rust[ours].kind, &c[theirs].kind) else {
            return self.without_layout(ours, theirs).into_iter().collect();
        };
        let mut found = Vec::from_iter(outline(a, b));
        let is_lined_up = a.parameters.len() == b.parameters.len();
        for (index, (&ours, &theirs)) in
            a.parameters.iter().zip(&b.parameters).enumerate().filter(|_| is_lined_up)
        {
            let mut own = Vec::from_iter(self.passed(ours, theirs, false));
            own.extend(constness(&rust[ours], &c[theirs], is_export));
            if !is_export {
                own.extend(quirks::on_the_stack(self.abi, rust, a, index));
            }
            if let Some(finding) = gravest(own) {
                let name = names.get(index).filter(|(name, _)| !name.is_empty() && name != "_");
                let name = name.map(|(name, _)| format!(" (`{name}`)")).unwrap_or_default();
                let finding = finding.within(&format!("parameter {}{name}", index + 1));
                found.push(Finding { slot: Some(Some(index)), ..finding });
            }
        }
        found.extend(self.results(a, b).map(|finding| Finding { slot: Some(None), ..finding }));
        found
    }

    fn results(&mut self, a: &Signature, b: &Signature) -> Found<'a> {
        let ours = &self.rust[a.result];
        let theirs = &self.c[b.result];
        if a.never_returns && !b.never_returns {
            let finding =
                Finding::warning("noreturn", "never returns in Rust, but C does not say `noreturn`");
            // A hidden result pointer would move the arguments.
            return Some(if theirs.is_record() { returns(ours, theirs) } else { finding });
        }
        let is_nothing =
            |form: &Form| matches!(form.kind, FormKind::Void | FormKind::Never) && form.size == 0;
        match (is_nothing(ours), is_nothing(theirs)) {
            (true, true) => None,
            (true, false) if a.never_returns && !theirs.is_record() => None,
            (false, true) if ours.doubt().is_none() => Some(returns(ours, theirs)),
            (true, false) => Some(returns(ours, theirs)),
            _ => Some(self.passed(a.result, b.result, true)?.within("the result")),
        }
    }

    /// A value that crosses a call.
    pub(super) fn passed(&mut self, ours: FormId, theirs: FormId, is_result: bool) -> Found<'a> {
        let a = &self.rust[ours];
        let b = &self.c[theirs];
        if let Some(finding) = self.without_layout(ours, theirs) {
            return Some(finding);
        }
        if let (FormKind::Record { grouping: Grouping::TransparentUnion, parts }, false) =
            (&b.kind, is_result)
        {
            let each: Vec<_> = parts.iter().map(|part| self.passed(ours, part.form, false)).collect();
            return match a.is_record() {
                true => {
                    self.layout(ours, theirs).or_else(|| self.wrapping(&self.c[parts.first()?.form], false))
                }
                false => each
                    .into_iter()
                    .max_by_key(|found| found.as_ref().map_or(u8::MAX, |it| it.severity as u8))?,
            };
        }
        if b.scalar() == Some(Kind::Opaque) || (b.scalar() == Some(Kind::Vector) && b.size != 16) {
            return Some(Finding::unresolved(
                "how rustc and clang pass such a number or vector was not measured",
            ));
        }
        if a.is_record() || b.is_record() {
            return self.by_value(ours, theirs, is_result);
        }
        match scalars(a, b) {
            Some(finding) if finding.cause == "sign" && self.abi.extends_by_sign(a.size) => {
                let predicate = format!("{}, and this target extends it by its sign", finding.predicate);
                Some(Finding::mismatch("sign", predicate))
            }
            None if a.scalar() == Some(Kind::Bool) && b.scalar() != Some(Kind::Bool) => {
                Some(unlike(a, b).lenient())
            }
            None if a.is_float() && self.abi.has_unknown_floats(is_result) => {
                Some(Finding::unresolved(quirks::UNKNOWN_FLOATS))
            }
            None => self.pointers(ours, theirs),
            found => found,
        }
    }

    /// Why one of two types that are held by value has no layout to compare.
    pub(super) fn without_layout(&self, ours: FormId, theirs: FormId) -> Found<'a> {
        match (&self.rust[ours].kind, &self.c[theirs].kind) {
            (FormKind::Opaque(cause), _) if self.rust[ours].doubt().is_none() => Some(Finding::mismatch(
                "undefined",
                format!("cannot be relied on to match C: {}", cause.reason),
            )),
            (FormKind::Opaque(cause), _) => Some(Finding::unresolved(&cause.reason)),
            (_, FormKind::Opaque(cause)) => Some(Finding::unresolved(format!("in C, {}", cause.reason))),
            _ => None,
        }
    }
}

impl Finding<'_> {
    fn lenient(self) -> Self {
        Self { severity: super::Severity::Warning, ..self }
    }
}

/// All but the types.
fn outline<'a>(a: &Signature, b: &Signature) -> Found<'a> {
    let ours = a.parameters.len();
    let theirs = b.parameters.len();
    Some(if a.convention == "Rust" {
        Finding::mismatch("convention", "has Rust's own calling convention, which C cannot use")
            .helped("write `extern \"C\"`")
    } else if a.convention != b.convention {
        let ours = &a.convention;
        let theirs = &b.convention;
        Finding::mismatch("convention", format!("has the convention `{ours}` in Rust but `{theirs}` in C"))
    } else if !b.has_prototype && (ours > 0 || a.is_variadic) {
        Finding::unresolved("C declares it with `()`, which says nothing of its parameters")
    } else if a.is_variadic != b.is_variadic {
        let (is, is_not) = if a.is_variadic { ("Rust", "C") } else { ("C", "Rust") };
        Finding::mismatch("variadic", format!("is variadic in {is} but not in {is_not}"))
    } else if ours != theirs {
        let plural = if ours == 1 { "" } else { "s" };
        Finding::mismatch("parameters", format!("takes {ours} parameter{plural} in Rust but {theirs} in C"))
    } else {
        return None;
    })
}

fn returns<'a>(ours: &Form, theirs: &Form) -> Finding<'a> {
    Finding::mismatch("result", format!("returns {} in Rust but {} in C", ours.describe(), theirs.describe()))
}

/// Whether the function that is called may write through a pointer that its caller takes for read-only.
fn constness<'a>(ours: &Form, theirs: &Form, is_export: bool) -> Found<'a> {
    let (FormKind::Pointer { is_const: in_rust, .. }, FormKind::Pointer { is_const: in_c, .. }) =
        (&ours.kind, &theirs.kind)
    else {
        return None;
    };
    let predicate = match (in_rust, in_c, is_export) {
        (true, false, false) => "is read-only in Rust, but C may write through it",
        (false, true, true) => "is `const` in C, but Rust may write through it",
        _ => return None,
    };
    Some(Finding::warning("const", predicate))
}

pub(super) fn unlike<'a>(ours: &Form, theirs: &Form) -> Finding<'a> {
    Finding::mismatch("kind", format!("is {} in Rust but {} in C", ours.describe(), theirs.describe()))
}

/// Two types by their size, kind and sign alone.
pub(super) fn scalars<'a>(a: &Form, b: &Form) -> Found<'a> {
    let is_same_kind =
        (a.is_integer() && b.is_integer()) || (a.scalar().is_some() && a.scalar() == b.scalar());
    if a.size != b.size && (is_same_kind || (a.is_float() && b.is_float())) {
        let predicate = format!("is {} in Rust but {} in C", bytes(a.size), bytes(b.size));
        return Some(Finding::mismatch("size", predicate));
    }
    if !is_same_kind {
        return Some(unlike(a, b));
    }
    let word = |is_signed| if is_signed { "signed" } else { "unsigned" };
    let (ours, theirs) = sign(a).zip(sign(b)).filter(|(ours, theirs)| ours != theirs)?;
    Some(Finding::warning("sign", format!("is {} in Rust but {} in C", word(ours), word(theirs))))
}

/// Whether an integer is signed, if any of its values shows it.
fn sign(form: &Form) -> Option<bool> {
    match &form.kind {
        FormKind::Scalar(Kind::Signed) => Some(true),
        FormKind::Scalar(Kind::Unsigned) => Some(false),
        FormKind::Enum { is_signed, variants } => {
            let top = 8 * form.size.clamp(1, 16) - 1;
            variants.iter().any(|variant| variant.value >> top != 0).then_some(*is_signed)
        }
        _ => None,
    }
}
