//! Training reads whole files, and completion reads cut ones. Both must see the same.

use std::path::Path;

use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::{Language, Reader};
use crate::ensemble::Ensemble;
use crate::{Blocked, Instruction, Program, Random, Target};

#[test]
fn a_file_cut_at_a_member_gives_the_contexts_of_the_whole_file() {
    let mut random = Random::seed_from_u64(0);
    let mut program = |_| Program((0..8).map(|_| Instruction::ALL.choose(&mut random).unwrap().0).collect());
    let programs: Vec<_> = (0..400).map(&mut program).collect();
    let mut differences = Vec::new();
    for sample in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").read_dir().unwrap() {
        let path = sample.unwrap().path();
        let language =
            Language::names().map(|name| Language::bundled(name).unwrap()).find(|language| language.owns(&path));
        let (text, mut reader) = (std::fs::read_to_string(&path).unwrap(), Reader::new(&language.unwrap()));
        let whole = reader.file(text.clone(), usize::MAX);
        assert!(!whole.has_errors && whole.sites(Target::Member).len() >= 7, "{path:?}");
        for &site in whole.sites(Target::Member) {
            let cut = reader.cursor(&text[..whole[site].start as usize], "").unwrap();
            let differs = |program: &&Program| {
                let ensemble = Ensemble::from((cut.target, Blocked::Stay, vec![Program::clone(program)]));
                ensemble.contexts(&whole, &[site]) != ensemble.contexts(&cut.tree, &[cut.node])
            };
            let difference = programs.iter().find(differs);
            differences
                .extend(difference.map(|program| format!("{:?} {:?}: {program}", path.file_name(), whole.place(site))));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}
