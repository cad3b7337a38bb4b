//! Layouts from text, and what the comparison says of them.
//!
//! `{a:u8 b:[2]f32}` is a struct and `<a:u8 b:ptr>` a union, each laid out naturally. `a@4:u8` sets an
//! offset, `:<…>` is anonymous, `a@1:bits2` is a bit-field that touches 2 bytes and `whole2` one that
//! fills them, `!16{…}` sets an alignment, and a name that starts with `?` is skipped.

use std::sync::Arc;

use layout_core::{Align, Bits, Size};
use layout_model::{
    BitField, Field, FloatType, Grouping, ItemKind, Layout, LayoutKind, Pointer, ScalarClass,
};

use crate::records::{Fault, LayoutComparer};
use crate::{Finding, Site, Subject};

pub fn layout(name: &str, size: u64, align: u64, kind: LayoutKind) -> Arc<Layout> {
    let size = Size::from_bytes(size);
    let align = Align::from_bytes(align).unwrap();
    Arc::new(Layout::new(name, size, align, kind))
}

pub fn field(name: &str, offset: u64, layout: Arc<Layout>) -> Field {
    let bits = matches!(&*layout.name, "bits" | "whole").then_some(BitField {
        offset: Bits::new(offset * 8),
        width: Bits::new((layout.size.bytes() * 8).saturating_sub((layout.name == "bits").into())),
    });
    let field = Field::new(name.trim_start_matches('?'), Size::from_bytes(offset), layout);
    Field { bits, is_excused: name.starts_with('?'), ..field }
}

pub fn parse(mut text: &str) -> Arc<Layout> {
    let layout = ty(&mut text, "T");
    assert_eq!(text, "");
    layout
}

fn take<'a>(text: &mut &'a str, accepts: fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.find(|c| !accepts(c)).unwrap_or(text.len()));
    taken
}

fn eat(text: &mut &str, token: char) -> bool {
    text.trim_start().strip_prefix(token).map(|rest| *text = rest).is_some()
}

fn number(text: &mut &str) -> u64 {
    take(text, |c| c.is_ascii_digit()).parse().unwrap_or(0)
}

fn ty(text: &mut &str, name: &str) -> Arc<Layout> {
    let forced = eat(text, '!').then(|| number(text));
    if eat(text, '[') {
        let len = number(text);
        assert!(eat(text, ']'));
        let element = ty(text, name);
        let size = element.size.bytes() * len;
        let align = element.align.bytes();
        return layout(name, size, align, LayoutKind::Array { element, len });
    }
    for (open, close, kind) in [('{', '}', Grouping::Struct), ('<', '>', Grouping::Union)] {
        if eat(text, open) {
            return record(text, close, kind, name, forced);
        }
    }
    let word = take(text, |c| c.is_ascii_alphabetic());
    let width = number(text);
    let scalar = |size, kind| (size, LayoutKind::Scalar(kind));
    let (size, kind) = match word {
        "u" => scalar(width / 8, ScalarClass::Unsigned),
        "i" => scalar(width / 8, ScalarClass::Signed),
        "f" if matches!(width, 32 | 64) => scalar(width / 8, ScalarClass::Float(FloatType::Plain)),
        "f" => scalar(width / 8, ScalarClass::Float(FloatType::Other)),
        "v" => scalar(width / 8, ScalarClass::Vector),
        "ptr" => (8, LayoutKind::Pointer(Pointer::TO_UNKNOWN)),
        "bool" => scalar(1, ScalarClass::Bool),
        "char" => scalar(4, ScalarClass::Char),
        "longdouble" => {
            return layout(
                "long double",
                8,
                8,
                LayoutKind::Scalar(ScalarClass::Float(FloatType::LongDouble)),
            );
        }
        "bits" | "whole" => return layout(word, width, 1, LayoutKind::Scalar(ScalarClass::Unsigned)),
        "opaque" => scalar(width / 8, ScalarClass::Opaque),
        "marker" => (0, LayoutKind::Marker),
        "enum" => {
            let kind = LayoutKind::Enum { is_signed: true, variants: vec![] };
            match forced {
                None => (width / 8, kind),
                Some(size) => {
                    let fields = vec![field("tag", 0, layout(name, width / 8, width / 8, kind))];
                    (size, LayoutKind::Record { grouping: Grouping::Struct, fields, is_enum: true })
                }
            }
        }
        _ => panic!("no type `{word}` before `{text}`"),
    };
    layout(name, size, forced.unwrap_or(1 << size.max(1).trailing_zeros()), kind)
}

fn record(text: &mut &str, close: char, kind: Grouping, name: &str, forced: Option<u64>) -> Arc<Layout> {
    let mut fields = Vec::new();
    let mut end = 0u64;
    let mut align = 1;
    while !eat(text, close) {
        *text = text.trim_start();
        let name = take(text, |c| !matches!(c, '@' | ':'));
        let offset = eat(text, '@').then(|| number(text));
        assert!(eat(text, ':'));
        let layout = ty(text, &name.to_uppercase());
        let own = layout.align.bytes().min(forced.unwrap_or(u64::MAX));
        let offset = offset.unwrap_or(if kind == Grouping::Union { 0 } else { end.next_multiple_of(own) });
        end = end.max(offset + layout.size.bytes());
        align = align.max(own);
        fields.push(field(name, offset, layout));
    }
    let align = forced.unwrap_or(align);
    layout(
        name,
        end.next_multiple_of(align),
        align,
        LayoutKind::Record { grouping: kind, fields, is_enum: false },
    )
}

/// Every fault, in order. `describe` is given the Rust type too.
pub fn faults<T>(rust: &str, c: &str, describe: fn(&Fault<'_>, &Layout) -> T) -> Vec<T> {
    let ours = parse(rust);
    let theirs = parse(c);
    LayoutComparer::default().compare(&ours, &theirs).iter().map(|fault| describe(fault, &ours)).collect()
}

/// The first fault, as a finding about a type `T`.
pub fn finding(rust: &str, c: &str) -> Finding {
    let name = String::from("T");
    let item = Subject {
        kind: ItemKind::Type,
        path: name.clone(),
        name,
        site: Site::default(),
        index: None,
        partner: None,
        is_loose: false,
        is_field: false,
    };
    faults(rust, c, |fault, root| fault.to_difference(root)).remove(0).into_finding(item.into(), false)
}

/// Each row is Rust, C, and the findings as `Cause field`. A closing `…` stands for what follows.
#[track_caller]
pub fn verdicts(rows: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (rust, c, expected) in rows {
        let found = faults(rust, c, |fault, _| {
            format!("{:?} {}", fault.cause, fault.field().map_or("", |field| &field.name))
                .trim_end()
                .to_owned()
        });
        let found = found.join(", ");
        if !expected.strip_suffix('…').map_or(found == *expected, |start| found.starts_with(start)) {
            wrong.push(format!("{rust}  against  {c}\n  expected `{expected}`, found `{found}`"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
