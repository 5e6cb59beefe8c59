//! The scoring kernels on random data, for `cargo xtask bench`.

use std::hint::black_box;

use relsep_core::{BitSet, Examples, Tuples};

use super::gradients::{Gradients, PARENTS, Sums};
use super::scan::{EMPTY, WIDTH, histograms};
use crate::cuts::MAX_CUTS;
use crate::objective::Objective;

/// Gives `time` each kernel, with its name, the rows that it reads and the bytes that it moves.
pub fn time_kernels(rows: usize, mut time: impl FnMut(&str, usize, usize, &mut dyn FnMut())) {
    let mut rng = fastrand::Rng::with_seed(1);
    let sets = [(); PARENTS].map(|()| BitSet::from_fn(rows, |_| rng.bool()));
    let examples = Examples::binary(Tuples::new(1, (0..rows as u32).collect()), |_| rng.bool());
    let mut model = (Objective::new(&examples).bare(&BitSet::full(rows))).remove(0);

    time(
        "Loss, gradients and curvatures",
        rows,
        24 * rows,
        &mut || model.evaluate(),
    );
    time(
        "Gradient of one feature",
        rows,
        4 * rows + rows / 8,
        &mut || {
            black_box(model.gradient(&sets[0]));
        },
    );

    // A scan reads a sample of the rows, so it gets few enough that most of them are drawn.
    let few = rows.min(1 << 15);
    let panel =
        Gradients::new(&model.slopes()[..few], few).panel(&sets.each_ref().map(|set| (set, false)));
    let bins = |()| Vec::from_iter((0..few).map(|_| rng.u8(..=MAX_CUTS as u8)));
    let (columns, read) = ([(); WIDTH].map(bins), panel.rows.len());
    let mut sums = [EMPTY; WIDTH];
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
