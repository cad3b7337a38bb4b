//! Reads what clang prints under `-fdump-record-layouts`.

use std::collections::HashMap;

use testkit::clang::{clang, target_args};
use testkit::process::run_with_input;

pub struct Dumped {
    pub size: u64,
    pub align: u64,
    /// In declaration order, each record that is held by value followed by its own members.
    pub members: Vec<DumpedMember>,
}

pub struct DumpedMember {
    /// 1 for the record's own members.
    pub depth: usize,
    /// From the start of the outermost record, to the byte that has the first bit.
    pub offset: u64,
    pub name: String,
}

/// The records that `source` makes clang lay out, by tag.
pub fn dump_records(triple: &str, source: &str) -> HashMap<String, Dumped> {
    let mut command = clang();
    command.args(target_args(triple).unwrap());
    command.args(["-xc", "-nostdlibinc", "-w", "-fsyntax-only", "-Xclang", "-fdump-record-layouts", "-"]);
    let output = run_with_input(&mut command, source);
    assert!(output.status.success(), "{:.2000}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.split("*** Dumping AST Record Layout").skip(1).map(record).collect()
}

fn record(dump: &str) -> (String, Dumped) {
    let number =
        |text: &str| text.trim().split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap();
    let (members, extent) = dump.split_once("[sizeof=").unwrap();
    let lines =
        members.lines().filter_map(|line| line.split_once(" | ")).filter(|(at, _)| !at.trim().is_empty());
    let mut members = lines.map(|(offset, declaration)| DumpedMember {
        depth: (declaration.len() - declaration.trim_start().len()) / 2,
        offset: number(offset),
        name: declaration.rsplit(' ').next().unwrap().to_owned(),
    });
    let tag = members.next().unwrap().name;
    let size = number(extent);
    let align = number(extent.split_once("align=").unwrap().1);
    (tag, Dumped { size, align, members: members.collect() })
}
