//! Whether linear equations and inequalities can hold together, by Fourier–Motzkin elimination.
//!
//! It reasons over the rationals, so "no" is certain and "yes" may be wrong for integers.

/// The constant, then a coefficient for each variable. Missing ones are zero.
pub(super) type Row = Vec<i128>;

/// With more inequalities than this, the answer is "yes".
const MOST_ROWS: usize = 256;

#[derive(Clone, Default)]
pub(super) struct System {
    /// Rows that equal zero.
    pub zero: Vec<Row>,
    /// Rows that are at least zero.
    pub not_negative: Vec<Row>,
}

impl System {
    pub fn may_hold(self) -> bool {
        self.solve().unwrap_or(true)
    }

    /// Gives `None` where the numbers or the rows grow too far.
    fn solve(mut self) -> Option<bool> {
        while let Some(equation) = self.zero.pop() {
            let Some(variable) = first_variable(&equation) else {
                if at(&equation, 0) != 0 {
                    return Some(false);
                }
                continue;
            };
            for row in self.zero.iter_mut().chain(&mut self.not_negative) {
                if at(row, variable) != 0 {
                    *row = cancel(row, &equation, variable)?;
                }
            }
        }
        let mut rows = self.not_negative;
        loop {
            if rows.iter().any(|row| first_variable(row).is_none() && at(row, 0) < 0) {
                return Some(false);
            }
            let Some(variable) = cheapest_variable(&rows) else { return Some(true) };
            let (bounds, rest): (Vec<_>, _) =
                rows.into_iter().partition(|it| at(it, variable) != 0);
            rows = rest;
            for lower in bounds.iter().filter(|row| row[variable] > 0) {
                for upper in bounds.iter().filter(|row| row[variable] < 0) {
                    rows.push(cancel(lower, upper, variable)?);
                }
            }
            if rows.len() > MOST_ROWS {
                return None;
            }
        }
    }
}

fn at(row: &Row, position: usize) -> i128 {
    row.get(position).copied().unwrap_or(0)
}

fn first_variable(row: &Row) -> Option<usize> {
    (1..row.len()).find(|&variable| row[variable] != 0)
}

/// The variable whose elimination makes the fewest rows.
fn cheapest_variable(rows: &[Row]) -> Option<usize> {
    let count = |variable, sign| rows.iter().filter(|it| at(it, variable).signum() == sign).count();
    let variables = 1..rows.iter().map(Vec::len).max()?;
    let counts = variables.map(|variable| (variable, count(variable, 1), count(variable, -1)));
    let present = counts.filter(|&(_, lower, upper)| lower + upper > 0);
    present.min_by_key(|&(_, lower, upper)| lower * upper).map(|it| it.0)
}

/// A positive multiple of `row` plus a multiple of `other`, in which `variable` is gone.
fn cancel(row: &Row, other: &Row, variable: usize) -> Option<Row> {
    let (own, theirs) = (other[variable].checked_abs()?, row[variable].checked_neg()?);
    let theirs = theirs.checked_mul(other[variable].signum())?;
    let entry = |it| at(row, it).checked_mul(own)?.checked_add(at(other, it).checked_mul(theirs)?);
    (0..row.len().max(other.len())).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn never_denies_a_solution_and_finds_contradictions() {
        let mut seed = 1u64;
        let mut small = move || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            i128::from((seed >> 33) % 7) - 3
        };
        let mut denied = 0;
        for _ in 0..500 {
            let mut rows = |count| (0..count).map(|_| vec![small(), small(), small()]).collect();
            let system = System { zero: rows(1), not_negative: rows(3) };
            let holds = |(x, y): (i128, i128)| {
                let value = |row: &Row| row[0] + row[1] * x + row[2] * y;
                system.zero.iter().all(|row| value(row) == 0)
                    && system.not_negative.iter().all(|row| value(row) >= 0)
            };
            let has_solution = (-9..=9).flat_map(|x| (-9..=9).map(move |y| (x, y))).any(holds);
            let may_hold = system.may_hold();
            assert!(may_hold || !has_solution);
            denied += usize::from(!may_hold);
        }
        assert!(denied > 100, "only {denied} systems were denied");
    }
}
