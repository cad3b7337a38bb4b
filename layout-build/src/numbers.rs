//! What the generated code has rustc confirm.

/// The engine's numbers for this build, which rustc is to confirm.
pub struct Numbers {
    /// The size and the alignment, unless it has no size.
    pub extent: Option<[u64; 2]>,
    /// Those that rustc can tell.
    pub fields: Vec<FieldNumbers>,
}

#[derive(Clone)]
pub struct FieldNumbers {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    /// Its type, unless that has no name which the resolver could have taken for another.
    pub named_type: Option<String>,
}
