//! The formats that hold one large matrix, mostly of zeros, with names for its rows and columns.
//!
//! Each gives a `stored::StoredMatrix`, which reads any range of rows and never the whole.
//! `annotated` adds the names, and makes it a sheet. A matrix that is not stored row by row is
//! first sorted into rows, on disk, by `entries`.

mod annotated;
mod data_frame;
mod entries;
mod h5ad;
mod hdf5;
mod hdf5_file;
mod hdf5_matrix;
mod hdf5_text;
mod held_matrix;
mod mtx;
mod npz;
mod stored;
mod tenx;

pub use hdf5_file::open as open_hdf5;
pub use held_matrix::open as open_held;
pub use npz::{is_sparse_npz, open as open_npz};
pub use tenx::{TenxFiles, open_mtx};
