//! A nucleotide alignment, with its distinct columns and bit sets for counting dinucleotides.

use std::collections::HashMap;
use std::ops::Range;

/// The bases that a character allows, in bits 0 to 3 for A, C, G and T.
pub type Bases = u8;

pub const ANY_BASE: Bases = 15;

/// Sites that share a substitution model.
#[derive(Debug, Clone)]
pub struct Part {
    pub patterns: Range<usize>,
    /// Its share of all sites.
    pub share: f64,
}

#[derive(Debug, Clone)]
pub struct Alignment {
    n_taxa: usize,
    /// The distinct columns of each part, one after another.
    patterns: Vec<Bases>,
    pattern_of: Vec<usize>,
    parts: Vec<Part>,
    /// For each pattern and each 64 taxa, the taxa that show each base without ambiguity.
    showing: Vec<[u64; 4]>,
    variable: Vec<usize>,
}

impl Alignment {
    /// `columns` holds the taxa of the first site, then those of the second, and so on.
    pub fn new(n_taxa: usize, columns: &[Bases]) -> Self {
        Self::partitioned(n_taxa, columns, &vec![0; columns.len() / n_taxa])
    }

    /// `part_of` gives each site's part. They count from 0, and none is empty.
    pub fn partitioned(n_taxa: usize, columns: &[Bases], part_of: &[usize]) -> Self {
        let mut sites: Vec<usize> = (0..part_of.len()).collect();
        sites.sort_by_key(|&site| part_of[site]);
        let (mut patterns, mut parts) = (Vec::new(), Vec::new());
        let mut pattern_of = vec![0; sites.len()];
        for part in sites.chunk_by(|&a, &b| part_of[a] == part_of[b]) {
            let (mut seen, first) = (HashMap::new(), patterns.len() / n_taxa);
            for &site in part {
                let column = &columns[site * n_taxa..][..n_taxa];
                pattern_of[site] = *seen.entry(column).or_insert_with(|| {
                    patterns.extend_from_slice(column);
                    patterns.len() / n_taxa - 1
                });
            }
            parts.push(Part {
                patterns: first..first + seen.len(),
                share: part.len() as f64 / sites.len() as f64,
            });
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
            parts,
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

    pub fn parts(&self) -> &[Part] {
        &self.parts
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

    /// The sites that show at least two unambiguous bases, in order.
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
