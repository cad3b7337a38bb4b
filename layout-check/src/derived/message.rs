//! What the checks' messages are made of, and where a fault is.

use super::encoding::record;
use super::node::Path;
use super::side::Who;
pub use crate::message::Message;

/// Something to put in place of a `{}`.
#[derive(Clone, Copy)]
pub(super) enum Arg<'a> {
    Text(&'a str),
    Number(u64),
    /// "1 byte", "4 bytes".
    Bytes(u64),
    /// `Packet::header.stamp`.
    Path(&'a Path<'a>),
    /// "in this build", "on avr-none", "in C on avr-none".
    Where(&'a Who<'a>),
    /// The same in short, to head a column.
    Heading(&'a Who<'a>),
}

/// A check failed. The message says why; this says where.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub site: Site,
    /// What must change, which may be the field before the one that is out of place.
    pub cause: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// The type's name.
    Name,
    Field(&'static str),
    /// An entry of `offsets(…)`, by its place among all the type's.
    Entry(u32),
}

impl Fault {
    pub(super) const fn at(site: Site) -> Self {
        Self { site, cause: site }
    }
}

pub(super) type Checked = Result<(), Fault>;

impl Message {
    /// Says the last of a message, and fails at `path`.
    pub(super) const fn fail(&mut self, path: &Path<'_>, template: &str, args: &[Arg<'_>]) -> Checked {
        self.say(template, args);
        Err(Fault::at(path.site()))
    }

    pub(super) const fn say(&mut self, mut template: &str, mut args: &[Arg<'_>]) {
        while let [arg, later @ ..] = args {
            let (before, after) = layout_core::text::split_once(template, b'{');
            self.text(before);
            self.arg(arg);
            template = layout_core::text::split_once(after, b'}').1;
            args = later;
        }
        self.text(template);
    }

    const fn arg(&mut self, arg: &Arg<'_>) {
        match *arg {
            Arg::Text(text) => self.text(text),
            Arg::Number(number) => self.number(number),
            Arg::Bytes(count) => self.count(count, " byte"),
            Arg::Path(path) => self.path(path),
            Arg::Where(who) => {
                self.text(if who.is_c { "in C " } else { "" });
                match (who.target, who.build_triple) {
                    (Some(target), _) => self.say("on {}", &[Arg::Text(target)]),
                    (None, Some(triple)) if who.is_c => self.say("on {}", &[Arg::Text(triple)]),
                    (None, None) if who.is_c => self.text("on this target"),
                    (None, Some(triple)) => self.say("in this build ({})", &[Arg::Text(triple)]),
                    (None, None) => self.text("in this build"),
                }
            }
            Arg::Heading(who) => match (who.target, who.is_c) {
                (Some(target), true) => self.say("C on {}", &[Arg::Text(target)]),
                (Some(target), false) => self.text(target),
                (None, true) => self.text("C"),
                (None, false) => self.text("this build"),
            },
        }
    }

    /// Without recursion: a deep path is written from the bottom of a deep walk.
    const fn path(&mut self, path: &Path<'_>) {
        let mut steps_left = 0;
        while !matches!(ancestor(path, steps_left), Path::Root(_)) {
            steps_left += 1;
        }
        loop {
            match ancestor(path, steps_left) {
                Path::Root(name) => self.text(name.split_at(name.len() - ends_in_field(name) as usize).0),
                Path::Element(_) => self.text("[0]"),
                Path::Field(_, members, _) if members.is(record::PLAIN_ENUM) => {}
                Path::Field(parent, members, position) => {
                    let is_first = matches!(parent, Path::Root(name) if !ends_in_field(name));
                    self.text(if is_first { "::" } else { "." });
                    self.text(members.field_name(*position));
                }
            }
            if steps_left == 0 {
                return;
            }
            steps_left -= 1;
        }
    }
}

/// A root that is itself a field is marked by a final `.`.
const fn ends_in_field(name: &str) -> bool {
    matches!(name.as_bytes(), [.., b'.'])
}

const fn ancestor<'a>(mut path: &'a Path<'a>, mut steps: usize) -> &'a Path<'a> {
    while steps > 0
        && let Path::Field(parent, ..) | Path::Element(parent) = path
    {
        path = parent;
        steps -= 1;
    }
    path
}
