//! What a pointer points to, of which only one thing matters to layout: whether it has a size.

use std::rc::Rc;

use super::Typer;
use super::build::first_type;
use super::ty::{Scope, Ty, TyId};
use crate::grammar::declarations::Body;
use crate::grammar::items::Declared;
use crate::grammar::types::Type;
use crate::modules::Stage;
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard::Standard;
use crate::tokens::Position;
use crate::valid_for::ValidFor;

impl Typer<'_, '_> {
    pub(super) fn lower_pointee(&mut self, scope: &Scope, ty: &Type, position: Position) -> TyId {
        let (pointee, option) =
            self.aside(|this| (this.lower(scope, ty, position), this.modules.valid_for.decisive));
        // Where pointees are compared, the option that chooses one is part of the answer.
        if self.types.pointees.is_some() {
            self.modules.valid_for.add(&ValidFor { decisive: option, ..ValidFor::EVERYWHERE });
        }
        pointee
    }

    pub(super) fn is_thin(&mut self, pointee: TyId, position: Position) -> Answer<bool> {
        self.aside(|this| this.is_sized(pointee, position))
    }

    /// Keeps of a step's `ValidFor` only what the crate's own rival definitions put there. Otherwise a
    /// pointer to one of libc's types would have that crate read for every target.
    fn aside<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let (answer, valid_for) = self.apart(step);
        if valid_for.has_rival {
            let ValidFor { names, likely_names, crates, .. } = valid_for;
            self.modules.valid_for.add(&ValidFor {
                names,
                likely_names,
                crates,
                has_rival: true,
                ..ValidFor::EVERYWHERE
            });
        }
        answer
    }

    fn is_sized(&mut self, id: TyId, position: Position) -> Answer<bool> {
        match self.types.sized.get(&id) {
            // A type that ends in itself is refused as a cycle in its own right.
            Some(None) => return Ok(true),
            Some(Some(known)) => return self.rely_on(&known.clone()),
            None => drop(self.types.sized.insert(id, None)),
        }
        let sized = Rc::new(self.apart(|this| {
            this.deeper(position, |this| match this.tail(id) {
                Ok(Some(tail)) => this.is_sized(tail, position),
                Ok(None) => Ok(!matches!(
                    this.types[id],
                    Ty::Slice(_) | Ty::Dyn | Ty::Standard(Some(Standard::Unsized), ..)
                )),
                Err(refusal) if refusal.may_be_unsized => Err(refusal),
                // For the macros, rustc confirms that the pointer is thin.
                Err(refusal)
                    if !this.modules.is_for_macro
                        && matches!(refusal.cause, RefusalCause::Missing | RefusalCause::Unread) =>
                {
                    let reason =
                        format!("a pointer is wide if its pointee has no size, and {}", refusal.reason);
                    Err(Refusal::unknown(refusal.position, reason))
                }
                Err(_) => Ok(true),
            })
        }));
        self.types.sized.insert(id, Some(sized.clone()));
        self.rely_on(&sized)
    }

    /// The part that a type ends with, if that part could be unsized.
    fn tail(&mut self, id: TyId) -> Answer<Option<TyId>> {
        Ok(match self.types.resolved(id)?.clone() {
            Ty::Tuple(elements) => elements.last().copied(),
            Ty::Standard(Some(Standard::Wrapper { .. } | Standard::UndefinedHolder), _, arguments) => {
                first_type(&arguments)
            }
            Ty::Defined(definition, arguments)
                if self.modules.tree[definition].declared == Declared::Struct =>
            {
                let declaration = self.modules.declaration(definition)?;
                let scope = self.instance_scope(id, definition, &arguments)?;
                let Body::Fields(fields) = &declaration.body else { return Ok(None) };
                for field in fields.iter().rev() {
                    if self.is_enabled(scope.module, &field.attributes)? {
                        let is_plainly_sized =
                            matches!(field.ty, Type::Array(..) | Type::Function(_) | Type::Pointer(..));
                        return Ok((!is_plainly_sized).then(|| self.lower(&scope, &field.ty, field.position)));
                    }
                }
                None
            }
            _ => None,
        })
    }
}
