//! What `pin` writes.

use layout_compare::pins::PinFile;

use crate::project::*;

const HEADER: &str = "
struct span { long start; unsigned flag : 3; };
typedef struct list_s { struct span spans[2]; union { int id; float weight; }; } list_t;
typedef struct { short x, y; } point;
struct hidden;
";

fn pinned() -> (Project, String) {
    let project = Project::pair("", HEADER);
    let args =
        format!("pin --header api.h -o abi/pins.toml --target {X86_64} --target {I686} --target {S390X}");
    project.run(&args).exits(0).prints("wrote abi/pins.toml: 3 types and the other items on 3 targets");
    (project, args)
}

#[test]
#[ignore = "needs libclang"]
fn targets_that_agree_share_an_entry_of_a_sorted_toml_file() {
    let (project, _) = pinned();
    let text = project.read("abi/pins.toml");
    let table: toml::Table = text.parse().unwrap();
    let entries = table["type"].as_array().unwrap().iter();
    let entries: Vec<_> = entries
        .map(|it| {
            (it["id"].as_str().unwrap(), it.get("targets").map_or(3, |own| own.as_array().unwrap().len()))
        })
        .collect();
    let expected = [
        ("struct hidden", 3),
        ("struct list_s", 1),
        ("struct list_s", 2),
        ("union list_s.1", 3),
        ("typedef point", 3),
        ("struct span", 2),
        ("struct span", 1),
    ];
    assert_eq!(entries, expected);
    assert!(PinFile::read(&text).unwrap().targets.iter().all(|pinned| pinned.has_type("ListT")));
    let reordered =
        format!("pin --header api.h -o abi/other.toml --target {S390X} --target {I686} --target {X86_64}");
    project.run(&reordered).exits(0);
    assert_eq!(project.read("abi/other.toml"), text);
}

#[test]
#[ignore = "needs libclang"]
fn a_named_type_brings_what_it_holds_and_nothing_else() {
    let project = Project::pair("", HEADER);
    let text = project.run("pin --header api.h list_t -o -").exits(0).stdout;
    let file = PinFile::read(&text).unwrap();
    assert_eq!(["list_s", "span", "point"].map(|name| file.targets[0].has_type(name)), [true, true, false]);
    project.run("pin --header api.h hidden -o -").exits(2).complains("do not define it");
}

#[test]
#[ignore = "needs libclang"]
fn only_a_change_of_layout_makes_a_file_stale() {
    let (project, args) = pinned();
    let check = format!("{args} --check");
    let text = project.read("abi/pins.toml");
    project.run(&args).exits(0).prints("up to date");
    project.run("pin --header api.h -o abi/pins.toml --check").exits(0).prints("3 targets");
    let resaved =
        format!("\u{feff}{}# Reviewed.", text.replace("clang = \"", "clang = \"1").replace('\n', "\r\n"));
    project.write("abi/pins.toml", &resaved);
    project.write("api.h", format!("\u{feff}/* Moved down. */\n\n{HEADER}").replace('\n', "\r\n"));
    project.run(&check).exits(0);
    project.run(&format!("{check} --target {MSVC}")).exits(1).prints("`targets`");
    project.write("api.h", HEADER.replace("short x, y", "short y, x"));
    project.run(&check).exits(1).prints("stale in `typedef point`;");
    project.run(&format!("{check} --format github")).exits(1).prints("::error file=abi/pins.toml,line=1");
    project.run(&format!("{check} --format json")).exits(1).prints("\"stale\": true");
    assert_eq!(project.read("abi/pins.toml"), resaved);
    project.run("pin --header api.h -o gone.toml --check").exits(1).prints("does not exist");
}

#[test]
fn a_damaged_or_newer_file_names_the_line_and_the_cause() {
    let project = Project::pair("", HEADER);
    let check = |contents: &[u8]| {
        project.write("pins.toml", contents);
        project.run("pin --header api.h -o pins.toml --check").exits(2)
    };
    check(b"# Pins.\nversion = 4\n").complains("pins.toml: line 2: this pin file has format version 4");
    check(b"version = 1\nclang = \"22").complains("line 2: the file is cut short");
    check(b"version = 1\n\n# \xff\n").complains("line 3: this is not UTF-8");
}

#[test]
#[ignore = "needs libclang"]
fn a_failed_run_loses_nothing() {
    let (project, args) = pinned();
    let text = project.read("abi/pins.toml");
    project.run("pin --header api.h -o api.h").exits(2).complains("not a pin file");
    assert_eq!(project.read("api.h"), HEADER);
    project
        .write("api.h", format!("{HEADER}struct more {{ int a; }};\n#ifdef __s390x__\n#error no\n#endif\n"));
    project.run(&args).exits(2).complains(S390X);
    assert_eq!(project.read("abi/pins.toml"), text);
    assert_eq!(project.path().join("abi").read_dir().unwrap().count(), 1);
}

#[test]
#[ignore = "needs libclang"]
fn names_cannot_inject_toml() {
    let project = Project::pair("", "struct é$ { int ü$; };");
    let text = project.run("pin --header api.h -o -").exits(0).stdout;
    assert_eq!(text.parse::<toml::Table>().unwrap()["type"][0]["fields"][0]["name"].as_str(), Some("ü$"));
    let prefix = "a\"]\n[end]";
    let text = Run::of(project.command("pin --header api.h -o - --prefix").arg(prefix)).exits(0).stdout;
    assert!(text.parse::<toml::Table>().is_ok());
    assert_eq!(PinFile::read(&text).unwrap().targets[0].rules.prefixes, [prefix]);
}
