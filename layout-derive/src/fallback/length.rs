//! Array lengths that depend on the target, as `layout_check::derived::Length`.

use layout_core::size_expr::Op;
use layout_syntax::known_number;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{BinOp, Expr, GenericArgument, Type};

use super::Shapes;
use super::shape::with_help;
use super::written_as::WrittenAs;
use crate::emit::{self, lex};
use crate::spelling::{arguments, last_segment, mentions, spell};
use layout_build::resolver::Leaf;

impl Shapes<'_> {
    /// `None` if the length is the same on every target.
    pub(super) fn length(&mut self, len: &Expr) -> Option<TokenStream> {
        if matches!(len, Expr::Lit(_)) {
            return None;
        }
        let tokens = len.to_token_stream();
        let text = spell(len.to_token_stream());
        if let Some(position) =
            self.parameters.iter().position(|own| own == text.trim_matches(['{', '}', ' ']))
        {
            return Some(quote!(&__tl::Length::Parameter(#position, const { #len as u64 })));
        }
        let leaf = self.leaf(quote!([::core::primitive::u8; #len]));
        if let Leaf::Resolved { descriptions, .. } = &leaf {
            let bytes = emit::resolved_by_module(descriptions);
            return Some(quote!(&__tl::Length::SizeOf(__tl::Slot(&#bytes, __tl::WrittenAs::Literal))));
        }
        let asks_target = mentions(tokens.clone(), &|name| name != "cfg" && is_target_word(name));
        if is_literal(tokens.clone()) || (self.options.assume_portable && !asks_target) {
            return None;
        }
        let cause = with_help(
            leaf.cause().unwrap_or(UNSEEN),
            "write a number, or add `assume_portable` if it is the same on every target",
        );
        let expression = varies(tokens).then(|| self.expression(len)).flatten();
        Some(expression.unwrap_or_else(|| quote!(&__tl::Length::Unknown(#text, #cause))))
    }

    /// What a generic argument is, if it is a constant and that is known.
    pub(super) fn constant_argument(&mut self, argument: &GenericArgument) -> Option<WrittenAs> {
        let tokens = argument.to_token_stream();
        let varies = match (self.leaf(quote!([::core::primitive::u8; (#argument) as usize])), argument) {
            (Leaf::Resolved { varies, .. }, _) => varies,
            (_, GenericArgument::Type(_)) => return None,
            _ => !is_literal(tokens.clone()) && (!self.options.assume_portable || varies(tokens.clone())),
        };
        let text = spell(tokens);
        Some(if varies { WrittenAs::Other(quote!(Varying(#text))) } else { WrittenAs::Literal })
    }

    fn expression(&mut self, expr: &Expr) -> Option<TokenStream> {
        let binary = |op: Op, left: TokenStream, right: TokenStream| {
            let op = lex(&format!("{op:?}"));
            Some(quote!(&__tl::Length::Binary(__tl::Op::#op, #left, #right)))
        };
        let value = |value: &dyn ToTokens| quote!(&__tl::Length::Value(const { #value as u64 }));
        match expr {
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::Group(inner) => self.expression(&inner.expr),
            Expr::Binary(inner) => {
                binary(operator(&inner.op)?, self.expression(&inner.left)?, self.expression(&inner.right)?)
            }
            _ if !varies(expr.to_token_stream()) => Some(self.length(expr).unwrap_or_else(|| value(expr))),
            Expr::Cast(cast) if last_segment(&cast.ty).is_some_and(|segment| segment.ident == "usize") => {
                self.expression(&cast.expr)
            }
            Expr::MethodCall(call) if call.args.len() == 1 => {
                let op = match call.method.to_string().as_str() {
                    "div_ceil" => Op::DivCeil,
                    "next_multiple_of" => Op::NextMultipleOf,
                    _ => return None,
                };
                binary(op, self.expression(&call.receiver)?, self.expression(&call.args[0])?)
            }
            Expr::Call(call) if call.args.is_empty() => {
                let Expr::Path(function) = &*call.func else { return None };
                let segment = function.path.segments.last()?;
                let Some(GenericArgument::Type(ty)) = arguments(segment).next() else { return None };
                match segment.ident.to_string().as_str() {
                    "size_of" => Some(self.measure("SizeOf", ty)),
                    "align_of" => Some(self.measure("AlignOf", ty)),
                    _ => None,
                }
            }
            Expr::Path(path) if path.path.segments.last()?.ident == "BITS" => {
                let mut tokens: Vec<TokenTree> = path.to_token_stream().into_iter().collect();
                tokens.truncate(tokens.len().checked_sub(3)?);
                let owner = match &path.qself {
                    Some(qself) => (qself.position == 0).then(|| qself.ty.to_token_stream())?,
                    None => tokens.into_iter().collect(),
                };
                let owner: Type = syn::parse2(owner).ok()?;
                // Any other type's `BITS` is a constant of its own.
                let declared_as = self.alias_for(&owner).map_or(&owner, |(_, declared_as)| declared_as);
                known_number(&last_segment(declared_as)?.ident.to_string())?;
                binary(Op::Mul, self.measure("SizeOf", &owner), value(&8u8))
            }
            // `{ … }`, which is a `Block` or `Verbatim` according to syn's features.
            _ => match &expr.to_token_stream().into_iter().collect::<Vec<_>>()[..] {
                [TokenTree::Group(block)] if block.delimiter() == Delimiter::Brace => {
                    self.expression(&syn::parse2(block.stream()).ok()?)
                }
                _ => None,
            },
        }
    }

    fn measure(&mut self, variant: &str, ty: &Type) -> TokenStream {
        let variant = lex(variant);
        let slot = self.slot(ty);
        quote!(&__tl::Length::#variant(#slot))
    }
}

const UNSEEN: &str = "the derive cannot read the source here, as it cannot in a doctest";

/// Whether these tokens have only literals and operators.
pub(super) fn is_literal(tokens: TokenStream) -> bool {
    !mentions(tokens, &|name| !matches!(name, "true" | "false"))
}

/// Whether these tokens ask anything of the target.
fn varies(tokens: TokenStream) -> bool {
    let has_limit = || mentions(tokens.clone(), &|name| matches!(name, "MAX" | "MIN"));
    let has_varying_number =
        || mentions(tokens.clone(), &|name| matches!(name, "usize" | "isize") || name.starts_with("c_"));
    mentions(tokens.clone(), &is_target_word)
        || (has_limit() && has_varying_number() && spell(tokens).contains("::M"))
}

fn is_target_word(name: &str) -> bool {
    matches!(
        name,
        "size_of" | "align_of" | "size_of_val" | "align_of_val" | "offset_of" | "BITS" | "cfg" | "cfg_select"
    )
}

fn operator(op: &BinOp) -> Option<Op> {
    Some(match op {
        BinOp::Add(_) => Op::Add,
        BinOp::Sub(_) => Op::Sub,
        BinOp::Mul(_) => Op::Mul,
        BinOp::Div(_) => Op::Div,
        BinOp::Rem(_) => Op::Rem,
        BinOp::Shl(_) => Op::TruncatingShl,
        BinOp::Shr(_) => Op::Shr,
        BinOp::BitAnd(_) => Op::And,
        BinOp::BitOr(_) => Op::Or,
        BinOp::BitXor(_) => Op::Xor,
        _ => return None,
    })
}
