//! All starts of an ascent, and which of them a step is spent on.

use faer::Mat;

use super::batches::Batch;
use super::climb::Climb;
use super::step_size::StepSize;
use crate::error::Result;
use crate::linalg::products::columns;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It has not begun.
    Waiting,
    Climbing,
    /// It has met this start, and goes where that goes.
    Follows(usize),
    /// It is on top of its hill.
    Resting,
    Dropped,
}

pub struct Field {
    /// A start that waits or was dropped has no best value.
    pub all: Climb,
    roles: Vec<Role>,
}

impl Field {
    /// Two starts have met if the cosine between their best iterates is above this.
    pub const MET: f32 = 0.99;

    /// With every start waiting.
    pub fn new(beginnings: Mat<f32>) -> Self {
        let roles = vec![Role::Waiting; beginnings.ncols()];
        Self { all: Climb::unmeasured(beginnings), roles }
    }

    fn those(&self, role: Role) -> Vec<usize> {
        (0..self.roles.len()).filter(|&j| self.roles[j] == role).collect()
    }

    pub fn waiting(&self) -> Vec<usize> {
        self.those(Role::Waiting)
    }

    /// How many have begun.
    pub fn launched(&self) -> usize {
        self.roles.iter().filter(|&&role| role != Role::Waiting).count()
    }

    pub fn is_at_rest(&self) -> bool {
        !self.roles.contains(&Role::Climbing)
    }

    /// The starts that have a hill of their own, best first.
    pub fn leaders(&self) -> Vec<usize> {
        let mut ranking = self.all.ranking();
        ranking.retain(|&j| matches!(self.roles[j], Role::Climbing | Role::Resting));
        ranking
    }

    /// In their own order.
    pub fn still_climbing(&self) -> Vec<usize> {
        let mut starts = self.leaders();
        starts.sort_unstable();
        starts
    }

    /// As many leaders as are cheap to finish on all rows, and at least one tile of the kernel.
    /// Large steps scatter one hill's starts widely, so each hill's best goes before any second.
    pub fn finalists(&self, batch: &Batch<'_>) -> Vec<usize> {
        let (leaders, rows) = (self.leaders(), &batch.context.prepared.rows);
        let meetings = self.all.meetings(&leaders, 0.7, batch.is_even());
        let mut starts: Vec<_> = leaders.into_iter().zip(meetings).collect();
        starts.sort_by_key(|(_, met)| met.is_some());
        let most = (100_000_000 / rows.as_slice().len()).max(96);
        starts.into_iter().take(most).map(|(j, _)| j).collect()
    }

    /// These starts begin, and take `missed` steps at once.
    pub fn launch(
        &mut self,
        starts: &[usize],
        (missed, eta): (usize, StepSize),
        batch: &Batch<'_>,
    ) -> Result<()> {
        let mut climb = Climb::begin(columns(self.all.u.as_ref(), starts), batch)?;
        (0..missed).try_for_each(|_| climb.step(eta, batch))?;
        self.all.put(starts, &climb);
        starts.iter().for_each(|&j| self.roles[j] = Role::Climbing);

        Ok(())
    }

    /// These starts begin again from their best iterates. The rest, unless they follow or wait, are dropped.
    pub fn relaunch(&mut self, starts: &[usize], batch: &Batch<'_>) -> Result<()> {
        let climb = Climb::begin(columns(self.all.best.as_ref(), starts), batch)?;
        self.all.put(starts, &climb);
        for (j, role) in self.roles.iter_mut().enumerate() {
            if !matches!(role, Role::Follows(_) | Role::Waiting) {
                (*role, self.all.best_values[j]) = (Role::Dropped, f64::NAN);
            }
        }
        for (&j, &value) in starts.iter().zip(&climb.best_values) {
            (self.roles[j], self.all.best_values[j]) = (Role::Climbing, value);
        }
        self.bring_followers();
        Ok(())
    }

    pub fn step(&mut self, eta: StepSize, batch: &Batch<'_>) -> Result<()> {
        let climbing = self.those(Role::Climbing);
        if climbing.len() == self.roles.len() {
            return self.all.step(eta, batch);
        }
        let mut climb = self.all.part(&climbing);
        climb.step(eta, batch)?;
        self.all.put(&climbing, &climb);
        self.bring_followers();
        Ok(())
    }

    /// After φ or ψ was changed, no hill's top is where it was.
    pub fn remeasure(&mut self, batch: &Batch<'_>) -> Result<()> {
        self.all.remeasure(batch)?;
        self.those(Role::Resting).into_iter().for_each(|j| self.roles[j] = Role::Climbing);
        Ok(())
    }

    /// A start whose best iterate is within this cosine of a better one's follows that from now on.
    pub fn merge(&mut self, cosine: f32, batch: &Batch<'_>) {
        let leaders = self.leaders();
        for (&j, met) in leaders.iter().zip(self.all.meetings(&leaders, cosine, batch.is_even())) {
            let Some(better) = met else { continue };
            let party = self.roles.iter_mut().filter(|role| **role == Role::Follows(j));
            party.for_each(|role| *role = Role::Follows(better));
            self.roles[j] = Role::Follows(better);
        }
        self.bring_followers();
    }

    pub fn rest_those_on_top(&mut self) {
        for j in self.those(Role::Climbing) {
            if self.all.paces[j].is_on_top(self.all.values[j]) {
                self.roles[j] = Role::Resting;
            }
        }
    }

    fn bring_followers(&mut self) {
        for (j, role) in self.roles.iter().enumerate() {
            if let &Role::Follows(leader) = role {
                self.all.copy(leader, j);
            }
        }
    }
}
