//! What macros and `static const` variables come to. Only clang can say, so the headers are parsed
//! again with a line for each after them. Few need a second question, and so another parse.

use std::fmt::Write;
use std::ops::Range;

use anyhow::Result;
use clang_sys::*;
use layout_model::{Number, Value};
use rustc_hash::FxHashMap;

use super::clang::{Cursor, Evaluated, Unit};
use super::invocation::Invocation;
use super::leaves::Leaves;
use super::literals;
use crate::limits::C_PROBE_PARSES;

/// What the name of each probe starts with.
const PREFIX: &str = "target_layout_probe_";

/// These depend on where and when a macro is used, so one that has them is no constant.
const POSITIONAL: [&str; 7] =
    ["__DATE__", "__TIME__", "__TIMESTAMP__", "__LINE__", "__COUNTER__", "__FILE__", "__FILE_NAME__"];

pub struct Probe {
    pub name: String,
    pub is_macro: bool,
    pub question: Question,
    /// The type that Rust gives it.
    pub record: Option<String>,
    /// Whether to ask if it is another name for a function or a variable, where it has no value.
    pub may_be_symbol: bool,
}

pub enum Question {
    /// Only whether the macro is still defined. If so, this is why it has no value.
    Defined(&'static str),
    /// An integer, an address, a float or a string.
    Number,
    /// The rest of an integer of 16 bytes.
    High(Number),
    /// With the answer to give if it names nothing.
    Symbol(Box<Answer>),
    TypeOf,
    /// With the type to initialise, unless it has one of its own.
    Record(Option<String>, Leaves),
}

#[derive(Clone)]
pub enum Answer {
    /// It is no macro any more.
    Undefined,
    Value(Value),
    /// The name of a function or a variable.
    Symbol(String),
    RunTime(&'static str),
    Unknown(String),
}

/// The probes of one parse.
struct Replies<'u> {
    /// By name, after [`PREFIX`].
    declared: FxHashMap<String, Cursor<'u>>,
    /// By their offsets in the probes' text.
    errors: Vec<(usize, String)>,
}

/// `record_of` takes either side's name for a type, and gives C's.
pub fn answer(
    invocation: &Invocation,
    mut probes: Vec<Probe>,
    record_of: &mut dyn FnMut(&str) -> Option<(String, Leaves)>,
) -> Result<Vec<Answer>> {
    let mut answers = vec![None; probes.len()];
    for _ in 0..C_PROBE_PARSES {
        let open: Vec<_> = (0..probes.len()).filter(|&index| answers[index].is_none()).collect();
        if open.is_empty() {
            break;
        }
        let mut source = String::new();
        for name in POSITIONAL {
            writeln!(source, "#undef {name}")?;
        }
        // These come first, where no macro's stray bracket can hide them.
        for &index in open.iter().filter(|&&index| probes[index].is_macro) {
            writeln!(
                source,
                "#ifndef {}\nextern int {PREFIX}{index}_undefined;\n#endif",
                probes[index].name
            )?;
        }
        let lines: Vec<_> = open.iter().map(|&index| probes[index].write(index, &mut source)).collect();
        let unit = invocation.parse_probes(&source)?;
        let replies = Replies::of(&unit, source.len());
        for (index, lines) in open.into_iter().zip(lines) {
            answers[index] = probes[index].read(index, &replies, &lines, invocation, record_of);
        }
    }
    let unanswered =
        || Answer::Unknown("clang could not be asked about it, beside macros with stray brackets".into());
    Ok(answers.into_iter().map(|answer| answer.unwrap_or_else(unanswered)).collect())
}

impl<'u> Replies<'u> {
    fn of(unit: &'u Unit, length: usize) -> Self {
        let variables = unit.root().children().into_iter().filter(|it| it.kind() == CXCursor_VarDecl);
        let declared =
            variables.filter_map(|it| Some((it.name()?.strip_prefix(PREFIX)?.to_owned(), it))).collect();
        let main = unit.includes().into_iter().find(|(_, depth)| *depth == 0).map(|(file, _)| file);
        let start = main.map_or(0, |file| unit.text(file).len().saturating_sub(length));
        let placed = |error: super::clang::Diagnostic<'_>| {
            Some((
                error.spot.filter(|spot| Some(spot.file) == main)?.offset.checked_sub(start)?,
                error.message,
            ))
        };
        let mut errors: Vec<_> = unit.errors().into_iter().filter_map(placed).collect();
        errors.sort_by_key(|(offset, _)| *offset);
        Self { declared, errors }
    }

    /// A line with an error can still give a value, which is not to be believed.
    fn line(&self, name: &str, line: &Range<usize>) -> Result<Cursor<'u>, &str> {
        match self.errors.get(self.errors.partition_point(|(offset, _)| *offset < line.start)) {
            Some((offset, message)) if line.contains(offset) => Err(message),
            _ => self.declared.get(name).copied().ok_or("it has a stray bracket"),
        }
    }
}

impl Probe {
    /// Gives where each line is. The names are identifiers that clang gave us.
    fn write(&self, index: usize, source: &mut String) -> Vec<Range<usize>> {
        let name = &self.name;
        let auto = |value: String| ("__auto_type".to_owned(), value);
        let lines = match &self.question {
            Question::Defined(_) => Vec::new(),
            // The evaluator has no value for a pointer, whose class is 5.
            Question::Number => vec![auto(format!(
                "__builtin_choose_expr(__builtin_classify_type({name}) == 5, (__UINTPTR_TYPE__)({name}), {name})"
            ))],
            Question::High(_) => vec![auto(format!("({name}) >> 16 >> 16 >> 16 >> 16"))],
            Question::Symbol(_) => vec![auto(format!("sizeof(&({name}))"))],
            Question::TypeOf => vec![(format!("__typeof__({name}) *"), "0".into())],
            Question::Record(ty, leaves) => {
                let own = ty.as_ref().map(|ty| (ty.clone(), name.clone()));
                let whole = if own.is_some() { format!("{PREFIX}{index}_0") } else { format!("({name})") };
                own.into_iter().chain(leaves.expressions(&whole).map(auto)).collect()
            }
        };
        *source += &format!("extern int {PREFIX}{index}_reached;\n");
        let line = |(number, (ty, value))| {
            let start = source.len();
            *source += &format!("static const {ty} {PREFIX}{index}_{number} = {value};\n");
            start..source.len()
        };
        lines.into_iter().enumerate().map(line).collect()
    }

    /// `None` if there is more to ask.
    fn read(
        &mut self,
        index: usize,
        replies: &Replies<'_>,
        lines: &[Range<usize>],
        invocation: &Invocation,
        record_of: &mut dyn FnMut(&str) -> Option<(String, Leaves)>,
    ) -> Option<Answer> {
        if replies.declared.contains_key(&format!("{index}_undefined")) {
            return Some(Answer::Undefined);
        }
        // An earlier macro's stray bracket has put clang out of step.
        replies.declared.get(&format!("{index}_reached"))?;
        let lines =
            lines.iter().enumerate().map(|(number, line)| replies.line(&format!("{index}_{number}"), line));
        let lines: Vec<_> = lines.collect();
        let no_constant = |error: &str| {
            // These two errors are about the probe's own call.
            let why = match error.split(" arguments to function call, expected 1").next() {
                Some("too few") => "it is empty",
                Some("too many") => "it is a list",
                _ => error,
            };
            Answer::Unknown(format!("it is no constant: {why}"))
        };
        let next = match (&self.question, lines.first().copied()) {
            (Question::Record(ty, leaves), _) => {
                let (whole, parts) = lines.split_at(ty.iter().count());
                let values = parts.iter().map(|line| line.ok()?.evaluate());
                match (whole, leaves.value(values, invocation.target.endian())) {
                    ([Err(_)], _) | ([_], None) => Question::Number,
                    (_, Some(value)) => return Some(Answer::Value(value)),
                    _ => {
                        return self.without_value(
                            "in C it has an address, or a member that is computed at run time",
                        );
                    }
                }
            }
            (Question::Defined(why), _) => return Some(Answer::Unknown((*why).into())),
            (_, None) => return None,
            (Question::Symbol(otherwise), Some(line)) => {
                return Some(line.ok().and_then(named).map_or_else(|| (**otherwise).clone(), Answer::Symbol));
            }
            (Question::High(low), Some(Ok(cursor))) => {
                let Some(Evaluated::Integer(high)) = cursor.evaluate() else {
                    return Some(no_constant("it is too wide"));
                };
                let bits = u128::from(high) << 64 | u128::from(low.bits() as u64);
                return Some(Answer::Value(Value::integer(Number::new(bits, 16, low.is_signed))));
            }
            (Question::TypeOf, Some(Ok(cursor))) => {
                match record_of(&cursor.ty().canonical().pointee().spelling()) {
                    Some((_, leaves)) => Question::Record(None, leaves),
                    None => return Some(Answer::Unknown("its type has no name, or too many members".into())),
                }
            }
            (Question::Number, Some(Ok(cursor))) => match value(cursor) {
                Some(Value::Integer { number, .. }) if number.size > 8 => Question::High(number),
                Some(value) => return Some(Answer::Value(value)),
                None => return self.without_value("in C it is an address, or is computed at run time"),
            },
            (Question::Number, Some(Err(error))) if error.contains("not a compile-time constant") => {
                return self.without_value("C computes it at run time");
            }
            (Question::Number, Some(Err(error))) if is_about_record(error) => Question::TypeOf,
            (Question::Number, Some(Err(error))) => {
                match self.record.take().and_then(|name| record_of(&name)) {
                    Some((ty, leaves)) => Question::Record(Some(ty), leaves),
                    None => return Some(no_constant(error)),
                }
            }
            (_, Some(Err(error))) => return Some(no_constant(error)),
        };
        self.question = next;
        None
    }

    fn without_value(&mut self, why: &'static str) -> Option<Answer> {
        if !self.may_be_symbol {
            return Some(Answer::RunTime(why));
        }
        self.question = Question::Symbol(Answer::RunTime(why).into());
        None
    }
}

/// Whether an error, in C or C++, is that a record cannot be cast to an integer.
fn is_about_record(error: &str) -> bool {
    error.contains("where arithmetic or pointer type is required")
        || error.contains("without a conversion operator")
}

/// What is inside an expression's brackets, casts and choices, and the variables that it names.
#[allow(non_upper_case_globals)]
fn core(mut cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    for _ in 0..layout_model::limits::C_NESTING {
        cursor = match cursor.kind() {
            CXCursor_VarDecl | CXCursor_ParenExpr | CXCursor_CStyleCastExpr | CXCursor_UnexposedExpr => {
                cursor.children().pop()?
            }
            CXCursor_DeclRefExpr => Some(cursor.referenced()).filter(|it| it.ty().is_const())?,
            _ => return Some(cursor),
        };
    }
    None
}

/// The function or variable of `sizeof(&(NAME))`.
fn named(probe: Cursor<'_>) -> Option<String> {
    let mut cursor = probe;
    let mut operators = 0;
    while cursor.kind() != CXCursor_DeclRefExpr {
        operators += usize::from(cursor.kind() == CXCursor_UnaryOperator);
        let is_wrapper = [
            CXCursor_VarDecl,
            CXCursor_ParenExpr,
            CXCursor_UnexposedExpr,
            CXCursor_UnaryExpr,
            CXCursor_UnaryOperator,
        ];
        cursor = cursor.children().pop().filter(|_| is_wrapper.contains(&cursor.kind()) && operators < 2)?;
    }
    cursor.name()
}

fn value(probe: Cursor<'_>) -> Option<Value> {
    let ty = probe.ty().canonical();
    let ty = if ty.kind() == CXType_Enum { ty.declaration().enum_integer().canonical() } else { ty };
    match probe.evaluate() {
        Some(Evaluated::Integer(bits)) => {
            let is_signed = (CXType_Char_S..=CXType_Int128).contains(&ty.kind());
            Some(Value::integer(Number::new(bits.into(), ty.size()?, is_signed)))
        }
        Some(Evaluated::Float(value)) => Some(Value::Float(value, ty.size()?.min(8))),
        None => {
            let literal = core(probe).filter(|it| it.kind() == CXCursor_StringLiteral)?;
            literals::string(&literal.spelling(), literal.ty().canonical().array_element().size()?)
        }
    }
}
