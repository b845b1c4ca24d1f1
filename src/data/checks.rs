//! What is asked of a data set as a whole before it is trained on.

use super::{Dataset, Examples, Labels, Task};
use crate::error::quoted;
use crate::hash;
use crate::note::Note;

impl Dataset {
    /// A hash of all that training sees. Records of runs depend on it.
    pub(crate) fn digest(&self) -> u64 {
        let mut sum = self.graph.fingerprint() ^ u64::from(self.graph.is_directed());
        let mut add = |values: &mut dyn Iterator<Item = u64>| sum = hash::mix(values.fold(sum, hash::pair));
        add(&mut self.graph.nodes().iter().chain(self.examples().iter()).map(hash::text));
        let signals = if let Examples::Signals(_, values) = &self.examples { Some(values) } else { None };
        for table in [self.features(), self.tags(), signals] {
            add(&mut table.iter().map(|own| own.width() as u64));
            for row in table.iter().flat_map(|own| own.matrix.rows()) {
                add(&mut row.flat_map(|(j, value)| [j as u64, value.to_bits()]));
            }
        }
        for labels in [self.labels(), self.membership()] {
            add(&mut labels.iter().flat_map(|own| (0..own.len()).map(|i| own.name(i).map_or(0, hash::text))));
        }
        add(&mut self
            .splits
            .iter()
            .flat_map(|split| split.iter())
            .map(|part| part.map_or(0, |own| hash::text(own.name()))));
        add(&mut self
            .relations
            .iter()
            .flat_map(|own| &own.arcs)
            .flat_map(|&([i, j], kind)| [i, j, kind])
            .map(u64::from));
        add(&mut self.events().iter().flat_map(|own| {
            [own.ends[0].into(), own.ends[1].into(), own.snapshot.into(), own.weight.to_bits()]
        }));
        sum
    }

    /// Warnings about data that trains without a fault, and means nothing.
    pub(crate) fn warnings(&self) -> Vec<Note> {
        let leaks = [
            (self.labels().filter(|_| self.task() == Task::Nodes), "the label"),
            (self.membership(), "the number of its graph"),
        ];
        let leak = |(labels, what): (Option<&Labels>, &str)| {
            let name = self.feature_equal_to(labels?)?;
            Some(format!(
                "feature {name} equals {what}, so the accuracy means nothing; --signal-columns chooses the features"
            ))
        };
        let measured = self.labels().filter(|own| own.classes().len() > 20.max(own.len() / 2)).map(|own| {
            format!(
                "there are {} classes for {} {}; labels are classes, so round or bin a measured value",
                own.classes().len(),
                own.len(),
                self.task()
            )
        });
        let mut spellings = foldhash::HashMap::default();
        let alike = self.labels().iter().flat_map(|own| own.classes()).find_map(|class| {
            let first =
                spellings.insert(class.split_whitespace().collect::<String>().to_lowercase(), class)?;
            Some(format!(
                "the classes {} and {} differ only in spaces or case; spell each class one way",
                quoted(first),
                quoted(class)
            ))
        });
        leaks.into_iter().filter_map(leak).chain(measured).chain(alike).map(Note::warning).collect()
    }

    /// The name of a feature that is these labels themselves, as when one table serves for both.
    fn feature_equal_to(&self, labels: &Labels) -> Option<String> {
        let features = self.features().filter(|_| labels.classes().len() > 1)?;
        let values: Vec<f64> =
            labels.classes().iter().map(|class| class.parse().ok()).collect::<Option<_>>()?;
        let labelled = || (0..labels.len()).filter_map(|i| Some((i, values[labels.class(i)?])));
        let (first, label) = labelled().find(|(_, label)| *label != 0.0)?;
        let entry =
            |i: usize, j: usize| features.row(i).find(|entry| entry.0 == j).map_or(0.0, |entry| entry.1);
        let mut suspects = features.row(first).filter(|entry| entry.1 == label);
        let (column, _) = suspects.find(|&(j, _)| labelled().all(|(i, label)| entry(i, j) == label))?;
        Some(features.names().get(column).map_or(column.to_string(), |name| quoted(name)))
    }
}
