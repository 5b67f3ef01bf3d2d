//! What a measure is given.

use ndarray::Array2;

use super::layout::Layout;
use super::module::Module;
use super::null::Null;
use super::table::Table;

#[derive(Debug, Clone)]
pub struct Settings {
    /// Per unit for a distance, a tail probability for a correlation, and otherwise a share of
    /// the units. Grower and Splitter need one.
    pub threshold: Option<f64>,
    /// The states or directions to look for; `[0]` for the other measures.
    pub variants: Vec<f64>,
    pub min_genes: usize,
    pub min_units: usize,
    /// Genes around which to look harder.
    pub query: Vec<usize>,
}

/// One data set, real or decoy, as a measure sees it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The labels that no module has yet explained.
    pub table: &'a Table,
    /// All the labels.
    pub unmasked: &'a Array2<f64>,
    pub null: &'a Null<'a>,
    pub layout: &'a Layout,
    pub weights: &'a [f64],
    pub settings: &'a Settings,
}

impl Context<'_> {
    pub fn labels_of(&self, gene: usize, units: &[usize]) -> Vec<f64> {
        let label = |&unit: &usize| self.table.labels[[unit, gene]];
        units.iter().map(label).collect()
    }

    /// The module's units on which two members have a label, and those that connect them.
    pub fn units_with_pairs(&self, module: &Module) -> Vec<usize> {
        let gain = |&unit: &usize| {
            let labels = module.genes.iter().map(|&gene| self.unmasked[[unit, gene]]);
            let has_pair = labels.filter(|x| !x.is_nan()).nth(1).is_some();
            (unit, if has_pair { 1.0 } else { -1e-6 })
        };
        let gains: Vec<(usize, f64)> = module.units.iter().map(gain).collect();
        self.layout.best_connected(&gains, 0.0)
    }

    pub fn is_large_enough(&self, module: &Module) -> bool {
        module.genes.len() >= self.settings.min_genes
            && module.units.len() >= self.settings.min_units
    }
}
