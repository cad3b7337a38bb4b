//! A hash map with the methods of std's that we use.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::ops::Index;

use super::hasher::hash_of;
use super::table::Table;

/// It keeps its entries in the order in which they came, until one is removed.
#[derive(Clone)]
pub struct Map<K, V> {
    pub(super) entries: Vec<(K, V)>,
    table: Table,
}

/// The place for a key in a map, which may be empty.
pub struct Entry<'m, K, V> {
    map: &'m mut Map<K, V>,
    key: K,
    hash: u32,
    position: Option<usize>,
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), table: Table::default() }
    }
}

impl<K, V> Map<K, V> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, (K, V)> {
        self.entries.iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.entries.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.iter().map(|(_, value)| value)
    }

    pub fn into_values(self) -> impl Iterator<Item = V> {
        self.entries.into_iter().map(|(_, value)| value)
    }

    fn find<Q: Eq + ?Sized>(&self, key: &Q, hash: u32) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        self.table.find(hash, &|position| *self.entries.as_slice()[position].0.borrow() == *key)
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let position = self.find(key, hash_of(key))?;
        Some(&self.entries.as_slice()[position].1)
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let position = self.find(key, hash_of(key))?;
        Some(&mut self.entries.as_mut_slice()[position].1)
    }

    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.find(key, hash_of(key)).is_some()
    }

    /// The last entry takes the place of the one that is removed.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let position = self.find(key, hash_of(key))?;
        self.table.swap_remove(position, self.entries.len() - 1);
        Some(self.entries.swap_remove(position).1)
    }

    fn push(&mut self, key: K, value: V, hash: u32) {
        self.table.push(self.entries.len(), hash);
        self.entries.push((key, value));
    }
}

impl<K: Hash + Eq, V> Map<K, V> {
    /// Gives the value that the key had.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let hash = hash_of(&key);
        let Some(position) = self.find(&key, hash) else {
            self.push(key, value, hash);
            return None;
        };
        Some(std::mem::replace(&mut self.entries.as_mut_slice()[position].1, value))
    }

    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        let hash = hash_of(&key);
        Entry { position: self.find(&key, hash), map: self, key, hash }
    }
}

impl<'m, K, V> Entry<'m, K, V> {
    pub fn or_insert(self, value: V) -> &'m mut V {
        let Self { map, key, hash, position } = self;
        let position = position.unwrap_or(map.entries.len());
        if position == map.entries.len() {
            map.push(key, value, hash);
        }
        &mut map.entries.as_mut_slice()[position].1
    }

    pub fn or_insert_with(self, value: impl FnOnce() -> V) -> &'m mut V {
        match self.position {
            Some(position) => &mut self.map.entries.as_mut_slice()[position].1,
            None => self.or_insert(value()),
        }
    }

    pub fn or_default(self) -> &'m mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }

    pub fn and_modify(self, change: impl FnOnce(&mut V)) -> Self {
        if let Some(position) = self.position {
            change(&mut self.map.entries.as_mut_slice()[position].1);
        }
        self
    }
}

impl<K: Borrow<Q>, V, Q: Hash + Eq + ?Sized> Index<&Q> for Map<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the caller has put this key in the map")
    }
}

impl<K: Hash + Eq, V> Extend<(K, V)> for Map<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        map.extend(entries);
        map
    }
}

impl<K, V> IntoIterator for Map<K, V> {
    type Item = (K, V);
    type IntoIter = std::vec::IntoIter<(K, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<'m, K, V> IntoIterator for &'m Map<K, V> {
    type Item = &'m (K, V);
    type IntoIter = std::slice::Iter<'m, (K, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.iter()
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Map<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.fmt(f)
    }
}
