//! `pursuit` with one more index, at full speed:
//!
//! ```sh
//! cargo run --release --example own_index -- --method relu2 --set ascent.phi=shifted
//! ```

pub struct Shifted;

impl pursuit::Index for Shifted {
    fn name(&self) -> &str {
        "shifted"
    }

    fn value(&self, y: f32) -> f32 {
        (y - 1.0).max(0.0).powi(2)
    }

    fn slope(&self, y: f32) -> f32 {
        2.0 * (y - 1.0).max(0.0)
    }
}

fn main() -> Result<std::process::ExitCode, pursuit::Error> {
    pursuit::register_index(Shifted)?;
    Ok(pursuit::main(std::env::args_os()))
}
