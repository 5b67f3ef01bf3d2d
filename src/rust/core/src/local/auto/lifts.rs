//! The chance of a box where neighbouring units depend on each other.
//!
//! A gene that is inside the intervals of the preceding units misses the next one less often than
//! its rate explains. That is counted in the labels themselves, so it suits discrete ones too. A
//! module would lift its own chance, so the genes that match the box count only as far as the null
//! expects them, which is found by iteration (EM, with the box censored).

use super::boxes::Side;
use crate::local::search::Context;
use crate::local::table::MISSING;

/// An interval's chance may be this much higher than it is counted.
const TOLERANCE: f64 = 1.05;

/// The counts are joined by this many imaginary genes.
const PRIOR_GENES: f64 = 15.0;
/// The share of the matching genes that the null is first credited with.
const FIRST_SHARE: f64 = 0.25;
const MOST_STEPS: usize = 10;

/// How many of the `count` matching genes the null expects. `expected` gives that number if it is
/// credited with a share of them. Where the other genes say nothing, it gets them all.
pub fn settled(count: f64, expected: impl Fn(f64) -> f64) -> f64 {
    let falls = |share: f64| Some(expected(share) / count).filter(|&next| next < 0.97 * share);
    let start = falls(FIRST_SHARE).or_else(|| falls(1.0));
    let shares = std::iter::successors(start, |&share| falls(share));
    count * shares.take(MOST_STEPS).last().unwrap_or(1.0)
}

/// The counts behind one side's lift.
pub struct Lift {
    /// Genes inside the preceding intervals: [those that do not match the box, those that do].
    given: [f64; 2],
    /// Those of them inside this one too.
    inside: [f64; 2],
    /// The share inside that rates alone explain.
    modelled: f64,
    /// The share inside where no gene says otherwise: all, if a node may just have inherited it.
    presumed: f64,
    /// Whether most genes are inside. After one change, the lack of any other may be its mere
    /// consequence, as when a family is lost; so such an interval is no evidence.
    is_usual: bool,
}

impl Lift {
    /// `chances` holds each gene's chance of each side, and NaN for a missing label.
    pub fn count(
        cx: Context,
        sides: &[Side],
        chances: &[Vec<f32>],
        side: usize,
        matches: &[bool],
    ) -> Self {
        let preceding = cx.layout.preceding(sides[side].unit);
        let before: Vec<usize> = (0..sides.len())
            .filter(|&other| preceding.contains(&sides[other].unit))
            .collect();
        let code = |side: usize, gene: usize| cx.table.rows[sides[side].unit].codes[gene];
        let (mut given, mut inside, mut sums) = ([0.0; 2], [0.0; 2], [1e-30; 2]);
        for (gene, &is_match) in matches.iter().enumerate() {
            if (before.iter().chain([&side])).any(|&side| code(side, gene) == MISSING) {
                continue;
            }
            let holds = |side: usize| sides[side].holds(code(side, gene));
            let chance = |side: usize| f64::from(chances[side][gene]);
            let weight: f64 = before.iter().map(|&other| chance(other)).product();
            sums = [sums[0] + weight, sums[1] + weight * chance(side)];
            if before.iter().all(|&other| holds(other)) {
                given[usize::from(is_match)] += 1.0;
                inside[usize::from(is_match)] += f64::from(holds(side));
            }
        }
        let (modelled, (low, high)) = (sums[1] / sums[0], sides[side].range(cx));
        let is_passed_on = |&other: &usize| {
            let (from, to) = sides[other].range(cx);
            let is_parent = cx
                .layout
                .children(sides[other].unit)
                .contains(&sides[side].unit);
            cx.layout.is_of_nodes() && is_parent && from <= high && low <= to
        };
        Self {
            presumed: if before.iter().any(is_passed_on) {
                1.0
            } else {
                modelled
            },
            given,
            inside,
            modelled,
            is_usual: sides[side].share_of_all(cx) > 0.5,
        }
    }

    /// Corrects a gene's chance of the interval, if the null accounts for this share of the genes
    /// that match.
    pub fn at(&self, share: f64) -> impl Fn(f64) -> f64 {
        let count = |[others, matching]: [f64; 2]| others + share * matching;
        let counted =
            (count(self.inside) + PRIOR_GENES * self.presumed) / (count(self.given) + PRIOR_GENES);
        let (modelled, is_usual) = (self.modelled, self.is_usual);
        move |chance| {
            if is_usual {
                1.0
            } else if counted < modelled {
                TOLERANCE * chance * counted / modelled
            } else {
                // Scaling the chance of a miss keeps every gene's chance below 1.
                TOLERANCE * (1.0 - (1.0 - chance) * (1.0 - counted) / (1.0 - modelled))
            }
        }
    }
}
