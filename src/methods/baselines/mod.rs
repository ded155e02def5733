//! The standard methods that users would try first: PCA, ICS, FastICA and three kinds of k-means.

mod eigenvectors;
mod embedding;
mod fastica;
mod kmeans;
mod landmarks;
mod lloyd;
pub(super) mod settings;

pub use eigenvectors::Eigenvectors;
pub use fastica::FastIca;
pub use kmeans::KMeans;
