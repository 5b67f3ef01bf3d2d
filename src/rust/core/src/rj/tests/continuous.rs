use super::*;
use crate::rj::model::{Name, Pair, Profile};
use crate::rj::moves::Tuning;
use crate::run::Run;

/// The error in the means of `features`, which have the means `targets` under the prior.
fn error_in_prior(
    problem: &Problem,
    features: impl Fn(&State) -> Vec<f64>,
    targets: &[f64],
) -> f64 {
    const ITERATIONS: usize = 5000;
    let mut sums = vec![0.0; targets.len()];
    with_chain(problem, &random_tree(4, 1), |chain| {
        let coev = problem.model.pairs == PairModel::Coev;
        chain.state.pairs = vec![Pair {
            sites: [0, 1],
            profile: Profile(u16::from(coev) * 0x21),
        }];
        let mut tuning = Tuning::new(problem, chain.state);
        chain.refit_parameters(&mut tuning, &Run::default());
        for _ in 0..ITERATIONS {
            chain.move_parameters(&mut tuning, false);
            sums.iter_mut()
                .zip(features(chain.state))
                .for_each(|(sum, x)| *sum += x);
        }
    });
    worst(&sums, ITERATIONS, targets) / 0.1
}

fn prior_only(model: Model, free: &[Name]) -> Problem {
    let mut problem = Problem {
        power: 0.0,
        ..problem(alignment(&["AACC", "AACC", "ACGT"]), model)
    };
    for &name in free {
        problem.priors[name as usize] = priors()[name as usize].clone();
    }
    problem
}

#[test]
fn the_sites_block_returns_the_prior() {
    let free = [Name::Shape, Name::Rates, Name::Freqs, Name::Nu];
    let problem = prior_only(model(SiteModel::GtrGamma, PairModel::Rna, false), &free);
    let features = |State {
                        tree,
                        parameters: p,
                        ..
                    }: &State| {
        let (rates, freqs) = (&p[Name::Rates], &p[Name::Freqs]);
        let scaled = [
            p[Name::Shape][0] / 2.0,
            p[Name::Nu][0] / 4.0,
            tree.total_length(),
        ];
        [
            scaled,
            [rates[0] * 10.0, rates[1] / 0.3, freqs[3] * freqs[3] * 10.0],
        ]
        .concat()
    };
    assert_needs(Term::Hastings, "Site parameters", || {
        error_in_prior(&problem, features, &[1.0; 6])
    });
}

#[test]
fn the_pairs_block_returns_the_prior() {
    let coev = prior_only(
        model(SiteModel::JukesCantor, PairModel::Coev, true),
        &Name::OF_PAIRS,
    );
    let coev = Problem {
        free_lengths: false,
        ..coev
    };
    let features = |State { parameters: p, .. }: &State| {
        let psi = p.coordinates(Name::Coev);
        let scaled = [
            p[Name::Nu][0] / 4.0,
            p[Name::PairShape][0] / 2.0,
            (psi[0] / 1.5).powi(2),
        ];
        let others = [
            psi[1] - 2.0,
            p[Name::Doublets][3] * 17.0,
            p[Name::Kappa][0].ln(),
        ];
        [scaled, others].concat()
    };
    assert_needs(Term::Hastings, "Pair parameters", || {
        error_in_prior(&coev, features, &[1.0; 6])
    });
}

#[test]
fn draws_from_a_prior_follow_its_density() {
    let mut rng = stream(4, 0);
    for prior in priors().into_iter().flatten() {
        // Under a density p, the slope of ln p has mean 0, and its product with x has mean -1.
        let mut sums = [0.0; 2];
        for _ in 0..20_000 {
            let x = prior.draw(&mut rng).expect("within the bounds");
            let mut beside = x.clone();
            beside[0] += 1e-6;
            let slope = (prior.ln_density(&beside) - prior.ln_density(&x)) / 1e-6;
            sums = [sums[0] + slope, sums[1] + slope * x[0]];
        }
        assert!(
            worst(&sums, 20_000, &[0.0, -1.0]) < 0.15,
            "{prior:?}: {sums:?}"
        );
    }
}
