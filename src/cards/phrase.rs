//! Running text with emphasis and links. It holds no markup: each format escapes it for itself.

use std::fmt;
use std::sync::Arc;

use crate::check::Item;
use crate::check::typed::{Heading, Program};
use crate::text::capitalised;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Phrase(Vec<TextRun>);

/// Text that looks the same throughout.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TextRun {
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Style {
    pub strong: bool,
    pub emphasis: bool,
    pub code: bool,
    pub link: Option<Link>,
    /// A line that explains these words, for any card that prints them.
    pub note: Option<Arc<Line>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Link {
    Entry(Item),
    /// An `http`, `https` or `mailto` address.
    Web(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Line {
    pub label: Phrase,
    pub value: Phrase,
}

/// Joins anything that is `Into<Phrase>`.
macro_rules! phrase {
    ($($part:expr),* $(,)?) => {
        $crate::cards::phrase::Phrase::default()$(.then($part))*
    };
}
pub(crate) use phrase;

/// What a rulebook would call a declaration.
pub(crate) fn title(heading: &Heading) -> String {
    heading.title.clone().unwrap_or_else(|| heading.name.replace('_', " "))
}

/// As `title`. A trait's bare name is often a few words run together, which it parts.
pub(crate) fn title_of(program: &Program, item: Item) -> String {
    let heading = program.heading(item);
    let (Item::Trait(_), None) = (item, &heading.title) else { return title(heading) };
    let letters = Vec::from_iter(title(heading).chars());
    let words = letters.chunk_by(|one, next| !one.is_lowercase() || !next.is_uppercase());
    Vec::from_iter(words.map(String::from_iter)).join(" ")
}

impl Line {
    pub(crate) fn new(label: impl Into<Phrase>, value: Phrase) -> Self {
        Self { label: label.into().capitalised(), value: value.capitalised() }
    }

    /// One line for several clauses, unless there are none.
    pub(crate) fn of(
        label: impl Into<Phrase>,
        of: impl IntoIterator<Item = Phrase>,
    ) -> Option<Self> {
        let mut all = Vec::new();
        for clause in of {
            all.extend(Some(clause).filter(|it| !it.is_empty() && !all.contains(it)));
        }
        (!all.is_empty()).then(|| Self::new(label, Phrase::joined(all, "; ")))
    }

    pub(crate) fn is(&self, label: &str) -> bool {
        self.label.to_string() == capitalised(label)
    }
}

impl Phrase {
    pub(crate) fn styled(text: impl Into<String>, style: Style) -> Self {
        let text = text.into();
        Self(if text.is_empty() { Vec::new() } else { vec![TextRun { text, style }] })
    }

    pub(crate) fn linked(text: impl Into<String>, item: Item) -> Self {
        Self::styled(text, Style { link: Some(Link::Entry(item)), ..Style::default() })
    }

    pub(crate) fn restyled(mut self, change: impl Fn(&mut Style)) -> Self {
        self.0.iter_mut().for_each(|run| change(&mut run.style));
        self
    }

    pub(crate) fn slanted(self) -> Self {
        self.restyled(|it| it.emphasis = true)
    }

    /// With any line that explains it.
    pub(crate) fn noted(self, value: Option<Phrase>) -> Self {
        let note = value.map(|value| Arc::new(Line::new(self.clone(), value)));
        self.restyled(|style| style.note = note.clone())
    }

    /// With "the", unless it has an article.
    pub(crate) fn definite(self) -> Self {
        let articles = ["the ", "this ", "a ", "an ", "your "];
        let has_one = articles.iter().any(|it| self.after(it).is_some());
        phrase![if has_one { "" } else { "the " }, self]
    }

    pub(crate) fn runs(&self) -> &[TextRun] {
        &self.0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|run| run.text.chars().count()).sum()
    }

    pub(crate) fn push(&mut self, more: impl Into<Self>) {
        for run in more.into().0 {
            match self.0.last_mut() {
                Some(last) if last.style == run.style => last.text += &run.text,
                _ => self.0.push(run),
            }
        }
    }

    pub(crate) fn then(mut self, more: impl Into<Self>) -> Self {
        self.push(more);
        self
    }

    /// As `then`, but "DC " gives way to "your spell save DC".
    pub(crate) fn leading(mut self, more: Self) -> Self {
        let name = more.to_string() + " (";
        if let Some(run) = self.0.last_mut().filter(|_| more.runs().len() > 1)
            && let Some(word) = run.text.split_inclusive(' ').next_back()
            && name.split_inclusive('(').take(1).any(|it| it.ends_with(&format!(" {word}(")))
        {
            run.text.truncate(run.text.len() - word.len());
        }
        self.then(more)
    }

    pub(crate) fn capitalised(mut self) -> Self {
        self.0.iter_mut().take(1).for_each(|run| run.text = capitalised(&run.text));
        self
    }

    /// Whether it seems to end in a plural.
    pub(crate) fn is_plural(&self) -> bool {
        let words = self.to_string();
        let is_single = ["ss", "us", "is"].iter().any(|it| words.ends_with(it));
        words.ends_with('s') && !is_single && !words.contains(" of ")
    }

    /// The rest of it, if it starts with these words.
    pub(crate) fn after(&self, opening: &str) -> Option<Self> {
        let (first, rest) = self.0.split_first()?;
        let first = Self::styled(first.text.strip_prefix(opening)?, first.style.clone());
        Some(first.then(Self(rest.to_vec())))
    }

    /// Without brackets that hold the whole of it.
    pub(crate) fn unbracketed(self) -> Self {
        let is_whole = self.to_string().split_once(')').is_some_and(|it| it.1.is_empty());
        let Some(mut inner) = self.after("(").filter(|_| is_whole) else { return self };
        inner.0.last_mut().and_then(|run| run.text.pop());
        inner
    }

    pub(crate) fn joined(parts: impl IntoIterator<Item = Self>, between: &str) -> Self {
        let parts = parts.into_iter().filter(|it| !it.is_empty());
        parts.reduce(|all, part| phrase![all, between, part]).unwrap_or_default()
    }

    /// "a, b `last` c".
    pub(crate) fn listed(parts: impl IntoIterator<Item = Self>, last: &str) -> Self {
        let mut parts: Vec<_> = parts.into_iter().collect();
        let end = parts.pop().unwrap_or_default();
        Self::joined([Self::joined(parts, ", "), end], &format!(" {last} "))
    }

    /// With a remark in brackets, unless that is empty.
    pub(crate) fn remarking(self, remark: Self) -> Self {
        if remark.is_empty() { self } else { phrase![self, " (", remark, ")"] }
    }
}

impl<T: Into<String>> From<T> for Phrase {
    fn from(text: T) -> Self {
        Self::styled(text, Style::default())
    }
}

impl From<&Phrase> for Phrase {
    fn from(phrase: &Phrase) -> Self {
        phrase.clone()
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|run| out.write_str(&run.text))
    }
}
