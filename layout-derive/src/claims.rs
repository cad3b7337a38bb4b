//! The claims that a type's keys make.

use std::path::PathBuf;

use layout_check::compare::Pinning;
use layout_compare::pins::Pinned;
use layout_core::TargetSet;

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
    /// With the file's path as written.
    Pinned(Pinned<'static>, Pinning, String),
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
    /// Why some cannot be made.
    pub diagnostics: Vec<Diagnostic>,
    /// The pin files that they come from.
    pub files: Vec<PathBuf>,
}

impl Claims {
    /// `name` is that by which `pins` finds the type.
    pub fn of(keys: &Keys, name: &str) -> Self {
        let mut claims = Self::default();
        if keys.targets.is_some() {
            claims.add(keys.targets.clone(), if keys.is_exact { ClaimKind::Exact } else { ClaimKind::Same });
        }
        for expect in &keys.expects {
            claims.add(expect.targets.clone(), ClaimKind::Expect(expect.clone()));
        }
        for index in 0..keys.pins.len() {
            if let Err(diagnostic) = claims.add_pins(keys, index, keys.c_name.as_deref().unwrap_or(name)) {
                claims.diagnostics.push(diagnostic);
            }
        }

        // These hold in this build and on every target that another key names.
        let everywhere = keys.no_padding.then_some(ClaimKind::NoPadding).into_iter();
        for kind in everywhere.chain((0..keys.same_as.len()).map(ClaimKind::SameAs)) {
            let named = keys.targets.iter().chain(keys.expects.iter().flat_map(|expect| &expect.targets));
            let datalayouts = named.flat_map(|named| &named.datalayouts).cloned().collect();
            claims.add(None, kind.clone());
            claims.add(Some(Named { triples: claims.named, datalayouts }), kind);
        }
        claims
    }

    fn add(&mut self, targets: Option<Named>, kind: ClaimKind) {
        self.named |= targets.as_ref().map_or(TargetSet::NONE, |targets| targets.triples);
        self.list.push(Claim { targets, kind });
    }

    fn add_pins(&mut self, keys: &Keys, index: usize, name: &str) -> Result<(), Diagnostic> {
        let written = &keys.pins[index];
        let pins = Pins::open(written, keys.package.as_deref())
            .map_err(|why| Diagnostic::new(Spot::Pins(index), why))?;
        self.files.push(pins.path.clone());
        let is_asked_for = index >= keys.module_pins || keys.c_name.is_some();
        let found = match is_asked_for {
            true => pins.file.find(name),
            false if pins.file.mentions(name) => pins.file.find_where_pinned(name).map(|(found, _)| found),
            false => return Ok(()),
        };
        for pinned in found.map_err(|why| Diagnostic::new(Spot::PinName(index), why))? {
            let targets =
                Named { triples: pinned.targets.iter().copied().collect(), datalayouts: Vec::new() };
            let pinning = Pinning { is_strict: keys.is_strict, is_asked_for };
            self.add(Some(targets), ClaimKind::Pinned(pinned, pinning, written.clone()));
        }
        Ok(())
    }

    /// C's layouts of the type.
    pub fn pinned(&self) -> impl Iterator<Item = &Pinned<'static>> {
        self.list.iter().filter_map(|claim| match &claim.kind {
            ClaimKind::Pinned(pinned, ..) => Some(pinned),
            _ => None,
        })
    }

    /// Makes them say nothing of these targets.
    pub fn leave_out(&mut self, targets: TargetSet) {
        self.named = self.named - targets;
        for named in self.list.iter_mut().flat_map(|claim| &mut claim.targets) {
            named.triples = named.triples - targets;
        }
    }
}
