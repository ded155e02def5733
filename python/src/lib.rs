//! The native part of the Python package. `python/pursuit` makes of it what users call, and
//! `_native.pyi` there has its types.

mod results;
mod table;
mod waiting;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use pursuit::internals;
use pyo3::prelude::*;

use results::{Analysis, Report};
use table::Rows;
use waiting::{raised, wait_for};

#[pyclass(module = "pursuit._native")]
struct Preset(pursuit::Preset);

#[pymethods]
impl Preset {
    #[new]
    fn new(name: Option<&str>) -> PyResult<Self> {
        let preset = name.map(pursuit::Preset::open).transpose().map_err(raised)?;
        Ok(Self(preset.unwrap_or_default()))
    }

    fn set_text(&mut self, key: &str, text: &str) -> PyResult<()> {
        self.0.set(key, text).map_err(raised)
    }

    fn set_json(&mut self, key: &str, json: &str) -> PyResult<()> {
        internals::set_json(&mut self.0, key, json).map_err(raised)
    }

    fn matrix_key(&self) -> String {
        internals::matrix_key(&self.0)
    }

    fn check_folder(&self, folder: PathBuf, file: Option<PathBuf>) -> PyResult<()> {
        internals::check_folder(&folder, file.as_deref(), &self.0).map_err(raised)
    }
}

#[pyfunction]
fn analyse(
    table: &Bound<'_, PyAny>,
    preset: &Preset,
    threads: Option<i64>,
    progress: &Bound<'_, PyAny>,
) -> PyResult<Analysis> {
    let Rows { input, fault } = Rows::of(table)?;
    let preset = preset.0.clone();
    let search = move |control: &_| pursuit::analyse(input, &preset, control);
    let analysis = wait_for(search, threads, progress, &fault)?;
    Ok(Analysis { analysis: analysis.into(), threads, fault })
}

/// Runs the `pursuit` command, and returns its exit status.
#[pyfunction(name = "main")]
fn command(python: Python<'_>, args: Vec<OsString>) -> u8 {
    let status = python.detach(|| pursuit::main(args));
    (0..=u8::MAX).find(|&code| ExitCode::from(code) == status).unwrap_or(1)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // The library makes an error of every panic. The hook is this module's alone, since each
    // extension has its own copy of Rust's standard library.
    std::panic::set_hook(Box::new(|_| {}));
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Preset>()?;
    module.add_class::<Report>()?;
    module.add_class::<Analysis>()?;
    module.add_function(wrap_pyfunction!(analyse, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)
}
