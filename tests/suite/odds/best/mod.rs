//! Best play: `--highest` and `--lowest`, and the same in tests.

mod commands;
mod loops;
mod tree;

use powlang::odds::{Extreme, Goal, Method, Odds, Request};
use powlang::{Rules, Session};

fn session(rules: &str) -> Session {
    powlang::odds::audit_plans(crate::pow::AUDIT);
    Session::new(&Rules::from_text("rules", rules).unwrap_or_else(|it| panic!("{it}\n{rules}")), 0)
}

/// `POW_SEEDS=1000..2000 cargo test odds::best` tries others.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    std::env::var("POW_SEEDS").map_or(0..count, |range| {
        let (from, to) = range.split_once("..").unwrap();
        from.parse().unwrap()..to.parse().unwrap()
    })
}

fn goal(extreme: Extreme, report: &str, serving: &[&str], opposing: &[&str]) -> Goal {
    let names = |names: &[&str]| names.iter().map(|&it| it.into()).collect();
    Goal { extreme, serving: names(serving), opposing: names(opposing), ..Goal::highest(report) }
}

fn in_fractions(session: &Session, script: &str, goal: &Goal) -> Odds {
    let scripts = [script];
    let request = Request { goal: Some(goal), ..Request::new(&scripts, Method::Fractions) };
    session.study(&request).unwrap().answers().next().unwrap().2.clone()
}
