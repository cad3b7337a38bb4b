//! An owner for types that are made at run time.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell};

use super::{Named, Struct, Type};

/// Keeps the parts of types alive. They are freed together, when it is dropped.
///
/// ```
/// use layout_core::ir::{Arena, Type};
///
/// let arena = Arena::new();
/// let row = arena.array(4, Type::Int(16));
/// assert_eq!(arena.structure([Type::PTR, row]).to_string(), "{ ptr, [4 x i16] }");
/// ```
#[derive(Default)]
pub struct Arena<'a> {
    lists: Slots<Box<[Type<'a>]>>,
    named: Slots<Named<'a>>,
    names: Slots<String>,
}

impl<'a> Arena<'a> {
    /// An empty arena.
    pub fn new() -> Self {
        Self::default()
    }

    /// `[len x element]`
    pub fn array(&'a self, len: u64, element: Type<'a>) -> Type<'a> {
        Type::array(len, &self.fields([element])[0])
    }

    /// `{ fields }`
    pub fn structure(&'a self, fields: impl IntoIterator<Item = Type<'a>>) -> Type<'a> {
        Type::structure(self.fields(fields))
    }

    /// A list of fields, for [`Type::packed`] or the body of a named struct.
    pub fn fields(&'a self, fields: impl IntoIterator<Item = Type<'a>>) -> &'a [Type<'a>] {
        self.lists.push(fields.into_iter().collect())
    }

    /// `%name`, with this body or opaque.
    pub fn named(&'a self, name: &str, body: Option<Struct<'a>>) -> Type<'a> {
        Type::Named(self.named.push(Named { name: self.names.push(name.into()), body }))
    }
}

impl core::fmt::Debug for Arena<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Arena").finish_non_exhaustive()
    }
}

/// An append-only list whose items never move: chunk `n` holds `2^n` of them.
struct Slots<T> {
    chunks: [OnceCell<Vec<OnceCell<T>>>; usize::BITS as usize],
    len: Cell<usize>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { chunks: core::array::from_fn(|_| OnceCell::new()), len: Cell::new(0) }
    }
}

impl<T> Slots<T> {
    fn push(&self, item: T) -> &T {
        let position = self.len.get() + 1;
        self.len.set(position);
        let capacity = 1 << position.ilog2();
        let chunk = self.chunks[position.ilog2() as usize]
            .get_or_init(|| core::iter::repeat_with(OnceCell::new).take(capacity).collect());
        chunk[position - capacity].get_or_init(|| item)
    }
}
