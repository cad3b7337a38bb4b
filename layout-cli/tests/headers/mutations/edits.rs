//! The mistakes that are made in one side of a right pair.

use fastrand::Rng;

use super::records::{Field, Names, Record, Ty, mirrored, scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    Nothing,
    Retype,
    Resize,
    Swap,
    Drop,
    Insert,
    Rename,
    /// Two fields exchange their names.
    CrossNames,
    RenameAndRetype,
    RenameAndSwap,
    /// Two fields become one array of bytes.
    Merge,
    /// A held struct's fields are written in place.
    Flatten,
    Pack,
    /// A struct becomes a union, or a union a struct.
    Keyword,
    /// The Rust struct loses all its fields.
    Empty,
    /// C only declares the type.
    Declare,
}

pub const EDITS: [Edit; 16] = {
    use Edit::*;
    [
        Nothing,
        Retype,
        Resize,
        Swap,
        Drop,
        Insert,
        Rename,
        CrossNames,
        RenameAndRetype,
        RenameAndSwap,
        Merge,
        Flatten,
        Pack,
        Keyword,
        Empty,
        Declare,
    ]
};

pub struct Case {
    pub edit: Edit,
    pub c: Record,
    pub rust: Record,
}

impl Case {
    /// The types are called `T{number}`.
    pub fn new(number: usize, random: &mut Rng) -> Self {
        let edit = EDITS[number % EDITS.len()];
        loop {
            let mut names = Names::new(random);
            let [mut c, mut rust] = mirrored(format!("T{number}"), 0, &mut names, random);
            let side = if edit == Edit::Empty || random.bool() { &mut rust } else { &mut c };
            if apply(edit, some_record(side, random), &mut names, random).is_some()
                && compiles(&c, true)
                && compiles(&rust, false)
            {
                return Self { edit, c, rust };
            }
        }
    }

    pub fn c_source(&self) -> String {
        if self.edit == Edit::Declare {
            format!("{} {};", self.c.keyword(), self.c.tag)
        } else {
            self.c.c_source()
        }
    }
}

fn some_record<'a>(record: &'a mut Record, random: &mut Rng) -> &'a mut Record {
    let index = random.usize(..record.fields.len());
    if record.fields[index].ty.record().is_none() {
        return record;
    }
    some_record(record.fields[index].ty.record_mut().unwrap(), random)
}

fn compiles(record: &Record, is_c: bool) -> bool {
    record.all().iter().all(|record| {
        let fits = |(index, field): (usize, &Field)| match field.ty {
            Ty::Array(_, 0) => index > 0 && index + 1 == record.fields.len() && !record.is_union,
            Ty::Bits => !record.is_union,
            _ => true,
        };
        if is_c {
            !record.fields.is_empty() && record.fields.iter().enumerate().all(fits)
        } else {
            !record.fields.is_empty() || !record.is_union
        }
    })
}

/// `None` if the record has no place for this edit.
fn apply(edit: Edit, record: &mut Record, names: &mut Names, random: &mut Rng) -> Option<()> {
    let fields = &mut record.fields;
    let one = random.usize(..fields.len());
    let other = random.usize(..fields.len());
    let is_anonymous = |field: &Field| field.ty.record().is_some_and(|it| it.is_anonymous);
    match edit {
        Edit::Nothing | Edit::Declare => {}
        Edit::Retype => match &mut fields[one].ty {
            Ty::Array(element, len) if *len == 0 || random.bool() => **element = scalar(random),
            ty => *ty = scalar(random),
        },
        Edit::Resize => match &mut fields[one].ty {
            Ty::Array(_, len) => *len = if *len > 2 && random.bool() { *len - 1 } else { *len + 1 },
            _ => return None,
        },
        Edit::Swap if one != other => fields.swap(one, other),
        Edit::Drop => drop(fields.remove(one)),
        Edit::Insert => {
            fields.insert(one + random.usize(..2), Field { name: names.fresh(random), ty: scalar(random) })
        }
        Edit::Rename => {
            fields[one].name = if random.u8(..5) == 0 { names.filler(random) } else { names.fresh(random) }
        }
        Edit::CrossNames if one != other && !is_anonymous(&fields[one]) && !is_anonymous(&fields[other]) => {
            let name = fields[one].name.clone();
            fields[one].name = std::mem::replace(&mut fields[other].name, name);
        }
        Edit::RenameAndRetype => {
            let ty = if fields[one].ty.is_flexible() {
                Ty::Array(Box::new(scalar(random)), 0)
            } else {
                scalar(random)
            };
            fields[one] = Field { name: names.fresh(random), ty };
        }
        Edit::RenameAndSwap if one != other => {
            (fields[one].name, fields[other].name) = (names.fresh(random), names.fresh(random));
            fields.swap(one, other);
        }
        Edit::Merge if one + 1 < fields.len() => {
            let bytes = Ty::Array(Box::new(Ty::Scalar(0)), random.choice([2, 4, 6, 8, 12, 16])?);
            fields.splice(one..one + 2, [Field { name: names.fresh(random), ty: bytes }]);
        }
        Edit::Flatten => match fields[one].ty.clone() {
            Ty::Record(held) if held.is_union == record.is_union => {
                drop(fields.splice(one..=one, held.fields))
            }
            _ => return None,
        },
        Edit::Pack => record.is_packed = true,
        Edit::Keyword => record.is_union = !record.is_union,
        Edit::Empty => fields.clear(),
        Edit::Swap | Edit::CrossNames | Edit::RenameAndSwap | Edit::Merge => return None,
    }
    Some(())
}
