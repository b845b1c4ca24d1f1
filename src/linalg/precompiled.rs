//! Keeps the large generic functions from being compiled again by every crate that calls them.
//!
//! Rust compiles a generic function in the crate that names its types. So the command, each test and each user's program
//! would compile the solvers anew, for a minute, and unoptimised in a debug build. There are only two or three number
//! types, so this crate keeps a copy for each in a static, and the public generic function only picks one.

use std::any::Any;

/// Pointers to the copies of one function, each of another type.
pub(crate) struct Precompiled(pub &'static [&'static (dyn Any + Sync)]);

impl Precompiled {
    /// The copy whose pointer has the type F.
    pub fn get<F: Copy + 'static>(&self) -> F {
        let copy = self.0.iter().find_map(|&copy| (copy as &dyn Any).downcast_ref());
        *copy.expect("the number types are sealed, and each has a copy")
    }
}
