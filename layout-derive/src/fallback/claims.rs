//! Claims as `layout_check::derived` takes them in a constant.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::Shapes;
use crate::emit::lex;
use layout_build::claims::{ClaimKind, Claims};

/// `has_fields` says that an entry of `offsets(…)` is reported at its field.
pub fn list(claims: &Claims, has_fields: bool, shapes: &mut Shapes<'_>) -> TokenStream {
    let mut list = TokenStream::new();
    for claim in &claims.list {
        let (variant, arguments) = match &claim.kind {
            ClaimKind::Abi => ("Abi", quote!()),
            ClaimKind::Same => ("Same", quote!()),
            ClaimKind::Exact => ("Exact", quote!()),
            ClaimKind::NoPadding => ("NoPadding", quote!()),
            ClaimKind::Expect(expect) => {
                let offsets = expect.offsets.iter().map(|(field, offset, entry)| {
                    let entry = if has_fields { layout_check::derived::Offset::AT_FIELD } else { *entry };
                    quote!(__tl::Offset(#field, #offset, #entry))
                });
                let size = optional(expect.size);
                let align = optional(expect.align);
                ("Expect", quote!(#size, #align, &[#(#offsets),*]))
            }
            ClaimKind::SameAs(index) => {
                let slot = shapes.slot(&shapes.options.same_as[*index]);
                let (_, name) = &shapes.question.keys.same_as[*index];
                ("SameAs", quote!(#slot, #name))
            }
            ClaimKind::Pins => {
                list.extend(quote!(__tl::Claim::UncheckedPins,));
                continue;
            }
        };
        let targets = claim.targets.as_ref().map_or(vec![quote!(Build)], |named| {
            let set = Literal::byte_string(&named.triples.to_bytes());
            let table = (!named.triples.is_empty()).then(|| quote!(Table(#set)));
            table
                .into_iter()
                .chain(named.datalayouts.iter().map(|text| quote!(Datalayout(#text, &[]))))
                .collect()
        });
        let variant = lex(variant);
        list.extend(quote!(#(__tl::Claim::#variant(__tl::Targets::#targets, #arguments),)*));
    }
    quote!(&[#list])
}

pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__tl::None), |value| quote!(__tl::Some(#value)))
}
