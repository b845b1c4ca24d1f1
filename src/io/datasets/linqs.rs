//! LINQS's citation graphs (Sen et al. 2008): `NAME.content` has each paper's id, words and class, and
//! `NAME.cites` has the cited paper and then the citing one.

use super::read_text;
use crate::data::{Features, Labels};
use crate::error::{Error, Result, counted, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::Entries;
use crate::io::text::{Source, lines};
use crate::note::Note;

/// An estimate of the memory for a paper without its words, and for a word: as read, and as a feature.
const BYTES_PER_PAPER: usize = 256;
const BYTES_PER_WORD: usize = 40;

/// The marker is `NAME.content`.
pub(super) fn is_marker(name: &str) -> bool {
    name.ends_with(".content")
}

/// Reads the citations as edges, the words as features, and the classes as labels.
pub(super) fn read(
    bundle: &Bundle,
    marker: &Member,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let cites_name = format!("{}cites", marker.name.trim_end_matches("content"));
    let cites = read_text(bundle, bundle.require_sibling(marker, &cites_name)?)?;
    let content = read_text(bundle, marker)?;

    let papers = read_papers(&content)?;
    let nodes = Nodes::new(papers.ids).map_err(|error| Error::input(&content.path, error.message()))?;
    let citations = read_citations(&cites, &nodes, notes)?;
    let features = Features::from_rows(papers.vocabulary_size.unwrap_or(0), papers.words);
    let labels = Labels::new(papers.classes);
    let draft = citations.into_edges(nodes, false, options);
    Ok(draft.after_build(|dataset| dataset.with_features(features?)?.with_labels(labels)))
}

/// What `NAME.content` says, paper by paper.
#[derive(Default)]
struct Papers<'a> {
    ids: Vec<&'a str>,
    classes: Vec<Option<&'a str>>,
    /// The nonzero entries of each paper's bag of words, as (word, value).
    words: Vec<Vec<(usize, f64)>>,
    /// The number of values on each line, once the first has been read.
    vocabulary_size: Option<usize>,
}

/// Reads lines of an id, a value for each word of the vocabulary, and a class.
fn read_papers(content: &Source) -> Result<Papers<'_>> {
    let mut papers = Papers::default();
    let mut meter = content.budget.meter();
    let mut bytes = 0;
    for line in lines(&content.text).filter(|line| !line.trim().is_empty()) {
        let mut cells = line.split_ascii_whitespace();
        papers.ids.extend(cells.next());
        papers.classes.push(cells.next_back());
        let mut words = Vec::new();
        let mut count = 0;
        for cell in cells {
            // Nearly all values are 0, which needs no parsing.
            if cell != "0" {
                words.push((count, content.number(cell)?));
                bytes += BYTES_PER_WORD;
                meter.reach(bytes)?;
            }
            count += 1;
        }
        if count != *papers.vocabulary_size.get_or_insert(count) {
            let message = format!("the paper has {count} words, unlike the first; the file may be cut short");
            return Err(content.error_in(line, message));
        }
        papers.words.push(words);
        bytes += BYTES_PER_PAPER;
        meter.reach(bytes)?;
    }
    Ok(papers)
}

/// Reads an arc from each citing paper to the cited one. Citations of unknown papers are left out, with a warning.
fn read_citations(cites: &Source, papers: &Nodes, notes: &mut Vec<Note>) -> Result<Entries> {
    cites.budget.spend(cites.line_count(), Entries::BYTES_EACH)?;
    let mut citations = Entries::default();
    let mut skipped_lines = Vec::new();
    for line in lines(&cites.text) {
        let ends: Vec<Option<usize>> =
            line.split_ascii_whitespace().take(3).map(|id| papers.position(id)).collect();
        match ends[..] {
            [] => {}
            [Some(cited), Some(citing)] => citations.push([citing as u32, cited as u32], 1.0),
            [_, _] => skipped_lines.push(line),
            _ => return Err(cites.error_in(line, format!("{} is not a pair of papers", quoted(line)))),
        }
    }
    if let Some(first) = skipped_lines.first() {
        let count = counted(skipped_lines.len(), "citation");
        let message = format!("left out {count} of papers that have no content");
        notes.push(cites.warning(cites.offset(first), message));
    }
    Ok(citations)
}
