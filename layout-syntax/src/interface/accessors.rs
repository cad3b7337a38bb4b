//! The methods that bindgen writes for bit-fields, such as one that calls `self._bitfield_1.get(3usize, 1u8)`.

use layout_core::Bits;
use layout_model::collections::sort_by_key;
use layout_model::{Accessor, BitField, Item};

use crate::grammar::literals;
use crate::grammar::types::Type;
use crate::modules::tree::{DefId, Meaning};
use crate::standard::Namespace;
use crate::tokens::symbols::{Map, Symbol, word};
use crate::tokens::{Token, TokenKind};
use crate::types::Typer;

/// What the names of the fields that hold bit-fields start with.
const STORAGE: &str = "_bitfield_";

impl Typer<'_, '_> {
    /// Gives each struct among `items` its accessors. The `impl`s must have been indexed.
    pub(super) fn add_accessors(&mut self, items: &mut [Item]) {
        let has_storage = |item: &Item| {
            item.layout()
                .is_some_and(|layout| layout.fields().iter().any(|field| field.name.starts_with(STORAGE)))
        };
        if !items.iter().any(has_storage) {
            return;
        }
        let mut members: Vec<_> = self.modules.impls.members.values().flatten().cloned().collect();
        sort_by_key(&mut members, |(_, id)| id.0);
        let mut by_owner = Map::<_, Vec<_>>::default();
        for (header, id) in members {
            if let (Type::Path(path), Some(accessor)) = (&header.owner, self.accessor(id))
                && let Ok(Meaning::Definition(owner)) =
                    self.modules.resolve_whole(self.modules.tree[id].module, path, Namespace::Type)
            {
                let owner = &self.modules.tree[owner];
                by_owner.entry(self.modules.path_text(owner.module, owner.name)).or_default().push(accessor);
            }
        }
        for item in items.iter_mut().filter(|item| has_storage(item)) {
            item.accessors = by_owner.remove(&item.path).unwrap_or_default();
        }
    }

    /// A method counts if it has one such call. One with several is not about one bit-field.
    fn accessor(&self, id: DefId) -> Option<Accessor> {
        let method = &self.modules.tree[id];
        let mut tokens = method.tokens.cursor().rest();
        let mut calls = Vec::new();
        while let [first, rest @ ..] = tokens {
            if let TokenKind::Word(word::SELF) = first.kind {
                calls.extend(self.call_at(tokens));
            }
            tokens = rest;
        }
        let [(storage, is_setter, bits)] = calls[..] else { return None };
        Some(Accessor {
            method: self.symbols.text(method.name).to_string(),
            is_setter,
            storage: self.symbols.text(storage).to_string(),
            bits,
            place: self.modules.files.place(method.position),
        })
    }

    /// `self.STORAGE.get(BIT, WIDTH)`, `set_const::<BIT, WIDTH>(…)` and their kin.
    fn call_at(&self, tokens: &[Token]) -> Option<(Symbol, bool, BitField)> {
        use TokenKind::{Literal, Punct, Word};
        let (start, rest) = tokens.split_first_chunk::<5>()?;
        let [Word(word::SELF), Punct(b'.', _), Word(storage), Punct(b'.', _), Word(verb)] =
            [0, 1, 2, 3, 4].map(|at| start[at].kind)
        else {
            return None;
        };
        let verb = self.symbols.text(verb);
        let is_setter = verb.starts_with("set");
        (self.symbols.text(storage).starts_with(STORAGE) && (is_setter || verb.starts_with("get")))
            .then_some(())?;
        let arguments = &rest[rest.iter().position(|token| matches!(token.kind, Literal(_) | Word(_)))?..];
        let number = |token: &Token| match token.kind {
            Literal(text) => u32::try_from(literals::integer(&self.symbols.text(text))?.0).ok(),
            _ => None,
        };
        let [offset, _, width] = arguments.first_chunk()?;
        let bits =
            BitField { offset: Bits::new(number(offset)?.into()), width: Bits::new(number(width)?.into()) };
        Some((storage, is_setter, bits))
    }
}
