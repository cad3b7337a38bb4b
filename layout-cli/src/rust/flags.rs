//! The flags for rustc that set `cfg` options: `--cfg`, and those among cargo's `rustflags`.

use std::cell::OnceCell;

use anyhow::{Result, anyhow, bail};
use cargo_platform::{Cfg, Ident, Platform};
use layout_core::Target;
use layout_syntax::RustcFlag;

use super::cargo::{self, Config};

pub type CfgOption = (String, Option<String>);

/// Any other flag is dropped: some can make rustc load a library.
#[derive(Default)]
pub struct Flags {
    cfg: Vec<CfgOption>,
    /// The options that the user says are off.
    denied: Vec<CfgOption>,
    /// What `-C panic` says.
    pub panic: Option<String>,
    /// Each `-C target-cpu` and `-C target-feature`.
    processor: Vec<String>,
    target_features: OnceCell<Result<Vec<String>, String>>,
}

pub fn parse_cfg(option: &str) -> Result<CfgOption> {
    let (name, value) =
        option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value.trim())));
    let name = name.trim();
    if name.is_empty() || !name.chars().all(unicode_ident::is_xid_continue) {
        bail!("`--cfg {option}` should be NAME or NAME=\"VALUE\"");
    }
    // A shell takes the quotes off unless they are escaped.
    Ok((name.into(), value.map(|value| value.trim_matches('"').into())))
}

impl Flags {
    /// A package's configuration, if there is a package, and then the user's `--cfg`.
    pub fn new(config: Option<&Config>, target: &Target, given: &[String]) -> Result<Self> {
        let mut flags = Self::default();
        if let Some(config) = config {
            // Which `cfg(…)` tables apply depends on the flags without them.
            let without_tables = Self::parse(&rustflags(config, target, None))?;
            let has_tables = config.platforms().any(|key| key.starts_with("cfg("));
            flags = if has_tables {
                Self::parse(&rustflags(config, target, Some(&without_tables.for_platforms(target)?)))?
            } else {
                without_tables
            };
        }
        for option in given {
            match option.trim().strip_prefix("not(").and_then(|rest| rest.strip_suffix(')')) {
                Some(denied) => flags.denied.push(parse_cfg(denied)?),
                None => flags.cfg.push(parse_cfg(option)?),
            }
        }
        Ok(flags)
    }

    fn parse(words: &[String]) -> Result<Self> {
        let mut flags = Self::default();
        for flag in RustcFlag::read_all(words.iter().cloned()) {
            match flag {
                RustcFlag::Cfg(option) => {
                    flags.cfg.push(parse_cfg(&option).map_err(|error| anyhow!("in `rustflags`, {error}"))?)
                }
                RustcFlag::Panic(strategy) => flags.panic = Some(strategy),
                RustcFlag::Processor(option) => flags.processor.push(format!("-C{option}")),
                RustcFlag::DebugAssertions(is_on) => {
                    flags.cfg.retain(|(name, _)| name != "debug_assertions");
                    if is_on { &mut flags.cfg } else { &mut flags.denied }
                        .push(("debug_assertions".into(), None));
                }
                RustcFlag::Operand(word) | RustcFlag::Other(_, word) if word.starts_with('@') => {
                    bail!("`rustflags` has `{word}`, and no file of arguments is read; write its flags out");
                }
                _ => {}
            }
        }
        Ok(flags)
    }

    pub fn sets(&self, name: &str, value: Option<&str>) -> bool {
        self.cfg.iter().any(|(own, own_value)| own == name && own_value.as_deref() == value)
    }

    pub fn options(&self) -> impl Iterator<Item = String> {
        self.cfg.iter().map(|(name, _)| name.clone())
    }

    pub fn denies(&self, name: &str, value: Option<&str>) -> bool {
        self.denied.iter().any(|(own, own_value)| own == name && own_value.as_deref() == value)
    }

    /// Whether the user says that an option is off, or gives it another value.
    pub fn rules_out(&self, name: &str, value: Option<&str>) -> bool {
        self.denies(name, value) || self.denies(name, None) || self.cfg.iter().any(|(own, _)| own == name)
    }

    /// The flags again, for cargo to choose dependencies by.
    pub fn arguments(&self) -> Vec<String> {
        let cfg = self.cfg.iter().map(|(name, value)| match value {
            Some(value) => format!("--cfg={name}={value:?}"),
            None => format!("--cfg={name}"),
        });
        let panic = self.panic.iter().map(|strategy| format!("-Cpanic={strategy}"));
        cfg.chain(panic).chain(self.processor.iter().cloned()).collect()
    }

    /// Every `target_feature` that is on. Only rustc knows what a CPU or a feature implies.
    pub fn target_features(&self, target: &Target) -> Result<&[String]> {
        let ask = || {
            if self.processor.is_empty() {
                let own = target.cfg().filter(|(name, _)| *name == "target_feature");
                return Ok(own.filter_map(|(_, value)| value.map(String::from)).collect());
            }
            let mut rustc = cargo::rustc();
            rustc.command.args(["--print=cfg", "--target", target.triple()]).args(&self.processor);
            let printed =
                rustc.run().map_err(|error| format!("cannot tell what `rustflags` turns on: {error:#}"))?;
            let values = printed.lines().filter_map(|line| line.strip_prefix("target_feature="));
            Ok(values.map(|value| value.trim_matches('"').into()).collect())
        };
        self.target_features.get_or_init(ask).as_deref().map_err(|error| anyhow!("{error}"))
    }

    /// The options that a `[target.'cfg(…)']` table is tested against.
    pub fn for_platforms(&self, target: &Target) -> Result<Vec<Cfg>> {
        let is_replaced = |name| name == "target_feature" || (name == "panic" && self.panic.is_some());
        let mut options: Vec<(&str, Option<&str>)> =
            target.cfg().filter(|(name, _)| !is_replaced(*name)).collect();
        options.extend(self.target_features(target)?.iter().map(|it| ("target_feature", Some(it.as_str()))));
        options.extend(self.panic.as_deref().map(|strategy| ("panic", Some(strategy))));
        options.extend(self.cfg.iter().map(|(name, value)| (name.as_str(), value.as_deref())));
        let cfg = |(name, value): (&str, Option<&str>)| {
            let name = Ident { name: name.into(), raw: false };
            match value {
                Some(value) => Cfg::KeyPair(name, value.into()),
                None => Cfg::Name(name),
            }
        };
        Ok(options.into_iter().map(cfg).collect())
    }
}

/// Cargo takes them from the first of four places that has any.
fn rustflags(config: &Config, target: &Target, cfg: Option<&[Cfg]>) -> Vec<String> {
    if let Ok(encoded) = std::env::var("CARGO_ENCODED_RUSTFLAGS") {
        return encoded.split('\x1f').map(Into::into).collect();
    } else if let Ok(spaced) = std::env::var("RUSTFLAGS") {
        return spaced.split_whitespace().map(Into::into).collect();
    }
    let holds = |key: &&str| match (key.parse(), cfg) {
        (Ok(Platform::Cfg(predicate)), Some(cfg)) => predicate.matches(cfg),
        _ => false,
    };
    // A dot in a triple separates keys.
    let own = ["target"].into_iter().chain(target.triple().split('.')).chain(["rustflags"]).collect();
    let tables =
        [own].into_iter().chain(config.platforms().filter(holds).map(|key| vec!["target", key, "rustflags"]));
    let for_target: Vec<_> = tables.flat_map(|keys: Vec<_>| config.words(&keys)).collect();
    if for_target.is_empty() { config.words(&["build", "rustflags"]) } else { for_target }
}
