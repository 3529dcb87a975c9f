//! `requires` and `needs`: in their author's words where there are some, and else as a short test.

use crate::cards::{Figure, Line, Phrase, Reader, phrase};
use crate::check::typed::{
    AttributeId, AttributeKind, Body, ClauseKind, Context, Demand, ExprKind, Member, Stage, TraitId,
};
use crate::check::{Follow, Footprint};

impl<'a> Reader<'a> {
    /// What must be so at this stage, and then the reasons for which it can be refused. A sheet
    /// settles only what no play can change. Each clause has a line, so that modes can share it.
    pub(super) fn demands(&self, stage: Stage) -> Vec<Line> {
        let (reader, mut lines) = (self.in_general(), [Vec::new(), Vec::new()]);
        let labels = match stage {
            Stage::Learning => ["Requires", "Learning can be refused"],
            _ => ["Needs", "Can be refused"],
        };
        // What was required to learn a power no longer matters, whatever play may change.
        let verdict = if stage == Stage::Learning { Self::truth } else { Self::verdict };
        // A line of the author's own stands for both, but only on a power's card.
        let is_written = self.this.is_some() && self.kinds().any(|clause| matches!(clause, ClauseKind::Card { label: Some(it), when: None, .. } if it == labels[0]));
        for clause in self.clauses.iter().filter(|it| it.stage == stage) {
            let (ClauseKind::Needs(it) | ClauseKind::Requires(it)) = &clause.kind else { continue };
            let owner = self.owner(clause.span);
            let is_told = owner.is_some_and(|id| self.program.traits[id].heading.doc.is_some());
            let why = it.why.as_ref().and_then(|it| reader.reason(it));
            let (at, words) = match (why, reader.plainly(&it.condition)) {
                _ if self.this.and(owner).is_some_and(|id| reader.is_left_to(id, it)) => continue,
                _ if reader.always_holds(&it.condition, |it| it.is_mode) => continue,
                _ if verdict(self, &it.condition) == Some(true) => continue,
                (Some(why), _) => why.after("needs ").map_or((1, why), |rest| (0, rest)),
                (_, Some(Figure::Known(..))) => (0, "never met".into()),
                (_, Some(test)) => (0, self.words(&test)),
                _ if is_told => continue,
                _ => (0, "a further condition".into()),
            };
            let at = if is_written { 0 } else { at };
            lines[at].push(Line { label: labels[at].into(), value: words });
        }
        lines.concat()
    }

    pub(super) fn is_refused(&self) -> bool {
        let fails = |it: &'a Demand| self.settled().verdict(&it.condition) == Some(false);
        self.kinds().any(|clause| matches!(clause, ClauseKind::Needs(it) if fails(it)))
    }

    /// Whether a test holds, if no play can change that.
    fn verdict(&self, test: &'a Body) -> Option<bool> {
        let is_settled = |id: &AttributeId| {
            !matches!(self.program.attributes[*id].kind, AttributeKind::Resource(_))
                && self.press.is_fixed(*id)
                && !self.press.assigned().contains(id)
        };
        let holds = self.unpaid().truth(test)?;
        let read = Footprint::of(self.program, [test], Follow::Reads);
        let is_lasting = !read.statuses && !read.others && read.attributes.iter().all(is_settled);
        (is_lasting || self.in_general().truth(test).is_some()).then_some(holds)
    }

    /// A reason, unless it quotes a figure that only play can give.
    fn reason(&self, why: &'a Body) -> Option<Phrase> {
        let pieces = match &why.expr.kind {
            ExprKind::Text(pieces) => pieces,
            _ => std::slice::from_ref(&why.expr),
        };
        pieces.iter().try_fold(phrase![], |words, piece| {
            let is_name = matches!(piece.kind, ExprKind::Context(_)) && !piece.ty.is_amount();
            Some(words.then(match self.part(why, piece, Vec::new())? {
                Figure::You => "the user".into(),
                it if it.value().is_some() => self.words(&it),
                it => is_name.then(|| self.words(&it).definite())?,
            }))
        })
    }

    /// Whether its trait's own card is the place for it: it only limits an option, or it is the
    /// same for all the powers that share it.
    fn is_left_to(&self, id: TraitId, Demand { condition, .. }: &'a Demand) -> bool {
        let is_field = |it: &Context| matches!(it, Context::Member(Member::Field(_)));
        (self.press.is_shared(id) && !self.reads(&condition.expr).iter().any(is_field))
            || self.at_defaults().truth(condition) == Some(true)
    }
}
