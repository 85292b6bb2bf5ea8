use bevy::prelude::*;

use super::*;

const SLACK: f64 = 5e-5;

fn slider(x: f64, weight: f32) -> Member {
    Member { wish: DVec2::X * x, weight, leverage: 1.5, ..default() }
}

fn pusher(x: f64) -> Member {
    Member { kind: Kind::Pusher, leverage: 8.0, ..slider(x, 0.0) }
}

fn link(a: u32, b: u32, normal: Vec2) -> Link {
    Link { a, b, normal, ..default() }
}

/// Each member touches the next along +X.
fn row(count: u32) -> Vec<Link> {
    (1..count).map(|next| link(next, next - 1, Vec2::X)).collect()
}

fn solved(members: &[Member], links: &[Link]) -> Outcome {
    let (mut island, mut outcome) = (Island::default(), Outcome::default());
    (island.members, island.links, island.slack) = (members.to_vec(), links.to_vec(), SLACK);
    outcome.solve(&mut island);
    assert!(links.iter().all(|link| link.lack(&outcome.motions) <= 2.0 * SLACK), "{:?}", outcome.motions);
    outcome
}

#[track_caller]
fn assert_all(outcome: &Outcome, x: f64) {
    assert!(outcome.motions.iter().all(|by| by.abs_diff_eq(DVec2::X * x, 1e-4)), "{:?}", outcome.motions);
}

#[test]
fn sliders_follow_the_first_of_a_file() {
    assert_all(&solved(&[slider(3.0, 0.0), slider(2.0, 0.0), slider(1.0, 0.0)], &row(3)), 1.0);
}

#[test]
fn sliders_that_close_a_gap_take_half_each() {
    let outcome = solved(&[slider(3.0, 0.0), slider(-3.0, 0.0)], &[Link { room: 2.0, ..row(2)[0] }]);
    assert_eq!(outcome.motions, [DVec2::X, DVec2::NEG_X]);
}

#[test]
fn row_of_any_length_shares_by_weight() {
    for idle in [1, 2, 5, 20, 60] {
        let members = [vec![slider(2.0, 3.0)], vec![slider(0.0, 1.0); idle]].concat();
        assert_all(&solved(&members, &row(idle as u32 + 1)), 6.0 / (3 + idle) as f64);
    }
}

#[test]
fn light_body_passes_a_share_on_between_heavy_ones() {
    assert_all(&solved(&[slider(2.0, 1e3), slider(0.0, 1.0), slider(0.0, 999.0)], &row(3)), 1.0);
}

#[test]
fn wall_stops_any_weight_and_pins_nobody() {
    let outcome = solved(&[slider(2.0, 1e6), slider(0.0, 1.0)], &[row(2)[0], link(1, WALL, Vec2::NEG_X)]);
    assert_all(&outcome, 0.0);
    assert_eq!(outcome.shoving.pins, []);
}

#[test]
fn pusher_shoves_a_row_of_any_length() {
    let outcome = solved(&[vec![pusher(2.0)], vec![slider(-1.0, 0.0); 999]].concat(), &row(1_000));
    assert_all(&outcome, 2.0);
    assert_eq!(outcome.shoves[999], DVec2::X * 2.0);
}

#[test]
fn pinned_row_blocks_its_pusher() {
    let links = [row(3), vec![link(2, WALL, Vec2::NEG_X)]].concat();
    let outcome = solved(&[pusher(2.0), slider(0.0, 0.0), slider(0.0, 0.0)], &links);
    assert_all(&outcome, 0.0);
    assert_eq!(outcome.shoving.pins, [1, 2].map(|member| Pin { member, link: member - 1, pusher: 0 }));
}

#[test]
fn body_escapes_from_a_wedge_unless_that_is_sharp() {
    for (degrees, escapes) in [(45.0, true), (8.0, true), (6.0, false)] {
        let wall = link(1, WALL, Rot2::degrees(degrees) * Vec2::NEG_X);
        let outcome = solved(&[pusher(1.0), slider(0.0, 0.0)], &[row(2)[0], wall]);
        assert_eq!((outcome.motions[0].x, outcome.shoving.pins.is_empty()), (f64::from(escapes), escapes));
    }
}

#[test]
fn no_link_is_ever_left_closing() {
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..500 {
        let count = rng.u32(2..30);
        let way = |rng: &mut fastrand::Rng| Rot2::degrees(360.0 * rng.f32()) * Vec2::X;
        let member = |_| Member {
            wish: way(&mut rng).as_dvec2(),
            ..[slider(0.0, 0.0), slider(0.0, 1.0), slider(0.0, 30.0), pusher(0.0)][rng.usize(..4)]
        };
        let members: Vec<_> = (0..count).map(member).collect();
        let any_link = |index| {
            let (a, b) = (index % count, rng.u32(..count));
            Link { room: rng.u8(..3).into(), ..link(a, if a == b { WALL } else { b }, way(&mut rng)) }
        };
        solved(&members, &(0..3 * count).map(any_link).collect::<Vec<_>>());
    }
}
