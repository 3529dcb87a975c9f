//! Entries from a pipe or a file: no prompts and no questions.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use encoding_rs_io::DecodeReaderBytes;

use super::Repl;
use crate::cli::failure::{Failure, Outcome, verdict};
use crate::play::Entries;
use crate::source::MAX_FILE_BYTES;

/// How long the next line may take to arrive and still count as already sent. A line that starts
/// with `else` is waited for so long, and a play is saved only once the lines have stopped coming.
const PAUSE: Duration = Duration::from_millis(50);
/// While lines keep coming, a play is saved this often.
const SAVE_EVERY: Duration = Duration::from_secs(1);
const LINES_AHEAD: usize = 1_024;

pub(super) fn run(repl: &mut Repl) -> Outcome {
    let flag = repl.interrupt.clone();
    _ = ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed));
    let printed = play(repl, &lines());
    repl.keep();
    verdict(printed, !repl.has_failed)
}

fn play(repl: &mut Repl, lines: &Receiver<io::Result<String>>) -> Outcome {
    let (mut entries, mut saved) = (Entries::default(), Instant::now());
    loop {
        let (finished, is_last) = match lines.recv_timeout(PAUSE) {
            Ok(line) => {
                let line = line.map_err(|error| Failure::io("read standard input", &error))?;
                let earlier = entries.push(&line);
                (
                    [
                        earlier,
                        if entries.is_whole() && !entries.may_go_on() {
                            entries.take()
                        } else {
                            None
                        },
                    ],
                    false,
                )
            }
            Err(RecvTimeoutError::Timeout) if entries.is_whole() => ([entries.take(), None], false),
            Err(RecvTimeoutError::Timeout) => {
                repl.keep();
                ([None, None], false)
            }
            Err(RecvTimeoutError::Disconnected) => ([entries.take(), None], true),
        };
        for entry in finished.into_iter().flatten() {
            if repl.interrupt.load(Ordering::Relaxed) {
                break;
            }
            if let ControlFlow::Break(()) = repl.enter(&entry, None)? {
                return Ok(());
            }
        }
        if repl.interrupt.load(Ordering::Relaxed) {
            return Err(Failure::Reported);
        }
        if is_last {
            return Ok(());
        }
        if saved.elapsed() > SAVE_EVERY {
            repl.keep();
            saved = Instant::now();
        }
    }
}

/// The lines of standard input, read on a thread of their own so that waiting for one can time out.
fn lines() -> Receiver<io::Result<String>> {
    let (sender, receiver) = mpsc::sync_channel(LINES_AHEAD);
    thread::spawn(move || {
        let mut input = BufReader::new(DecodeReaderBytes::new(io::stdin()));
        while let Some(line) = next_line(&mut input).transpose() {
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    receiver
}

fn next_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    match input.take(MAX_FILE_BYTES as u64).read_until(b'\n', &mut bytes)? {
        0 => Ok(None),
        MAX_FILE_BYTES => {
            Err(io::Error::other(format!("a line is over {} MB long", MAX_FILE_BYTES >> 20)))
        }
        _ => {
            let line =
                String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))?;
            Ok(Some(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into()))
        }
    }
}
