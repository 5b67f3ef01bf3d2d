//! A nucleotide alignment, with its distinct columns and bit sets for counting dinucleotides.

use std::collections::HashMap;

/// The bases that a character allows, in bits 0 to 3 for A, C, G and T.
pub type Bases = u8;

pub const ANY_BASE: Bases = 15;

#[derive(Debug, Clone)]
pub struct Alignment {
    n_taxa: usize,
    /// The distinct columns, one after another.
    patterns: Vec<Bases>,
    pattern_of: Vec<usize>,
    /// For each pattern and each 64 taxa, the taxa that show each base without ambiguity.
    showing: Vec<[u64; 4]>,
    variable: Vec<usize>,
}

impl Alignment {
    /// `columns` holds the taxa of the first site, then those of the second, and so on.
    pub fn new(n_taxa: usize, columns: &[Bases]) -> Self {
        let mut seen = HashMap::new();
        let mut patterns = Vec::new();
        let mut pattern_of = Vec::new();
        for column in columns.chunks_exact(n_taxa) {
            pattern_of.push(*seen.entry(column).or_insert_with(|| {
                patterns.extend_from_slice(column);
                patterns.len() / n_taxa - 1
            }));
        }
        let showing = patterns
            .chunks_exact(n_taxa)
            .flat_map(|column| column.chunks(64))
            .map(|taxa| {
                [1, 2, 4, 8].map(|base| {
                    let bits = taxa.iter().rev().map(|&bases| u64::from(bases == base));
                    bits.fold(0, |word, bit| word << 1 | bit)
                })
            })
            .collect();
        let mut alignment = Self {
            n_taxa,
            patterns,
            pattern_of,
            showing,
            variable: Vec::new(),
        };
        alignment.variable = (0..alignment.n_sites())
            .filter(|&site| alignment.bases(site).iter().filter(|&&n| n > 0).count() >= 2)
            .collect();
        alignment
    }

    pub fn n_taxa(&self) -> usize {
        self.n_taxa
    }

    pub fn n_sites(&self) -> usize {
        self.pattern_of.len()
    }

    pub fn n_patterns(&self) -> usize {
        self.patterns.len() / self.n_taxa
    }

    pub fn pattern_of(&self, site: usize) -> usize {
        self.pattern_of[site]
    }

    pub fn pattern(&self, pattern: usize) -> &[Bases] {
        &self.patterns[pattern * self.n_taxa..][..self.n_taxa]
    }

    pub fn column(&self, site: usize) -> &[Bases] {
        self.pattern(self.pattern_of[site])
    }

    /// The sites that show at least two unambiguous bases, in order. Only these can pair.
    pub fn variable_sites(&self) -> &[usize] {
        &self.variable
    }

    #[inline(always)]
    fn showing(&self, site: usize) -> &[[u64; 4]] {
        let words = self.n_taxa.div_ceil(64);
        &self.showing[self.pattern_of[site] * words..][..words]
    }

    /// How many taxa show each base without ambiguity.
    pub fn bases(&self, site: usize) -> [u32; 4] {
        let words = self.showing(site);
        std::array::from_fn(|base| words.iter().map(|word| word[base].count_ones()).sum())
    }

    /// How many taxa show each dinucleotide `4 * first + second` without ambiguity.
    #[inline(always)]
    pub fn dinucleotides(&self, [first, second]: [usize; 2]) -> [u32; 16] {
        let mut counts = [0; 16];
        for (a, b) in self.showing(first).iter().zip(self.showing(second)) {
            for (state, count) in counts.iter_mut().enumerate() {
                *count += (a[state / 4] & b[state % 4]).count_ones();
            }
        }
        counts
    }
}
