//! What the REPL and editors ask of text that is still being typed.

use crate::syntax::{Class, highlight, is_incomplete};

#[test]
fn a_line_is_incomplete_while_more_could_finish_it() {
    for text in ["power A {", "f(1,\n2", "1 +  # more", "if a then 1 else", "dice 1,"] {
        assert!(is_incomplete(text), "{text}");
    }
    for text in ["", "d6!", "d%", "say \"{\\{\"", "f(1]", "# {", "x++", "report tries", "{ \"oh"] {
        assert!(!is_incomplete(text), "{text}");
    }
}

#[test]
fn words_are_classed_by_where_they_stand() {
    use Class::*;
    let text = "cost cost + 2d6!>=5 oil # why\nturn = x.if § 1 round; say \"a{b}\" 'c";
    let classes: Vec<_> =
        highlight(text).into_iter().map(|(at, class)| (&text[at], class)).collect();
    #[rustfmt::skip]
    assert_eq!(classes, [
        ("cost", Keyword), ("cost", Name), ("+", Operator), ("2d6!>=5", Dice), ("oil", Name),
        ("# why", Comment), ("turn", Name), ("=", Operator), ("x", Name), (".", Punctuation),
        ("if", Name), ("§", Invalid), ("1", Number), ("round", Number), (";", Punctuation),
        ("say", Keyword), ("\"a{", Text), ("b", Name), ("}\"", Text), ("'", Invalid), ("c", Name),
    ]);
}
