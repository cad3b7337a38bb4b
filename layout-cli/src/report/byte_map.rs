//! Layouts as lines of eight bytes, before they are drawn as text or as HTML.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::limits::BYTE_MAP_LINES;

use super::rows::{Content, Rows};
use super::{Column, names};

pub const LINE_BYTES: u64 = 8;
/// How many names a run of shared bytes gives.
const SHARERS: usize = 6;

/// Bytes that hold one field, or several that overlap: a union's members, or bit-fields.
#[derive(Clone)]
pub struct Segment {
    pub bytes: Range<u64>,
    pub names: Vec<String>,
}

impl Segment {
    pub fn label(&self) -> String {
        self.names.join("|")
    }
}

/// The bytes that fields hold, in order and with no overlap. What lies between is padding.
pub fn segments(rows: &Rows) -> Vec<Segment> {
    let mut leaves: Vec<_> = (rows.rows.iter())
        .filter_map(|row| match row.content {
            Content::Field { field, open: false } if row.span.bits() > 0 => Some((row.span.bytes(), field)),
            _ => None,
        })
        .collect();
    leaves.sort_by_key(|(bytes, _)| bytes.start);
    let mut segments: Vec<Segment> = Vec::new();
    for (bytes, field) in leaves {
        match segments.last_mut().filter(|last| bytes.start < last.bytes.end) {
            Some(last) => {
                last.bytes.end = last.bytes.end.max(bytes.end);
                if last.names.len() <= SHARERS {
                    last.names.push(if last.names.len() < SHARERS {
                        names::field_name(field)
                    } else {
                        "…".into()
                    });
                }
            }
            None => segments.push(Segment { bytes, names: vec![names::field_name(field)] }),
        }
    }
    segments
}

/// Several layouts on one scale.
pub struct ByteMap {
    /// Each layout's size and segments.
    layouts: Vec<(u64, Vec<Segment>)>,
    /// The first byte of each line drawn. Lines in which nothing starts or ends are left out.
    starts: Vec<u64>,
    /// The bytes after the last line, if the map is cut short.
    pub omitted: u64,
}

pub enum Line {
    Bytes {
        start: u64,
    },
    /// Lines left out.
    Gap,
}

/// The part of a segment, or of padding, that lies in one line.
pub struct Piece<'a> {
    pub bytes: Range<u64>,
    /// `None` for padding.
    pub segment: Option<&'a Segment>,
}

impl ByteMap {
    pub fn new(columns: &[Column]) -> Self {
        let layouts: Vec<_> =
            columns.iter().map(|column| (column.layout.size.bytes(), segments(&column.rows))).collect();
        let mut lines = BTreeSet::new();
        for (size, segments) in &layouts {
            let whole = (*size > 0).then_some(0..*size);
            for bytes in segments.iter().map(|segment| segment.bytes.clone()).chain(whole) {
                lines.extend([bytes.start / LINE_BYTES, (bytes.end - 1) / LINE_BYTES]);
            }
        }
        let mut starts: Vec<u64> = Vec::new();
        for start in lines.into_iter().map(|line| line * LINE_BYTES).take(BYTE_MAP_LINES) {
            // A gap of one line would save nothing.
            if starts.last().is_some_and(|last| start - last == 2 * LINE_BYTES) {
                starts.push(start - LINE_BYTES);
            }
            starts.push(start);
        }
        starts.truncate(BYTE_MAP_LINES);
        let size = layouts.iter().map(|(size, _)| *size).max().unwrap_or(0);
        let omitted = size.saturating_sub(starts.last().map_or(0, |last| last + LINE_BYTES));
        Self { layouts, starts, omitted }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line> {
        self.starts.iter().enumerate().flat_map(|(index, &start)| {
            let follows_gap = index > 0 && start - self.starts[index - 1] > LINE_BYTES;
            follows_gap.then_some(Line::Gap).into_iter().chain([Line::Bytes { start }])
        })
    }

    /// What one layout has in the line that begins at `start`. It stops at the layout's end.
    pub fn pieces(&self, layout: usize, start: u64) -> Vec<Piece<'_>> {
        let (size, segments) = &self.layouts[layout];
        let line_end = (start + LINE_BYTES).min(*size);
        let mut pieces = Vec::new();
        let mut at = start;
        while at < line_end {
            let next = segments.get(segments.partition_point(|segment| segment.bytes.end <= at));
            let segment = next.filter(|next| next.bytes.start <= at);
            let end = segment.map(|own| own.bytes.end).or(next.map(|next| next.bytes.start));
            let end = end.map_or(line_end, |end| end.min(line_end));
            pieces.push(Piece { bytes: at..end, segment });
            at = end;
        }
        pieces
    }
}
