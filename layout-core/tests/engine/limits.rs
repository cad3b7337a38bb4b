//! Input at and past each limit, in a process with caps on memory and time.

use layout_core::fold::{self, Constant, Int};
use layout_core::ir::{Arena, LayoutErrorKind, Layouts, ParseErrorKind, Type};
use layout_core::limits::*;
use layout_core::size_expr::Expr;
use layout_core::{DataLayout, Endian, Size, address, cast, datalayout};
use testkit::process::{limited, stdout_of};

use crate::{laid_out, ty};

const TARGET: &DataLayout = &DataLayout::DEFAULT;

#[test]
fn limits_hold_under_caps() {
    const INSIDE: &str = "LAYOUT_CORE_CAPPED";
    if std::env::var_os(INSIDE).is_none() {
        let mut this_test = limited(std::env::current_exe().unwrap(), 120, 1);
        let report =
            stdout_of(this_test.args(["--exact", "limits::limits_hold_under_caps"]).env(INSIDE, "1"));
        return assert!(report.contains("1 passed"), "{report}");
    }
    datalayout_tables();
    nested_text();
    nested_types();
    shared_types();
    large_constants();
    long_expressions();
}

fn datalayout_tables() {
    let parse = |count, spec: fn(usize) -> String| {
        let text = (1..=count).fold("e".into(), |text: String, index| text + &spec(index));
        DataLayout::parse(&text).map(drop).map_err(|error| error.kind())
    };
    for (most, spec) in [
        (DATALAYOUT_WIDTHS - 2, (|width| format!("-v{width}:8")) as fn(usize) -> String),
        (DATALAYOUT_WIDTHS, |width| format!("-n{width}")),
        (DATALAYOUT_ADDRESS_SPACES - 1, |space| format!("-p{space}:8:8")),
        (DATALAYOUT_ADDRESS_SPACES - 1, |space| format!("-ni:{space}")),
        (DATALAYOUT_NAME_BYTES / 5, |name| format!("-p1({name:04}):8:8")),
    ] {
        assert_eq!(
            [most, most + 1].map(|count| parse(count, spec)),
            [Ok(()), Err(datalayout::ErrorKind::TooManyEntries)]
        );
    }
    let named = |len| DataLayout::parse(&format!("p1(a):8:8-p2({}):8:8", "b".repeat(len))).is_ok();
    assert_eq!([3, 2].map(|spare| named(DATALAYOUT_NAME_BYTES - spare)), [true, false]);
}

fn nested_text() {
    let parse = |text: String| Arena::new().parse(&text).map(drop).map_err(|error| error.kind());
    let nested =
        |open: &str, close: &str, depth| format!("{}<1 x i8>{}", open.repeat(depth), close.repeat(depth));
    let chained = |depth: usize| {
        (1..depth)
            .fold("%0 = type {}".into(), |text: String, n| text + &format!(" %{n} = type {{ %{} }}", n - 1))
    };
    for depth in [IR_NESTING, IR_NESTING + 1, 100_000] {
        let expected = if depth == IR_NESTING { Ok(()) } else { Err(ParseErrorKind::TooDeep) };
        for text in [nested("{", "}", depth), nested("[1 x ", "]", depth), chained(depth)] {
            assert_eq!(parse(text), expected);
        }
    }
    assert_eq!(parse(nested("<1 x ", ">", 100_000)), Err(ParseErrorKind::TooDeep));
    assert_eq!(parse(nested("void (", ")*", 100_000)), Err(ParseErrorKind::TooDeep));
}

fn nested_types() {
    let arena = Arena::new();
    for is_array in [false, true] {
        let mut layouts = Layouts::new(TARGET);
        let mut ty = Type::Int(8);
        for depth in 1..IR_NESTING + 3 {
            ty = if is_array { arena.array(1, ty) } else { arena.structure([ty]) };
            let uncached = ty.layout(TARGET);
            assert_eq!(layouts.of(ty).map(|laid_out| *laid_out.layout()), uncached);
            assert_eq!(Layouts::new(TARGET).of(ty).map(|laid_out| *laid_out.layout()), uncached);
            let fault = uncached.err().map(|error| (error.kind(), error.path().len()));
            assert_eq!(fault, (depth > IR_NESTING).then_some((LayoutErrorKind::TooDeep, 8)));
        }
    }
    static ENDLESS: Type = Type::array(1, &ENDLESS);
    assert_eq!(ENDLESS.layout(TARGET).unwrap_err().kind(), LayoutErrorKind::TooDeep);
    assert!(ENDLESS.to_string().contains('…'));
}

fn shared_types() {
    let doubling = |leaf: &str, depth| {
        ty(&(1..=depth).fold(format!("%0 = type {leaf}"), |text, n| {
            text + &format!(" %{n} = type {{ %{0}, %{0} }}", n - 1)
        }))
    };
    let large = doubling("{ i8 }", 60);
    let laid_out = Layouts::new(TARGET).of(large).unwrap();
    assert_eq!(laid_out.layout().alloc_size().bytes(), 1 << 60);
    assert_eq!(address::locate(&*laid_out, Size::from_bytes(12345)).unwrap().count(), 1);
    assert_eq!(cast::first_difference(large, doubling("{ i8 }", 60)), None);
    let wide = doubling(&format!("{{ i8{} }}", ", i8".repeat(1000)), 40);
    assert_eq!(wide.layout(TARGET).unwrap_err().kind(), LayoutErrorKind::TooManyFields);

    let empty = Layouts::new(TARGET).of(doubling("{}", 200)).unwrap();
    assert_eq!(fold::load(&empty, &[], 0, Endian::Big).unwrap_err().kind(), fold::ErrorKind::TooLarge);
}

fn large_constants() {
    let too_many_parts = format!("[{} x i8]", CONSTANT_PARTS + 1);
    let too_many_bytes = format!("[{} x i1024]", CONSTANT_BYTES / 128 + 1);
    for text in [
        "[18446744073709551615 x {}]",
        "[1013113 x { { [0 x {}] } }]",
        "<4294967295 x i1>",
        &too_many_parts,
        &too_many_bytes,
    ] {
        assert_eq!(
            fold::load(&laid_out("e", text), &[], 0, Endian::Big).unwrap_err().kind(),
            fold::ErrorKind::TooLarge
        );
    }
    let huge = laid_out("e", "[1000000000000 x i64]");
    let word = laid_out("e", "i32");
    assert_eq!(
        fold::encode(&Constant::Zero, &huge, Endian::Big).unwrap_err().kind(),
        fold::ErrorKind::TooLarge
    );
    let loaded = fold::load_from_constant(&word, &Constant::Zero, &huge, 1 << 40, Endian::Big).unwrap();
    assert_eq!(loaded.defined(), Some(Int::new(32, 0).into()));
    let is_hexadecimal = |width| Int::from_i128(width, -1).to_string().starts_with("0x");
    assert_eq!(
        [DECIMAL_BITS, DECIMAL_BITS + 1, Type::MAX_INT_WIDTH].map(is_hexadecimal),
        [false, true, true]
    );
}

fn long_expressions() {
    let sum = (0..100_000).fold(Expr::size_of(Type::PTR), |sum, _| sum + Expr::size(1));
    assert_eq!(sum.simplify().evaluate(&mut Layouts::new(TARGET)), Ok(100_008));
    assert!(sum.to_string().ends_with(" + 1) + 1) + 1"));
}
