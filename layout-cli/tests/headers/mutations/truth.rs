//! Whether two records are the same, by clang's and rustc's numbers and the manual's rules on names.

use std::collections::HashMap;
use std::ops::Range;

use testkit::{Measured, rustc};

use super::edits::{Case, Edit};
use super::record_dump::{Dumped, dump_records};
use super::records::{Class, Record, SCALARS, Ty, newtypes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    /// Any word against it is a false alarm.
    Same,
    /// Silence is a false pass.
    Different,
    /// They differ only in what the manual lets pass: filler, private storage, a flexible array that
    /// one side leaves out, or how the same scalars are grouped. Either verdict will do.
    Excused,
}

pub fn truths(cases: &[Case], triple: &str) -> Vec<Truth> {
    let mut header = String::new();
    for (index, (_, c, _)) in SCALARS.iter().enumerate() {
        header +=
            &format!("struct scalar{index} {{ {c} it; }}; char s{index}[sizeof(struct scalar{index})];\n");
    }
    for Case { c, .. } in cases {
        header += &format!("{} char s{}[sizeof({} {})];\n", c.c_source(), c.tag, c.keyword(), c.tag);
    }
    let dumped = dump_records(triple, &header);
    let mut in_c = HashMap::new();
    for (index, (rust, ..)) in SCALARS.iter().enumerate() {
        let Dumped { size, align, .. } = dumped[&format!("scalar{index}")];
        in_c.insert(rust.to_string(), Measured { size, align, offsets: Vec::new() });
    }
    for record in cases.iter().flat_map(|case| case.c.all()).filter(|record| !record.is_anonymous) {
        measure_c(record, &dumped[&record.tag], 0, &mut in_c);
    }

    let source: String = cases.iter().map(|case| case.rust.rust_source("", "") + "\n").collect();
    let tags = cases.iter().flat_map(|case| case.rust.all()).map(|record| record.tag.clone());
    let types: Vec<_> = tags.chain(SCALARS.map(|(rust, ..)| rust.to_owned())).collect();
    let measured = rustc::layouts(triple, &(newtypes("") + &source), &types);
    let in_rust = types.into_iter().zip(measured).collect();
    cases
        .iter()
        .map(|case| truth_of(case, &Side::new(&case.c, &in_c), &Side::new(&case.rust, &in_rust)))
        .collect()
}

/// Takes the offsets of a record whose members start at this line of a dump, and of its anonymous
/// members, whose own size is of no account.
fn measure_c(record: &Record, dump: &Dumped, first: usize, into: &mut HashMap<String, Measured>) {
    let depth = dump.members[first].depth;
    let base = dump.members[first].offset;
    let mut lines = (first..dump.members.len()).filter(|&line| dump.members[line].depth == depth);
    let mut offsets = Vec::new();
    for field in &record.fields {
        let line = lines.next().unwrap();
        offsets.push(dump.members[line].offset - base);
        match &field.ty {
            Ty::Bits => drop(lines.next()),
            Ty::Record(inner) if inner.is_anonymous => measure_c(inner, dump, line + 1, into),
            _ => {}
        }
    }
    into.insert(record.tag.clone(), Measured { size: dump.size, align: dump.align, offsets });
}

type Scalar = (u64, u64, Class);

/// A field at any depth. Each element of an array of records has its own.
struct Placed<'a> {
    name: &'a str,
    /// The tag of the record in which C would look its name up, and its offset there.
    scope: (&'a str, u64),
    bytes: Range<u64>,
    ty: &'a Ty,
    /// The range of its scalars among those of the side.
    scalars: Range<usize>,
}

struct Side<'a> {
    measured: &'a HashMap<String, Measured>,
    extent: (u64, u64),
    fields: Vec<Placed<'a>>,
    scalars: Vec<Scalar>,
}

impl<'a> Side<'a> {
    fn new(record: &'a Record, measured: &'a HashMap<String, Measured>) -> Self {
        let Measured { size, align, .. } = measured[&record.tag];
        let mut side = Self { measured, extent: (size, align), fields: Vec::new(), scalars: Vec::new() };
        side.add_fields(record, 0, (&record.tag, 0));
        side
    }

    fn add_fields(&mut self, record: &'a Record, base: u64, scope: (&'a str, u64)) {
        for (field, offset) in record.fields.iter().zip(&self.measured[&record.tag].offsets) {
            let start = base + offset;
            let first = self.scalars.len();
            if let Ty::Record(inner @ Record { is_anonymous: true, .. }) = &field.ty {
                self.add_fields(inner, start, scope);
                // Rust's name for it may still make it private storage.
                let end = self.scalars[first..]
                    .iter()
                    .map(|(offset, size, _)| offset + size)
                    .max()
                    .unwrap_or(start);
                let name = if inner.fields.len() == 1 { &*field.name } else { "" };
                let scalars = first..self.scalars.len();
                self.fields.push(Placed {
                    name,
                    scope: ("", start),
                    bytes: start..end,
                    ty: &field.ty,
                    scalars,
                });
                continue;
            }
            let bytes = start..start + self.add(&field.ty, start);
            let scope = (scope.0, start - scope.1);
            let scalars = first..self.scalars.len();
            self.fields.push(Placed { name: &field.name, scope, bytes, ty: &field.ty, scalars });
        }
    }

    /// Gives the size.
    fn add(&mut self, ty: &'a Ty, offset: u64) -> u64 {
        let (rust, class) = match ty {
            Ty::Scalar(index) | Ty::Wrapped(index) => (SCALARS[*index].0, SCALARS[*index].2),
            Ty::Bits => ("u32", Class::Bits),
            Ty::Array(element, len) => {
                return (0..*len).fold(0, |size, _| size + self.add(element, offset + size));
            }
            Ty::Record(record) => {
                self.add_fields(record, offset, (&record.tag, offset));
                return self.measured[&record.tag].size;
            }
        };
        self.scalars.push((offset, self.measured[rust].size, class));
        self.measured[rust].size
    }

    fn flexible(&self) -> Option<(u64, u64, Class)> {
        self.fields.iter().find_map(|field| match field.ty {
            Ty::Array(element, 0) => {
                let (Ty::Scalar(index) | Ty::Wrapped(index)) = **element else { return None };
                Some((field.bytes.start, self.measured[SCALARS[index].0].size, SCALARS[index].2))
            }
            _ => None,
        })
    }

    /// Its scalars and its arrays, in no order of declaration.
    fn shape(&self) -> (Vec<Scalar>, Vec<(u64, u64)>) {
        let arrays = self.fields.iter().filter(|field| matches!(field.ty, Ty::Array(..)));
        let mut shape =
            (self.scalars.clone(), arrays.map(|it| (it.bytes.start, it.bytes.end)).collect::<Vec<_>>());
        shape.0.sort_unstable();
        shape.1.sort_unstable();
        shape
    }

    fn scalars_outside(&self, fields: &[&Placed]) -> impl Iterator<Item = Scalar> {
        let is_outside = |(index, _): &(usize, _)| !fields.iter().any(|field| field.scalars.contains(index));
        self.scalars.iter().copied().enumerate().filter(is_outside).map(|(_, scalar)| scalar)
    }
}

fn key(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn is_filler(name: &str) -> bool {
    ["pad", "reserved", "unused"].contains(&key(name).trim_end_matches(|c: char| c.is_ascii_digit()))
}

fn covers(fields: &[&Placed], (offset, size, _): Scalar) -> bool {
    (offset..offset + size).all(|byte| fields.iter().any(|field| field.bytes.contains(&byte)))
}

fn truth_of(case: &Case, c: &Side, rust: &Side) -> Truth {
    let namesake = |ours: &Placed| {
        let is_same = |it: &&Placed| {
            !it.scope.0.is_empty()
                && it.scope.0 == ours.scope.0
                && it.bytes.start - it.scope.1 == ours.bytes.start - ours.scope.1
                && key(it.name) == key(ours.name)
        };
        c.fields.iter().find(is_same).filter(|it| !is_filler(it.name) || it.name == ours.name)
    };
    let is_storage = |ours: &&Placed| {
        let says_more = |theirs: &Placed| {
            !theirs.name.starts_with('_')
                && (matches!(ours.ty, Ty::Array(..) | Ty::Record(_)) || matches!(theirs.ty, Ty::Bits))
        };
        is_filler(ours.name)
            || ours.name.starts_with('_')
                && ours.ty.record().is_none_or(|held| held.fields.len() == 1)
                && namesake(ours).is_none_or(says_more)
    };
    let storage: Vec<_> = rust.fields.iter().filter(is_storage).collect();
    let filler: Vec<_> = c.fields.iter().filter(|it| is_filler(it.name)).collect();
    // To Rust, the storage of bit-fields is an integer like any other.
    let plain = |(offset, size, class): Scalar| {
        (offset, size, if class == Class::Bits { Class::Unsigned } else { class })
    };
    let ours: Vec<_> = rust.scalars.iter().copied().map(plain).collect();
    // A member of a Rust union may be another view of bytes that C has.
    let has_union = case.rust.all().iter().any(|record| record.is_union);
    let is_moved = |ours: &Placed| namesake(ours).is_some_and(|theirs| theirs.scope.1 != ours.scope.1);
    let is_retyped = |ours: &Placed| {
        let scalars = |side: &Side, field: &Placed| {
            let relative = |&(offset, size, class): &Scalar| (offset - field.bytes.start, size, class);
            let mut scalars: Vec<_> = side.scalars[field.scalars.clone()].iter().map(relative).collect();
            scalars.sort_unstable();
            scalars
        };
        namesake(ours).is_some_and(|theirs| scalars(rust, ours) != scalars(c, theirs))
    };
    // Storage has no parts to compare, even if it is a wrapper or an array of them.
    let is_in_storage = |ours: &Placed| {
        let holds = |it: &&Placed| {
            it.ty.record().is_some_and(|held| held.fields.len() == 1 && held.tag == ours.scope.0)
        };
        storage.iter().any(holds)
    };
    let open = || rust.fields.iter().filter(|it| !is_in_storage(it));
    let is_plain = |ours: &&Placed| {
        let has_parts = |it: &Placed| it.ty.record().is_some();
        !is_storage(ours)
            && !has_parts(ours)
            && !namesake(ours).is_some_and(has_parts)
            && !matches!(ours.ty, Ty::Bits)
    };

    let is_different = case.edit == Edit::Declare
        || c.extent != rust.extent
        || c.scalars_outside(&filler).any(|it| !ours.contains(&it) && !covers(&storage, it))
        || !has_union
            && rust
                .scalars_outside(&storage)
                .any(|it| !c.scalars.contains(&plain(it)) && !covers(&filler, it))
        || open().any(is_moved)
        || open().filter(is_plain).any(is_retyped)
        || c.flexible().zip(rust.flexible()).is_some_and(|(theirs, ours)| theirs != ours);
    let over_filler = |a: &Side, b: &Side| {
        let mut filler = b.fields.iter().filter(|it| is_filler(it.name));
        filler.any(|filler| a.fields.iter().any(|it| !is_filler(it.name) && it.bytes == filler.bytes))
    };
    // Packing a held record may change its own size and move no scalar.
    let is_held_packed = case.edit == Edit::Pack && !case.c.is_packed && !case.rust.is_packed;
    let is_doubtful = is_held_packed || over_filler(c, rust) && over_filler(rust, c);
    if is_different {
        Truth::Different
    } else if c.shape() == rust.shape() && !rust.fields.iter().any(is_retyped) && !is_doubtful {
        Truth::Same
    } else {
        Truth::Excused
    }
}
