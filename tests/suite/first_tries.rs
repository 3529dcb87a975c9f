//! Command lines that a newcomer tries first, and the advice that each gets.

use crate::pow::Project;

#[test]
fn a_wrong_first_try_is_told_the_line_that_works() {
    let project = Project::new().file("h.pow", "character Wren {}").file("scene.txt", "d6");
    let cases = [
        ("odds 2d6", "write `pow odds -e 2d6`"),
        ("sim d20 + 3", "write `pow sim -e 'd20 + 3'`"),
        ("run h.pow", "as in `pow run h.pow -e 2d6`"),
        ("run h.pow Wren uses Dart", "write `pow run h.pow -e 'Wren uses Dart'`"),
        ("run h.pow scene.txt", "write `pow run h.pow -f scene.txt`"),
        ("roll 3d8", "write `pow run -e 3d8`"),
        ("d20", "`pow odds -e d20`"),
        ("h.pow", "`pow check h.pow`"),
        ("init", "`pow new .`"),
        ("chekc", "'check'"),
        ("odds -e n --sweep n=1-3", "`1..3`"),
        ("odds -e n --sweep n=-3--1", "`-3..-1`"),
        ("test h.pow --set Wren.wits=1", "can set only a `const`"),
    ];
    for (line, advice) in cases {
        let run = project.pow(&line.split(' ').collect::<Vec<_>>()).exits(2);
        assert!(run.stderr.contains(advice), "{line}: {}", run.stderr);
    }
}

#[test]
fn a_file_that_an_editor_saved_as_text_is_pointed_out() {
    let project = Project::new().file("a.pow.txt", "const limit = 3");
    for path in [".", "a.pow"] {
        let run = project.pow(&["check", path]).exits(2);
        assert!(run.stderr.contains("rename `a.pow.txt` to `a.pow`"), "{}", run.stderr);
    }
}
