//! Seeded random crates of several files, whose types reach their fields through aliases, constants,
//! `cfg`, imports and macros.

use fastrand::Rng;

const MODULES: usize = 5;
const SCALARS: [&str; 12] =
    ["u8", "i16", "u32", "u64", "usize", "f32", "f64", "*const u8", "c_char", "c_int", "c_long", "c_ulong"];
const PREDICATES: [&str; 9] = [
    "unix",
    "windows",
    "target_pointer_width = \"64\"",
    "target_pointer_width = \"16\"",
    "target_endian = \"big\"",
    "target_os = \"linux\"",
    "any(target_arch = \"x86\", target_arch = \"arm\")",
    "all(unix, not(target_env = \"gnu\"))",
    "target_vendor = \"apple\"",
];

/// Options that the crate's build script must set for Unix, and for 64-bit targets.
const SCRIPTS_OPTIONS: [&str; 3] = ["posix", "wide", "any(windows, not(wide))"];
/// Types that the crate's root must have: a generated one, and one that a dependency's feature chooses.
const OUTSIDE_TYPES: [&str; 2] = ["crate::Generated", "crate::ByFeature"];

/// Where a file has the derive, if it is to have one.
pub const DERIVE: &str = "/* derive */";

/// What rustc needs before such a crate, where it has no `core`.
pub const WITHOUT_CORE: &str = r#"
#[rustc_intrinsic] pub const fn size_of<T>() -> usize;
#[rustc_intrinsic] pub const fn align_of<T>() -> usize;
impl Copy for usize {}
macro_rules! operators { ($($name:ident $method:ident $lang:literal $sign:tt)*) => { $(
    #[lang = $lang] trait $name<Other = Self> { type Output; fn $method(self, other: Other) -> Self::Output; }
    impl $name for usize { type Output = usize; fn $method(self, other: usize) -> usize { loop {} } }
)* } }
operators!(Add add "add" + Mul mul "mul" * BitAnd bitand "bitand" &);
"#;

/// A crate. Its root must have `c_long` and its kin, `size_of` and `align_of` in scope.
#[derive(Default)]
pub struct RandomCrate {
    /// The items of its root, in which `DIRECTORY/` starts the path of each file.
    pub root: String,
    /// Each other file's name and text.
    pub files: Vec<(String, String)>,
    /// The path of each struct, whose fields are among `f0`, `f1`, …
    pub structs: Vec<String>,
}

struct Generator {
    rng: Rng,
    /// Each name so far, with its module. A type comes with a bound on its size.
    types: Vec<(usize, String, u64)>,
    constants: Vec<(usize, String)>,
    macros: Vec<String>,
    /// The items of the module in hand.
    items: String,
    count: usize,
    has_unknowns: bool,
}

/// A crate with about `count` items, each small enough for a 16-bit target.
///
/// With `has_unknowns`, it also uses what the macros cannot know for another target: a build script's
/// options and files, a feature, a constant that is not evaluated, and a macro `pass!` that may be procedural.
pub fn generate(seed: u64, count: usize, has_unknowns: bool) -> RandomCrate {
    let (types, constants, macros, items) = Default::default();
    let mut generator =
        Generator { rng: Rng::with_seed(seed), types, constants, macros, items, count: 0, has_unknowns };
    let root = format!(
        "macro_rules! record {{ ($(#[$meta:meta])* $name:ident {{ $($body:tt)* }}) => {{\n\
         {DERIVE} #[repr(C)] $(#[$meta])* pub struct $name {{ $($body)* }} }} }}\n\
         {DERIVE} #[repr(C)] pub struct Pair<A, B = c_long, const N: usize = 2>(pub A, pub [B; N]);\n"
    );
    let mut krate = RandomCrate { root, ..RandomCrate::default() };
    for module in 0..MODULES {
        // Two files that define the same names, of which each target reads one.
        let predicate = generator.predicate();
        let sides = ["a", "b"].map(|side| format!("sys{module}{side}.rs"));
        for side in &sides {
            let word = generator.scalar();
            let length = generator.rng.u8(..5);
            krate.files.push((
                side.clone(),
                format!(
                    "use crate::*; pub type Word{module} = {word}; pub const LEN{module}: usize = {length};"
                ),
            ));
        }
        let [a, b] = sides;
        generator.items = format!(
            "use crate::*;\n#[cfg_attr({predicate}, path = \"{a}\")] #[cfg_attr(not({predicate}), path = \"{b}\")] mod sys;\npub use self::sys::*;\n"
        );
        generator.types.push((module, format!("Word{module}"), 8));
        generator.constants.push((module, format!("LEN{module}")));
        for _ in 0..count / MODULES {
            krate.structs.extend(generator.item(module));
        }
        krate.root += &format!("#[macro_use] #[path = \"DIRECTORY/m{module}.rs\"] pub mod m{module};\n");
        krate.files.push((format!("m{module}.rs"), std::mem::take(&mut generator.items)));
    }
    krate
}

impl Generator {
    /// True one time in `n`, if the crate is to have unknown facts.
    fn is_unknown(&mut self, n: u8) -> bool {
        self.has_unknowns && self.rng.u8(..n) == 0
    }

    fn predicate(&mut self) -> &'static str {
        if self.is_unknown(4) {
            return SCRIPTS_OPTIONS[self.rng.usize(..SCRIPTS_OPTIONS.len())];
        }
        PREDICATES[self.rng.usize(..PREDICATES.len())]
    }

    fn scalar(&mut self) -> &'static str {
        if self.is_unknown(25) {
            return OUTSIDE_TYPES[self.rng.usize(..OUTSIDE_TYPES.len())];
        }
        SCALARS[self.rng.usize(..SCALARS.len())]
    }

    fn name(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}{}", self.count)
    }

    /// One of the ways to name an item of `module`.
    fn path(&mut self, module: usize, name: &str) -> String {
        let (import, path) = match (self.rng.u8(..4), self.name("Renamed")) {
            (0, new) => (format!("use crate::m{module}::{name} as {new};\n"), new),
            (1, new) => (format!("mod {new} {{ pub use crate::m{module}::*; }}\n"), format!("{new}::{name}")),
            (2, _) => (String::new(), format!("super::m{module}::{name}")),
            _ => (String::new(), format!("crate::m{module}::{name}")),
        };
        self.items += &import;
        path
    }

    /// An expression of at most 7.
    fn length(&mut self) -> String {
        if self.is_unknown(8) {
            return "{ const fn own() -> usize { (size_of::<usize>() + 1) & 7 } own() }".into();
        }
        match self.rng.u8(..6) {
            0 | 1 => {
                let (module, name) = self.constants[self.rng.usize(..self.constants.len())].clone();
                self.path(module, &name)
            }
            2 => format!("(size_of::<{}>() + {}) & 7", self.ty(2).0, self.rng.u8(..4)),
            3 => format!("(align_of::<{}>() * 3 + ({})) & 7", self.scalar(), self.length()),
            _ => self.rng.u8(1..4).to_string(),
        }
    }

    fn ty(&mut self, depth: u8) -> (String, u64) {
        let (module, name, size) = self.types[self.rng.usize(..self.types.len())].clone();
        match self.rng.u8(..10) {
            0..5 if size < 300 => (self.path(module, &name), size),
            5 if !self.macros.is_empty() => {
                (format!("{}!()", self.macros[self.rng.usize(..self.macros.len())]), 8)
            }
            6 if depth == 0 => {
                let (element, size) = self.ty(1);
                let length = self.length();
                (format!("[{element}; {length}]"), size * 7)
            }
            7 if depth == 0 => {
                let (first, size) = self.ty(1);
                let second = self.scalar();
                let length = self.length();
                let rest =
                    if self.rng.bool() { format!(", {second}, {{ {length} }}") } else { String::new() };
                (format!("Pair<{first}{rest}>"), size + 72)
            }
            _ => (self.scalar().into(), 8),
        }
    }

    /// Adds an item, once or once for each side of a predicate. Gives its path if it is a struct.
    fn item(&mut self, module: usize) -> Option<String> {
        let kind = self.rng.u8(..10);
        let predicate = self.predicate();
        let name = self.name(["Alias", "Alias", "CONSTANT", "ty"].get(kind as usize).unwrap_or(&"Struct"));
        let twice = [format!("#[cfg({predicate})] "), format!("#[cfg(not({predicate}))] ")];
        let mut bound = 0;
        for condition in if self.rng.u8(..3) == 0 { twice.to_vec() } else { vec![String::new()] } {
            let (item, size) = match kind {
                0 | 1 => {
                    let (ty, size) = self.ty(0);
                    (format!("pub type {name} = {ty};"), size)
                }
                2 => (format!("pub const {name}: usize = {};", self.length()), 0),
                3 => (format!("macro_rules! {name} {{ () => {{ {} }} }}", self.scalar()), 0),
                _ => self.structure(&name),
            };
            let item = format!("{condition}{item}");
            let is_passed = kind > 3 && !item.contains("record!") && self.is_unknown(6);
            self.items += &if is_passed { format!("crate::pass! {{ {item} }}\n") } else { item + "\n" };
            bound = bound.max(size);
        }
        match kind {
            2 => self.constants.push((module, name.clone())),
            3 => self.macros.push(name.clone()),
            _ => self.types.push((module, name.clone(), bound)),
        }
        (kind > 3).then(|| format!("m{module}::{name}"))
    }

    fn structure(&mut self, name: &str) -> (String, u64) {
        let mut fields = String::new();
        let mut bound = 8;
        for index in 0..self.rng.u8(1..6) {
            let condition =
                (index > 0 && self.rng.u8(..5) == 0).then(|| format!("#[cfg({})] ", self.predicate()));
            let (ty, size) = self.ty(0);
            fields = format!("{fields}{}pub f{index}: {ty}, ", condition.unwrap_or_default());
            bound = bound + size + 8;
        }
        let packed = (self.rng.u8(..5) == 0)
            .then(|| format!("#[cfg_attr({}, repr(packed({})))]", self.predicate(), 1 << self.rng.u8(..3)));
        let packed = packed.unwrap_or_default();
        match self.rng.u8(..4) {
            0 => (format!("record! {{ {packed} {name} {{ {fields} }} }}"), bound),
            // Some are held without the derive.
            1 if !self.has_unknowns => {
                (format!("#[repr(C)] {packed} pub struct {name} {{ {fields} }}"), bound)
            }
            _ => (format!("{packed} {DERIVE} #[repr(C)] pub struct {name} {{ {fields} }}"), bound),
        }
    }
}
