//! Puts dates in order, whichever of the usual ways they are written in.

/// The year, month, day, hour, minute and second, with 0 for those that are left out.
pub type Moment = [u32; 6];

/// The moment of each cell, if all are dates in one style. 03/04/2024 can be read in two ways, so
/// some cell must show which is meant.
pub fn moments(cells: &[&str]) -> Option<Vec<Moment>> {
    let written: Vec<Moment> = cells.iter().map(|cell| numbers_in(cell)).collect::<Option<_>>()?;
    let in_order = |[year, month, day]: [usize; 3]| -> Option<Vec<Moment>> {
        let reorder = |own: &Moment| [own[year], own[month], own[day], own[3], own[4], own[5]];
        let is_valid = |&[year, month, day, ..]: &Moment| {
            (1000..=9999).contains(&year) && (1..=12).contains(&month) && day <= 31
        };
        written.iter().map(|own| Some(reorder(own)).filter(is_valid)).collect()
    };
    if let Some(year_first) = in_order([0, 1, 2]) {
        return Some(year_first);
    }
    // Where points separate the parts, the day comes first.
    let has_points =
        cells.first()?.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.');
    match (in_order([2, 1, 0]), in_order([2, 0, 1])) {
        (Some(_), Some(_)) if !has_points => None,
        (day_first, month_first) => day_first.or(month_first),
    }
}

/// The numbers of a cell in the order written, if it has nothing else but a date's separators.
fn numbers_in(cell: &str) -> Option<Moment> {
    if !cell.bytes().all(|byte| byte.is_ascii_digit() || b"-/.: TQZ+".contains(&byte)) {
        return None;
    }
    let mut numbers = Moment::default();
    let parts = cell.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
    for (number, part) in numbers.iter_mut().zip(parts) {
        *number = part.parse().ok()?;
    }
    Some(numbers)
}
