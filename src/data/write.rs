//! Writes a synthetic data set, and what was planted in it.

use std::io::{self, Write};

use npyz::WriterBuilder;

use super::dataset::Dataset;
use super::labels::Labels;
use crate::synthetic::PlantedModel;

pub fn csv(data: &Dataset, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", data.columns().join(","))?;
    for row in data.table.store.read(0..data.table.len()).chunks(data.table.dims()) {
        for (place, value) in row.iter().enumerate() {
            write!(out, "{value}{}", if place + 1 == row.len() { '\n' } else { ',' })?;
        }
    }
    Ok(())
}

pub fn npy(data: &Dataset, out: &mut dyn Write) -> io::Result<()> {
    let shape = [data.table.len() as u64, data.table.dims() as u64];
    let mut array =
        npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    array.extend(data.table.store.read(0..data.table.len()).iter().copied())?;
    array.finish()
}

pub fn truth(model: &PlantedModel, rows: usize, out: &mut dyn Write) -> io::Result<()> {
    let signals: Vec<f64> = (0..rows).map(|row| model.signal(row)).collect();
    writeln!(
        out,
        "{}",
        serde_json::json!({"format": 1, "direction": model.direction(), "nu": signals})
    )
}

pub fn labels(labels: &Labels, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "label")?;
    labels.of_row.iter().try_for_each(|&class| writeln!(out, "{}", labels.names[class as usize]))
}
