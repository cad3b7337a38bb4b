//! What is asked of the compiler about each type and value, and what becomes of its answers.
//!
//! While a question is pending, clang's number stands in. All that is then done again.

use std::sync::Arc;

use clang_sys::*;
use layout_core::{Align, Bits, Size};
use layout_model::{BitField, Body, Field, Layout, LayoutKind, Number, Unresolved, Value};
use rustc_hash::FxHashMap;

use super::questions::{Question, Reply};
use crate::header::clang::{Cursor, Type};
use crate::header::convert::Converter;
use crate::header::declarations::tag_identity;
use crate::header::scalars;
use crate::header::spelling::spelling;
use crate::limits::CC_BIT_FIELD_RECORD_BYTES;

/// How C can refer to the records and enums that have no name, by their identities.
#[derive(Default)]
pub struct Spellings {
    types: FxHashMap<usize, String>,
    /// An anonymous member has none. Its fields are asked of the record that has this one.
    members: FxHashMap<usize, String>,
    /// Where such a member starts in that record.
    starts: FxHashMap<usize, u64>,
}

const OTHER_TEXT: &str = "the compiler of `--cc` does not confirm its text";

type Answer<T> = Result<Option<T>, Unresolved>;

fn given<T>(reply: Reply<T>) -> Answer<T> {
    match reply {
        Reply::Pending => Ok(None),
        Reply::Given(answer) => Ok(Some(answer)),
        Reply::Refused(why) => Err(Unresolved::unknown(why)),
    }
}

fn is_array(ty: Type<'_>) -> bool {
    [CXType_ConstantArray, CXType_IncompleteArray].contains(&ty.canonical().kind())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '(', ')', '*', ',', '[', ']'])
        .filter(|word| !word.starts_with(|sign: char| sign.is_ascii_digit()))
}

/// A type with no typedef in it, as any compiler reads it. `None` if a part of it has no name.
fn canonical_spelling(ty: Type<'_>) -> Option<String> {
    let text = Some(spelling(ty.canonical())).filter(|text| !text.contains('{'))?;
    let va_lists = ["struct __va_list_tag *", "struct __va_list_tag[1]", "struct __va_list"];
    Some(
        va_lists
            .iter()
            .fold(text, |text, own| text.replace(own, "__builtin_va_list"))
            .replace("restrict", "__restrict")
            .replace("____restrict", "__restrict"),
    )
}

fn unlike(what: &str) -> Unresolved {
    Unresolved::unknown(format!("the compiler of `--cc` has another type for `{what}` than libclang reads"))
}

impl<'u> Converter<'u> {
    fn numbers(&mut self, expressions: Vec<String>, names: &[&str]) -> Answer<Vec<u64>> {
        self.questions.as_mut().map_or(Ok(None), |questions| given(questions.numbers(expressions, names)))
    }

    fn bytes(&mut self, ty: String, value: String, names: &[&str]) -> Answer<Vec<u8>> {
        self.questions
            .as_mut()
            .map_or(Ok(None), |questions| given(questions.bytes(Question::Bytes { ty, value }, names)))
    }

    fn spelled(&self, ty: Type<'u>) -> Option<String> {
        let Some(identity) = tag_identity(ty) else {
            let is_code =
                [CXType_FunctionProto, CXType_FunctionNoProto].contains(&ty.pointee().canonical().kind());
            let pointer = if is_code { "void (*)(void)" } else { "void *" };
            return if scalars::is_pointer(ty) { Some(pointer.into()) } else { canonical_spelling(ty) };
        };
        match self.declarations.of_tag(identity).map(|index| &self.declarations.all[index]) {
            Some(declared) => Some(declared.path.trim_start_matches("typedef ").to_owned()),
            None if ty.spelling().contains("__va_list_tag") => {
                Some("__typeof__((*(__builtin_va_list *)0)[0])".into())
            }
            None if ty.spelling().contains("__va_list") => Some("__builtin_va_list".into()),
            None => self.spellings.types.get(&identity).cloned(),
        }
    }

    /// Notes how to refer to the type of an expression, or to what its arrays and pointers lead to.
    pub(in crate::header) fn name_after(&mut self, mut expression: String, ty: Type<'u>) {
        let mut ty = ty.canonical();
        for _ in 0..self.questions.as_ref().map_or(0, |_| layout_model::limits::C_NESTING) {
            match tag_identity(ty) {
                Some(identity) => {
                    self.spellings.types.entry(identity).or_insert(format!("__typeof__({expression})"));
                    return;
                }
                None if is_array(ty) => ty = ty.array_element().canonical(),
                None if ty.kind() == CXType_Pointer => ty = ty.pointee().canonical(),
                None if ty.kind() == CXType_Atomic => {
                    expression = format!("(void)0, {expression}");
                    ty = ty.atomic_value().canonical();
                    continue;
                }
                None => return,
            }
            expression = format!("({expression})[0]");
        }
    }

    /// What a record's fields are asked of. It must be called before their types are converted.
    pub(in crate::header) fn holder_of_fields(&mut self, record: Type<'u>) -> Answer<String> {
        let Some(identity) = tag_identity(record).filter(|_| self.questions.is_some()) else {
            return Ok(None);
        };
        let holder = self.spelled(record).or_else(|| self.spellings.members.get(&identity).cloned());
        let holder = holder.ok_or_else(|| {
            Unresolved::unknown("C has no name for this record, so `--cc` cannot ask about it")
        })?;
        for field in record.fields() {
            match (field.name(), tag_identity(field.ty())) {
                (Some(_), _) if field.bit_width().is_some() => {}
                (Some(name), _) => self.name_after(format!("(({holder} *)0)->{name}"), field.ty()),
                (None, Some(member)) => drop(self.spellings.members.insert(member, holder.clone())),
                (None, None) => {}
            }
        }
        Ok(Some(holder))
    }

    /// A field where the compiler has it. That of an anonymous member is still at its offset in the `holder`.
    pub(in crate::header) fn placed(
        &mut self,
        holder: &str,
        size: Option<u64>,
        cursor: Cursor<'u>,
        field: Field,
    ) -> Result<Field, Unresolved> {
        let at = |offset: u64, field: Field| Field { offset: Size::from_bytes(offset), ..field };
        let name = field.name.clone();
        let names: Vec<_> = words(holder).chain([name.as_str()]).collect();
        if let Some(bits) = field.bits {
            if size > Some(CC_BIT_FIELD_RECORD_BYTES) {
                return Err(Unresolved::unknown(format!(
                    "`--cc` asks for bit-fields only in records of up to {CC_BIT_FIELD_RECORD_BYTES} bytes"
                )));
            }
            let Some(image) = self.bytes(holder.into(), format!("{{ .{name} = -1 }}"), &names)? else {
                return Ok(field);
            };
            let is_big_endian = self.questions.as_ref().is_some_and(|it| it.is_big_endian());
            let is_set =
                |bit: &usize| image[bit / 8] >> (if is_big_endian { 7 - bit % 8 } else { bit % 8 }) & 1 == 1;
            let set: Vec<_> = (0..8 * image.len()).filter(is_set).collect();
            let (Some(&first), Some(&last)) = (set.first(), set.last()) else { return Err(unlike(&name)) };
            if last + 1 - first != set.len() {
                return Err(unlike(&name));
            }
            // A `_Bool` sets one bit, however wide it is.
            let width = if cursor.ty().canonical().kind() == CXType_Bool {
                bits.width
            } else {
                Bits::new(set.len() as u64)
            };
            return Ok(
                at(first as u64 / 8, field).with_bits(BitField { offset: Bits::new(first as u64), width })
            );
        }
        if name.is_empty() {
            if let Some(&start) =
                tag_identity(cursor.ty()).and_then(|identity| self.spellings.starts.get(&identity))
            {
                return Ok(at(start, field));
            }
            // Microsoft's extension makes an anonymous member of a named record.
            let Some((inner, offset)) = first_named(&field.layout) else { return Ok(field) };
            let answer = self.numbers(
                vec![format!("__builtin_offsetof({holder}, {inner})")],
                &[&names[..], &[&inner]].concat(),
            )?;
            return Ok(match answer.and_then(|numbers| numbers[0].checked_sub(offset)) {
                Some(start) => at(start, field),
                None => field,
            });
        }

        let member = format!("(({holder} *)0)->{name}");
        let ty = cursor.ty().canonical();
        let (element, element_type) =
            if is_array(ty) { (format!("{member}[0]"), ty.array_element()) } else { (member.clone(), ty) };
        let spelled = canonical_spelling(element_type)
            .filter(|text| !text.contains("__builtin_va_list") || !is_array(ty));
        let confirm = spelled.as_ref().map_or("1".into(), |spelled| format!("TL_IS({element}, {spelled})"));
        let size = if ty.kind() == CXType_IncompleteArray { "0".into() } else { format!("sizeof({member})") };
        let names: Vec<_> = names.into_iter().chain(spelled.iter().flat_map(|text| words(text))).collect();
        let Some(numbers) =
            self.numbers(vec![format!("__builtin_offsetof({holder}, {name})"), size, confirm], &names)?
        else {
            return Ok(field);
        };
        let size = Size::from_bytes(numbers[1]);
        let layout = match &field.layout.kind {
            _ if numbers[2] == 0 => return Err(unlike(&name)),
            _ if size == field.layout.size => field.layout.clone(),
            // A length may be worked out from sizes that the two compilers differ on.
            LayoutKind::Array { element, .. }
                if element.size != Size::ZERO && size.bytes().is_multiple_of(element.size.bytes()) =>
            {
                let kind =
                    LayoutKind::Array { element: element.clone(), len: size.bytes() / element.size.bytes() };
                Arc::new(Layout { size, kind, ..(*field.layout).clone() })
            }
            _ => return Err(unlike(&name)),
        };
        Ok(at(numbers[0], Field { size, layout, ..field }))
    }

    /// The compiler's size and alignment for a canonical type, whose `kind` it may amend.
    pub(in crate::header) fn measured(
        &mut self,
        ty: Type<'u>,
        kind: &mut LayoutKind,
        clangs: (u64, Align),
    ) -> Result<(u64, Align), Unresolved> {
        if self.questions.is_none() {
            return Ok(clangs);
        } else if let (LayoutKind::Array { element, len }, true) = (&*kind, is_array(ty)) {
            return Ok((element.size.bytes().saturating_mul(*len), element.align));
        }
        let Some(spelled) = self.spelled(ty) else { return self.measured_without_name(ty, kind, clangs) };
        let mut expressions = vec![format!("sizeof({spelled})"), format!("TL_ALIGN({spelled})")];
        let variants =
            if let LayoutKind::Enum { variants, .. } = kind { variants.clone() } else { Vec::new() };
        if !variants.is_empty() {
            expressions.push(format!("({spelled})-1 < 0"));
            expressions.extend(variants.iter().map(|variant| variant.name.clone()));
        }
        let names: Vec<_> =
            words(&spelled).chain(variants.iter().map(|variant| variant.name.as_str())).collect();
        let Some(numbers) = self.numbers(expressions, &names)? else { return Ok(clangs) };
        if let (LayoutKind::Enum { is_signed, variants }, [size, _, sign, values @ ..]) = (kind, &numbers[..])
        {
            *is_signed = *sign != 0;
            for (variant, &value) in variants.iter_mut().zip(values) {
                variant.value = Number::new(value.into(), *size, *is_signed).bits() as i128;
            }
        }
        Ok((numbers[0], Align::from_bytes(numbers[1]).ok_or_else(|| unlike(&spelled))?))
    }

    /// An anonymous member has only what its fields show. An enum that is a bit-field's type has no bytes of its own.
    fn measured_without_name(
        &mut self,
        ty: Type<'u>,
        kind: &mut LayoutKind,
        clangs: (u64, Align),
    ) -> Result<(u64, Align), Unresolved> {
        let identity = tag_identity(ty).filter(|identity| self.spellings.members.contains_key(identity));
        let (Some(identity), LayoutKind::Record { fields, .. }) = (identity, &mut *kind) else {
            let is_enum = matches!(kind, LayoutKind::Enum { .. });
            return if is_enum {
                Ok(clangs)
            } else {
                Err(Unresolved::unknown("C has no name for this type, so `--cc` cannot ask about it"))
            };
        };
        let start = fields.iter().map(Field::start).min().unwrap_or(0);
        self.spellings.starts.insert(identity, start);
        for field in fields.iter_mut() {
            field.offset = Size::from_bytes(field.start() - start);
            field.bits.iter_mut().for_each(|bits| bits.offset = Bits::new(bits.offset.get() - 8 * start));
        }
        let end = fields.iter().map(Field::end).max().unwrap_or(0);
        // Packing lowers it, and then shows in an offset that is no multiple of it.
        let greatest =
            fields.iter().map(|field| field.layout.align).max().unwrap_or(Align::ONE).min(clangs.1);
        let of_start = Align::from_bytes(start & start.wrapping_neg());
        let align = of_start.map_or(greatest, |align| align.min(greatest));
        Ok((end.next_multiple_of(align.bytes()), align))
    }

    /// The compiler's alignment for a typedef, which it must confirm too.
    pub(in crate::header) fn typedef_align(&mut self, name: &str, ty: Type<'u>) -> Answer<Align> {
        self.confirm(name, ty)?;
        Ok(self
            .numbers(vec![format!("TL_ALIGN({name})")], &[name])?
            .and_then(|numbers| Align::from_bytes(numbers[0])))
    }

    /// The type of a function, a variable or a function's typedef.
    pub(in crate::header) fn confirmed_layout(&mut self, name: &str, ty: Type<'u>) -> Arc<Layout> {
        let layout = self.layout_or_unknown(ty);
        self.confirm(name, ty).map_or_else(|cause| Arc::new(Layout::unknown(cause)), |()| layout)
    }

    /// Fails unless the compiler has this type for a typedef, a function or a variable. That includes a convention.
    fn confirm(&mut self, name: &str, ty: Type<'u>) -> Result<(), Unresolved> {
        let Some(spelled) = self.questions.as_ref().and_then(|_| canonical_spelling(ty)) else {
            return Ok(());
        };
        let spelled = spelled.replace("__attribute__((noreturn))", "");
        let names: Vec<_> = words(&spelled).chain([name]).collect();
        match self.numbers(vec![format!("TL_IS({name}, {spelled})")], &names)? {
            Some(numbers) if numbers[0] == 0 => Err(unlike(name)),
            _ => Ok(()),
        }
    }

    /// The compiler's value for a constant to which clang gave this one.
    pub(in crate::header) fn constant_value(&mut self, name: &str, clangs: Value) -> Body {
        let answer = match &clangs {
            _ if self.questions.is_none() => Ok(None),
            Value::Integer { number, radix } if number.size <= 8 => {
                let is_signed = format!("TL_SIGNED({name})");
                let numbers = self.numbers(vec![name.into(), format!("sizeof(({name}))"), is_signed], &[]);
                numbers.map(|all| {
                    all.map(|it| Value::Integer {
                        number: Number::new(it[0].into(), it[1], it[2] != 0),
                        radix: *radix,
                    })
                })
            }
            &Value::Float(_, size) => self.bytes("double".into(), format!("({name})"), &[]).map(|bytes| {
                let (bytes, questions) = bytes.zip(self.questions.as_ref())?;
                let bits = questions.number(&bytes);
                Some(Value::Float(
                    if bytes.len() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) },
                    size.min(bytes.len() as u64),
                ))
            }),
            // This also sees through a cast to a pointer, whose address is not in an object yet.
            Value::Text { units, width: 1, .. } if !units.contains(&0) => {
                let literal: String = units.iter().map(|unit| format!("\\{unit:03o}")).collect();
                let is_same = format!("__builtin_strcmp((const char *)({name}), \"{literal}\") == 0");
                match self.numbers(vec![is_same], &[]) {
                    Ok(Some(numbers)) if numbers[0] == 0 => Err(Unresolved::unknown(OTHER_TEXT)),
                    other => other.map(|_| None),
                }
            }
            &Value::Text { width, .. } => {
                self.bytes(format!("__typeof__({name})"), name.into(), &[]).and_then(|bytes| {
                    let Some((bytes, questions)) = bytes.zip(self.questions.as_ref()) else {
                        return Ok(None);
                    };
                    let units: Vec<_> =
                        bytes.chunks(width as usize).map(|unit| questions.number(unit) as u32).collect();
                    if Value::text(units, width, true) == clangs {
                        Ok(None)
                    } else {
                        Err(Unresolved::unknown(OTHER_TEXT))
                    }
                })
            }
            _ => Err(Unresolved::unknown("`--cc` asks only for numbers of up to 8 bytes, and for text")),
        };
        answer.map_or_else(Body::Unresolved, |value| Body::Constant(value.unwrap_or(clangs)))
    }
}

/// The padding at the end of an anonymous member cannot be asked for. It has none where something else starts.
pub fn trim_anonymous_members(record: &mut LayoutKind, size: u64) {
    let LayoutKind::Record { fields, .. } = record else { return };
    let mut starts: Vec<_> = fields.iter().map(Field::start).chain([size]).collect();
    starts.sort();
    for field in
        fields.iter_mut().filter(|field| field.name.is_empty() && field.layout.identifiers.is_empty())
    {
        let next = starts.get(starts.partition_point(|&start| start <= field.start()));
        if let Some(next) = next.filter(|&&next| next < field.end()) {
            field.size = Size::from_bytes(next - field.start());
            field.layout =
                Arc::new(Layout { size: field.size, align: Align::ONE, ..(*field.layout).clone() });
        }
    }
}

/// The name and the offset of a record's first field that `offsetof` can take.
fn first_named(record: &Layout) -> Option<(String, u64)> {
    record.fields().iter().filter(|field| field.bits.is_none()).find_map(|field| match field.name.as_str() {
        "" => first_named(&field.layout).map(|(name, offset)| (name, offset + field.start())),
        name => Some((name.into(), field.start())),
    })
}
