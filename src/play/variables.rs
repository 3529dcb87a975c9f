//! The names that scripts have made with `let` and `var`, kept for the scripts that follow.

use std::collections::BTreeMap;

use compact_str::CompactString;

use crate::check::typed::Local;
use crate::vm::Value;

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub local: Local,
    pub value: Value,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variables(BTreeMap<CompactString, Variable>);

impl Variables {
    pub(crate) fn set(&mut self, variable: Variable) {
        self.0.insert(variable.local.heading.name.clone(), variable);
    }

    /// In order of name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Variable> {
        self.0.values()
    }

    /// Those that a script could mean, so that a line costs the same however many there are.
    pub(super) fn named_in(&self, script: &str) -> Vec<Variable> {
        // Other letters have more than one spelling.
        if !script.is_ascii() {
            return self.iter().cloned().collect();
        }
        let mut words: Vec<_> = script.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        words.sort_unstable();
        words.dedup();
        words.into_iter().filter_map(|word| self.0.get(word)).cloned().collect()
    }
}
