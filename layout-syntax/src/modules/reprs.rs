//! `#[repr(…)]`.

use layout_core::Align;
use layout_core::scalar::Scalar;
use layout_model::Reprs;

use crate::grammar::literals;
use crate::refusal::{Answer, Refusal};
use crate::tokens::lexer::lex;
use crate::tokens::symbols::Symbols;
use crate::tokens::{Cursor, Delimiter, TokenKind, Tokens, print};

/// rustc's greatest `align(N)` and `packed(N)`.
const MAX_ALIGN: u64 = 1 << 29;

/// What the contents of an item's `repr` attributes come to, given as text with commas between.
pub fn reprs_of_text(hints: &str) -> Result<Reprs, String> {
    Symbols::with_shared(|symbols| {
        let tokens = Tokens::from(lex(hints, 0, symbols).map_err(|error| error.message)?);
        let mut reprs = Reprs::default();
        for hint in tokens.cursor().split_commas().filter(|hint| !hint.is_empty()) {
            read_repr(hint, symbols, &mut reprs).map_err(|refusal| refusal.reason.to_string())?;
        }
        Ok(reprs)
    })
}

pub(super) fn read_repr(mut hint: Cursor<'_>, symbols: &Symbols, reprs: &mut Reprs) -> Answer<()> {
    let position = hint.position();
    let written = hint.rest();
    let refuse =
        |why: &str| Err(Refusal::unknown(position, format!("`repr({})` {why}", print(written, symbols))));
    let name = symbols.text(hint.name()?);
    let number = hint.group(Delimiter::Paren).map(|inside| {
        let [token] = inside.unwrapped().rest() else { return None };
        let TokenKind::Literal(text) = token.kind else { return None };
        let bytes = u64::try_from(literals::integer(&symbols.text(text))?.0).ok()?;
        Align::from_bytes(bytes).filter(|_| bytes <= MAX_ALIGN)
    });
    hint.expect_end("`,`")?;
    let int = Scalar::primitive(&name).filter(|_| name.starts_with(['i', 'u']));
    match (&*name, number) {
        ("packed" | "align", Some(None)) => return refuse("needs a power of two, at most 2^29"),
        ("Rust", None) => {}
        ("C", None) => reprs.c = true,
        ("transparent", None) => reprs.transparent = true,
        ("align", Some(align)) => reprs.align = reprs.align.max(align),
        ("packed", _) => {
            let pack = number.flatten().unwrap_or(Align::ONE);
            if reprs.pack.replace(pack).is_some_and(|earlier| earlier != pack) {
                return refuse("conflicts with an earlier `packed`");
            }
        }
        (_, None) if int.is_some() => {
            if std::mem::replace(&mut reprs.int, int).is_some_and(|earlier| Some(earlier) != int) {
                return refuse("conflicts with an earlier integer `repr`");
            }
        }
        _ => return refuse("is no stable representation"),
    }
    Ok(())
}
