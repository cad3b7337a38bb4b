use core::ffi::*;

pub const API_VERSION: c_int = 0x0102;
pub const API_NAME: &CStr = c"api \"two\"";
pub const API_SCALE: f64 = 0.5;
pub const ONLY_IN_RUST: u8 = 1;

#[repr(C)]
pub enum Mode {
    Read = 1,
    Write = 2,
}

pub type Count = c_ulong;
pub type Notify = Option<unsafe extern "C" fn(*mut Session, i32, *mut c_void)>;

#[repr(C)]
pub struct Session {
    _private: [u8; 0],
}

#[repr(C)]
pub struct Range {
    from: usize,
    to: usize,
}

#[repr(C)]
pub struct Options {
    r#type: Mode,
    range: Range,
    notify: Notify,
    next: *mut Options,
    _bits: [u8; BIT_BYTES],
    label: [c_char; 12],
}

/// Microsoft gives a bit-field its whole `unsigned`.
const BIT_BYTES: usize = if cfg!(windows) { 4 } else { 1 };

#[repr(C)]
pub struct Helper(u8);

unsafe extern "C" {
    pub static api_build: *const c_char;
    pub fn api_open(options: *const Options) -> *mut Session;
    pub fn api_read(session: *mut Session, into: *mut c_void, length: usize) -> Count;
    pub fn api_log(format: *const c_char, ...) -> c_int;
    pub fn api_extent(session: *const Session) -> Range;
    #[link_name = "api_close"]
    pub fn close(session: *mut Session);
    pub fn api_old(handle: f64) -> c_int;
}
