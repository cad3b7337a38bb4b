//! Headers that a library's own build writes, one for each target, such as `glibconfig.h`.

use std::path::{Path, PathBuf};

use layout_core::Target;

use super::system::{is_c_library_header, is_multiarch};

const INSTALLED: &str = "/usr/include";
const TEMPLATES: [&str; 3] = ["in", "cmake", "cmakein"];

/// One that keeps a target out.
pub struct Configured {
    /// As `#include` must find it.
    name: String,
    origin: Origin,
}

enum Origin {
    /// This machine's own copy.
    Installed(PathBuf),
    /// What the library's build makes it from.
    Template(PathBuf),
    /// It only chooses among this system's architectures, and the headers beside it would include it still.
    Chooser(PathBuf),
}

/// The copy that Debian keeps for this machine's architecture alone.
fn in_multiarch(name: &Path) -> Option<PathBuf> {
    let name: PathBuf = name.iter().skip_while(|part| is_multiarch(Path::new(part))).collect();
    let directories = Path::new(INSTALLED).read_dir().ok()?.flatten().map(|entry| entry.path());
    directories.filter(|it| is_multiarch(it)).map(|it| it.join(&name)).filter(|it| it.is_file()).min()
}

impl Configured {
    /// For a header that `includer` could not find. `withheld` are pkg-config's directories for this machine.
    pub fn missing(name: &str, includer: Option<&str>, withheld: &[PathBuf], is_host: bool) -> Option<Self> {
        let installed = || {
            let own = withheld.iter().map(|directory| directory.join(name)).find(|it| it.is_file());
            own.or_else(|| in_multiarch(name.as_ref())).filter(|_| !is_host).map(Origin::Installed)
        };
        let template = || {
            let near = Path::new(includer?).ancestors().skip(1).take(2);
            let mut all =
                near.flat_map(|directory| TEMPLATES.map(|end| directory.join(format!("{name}.{end}"))));
            all.find(|it| it.is_file()).map(Origin::Template)
        };
        let origin = installed().or_else(template).filter(|_| !is_c_library_header(name))?;
        Some(Self { name: name.into(), origin })
    }

    /// For a header that has an error.
    pub fn failing(file: &str) -> Option<Self> {
        let name = Path::new(file).strip_prefix(INSTALLED).ok()?;
        in_multiarch(name).filter(|_| !is_c_library_header(&name.to_string_lossy()))?;
        Some(Self { name: name.file_name()?.to_string_lossy().into(), origin: Origin::Chooser(file.into()) })
    }

    pub fn advice(&self, target: &Target) -> String {
        let name = &self.name;
        let fact = match &self.origin {
            Origin::Installed(file) => format!("{} was made for this machine", file.display()),
            Origin::Template(file) => format!("the library's build makes it from {}", file.display()),
            Origin::Chooser(file) => format!("{} knows only this system", file.display()),
        };
        let wanted =
            if let Origin::Chooser(_) = self.origin { "all of the library's headers" } else { "the one" };
        format!(
            "`{name}` is configured for each target, and {fact}. Give the directory that has {wanted} for {target} with `-I`, or in \
             Cargo.toml:\n\n    [package.metadata.target-layout.target.{}]\n    include = [\"DIRECTORY\"]\n\n\
             It may start with `$OUT_DIR`, if the build script writes the header. Or set PKG_CONFIG_PATH_{}",
            toml_edit::Key::new(target.triple()),
            target.triple().replace('-', "_")
        )
    }
}
