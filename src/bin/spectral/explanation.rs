//! What a spectrum means, for a person at a terminal.

use std::io::{self, Write};

use spectral_gcn::{Checks, Graph, Laplacian, LaplacianMatrix, Scalar};

use crate::Result;
use crate::context::Context;
use crate::terminal::number;

/// The chart's size in characters. With its labels it fits a screen of 80 columns.
const CHART_COLUMNS: usize = 60;
const CHART_LINES: usize = 4;
/// Fewer bars than this show no shape.
const MIN_CHART_COLUMNS: usize = 3;
/// Unicode's blocks, by how many eighths of a line they fill.
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// One line of the explanation.
struct Fact {
    name: &'static str,
    value: String,
    meaning: String,
}

impl Fact {
    fn new(name: &'static str, value: String, meaning: &str) -> Self {
        Self { name, value, meaning: meaning.into() }
    }
}

/// Charts the ascending `eigenvalues` and says what they mean, unless the output is for a program.
pub fn explain<T: Scalar>(
    graph: &Graph,
    laplacian: &LaplacianMatrix<T>,
    eigenvalues: &[f64],
    checks: Checks,
    context: &Context,
) -> Result {
    if !context.is_for_reading() {
        return Ok(());
    }
    let mut out = io::stdout().lock();
    chart(eigenvalues, &mut out)?;

    let kind = laplacian.kind();
    let magnetic = match laplacian.charge() {
        Some(charge) => format!(", magnetic with charge {charge}"),
        None => String::new(),
    };
    let size = format!("{} nodes and {} edges", graph.node_count(), graph.edge_count());
    writeln!(out, "\nThe {kind} Laplacian{magnetic}, of {size}:")?;

    let is_ordinary = laplacian.charge().is_none() && !graph.is_signed();
    let mut facts = low_end(graph, eigenvalues, is_ordinary);
    facts.push(high_end(graph, kind, eigenvalues, is_ordinary));
    facts.extend(checked_errors(checks));
    for Fact { name, value, meaning } in facts {
        writeln!(out, "  {name:<24}{value:<13}{meaning}")?;
    }
    Ok(())
}

/// The components and the lowest eigenvalue that tells something. A Laplacian `is_ordinary` if it has neither signs
/// nor phases, and only then has each component an eigenvalue 0.
fn low_end(graph: &Graph, eigenvalues: &[f64], is_ordinary: bool) -> Vec<Fact> {
    let components = graph.components().len();
    if !is_ordinary {
        let meaning = "0 only if signs and phases cancel around cycles";
        return vec![
            Fact::new("components", components.to_string(), "ignoring direction and sign"),
            Fact::new("smallest eigenvalue", number(eigenvalues[0]), meaning),
        ];
    }
    let mut facts = vec![Fact::new("components", components.to_string(), "one for each eigenvalue 0")];
    if let Some(&second) = eigenvalues.get(1) {
        let meaning = if components > 1 {
            "the graph is in pieces; try --largest-component"
        } else {
            "the nearer to 0, the easier to cut in two"
        };
        facts.push(Fact::new("algebraic connectivity", number(second), meaning));
    }
    facts
}

/// The last of the eigenvalues.
fn high_end(graph: &Graph, kind: Laplacian, eigenvalues: &[f64], is_ordinary: bool) -> Fact {
    let count = eigenvalues.len();
    let largest = number(eigenvalues[count - 1]);
    if count < graph.node_count() {
        let meaning = format!("the lowest {count} of {} frequencies", graph.node_count());
        Fact::new("highest computed", largest, &meaning)
    } else if is_ordinary
        && graph.areas().is_none()
        && matches!(kind, Laplacian::Normalized | Laplacian::RandomWalk)
    {
        Fact::new("largest eigenvalue", largest, "2 only if a component is bipartite")
    } else {
        Fact::new("largest eigenvalue", largest, "the highest frequency")
    }
}

/// A line for each check that was made.
fn checked_errors(checks: Checks) -> Vec<Fact> {
    let mut facts = Vec::new();
    if let Some(error) = checks.residual {
        facts.push(Fact::new("checked residual", format!("{error:.1e}"), "‖LU − UΛ‖ over ‖L‖"));
    }
    if let Some(error) = checks.orthogonality {
        facts.push(Fact::new("checked orthogonality", format!("{error:.1e}"), "‖UᴴU − I‖"));
    }
    if let Some(error) = checks.moments {
        let meaning = "of Σλ and Σλ² against the trace and norm of L";
        facts.push(Fact::new("checked residual", format!("{error:.1e}"), meaning));
    }
    facts
}

/// A bar chart of the eigenvalues against their index. A long spectrum is sampled at even steps.
fn chart(eigenvalues: &[f64], out: &mut impl Write) -> io::Result<()> {
    let last = eigenvalues.len() - 1;
    let largest = eigenvalues[last];
    let columns = eigenvalues.len().min(CHART_COLUMNS);
    if largest <= 0.0 || columns < MIN_CHART_COLUMNS {
        return Ok(());
    }
    let mut heights_in_eighths = Vec::new();
    for column in 0..columns {
        let share = eigenvalues[column * last / (columns - 1)] / largest;
        heights_in_eighths.push((share * (8 * CHART_LINES) as f64).round() as usize);
    }
    writeln!(out)?;
    for line in (0..CHART_LINES).rev() {
        let label = if line == CHART_LINES - 1 {
            number(largest)
        } else if line == 0 {
            "λ = 0".into()
        } else {
            String::new()
        };
        let block = |height: &usize| BLOCKS[height.saturating_sub(8 * line).min(8)];
        let bars: String = heights_in_eighths.iter().map(block).collect();
        writeln!(out, "{label:>12} │{bars}")?;
    }
    writeln!(out, "{:14}index 0 to {last}", "")
}
