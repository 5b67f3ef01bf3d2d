//! Each gene's best partners. Genes of one pathway share theirs, even if their own score is modest.

/// How many partners each gene keeps.
const BEST: usize = 10;
/// The length of a gene's weights if all its scores are 3, as the best of unrelated genes are. It is
/// added to each length, so that partners which are shared by chance count for little.
const CHANCE: f32 = 30.0;

/// For each gene, its positive scores and their partners, the best first.
pub struct Partners(Vec<Vec<(f32, u32)>>);

impl Partners {
    pub fn new(n_genes: usize) -> Self {
        Self(vec![vec![(0.0, u32::MAX); BEST]; n_genes])
    }

    /// The result does not depend on the order of the offers.
    #[inline]
    pub fn offer(&mut self, gene: usize, partner: usize, score: f32) {
        let (best, offered) = (&mut self.0[gene], (score, partner as u32));
        if offered > best[BEST - 1] {
            best.pop();
            best.insert(best.partition_point(|&kept| kept > offered), offered);
        }
    }

    /// Weights each partner by its squared score, and the gene itself like its best partner.
    pub fn weights(self) -> Weights {
        let weigh = |(gene, best): (u32, Vec<(f32, u32)>)| {
            let all = [(best[0].0, gene)].into_iter().chain(best);
            let all = all.filter(|&(score, _)| score > 1e-3);
            let mut weights: Vec<(u32, f32)> = all.map(|(score, at)| (at, score * score)).collect();
            let norm = weights
                .iter()
                .map(|(_, w)| w * w)
                .sum::<f32>()
                .sqrt()
                .hypot(CHANCE);
            weights.iter_mut().for_each(|(_, w)| *w /= norm);
            weights
        };
        Weights((0..).zip(self.0).map(weigh).collect())
    }
}

/// For each gene, a sparse vector of length under one over the genes.
pub struct Weights(Vec<Vec<(u32, f32)>>);

impl Weights {
    /// From 0 if two genes share no partner, to 1 if they weight the same ones alike.
    pub fn cosine(&self, [a, b]: [usize; 2]) -> f32 {
        let shared = |&(partner, weight): &(u32, f32)| {
            let other = self.0[b].iter().find(|other| other.0 == partner)?;
            Some(weight * other.1)
        };
        self.0[a].iter().filter_map(shared).sum()
    }
}
