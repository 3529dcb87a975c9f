//! Making users' text safe to show: no character in it may move a cursor or reorder a line.

use std::borrow::Cow;
use std::fmt::Write;

/// The text with control and direction characters spelt out, as `<U+001B>`. Tabs and line feeds stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    spell_out(text, |character| character != '\n' && is_unprintable(character))
}

/// As [`printable`], for text that must stay on one line.
pub fn printable_line(text: &str) -> Cow<'_, str> {
    spell_out(text, is_unprintable)
}

pub(crate) fn is_unprintable(character: char) -> bool {
    let reorders = matches!(
        character,
        '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}'
    );
    reorders || (character.is_control() && character != '\t')
}

fn spell_out(text: &str, unsafe_to_show: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&unsafe_to_show) {
        return text.into();
    }
    let mut shown = String::new();
    for character in text.chars() {
        if unsafe_to_show(character) {
            _ = write!(shown, "<U+{:04X}>", character as u32);
        } else {
            shown.push(character);
        }
    }
    shown.into()
}
