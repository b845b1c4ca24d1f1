//! A generated table of accounts, as a user might have one, on a graph that says nothing about them.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Folder, folder};

pub const COUNT: usize = 600;

pub struct Account {
    pub age: u32,
    pub balance: u32,
    pub plan: &'static str,
    /// A linear function of the three, near 1000.
    pub risk: f64,
}

impl Account {
    /// About one in twelve is.
    pub fn is_fraud(&self) -> bool {
        self.risk > 1135.0
    }
}

pub fn accounts() -> Vec<Account> {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let account = |_| {
        let age = random.random_range(18..80);
        let balance = random.random_range(0..50_000);
        let plan = ["free", "plus", "pro"][random.random_range(0..3)];
        let risk =
            1000.0 - f64::from(age) + f64::from(balance) / 400.0 + if plan == "free" { 80.0 } else { 0.0 };
        Account { age, balance, plan, risk: risk + 20.0 }
    };
    (0..COUNT).map(account).collect()
}

/// A table with the column `node`, and then the `header`'s, whose cells `row` gives.
pub fn table(header: &str, row: impl Fn(usize, &Account) -> String) -> String {
    let mut text = format!("node,{header}\n");
    for (i, account) in accounts().iter().enumerate() {
        writeln!(text, "{i},{}", row(i, account)).unwrap();
    }
    text
}

/// A folder with the graph `g.csv`, the features `x.csv`, the labels `fraud.csv` and the target `risk.csv`.
pub fn bank() -> Folder {
    let edges: String =
        (0..COUNT).map(|i| format!("{i},{}\n{i},{}\n", (i + 1) % COUNT, (7 * i + 3) % COUNT)).collect();
    let features = table("age,balance,plan", |i, account| {
        let age = if i % 50 == 0 { String::new() } else { account.age.to_string() };
        format!("{age},{},{}", account.balance, account.plan)
    });
    folder()
        .with("g.csv", format!("source,target\n{edges}"))
        .with("x.csv", features)
        .with(
            "fraud.csv",
            table("label", |_, account| if account.is_fraud() { "fraud" } else { "honest" }.into()),
        )
        .with("risk.csv", table("risk", |_, account| account.risk.to_string()))
}
