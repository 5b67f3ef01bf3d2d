//! The model written out naively from the paper, sharing no code with the kernels: a dense Q, a
//! positive series for exp(Qt), recursive pruning, and complex steps for derivatives.

use coevrs_core::ccm::likelihood::Setting;
use coevrs_core::ccm::model::Root;
use coevrs_core::ccm::profile::Profile;
use coevrs_core::ccm::traversal::Traversal;
use coevrs_core::simd::Width;
use coevrs_core::tree::Tree;
use nalgebra::{Complex, ComplexField, DMatrix, DVector};

type C = Complex<f64>;

pub struct Case {
    pub tree: Tree,
    /// The states of each gene at the tips, and then at the root.
    pub genes: Vec<Vec<Option<bool>>>,
    pub root: Root,
}

impl Case {
    pub fn setting(&self, width: Width) -> Setting {
        Setting::new(&self.tree, self.root, width)
    }

    pub fn profiles(&self) -> Vec<Profile> {
        let n = self.tree.n_tips();
        let profile = |gene: &Vec<_>| Profile::new(gene[..n].iter().copied(), gene[n]);
        self.genes.iter().map(profile).collect()
    }

    /// `theta` with its rates per unit of the traversal.
    pub fn in_units(&self, theta: &[f64]) -> Vec<f64> {
        let shift = Traversal::new(&self.tree).unit.ln();
        let mut theta = theta.to_vec();
        theta[..self.genes.len()]
            .iter_mut()
            .for_each(|rate| *rate += shift);
        theta
    }

    /// The log-likelihood, and its derivative along `direction`.
    pub fn evaluate(&self, theta: &[f64], direction: &[f64]) -> (f64, f64) {
        const STEP: f64 = 1e-40;
        let theta: Vec<C> = (theta.iter().zip(direction))
            .map(|(&x, dx)| C::new(x, STEP * dx))
            .collect();
        let (q, pi) = generator(self.genes.len(), &theta);
        let prior = match self.root {
            Root::Flat => self.allowed(self.tree.n_tips()),
            Root::Stationary => pi,
        };
        let value = ComplexField::ln(prior.dot(&self.below(self.tree.root(), &q)) / prior.sum());
        (value.re, value.im / STEP)
    }

    fn allowed(&self, slot: usize) -> DVector<C> {
        DVector::from_fn(1 << self.genes.len(), |s, _| {
            let fits = |(i, gene): (usize, &Vec<Option<bool>>)| gene[slot] != Some(s >> i & 1 == 0);
            C::from(f64::from(u8::from(self.genes.iter().enumerate().all(fits))))
        })
    }

    fn below(&self, node: usize, q: &DMatrix<C>) -> DVector<C> {
        if self.tree.is_tip(node) {
            return self.allowed(node);
        }
        let messages = self.tree.edges_below(node).iter().map(|&e| {
            let edge = self.tree.edges()[e];
            propagate(q, edge.length, self.below(edge.child, q))
        });
        messages.reduce(|a, b| a.component_mul(&b)).unwrap()
    }
}

fn generator(n: usize, theta: &[C]) -> (DMatrix<C>, DVector<C>) {
    let mut b = DMatrix::from_diagonal(&DVector::from_column_slice(&theta[n..2 * n]));
    let mut interactions = theta[2 * n..].iter();
    for h in 0..n {
        for i in 0..h {
            b[(i, h)] = *interactions.next().unwrap();
            b[(h, i)] = b[(i, h)];
        }
    }
    let mut q = DMatrix::<C>::zeros(1 << n, 1 << n);
    for s in 0..1 << n {
        let sign = |i: usize| if s >> i & 1 == 1 { 1.0 } else { -1.0 };
        for i in 0..n {
            let others: C = (0..n)
                .filter(|&h| h != i)
                .map(|h| b[(i, h)] * sign(h))
                .sum();
            let rate = ComplexField::exp(theta[i] - (b[(i, i)] + others) * sign(i));
            q[(s, s ^ (1 << i))] = rate;
            q[(s, s)] -= rate;
        }
    }
    // Detailed balance, from the state without its highest gene.
    let mut pi = DVector::from_element(1 << n, C::from(1.0));
    for s in 1..1usize << n {
        let from = s ^ (1 << s.ilog2());
        pi[s] = pi[from] * q[(from, s)] / q[(s, from)];
    }
    (q, pi)
}

/// exp(Qt) v, in stretches short enough for 60 terms, until it no longer changes.
fn propagate(q: &DMatrix<C>, t: f64, mut v: DVector<C>) -> DVector<C> {
    let mu = q
        .diagonal()
        .iter()
        .fold(0.0, |most, d| f64::max(most, -d.re));
    let shifted = q + DMatrix::identity(q.nrows(), q.nrows()) * C::from(mu);
    let entries: Vec<(usize, usize, C)> = (0..q.nrows())
        .flat_map(|i| (0..q.nrows()).map(move |j| (i, j)))
        .filter(|&at| shifted[at] != C::from(0.0))
        .map(|(i, j)| (i, j, shifted[(i, j)]))
        .collect();
    let stretches = (mu * t / 10.0).ceil();
    let h = t / stretches;
    for _ in 0..stretches as usize {
        let mut term = &v * C::from((-mu * h).exp());
        v = term.clone();
        for k in 1..60 {
            let mut next = DVector::zeros(v.len());
            for &(i, j, entry) in &entries {
                next[i] += entry * term[j] * (h / f64::from(k));
            }
            term = next;
            v += &term;
        }
        if v.iter().all(|x| (x.re / v[0].re - 1.0).abs() < 1e-14) {
            break;
        }
    }
    v
}
