//! Colour, progress, and readers that go away.

use std::process::Stdio;

use crate::program::{Dir, I686, PACKET, Run, X86_64};

fn many_packets(count: usize) -> Dir {
    Dir::with_rust(
        &(0..count).map(|index| PACKET.replace("Packet", &format!("P{index}"))).collect::<String>(),
    )
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let dir = Dir::with_rust(PACKET);
    assert!(!dir.run("show lib.rs").exits(0).stdout.contains('\x1b'));
    dir.run("show lib.rs --color always").exits(0).prints("\x1b[1mstruct Packet");
    assert!(!dir.run("show lib.rs --color always --format json").exits(0).stdout.contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let dir = many_packets(500).and("dump", vec![0; 1 << 20]);
    let diff = format!("diff lib.rs -t {X86_64} -t {I686}");
    let cases = [("show lib.rs", 0), (&diff, 1), ("decode lib.rs P0 dump --count 20000", 0), ("targets", 0)];
    for (arguments, status) in cases {
        for format in ["text", "json"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let output = dir
                .command(&format!("{arguments} --format {format}"))
                .stdout(writer)
                .stderr(Stdio::piped())
                .output();
            assert_eq!(Run::from(output.unwrap()).exits(status).stderr, "", "{arguments}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for format in ["text", "json", "html"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let dir = Dir::with_rust(PACKET);
        let output = dir.command(&format!("show lib.rs --format {format}")).stdout(full).output().unwrap();
        Run::from(output).exits(2).complains("cannot write the output");
    }
}

/// What a shell command prints on a pseudo-terminal, where `$PROGRAM` is ours.
fn on_a_terminal(dir: &Dir, line: &str) -> String {
    let mut script = testkit::process::limited("script", 60, 2);
    script.args(["--quiet", "--return", "--command", line, "/dev/null"]).current_dir(dir.path(""));
    script.env("PROGRAM", env!("CARGO_BIN_EXE_target-layout")).env("TERM", "xterm").env_remove("NO_COLOR");
    testkit::process::stdout_of(&mut script)
}

#[test]
#[ignore = "needs util-linux's `script`"]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let dir = Dir::with_rust(PACKET);
    assert!(on_a_terminal(&dir, "\"$PROGRAM\" show lib.rs").contains("\x1b[1mstruct Packet"));
    assert!(!on_a_terminal(&dir, "NO_COLOR=1 \"$PROGRAM\" show lib.rs").contains('\x1b'));
}

#[test]
#[ignore = "needs util-linux's `script`"]
fn a_terminal_sees_progress_while_a_run_waits() {
    let dir = Dir::with_rust(PACKET);
    let slow = "(sleep 3; head -c 24 /dev/zero) | \"$PROGRAM\" decode lib.rs Packet -";
    let screen = on_a_terminal(&dir, slow);
    assert!(screen.contains("Reading [1/1"), "{screen:?}");
    assert!(!on_a_terminal(&dir, &format!("{slow} 2>&1 | cat")).contains("Reading"));
}
