//! Types as a compiler describes them for a debugger, read from its LLVM IR.

use std::collections::HashMap;

pub struct DebugInfo<'a>(HashMap<&'a str, &'a str>);

#[derive(Clone, Copy)]
pub struct Type<'a> {
    info: &'a DebugInfo<'a>,
    /// Empty for `void`.
    node: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Void,
    Integer,
    Float,
    Pointer,
    Function,
    Array,
    Record,
}

/// Its place is in bits.
pub struct Member<'a> {
    pub name: &'a str,
    pub offset: u64,
    pub size: u64,
    pub ty: Type<'a>,
}

fn value<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) =
        node.split_once(&format!("({key}: ")).or_else(|| node.split_once(&format!(", {key}: ")))?;
    rest.strip_prefix('"').map_or(rest.split([',', ')']).next(), |text| text.split('"').next())
}

fn number(node: &str, key: &str) -> u64 {
    value(node, key).map_or(0, |text| text.parse().unwrap())
}

impl<'a> DebugInfo<'a> {
    pub fn of(ir: &'a str) -> Self {
        Self(
            ir.lines()
                .filter(|line| line.starts_with('!'))
                .filter_map(|line| line.split_once(" = "))
                .collect(),
        )
    }

    /// What the variable of this name points to.
    pub fn pointee_of(&'a self, variable: &str) -> Type<'a> {
        let is_it = |node: &&&str| node.contains("Variable(") && value(node, "name") == Some(variable);
        self.ty(value(self.0.values().find(is_it).unwrap(), "type")).inner()
    }

    fn list(&self, id: Option<&str>) -> Vec<&'a str> {
        let items = id.map_or("", |id| self.0[id].trim_start_matches("!{").trim_end_matches('}'));
        items.split(", ").filter(|item| !item.is_empty()).collect()
    }

    /// Without typedefs and qualifiers, or the `Option` or `NonNull` around a pointer.
    fn ty(&'a self, id: Option<&str>) -> Type<'a> {
        let node = id.and_then(|id| self.0.get(id)).copied().unwrap_or_default();
        let ty = Type { info: self, node };
        let name = value(node, "name").unwrap_or_default();
        match value(node, "tag") {
            Some(
                "DW_TAG_typedef" | "DW_TAG_const_type" | "DW_TAG_volatile_type" | "DW_TAG_restrict_type",
            ) => ty.inner(),
            _ if name.starts_with("Option<") => {
                let variants = self.ty(Some(self.list(value(node, "elements"))[0])).members();
                variants.last().unwrap().ty.members()[0].ty
            }
            _ if name.starts_with("NonNull<") => ty.members()[0].ty,
            _ => ty,
        }
    }
}

impl<'a> Type<'a> {
    pub fn class(self) -> Class {
        match value(self.node, "tag") {
            _ if self.node.is_empty() || value(self.node, "name") == Some("()") => Class::Void,
            _ if self.node.contains("DISubroutineType") => Class::Function,
            _ if value(self.node, "encoding") == Some("DW_ATE_float") => Class::Float,
            Some("DW_TAG_pointer_type") => Class::Pointer,
            Some("DW_TAG_array_type") => Class::Array,
            Some("DW_TAG_structure_type" | "DW_TAG_union_type") => Class::Record,
            _ => Class::Integer,
        }
    }

    pub fn bits(self) -> u64 {
        number(self.node, "size")
    }

    /// What it points to, or its element.
    pub fn inner(self) -> Self {
        self.info.ty(value(self.node, "baseType"))
    }

    /// A function's result, then its parameters.
    pub fn signature(self) -> Vec<Self> {
        self.info.list(value(self.node, "types")).into_iter().map(|id| self.info.ty(Some(id))).collect()
    }

    /// With the members of an anonymous member after it.
    pub fn members(self) -> Vec<Member<'a>> {
        let nodes = self.info.list(value(self.node, "elements")).into_iter().map(|id| self.info.0[id]);
        let mut all = Vec::new();
        for node in nodes.filter(|node| value(node, "tag") == Some("DW_TAG_member")) {
            let name = value(node, "name").unwrap_or_default();
            let offset = number(node, "offset");
            let ty = self.info.ty(value(node, "baseType"));
            all.push(Member { name, offset, size: number(node, "size"), ty });
            if name.is_empty() {
                all.extend(ty.members().into_iter().map(|it| Member { offset: offset + it.offset, ..it }));
            }
        }
        all
    }
}
