//! The peers. Each does a batch of its work and gives the last result.

use std::hint::black_box;

use ra_ap_rustc_abi as abi;
use repc::layout::{Array, BuiltinType, Record, RecordField, RecordKind, Type, TypeVariant};

use crate::{BATCH, DATALAYOUT, batch};

unsafe extern "C" {
    fn llvm_prepare(datalayout: *const u8, len: usize, count: usize);
    fn llvm_lay_out(count: usize) -> u64;
    safe fn llvm_parse(count: usize) -> u64;
    fn llvm_indexed_offset(count: usize) -> u64;
}

/// LLVM, with no layout cached. Only one thread may use it.
pub struct Llvm(());

impl Llvm {
    pub fn fresh() -> Self {
        // SAFETY: the pointer and the length are those of one string.
        unsafe { llvm_prepare(DATALAYOUT.as_ptr(), DATALAYOUT.len(), BATCH) };
        Self(())
    }

    pub fn lay_out(&self) -> u64 {
        // SAFETY: `fresh` made `BATCH` types.
        unsafe { llvm_lay_out(BATCH) }
    }

    pub fn parse(&self) -> u64 {
        llvm_parse(BATCH)
    }

    pub fn indexed_offset(&self) -> u64 {
        // SAFETY: `fresh` made the type.
        unsafe { llvm_indexed_offset(BATCH) }
    }
}

/// rustc's layout code. It is given its fields' layouts ready, which the others compute.
pub fn rustc_abi() -> impl Fn() -> u64 {
    use abi::Integer::{I8, I16, I32, I64};
    use abi::Primitive::{Float, Int, Pointer};

    let space = abi::AddressSpace::ZERO;
    let Ok(target) = abi::TargetDataLayout::parse_from_llvm_datalayout_string(DATALAYOUT, space) else {
        panic!("rustc_abi refuses the datalayout");
    };
    let scalar = |value: abi::Primitive| {
        let valid_range = abi::WrappingRange::full(value.size(&target));
        abi::LayoutData::<usize, usize>::scalar(&target, abi::Scalar::Initialized { value, valid_range })
    };
    let int = |width| scalar(Int(width, false));
    let array = abi::LayoutCalculator::new(&target).array_like::<_, _, ()>(&int(I32), Some(4)).unwrap();
    let fields = [
        int(I8),
        int(I32),
        int(I16),
        scalar(Float(abi::Float::F64)),
        scalar(Pointer(space)),
        array,
        int(I8),
        int(I64),
    ];
    let repr = abi::ReprOptions { flags: abi::ReprFlags::IS_C, ..Default::default() };
    move || {
        let fields = fields.each_ref();
        let fields = fields.each_ref();
        let calculator = abi::LayoutCalculator::new(&target);
        batch(|| {
            let fields = ra_ap_rustc_index::IndexSlice::from_raw(black_box(&fields));
            let layout = calculator.univariant(fields, black_box(&repr), abi::StructKind::AlwaysSized);
            black_box(&layout).as_ref().unwrap().size.bytes()
        })
    }
}

pub fn repc() -> impl Fn() -> u64 {
    use BuiltinType::{Char, Double, Int, LongLong, Pointer, Short};

    let plain = |variant| Type::<()> { layout: (), annotations: Vec::new(), variant };
    let builtin = |builtin| plain(TypeVariant::Builtin(builtin));
    let array =
        plain(TypeVariant::Array(Array { element_type: Box::new(builtin(Int)), num_elements: Some(4) }));
    let fields = [Char, Int, Short, Double, Pointer].map(builtin).into_iter().chain([
        array,
        builtin(Char),
        builtin(LongLong),
    ]);
    let fields = fields.map(|ty| RecordField {
        layout: None,
        annotations: Vec::new(),
        named: true,
        bit_width: None,
        ty,
    });
    let record = plain(TypeVariant::Record(Record { kind: RecordKind::Struct, fields: fields.collect() }));
    move || {
        batch(|| {
            let layout = repc::compute_layout(repc::Target::X86_64UnknownLinuxGnu, black_box(&record));
            black_box(&layout).as_ref().unwrap().layout.size_bits / 8
        })
    }
}
