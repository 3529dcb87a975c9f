//! The enums, the events and the one condition that every program has.

use crate::check::Item;
use crate::check::tables::{NameBinding, Tables};
use crate::check::typed::{
    Body, Condition, Context, Enum, Event, Expr, ExprKind, Heading, Parameter, Parts, Program,
    RollField, Type,
};
use crate::source::Span;

/// In the order of the constants on `EnumId`.
const ENUMS: [(&str, &str, &[&str]); 2] = [
    ("Outcome", "How a use of a power ended.", &["Done", "Failed", "Refused"]),
    (
        "Reason",
        "Why a condition or a maintained power ended.",
        &["Expired", "Removed", "Dropped", "Lapsed"],
    ),
];

type Fields = &'static [(&'static str, Type)];

/// In the order of the constants on `EventId`.
const EVENTS: [(&str, &str, Fields); 6] = [
    ("round", "A new round begins.", &[]),
    ("turn_start", "The creature's turn begins.", &[]),
    ("turn_end", "The creature's turn ends.", &[]),
    (
        "rolling",
        "The creature is about to make a check or a save.",
        ROLL_FIELDS.split_at(RollField::Natural as usize).0,
    ),
    (
        "rolled",
        "The creature has rolled a check or a save, whose result can still be changed.",
        ROLL_FIELDS,
    ),
    (
        "applying",
        "The creature is about to gain a condition.",
        &[("condition", Type::Condition), ("source", Type::Creature), ("blocked", Type::Bool)],
    ),
];

/// In the order of `RollField`.
const ROLL_FIELDS: &[(&str, Type)] = &[
    ("", Type::Int),
    ("", Type::Int),
    ("", Type::Bool),
    ("is_save", Type::Bool),
    ("opponent", Type::Creature),
    ("power", Type::AnyPower),
    ("difficulty", Type::Int),
    ("bonus", Type::Int),
    ("advantage", Type::Int),
    ("disadvantage", Type::Int),
    ("natural", Type::Int),
    ("total", Type::Int),
    ("margin", Type::Int),
    ("passed", Type::Bool),
];

pub(in crate::check) fn built_in() -> (Program, Tables) {
    let (mut program, mut tables) = (Program::default(), Tables::default());
    let heading = |name: &str, doc: Option<&str>| Heading {
        name: name.into(),
        doc: doc.map(String::from),
        hidden: name.is_empty(),
        ..Heading::default()
    };
    let mut items = Vec::new();
    for (name, doc, variants) in ENUMS {
        let headings = variants.iter().map(|name| heading(name, None)).collect();
        let id = program.enums.push(Enum { heading: heading(name, Some(doc)), variants: headings });
        for (position, &variant) in (0..).zip(variants) {
            tables
                .variants
                .reach(variant.into())
                .push(NameBinding { meaning: (id, position), file: None });
        }
        items.push((name, Item::Enum(id)));
    }
    for (name, doc, fields) in EVENTS {
        let fields = fields
            .iter()
            .map(|(name, ty)| Parameter {
                heading: heading(name, None),
                ty: ty.clone(),
                default: None,
            })
            .collect();
        let id = program.events.push(Event {
            heading: Heading {
                title: name.starts_with("roll").then(|| "roll".into()),
                ..heading(name, Some(doc))
            },
            fields,
        });
        items.push((name, Item::Event(id)));
    }
    let me = Expr::new(ExprKind::Context(Context::SelfCreature), Type::Creature, Span::default());
    let dismissal = Expr::new(ExprKind::Dismiss(Box::new(me)), Type::Nothing, Span::default());
    program.conditions.push(Condition {
        heading: Heading { title: Some("Summoned".into()), ..heading("(summoned)", None) },
        parts: Parts { end: vec![Body::of(dismissal)], ..Parts::default() },
        ..Condition::default()
    });
    for (name, item) in items {
        tables.items.reach(name.into()).push(NameBinding { meaning: Some(item), file: None });
    }
    (program, tables)
}
