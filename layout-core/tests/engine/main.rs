//! Tests of the LLVM-facing engine. Expected numbers are LLVM 22's.

mod address;
mod cast;
mod datalayout;
mod fold;
mod ir_layout;
mod ir_text;
mod limits;
mod llvm;
mod random;
mod size_expr;
mod value_type;

use std::sync::Arc;

use layout_core::DataLayout;
use layout_core::ir::{Arena, LaidOut, Layouts, Type};

const X86_64: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

fn target(text: &str) -> DataLayout {
    DataLayout::parse(text).unwrap()
}

fn ty(text: &str) -> Type<'static> {
    Box::leak(Box::new(Arena::new())).parse(text).unwrap().ty()
}

fn laid_out(datalayout: &str, text: &str) -> Arc<LaidOut<'static>> {
    Layouts::new(&target(datalayout)).of(ty(text)).unwrap()
}
