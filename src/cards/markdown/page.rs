//! The compendium as one Markdown document, with links between its cards.

use super::{Dialect, MarkdownWriter, encoded, escaped};
use crate::cards::{Block, Compendium};
use crate::check::Item;

impl Compendium<'_> {
    pub(crate) fn markdown(&self, dialect: Dialect) -> String {
        if dialect == Dialect::Homebrewery {
            return self.homebrewery();
        }
        let mut writer = MarkdownWriter { dialect, ..Default::default() };
        let mut parts = Vec::new();
        for (level, title, mut blocks, item) in self.outline() {
            let (words, anchor) = writer.heading(title);
            for block in &mut blocks {
                if let Block::Heading(mode) = block {
                    *mode = writer.heading(&mode.to_string()).0.into();
                }
            }
            item.map(|it| writer.anchors.entry(it).or_insert(anchor));
            parts.push((format!("{} {}\n", "#".repeat(level), escaped(&words)), blocks));
        }
        Vec::from_iter(parts.into_iter().map(|it| it.0 + &writer.blocks(&it.1))).join("\n")
    }

    /// Each heading's level and words, what is under it, and whose card that is.
    pub(super) fn outline(&self) -> Vec<(usize, &str, Vec<Block>, Option<Item>)> {
        let mut all = vec![(1, &*self.title, self.introduction.clone(), None)];
        for (title, cards) in &self.chapters {
            all.push((2, title, Vec::new(), None));
            all.extend(cards.iter().map(|it| (3, &*it.title, it.body(), Some(it.item))));
        }
        all.extend(self.licences.first().map(|_| (2, "Licences", Vec::new(), None)));
        all.extend(self.licences.iter().map(|it| (3, &*it.0, it.1.clone(), None)));
        all
    }
}

impl MarkdownWriter {
    /// GitHub links to a heading's letters, with a number if they have come before. Obsidian links
    /// to its very words, so there the heading itself is made unique, and free of what a link cannot hold.
    fn heading(&mut self, title: &str) -> (String, String) {
        let keeping = |signs: &str, other: &str| {
            title.replace(|it: char| !it.is_alphanumeric() && !signs.contains(it), other)
        };
        let words = |text: String| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_obsidian = self.dialect == Dialect::Obsidian;
        let slug = keeping(" -_", "").trim().replace(' ', "-");
        let key = if is_obsidian { words(keeping("", " ")) } else { slug };
        let count = *self.counts.entry(key.to_lowercase()).and_modify(|it| *it += 1).or_default();
        match (is_obsidian, count) {
            (false, 0) => (title.into(), key.to_lowercase()),
            (false, _) => (title.into(), format!("{}-{count}", key.to_lowercase())),
            (true, 0) if !key.is_empty() => {
                let heading = words(keeping("'’-,./()+?", " "));
                (heading.clone(), encoded(&heading))
            }
            (true, _) => self.heading(&format!("{title} ({})", count + 1)),
        }
    }
}
