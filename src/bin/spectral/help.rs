//! Fits each verb's `--help` to the verb.
//!
//! The global options and the groups of flags are shared, so a verb also gets some that it refuses or ignores. They
//! are still parsed, because scripts may give them, but its help leaves them out. Others are worded for the verb.

use clap::{Arg, Command, CommandFactory};

use crate::Cli;
use crate::flags::Format;

/// The verbs whose help offers an option.
enum Verbs {
    Only(&'static [&'static str]),
    AllBut(&'static [&'static str]),
}

/// The shared options that not every verb uses, by the names of their fields.
const OFFERED: &[(&str, Verbs)] = &[
    // `predict` takes the charge from its model.
    (
        "charge",
        Verbs::AllBut(&[
            "info",
            "denoise",
            "solve",
            "resistance",
            "label",
            "predict",
            "generations",
            "convert",
            "report",
        ]),
    ),
    // Snapshots matter only where they are counted, classified or written.
    ("period", Verbs::Only(&["info", "train", "predict", "compare", "convert"])),
    ("output", Verbs::AllBut(&["completions"])),
    ("format", Verbs::AllBut(&["report", "completions"])),
    ("raw_names", Verbs::AllBut(&["generate", "download", "completions"])),
    ("quiet", Verbs::AllBut(&["completions"])),
    ("timings", Verbs::AllBut(&["completions"])),
    ("threads", Verbs::AllBut(&["download", "completions"])),
    (
        "seed",
        Verbs::Only(&[
            "fourier",
            "denoise",
            "resistance",
            "cluster",
            "label",
            "train",
            "predict",
            "compare",
            "generations",
            "generate",
            "report",
        ]),
    ),
    ("max_memory", Verbs::AllBut(&["completions"])),
];

/// The help of `-o` where the table holds text, which `.npy` cannot.
const OUTPUT_WITH_TEXT: &str = "Write to a file, by its extension: .csv, .tsv or .json";

/// A verb, a shared option, and what the option does in that verb.
const REWORDED: &[(&str, &str, &str)] = &[
    ("info", "output", "Write to a file, by its extension: .csv, .tsv, .json or, with --degrees, .npy"),
    ("matrix", "output", "Write to a file, by its extension: .csv, .tsv, .json, .npy or .mtx"),
    ("fourier", "seed", "With --density: the seed of the random vectors"),
    ("resistance", "output", OUTPUT_WITH_TEXT),
    ("label", "output", OUTPUT_WITH_TEXT),
    ("predict", "seed", "With a rule for --split: the seed that it was drawn with"),
    ("predict", "output", OUTPUT_WITH_TEXT),
    ("generations", "output", OUTPUT_WITH_TEXT),
    ("knn", "output", OUTPUT_WITH_TEXT),
    (
        "knn",
        "node_column",
        "The column that names the points [default: \"node\", or the first if it holds names]",
    ),
    ("knn", "signal_columns", "The coordinates to read, by name [default: all]"),
    ("knn", "transpose", "The file has a row per coordinate and a column per point"),
    ("generate", "output", OUTPUT_WITH_TEXT),
    ("convert", "output", "The file to write, in the format of its extension, or the folder"),
    ("convert", "format", "Without -o: the form of the list [default: table on a terminal, otherwise csv]"),
    ("report", "output", "The page to write, as .html [default: standard output, if that is no terminal]"),
    ("download", "output", "Write the list of data sets to a file: .csv, .tsv or .json"),
];

const TRAINING_VERBS: [&str; 3] = ["train", "predict", "compare"];
/// What the options for reading signals do in those verbs, which read features with them too.
const IN_TRAINING: &[(&str, &str)] = &[
    ("node_column", "The column that holds the nodes [default: \"node\", or the first if it holds names]"),
    ("signal_columns", "With --signals: those to read, by name [default: all]"),
    ("signal_header", "The first row is a header"),
    ("no_signal_header", "The first row is data"),
    ("transpose", "The file has a row per feature or signal, and a column per node"),
];

/// The command line, with each verb's help fitted to it.
pub fn command() -> Command {
    let command = Cli::command();
    let globals: Vec<Arg> = command.get_arguments().filter(|flag| flag.is_global_set()).cloned().collect();
    command.mut_subcommands(|verb| {
        let name = verb.get_name().to_owned();
        // A verb's own copy of a global option takes the place of the one that clap would hand down.
        verb.args(&globals).mut_args(|flag| fitted(flag, &name))
    })
}

/// The `flag` as the help of the `verb` shows it.
fn fitted(flag: Arg, verb: &str) -> Arg {
    let id = flag.get_id().as_str();
    if !is_offered(id, verb) {
        return flag.hide(true);
    }
    if (verb, id) == ("fourier", "from") {
        return flag.value_parser(Format::parser(true));
    }
    if TRAINING_VERBS.contains(&verb)
        && let Some(&(_, help)) = IN_TRAINING.iter().find(|&&(option, _)| option == id)
    {
        return flag.help(help).help_heading("Reading features or signals");
    }
    match REWORDED.iter().find(|&&(in_verb, option, _)| in_verb == verb && option == id) {
        Some(&(_, _, help)) => flag.help(help),
        None => flag,
    }
}

fn is_offered(id: &str, verb: &str) -> bool {
    match OFFERED.iter().find(|(option, _)| *option == id) {
        Some((_, Verbs::Only(verbs))) => verbs.contains(&verb),
        Some((_, Verbs::AllBut(verbs))) => !verbs.contains(&verb),
        None => true,
    }
}
