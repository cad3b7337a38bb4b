//! Flags that make an old libclang answer questions about the target as a current one does.

use layout_core::Target;

use super::platform::option;

/// `own` are the flags that select the target.
pub fn flags(major: u32, target: &Target, own: &[String]) -> Vec<String> {
    let mut flags = Vec::new();
    if option(target, "target_vendor") != "apple" {
        return flags;
    }
    let has_environment = |name| own.iter().any(|flag| flag.contains("-apple-") && flag.ends_with(name));
    let is_simulator = has_environment("-simulator");
    let is_catalyst = has_environment("-macabi");
    // Before 16, a target with no environment is taken to have every one that clang has not heard of.
    if major < 16 && !is_simulator && !is_catalyst {
        let redefined =
            ["-U__is_target_environment", "-D__is_target_environment(name)=__is_environment_##name"];
        flags.extend(redefined.into_iter().chain(["-D__is_environment_unknown=1"]).map(String::from));
    }
    // From 18 on, a header may use these without `TargetConditionals.h`.
    if major < 18 {
        let os = option(target, "target_os");
        let is_device_system = os != "macos";
        let conditions = [
            ("OS_MAC", true),
            ("OS_OSX", !is_device_system),
            ("OS_IPHONE", is_device_system),
            ("OS_IOS", os == "ios"),
            ("OS_TV", os == "tvos"),
            ("OS_WATCH", os == "watchos"),
            ("OS_NANO", os == "watchos"),
            ("OS_MACCATALYST", is_catalyst),
            ("OS_UIKITFORMAC", is_catalyst),
            ("OS_SIMULATOR", is_simulator),
            ("IPHONE_SIMULATOR", is_simulator),
            ("OS_EMBEDDED", is_device_system && !is_simulator && !is_catalyst),
        ];
        let never = ["OS_DRIVERKIT", "OS_LINUX", "OS_UEFI", "OS_UNIX", "OS_VISION", "OS_WIN32", "OS_WINDOWS"];
        let all = conditions.into_iter().chain(never.map(|name| (name, false)));
        flags.extend(all.map(|(name, holds)| format!("-DTARGET_{name}={}", u8::from(holds))));
    }
    flags
}
