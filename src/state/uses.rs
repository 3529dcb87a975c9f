//! Restoring a use that is being maintained.

use super::error::{AtKey, BadState, Read};
use super::format;
use super::migrations::part;
use super::names::is_named;
use super::restore::Restorer;
use super::timers::use_rules;
use super::values::{choices, locals, read_clock, require_defaults};
use crate::check::typed::{ClauseKind, PowerId, Type};
use crate::compile::PowerFrame;
use crate::vm::{Active, PowerValue, Timers, Value};

impl Restorer<'_> {
    /// Whose use it is, of which power and in which mode. Values that name it need that first.
    pub(super) fn identify(&mut self, saved: &format::Use) -> Read<PowerValue> {
        let user = self.present(&saved.user).within("user")?;
        let mut this = self.copy(user, &saved.power, saved.copy)?;
        this.active = self.use_handle(saved.id);
        this.mode = self.mode_named(this.power, &saved.mode).unwrap_or(this.power);
        while !self.program.powers[this.mode].modes.is_empty() {
            this.mode = self.chosen_mode(this, saved)?;
        }
        let frame = &self.engine.logged.using(this.mode).frame;
        match frame.maintained {
            // One that is to be dropped must be known for it before anything is tied to it.
            true => self.registers(frame, saved).map(|_| this),
            false if self.migrations.drops(&part(&saved.power, "maintain")) => {
                Err(BadState::dropped())
            }
            false => Err(BadState::wrong(&saved.power, "a power that has a `maintain`")),
        }
    }

    /// The mode that a use's inputs lead to, if the rules had no such mode when it was saved.
    fn chosen_mode(&mut self, this: PowerValue, saved: &format::Use) -> Read<PowerId> {
        let power = &self.program.powers[this.mode];
        let inputs = locals(power.inputs.iter().map(|&id| &self.program.use_vars[id]));
        let mut values = saved.values.clone();
        values.retain(|old, _| {
            let new = self.migrations.renamed(&part(&saved.power, old));
            inputs.clone().any(|(it, _)| is_named(it, old) || new == Some(&it.name))
        });
        let inputs = self.completed(&saved.power, inputs, &values)?;
        let chosen = self.engine.mode_for(self.world(), this, &inputs);
        chosen.map(|(mode, _)| mode).ok_or_else(|| BadState::missing("mode"))
    }

    pub(super) fn active(&mut self, saved: &format::Use) -> Read {
        let Some(&Some(this)) = self.maintained.get(&saved.id) else { return Ok(()) };
        let code = self.engine.logged.using(this.mode);
        // A use goes on after the sheet has lost its power, unless it needs what was chosen for it.
        if self.world().creature(this.owner).copy(this).is_none() {
            require_defaults(choices(self.program, this.power))?;
        }
        let mut active = Active {
            this,
            kept: self.registers(&code.frame, saved)?,
            timers: Timers { expiry: self.expiry(saved.expiry.as_ref())?, ..Timers::default() },
            elapsed: read_clock(&saved.elapsed).within("elapsed")?,
        };
        self.add_new_variables(&mut active)?;
        let rules = use_rules(self.engine, this.mode).into_iter().zip(code.maintain.spans());
        let rules = rules.map(|(rule, span)| self.spanned(rule, span, &active.frame())).collect();
        active.timers.beats = self.beats(&saved.power, rules, &saved.timers)?;
        self.machine.add_use(active);
        Ok(())
    }

    /// From `PowerFrame::TARGETS` on.
    fn registers(&mut self, frame: &PowerFrame, saved: &format::Use) -> Read<Vec<Value>> {
        let (targets, implied) = match (self.creatures(&saved.targets)?, frame.single) {
            (all, false) => (Value::list(all), Value::NOBODY),
            (all, true) if all.len() == 1 => (all[0].clone(), all[0].clone()),
            _ => {
                return Err(BadState::wrong(
                    format!("[{}]", saved.targets.join(", ")),
                    "exactly one target",
                ));
            }
        };
        let target =
            saved.target.as_ref().map_or(Ok(implied), |it| self.value(it, &Type::Creature));
        let mut registers = vec![targets, target.within("target")?, saved.saved.into()];
        for (key, figures) in [("check", &saved.check), ("save", &saved.save)] {
            for figure in [&figures.total, &figures.difficulty, &figures.natural] {
                let value = if figure.is_null() {
                    Ok(Value::Int(0))
                } else {
                    self.value(figure, &Type::Int)
                };
                registers.push(value.within(key)?);
            }
        }
        let variables = locals(frame.variables.iter().map(|&id| &self.program.use_vars[id]));
        registers.extend(self.completed(&saved.power, variables, &saved.values)?);
        Ok(registers)
    }

    /// Works out each input and `let` that the power has gained. One that cannot be worked out now
    /// is a mistake only if something still reads it.
    fn add_new_variables(&self, active: &mut Active) -> Read {
        let (image, power) = (&self.engine.logged, active.this.mode);
        let code = image.using(power);
        let in_order =
            self.program.powers[power].clauses.iter().filter_map(|clause| match clause.kind {
                ClauseKind::Input { var, .. } | ClauseKind::Let(var, _) => {
                    Some((var, code.frame.register(var)?))
                }
                _ => None,
            });
        for (variable, register) in in_order {
            let given = active.frame();
            if given[register as usize] != Value::Void {
                continue;
            }
            let is_ready = |read| given.get(read as usize) != Some(&Value::Void);
            let formula = image.variable(power, variable).filter(|it| it.inputs().all(is_ready));
            let name = &self.program.use_vars[variable].heading.name;
            let value = formula.ok_or_else(|| BadState::missing(name));
            match value
                .and_then(|formula| Ok(self.engine.work_out(self.world(), &formula, &given)?))
            {
                Ok(value) => active.kept[(register - PowerFrame::TARGETS) as usize] = value,
                Err(fault) if code.still_reads(register) => return Err(fault),
                Err(_) => {}
            }
        }
        Ok(())
    }
}
