//! Prints one tab-separated line a row: work, peer, ours in ns, the peer's in ns, and the ratio.
//!
//! Our batches and the peer's take turns, and each time is the median. Both must give one answer.

mod peers;

use std::hint::black_box;
use std::time::Instant;

use layout_core::ir::{FloatFormat, Layouts, Type};
use layout_core::{DataLayout, Size, address};
use peers::Llvm;

const DATALAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
const RECORD: Type = Type::structure(&[
    Type::Int(8),
    Type::Int(32),
    Type::Int(16),
    Type::Float(FloatFormat::Double),
    Type::PTR,
    Type::array(4, &Type::Int(32)),
    Type::Int(8),
    Type::Int(64),
]);
const BATCH: usize = 256;
const ROUNDS: usize = 1001;

fn batch(mut work: impl FnMut() -> u64) -> u64 {
    (0..BATCH).fold(0, |_, _| black_box(work()))
}

/// A batch's result, and the nanoseconds that each repetition took.
fn timed(batch: impl FnOnce() -> u64) -> (u64, f64) {
    let start = Instant::now();
    let result = batch();
    (result, start.elapsed().as_nanos() as f64 / BATCH as f64)
}

fn row(work: &str, peer_name: &str, ours: impl Fn() -> u64, peer: impl Fn(&Llvm) -> u64) {
    let round = |_| {
        let llvm = Llvm::fresh();
        let (our_result, our_time) = timed(&ours);
        let (peer_result, peer_time) = timed(|| peer(&llvm));
        assert_eq!(our_result, peer_result, "{peer_name} disagrees on: {work}");
        (our_time, peer_time)
    };
    let (our_times, peer_times): (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(round).unzip();
    let [ours, theirs] = [our_times, peer_times].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    println!("{work}\t{peer_name}\t{ours:.1}\t{theirs:.1}\t{:.2}", ours / theirs);
}

fn main() {
    let target = DataLayout::parse(DATALAYOUT).unwrap();
    let lay_out = || {
        batch(|| {
            let mut offsets = [Size::ZERO; 8];
            let layout = black_box(&RECORD).layout_with_offsets(black_box(&target), &mut offsets);
            black_box(&offsets);
            black_box(&layout).as_ref().unwrap().alloc_size().bytes()
        })
    };
    let work = "lay out a struct of 8 fields, uncached";
    let rustc_abi = peers::rustc_abi();
    let repc = peers::repc();
    row(work, "LLVM 22", lay_out, Llvm::lay_out);
    row(work, "ra-ap-rustc_abi 0.160", lay_out, |_| rustc_abi());
    row(work, "repc 0.1", lay_out, |_| repc());

    let parse = || {
        batch(|| {
            black_box(&DataLayout::parse(black_box(DATALAYOUT))).as_ref().unwrap().pointer(0).width().get()
        })
    };
    row("parse x86_64 Linux's datalayout", "LLVM 22", parse, Llvm::parse);

    let ready = Layouts::new(&target).of(RECORD).unwrap();
    let indexed_offset = || {
        batch(|| {
            let pointer = black_box(&target).pointer(0);
            address::indexed_offset(black_box(&ready), black_box(&[1, 5, 2][..]), pointer).unwrap() as u64
        })
    };
    row("indexed offset, 3 indices, layouts ready", "LLVM 22", indexed_offset, Llvm::indexed_offset);
}
