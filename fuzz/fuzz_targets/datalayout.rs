//! A datalayout string is refused at a range of it, or prints back to the same value.

#![no_main]

use layout_core::DataLayout;
use layout_core::ir::{FloatFormat, Lane, Layouts, Type};

const FIELDS: &[Type] = &[
    Type::Int(1),
    Type::PTR,
    Type::Float(FloatFormat::X86Fp80),
    Type::vector(u32::MAX, Lane::Pointer(1)),
    Type::array(3, &Type::Int(65)),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    match DataLayout::parse(text) {
        Err(error) => assert!(text.get(error.range()).is_some(), "{error:?}"),
        Ok(target) => {
            assert_eq!(DataLayout::parse(&target.to_string()).as_ref(), Ok(&target));
            for len in [3, FIELDS.len()] {
                let ty = Type::structure(&FIELDS[..len]);
                assert_eq!(
                    Layouts::new(&target).of(ty).map(|laid_out| *laid_out.layout()),
                    ty.layout(&target)
                );
            }
        }
    }
});
