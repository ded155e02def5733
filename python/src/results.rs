//! A search's report and rows, for `_result.py`.

use std::path::PathBuf;
use std::sync::Arc;

use pursuit::{Control, Error, Warning, internals};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};

use crate::table::Rows;
use crate::waiting::{Fault, raised, wait_for};

/// The cluster of a row that was left out.
const NO_CLUSTER: i64 = -1;

/// Each warning's code and message.
type Warnings = Vec<(String, String)>;
/// The fields of [`internals::TreeView`].
type Tree = (usize, String, String, Vec<(String, usize, Option<String>)>);
/// The fields of [`pursuit::Explanation`].
type Explanation = (String, String, Vec<String>, Option<String>);

fn pairs(warnings: &[Warning]) -> Warnings {
    warnings.iter().map(|own| (own.code.clone(), own.message.clone())).collect()
}

#[pyclass(frozen, module = "pursuit._native")]
pub struct Report(Arc<pursuit::Report>);

#[pymethods]
impl Report {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        Ok(Self(pursuit::Report::from_json(json).map_err(raised)?.into()))
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn warnings(&self) -> Warnings {
        pairs(&self.0.warnings)
    }

    fn matrix_key(&self) -> PyResult<String> {
        Ok(internals::matrix_key(&internals::reading_preset(&self.0).map_err(raised)?))
    }

    fn summary(&self, title: &str) -> PyResult<String> {
        internals::summary(&self.0, title).map_err(raised)
    }

    fn score_names(&self) -> PyResult<Vec<String>> {
        internals::score_names(&self.0).map_err(raised)
    }

    fn explanations(&self) -> PyResult<Vec<Explanation>> {
        let explanations = self.0.explanations().map_err(raised)?.into_iter();
        Ok(explanations.map(|own| (own.name, own.text, own.columns, own.rule)).collect())
    }

    fn tree(&self) -> PyResult<Option<Tree>> {
        let tree = internals::tree(&self.0).map_err(raised)?;
        Ok(tree.map(|own| (own.method, own.stem, own.drawing, own.nodes)))
    }

    fn score<'py>(
        &self,
        table: &Bound<'py, PyAny>,
        threads: Option<i64>,
        progress: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let Rows { input, fault } = Rows::of(table)?;
        let report = Arc::clone(&self.0);
        let scores =
            wait_for(move |control| report.score(input, control), threads, progress, &fault)?;
        as_dict(scores, progress.py())
    }
}

#[pyclass(frozen, module = "pursuit._native")]
pub struct Analysis {
    pub analysis: Arc<pursuit::Analysis>,
    pub threads: Option<i64>,
    /// Saving, and scoring a table that was too large to hold, read the table again.
    pub fault: Fault,
}

impl Analysis {
    fn wait_for<T: Send + 'static>(
        &self,
        progress: &Bound<'_, PyAny>,
        work: impl FnOnce(&pursuit::Analysis, &Control) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let analysis = Arc::clone(&self.analysis);
        wait_for(move |control| work(&analysis, control), self.threads, progress, &self.fault)
    }
}

#[pymethods]
impl Analysis {
    fn report(&self) -> Report {
        Report(self.analysis.report().clone().into())
    }

    fn summary(&self, progress: &Bound<'_, PyAny>) -> PyResult<String> {
        self.wait_for(progress, pursuit::Analysis::summary)
    }

    fn html(&self, progress: &Bound<'_, PyAny>) -> PyResult<String> {
        self.wait_for(progress, pursuit::Analysis::html)
    }

    fn scores<'py>(&self, progress: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        as_dict(self.wait_for(progress, pursuit::Analysis::scores)?, progress.py())
    }

    fn save(&self, folder: PathBuf, progress: &Bound<'_, PyAny>) -> PyResult<Warnings> {
        Ok(pairs(&self.wait_for(progress, |analysis, control| analysis.save(folder, control))?))
    }
}

/// The `_Scores` of `_native.pyi`. Each list of values is bytes, which NumPy takes without a copy.
fn as_dict(scores: pursuit::Scores, python: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let floats = |values: Vec<f64>| bytes_of(values, f64::to_ne_bytes, python);
    let findings = scores.findings.into_iter().map(|own| {
        Ok((own.name, floats(own.scores)?, bytes_of(own.members, |own| [own.into()], python)?))
    });
    let label = |label: Option<u32>| label.map_or(NO_CLUSTER, i64::from).to_ne_bytes();
    let clusters =
        scores.clusters.into_iter().map(|own| Ok((own.name, bytes_of(own.labels, label, python)?)));
    let suspects = scores.suspects.map(|all| {
        Vec::from_iter(
            all.into_iter().map(|own| (own.row, own.score, own.column, own.value, own.expected)),
        )
    });

    let dict = PyDict::new(python);
    dict.set_item("rows", scores.rows)?;
    dict.set_item("findings", findings.collect::<PyResult<Vec<_>>>()?)?;
    dict.set_item("clusters", clusters.collect::<PyResult<Vec<_>>>()?)?;
    dict.set_item("outlier_scores", scores.outlier_scores.map(floats).transpose()?)?;
    dict.set_item("suspects", suspects)?;
    dict.set_item("warnings", pairs(&scores.warnings))?;
    Ok(dict)
}

fn bytes_of<T, const SIZE: usize>(
    values: Vec<T>,
    encode: impl Fn(T) -> [u8; SIZE],
    python: Python<'_>,
) -> PyResult<Bound<'_, PyByteArray>> {
    PyByteArray::new_with(python, SIZE * values.len(), |bytes| {
        for (slot, value) in bytes.as_chunks_mut().0.iter_mut().zip(values) {
            *slot = encode(value);
        }
        Ok(())
    })
}
