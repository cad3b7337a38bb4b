//! `check` and the build give the same findings on random interfaces with random settings.

use testkit::parallel_map;

use super::random::case;
use crate::project::Project;

/// `DIFFERENTIAL_SEEDS` gives another number, for a longer search.
fn seeds() -> Vec<u64> {
    (0..std::env::var("DIFFERENTIAL_SEEDS").map_or(80, |count| count.parse().unwrap())).collect()
}

#[test]
#[ignore = "needs libclang"]
fn check_and_the_build_give_the_same_findings() {
    let counts = parallel_map(&seeds(), |&seed| {
        let case = case(seed);
        let project = Project::package(&format!("// Seed {seed}.\n{}", case.rust), &case.c, &case.settings);
        project.run("pin").exits(0);
        project.common_findings().len()
    });
    let passes = counts.iter().filter(|&&count| count == 0).count();
    assert!(passes * 8 > counts.len() && passes * 2 < counts.len(), "{passes} of the cases pass");
}

/// The pin file is written before the crate has its items, so it may lack what C has for them.
#[test]
#[ignore = "needs libclang"]
fn what_is_bound_after_pinning_never_passes_unchecked() {
    let seeds: Vec<_> = seeds().into_iter().step_by(4).collect();
    let failures = parallel_map(&seeds, |&seed| {
        let case = case(seed);
        let start = case.rust.lines().take(2).collect::<Vec<_>>().join("\n");
        let settings: Vec<_> = case.settings.lines().filter(|line| !line.starts_with("types")).collect();
        let project = Project::package(&start, &case.c, &settings.join("\n"));
        project.run("pin").exits(0);
        project.edit("src/lib.rs", &start, &case.rust);
        let fails = project.run("check").status != 0;
        let build = project.build("");
        let asks_for_pin = build.stderr.contains("the pin file does not say");
        assert!(build.passed != fails || asks_for_pin, "seed {seed}: {}", build.stderr);
        fails
    });
    assert!(failures.contains(&true) && failures.contains(&false));
}
