//! Turns a pin file's entry into the C side of a comparison.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;

use layout_check::compare::{Kind, Member, Node};
use layout_model::pins::{PinFile, Pinned};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::LitStr;

use crate::errors::Errors;

pub struct Pins {
    pub file: PinFile<'static>,
    path: PathBuf,
    is_tracked: Cell<bool>,
}

impl Pins {
    /// The file at a path relative to the package. It is read once, however many types name it.
    pub fn open(literal: &LitStr, errors: &mut Errors) -> Option<Rc<Self>> {
        Self::read(&literal.value()).map_err(|message| errors.refuse(literal, message)).ok()
    }

    fn read(written: &str) -> Result<Rc<Self>, String> {
        type Version = (PathBuf, Option<SystemTime>, u64);
        thread_local!(static READ: RefCell<HashMap<Version, Rc<Pins>>> = RefCell::default());

        let unreadable = |error: std::io::Error| {
            format!(
                "cannot read {written}: {error}\nhelp: the path is relative to the package; `target-layout pin` writes the file"
            )
        };
        let package =
            std::env::var_os("CARGO_MANIFEST_DIR").map_or_else(std::env::current_dir, |dir| Ok(dir.into()));
        let path = package.map_err(unreadable)?.join(written);
        let metadata = std::fs::metadata(&path).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(format!("{written} is not a file"));
        }
        let version = (path.clone(), metadata.modified().ok(), metadata.len());
        if let Some(pins) = READ.with_borrow(|read| read.get(&version).cloned()) {
            return Ok(pins);
        }
        // The parsed file borrows its text, and is kept until the compiler exits.
        let text = std::fs::read_to_string(&path).map_err(unreadable)?.leak();
        let file = PinFile::parse(text).map_err(|error| format!("{written}, {error}"))?;
        let pins = Rc::new(Self { file, path, is_tracked: Cell::new(false) });
        READ.with_borrow_mut(|read| read.insert(version, pins.clone()));
        Ok(pins)
    }

    /// An item that makes cargo rebuild when the file changes. One a crate is enough, and each
    /// costs the compiler a copy of the file.
    pub fn tracker(&self) -> TokenStream {
        if self.is_tracked.replace(true) {
            return TokenStream::new();
        }
        let path = self.path.to_string_lossy();
        quote!(
            const _: &[u8] = __tl::include_bytes!(#path);
        )
    }
}

pub fn pin(pinned: &Pinned<'_>, file: &LitStr, is_strict: bool, is_asked_for: bool) -> TokenStream {
    let (nodes, members) = (pinned.nodes.iter().map(node), pinned.members.iter().map(member));
    let (root, file) = (pinned.root, file.value());
    quote!(&__tl::Pin { c: __tl::Graph { nodes: &[#(#nodes),*], members: &[#(#members),*] }, root: #root, pinning: __tl::Pinning { is_strict: #is_strict, is_asked_for: #is_asked_for }, file: #file })
}

fn node(Node { name, size, align, kind }: &Node<'_>) -> TokenStream {
    let kind = match kind {
        Kind::Array { element, len } => quote!(Array { element: #element, len: #len }),
        Kind::Struct { first, count } => quote!(Struct { first: #first, count: #count }),
        Kind::Union { first, count } => quote!(Union { first: #first, count: #count }),
        plain => quote::ToTokens::into_token_stream(Ident::new(&format!("{plain:?}"), Span::call_site())),
    };
    quote!(__tl::Node { name: #name, size: #size, align: #align, kind: __tl::Kind::#kind })
}

fn member(Member { name, offset, size, node, bit_field, skipped }: &Member<'_>) -> TokenStream {
    quote!(__tl::Member { name: #name, offset: #offset, size: #size, node: #node, bit_field: #bit_field, skipped: #skipped })
}
