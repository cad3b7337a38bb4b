//! Decoded values as JSON.

use crate::limits::{DECODE_ELEMENTS, DECODE_VALUES};
use layout_model::Field;
use serde::ser::{Error, Serialize, SerializeMap, Serializer};

use super::value::{Leaf, Number, Region, Value, hex};
use super::{Budget, Records};
use crate::report::json::Lazy;

impl Serialize for Records<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("target", self.laid.target.triple())?;
        map.serialize_entry("endian", self.laid.target.endian().name())?;
        map.serialize_entry("type", &self.laid.name)?;
        map.serialize_entry("size", &self.laid.layout.size.bytes())?;
        map.serialize_entry(
            "records",
            &Lazy(|| self.places().map(|region| Record { records: self, region })),
        )?;
        map.end()
    }
}

struct Record<'a> {
    records: &'a Records<'a>,
    region: Region<'a>,
}

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { records, region } = self;
        let budget = &records.budget(DECODE_ELEMENTS, DECODE_VALUES);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("offset", &region.offset)?;
        map.serialize_entry("value", &JsonValue { records, budget, region, depth: 0 })?;
        map.serialize_entry("truncated", &budget.exceeded.get())?;
        records.cut_short.set(records.cut_short.get() || budget.exceeded.get());
        map.end()
    }
}

#[derive(Clone, Copy)]
struct JsonValue<'a> {
    records: &'a Records<'a>,
    budget: &'a Budget,
    region: Region<'a>,
    depth: usize,
}

impl<'a> JsonValue<'a> {
    fn child(self, region: Region<'a>) -> Self {
        Self { region, depth: self.depth + 1, ..self }
    }

    fn read<E: Error>(self) -> Result<Value<'a>, E> {
        self.records.reader.read(self.region).map_err(|error| E::custom(format_args!("{error:#}")))
    }
}

impl Serialize for JsonValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.read()? {
            Value::Leaf(leaf) => leaf.serialize(serializer),
            Value::Array { first, len } => serializer.collect_seq(
                (0..self.budget.take_elements(len)).map(|index| self.child(first.sibling(index))),
            ),
            Value::Record { fields, .. } if !self.budget.take_fields(fields.len(), self.depth) => {
                serializer.serialize_none()
            }
            Value::Record { variant: Some(name), fields } if fields.is_empty() => {
                serializer.serialize_str(name)
            }
            Value::Record { variant: Some(name), fields } => {
                serializer.collect_map([(name, Fields(*self, fields))])
            }
            Value::Record { variant: None, fields } => Fields(*self, fields).serialize(serializer),
        }
    }
}

struct Fields<'a>(JsonValue<'a>, Vec<(&'a Field, Region<'a>)>);

impl Fields<'_> {
    fn add_to<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        for &(field, region) in &self.1 {
            let child = self.0.child(region);
            if !field.name.is_empty() {
                map.serialize_entry(&field.name, &child)?;
            } else if let Value::Record { fields, .. } = child.read()?
                && child.budget.take_fields(fields.len(), child.depth)
            {
                // C reaches through an anonymous member.
                Fields(child, fields).add_to(map)?;
            }
        }
        Ok(())
    }
}

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.add_to(&mut map)?;
        map.end()
    }
}

impl Serialize for Leaf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) | Self::Invalid(number, _) => number.serialize(serializer),
            Self::Pointer(bits) => Number { bits: bits.clone(), signed: false }.serialize(serializer),
            Self::Bool(value) => value.serialize(serializer),
            Self::Char(value) => value.serialize(serializer),
            Self::Variant(name, _) => name.serialize(serializer),
            Self::Bytes(bytes) => hex(bytes).serialize(serializer),
            Self::Float(float) => {
                // A number where a reader's `double` gives these digits back; otherwise their text.
                let digits = float.to_string();
                match digits.parse::<f64>() {
                    Ok(value) if value.is_finite() && format!("{value:?}") == digits => {
                        value.serialize(serializer)
                    }
                    _ => digits.serialize(serializer),
                }
            }
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.signed, self.bits.to_i128(), self.bits.to_u128()) {
            (true, Some(value), _) => value.serialize(serializer),
            (false, _, Some(value)) => value.serialize(serializer),
            _ => serializer.collect_str(self),
        }
    }
}
