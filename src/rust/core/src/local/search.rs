//! What a search is given, and the permutation test (section 4.3.1 of the paper).

use ndarray::{Array2, ArrayView2};
use rand::{Rng, RngCore};
use rayon::prelude::*;

use super::evidence::excess_over_simulated;
use super::table::{Table, MISSING};
use super::{auto, inherited, paper, Layout, Measure, Module};
use crate::error::Result;
use crate::rng::stream;
use crate::run::Run;

/// Simulated copies of inherited labels: as many as fit in so many labels, within these limits.
const SIMULATED_LABELS: usize = 50_000_000;
const COPIES: (usize, usize) = (2, 10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Auto,
    Grower,
    Splitter,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub measure: Measure,
    pub method: Method,
    /// Per unit for a distance, a tail probability for a correlation, and otherwise a share of
    /// the units. Grower and Splitter need one.
    pub threshold: Option<f64>,
    /// The states or directions to look for; `[0]` for the other measures.
    pub variants: Vec<f64>,
    pub min_genes: usize,
    pub min_units: usize,
    pub min_score: f64,
    pub own_rates: bool,
}

pub struct Problem<'a> {
    pub labels: ArrayView2<'a, f64>,
    /// Copies of `labels` under the null, where the labels came from a model that can draw them.
    pub simulated: Vec<ArrayView2<'a, f64>>,
    pub layout: &'a Layout,
    pub settings: &'a Settings,
    pub seed: u64,
}

/// A problem, and the labels that its modules have not yet explained.
#[derive(Clone, Copy)]
pub(super) struct Context<'a, 'p> {
    pub problem: &'a Problem<'p>,
    pub table: &'a Table,
    pub layout: &'a Layout,
    pub settings: &'a Settings,
}

impl<'a, 'p> Context<'a, 'p> {
    pub fn new(problem: &'a Problem<'p>, table: &'a Table) -> Self {
        let (layout, settings) = (problem.layout, problem.settings);
        Self {
            problem,
            table,
            layout,
            settings,
        }
    }

    pub fn labels_of(&self, gene: usize, units: &[usize]) -> Vec<f64> {
        units
            .iter()
            .map(|&unit| self.table.labels[[unit, gene]])
            .collect()
    }

    pub fn is_large_enough(&self, module: &Module) -> bool {
        module.genes.len() >= self.settings.min_genes
            && module.units.len() >= self.settings.min_units
    }

    /// The evidence that real genes match more often than the simulated ones; ∞ without any.
    /// A simulated gene lacks the labels that its real gene lacks.
    pub fn against_simulated(
        &self,
        units: &[usize],
        mut matches: impl FnMut(&[f64]) -> bool,
    ) -> f64 {
        let copies = &self.problem.simulated;
        if copies.is_empty() {
            return f64::INFINITY;
        }
        let mut labels = vec![0.0; units.len()];
        let mut count = |source: ArrayView2<f64>| {
            let is_match = |&gene: &usize| {
                for (label, &unit) in labels.iter_mut().zip(units) {
                    let missing = self.table.rows[unit].codes[gene] == MISSING;
                    *label = if missing {
                        f64::NAN
                    } else {
                        source[[unit, gene]]
                    };
                }
                matches(&labels)
            };
            (0..self.table.n_genes()).filter(is_match).count()
        };
        let simulated = copies.iter().map(|copy| count(copy.view())).sum();
        excess_over_simulated(count(self.table.labels.view()), simulated, copies.len())
    }
}

/// Calls `solve` on `problem`, with simulated genes added where its own null would not do.
fn with_null<T>(problem: &Problem, run: &Run, solve: impl Fn(&Problem) -> Result<T>) -> Result<T> {
    let (labels, layout, settings) = (problem.labels, problem.layout, problem.settings);
    let is_needed = settings.own_rates
        && problem.simulated.is_empty()
        && matches!(settings.measure, Measure::Correlation | Measure::Trend)
        && inherited::are_inherited(labels, layout);
    if !is_needed {
        return solve(problem);
    }
    let n_copies = (SIMULATED_LABELS / labels.len()).clamp(COPIES.0, COPIES.1);
    let copies: Vec<Array2<f64>> = (0..n_copies as u64)
        .into_par_iter()
        .map(|copy| {
            let rng = &mut stream(problem.seed.rotate_left(32), copy);
            run.check()
                .map(|()| inherited::simulate(labels, layout, rng))
        })
        .collect::<Result<_>>()?;
    solve(&Problem {
        labels: labels.view(),
        simulated: copies.iter().map(|copy| copy.view()).collect(),
        layout,
        settings,
        seed: problem.seed,
    })
}

/// The modules that score at least `min_score`, best first.
pub fn search(problem: &Problem, run: &Run) -> Result<Vec<Module>> {
    with_null(problem, run, |problem| modules(problem, run))
}

fn modules(problem: &Problem, run: &Run) -> Result<Vec<Module>> {
    let table = Table::new(problem, run)?;
    match problem.settings.method {
        Method::Auto => auto::search(problem, table, false, run),
        _ => paper::search(Context::new(problem, &table), run),
    }
}

/// The best score in each of the permuted data sets `indices`; -∞ where there is no module.
///
/// With simulated copies, a permutation swaps each gene with one of its copies.
pub fn permuted_scores(problem: &Problem, indices: &[u64], run: &Run) -> Result<Vec<f64>> {
    with_null(problem, run, |problem| best_scores(problem, indices, run))
}

fn best_scores(problem: &Problem, indices: &[u64], run: &Run) -> Result<Vec<f64>> {
    let table = Table::new(problem, run)?;
    let best_score = |&index: &u64| {
        let rng = &mut stream(!problem.seed, index);
        let seed = rng.next_u64();
        let mut copies: Vec<Array2<f64>> = problem.simulated.iter().map(|c| c.to_owned()).collect();
        let labels = if copies.is_empty() {
            table.all_permuted(!seed)
        } else {
            let mut labels = problem.labels.to_owned();
            for (gene, mut column) in labels.columns_mut().into_iter().enumerate() {
                let chosen = rng.gen_range(0..copies.len());
                let copy = copies[chosen].column_mut(gene);
                column
                    .iter_mut()
                    .zip(copy)
                    .for_each(|(a, b)| std::mem::swap(a, b));
            }
            labels
        };
        let permuted = Problem {
            labels: labels.view(),
            simulated: copies.iter().map(|copy| copy.view()).collect(),
            layout: problem.layout,
            settings: problem.settings,
            seed,
        };
        let found = match problem.settings.method {
            Method::Auto => auto::search(&permuted, Table::new(&permuted, run)?, true, run)?,
            _ => modules(&permuted, run)?,
        };
        Ok(found.first().map_or(f64::NEG_INFINITY, |best| best.score))
    };
    // One data set per thread at a time bounds the memory.
    let mut scores = Vec::new();
    for batch in indices.chunks(rayon::current_num_threads()) {
        scores.extend(
            batch
                .par_iter()
                .map(best_score)
                .collect::<Result<Vec<f64>>>()?,
        );
    }
    Ok(scores)
}
