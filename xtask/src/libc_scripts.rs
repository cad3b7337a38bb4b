//! Runs libc's build script for every target, to learn which `cfg` options it sets.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use layout_syntax::libc::Script;
use testkit::process::{cache_dir, stdout_of};
use testkit::{crates, parallel_map};

use crate::measure::Target;

/// Releases of 0.2. A release between two of them is known too, if it has the script of either.
const RELEASES: [u32; 26] = [
    126, 139, 147, 149, 150, 153, 155, 158, 159, 161, 164, 169, 170, 171, 172, 174, 175, 177, 178, 182, 184,
    186, 189, 190, 191, 192,
];

/// What a script can learn of the machine that builds.
struct Machine {
    name: &'static str,
    /// Its only programs, and what each prints.
    programs: &'static [(&'static str, &'static str)],
    variables: &'static [(&'static str, &'static str)],
}

/// The extremes. An option on which they differ does not follow from the target.
const MACHINES: [Machine; 3] = [
    Machine { name: "bare", programs: &[("rustc", "rustc 1.88.0")], variables: &[] },
    Machine {
        name: "old",
        programs: &[("rustc", "rustc 1.88.0"), ("emcc", "1.0.0"), ("freebsd-version", "10.0")],
        variables: &[("WIND_RELEASE_ID", "1.0")],
    },
    Machine {
        name: "new",
        programs: &[("rustc", "rustc 1.999.0-nightly"), ("emcc", "99.0.0"), ("freebsd-version", "15.0")],
        variables: &[("WIND_RELEASE_ID", "99.0")],
    },
];

pub struct Measured<'t> {
    pub version: String,
    pub hash: u64,
    /// The triples that get each option, or `None` if the machine has a say.
    pub options: BTreeMap<String, Option<Vec<&'t str>>>,
}

pub fn measure(targets: &[Target]) -> Result<Vec<Measured<'_>>> {
    MACHINES.iter().try_for_each(Machine::install)?;
    let mut scripts: Vec<Measured<'_>> = Vec::new();
    for release in RELEASES {
        let version = format!("0.2.{release}");
        let source = crates::fetch("libc", &version).join("build.rs");
        let text = std::fs::read_to_string(&source)?;
        let hash = Script::hash(&text);
        if scripts.iter().all(|earlier| earlier.hash != hash) {
            let options = options(&compile(&source, hash), &text, targets)?;
            scripts.push(Measured { version, hash, options });
        }
    }
    Ok(scripts)
}

fn compile(source: &Path, hash: u64) -> PathBuf {
    let program = cache_dir("libc-scripts").join(format!("{hash:016x}"));
    if !program.exists() {
        stdout_of(
            Command::new("rustc").args(["--edition=2021", "-Awarnings", "-o"]).args([&program, source]),
        );
    }
    program
}

fn options<'t>(
    program: &Path,
    text: &str,
    targets: &'t [Target],
) -> Result<BTreeMap<String, Option<Vec<&'t str>>>> {
    // Targets that differ in nothing that the script names need only one run.
    let inputs: Vec<Variables> = targets.iter().map(|target| variables(target, text)).collect();
    let distinct: Vec<&Variables> = inputs.iter().collect::<BTreeSet<_>>().into_iter().collect();
    let outputs = MACHINES.each_ref().map(|machine| {
        let outputs = parallel_map(&distinct, |input| machine.run(program, input));
        let output = |input| outputs[distinct.partition_point(|earlier| *earlier < input)].clone();
        inputs.iter().map(output).collect::<Vec<_>>()
    });
    // An older script declares nothing, but spells out all that it may set.
    let mut names: BTreeSet<&str> =
        names_after("rustc-cfg=", text).chain(names_after("set_cfg(\"", text)).collect();
    for output in outputs.iter().flatten() {
        names.extend(names_after("cargo:rustc-cfg=", output));
        names.extend(names_after("check-cfg=cfg(", output).filter(|name| !name.starts_with("target_")));
        ensure!(
            output
                .lines()
                .filter_map(|line| line.strip_prefix("cargo:rustc-cfg="))
                .all(|set| names.contains(set)),
            "a script of libc's gives an option a value, which the table cannot hold:\n{output}"
        );
    }
    let triples = |name: &str| {
        let [first, others @ ..] = outputs.each_ref().map(|outputs| {
            let sets = |output| names_after("cargo:rustc-cfg=", output).any(|set| set == name);
            let chosen = targets.iter().zip(outputs).filter(|(_, output)| sets(output));
            chosen.map(|(target, _)| target.triple.as_str()).collect::<Vec<_>>()
        });
        others.iter().all(|other| *other == first).then_some(first)
    };
    Ok(names.into_iter().map(|name| (name.to_owned(), triples(name))).collect())
}

type Variables = BTreeMap<String, String>;

/// The variables that cargo derives from a target, and that a script with this text names.
fn variables(target: &Target, text: &str) -> Variables {
    let mut all = Variables::from([("TARGET".into(), target.triple.clone())]);
    for option in &target.cfg {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let entry = all.entry(format!("CARGO_CFG_{}", name.to_uppercase()));
        entry.and_modify(|values| *values += &format!(",{value}")).or_insert_with(|| value.into());
    }
    all.retain(|name, _| text.contains(&format!("\"{name}\"")));
    all
}

fn names_after<'a>(marker: &'a str, text: &'a str) -> impl Iterator<Item = &'a str> {
    let name = |rest: &'a str| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    text.split(marker).skip(1).filter_map(name).filter(|name| !name.is_empty())
}

impl Machine {
    fn directory(&self) -> PathBuf {
        cache_dir(&format!("libc-scripts/{}", self.name))
    }

    fn install(&self) -> Result<()> {
        for (name, version) in self.programs {
            let path = self.directory().join(name);
            std::fs::write(&path, format!("#!/bin/sh\necho '{version}'\n"))?;
            std::fs::set_permissions(path, PermissionsExt::from_mode(0o755))?;
        }
        Ok(())
    }

    /// What the script prints.
    fn run(&self, program: &Path, of_target: &Variables) -> String {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", self.directory()).env("RUSTC", "rustc");
        // It makes a script of 2023 declare its options, as the later ones always do.
        command.env("LIBC_CHECK_CFG", "1").envs(self.variables.iter().copied());
        stdout_of(command.envs(of_target))
    }
}
