//! The methods by which Rust reads and writes C's bit-fields.

use layout_model::{Accessor, Layout};

use crate::difference::{Difference, Found};
use crate::{Cause, Site, Step, names};

/// The first bit and the width of the bit-field that C reaches by this name, through anonymous members too.
fn bit_field(record: &Layout, is_named: &dyn Fn(&str) -> bool) -> Option<(u64, u64, Site)> {
    record.fields().iter().find_map(|field| match field.bits {
        Some(bits) if is_named(&field.name) => {
            Some((bits.offset.get(), bits.width.get(), Site::of_c_field(field)))
        }
        None if field.name.is_empty() => bit_field(&field.layout, is_named)
            .map(|(bit, width, site)| (8 * field.start() + bit, width, site)),
        _ => None,
    })
}

pub(super) fn compare(accessor: &Accessor, ours: &Layout, theirs: &Layout) -> Found {
    let Accessor { method, bits, .. } = accessor;
    let storage = ours.fields().iter().find(|field| field.name == accessor.storage && !field.is_excused)?;
    let name = method.strip_prefix("set_").filter(|_| accessor.is_setter).unwrap_or(method);
    let site = Site::new(accessor.place.as_ref(), format!("fn {method}"));
    let found =
        bit_field(theirs, &|own| own == name).or_else(|| bit_field(theirs, &|own| names::alike(own, name)));
    let Some((c_bit, c_width, c_site)) = found else {
        return Some(Difference::in_rust(Cause::NoBitField, method.as_str()).at(site, Site::default()));
    };
    let bit = 8 * storage.start() + bits.offset.get();
    let width = bits.width.get();
    let range = |bit, width| format!("bits {bit}..{}", bit + width);
    let difference = Difference::between(Cause::Accessor, range(bit, width), range(c_bit, c_width));
    ((bit, width) != (c_bit, c_width))
        .then(|| difference.within(Step::Field(method.clone())).at(site, c_site))
}
