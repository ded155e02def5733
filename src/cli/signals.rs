//! What SIGHUP, SIGINT and SIGTERM do to a command with no screen.
//!
//! The process removes its unfinished files and then dies by the signal. An exit status of 128 + N
//! would not do: a shell takes that to mean that the signal was dealt with, and goes on with its loop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::store::discard_unfinished_writes;

/// The signal handler itself sets this, before the thread that cleans up has woken.
static IS_DYING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Starts the thread that waits for a signal. A signal that the caller had ignored, as `nohup` does,
/// stays ignored. Only Linux tells which those are without `unsafe`, so on other systems all signals
/// are left as they were.
pub fn die_on_signals() {
    let Some(ignored) = ignored_signal_mask() else { return };
    let mut handled = vec![SIGHUP, SIGINT, SIGTERM];
    handled.retain(|signal| ignored & (1 << (signal - 1)) == 0);
    let Ok(mut signals) = Signals::new(&handled) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            discard_unfinished_writes();
            let _ = emulate_default_handler(signal);
        }
    });
    for signal in handled {
        let _ = signal_hook::flag::register(signal, Arc::clone(&IS_DYING));
    }
}

/// Never returns if a signal has come, so that the process cannot exit normally before it dies.
/// Ctrl-C also ends the program that feeds our pipe, for example, which would look like bad input.
pub fn block_if_dying() {
    while IS_DYING.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

/// Bit N − 1 is set if signal N is ignored.
fn ignored_signal_mask() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
