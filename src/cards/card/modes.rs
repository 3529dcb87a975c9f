//! A section for each mode, with the lines that not all of them share.

use crate::cards::{Block, Line, Phrase, Reader};
use crate::check::typed::{Body, ClauseKind, ExprKind, Power, PowerId};

/// The lines that a mode has no clauses for.
const OF_THE_WHOLE: [&str; 4] = ["Requires", "Learning can be refused", "Learning", "Passive"];

impl<'a> Reader<'a> {
    /// Each mode that the power can be used in, with its name. Its reader knows what chooses it.
    pub(crate) fn modes(&self, id: PowerId, name: Phrase) -> Vec<(PowerId, Phrase, Self)> {
        let power = &self.program.powers[id];
        let selector = |it: &'a _| if let ClauseKind::Modes(it) = it { Some(it) } else { None };
        let Some(selector) = power.kinds().find_map(selector) else {
            return vec![(id, name, self.clone())];
        };
        let (reader, mut all) = (self.settled(), Vec::new());
        let fixed = reader.plainly(selector).and_then(|it| it.int());
        for (at, &id) in (0..).zip(&power.modes).filter(|it| fixed.is_none_or(|at| at == it.0)) {
            let mode = &self.program.powers[id];
            let label = mode.mode.as_ref().filter(|_| fixed.is_none()).map_or("", |it| &it.label);
            let label = reader.case(selector, label).unwrap_or(label.into());
            let name = Phrase::joined([name.clone(), label], ", ");
            let inner = self.choosing(mode, selector, at);
            all.extend(inner.into_iter().flat_map(|it| it.modes(id, name.clone())));
        }
        let (refused, open): (Vec<_>, _) = all.into_iter().partition(|it| it.2.is_refused());
        // If it refuses them all, the reason is not the mode.
        if open.is_empty() { refused } else { open }
    }

    /// The arm of a `bool` is named by what then holds.
    fn case(&self, selector: &'a Body, label: &str) -> Option<Phrase> {
        let ExprKind::Match(subject, _) = &selector.expr.kind else { return None };
        let holds: bool = label.parse().ok()?;
        let no = self.part(selector, subject, Vec::new())?.negated()?;
        Some(self.words(&if holds { no.negated()? } else { no }))
    }

    /// The lines at the head of the card, and the sections.
    pub(super) fn sections(&self, power: &'a Power) -> (Vec<Line>, Vec<Block>) {
        let mut head = if power.modes.is_empty() { Vec::new() } else { self.lines(power) };
        head.retain(|line| OF_THE_WHOLE.iter().any(|it| line.is(it)));
        let powers = &self.program.powers;
        let each: Vec<_> = self.modes.iter().map(|it| it.2.lines(&powers[it.0])).collect();
        let is_shared = |line: &Line| each.iter().all(|it| it.contains(line));
        let shared = each.iter().take(1).flatten().filter(|it| is_shared(it) && !head.contains(it));
        let (head, mut sections) = (head.iter().chain(shared).cloned().collect(), Vec::new());
        for ((id, name, reader), lines) in self.modes.iter().zip(&each) {
            sections.extend((!name.is_empty()).then(|| Block::Heading(name.clone().capitalised())));
            let own = lines.iter().filter(|it| !is_shared(it));
            sections.push(Block::Lines(own.cloned().collect()));
            let modes = self.program.lineage(*id).filter_map(|it| powers[it].mode.as_ref());
            for mode in modes.collect::<Vec<_>>().into_iter().rev() {
                let mut clauses = powers[mode.of].clauses.iter();
                let choice = clauses.find(|it| matches!(it.kind, ClauseKind::Modes(_)));
                let of = choice.and_then(|it| self.author(it.span)).unwrap_or(&power.heading);
                sections.extend(reader.settled().prose(of, mode.doc.as_deref()));
            }
        }
        (head, sections)
    }
}
