//! A hash of a data set. Stored records of runs have it in their keys, so not a bit of it may change.

use super::mapped::MappedFeatures;
use super::{Dataset, Examples, Features, Labels};
use crate::hash;

impl Dataset {
    /// A hash of all that training sees.
    pub(crate) fn digest(&self) -> u64 {
        let mut digest = Digest(self.graph.fingerprint() ^ u64::from(self.graph.is_directed()));
        digest.add_list(self.graph.nodes().iter().chain(self.examples().iter()).map(hash::text));

        digest.add_matrix(self.features());
        digest.add_matrix(self.tags());
        digest.add_matrix(if let Examples::Signals(_, values) = &self.examples {
            Some(values)
        } else {
            None
        });
        digest.add_labels(self.labels());
        digest.add_labels(self.membership());

        for part in self.splits.iter().flat_map(|split| split.iter()) {
            digest.add(part.map_or(0, |part| hash::text(part.name())));
        }
        digest.end_list();

        if let Some(relations) = &self.relations {
            for &([source, target], relation) in &relations.arcs {
                digest.add(source.into());
                digest.add(target.into());
                digest.add(relation.into());
            }
        }
        digest.end_list();

        for edge in self.examples.edges() {
            digest.add(edge.ends[0].into());
            digest.add(edge.ends[1].into());
            digest.add(edge.snapshot.into());
            digest.add(edge.weight.to_bits());
        }
        digest.end_list();

        // A data set without categories and targets must keep its hash, so these add nothing when they are absent.
        for (name, values) in self.features().into_iter().flat_map(Features::categories) {
            digest.add(hash::text(name));
            digest.add_labels(Some(values));
        }
        if let Some(targets) = self.targets() {
            for j in 0..targets.names().len() {
                let rows = 0..targets.values().nrows();
                digest.add_list(rows.map(|i| targets.get(i, j).map_or(u64::MAX, f64::to_bits)));
            }
        }
        if let Some(MappedFeatures { matrix, .. }) = &self.mapped_features {
            for i in 0..matrix.rows {
                digest.add_list((0..matrix.width()).map(|j| matrix.get(i, j).to_bits()));
            }
        }
        digest.0
    }
}

/// A running hash of lists of words. The end of a list changes it too, so it matters which list a word is in.
struct Digest(u64);

impl Digest {
    fn add(&mut self, word: u64) {
        self.0 = hash::pair(self.0, word);
    }

    fn end_list(&mut self) {
        self.0 = hash::mix(self.0);
    }

    fn add_list(&mut self, words: impl IntoIterator<Item = u64>) {
        for word in words {
            self.add(word);
        }
        self.end_list();
    }

    /// Adds a list that holds the width, and a list for each row. No matrix is one empty list.
    fn add_matrix(&mut self, matrix: Option<&Features>) {
        let Some(matrix) = matrix else { return self.end_list() };
        self.add_list([matrix.width() as u64]);
        for i in 0..matrix.height() {
            self.add_list(matrix.row(i).flat_map(|(j, value)| [j as u64, value.to_bits()]));
        }
    }

    /// Adds a list of the labels' names, with 0 for an example that has none.
    fn add_labels(&mut self, labels: Option<&Labels>) {
        let Some(labels) = labels else { return self.end_list() };
        self.add_list((0..labels.len()).map(|i| labels.name(i).map_or(0, hash::text)));
    }
}
