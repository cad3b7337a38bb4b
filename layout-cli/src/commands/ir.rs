//! `target-layout ir`

mod answer;
mod caret;
mod report;

use anyhow::{Result, anyhow};
use layout_core::DataLayout;
use layout_core::ir::Arena;

use self::answer::{Answer, Indices, Question, Written};
use self::caret::underline;
use crate::output::{self, Format};
use crate::status::Status;
use crate::targets;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An LLVM type, such as '{ i8, [3 x <4 x float>], ptr }'; definitions such as '%a = type { i8 }' may come first
    #[arg(value_name = "TYPE")]
    ty: String,

    /// A rustc triple, a pattern such as '*-linux-gnu*', or a datalayout string; repeat for several [default: this machine's]
    #[arg(short = 't', long = "target", value_name = "TARGET")]
    targets: Vec<String>,

    /// Give the offset of a getelementptr with these indices, such as 0,1,2
    #[arg(long, value_name = "INDICES", allow_hyphen_values = true)]
    gep: Option<String>,

    /// Give the indices that reach this byte offset, and the part or the padding that holds it
    #[arg(long, value_name = "OFFSET", allow_hyphen_values = true, value_parser = answer::integer)]
    at: Option<i64>,

    /// Say how a value becomes one of this type, and where the two differ
    #[arg(long, value_name = "TYPE")]
    cast_to: Option<String>,

    /// How to print the answers
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Status> {
    let arena = Arena::new();
    let question = Question {
        ty: parse(&arena, &args.ty)?,
        gep: args.gep.as_deref().map(Indices::parse).transpose()?,
        at: args.at,
        cast_to: args.cast_to.as_deref().map(|text| parse(&arena, text)).transpose()?,
    };

    let mut answers = Vec::new();
    // Each fault once, with the targets that have it.
    let mut faults: Vec<(String, Vec<String>)> = Vec::new();
    for (name, datalayout) in datalayouts(&args.targets)? {
        match Answer::new(&question, &name, &datalayout) {
            Ok(answer) => answers.push(answer),
            Err(fault) => match faults.iter_mut().find(|(earlier, _)| *earlier == fault) {
                Some((_, names)) => names.push(name),
                None => faults.push((fault, vec![name])),
            },
        }
    }

    match args.format {
        _ if answers.is_empty() => {}
        Format::Text => report::print(&answers)?,
        Format::Json => output::print_json(&serde_json::json!({ "targets": answers }))?,
    }
    for (fault, names) in &faults {
        match names.len() - 1 {
            0 => output::error(format_args!("on {}, {fault}", names[0])),
            more => output::error(format_args!("on {} and {more} more, {fault}", names[0])),
        }
    }
    Ok(Status::of(false, !faults.is_empty()))
}

fn parse<'a>(arena: &'a Arena<'a>, text: &'a str) -> Result<Written<'a>> {
    let parsed = arena.parse(text).map_err(|error| anyhow!(underline(error.kind(), text, error.range())))?;
    Ok(Written { text, parsed })
}

/// The name and the datalayout of each target, in order and once each.
fn datalayouts(texts: &[String]) -> Result<Vec<(String, DataLayout)>> {
    let mut named = Vec::new();
    if texts.is_empty() {
        named.extend([targets::host()?].map(|host| (host.triple(), host.datalayout())));
    }
    for text in texts {
        if is_meant_as_datalayout(text) {
            named.push((text, text));
        } else {
            named.extend(
                targets::select(&[text])?.iter().map(|target| (target.triple(), target.datalayout())),
            );
        }
    }
    let mut seen = std::collections::HashSet::new();
    named.retain(|(name, _)| seen.insert(*name));
    named
        .into_iter()
        .map(|(name, text)| match DataLayout::parse(text) {
            Ok(datalayout) => {
                Ok((if name.is_empty() { datalayout.to_string() } else { name.into() }, datalayout))
            }
            Err(error) => Err(anyhow!(underline(error.kind(), text, error.range()))),
        })
        .collect()
}

/// No triple has a colon. LLVM ignores any spec that starts with `s`, so `s390x` parses too.
fn is_meant_as_datalayout(text: &str) -> bool {
    targets::is_datalayout(text)
        || text.contains(':')
        || (DataLayout::parse(text).is_ok() && !text.split('-').any(|spec| spec.starts_with('s')))
}
