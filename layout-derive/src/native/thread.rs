//! The resolver's thread, and how the macro's own thread talks to it.

use std::any::Any;
use std::rc::Rc;
use std::sync::{LazyLock, Mutex, mpsc};

use super::Crate;
use crate::build::Arguments;
use crate::errors::Errors;
use crate::keys::Keys;
use crate::limits::RESOLVER_STACK_BYTES;
use crate::options::Options;

type Answer = Box<dyn Any + Send>;
type Job = Box<dyn FnOnce(&mut Crate) -> Answer + Send>;

/// All that goes either way. Each further type that went through a channel would compile all of that again.
enum Message {
    Run(Job),
    Done(Answer),
    /// Keys that were found in the source. Only the macro's own thread can make tokens of them.
    Parse(String),
    Parsed(Option<Box<Keys>>),
}

/// One thread's way to the other.
struct Line {
    sender: mpsc::Sender<Message>,
    receiver: mpsc::Receiver<Message>,
}

impl Line {
    /// `None` if the other thread has ended.
    fn exchange(&self, message: Message) -> Option<Message> {
        self.sender.send(message).ok()?;
        self.receiver.recv().ok()
    }
}

/// Runs `job` on the resolver's thread. `None` if there is no crate to see, or the resolver has failed.
pub fn ask<T: Send + 'static>(job: impl FnOnce(&mut Crate) -> T + Send + 'static) -> Option<T> {
    let answer = run(Box::new(move |krate| Box::new(job(krate))))?;
    Some(*answer.downcast().ok()?)
}

fn run(job: Job) -> Option<Answer> {
    static LINE: LazyLock<Option<Mutex<Line>>> = LazyLock::new(|| start().map(Mutex::new));
    let line = LINE.as_ref()?.lock().ok()?;
    let mut reply = line.exchange(Message::Run(job))?;
    while let Message::Parse(text) = reply {
        reply = line.exchange(Message::Parsed(parse_keys(&text).map(Box::new)))?;
    }
    if let Message::Done(answer) = reply { Some(answer) } else { None }
}

fn parse_keys(text: &str) -> Option<Keys> {
    let mut errors = Errors::default();
    let tokens = text.parse().ok().filter(|tokens| crate::input::too_deep(tokens).is_none())?;
    Some(Options::from_lists([tokens], &mut errors).keys(&mut errors)).filter(|_| errors.is_empty())
}

fn start() -> Option<Line> {
    let arguments = proc_macro::is_available().then(Arguments::of_this_process)??;
    let host = Arguments::host()?;
    let (to_resolver, from_macro) = mpsc::channel();
    let (to_macro, from_resolver) = mpsc::channel();
    let work = move || {
        let line = Rc::new(Line { sender: to_macro, receiver: from_macro });
        let parsing_line = line.clone();
        let parser = move |text| match parsing_line.exchange(Message::Parse(text))? {
            Message::Parsed(keys) => Some(*keys?),
            _ => None,
        };
        let mut krate = Crate::new(arguments, host, Box::new(parser));
        let mut next = line.receiver.recv().ok();
        while let Some(Message::Run(job)) = next {
            next = line.exchange(Message::Done(job(&mut krate)));
        }
    };
    std::thread::Builder::new().stack_size(RESOLVER_STACK_BYTES).spawn(work).ok()?;
    Some(Line { sender: to_resolver, receiver: from_resolver })
}
