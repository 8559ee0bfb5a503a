use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Project, codes};

/// Few names, so that commands collide: a file becomes a folder or a link, and a rename lands on another file.
fn script() -> impl Strategy<Value = String> {
    let path = || prop::sample::select(&["a", "b", "c", "a/a", "a/b", "b/茶", "a/a/c"][..]);
    let command = (0..9, path(), path(), 0..3).prop_map(|(kind, one, other, number)| match kind {
        0 | 1 => format!("mkdir -p $(dirname {one}); echo {number} > {one}"),
        2 => format!("echo {number} >> {one}"),
        3 => format!("mkdir -p {one}"),
        4 => format!("rm -rf {one}"),
        5 | 6 => format!("mv {one} {other}"),
        7 => format!("ln -s gone/{other} {one}"),
        _ => format!("chmod 7{number}{number} {one}"),
    });
    prop::collection::vec(command, 1..12)
        .prop_map(|all| format!("set +e; exec 2>&-; {}; true", all.join("; ")))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_turn_can_be_undone_and_redone(set_up in script(), turn in script()) {
        let project = Project::new(&set_up);
        let before = project.tree("project");
        project.turn(&turn);
        let after = project.tree("project");
        prop_assert_eq!(project.sets().is_empty(), before == after);
        if before != after {
            for wanted in [&before, &after, &before] {
                let undone = project.undo();
                prop_assert_eq!(codes(&undone), [""; 0]);
                prop_assert_eq!(&project.tree("project"), wanted);
            }
        }
    }
}
