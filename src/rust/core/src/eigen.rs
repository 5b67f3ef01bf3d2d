//! The eigenvalues and eigenvectors of a symmetric matrix.
//!
//! Where eigenvalues repeat, nalgebra 0.33 now and then leaves a 2 × 2 block unsolved or swaps its
//! eigenvalues. Its vectors are still orthogonal, so Jacobi rotations finish the job; most often none
//! is needed.

use nalgebra::{DMatrix, Dyn, SymmetricEigen};

const MAX_SWEEPS: usize = 30;

pub fn symmetric_eigen(matrix: DMatrix<f64>) -> SymmetricEigen<f64, Dyn> {
    let size = matrix.nrows();
    let mut vectors = matrix.clone().symmetric_eigen().eigenvectors;
    let negligible = 1e-14 * matrix.amax();
    let mut rest = vectors.transpose() * matrix * &vectors;
    for _ in 0..MAX_SWEEPS {
        let mut rotated = false;
        for (p, q) in (0..size).flat_map(|q| (0..q).map(move |p| (p, q))) {
            if rest[(p, q)].abs() > negligible {
                let angle = 0.5 * (2.0 * rest[(p, q)] / (rest[(p, p)] - rest[(q, q)])).atan();
                rotate_columns(&mut vectors, p, q, angle);
                rotate_columns(&mut rest, p, q, angle);
                rest.transpose_mut();
                rotate_columns(&mut rest, p, q, angle);
                rotated = true;
            }
        }
        if !rotated {
            break;
        }
    }
    SymmetricEigen {
        eigenvalues: rest.diagonal(),
        eigenvectors: vectors,
    }
}

fn rotate_columns(matrix: &mut DMatrix<f64>, p: usize, q: usize, angle: f64) {
    let (sin, cos) = angle.sin_cos();
    for mut row in matrix.row_iter_mut() {
        (row[p], row[q]) = (cos * row[p] + sin * row[q], cos * row[q] - sin * row[p]);
    }
}
