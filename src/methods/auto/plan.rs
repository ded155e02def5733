//! What `auto` tries, and in what order. It follows from the shape of the rows and `auto.effort`.

use super::hunt::{Aim, BALANCED, Budget, RARE, SPARSE, STRIDE};

#[derive(Clone, Copy)]
pub struct Task {
    pub rank: usize,
    pub work: Work,
}

#[derive(Clone, Copy)]
pub enum Work {
    /// The principal components, the axes that remote rows share, and the smoothest ones.
    Axes,
    /// The directions that a handful of far rows make, taken from all rows.
    FarRows,
    Hunt(Aim, Budget),
    /// A long hunt at the full rank. It is skipped once the table has shown plenty of structure.
    LongHunt(Aim, Budget),
}

impl Task {
    pub fn name(self) -> &'static str {
        match self.work {
            Work::Axes => "axes",
            Work::FarRows => "far rows",
            Work::Hunt(aim, _) | Work::LongHunt(aim, _) => aim.name,
        }
    }

    pub fn phase(self) -> usize {
        match self.work {
            Work::Axes | Work::FarRows => 1,
            Work::Hunt(..) => 2,
            Work::LongHunt(..) => 3,
        }
    }

    /// At most.
    pub fn steps(self) -> usize {
        match self.work {
            Work::Axes | Work::FarRows => 1,
            Work::Hunt(_, budget) | Work::LongHunt(_, budget) => {
                budget.large_steps.div_ceil(STRIDE)
            }
        }
    }
}

/// 2, 4, 8 and so on, and the full rank. A group among the leading components is found, and
/// proved, on far fewer rows at a low rank; a group elsewhere needs the full one.
pub fn ladder(rank: usize) -> Vec<usize> {
    (1..=7).map(|power| 1 << power).filter(|rung| 3 * rung <= 2 * rank).chain([rank]).collect()
}

/// For a sample of `len` rows with `rank` components.
pub fn tasks(len: usize, rank: usize, effort: f64) -> Vec<Task> {
    /// The multiplications that the long hunts have shares of, at an effort of 1.
    const LONG: f64 = 8e10;
    let scaled = |count: f64| (count * effort.sqrt()).ceil() as usize;
    let mut tasks = vec![Task { rank, work: Work::Axes }, Task { rank, work: Work::FarRows }];
    for rank in ladder(rank) {
        let hunt =
            |aim, starts| Work::Hunt(aim, Budget { starts: scaled(starts), large_steps: STRIDE });
        let works = [hunt(RARE, 75.0), hunt(BALANCED, 27.0), hunt(SPARSE, 11.0)];
        tasks.extend(works.map(|work| Task { rank, work }));
    }
    // The fewer the rows, the longer a start must wander, and the less a step costs.
    for (aim, starts, share) in
        [(RARE, 379.0f64, 0.8), (SPARSE, 379.0, 1.35), (BALANCED, 91.0, 0.2)]
    {
        let starts = starts.min(4.0 * rank as f64);
        let steps = (share * LONG / (2.0 * (len * rank) as f64 * starts))
            .clamp(30.0, 400.0)
            .min(2.0 * rank as f64);
        let budget = Budget { starts: scaled(starts), large_steps: scaled(steps) };
        tasks.extend((rank > 8).then_some(Task { rank, work: Work::LongHunt(aim, budget) }));
    }
    tasks
}
