//! The table's text.

use std::fmt;
use std::process::Command;

use testkit::process::stdout_of;

use crate::measure::Cost;

pub const HEADER: &str = "\
| row | work | ours | peer | peer's | ratio | in instructions | goal | met | peak memory: ours, peer's |
|---|---|--:|---|--:|--:|--:|--:|---|--:|";

const MIB: f64 = (1 << 20) as f64;

pub struct Line {
    pub work: String,
    pub ours: Cost,
    pub goal: Goal,
    /// Ours, then the peer's.
    pub instructions: Option<[u64; 2]>,
}

pub enum Goal {
    /// At most this ratio of the peer's time.
    Time { peer: String, theirs: Cost, ratio: f64 },
    /// At most this ratio of the time and of the memory that a smaller input takes.
    Growth { smaller: String, theirs: Cost, ratio: f64 },
    /// Under this many bytes.
    Memory(u64),
}

impl Line {
    /// `costs` are ours, then the peer's.
    pub fn against(work: &str, peer: &str, ratio: f64, costs: [Cost; 2]) -> Self {
        let [ours, theirs] = costs;
        Self {
            work: work.into(),
            ours,
            instructions: None,
            goal: Goal::Time { peer: peer.into(), theirs, ratio },
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ours = self.ours;
        let verdict = |met| if met { "yes" } else { "**no**" };
        write!(f, "{} | {} | ", self.work.replace('|', "\\|"), time(ours.seconds))?;
        let (peer, theirs, goal) = match &self.goal {
            Goal::Time { peer, theirs, ratio } | Goal::Growth { smaller: peer, theirs, ratio } => {
                (peer, theirs, ratio)
            }
            Goal::Memory(most) => {
                let met = verdict(ours.peak_bytes.is_some_and(|peak| peak < *most));
                return write!(f, "| | | | {} | {met} | {}", memory(Some(*most)), memory(ours.peak_bytes));
            }
        };
        let ratio = ours.seconds / theirs.seconds;
        let peaks = ours.peak_bytes.zip(theirs.peak_bytes);
        let growth =
            peaks.filter(|_| matches!(self.goal, Goal::Growth { .. })).map(|(a, b)| a as f64 / b as f64);
        let met = verdict(ratio <= *goal && growth.is_none_or(|growth| growth <= *goal));
        let billions = |[ours, theirs]: [f64; 2]| {
            format!("{:.2}× ({:.1} bn, {:.1} bn)", ours / theirs, ours / 1e9, theirs / 1e9)
        };
        let instructions =
            self.instructions.map(|counts| billions(counts.map(|count| count as f64))).unwrap_or_default();
        write!(f, "{peer} | {} | {ratio:.2}× | {instructions} | {goal}× | {met} | ", time(theirs.seconds))?;
        if peaks.is_some() {
            write!(f, "{}, {}", memory(ours.peak_bytes), memory(theirs.peak_bytes))?;
        }
        growth.map_or(Ok(()), |growth| write!(f, " ({growth:.1}×)"))
    }
}

fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        1e-3.. => format!("{:.0} ms", seconds * 1e3),
        1e-7.. => format!("{:.0} ns", seconds * 1e9),
        _ => format!("{:.1} ns", seconds * 1e9),
    }
}

fn memory(bytes: Option<u64>) -> String {
    bytes.map(|bytes| format!("{:.0} MiB", bytes as f64 / MIB)).unwrap_or_default()
}

/// What the numbers were measured on.
pub fn machine() -> String {
    let cpus = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model =
        cpus.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim()));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let rustc = stdout_of(Command::new("rustc").arg("--version"));
    format!(
        "{}, {cores} cores, {}, {}.",
        model.unwrap_or(std::env::consts::ARCH),
        std::env::consts::OS,
        rustc.trim()
    )
}
