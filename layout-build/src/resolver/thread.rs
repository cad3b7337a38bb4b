//! The resolver's thread, and how the macro's own thread talks to it.

use std::any::Any;
use std::rc::Rc;
use std::sync::{Mutex, mpsc};

use layout_core::Target;

use super::Crate;
use crate::build::Arguments;
use crate::keys::Keys;
use crate::limits::RESOLVER_STACK_BYTES;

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

/// The macro's end of the line.
pub struct Resolver {
    line: Mutex<Line>,
    parse_keys: fn(&str) -> Option<Keys>,
}

impl Resolver {
    /// `None` unless this process is a rustc that shows us its crate. `parse_keys` runs on the thread that asks.
    pub fn start(parse_keys: fn(&str) -> Option<Keys>) -> Option<Self> {
        let arguments = Arguments::of_this_process()?;
        let host = Arguments::host()?;
        let (to_resolver, from_macro) = mpsc::channel();
        let (to_macro, from_resolver) = mpsc::channel();
        let work = move || serve(Line { sender: to_macro, receiver: from_macro }, arguments, host);
        std::thread::Builder::new().stack_size(RESOLVER_STACK_BYTES).spawn(work).ok()?;
        let line = Line { sender: to_resolver, receiver: from_resolver };
        Some(Self { line: Mutex::new(line), parse_keys })
    }

    /// Runs `job` on the resolver's thread. `None` if the resolver has failed.
    pub fn ask<T: Send + 'static>(&self, job: impl FnOnce(&mut Crate) -> T + Send + 'static) -> Option<T> {
        let answer = self.run(Box::new(move |krate| Box::new(job(krate))))?;
        Some(*answer.downcast().ok()?)
    }

    fn run(&self, job: Job) -> Option<Answer> {
        let line = self.line.lock().ok()?;
        let mut reply = line.exchange(Message::Run(job))?;
        while let Message::Parse(text) = reply {
            reply = line.exchange(Message::Parsed((self.parse_keys)(&text).map(Box::new)))?;
        }
        if let Message::Done(answer) = reply { Some(answer) } else { None }
    }
}

/// Runs each job that comes, until the compiler exits.
fn serve(line: Line, arguments: Arguments, host: &'static Target) {
    let line = Rc::new(line);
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
}
