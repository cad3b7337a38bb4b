//! Questions on datalayouts, layouts and addresses.

use fastrand::Rng;
use layout_core::datalayout::{ErrorKind, FunctionPointerAlign};
use layout_core::ir::{Arena, LaidOut, LayoutErrorKind, Layouts, Type};
use layout_core::{Align, Bits, DataLayout, Endian, Size, address};

use super::Questions;
use crate::random::{self, ADDRESS_SPACES, pick};

fn facts(target: &DataLayout) -> String {
    let (function_align, function_kind) = match target.function_pointer_align() {
        None => (0, 0),
        Some(FunctionPointerAlign::Independent(align)) => (align.bytes(), 0),
        Some(FunctionPointerAlign::MultipleOfFunction(align)) => (align.bytes(), 1),
    };
    let pointers = ADDRESS_SPACES.map(|space| target.pointer(space)).map(|pointer| {
        words!(
            pointer.width(),
            pointer.size(),
            pointer.index_width(),
            pointer.align().abi(),
            pointer.align().preferred(),
            u8::from(pointer.is_non_integral()),
            u8::from(pointer.is_unstable()),
            u8::from(pointer.has_external_state()),
        )
    });
    words!(
        u8::from(target.endian() == Endian::Big),
        target.stack_align().map_or(0, Align::bytes),
        function_align,
        function_kind,
        target.alloca_address_space(),
        target.program_address_space(),
        target.globals_address_space(),
        pointers.join(" "),
    )
}

pub fn set_target(questions: &mut Questions, text: &str) {
    let ours = DataLayout::parse(text).map_or("refused".into(), |target| facts(&target));
    questions.ask(format!("target\t{text}"), ours);
}

/// Whether a spec gives an alignment as zero, which only LLVM 2.x did.
fn has_old_spelling(text: &str) -> bool {
    text.split('-').any(|spec| {
        let first_alignment = if spec.starts_with(['p', 'a']) { 2 } else { 1 };
        spec.split(':').skip(first_alignment).any(|part| part.parse() == Ok(0))
    })
}

pub fn datalayout_strings(questions: &mut Questions, rng: &mut Rng, targets: &[String]) {
    let pieces = [
        "-", ":", "0", "8", "6", "(", ")", "(A)", "(space1)", "e", "u", "i", "n", "p", "a", "F", " ", "+",
        "65536",
    ];
    for text in targets {
        let target = DataLayout::parse(text).unwrap();
        questions.ask(format!("target\t{target}"), facts(&target));
        for width in [0, 1, 8, 9, 16, 17, 24, 32, 33, 64, 128, 129].map(Bits::new) {
            let or_zero = Option::<Bits>::unwrap_or_default;
            let smallest = target.smallest_legal_integer(width);
            let largest = target.largest_legal_integer();
            let ours = words!(u8::from(target.is_legal_integer(width)), or_zero(smallest), or_zero(largest));
            questions.ask(format!("legal\t{width}"), ours);
        }
        for _ in 0..100 {
            let text = random::mutated(rng, text, &pieces);
            match DataLayout::parse(&text) {
                Ok(_) if has_old_spelling(&text) => {}
                Err(error) if error.kind() == ErrorKind::TooManyEntries => panic!("{text}: {error}"),
                _ => set_target(questions, &text),
            }
        }
    }
}

pub fn type_text(questions: &mut Questions, rng: &mut Rng) {
    let pieces = [
        "*",
        "()*",
        "(i8, ...)*",
        " addrspace(3)*",
        "<",
        ">",
        "{",
        "}",
        "]",
        ",",
        " ",
        "0",
        " void ",
        " label ",
        " vscale x ",
    ];
    for _ in 0..10_000 {
        let arena = Arena::new();
        let text = random::ty(rng, &arena, 2).to_string();
        let text = random::mutated(rng, &text, &pieces).trim().to_owned();
        // LLVM reads `0x…` as one token, and `i8x` as two.
        let is_spaced = !text.contains("0x")
            && !text
                .as_bytes()
                .windows(2)
                .any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase());
        // It also refuses `void` when it parses, where we do when we lay out.
        if is_spaced && text != "void" {
            let ours = arena.parse(&text).map_or("refused".into(), |parsed| parsed.ty().to_string());
            questions.ask(format!("parse\t{text}"), ours);
        }
    }
}

fn scalable<'a>(rng: &mut Rng, arena: &'a Arena<'a>) -> Type<'a> {
    let [a, b] = [(); 2].map(|()| Type::scalable_vector(rng.u32(1..5), random::lane(rng)));
    let choices = [
        a,
        arena.array(3, a),
        arena.structure([a, a]),
        arena.structure([a, b]),
        arena.structure([Type::PTR, a]),
    ];
    pick(rng, &choices)
}

pub fn types(questions: &mut Questions, rng: &mut Rng, target: &DataLayout) {
    let arena = Arena::new();
    let mut layouts = Layouts::new(target);
    for round in 0..100 {
        let ty = if round < 90 { random::ty(rng, &arena, round % 4) } else { scalable(rng, &arena) };
        let laid_out = layouts.of(ty);
        assert_eq!(
            laid_out.as_ref().map(|laid_out| *laid_out.layout()).map_err(|error| *error),
            ty.layout(target)
        );
        let laid_out = match laid_out {
            Ok(laid_out) => laid_out,
            // LLVM knows no such bound.
            Err(error) if error.kind() == LayoutErrorKind::TooLarge => continue,
            Err(_) => {
                questions.ask(format!("layout\t{ty}"), "unsized");
                continue;
            }
        };
        questions.ask(format!("layout\t{ty}"), layout_facts(&laid_out));
        if !laid_out.layout().is_scalable() {
            let explicit = pick(rng, &[0, 0, 1, 4, 16, 64]);
            let is_initialized = rng.bool();
            let ours = laid_out.layout().global_align(Align::from_bytes(explicit), is_initialized);
            questions.ask(format!("global\t{ty}\t{explicit}\t{}", u8::from(is_initialized)), words!(ours));
            indexed_offsets(questions, rng, &laid_out, target);
            offsets_to_indices(questions, rng, &laid_out, target);
        }
    }
}

fn layout_facts(laid_out: &LaidOut<'_>) -> String {
    let layout = laid_out.layout();
    let mut facts = words!(
        laid_out.ty(),
        layout.size_in_bits(),
        layout.store_size(),
        layout.alloc_size(),
        layout.abi_align(),
        layout.preferred_align(),
        u8::from(layout.is_scalable()),
    );
    if laid_out.ty().as_struct().is_some() {
        // LLVM does not count what the `a` spec adds.
        let added = layout.alloc_size().bytes() - layout.store_size().bytes();
        let is_padded = laid_out.holes().next().is_some() || laid_out.tail_padding().bytes() > added;
        facts = words!(facts, u8::from(is_padded));
    }
    laid_out.fields().iter().fold(facts, |facts, field| words!(facts, field.offset()))
}

fn indexed_offsets(questions: &mut Questions, rng: &mut Rng, root: &LaidOut<'_>, target: &DataLayout) {
    let range = pick(rng, &[4, 4, 1 << 15, 1 << 31, i64::MAX]);
    let mut indices = vec![rng.i64(-range..range)];
    let mut reached = Some(root);
    while let Some(ty) = reached.filter(|_| rng.u8(..6) > 0) {
        let is_struct = ty.ty().as_struct().is_some();
        let index = if is_struct { rng.i64(0..=ty.fields().len() as i64) } else { rng.i64(-range..range) };
        indices.push(index);
        reached = if is_struct {
            ty.fields().get(index as usize).map(|field| field.laid_out())
        } else {
            ty.element()
        };
    }
    let ty = root.ty();
    let space = pick(rng, &[0, 0, 1, 7, 270]);
    let text = indices.iter().map(i64::to_string).collect::<Vec<_>>().join(" ");
    for (question, ours) in [
        (
            format!("gep\t{ty}\t{text}\t{space}"),
            address::indexed_offset(root, &indices, target.pointer(space)),
        ),
        (format!("exact gep\t{ty}\t{text}"), address::exact_indexed_offset(root, &indices)),
    ] {
        match ours.map_err(|error| error.kind()) {
            Ok(offset) => questions.ask(question, words!(offset)),
            // LLVM's answer to each of these is undefined.
            Err(address::ErrorKind::Overflow | address::ErrorKind::UnaddressableLane) => {}
            Err(_) => questions.ask(question, "refused"),
        }
    }
}

fn offsets_to_indices(questions: &mut Questions, rng: &mut Rng, root: &LaidOut<'_>, target: &DataLayout) {
    let ty = root.ty();
    let size = root.layout().alloc_size().bytes() as i64;
    for offset in [rng.i64(0..=size), rng.i64(-3 * size - 2..3 * size + 2)] {
        if let Ok(found) = address::indices_for_offset(root, offset, target.pointer(0)) {
            let indices = found.indices.iter().fold(String::new(), |text, index| words!(text, index));
            questions.ask(
                format!("indices\t{ty}\t{offset}"),
                words!(indices, found.remainder, found.reached.ty()),
            );
        }
        if let Ok(index) = address::element_containing(root, Size::from_bytes(offset as u64)) {
            questions.ask(format!("containing\t{ty}\t{offset}"), words!(index));
        }
    }
}
