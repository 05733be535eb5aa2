//! The little statistics that a report needs.

use serde::Serialize;

/// For 95% confidence.
const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Distribution {
    pub mean: f64,
    /// The sample's standard deviation.
    pub deviation: f64,
    pub min: f64,
    pub p5: f64,
    pub median: f64,
    pub p95: f64,
    pub max: f64,
}

impl Distribution {
    /// `None` without values.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        let (mean, last) = (mean(&values), values.len().checked_sub(1)?);
        let quantile = |share: f64| {
            let index = share * last as f64;
            values[index as usize] + index.fract() * (values[index.ceil() as usize] - values[index as usize])
        };
        let deviation =
            (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / last.max(1) as f64).sqrt();
        Some(Self {
            mean,
            deviation,
            min: values[0],
            p5: quantile(0.05),
            median: quantile(0.5),
            p95: quantile(0.95),
            max: values[last],
        })
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// Wilson's score interval, which also holds at rates near 0 and 1.
pub(crate) fn rate_interval(successes: usize, runs: usize) -> [f64; 2] {
    let (successes, runs) = (successes as f64, runs.max(1) as f64);
    let spread = Z * (successes * (runs - successes) / runs + Z * Z / 4.0).sqrt();
    let [low, high] = [-spread, spread].map(|side| (successes + Z * Z / 2.0 + side) / (runs + Z * Z));
    [low.clamp(0.0, successes / runs), high.clamp(successes / runs, 1.0)]
}

/// The mean, with its interval by Student's t. One value gives no interval, and so the mean itself.
pub(crate) fn mean_interval(values: &[f64]) -> Option<(f64, [f64; 2])> {
    const T: [f64; 5] = [0.0, 12.706, 4.303, 3.182, 2.776];
    let (spread, free) = (Distribution::of(values.iter().copied())?, values.len() as f64 - 1.0);
    // Beyond the table, this series is within 0.5%.
    let t = T.get(values.len() - 1).copied().unwrap_or(Z + 2.372 / free + 2.823 / (free * free));
    let half = t * spread.deviation / (free + 1.0).sqrt();
    Some((spread.mean, [spread.mean - half, spread.mean + half]))
}

/// Equal values share their mean rank.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: &f64| {
        (sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value))
            as f64
            / 2.0
    };
    values.iter().map(rank).collect()
}

/// With mean 0 and deviation 1; `None` if all are the same.
pub(crate) fn standardized(values: &[f64]) -> Option<Vec<f64>> {
    let spread = Distribution::of(values.iter().copied())
        .filter(|spread| spread.min < spread.max && spread.deviation.is_normal())?;
    Some(values.iter().map(|value| (value - spread.mean) / spread.deviation).collect())
}

/// Of two standardized series.
pub(crate) fn correlation(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum::<f64>() / (one.len() - 1) as f64
}

/// Spearman's; `None` if either side does not vary.
pub(crate) fn rank_correlation(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let (one, other): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
    Some(correlation(&standardized(&ranks(&one))?, &standardized(&ranks(&other))?))
}

/// The eigenvalues of a correlation matrix, each with its unit eigenvector.
///
/// Jacobi rotations make the rows orthogonal. As the matrix is symmetric and has no negative eigenvalue, each row
/// is then an eigenvector times its eigenvalue. The vector of an eigenvalue near 0 has no meaning.
pub(crate) fn eigenpairs(mut rows: Vec<Vec<f64>>) -> Vec<(f64, Vec<f64>)> {
    const MOST_SWEEPS: usize = 60;
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(x, y)| x * y).sum::<f64>();
    for _ in 0..MOST_SWEEPS {
        let mut has_rotated = false;
        for index in 1..rows.len() {
            let (earlier, later) = rows.split_at_mut(index);
            let other = &mut later[0];
            for one in earlier {
                let overlap = dot(one, other);
                if overlap.abs() > 1e-13 {
                    has_rotated = true;
                    let (sin, cos) =
                        (0.5 * (2.0 * overlap / (dot(one, one) - dot(other, other))).atan()).sin_cos();
                    for (x, y) in one.iter_mut().zip(other.iter_mut()) {
                        (*x, *y) = (cos * *x + sin * *y, cos * *y - sin * *x);
                    }
                }
            }
        }
        if !has_rotated {
            break;
        }
    }
    let pair = |row: Vec<f64>| {
        let length = dot(&row, &row).sqrt();
        (length, row.iter().map(|x| x / length).collect())
    };
    rows.into_iter().map(pair).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eigenpairs_solve_their_equation_also_with_repeated_features() {
        let column = |feature: u64| {
            let draw =
                |run: u64| arbitree_core::random::unit(arbitree_core::random::mix(feature % 17, run << 8));
            standardized(&Vec::from_iter((0..30).map(draw))).unwrap()
        };
        let columns = Vec::from_iter((0..40).map(column));
        let row = |one: &Vec<f64>| Vec::from_iter(columns.iter().map(|other| correlation(one, other)));
        let matrix = Vec::from_iter(columns.iter().map(row));
        let pairs = eigenpairs(matrix.clone());
        assert!((pairs.iter().map(|(value, _)| value).sum::<f64>() - 40.0).abs() < 1e-5);
        for (value, vector) in pairs.iter().filter(|(value, _)| *value > 0.5) {
            for (row, expected) in matrix.iter().zip(vector) {
                let found: f64 = row.iter().zip(vector).map(|(x, y)| x * y).sum();
                assert!((found - value * expected).abs() < 1e-9, "{found} against {}", value * expected);
            }
        }
    }

    #[test]
    fn figures_agree_with_worked_examples() {
        let close = |found: f64, expected: f64| assert!((found - expected).abs() < 1e-3, "{found}");
        close(rate_interval(8, 10)[0], 0.490);
        close(rate_interval(8, 10)[1], 0.943);
        close(rate_interval(0, 20)[1], 0.161);
        close(rank_correlation([(1.0, 5.0), (2.0, 6.0), (3.0, 7.0), (4.0, 8.0), (5.0, 7.0)]).unwrap(), 0.821);
        assert_eq!(rank_correlation([(1.0, 2.0), (2.0, 2.0)]), None);
        let spread = Distribution::of([4.0, 1.0, 3.0, 2.0]).unwrap();
        assert_eq!((spread.mean, spread.median, spread.max), (2.5, 2.5, 4.0));
        close(spread.deviation, 1.291);
        close(spread.p95, 3.85);
        close(mean_interval(&[4.0, 1.0, 3.0, 2.0]).unwrap().1[1], 4.554);
    }
}
