//! Overlaps the resolver's work with what is done with its results.

use std::sync::Arc;
use std::thread::{self, ScopedJoinHandle};

use crate::limits::{COMPARING_THREADS, RESOLVER_STACK_BYTES};

/// Takes each of `items` on this thread, does `work` for it on another, and gives both to `finish` in order.
/// If no thread can be started, the work is done on this one.
pub fn for_each<T: Send + Sync, R: Send>(
    items: impl Iterator<Item = T>,
    work: impl Fn(&T) -> R + Sync,
    mut finish: impl FnMut(&T, R),
) {
    let mut wait_for = |(item, worker): (Arc<T>, Option<ScopedJoinHandle<'_, R>>)| {
        let result = worker.and_then(|worker| worker.join().ok());
        finish(&item, result.unwrap_or_else(|| work(&item)));
    };
    thread::scope(|scope| {
        let mut running = Vec::new();
        for item in items {
            if running.len() == COMPARING_THREADS {
                wait_for(running.remove(0));
            }
            let item = Arc::new(item);
            let shared = item.clone();
            let work = &work;
            let builder = thread::Builder::new().stack_size(RESOLVER_STACK_BYTES);
            running.push((item, builder.spawn_scoped(scope, move || work(&shared)).ok()));
        }
        running.into_iter().for_each(wait_for);
    });
}
