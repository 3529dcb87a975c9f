//! The loader on files in memory.

use super::{Diagnostic, FileId, LibraryFiles, Path, Workspace};
use crate::check::{Checked, ParsedFile};
use crate::source::MemoryFiles;

fn workspace(files: &[(&'static str, &'static str)]) -> Workspace {
    Workspace::new(files.iter().copied().collect::<MemoryFiles>())
}

fn add(workspace: &mut Workspace, path: &str) -> Vec<FileId> {
    workspace.add_paths(&[path], LibraryFiles::All).unwrap()
}

fn names(workspace: &Workspace, files: &[FileId]) -> String {
    files.iter().map(|&file| workspace.sources().get(file).name()).collect::<Vec<_>>().join(" ")
}

/// The file and line of each diagnostic.
fn places(workspace: &Workspace, diagnostics: &[Diagnostic]) -> Vec<String> {
    let sources = workspace.sources();
    let place = |span: crate::source::Span| {
        format!("{}:{}", sources.get(span.file).name(), sources.position(span).line)
    };
    diagnostics.iter().map(|diagnostic| place(diagnostic.span.unwrap())).collect()
}

#[test]
fn imports_come_first_depth_first_with_folders_sorted() {
    let mut workspace = workspace(&[
        ("top.pow", "import \"more\"\nimport \"./base.pow\""),
        ("more/b.pow", "import \"../base.pow\""),
        ("more/a.POW", "import \"../top.pow\""),
        ("more/notes.txt", "not read"),
        ("base.pow", ""),
    ]);
    let roots = add(&mut workspace, "top.pow");
    let order = workspace.closure(&roots);
    assert_eq!(names(&workspace, &order), "more/a.POW base.pow more/b.pow top.pow");
}

#[test]
fn each_file_sees_only_what_it_imports_and_a_shared_mistake_is_reported_once() {
    let mut workspace = workspace(&[
        ("base.pow", "const shared = 1\nconst wrong = nothing"),
        ("a.pow", "import \"base.pow\"\nconst a = shared"),
        ("b.pow", "import \"base.pow\"\nconst b = shared\nconst c = a"),
        ("c.pow", "import \"other.pow\"\nimport \"base.pow\""),
        ("other.pow", "const a = 2"),
    ]);
    let roots = add(&mut workspace, ".");
    assert_eq!(places(&workspace, &workspace.check_each(&roots)), ["b.pow:3", "base.pow:2"]);
}

#[test]
fn a_circle_is_one_program_except_for_a_file_with_a_test() {
    let mut workspace = workspace(&[
        ("a.pow", "import \"main.pow\""),
        ("b.pow", "import \"main.pow\"\ntest \"t\" { expect true }"),
        ("main.pow", "import \"a.pow\"\nimport \"leaf.pow\"\nimport \"b.pow\""),
        ("leaf.pow", ""),
    ]);
    let roots = add(&mut workspace, ".");
    let (mut programs, _) = workspace.visit_each(&roots, |loaded| names(&workspace, &loaded.roots));
    programs.sort();
    assert_eq!(programs, ["b.pow", "leaf.pow", "main.pow a.pow"]);
}

#[test]
fn an_added_text_sees_the_files_it_is_given() {
    let mut workspace = workspace(&[("a.pow", "const a = 1")]);
    let roots = add(&mut workspace, "a.pow");
    let sighted = workspace.add_text("sighted", "const b = a", &roots);
    let blind = workspace.add_text("blind", "const c = a", &[]);
    let loaded = workspace.load(&[sighted, blind]);
    assert_eq!(places(&workspace, &loaded.diagnostics), ["blind:1"]);
}

#[test]
fn an_edit_reaches_importers_and_keeps_the_files_number() {
    let mut workspace =
        workspace(&[("a.pow", "import \"b.pow\"\nconst a = b"), ("b.pow", "const b = 1")]);
    let roots = add(&mut workspace, "a.pow");
    let before = workspace.load(&roots);
    let order = workspace.closure(&roots);
    assert!(!before.has_errors);

    workspace.edit(Path::new("b.pow"), Some("const renamed = 1".into()));
    let after = workspace.load(&roots);
    assert_eq!(places(&workspace, &after.diagnostics), ["a.pow:2"]);
    assert_eq!(workspace.closure(&roots), order);
    assert_eq!(before.sources.get(order[0]).text(), "const b = 1");

    workspace.edit(Path::new("b.pow"), None);
    assert!(!workspace.load(&roots).has_errors);
}

#[test]
fn a_new_buffer_mends_the_import_that_missed_it() {
    let mut workspace = workspace(&[("a.pow", "import \"b.pow\"\nconst a = b")]);
    let roots = add(&mut workspace, "a.pow");
    let codes: Vec<_> = workspace.load(&roots).diagnostics.iter().map(|it| it.code).collect();
    assert_eq!(codes, ["missing-import"]);

    workspace.edit(Path::new("b.pow"), Some("const b = 1".into()));
    let roots = add(&mut workspace, "a.pow");
    assert!(!workspace.load(&roots).has_errors);
}

#[test]
fn a_long_chain_of_imports_needs_no_deep_stack() {
    let link = |n: usize| (format!("{n}.pow"), format!("import \"{}.pow\"", n + 1));
    let files = (0..5000).map(link).chain([("5000.pow".into(), String::new())]);
    let mut workspace = Workspace::new(files.collect::<MemoryFiles>());
    let roots = add(&mut workspace, "0.pow");
    assert_eq!(workspace.closure(&roots).len(), 5001);
}

/// A library is checked with passes left out, and on several threads.
#[test]
fn a_built_in_library_comes_to_the_same_program_as_its_text_would() {
    for name in crate::source::library::names() {
        let mut workspace = workspace(&[]);
        let roots = workspace.add_paths(&[name], LibraryFiles::RulesAndSamples).unwrap();
        let files = workspace.closure(&roots);
        let [trusted, checked] = [true, false].map(|built_in| {
            let unit = |&file| ParsedFile { built_in, ..workspace.unit(file).clone() };
            let (checked, found) =
                Checked::default().extend(&Vec::from_iter(files.iter().map(unit)));
            assert_eq!(found, [], "in {name}");
            // A clone has no caches.
            format!("{:?}", (*checked.program).clone())
        });
        assert!(trusted == checked, "{name} differs");
    }
}

#[test]
fn files_that_share_an_order_each_have_the_program_that_they_would_alone() {
    const FILES: usize = 90;
    for seed in 0..4 {
        let mut generator = crate::dice::Generator::new(seed as u64);
        let mut below = |bound: usize| generator.below(bound as u64) as usize;
        // A chain, with other imports before and after each link, and a few that close circles.
        let text = |n: usize| {
            let mut imports = Vec::from_iter(n.checked_sub(1));
            for _ in 0..below(seed + 1) {
                let other = below([1, 2, n + 1, (n + 3).min(FILES)][seed]);
                imports.insert(below(imports.len() + 1), other);
            }
            let imports = imports.iter().filter(|&&it| it != n);
            let imports: String = imports.map(|it| format!("import \"{it}.pow\"\n")).collect();
            (format!("{n}.pow"), format!("{imports}test \"{n}\" {{ expect true }}"))
        };
        let mut workspace = Workspace::new((0..FILES).map(text).collect::<MemoryFiles>());
        let roots = add(&mut workspace, ".");
        let (programs, _) = workspace.visit_each(&roots, |loaded| {
            let files: Vec<_> = loaded.checked.files().map(|it| it.source.id).collect();
            (loaded.roots.clone(), files)
        });
        assert_eq!(programs.iter().map(|(roots, _)| roots.len()).sum::<usize>(), FILES);
        for (roots, files) in programs {
            assert_eq!(files, workspace.closure(&roots[..1]), "seed {seed}");
        }
    }
}
