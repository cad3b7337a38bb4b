//! Runs a build script or a compiler within limits on its time and its output.

use std::fs::File;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use self::group::Group;
use crate::limits::{BUILD_SCRIPT_OUTPUT_BYTES, BUILD_SCRIPT_SHOWN_LINES};

const POLL: Duration = Duration::from_millis(5);

pub struct Ended {
    pub stdout: String,
    pub stderr: String,
    /// Why it gave no result, if it did not.
    pub failure: Option<String>,
}

impl Ended {
    /// An error ends with the last of all that it printed.
    pub fn successfully(self) -> Result<Self> {
        let Some(failure) = &self.failure else { return Ok(self) };
        bail!("{failure}{}{}", last_lines("stdout", &self.stdout), last_lines("stderr", &self.stderr))
    }
}

/// `if_late` ends the message about the time limit.
pub fn run(mut command: Command, time_limit: Duration, if_late: &str) -> Result<Ended> {
    // A pipe would stay open for as long as any process that it left behind.
    let files = [NamedTempFile::new()?, NamedTempFile::new()?];
    command.stdin(Stdio::null()).stdout(files[0].reopen()?).stderr(files[1].reopen()?);
    let mut group = Group::start(&mut command).context("cannot start it")?;
    let start = Instant::now();
    let failure = loop {
        let status = group.leader.try_wait()?;
        let printed: u64 = files.iter().flat_map(|file| file.as_file().metadata()).map(|it| it.len()).sum();
        match status {
            _ if printed > BUILD_SCRIPT_OUTPUT_BYTES => {
                break Some(format!(
                    "it printed more than {BUILD_SCRIPT_OUTPUT_BYTES} bytes, which is the limit"
                ));
            }
            Some(status) => break (!status.success()).then(|| format!("it failed, with {status}")),
            None if start.elapsed() > time_limit => {
                let seconds = time_limit.as_secs();
                break Some(format!("it was stopped after {seconds} s{if_late}"));
            }
            None => std::thread::sleep(POLL),
        }
    };
    drop(group);
    Ok(Ended { stdout: text(files[0].as_file())?, stderr: text(files[1].as_file())?, failure })
}

fn text(file: &File) -> Result<String> {
    let mut bytes = Vec::new();
    file.take(BUILD_SCRIPT_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn last_lines(stream: &str, text: &str) -> String {
    /// Characters. A compiler's command line is long, and what matters comes first.
    const WIDEST: usize = 500;
    let is_telling = |line: &&str| !line.trim().is_empty() && !line.contains(":rerun-if-");
    let lines = text.lines().rev().filter(is_telling).take(BUILD_SCRIPT_SHOWN_LINES);
    let mut lines: Vec<String> = lines.map(|line| line.chars().take(WIDEST).collect()).collect();
    lines.reverse();
    if lines.is_empty() { String::new() } else { format!("\n--- {stream}\n{}", lines.join("\n")) }
}

#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// A process and all that it starts. They end when this is dropped, or this program ends.
    pub struct Group {
        pub leader: Child,
        guard: Child,
    }

    impl Group {
        pub fn start(command: &mut Command) -> std::io::Result<Self> {
            // Ctrl-C does not reach another group. It closes this pipe, as any end of ours does.
            let mut guard = Command::new("/bin/sh");
            guard.args(["-c", "read _; kill -KILL 0"]).stdin(Stdio::piped()).process_group(0);
            let mut guard = guard.spawn()?;
            match command.process_group(guard.id().cast_signed()).spawn() {
                Ok(leader) => Ok(Self { leader, guard }),
                Err(error) => guard.wait().and(Err(error)),
            }
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // Waiting closes the pipe.
            self.guard.wait().ok();
            self.leader.kill().and_then(|()| self.leader.wait()).ok();
        }
    }
}

#[cfg(not(unix))]
mod group {
    use std::process::{Child, Command};

    /// A process that ends when this is dropped.
    pub struct Group {
        pub leader: Child,
    }

    impl Group {
        pub fn start(command: &mut Command) -> std::io::Result<Self> {
            Ok(Self { leader: command.spawn()? })
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            self.leader.kill().and_then(|()| self.leader.wait()).ok();
        }
    }
}
