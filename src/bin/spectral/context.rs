//! What all verbs share: the global options, notes, progress, timings, and where the result goes.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use clap::ValueEnum;
use spectral_gcn::io::{Table, TableFormat, TableOptions};
use spectral_gcn::{Error, Note, Noted, Resources};

use crate::outputs::{Files, OutputPath};
use crate::paths::is_dash;
use crate::timings::{Phase, Timings};
use crate::voice::Voice;
use crate::{Failure, Result, arguments, terminal};

/// More threads than any machine has cores would only exhaust the system.
const MAX_THREADS: i64 = 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "Output and resources", next_display_order = 100)]
pub struct GlobalArgs {
    /// Write to a file, by its extension: .csv, .tsv, .json or .npy
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<OutputPath>,
    /// The form of the result [default: table on a terminal, otherwise csv]
    #[arg(long, global = true)]
    format: Option<Format>,
    /// Do not guard names that a spreadsheet would run as formulas
    #[arg(long, global = true)]
    raw_names: bool,
    /// Show only warnings and errors on stderr
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Report the seconds spent reading, computing and writing
    #[arg(long, global = true)]
    timings: bool,
    /// The number of threads [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
    /// The seed of whatever is random
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Refuse work that needs more memory than this, such as 2G [default: what is free]
    #[arg(long, global = true, value_name = "SIZE", value_parser = arguments::size)]
    max_memory: Option<u64>,
}

impl GlobalArgs {
    /// The file given with `-o`, unless that is standard output.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_dash(path))
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Csv,
    Tsv,
    Json,
    Table,
}

impl Format {
    /// The library's name for it. The layout for a terminal has none, since it is never a file's.
    fn table_format(self) -> Option<TableFormat> {
        match self {
            Self::Csv => Some(TableFormat::Csv),
            Self::Tsv => Some(TableFormat::Tsv),
            Self::Json => Some(TableFormat::Json),
            Self::Table => None,
        }
    }
}

/// One run of the command. A verb reads, speaks and writes its result through this.
pub struct Context {
    args: GlobalArgs,
    pub files: Files,
    pub voice: Voice,
    timings: Timings,
    /// Standard input can be read only once.
    stdin_taken: Cell<bool>,
}

impl Context {
    /// Starts the clock and the threads.
    pub fn new(args: GlobalArgs, files: Files) -> Result<Self> {
        let timings = Timings::start();
        // Rayon takes 0 to mean its default.
        let threads = args.threads.map_or(0, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
        pool.build_global().map_err(|error| Failure::Usage(format!("{error}; try fewer --threads")))?;
        Ok(Self { voice: Voice::new(args.quiet), args, files, timings, stdin_taken: Cell::new(false) })
    }

    /// Charges the time from now on to `phase`.
    pub fn enter(&self, phase: Phase) {
        self.timings.enter(phase);
    }

    /// Runs a reader of `path`, and charges its time to reading.
    pub fn read<T>(&self, path: &Path, reader: impl FnOnce(&Path) -> spectral_gcn::Result<T>) -> Result<T> {
        if is_dash(path) && self.stdin_taken.replace(true) {
            return Err(Failure::Usage("only one input can come from standard input".into()));
        }
        self.enter(Phase::Read);
        let value = reader(path)?;
        self.enter(Phase::Compute);
        Ok(value)
    }

    /// The memory limit, and a callback that moves the progress bar.
    pub fn resources(&self) -> Resources {
        let voice = self.voice.clone();
        let resources = Resources::default().with_progress(move |stage, done| voice.progress(stage, done));
        match self.args.max_memory {
            Some(bytes) => resources.with_max_memory(bytes),
            None => resources,
        }
    }

    pub fn seed(&self) -> u64 {
        self.args.seed
    }

    pub fn raw_names(&self) -> bool {
        self.args.raw_names
    }

    /// Shows an answer's notes, and hands the answer on.
    pub fn noted<T>(&self, answer: Noted<T>) -> T {
        self.notes(&answer.notes);
        answer.value
    }

    /// Shows each of the library's notes, as a warning or as a remark.
    pub fn notes(&self, notes: &[Note]) {
        for note in notes {
            self.voice.note(note);
        }
    }

    /// A reason to doubt the result. `--quiet` does not hide it.
    pub fn warn(&self, text: impl Display) {
        self.voice.say("warning: ", text);
    }

    /// A figure that was asked for, and has no place in the table. `--quiet` does not hide it.
    pub fn report(&self, text: impl Display) {
        self.voice.say("result: ", text);
    }

    /// A choice that was made for the user. `--quiet` hides it.
    pub fn remark(&self, text: impl Display) {
        self.voice.remark(text);
    }

    /// The file given with `-o`.
    pub fn output(&self) -> Option<&Path> {
        self.args.output()
    }

    /// Fails now, and not after the work, if the file of `-o` has no format for a table.
    pub fn check_output(&self) -> Result {
        self.output().map_or(Ok(()), |path| self.file_format(path).map(drop))
    }

    /// The same for a table that holds text beside its rows' names, which `.npy` cannot.
    pub fn check_output_of_text(&self) -> Result {
        match self.output() {
            Some(path) if self.file_format(path)? == TableFormat::Npy => {
                Err(Failure::Library(Error::Invalid(format!(
                    "{}: this table holds text, which .npy cannot; use .csv or .json",
                    path.display()
                ))))
            }
            _ => Ok(()),
        }
    }

    /// The format that the extension names, or else `--format`. If both name one, they must agree.
    fn file_format(&self, path: &Path) -> Result<TableFormat> {
        let by_extension = TableFormat::of(path);
        let Some(flag) = self.args.format else {
            return by_extension.map_err(|error| Failure::Usage(error.to_string()));
        };
        match (flag.table_format(), by_extension) {
            (Some(by_flag), Err(_)) => Ok(by_flag),
            (Some(by_flag), Ok(by_extension)) if by_flag == by_extension => Ok(by_flag),
            _ => Err(Failure::Usage(format!("--format does not fit {}; leave it out", path.display()))),
        }
    }

    /// Whether the result is laid out for a person to read.
    pub fn is_for_reading(&self) -> bool {
        if self.output().is_some() {
            return false;
        }
        match self.args.format {
            Some(format) => format == Format::Table,
            None => io::stdout().is_terminal(),
        }
    }

    /// The format of a result that goes to standard output, and is not laid out for reading.
    pub fn piped_format(&self) -> TableFormat {
        self.args.format.and_then(Format::table_format).unwrap_or(TableFormat::Csv)
    }

    /// How any table of this run is written.
    pub fn table_options(&self) -> TableOptions {
        let mut options = TableOptions::default();
        options.raw_names = self.args.raw_names;
        options
    }

    /// Clears the progress bar out of the result's way.
    pub fn begin_writing(&self) {
        self.enter(Phase::Write);
        self.voice.end_progress();
    }

    /// Writes the result: to the file of `-o`, laid out for a terminal, or in a format for a pipe.
    pub fn emit(&self, table: &Table<'_>) -> Result {
        self.begin_writing();
        let mut options = self.table_options();
        let mut stdout = BufWriter::new(io::stdout().lock());
        let notes = if let Some(path) = self.output() {
            options.format = Some(self.file_format(path)?);
            table.save(path, &options)?
        } else if self.is_for_reading() {
            terminal::show(table, &mut stdout)?;
            Vec::new()
        } else {
            table.write(&mut stdout, self.piped_format(), &options)?
        };
        stdout.flush()?;
        self.notes(&notes);
        Ok(())
    }

    /// Clears the progress bar, and reports the timings if they were asked for.
    pub fn finish(&self, succeeded: bool) {
        self.voice.end_progress();
        // This adds the last phase's time to its total.
        self.enter(Phase::Write);
        if self.args.timings && succeeded {
            for phase in Phase::ALL {
                let seconds = self.timings.total(phase).as_secs_f64();
                self.voice.say("time ", format_args!("{} {seconds:.6}", phase.name()));
            }
        }
    }
}
