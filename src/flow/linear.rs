//! Sparse linear equations, in an order of operations that is the same on every platform.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The factors of the unknowns, by their numbers, and what the sum must be.
type Equation = (Vec<(usize, f64)>, f64);

/// An equation that is being reduced.
struct Row {
    factors: Vec<Option<f64>>,
    columns: BinaryHeap<Reverse<usize>>,
}

impl Row {
    fn add(&mut self, column: usize, factor: f64) {
        *self.factors[column].get_or_insert_with(|| {
            self.columns.push(Reverse(column));
            0.0
        }) += factor;
    }

    fn take_first(&mut self) -> Option<(usize, f64)> {
        let Reverse(column) = self.columns.pop()?;
        Some((column, self.factors[column].take()?))
    }
}

/// Gaussian elimination in the order given, unless that uses up the `budget` of steps. Each equation has a
/// term for the unknown of its own number.
///
/// A pivot that is not positive belongs to a loop that gives back all that it takes, or more. Its solution is
/// the point from which the loop runs away. Unless `any` will do, it gets a long step along that run instead.
pub(super) fn solve(
    equations: impl ExactSizeIterator<Item = Equation>,
    any: bool,
    budget: &mut u64,
) -> Option<Vec<f64>> {
    let (factors, columns) = (vec![None; equations.len()], BinaryHeap::new());
    let (mut row, mut done) = (Row { factors, columns }, Vec::<Equation>::new());
    for (own, (terms, mut sum)) in equations.enumerate() {
        let least = 1e-9
            * terms
                .iter()
                .filter(|it| it.0 == own)
                .map(|it| it.1.abs())
                .sum::<f64>();
        terms
            .iter()
            .for_each(|&(column, factor)| row.add(column, factor));
        let pivot = loop {
            let (column, factor) = row.take_first()?;
            let Some((terms, known)) = done.get(column) else {
                break if any && factor < -least {
                    factor
                } else {
                    factor.max(least)
                };
            };
            *budget = budget.checked_sub(terms.len() as u64)?;
            terms
                .iter()
                .for_each(|&(column, it)| row.add(column, -factor * it));
            sum -= factor * known;
        };
        let terms =
            std::iter::from_fn(|| row.take_first()).map(|(column, it)| (column, it / pivot));
        done.push((terms.collect(), sum / pivot));
    }
    let mut values = vec![0.0; done.len()];
    for (own, (terms, sum)) in done.iter().enumerate().rev() {
        values[own] = (terms.iter()).fold(*sum, |rest, &(it, factor)| rest - factor * values[it]);
    }
    values.iter().all(|it| it.is_finite()).then_some(values)
}
