//! How cargo built each dependency, from the records in its build directory.
//!
//! | of a unit | before cargo's new layout | with it |
//! |---|---|---|
//! | fingerprint | `.fingerprint/PACKAGE-HASH/` | `build/PACKAGE/HASH/fingerprint/` |
//! | compiled files | `deps/` | `build/PACKAGE/HASH/out/` |
//! | what a script printed | `build/PACKAGE-HASH/output` | `build/PACKAGE/HASH/run/stdout` |

use std::fs::read_to_string;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use layout_syntax::Fact;

use super::{Arguments, Cfg, parse_cfg};
use crate::limits::DEPENDENCY_WAIT_SECONDS;

const WAIT: Duration = Duration::from_secs(DEPENDENCY_WAIT_SECONDS);

/// How long a wrapper and cargo may take to record a unit once its code is there.
const RECORDING: Duration = Duration::from_secs(30);
/// A wait that is longer gets a note.
const SILENCE: Duration = Duration::from_secs(5);

/// Every unit that cargo has built for one profile and target.
pub struct Units {
    all: Vec<Unit>,
    /// Whether cargo may still be making the code of a dependency.
    is_pipelined: bool,
}

#[derive(Clone)]
struct Unit {
    package: String,
    hash: String,
    fingerprint: PathBuf,
    compiled: PathBuf,
    printed: PathBuf,
    out_dir: PathBuf,
}

/// What a library was built with.
pub struct Record {
    /// Its features, and the options of `RUSTFLAGS`.
    pub cfg: Vec<Cfg>,
    pub script: Option<ScriptRun>,
    /// Each dependency's name in the code, and the hash of its fingerprint.
    pub dependencies: Vec<(String, u64)>,
}

/// What a build script gave.
pub struct ScriptRun {
    pub cfg: Vec<Cfg>,
    pub out_dir: PathBuf,
}

fn entries(directory: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
}

impl Units {
    /// Those beside the one that made this `.d` file.
    pub fn around(sources: &Path, is_pipelined: bool) -> Self {
        let above = |levels| sources.ancestors().nth(levels).unwrap_or(Path::new(""));
        if above(2).join("fingerprint").is_dir() {
            let compiled = above(1).file_name().unwrap_or_default();
            let of_package = |(package, directory): (String, PathBuf)| {
                entries(&directory).map(move |(hash, unit)| Unit {
                    package: package.clone(),
                    hash,
                    fingerprint: unit.join("fingerprint"),
                    compiled: unit.join(compiled),
                    printed: unit.join("run/stdout"),
                    out_dir: unit.join("out"),
                })
            };
            return Self { all: entries(above(4)).flat_map(of_package).collect(), is_pipelined };
        }
        let unit = |(name, fingerprint): (String, PathBuf)| {
            let (package, hash) = name.rsplit_once('-')?;
            let printed = above(2).join("build").join(&name).join("output");
            Some(Unit {
                package: package.into(),
                hash: hash.into(),
                fingerprint,
                compiled: above(1).into(),
                out_dir: printed.with_file_name("out"),
                printed,
            })
        };
        Self { all: entries(&above(2).join(".fingerprint")).filter_map(unit).collect(), is_pipelined }
    }

    /// Of the library that made this `.d` file.
    pub fn record(&self, sources: &Path) -> Fact<Record> {
        let stem = sources.file_stem().unwrap_or_default().to_string_lossy();
        match self.read_record(&stem) {
            Some(record) => Fact::Known(record),
            None => Fact::unknown(
                format!("cargo's build directory does not say how `{stem}` was built"),
                "run `cargo clean` and build again",
            ),
        }
    }

    /// `stem` is the library's name and hash. A library that is also a `cdylib` or a `dylib` has no hash there.
    fn read_record(&self, stem: &str) -> Option<Record> {
        let is_it = |unit: &&Unit| match stem.split_once('-') {
            Some((_, hash)) => unit.hash == hash,
            None => {
                unit.fingerprint.join(format!("lib-{stem}")).exists() && !unit.file(stem, "", "d").exists()
            }
        };
        let unit = self.all.iter().filter(is_it).max_by_key(|unit| modified(&unit.started()))?;
        self.wait_for(&[unit], stem.split('-').next()?, || unit.is_done().then_some(()));
        let (_, json) = unit.files("lib-").find(|(name, _)| name.ends_with(".json"))?;
        let json = read_to_string(json).ok()?;
        let strings = |text: &str| text.split('"').skip(1).step_by(2).map(String::from).collect::<Vec<_>>();
        let features = between(&json, r#""features":"["#, r#"]""#)?.replace('\\', "");
        // A flag's own quotes are escaped, and mean nothing to `parse_cfg`.
        let flags = strings(&between(&json, r#""rustflags":["#, "],")?.replace(r#"\""#, ""));
        let flags =
            Arguments::parse("", flags).cfg.into_iter().filter(|(name, _)| name != "debug_assertions");
        let cfg = strings(&features)
            .into_iter()
            .map(|feature| ("feature".into(), Some(feature)))
            .chain(flags)
            .collect();
        let dependency = |entry: &str| Some((strings(entry).pop()?, entry.rsplit(',').next()?.parse().ok()?));
        let dependencies =
            between(&json, r#""deps":["#, r#"],"local""#)?.split_terminator(']').map(dependency);
        let dependencies: Vec<(String, u64)> = dependencies.collect::<Option<_>>()?;
        let script = match dependencies.iter().find(|(name, _)| name.starts_with("build_script_")) {
            Some(&(_, hash)) => Some(self.script(&unit.package, hash)?),
            None => None,
        };
        Some(Record { cfg, script, dependencies })
    }

    fn script(&self, package: &str, hash: u64) -> Option<ScriptRun> {
        let unit =
            self.all.iter().find(|unit| unit.package == package && unit.named("run-", hash).is_some())?;
        let printed = String::from_utf8_lossy(&std::fs::read(&unit.printed).ok()?).into_owned();
        let option = |line: &str| {
            Some(parse_cfg(
                line.trim().strip_prefix("cargo:")?.trim_start_matches(':').strip_prefix("rustc-cfg=")?,
            ))
        };
        Some(ScriptRun { cfg: printed.lines().filter_map(option).collect(), out_dir: unit.out_dir.clone() })
    }

    /// The `.d` file of the library whose fingerprint has this hash. `name` is likely its package's.
    pub fn sources(&self, name: &str, hash: u64) -> Option<PathBuf> {
        let sources = |unit: &Unit| {
            let library = unit.named("lib-", hash)?.replace('-', "_");
            let without_hash = unit.compiled.join(format!("{library}.d"));
            let with_hash = unit.file(&library, "", "d");
            Some(if without_hash.exists() && !with_hash.exists() { without_hash } else { with_hash })
        };
        let likely: Vec<_> = self.all.iter().filter(|unit| unit.package.replace('-', "_") == name).collect();
        let among_likely = || likely.iter().copied().find_map(sources);
        among_likely()
            .or_else(|| self.all.iter().find_map(sources))
            .or_else(|| self.wait_for(&likely, name, among_likely))
    }

    /// Waits until `look` finds something, but only while one of `units` is having its code made.
    /// `cargo build` starts on a crate once its dependencies have their metadata, but writes their
    /// fingerprints only when they have their code too.
    fn wait_for<T>(&self, units: &[&Unit], library: &str, look: impl Fn() -> Option<T>) -> Option<T> {
        let start = Instant::now();
        let mut has_spoken = false;
        loop {
            let is_running = self.is_pipelined && units.iter().any(|unit| unit.is_making_code(library));
            match look() {
                None if is_running && start.elapsed() < WAIT => std::thread::sleep(Duration::from_millis(20)),
                found => return found,
            }
            if start.elapsed() > SILENCE && !std::mem::replace(&mut has_spoken, true) {
                eprintln!(
                    "note: target-layout is waiting for cargo to finish `{library}`, to read its features"
                );
            }
        }
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Unit {
    fn files(&self, prefix: &str) -> impl Iterator<Item = (String, PathBuf)> {
        entries(&self.fingerprint).filter(move |(name, _)| name.starts_with(prefix))
    }

    /// The rest of the name of its file that starts with `prefix` and holds this hash.
    fn named(&self, prefix: &str, hash: u64) -> Option<String> {
        let digits = format!("{:016x}", hash.swap_bytes());
        let holds = |path: &Path| read_to_string(path).is_ok_and(|text| text == digits);
        let (name, _) = self.files(prefix).find(|(name, path)| !name.ends_with(".json") && holds(path))?;
        Some(name[prefix.len()..].into())
    }

    fn file(&self, library: &str, prefix: &str, extension: &str) -> PathBuf {
        self.compiled.join(format!("{prefix}{library}-{}.{extension}", self.hash))
    }

    fn started(&self) -> PathBuf {
        self.fingerprint.join("invoked.timestamp")
    }

    fn has(&self, is_it: fn(&str, &str) -> bool) -> bool {
        entries(&self.fingerprint)
            .any(|(name, path)| read_to_string(path).is_ok_and(|text| is_it(&name, &text)))
    }

    /// Cargo empties the file with the hash when it starts on a unit again.
    fn is_done(&self) -> bool {
        self.has(|name, text| !name.starts_with("dep-") && text.len() == 16)
            && self.has(|name, text| name.ends_with(".json") && text.ends_with('}'))
    }

    /// Whether its latest run has made its metadata, has not failed, and has yet to be recorded.
    fn is_making_code(&self, library: &str) -> bool {
        let started = modified(&self.started());
        let made = |prefix, extension| {
            modified(&self.file(library, prefix, extension)).filter(|made| Some(*made) >= started)
        };
        // An incremental build reuses unchanged metadata with its old time, but writes the `.d` file again.
        let reused = || made("", "d").filter(|_| self.file(library, "lib", "rmeta").exists());
        let is_recent = |time: SystemTime, limit| time.elapsed().is_ok_and(|age| age < limit);
        !self.is_done()
            && made("lib", "rmeta").or_else(reused).is_some_and(|metadata| is_recent(metadata, WAIT))
            && made("lib", "rlib").is_none_or(|code| is_recent(code, RECORDING))
            && !self.has(|name, text| name.starts_with("output-") && text.contains(r#""level":"error""#))
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

#[test]
fn only_a_unit_with_fresh_metadata_and_no_old_code_is_waited_for() {
    let directory = tempfile::tempdir().unwrap();
    let path = || directory.path().to_owned();
    let package = String::new();
    let hash = "1".into();
    let unit =
        Unit { package, hash, fingerprint: path(), compiled: path(), printed: path(), out_dir: path() };
    let write = |file: PathBuf, seconds_ago| {
        let time = SystemTime::now() - Duration::from_secs(seconds_ago);
        std::fs::File::create(file).unwrap().set_modified(time).unwrap();
        unit.is_making_code("a")
    };
    assert!(!write(unit.started(), 1000));
    assert!(!write(unit.file("a", "lib", "rmeta"), 900));
    assert!(write(unit.file("a", "lib", "rmeta"), 60));
    assert!(!write(unit.file("a", "lib", "rmeta"), 2000));
    assert!(write(unit.file("a", "", "d"), 60));
    assert!(!write(unit.file("a", "lib", "rlib"), 50));
}
