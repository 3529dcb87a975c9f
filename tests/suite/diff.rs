//! `pow diff`, between folders and against commits.

use std::process::Command;

use serde_json::{Value, json};

use crate::balance::{GAME, NOISY, of};
use crate::pow::{Project, repository};

fn edited(game: &str, from: &str, to: &str) -> Project {
    assert!(game.contains(from));
    Project::new().file("old/game.pow", game).file("new/game.pow", game.replace(from, to))
}

fn changes(project: &Project) -> Value {
    project.pow(&["diff", "old", "new", "--format", "json"]).exits(0).json()
}

fn git(project: &Project, arguments: &str) {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]);
    let run = git.args(arguments.split(' ')).current_dir(project.path("")).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

fn committed(project: Project) -> Project {
    ["init", "add .", "commit -m edit"].into_iter().for_each(|it| git(&project, it));
    project
}

#[test]
fn an_edited_power_shows_its_card_line_and_its_scores_alone() {
    let project = edited(GAME, "4d6", "3d6");
    let found = changes(&project);
    assert_eq!(found["scores"].as_array().unwrap().len(), 2);
    assert_eq!(of(&found["scores"], "Flare", "old"), json!([8.4, 11.2]));
    assert_eq!(of(&found["scores"], "Flare", "new"), json!([6.3, 8.4]));
    let said = project.pow(&["diff", "old", "new"]).exits(0).stdout;
    assert!(
        said.contains("Damage: 4d6 → 3d6") && said.contains("Flare: 11.2 → 8.4 (−25%)"),
        "{said}"
    );
}

#[test]
fn a_shared_rule_moves_the_powers_of_files_that_did_not_change() {
    let project = edited(GAME, "hp -= hurt.amount", "hp -= 2 * hurt.amount");
    let mine = "import \"game.pow\"\npower Lash: Blast { circle = 2; damage = 5d6 }";
    let found = changes(&project.file("old/mine.pow", mine).file("new/mine.pow", mine));
    assert_eq!(of(&found["scores"], "Lash", "new"), json!([21.0, 28.0]));
    assert_eq!(found["scores"].as_array().unwrap().len(), 8);
}

#[test]
fn powers_come_and_go_and_a_lost_score_says_why() {
    let found = changes(&edited(GAME, "Spark", "Glint"));
    assert_eq!(
        [&found["added"], &found["removed"], &found["scores"]],
        [&json!(["Glint"]), &json!(["Spark"]), &json!([])]
    );
    let found =
        changes(&edited(GAME, "damage = 4d6", "damage = 4d6; needs level > 5 else \"too young\""));
    assert_eq!(of(&found["scores"], "Flare", "new"), json!([null]));
    assert!(found["scores"][0]["reason"].as_str().unwrap().contains("too young"));
}

#[test]
fn a_comment_changes_nothing() {
    let said = edited(&(GAME.to_string() + NOISY), "template", "# A note.\ntemplate")
        .pow(&["diff", "old", "new"]);
    assert_eq!(said.exits(0).stdout, "No power, card or score has changed.\n");
}

#[test]
fn a_simulated_score_is_listed_only_if_it_surely_moved() {
    let found = changes(&edited(NOISY, "4d10", "4d10 + 3"));
    let (scores, mean) = (found["scores"].as_array().unwrap(), |key: &str| {
        found["scores"][0][key].as_f64().unwrap()
    });
    assert!(scores.len() == 1 && (mean("new") - mean("old") - 3.0).abs() < 1e-6, "{found}");
    let found = changes(&edited(NOISY, "4d10", "4d8 + 4"));
    assert_eq!([&found["scores"], &found["unsure"]], [&json!([]), &json!(1)]);
}

#[test]
fn files_that_test_with_the_same_character_can_be_compared() {
    let project = edited(GAME, "4d6", "3d6");
    for file in ["old/a.pow", "old/b.pow", "new/a.pow", "new/b.pow"] {
        project.write(file, "import \"game.pow\"\ncharacter Ada");
    }
    assert_eq!(changes(&project)["scores"].as_array().unwrap().len(), 2);
    project.write("old/b.pow", "const a = nothing");
    assert!(
        project.pow(&["diff", "old", "new"]).exits(1).stderr.contains("errors in the old version")
    );
}

#[test]
fn an_authors_text_stays_text_in_markdown() {
    let project = edited(
        GAME,
        "Flare: Blast { circle = 2; damage = 4d6",
        "Flare \"<b>|*x* @ada\": Blast { circle = 2; damage = d6",
    );
    let said = project.pow(&["diff", "old", "new", "--format", "markdown"]).exits(0).stdout;
    assert!(
        said.contains(
            "| &lt;b&gt;\\|\\*x\\* @&#8203;ada | Damage at level 3 | 8.40 | 2.10 | −75% |"
        ) && !said.contains("<b>"),
        "{said}"
    );
}

#[test]
fn a_commit_is_read_with_its_own_imports_from_any_folder() {
    let mine = "import \"../rules\"\npower Lash: Blast { circle = 2; damage = 5d6 }";
    let project =
        committed(Project::new().file("rules/my game.pow", GAME).file("spells/mine.pow", mine));
    project.write("rules/my game.pow", GAME.replace("base_difficulty = 10", "base_difficulty = 8"));
    project.write("spells/more.pow", "power Glow { }");
    let diff = |paths: &[&str]| {
        let mut command =
            project.command(&[&["diff", "--git", "HEAD", "--format", "json"], paths].concat());
        serde_json::from_slice::<Value>(
            &command.current_dir(project.path("spells")).output().unwrap().stdout,
        )
        .unwrap()
    };
    let found = diff(&[]);
    assert_eq!(of(&found["scores"], "Lash", "old"), json!([10.5, 14.0]));
    assert_eq!(of(&found["scores"], "Lash", "new"), json!([8.75, 12.25]));
    assert_eq!([&found["added"], &diff(&["more.pow"])["added"]], [&json!(["Glow"]); 2]);
    std::fs::remove_file(project.path("spells/mine.pow")).unwrap();
    assert!(diff(&["mine.pow"])["removed"].as_array().unwrap().contains(&json!("Lash")));
}

#[cfg(unix)]
#[test]
fn a_commits_links_are_followed_but_not_out_of_bounds() {
    let project = Project::new()
        .file("rules/game.pow", GAME)
        .file("spells/mine.pow", "import \"shared/game.pow\"");
    std::os::unix::fs::symlink("../rules", project.path("spells/shared")).unwrap();
    let project = committed(project);
    project.write("rules/game.pow", GAME.replace("4d6", "3d6"));
    assert!(
        project
            .pow(&["diff", "--git", "HEAD", "spells"])
            .exits(0)
            .stdout
            .contains("Flare: 11.2 → 8.4")
    );
    std::fs::remove_file(project.path("spells/shared")).unwrap();
    project.write("spells/mine.pow", "power Glow { }");
    let run =
        project.pow(&["diff", "--git", "HEAD", "spells/mine.pow", "--within", "spells"]).exits(1);
    assert!(run.stderr.contains("`--within`") && !run.stdout.contains("Flare"), "{}", run.stderr);
}

#[test]
fn a_wrong_call_says_what_to_write() {
    let project = Project::new().file("game.pow", GAME);
    assert!(project.pow(&["diff", "game.pow"]).exits(2).stderr.contains("pow diff --git HEAD"));
    assert!(project.pow(&["diff", "--git", "HEAD"]).exits(2).stderr.contains("git repository"));
    let project = committed(project);
    assert!(project.pow(&["diff", "--git=--help"]).exits(2).stderr.contains("git knows no commit"));
    assert!(
        project.pow(&["diff", "--git", "HEAD", "gmae.pow"]).exits(2).stderr.contains("`game.pow`")
    );
}

#[cfg(unix)]
#[test]
fn the_starter_workflow_sums_up_a_pull_request() {
    let project = committed(Project::new().file("game.pow", GAME));
    project.write("game.pow", GAME.replace("4d6", "3d6"));
    let project = committed(project);
    let workflow = std::fs::read_to_string(repository("templates/pow.yml")).unwrap();
    let script =
        format!("pow() {{ \"$POW\" \"$@\"; }}\n{}", workflow.rsplit_once("run: |\n").unwrap().1);
    let mut shell = Command::new("sh");
    shell.args(["-ec", &script]).current_dir(project.path(""));
    shell.envs([("POW", env!("CARGO_BIN_EXE_pow")), ("GITHUB_STEP_SUMMARY", "summary.md")]);
    assert!(shell.status().unwrap().success());
    assert!(
        project.read("summary.md").contains("| Flare | Damage at level 7 | 11.2 | 8.4 | −25% |")
    );
}

#[test]
fn after_a_house_rule_the_benchmarks_that_were_left_out_are_named() {
    const BENCHMARKS: usize = 82;
    let benchmark = |n| {
        format!(
            "benchmark b{n} \"Trial {n}\"(power: Activity) if mean {{ trial().score }} > 0 {{\n\
             report score = trial().score }}\n"
        )
    };
    let version = |favour| {
        let benchmarks: String = (0..BENCHMARKS).map(benchmark).collect();
        format!(
            "import fifth_edition.actions\nstat favour: int = 0\ntemplate Pupil\nevent praise\n\
             on praise {{ favour += {favour} }}\npower Mine: Activity {{ effect {{ favour += 1 }} }}\n\
             scenario trial() {{ let it = spawn Pupil; fire praise on it; report score = it.favour }}\n\
             {benchmarks}"
        )
    };
    let project = Project::new().file("old/mine.pow", version(1)).file("new/mine.pow", version(2));
    let found = changes(&project);
    let scored = |found: &Value, power| of(&found["scores"], power, "new");
    let each = |count| json!(vec![2.0; count]);

    // Each benchmark has all the library's powers, and there is work for 400 such pairs.
    let in_first = found["scores"].as_array().unwrap().iter().filter(|it| it["benchmark"] == "b0");
    let library = in_first.count() - 1;
    let taken = 400 / library;
    assert!(taken < BENCHMARKS);
    let left_out: Vec<_> = (taken..BENCHMARKS).map(|n| format!("b{n}")).collect();
    assert_eq!(found["left_out"], json!(left_out));
    assert_eq!(scored(&found, "Dodge"), each(taken));
    assert_eq!(scored(&found, "Mine"), each(BENCHMARKS));

    let said = project.pow(&["diff", "old", "new"]).exits(0).stdout;
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    let effort = (library * BENCHMARKS).div_ceil(400).to_string();
    assert!(said.contains(&format!("were not scored in \"Trial {taken}\"")), "{said}");
    assert!(said.contains(&format!("`--effort {effort}` scores them too")), "{said}");
}
