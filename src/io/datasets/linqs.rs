//! LINQS's citation graphs (Sen et al. 2008): `NAME.content` has each paper's id, words and class, and
//! `NAME.cites` has the cited paper and then the citing one.

use crate::data::{Features, Labels};
use crate::error::{Error, Result, counted, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::Entries;
use crate::io::text::lines;
use crate::note::Note;

pub(super) fn marks(name: &str) -> bool {
    name.ends_with(".content")
}

pub(super) fn read(
    bundle: &Bundle,
    content: &Member,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let cites = bundle
        .text(bundle.require(content, &format!("{}cites", content.name.trim_end_matches("content")))?)?;
    let content = bundle.text(content)?;
    let (mut names, mut classes, mut rows, mut width) = (Vec::new(), Vec::new(), Vec::new(), None);
    for line in lines(&content.text).filter(|line| !line.trim().is_empty()) {
        let (mut words, mut row, mut count) = (line.split_ascii_whitespace(), Vec::new(), 0);
        names.extend(words.next());
        classes.push(words.next_back());
        for word in words {
            if word != "0" {
                row.push((count, content.number(word)?));
            }
            count += 1;
        }
        if count != *width.get_or_insert(count) {
            return Err(content.error_in(
                line,
                format!("the paper has {count} words, unlike the first; the file may be cut short"),
            ));
        }
        rows.push(row);
    }
    let nodes = Nodes::new(names).map_err(|error| Error::input(&content.path, error.to_string()))?;
    let (mut entries, mut absent) = (Entries::default(), Vec::new());
    for line in lines(&cites.text) {
        match line.split_ascii_whitespace().map(|name| nodes.position(name)).collect::<Vec<_>>()[..] {
            [] => {}
            [Some(cited), Some(citing)] => entries.push([citing as u32, cited as u32], 1.0),
            [_, _] => absent.push(line),
            _ => return Err(cites.error_in(line, format!("{} is not a pair of papers", quoted(line)))),
        }
    }
    if let Some(first) = absent.first() {
        let message =
            format!("left out {} of papers that have no content", counted(absent.len(), "citation"));
        notes.push(cites.warning(cites.offset(first), message));
    }
    let (features, labels) = (Features::from_rows(width.unwrap_or(0), rows), Labels::new(classes));
    Ok(entries
        .into_edges(nodes, false, options)
        .after_build(|dataset| dataset.with_features(features?)?.with_labels(labels)))
}
