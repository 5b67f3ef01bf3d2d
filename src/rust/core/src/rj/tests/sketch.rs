use super::*;
use crate::rj::messages::Focus;
use crate::rj::moves::{move_branch, ON_TREES};
use crate::rj::simulate::simulate;
use crate::rj::sketch::Sketch;
use crate::run::Run;

fn simulated(tree: &Tree, n_sites: usize) -> Problem {
    let model = model(SiteModel::GtrGamma, PairModel::None, false);
    let (process, rng) = ((model, &parameters()), &mut stream(3, 0));
    let data = simulate(tree, process, (n_sites, 0), rng, &Run::default()).unwrap();
    let columns: Vec<u8> = data.bases.iter().map(|base| 1 << base).collect();
    problem(Alignment::new(tree.n_tips(), &columns), model)
}

/// A stale partial would make the chances of a regraft depend on the chain's past.
#[test]
fn the_sketch_stays_fresh_through_every_move() {
    let tree = random_tree(14, 1);
    let problem = simulated(&tree, 25);
    with_chain(&problem, &tree, |chain| {
        let mut fresh = Sketch::new(&chain.problem.alignment, problem.width);
        for port in (14..chain.state.tree.n_ports()).cycle().take(200) {
            chain.tour(&ON_TREES);
            fresh.load(&problem.model.site_process(&problem.start, 0), &[]);
            let [cached, expected] = [&mut chain.work.sketch, &mut fresh].map(|sketch| {
                sketch.focus(&chain.state.tree, Focus::on(port));
                sketch.scan(&chain.state.tree, port, f64::MAX).to_vec()
            });
            assert_eq!(cached, expected);
        }
        assert!(chain.tally.0[..3].iter().all(|counts| counts[1] > 50));
    });
}

#[test]
fn the_sketch_leads_a_misplaced_tip_home_at_every_width() {
    let tree = random_tree(30, 2);
    for width in Width::available() {
        let problem = Problem {
            width,
            ..simulated(&tree, 2000)
        };
        with_chain(&problem, &tree, |chain| {
            let tree = &mut chain.state.tree;
            let port = tree.across(0);
            let ([left, right], home) = (tree.siblings(port), tree.behind(port));
            let far = (0..tree.n_ports() / 2).fold(port, |port, _| tree.onward(port));
            let (_, beyond, length) = tree.link(far);
            tree.join((home[0], home[1], tree.length(left) + tree.length(right)));
            tree.join((left, far, length / 2.0));
            tree.join((right, beyond, length / 2.0));
            chain.tour(&[move_branch]);

            let (tree, sketch) = (&chain.state.tree, &mut chain.work.sketch);
            sketch.focus(tree, Focus::on(port));
            let places = sketch.scan(tree, port, f64::MAX);
            assert_eq!(places.len(), 2 * 29 - 3);
            let best = places.iter().max_by(|a, b| a.score.total_cmp(&b.score));
            assert!(best.is_some_and(|best| home.contains(&best.port) && best.distance > 3));
        });
    }
}
