//! Every kind of item and field type that the derive takes. Each derive checks itself against
//! rustc for this build; the numbers for i686 are clang's for the same struct in C.

#![expect(dead_code)]

use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_char, c_int, c_void};
use std::marker::{PhantomData, PhantomPinned};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::num::{NonZero, NonZeroU16, Wrapping};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

use target_layout::{TargetLayout, assert_layout, c_layout_of, layout_of};

use crate::{I686, WINDOWS, assert_numbers};

struct NotDerived(String);

mod elsewhere {
    pub type Handle = *mut super::NotDerived;
    pub type Visitor = unsafe extern "C" fn(&u8, &mut super::NotDerived);
    pub type Visitors = [Option<Visitor>; 2];
    pub type Link = super::Link;
}

#[derive(TargetLayout)]
#[repr(C)]
struct Pointers<'a> {
    raw: *const NotDerived,
    shared: &'a NotDerived,
    unique: Option<&'a mut Self>,
    non_null: Option<NonNull<Self>>,
    function: for<'b> fn(&'b str) -> &'b str,
    optional: Option<unsafe extern "C" fn(*mut c_void, *const c_char, ...) -> c_int>,
    handle: elsewhere::Handle,
    visitor: elsewhere::Visitor,
    visitors: elsewhere::Visitors,
    cell: Cell<Option<fn(&u8)>>,
    link: Option<elsewhere::Link>,
}

#[derive(TargetLayout)]
#[repr(transparent)]
struct Link(PhantomData<u64>, NonNull<Link>, ());

#[test]
fn pointers_need_nothing_of_their_pointees() {
    assert_numbers(layout_of::<Pointers>(I686), 48, 4, &[("visitors", 32), ("link", 44)]);
}

#[cfg(feature = "alloc")]
#[test]
fn a_box_is_a_pointer() {
    #[derive(TargetLayout)]
    #[repr(C)]
    struct List(Box<NotDerived>, Option<Box<List>>);
    assert_numbers(layout_of::<List>(I686), 8, 4, &[("1", 4)]);
}

#[derive(TargetLayout)]
#[repr(C)]
struct Wrapped {
    flag: AtomicBool,
    plain: Wrapping<u64>,
    atomic: AtomicU64,
    word: AtomicUsize,
    pointer: AtomicPtr<NotDerived>,
    uninit: MaybeUninit<[Cell<u16>; 3]>,
    non_zero: Option<NonZeroU16>,
    long: ManuallyDrop<UnsafeCell<Option<NonZero<std::ffi::c_long>>>>,
    pinned: PhantomPinned,
}

#[test]
fn wrappers_are_what_they_wrap_and_atomics_are_aligned_to_their_size() {
    assert_numbers(
        layout_of::<Wrapped>(I686),
        48,
        8,
        &[("plain", 4), ("atomic", 16), ("non_zero", 38), ("long", 40)],
    );
    assert_numbers(layout_of::<Wrapped>(WINDOWS), 56, 8, &[("long", 48), ("pinned", 52)]);
}

#[derive(TargetLayout)]
#[repr(C)]
struct Flexible<T>(PhantomData<T>, [T; 0]);

#[derive(TargetLayout)]
#[repr(C)]
struct Markers(PhantomData<u8>, PhantomPinned);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "*")]
struct Handle([u8; 0]);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "*")]
struct Unit;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "*-msvc")]
struct Message {
    hint: [u32; 0],
    markers: Markers,
    len: u32,
    wrapped: Flexible<u16>,
    bare: [u8; 0],
}

#[test]
fn only_a_real_empty_struct_has_bytes_under_msvc() {
    assert_numbers(c_layout_of::<Message>(WINDOWS), 4, 4, &[("len", 0), ("wrapped", 4), ("bare", 4)]);
    assert_numbers(c_layout_of::<Handle>(WINDOWS), 4, 1, &[]);
    assert_numbers(layout_of::<Handle>(WINDOWS), 0, 1, &[]);
}

#[derive(TargetLayout)]
#[repr(C)]
struct Ring<'a, T: Copy, P: ?Sized, const N: usize = 2>
where
    T: 'a,
{
    owner: &'a P,
    slots: [T; N],
}
assert_layout!(
    Ring<'static, u64, NotDerived, 3>,
    expect(target = "i686-unknown-linux-gnu", size = 28, offsets(slots = 4))
);
assert_layout!(u64, expect(target = "i686-unknown-linux-gnu", size = 8, align = 4));
assert_layout!([Link; 2]);

trait Word {
    type Bits;
}
impl Word for NotDerived {
    type Bits = Link;
}

#[derive(TargetLayout)]
#[repr(C)]
struct Associated<W: Word>(u8, W::Bits);

#[derive(TargetLayout)]
#[repr(transparent)]
enum Only {
    Value(u32, PhantomData<u8>),
}

#[derive(TargetLayout)]
#[repr(C)]
enum Sparse {
    Low = -200,
    Next,
    High = 1 << 10,
}

#[test]
fn generics_and_enums() {
    assert_numbers(layout_of::<Associated<NotDerived>>(I686), 8, 4, &[("1", 4)]);
    assert_numbers(layout_of::<Only>(I686), 4, 4, &[]);
    assert_numbers(layout_of::<Sparse>("thumbv7em-none-eabihf"), 2, 2, &[]);
}

#[derive(TargetLayout)]
#[repr(C)]
struct Foreign {
    #[layout(opaque)]
    anything: NotDerived,
    #[layout(as = [u8; 4])]
    address: std::net::Ipv4Addr,
}
