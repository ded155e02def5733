//! The exit status after a signal, for commands with no screen.

use std::sync::Arc;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Exits with 128 + N on signal N, unless the caller had it ignored, as `nohup` does. Only Linux
/// tells that without `unsafe`; elsewhere the signal itself ends the process, which shells report
/// in the same way.
pub fn exit_on_signals() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        if ignored.is_some_and(|ignored| ignored >> (signal - 1) & 1 == 0) {
            let _ = signal_hook::flag::register_conditional_shutdown(
                signal,
                128 + signal,
                Arc::new(true.into()),
            );
        }
    }
}
