//! The signatures of functions and of function pointers. Each is resolved once, and laid out for each target.

use std::rc::Rc;
use std::sync::Arc;

use layout_model::{Abi, Declaration, Layout, LayoutKind, Signature};

use crate::grammar::signatures;
use crate::modules::Stage;
use crate::refusal::Answer;
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, print};
use crate::types::Typer;
use crate::types::ty::{LoweredSignature, Scope, WrittenSignature};

impl Typer<'_, '_> {
    /// The function whose signature has this index. It has `convention` unless its tokens give one.
    /// `declaration` ends with the `(`, and is given the rest.
    pub(super) fn function(
        &mut self,
        index: usize,
        convention: &str,
        declaration: Option<&mut Declaration>,
    ) -> Answer<Layout> {
        let lowered = self.lowered_signature(index)?;
        if let Some(declaration) = declaration {
            declaration.append(&lowered.declaration);
        }
        let mut parameters = Vec::with_capacity(lowered.parameters.len());
        for &(ty, position) in &lowered.parameters {
            parameters.push(self.layout_or_unknown(ty, position));
        }
        let result = match lowered.result {
            Some((ty, position)) => self.layout_or_unknown(ty, position),
            None => Arc::new(Layout::bare(LayoutKind::Void)),
        };
        let convention = lowered.convention.as_deref().unwrap_or(convention);
        Ok(Layout::bare(LayoutKind::Function(Signature {
            convention: Abi::of(self.target).convention(convention, lowered.is_variadic),
            never_returns: matches!(result.kind, LayoutKind::Never),
            parameters,
            result,
            is_variadic: lowered.is_variadic,
            has_prototype: true,
            unmeasured_flag: None,
        })))
    }

    fn written_signature(&mut self, index: usize) -> &mut WrittenSignature {
        &mut self.types.pointees.get_or_insert_default().signatures[index]
    }

    fn lowered_signature(&mut self, index: usize) -> Answer<Rc<LoweredSignature>> {
        let written = self.written_signature(index);
        if let Some(known) = written.lowered.clone() {
            return self.rely_on(&known);
        }
        let scope = written.scope.clone();
        let tokens = written.tokens.clone();
        let known = Rc::new(self.apart(|this| this.lower_signature(&scope, tokens.cursor()).map(Rc::new)));
        self.written_signature(index).lowered = Some(known.clone());
        self.rely_on(&known)
    }

    fn lower_signature(&mut self, scope: &Scope, mut tokens: Cursor<'_>) -> Answer<LoweredSignature> {
        let convention =
            signatures::convention(&mut tokens).map(|written| self.convention(written)).transpose()?;
        tokens.eat_word(word::FN);
        let written = signatures::signature(tokens)?;
        let mut lowered = LoweredSignature { convention, ..LoweredSignature::default() };
        let declaration = &mut lowered.declaration;
        for input in &written.inputs {
            if !self.is_enabled(scope.module, &input.attributes)? {
                continue;
            }
            let name = input.name.map(|name| self.symbols.text(name).to_string()).unwrap_or_default();
            declaration.push_parameter(name, &print(input.written.rest(), self.symbols));
            let position = input.written.position();
            match &input.ty {
                Some(ty) => lowered.parameters.push((self.lower(scope, ty, position), position)),
                None => lowered.is_variadic = true,
            }
        }
        declaration.text += ")";
        if let Some((ty, tokens)) = &written.output {
            declaration.text += " -> ";
            let start = declaration.text.len();
            declaration.text += &print(tokens.rest(), self.symbols);
            declaration.result = Some(start..declaration.text.len());
            lowered.result = Some((self.lower(scope, ty, tokens.position()), tokens.position()));
        }
        Ok(lowered)
    }
}
