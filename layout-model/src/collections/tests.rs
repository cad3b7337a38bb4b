//! Random use of each, beside std's.

use std::collections::BTreeMap;

use super::{Map, Set, sort_by_key};

#[test]
fn a_map_answers_as_stds_does() {
    let mut rng = fastrand::Rng::with_seed(1);
    for keys in [3, 40, 3_000] {
        let mut ours = Map::default();
        let mut theirs = BTreeMap::new();
        for value in 0..20_000 {
            let number = rng.usize(..keys);
            let key = format!("{}{number}", "k".repeat(number % 19));
            match rng.u8(..5) {
                0 => assert_eq!(ours.remove(key.as_str()), theirs.remove(&key)),
                1 => assert_eq!(ours.insert(key.clone(), value), theirs.insert(key, value)),
                2 => assert_eq!(
                    ours.entry(key.clone()).and_modify(|old| *old += 1).or_insert(value),
                    theirs.entry(key).and_modify(|old| *old += 1).or_insert(value)
                ),
                3 => assert_eq!(ours.entry(key.clone()).or_default(), theirs.entry(key).or_default()),
                _ => assert_eq!(ours.get(key.as_str()), theirs.get(&key)),
            }
            assert_eq!(ours.len(), theirs.len());
        }
        assert_eq!(ours.into_iter().collect::<BTreeMap<_, _>>(), theirs);
    }
}

#[test]
fn a_set_keeps_the_order_in_which_its_members_came() {
    let set: Set<_> = [5, 1, 5, 9, 1, 2].into_iter().collect();
    assert!(set.contains(&9) && !set.contains(&3));
    assert_eq!(Vec::from_iter(set), [5, 1, 9, 2]);
}

#[test]
fn a_sort_gives_stds_order() {
    let mut rng = fastrand::Rng::with_seed(2);
    for len in (0..12).cycle().take(600).chain([1_000]) {
        let mut ours: Vec<_> = (0..len).map(|position| (rng.u8(..6), position)).collect();
        let mut theirs = ours.clone();
        sort_by_key(&mut ours, |item| item.0);
        theirs.sort_by_key(|item| item.0);
        assert_eq!(ours, theirs);
    }
}
