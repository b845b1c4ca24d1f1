//! The formats of graph files, and how one is told from a file's name or its first words.

use std::path::Path;

use super::formats::sif;
use crate::io::files::extension_before_gz;
use crate::named::named_enum;

/// How much of a text is searched for signs of its format. A judgement: it leaves room for comments at the top.
const HEAD_BYTES: usize = 4096;

named_enum! {
    /// How a file holds a graph.
    pub enum GraphFormat {
        /// A row per edge: `source,target[,weight]`.
        Edges = "edges",
        /// An adjacency matrix, with or without names on its rows and columns.
        Matrix = "matrix",
        /// Matrix Market, `.mtx`.
        MatrixMarket = "mtx",
        /// GraphML, `.graphml`.
        GraphMl = "graphml",
        /// The Graph Modelling Language, `.gml`.
        Gml = "gml",
        /// Gephi's `.gexf`.
        Gexf = "gexf",
        /// METIS, `.graph` or `.metis`.
        Metis = "metis",
        /// Pajek, `.net` or `.paj`.
        Pajek = "pajek",
        /// NetworkX's `.adjlist`.
        AdjacencyList = "adjlist",
        /// Node-link `.json`, as of NetworkX and D3.
        NodeLink = "json",
        /// A sparse matrix as SciPy saves it, `.npz`.
        Npz = "npz",
        /// A dense matrix as NumPy saves it, `.npy`.
        Npy = "npy",
        /// Cytoscape's simple interaction format, `.sif`.
        Sif = "sif",
        /// This library's own `.sgraph`, which is mapped and not read, and so may be larger than memory.
        Sgraph = "sgraph",
    }
}

impl GraphFormat {
    /// The format that a file's extension names, if any. `.gz` and `.bz2` are looked past.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        Self::of_extension(&extension_before_gz(path.as_ref()))
    }

    fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "csv" | "tsv" | "edgelist" => Some(Self::Edges),
            "mm" => Some(Self::MatrixMarket),
            "graph" => Some(Self::Metis),
            "net" | "paj" => Some(Self::Pajek),
            name => name.parse().ok(),
        }
    }

    /// The format that a text's first words give away. Tables, METIS and adjacency lists have no such words.
    pub(super) fn of_content(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let head = text[..text.floor_char_boundary(HEAD_BYTES)].to_ascii_lowercase();
        if head.starts_with('%') && head.trim_start_matches('%').starts_with("matrixmarket") {
            return Some(Self::MatrixMarket);
        }
        if head.starts_with('<') && head.contains("<gexf") {
            return Some(Self::Gexf);
        }
        // Other markup, such as a web page that was saved by mistake, also goes to GraphML's reader, which names it.
        if ["<?xml", "<!", "<graphml", "<html"].iter().any(|tag| head.starts_with(tag)) {
            return Some(Self::GraphMl);
        }
        if head.strip_prefix(['{', '[']).is_some_and(|rest| rest.trim_start().starts_with(['"', '{'])) {
            return Some(Self::NodeLink);
        }
        Self::of_keywords(&head).or_else(|| sif::has_usual_types(&head).then_some(Self::Sif))
    }

    /// Pajek or GML, by the first two words of the lower-case `head` that are not in a comment.
    fn of_keywords(head: &str) -> Option<Self> {
        let mut lines = head.split(['\n', '\r']).filter(|line| !line.starts_with(['#', '%']));
        let words: Vec<&str> = lines.by_ref().flat_map(str::split_whitespace).take(2).collect();
        let opens_list = |line: &str| line.split_whitespace().any(|word| word == "[");
        match words[..] {
            ["*vertices" | "*network", ..] => Some(Self::Pajek),
            ["graph", "["] | ["graph[", ..] => Some(Self::Gml),
            // These could as well be a table's header, unless one of GML's lists follows.
            ["creator" | "version", _] if lines.any(opens_list) => Some(Self::Gml),
            _ => None,
        }
    }
}
