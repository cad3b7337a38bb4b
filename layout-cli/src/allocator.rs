//! The allocator on Linux. glibc's was half of the time of a large run, and grew faster than the job.

use libmimalloc_sys::{mi_option_set, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_arena_reserve` in `mimalloc.h`, which the crate does not name.
const ARENA_RESERVE: mi_option_t = 23;
const ARENA_RESERVE_KIB: std::ffi::c_long = 128 << 10;

/// mimalloc takes 1 GiB of address space at its first use. Under `ulimit -v` that may leave too little for
/// libclang and for stacks. The loader calls this before anything is allocated.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = reserve_less;

extern "C" fn reserve_less() {
    // SAFETY: no other thread runs yet.
    unsafe { mi_option_set(ARENA_RESERVE, ARENA_RESERVE_KIB) }
}
