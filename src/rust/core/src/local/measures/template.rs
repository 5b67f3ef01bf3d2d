//! The template that correlated genes follow, and the regression of one gene on it.

use ndarray::{Array2, ArrayView2};

use crate::local::context::Context;
use crate::local::module::Module;
use crate::local::observed::{is_most, moments};
use crate::local::residuals::normal_score;
use crate::simd::{vectorised, Width};

/// The weighted sums behind a regression of y on t.
#[derive(Debug, Default, Clone, Copy)]
pub struct Sums {
    /// The number of labels, and the sums of their weights and squared weights.
    pub count: f64,
    pub n: f64,
    nn: f64,
    t: f64,
    y: f64,
    pub tt: f64,
    pub ty: f64,
    pub yy: f64,
}

impl Sums {
    pub fn of(template: &[f64], values: &[f64], weights: &[f64]) -> Self {
        let mut sums = Self::default();
        for ((&t, &y), &weight) in template.iter().zip(values).zip(weights) {
            sums.add(t, y, weight);
        }
        sums
    }

    /// The sums of every column of `values` on `units`.
    pub fn of_all<T: Copy + Into<f64>>(
        template: &[f64],
        values: ArrayView2<T>,
        doubts: Option<&Array2<f32>>,
        units: &[usize],
        weights: &[f64],
    ) -> Vec<Self> {
        // One array for each sum, in single precision, so that the loop over genes is vectorised.
        const TILE: usize = 512;
        let mut all = Vec::with_capacity(values.ncols());
        for start in (0..values.ncols()).step_by(TILE) {
            let width = TILE.min(values.ncols() - start);
            let [mut count, mut n, mut nn, mut t, mut y, mut tt, mut ty, mut yy] =
                [[0.0_f32; TILE]; 8];
            vectorised!(Width::widest(), |_simd| {
                for ((&unit, &value), &weight) in units.iter().zip(template).zip(weights) {
                    if value.is_nan() {
                        continue;
                    }
                    let row = values.row(unit).to_slice().expect("standard layout");
                    let (value, weight) = (value as f32, weight as f32);
                    let doubts = doubts.and_then(|all| all.row(unit).to_slice());
                    let doubts = doubts.map_or(&[0.0; TILE][..], |row| &row[start..]);
                    for ((g, &x), doubt) in (0..TILE).zip(&row[start..][..width]).zip(doubts) {
                        let x = x.into() as f32;
                        let (seen, x) = if x.is_nan() { (0.0, 0.0) } else { (1.0, x) };
                        count[g] += seen;
                        n[g] += seen * weight;
                        nn[g] += seen * (weight * weight);
                        t[g] += seen * (weight * value);
                        tt[g] += seen * (weight * value * value);
                        y[g] += x * weight;
                        ty[g] += x * (weight * value);
                        yy[g] += (x * x + doubt) * weight;
                    }
                }
            });
            all.extend((0..width).map(|g| Self {
                count: count[g].into(),
                n: n[g].into(),
                nn: nn[g].into(),
                t: t[g].into(),
                y: y[g].into(),
                tt: tt[g].into(),
                ty: ty[g].into(),
                yy: yy[g].into(),
            }));
        }
        all
    }

    /// Adds what ties leave in doubt to the sum of squares.
    pub fn doubting(self, doubt: f64) -> Self {
        let yy = self.yy + doubt;
        Self { yy, ..self }
    }

    /// A negative weight takes a label out again.
    pub fn add(&mut self, t: f64, y: f64, weight: f64) {
        if (t + y).is_nan() {
            return;
        }
        self.count += weight.signum();
        self.n += weight;
        self.nn += weight * weight.abs();
        self.t += weight * t;
        self.y += weight * y;
        self.tt += weight * t * t;
        self.ty += weight * t * y;
        self.yy += weight * y * y;
    }

    /// The centred sums tt, ty and yy.
    fn centred(&self) -> (f64, f64, f64) {
        let centre = |product: f64, a: f64, b: f64| product - a * b / self.n;
        (
            centre(self.tt, self.t, self.t),
            centre(self.ty, self.t, self.y),
            centre(self.yy, self.y, self.y),
        )
    }

    /// 0 where it is undefined.
    pub fn correlation(&self) -> f64 {
        let (tt, ty, yy) = self.centred();
        if self.count < 3.0 || tt <= 1e-5 * self.tt || yy <= 1e-5 * self.yy {
            return 0.0;
        }
        ty / (tt * yy).sqrt()
    }

    pub fn z(&self) -> f64 {
        normal_score(self.correlation(), self.n * self.n / self.nn)
    }

    /// The line of y on t, with its slope held at or above 0: (intercept, slope).
    pub fn line(&self) -> (f64, f64) {
        let (tt, ty, _) = self.centred();
        let slope = (ty / tt.max(1e-3)).max(0.0);
        ((self.y - slope * self.t) / self.n, slope)
    }
}

/// The mean of standardised genes, unit by unit.
pub struct Template {
    sums: Vec<f64>,
    counts: Vec<f64>,
}

impl Template {
    pub fn empty(n_units: usize) -> Self {
        Self {
            sums: vec![0.0; n_units],
            counts: vec![0.0; n_units],
        }
    }

    pub fn of(genes: &[Vec<f64>], n_units: usize) -> Self {
        let mut template = Self::empty(n_units);
        genes.iter().for_each(|gene| template.add(gene, 1.0));
        template
    }

    pub fn add(&mut self, values: &[f64], weight: f64) {
        let (mean, sd) = moments(values);
        for (i, x) in values.iter().enumerate().filter(|(_, x)| !x.is_nan()) {
            self.sums[i] += weight * (x - mean) / sd.max(1e-6);
            self.counts[i] += weight;
        }
    }

    /// NaN on a unit where no gene is observed.
    pub fn values(&self) -> Vec<f64> {
        let mean = |(sum, &count): (&f64, &f64)| if count > 0.0 { sum / count } else { f64::NAN };
        self.sums.iter().zip(&self.counts).map(mean).collect()
    }

    /// The regression of one of the template's genes on the others.
    pub fn against_others(&mut self, values: &[f64], weights: &[f64]) -> (Sums, Vec<f64>) {
        self.add(values, -1.0);
        let others = self.values();
        self.add(values, 1.0);
        (Sums::of(&others, values, weights), others)
    }
}

/// The members' template in the labels themselves, and the correlation with it that makes a match.
pub struct Pattern<'a> {
    units: &'a [usize],
    template: Vec<f64>,
    least: f64,
}

impl<'a> Pattern<'a> {
    /// The pattern that all but `share` of the members match.
    pub fn of(cx: Context, module: &'a Module, share: f64) -> Self {
        let units = &module.units;
        let own: Vec<Vec<f64>> = (module.genes.iter())
            .map(|&g| cx.labels_of(g, units))
            .collect();
        let (template, equal) = (
            Template::of(&own, units.len()).values(),
            vec![1.0; units.len()],
        );
        let correlation = |labels: &Vec<f64>| Sums::of(&template, labels, &equal).correlation();
        let mut correlations: Vec<f64> = own.iter().map(correlation).collect();
        correlations.sort_by(f64::total_cmp);
        let least = (correlations[(share * own.len() as f64) as usize] - 1e-4).max(1e-6);
        Self {
            units,
            template,
            least,
        }
    }

    pub fn matches(&self, labels: ArrayView2<f64>) -> Vec<bool> {
        let n_units = self.units.len();
        let all = Sums::of_all(
            &self.template,
            labels,
            None,
            self.units,
            &vec![1.0; n_units],
        );
        let is_match =
            |sums: &Sums| is_most(sums.count as usize, n_units) && sums.correlation() >= self.least;
        all.iter().map(is_match).collect()
    }
}

/// Noise in the ranks hides some members of a clear correlation or trend from its own test. This
/// adds the genes whose labels follow the module as well as most members', if they are few. They
/// may fall `slack` times as far short of a correlation of 1.
pub fn with_stragglers(cx: Context, module: &Module, slack: f64) -> Module {
    let mut pattern = Pattern::of(cx, module, 0.02);
    pattern.least = 1.0 - slack * (1.0 - pattern.least);
    let mut belongs = pattern.matches(cx.table.labels.view());
    module.genes.iter().for_each(|&gene| belongs[gene] = true);
    let genes: Vec<usize> = (0..belongs.len()).filter(|&gene| belongs[gene]).collect();
    if pattern.least > 0.8 && 2 * genes.len() <= 3 * module.genes.len() {
        Module {
            genes,
            ..module.clone()
        }
    } else {
        module.clone()
    }
}
