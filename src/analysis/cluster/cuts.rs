//! How good a partition is, by the weight of the edges that leave each part and of all that touch it.

use crate::graph::Graph;

/// The cut and the volume of each part of a partition.
pub(super) struct Cuts {
    parts: Vec<Part>,
    total_volume: f64,
}

#[derive(Clone, Copy, Default)]
struct Part {
    /// The weight of the edges that leave the part.
    cut: f64,
    /// The sum of its nodes' degrees.
    volume: f64,
}

impl Cuts {
    /// Measures the partition in which node i belongs to part `labels[i]`.
    pub fn of(graph: &Graph, labels: &[usize]) -> Self {
        let mut parts = vec![Part::default(); label_count(labels)];
        for (i, degree) in graph.degrees().into_iter().enumerate() {
            let leaving = graph.neighbors(i).filter(|&(j, _)| labels[j] != labels[i]);
            let part = &mut parts[labels[i]];
            part.cut += leaving.map(|(_, weight)| weight).sum::<f64>();
            part.volume += degree;
        }
        let total_volume = parts.iter().map(|part| part.volume).sum();
        Self { parts, total_volume }
    }

    /// The weight of the edges between parts. Each is in the cut of both its ends.
    pub fn weight_between(&self) -> f64 {
        self.parts.iter().fold(0.0, |sum, part| sum + part.cut) / 2.0
    }

    /// Σ cut/volume (Shi and Malik 2000).
    pub fn normalized_cut(&self) -> f64 {
        self.parts.iter().map(|part| ratio_or_zero(part.cut, part.volume)).sum()
    }

    /// Each part's cut over the smaller of its volume and the rest's.
    pub fn conductances(&self) -> Vec<f64> {
        let volumes = VolumesAround::new(&self.parts.iter().map(|part| part.volume).collect::<Vec<f64>>());
        let conductance = |(index, part): (usize, &Part)| {
            ratio_or_zero(part.cut, part.volume.min(volumes.before[index] + volumes.from[index + 1]))
        };
        self.parts.iter().enumerate().map(conductance).collect()
    }

    /// The share of the weight inside the parts, less what chance would put there (Newman and Girvan 2004).
    pub fn modularity(&self) -> f64 {
        let contribution = |part: &Part| {
            let inside = ratio_or_zero(part.volume - part.cut, self.total_volume);
            let by_chance = ratio_or_zero(part.volume, self.total_volume).powi(2);
            inside - by_chance
        };
        self.parts.iter().map(contribution).sum()
    }
}

/// The sums of a list of volumes on either side of each place. Taking one side from the total could cancel all of the other.
pub(super) struct VolumesAround {
    pub before: Vec<f64>,
    pub from: Vec<f64>,
}

impl VolumesAround {
    /// The places run from 0 to the number of `volumes`.
    pub fn new(volumes: &[f64]) -> Self {
        let n = volumes.len();
        let mut before = vec![0.0; n + 1];
        let mut from = vec![0.0; n + 1];
        for place in 0..n {
            before[place + 1] = before[place] + volumes[place];
            from[n - 1 - place] = from[n - place] + volumes[n - 1 - place];
        }
        Self { before, from }
    }
}

/// The number of parts, for labels that count from 0.
pub(super) fn label_count(labels: &[usize]) -> usize {
    labels.iter().max().map_or(0, |last| last + 1)
}

/// A part without edges has no volume, and should add nothing to a score.
fn ratio_or_zero(weight: f64, volume: f64) -> f64 {
    if volume > 0.0 { weight / volume } else { 0.0 }
}
