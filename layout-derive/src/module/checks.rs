//! Makes each type's claims, on each target, about the type as it is defined there.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use layout_core::Target;
use layout_model::{Type, TypeKind, Unresolved};
use layout_syntax::written::{Names, unraw};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Item;
use syn::spanned::Spanned;

use super::conditions::CfgOption;
use super::declarations::{self, Declaration};
use super::rewrite::{self, forwarded_shape, own_shape, witness};
use super::variants::{Resolutions, Variants};
use crate::emit::claims::{self, Claim, FieldNames, Subject};
use crate::emit::shape::Shapes;
use crate::emit::verdict;
use crate::errors::Errors;
use crate::options::{FieldOptions, Options, TargetSet};

/// `left` names the fields of the probe that this build kept.
pub fn expand(
    module: &Ident,
    keys: &TokenStream,
    mut items: Vec<Item>,
    cfg: &[CfgOption],
    left: &[String],
) -> TokenStream {
    let declared = declarations::all(&mut items);
    let mut errors = Errors::default();
    let options = Options::from_lists([keys.clone()], &mut errors);
    let names =
        Names { aliases: &options.aliases, assume_portable: options.assume_portable, ..Names::default() };
    let mut variants = Variants::new(Shapes::new(names));
    for (declaration, field) in declared
        .iter()
        .flat_map(|declaration| declaration.fields.iter().map(move |field| (declaration, field)))
    {
        let c_name = FieldOptions::from_attributes(&field.attrs, &mut Errors::default()).c_name;
        variants
            .c_names
            .extend(field.ident.as_ref().map(|name| (unraw(&declaration.ident), unraw(name))).zip(c_name));
    }
    let is_here = (0..declared.len()).map(|index| left.contains(&format!("item{index}"))).collect();
    let resolutions = Resolutions::new(rewrite::for_resolver(items, &declared), cfg, |index| {
        left.contains(&format!("option{index}"))
    });
    let mut checker = Checker {
        keys,
        declared: &declared,
        is_here,
        resolutions,
        variants,
        errors,
        has_pinned: false,
        checks: Vec::new(),
    };
    for index in (0..declared.len()).filter(|&index| !declared[index].is_generic) {
        checker.declaration(index);
    }
    checker.finish(module, &options)
}

struct Checker<'a> {
    keys: &'a TokenStream,
    declared: &'a [Declaration],
    /// Whether each declaration is in this build, with a defined layout.
    is_here: Vec<bool>,
    resolutions: Resolutions<'a>,
    variants: Variants<'a>,
    errors: Errors,
    has_pinned: bool,
    checks: Vec<Check>,
}

/// Claims about one definition of one type.
struct Check {
    declaration: usize,
    /// The arguments of `asserted`.
    arguments: TokenStream,
    sites: Vec<Span>,
    /// The names of the types that it holds, whose errors would explain its own.
    holds: Vec<String>,
}

/// What a type is on some targets, and which of them each claim is about.
struct Group {
    definition: Option<Result<Arc<Type>, Unresolved>>,
    targets: BTreeMap<usize, Vec<&'static Target>>,
}

impl Checker<'_> {
    /// The expression for the shape of this build's type of the same name.
    fn shape_here(&self, index: usize) -> Option<TokenStream> {
        let is_it =
            |other: &usize| self.is_here[*other] && self.declared[*other].path == self.declared[index].path;
        let index = [index].into_iter().chain(0..self.declared.len()).find(is_it)?;
        let declaration = &self.declared[index];
        let (top, name) = (declaration.path.split("::").next().unwrap_or_default(), forwarded_shape(index));
        let top = Ident::new_raw(top, Span::call_site());
        Some(if declaration.is_nested {
            quote!(self::#top::#name)
        } else {
            own_shape(declaration, &quote!(__tl))
        })
    }

    fn declaration(&mut self, index: usize) {
        let (declaration, here) = (&self.declared[index], self.shape_here(index));
        if here.is_some() && !self.is_here[index] && declaration.keys.is_empty() {
            return;
        }
        let own = Options::from_lists(declaration.keys.clone(), &mut Errors::default());
        let options =
            Options::from_lists([self.keys].into_iter().chain(&declaration.keys).cloned(), &mut self.errors);
        let subject = Subject {
            name: &unraw(&declaration.ident),
            must_be_pinned: !own.pins.is_empty() || own.c_name.is_some(),
        };
        let mut sites = vec![declaration.ident.span()];
        let claims = claims::claims(
            &options,
            &subject,
            FieldNames::Unknown(&mut sites),
            &mut self.variants.shapes,
            &mut self.errors,
        );
        self.has_pinned |= claims.iter().any(Claim::is_pin);

        let mut plain = TokenStream::new();
        for claim in claims.iter().filter(|_| self.is_here[index]) {
            // No `cfg` or alias can be resolved for a datalayout, so those get the derive's view.
            let datalayouts =
                claim.targets.as_ref().map(|targets| TargetSet::of(Vec::new(), targets.datalayouts.clone()));
            plain.extend(claim.about(datalayouts.as_ref()));
        }
        if let Some(here) = here.as_ref().filter(|_| !plain.is_empty()) {
            self.add(index, here, &plain, sites.clone(), None);
        }
        for group in self.groups(index, &claims, here.is_some()) {
            let about = |(claim, targets): (&usize, &Vec<_>)| {
                claims[*claim].about(Some(&TargetSet::of(targets.clone(), Vec::new())))
            };
            let list: TokenStream = group.targets.iter().map(about).collect();
            match (group.definition, &here) {
                (None, Some(here)) => self.add(index, here, &list, sites.clone(), None),
                (None, None) => {}
                (Some(Ok(ty)), _) => {
                    let there = self.variants.shape(&ty).0;
                    let claims = quote!(__tl::Claim::DefinedAs(#there, &[#list]));
                    self.add(index, here.as_ref().unwrap_or(&there), &claims, sites.clone(), Some(&ty));
                }
                (Some(Err(why)), _) => {
                    let target = group.targets.values().flatten().next().map_or("", |target| target.triple());
                    let field = why.field.as_ref().map(|field| format!("::{field}")).unwrap_or_default();
                    let message = format!(
                        "`{}{field}` cannot be checked for {target}\ncause: {}",
                        subject.name, why.reason
                    );
                    let site = why.field.as_ref().map_or(sites[0], |field| field_span(declaration, field));
                    let here = here.clone().unwrap_or_else(|| quote!(&__tl::Shape::MARKER));
                    self.add(index, &here, &quote!(__tl::Claim::Refused(#message)), vec![site], None);
                }
            }
        }
        if claims.iter().any(Claim::is_pin) {
            // A pin is compared as `check` does it, which reports a type and its holders alike.
            self.checks
                .iter_mut()
                .filter(|check| check.declaration == index)
                .for_each(|check| check.holds.clear());
        }
    }

    /// Sorts the claims' triples by what the type is there.
    fn groups(&mut self, index: usize, claims: &[Claim], has_layout_here: bool) -> Vec<Group> {
        let declaration = &self.declared[index];
        let (mut groups, mut by_key) = (Vec::new(), HashMap::new());
        let witness = witness(index).to_string();
        for (position, claim) in
            claims.iter().enumerate().filter(|(_, claim)| has_layout_here || !claim.needs_this_build())
        {
            for &target in claim.targets.iter().flat_map(|targets| &targets.triples) {
                let types = self.resolutions.on(target);
                let is_declared = types.contains_key(&witness);
                let definition = types.get(&declaration.path);
                let key = match definition {
                    _ if !is_declared && !self.is_here[index] => continue,
                    // The module's keys are about the types that each target has.
                    None if !is_declared && declaration.keys.is_empty() => continue,
                    None => String::new(),
                    Some(Ok(ty)) => self.variants.shape(ty).0.to_string(),
                    // A type with no `repr` is plain Rust, unless C has one of its name.
                    Some(Err(why)) if why.kind.lacks_repr() && !has_layout_here && !claim.is_pin() => {
                        continue;
                    }
                    Some(Err(why)) => why.reason.clone(),
                };
                let group = *by_key.entry(key).or_insert_with(|| {
                    groups.push(Group { definition: definition.cloned(), targets: BTreeMap::new() });
                    groups.len() - 1
                });
                groups[group].targets.entry(position).or_default().push(target);
            }
        }
        groups
    }

    fn add(
        &mut self,
        index: usize,
        shape: &TokenStream,
        claims: &TokenStream,
        mut sites: Vec<Span>,
        ty: Option<&Type>,
    ) {
        let declaration = &self.declared[index];
        let members = match ty.map(|ty| &ty.kind) {
            Some(TypeKind::Record { members, .. }) => &members[..],
            _ => &[],
        };
        let (name, first_field, fields) =
            (unraw(&declaration.ident), sites.len() as u32, members.len() as u32);
        sites.extend(members.iter().map(|member| field_span(declaration, &member.name)));
        let arguments = quote!(#shape, &__tl::Hint::Literal, #name, &[#claims], (#first_field, #fields));
        let holds = members.iter().map(|member| element(&member.ty).name.clone()).collect();
        self.checks.push(Check { declaration: index, arguments, sites, holds });
    }

    fn finish(mut self, module: &Ident, options: &Options) -> TokenStream {
        if self.errors.is_empty() {
            if let Some(pins) = options.pins.first().filter(|_| !self.has_pinned) {
                self.errors.refuse(pins, "no type in this module is in the pin file, so nothing would be checked\nhelp: give a type its C name with `c_name`");
            } else if !self.is_here.contains(&true) && self.checks.is_empty() {
                self.errors.refuse(module, "this module has no type with a defined layout, so nothing would be checked\nnote: types that macros define are not seen");
            }
        }
        if !self.errors.is_empty() {
            return self.errors.into_tokens();
        }

        // One mistake gives one error: a check waits for the others of its type, and for the last
        // of each type that it holds.
        let constant = |position: usize| format_ident!("__CHECKED_{position}");
        let last_of: HashMap<&str, usize> = self
            .checks
            .iter()
            .zip(0..)
            .map(|(check, position)| (self.declared[check.declaration].path.as_str(), position))
            .collect();
        let (mut code, mut previous) = (self.variants.shapes.take_items(), HashMap::new());
        for (position, Check { declaration, arguments, sites, holds }) in self.checks.iter().enumerate() {
            let path = self.declared[*declaration].path.as_str();
            let module = path.rfind("::").map_or("", |end| &path[..end + 2]);
            let held = holds.iter().map(|name| format!("{module}{name}")).filter(|held| held != path);
            let earlier = held
                .filter_map(|held| last_of.get(held.as_str()).copied())
                .chain(previous.insert(path, position))
                .map(constant);
            let name = constant(position);
            code.extend(
                quote!(const #name: &__tl::Shape = &__tl::asserted(#arguments).unless(&[#(#earlier),*]);),
            );
            let verdict = verdict(&name.to_string(), sites);
            code.extend(quote!(const _: () = { #verdict };));
        }
        code
    }
}

fn element(mut ty: &Type) -> &Type {
    while let TypeKind::Array { element, .. } = &ty.kind {
        ty = element;
    }
    ty
}

fn field_span(declaration: &Declaration, name: &str) -> Span {
    let named =
        declaration.fields.iter().filter_map(|field| field.ident.as_ref()).find(|ident| unraw(ident) == name);
    let numbered = || Some(declaration.fields.get(name.parse::<usize>().ok()?)?.ty.span());
    named.map(Ident::span).or_else(numbered).unwrap_or_else(|| declaration.ident.span())
}
