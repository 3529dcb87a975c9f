//! Putting a power together from its traits' clauses and its own.

use std::mem::{Discriminant, discriminant, take};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::clauses::Clauses;
use super::shapes::Shaped;
use crate::check::facts::{Influence, Named, Owner, Piece};
use crate::check::judge::Assembly;
use crate::check::notes::Notes;
use crate::check::typed::*;
use crate::diagnostic::Mistake;
use crate::diagnostic::check::RuleMistake;
use crate::syntax::ast;

/// A clause of which a power has only one.
#[derive(PartialEq, Eq, Hash)]
pub(in crate::check) enum Unique {
    Kind(Discriminant<ClauseKind>),
    Field(FieldId),
}

impl Checker {
    pub(super) fn powers(&mut self, owners: &[Shaped]) {
        for shaped in owners {
            self.enter(shaped.declared.written);
            let own = self.own_pieces(shaped);
            self.assemble(shaped, own);
        }
    }

    /// The clauses that run in the order written come first, since they give the `let`s their types.
    fn own_pieces(&mut self, shaped: &Shaped) -> Vec<Arc<Piece>> {
        let lets = shaped.clauses.iter().filter_map(|(_, named)| match named {
            Some(Named::Let(var)) => Some(*var),
            _ => None,
        });
        let mut within = Clauses {
            owner: shaped.owner,
            later: lets.collect(),
            modifiers: Vec::new(),
            formula: Notes::default(),
            incomplete: false,
        };
        let mut pieces = vec![None; shaped.clauses.len()];
        for ordered in [true, false] {
            for (at, (clause, named)) in shaped.clauses.iter().enumerate() {
                if runs_in_order(&clause.kind) != ordered {
                    continue;
                }
                let unchosen = if let Some(Named::Input { .. }) = named {
                    inputs(&shaped.clauses[at..])
                } else {
                    Vec::new()
                };
                within.later.extend(&unchosen);
                let kind = self.clause(&clause.kind, *named, &mut within);
                unchosen.iter().for_each(|var| _ = within.later.remove(var));
                let (readings, modifiers, formula) = (
                    take(&mut self.readings),
                    take(&mut within.modifiers),
                    take(&mut within.formula),
                );
                let clause = kind.map(|kind| Arc::new(Clause { kind, span: clause.span }));
                pieces[at] = clause.map(|clause| {
                    Arc::new(Piece { owner: shaped.owner, clause, readings, modifiers, formula })
                });
            }
        }
        self.facts.shape_mut(shaped.owner).incomplete |= within.incomplete;
        pieces.into_iter().flatten().collect()
    }

    fn assemble(&mut self, shaped: &Shaped, own: Vec<Arc<Piece>>) {
        let Shaped { owner, declared, .. } = *shaped;
        let traits = owner.traits(&self.program).iter().map(|&id| &self.facts.traits[id]);
        let incomplete = traits.clone().any(|shape| shape.incomplete);
        let mut taken = FxHashSet::default();
        let all = traits.flat_map(|shape| &shape.pieces).chain(&own).rev();
        let wins =
            |piece: &&Arc<Piece>| piece.clause.kind.unique().is_none_or(|key| taken.insert(key));
        let mut pieces: Vec<_> = all.filter(wins).cloned().collect();
        pieces.reverse();

        let shape = self.facts.shape_mut(owner);
        shape.incomplete |= incomplete;
        shape.formulas = formulas(&pieces);
        shape.pieces = own;
        if let Owner::Power(id) = owner {
            self.program.powers.get_mut(id).clauses =
                pieces.iter().map(|piece| piece.clause.clone()).collect();
            for modifier in pieces.iter().flat_map(|piece| &piece.modifiers) {
                self.influence(Influence { power: Some(id), ..modifier.clone() });
            }
            self.unset_fields(id);
        }
        self.docket.assemblies.push(Assembly { owner, span: declared.written.ast.span, pieces });
    }

    fn unset_fields(&mut self, id: PowerId) {
        let (shape, heading) = (&self.facts.powers[id], &self.program.powers[id].heading);
        let fields = shape.members.values().filter_map(|named| match named {
            Named::Field(field) if !shape.formulas.contains_key(field) => Some(*field),
            _ => None,
        });
        let mut unset: Vec<_> = fields.collect();
        unset.sort_unstable();
        if let Some(&first) = unset.first().filter(|_| !shape.incomplete) {
            let fields = unset
                .iter()
                .map(|&field| self.program.fields[field].heading.name.to_string())
                .collect();
            let declared = self.program.fields[first].heading.span;
            self.report(
                RuleMistake::UnsetField { power: heading.name.to_string(), fields, declared }
                    .at(heading.span),
            );
        }
    }
}

fn runs_in_order(clause: &ast::ClauseKind) -> bool {
    use ast::ClauseKind::*;
    matches!(clause, Input { .. } | Target(_) | Let(_) | Needs { .. } | Cost(_))
}

/// The first few inputs among some clauses. Any further ones are caught when the power is judged.
fn inputs(clauses: &[(&ast::Clause, Option<Named>)]) -> Vec<UseVarId> {
    const LOOKAHEAD: usize = 64;
    let inputs = clauses.iter().take(LOOKAHEAD).filter_map(|(_, named)| match named {
        Some(Named::Input { var, .. }) => Some(*var),
        _ => None,
    });
    inputs.collect()
}

fn formulas(pieces: &[Arc<Piece>]) -> FxHashMap<FieldId, Arc<Piece>> {
    let fields = pieces.iter().filter_map(|piece| match piece.clause.kind {
        ClauseKind::Field(id, _) => Some((id, piece.clone())),
        _ => None,
    });
    fields.collect()
}

impl ClauseKind {
    pub(in crate::check) fn unique(&self) -> Option<Unique> {
        use ClauseKind::*;
        match self {
            Field(id, _) => Some(Unique::Field(*id)),
            Training(_)
            | Target(_)
            | Frequency { .. }
            | Trigger { .. }
            | Check { .. }
            | Save { .. } => Some(Unique::Kind(discriminant(self))),
            _ => None,
        }
    }
}
