//! Layouts as values.

use core::fmt;

use layout_core::record::Extent;
use layout_core::rules::Rules;
use layout_core::{DataLayout, Endian, Target};

use super::checks::{check_depth, datalayout_rules, measure, refuse};
use super::encoding::record::ENUM;
use super::message::{Arg, Checked, Message};
use super::node::{Members, Path, ShapeNode, View};
use super::shape::REPORTED;
use super::side::{Side, Who};
use super::{Shape, WrittenAs};

/// Whose answer is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    Rustc,
    C,
}

/// A type's layout on one target. It prints as a table.
#[derive(Clone, Copy)]
pub struct Layout {
    shape: &'static Shape,
    target: Where,
    compiler: Compiler,
    extent: Extent,
}

#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator")]
enum Where {
    /// By its index in the table.
    Triple(usize),
    Datalayout(Rules, Endian),
}

/// Why a type's layout on a target is not known. It prints the cause and a fix.
#[derive(Clone)]
pub struct LayoutError(Message);

#[expect(clippy::result_large_err, reason = "the message is built in `const`, with no allocator")]
pub const fn layout_on(
    shape: &'static Shape,
    target: &str,
    compiler: Compiler,
) -> Result<Layout, LayoutError> {
    let mut layout = Layout { shape, target: Where::Triple(0), compiler, extent: Extent::MARKER };
    let mut message = Message::EMPTY;
    match layout.work_out(target, &mut message) {
        Ok(()) => Ok(layout),
        Err(_) => Err(LayoutError(message)),
    }
}

impl Layout {
    /// The size in bytes, as `size_of` would give it on that target.
    pub const fn size(&self) -> u64 {
        self.extent.size.bytes()
    }

    /// The alignment in bytes, as `align_of` would give it on that target.
    pub const fn align(&self) -> u64 {
        self.extent.align.bytes()
    }

    /// A field's offset in bytes, or `None` if the type has no such field. A tuple struct's fields
    /// are `"0"`, `"1"` and so on, and `r#type` is `"type"`.
    pub const fn offset_of(&self, field: &str) -> Option<u64> {
        let field = if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field };
        let Some(members) = self.members() else { return None };
        let Some(position) = members.position_of(field, 0) else { return None };
        Some(Side::new(self.who()).placement(&members, position).offset.bytes())
    }

    const fn node(&self) -> ShapeNode<'_> {
        ShapeNode::new(self.shape, WrittenAs::Literal, self.who().on)
    }

    const fn members(&self) -> Option<Members<'_>> {
        match self.node().view() {
            View::Record(members) if !members.is(ENUM) => Some(members),
            _ => None,
        }
    }

    const fn name(&self) -> &'static str {
        match self.node().on(Who::REAL.on).view() {
            View::Record(members) => members.name(),
            View::Scalar(leaf) => leaf.scalar.name(),
            _ => "the type",
        }
    }

    const fn who(&self) -> Who<'_> {
        match &self.target {
            Where::Triple(index) => Who::on(*index, matches!(self.compiler, Compiler::C)),
            Where::Datalayout(rules, endian) => Who::under("this datalayout", rules, *endian),
        }
    }

    const fn work_out(&mut self, text: &str, out: &mut Message) -> Checked {
        let path = Path::Root(self.name());
        let is_c = matches!(self.compiler, Compiler::C);
        self.target = if let Some(index) = Target::position(text) {
            Where::Triple(index)
        } else if !Target::looks_like_datalayout(text) {
            out.say("unknown target `{}`; ", &[Arg::Text(text)]);
            return match Target::nearest(text) {
                Some(target) => out.fail(&path, "did you mean `{}`?", &[Arg::Text(target.triple())]),
                None => out.fail(&path, "`rustc --print target-list` lists them", &[]),
            };
        } else if let Err(error) = DataLayout::parse(text) {
            return out.fail(
                &path,
                "`{}` is not a valid datalayout: {}",
                &[Arg::Text(text), Arg::Text(error.kind().description())],
            );
        } else if let (Some((rules, endian)), false) = (datalayout_rules(text), is_c) {
            Where::Datalayout(rules, endian)
        } else {
            return out.fail(
                &path,
                "a datalayout does not say what a C compiler does; name a triple instead",
                &[],
            );
        };
        if self.shape.flags & REPORTED != 0 {
            return out.fail(&path, "`{}` has no layout, since its derive failed", &[Arg::Path(&path)]);
        }
        const_try!(check_depth(self.shape, &path, out));
        const_try!(refuse(self.node(), &path, Who { target: Some(text), ..self.who() }, out));
        self.extent = const_try!(measure(&mut Side::new(self.who()), self.node(), &path, out));
        Ok(())
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_c = if self.compiler == Compiler::C { " in C" } else { "" };
        let target = match self.target {
            Where::Triple(index) => Target::all()[index].triple(),
            Where::Datalayout(..) => "the given datalayout",
        };
        write!(f, "{}{in_c} on {target}: size {}, align {}", self.name(), self.size(), self.align())?;
        let Some(members) = self.members() else { return Ok(()) };

        write!(f, "\n  offset    size  field")?;
        let padding = |f: &mut fmt::Formatter<'_>, start: u64, end: u64| match end.saturating_sub(start) {
            0 => Ok(()),
            size => write!(f, "\n{start:8}{size:8}  (padding)"),
        };
        let mut side = Side::new(self.who());
        let mut placer = side.placer(&members);
        let mut end = 0;
        for position in 0..members.len() {
            let placement = side.place(&mut placer, members.field(position));
            let offset = placement.offset.bytes();
            let size = placement.size.bytes();
            padding(f, end, offset)?;
            write!(
                f,
                "\n{offset:8}{size:8}  {}: {}",
                members.field_name(position),
                members.written_type(position)
            )?;
            end = end.max(offset + size);
        }
        padding(f, end, self.size())
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl LayoutError {
    /// The cause and a fix.
    pub const fn message(&self) -> &str {
        self.0.as_str()
    }
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl fmt::Debug for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LayoutError").field(&self.message()).finish()
    }
}

impl core::error::Error for LayoutError {}
