//! The birth–death process of gene copies, with equal rates λ, as in CAFE (Hahn et al. 2005).
//!
//! After time t, with α = λt / (1 + λt), one copy has left none with probability α, and n ≥ 1
//! with probability (1 - α)² αⁿ⁻¹. Copies are independent. A family that arose within the tree
//! also needs a way out of 0: it then gains its first copy at the rate `origin`.

use rand::Rng;

use crate::tree::Tree;

/// Probabilities below this become 0, which keeps products clear of slow subnormal numbers.
const NEGLIGIBLE: f64 = 1e-150;
/// No branch is shorter than this share of the mean, so that every table of counts is possible.
const SHORTEST: f64 = 1e-3;

/// The counts at the tips; `None` is unknown.
pub type Family = [Option<u16>];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Process {
    pub rate: f64,
    /// 0 for a family that was present at the root.
    pub origin: f64,
}

/// The number of counts, from 0, that a family's ancestors may have.
pub fn n_states(family: &Family) -> usize {
    let largest = usize::from(family.iter().flatten().copied().max().unwrap_or(0));
    largest + largest / 4 + 4
}

impl Process {
    /// α, and the chance that an absent family arises.
    fn on_edge(self, tree: &Tree, edge: usize, mean_length: f64) -> (f64, f64) {
        let time = tree.edges()[edge].length.max(SHORTEST * mean_length);
        (
            self.rate * time / (1.0 + self.rate * time),
            -(-self.origin * time).exp_m1(),
        )
    }

    /// P(child's count | parent's count), one row for each parent's count below `size`.
    fn transitions((alpha, arises): (f64, f64), size: usize, table: &mut Vec<f64>) {
        table.clear();
        table.resize(size * size, 0.0);
        table[0] = 1.0;
        for parent in 1..size {
            let (fewer, row) = table[(parent - 1) * size..].split_at_mut(size);
            let mut tail = 0.0;
            for (cell, &before) in row.iter_mut().zip(&*fewer) {
                *cell = flush(alpha * before + (1.0 - alpha).powi(2) * tail);
                tail = flush(alpha * tail + before);
            }
        }
        table[0] = 1.0 - arises;
        for count in 1..size {
            table[count] = arises * table[size + count] / (1.0 - alpha);
        }
    }

    /// The prior of the root's count: 0 for a family that arose later, else 1 / (n (n + 1)).
    fn root_prior(self, count: usize) -> f64 {
        match (self.origin > 0.0, count) {
            (true, 0) => 1.0,
            (true, _) | (false, 0) => 0.0,
            _ => 1.0 / (count * (count + 1)) as f64,
        }
    }

    /// Felsenstein's pass for several families at once, which share each edge's table. `combine`
    /// reduces a row of the table and a child's partials to one number.
    fn pass_up(
        self,
        tree: &Tree,
        families: &[&Family],
        mut combine: impl FnMut(usize, usize, usize, &[f64], &[f64]) -> f64,
    ) -> Vec<Roots> {
        let sizes: Vec<usize> = families.iter().map(|family| n_states(family)).collect();
        let largest = sizes.iter().copied().max().unwrap_or(1);
        let mut partials: Vec<Vec<f64>> = sizes
            .iter()
            .map(|n| vec![1.0; n * tree.n_nodes()])
            .collect();
        let (mut ln_scales, mut table) = (vec![0.0; families.len()], Vec::new());
        let (mean_length, mut message) = (mean_length(tree), vec![0.0; largest]);
        for &e in tree.preorder().iter().rev() {
            let edge = tree.edges()[e];
            Self::transitions(self.on_edge(tree, e, mean_length), largest, &mut table);
            for (f, (own, &n)) in partials.iter_mut().zip(&sizes).enumerate() {
                let known = families[f].get(edge.child).copied().flatten();
                for (count, row) in table.chunks(largest).take(n).enumerate() {
                    message[count] = match known {
                        Some(seen) => row[usize::from(seen)],
                        None => combine(f, e, count, &row[..n], &own[edge.child * n..][..n]),
                    };
                }
                let parent = &mut own[edge.parent * n..][..n];
                parent
                    .iter_mut()
                    .zip(&message)
                    .for_each(|(x, factor)| *x *= factor);
                let scale = parent.iter().fold(1e-300, |most, &x| x.max(most));
                if scale < 1e-30 {
                    parent.iter_mut().for_each(|x| *x = flush(*x / scale));
                    ln_scales[f] += scale.ln();
                }
            }
        }
        let roots = |((own, n), ln_scale): ((Vec<f64>, usize), f64)| Roots {
            weights: (0..n)
                .map(|count| own[tree.root() * n + count] * self.root_prior(count))
                .collect(),
            ln_scale,
        };
        partials
            .into_iter()
            .zip(sizes)
            .zip(ln_scales)
            .map(roots)
            .collect()
    }

    /// The joint probability of each family and each count at the root.
    pub fn roots(self, tree: &Tree, families: &[&Family]) -> Vec<Roots> {
        self.pass_up(tree, families, |_, _, _, row, below| {
            ndarray::aview1(row).dot(&ndarray::aview1(below))
        })
    }

    /// The likeliest counts at all nodes together (Pupko et al. 2000).
    pub fn reconstruct(self, tree: &Tree, families: &[&Family]) -> Vec<Vec<u16>> {
        let n_edges = tree.edges().len();
        let mut choices: Vec<Vec<u16>> = families
            .iter()
            .map(|f| vec![0; n_states(f) * n_edges])
            .collect();
        let roots = self.pass_up(tree, families, |f, e, count, row, below| {
            let (best, value) = largest(row.iter().zip(below).map(|(p, x)| p * x));
            choices[f][count * n_edges + e] = best as u16;
            value
        });
        let descend = |((family, choices), roots): ((&&Family, Vec<u16>), Roots)| {
            let mut counts = vec![0; tree.n_nodes()];
            counts[tree.root()] = largest(roots.weights.into_iter()).0 as u16;
            for &e in tree.preorder() {
                let edge = tree.edges()[e];
                let chosen = choices[usize::from(counts[edge.parent]) * n_edges + e];
                counts[edge.child] = family.get(edge.child).copied().flatten().unwrap_or(chosen);
            }
            counts
        };
        families
            .iter()
            .zip(choices)
            .zip(roots)
            .map(descend)
            .collect()
    }

    /// Counts at all nodes, none above `most`.
    pub fn simulate(self, tree: &Tree, root: u16, most: u16, rng: &mut impl Rng) -> Vec<u16> {
        let (mut counts, mean_length) = (vec![root; tree.n_nodes()], mean_length(tree));
        for &e in tree.preorder() {
            let (edge, (alpha, arises)) = (tree.edges()[e], self.on_edge(tree, e, mean_length));
            let survivors = match counts[edge.parent] {
                0 => usize::from(rng.gen_bool(arises)),
                copies => (0..copies).filter(|_| !rng.gen_bool(alpha)).count(),
            };
            let copies = (0..survivors).map(|_| 1.0 + (rng.gen::<f64>().ln() / alpha.ln()).floor());
            counts[edge.child] = copies.sum::<f64>().min(most.into()) as u16;
        }
        counts
    }
}

/// P(tips, root's count) = weights[count] exp(ln_scale).
pub struct Roots {
    pub weights: Vec<f64>,
    pub ln_scale: f64,
}

impl Roots {
    pub fn ln_likelihood(&self) -> f64 {
        self.weights.iter().sum::<f64>().ln() + self.ln_scale
    }
}

fn flush(x: f64) -> f64 {
    if x < NEGLIGIBLE {
        0.0
    } else {
        x
    }
}

fn mean_length(tree: &Tree) -> f64 {
    tree.total_length() / tree.edges().len() as f64
}

/// The place and value of the first of the largest values.
pub fn largest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    let keep = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.enumerate().fold((0, f64::NEG_INFINITY), keep)
}
