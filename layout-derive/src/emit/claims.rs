//! The list of claims that a type's options make.

use std::collections::HashMap;
use std::rc::Rc;

use layout_syntax::written::spell;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};

use super::hint::{hint, optional};
use super::pins::{Pins, pin};
use super::shape::Shapes;
use crate::errors::Errors;
use crate::options::{Expect, Options, TargetSet, suggest};

/// How `offsets(…)` finds its fields.
pub enum FieldNames<'a> {
    /// The macro sees the definition, with this name and these fields.
    Known(&'a str, &'a [String]),
    /// It does not, so each name becomes a site of its own, whose span is added here.
    Unknown(&'a mut Vec<Span>),
}

/// The type that claims are about.
pub struct Subject<'a> {
    /// By which `pins` finds its entry.
    pub name: &'a str,
    /// A module's `pins` is only about the types that the file has.
    pub must_be_pinned: bool,
}

/// One claim, but for its targets.
pub struct Claim {
    /// `None` for the target being built.
    pub targets: Option<Rc<TargetSet>>,
    /// A variant of `layout_check::derived::Claim`.
    variant: &'static str,
    arguments: TokenStream,
}

#[cfg(feature = "module")]
impl Claim {
    pub fn is_pin(&self) -> bool {
        self.variant == "Pinned"
    }

    /// Whether it compares with the type as this build has it.
    pub fn needs_this_build(&self) -> bool {
        matches!(self.variant, "Same" | "Exact")
    }
}

impl Claim {
    /// As list elements, about `targets` instead of its own.
    pub fn about(&self, targets: Option<&TargetSet>) -> TokenStream {
        let (variant, arguments) = (Ident::new(self.variant, Span::call_site()), &self.arguments);
        let Some(targets) = targets else {
            return quote!(__tl::Claim::#variant(__tl::Targets::Build #arguments),);
        };
        let (rules, classes) =
            (Literal::u64_unsuffixed(targets.rules), Literal::byte_string(&targets.classes));
        let table = (!targets.triples.is_empty()).then(|| quote!(Table(#rules, #classes)));
        let each = table.into_iter().chain(targets.datalayouts.iter().map(|text| quote!(Datalayout(#text))));
        quote!(#(__tl::Claim::#variant(__tl::Targets::#each #arguments),)*)
    }
}

/// As the argument of `record` or `asserted`.
pub fn list(claims: &[Claim]) -> TokenStream {
    if claims.is_empty() {
        return quote!(__tl::NO_CLAIMS);
    }
    let each = claims.iter().map(|claim| claim.about(claim.targets.as_deref()));
    quote!(&[#(#each)*])
}

pub fn claims(
    options: &Options,
    subject: &Subject<'_>,
    mut fields: FieldNames<'_>,
    shapes: &mut Shapes<'_>,
    errors: &mut Errors,
) -> Vec<Claim> {
    TargetSet::check_excepts(&options.excepts, errors);
    let mut named = |strings: &[syn::LitStr]| {
        (!strings.is_empty()).then(|| TargetSet::named(strings, &options.excepts, errors))
    };
    let mut claims = Vec::new();
    if let targets @ Some(_) = named(&options.targets) {
        let variant = if options.exact.is_some() { "Exact" } else { "Same" };
        claims.push(Claim { targets, variant, arguments: TokenStream::new() });
    }
    let expect_targets: Vec<_> = options.expects.iter().map(|expect| named(&expect.targets)).collect();
    for (expect, targets) in options.expects.iter().zip(expect_targets) {
        let bytes = |bytes: Option<u64>| optional(bytes.map(Literal::u64_unsuffixed));
        let (size, align, offsets) =
            (bytes(expect.size), bytes(expect.align), offsets(expect, &mut fields, errors));
        claims.push(Claim {
            targets,
            variant: "Expect",
            arguments: quote!(, #size, #align, &[#(#offsets),*]),
        });
    }

    for path in &options.pins {
        let Some(pins) = Pins::open(path, errors) else { continue };
        shapes.items.extend(pins.tracker());
        let c_name = options.c_name.as_ref().map(syn::LitStr::value);
        let name = c_name.as_deref().unwrap_or(subject.name);
        let found = match subject.must_be_pinned {
            true => pins.file.find(name),
            false if pins.file.mentions(name) => pins.file.find_where_pinned(name).map(|(found, _)| found),
            false => continue,
        };
        for pinned in found
            .map_err(|error| errors.refuse(options.c_name.as_ref().unwrap_or(path), error))
            .unwrap_or_default()
        {
            let pin = pin(&pinned, path, options.strict, subject.must_be_pinned);
            let targets = Some(Rc::new(TargetSet::of(pinned.targets, Vec::new())));
            claims.push(Claim { targets, variant: "Pinned", arguments: quote!(, #pin) });
        }
    }

    // These hold in this build and on every target that another key names.
    let mut everywhere = Vec::new();
    if options.no_padding {
        everywhere.push(("NoPadding", TokenStream::new()));
    }
    for other in &options.same_as {
        let (shape, name) = (shapes.of(other), spell(other.to_token_stream()));
        let hint = hint(&shapes.names.read(other), shapes);
        everywhere.push(("SameAs", quote!(, #shape, &#hint, #name)));
    }
    let named: Vec<_> = claims.iter().filter_map(|claim| claim.targets.clone()).collect();
    for (variant, arguments) in everywhere {
        for targets in [None].into_iter().chain(named.iter().cloned().map(Some)) {
            claims.push(Claim { targets, variant, arguments: arguments.clone() });
        }
    }
    claims
}

fn offsets(expect: &Expect, fields: &mut FieldNames<'_>, errors: &mut Errors) -> Vec<TokenStream> {
    match fields {
        FieldNames::Unknown(sites) => {
            let by_name = expect.offsets.iter().map(|entry| {
                let (field, offset, site) = (&entry.field, entry.offset, sites.len() as u32);
                sites.push(entry.span);
                quote!(__tl::Offset::Name(#field, #offset, #site))
            });
            by_name.collect()
        }
        FieldNames::Known(ty, names) => {
            let positions: HashMap<&String, usize> = names.iter().zip(0..).collect();
            let mut found = Vec::new();
            for entry in &expect.offsets {
                match positions.get(&entry.field) {
                    Some(&position) => found.push((position, entry.offset)),
                    None if names.is_empty() => {
                        errors.mistake(entry.span, format!("`{ty}` has no fields with offsets"))
                    }
                    None => {
                        let help = suggest(&entry.field, names.iter().map(String::as_str), "its fields are");
                        errors.mistake(entry.span, format!("`{ty}` has no field `{}`\n{help}", entry.field));
                    }
                }
            }
            found.sort_unstable();
            found
                .iter()
                .map(|(position, offset)| quote!(__tl::Offset::Position(#position, #offset)))
                .collect()
        }
    }
}
