//! The scoring kernels on random data, for `cargo xtask bench`.

use std::hint::black_box;

use relsep_core::BitSet;

use super::pulls::{PARENTS, Pulls, Sums};
use super::scan::{BINS, WIDTH, histograms};
use crate::cuts::MAX_CUTS;
use crate::kernels::{differentiate, sum_over};

/// Gives `time` each kernel, with its name, the rows that it reads and the bytes that it moves.
pub fn time_kernels(rows: usize, mut time: impl FnMut(&str, usize, usize, &mut dyn FnMut())) {
    let mut rng = fastrand::Rng::with_seed(1);
    let odds: Vec<f32> = (0..rows).map(|_| 4.0 * rng.f32() - 2.0).collect();
    let signs: Vec<f32> = (0..rows).map(|_| [1.0, -1.0][rng.usize(..2)]).collect();
    let sets = [(); PARENTS].map(|()| BitSet::from_fn(rows, |_| rng.bool()));
    let (mut gradients, mut curvatures) = (vec![0.0; rows], vec![0.0; rows]);

    time(
        "Loss, gradients and curvatures",
        rows,
        16 * rows,
        &mut || {
            black_box(differentiate(
                &odds,
                &signs,
                &mut gradients,
                &mut curvatures,
            ));
        },
    );
    time(
        "Gradient of one feature",
        rows,
        4 * rows + rows / 8,
        &mut || {
            black_box(sum_over(gradients.as_chunks().0, &sets[0]));
        },
    );

    // A scan reads a sample of the rows, so it gets few enough that most of them are drawn.
    let few = rows.min(1 << 15);
    let pulls: Vec<_> = (0..few).map(|at| [gradients[at], curvatures[at]]).collect();
    let panel = Pulls::new(&pulls, few).panel(&sets.each_ref().map(|set| (set, false)));
    let bins = |()| Vec::from_iter((0..few).map(|_| rng.u8(..=MAX_CUTS as u8)));
    let (columns, read) = ([(); WIDTH].map(bins), panel.rows.len());
    let mut sums = [[Sums::default(); BINS]; WIDTH];
    let name = format!("Histograms of {WIDTH} columns within {PARENTS} features");
    time(
        &name,
        read,
        read * (4 + size_of::<Sums>() + WIDTH),
        &mut || {
            let columns = columns.each_ref().map(|bins| &bins[..]);
            histograms(&panel, columns, black_box(&mut sums));
        },
    );
}
