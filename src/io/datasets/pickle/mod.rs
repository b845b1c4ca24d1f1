//! Python's pickles, read as data. Nothing is imported or called: a call is only recorded.
//!
//! Values refer to each other by their index in one list, so no input makes anything recurse.

mod machine;

use crate::io::files::budget::Budget;

/// An estimate of the memory for a number of an array: as read, and in what is made of it.
const BYTES_PER_NUMBER: usize = 20;

/// Any Python value. The fields that do not apply to its type stay empty.
#[derive(Default)]
struct Value<'a> {
    integer: Option<i64>,
    /// A string, or a class's name.
    bytes: &'a [u8],
    /// A sequence's items, or a mapping's keys and values in turn.
    items: Vec<usize>,
    /// What Python would pass to the object's `__setstate__`, or use as its attributes.
    state: Option<usize>,
}

/// A parsed pickle, which borrows its strings from the file's bytes.
pub(super) struct Pickle<'a> {
    values: Vec<Value<'a>>,
    /// The index of the value that was pickled.
    root: usize,
    byte_count: usize,
}

/// A value inside a pickle.
#[derive(Clone, Copy)]
pub(super) struct Object<'p> {
    values: &'p [Value<'p>],
    index: usize,
}

/// A NumPy array.
pub(super) struct Array {
    pub shape: Vec<usize>,
    /// The entries, row after row.
    pub values: Vec<f64>,
}

impl<'a> Pickle<'a> {
    /// Parses a pickle in one of the binary protocols. The error is a message for the user. It also fails once the
    /// `budget` is overdrawn, which the caller should look at first.
    pub fn parse(bytes: &'a [u8], budget: &Budget) -> Result<Self, String> {
        machine::run(bytes, budget)
    }

    /// The value that was pickled.
    pub fn root(&self) -> Object<'_> {
        Object { values: &self.values, index: self.root }
    }

    /// The size of the file.
    pub fn byte_count(&self) -> usize {
        self.byte_count
    }
}

impl<'p> Object<'p> {
    fn value(self) -> &'p Value<'p> {
        &self.values[self.index]
    }

    /// Another value of the same pickle.
    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// The value, if it is an integer that is not negative.
    pub fn index(self) -> Option<usize> {
        self.value().integer?.try_into().ok()
    }

    /// The items of a list or a tuple.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + use<'p> {
        self.value().items.iter().map(move |&item| self.at(item))
    }

    /// The keys and values of a dictionary.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (Self, Self)> + use<'p> {
        self.value().items.chunks_exact(2).map(move |pair| (self.at(pair[0]), self.at(pair[1])))
    }

    fn state(self) -> Option<Self> {
        Some(self.at(self.value().state?))
    }

    /// An attribute of an instance of a class.
    pub fn attribute(self, name: &str) -> Option<Self> {
        let (_, value) = self.state()?.entries().find(|(key, _)| key.value().bytes == name.as_bytes())?;
        Some(value)
    }

    /// The value, if it is a NumPy array of numbers that fits the `budget`.
    pub fn array(self, budget: &Budget) -> Option<Array> {
        // This is the tuple that NumPy's `ndarray.__reduce__` gives.
        let state: Vec<Self> = self.state()?.items().take(6).collect();
        let [_version, shape, dtype, is_fortran, data] = state[..] else { return None };
        let shape: Vec<usize> = shape.items().map(Self::index).collect::<Option<_>>()?;
        let mut values = decode_numbers(dtype, data.value().bytes, budget)?;
        let count = shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length))?;
        if count != values.len() {
            return None;
        }
        if is_fortran.index()? == 1
            && let [height, width] = shape[..]
        {
            // Fortran order is column after column, so entry (i, j) lies at j·height + i.
            values = (0..count).map(|k| values[(k % width) * height + k / width]).collect();
        }
        Some(Array { shape, values })
    }
}

/// The numbers in `data`, if `dtype` is little-endian and one of the types that the data sets use.
fn decode_numbers(dtype: Object<'_>, data: &[u8], budget: &Budget) -> Option<Vec<f64>> {
    let byte_order = dtype.state()?.items().nth(1)?.value().bytes;
    if byte_order == b">" {
        return None;
    }
    macro_rules! decode {
        ($type:ty) => {{
            budget.spend(data.len() / size_of::<$type>(), BYTES_PER_NUMBER).ok()?;
            Some(data.as_chunks().0.iter().map(|&bytes| <$type>::from_le_bytes(bytes) as f64).collect())
        }};
    }
    match dtype.value().bytes {
        b"f4" => decode!(f32),
        b"f8" => decode!(f64),
        b"i4" => decode!(i32),
        b"i8" => decode!(i64),
        b"u1" | b"b1" => decode!(u8),
        _ => None,
    }
}
