//! The canonical string: the byte order, then whatever differs from the defaults, in a fixed order.

use core::fmt::{self, Display, Formatter};

use super::{Alignments, DataLayout, FunctionPointerAlign, Mangling, PointerSpec};
use crate::{Align, Endian};

impl Display for DataLayout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let default = &Self::DEFAULT;
        f.write_str(if self.endian == Endian::Little { "e" } else { "E" })?;
        if let Some(mangling) = self.mangling {
            write!(f, "-m:{}", mangling_letter(mangling))?;
        }
        for (space, spec, name) in self.pointers.iter() {
            if (space, spec, name) != (0, default.pointer(0), None) {
                write_pointer(f, space, spec, name)?;
            }
        }
        for (letter, table, defaults) in [
            ('i', &self.integers, &default.integers),
            ('f', &self.floats, &default.floats),
            ('v', &self.vectors, &default.vectors),
        ] {
            for (width, align) in table.entries() {
                if !defaults.entries().any(|entry| entry == (width, align)) {
                    write!(f, "-{letter}{width}")?;
                    write_alignments(f, align)?;
                }
            }
        }
        if self.aggregate != default.aggregate {
            f.write_str("-a")?;
            write_alignments(f, self.aggregate)?;
        }
        for (position, width) in self.legal_integers().enumerate() {
            write!(f, "{}{width}", if position == 0 { "-n" } else { ":" })?;
        }
        if let Some(align) = self.stack_align {
            write!(f, "-S{}", bits(align))?;
        }
        match self.function_pointer_align {
            Some(FunctionPointerAlign::Independent(align)) => write!(f, "-Fi{}", bits(align))?,
            Some(FunctionPointerAlign::MultipleOfFunction(align)) => write!(f, "-Fn{}", bits(align))?,
            None => {}
        }
        [('A', self.alloca_space), ('P', self.program_space), ('G', self.globals_space)]
            .into_iter()
            .filter(|&(_, space)| space != 0)
            .try_for_each(|(letter, space)| write!(f, "-{letter}{space}"))
    }
}

impl fmt::Debug for DataLayout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "DataLayout({self})")
    }
}

fn write_pointer(f: &mut Formatter<'_>, space: u32, spec: PointerSpec, name: Option<&str>) -> fmt::Result {
    let flag = |is_set, letter| if is_set { letter } else { "" };
    write!(f, "-p{}{}", flag(spec.unstable, "u"), flag(spec.external_state, "e"))?;
    if space != 0 {
        write!(f, "{space}")?;
    }
    if let Some(name) = name {
        write!(f, "({name})")?;
    }
    write!(f, ":{}", spec.width)?;
    if spec.index_width == spec.width {
        return write_alignments(f, spec.align);
    }
    write!(f, ":{}:{}:{}", bits(spec.align.abi()), bits(spec.align.preferred()), spec.index_width)
}

fn write_alignments(f: &mut Formatter<'_>, align: Alignments) -> fmt::Result {
    write!(f, ":{}", bits(align.abi()))?;
    if align.preferred() != align.abi() {
        write!(f, ":{}", bits(align.preferred()))?;
    }
    Ok(())
}

fn bits(align: Align) -> u64 {
    align.bytes() * 8
}

fn mangling_letter(mangling: Mangling) -> char {
    match mangling {
        Mangling::Elf => 'e',
        Mangling::Goff => 'l',
        Mangling::MachO => 'o',
        Mangling::Mips => 'm',
        Mangling::WindowsX86Coff => 'x',
        Mangling::WindowsCoff => 'w',
        Mangling::Xcoff => 'a',
    }
}
