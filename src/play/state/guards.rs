//! Finding the code of a saved `while` again: in the rules, or by checking its text anew.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fault::{Fault, Read, Within};
use super::format;
use super::restore::Restorer;
use super::timers::reads_alike;
use super::values::locals;
use crate::check::typed::*;
use crate::diagnostic::state::StateMistake;
use crate::syntax::{self, ast};
use crate::vm::{Guarded, Value};

/// The guards of the rules, by the declaration that they stand in, each with the condition that it limits.
pub(super) type Guards<'a> = FxHashMap<&'a str, Vec<(ConditionId, &'a Arc<Guard>)>>;

impl<'a> Restorer<'a> {
    pub(super) fn guard(&mut self, condition: ConditionId, saved: &format::Guard) -> Read<Guarded> {
        let guard = match self.declared_guard(condition, saved) {
            Some(guard) => guard.clone(),
            None if saved.owner.is_empty() => Arc::new(self.scripted_guard(saved)?),
            None => {
                let (text, owner) = (saved.text.clone(), saved.owner.clone());
                return Err(StateMistake::LostGuard { text, owner }.into());
            }
        };
        let me = saved.me.as_deref().map(|name| self.creature(name)).transpose().within("self")?;
        let mut values = vec![me.map_or(Value::NOBODY, Value::from)];
        for (heading, ty) in locals(&guard.body.locals[..guard.parameters]) {
            let json = saved
                .values
                .get(heading.name.as_str())
                .ok_or_else(|| Fault::missing(&heading.name))?;
            values.push(self.value(json, ty).within(&heading.name)?);
        }
        for name in saved
            .values
            .keys()
            .filter(|name| guard.body.locals.iter().all(|it| it.heading.name != **name))
        {
            self.leave_out(&format!("while {}", guard.text), name);
        }
        Ok(Guarded { guard, values })
    }

    /// The one that reads the same, or else the only one that its owner puts on this condition.
    fn declared_guard(
        &self,
        condition: ConditionId,
        saved: &format::Guard,
    ) -> Option<&'a Arc<Guard>> {
        // A script has no `self`.
        if saved.owner.is_empty() && saved.me.is_none() {
            return None;
        }
        let owned = self.guards.get_or_init(|| self.all_guards()).get(saved.owner.as_str())?;
        let on_condition = || owned.iter().filter(|(limited, _)| *limited == condition);
        let same = on_condition().chain(owned).find(|(_, it)| reads_alike(&it.text, &saved.text));
        let is_only =
            |(_, first): &&(_, &Arc<Guard>)| on_condition().all(|(_, it)| Arc::ptr_eq(it, first));
        let edited = on_condition().next().filter(is_only).filter(|_| !saved.owner.is_empty());
        same.or(edited).map(|&(_, guard)| guard)
    }

    fn all_guards(&self) -> Guards<'a> {
        let mut all = Guards::default();
        for apply in self.engine.logged.applies() {
            for limit in &apply.limits {
                if let Limit::While(guard, _) = limit {
                    all.entry(&guard.owner).or_default().push((apply.condition, guard));
                }
            }
        }
        all
    }

    fn scripted_guard(&self, saved: &format::Guard) -> Read<Guard> {
        let mut parameters = Vec::new();
        for name in saved.values.keys() {
            let ty = saved.types.get(name).ok_or_else(|| Fault::missing(name)).within("types")?;
            let heading = Heading { name: name.into(), ..Heading::default() };
            parameters.push(Local { heading, ty: self.type_named(ty)?, mutable: false });
        }
        let source = self.engine.sources.add("<state>", &saved.text);
        let (file, mistakes) = syntax::parse_script(&source);
        let is_alone =
            mistakes.is_empty() && file.declarations.is_empty() && file.imports.is_empty();
        match &file.statements[..] {
            [ast::Statement { kind: ast::StatementKind::Expr(condition), .. }] if is_alone => {
                let checked = self.checked.guard(&source, condition, &parameters);
                checked.map_err(|mut mistakes| Box::new(mistakes.swap_remove(0)).into())
            }
            _ => Err(Fault::wrong(&saved.text, "something that is true or false")),
        }
    }
}
