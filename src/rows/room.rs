//! Refuses what the machine could never hold, since a failed allocation would abort instead.

use crate::error::{Error, Result};
use crate::text::{counted, thousands};

/// This depends on the machine's size and limits, not on what is free just now.
fn fits(bytes: usize) -> bool {
    /// Not worth a system call.
    const SMALL: usize = 1 << 24;
    let of_container =
        || std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok()?.trim().parse().ok();
    bytes < SMALL
        || (of_container().is_none_or(|most: usize| bytes <= most)
            && Vec::<u8>::new().try_reserve_exact(bytes).is_ok())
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
