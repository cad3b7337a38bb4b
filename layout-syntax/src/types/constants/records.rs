//! Structs, arrays and tuples, and their parts.

use std::rc::Rc;

use layout_core::scalar::Scalar;

use super::value::{Value, Want};
use super::{Frame, unsupported};
use crate::grammar::declarations::Body;
use crate::grammar::expressions::{Expr, Initializer};
use crate::grammar::types::Path;
use crate::limits::CONSTANT_ELEMENTS;
use crate::refusal::{Answer, Refusal};
use crate::standard::Standard;
use crate::tokens::Position;
use crate::tokens::symbols::Symbol;
use crate::types::Typer;
use crate::types::build::first_type;
use crate::types::ty::{Ty, TyId};

impl Typer<'_, '_> {
    /// What is wanted of an element, a referent, or what `Some` or a wrapper holds.
    pub(super) fn want_inside(&self, want: Want) -> Want {
        let Want::Type(ty) = want else { return Want::Any };
        let inner = match &self.types[ty] {
            Ty::Array(inner, _) | Ty::Slice(inner) | Ty::Pointer(_, inner) => Some(*inner),
            Ty::Standard(Some(Standard::NonZero(Some(number))), ..) => return Want::Number(*number),
            Ty::Standard(_, _, arguments) => first_type(arguments),
            _ => None,
        };
        inner.and_then(|inner| self.want(inner).ok()).unwrap_or(Want::Any)
    }

    pub(super) fn array_literal(
        &mut self,
        frame: &mut Frame<'_>,
        elements: &[Expr],
        want: Want,
    ) -> Answer<Value> {
        let want = self.want_inside(want);
        let values =
            elements.iter().map(|element| self.evaluate(frame, element, want)).collect::<Answer<_>>();
        or_unread(frame, elements.len(), values)
    }

    pub(super) fn repeated(&mut self, frame: &mut Frame<'_>, parts: &[Expr; 2], want: Want) -> Answer<Value> {
        let [element, len] = parts;
        let position = len.position;
        let want = self.want_inside(want);
        let len = usize::try_from(self.number(frame, len, Some(Scalar::Usize))?.0).unwrap_or(usize::MAX);
        let values = self.evaluate(frame, element, want).and_then(|value| {
            if len > CONSTANT_ELEMENTS {
                return Err(unsupported(position, &format!("over {CONSTANT_ELEMENTS} elements")));
            }
            (0..len).map(|_| self.constants.step(position).map(|()| value.clone())).collect()
        });
        or_unread(frame, len, values)
    }

    pub(super) fn tuple(&mut self, frame: &mut Frame<'_>, elements: &[Expr], want: Want) -> Answer<Value> {
        let types = match want {
            Want::Type(ty) => {
                if let Ty::Tuple(types) = &self.types[ty] {
                    types.clone()
                } else {
                    Rc::new([])
                }
            }
            _ => Rc::new([]),
        };
        let element = |(index, element)| match types.get(index) {
            Some(&ty) => self.evaluate_as(frame, element, ty),
            None => self.evaluate(frame, element, Want::Any),
        };
        elements.iter().enumerate().map(element).collect::<Answer<_>>().map(Value::Tuple)
    }

    pub(super) fn indexed(&mut self, frame: &mut Frame<'_>, parts: &[Expr; 2]) -> Answer<Value> {
        let [array, index] = parts;
        let value = self.evaluate(frame, array, Want::Any)?;
        let at = self.number(frame, index, Some(Scalar::Usize))?.0;
        match value.referent() {
            Value::Array(elements) => {
                usize::try_from(at).ok().and_then(|at| elements.get(at)).map(Value::read)
            }
            Value::Unread(_, refusal) => return Err((**refusal).clone()),
            _ => None,
        }
        .ok_or_else(|| unsupported(index.position, "this element"))
    }

    pub(super) fn field(&mut self, frame: &mut Frame<'_>, record: &Expr, name: Symbol) -> Answer<Value> {
        let mut value = self.evaluate(frame, record, Want::Any)?;
        // `x.0.1` has the one token `0.1`.
        for name in self.symbols.text(name).split('.') {
            let symbol = self.symbols.intern(name);
            let found = match value.referent() {
                Value::Record(_, fields) => {
                    fields.iter().find(|(own, _)| *own == symbol).map(|(_, it)| it.clone())
                }
                Value::Tuple(parts) => {
                    name.parse().ok().and_then(|at: usize| parts.get(at)).map(|it| Ok(it.read()))
                }
                _ => None,
            };
            value = found.ok_or_else(|| unsupported(record.position, "this field"))??;
        }
        Ok(value)
    }

    pub(super) fn struct_literal(
        &mut self,
        frame: &mut Frame<'_>,
        path: &Path,
        fields: &[Initializer],
        base: Option<&Expr>,
        want: Want,
    ) -> Answer<Value> {
        let lowered = self.lower_path(frame.scope, path);
        let ty = self.or_inferred(lowered, path, want)?;
        let mut given = Vec::new();
        for Initializer { attributes, name, value } in fields {
            given.extend(self.is_enabled(frame.scope.module, attributes)?.then_some((*name, value)));
        }
        let mut values = self.construct(frame, ty, &given, path.position)?;
        match base.map(|base| self.evaluate(frame, base, Want::Type(ty))).transpose()? {
            Some(Value::Record(_, rest)) => {
                values.extend(
                    rest.iter().filter(|(name, _)| given.iter().all(|(own, _)| own != name)).cloned(),
                );
            }
            None | Some(Value::Zeroed) => {}
            Some(_) => return Err(unsupported(path.position, "what follows `..`")),
        }
        Ok(Value::Record(ty, values.into()))
    }

    /// A generic type that is named without its arguments has those of the type that is wanted.
    pub(super) fn or_inferred(&self, lowered: Answer<TyId>, path: &Path, want: Want) -> Answer<TyId> {
        if let Err(refusal) = &lowered
            && refusal.kind == layout_model::UnresolvedKind::Generic
            && let Want::Type(ty) = want
            && let Ty::Defined(id, _) = self.types[ty]
            && path.segments.iter().any(|segment| segment.name == self.modules.tree[id].name)
        {
            return Ok(ty);
        }
        lowered
    }

    /// The values of these fields of a struct or union.
    pub(super) fn construct(
        &mut self,
        frame: &mut Frame<'_>,
        ty: TyId,
        given: &[(Symbol, &Expr)],
        position: Position,
    ) -> Answer<Vec<(Symbol, Answer<Value>)>> {
        let Ty::Defined(id, arguments) = self.types.resolved(ty)?.clone() else {
            return Err(unsupported(position, &format!("a value of type `{}`", self.describe(ty))));
        };
        let declaration = self.modules.declaration(id)?;
        let scope = self.instance_scope(ty, id, &arguments)?;
        let Body::Fields(fields) = &declaration.body else {
            return Err(unsupported(position, "a variant with fields"));
        };
        let mut declared = Vec::new();
        for field in fields {
            if self.is_enabled(scope.module, &field.attributes)? {
                let name = field.name.unwrap_or_else(|| self.symbols.intern(&declared.len().to_string()));
                declared.push((name, &field.ty));
            }
        }
        let mut values = Vec::new();
        for &(name, expr) in given {
            let Some((_, field_type)) = declared.iter().find(|(own, _)| *own == name) else { continue };
            let field_type = self.lower(&scope, field_type, position);
            let writes = frame.writes;
            match self.evaluate_as(frame, expr, field_type) {
                Err(refusal) if declared.len() == 1 || refusal.may_be_unsized || frame.writes != writes => {
                    return Err(refusal);
                }
                value => values.push((name, value)),
            }
        }
        Ok(values)
    }
}

/// An array's length is of use even if its elements are unknown.
fn or_unread(frame: &Frame<'_>, len: usize, values: Result<Vec<Value>, Refusal>) -> Answer<Value> {
    match values {
        Ok(values) => Ok(Value::Array(values.into())),
        Err(refusal) if frame.leaving.is_some() || frame.writes > 0 => Err(refusal),
        Err(refusal) => Ok(Value::Unread(len, refusal.into())),
    }
}
