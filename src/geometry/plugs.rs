//! Pieces that lie across the seams of a concave polygon.

use bevy::prelude::*;

use super::{convex::Convex, tree::Tree};

/// The cotangent of the widest angle between a plug's side and its seam. A blunt end leaves no groove beside it.
const BLUNTEST: f32 = 0.1;

/// For each side that two pieces share, a hexagon that lies within them and has that side for a diagonal.
pub(super) fn plugs(pieces: &[Convex], tree: &Tree) -> Vec<Convex> {
    let mut plugs = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        tree.overlapping(piece.bounds(), &mut |other| {
            if other as usize > index {
                plugs.extend(plug(piece, &pieces[other as usize]));
            }
        });
    }
    plugs
}

fn plug(a: &Convex, b: &Convex) -> Option<Convex> {
    let rounding = 8.0 * f32::EPSILON * a.bounds().union(b.bounds()).magnitude();
    let faces = (0..a.sides()).flat_map(|of_a| (0..b.sides()).map(move |of_b| (of_a, of_b)));
    faces.filter(|&(of_a, of_b)| a.plane(of_a).0.dot(b.plane(of_b).0) < -0.999).find_map(|(of_a, of_b)| {
        let ((normal, level), [start, end]) = (a.plane(of_a), a.ends(of_a));
        // A straight run of one piece may border on several others.
        let [last, first] = b.ends(of_b).map(|vertex| b.centre - a.centre + vertex);
        let along = |point: &Vec2| normal.perp_dot(*point);
        let start = if along(&first) > along(&start) { first } else { start };
        let end = if along(&last) < along(&end) { last } else { end };
        let is_shared = [first, last].iter().all(|&point| (normal.dot(point) - level).abs() <= rounding)
            && along(&end) - along(&start) > rounding;
        let [start, end] = [start, end].map(|point| a.centre + point);
        is_shared.then(|| {
            let ([first, second], [third, fourth]) =
                (flank(b, start, end, rounding), flank(a, end, start, rounding));
            Convex::new(&[start, first, second, end, third, fourth], 0.0)
        })
    })
}

/// The other two corners of a trapezoid that lies in a piece, on the right of one of its sides.
fn flank(piece: &Convex, start: Vec2, end: Vec2, rounding: f32) -> [Vec2; 2] {
    let (along, length) = (end - start).normalize_and_length();
    let planes = |from: Vec2| {
        let planes = (0..piece.sides()).map(|face| piece.plane(face));
        planes.map(move |(normal, level)| (normal, level - normal.dot(from - piece.centre)))
    };
    // Each leg rises by one, and leans inward a little more than the piece does there.
    let legs = [(start, along), (end, -along)].map(|(from, inward)| {
        let beside = planes(from).filter(|&(normal, room)| room <= rounding && normal.dot(inward) < -1e-4);
        let lean =
            beside.map(|(normal, _)| normal.dot(along.perp()) / normal.dot(inward)).fold(0.0, f32::max);
        (from, (1.01 * lean + BLUNTEST) * inward - along.perp())
    });
    let rooms = legs.iter().flat_map(|&(from, leg)| {
        planes(from)
            .filter(move |(normal, _)| normal.dot(leg) > 0.0)
            .map(move |(normal, room)| room / normal.dot(leg))
    });
    let height = 0.5 * rooms.fold(length / along.dot(legs[0].1 - legs[1].1), f32::min).max(0.0);
    legs.map(|(from, leg)| from + height * leg)
}
