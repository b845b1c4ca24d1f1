//! The values of `--from`.

use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use spectral_gcn::io::{GraphFormat, MeshFormat};

const OPERATOR: &str = "operator";

/// What a file holds, and how.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Graph(GraphFormat),
    Mesh(MeshFormat),
    /// A symmetric matrix to be taken as it stands, in a format that is told from the file.
    Operator,
}

impl Format {
    /// It takes every name, and the help may leave out the last.
    pub fn parser(offers_operator: bool) -> impl TypedValueParser<Value = Self> {
        let of_graphs = GraphFormat::ALL.iter().map(|format| format.name());
        let names =
            of_graphs.chain(MeshFormat::ALL.iter().map(|format| format.name())).map(PossibleValue::new);
        let operator = PossibleValue::new(OPERATOR).hide(!offers_operator);
        PossibleValuesParser::new(names.chain([operator])).try_map(|name| name.parse::<Self>())
    }
}

impl FromStr for Format {
    type Err = spectral_gcn::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        if name == OPERATOR {
            return Ok(Self::Operator);
        }
        name.parse().map(Self::Mesh).or_else(|_| name.parse().map(Self::Graph))
    }
}
