//! The tour: a sample of the rows, seen on a plane that turns from one finding to the next.

mod picture;
mod plane;
mod stop;

pub use picture::{Picture, Tour};
pub use stop::TourStop;
