//! Layouts from text, and what the comparison says of them.
//!
//! `{a:u8 b:[2]f32}` is a struct and `<a:u8 b:ptr>` a union, each laid out naturally. `a@4:u8` sets an
//! offset, `:<…>` is anonymous, `a@1:bits2` is a bit-field that touches 2 bytes and `whole2` one that
//! fills them, `!16{…}` sets an alignment, and a name that starts with `?` is skipped.

use std::sync::Arc;

use layout_check::compare::{Finding, first_fault};
use layout_core::record::RecordKind;
use layout_core::scalar::ScalarKind;
use layout_core::{Align, Bits, Size};
use layout_model::{BitField, Field, Layout, LayoutKind};
use layout_model::{Flattened, Workspace};

pub fn layout(name: &str, size: u64, align: u64, kind: LayoutKind) -> Arc<Layout> {
    let size = Size::from_bytes(size);
    let align = Align::from_bytes(align).unwrap();
    Arc::new(Layout { name: name.into(), size, align, kind, place: None })
}

pub fn field(name: &str, offset: u64, layout: Arc<Layout>) -> Field {
    let bits = matches!(&*layout.name, "bits" | "whole").then_some(BitField {
        offset: Bits::new(offset * 8),
        width: Bits::new((layout.size.bytes() * 8).saturating_sub((layout.name == "bits").into())),
    });
    let offset = Size::from_bytes(offset);
    let size = layout.size;
    Field { name: name.into(), written: String::new(), offset, size, bits, layout, place: None }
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
    for (open, close, kind) in [('{', '}', RecordKind::Struct), ('<', '>', RecordKind::Union)] {
        if eat(text, open) {
            return record(text, close, kind, name, forced);
        }
    }
    let word = take(text, |c| c.is_ascii_alphabetic());
    let width = number(text);
    let scalar = |size, kind| (size, LayoutKind::Scalar(kind));
    let (size, kind) = match word {
        "u" => scalar(width / 8, ScalarKind::Unsigned),
        "i" => scalar(width / 8, ScalarKind::Signed),
        "f" => scalar(width / 8, ScalarKind::Float),
        "v" => scalar(width / 8, ScalarKind::Vector),
        "ptr" => scalar(8, ScalarKind::Pointer),
        "bool" => scalar(1, ScalarKind::Bool),
        "char" => scalar(4, ScalarKind::Char),
        "longdouble" => return layout("long double", 8, 8, LayoutKind::Scalar(ScalarKind::Float)),
        "bits" | "whole" => return layout(word, width, 1, LayoutKind::Scalar(ScalarKind::Unsigned)),
        "opaque" => (width / 8, LayoutKind::Opaque),
        "marker" => (0, LayoutKind::Marker),
        "enum" => {
            let kind =
                LayoutKind::Enum { tag_size: Size::from_bytes(width / 8), signed: true, variants: vec![] };
            (forced.unwrap_or(width / 8), kind)
        }
        _ => panic!("no type `{word}` before `{text}`"),
    };
    layout(name, size, forced.unwrap_or(1 << size.max(1).trailing_zeros()), kind)
}

fn record(text: &mut &str, close: char, kind: RecordKind, name: &str, forced: Option<u64>) -> Arc<Layout> {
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
        let offset = offset.unwrap_or(if kind == RecordKind::Union { 0 } else { end.next_multiple_of(own) });
        (end, align) = (end.max(offset + layout.size.bytes()), align.max(own));
        fields.push(field(name, offset, layout));
    }
    let align = forced.unwrap_or(align);
    layout(name, end.next_multiple_of(align), align, LayoutKind::Record { kind, fields })
}

pub fn flatten(layout: &Layout) -> (Flattened<'_>, usize) {
    let mut flat = Flattened::default();
    let root = flat.add(layout);
    for member in &mut flat.members {
        (member.skipped, member.name) = (member.name.starts_with('?'), member.name.trim_start_matches('?'));
    }
    (flat, root)
}

/// Every finding, in order. The derive's entry point must give the same first fault.
pub fn findings<T>(rust: &str, c: &str, describe: fn(&Finding, &Flattened, &Flattened) -> T) -> Vec<T> {
    let layouts = (parse(rust), parse(c));
    let (ours, r) = flatten(&layouts.0);
    let (theirs, c) = flatten(&layouts.1);
    let found = Workspace::new(ours.graph(), theirs.graph()).compare(r, c);
    let fault = found.first().copied().filter(|finding| !finding.cause.is_warning());
    assert_eq!(first_fault(&ours.graph(), r, &theirs.graph(), c), fault, "{rust}");
    found.iter().map(|finding| describe(finding, &ours, &theirs)).collect()
}

/// Each row is Rust, C, and the findings as `Cause field`. A closing `…` stands for what follows.
#[track_caller]
pub fn verdicts(rows: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (rust, c, expected) in rows {
        let found = findings(rust, c, |finding, ours, theirs| {
            let field = finding.field_name(&ours.graph(), &theirs.graph());
            format!("{:?} {}", finding.cause, field.unwrap_or_default()).trim_end().to_owned()
        });
        let found = found.join(", ");
        if !expected.strip_suffix('…').map_or(found == *expected, |start| found.starts_with(start)) {
            wrong.push(format!("{rust}  against  {c}\n  expected `{expected}`, found `{found}`"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
