//! A pickle is a program for a stack machine. This one knows the instructions that arrays, sparse matrices and
//! lists need. Every step returns `None` if the pickle cannot be read.

use foldhash::HashMap;

use super::{Pickle, Value};
use crate::error::quoted;
use crate::io::files::budget::Budget;

/// An estimate of the memory that an instruction takes: it makes at most one value, and a place on the stack.
const BYTES_PER_INSTRUCTION: usize = size_of::<Value<'_>>() + 24;

/// The classes and functions that a pickle of arrays, sparse matrices and lists names. Any other is refused.
const ALLOWED_CLASSES: [&str; 11] = [
    "csr_matrix",
    "csr_array",
    "_reconstruct",
    "_reconstructor",
    "ndarray",
    "dtype",
    "defaultdict",
    "list",
    "dict",
    "object",
    "scalar",
];

/// The instructions, under their names in Python's `pickletools`, which documents them.
mod opcode {
    pub const PROTO: u8 = 0x80;
    pub const FRAME: u8 = 0x95;
    pub const MARK: u8 = b'(';
    pub const STOP: u8 = b'.';

    pub const NONE: u8 = b'N';
    pub const NEWTRUE: u8 = 0x88;
    pub const NEWFALSE: u8 = 0x89;
    pub const BININT1: u8 = b'K';
    pub const BININT2: u8 = b'M';
    pub const BININT: u8 = b'J';
    pub const SHORT_BINSTRING: u8 = b'U';
    pub const SHORT_BINBYTES: u8 = b'C';
    pub const SHORT_BINUNICODE: u8 = 0x8c;
    pub const BINSTRING: u8 = b'T';
    pub const BINBYTES: u8 = b'B';
    pub const BINUNICODE: u8 = b'X';

    pub const EMPTY_TUPLE: u8 = b')';
    pub const EMPTY_LIST: u8 = b']';
    pub const EMPTY_DICT: u8 = b'}';
    pub const TUPLE: u8 = b't';
    pub const TUPLE1: u8 = 0x85;
    pub const TUPLE2: u8 = 0x86;
    pub const TUPLE3: u8 = 0x87;
    pub const APPEND: u8 = b'a';
    pub const APPENDS: u8 = b'e';
    pub const SETITEM: u8 = b's';
    pub const SETITEMS: u8 = b'u';

    pub const GLOBAL: u8 = b'c';
    pub const STACK_GLOBAL: u8 = 0x93;
    pub const REDUCE: u8 = b'R';
    pub const NEWOBJ: u8 = 0x81;
    pub const BUILD: u8 = b'b';

    pub const BINPUT: u8 = b'q';
    pub const LONG_BINPUT: u8 = b'r';
    pub const MEMOIZE: u8 = 0x94;
    pub const BINGET: u8 = b'h';
    pub const LONG_BINGET: u8 = b'j';
}

/// Runs a pickle to its end. The error is a message for the user.
pub(super) fn run<'a>(bytes: &'a [u8], budget: &Budget) -> Result<Pickle<'a>, String> {
    let mut machine = Machine { unread: bytes, ..Machine::default() };
    if let Some(root) = machine.run_until_stop(budget) {
        return Ok(Pickle { values: machine.values, root, byte_count: bytes.len() });
    }
    let position = bytes.len() - machine.unread.len();
    Err(match machine.refused_class {
        Some(name) => {
            format!(
                "the pickle asks for {}, which is not data, and nothing in a pickle is ever run",
                quoted(&name)
            )
        }
        None => format!("the pickle is damaged or cut short at byte {position}; download it again"),
    })
}

#[derive(Default)]
struct Machine<'a> {
    unread: &'a [u8],
    /// Every value made so far. The stack and the memo hold indices into it.
    values: Vec<Value<'a>>,
    stack: Vec<usize>,
    /// The height of the stack at each `MARK` that is still open.
    marks: Vec<usize>,
    /// The values that the pickle has put aside to use again, under its keys for them.
    memo: HashMap<u64, usize>,
    /// The class that stopped the machine, if the pickle is not merely damaged.
    refused_class: Option<String>,
}

impl<'a> Machine<'a> {
    /// Returns the index of the pickled value.
    fn run_until_stop(&mut self, budget: &Budget) -> Option<usize> {
        let mut meter = budget.meter();
        let mut bytes = 0;
        loop {
            bytes += BYTES_PER_INSTRUCTION;
            meter.reach(bytes).ok()?;
            match self.read_bytes(1)?[0] {
                opcode::STOP => return self.stack.pop(),
                instruction => self.execute(instruction)?,
            }
        }
    }

    /// Executes one instruction. The numbers are the sizes of its arguments, in bytes or in items of the stack.
    fn execute(&mut self, instruction: u8) -> Option<()> {
        use opcode::*;
        match instruction {
            PROTO => _ = self.read_bytes(1)?,
            FRAME => _ = self.read_bytes(8)?,
            MARK => self.marks.push(self.stack.len()),

            NONE | EMPTY_TUPLE | EMPTY_LIST | EMPTY_DICT => self.push(Value::default()),
            NEWTRUE => self.push_integer(1),
            NEWFALSE => self.push_integer(0),
            BININT1 => self.push_unsigned(1)?,
            BININT2 => self.push_unsigned(2)?,
            BININT => {
                let signed = self.read_unsigned(4)? as i32;
                self.push_integer(signed.into());
            }
            SHORT_BINSTRING | SHORT_BINBYTES | SHORT_BINUNICODE => self.push_string(1)?,
            BINSTRING | BINBYTES | BINUNICODE => self.push_string(4)?,

            TUPLE1 => self.pack_tuple(1)?,
            TUPLE2 => self.pack_tuple(2)?,
            TUPLE3 => self.pack_tuple(3)?,
            TUPLE => {
                let count = self.close_mark()?;
                self.pack_tuple(count)?;
            }
            APPEND => self.append_items(1)?,
            SETITEM => self.append_items(2)?,
            APPENDS | SETITEMS => {
                let count = self.close_mark()?;
                self.append_items(count)?;
            }

            GLOBAL => {
                let module = self.read_line()?;
                let name = self.read_line()?;
                self.push_class(module, name)?;
            }
            STACK_GLOBAL => {
                let name = self.stack.pop()?;
                let module = self.stack.pop()?;
                self.push_class(self.values[module].bytes, self.values[name].bytes)?;
            }
            REDUCE | NEWOBJ => self.record_call()?,
            BUILD => {
                let state = self.stack.pop()?;
                self.top()?.state = Some(state);
            }

            BINPUT => self.memoize_under_key(1)?,
            LONG_BINPUT => self.memoize_under_key(4)?,
            MEMOIZE => self.memoize(self.memo.len() as u64)?,
            BINGET => self.push_memoized(1)?,
            LONG_BINGET => self.push_memoized(4)?,
            _ => return None,
        }
        Some(())
    }

    fn read_bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.unread.split_off(..count)
    }

    /// Reads a little-endian integer of `size` bytes.
    fn read_unsigned(&mut self, size: usize) -> Option<u64> {
        Some(self.read_bytes(size)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn read_line(&mut self) -> Option<&'a [u8]> {
        let length = memchr::memchr(b'\n', self.unread)? + 1;
        Some(self.read_bytes(length)?.trim_ascii_end())
    }

    /// The value on top of the stack.
    fn top(&mut self) -> Option<&mut Value<'a>> {
        Some(&mut self.values[*self.stack.last()?])
    }

    fn push(&mut self, value: Value<'a>) {
        self.stack.push(self.values.len());
        self.values.push(value);
    }

    fn push_integer(&mut self, integer: i64) {
        self.push(Value { integer: Some(integer), ..Value::default() });
    }

    /// Reads an integer of `size` bytes, and pushes it.
    fn push_unsigned(&mut self, size: usize) -> Option<()> {
        let integer = self.read_unsigned(size)?;
        self.push_integer(integer as i64);
        Some(())
    }

    /// Reads a length of `length_size` bytes and a string of that length, and pushes the string.
    fn push_string(&mut self, length_size: usize) -> Option<()> {
        let length = self.read_unsigned(length_size)? as usize;
        let bytes = self.read_bytes(length)?;
        self.push(Value { bytes, ..Value::default() });
        Some(())
    }

    /// Pushes a class's name, or stops the machine if the class is not allowed.
    fn push_class(&mut self, module: &[u8], name: &'a [u8]) -> Option<()> {
        if !ALLOWED_CLASSES.iter().any(|class| class.as_bytes() == name) {
            self.refused_class = Some(String::from_utf8_lossy(&[module, b".", name].concat()).into_owned());
            return None;
        }
        self.push(Value { bytes: name, ..Value::default() });
        Some(())
    }

    /// Takes the top `count` values off the stack, in the order in which they were pushed.
    fn pop(&mut self, count: usize) -> Option<Vec<usize>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    /// Forgets the latest `MARK`, and returns how many values lie above it.
    fn close_mark(&mut self) -> Option<usize> {
        self.stack.len().checked_sub(self.marks.pop()?)
    }

    /// Replaces the top `count` values by a tuple of them.
    fn pack_tuple(&mut self, count: usize) -> Option<()> {
        let items = self.pop(count)?;
        self.push(Value { items, ..Value::default() });
        Some(())
    }

    /// Moves the top `count` values into the list or dictionary below them.
    fn append_items(&mut self, count: usize) -> Option<()> {
        let items = self.pop(count)?;
        self.top()?.items.extend(items);
        Some(())
    }

    /// Replaces a callable and its tuple of arguments by a stand-in for the result. That keeps the text of the
    /// first argument, which for `dtype("f4", …)` is the type.
    fn record_call(&mut self) -> Option<()> {
        let arguments = self.stack.pop()?;
        let _callable = self.stack.pop()?;
        let bytes = match self.values[arguments].items.first() {
            Some(&first) => self.values[first].bytes,
            None => &[],
        };
        self.push(Value { bytes, ..Value::default() });
        Some(())
    }

    /// Puts the value on top of the stack in the memo.
    fn memoize(&mut self, key: u64) -> Option<()> {
        self.memo.insert(key, *self.stack.last()?);
        Some(())
    }

    /// Reads a key of `key_size` bytes, and puts the value on top of the stack in the memo under it.
    fn memoize_under_key(&mut self, key_size: usize) -> Option<()> {
        let key = self.read_unsigned(key_size)?;
        self.memoize(key)
    }

    /// Reads a key of `key_size` bytes, and pushes the value that the memo has under it.
    fn push_memoized(&mut self, key_size: usize) -> Option<()> {
        let key = self.read_unsigned(key_size)?;
        self.stack.push(*self.memo.get(&key)?);
        Some(())
    }
}
