//! Wall time and peak memory of other programs.

use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};

pub const STOPWATCH_FLAG: &str = "--stopwatch";

/// Each side runs at least this often, and on until the time is spent or the most is reached.
const LEAST_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 25;
const TIME_FOR_A_ROW: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    /// The resident size of the largest process, where it is known.
    pub peak_bytes: Option<u64>,
}

impl Cost {
    /// The cost of this and then `next`.
    pub fn then(self, next: Self) -> Self {
        Self { seconds: self.seconds + next.seconds, peak_bytes: self.peak_bytes.max(next.peak_bytes) }
    }
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) -> Result<Cost> {
    run_to(command, &["0"])
}

/// Runs a command that must end with one of these statuses.
///
/// A child starts with its parent's peak memory as its own, and ours is large once bindgen has
/// run. So a fresh copy of this program starts the command.
pub fn run_to(command: &mut Command, statuses: &[&str]) -> Result<Cost> {
    let mut stopwatch = Command::new(std::env::current_exe()?);
    stopwatch.arg(STOPWATCH_FLAG).arg(command.get_program()).args(command.get_args());
    stopwatch.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    stopwatch.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    let output = stopwatch.output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    let complaint: Vec<_> =
        String::from_utf8_lossy(&output.stderr).lines().take(40).map(String::from).collect();
    let failure = || format!("{command:?} failed:\n{}", complaint.join("\n"));
    let [status, seconds, peak_bytes] =
        report.split_whitespace().collect::<Vec<_>>().try_into().ok().with_context(failure)?;
    ensure!(statuses.contains(&status), failure());
    Ok(Cost { seconds: seconds.parse()?, peak_bytes: Some(peak_bytes.parse()?) })
}

/// Runs `command`, and prints its status, its seconds and its peak bytes.
pub fn be_the_stopwatch(command: &[String]) -> Result<ExitCode> {
    let (program, arguments) = command.split_first().context("no command to time")?;
    let start = Instant::now();
    let status = Command::new(program).args(arguments).stdout(Stdio::null()).status();
    let seconds = start.elapsed().as_secs_f64();
    let status = status.with_context(|| format!("cannot run {program}"))?.code().unwrap_or(-1);
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    println!("{status} {seconds} {}", getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() * unit);
    Ok(ExitCode::SUCCESS)
}

/// Runs the two in turn, so that both meet the same noise, and gives each one's median.
pub fn interleave(sides: [&dyn Fn() -> Result<Cost>; 2]) -> Result<[Cost; 2]> {
    let mut costs = [Vec::new(), Vec::new()];
    let start = Instant::now();
    let least = std::env::var("ROUNDS")
        .map_or(Ok(LEAST_ROUNDS), |text| text.parse())
        .context("ROUNDS is a number")?;
    for round in 0..MOST_ROUNDS.max(least) {
        if round >= least.max(1) && start.elapsed() > TIME_FOR_A_ROW {
            break;
        }
        for side in [round % 2, 1 - round % 2] {
            costs[side].push(sides[side]()?);
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let middle = [(costs.len() - 1) / 2, costs.len() / 2].map(|index| costs[index].seconds);
        Cost {
            seconds: (middle[0] + middle[1]) / 2.0,
            peak_bytes: costs.iter().filter_map(|cost| cost.peak_bytes).max(),
        }
    }))
}
