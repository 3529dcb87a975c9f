//! From a typed program to bytecode. Traits and the steps of a use are lowered here, once.
//!
//! A declaration is compiled the first time that play reaches it, so a large library costs nothing
//! until it is used.

mod attribute;
mod builder;
mod cells;
mod code;
mod command;
mod contest;
#[cfg(feature = "cli")]
mod coverage;
mod decisions;
mod dice_fusion;
mod explain;
mod expr;
mod features;
mod flow;

mod growth;
mod image;
mod kept_dice;
mod layout;
mod op;
mod pools;
mod power;
mod quick;
mod roll_log;
mod script;
mod standalone;
mod statement;
mod status;
mod steps;

pub(crate) use cells::Cells;
pub(crate) use code::{Code, Role};
#[cfg(feature = "cli")]
pub(crate) use coverage::{Point, points};

pub(crate) use attribute::SheetCode;
pub(crate) use decisions::{Binding, GoalCode, Naming};
pub(crate) use features::{Bit, Feature, Features};
pub(crate) use growth::SMALL;
pub(crate) use image::{Image, Mode};
pub(crate) use layout::{Layout, Listeners, StatusId, Storage, Trigger};
pub(crate) use op::{
    Aim, Application, Arg, Cell, Dice, Instruction, Label, LimitCode, NOBODY, NONE, Note, Op,
    Piece, Register, SELF, Yield,
};
pub(crate) use pools::{Question, Region, address};
pub(crate) use power::{Due, MaintainCode, PowerFrame, Upkeep};
pub(crate) use quick::{Compared, DenseCell, Next, Quick};
pub(crate) use script::{QueryCode, Reported};
pub(crate) use status::{HandlerCode, ModifierCode, PartsCode, StatusFrame, Watched};

/// The most defaults that working out one default may take.
pub(crate) const MAX_DEFAULTS: usize = 256;
