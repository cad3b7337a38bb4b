//! Seeded datalayouts, types and constants.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use layout_core::Target;
use layout_core::fold::Signedness::{Signed, Unsigned};
use layout_core::fold::{Constant, Float, Int};
use layout_core::ir::{Arena, FloatFormat, LaidOut, Lane, Type};

pub const ADDRESS_SPACES: [u32; 8] = [0, 1, 2, 3, 7, 10, 270, 999];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn rustc_datalayouts() -> BTreeSet<&'static str> {
    Target::all().iter().map(Target::datalayout).collect()
}

/// `:<abi>[:<pref>]`
fn alignments(rng: &mut Rng, with_preferred: bool) -> String {
    let abi = 8 << rng.u32(..6);
    if with_preferred { format!(":{abi}:{}", abi << rng.u32(..3)) } else { format!(":{abi}") }
}

fn pointer_spec(rng: &mut Rng, name: usize) -> String {
    let space = if rng.bool() { 0 } else { pick(rng, &ADDRESS_SPACES[..7]) };
    let flags = if space == 0 { "" } else { pick(rng, &["", "", "u", "e", "eu"]) };
    let name = if rng.u8(..5) == 0 { format!("(space{name})") } else { String::new() };
    let width = pick(rng, &[16, 20, 24, 32, 32, 48, 64, 64, 128]);
    let parts = rng.u8(..3);
    let index = if parts == 2 { format!(":{}", rng.u32(12..=width)) } else { String::new() };
    format!("p{flags}{space}{name}:{width}{}{index}", alignments(rng, parts > 0))
}

/// A valid datalayout string.
pub fn datalayout(rng: &mut Rng) -> String {
    let mut text = String::from(pick(rng, &["e", "E"]));
    for position in 0..rng.usize(..14) {
        let with_preferred = rng.bool();
        let align = alignments(rng, with_preferred);
        let spec = match rng.u8(..16) {
            0..3 => format!("i{}{align}", pick(rng, &[1, 7, 16, 24, 32, 48, 64, 96, 128, 256])),
            3..5 => format!("f{}{align}", pick(rng, &[16, 32, 64, 80, 96, 128])),
            5..7 => format!("v{}{align}", pick(rng, &[8, 16, 24, 32, 64, 96, 128, 256])),
            7..10 => pointer_spec(rng, position),
            10 => format!("{}{align}", pick(rng, &["a", "a0"])),
            11 => format!("ni:{}", pick(rng, &ADDRESS_SPACES[1..])),
            12 => format!("{}{}", pick(rng, &["S", "Fi", "Fn"]), 8 << rng.u32(..6)),
            13 => format!("{}{}", pick(rng, &["A", "P", "G"]), rng.u32(..9)),
            14 => format!("m:{}", pick(rng, &["e", "l", "o", "m", "x", "w", "a"])),
            _ => pick(rng, &["e", "E", "a:0:32", "i8:8:32", "s0:64:64"]).into(),
        };
        write!(text, "-{spec}").unwrap();
    }
    text + pick(rng, &["", "-n32", "-n8:16:32:64", "-n16-n24:128"])
}

/// `text` with a few characters dropped, doubled or replaced by one of `pieces`.
pub fn mutated(rng: &mut Rng, text: &str, pieces: &[&str]) -> String {
    let mut parts: Vec<String> = text.chars().map(String::from).collect();
    for _ in 0..rng.usize(1..3) {
        let part = rng.usize(..parts.len());
        parts[part] = match rng.u8(..4) {
            0 => String::new(),
            1 => parts[part].repeat(2),
            2 => pick(rng, pieces).into(),
            _ => format!("{}{}", parts[part], pick(rng, pieces)),
        };
    }
    parts.concat()
}

pub fn lane(rng: &mut Rng) -> Lane {
    match rng.u8(..10) {
        0..4 => Lane::Int(8 << rng.u32(..5)),
        4 => Lane::Int(pick(rng, &[1, 1, 2, 4, 24, 48, 80, 96, 256])),
        5 => Lane::Int(rng.u32(1..300)),
        6..9 => Lane::Float(pick(rng, FloatFormat::ALL)),
        _ => Lane::Pointer(if rng.bool() { 0 } else { pick(rng, &ADDRESS_SPACES) }),
    }
}

/// A scalar or a fixed vector.
pub fn register(rng: &mut Rng) -> Type<'static> {
    if rng.u8(..4) == 0 {
        Type::vector(pick(rng, &[1, 2, 2, 3, 4, 4, 5, 8, 16]), lane(rng))
    } else {
        lane(rng).to_type()
    }
}

/// A type of fixed size, with aggregates up to `depth` deep.
pub fn ty<'a>(rng: &mut Rng, arena: &'a Arena<'a>, depth: u32) -> Type<'a> {
    match if depth == 0 { 0 } else { rng.u8(..8) } {
        0..2 => register(rng),
        2..4 => arena.array(rng.u64(..5), ty(rng, arena, depth - 1)),
        kind => {
            let fields = arena.fields((0..rng.u8(..6)).map(|_| ty(rng, arena, depth - 1)));
            if kind == 4 { Type::packed(fields) } else { Type::structure(fields) }
        }
    }
}

/// An integer that is often near an edge of its range.
pub fn int(rng: &mut Rng, width: u32) -> Int {
    let fill = pick(rng, &[None, None, Some(0), Some(0xff)]);
    let bytes: Vec<u8> =
        (0..width.div_ceil(8)).map(|_| fill.filter(|_| rng.u8(..8) > 0).unwrap_or(rng.u8(..))).collect();
    let significant = if rng.bool() { width } else { rng.u32(1..=width) };
    Int::from_bytes(&bytes, layout_core::Endian::Little)
        .extract(0, significant)
        .resize(width, pick(rng, &[Signed, Unsigned]))
}

/// A float in its format's usual encoding, and often of a size that other formats hold.
pub fn float(rng: &mut Rng, format: FloatFormat) -> Float {
    if format == FloatFormat::PpcFp128 && rng.bool() {
        // Its two doubles may lie any distance apart.
        return Float::from_int(format, &int(rng, 200), Signed);
    }
    let mut bits = |format: FloatFormat| int(rng, format.width().get() as u32).to_u128().unwrap();
    let any = match format {
        FloatFormat::X86Fp80 | FloatFormat::PpcFp128 => {
            Float::from_bits(FloatFormat::Fp128, bits(FloatFormat::Fp128))
        }
        _ => Float::from_bits(format, bits(format)),
    };
    let fraction = bits(FloatFormat::Fp128) & ((1 << 112) - 1 + (1 << 127));
    let exponent = 16383
        + pick(rng, &[0, 8, 15, 32, 64, 127, -14, -24, -126, -149, -1022, -1074, 1023])
        + rng.i32(-3..3);
    let moderate = Float::from_bits(FloatFormat::Fp128, fraction | (exponent as u128) << 112);
    if rng.u8(..3) == 0 { any } else { moderate }.convert(format)
}

pub fn constant(rng: &mut Rng, laid_out: &LaidOut<'_>) -> Constant {
    let mut elements = |len| (0..len).map(|_| constant(rng, laid_out.element().unwrap())).collect();
    match laid_out.ty() {
        Type::Array { len, .. } => Constant::Aggregate(elements(len)),
        Type::Vector(vector) => Constant::Aggregate(elements(vector.count.into())),
        Type::Struct(_) => Constant::Aggregate(
            laid_out.fields().iter().map(|field| constant(rng, field.laid_out())).collect(),
        ),
        Type::Float(format) => float(rng, format).into(),
        _ => int(rng, laid_out.layout().size_in_bits().get() as u32).into(),
    }
}
