//! Random records with bit-fields, attributes and pragmas, against each real GCC.

use fastrand::Rng;

use super::oracle::{COMPILERS, disagreements};
use crate::project::*;

const RECORDS: usize = 1500;
const PRELUDE: &str = "#include <stddef.h>
#define TWO 2
typedef int wide_int __attribute__((aligned(8)));
typedef long long narrow_long __attribute__((aligned(2)));
enum small { SMALL }; enum __attribute__((packed)) tiny { TINY }; enum __attribute__((aligned(8))) far { FAR };
struct pair { char a; int b; };
typedef struct pair loose_pair __attribute__((aligned(1)));
#if __GNUC__ >= 5 && !defined __clang__
#define ONLY_GCC __attribute__((packed))
#else
#define ONLY_GCC
#endif
";

fn rarely<'a>(rng: &mut Rng, odds: usize, choices: &[&'a str]) -> &'a str {
    choices.get(rng.usize(..odds * choices.len())).copied().unwrap_or_default()
}

fn field(rng: &mut Rng, name: &str, depth: usize) -> String {
    let (integer, bits) =
        [("char", 8), ("short", 16), ("int", 16), ("long", 32), ("long long", 64)][rng.usize(..5)];
    let attributes = [
        "__attribute__((packed))",
        "__attribute__((aligned(4)))",
        "__attribute__((aligned(16)))",
        "__attribute__((aligned))",
    ];
    let attribute = rarely(rng, 12, &attributes);
    let others = [
        "float",
        "double",
        "long double",
        "void *",
        "wide_int",
        "narrow_long",
        "enum small",
        "enum tiny",
        "enum far",
        "struct pair",
        "loose_pair",
        "_Bool",
        "max_align_t",
    ];
    match rng.u8(..40) {
        0 => format!("{integer} : 0;"),
        1 => format!("{integer} : {};", rng.u8(1..=bits)),
        2..12 => format!("{integer} {name} : {} {attribute};", rng.u8(1..=bits)),
        12 => format!(
            "{} {name} : {};",
            ["wide_int", "narrow_long", "enum small"][rng.usize(..3)],
            rng.u8(1..8)
        ),
        13..20 => format!("{} {name} {attribute};", others[rng.usize(..others.len())]),
        20..23 => format!("{integer} {name}[{}] {attribute};", rng.u8(1..4)),
        23..26 if depth < 2 => {
            format!("{attribute} {} {};", record(rng, "", name, depth + 1), rarely(rng, 2, &[name]))
        }
        26 => format!("char * {attribute} {} {name};", rarely(rng, 2, &["*"])),
        27 if rng.bool() => format!("_Alignas(8) {integer} {name};"),
        _ => format!("{integer} {name} {attribute};"),
    }
}

fn record(rng: &mut Rng, tag: &str, prefix: &str, depth: usize) -> String {
    let fields: String =
        (0..rng.usize(1..5)).map(|index| field(rng, &format!("{prefix}_{index}"), depth)).collect();
    let attributes = [
        "__attribute__((packed))",
        "__attribute__((packed))",
        "__attribute__((aligned(8)))",
        "__attribute__((packed, aligned(2)))",
        "__attribute__((aligned(16), aligned(4)))",
        "__attribute__((ms_struct))",
        "ONLY_GCC",
    ];
    let keyword = if rng.u8(..5) == 0 { "union" } else { "struct" };
    format!("{keyword} {tag} {{ {fields} char {prefix}_last; }} {}", rarely(rng, 4, &attributes))
}

fn definition(rng: &mut Rng, index: usize) -> String {
    let record = record(rng, &format!("r{index}"), "f", 0);
    let (head, body) = record.split_once('{').unwrap();
    match rng.u8(..40) {
        0..8 => format!(
            "#pragma pack(push, {})\n{record};\n#pragma pack(pop)\n",
            ["1", "2", "4", "TWO"][rng.usize(..4)]
        ),
        8 => format!("{head} {{\n#pragma pack(push, 1)\n{body};\n#pragma pack(pop)\n"),
        9 => format!("{}; {record};\n", head.replacen(' ', " __attribute__((packed)) ", 1)),
        10 => format!("#pragma ms_struct on\n{record};\n#pragma ms_struct off\n"),
        11 => format!("#pragma options align=packed\n{record};\n#pragma options align=reset\n"),
        _ => format!("{record};\n"),
    }
}

#[test]
#[ignore = "needs libclang and seven GCCs"]
fn the_default_is_gccs_answer_or_a_refusal_and_cc_is_gccs_answer() {
    let seed = std::env::var("SEED").map_or(23, |seed| seed.parse().unwrap());
    let faults = testkit::parallel_map(&COMPILERS, |&(target, command)| {
        let mut rng = Rng::with_seed(seed);
        let definitions: Vec<_> = (0..RECORDS).map(|index| definition(&mut rng, index)).collect();
        let header = format!("{PRELUDE}{}", definitions.concat());
        let project = Project::pair("", &header);
        let mut faults = String::new();
        for cc in [None, Some(command)] {
            let mut show = project.command(&format!("show api.h -t {target} --format json"));
            let run = Run::of(show.args(cc.into_iter().flat_map(|cc| ["--cc", cc])));
            let types = run.targets()[0]["types"].as_array().unwrap().clone();
            let least = match (cc, target) {
                (Some(_), _) => RECORDS,
                (None, "m68k-unknown-linux-gnu") => RECORDS / 10,
                (None, _) => RECORDS / 2,
            };
            if types.len() < least {
                faults +=
                    &format!("{target} {cc:?}: only {} were answered: {:.600}\n", types.len(), run.stderr);
            }
            for path in disagreements(command, &header, &types).iter().take(8) {
                let index = path.rsplit_once(" r").and_then(|(_, index)| index.parse::<usize>().ok());
                faults += &format!("{target} {cc:?}: {}", index.map_or(path, |index| &definitions[index]));
            }
        }
        faults
    });
    assert!(faults.concat().is_empty(), "{}", faults.concat());
}
