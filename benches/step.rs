//! Times one `relu2` step beside the same step in NumPy. Run it as `benches/run step`.
//!
//! The two sides take turns, so that a busy machine slows both alike.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use pursuit::Preset;
use pursuit::internals::Stepper;

/// Rows, columns, starts, and steps in a turn.
const SHAPES: [[usize; 4]; 4] =
    [[2400, 300, 400, 20], [60_000, 50, 500, 4], [60_000, 784, 500, 1], [1_000_000, 32, 128, 2]];
const TURNS: usize = 11;
/// OpenBLAS's threads spin for a while after a product.
const REST: Duration = Duration::from_millis(200);

fn main() -> Result<(), Box<dyn Error>> {
    let threads = std::thread::available_parallelism()?.get();
    println!("{threads} threads; medians of {TURNS} turns, and the quartiles of the ratio\n");
    println!(
        "| rows × columns × starts | pursuit | NumPy | NumPy / pursuit |\n| --- | --- | --- | --- |"
    );
    for shape @ [rows, dims, starts, _] in SHAPES {
        let turns = compare(shape, threads)?;
        let quartiles = |of: fn(&(f64, f64)) -> f64| {
            let mut values: Vec<f64> = turns.iter().map(of).collect();
            values.sort_by(f64::total_cmp);
            [1, 2, 3].map(|quarter| values[quarter * TURNS / 4])
        };
        let (ours, theirs) = (1e3 * quartiles(|turn| turn.0)[1], 1e3 * quartiles(|turn| turn.1)[1]);
        let [low, ratio, high] = quartiles(|turn| turn.1 / turn.0);
        println!(
            "| {rows} × {dims} × {starts} | {ours:.1} ms | {theirs:.1} ms | {ratio:.2} ({low:.2} to {high:.2}) |"
        );
    }
    Ok(())
}

/// Our seconds for a step, and NumPy's, in each turn.
fn compare(
    [rows, dims, starts, steps]: [usize; 4],
    threads: usize,
) -> Result<Vec<(f64, f64)>, Box<dyn Error>> {
    let preset = Preset::from_toml(&format!(
        "methods = ['relu2']
         data = {{ model = 'gaussian', rows = {rows}, dims = {dims} }}
         prepare = {{ whiten = false }}
         ascent = {{ starts = {starts}, steps = 10000, shortcuts = false }}"
    ))?;
    let mut ours = Stepper::new(preset, threads)?;
    let mut peer = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/step.py"))
        .args([rows, dims, starts, steps, threads].map(|number| number.to_string()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut go = peer.stdin.take().ok_or("no pipe to NumPy")?;
    let mut answers = BufReader::new(peer.stdout.take().ok_or("no pipe from NumPy")?).lines();

    let mut turns = Vec::new();
    for _ in 0..=TURNS {
        writeln!(go)?;
        let theirs: f64 =
            answers.next().ok_or("NumPy did not answer; use benches/run")??.parse()?;
        std::thread::sleep(REST);
        let began = Instant::now();
        (0..steps).try_for_each(|_| ours.step())?;
        turns.push((began.elapsed().as_secs_f64() / steps as f64, theirs));
    }
    drop(go);
    peer.wait()?;
    Ok(turns.split_off(1)) // the first warms both up
}
