//! How cargo built each dependency, from the records in its build directory.
//!
//! | of a unit | before cargo's new layout | with it |
//! |---|---|---|
//! | fingerprint | `.fingerprint/PACKAGE-HASH/` | `build/PACKAGE/HASH/fingerprint/` |
//! | compiled files | `deps/` | `build/PACKAGE/HASH/out/` |
//! | what a script printed | `build/PACKAGE-HASH/output` | `build/PACKAGE/HASH/run/stdout` |

use std::fs::read_to_string;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Arguments, Cfg, parse_cfg};
use crate::limits::DEPENDENCY_WAIT_SECONDS;

const WAIT: Duration = Duration::from_secs(DEPENDENCY_WAIT_SECONDS);

/// Every unit that cargo has built for one profile and target.
pub struct Units(Vec<Unit>);

#[derive(Clone)]
struct Unit {
    package: String,
    hash: String,
    fingerprint: PathBuf,
    compiled: PathBuf,
    printed: PathBuf,
}

/// What a library was built with.
pub struct Record {
    /// Its features, and the options of `RUSTFLAGS`.
    pub cfg: Vec<Cfg>,
    /// The options of its build script, if it has one.
    pub script: Option<Vec<Cfg>>,
    /// Each dependency's name in the code, and the hash of its fingerprint.
    pub dependencies: Vec<(String, u64)>,
}

fn entries(directory: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
}

impl Units {
    /// Those beside the one that made this `.d` file.
    pub fn around(sources: &Path) -> Self {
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
                })
            };
            return Self(entries(above(4)).flat_map(of_package).collect());
        }
        let unit = |(name, fingerprint): (String, PathBuf)| {
            let (package, hash) = name.rsplit_once('-')?;
            let printed = above(2).join("build").join(&name).join("output");
            Some(Unit {
                package: package.into(),
                hash: hash.into(),
                fingerprint,
                compiled: above(1).into(),
                printed,
            })
        };
        Self(entries(&above(2).join(".fingerprint")).filter_map(unit).collect())
    }

    /// Of the library that made this `.d` file.
    pub fn record(&self, sources: &Path) -> Option<Record> {
        let (_, hash) = sources.file_stem()?.to_str()?.rsplit_once('-')?;
        let unit = self.0.iter().find(|unit| unit.hash == hash)?;
        unit.wait(WAIT);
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

    fn script(&self, package: &str, hash: u64) -> Option<Vec<Cfg>> {
        let unit =
            self.0.iter().find(|unit| unit.package == package && unit.named("run-", hash).is_some())?;
        let printed = String::from_utf8_lossy(&std::fs::read(&unit.printed).ok()?).into_owned();
        let option = |line: &str| {
            Some(parse_cfg(line.strip_prefix("cargo:")?.trim_start_matches(':').strip_prefix("rustc-cfg=")?))
        };
        Some(printed.lines().filter_map(option).collect())
    }

    /// The `.d` file of the library whose fingerprint has this hash. `name` is likely its package's.
    pub fn sources(&self, name: &str, hash: u64) -> Option<PathBuf> {
        let sources = |unit: &Unit| {
            Some(unit.compiled.join(format!(
                "{}-{}.d",
                unit.named("lib-", hash)?.replace('-', "_"),
                unit.hash
            )))
        };
        let likely = || self.0.iter().filter(|unit| unit.package.replace('-', "_") == name);
        likely().chain(&self.0).chain(likely().inspect(|unit| unit.wait(WAIT))).find_map(sources)
    }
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

    /// `cargo build` starts on a crate once its dependencies have their metadata, but writes their
    /// fingerprints only when they have their code too.
    fn wait(&self, limit: Duration) {
        let start = Instant::now();
        let is_running = || {
            let has = |is_it: fn(&str, &str) -> bool| {
                entries(&self.fingerprint)
                    .any(|(name, path)| read_to_string(path).is_ok_and(|text| is_it(&name, &text)))
            };
            // cargo empties the file with the hash when it starts on a unit again.
            let is_done = has(|name, text| !name.starts_with("dep-") && text.len() == 16)
                && has(|name, text| name.ends_with(".json") && text.ends_with('}'));
            let started = self.fingerprint.join("invoked.timestamp").metadata().and_then(|it| it.modified());
            // What an interrupted build left behind will never be done.
            !is_done
                && started.is_ok_and(|started| started.elapsed().is_ok_and(|age| age < limit))
                && !has(|name, text| name.starts_with("output-") && text.contains(r#""level":"error""#))
        };
        while start.elapsed() < limit && is_running() {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

#[test]
fn the_wait_for_a_unit_that_never_finishes_ends_at_its_limit() {
    let directory = tempfile::tempdir().unwrap();
    let fingerprint = directory.path().to_owned();
    let limit = Duration::from_millis(100);
    let started = fingerprint.join("invoked.timestamp");
    std::fs::write(&started, "").unwrap();
    let compiled = PathBuf::new();
    let printed = PathBuf::new();
    Unit { package: String::new(), hash: String::new(), fingerprint, compiled, printed }.wait(limit);
    assert!(started.metadata().unwrap().modified().unwrap().elapsed().unwrap() >= limit);
}
