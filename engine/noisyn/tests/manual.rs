//! The commands in the manual give the output that it shows.

use std::fs;

use crate::helper::{Scratch, project_file};

/// Runs a page from top to bottom. A block after a line that ends in "`NAME`:" is saved as that file.
/// In a `console` block, `…` stands for any text.
fn follow(page: &str) {
    let (page, scratch, mut commands) = (project_file(page), Scratch::with(&[]), 0);
    fs::create_dir_all(scratch.path("dsl-specs/examples")).unwrap();
    let parts: Vec<_> = page.split("```").collect();
    for pair in parts.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        if let Some((_, name)) = pair[0].trim_end().strip_suffix("`:").and_then(|text| text.rsplit_once('`')) {
            scratch.write(name, block);
        }
        for step in block.split("$ noisyn ").skip(1).filter(|_| language == "console") {
            let (command, shown) = step.split_once('\n').unwrap();
            let examples = command.split(' ').filter(|word| word.starts_with("dsl-specs/"));
            examples.for_each(|path| scratch.write(path, project_file(path)));
            let run = scratch.run(command);
            let printed = run.stdout + &run.stderr;
            let after = shown.split('…').try_fold(&*printed, |rest, part| Some(rest.split_once(part.trim())?.1));
            assert!(after.is_some(), "`noisyn {command}` printed\n{printed}");
            commands += 1;
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_command_line_reference_holds() {
    follow("docs/cli.md");
}

#[test]
fn the_tutorial_holds() {
    follow("docs/tutorial.md");
}

#[test]
fn the_references_for_specs_and_sygus_hold() {
    follow("docs/spec.md");
    follow("docs/sygus.md");
}
