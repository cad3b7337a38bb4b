//! Array lengths that depend on the target.

use layout_core::size_expr::Op;
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{BinOp, Expr, GenericArgument, Type};

use super::{Reader, Written, arguments, known_number, last_segment, spell};

/// The owned form of `layout_check::derived::Length`.
#[derive(Debug)]
pub enum Length {
    /// An expression that is the same on every target.
    Value(TokenStream),
    SizeOf(Operand),
    AlignOf(Operand),
    Binary(Op, Box<Length>, Box<Length>),
    Unknown(String),
}

/// A type in a length.
#[derive(Debug)]
pub struct Operand {
    pub ty: TokenStream,
    pub written: Box<Written>,
}

/// `None` if the length is the same on every target.
pub(super) fn read(len: &Expr, reader: &Reader<'_>) -> Option<Length> {
    if matches!(len, Expr::Lit(_)) || !varies(len.to_token_stream()) {
        return None;
    }
    let tokens = len.to_token_stream();
    let is_only_cfg = reader.names.assume_portable
        && !mentions(tokens.clone(), &|name| name != "cfg" && is_target_word(name));
    (!is_only_cfg).then(|| expression(len, reader).unwrap_or_else(|| Length::Unknown(spell(tokens))))
}

/// Whether these tokens ask anything of the target.
pub(super) fn varies(tokens: TokenStream) -> bool {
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

fn mentions(tokens: TokenStream, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => is_wanted(&ident.to_string()),
        TokenTree::Group(group) => mentions(group.stream(), is_wanted),
        _ => false,
    })
}

fn expression(expr: &Expr, reader: &Reader<'_>) -> Option<Length> {
    let binary = |op, left, right| {
        Some(Length::Binary(op, Box::new(expression(left, reader)?), Box::new(expression(right, reader)?)))
    };
    let operand = |ty: &Type| Operand { ty: ty.to_token_stream(), written: Box::new(reader.ty(ty)) };
    match expr {
        Expr::Paren(inner) => expression(&inner.expr, reader),
        Expr::Group(inner) => expression(&inner.expr, reader),
        Expr::Binary(inner) => binary(operator(&inner.op)?, &inner.left, &inner.right),
        _ if !varies(expr.to_token_stream()) => Some(Length::Value(expr.to_token_stream())),
        Expr::Cast(cast) if last_segment(&cast.ty).is_some_and(|segment| segment.ident == "usize") => {
            expression(&cast.expr, reader)
        }
        Expr::MethodCall(call) if call.args.len() == 1 => {
            let op = match call.method.to_string().as_str() {
                "div_ceil" => Op::DivCeil,
                "next_multiple_of" => Op::NextMultipleOf,
                _ => return None,
            };
            binary(op, &call.receiver, &call.args[0])
        }
        Expr::Call(call) if call.args.is_empty() => {
            let Expr::Path(function) = &*call.func else { return None };
            let segment = function.path.segments.last()?;
            let Some(GenericArgument::Type(ty)) = arguments(segment).next() else { return None };
            match segment.ident.to_string().as_str() {
                "size_of" => Some(Length::SizeOf(operand(ty))),
                "align_of" => Some(Length::AlignOf(operand(ty))),
                _ => None,
            }
        }
        Expr::Path(path) if path.path.segments.last()?.ident == "BITS" => {
            let owner = match &path.qself {
                Some(qself) if qself.position == 0 => operand(&qself.ty),
                Some(_) => return None,
                None => {
                    let mut tokens: Vec<TokenTree> = path.to_token_stream().into_iter().collect();
                    tokens.truncate(tokens.len().checked_sub(3)?);
                    operand(&syn::parse2(tokens.into_iter().collect()).ok()?)
                }
            };
            // Any other type's `BITS` is a constant of its own.
            let is_number = matches!(*owner.written, Written::Scalar(_))
                || known_number(&spell(owner.ty.clone())).is_some();
            is_number.then(|| {
                Length::Binary(
                    Op::Mul,
                    Box::new(Length::SizeOf(owner)),
                    Box::new(Length::Value(8u8.to_token_stream())),
                )
            })
        }
        // `{ … }`, which is a `Block` or `Verbatim` according to syn's features.
        _ => match &expr.to_token_stream().into_iter().collect::<Vec<_>>()[..] {
            [TokenTree::Group(block)] if block.delimiter() == Delimiter::Brace => {
                expression(&syn::parse2(block.stream()).ok()?, reader)
            }
            _ => None,
        },
    }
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

pub(super) const HIDDEN: &str = "__hidden_length!";

/// Without its `full` feature syn cannot parse `[u8; if A { 1 } else { 2 }]`, so this wraps such
/// lengths in a macro call, which it can.
pub fn hide_hard_lengths(tokens: TokenStream) -> TokenStream {
    map_groups(tokens, &|group| {
        let mut inner: Vec<TokenTree> = group.stream().into_iter().collect();
        let semicolon =
            inner.iter().position(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';'));
        let Some(semicolon) = semicolon.filter(|_| group.delimiter() == Delimiter::Bracket) else {
            return hide_hard_lengths(group.stream());
        };
        let len: TokenStream = inner.split_off(semicolon + 1).into_iter().collect();
        let mut array = hide_hard_lengths(inner.into_iter().collect());
        if syn::parse2::<Expr>(len.clone()).is_ok() {
            array.extend(len);
        } else {
            array.extend([
                TokenTree::from(Ident::new(HIDDEN.trim_end_matches('!'), group.span())),
                Punct::new('!', Spacing::Alone).into(),
                Group::new(Delimiter::Parenthesis, len).into(),
            ]);
        }
        array
    })
}

/// Undoes [`hide_hard_lengths`].
pub fn restore_lengths(tokens: TokenStream) -> TokenStream {
    let mut restored = TokenStream::new();
    let mut tokens = map_groups(tokens, &|group| restore_lengths(group.stream())).into_iter();
    while let Some(token) = tokens.next() {
        if !matches!(&token, TokenTree::Ident(name) if name == HIDDEN.trim_end_matches('!')) {
            restored.extend([token]);
        } else if let Some(TokenTree::Group(len)) = tokens.nth(1) {
            restored.extend([TokenTree::from(Group::new(Delimiter::None, len.stream()))]);
        }
    }
    restored
}

fn map_groups(tokens: TokenStream, map: &dyn Fn(&Group) -> TokenStream) -> TokenStream {
    let map_token = |token| match token {
        TokenTree::Group(group) => {
            let mut mapped = Group::new(group.delimiter(), map(&group));
            mapped.set_span(group.span());
            mapped.into()
        }
        other => other,
    };
    tokens.into_iter().map(map_token).collect()
}
