//! The places in a crate where a bug can be put. rustc expands the crate and syn reads it, so our own
//! front end has no say in which they are.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Fields, ForeignItem, ImplItem, Item, Lit, ReturnType, Type, parse_quote};

/// The kinds of item that get their bugs together. None can make another of its kind look wrong, but
/// for a struct that holds another, and that is told apart by the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Struct,
    Constant,
    Variant,
}

/// A step from a function to one of its parts.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Counted from 1, with the result as 0.
    Parameter(usize),
    Pointee,
}

#[derive(Debug)]
pub struct Bug {
    pub what: String,
    /// The way to the type that was changed.
    pub path: Vec<Step>,
}

/// Puts bug number `round` into each item of one kind that has so many sites.
pub struct Planter<'a> {
    kind: Kind,
    round: usize,
    /// The one item to change, if not all.
    only: Option<&'a str>,
    /// How many sites the item in hand has had.
    seen: usize,
    item: String,
    path: Vec<Step>,
    /// By the name of the item.
    planted: BTreeMap<String, Bug>,
}

fn text(tokens: impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

/// Such a type claims nothing of C's.
fn is_blank(ty: &Type) -> bool {
    let text = text(ty);
    matches!(ty, Type::Path(_)) && (text.ends_with("c_void") || text.contains("Phantom"))
        || text.ends_with("; 0]")
}

impl<'a> Planter<'a> {
    pub fn plant(
        kind: Kind,
        round: usize,
        only: Option<&'a str>,
        file: &mut syn::File,
    ) -> BTreeMap<String, Bug> {
        let mut planter = Self {
            kind,
            round,
            only,
            seen: 0,
            item: String::new(),
            path: Vec::new(),
            planted: BTreeMap::new(),
        };
        planter.items(&mut file.items);
        planter.planted
    }

    fn start(&mut self, name: &syn::Ident) {
        (self.seen, self.item) = (0, name.to_string());
    }

    /// Counts a site, and says whether it is the one for this round.
    fn site(&mut self, what: impl FnOnce() -> String) -> bool {
        self.seen += 1;
        let is_due = self.seen == self.round + 1 && self.only.is_none_or(|only| only == self.item);
        self.planted
            .extend(is_due.then(|| (self.item.clone(), Bug { what: what(), path: self.path.clone() })));
        is_due
    }

    fn within(&mut self, step: Step, visit: impl FnOnce(&mut Self)) {
        self.path.push(step);
        visit(self);
        self.path.pop();
    }

    fn signature<'t>(&mut self, parameters: impl Iterator<Item = &'t mut Type>, result: &mut ReturnType) {
        for (index, ty) in parameters.enumerate() {
            self.within(Step::Parameter(index + 1), |this| this.visit_type_mut(ty));
        }
        self.within(Step::Parameter(0), |this| this.visit_return_type_mut(result));
    }

    fn items(&mut self, items: &mut [Item]) {
        // The constants of one type may be spread over several `impl`s.
        let mut members = BTreeMap::<String, usize>::new();
        for item in items {
            match (item, self.kind) {
                (Item::Mod(module), _) => module.content.iter_mut().for_each(|(_, items)| self.items(items)),
                (Item::ForeignMod(block), Kind::Function) => {
                    for item in &mut block.items {
                        let ForeignItem::Fn(function) = item else { continue };
                        self.start(&function.sig.ident);
                        if self.site(|| "a further parameter".into()) {
                            function.sig.inputs.push(parse_quote!(_: i32));
                        }
                        let typed = function.sig.inputs.iter_mut().filter_map(|input| match input {
                            syn::FnArg::Typed(it) => Some(&mut *it.ty),
                            syn::FnArg::Receiver(_) => None,
                        });
                        self.signature(typed, &mut function.sig.output);
                    }
                }
                (Item::Struct(it), Kind::Function)
                    if !it.attrs.iter().any(|it| text(it).starts_with("# [repr")) =>
                {
                    for field in &mut it.fields {
                        let (Some(name), Some(function)) = (&field.ident, function_in(&mut field.ty)) else {
                            continue;
                        };
                        self.start(name);
                        self.visit_type_fn_ptr_mut(function);
                    }
                }
                (Item::Struct(it), Kind::Struct)
                    if it.attrs.iter().any(|it| text(it).starts_with("# [repr (C")) =>
                {
                    self.record(&it.ident, &mut it.fields)
                }
                (Item::Union(it), Kind::Struct) => {
                    self.start(&it.ident);
                    self.visit_fields_named_mut(&mut it.fields);
                }
                (Item::Const(it), Kind::Constant)
                    if it.ident != "_" && matches!(it.vis, syn::Visibility::Public(_)) =>
                {
                    self.start(&it.ident);
                    self.value(&mut it.expr);
                }
                (Item::Enum(it), Kind::Variant)
                    if it.attrs.iter().any(|it| text(it).starts_with("# [repr")) =>
                {
                    self.seen = 0;
                    for variant in &mut it.variants {
                        self.item = format!("{}::{}", it.ident, variant.ident);
                        let mut value =
                            variant.discriminant.clone().map_or(parse_quote!(implied), |(_, value)| value);
                        self.value(&mut value);
                        variant.discriminant = (text(&value) != "implied").then(|| (parse_quote!(=), value));
                    }
                }
                (Item::Impl(it), Kind::Variant) if it.trait_.is_none() => {
                    let owner = text(&it.self_ty);
                    self.seen = members.get(&owner).copied().unwrap_or(0);
                    for member in &mut it.items {
                        let ImplItem::Const(constant) = member else { continue };
                        self.item = format!("{owner}::{}", constant.ident);
                        self.value(&mut constant.expr);
                    }
                    members.insert(owner, self.seen);
                }
                _ => {}
            }
        }
    }

    fn record(&mut self, name: &syn::Ident, fields: &mut Fields) {
        self.start(name);
        if fields.iter().all(|field| is_blank(&field.ty)) {
            return;
        }
        if let Fields::Named(named) = fields
            && self.site(|| "a further field".into())
        {
            named.named.push(parse_quote!(planted: i128));
        }
        self.visit_fields_mut(fields);
    }

    fn value(&mut self, expr: &mut Expr) {
        if !self.site(|| format!("another value for `{}`", text(&*expr))) {
            return;
        }
        let inner = if let Expr::Call(call) = expr
            && call.args.len() == 1
        {
            &mut call.args[0]
        } else {
            expr
        };
        *inner = match &*inner {
            Expr::Lit(it) if matches!(it.lit, Lit::CStr(_)) => parse_quote!(c"planted"),
            Expr::Lit(it) if matches!(it.lit, Lit::ByteStr(_)) => parse_quote!(b"planted\0"),
            Expr::Lit(it) if matches!(it.lit, Lit::Str(_)) => parse_quote!("planted"),
            // An item is tried alone when 113 was not noticed, which may be its own value.
            _ if self.only.is_some() => parse_quote!(114 as _),
            _ => parse_quote!(113 as _),
        };
    }
}

/// The function pointer that a field is, or is an `Option` of.
fn function_in(ty: &mut Type) -> Option<&mut syn::TypeFnPtr> {
    match ty {
        Type::FnPtr(function) => Some(function),
        Type::Path(path) => match &mut path.path.segments.last_mut()?.arguments {
            syn::PathArguments::AngleBracketed(list) => match list.args.first_mut()? {
                syn::GenericArgument::Type(inner) => function_in(inner),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}

impl VisitMut for Planter<'_> {
    /// Each parameter, result, field, element and pointee. None of C's has 16 bytes and is an integer.
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if is_blank(ty) || matches!(ty, Type::Tuple(_)) {
            return;
        }
        if self.site(|| format!("`i128` for `{}`", text(&*ty))) {
            *ty = parse_quote!(i128);
        } else if matches!(&*ty, Type::Ptr(it) if !is_blank(&it.elem)) {
            self.within(Step::Pointee, |this| {
                // The old pointee moves one level down.
                this.path.push(Step::Pointee);
                let is_due = this.site(|| format!("a star more for `{}`", text(&*ty)));
                this.path.pop();
                if is_due {
                    *ty = parse_quote!(*mut #ty);
                } else {
                    visit_mut::visit_type_mut(this, ty);
                }
            });
        } else {
            visit_mut::visit_type_mut(self, ty);
        }
    }

    fn visit_type_fn_ptr_mut(&mut self, function: &mut syn::TypeFnPtr) {
        if self.site(|| "a further parameter".into()) {
            function.inputs.push(parse_quote!(i32));
        }
        self.signature(function.inputs.iter_mut().map(|input| &mut input.ty), &mut function.output);
    }

    fn visit_return_type_mut(&mut self, result: &mut ReturnType) {
        match result {
            ReturnType::Default if self.site(|| "a result".into()) => *result = parse_quote!(-> i32),
            _ => visit_mut::visit_return_type_mut(self, result),
        }
    }
}
