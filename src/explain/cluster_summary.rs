//! What each cluster of a clustering is like: its size, its labels and its mean.

use super::image::{Image, mean_images};
use crate::data::Dataset;
use crate::text::{printable, thousands, to_precision};

#[derive(Debug)]
pub struct ClusterSummary {
    /// By their commonest label, which brings the confusion table's largest counts to its diagonal.
    pub clusters: Vec<Cluster>,
    /// Empty without labels.
    pub labels: Vec<String>,
    /// Those in which the clusters differ most, first. Images have none.
    telling: Vec<Column>,
}

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub number: usize,
    pub size: usize,
    /// In the file's units.
    pub mean: Vec<f64>,
    /// How many of its rows have each label.
    pub of_label: Vec<usize>,
}

#[derive(Debug)]
struct Column {
    place: usize,
    name: String,
    sd: f64,
}

impl ClusterSummary {
    /// `label_of` gives a row's place in `labels`.
    pub fn new(
        of_row: &[u32],
        labels: &[String],
        label_of: impl Fn(usize) -> usize,
        data: &Dataset,
    ) -> Self {
        const TELLING: usize = 40;
        let (table, len) = (data.in_file_units(), of_row.len() as f64);
        let (mean, of_label) = (vec![0.0; table.dims()], vec![0; labels.len()]);
        let blank = Cluster { mean, of_label, ..Cluster::default() };
        let mut clusters = vec![blank; of_row.iter().max().map_or(0, |&last| last as usize + 1)];
        let mut squares = vec![0.0; table.dims()];
        // Until the end, `mean` holds the sums of the stored values.
        table.store.for_each_row(0..of_row.len(), |row, values| {
            let cluster = &mut clusters[of_row[row] as usize];
            cluster.size += 1;
            cluster.of_label.get_mut(label_of(row)).into_iter().for_each(|count| *count += 1);
            for ((sum, square), &x) in cluster.mean.iter_mut().zip(&mut squares).zip(values) {
                *sum += f64::from(x);
                *square += f64::from(x).powi(2);
            }
        });

        let share_between = |j: usize| {
            let of_all = clusters.iter().map(|own| own.mean[j]).sum::<f64>().powi(2) / len;
            let of_each: f64 =
                clusters.iter().map(|own| own.mean[j].powi(2) / own.size as f64).sum();
            let whole = squares[j] - of_all;
            let sd = (whole / len).sqrt() * table.frame.unit[j];
            let column = Column { place: j, name: printable(&data.columns()[j]), sd };
            (whole > 1e-9 * squares[j]).then_some(((of_each - of_all) / whole, column))
        };
        let named = if data.summary.image.is_some() { 0 } else { table.dims() };
        let mut telling: Vec<_> = (0..named).filter_map(share_between).collect();
        telling.sort_by(|a, b| b.0.total_cmp(&a.0));

        for (number, cluster) in clusters.iter_mut().enumerate() {
            cluster.number = number;
            for (j, mean) in cluster.mean.iter_mut().enumerate() {
                *mean = table.frame.shift[j] + table.frame.unit[j] * (*mean / cluster.size as f64);
            }
        }
        clusters.sort_by_key(Cluster::commonest);
        let telling = telling.into_iter().take(TELLING).map(|(_, column)| column).collect();
        Self { clusters, labels: labels.to_vec(), telling }
    }

    /// A column for each cluster. The lines are its number, its size, each label's count, and its
    /// mean in up to `means` columns.
    pub fn table(&self, means: usize) -> Vec<Vec<String>> {
        let line = |name: &str, cell: &dyn Fn(&Cluster) -> String| {
            [name.to_owned()].into_iter().chain(self.clusters.iter().map(cell)).collect()
        };
        let mut lines = vec![
            line("cluster", &|cluster| cluster.number.to_string()),
            line("rows", &|cluster| thousands(cluster.size)),
        ];
        for (place, label) in self.labels.iter().enumerate() {
            lines.push(line(&format!("  {label}"), &|cluster| thousands(cluster.of_label[place])));
        }
        for Column { place, name, sd } in self.telling.iter().take(means) {
            lines.push(line(&format!("mean {name}"), &|cluster| {
                to_precision(cluster.mean[*place], *sd)
            }));
        }
        lines
    }

    /// Each cluster's mean, drawn `size` high and wide.
    pub fn pictures(&self, shape: [usize; 2], size: [usize; 2]) -> Vec<Image> {
        let titled =
            |cluster: &Cluster| (format!("cluster {}", cluster.number), cluster.mean.clone());
        mean_images(self.clusters.iter().map(titled).collect(), shape, size)
    }
}

impl Cluster {
    /// Which label most of its rows have.
    pub fn commonest(&self) -> Option<usize> {
        (0..self.of_label.len()).max_by_key(|&label| self.of_label[label])
    }
}
