//! Answers, and failures, that are worked out once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;

pub type Remembered<K, V> = RefCell<BTreeMap<K, Result<Rc<V>, String>>>;

/// `ask` may itself ask `known` about another key.
pub fn remember<K: Ord, V>(
    known: &Remembered<K, V>,
    key: K,
    ask: impl FnOnce() -> Result<V>,
) -> Result<Rc<V>> {
    let earlier = known.borrow().get(&key).cloned();
    let answer = earlier.unwrap_or_else(|| ask().map(Rc::new).map_err(|error| format!("{error:#}")));
    known.borrow_mut().insert(key, answer.clone());
    answer.map_err(anyhow::Error::msg)
}
