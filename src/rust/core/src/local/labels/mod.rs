//! Labels from what users have: copy numbers, gene trees and codon alignments.

pub mod ancestral_codons;
pub mod birth_death;
pub mod branches;
pub mod codons;
pub mod copy_numbers;
pub mod relative_rates;
pub mod yn00;
