//! The class of each node that has one.

use foldhash::HashMap;

/// A class name for some of the nodes. Classes are sorted: as numbers if all are, and otherwise as text.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    classes: Vec<String>,
    of: Vec<Option<u32>>,
}

impl Labels {
    /// A label, or none, for each node in order.
    pub fn new(labels: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Self {
        let mut places: HashMap<String, u32> = HashMap::default();
        let mut place = |name: &str| match places.get(name) {
            Some(&place) => place,
            None => {
                let next = places.len() as u32;
                *places.entry(name.into()).or_insert(next)
            }
        };
        let first_seen: Vec<Option<u32>> =
            labels.into_iter().map(|label| Some(place(label?.as_ref()))).collect();
        let mut classes: Vec<(String, u32)> = places.into_iter().collect();
        classes.sort();
        if classes.iter().all(|class| class.0.parse::<i64>().is_ok()) {
            classes.sort_by_cached_key(|class| class.0.parse::<i64>().ok());
        }
        let mut rank = vec![0; classes.len()];
        classes.iter().zip(0..).for_each(|(class, place)| rank[class.1 as usize] = place);
        let of = first_seen.into_iter().map(|place| Some(rank[place? as usize])).collect();
        Self { classes: classes.into_iter().map(|class| class.0).collect(), of }
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of nodes, labelled or not.
    pub fn len(&self) -> usize {
        self.of.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.of.is_empty()
    }

    /// The place of node `i`'s class among the [`classes`](Self::classes), if it has one.
    pub fn class(&self, i: usize) -> Option<usize> {
        Some((*self.of.get(i)?)? as usize)
    }

    /// The name of node `i`'s class, if it has one.
    pub fn name(&self, i: usize) -> Option<&str> {
        Some(&self.classes[self.class(i)?])
    }

    pub(super) fn rearranged(&self, former: &[Option<usize>]) -> Self {
        Self::new(former.iter().map(|&old| self.name(old?)))
    }
}
