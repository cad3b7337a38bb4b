//! The macros' way to the resolver, which the first of them starts.

use std::sync::{Arc, LazyLock};

use layout_build::keys::Keys;
use layout_build::resolver::{Crate, Question, Resolution, Resolver};
use layout_syntax::SourcePosition;
use proc_macro2::Span;

use crate::errors::Errors;
use crate::input;
use crate::options::Options;

static RESOLVER: LazyLock<Option<Resolver>> =
    LazyLock::new(|| if proc_macro::is_available() { Resolver::start(parse_keys) } else { None });

/// Runs `job` on the resolver's thread. `None` if there is no crate to see, or the resolver has failed.
pub fn ask<T: Send + 'static>(job: impl FnOnce(&mut Crate) -> T + Send + 'static) -> Option<T> {
    RESOLVER.as_ref()?.ask(job)
}

/// What the resolver makes of a type, which may be nothing. The question that it gives back has
/// what is left for the fallback.
pub fn look_at(question: Question) -> (Arc<Question>, Resolution) {
    let question = Arc::new(question);
    let asked = question.clone();
    let blind = || Resolution { files: question.claims.files.clone(), ..Resolution::default() };
    let resolution = ask(move |krate| krate.look_at(&asked)).unwrap_or_else(blind);
    if resolution.has_checked_pins && resolution.whole.is_none() {
        let claims = question.claims.without_pins();
        return (Arc::new(Question { claims, ..(*question).clone() }), resolution);
    }
    (question, resolution)
}

/// Where `span` starts, if that is in a file.
pub fn position_of(span: Span) -> Option<SourcePosition> {
    let span = proc_macro::is_available().then(|| span.unwrap())?;
    Some(SourcePosition { file: span.local_file()?, line: span.line(), column: span.column() })
}

fn parse_keys(text: &str) -> Option<Keys> {
    let tokens = text.parse().ok()?;
    if input::too_deep(&tokens).is_some() {
        return None;
    }
    let mut errors = Errors::default();
    let keys = Options::from_lists([tokens], &mut errors).keys(&mut errors);
    errors.is_empty().then_some(keys)
}
