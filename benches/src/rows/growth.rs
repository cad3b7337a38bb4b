//! What ten times the input costs.

use anyhow::Result;

use super::derive::ONE_TARGET;
use crate::measure::{self, Cost, interleave};
use crate::scratch::{self, Package, derive_dependency};
use crate::structs::{Nesting, Plan};
use crate::table::{Goal, Line};

const FACTOR: usize = 10;
const GOAL: f64 = 12.0;

#[derive(Clone, Copy, Debug)]
pub enum Axis {
    Structs,
    Fields,
    Nesting,
}

impl Axis {
    /// An input that measures `size` along this axis, and what to call it. It has `copies` of the
    /// wide struct or of the chain, so that the cost of starting a process does not hide the rest.
    fn input(self, size: usize, copies: usize) -> (Plan, String) {
        match self {
            Self::Structs => (Plan { structs: size, ..Plan::TYPICAL }, format!("{size} structs")),
            Self::Fields => (
                Plan { structs: copies, fields: size, ..Plan::TYPICAL },
                format!("{copies} structs of {size} fields"),
            ),
            Self::Nesting => (
                Plan { structs: copies * size, nesting: Nesting::Chains(size), ..Plan::TYPICAL },
                format!("{copies} chains nested {size} deep"),
            ),
        }
    }

    /// Times the job that `prepare` makes of an input, at `size` and at ten times that.
    fn compare<J: Fn() -> Result<Cost>>(
        self,
        verb: &str,
        (size, copies): (usize, usize),
        prepare: impl Fn(&str, Plan) -> Result<J>,
    ) -> Result<Vec<Line>> {
        compare(&format!("{self:?}"), size, |name, size| {
            let (plan, work) = self.input(size, copies);
            Ok((format!("{verb} {work}"), prepare(name, plan)?))
        })
    }
}

/// Times the job that `prepare` makes, and says what it is, for `size` and for ten times that.
fn compare<J: Fn() -> Result<Cost>>(
    axis: &str,
    size: usize,
    prepare: impl Fn(&str, usize) -> Result<(String, J)>,
) -> Result<Vec<Line>> {
    let name = |which| format!("growth-{axis}-{which}").to_lowercase();
    let (work, large) = prepare(&name("large"), size * FACTOR)?;
    let (_, small) = prepare(&name("small"), size)?;
    let [ours, theirs] = interleave([&large, &small])?;
    Ok(vec![Line {
        work,
        ours,
        instructions: None,
        goal: Goal::Growth { smaller: "a tenth of that".into(), theirs, ratio: GOAL },
    }])
}

pub fn files() -> Result<Vec<Line>> {
    compare("files", 50, |name, count| {
        let module = Plan { structs: 2, ..Plan::TYPICAL }.derived(ONE_TARGET);
        let root: String = (0..count).map(|index| format!("pub mod m{index};\n")).collect();
        let paths: Vec<_> = (0..count).map(|index| format!("src/m{index}.rs")).collect();
        let files: Vec<_> = paths
            .iter()
            .map(|path| (path.as_str(), module.as_str()))
            .chain([("src/lib.rs", root.as_str())])
            .collect();
        let package = Package::new(name, &derive_dependency(), &files)?;
        package.recheck()?;
        Ok((format!("`cargo check` of {count} files"), move || package.recheck()))
    })
}

/// In `c` and `rust`, `N` stands for each item's number.
pub fn items(kind: &str, c: &str, rust: &str) -> Result<Vec<Line>> {
    let program = &scratch::program()?;
    compare(kind, 4_000, |name, count| {
        let each = |item: &str| {
            (0..count).map(|index| item.replace('N', &index.to_string()) + "\n").collect::<String>()
        };
        let header = scratch::file(&format!("{name}.h"), &each(c))?;
        let source = format!("use core::ffi::*;\n{}", each(rust));
        let source = scratch::file(&format!("{name}.rs"), &source)?;
        let check = move || {
            measure::run(
                program().args(["check", "--all", "--deny-unmatched", "--header"]).arg(&header).arg(&source),
            )
        };
        Ok((format!("`check --all` of {count} {kind}"), check))
    })
}

/// Every function differs from C's, and is accepted anew on each run.
pub fn accept() -> Result<Vec<Line>> {
    let program = &scratch::program()?;
    compare("accept", 2_000, |name, count| {
        let source: String =
            (0..count).map(|n| format!("extern \"C\" {{ pub fn f{n}(_: i32); }}\n")).collect();
        let header: String = (0..count).map(|n| format!("void f{n}(long long);\n")).collect();
        let package = Package::new(name, "", &[("src/lib.rs", &source), ("api.h", &header)])?;
        let accept = move || {
            measure::run(
                program().args(["check", "--accept", "--header", "api.h"]).current_dir(package.path()),
            )
        };
        Ok((format!("`check --accept` of {count} findings"), accept))
    })
}

pub fn cc() -> Result<Vec<Line>> {
    let program = &scratch::program()?;
    Axis::Structs.compare("`show --cc gcc` of", (500, 1), |name, plan| {
        let header = scratch::file(&format!("{name}.h"), &plan.header())?;
        Ok(move || measure::run(program().arg("show").arg(&header).args(["--cc", "gcc"])))
    })
}

pub fn breaking() -> Result<Vec<Line>> {
    let program = &scratch::program()?;
    Axis::Structs.compare("`breaking` of", (1_000, 1), |name, plan| {
        let package = Package::new(&format!("{name}-released"), "", &[("src/lib.rs", &plan.rust(""))])?;
        Ok(move || measure::run(program().args(["breaking", "--baseline", "."]).current_dir(package.path())))
    })
}

pub fn derive(axis: Axis) -> Result<Vec<Line>> {
    let size = match axis {
        Axis::Structs => (200, 1),
        Axis::Fields => (100, 10),
        Axis::Nesting => (9, 10),
    };
    axis.compare("`cargo check` of", size, |name, plan| {
        let package = Package::checked(name, &derive_dependency(), &plan.derived(ONE_TARGET))?;
        Ok(move || package.recheck())
    })
}

pub fn show(axis: Axis) -> Result<Vec<Line>> {
    let size = match axis {
        Axis::Structs => (2_000, 1),
        Axis::Fields => (2_000, 10),
        Axis::Nesting => (20, 100),
    };
    let program = &scratch::program()?;
    axis.compare("`show`", size, |name, plan| {
        let source = scratch::file(&format!("{name}.rs"), &plan.rust(""))?;
        Ok(move || measure::run(program().arg("show").arg(&source)))
    })
}

pub fn windows_sys() -> Result<Vec<Line>> {
    let program = scratch::program()?;
    let source = testkit::crates::fetch("windows-sys", "0.101.0");
    let options = ["--all-features", "--target", "x86_64-pc-windows-msvc"];
    let ours = measure::run(program().arg("show").arg(source).args(options))?;
    Ok(vec![Line {
        work: "`show` windows-sys with all features".into(),
        ours,
        instructions: None,
        goal: Goal::Memory(1 << 30),
    }])
}
