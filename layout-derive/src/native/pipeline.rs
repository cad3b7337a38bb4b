//! Overlaps the resolver's work with what is done with its results.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use crate::limits::RESOLVER_STACK_BYTES;

/// Takes `items` on this thread, and gives each in order to `consume` on another. If no thread can be
/// started, it all happens on this one.
pub fn for_each<T: Send>(mut items: impl Iterator<Item = T>, consume: impl FnMut(T) + Send) {
    let consume = Mutex::new(consume);
    let consume = |item| consume.lock().unwrap_or_else(PoisonError::into_inner)(item);
    // With room for one item, memory does not grow with the number of targets.
    let (sender, receiver) = mpsc::sync_channel(1);
    thread::scope(|scope| {
        let work = || receiver.into_iter().for_each(&consume);
        match thread::Builder::new().stack_size(RESOLVER_STACK_BYTES).spawn_scoped(scope, work) {
            Ok(_) => drop(items.try_for_each(move |item| sender.send(item))),
            Err(_) => items.for_each(&consume),
        }
    });
}
