//! A module, and when two of them are the same (section 5.2.1 of the paper).

pub const SAME_JACCARD: f64 = 0.7;

#[derive(Debug, Clone, PartialEq)]
pub struct Module {
    /// Ascending.
    pub genes: Vec<usize>,
    /// Ascending.
    pub units: Vec<usize>,
    /// The state of a state module; +1 or -1 for a trend that rises or falls towards the tips.
    pub variant: f64,
    /// Which of two candidates is taken first. It is above 0 if the module holds promise.
    pub rank: f64,
    pub score: f64,
}

impl Module {
    pub fn new(mut genes: Vec<usize>, mut units: Vec<usize>, variant: f64) -> Self {
        genes.sort_unstable();
        units.sort_unstable();
        Self {
            genes,
            units,
            variant,
            rank: 0.0,
            score: 0.0,
        }
    }

    pub fn ranked(self, rank: f64) -> Self {
        Self { rank, ..self }
    }

    pub fn scored(self, score: f64) -> Self {
        Self { score, ..self }
    }

    pub fn same_as(&self, other: &Module) -> bool {
        let ranges_meet = |a: &[usize], b: &[usize]| a.first() <= b.last() && b.first() <= a.last();
        self.variant == other.variant
            && ranges_meet(&self.units, &other.units)
            && jaccard(&self.units, &other.units) >= SAME_JACCARD
            && jaccard(&self.genes, &other.genes) >= SAME_JACCARD
    }
}

/// The size of the intersection of two ascending lists.
pub fn shared(a: &[usize], b: &[usize]) -> usize {
    a.iter().filter(|x| b.binary_search(x).is_ok()).count()
}

pub fn jaccard(a: &[usize], b: &[usize]) -> f64 {
    let both = shared(a, b);
    both as f64 / (a.len() + b.len() - both) as f64
}

pub fn sort_best_first(modules: &mut [Module]) {
    modules.sort_by(|a, b| b.rank.total_cmp(&a.rank));
}

pub fn best_of(mut modules: Vec<Module>, count: usize) -> Vec<Module> {
    sort_best_first(&mut modules);
    modules.truncate(count);
    modules
}

/// The best of each group of near-duplicates, best first.
pub fn distinct(mut modules: Vec<Module>) -> Vec<Module> {
    sort_best_first(&mut modules);
    let mut kept: Vec<Module> = Vec::new();
    for module in modules {
        if !kept.iter().any(|better| better.same_as(&module)) {
            kept.push(module);
        }
    }
    kept
}
