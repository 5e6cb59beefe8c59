//! Times the learner with one parameter against the loop on the slides, on a synthetic graph.
//!
//! Usage: `literal_loop [EXAMPLES]`.

use std::time::Instant;

use relsep_core::{
    Budget, Database, Element, Examples, InMemory, Relation, Structure, Symbol, Tuples, Verdict,
};
use relsep_focn_learner::{Options, learn};

const SIZE: u32 = 100_000;
const RADIUS: usize = 1;

fn ball(graph: &Structure, centres: &[Element], radius: usize) -> Vec<Element> {
    let mut ball = centres.to_vec();
    for _ in 0..radius {
        let facts = ball.iter().flat_map(|&element| graph.occurrences(element));
        ball.extend(Vec::from_iter(
            facts.flat_map(|(fact, _)| graph.fact(fact).1),
        ));
        ball.sort_unstable();
        ball.dedup();
    }
    ball
}

/// Each element near the examples in turn, each example's sphere, and each pair of labels. A sphere
/// is built once for each choice, and isomorphism is the same canonical form as the learner's.
fn literal(graph: &Structure, examples: &Examples) -> Option<Element> {
    let tuples = examples.tuples();
    let all: Vec<_> = tuples.iter().flatten().copied().collect();
    ball(graph, &all, 2 * RADIUS + 1)
        .into_iter()
        .find(|&parameter| {
            let form = |tuple: &[Element]| {
                let centres = [tuple[0], parameter];
                let ball = ball(graph, &centres, RADIUS);
                let places = centres.map(|e| ball.partition_point(|&other| other < e) as Element);
                graph
                    .induced(&ball)
                    .canonical_form(&places, &Budget::default())
            };
            let forms: Vec<_> = tuples.iter().map(form).collect();
            let with_label = |label| {
                forms
                    .iter()
                    .zip(examples.labels())
                    .filter(move |it| *it.1 == label)
            };
            with_label(0).all(|negative| with_label(1).all(|positive| negative.0 != positive.0))
        })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = std::env::args()
        .nth(1)
        .map_or(Ok(200), |count| count.parse())?;
    let mut rng = fastrand::Rng::with_seed(0);
    // Two random cycles through all elements give each four neighbours.
    let (mut order, mut edges) = (Vec::from_iter(0..SIZE), Vec::new());
    for _ in 0..2 {
        rng.shuffle(&mut order);
        let pairs = order.iter().zip(order.iter().cycle().skip(1));
        edges.extend(pairs.flat_map(|(&a, &b)| [a, b, b, a]));
    }
    let db = Database::from_relations(SIZE, vec![Relation::new("E", Tuples::new(2, edges))]);
    let (graph, mut access) = (Structure::of(&db), InMemory::new(&db, Symbol::all(&db))?);

    let mut chosen: Vec<_> = graph.matches(0, 0, SIZE / 2).map(|edge| edge[1]).collect();
    let neighbours = chosen.len();
    rng.shuffle(&mut order);
    chosen.extend(Vec::from_iter(
        order
            .iter()
            .filter(|e| !chosen.contains(e))
            .take(count - neighbours),
    ));
    let mut options = Options::default();
    (options.radius, options.parameters) = (Some(RADIUS), 1);
    for (name, positives) in [
        ("the neighbours of the middle element", neighbours),
        ("half of them, at random", count / 2),
    ] {
        let examples = Examples::binary(Tuples::new(1, chosen.clone()), |index| index < positives);
        let start = Instant::now();
        let learned = learn(&mut access, &examples, &options, &Budget::default())?;
        let fast = start.elapsed().as_secs_f64();
        let is_consistent = literal(&graph, &examples).is_some();
        let slow = start.elapsed().as_secs_f64() - fast;
        assert_eq!(is_consistent, matches!(learned.verdict, Verdict::Yes(_)));
        println!("{count} examples; positive are {name}; consistent: {is_consistent}");
        println!(
            "  learner {fast:.4} s, literal loop {slow:.2} s, {:.0} times faster",
            slow / fast
        );
    }
    Ok(())
}
