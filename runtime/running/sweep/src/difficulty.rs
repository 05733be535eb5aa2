//! How hard each scenario is by its static features, after SteerPlex (Berseth, Kapadia and Faloutsos, 2013).

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::report::Row;
use crate::statistics::{correlation, eigenpairs, mean, rank_correlation, standardized};

const BANDS: usize = 5;
const MOST_FEATURES: usize = 200;

/// The runs whose scores lie in one fifth of their order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Band {
    /// The lowest and the highest.
    pub scores: [f64; 2],
    pub runs: usize,
    pub success_rate: f64,
    /// The mean of each.
    pub metrics: IndexMap<String, f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difficulty {
    pub graph: String,
    pub weights: IndexMap<String, f64>,
    pub bands: Vec<Band>,
    /// Spearman's, of the score with success and with each metric that varies.
    pub rank_correlations: IndexMap<String, f64>,
    /// One for each run, in the order of the groups.
    #[serde(skip)]
    pub scores: Vec<f64>,
}

/// Each feature's share of the variance that the principal components carry. Those count that carry at
/// least as much as one feature does: over all components, every feature would have the same share.
fn weights(columns: &[Vec<f64>]) -> Vec<f64> {
    let row = |one: &Vec<f64>| columns.iter().map(|other| correlation(one, other)).collect();
    let mut principal = eigenpairs(columns.iter().map(row).collect());
    principal.retain(|(variance, _)| *variance > 1.0 - 1e-9);
    let total: f64 = principal.iter().map(|(variance, _)| variance).sum();
    let carried = |feature: usize| {
        principal.iter().map(|(variance, direction)| variance * direction[feature].powi(2)).sum::<f64>()
    };
    (0..columns.len()).map(|feature| carried(feature) / total).collect()
}

impl Difficulty {
    /// `None` unless some feature varies.
    pub(crate) fn of(graph: &str, rows: &[&Row]) -> Option<Self> {
        let names: IndexSet<&str> =
            rows.iter().flat_map(|row| row.features.keys()).map(|name| &**name).collect();
        let column = |name: &str| {
            standardized(&Vec::from_iter(
                rows.iter().map(|row| row.features.get(name).copied().unwrap_or(0.0)),
            ))
        };
        let (names, columns): (Vec<&str>, Vec<_>) =
            names.into_iter().filter_map(|name| Some((name, column(name)?))).take(MOST_FEATURES).unzip();
        let weights = (!columns.is_empty()).then(|| weights(&columns))?;
        let scores = Vec::from_iter((0..rows.len()).map(|run| {
            columns.iter().zip(&weights).map(|(column, weight)| column[run] * weight).sum::<f64>()
        }));

        let mut order: Vec<(f64, &Row)> = scores.iter().copied().zip(rows.iter().copied()).collect();
        order.sort_by(|one, other| one.0.total_cmp(&other.0));
        let metrics: IndexSet<&str> =
            rows.iter().flat_map(|row| row.metrics.keys()).map(|name| &**name).collect();
        let band = |runs: &[(f64, &Row)]| {
            let mean_of = |value: &dyn Fn(&Row) -> Option<f64>| {
                mean(&Vec::from_iter(runs.iter().filter_map(|(_, row)| value(row))))
            };
            Some(Band {
                scores: [runs.first()?.0, runs.last()?.0],
                runs: runs.len(),
                success_rate: mean_of(&|row| Some(row.success())),
                metrics: metrics
                    .iter()
                    .map(|&name| (name.into(), mean_of(&|row| row.metrics.get(name).copied())))
                    .collect(),
            })
        };
        let with = |name: &str, value: &dyn Fn(&Row) -> Option<f64>| {
            Some((
                name.to_owned(),
                rank_correlation(order.iter().filter_map(|(score, row)| Some((*score, value(row)?))))?,
            ))
        };
        let of_metrics = metrics.iter().filter_map(|&name| with(name, &|row| row.metrics.get(name).copied()));
        Some(Self {
            graph: graph.into(),
            weights: names.into_iter().map(String::from).zip(weights).collect(),
            bands: (0..BANDS)
                .filter_map(|index| {
                    band(&order[index * order.len() / BANDS..(index + 1) * order.len() / BANDS])
                })
                .collect(),
            rank_correlations: with("success", &|row| Some(row.success()))
                .into_iter()
                .chain(of_metrics)
                .collect(),
            scores,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_that_move_together_carry_the_weight() {
        let columns = [[1.0, 2.0, 3.0, 4.0], [2.0, 4.0, 6.0, 8.0], [1.0, -1.0, -0.8, 1.2]]
            .map(|column| standardized(&column).unwrap());
        let found = weights(&columns);
        assert!(
            (found[0] - found[1]).abs() < 1e-9
                && found[2] < 0.05
                && (found.iter().sum::<f64>() - 1.0).abs() < 1e-9,
            "{found:?}"
        );
    }
}
