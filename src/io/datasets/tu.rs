//! The TU collection (Morris et al. 2020): many small graphs, whose nodes are counted through from 1.
//! `NAME_A.txt` has the arcs, and each other file a line per node or per graph.

use crate::data::{AttributeWriter, Features, Labels, Task};
use crate::error::{Error, Result, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::text::{Source, lines};
use crate::note::Note;

pub(super) fn marks(name: &str) -> bool {
    name.ends_with("_graph_indicator.txt")
}

pub(super) fn read(
    bundle: &Bundle,
    indicator: &Member,
    options: &GraphOptions,
    _: &mut Vec<Note>,
) -> Result<Draft> {
    let name = |part: &str| format!("{}{part}.txt", indicator.name.trim_end_matches("graph_indicator.txt"));
    let optional =
        |part: &str| bundle.beside(indicator, &name(part)).map(|member| bundle.text(member)).transpose();
    let (graphs, list) = (bundle.text(indicator)?, bundle.text(bundle.require(indicator, &name("A"))?)?);
    let n = rows(&graphs).count();
    let numbers: Vec<u32> = rows(&graphs).map(|line| graphs.node(line, n)).collect::<Result<_>>()?;
    let membership = Labels::new(numbers.iter().map(|graph| Some((graph + 1).to_string())));
    let arcs = rows(&list).map(|line| {
        let (i, j) = line
            .split_once(',')
            .ok_or_else(|| list.error_in(line, format!("{} is not a pair of nodes", quoted(line))))?;
        Ok([list.node(i.trim_ascii(), n)?, list.node(j.trim_ascii(), n)?])
    });
    let draft =
        Draft::of_mutual_arcs(Nodes::of_integers(1..=n as u32), arcs.collect::<Result<_>>()?, options);

    let labels = optional("graph_labels")?.map(|source| {
        table(&source, membership.classes().len())
            .map(|rows| Labels::new(rows.iter().map(|row| Some(row[0].to_string()))))
    });
    let [kinds, values] = ["node_labels", "node_attributes"]
        .map(|part| optional(part)?.map(|source| table(&source, n)).transpose());
    let (labels, kinds, values, mut attributes) =
        (labels.transpose()?, kinds?, values?, AttributeWriter::default());
    for (name, rows) in [("node_label", &kinds), ("attribute", &values)] {
        for (row, node) in rows.iter().flatten().zip(0..) {
            row.iter()
                .enumerate()
                .for_each(|(k, value)| attributes.set(node, &format!("{name}.{k}"), &value.to_string()));
        }
    }
    // As in PyG, the nodes' labels are the features, and their attributes only if there are no labels.
    let features = match (kinds, values) {
        (Some(kinds), _) => Some(one_hot(&kinds)),
        (_, values) => values.map(|rows| {
            Features::from_rows(rows[0].len(), rows.iter().map(|row| row.iter().copied().enumerate()))
        }),
    };
    Ok(draft.with_attributes(attributes.finish()).after_build(|mut dataset| {
        dataset = features
            .transpose()?
            .into_iter()
            .try_fold(dataset, |dataset, features| dataset.with_features(features))?;
        labels.into_iter().try_fold(dataset.with_graphs(membership, Task::Graphs)?, |dataset, labels| {
            dataset.with_labels(labels)
        })
    }))
}

fn rows(source: &Source) -> impl Iterator<Item = &str> {
    lines(&source.text).map(str::trim_ascii).filter(|line| !line.is_empty())
}

/// A file of `count` rows of equally many numbers.
fn table(source: &Source, count: usize) -> Result<Vec<Vec<f64>>> {
    let row = |line: &str| line.split(',').map(|cell| source.number(cell.trim_ascii())).collect();
    let table: Vec<Vec<f64>> = rows(source).map(row).collect::<Result<_>>()?;
    if table.len() != count || count == 0 || table.iter().any(|row| row.len() != table[0].len()) {
        let found = table.len();
        return Err(Error::input(
            &source.path,
            format!(
                "the data set needs {count} rows of equal length, and there are {found}; download it again"
            ),
        ));
    }
    Ok(table)
}

/// A column for each whole number from each column's least to its greatest.
fn one_hot(rows: &[Vec<f64>]) -> Result<Features> {
    let mut width = 0.0;
    let shift = |k: usize| {
        let (low, high) =
            rows.iter().fold((f64::MAX, f64::MIN), |(low, high), row| (row[k].min(low), row[k].max(high)));
        width += high - low + 1.0;
        width - high - 1.0
    };
    let shifts: Vec<f64> = (0..rows[0].len()).map(shift).collect();
    Features::from_rows(
        width as usize,
        rows.iter().map(|row| row.iter().zip(&shifts).map(|(kind, shift)| ((kind + shift) as usize, 1.0))),
    )
}
