//! Times one `relu2` step beside NumPy's and the machine's peak. Run it as `benches/run step`.
//!
//! The two sides take turns, so that a busy machine slows both alike.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use pursuit::Preset;
use pursuit::faer::linalg::matmul::matmul;
use pursuit::faer::{Accum, Mat, Par};
use pursuit::internals::Stepper;

/// Rows, columns, starts, and steps in a turn.
const SHAPES: [[usize; 4]; 4] =
    [[2400, 300, 400, 20], [60_000, 50, 500, 4], [60_000, 784, 500, 1], [1_000_000, 32, 128, 2]];
const TURNS: usize = 11;
/// OpenBLAS's threads spin for a while after a product.
const REST: Duration = Duration::from_millis(200);

/// Seconds for a step, and the GFLOPS of a large square product.
struct Turn {
    ours: f64,
    on_one_thread: f64,
    theirs: f64,
    /// The higher of OpenBLAS's and faer's.
    peak: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let threads = std::thread::available_parallelism()?.get();
    println!("{threads} threads; medians of {TURNS} turns, with quartiles\n");
    println!(
        "| Rows × columns × starts | Step | NumPy / ours | Peak GFLOPS | Share of it | One thread / all |"
    );
    println!("{}|", "| --- ".repeat(6));
    for shape @ [rows, dims, starts, _] in SHAPES {
        let (turns, work) = (compare(shape, threads)?, 4e-9 * (rows * dims * starts) as f64);
        let quartiles = |of: &dyn Fn(&Turn) -> f64| {
            let mut values: Vec<f64> = turns.iter().map(of).collect();
            values.sort_by(f64::total_cmp);
            [1, 2, 3].map(|quarter| values[quarter * TURNS / 4])
        };
        let spread = |of: &dyn Fn(&Turn) -> f64| {
            let [low, median, high] = quartiles(of);
            format!("{median:.2} ({low:.2} to {high:.2})")
        };
        println!(
            "| {rows} × {dims} × {starts} | {:.1} ms | {} | {:.0} | {} | {} |",
            quartiles(&|turn| 1e3 * turn.ours)[1],
            spread(&|turn| turn.theirs / turn.ours),
            quartiles(&|turn| turn.peak)[1],
            spread(&|turn| work / turn.ours / turn.peak),
            spread(&|turn| turn.on_one_thread / turn.ours),
        );
    }
    Ok(())
}

/// With a product of its own on each thread.
fn peak_of_faer(threads: usize) -> f64 {
    const SIZE: usize = 1536;
    let square = Mat::<f32>::ones(SIZE, SIZE);
    let mut products = vec![square.clone(); threads];
    let began = Instant::now();
    std::thread::scope(|scope| {
        for product in &mut products {
            scope.spawn(|| matmul(product, Accum::Replace, &square, &square, 1.0, Par::Seq));
        }
    });
    2e-9 * (threads * SIZE.pow(3)) as f64 / began.elapsed().as_secs_f64()
}

fn compare(
    [rows, dims, starts, steps]: [usize; 4],
    threads: usize,
) -> Result<Vec<Turn>, Box<dyn Error>> {
    let preset = Preset::from_toml(&format!(
        "methods = ['relu2']
         data = {{ model = 'gaussian', rows = {rows}, dims = {dims} }}
         prepare = {{ whiten = false }}
         ascent = {{ starts = {starts}, steps = 10000, shortcuts = false }}"
    ))?;
    let (mut ours, mut alone) = (Stepper::new(preset.clone(), threads)?, Stepper::new(preset, 1)?);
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
        let answer = answers.next().ok_or("NumPy did not answer; use benches/run")??;
        let (theirs, their_peak) = answer.split_once(' ').ok_or("NumPy gave no peak")?;
        std::thread::sleep(REST);
        let timed = |stepper: &mut Stepper| {
            let began = Instant::now();
            let stepped = (0..steps).try_for_each(|_| stepper.step());
            stepped.map(|()| began.elapsed().as_secs_f64() / steps as f64)
        };
        turns.push(Turn {
            ours: timed(&mut ours)?,
            peak: peak_of_faer(threads).max(their_peak.parse()?),
            on_one_thread: timed(&mut alone)?,
            theirs: theirs.parse()?,
        });
    }
    drop(go);
    peer.wait()?;
    Ok(turns.split_off(1)) // the first warms both up
}
