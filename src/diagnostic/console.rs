//! Mistakes in the commands of the REPL.

use super::{Diagnostic, Mistake};

#[derive(Clone, Debug, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ConsoleMistake {
    /// `meant` is a whole line.
    UnknownCommand {
        written: String,
        meant: Option<String>,
    },
    WrongCommandArgument {
        command: &'static str,
        wants: &'static str,
        example: String,
    },
}

impl Mistake for ConsoleMistake {
    fn word(self, diagnostic: Diagnostic) -> Diagnostic {
        match self {
            Self::UnknownCommand { written, meant } => diagnostic
                .says(match written.starts_with(':') {
                    true => format!("there is no command `{written}`"),
                    false => format!("`{written}` is a command only with a colon before it"),
                })
                .help(meant.map_or("`:help` lists the commands".into(), |it| {
                    format!("did you mean `{it}`?")
                })),
            Self::WrongCommandArgument { command, wants, example } => diagnostic
                .says(format!("`:{command}` takes {wants}"))
                .help(format!("write it as `{}`", format!(":{command} {example}").trim_end())),
        }
    }
}
