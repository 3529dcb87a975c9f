//! The compendium as one page that needs no other file.

use std::collections::BTreeMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rustc_hash::FxHashSet;

use super::HtmlAnchors;
use crate::cards::compendium::PRINTED;
use crate::cards::{Card, Compendium};
use crate::check::Item;
use crate::check::typed::TraitId;
use crate::diagnostic::printable;

const PAGE_STYLE: &str = include_str!("page.css");
const PRINT_STYLE: &str = include_str!("print.css");
const SCRIPTS: [&str; 2] = [include_str!("browse.js"), include_str!("print.js")];
/// The page loads nothing and sends nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// With more traits than this, the filters start folded away.
const FEW_TRAITS: usize = 24;

fn id_of(chapter: &str) -> String {
    format!("all-{}", chapter.to_lowercase().replace(' ', "-"))
}

fn heading(title: &str, is_printed: bool) -> Markup {
    let printed = html! { input type="checkbox" checked[is_printed]; "Print these" };
    html! { div.row { h2 { (title) } label.printed hidden { (printed) } } }
}

impl Compendium<'_> {
    pub(crate) fn html(&self) -> String {
        let name = |it: &Card| (it.item, &*self.press.program.heading(it.item).name);
        let anchors = HtmlAnchors(self.cards().map(name).collect());
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (printable(&self.title)) }
                    style { (PreEscaped([Card::STYLE, PAGE_STYLE, PRINT_STYLE].concat())) }
                }
                body {
                    header {
                        a.skip href="#all-cards" { "Skip to the cards" }
                        h1 { (printable(&self.title)) }
                        (anchors.blocks(&self.introduction))
                    }
                    (self.controls())
                    main #all-cards tabindex="-1" {
                        @for (title, cards) in &self.chapters { (self.section(title, cards, &anchors)) }
                        p #no-match hidden { "No card matches. Try fewer words or fewer traits." }
                    }
                    @if !self.licences.is_empty() { (self.footer(&anchors)) }
                    @for script in SCRIPTS { script type="module" { (PreEscaped(script)) } }
                }
            }
        };
        page.into_string() + "\n"
    }

    fn traits_of(&self, card: &Card) -> &[TraitId] {
        if let Item::Power(_) = card.item { self.press.traits_of(card.item) } else { &[] }
    }

    fn controls(&self) -> Markup {
        let mut traits = BTreeMap::<TraitId, usize>::new();
        let all = self.cards().flat_map(|it| self.traits_of(it));
        all.for_each(|&id| *traits.entry(id).or_default() += 1);
        html! {
            form #card-controls role="search" autocomplete="off" hidden {
                div.row.bar {
                    input #card-search type="search" aria-label="Search the cards" placeholder="Search (press /)";
                    button type="reset" { "Clear" }
                    button #switch-theme type="button" aria-pressed="false" { "Dark" }
                    button #print-cards type="button" { "Print" }
                }
                @if !traits.is_empty() {
                    details #trait-filters open[traits.len() <= FEW_TRAITS] {
                        summary { "Filter by trait" }
                        @for (id, count) in traits {
                            @let title = self.press.entry(Item::Trait(id)).capitalised().to_string();
                            label { input type="checkbox" name="trait" value=(self.press.program.traits[id].heading.name); span { (printable(&title)) } " " small { (count) } }
                        }
                    }
                }
                div.row {
                    output #card-count aria-live="polite" {}
                    button #unpick-cards type="button" hidden { "Unpick all" }
                    nav aria-label="Sections" {
                        @for (title, _) in &self.chapters { a href={ "#" (id_of(title)) } { (title) } }
                        @if !self.licences.is_empty() { a href="#all-licences" { "Licences" } }
                    }
                }
            }
        }
    }

    fn footer(&self, anchors: &HtmlAnchors) -> Markup {
        html! {
            footer #all-licences {
                (heading("Licences", true))
                @for (file, text) in &self.licences { h3 { (printable(file)) } (anchors.blocks(text)) }
            }
        }
    }

    fn section(&self, title: &str, cards: &[Card], anchors: &HtmlAnchors) -> Markup {
        let mut seen = FxHashSet::default();
        html! {
            section id=(id_of(title)) {
                (heading(title, PRINTED.contains(&title)))
                div.cards {
                    @for card in cards {
                        @let id = anchors.0.get(&card.item).filter(|_| seen.insert(card.item));
                        @let traits: Vec<_> = self.traits_of(card).iter().map(|&it| &*self.press.program.traits[it].heading.name).collect();
                        article.card.sheet[card.item.sheet().is_some()] id=[id] data-traits=(traits.join(" ")) tabindex="-1" {
                            (anchors.card(card))
                        }
                        "\n"
                    }
                }
            }
        }
    }
}
