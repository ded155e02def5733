//! What an FCS file says about the instrument that recorded it.

/// Parts of the names that mass cytometers give as `$CYT`, in lower case.
const MASS_CYTOMETERS: [&str; 5] = ["cytof", "helios", "dvssciences", "fluidigm", "biotools"];

#[derive(Clone)]
pub struct Cytometer {
    /// The make and model. It may be empty.
    pub model: String,
    /// One for each of the sheet's first columns. Any further columns are no channels.
    pub detectors: Vec<Detector>,
}

#[derive(Clone)]
pub struct Detector {
    /// Such as `FITC-A`. The column is named by its marker instead, if it has one.
    pub name: String,
    /// The largest value that it can record, in the units of the column.
    pub top_of_scale: Option<f64>,
}

impl Cytometer {
    /// Whether it counts metal ions, and does not measure light.
    pub fn is_mass(&self) -> bool {
        let model = self.model.to_lowercase();
        let isotopes = self.detectors.iter().filter(|own| is_isotope(&own.name)).count();
        MASS_CYTOMETERS.iter().any(|name| model.contains(name))
            || 2 * isotopes > self.detectors.len()
    }
}

/// Mass cytometers name a detector by its isotope, as in `Nd142Di` or `(Nd142)Dd`.
fn is_isotope(detector: &str) -> bool {
    let isotope = detector.strip_suffix("Di").or_else(|| detector.strip_suffix("Dd"));
    isotope.is_some_and(|own| own.trim_end_matches(')').ends_with(|c: char| c.is_ascii_digit()))
}
