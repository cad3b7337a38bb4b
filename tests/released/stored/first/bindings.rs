use core::ffi::*;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Point {
    x: c_short,
    y: c_short,
}

#[repr(C)]
pub union Payload {
    ratio: f64,
    corners: [Point; 2],
}

#[repr(C)]
pub struct Event {
    serial: c_ulong,
    kind: c_uint,
    _bits: c_uint,
    payload: Payload,
    source: *mut c_void,
    done: Option<extern "C" fn(c_int)>,
    #[cfg(wide)]
    stamp: c_longlong,
    name: [c_char; 0],
}

#[repr(C, packed(2))]
pub struct Packet {
    tag: c_char,
    length: c_int,
}

#[repr(C)]
pub struct Local(u8);
