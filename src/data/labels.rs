//! The class of each node that has one.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

/// A class name for some of the nodes. Classes are sorted: as numbers if all are, and otherwise as text.
///
/// Names that Unicode counts as the same text, such as é in one code point and in two, are one class.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    classes: Vec<String>,
    /// For each node, the index of its class.
    indices: Vec<Option<u32>>,
}

impl Labels {
    /// A label, or none, for each node in order.
    pub fn new(labels: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Self {
        let mut builder = LabelsBuilder::default();
        for label in labels {
            builder.push(label.as_ref().map(AsRef::as_ref));
        }
        builder.finish()
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of nodes, labelled or not.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The index of node `i`'s class among the [`classes`](Self::classes), if it has one.
    pub fn class(&self, i: usize) -> Option<usize> {
        let index = self.indices.get(i).copied().flatten()?;
        Some(index as usize)
    }

    /// The name of node `i`'s class, if it has one.
    pub fn name(&self, i: usize) -> Option<&str> {
        Some(&self.classes[self.class(i)?])
    }

    /// How many nodes each class has.
    pub(crate) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        for &class in self.indices.iter().flatten() {
            sizes[class as usize] += 1;
        }
        sizes
    }

    /// The labels in which node i has the class that node `former[i]` had. A class without nodes is dropped.
    pub(super) fn rearranged(&self, former: &[Option<usize>]) -> Self {
        Self::new(former.iter().map(|&old| self.name(old?)))
    }
}

/// Collects labels. Until it finishes, the classes are numbered in the order in which they first appear.
#[derive(Default)]
pub(crate) struct LabelsBuilder {
    class_numbers: HashMap<String, u32>,
    /// For each node so far, the number of its class.
    node_numbers: Vec<Option<u32>>,
}

impl LabelsBuilder {
    pub fn push(&mut self, label: Option<&str>) {
        let number = label.map(|name| self.number_of(name));
        self.node_numbers.push(number);
    }

    /// An estimate of the memory that the classes take, with the sorting that [`Self::finish`] does.
    pub fn class_bytes(&self) -> usize {
        const BYTES_PER_CLASS: usize = 144;
        BYTES_PER_CLASS * self.class_numbers.len()
    }

    /// The number of a class, which is added if it is new.
    fn number_of(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.class_numbers.get(name) {
            return number;
        }
        let number = self.class_numbers.len() as u32;
        self.class_numbers.insert(name.into(), number);
        number
    }

    /// Sorts the classes, and renumbers them in that order.
    pub fn finish(self) -> Labels {
        let mut sorted: Vec<(String, u32)> = self.class_numbers.into_iter().collect();
        sorted.sort();
        if sorted.iter().all(|(name, _)| name.parse::<i64>().is_ok()) {
            // This sort is stable, so 01 and 1 keep their order as text.
            sorted.sort_by_cached_key(|(name, _)| name.parse::<i64>().ok());
        }
        let mut classes = Vec::with_capacity(sorted.len());
        let mut index_of_number = vec![0; sorted.len()];
        let mut index_of_text: HashMap<String, u32> = HashMap::default();
        for (name, number) in sorted {
            let index = *index_of_text.entry(name.nfc().collect()).or_insert(classes.len() as u32);
            index_of_number[number as usize] = index;
            if index as usize == classes.len() {
                classes.push(name);
            }
        }
        let indices =
            self.node_numbers.into_iter().map(|number| Some(index_of_number[number? as usize])).collect();
        Labels { classes, indices }
    }
}
