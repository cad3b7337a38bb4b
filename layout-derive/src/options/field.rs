//! The keys on a field.

use syn::parse::Parser;
use syn::{Attribute, Type};

use super::{KEYS, c_name, flag, key, layout_lists, set_once, unknown_key, value};
use crate::errors::Errors;

#[derive(Default)]
pub struct FieldOptions {
    pub declared_as: Option<Type>,
    pub is_opaque: bool,
    pub c_name: Option<String>,
}

impl FieldOptions {
    pub fn from_attributes(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for list in layout_lists(attributes, errors) {
            let parser = syn::meta::parser(|meta| {
                match key(&meta).as_str() {
                    "as" => set_once(&mut options.declared_as, value(&meta)?, &meta)?,
                    "opaque" => options.is_opaque = flag(&meta).map(|_| true)?,
                    "c_name" => set_once(&mut options.c_name, c_name(&meta)?.value(), &meta)?,
                    key if KEYS.contains(&key) => {
                        return Err(meta.error(format!("`{key}` goes on the type, not on a field")));
                    }
                    _ => return Err(unknown_key(&meta, "on a field", &["as", "opaque", "c_name"])),
                }
                if options.is_opaque && options.declared_as.is_some() {
                    return Err(
                        meta.error("`as` says what a field is and `opaque` that it is unknown; keep one")
                    );
                }
                Ok(())
            });
            errors.keep(parser.parse2(list));
        }
        options
    }
}
