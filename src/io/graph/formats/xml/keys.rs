//! GraphML's `<key>` elements, which give names and defaults to `<data>`. One id may serve both a key for nodes and
//! another for edges.

use foldhash::{HashMap, HashSet};

use super::walk::Tag;
use super::{DefaultWeight, declared};
use crate::error::quoted;
use crate::io::files::budget::check_value;
use crate::io::graph::formats::collector::Collector;

/// The keys so far.
#[derive(Default)]
pub(super) struct Keys {
    /// The names by their keys' ids, for `for="node"`, for `for="edge"`, and for the rest.
    of_nodes: HashMap<String, String>,
    of_edges: HashMap<String, String>,
    of_others: HashMap<String, String>,
    /// The names that a node's data can have.
    pub node_attributes: HashSet<String>,
    pub default_weight: Option<DefaultWeight>,
    /// The name of the last key, and what it is for.
    last_name: String,
    last_domain: String,
}

impl Keys {
    /// Takes a `<key>`, whose memory is counted with the `graph`.
    pub fn declare(&mut self, tag: &Tag<'_>, graph: &mut Collector<'_>) -> Result<(), String> {
        let id = tag.require("id")?;
        self.last_name = declared(tag.get("attr.name").unwrap_or(id))?;
        self.last_domain = tag.get("for").unwrap_or("all").into();
        graph.count_declaration(id.len() + self.last_name.len());
        let names = match self.last_domain.as_str() {
            "node" => &mut self.of_nodes,
            "edge" => &mut self.of_edges,
            _ => &mut self.of_others,
        };
        // Among the rest, a key for all outranks one for graphs or ports.
        if !names.contains_key(id) || matches!(self.last_domain.as_str(), "node" | "edge" | "all") {
            names.insert(id.into(), self.last_name.clone());
        }
        if self.last_is_for("node") {
            self.node_attributes.insert(self.last_name.clone());
        }
        Ok(())
    }

    fn last_is_for(&self, domain: &str) -> bool {
        self.last_domain == domain || self.last_domain == "all"
    }

    /// Takes the text of a `<default>` as the value for the nodes or edges that lack the last key.
    pub fn set_default(&mut self, text: &str, graph: &mut Collector<'_>) -> Result<(), String> {
        if self.last_is_for("node") {
            check_value(text)?;
            graph.attributes.set_default(&self.last_name, text);
        }
        let has_surer_weight =
            self.default_weight.as_ref().is_some_and(|weight| weight.name.eq_ignore_ascii_case("weight"));
        if self.last_is_for("edge") && graph.may_be_weight(&self.last_name) && !has_surer_weight {
            self.default_weight =
                Some(DefaultWeight { name: self.last_name.clone(), value: declared(text)? });
        }
        Ok(())
    }

    /// The name of a node's data with this key.
    pub fn name_for_node(&self, id: &str) -> Result<&str, String> {
        first_name(id, [&self.of_nodes, &self.of_others, &self.of_edges])
    }

    /// The name of an edge's data with this key.
    pub fn name_for_edge(&self, id: &str) -> Result<&str, String> {
        first_name(id, [&self.of_edges, &self.of_others, &self.of_nodes])
    }
}

/// The name in the first of the tables that has the id. A key for another kind of element serves if there is no better.
fn first_name<'a>(id: &str, tables: [&'a HashMap<String, String>; 3]) -> Result<&'a str, String> {
    let name = tables.into_iter().find_map(|names| names.get(id));
    name.map(String::as_str).ok_or_else(|| format!("no <key> declares {}", quoted(id)))
}
