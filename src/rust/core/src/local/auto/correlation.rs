//! Correlation modules: genes whose residuals follow one template, up to shift and scale.
//!
//! Under the null, each member's correlation with the mean of the members before it has Student's
//! distribution, whatever those members were. With S the sum of the n - 1 values of -log p,
//!
//! score = (Fisher's combination of S) - log C(m, n) - log m - cost of the units.

use ndarray::ArrayView2;

use super::template::{Sums, Template};
use crate::local::evidence::{combined, likely_members, ln_choose};
use crate::local::measure::{is_constant, is_most};
use crate::local::module::{jaccard, SAME_JACCARD};
use crate::local::search::Context;
use crate::local::Module;

const MAX_STEPS: usize = 16;
const FEWEST_UNITS: usize = 4;
/// A faint module has at least this many units, or all of them.
pub const WIDE: usize = 256;
/// A member's correlation with the template has at most this p-value.
const LARGEST_P: f64 = 0.01;
/// The nats that it takes to name a template's value on one unit, when it must be named.
const TEMPLATE_COST: f64 = 2.0;

fn residuals_of(cx: Context, gene: usize, units: &[usize]) -> Vec<f64> {
    units
        .iter()
        .map(|&unit| f64::from(cx.table.residuals[[unit, gene]]))
        .collect()
}

fn profiles(cx: Context, module: &Module) -> Vec<Vec<f64>> {
    module
        .genes
        .iter()
        .map(|&gene| residuals_of(cx, gene, &module.units))
        .collect()
}

/// A module is either clear on each of its units, or faint and spread over many: then no unit
/// pays for itself, and the seed's are all kept.
pub fn climb(cx: Context, seed: Module) -> Option<Module> {
    // What the links miss of inherited labels is such a faint correlation.
    let is_inherited = cx.layout.is_of_nodes() && !cx.table.links.is_empty();
    let is_wide = seed.units.len() >= WIDE.min(cx.layout.n_units()) && !is_inherited;
    let faint = is_wide.then(|| alternate(cx, seed.clone(), |module| module.units.clone()));
    let clear = alternate(cx, seed, |module| {
        cx.layout.best_connected(&unit_gains(cx, module))
    });
    (faint.flatten().into_iter().chain(clear)).max_by(|a, b| a.score.total_cmp(&b.score))
}

/// Alternates between the best units for the members and the best members for the units.
fn alternate(
    cx: Context,
    mut module: Module,
    best_units: impl Fn(&Module) -> Vec<usize>,
) -> Option<Module> {
    for step in 0..MAX_STEPS {
        let before = (module.units.clone(), module.genes.len());
        module.units = best_units(&module);
        if module.units.len() < FEWEST_UNITS {
            return None;
        }
        module.genes = members(cx, &module);
        if module.genes.len() < 2 {
            return None;
        }
        let steady =
            module.units == before.0 && module.genes.len().abs_diff(before.1) * 50 <= before.1;
        if steady && step > 0 {
            break;
        }
    }
    let score = analytic_score(cx, &module);
    Some(module.scored(score))
}

/// For each unit in or near the module, how much better the members' lines predict their
/// residuals there than the null does. No line is fitted to the label that it predicts.
fn unit_gains(cx: Context, module: &Module) -> Vec<(usize, f64)> {
    let own = profiles(cx, module);
    let mut template = Template::of(&own, module.units.len());
    let fits: Vec<(Sums, Vec<f64>)> = own
        .iter()
        .map(|gene| template.against_others(gene))
        .collect();
    let units = cx.layout.surroundings(&module.units);
    // For each unit: the labels, their sum of squares, and what the lines leave of it.
    let errors: Vec<[f64; 3]> = (units.iter().enumerate())
        .map(|(i, &unit)| {
            let (mut rest, mut squares) = (Sums::default(), 0.0);
            for (&gene, (sums, others)) in module.genes.iter().zip(&fits) {
                let (mut sums, y) = (*sums, f64::from(cx.table.residuals[[unit, gene]]));
                if let Some(&t) = others.get(i) {
                    sums.add(t, y, -1.0);
                }
                if sums.n >= 2.0 && !y.is_nan() {
                    let (intercept, slope) = sums.line();
                    rest.add(slope, y - intercept, 1.0);
                    squares += y * y;
                }
            }
            [
                rest.n,
                squares,
                rest.yy - rest.ty * rest.ty / rest.tt.max(1e-9),
            ]
        })
        .collect();
    let mut variances: Vec<f64> = (errors[..module.units.len()].iter())
        .filter(|[n, ..]| *n > 1.0)
        .map(|[n, _, left]| left / (n - 1.0))
        .collect();
    variances.sort_by(f64::total_cmp);
    let usual = variances
        .get(variances.len() / 2)
        .map_or(1.0, |v| v.clamp(1e-3, 1.0));
    let gain = |&[n, squares, left]: &[f64; 3]| {
        // A unit at the end of the template's range is predicted less well, but not much less.
        let variance = (left / n.max(1.0)).clamp(usual, (3.0 * usual).min(0.5).max(usual));
        (squares - left / variance - n * variance.ln()) / 2.0 - (1.0 + n).ln() / 2.0 - 1.0
    };
    units.into_iter().zip(errors.iter().map(gain)).collect()
}

fn members(cx: Context, module: &Module) -> Vec<usize> {
    let own = profiles(cx, module);
    let mut template = Template::of(&own, module.units.len());
    let n_genes = cx.table.n_genes();
    // One array for each sum, in single precision, so that the loop over genes is vectorised.
    let [mut n, mut t, mut y, mut tt, mut ty, mut yy] = [(); 6].map(|()| vec![0.0_f32; n_genes]);
    for (&unit, value) in module
        .units
        .iter()
        .zip(template.values())
        .filter(|(_, t)| !t.is_nan())
    {
        let row = &cx
            .table
            .residuals
            .row(unit)
            .to_slice()
            .expect("standard layout")[..n_genes];
        for g in 0..n_genes {
            let (weight, x) = if row[g].is_nan() {
                (0.0, 0.0)
            } else {
                (1.0, row[g])
            };
            let value = weight * value as f32;
            n[g] += weight;
            t[g] += value;
            y[g] += x;
            tt[g] += value * value;
            ty[g] += value * x;
            yy[g] += x * x;
        }
    }
    let (mut surprises, mut eligible) = (Vec::new(), 0);
    let mut own = module.genes.iter().zip(&own).peekable();
    for gene in 0..n_genes {
        let sums = match own.next_if(|(&member, _)| member == gene) {
            Some((_, values)) => template.against_others(values).0,
            None => {
                let [n, t, y, tt, ty, yy] =
                    [&n, &t, &y, &tt, &ty, &yy].map(|sum| f64::from(sum[gene]));
                Sums {
                    n,
                    t,
                    y,
                    tt,
                    ty,
                    yy,
                }
            }
        };
        if !is_most(sums.n as usize, module.units.len()) {
            continue;
        }
        eligible += 1;
        // Student's t is at least 2.3 at this level, which spares most genes the exact tail.
        let r = sums.correlation();
        if r > 0.0 && r * r * (sums.n - 2.0) > 5.3 * (1.0 - r * r) {
            let surprise = sums.surprise();
            if surprise > -LARGEST_P.ln() && !is_constant(&cx.labels_of(gene, &module.units)) {
                surprises.push((gene, surprise));
            }
        }
    }
    likely_members(surprises, eligible)
}

fn analytic_score(cx: Context, module: &Module) -> f64 {
    let mut template = Template::empty(module.units.len());
    let mut sum = 0.0;
    for gene in profiles(cx, module) {
        sum += Sums::of(&template.values(), &gene).surprise();
        template.add(&gene, 1.0);
    }
    let (n_genes, n) = (cx.table.n_genes(), module.genes.len());
    combined(sum, n - 1)
        - ln_choose(n_genes, n)
        - (n_genes as f64).ln()
        - cx.layout.cost(module.units.len())
}

/// The members' template in the labels themselves, and a correlation with it that all but `share`
/// of them reach.
fn raw_pattern(cx: Context, module: &Module, share: f64) -> (Vec<f64>, f64) {
    let own: Vec<Vec<f64>> = module
        .genes
        .iter()
        .map(|&gene| cx.labels_of(gene, &module.units))
        .collect();
    let template = Template::of(&own, module.units.len()).values();
    let mut correlations: Vec<f64> = own
        .iter()
        .map(|x| Sums::of(&template, x).correlation())
        .collect();
    correlations.sort_by(f64::total_cmp);
    (
        template,
        correlations[(share * own.len() as f64) as usize].max(1e-6) - 1e-9,
    )
}

fn follows((template, least): &(Vec<f64>, f64), labels: &[f64]) -> bool {
    let sums = Sums::of(template, labels);
    is_most(sums.n as usize, template.len()) && sums.correlation() >= *least
}

/// Noise in the ranks hides some members of a correlation or a trend from its own test. This
/// adds the genes whose labels follow the module as well as most members', if they are few.
pub fn with_stragglers(cx: Context, module: &Module) -> Option<Vec<usize>> {
    let pattern = raw_pattern(cx, module, 0.02);
    let belongs = |gene: &usize| {
        module.genes.binary_search(gene).is_ok()
            || follows(&pattern, &cx.labels_of(*gene, &module.units))
    };
    let genes: Vec<usize> = (0..cx.table.n_genes()).filter(belongs).collect();
    (pattern.1 > 0.8 && 2 * genes.len() <= 3 * module.genes.len()).then_some(genes)
}

/// Whether `module` is a few genes that follow the template of `host`, on about the same units.
pub fn is_remnant(labels: ArrayView2<f64>, module: &Module, host: &Module) -> bool {
    let template = |genes: &[usize]| {
        let profile = |&gene: &usize| {
            host.units
                .iter()
                .map(|&unit| labels[[unit, gene]])
                .collect()
        };
        Template::of(
            &genes.iter().map(profile).collect::<Vec<_>>(),
            host.units.len(),
        )
        .values()
    };
    5 * module.genes.len() <= host.genes.len()
        && jaccard(&module.units, &host.units) >= SAME_JACCARD
        && Sums::of(&template(&host.genes), &template(&module.genes)).correlation() > 0.9
}

pub fn score(cx: Context, module: &Module) -> f64 {
    let analytic = analytic_score(cx, module);
    if analytic < 0.0 || cx.problem.simulated.is_empty() {
        return analytic;
    }
    let (pattern, n_units) = (raw_pattern(cx, module, 0.25), module.units.len());
    let simulated = cx.against_simulated(&module.units, |labels| follows(&pattern, labels));
    analytic.min(simulated - TEMPLATE_COST * (n_units + 1) as f64 - cx.layout.cost(n_units))
}
