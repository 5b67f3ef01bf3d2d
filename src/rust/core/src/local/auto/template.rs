//! The template that correlated genes follow, and the regression of one gene on it.

use statrs::function::beta::beta_reg;

/// The sums behind a regression of y on t.
#[derive(Debug, Default, Clone, Copy)]
pub struct Sums {
    pub n: f64,
    pub t: f64,
    pub y: f64,
    pub tt: f64,
    pub ty: f64,
    pub yy: f64,
}

impl Sums {
    pub fn of(template: &[f64], values: &[f64]) -> Self {
        let mut sums = Self::default();
        template
            .iter()
            .zip(values)
            .for_each(|(&t, &y)| sums.add(t, y, 1.0));
        sums
    }

    pub fn add(&mut self, t: f64, y: f64, weight: f64) {
        let (t, y, weight) = if (t + y).is_nan() {
            (0.0, 0.0, 0.0)
        } else {
            (t, y, weight)
        };
        self.n += weight;
        self.t += weight * t;
        self.y += weight * y;
        self.tt += weight * t * t;
        self.ty += weight * t * y;
        self.yy += weight * y * y;
    }

    /// The centred sums tt, ty and yy.
    pub fn centred(&self) -> (f64, f64, f64) {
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
        if self.n < 3.0 || tt <= 1e-9 * self.tt || yy <= 1e-9 * self.yy {
            return 0.0;
        }
        ty / (tt * yy).sqrt()
    }

    /// -log P(a correlation this large), or 0 for a negative one.
    pub fn surprise(&self) -> f64 {
        let r = self.correlation();
        if r <= 0.0 {
            return 0.0;
        }
        // Ranks repeat exactly by chance, so no correlation counts for more than 1 in n! orders.
        let orders = statrs::function::factorial::ln_factorial(self.n as u64);
        let tail = beta_reg(self.n / 2.0 - 1.0, 0.5, (1.0 - r * r).max(0.0)) / 2.0;
        (-tail.max(1e-300).ln()).min(orders)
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
        let own = Sums::of(values, values);
        let (mean, sd) = (own.y / own.n, (own.centred().2 / own.n).max(1e-12).sqrt());
        for (i, x) in values.iter().enumerate().filter(|(_, x)| !x.is_nan()) {
            self.sums[i] += weight * (x - mean) / sd;
            self.counts[i] += weight;
        }
    }

    /// NaN on a unit where no gene is observed.
    pub fn values(&self) -> Vec<f64> {
        let mean = |(sum, &count): (&f64, &f64)| if count > 0.0 { sum / count } else { f64::NAN };
        self.sums.iter().zip(&self.counts).map(mean).collect()
    }

    /// The regression of one of the template's genes on the others.
    pub fn against_others(&mut self, values: &[f64]) -> (Sums, Vec<f64>) {
        self.add(values, -1.0);
        let others = self.values();
        self.add(values, 1.0);
        (Sums::of(&others, values), others)
    }
}
