//! Claims as `layout_check::derived` takes them in a constant.

use layout_check::compare::{Member, Node, Pinning};
use layout_compare::pins::Pinned;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::Shapes;
use crate::claims::{ClaimKind, Claims};
use crate::emit::lex;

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
            ClaimKind::Pinned(pinned, pinning, file) => ("Pinned", pin(pinned, *pinning, file)),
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

fn pin(pinned: &Pinned<'_>, Pinning { is_strict, is_asked_for }: Pinning, file: &str) -> TokenStream {
    let nodes = pinned.nodes.iter().map(node);
    let members = pinned.members.iter().map(member);
    let root = pinned.root;
    quote!(&__tl::Pin {
        c: __tl::Graph { nodes: &[#(#nodes),*], members: &[#(#members),*] },
        root: #root,
        pinning: __tl::Pinning { is_strict: #is_strict, is_asked_for: #is_asked_for },
        file: #file,
    })
}

fn node(Node { name, size, align, kind }: &Node<'_>) -> TokenStream {
    // It holds only numbers, so it prints as its own expression.
    let kind = lex(&format!("{kind:?}"));
    quote!(__tl::Node { name: #name, size: #size, align: #align, kind: __tl::Kind::#kind })
}

fn member(Member { name, offset, size, node, bit_field, skipped }: &Member<'_>) -> TokenStream {
    quote!(__tl::Member { name: #name, offset: #offset, size: #size, node: #node, bit_field: #bit_field, skipped: #skipped })
}
