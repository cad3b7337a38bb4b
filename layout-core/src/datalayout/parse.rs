//! Reads a datalayout string in one pass.

use super::tables::{Pointers, SpaceSet};
use super::{Alignments, DataLayout, Error, ErrorKind, FunctionPointerAlign, Mangling, PointerSpec};
use crate::{Align, Bits, Endian};

/// The largest size or address space.
const MAX_NUMBER: u32 = (1 << 24) - 1;
/// The largest alignment, in bits.
const MAX_ALIGN: u32 = 1 << 15;
/// What [`Cursor::number`] gives for anything else, which no caller accepts.
const NOT_A_NUMBER: u32 = u32::MAX;

/// A place in the string. A *part* is what lies between two of `:`, `-` and the string's ends.
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    /// Where the part that was read last starts.
    part: usize,
}

impl<'a> Cursor<'a> {
    /// The next byte. The end of the text ends a spec, as a dash does.
    #[inline(always)]
    const fn peek(&self) -> u8 {
        if self.at < self.text.len() { self.text[self.at] } else { b'-' }
    }

    #[inline(always)]
    const fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += found as usize;
        found
    }

    const fn skip_part(&mut self) {
        while !matches!(self.peek(), b':' | b'-') {
            self.at += 1;
        }
    }

    const fn skip_spec(&mut self) {
        while self.peek() != b'-' {
            self.at += 1;
        }
    }

    /// An error from `start` to here.
    const fn error_from(&self, start: usize, kind: ErrorKind) -> Error {
        Error { kind, start, end: self.at }
    }

    /// An error at the part that was read last.
    const fn error(&self, kind: ErrorKind) -> Error {
        self.error_from(self.part, kind)
    }

    /// An error from `start` to the end of the spec.
    const fn spec_error(&mut self, start: usize, kind: ErrorKind) -> Error {
        self.skip_spec();
        self.error_from(start, kind)
    }

    /// Reads decimal digits. Past `MAX_NUMBER`, the value only stays past it.
    #[inline(always)]
    const fn digits(&mut self) -> u32 {
        self.part = self.at;
        let mut value = 0;
        while let digit @ b'0'..=b'9' = self.peek() {
            if value <= MAX_NUMBER {
                value = value * 10 + (digit - b'0') as u32;
            }
            self.at += 1;
        }
        value
    }

    /// Reads the rest of a part as a number.
    #[inline(always)]
    const fn number(&mut self) -> u32 {
        let value = self.digits();
        if self.at > self.part && matches!(self.peek(), b':' | b'-') {
            return value;
        }
        self.skip_part();
        NOT_A_NUMBER
    }

    #[inline(always)]
    const fn colon(&mut self) -> Result<(), Error> {
        if self.eat(b':') { Ok(()) } else { Err(self.error_from(self.at, ErrorKind::MissingPart)) }
    }

    #[inline(always)]
    const fn width(&mut self) -> Result<u32, Error> {
        match self.number() {
            width @ 1..=MAX_NUMBER => Ok(width),
            _ => Err(self.error(ErrorKind::BadWidth)),
        }
    }

    const fn address_space(&mut self) -> Result<u32, Error> {
        match self.number() {
            space @ 0..=MAX_NUMBER => Ok(space),
            _ => Err(self.error(ErrorKind::BadAddressSpace)),
        }
    }

    /// The logarithm of an alignment in bytes, or `None` for a zero.
    #[inline(always)]
    const fn align_or_zero(&mut self) -> Result<Option<u8>, Error> {
        match self.number() {
            0 => Ok(None),
            bits @ 8..=MAX_ALIGN if bits & (bits - 1) == 0 => Ok(Some(bits.trailing_zeros() as u8 - 3)),
            _ => Err(self.error(ErrorKind::BadAlignment)),
        }
    }

    #[inline(always)]
    const fn align(&mut self) -> Result<u8, Error> {
        match const_try!(self.align_or_zero()) {
            Some(log2) => Ok(log2),
            None => Err(self.error(ErrorKind::BadAlignment)),
        }
    }

    /// Reads the `[:<pref>]` that follows an ABI alignment.
    #[inline(always)]
    const fn preferred(&mut self, abi: u8) -> Result<Alignments, Error> {
        let given = if self.eat(b':') { const_try!(self.align_or_zero()) } else { None };
        match given {
            Some(preferred) if preferred < abi => Err(self.error(ErrorKind::PreferredBelowAbi)),
            Some(preferred) => Ok(Alignments::from_log2(abi, preferred)),
            None => Ok(Alignments::from_log2(abi, abi)),
        }
    }

    /// Reads `(<name>)`, which runs to the end of its part.
    const fn name(&mut self) -> Result<&'a [u8], Error> {
        self.part = self.at;
        self.skip_part();
        match self.text.split_at(self.at).0.split_at(self.part).1 {
            [b'(', name @ .., b')'] if !matches!(name, [] | [b'A' | b'G' | b'P']) => Ok(name),
            _ => Err(self.error(ErrorKind::BadName)),
        }
    }
}

impl DataLayout {
    #[inline]
    pub(super) const fn with_specs(mut self, text: &str) -> Result<Self, Error> {
        const_try!(self.read_specs(text.as_bytes()));
        Ok(self)
    }

    const fn read_specs(&mut self, text: &[u8]) -> Result<(), Error> {
        if text.is_empty() {
            return Ok(());
        }
        let mut cursor = Cursor { text, at: 0, part: 0 };
        let mut non_integral = Pointers::NO_SPACES;
        while cursor.at <= text.len() {
            const_try!(self.read_spec(&mut cursor, &mut non_integral));
            if !cursor.eat(b'-') {
                return Err(cursor.spec_error(cursor.at, ErrorKind::TrailingText));
            }
        }
        // `ni` applies last, so a later `p` spec does not undo it.
        let mut spaces = non_integral.as_slice();
        while let [space, rest @ ..] = spaces {
            if let Err(kind) = self.pointers.make_non_integral(*space) {
                return Err(Error { kind, start: 0, end: text.len() });
            }
            spaces = rest;
        }
        Ok(())
    }

    #[inline(always)]
    const fn read_spec(&mut self, cursor: &mut Cursor<'_>, non_integral: &mut SpaceSet) -> Result<(), Error> {
        let start = cursor.at;
        let letter = cursor.peek();
        if letter == b'-' {
            return Err(cursor.error_from(start, ErrorKind::EmptySpec));
        }
        cursor.at += 1;
        match letter {
            b'e' => self.endian = Endian::Little,
            b'E' => self.endian = Endian::Big,
            b'i' | b'f' | b'v' => return self.read_primitive(cursor, letter),
            b'p' => return self.read_pointer(cursor),
            b'a' => return self.read_aggregate(cursor),
            b'm' => return self.read_mangling(cursor),
            b'n' if cursor.eat(b'i') => return read_non_integral(cursor, non_integral),
            b'n' => return self.read_legal_integers(cursor),
            b'F' => return self.read_function_pointer(cursor),
            b'S' => self.stack_align = Some(Align(1 << const_try!(cursor.align()))),
            b'A' => self.alloca_space = const_try!(cursor.address_space()),
            b'P' => self.program_space = const_try!(cursor.address_space()),
            b'G' => self.globals_space = const_try!(cursor.address_space()),
            b's' => cursor.skip_spec(),
            _ => return Err(cursor.spec_error(start, ErrorKind::UnknownSpec)),
        }
        Ok(())
    }

    #[inline(always)]
    const fn read_primitive(&mut self, cursor: &mut Cursor<'_>, letter: u8) -> Result<(), Error> {
        let start = cursor.at - 1;
        let width = const_try!(cursor.width());
        const_try!(cursor.colon());
        let table = match letter {
            b'i' => &mut self.integers,
            b'f' => &mut self.floats,
            _ => &mut self.vectors,
        };
        let align = match const_try!(cursor.align_or_zero()) {
            Some(1..) if letter == b'i' && width == 8 => return Err(cursor.error(ErrorKind::MisalignedByte)),
            Some(abi) => const_try!(cursor.preferred(abi)),
            // LLVM 2.x: only the preferred alignment is given.
            None if cursor.eat(b':') => {
                let preferred = const_try!(cursor.align());
                let bits = Bits(width as u64);
                let old = if letter == b'i' {
                    table.at_least_or_widest(bits)
                } else {
                    table.exact_or_natural(bits)
                };
                Alignments::from_log2(
                    if old.abi_log2 < preferred { old.abi_log2 } else { preferred },
                    preferred,
                )
            }
            None => return Err(cursor.error(ErrorKind::BadAlignment)),
        };
        match table.set(width, align) {
            Ok(()) => Ok(()),
            Err(kind) => Err(cursor.error_from(start, kind)),
        }
    }

    #[inline(always)]
    const fn read_pointer(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Error> {
        let start = cursor.at - 1;
        let mut unstable = false;
        let mut external_state = false;
        while let flag @ (b'a'..=b'z' | b'A'..=b'Z') = cursor.peek() {
            cursor.at += 1;
            match flag {
                b'u' => unstable = true,
                b'e' => external_state = true,
                _ => return Err(cursor.error_from(cursor.at - 1, ErrorKind::BadPointerFlag)),
            }
        }
        let space = cursor.digits();
        if space > MAX_NUMBER || !matches!(cursor.peek(), b':' | b'-' | b'(') {
            cursor.skip_part();
            return Err(cursor.error(ErrorKind::BadAddressSpace));
        }
        if space == 0 && (unstable || external_state) {
            return Err(cursor.error_from(start, ErrorKind::NonIntegralDefaultSpace));
        }
        let name = if cursor.peek() == b'(' { const_try!(cursor.name()) } else { &[] };
        let head_end = cursor.at;

        const_try!(cursor.colon());
        let width = const_try!(cursor.width());
        const_try!(cursor.colon());
        let abi = const_try!(cursor.align());
        let align = const_try!(cursor.preferred(abi));
        let index_width = if cursor.eat(b':') { const_try!(cursor.width()) } else { width };
        if index_width > width {
            return Err(cursor.error(ErrorKind::IndexWiderThanPointer));
        }
        match self.pointers.set(
            space,
            PointerSpec { width, index_width, align, unstable, external_state },
            name,
        ) {
            Ok(()) => Ok(()),
            Err(kind) => Err(Error { kind, start, end: head_end }),
        }
    }

    const fn read_aggregate(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Error> {
        if !matches!(cursor.peek(), b':' | b'-') && cursor.number() != 0 {
            return Err(cursor.error(ErrorKind::SizedAggregate));
        }
        const_try!(cursor.colon());
        let abi = match const_try!(cursor.align_or_zero()) {
            Some(log2) => log2,
            None => 0,
        };
        self.aggregate = const_try!(cursor.preferred(abi));
        Ok(())
    }

    #[inline(always)]
    const fn read_mangling(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Error> {
        let start = cursor.at - 1;
        self.mangling = Some(match (cursor.eat(b':'), cursor.peek()) {
            (true, b'e') => Mangling::Elf,
            (true, b'l') => Mangling::Goff,
            (true, b'o') => Mangling::MachO,
            (true, b'm') => Mangling::Mips,
            (true, b'x') => Mangling::WindowsX86Coff,
            (true, b'w') => Mangling::WindowsCoff,
            (true, b'a') => Mangling::Xcoff,
            _ => return Err(cursor.spec_error(start, ErrorKind::BadMangling)),
        });
        cursor.at += 1;
        Ok(())
    }

    #[inline(always)]
    const fn read_legal_integers(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Error> {
        loop {
            if let Err(kind) = self.legal_integers.set(const_try!(cursor.width()), ()) {
                return Err(cursor.error(kind));
            }
            if !cursor.eat(b':') {
                return Ok(());
            }
        }
    }

    const fn read_function_pointer(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Error> {
        let is_independent = cursor.eat(b'i');
        if !is_independent && !cursor.eat(b'n') {
            return Err(cursor.spec_error(cursor.at - 1, ErrorKind::BadFunctionPointer));
        }
        let align = Align(1 << const_try!(cursor.align()));
        self.function_pointer_align = Some(if is_independent {
            FunctionPointerAlign::Independent(align)
        } else {
            FunctionPointerAlign::MultipleOfFunction(align)
        });
        Ok(())
    }
}

const fn read_non_integral(cursor: &mut Cursor<'_>, spaces: &mut SpaceSet) -> Result<(), Error> {
    const_try!(cursor.colon());
    loop {
        let space = const_try!(cursor.address_space());
        if space == 0 {
            return Err(cursor.error(ErrorKind::NonIntegralDefaultSpace));
        }
        if let Err(kind) = spaces.set(space, ()) {
            return Err(cursor.error(kind));
        }
        if !cursor.eat(b':') {
            return Ok(());
        }
    }
}
