//! The lesson on the generations in words. The sentences quote what was measured, so they hold on any graph.

use spectral_gcn::nn::lesson::{Change, DEGREE, Lesson, Measurements};

/// The page's layout in characters, which fits a screen of 80 columns.
const PAGE_WIDTH: usize = 79;
const LABEL_WIDTH: usize = 29;
const COLUMN_WIDTH: usize = 12;

/// A table with a column for each layer, and below it a sentence on each of the four differences.
pub fn page(lesson: &Lesson) -> String {
    let row = |label: &str, cell: &dyn Fn(&Measurements) -> String| {
        let cells = lesson.layers.iter().map(|layer| format!("{:>COLUMN_WIDTH$}", cell(layer)));
        format!("{label:<LABEL_WIDTH$}{}\n", cells.collect::<String>())
    };
    let mut page = wrapped(&task(lesson), "") + "\n";
    page += &row("", &|layer| layer.kind.to_string());
    page += &row("   generation", &|layer| layer.generation.into());
    page += &row("1. parameters", &|layer| layer.cost().parameters.to_string());
    page += &row("2. set-up, ms", &|layer| format!("{:.3}", 1e3 * layer.cost().setup_seconds));
    page += &row("   one pass, ms", &|layer| format!("{:.3}", 1e3 * layer.cost().pass_seconds));
    page += &row("3. hops of an impulse", &|layer| layer.hops.to_string());
    for change in Change::ALL {
        let number = if change == Change::None { "4." } else { "  " };
        let label = format!("{number} error, {}", change.label());
        page += &row(&label, &|layer| format!("{:.2}", layer.error(change)));
    }
    page += "\n";
    for (index, sentence) in sentences(lesson).iter().enumerate() {
        page += &wrapped(&format!("{}. {sentence}", index + 1), "   ");
    }
    page
}

fn task(lesson: &Lesson) -> String {
    format!(
        "On {} nodes and {} edges, one layer of each kind has learned to take the noise off a fixed pattern. The \
         noisy input has an error of 1.",
        lesson.graph.node_count(),
        lesson.graph.edge_count()
    )
}

/// A sentence on each difference.
pub fn sentences(lesson: &Lesson) -> [String; 4] {
    let [bruna, _, polynomial, _] = &lesson.layers;
    let first = bruna.cost();
    let second = polynomial.cost();
    let parameters = format!(
        "The first generation learns a gain for each of the {} frequencies. The second learns a polynomial of degree \
         {DEGREE}, which has {} coefficients on any graph.",
        first.parameters, second.parameters
    );
    let time = format!(
        "The first needs the eigenvectors, and the second only the edges. Here the first takes {} times as long to set \
         up, and {} times as long for a pass.",
        ratio(first.setup_seconds, second.setup_seconds),
        ratio(first.pass_seconds, second.pass_seconds)
    );
    let reach = format!(
        "Free gains carry an impulse {} of the {} hops to the farthest node. The polynomial cannot pass {DEGREE}.",
        bruna.hops, lesson.eccentricity
    );
    [parameters, time, reach, transfer(bruna, polynomial)]
}

/// Which of the two layers has the lower error where.
fn transfer(bruna: &Measurements, polynomial: &Measurements) -> String {
    let mut wins = Vec::new();
    let mut ties = Vec::new();
    let mut losses = Vec::new();
    for change in Change::ALL {
        // The errors are compared as the table shows them, in hundredths.
        let [first, second] = [bruna, polynomial].map(|layer| (100.0 * layer.error(change)).round());
        let outcome = match first.total_cmp(&second) {
            std::cmp::Ordering::Less => &mut wins,
            std::cmp::Ordering::Equal => &mut ties,
            std::cmp::Ordering::Greater => &mut losses,
        };
        outcome.push(change.label());
    }
    let clauses: Vec<String> = [("better", wins), ("the same", ties), ("worse", losses)]
        .iter()
        .filter(|(_, changes)| !changes.is_empty())
        .map(|(verdict, changes)| format!("{verdict} ({})", changes.join(", ")))
        .collect();
    format!(
        "Free gains belong to one graph's eigenvectors, and can go to another's only by rank. Beside the polynomial \
         they do {}.",
        clauses.join(" and ")
    )
}

/// a/b, with a decimal only if it is small.
fn ratio(a: f64, b: f64) -> String {
    let ratio = a / b;
    if ratio < 10.0 { format!("{ratio:.1}") } else { format!("{ratio:.0}") }
}

/// The `text` in lines that fit the page, of which all but the first begin with the `indent`.
fn wrapped(text: &str, indent: &str) -> String {
    let mut lines = String::new();
    let mut line = String::new();
    for word in text.split(' ') {
        if line.len() + 1 + word.len() > PAGE_WIDTH {
            lines += &format!("{line}\n");
            line = indent.into();
        } else if !line.is_empty() {
            line.push(' ');
        }
        line += word;
    }
    lines + &line + "\n"
}
