//! `#[target_layout::module]`: derives `TargetLayout` for a module's types, with its keys, and checks
//! those that no derive will see as `assert_layout!(mod …)` does.
//!
//! It only looks for keywords among the tokens, so a module may hold whatever rustc takes.

use layout_core::TargetSet;
use layout_model::collections::{Map, Set};
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use crate::errors::Errors;
use crate::item::flatten;
use crate::options::{FROM_MODULE, Options};
use crate::resolver;
use crate::spelling::{mentions, source, spell, unraw};
use crate::{assert, emit, input};
use layout_build::claims::Claims;
use layout_build::resolver::Module;

pub fn expand(list: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<TokenTree> = item.clone().into_iter().collect();
    if let [TokenTree::Group(passed_on)] = &tokens[..] {
        return expand(list, passed_on.stream());
    }
    let (keyword, name, body) = match &tokens[..] {
        [.., TokenTree::Ident(keyword), TokenTree::Ident(name), TokenTree::Group(body)]
            if keyword == "mod" =>
        {
            (keyword.span(), name.clone(), body.clone())
        }
        _ => {
            let message = "`module` goes on an inline module, `mod name { … }`\nhelp: for one in a file, use `assert_layout!(mod name, …)`";
            let error = syn::Error::new(Span::call_site(), message).into_compile_error();
            return quote!(#item #error);
        }
    };
    if let Some(error) = input::too_deep(&list) {
        return [item, error.into_compile_error()].into_iter().collect();
    }
    let mut errors = Errors::default();
    let options = Options::of_module(list.clone(), &mut errors);
    let keys = options.keys(&mut errors);
    for diagnostic in Claims::of(&keys, "").diagnostics {
        errors.refuse_at(options.span(&diagnostic.spot).unwrap_or(name.span()), diagnostic.message);
    }
    let list = if errors.is_empty() { list } else { TokenStream::new() };

    let place = resolver::position_of(keyword);
    let items = body.stream().to_string().replace("$crate", "crate");
    let found = resolver::ask(move |krate| krate.inline_module(place.as_ref(), &items)).flatten();
    let parsed_from_tokens = found.as_ref().and_then(|(_, index)| *index).map_or(0, |index| index + 1);
    let mut deriver = Deriver {
        list: &list,
        facade: options.facade(),
        parsed_from_tokens,
        types: Map::default(),
        fields: Map::default(),
        named: TargetSet::NONE,
    };
    let mut items = deriver.items(body.stream(), &[]);

    let mut code = TokenStream::new();
    let mut may_use_deprecated = false;
    if let Some((location, _)) = found.filter(|_| errors.is_empty()) {
        let module = Module {
            location,
            path: None,
            keys: keys.clone(),
            text: spell(list.clone()),
            named: deriver.named,
        };
        let written: Set<_> = deriver.types.keys().cloned().collect();
        let is_left = move |listed: &layout_syntax::Listed| {
            listed.is_in_this_build
                && (listed.has_repr || !listed.keys.is_empty())
                && written.contains(&listed.path)
        };
        let mut report = resolver::ask(move |krate| krate.check_module(&module, is_left)).unwrap_or_else(|| {
            errors.refuse(&name, "this module could not be read, which is a bug in target-layout\nhelp: derive `TargetLayout` for each type instead");
            Default::default()
        });
        for (path, diagnostic) in &report.diagnostics {
            let span = options
                .span(&diagnostic.spot)
                .filter(|_| path.is_empty())
                .or_else(|| deriver.span_of(path, diagnostic.spot.field()));
            errors.refuse_at(span.unwrap_or(name.span()), &diagnostic.message);
        }
        // The paths of a module that is in no file are unknown.
        report.numbers.retain(|_| parsed_from_tokens == 0);
        code.extend([
            emit::watch(&report.files),
            assert::confirmations(&report, &options, &keys, name.span()),
        ]);
        may_use_deprecated = report.has_deprecated;
    }
    code.extend(errors.into_tokens(&options.facade()));
    items.extend(emit::scoped(options.crate_path.as_ref(), may_use_deprecated, code));
    tokens.pop();
    tokens.into_iter().chain([regroup(&body, items)]).collect()
}

fn regroup(group: &Group, stream: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), stream);
    new.set_span(group.span());
    new.into()
}

struct Deriver<'a> {
    list: &'a TokenStream,
    facade: TokenStream,
    /// 0, or one more than the module's index among those that are in no file.
    parsed_from_tokens: usize,
    /// Each type's path in the module, and its name's span.
    types: Map<Vec<String>, Span>,
    /// The span of each named field, by its type's path and its name.
    fields: Map<(Vec<String>, String), Span>,
    /// The targets that their own keys name.
    named: TargetSet,
}

impl Deriver<'_> {
    fn span_of(&self, path: &[String], field: Option<&str>) -> Option<Span> {
        let of_field = field.and_then(|field| self.fields.get(&(path.to_vec(), field.into())));
        of_field.or_else(|| self.types.get(path)).copied()
    }

    /// Notes each name in a type's body that a lone colon follows.
    fn note_fields(&mut self, path: Vec<String>, body: &Group) {
        let tokens: Vec<_> = body.stream().into_iter().collect();
        for pair in tokens.windows(2) {
            if let [TokenTree::Ident(name), TokenTree::Punct(colon)] = pair
                && colon.as_char() == ':'
                && colon.spacing() == Spacing::Alone
            {
                self.fields.entry((path.clone(), unraw(name))).or_insert(name.span());
            }
        }
    }

    fn items(&mut self, items: TokenStream, path: &[String]) -> TokenStream {
        let (mut done, mut rest): (Vec<TokenTree>, _) = (Vec::new(), items.into_iter().peekable());
        // Where the attributes of the item in hand start.
        let mut start = 0;
        while let Some(token) = rest.next() {
            let inside = |name: &Ident| [path, &[unraw(name)]].concat();
            match (&done[start..], &token, rest.peek()) {
                ([.., TokenTree::Ident(keyword), TokenTree::Ident(name)], TokenTree::Group(body), _)
                    if keyword == "mod" =>
                {
                    let items = self.items(body.stream(), &inside(name));
                    done.push(regroup(body, items));
                    start = done.len();
                    continue;
                }
                ([.., TokenTree::Ident(keyword), TokenTree::Ident(name)], TokenTree::Group(body), _)
                    if keyword == "struct" || keyword == "union" =>
                {
                    self.note_fields(inside(name), body)
                }
                ([], TokenTree::Group(passed_on), _) if passed_on.delimiter() == Delimiter::None => {
                    done.push(regroup(passed_on, self.items(passed_on.stream(), path)));
                    start = done.len();
                    continue;
                }
                (head, TokenTree::Ident(keyword), Some(TokenTree::Ident(name)))
                    if keyword == "struct" || keyword == "union" || keyword == "enum" =>
                {
                    // A derive goes before the attributes that it introduces, and the keys after every derive.
                    let is_attribute = |token: &TokenTree| match token {
                        TokenTree::Group(group) => group.delimiter() == Delimiter::Bracket,
                        _ => false,
                    };
                    let end = start + head.iter().rposition(is_attribute).map_or(0, |last| last + 1);
                    let (derive, keys) = self.attributes(head, inside(name), name.span());
                    done.splice(end..end, keys);
                    done.splice(start..start, derive);
                }
                _ => {}
            }
            let is_inner_attribute = match &done[start..] {
                [TokenTree::Punct(hash), TokenTree::Punct(_)] => hash.as_char() == '#',
                _ => false,
            };
            let ends_item = match &token {
                TokenTree::Group(group) => group.delimiter() == Delimiter::Brace || is_inner_attribute,
                token => matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';'),
            };
            done.push(token);
            start = if ends_item { done.len() } else { start };
        }
        done.into_iter().collect()
    }

    /// The derive and the keys for a type that starts with `head`.
    fn attributes(
        &mut self,
        head: &[TokenTree],
        path: Vec<String>,
        span: Span,
    ) -> (TokenStream, TokenStream) {
        let attributes = head.iter().filter_map(|token| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => {
                Some(flatten(group.stream()))
            }
            _ => None,
        });
        let attributes: Vec<_> = attributes.collect();
        let own_keys: Vec<_> =
            attributes.iter().filter_map(|attribute| list_of(attribute, "layout")).collect();
        let is_alone = own_keys.is_empty();
        let reprs = attributes.iter().filter_map(defines_layout_when);
        let condition = if is_alone { quote!(any(#(#reprs),*)) } else { quote!(all()) };
        if own_keys.iter().all(|keys| input::too_deep(keys).is_none()) {
            let errors = &mut Errors::default();
            self.named |= Claims::of(
                &Options::from_lists(own_keys, errors).keys(errors),
                path.last().map_or("", String::as_str),
            )
            .named;
        }

        let Self { list, facade, parsed_from_tokens, .. } = &*self;
        let key = format_ident!("{FROM_MODULE}");
        let text = path.join("::");
        let is_derived =
            attributes.iter().any(|attribute| mentions(attribute.clone(), &|name| name == "TargetLayout"));
        let derive = (!is_derived).then(|| quote!(#[cfg_attr(#condition, derive(#facade::TargetLayout))]));
        let keys = quote!(#[cfg_attr(#condition, layout(#key(#parsed_from_tokens #text #is_alone #list)))]);
        self.types.entry(path).or_insert(span);
        (derive.unwrap_or_default(), keys)
    }
}

/// What is inside `name(…)`.
fn list_of(attribute: &TokenStream, name: &str) -> Option<TokenStream> {
    match &attribute.clone().into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Ident(own), TokenTree::Group(list)] if own == name => Some(list.stream()),
        _ => None,
    }
}

/// The `cfg` predicate under which this attribute gives a type a defined layout, if it ever does.
fn defines_layout_when(attribute: &TokenStream) -> Option<TokenStream> {
    if let Some(hints) = list_of(attribute, "repr") {
        return layout_syntax::reprs_of_text(&source(hints)?).ok()?.define_layout().then(|| quote!(all()));
    }
    let tokens: Vec<_> = list_of(attribute, "cfg_attr")?.into_iter().collect();
    let parts = tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','));
    let mut parts = parts.map(|part| part.iter().map(ToTokens::to_token_stream).collect::<TokenStream>());
    let predicate = parts.next()?;
    let inner = parts.filter_map(|part| defines_layout_when(&part)).collect::<Vec<_>>();
    (!inner.is_empty()).then(|| quote!(all(#predicate, any(#(#inner),*))))
}
