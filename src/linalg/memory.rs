//! Finds out how much memory the machine allows, and refuses a matrix that could never fit. A
//! failed allocation would abort the process instead of giving a message.

use std::path::Path;
use std::sync::LazyLock;

use crate::error::{Error, Result};
use crate::text::{counted, thousands};

/// The most memory that the process may use, in bytes. It depends on the machine's size and limits,
/// and not on what is free at the moment, so it is the same for every run.
pub fn machine_memory() -> usize {
    static LIMIT: LazyLock<usize> = LazyLock::new(|| {
        let installed = number_after("/proc/meminfo", "MemTotal:").map(|kib| kib * 1024);
        // `ulimit` counts reserved memory, and threads and growing vectors reserve about twice
        // what they use.
        let ulimit = |name| number_after("/proc/self/limits", name).map(|bytes| bytes / 2);
        let limits =
            [installed, ulimit("Max address space"), ulimit("Max data size"), cgroup_limit()];
        limits.into_iter().flatten().min().unwrap_or(usize::MAX)
    });
    *LIMIT
}

/// The limit that a container or a job scheduler has set through Linux's control groups.
fn cgroup_limit() -> Option<usize> {
    let memberships = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    memberships.lines().filter_map(limit_of_cgroup).min()
}

/// The lowest limit of a control group and its ancestors. `line` reads `ID:CONTROLLERS:/PATH`.
fn limit_of_cgroup(line: &str) -> Option<usize> {
    let (_, after_id) = line.split_once(':')?;
    let (controllers, group) = after_id.split_once(":/")?;
    let (root, file) = match controllers {
        // Version 2 of control groups names no controllers. Version 1 has a tree for each.
        "" => ("/sys/fs/cgroup", "memory.max"),
        "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
        _ => return None,
    };
    let limit = |group: &Path| number_after(Path::new(root).join(group).join(file), "");
    Path::new(group).ancestors().filter_map(limit).min()
}

/// The number that follows `prefix` on the first line of the file that begins with it.
fn number_after(path: impl AsRef<Path>, prefix: &str) -> Option<usize> {
    let text = std::fs::read_to_string(path).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(prefix))?;
    rest.split_whitespace().next()?.parse().ok()
}

fn can_allocate(bytes: usize) -> bool {
    /// A request below this is granted without the cost of a trial allocation.
    const SMALL: usize = 1 << 24;
    if bytes < SMALL {
        return true;
    }
    bytes <= machine_memory() && Vec::<u8>::new().try_reserve_exact(bytes).is_ok()
}

/// Checks that a matrix of this shape could be allocated. The error says how many rows would fit.
pub fn ensure_room(rows: usize, columns: usize, bytes_per_value: usize) -> Result<()> {
    let row_bytes = columns.saturating_mul(bytes_per_value);
    if can_allocate(rows.saturating_mul(row_bytes)) {
        return Ok(());
    }
    let mut fitting_rows = rows;
    while fitting_rows > 0 && !can_allocate(fitting_rows.saturating_mul(row_bytes)) {
        fitting_rows -= fitting_rows.div_ceil(10);
    }
    // The advice is rounded down to two significant digits.
    let unit = 10usize.pow(fitting_rows.max(10).ilog10() - 1);
    Err(Error::input(format!(
        "a matrix of {} x {} numbers needs {:.1} GB, more memory than this machine has; about {} of that width would fit",
        thousands(rows),
        thousands(columns),
        rows as f64 * row_bytes as f64 / 1e9,
        counted(fitting_rows / unit * unit, "row")
    )))
}
