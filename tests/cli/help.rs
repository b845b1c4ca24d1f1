//! Each verb's `--help` against what the verb does with the options.

use crate::support::{Folder, folder};

/// A verb's help, and the arguments of its example.
struct Help {
    verb: String,
    text: String,
    example: String,
}

impl Help {
    fn of(verb: &str, folder: &Folder) -> Self {
        let text = folder.run(&format!("{verb} --help")).ok().to_owned();
        let example =
            text.split("Example:").nth(1).unwrap().trim().strip_prefix("spectral ").unwrap().to_owned();
        Self { verb: verb.into(), text, example }
    }

    fn of_every_verb(folder: &Folder) -> Vec<Self> {
        let help = folder.run("--help");
        let lines =
            help.ok().split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
        let verbs =
            lines.filter(|line| !line.starts_with("    ")).filter_map(|line| line.split_whitespace().next());
        verbs.filter(|&verb| verb != "help").map(|verb| Self::of(verb, folder)).collect()
    }

    /// Whether the `flag` has an entry. Only an entry has the name of a value after it.
    fn offers(&self, flag: &str) -> bool {
        self.text.contains(&format!("{flag} <"))
    }
}

#[test]
fn no_help_offers_a_charge_that_its_verb_refuses() {
    let folder = folder();
    for help in Help::of_every_verb(&folder) {
        // These hand the charge to the model, which is slow to train.
        if ["train", "compare"].contains(&help.verb.as_str()) {
            assert!(help.offers("--charge"));
            continue;
        }
        let run = folder.run(&format!("{} --charge 0.25", help.example));
        let is_refused = run.code != Some(0);
        // These only read the graph as directed.
        let is_ignored = ["info", "predict", "convert"].contains(&help.verb.as_str());
        assert_eq!(help.offers("--charge"), !is_refused && !is_ignored, "{}: {}", help.verb, run.err);
    }
}

#[test]
fn a_seed_that_is_not_offered_is_accepted_and_changes_nothing() {
    let folder = folder();
    for help in Help::of_every_verb(&folder).iter().filter(|help| !help.offers("--seed")) {
        let seeded = folder.run(&format!("{} --seed 7", help.example));
        assert_eq!(seeded.ok(), folder.run(&help.example).ok(), "{}", help.verb);
    }
}

#[test]
fn the_output_is_worded_for_the_verb() {
    let folder = folder();
    let report = Help::of("report", &folder);
    assert!(report.text.contains(".html") && !report.text.contains(".tsv") && !report.offers("--format"));
    assert!(Help::of("matrix", &folder).text.contains(".npy or .mtx"));
    assert!(!Help::of("completions", &folder).offers("--output"));
    for verb in ["knn", "generate", "predict", "download"] {
        let help = Help::of(verb, &folder);
        assert!(help.offers("--output") && !help.text.contains(".npy"), "{verb}");
        folder.run(&format!("{} -o table.npy", help.example)).fails(1, &["holds text"]);
    }
}

#[test]
fn a_global_option_may_stand_before_or_after_the_verb() {
    let folder = folder();
    let after = folder.run("generate random --seed 7");
    assert_eq!(after.ok(), folder.run("--seed 7 generate random").ok());
    assert_ne!(after.ok(), folder.run("generate random").ok());
}
