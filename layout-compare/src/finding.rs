//! One difference, or one thing that cannot be known, as data. Its text is made last.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use layout_model::{Field, Item, ItemKind, Place, c_declarator};

use crate::{Cause, Level};

/// A longer name is cut short in a message.
const LONGEST_NAME: usize = 120;

#[derive(Clone, Debug)]
pub struct Finding {
    pub item: Arc<Subject>,
    /// The way from the item to the part that the finding is about, outermost first.
    pub member: Vec<Step>,
    pub cause: Cause,
    pub level: Level,
    /// Rust's, then C's.
    pub sides: [Side; 2],
    /// The Rust type in which the cause lies, where other items may have it for the same reason.
    pub origin: Option<String>,
    /// It may merely follow from the finding before it.
    pub may_follow: bool,
    /// The path of the type under which the cause is reported, if this item only holds that type.
    pub comes_from: Option<String>,
    /// The types that have this finding too, because they hold the same type.
    pub held_by: Vec<String>,
}

/// The Rust item that an outcome or a finding is about.
#[derive(Clone, Debug)]
pub struct Subject {
    pub kind: ItemKind,
    /// `Frame`, `Flags::READ`.
    pub name: String,
    pub path: String,
    pub site: Site,
    /// Its index among the interface's items, or that of the item that it is a part of.
    pub index: Option<usize>,
    /// The path of its partner in C.
    pub partner: Option<String>,
    /// The two names differ in case or underscores.
    pub is_loose: bool,
    /// It is a field that a rule is about, and no item.
    pub is_field: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A field that holds a pointer or an enum.
    Field(String),
    Variant(String),
    /// A member whose layout is at fault.
    Member {
        /// The type's own field that is, or holds, the member.
        field: String,
        /// The nested type that has the member, unless the type itself does.
        record: Option<String>,
        name: String,
        /// C's name for the member, if that is another.
        c_name: Option<String>,
    },
    /// Counted from 0. The name may be empty.
    Parameter(usize, String),
    Result,
    Pointee,
    Element,
    /// The rest of the way is inside the layout of the type with this name.
    Layout(String),
}

/// What one language has.
#[derive(Clone, Debug, Default)]
pub struct Side {
    pub value: Fact,
    /// What kind of thing has that value, where the message says so.
    pub kind: Fact,
    pub site: Site,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Fact {
    #[default]
    None,
    Number(u64),
    /// A number, and the singular of what it counts.
    Count(u64, &'static str),
    /// The size of an array's element.
    ElementBytes(u64),
    /// A member's size and offset.
    Extent(u64, u64),
    Text(String),
}

/// A declaration in Rust or C.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub place: Option<Place>,
    pub declaration: String,
    /// The part of the declaration that is at fault.
    pub mark: Option<Range<usize>>,
}

impl Finding {
    /// One sentence, with no full stop.
    pub fn message(&self) -> String {
        match self.cause.level() {
            Level::Refusal => format!("{} cannot be checked: {}", self.subject(), self.words()),
            _ => format!("{} {}", self.subject(), self.words()),
        }
    }

    /// Why a refusal was made. It names the item only where it is about a part of it.
    pub fn reason(&self) -> String {
        if self.member.is_empty() { self.words() } else { self.message() }
    }

    /// The item's own field or variant that the finding is in.
    pub fn field(&self) -> Option<&str> {
        match self.member.first()? {
            Step::Field(field) | Step::Variant(field) | Step::Member { field, .. } => Some(field),
            _ => None,
        }
    }

    /// The item's own parameter that the finding is in, counted from 0.
    pub fn parameter(&self) -> Option<usize> {
        match self.member.first()? {
            Step::Parameter(index, _) if self.item.kind == ItemKind::Function => Some(*index),
            _ => None,
        }
    }

    /// Whether it fails `check` and the build.
    pub fn fails(&self) -> bool {
        self.level.fails()
    }

    /// Equal for the findings that one change would mend, so that a report gives them once.
    pub fn root_cause(&self) -> Option<String> {
        let is_shared = self.origin.is_some() || self.cause.level() == Level::Refusal;
        is_shared.then(|| format!("{}: {}", self.origin.as_deref().unwrap_or_default(), self.words()))
    }

    /// The cause's words, with both sides' facts in their places.
    fn words(&self) -> String {
        let [rust, c] = &self.sides;
        let mut pieces = self.cause.words().split('{');
        let mut text = String::from(pieces.next().unwrap_or_default());
        for (hole, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let fact = match hole {
                "rust" | "new" => &rust.value,
                "c" | "old" => &c.value,
                "rust kind" => &rust.kind,
                _ => &c.kind,
            };
            text += &fact.to_string();
            text += rest;
        }
        text
    }

    /// `` `Frame::len` ``, or ``the pointee of parameter 2 of `read` ``.
    fn subject(&self) -> String {
        let mut before = String::new();
        // The name that the next step may be joined to with `::`.
        let mut owner = Some(self.item.name.as_str());
        let mut text = quoted(&self.item.name, "");
        for step in &self.member {
            text = match (step, owner.take()) {
                (Step::Field(name) | Step::Variant(name), Some(owner))
                    if self.item.kind == ItemKind::Type =>
                {
                    quoted(owner, name)
                }
                (Step::Field(name), _) => format!("the field `{name}` of {text}"),
                (Step::Variant(name), _) => format!("the variant `{name}` of {text}"),
                (Step::Member { field, record, name, c_name }, owner) => {
                    let owner = owner.unwrap_or_default();
                    let in_c = c_name.as_ref().map(|name| format!(" (C's {})", quoted(name, "")));
                    let in_c = in_c.unwrap_or_default();
                    match record {
                        Some(record) => {
                            format!("{}{in_c}, in {},", quoted(record, name), quoted(owner, field))
                        }
                        None => quoted(owner, name) + &in_c,
                    }
                }
                (Step::Parameter(index, name), _) if name.is_empty() => {
                    format!("parameter {} of {text}", index + 1)
                }
                (Step::Parameter(index, name), _) => format!("parameter {} (`{name}`) of {text}", index + 1),
                (Step::Result, _) => format!("the result of {text}"),
                (Step::Pointee, _) => format!("the pointee of {text}"),
                (Step::Element, _) => format!("an element of {text}"),
                (Step::Layout(name), _) => {
                    before += &format!("{text} is laid out otherwise than in C: ");
                    owner = Some(name);
                    quoted(name, "")
                }
            };
        }
        before + &text
    }
}

/// `` `Type::member` ``, or `` `Type` `` if `member` is empty.
fn quoted(ty: &str, member: &str) -> String {
    let cut = |name: &str| name.chars().take(LONGEST_NAME).collect::<String>();
    match member {
        "" => format!("`{}`", cut(ty)),
        _ => format!("`{}::{}`", cut(ty), cut(member)),
    }
}

impl Fact {
    pub(crate) fn bytes(count: u64) -> Self {
        Self::Count(count, "byte")
    }
}

impl From<String> for Fact {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Fact {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<u64> for Fact {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Number(number) => write!(f, "{number}"),
            Self::Count(1, noun) => write!(f, "1 {noun}"),
            Self::Count(count, noun) => write!(f, "{count} {noun}s"),
            Self::ElementBytes(count) => write!(f, "{} an element", Self::bytes(*count)),
            Self::Extent(size, offset) => write!(f, "{} at offset {offset}", Self::bytes(*size)),
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl Site {
    pub fn new(place: Option<&Place>, declaration: impl Into<String>) -> Self {
        Self { place: place.cloned(), declaration: declaration.into(), mark: None }
    }

    pub(crate) fn of_item(item: &Item) -> Self {
        Self::new(item.place.as_ref(), &item.declaration.text)
    }

    pub(crate) fn of_rust_field(field: &Field) -> Self {
        Self::new(field.place.as_ref(), format!("{}: {}", field.name, field.written))
    }

    pub(crate) fn of_c_field(field: &Field) -> Self {
        let width = field.bits.map(|bits| format!(" : {}", bits.width)).unwrap_or_default();
        Self::new(field.place.as_ref(), c_declarator(&field.written, &field.name) + &width)
    }
}
