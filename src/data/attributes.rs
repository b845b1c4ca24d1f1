//! What a graph file says about its nodes, as text under names.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Labels;
use crate::error::Result;
use crate::graph::Nodes;

/// The nodes' attributes. The readers of signals, features and labels take their names in place of a
/// file's, given [`SignalOptions::attributes`](crate::io::SignalOptions::attributes). Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Attributes(Arc<[Attribute]>);

/// One attribute, as the file lists it.
#[derive(Clone, Debug, Default)]
struct Attribute {
    name: String,
    /// The value of a node that has none listed.
    default: Option<Box<str>>,
    /// Nodes and their values. If a node is listed twice, its last value holds.
    values: Vec<(u32, Box<str>)>,
}

/// An attribute with a cell for each node.
pub(crate) struct Column<'a> {
    pub name: &'a str,
    pub cells: Vec<Option<&'a str>>,
    /// Whether every cell that has a value holds a number.
    pub is_numeric: bool,
}

impl Attribute {
    /// The values of the first `node_count` nodes.
    fn column(&self, node_count: usize) -> Column<'_> {
        let mut cells = vec![self.default.as_deref(); node_count];
        for (node, value) in &self.values {
            if let Some(cell) = cells.get_mut(*node as usize) {
                *cell = Some(value);
            }
        }
        let is_numeric = cells.iter().flatten().all(|cell| is_number(cell));
        Column { name: &self.name, cells, is_numeric }
    }

    /// The same attribute, where `new_index` has each node's new index if it is kept.
    fn renumbered(&self, new_index: &[Option<u32>]) -> Self {
        let mut values = Vec::new();
        for (node, value) in &self.values {
            if let Some(&Some(node)) = new_index.get(*node as usize) {
                values.push((node, value.clone()));
            }
        }
        Self { name: self.name.clone(), default: self.default.clone(), values }
    }
}

/// Whether a cell is a finite number. One with a leading zero, such as 007, is taken for a name.
fn is_number(cell: &str) -> bool {
    let has_leading_zero = matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    cell.parse().is_ok_and(f64::is_finite) && !has_leading_zero
}

impl Attributes {
    /// Their names. The items of a list are `NAME.0`, `NAME.1`, ….
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|attribute| attribute.name.as_str())
    }

    /// The attribute `label` or `name`, if it tells so many nodes apart, and so is what people call them.
    pub fn names_of_nodes(&self, node_count: usize) -> Option<Labels> {
        /// A few nodes may share a name, as two books do a title.
        const MIN_DISTINCT_SHARE: f64 = 0.9;

        let columns = ["label", "name"].into_iter().flat_map(|name| self.named(name, node_count));
        let mut candidates = columns.map(|column| Labels::new(column.cells));
        candidates.find(|names| names.classes().len() as f64 >= MIN_DISTINCT_SHARE * node_count as f64)
    }

    /// Their names, where a list is named once in place of all its items.
    pub(crate) fn names_of_wholes(&self) -> Vec<&str> {
        // It takes a first item to make a list, so that a name such as `pm2.5` stays as it is.
        let lists: HashSet<&str> = self.names().filter_map(|name| name.strip_suffix(".0")).collect();
        let mut seen = HashSet::default();
        let mut wholes = Vec::new();
        for name in self.names() {
            let whole = match name.rsplit_once('.') {
                Some((list, index)) if lists.contains(list) && index.parse::<usize>().is_ok() => list,
                _ => name,
            };
            if seen.insert(whole) {
                wholes.push(whole);
            }
        }
        wholes
    }

    /// Every attribute, with a cell for each of `node_count` nodes.
    pub(crate) fn columns(&self, node_count: usize) -> Vec<Column<'_>> {
        self.columns_where(node_count, &|_| true)
    }

    /// The attribute of exactly this name, or else those of this name in another letter case, or else the items of
    /// the list of this name.
    pub(crate) fn named(&self, wanted: &str, node_count: usize) -> Vec<Column<'_>> {
        self.columns_where(node_count, &self.meant_by(wanted))
    }

    /// How many columns [`Self::named`] gives.
    pub(crate) fn count_named(&self, wanted: &str) -> usize {
        let is_meant = self.meant_by(wanted);
        self.names().filter(|name| is_meant(name)).count()
    }

    /// Tells the attributes that the name `wanted` stands for.
    fn meant_by(&self, wanted: &str) -> impl Fn(&str) -> bool {
        let has_exact = self.names().any(|name| name == wanted);
        let has_other_case = self.names().any(|name| name.eq_ignore_ascii_case(wanted));
        move |name| {
            if has_exact {
                name == wanted
            } else if has_other_case {
                name.eq_ignore_ascii_case(wanted)
            } else {
                name.rsplit_once('.').is_some_and(|(list, _)| list == wanted)
            }
        }
    }

    /// The attributes whose name `matches`.
    fn columns_where(&self, node_count: usize, matches: &dyn Fn(&str) -> bool) -> Vec<Column<'_>> {
        let matching = self.0.iter().filter(|attribute| matches(&attribute.name));
        matching.map(|attribute| attribute.column(node_count)).collect()
    }

    /// The same attributes, where `new_index` has each node's new index if it is kept.
    pub(super) fn renumbered(&self, new_index: &[Option<u32>]) -> Self {
        Self(self.0.iter().map(|attribute| attribute.renumbered(new_index)).collect())
    }
}

/// Collects [`Attributes`] while a file is read.
#[derive(Default)]
pub(crate) struct AttributeWriter {
    /// In the order in which they first appear.
    attributes: Vec<Attribute>,
    /// The index of each name among them.
    indices: HashMap<String, usize>,
    bytes: usize,
}

impl AttributeWriter {
    /// An estimate of the memory for an attribute without its name and its values, and for a value without its text.
    const BYTES_PER_ATTRIBUTE: usize = 400;
    const BYTES_PER_VALUE: usize = 56;

    /// An estimate of the memory that all have taken so far.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether an attribute of this name has been set.
    pub fn has(&self, name: &str) -> bool {
        self.indices.contains_key(name)
    }

    /// The attribute of this name, which is added if it is new.
    fn entry(&mut self, name: &str) -> &mut Attribute {
        if let Some(&index) = self.indices.get(name) {
            return &mut self.attributes[index];
        }
        let index = self.attributes.len();
        self.bytes += Self::BYTES_PER_ATTRIBUTE + 2 * name.len();
        self.indices.insert(name.into(), index);
        self.attributes.push(Attribute { name: name.into(), ..Attribute::default() });
        &mut self.attributes[index]
    }

    /// Gives a node a value, without the spaces around it. An empty value is ignored.
    pub fn set(&mut self, node: u32, name: &str, value: &str) {
        let value = value.trim();
        if !value.is_empty() {
            self.bytes += Self::BYTES_PER_VALUE + value.len();
            self.entry(name).values.push((node, value.into()));
        }
    }

    /// Sets the value of the nodes that are given none. An empty value means that there is no default.
    pub fn set_default(&mut self, name: &str, value: &str) {
        let value = value.trim();
        self.bytes += value.len();
        self.entry(name).default = if value.is_empty() { None } else { Some(value.into()) };
    }

    /// Names the nodes by the attribute `name`, if there is one, and removes it. If its values cannot serve as
    /// names, as when two are the same, the result is an error and the attribute stays.
    pub fn take_names(&mut self, name: &str, node_count: usize) -> Option<Result<Nodes>> {
        let attribute = &mut self.attributes[*self.indices.get(name)?];
        let names = Nodes::new(attribute.column(node_count).cells.into_iter().map(Option::unwrap_or_default));
        if names.is_ok() {
            // `finish` drops an attribute that is empty.
            *attribute = Attribute::default();
        }
        Some(names)
    }

    /// The attributes that have a default or any value.
    pub fn finish(mut self) -> Attributes {
        self.attributes.retain(|attribute| attribute.default.is_some() || !attribute.values.is_empty());
        Attributes(self.attributes.into())
    }
}
