//! Any text as a module, whose types are resolved, described and checked as in a user's build.

#![no_main]

use layout_check::derived::{Claim, Compilers, Message, Shape, Targets, check_claim};
use layout_compare::{Rules, compare, release};
use layout_core::{Target, TargetSet};
use layout_syntax::{
    Context, CrateId, CrateRoot, Fact, Files, Host, ModulePath, Request, Subject, TargetViews,
};

struct NoCargo;

impl Host for NoCargo {
    fn option(
        &self,
        _: CrateId,
        (name, _): (&str, Option<&str>),
        by_default: Option<TargetSet>,
    ) -> Fact<TargetSet> {
        match by_default {
            Some(targets) => Fact::Known(targets),
            None if name == "set" => Fact::Known(TargetSet::ALL),
            None => Fact::unknown("there is no cargo", "do without"),
        }
    }

    fn env(&self, _: CrateId, _: &str) -> Option<String> {
        None
    }

    fn has_dependency(&self, _: CrateId, name: &str) -> bool {
        name == "libc"
    }

    fn dependency(&self, _: CrateId, _: &str) -> Result<(CrateId, CrateRoot), String> {
        Err("there is none".into())
    }
}

fn resolve(text: &str) -> Option<()> {
    let [build, other] = ["x86_64-unknown-linux-gnu", "avr-none"].map(|triple| Target::find(triple).unwrap());
    let files = Files::default();
    let context = Context::default();
    let named = TargetSet::of(other);
    let mut views = TargetViews::new(&NoCargo, &files, None, build);
    let module = views.parse_from_tokens(text).ok()?;
    for listed in views.list(&module, None, &context, named).ok()?.types {
        let per_target = views.per_target(&Subject::item(&listed.location), &context, named);
        let shape = Shape::resolved(views.describe(&per_target).leak());
        let targets = named.to_bytes();
        for claim in [Claim::Same(Targets::Table(&targets)), Claim::NoPadding(Targets::Table(&targets))] {
            let mut message = Message::EMPTY;
            let verdict = check_claim(
                &shape,
                &listed.name,
                &claim,
                Compilers::building_for(build, false),
                &mut message,
            );
            assert_eq!(verdict.is_ok(), message.as_str().is_empty());
        }
    }
    let request = Request { all: true, is_for_comparison: true, ..Request::default() };
    let mut interface_on = |target| {
        let path = ModulePath { location: &module, path: None };
        Some(views.declared(path, &context, target, &request, &|_| true)?.interface)
    };
    let [here, there] = [interface_on(build)?, interface_on(other)?];
    // The other target's items stand in for a header's, and for an earlier release's.
    let rules = Rules { all: true, ..Rules::default() };
    std::hint::black_box(compare(&here, &there, &rules, build));
    let [new, old] = [&here, &there].map(release::view);
    std::hint::black_box(release::compare(&old, &new, &rules, build));
    Some(())
}

// The macro never frees a description, so run this with `-detect_leaks=0`.
libfuzzer_sys::fuzz_target!(|text: &str| {
    // It must not read whatever file the text names.
    if !text.contains("include") && !text.contains("path") {
        let thread = std::thread::Builder::new().stack_size(256 << 20);
        std::thread::scope(|scope| thread.spawn_scoped(scope, || resolve(text)).unwrap().join().unwrap());
    }
});
