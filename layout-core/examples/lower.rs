//! The layout work of a small compiler, done with the engine alone.
//!
//! It lowers this C for three targets:
//!
//! ```c
//! struct sample { char tag; double value; short taps[3]; };
//! const struct sample table[2] = { { 1, 0.5, { 1, 2, 3 } }, { 2, 1.5, { 4, 5, 6 } } };
//! int32_t f(void) { return table[1].taps[2]; }
//! size_t per_page = 4096 / sizeof(struct sample);
//! ```
//!
//! Run it with `cargo run -p layout-core --example lower`.

use std::error::Error;
use std::fmt::Write;

use layout_core::cast::Cast;
use layout_core::fold::{self, Constant, Float, Int, Signedness::Signed};
use layout_core::ir::{FloatFormat, Layouts, Type};
use layout_core::size_expr::Expr;
use layout_core::{DataLayout, Target, address};

const SHORT: Type = Type::Int(16);
const RESULT: Type = Type::Int(32);
const SAMPLE: Type =
    Type::structure(&[Type::Int(8), Type::Float(FloatFormat::Double), Type::array(3, &SHORT)]);
const TABLE: Type = Type::array(2, &SAMPLE);

fn sample(tag: u128, value: f64, taps: [u128; 3]) -> Constant {
    let taps = Constant::Aggregate(taps.map(|tap| Int::new(16, tap).into()).into());
    Constant::Aggregate(vec![Int::new(8, tag).into(), Float::from(value).into(), taps])
}

fn lower(triple: &'static str) -> Result<String, Box<dyn Error>> {
    let target = DataLayout::parse(Target::find(triple)?.datalayout())?;
    let mut layouts = Layouts::new(&target);
    let mut assembly = format!("; {triple}\n");

    // The global: its alignment, and its bytes in the target's order.
    let table = layouts.of(TABLE)?;
    let value = Constant::Aggregate(vec![sample(1, 0.5, [1, 2, 3]), sample(2, 1.5, [4, 5, 6])]);
    writeln!(assembly, "table:    .balign {}", table.layout().global_align(None, true))?;
    for row in fold::encode(&value, &table, target.endian())?.bytes.chunks(12) {
        writeln!(
            assembly,
            "          .byte {}",
            row.iter().map(u8::to_string).collect::<Vec<_>>().join(", ")
        )?;
    }

    // The function: an address, a load that folds because the table is constant, and a cast.
    let offset = address::indexed_offset(&table, &[0, 1, 2, 2], target.pointer(0))?;
    let short = layouts.of(SHORT)?;
    let result = layouts.of(RESULT)?;
    let loaded = fold::load_from_constant(&short, &value, &table, offset, target.endian())?;
    let loaded = loaded.defined().ok_or("the load reads padding")?;
    let cast = Cast::between(SHORT, Signed, RESULT, Signed).ok_or("no cast")?;
    if let Constant::Int(folded) = fold::cast(cast, &loaded, &short, &result, target.endian())? {
        writeln!(assembly, "f:        ret {} ; {cast} of table+{offset}", folded.signed())?;
    }

    // The constant that only a target can turn into a number.
    let per_page = Expr::size(4096) / Expr::size_of(SAMPLE);
    writeln!(assembly, "per_page: .word {}", per_page.evaluate(&mut layouts)?)?;
    Ok(assembly)
}

fn main() -> Result<(), Box<dyn Error>> {
    for triple in ["i686-unknown-linux-gnu", "s390x-unknown-linux-gnu", "msp430-none-elf"] {
        println!("{}", lower(triple)?);
    }
    Ok(())
}

#[test]
fn the_numbers_are_clangs() {
    for (triple, offset, per_page) in
        [("i686-unknown-linux-gnu", 36, 204), ("s390x-unknown-linux-gnu", 44, 170)]
    {
        let assembly = lower(triple).unwrap();
        assert!(
            assembly.contains(&format!("ret 6 ; sext of table+{offset}\nper_page: .word {per_page}\n")),
            "{assembly}"
        );
    }
}
