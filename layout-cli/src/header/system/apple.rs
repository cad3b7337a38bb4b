//! Apple's SDKs, by `SDKROOT` or `xcrun`.

use std::path::PathBuf;
use std::process::Command;

use layout_core::Target;

use super::{CLibrary, LibraryKind};
use crate::header::platform::option;
use crate::tool::output_of;

/// Each system, with the names of its SDKs for a device and for a simulator.
const SDKS: [(&str, [&str; 2]); 5] = [
    ("macos", ["MacOSX", "MacOSX"]),
    ("ios", ["iPhoneOS", "iPhoneSimulator"]),
    ("tvos", ["AppleTVOS", "AppleTVSimulator"]),
    ("watchos", ["WatchOS", "WatchSimulator"]),
    ("visionos", ["XROS", "XRSimulator"]),
];

pub fn sdk_name(target: &Target) -> Option<&'static str> {
    let is = |variant| [option(target, "target_abi"), option(target, "target_env")].contains(&variant);
    let system = if is("macabi") { "macos" } else { option(target, "target_os") };
    SDKS.iter().find(|(own, _)| *own == system).map(|(_, names)| names[usize::from(is("sim"))])
}

pub fn sdk(target: &Target) -> Option<CLibrary> {
    let name = sdk_name(target)?;
    // One variable serves every target, so it counts only for the system that its name gives.
    let is_for_target = |root: &PathBuf| {
        let own = root.file_name().unwrap_or_default().to_string_lossy();
        SDKS.iter().flat_map(|(_, names)| *names).find(|it| own.starts_with(it)).unwrap_or("MacOSX") == name
    };
    let has_headers = |root: &PathBuf| root.join("usr/include").is_dir();
    let from_xcrun = || {
        let mut xcrun = Command::new("xcrun");
        let printed = output_of(xcrun.args(["--sdk", &name.to_lowercase(), "--show-sdk-path"])).ok()?.stdout;
        Some(PathBuf::from(String::from_utf8_lossy(&printed).trim())).filter(has_headers)
    };
    let given = std::env::var_os("SDKROOT").and_then(|root| std::path::absolute(root).ok());
    let root = given.filter(is_for_target).filter(has_headers).or_else(from_xcrun)?;
    let flags = vec!["-isysroot".into(), root.to_str()?.into()];
    Some(CLibrary {
        flags,
        kind: LibraryKind::Sdk,
        ..CLibrary::new(format!("Apple's {name} SDK"), vec![root])
    })
}
