//! Parses headers for many targets at once.

use std::sync::{Mutex, mpsc};

use crate::limits::COMMAND_STACK_BYTES;
use anyhow::{Context, Result, anyhow};
use layout_core::Target;

use crate::header::Parsed;
use crate::output::progress::Progress;
use crate::rust::RustSource;
use crate::settings::Job;

/// Gives `finish` each job's parsed headers, on all cores, and returns its results in order.
///
/// `prepare` runs on the calling thread while clang parses the same target, and never far ahead.
/// `source` has the build script whose directory a job may name.
pub fn each_target<P: Send, R: Send>(
    jobs: &[(&'static Target, Job)],
    source: Option<&RustSource>,
    mut prepare: impl FnMut(&'static Target, &Job) -> P,
    finish: impl Fn(&'static Target, &Job, Result<Parsed>, P) -> R + Sync,
) -> Result<Vec<R>> {
    let progress = Progress::new("Reading", jobs.len());
    let (start, started) = mpsc::sync_channel::<(usize, Result<Job>, mpsc::Receiver<P>)>(0);
    // Shared by the workers alone, so that sending fails if they have all gone.
    let started = std::sync::Arc::new(Mutex::new(started));
    let finish = &finish;
    std::thread::scope(move |scope| {
        let mut workers = Vec::new();
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from).min(jobs.len()) {
            let started = started.clone();
            let work = move || {
                let next = || started.lock().ok()?.recv().ok();
                let results = std::iter::from_fn(next).map_while(|(index, settled, prepared)| {
                    let (target, job) = &jobs[index];
                    let parsed = settled.and_then(|job| Parsed::new(&job.headers, target, &job.c));
                    Some((index, finish(target, job, parsed, prepared.recv().ok()?)))
                });
                results.collect::<Vec<_>>()
            };
            let builder = std::thread::Builder::new().stack_size(COMMAND_STACK_BYTES / 4);
            workers.push(builder.spawn_scoped(scope, work).context("cannot start a thread")?);
        }
        drop(started);
        for (index, (target, job)) in jobs.iter().enumerate() {
            let (hand_over, prepared) = mpsc::channel();
            if start.send((index, job.with_out_dir(target, source), prepared)).is_ok() {
                progress.step(target);
                hand_over.send(prepare(target, job)).ok();
            }
        }
        drop(start);
        let mut results = Vec::new();
        for worker in workers {
            results.extend(worker.join().map_err(|_| anyhow!("internal error; please report it"))?);
        }
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    })
}
