//! Source files, each read once, and the places of their tokens.

use std::cell::{Cell, OnceCell, RefCell};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::fact::Unknown;
use crate::grammar::declarations::Declaration;
use crate::grammar::items::Declared;
use crate::limits::RUST_FILE_BYTES;
use crate::tokens::symbols::{Map, Symbol, Symbols, word};
use crate::tokens::{Position, Tokens};
use layout_model::Place;

use crate::grammar::cfg::TargetOptions;
use crate::tokens::lexer::lex;

const HIDDEN_GLOB: &str = "a glob's ";

/// A position is a byte offset into all the files, one after the other.
#[derive(Default)]
pub struct Files {
    pub symbols: Symbols,
    pub(crate) expander: crate::macros::Expander,
    pub(crate) options: TargetOptions,
    /// Why each option that was assumed is not known. `OUT_DIR` stands for all that a script generates.
    pub(crate) unknowns: RefCell<Map<Symbol, Unknown>>,
    /// Each definition that has been parsed, so that all targets share it.
    pub(crate) declarations: RefCell<Map<DeclarationKey, (Tokens, Rc<Declaration>)>>,
    texts: RefCell<Vec<Text>>,
    /// Each path as it was asked for, which spares the file system.
    by_path: RefCell<Map<PathBuf, Lexed>>,
    /// By canonical path.
    lexed: RefCell<Map<PathBuf, Lexed>>,
}

/// The kind of a definition, and the address and the number of its tokens.
type DeclarationKey = (Declared, usize, usize);

/// A file's tokens.
pub(crate) struct SourceFile {
    /// The same for every path to one file.
    pub identity: usize,
    pub tokens: Tokens,
}

/// The index of a text, and its tokens.
type Lexed = Result<(usize, Tokens), String>;

struct Text {
    /// `None` for a command-line argument.
    name: Option<Arc<str>>,
    start: u32,
    text: String,
    line_starts: OnceCell<Vec<u32>>,
    /// The last offset whose place was asked for, and its column. A file may be one long line.
    last_column: Cell<(u32, u32)>,
}

impl Files {
    pub(crate) fn read(&self, path: &Path) -> Result<SourceFile, String> {
        let cannot_read = |error: std::io::Error| format!("cannot read {}: {error}", path.display());
        let read = || {
            let name = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
            self.add(Some(name.into()), read_text(path).map_err(cannot_read)?)
        };
        let mut by_path = self.by_path.borrow_mut();
        let entry = by_path.entry(path.into()).or_insert_with(|| {
            let canonical = path.canonicalize().unwrap_or_else(|_| path.into());
            self.lexed.borrow_mut().entry(canonical).or_insert_with(read).clone()
        });
        entry.clone().map(|(identity, tokens)| SourceFile { identity, tokens })
    }

    /// Stands for the doubt that a macro has declared a name, and so hidden what a glob offers.
    pub(crate) fn hidden_glob(&self, name: Symbol, maker: &str) -> Symbol {
        let name = self.symbols.text(name);
        let doubt = self.symbols.intern(&format!("{HIDDEN_GLOB}`{name}`"));
        let unknown = || Unknown {
            cause: format!("{maker}, which is not run, may declare another"),
            fix: format!("import `{name}` by its name in that module"),
        };
        self.unknowns.borrow_mut().entry(doubt).or_insert_with(unknown);
        doubt
    }

    /// Whether a doubt is about a `cfg` option, which can be tried both ways.
    pub(crate) fn is_option(&self, doubt: Symbol) -> bool {
        doubt != word::OUT_DIR && !self.symbols.text(doubt).starts_with(HIDDEN_GLOB)
    }

    /// The refusal of what depends on an option that was assumed.
    pub(crate) fn depends_on(&self, option: Symbol) -> String {
        let unknown = self.unknowns.borrow().get(&option).map(|it| format!(", and {it}")).unwrap_or_default();
        match option {
            word::OUT_DIR => format!("it depends on what a build script generates{unknown}"),
            _ if !self.is_option(option) => format!("it depends on {}{unknown}", self.symbols.text(option)),
            _ => format!("it depends on `cfg({})`{unknown}", self.symbols.text(option)),
        }
    }

    /// The tokens of text that is in no file.
    pub fn lex_argument(&self, text: &str) -> Result<Tokens, String> {
        self.add(None, text.into()).map(|(_, tokens)| tokens)
    }

    fn add(&self, name: Option<Arc<str>>, text: String) -> Lexed {
        let mut texts = self.texts.borrow_mut();
        // Position 0 is nowhere.
        let start = texts.last().map_or(1, |last| last.start + last.text.len() as u32 + 1);
        if u64::from(start) + text.len() as u64 >= u32::MAX.into() {
            return Err("the source is over 4 GiB in all".into());
        }
        let tokens = lex(&text, start, &self.symbols);
        let text = Text { name, start, text, line_starts: OnceCell::new(), last_column: Cell::new((0, 1)) };
        let tokens = tokens.map_err(|error| match text.place(error.offset as u32) {
            Some(place) => format!("{place}: {}", error.message),
            None => error.message,
        })?;
        texts.push(text);
        Ok((texts.len() - 1, tokens.into()))
    }

    /// The position of a character of a file that has been read. Lines and columns count from 1.
    pub(crate) fn position(&self, identity: usize, line: usize, column: usize) -> Option<Position> {
        let text = &self.texts.borrow()[identity];
        let (last, last_column) = text.last_column.get();
        let is_same_line =
            |start| start <= last && text.line_starts().get(line).is_none_or(|&next| last < next);
        let start = *text.line_starts().get(line.checked_sub(1)?)?;
        let resumes = is_same_line(start) && last_column as usize <= column;
        let (from, skipped) =
            if resumes { (last, column - last_column as usize) } else { (start, column.checked_sub(1)?) };
        let offset = from + text.text[from as usize..].char_indices().nth(skipped)?.0 as u32;
        text.last_column.set((offset, column as u32));
        Some(Position(text.start + offset))
    }

    pub fn place(&self, position: Position) -> Option<Place> {
        let texts = self.texts.borrow();
        let text = &texts[texts.partition_point(|text| text.start <= position.0).checked_sub(1)?];
        text.place(position.0 - text.start)
    }
}

impl Text {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text.match_indices('\n').map(|(index, _)| index as u32 + 1)).collect()
        })
    }

    fn place(&self, offset: u32) -> Option<Place> {
        let file = self.name.clone()?;
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        let on_line = starts[line - 1]..starts.get(line).copied().unwrap_or(u32::MAX);
        let (from, column) = Some(self.last_column.get())
            .filter(|(last, _)| on_line.contains(last))
            .unwrap_or((on_line.start, 1));
        let between =
            self.text.get(from.min(offset) as usize..from.max(offset) as usize)?.chars().count() as u32;
        let column = if offset < from { column - between } else { column + between };
        self.last_column.set((offset, column));
        Some(Place { file, line: line as u32, column })
    }
}

/// A file's text, without its byte-order mark.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    // A device or a pipe may never end.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    if metadata.len() > RUST_FILE_BYTES {
        return Err(std::io::Error::other(format!(
            "it is over {} MiB, which is the limit",
            RUST_FILE_BYTES >> 20
        )));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path)?.take(RUST_FILE_BYTES).read_to_end(&mut bytes)?;
    let mut text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        std::io::Error::other(format!(
            "line {line} is not UTF-8, which Rust requires; save the file as UTF-8"
        ))
    })?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}
