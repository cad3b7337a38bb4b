//! The sorted, fixed-capacity tables of a datalayout. Unused slots never change, so equal tables
//! have equal bytes.

use super::{Alignments, ErrorKind, PointerSpec};
use crate::Bits;
use crate::limits::{DATALAYOUT_ADDRESS_SPACES, DATALAYOUT_NAME_BYTES, DATALAYOUT_WIDTHS};

/// A sorted map from a width or an address space to a `V`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Table<V, const N: usize> {
    len: usize,
    keys: [u32; N],
    values: [V; N],
}

impl<V: Copy, const N: usize> Table<V, N> {
    const fn empty(filler: V) -> Self {
        Self { len: 0, keys: [0; N], values: [filler; N] }
    }

    /// The keys, in order.
    pub(super) const fn as_slice(&self) -> &[u32] {
        self.keys.split_at(self.len).0
    }

    /// The first slot whose key is at least `key`, else `len`.
    #[inline(always)]
    const fn slot(&self, key: u64) -> usize {
        let mut slot = 0;
        while slot < self.len && (self.keys[slot] as u64) < key {
            slot += 1;
        }
        slot
    }

    #[inline(always)]
    const fn find(&self, key: u64) -> Option<V> {
        let slot = self.slot(key);
        if slot < self.len && self.keys[slot] as u64 == key { Some(self.values[slot]) } else { None }
    }

    #[inline(always)]
    pub(super) const fn set(&mut self, key: u32, value: V) -> Result<(), ErrorKind> {
        let slot = self.slot(key as u64);
        if slot == self.len || self.keys[slot] != key {
            if self.len == N {
                return Err(ErrorKind::TooManyEntries);
            }
            let mut free = self.len;
            while free > slot {
                self.keys[free] = self.keys[free - 1];
                self.values[free] = self.values[free - 1];
                free -= 1;
            }
            self.len += 1;
        }
        self.keys[slot] = key;
        self.values[slot] = value;
        Ok(())
    }

    fn entries(&self) -> impl Iterator<Item = (u32, V)> {
        self.as_slice().iter().copied().zip(self.values)
    }
}

pub(super) type WidthSet = Table<(), DATALAYOUT_WIDTHS>;

impl WidthSet {
    pub(super) const EMPTY: Self = Self::empty(());
}

pub(super) type SpaceSet = Table<(), DATALAYOUT_ADDRESS_SPACES>;

/// The alignments of integers, floats or vectors, by width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Widths {
    table: Table<Alignments, DATALAYOUT_WIDTHS>,
    /// The entries for whole bytes up to 16 again, by size, since nearly every query is for one.
    usual: [Option<Alignments>; 17],
}

impl Widths {
    /// From widths, each with the logarithms of its two alignments.
    pub(super) const fn of(mut entries: &[(u32, u8, u8)]) -> Self {
        let mut widths = Self { table: Table::empty(Alignments::from_log2(0, 0)), usual: [None; 17] };
        while let [(width, abi, preferred), rest @ ..] = entries {
            assert!(widths.set(*width, Alignments::from_log2(*abi, *preferred)).is_ok());
            entries = rest;
        }
        widths
    }

    /// The alignments of a width that has an entry, and is one of the usual.
    #[inline(always)]
    pub(super) const fn usual(&self, width: u32) -> Option<Alignments> {
        if width.is_multiple_of(8) && width <= 128 { self.usual[width as usize / 8] } else { None }
    }

    #[inline(always)]
    pub(super) const fn set(&mut self, width: u32, align: Alignments) -> Result<(), ErrorKind> {
        if width.is_multiple_of(8) && width <= 128 {
            self.usual[width as usize / 8] = Some(align);
        }
        self.table.set(width, align)
    }

    pub(super) const fn at_least_or_widest(&self, width: Bits) -> Alignments {
        let slot = self.table.slot(width.0);
        self.table.values[if slot == self.table.len { slot - 1 } else { slot }]
    }

    pub(super) const fn exact_or_natural(&self, width: Bits) -> Alignments {
        match self.table.find(width.0) {
            Some(align) => align,
            None => Alignments::natural(width),
        }
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (u32, Alignments)> {
        self.table.entries()
    }
}

/// Where a name is in [`Pointers::names`]. A length of 0 is no name.
#[derive(Clone, Copy)]
struct Name {
    start: u8,
    len: u8,
}

const NO_NAME: Name = Name { start: 0, len: 0 };

/// The pointers of each address space. Slot 0 is always address space 0.
#[derive(Clone)]
pub(super) struct Pointers {
    table: Table<(PointerSpec, Name), DATALAYOUT_ADDRESS_SPACES>,
    /// Every name given so far, each after its length, then zeros. LLVM refuses to reuse even an
    /// overridden one.
    names: [u8; DATALAYOUT_NAME_BYTES],
}

impl Pointers {
    pub(super) const NO_SPACES: SpaceSet = SpaceSet::empty(());

    pub(super) const fn of(default: PointerSpec) -> Self {
        let mut table = Table::empty((default, NO_NAME));
        table.len = 1;
        Self { table, names: [0; DATALAYOUT_NAME_BYTES] }
    }

    #[inline(always)]
    pub(super) const fn get(&self, space: u32) -> PointerSpec {
        if space != 0
            && let Some((spec, _)) = self.table.find(space as u64)
        {
            return spec;
        }
        self.table.values[0].0
    }

    #[inline(always)]
    pub(super) const fn set(&mut self, space: u32, spec: PointerSpec, name: &[u8]) -> Result<(), ErrorKind> {
        let name = if name.is_empty() { NO_NAME } else { const_try!(self.add_name(name)) };
        self.table.set(space, (spec, name))
    }

    /// What `ni` does to an address space.
    pub(super) const fn make_non_integral(&mut self, space: u32) -> Result<(), ErrorKind> {
        let (spec, name) = match self.table.find(space as u64) {
            Some(entry) => entry,
            None => (self.get(0), NO_NAME),
        };
        self.table.set(space, (PointerSpec { unstable: true, external_state: false, ..spec }, name))
    }

    const fn add_name(&mut self, name: &[u8]) -> Result<Name, ErrorKind> {
        let mut at = 0;
        while at < DATALAYOUT_NAME_BYTES && self.names[at] != 0 {
            let len = self.names[at] as usize;
            let mut same = 0;
            while same < len && len == name.len() && self.names[at + 1 + same] == name[same] {
                same += 1;
            }
            if same == len {
                return Err(ErrorKind::DuplicateName);
            }
            at += 1 + len;
        }
        if name.len() >= DATALAYOUT_NAME_BYTES - at {
            return Err(ErrorKind::TooManyEntries);
        }
        self.names[at] = name.len() as u8;
        self.names.split_at_mut(at + 1).1.split_at_mut(name.len()).0.copy_from_slice(name);
        Ok(Name { start: at as u8 + 1, len: name.len() as u8 })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, PointerSpec, Option<&str>)> {
        self.table.entries().map(|(space, (spec, name))| {
            let name = &self.names[name.start.into()..][..name.len.into()];
            (space, spec, core::str::from_utf8(name).ok().filter(|name| !name.is_empty()))
        })
    }
}

impl PartialEq for Pointers {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Pointers {}
