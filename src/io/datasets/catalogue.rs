//! The data sets that have a name: where they are published, and where they are kept once fetched.

use std::path::PathBuf;

use crate::error::{Error, Result, quoted};
use crate::option::OptionName;

const LIST: OptionName = OptionName("list");

// The folders in which the data sets are published.
const PLANETOID: &str = "https://github.com/kimiyoung/planetoid/raw/master/data/";
const SHCHUR: &str = "https://github.com/shchur/gnn-benchmark/raw/master/data/npz/";
const GRAPH2GAUSS: &str = "https://github.com/abojchevski/graph2gauss/raw/master/data/";
const HETEROPHILOUS: &str = "https://github.com/yandex-research/heterophilous-graphs/raw/main/data/";
const TU: &str = "https://www.chrsmrrs.com/graphkerneldatasets/";
const DGL: &str = "https://data.dgl.ai/dataset/";
const SNAP: &str = "https://snap.stanford.edu/data/";
const MNIST: &str = "https://ossci-datasets.s3.amazonaws.com/mnist/";

/// The data sets that are one file each: the name, the folder's address, and the file in that folder.
const ONE_FILE: [(&str, &str, &str); 29] = [
    ("photo", SHCHUR, "amazon_electronics_photo.npz"),
    ("computers", SHCHUR, "amazon_electronics_computers.npz"),
    ("cs", SHCHUR, "ms_academic_cs.npz"),
    ("physics", SHCHUR, "ms_academic_phy.npz"),
    ("cora-full", GRAPH2GAUSS, "cora.npz"),
    ("cora-ml", GRAPH2GAUSS, "cora_ml.npz"),
    ("dblp", GRAPH2GAUSS, "dblp.npz"),
    ("chameleon", HETEROPHILOUS, "chameleon.npz"),
    ("squirrel", HETEROPHILOUS, "squirrel.npz"),
    ("actor", HETEROPHILOUS, "actor.npz"),
    ("cornell", HETEROPHILOUS, "cornell.npz"),
    ("texas", HETEROPHILOUS, "texas.npz"),
    ("wisconsin", HETEROPHILOUS, "wisconsin.npz"),
    ("roman-empire", HETEROPHILOUS, "roman_empire.npz"),
    ("amazon-ratings", HETEROPHILOUS, "amazon_ratings.npz"),
    ("minesweeper", HETEROPHILOUS, "minesweeper.npz"),
    ("tolokers", HETEROPHILOUS, "tolokers.npz"),
    ("questions", HETEROPHILOUS, "questions.npz"),
    ("mutag", TU, "MUTAG.zip"),
    ("proteins", TU, "PROTEINS.zip"),
    ("imdb-binary", TU, "IMDB-BINARY.zip"),
    ("enzymes", TU, "ENZYMES.zip"),
    ("nci1", TU, "NCI1.zip"),
    ("ppi", DGL, "ppi.zip"),
    ("aifb", DGL, "aifb.tgz"),
    ("mutag-rdf", DGL, "mutag.tgz"),
    ("bgs", DGL, "bgs.tgz"),
    ("am", DGL, "am.tgz"),
    ("bitcoin-otc", SNAP, "soc-sign-bitcoinotc.csv.gz"),
];

/// Planetoid's data sets, each of which is the files `ind.NAME.PART`.
const PLANETOID_NAMES: [&str; 3] = ["cora", "citeseer", "pubmed"];
const PLANETOID_PARTS: [&str; 8] = ["x", "y", "tx", "ty", "allx", "ally", "graph", "test.index"];
/// MNIST is the files `PART-ubyte.gz`.
const MNIST_PARTS: [&str; 4] =
    ["train-images-idx3", "train-labels-idx1", "t10k-images-idx3", "t10k-labels-idx1"];

/// A data set that can be fetched by its name, and read by it afterwards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Published {
    /// Its name, in lower case.
    pub name: String,
    /// The address of each of its files.
    pub addresses: Vec<String>,
}

impl Published {
    /// All that have a short name.
    pub fn all() -> Vec<Self> {
        let mut names = PLANETOID_NAMES.to_vec();
        names.extend(ONE_FILE.iter().map(|&(name, _, _)| name));
        names.push("mnist");
        names.into_iter().filter_map(|name| Self::named(name).ok()).collect()
    }

    /// One of [`all`](Self::all) in any letter case, or `tu:NAME` for any other set of the TU collection.
    pub fn named(given: &str) -> Result<Self> {
        let name = given.to_lowercase().replace('_', "-");
        let addresses = if PLANETOID_NAMES.contains(&name.as_str()) {
            PLANETOID_PARTS.iter().map(|part| format!("{PLANETOID}ind.{name}.{part}")).collect()
        } else if name == "mnist" {
            MNIST_PARTS.iter().map(|part| format!("{MNIST}{part}-ubyte.gz")).collect()
        } else if let Some((_, folder, file)) = ONE_FILE.iter().find(|(known, _, _)| *known == name) {
            vec![format!("{folder}{file}")]
        } else if let Some(tu_name) = given.strip_prefix("tu:")
            && is_plain_name(tu_name)
        {
            vec![format!("{TU}{tu_name}.zip")]
        } else {
            return Err(Error::Usage(format!("there is no data set {}; {LIST} names them", quoted(given))));
        };
        Ok(Self { name, addresses })
    }

    /// Where it is kept: under `SPECTRAL_CACHE` if that is set, and otherwise in the user's cache folder.
    pub fn folder(&self) -> Result<PathBuf> {
        // Windows allows no colon in a file's name.
        Ok(cache_folder()?.join(self.name.replace(':', "-")))
    }
}

/// Whether `name` can go into an address and a path as it is: it has only letters, digits, `-` and `_`.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_')
}

/// The folder that holds all downloaded data sets.
fn cache_folder() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("SPECTRAL_CACHE")
        && !path.is_empty()
    {
        return Ok(path.into());
    }
    match dirs::cache_dir() {
        Some(folder) => Ok(folder.join("spectral")),
        None => Err(Error::Invalid("there is no cache folder; set SPECTRAL_CACHE".into())),
    }
}
