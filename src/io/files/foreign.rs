//! Binary files that are given where text is expected: what each is, and how to get text from it.

const EXPORT_TABLE: &str = "save the table as CSV";
const EXPORT_DATA: &str = "save the edges or the table as CSV, or the array as .npy";

/// The bytes that a kind of file starts with, its name, and the way out.
const SIGNATURES: [(&[u8], &str, &str); 20] = [
    (b"\xfd7zXZ\0", "packed with xz", "unpack it with xz -d"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd", "unpack it with zstd -d"),
    (b"\x04\x22\x4d\x18", "packed with lz4", "unpack it with lz4 -d"),
    (b"\x1f\x9d", "packed with compress", "unpack it with gzip -d"),
    (b"\x1f\x8b", "packed twice", "unpack it once with gzip -d or bzip2 -d"),
    (b"7z\xbc\xaf\x27\x1c", "a 7z archive", "unpack it"),
    (b"Rar!\x1a\x07", "a RAR archive", "unpack it"),
    (
        b"PAR1",
        "a Parquet file",
        "save the table as CSV, as pandas.read_parquet(FILE).to_csv(NEW, index=False) does",
    ),
    (b"ARROW1", "an Arrow or Feather file", EXPORT_TABLE),
    (b"FEA1", "a Feather file", EXPORT_TABLE),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)", "save the sheet as CSV"),
    (b"SQLite format 3", "an SQLite database", EXPORT_TABLE),
    (b"\x89HDF", "an HDF5 file", EXPORT_DATA),
    (b"MATLAB ", "a MATLAB file", EXPORT_DATA),
    (b"X\n\0\0\0", "an R object (.rds)", EXPORT_DATA),
    (b"RDX", "an R workspace (.RData)", EXPORT_DATA),
    (b"\x80", "a Python pickle, or other binary data", EXPORT_DATA),
    (b"\x93NUMPY", "a NumPy array", EXPORT_TABLE),
    (b"\x89SGRAPH", "a graph on disk", "give it where a graph is wanted"),
    (b"%PDF", "a PDF document", EXPORT_TABLE),
];

/// What to say of a workbook in a zip archive.
pub(in crate::io) const WORKBOOK: &str =
    "this is a workbook (.xlsx or .ods), which is not read; save the sheet as CSV";
/// The files by which Excel's and OpenDocument's workbooks are told from other zip archives.
pub(in crate::io) const WORKBOOK_PARTS: [&str; 2] = ["[Content_Types].xml", "mimetype"];

/// The refusal of a file that starts with `head`, if that is of a known binary kind. `extension` is the file's.
pub(in crate::io) fn refusal(head: &[u8], extension: &str) -> Option<String> {
    // A text may start like one of them, as a table of the gene PAR1 does.
    let is_binary = head.contains(&0) || str::from_utf8(head).is_err_and(|error| error.error_len().is_some());
    if !is_binary {
        return None;
    }
    if super::bundle::starts_archive(head) {
        let has = |part: &&str| memchr::memmem::find(head, part.as_bytes()).is_some();
        let is_workbook = matches!(extension, "xlsx" | "xlsm" | "ods") || WORKBOOK_PARTS.iter().any(has);
        let archive =
            "this is a zip or tar archive, and not one table; unpack it, and name the file that is meant";
        return Some(if is_workbook { WORKBOOK } else { archive }.into());
    }
    let (_, kind, remedy) = SIGNATURES.iter().find(|(signature, ..)| head.starts_with(signature))?;
    Some(format!("this is {kind}, which is not read here; {remedy}"))
}
