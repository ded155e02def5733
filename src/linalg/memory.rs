//! How much memory the machine allows. What it could never hold is refused, since a failed
//! allocation would abort instead.

use std::path::Path;
use std::sync::LazyLock;

use crate::error::{Error, Result};
use crate::text::{counted, thousands};

/// In bytes. It follows from the machine's size and limits, not from what is free just now.
pub fn machine_memory() -> usize {
    static LEAST: LazyLock<usize> = LazyLock::new(|| {
        let total = number_after("/proc/meminfo", "MemTotal:").map(|kilobytes| kilobytes * 1024);
        // Threads and growing vectors reserve about as much as they use.
        let of_ulimit = ["Max address space", "Max data size"]
            .map(|limit| number_after("/proc/self/limits", limit).map(|bytes| bytes / 2));
        let limits = of_ulimit.into_iter().chain([total, of_control_groups()]);
        limits.flatten().min().unwrap_or(usize::MAX)
    });
    *LEAST
}

/// A container's limit, or a scheduler's.
fn of_control_groups() -> Option<usize> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    let of_group = |line: &str| {
        let (file, root, group) = match line.split_once(':')?.1.split_once(":/")? {
            ("", group) => ("memory.max", "/sys/fs/cgroup", group),
            ("memory", group) => ("memory.limit_in_bytes", "/sys/fs/cgroup/memory", group),
            _ => return None,
        };
        let limit = |group: &Path| number_after(Path::new(root).join(group).join(file), "");
        Path::new(group).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(of_group).min()
}

fn number_after(path: impl AsRef<Path>, label: &str) -> Option<usize> {
    let text = std::fs::read_to_string(path).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

fn fits(bytes: usize) -> bool {
    /// Not worth a system call.
    const SMALL: usize = 1 << 24;
    bytes < SMALL
        || (bytes <= machine_memory() && Vec::<u8>::new().try_reserve_exact(bytes).is_ok())
}

pub fn ensure_room(rows: usize, columns: usize, bytes_each: usize) -> Result<()> {
    let row_bytes = columns.saturating_mul(bytes_each);
    if fits(rows.saturating_mul(row_bytes)) {
        return Ok(());
    }
    let mut fitting = rows;
    while fitting > 0 && !fits(fitting.saturating_mul(row_bytes)) {
        fitting -= fitting.div_ceil(10);
    }
    let round = 10usize.pow(fitting.max(10).ilog10() - 1);
    Err(Error::input(format!(
        "a matrix of {} x {} numbers needs {:.1} GB, more memory than this machine has; about {} of that width would fit",
        thousands(rows),
        thousands(columns),
        rows as f64 * row_bytes as f64 / 1e9,
        counted(fitting / round * round, "row")
    )))
}
