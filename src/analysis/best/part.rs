//! What play can still reach once some choices are made. It is often a small part of the game.

use super::game::{CUT, END, Game, Kind, OPEN, START, State, StateId};
use crate::components::Order;

pub(super) struct Part {
    /// A choice that is made is a state with one way on.
    pub game: Game,
    pub order: Order,
    /// Which state of the whole game each is.
    pub origins: Vec<StateId>,
}

impl Part {
    /// An option that a choice does not have leads nowhere known.
    pub(super) fn of(whole: &Game, order: &Order, choose: impl Fn(StateId) -> Option<u32>) -> Self {
        // Room that is never written costs nothing, and growing would copy.
        let count = whole.states.len();
        let (states, targets) =
            (Vec::with_capacity(count), Vec::with_capacity(whole.targets.len()));
        let mut game = Game { states, targets, shapes: whole.shapes.clone() };
        // Of the states that are reached, only `END` has the number 0.
        let (mut origins, mut numbers) = (Vec::with_capacity(count), vec![0; count]);
        origins.extend([END, CUT, START]);
        (numbers[CUT as usize], numbers[START as usize]) = (CUT, START);
        while let Some(&state) = origins.get(game.states.len()) {
            let ((shape, targets), id) = (whole.at(state), whole.states[state as usize].shape);
            let option = if let Kind::Choice(_) = shape.kind { choose(state) } else { None };
            let (shape, targets) = match option.map(|it| it as usize) {
                None => (id, targets),
                Some(at) if at < targets.len() => (id + 1 + at as u32, &targets[at..=at]),
                Some(_) => (OPEN, &[][..]),
            };
            game.states.push(State { shape, first: game.targets.len() as u32 });
            for &target in targets {
                if numbers[target as usize] == 0 && target != END {
                    numbers[target as usize] = origins.len() as StateId;
                    origins.push(target);
                }
            }
            game.targets.extend(targets.iter().map(|&it| numbers[it as usize]));
        }
        let order = if order.cycles.is_empty() {
            let reached = order.nodes.iter().filter(|&&it| it == END || numbers[it as usize] != 0);
            Order { nodes: reached.map(|&it| numbers[it as usize]).collect(), cycles: Vec::new() }
        } else {
            game.order()
        };
        Self { game, order, origins }
    }

    /// With the choices that it has left made too.
    pub(super) fn decided(self, choices: &[u32]) -> Self {
        if !self.order.nodes.iter().any(|&it| matches!(self.game.at(it).0.kind, Kind::Choice(_))) {
            return self;
        }
        let mut part = Self::of(&self.game, &self.order, |state| Some(choices[state as usize]));
        part.origins.iter_mut().for_each(|it| *it = self.origins[*it as usize]);
        part
    }
}
