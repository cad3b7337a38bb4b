//! What `#[layout(…)]` says, without its tokens, so that the resolver's thread can read it.

use layout_core::TargetSet;
use layout_syntax::Context;

#[derive(Clone, Default)]
pub struct Keys {
    pub targets: Option<Named>,
    pub is_exact: bool,
    pub expects: Vec<Expect>,
    pub no_padding: bool,
    /// Each type for the front end, if it can be written for it, and for messages.
    pub same_as: Vec<(Option<String>, String)>,
    /// Each path as written.
    pub pins: Vec<String>,
    /// How many of those are a module's, which checks all of its items at once.
    pub module_pins: usize,
    pub is_strict: bool,
    pub is_portable: bool,
    pub c_name: Option<String>,
    pub context: Context,
    /// They are all a module's, and so about only the targets that have the type.
    pub are_a_modules: bool,
    /// Where paths start, if not in the package being built.
    pub package: Option<String>,
}

/// The targets that some strings name.
#[derive(Clone, Default)]
pub struct Named {
    pub triples: TargetSet,
    pub datalayouts: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Expect {
    /// `None` for the target being built.
    pub targets: Option<Named>,
    pub size: Option<u64>,
    pub align: Option<u64>,
    /// Each field, its offset, and the entry's place among all the type's.
    pub offsets: Vec<(String, u64, u32)>,
}

/// A check that failed or cannot be made.
#[derive(Clone)]
pub struct Diagnostic {
    pub spot: Spot,
    pub message: String,
    /// A derive that has not run yet may report its cause.
    pub may_be_reported: bool,
}

/// Where in a macro's input a diagnostic belongs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spot {
    Name,
    Field(String),
    /// An entry of `offsets(…)`.
    Entry(u32),
    /// A path among `pins`.
    Pins(usize),
    /// The name that a type has in the pin file at this index.
    PinName(usize),
    /// An entry of `cfg(…)`.
    CfgDefinition(usize),
}

impl Diagnostic {
    pub fn new(spot: Spot, message: impl ToString) -> Self {
        Self { spot, message: message.to_string(), may_be_reported: false }
    }
}

impl Spot {
    pub fn field(&self) -> Option<&str> {
        match self {
            Self::Field(name) => Some(name),
            _ => None,
        }
    }
}
