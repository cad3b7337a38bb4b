//! Builds an error message where there is no `format!` and no allocator.

use super::encoding::record;
use super::node::Path;
use super::side::Who;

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

const CAPACITY: usize = 3072;

/// Text that is cut short, at a character, when it does not fit.
#[derive(Clone)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
    line_start: usize,
    is_full: bool,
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
    pub const EMPTY: Self = Self { bytes: [0; CAPACITY], len: 0, line_start: 0, is_full: false };

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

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
            (template, args) = (layout_core::text::split_once(after, b'}').1, later);
        }
        self.text(template);
    }

    /// Pads the current line with spaces up to `column`, or else by one.
    pub(super) const fn tab(&mut self, column: usize) {
        self.text(" ");
        while self.column() < column && !self.is_full {
            self.text(" ");
        }
    }

    pub(super) const fn column(&self) -> usize {
        layout_core::text::char_count(self.bytes.split_at(self.len).0.split_at(self.line_start).1)
    }

    pub(super) const fn text(&mut self, text: &str) {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            let starts_char = *byte & 0xC0 != 0x80;
            self.is_full |= starts_char && self.len + 4 > CAPACITY;
            if self.is_full {
                return;
            }
            self.bytes[self.len] = *byte;
            self.len += 1;
            if *byte == b'\n' {
                self.line_start = self.len;
            }
            bytes = rest;
        }
    }

    const fn arg(&mut self, arg: &Arg<'_>) {
        match *arg {
            Arg::Text(text) => self.text(text),
            Arg::Number(number) => self.number(number),
            Arg::Bytes(count) => {
                self.number(count);
                self.text(if count == 1 { " byte" } else { " bytes" });
            }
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

    const fn number(&mut self, number: u64) {
        let mut power = 1;
        while number / power >= 10 {
            power *= 10;
        }
        while power > 0 {
            self.text("0123456789".split_at((number / power % 10) as usize).1.split_at(1).0);
            power /= 10;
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
        (path, steps) = (parent, steps - 1);
    }
    path
}
