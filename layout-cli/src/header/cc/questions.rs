//! Asks a compiler for constants. Each question is one line of C, which defines one of the [`frames`].

use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Cc;
use super::frames::{self, MARKER};
use crate::limits::CC_RETRIES;

/// A compiler takes about as long for this many as for a large header, so fewer are not worth a run of their own.
const QUESTIONS_PER_RUN: usize = 2_000;
const FILE: &str = "target-layout-questions.c";

/// `TL_ALIGN` is the offset after a `char`, which is the alignment that a field gets.
const PRELUDE: &str = "\
#define TL_ALIGN(...) __builtin_offsetof(struct { char tl_first; __typeof__(__VA_ARGS__) tl_second; }, tl_second)
#define TL_IS(expression, ...) __builtin_types_compatible_p(__typeof__(expression), __VA_ARGS__)
#define TL_SIGNED(value) __extension__ _Generic((value), int: 1, long: 1, long long: 1, short: 1, signed char: 1, char: (char)-1 < 0, default: 0)
typedef unsigned long long tl_word;
";

/// The C in it is made of the types and the identifiers that libclang gave.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    /// Integer constant expressions.
    Numbers(Vec<String>),
    /// The bytes of an object of this type, with this initialiser.
    Bytes { ty: String, value: String },
}

impl Question {
    fn may_have_length(&self, bytes: usize) -> bool {
        match self {
            Self::Numbers(all) => bytes == 8 * all.len(),
            Self::Bytes { .. } => true,
        }
    }
}

pub enum Reply<T> {
    /// It has been noted, and what used this must be done again after [`Questions::settle`].
    Pending,
    Given(T),
    /// With the compiler's words.
    Refused(String),
}

pub struct Questions {
    cc: Arc<Cc>,
    known: FxHashMap<Question, Option<Result<Vec<u8>, String>>>,
    /// Those about macros, and then the others. For those, no macro may hide one of `names`.
    open: [Vec<Question>; 2],
    names: FxHashSet<String>,
}

impl Questions {
    pub fn new(cc: Arc<Cc>) -> Self {
        Self { cc, known: FxHashMap::default(), open: Default::default(), names: FxHashSet::default() }
    }

    /// `names` are the fields and other identifiers in it. With none, it is asked with every macro in force.
    pub fn bytes(&mut self, question: Question, names: &[&str]) -> Reply<Vec<u8>> {
        match self.known.get(&question) {
            Some(Some(Ok(bytes))) => return Reply::Given(bytes.clone()),
            Some(Some(Err(why))) => {
                return Reply::Refused(format!("{} gives no answer: {why}", self.cc.name));
            }
            Some(None) => return Reply::Pending,
            None => {}
        }
        let is_name = |name: &&&str| {
            !name.is_empty()
                && **name != "defined"
                && name.chars().all(|sign| sign.is_alphanumeric() || "_$".contains(sign))
        };
        self.names.extend(names.iter().filter(is_name).map(|name| name.to_string()));
        self.known.insert(question.clone(), None);
        self.open[usize::from(!names.is_empty())].push(question);
        Reply::Pending
    }

    pub fn numbers(&mut self, expressions: Vec<String>, names: &[&str]) -> Reply<Vec<u64>> {
        match self.bytes(Question::Numbers(expressions), names) {
            Reply::Given(bytes) => Reply::Given(bytes.chunks(8).map(|word| self.number(word)).collect()),
            Reply::Pending => Reply::Pending,
            Reply::Refused(why) => Reply::Refused(why),
        }
    }

    /// Of up to 8 bytes, in the target's order.
    pub fn number(&self, bytes: &[u8]) -> u64 {
        frames::number(bytes, self.cc.is_big_endian)
    }

    pub fn is_big_endian(&self) -> bool {
        self.cc.is_big_endian
    }

    /// Asks what is open. Gives whether there was any.
    pub fn settle(&mut self) -> Result<bool> {
        let of_macros = self.open[0].len();
        let open = std::mem::take(&mut self.open).concat();
        if open.is_empty() {
            return Ok(false);
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let size = open.len().div_ceil(cores).max(QUESTIONS_PER_RUN);
        let this = &*self;
        let answers: Result<Vec<_>> = std::thread::scope(|scope| {
            let start =
                |(index, part)| scope.spawn(move || this.ask(part, of_macros.saturating_sub(index * size)));
            let runs: Vec<_> = open.chunks(size).enumerate().map(start).collect();
            runs.into_iter()
                .map(|run| run.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let answers = answers.with_context(|| format!("{} gave no answers", self.cc.name))?;
        self.known.extend(open.into_iter().zip(answers.into_iter().flatten().map(Some)));
        Ok(true)
    }

    /// The first `of_macros` of the questions are about macros.
    fn ask(&self, questions: &[Question], of_macros: usize) -> Result<Vec<Result<Vec<u8>, String>>> {
        // Whatever else fails, this one shows that the object can be read.
        let control = Question::Numbers(vec!["1".into()]);
        let open: Vec<_> = questions.iter().chain([&control]).collect();
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        let [source, object] = ["questions.c", "questions.o"].map(|name| scratch.path().join(name));
        let mut refused = FxHashMap::default();
        for _ in 0..CC_RETRIES {
            std::fs::write(&source, self.source(&open, of_macros, &refused)?)?;
            // A header's name is relative to this directory, and not to that of the file.
            let [source, object] = [&source, &object].map(|path| path.to_string_lossy());
            let ended =
                self.cc.run(&["-I.", "-w", "-g0", "-fno-lto", "-pipe", "-c", &source, "-o", &object])?;
            let before = refused.len();
            if ended.failure.is_some() {
                refused
                    .extend(faulty_lines(&ended.stderr).into_iter().filter(|(index, _)| *index < open.len()));
            }
            if refused.len() == before {
                ended.successfully()?;
                let object = std::fs::read(&*object).context("it wrote no object file")?;
                let mut frames = frames::read(&object, self.cc.is_big_endian)?;
                let answer = |index| match refused.remove(&index) {
                    Some(why) => Ok(Err(why)),
                    None => frames
                        .remove(&index)
                        .filter(|bytes| open[index].may_have_length(bytes.len()))
                        .map(Ok)
                        .context("its object file lacks an answer, or is damaged"),
                };
                let mut answers = (0..open.len()).map(answer).collect::<Result<Vec<_>>>()?;
                answers.pop();
                return Ok(answers);
            }
        }
        bail!("it still found errors in our questions after {CC_RETRIES} tries")
    }

    /// Question `n` is on line `n + 1` of [`FILE`].
    fn source(
        &self,
        open: &[&Question],
        of_macros: usize,
        refused: &FxHashMap<usize, String>,
    ) -> Result<String> {
        let mut text = format!("{}{PRELUDE}#line 1 \"{FILE}\"\n", self.cc.includes);
        for (index, question) in open.iter().enumerate() {
            if index == of_macros {
                writeln!(text, "#line 1 \"target-layout-names.c\"")?;
                self.names.iter().try_for_each(|name| writeln!(text, "#undef {name}"))?;
                writeln!(text, "#line {} \"{FILE}\"", index + 1)?;
            }
            let head = format!("{MARKER:#x}ULL, {index}");
            match question {
                _ if refused.contains_key(&index) => writeln!(text)?,
                Question::Numbers(all) => {
                    let list = all.iter().map(|it| format!("(tl_word)({it})")).collect::<Vec<_>>().join(", ");
                    let length = 8 * all.len();
                    writeln!(
                        text,
                        "const tl_word tl_{index}[] = {{ {head}, {length}, 40, {}, {list}, {list} }};",
                        40 + length
                    )?
                }
                Question::Bytes { ty, value } => {
                    let at = |member| format!("__builtin_offsetof(struct tl_frame_{index}, {member})");
                    let members = format!("tl_word tl_head[5]; __typeof__({ty}) tl_one, tl_two;");
                    let head = format!("{head}, sizeof({ty}), {}, {}", at("tl_one"), at("tl_two"));
                    writeln!(
                        text,
                        "struct tl_frame_{index} {{ {members} }}; const struct tl_frame_{index} tl_{index} = {{ {{ {head} }}, {value}, {value} }};"
                    )?
                }
            }
        }
        Ok(text)
    }
}

/// The questions that a compiler's messages point at, each with the error that came last before that.
fn faulty_lines(messages: &str) -> Vec<(usize, String)> {
    let mut error = None;
    let faulty = |line: &str| {
        error = line.split_once("error: ").map(|(_, words)| words.to_owned()).or(error.take());
        let number: usize = line.split_once(FILE)?.1.strip_prefix(':')?.split(':').next()?.parse().ok()?;
        Some((number.checked_sub(1)?, error.clone()?))
    };
    let mut all: Vec<_> = messages.lines().filter_map(faulty).collect();
    // The first error of a line says most.
    all.reverse();
    all
}
