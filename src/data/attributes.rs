//! What a graph file says about its nodes, as text under names.

use std::sync::Arc;

use foldhash::HashMap;

use crate::error::Result;
use crate::graph::Nodes;

/// The nodes' attributes. The readers of signals, features and labels take their names in place of a
/// file's, given [`SignalOptions::attributes`](crate::io::SignalOptions::attributes). Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Attributes(Arc<[Attribute]>);

#[derive(Clone, Debug, Default)]
struct Attribute {
    name: String,
    default: Option<Box<str>>,
    /// Nodes and their values, of which a node's last holds.
    values: Vec<(u32, Box<str>)>,
}

/// An attribute with a cell for each node.
pub(crate) struct Column<'a> {
    pub name: &'a str,
    pub cells: Vec<Option<&'a str>>,
    pub is_numeric: bool,
}

impl Attribute {
    fn column(&self, nodes: usize) -> Column<'_> {
        let mut cells = vec![self.default.as_deref(); nodes];
        self.values
            .iter()
            .filter(|own| (own.0 as usize) < nodes)
            .for_each(|(node, value)| cells[*node as usize] = Some(value));
        // 007 is a name.
        let is_number = |cell: &&str| {
            cell.parse().is_ok_and(f64::is_finite) && !matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])
        };
        Column { name: &self.name, is_numeric: cells.iter().flatten().all(is_number), cells }
    }
}

impl Attributes {
    /// Their names. The items of a list are `NAME.0`, `NAME.1`, ….
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|attribute| attribute.name.as_str())
    }

    pub(crate) fn columns(&self, nodes: usize) -> Vec<Column<'_>> {
        self.0.iter().map(|attribute| attribute.column(nodes)).collect()
    }

    /// The attribute of this name in any letter case, or the items of the list of this name.
    pub(crate) fn named(&self, name: &str, nodes: usize) -> Vec<Column<'_>> {
        let find = |same: &dyn Fn(&str) -> bool| {
            Vec::from_iter(self.0.iter().filter(|own| same(&own.name)).map(|own| own.column(nodes)))
        };
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|own| own == name, &|own| own.eq_ignore_ascii_case(name), &|own| {
                own.rsplit_once('.').is_some_and(|own| own.0 == name)
            }];
        tests.into_iter().map(find).find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    /// `places` has each node's new place, if it is kept.
    pub(super) fn moved(&self, places: &[Option<u32>]) -> Self {
        let moved = |own: &Attribute| Attribute {
            values: own
                .values
                .iter()
                .filter_map(|(node, value)| Some(((*places.get(*node as usize)?)?, value.clone())))
                .collect(),
            name: own.name.clone(),
            default: own.default.clone(),
        };
        Self(self.0.iter().map(moved).collect())
    }
}

#[derive(Default)]
pub(crate) struct AttributeWriter {
    all: Vec<Attribute>,
    places: HashMap<String, usize>,
}

impl AttributeWriter {
    fn entry(&mut self, name: &str) -> &mut Attribute {
        let place = self.places.get(name).copied().unwrap_or_else(|| {
            self.all.push(Attribute { name: name.into(), ..Attribute::default() });
            *self.places.entry(name.into()).or_insert(self.all.len() - 1)
        });
        &mut self.all[place]
    }

    /// An empty value is none.
    pub fn set(&mut self, node: u32, name: &str, value: &str) {
        if !value.trim().is_empty() {
            self.entry(name).values.push((node, value.trim().into()));
        }
    }

    pub fn set_default(&mut self, name: &str, value: &str) {
        self.entry(name).default = Some(value.trim()).filter(|value| !value.is_empty()).map(Into::into);
    }

    /// The nodes as an attribute names them, if there is one. It is used up if it tells them all apart.
    pub fn take_names(&mut self, name: &str, nodes: usize) -> Option<Result<Nodes>> {
        let attribute = &mut self.all[*self.places.get(name)?];
        let names = Nodes::new(attribute.column(nodes).cells.into_iter().map(Option::unwrap_or_default));
        Some(names.inspect(|_| *attribute = Attribute::default()))
    }

    pub fn finish(self) -> Attributes {
        Attributes(
            self.all.into_iter().filter(|own| own.default.is_some() || !own.values.is_empty()).collect(),
        )
    }
}
