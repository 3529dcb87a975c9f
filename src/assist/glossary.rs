//! The words of the language, each with its form and meaning, from `glossary.txt`.

use std::sync::LazyLock;

/// A section of the glossary, by where its words stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
pub(super) enum Topic {
    Declaration,
    Clause,
    Aim,
    Part,
    Upkeep,
    Sheet,
    Statement,
    PowerStatement,
    ScriptStatement,
    Verb,
    Connective,
    Operator,
    Value,
    PowerValue,
    ConditionValue,
    EndValue,
    Function,
    Figure,
    Type,
    Unit,
}

pub(super) struct Entry {
    pub topic: Topic,
    pub word: &'static str,
    pub form: &'static str,
    pub meaning: &'static str,
}

pub(super) fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let (mut topic, mut entries) = (Topic::Declaration, Vec::new());
        for line in include_str!("glossary.txt").lines() {
            if let Some((form, meaning)) = line.split_once(" | ") {
                let word = form.split([' ', '(', ':', '.']).next().unwrap_or(form);
                entries.push(Entry { topic, word, form, meaning });
            } else if let Some(heading) = line.strip_prefix("# ") {
                topic = heading.parse().expect("each heading of the glossary is a topic");
            }
        }
        entries
    });
    &ENTRIES
}

pub(super) fn about(topic: Topic) -> impl Iterator<Item = &'static Entry> {
    entries().iter().filter(move |entry| entry.topic == topic)
}

/// A word's entry under the first of the topics that has one.
pub(super) fn find(word: &str, topics: &[Topic]) -> Option<&'static Entry> {
    topics.iter().find_map(|&topic| about(topic).find(|entry| entry.word == word))
}
