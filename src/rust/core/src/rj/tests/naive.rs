//! The likelihood as the paper writes it: a rate matrix for each profile, its exponential by a
//! series, and pruning in logarithms. It shares no code with the kernels.

use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, Gamma};

use crate::rj::alignment::Alignment;
use crate::rj::model::{Model, Name, Pair, PairModel, Parameters, SiteModel};
use crate::tree::Tree;

pub struct Process {
    q: DMatrix<f64>,
    pub root: DVector<f64>,
    rates: Vec<f64>,
}

fn exponential(q: &DMatrix<f64>) -> DMatrix<f64> {
    let mut term = DMatrix::identity(q.nrows(), q.nrows());
    let mut sum = term.clone();
    let halvings = (q.amax() * 8.0).max(1.0).log2().ceil();
    for k in 1..12 {
        term = term * q / (halvings.exp2() * f64::from(k));
        sum += &term;
    }
    (0..halvings as usize).fold(sum, |p, _| &p * &p)
}

fn gamma_rates(shape: f64) -> Vec<f64> {
    let [density, size_biased] = [shape, shape + 1.0].map(|a| Gamma::new(a, shape).unwrap());
    let quantile = |p| {
        let halve = |(low, high): (f64, f64), _| match (low + high) / 2.0 {
            middle if density.cdf(middle) < p => (middle, high),
            middle => (low, middle),
        };
        (0..80).fold((0.0, 100.0), halve).0
    };
    let [a, b, c] = [0.25, 0.5, 0.75].map(|p| size_biased.cdf(quantile(p)));
    vec![4.0 * a, 4.0 * (b - a), 4.0 * (c - b), 4.0 * (1.0 - c)]
}

fn differences(x: usize, y: usize) -> Vec<(usize, usize)> {
    [(x / 4, y / 4), (x % 4, y % 4)]
        .into_iter()
        .filter(|(a, b)| a != b)
        .collect()
}

impl Process {
    /// The stationary distribution is found by running the chain. `pace` is the expected number
    /// of substitutions in unit time; `None` leaves the rates as they are.
    fn new(
        n: usize,
        rate: impl Fn(usize, usize) -> f64,
        pace: Option<f64>,
        rates: Vec<f64>,
    ) -> Self {
        let mut q = DMatrix::from_fn(n, n, |x, y| if x == y { 0.0 } else { rate(x, y) });
        q.set_diagonal(&-q.column_sum());
        let mut root = exponential(&(&q * (1e6 / q.amax()))).row(0).transpose();
        root /= root.sum();
        let flow = |x: usize, y| root[x] * q[(x, y)] * differences(x, y).len() as f64;
        let flow = DMatrix::from_fn(n, n, flow).sum();
        q *= pace.map_or(1.0, |pace| pace / flow);
        Self { q, root, rates }
    }

    pub fn of_sites(model: Model, p: &Parameters) -> Self {
        Self::of_part(model, p, 0)
    }

    fn of_part(model: Model, p: &Parameters, part: usize) -> Self {
        let pace = Some(p.part_rate(part));
        if model.sites == SiteModel::JukesCantor {
            return Self::new(4, |_, _| 1.0, pace, vec![1.0]);
        }
        let order = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
        let rate = |x: usize, y: usize| {
            let slot = order.iter().position(|&pair| pair == (x.min(y), x.max(y)));
            p[Name::Rates.of(part)][slot.unwrap()] * p[Name::Freqs.of(part)][y]
        };
        Self::new(4, rate, pace, gamma_rates(p[Name::Shape.of(part)][0]))
    }

    pub fn of_pair(model: Model, p: &Parameters, pair: &Pair, scaled: bool) -> Self {
        let inside = |x: usize| pair.profile.0 >> x & 1 == 1;
        let coev = |x, y| match (differences(x, y).len(), inside(x), inside(y)) {
            (2, _, _) => 0.0,
            (_, false, false) => p[Name::Coev][0],
            (_, false, true) => p[Name::Coev][1],
            _ => p[Name::Coev][2],
        };
        let name = |x: usize| [x / 4, x % 4].map(|base| b"ACGU"[base]);
        let canonical = |x| matches!(&name(x), b"GC" | b"CG" | b"AU" | b"UA");
        let rna = |x, y| {
            let weight = match &name(y) {
                b"GC" | b"CG" => p[Name::Doublets][0] / 2.0,
                b"AU" | b"UA" => p[Name::Doublets][1] / 2.0,
                b"GU" | b"UG" => p[Name::Doublets][2] / 2.0,
                _ => p[Name::Doublets][3] / 10.0,
            };
            let changes = differences(x, y);
            let transitions = changes.iter().all(|(a, b)| a.abs_diff(*b) == 2);
            let both = p[Name::Double][0] * f64::from(canonical(x) && canonical(y));
            let bias = if transitions { p[Name::Kappa][0] } else { 1.0 };
            weight * bias * if changes.len() == 1 { 1.0 } else { both }
        };
        let rate = |x, y| {
            if model.pairs == PairModel::Rna {
                rna(x, y)
            } else {
                coev(x, y)
            }
        };
        let rates = if model.pair_gamma {
            gamma_rates(p[Name::PairShape][0])
        } else {
            vec![1.0]
        };
        Self::new(16, rate, scaled.then(|| p[Name::Nu][0]), rates)
    }

    /// The log-likelihood of each column, given whether a column's tip allows a state.
    pub fn prune(
        &self,
        tree: &Tree,
        n_columns: usize,
        allows: impl Fn(usize, usize, usize) -> bool,
    ) -> Vec<f64> {
        let n = self.root.len();
        let mut totals = vec![f64::NEG_INFINITY; n_columns];
        for rate in &self.rates {
            let start = |node| {
                let entry = |x, column| f64::from(!tree.is_tip(node) || allows(column, node, x));
                DMatrix::from_fn(n, n_columns, entry)
            };
            let mut partials: Vec<_> = (0..tree.n_nodes()).map(start).collect();
            let mut ln_scales = vec![-(self.rates.len() as f64).ln(); n_columns];
            for edge in tree.preorder().iter().rev().map(|&e| tree.edges()[e]) {
                let message =
                    exponential(&(&self.q * (rate * edge.length))) * &partials[edge.child];
                partials[edge.parent].component_mul_assign(&message);
                for (mut column, ln) in partials[edge.parent].column_iter_mut().zip(&mut ln_scales)
                {
                    *ln += column.sum().ln();
                    column /= column.sum();
                }
            }
            for (column, total) in totals.iter_mut().enumerate() {
                let ln =
                    ln_scales[column] + partials[tree.root()].column(column).dot(&self.root).ln();
                *total = ln.max(*total) + (-(ln - *total).abs()).exp().ln_1p();
            }
        }
        totals
    }

    pub fn sites(&self, tree: &Tree, alignment: &Alignment) -> Vec<f64> {
        self.prune(tree, alignment.n_sites(), |site, tip, x| {
            alignment.column(site)[tip] >> x & 1 == 1
        })
    }

    pub fn pair(&self, tree: &Tree, alignment: &Alignment, pair: &Pair) -> f64 {
        let [a, b] = pair.sites.map(|site| alignment.column(site));
        self.prune(tree, 1, |_, tip, x| {
            a[tip] >> (x / 4) & b[tip] >> (x % 4) & 1 == 1
        })[0]
    }
}

pub fn total(
    tree: &Tree,
    alignment: &Alignment,
    model: Model,
    p: &Parameters,
    pairs: &[Pair],
) -> f64 {
    let mut sites = vec![0.0; alignment.n_sites()];
    for (index, part) in alignment.parts().iter().enumerate() {
        let values = Process::of_part(model, p, index).sites(tree, alignment);
        for site in (0..sites.len()).filter(|&s| part.patterns.contains(&alignment.pattern_of(s))) {
            sites[site] = values[site];
        }
    }
    let gains = pairs.iter().map(|pair| {
        let together = Process::of_pair(model, p, pair, true).pair(tree, alignment, pair);
        together - sites[pair.sites[0]] - sites[pair.sites[1]]
    });
    gains.sum::<f64>() + sites.iter().sum::<f64>()
}
