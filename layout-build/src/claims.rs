//! The claims that a type's keys make.

use std::path::PathBuf;
use std::sync::Arc;

use layout_core::TargetSet;

use crate::build::Arguments;
use crate::keys::{Diagnostic, Expect, Keys, Named, Spot};
use crate::pins::Pins;

/// The owned form of `layout_check::derived::Claim`.
#[derive(Clone)]
pub struct Claim {
    /// `None` for the target being built.
    pub targets: Option<Named>,
    pub kind: ClaimKind,
}

#[derive(Clone)]
pub enum ClaimKind {
    Abi,
    Same,
    Exact,
    Expect(Expect),
    NoPadding,
    /// By its index in [`Keys::same_as`].
    SameAs(usize),
    /// Those of [`Claims::pins`].
    Pins,
}

impl Claim {
    pub fn needs_this_build(&self) -> bool {
        self.targets.is_none() || matches!(self.kind, ClaimKind::Same | ClaimKind::Exact)
    }
}

#[derive(Clone, Default)]
pub struct Claims {
    pub list: Vec<Claim>,
    /// Every triple that one is about.
    pub named: TargetSet,
    /// Those, and the targets of a module's pin files. The type is resolved for each, for `layout_of`.
    pub resolved: TargetSet,
    /// The type's own pin files, each by its index in [`Keys::pins`]. A module checks its own.
    pub pins: Vec<(usize, Arc<Pins>)>,
    /// The name by which those find the type, unless it has a `c_name`.
    pub name: String,
    /// Why some cannot be made.
    pub diagnostics: Vec<Diagnostic>,
    /// The pin files that they come from.
    pub files: Vec<PathBuf>,
}

impl Claims {
    /// `name` is that by which `pins` finds the type.
    pub fn of(keys: &Keys, name: &str) -> Self {
        let mut claims = Self { name: name.into(), ..Self::default() };
        if keys.targets.is_some() {
            claims.add(keys.targets.clone(), if keys.is_exact { ClaimKind::Exact } else { ClaimKind::Same });
        }
        for expect in &keys.expects {
            claims.add(expect.targets.clone(), ClaimKind::Expect(expect.clone()));
        }
        for index in 0..keys.pins.len() {
            claims.add_pins(keys, index);
        }
        if !claims.pins.is_empty() {
            let triples = claims.pins.iter().fold(TargetSet::NONE, |all, (_, pins)| all | pins.targets);
            claims.add(Some(Named { triples, datalayouts: Vec::new() }), ClaimKind::Pins);
        }
        claims.resolved |= claims.named;

        // These hold in this build and on every target that another key names.
        let everywhere = keys.no_padding.then_some(ClaimKind::NoPadding).into_iter();
        for kind in everywhere.chain((0..keys.same_as.len()).map(ClaimKind::SameAs)) {
            let named = keys.targets.iter().chain(keys.expects.iter().flat_map(|expect| &expect.targets));
            let datalayouts = named.flat_map(|named| &named.datalayouts).cloned().collect();
            claims.add(None, kind.clone());
            claims.add(Some(Named { triples: claims.resolved, datalayouts }), kind);
        }
        if let Some(target) = Arguments::dependents_target() {
            claims.keep_to(target);
        }
        claims
    }

    /// Drops what does not involve this build, whose target is `target`.
    fn keep_to(&mut self, target: TargetSet) {
        self.named = TargetSet::NONE;
        for claim in &mut self.list {
            let is_about_others = !claim.needs_this_build();
            if let Some(named) = &mut claim.targets {
                if is_about_others {
                    *named = Named { triples: named.triples & target, datalayouts: Vec::new() };
                }
                self.named |= named.triples;
            }
        }
    }

    fn add(&mut self, targets: Option<Named>, kind: ClaimKind) {
        self.named |= targets.as_ref().map_or(TargetSet::NONE, |targets| targets.triples);
        self.list.push(Claim { targets, kind });
    }

    fn add_pins(&mut self, keys: &Keys, index: usize) {
        let pins = match Pins::open(&keys.pins[index], keys.package.as_deref()) {
            Ok(pins) => pins,
            Err(why) => return self.diagnostics.push(Diagnostic::new(Spot::Pins(index), why)),
        };
        self.files.push(pins.path.clone());
        if index >= keys.module_pins {
            return self.pins.push((index, pins));
        }
        let name = keys.c_name.as_deref().unwrap_or(&self.name);
        self.resolved |= pins.file.left_out;
        self.resolved |=
            pins.file.targets.iter().filter(|it| it.has_type(name)).map(|it| it.target).collect();
    }

    /// The same, for when the pin files have been checked.
    pub fn without_pins(&self) -> Self {
        let mut claims = self.clone();
        claims.list.retain(|claim| !matches!(claim.kind, ClaimKind::Pins));
        claims
    }

    /// Makes them say nothing of these targets.
    pub fn leave_out(&mut self, targets: TargetSet) {
        self.named = self.named - targets;
        for named in self.list.iter_mut().flat_map(|claim| &mut claim.targets) {
            named.triples = named.triples - targets;
        }
    }
}
