//! A line on the terminal that says what a long run is doing.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::text::safe;

/// A run shorter than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);
const REDRAW: Duration = Duration::from_millis(100);
/// Narrow enough for any terminal: a line that wraps cannot be erased.
const COLUMNS: usize = 64;

/// Whether a progress line is on the screen. Whoever writes to standard error holds the lock.
static DRAWN: Mutex<bool> = Mutex::new(false);

/// Counts steps on standard error, if that is a terminal, until it is dropped. Threads may share it.
pub struct Progress {
    state: Arc<Mutex<State>>,
    painter: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

#[derive(Default)]
struct State {
    step: usize,
    label: String,
}

impl Progress {
    /// Starts a job of `total` steps. `verb` is what it does: "Reading".
    pub fn new(verb: &'static str, total: usize) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let can_redraw =
            std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let painter = can_redraw.then(|| {
            let (stop, stopped) = mpsc::channel();
            let state = state.clone();
            let thread = std::thread::Builder::new().spawn(move || paint(verb, total, &state, &stopped));
            Some((stop, thread.ok()?))
        });
        Self { state, painter: painter.flatten() }
    }

    /// Begins the next step.
    pub fn step(&self, label: impl std::fmt::Display) {
        if self.painter.is_some() {
            let mut state = lock(&self.state);
            state.step += 1;
            state.label = safe(&label.to_string()).into_owned();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.painter.take() {
            drop(stop);
            thread.join().ok();
            drop(erase());
        }
    }
}

fn paint(verb: &str, total: usize, state: &Mutex<State>, stopped: &mpsc::Receiver<()>) {
    let start = Instant::now();
    let mut wait = PATIENCE;
    while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
        wait = REDRAW;
        let state = lock(state);
        let line =
            format!("{verb} [{}/{total}, {} s] {}", state.step, start.elapsed().as_secs(), state.label);
        let line: String = line.chars().take(COLUMNS).collect();
        let mut drawn = lock(&DRAWN);
        write!(std::io::stderr(), "\r{line:COLUMNS$}\r").ok();
        *drawn = true;
    }
}

/// Takes the progress line off the screen, and keeps it off while the guard lives.
pub(crate) fn erase() -> MutexGuard<'static, bool> {
    let mut drawn = lock(&DRAWN);
    if std::mem::take(&mut *drawn) {
        write!(std::io::stderr(), "\r{:COLUMNS$}\r", "").ok();
    }
    drawn
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
