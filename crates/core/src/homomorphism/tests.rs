use fastrand::Rng;

use crate::{Budget, Element, Stop, Structure};

fn random(rng: &mut Rng, size: u32, facts: usize) -> Structure {
    let arities = [1, 2, 2, 3];
    let symbols = rng.usize(2..=4);
    let fact = |_| {
        let symbol = rng.usize(..symbols);
        let args: Vec<_> = (0..arities[symbol]).map(|_| rng.u32(..size)).collect();
        (symbol as u32, args)
    };
    Structure::new(size as usize, (0..facts).map(fact))
}

fn graph(size: u32, adjacent: impl Fn(u32, u32) -> bool) -> Structure {
    let pairs = (0..size).flat_map(|a| (0..size).map(move |b| [a, b]));
    let edges = pairs.filter(|&[a, b]| a != b && (adjacent(a, b) || adjacent(b, a)));
    Structure::new(size as usize, edges.map(|edge| (0, edge)))
}

fn apply(map: &[Element], args: &[Element]) -> Vec<Element> {
    args.iter().map(|&e| map[e as usize]).collect()
}

fn image(structure: &Structure, map: &[Element]) -> Structure {
    let facts = structure.facts().map(|(s, args)| (s, apply(map, args)));
    Structure::new(structure.size(), facts)
}

fn maps_into(from: &Structure, map: &[Element], to: &Structure) -> bool {
    from.facts().all(|(s, args)| {
        let args = apply(map, args);
        to.facts().any(|fact| fact == (s, &args))
    })
}

fn all_maps(from: usize, to: usize) -> impl Iterator<Item = Vec<Element>> {
    let digits = move |n: usize| (0..from).map(move |i| (n / to.pow(i as u32) % to) as Element);
    (0..to.pow(from as u32)).map(move |n| digits(n).collect())
}

fn distinct(map: &[Element]) -> usize {
    map.iter().collect::<std::collections::BTreeSet<_>>().len()
}

#[test]
fn homomorphisms_agree_with_trying_every_map() {
    let (mut rng, mut found) = (Rng::with_seed(1), 0);
    for _ in 0..1500 {
        let (from, to) = (random(&mut rng, 5, 5), random(&mut rng, 4, 14));
        let pins = rng.usize(..3);
        let (tuple, goal): (Vec<_>, Vec<_>) =
            (0..pins).map(|_| (rng.u32(..5), rng.u32(..4))).unzip();
        let fits = |map: &Vec<_>| apply(map, &tuple) == goal && maps_into(&from, map, &to);
        let map = from.homomorphism(&tuple, &to, &goal, &Budget::default());
        let map = map.unwrap();
        assert_eq!(map.is_some(), all_maps(5, 4).any(|map| fits(&map)));
        assert!(map.iter().all(fits));
        found += map.iter().len();
    }
    assert!((200..1300).contains(&found), "{found}");
}

#[test]
fn colouring_needs_search_and_obeys_the_budget() {
    let clique = |size| graph(size, |_, _| true);
    let search = |budget| clique(8).homomorphism(&[], &clique(7), &[], &budget);
    assert_eq!(search(Budget::default()), Ok(None));
    assert_eq!(search(Budget::default().with_work(1000)), Err(Stop::Work));
}

#[test]
fn a_wide_target_is_searched_to_the_end() {
    // The second step from the hub has too many values to list, and only one closes the triangle.
    let spokes = (1..=600).flat_map(|i| [[0, i], [i, 600 + i]]);
    let target = Structure::new(1201, spokes.chain([[1100, 0]]).map(|edge| (0, edge)));
    let source = Structure::new(4, [[0, 1], [1, 2], [2, 3], [3, 1]].map(|edge| (0, edge)));
    let map = source.homomorphism(&[0], &target, &[0], &Budget::default());
    assert_eq!(map, Ok(Some(vec![0, 500, 1100, 0])));
}

#[test]
fn cores_are_the_smallest_images() {
    let (mut rng, budget) = (Rng::with_seed(2), Budget::default());
    for _ in 0..300 {
        let facts = rng.usize(1..8);
        let whole = random(&mut rng, 5, facts);
        let tuple: Vec<_> = (0..rng.usize(..3)).map(|_| rng.u32(..5)).collect();
        let (core, inner) = whole.core(&tuple, &budget).unwrap();
        let fits = |map: &Vec<_>| apply(map, &tuple) == tuple && maps_into(&whole, map, &whole);
        let least = all_maps(5, 5).filter(fits).map(|map| distinct(&map)).min();
        assert_eq!(Some(core.size()), least, "{whole:?}");
        for (a, x, b, y) in [
            (&whole, &tuple, &core, &inner),
            (&core, &inner, &whole, &tuple),
        ] {
            assert!(a.homomorphism(x, b, y, &budget).unwrap().is_some());
        }
    }
}

#[test]
fn forms_are_equal_exactly_for_isomorphic_structures() {
    let (mut rng, budget) = (Rng::with_seed(3), Budget::default());
    let permutations: Vec<_> = all_maps(4, 4).filter(|map| distinct(map) == 4).collect();
    let mut sample = |_| {
        let (structure, tuple) = (random(&mut rng, 4, 2), vec![rng.u32(..4); rng.usize(..2)]);
        let form = structure.canonical_form(&tuple, &budget).unwrap();
        (structure, tuple, form)
    };
    let samples: Vec<_> = (0..120).map(&mut sample).collect();
    for (a, x, left) in &samples {
        for (b, y, right) in &samples {
            let fits = |map: &Vec<_>| apply(map, x) == *y && image(a, map) == *b;
            assert_eq!(left == right, permutations.iter().any(fits));
        }
    }
}

#[test]
fn forms_of_symmetric_graphs_do_not_depend_on_the_numbering() {
    let (mut rng, budget) = (Rng::with_seed(4), Budget::default().with_work(200_000_000));
    let step = |a: u32, b: u32| ((4 + a / 4 - b / 4) % 4, (4 + a % 4 - b % 4) % 4);
    // The first two are strongly regular with the same parameters, so refinement sees no difference.
    let rook = |a, b| matches!(step(a, b), (0, _) | (_, 0));
    let shrikhande = |a, b| matches!(step(a, b), (0, 1) | (1, 0) | (1, 1));
    let mut graphs = vec![
        graph(16, rook),
        graph(16, shrikhande),
        graph(32, |a, b| match (a / 16, b / 16) {
            (0, 0) => rook(a, b),
            (1, 1) => shrikhande(a - 16, b - 16),
            _ => true,
        }),
        graph(30, |_, _| true),
        graph(24, |a, b| a % 2 != b % 2 && a / 2 != b / 2),
        graph(64, |a, b| (a ^ b).is_power_of_two()),
        graph(255, |a, b| a == 2 * b + 1 || a == 2 * b + 2),
        graph(12, |a, b| (a + 1) % 12 == b),
        graph(12, |a, b| a / 6 == b / 6 && (a + 1) % 6 == b % 6),
    ];
    for size in 13..60 {
        let mut cycles = [(); 2].map(|()| (0..size).collect::<Vec<u32>>());
        cycles.iter_mut().for_each(|cycle| rng.shuffle(cycle));
        let edges = cycles.iter().flat_map(|to| (0..).zip(to));
        graphs.push(Structure::new(
            size as usize,
            edges.map(|(a, &b)| (0, [a, b])),
        ));
    }
    let mut forms = std::collections::BTreeSet::new();
    for graph in &graphs {
        let form = graph.canonical_form(&[], &budget).unwrap();
        for _ in 0..3 {
            let mut map: Vec<_> = (0..graph.size() as Element).collect();
            rng.shuffle(&mut map);
            let renamed = image(graph, &map);
            let other = renamed.canonical_form(&[], &budget).unwrap();
            assert_eq!(form, other);
            assert_eq!(graph.induced(form.order()), renamed.induced(other.order()));
        }
        assert!(forms.insert(form));
    }
}

#[test]
fn saved_structures_are_checked_when_read() {
    let structure = random(&mut Rng::with_seed(5), 6, 9);
    let json = serde_json::to_string(&structure).unwrap();
    assert_eq!(serde_json::from_str(&json).ok(), Some(structure));
    for (size, fact) in [(2u64, "[0,2]"), (2, "[0]"), (1 << 40, "[0,1]")] {
        let json = format!(r#"{{"size":{size},"facts":[{fact}]}}"#);
        assert!(serde_json::from_str::<Structure>(&json).is_err(), "{json}");
    }
}
