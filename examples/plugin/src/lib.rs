//! The interface between an audio host and its plugins, which are built at different times.
//!
//! Swap two fields, or make `frames` a `u64`, and `cargo check` fails. Append a field to `Host`, and it
//! passes, since the settings call that struct `growable`. `target-layout pin --self` records a new release.

use core::ffi::c_char;

/// What the host gives a plugin.
#[repr(C)]
pub struct Host {
    /// How many bytes of this struct the host has filled in. A plugin reads no further.
    pub size: usize,
    pub log: extern "C" fn(message: *const c_char),
}

/// What a plugin gives the host.
#[repr(C)]
pub struct Plugin {
    pub process: unsafe extern "C" fn(samples: *mut f32, frames: u32),
    /// Zero. A later release may turn these into fields.
    pub reserved: [usize; 3],
}

unsafe extern "C" fn halve(samples: *mut f32, frames: u32) {
    // SAFETY: the host gives a buffer of so many samples.
    let samples = unsafe { core::slice::from_raw_parts_mut(samples, frames as usize) };
    samples.iter_mut().for_each(|sample| *sample /= 2.0);
}

/// The one symbol that the host looks up.
#[unsafe(no_mangle)]
pub extern "C" fn plugin_open(host: &Host) -> &'static Plugin {
    (host.log)(c"halving every sample".as_ptr());
    &Plugin { process: halve, reserved: [0; 3] }
}

target_layout::assert_layout!(mod crate, pins = "abi.toml");
