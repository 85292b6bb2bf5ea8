//! Pieces that lie across the seams of a concave polygon.

use bevy::prelude::*;

use super::{convex::Convex, tree::Tree};

/// For each side that two pieces share, a kite that lies within them and has that side for a diagonal.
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
        let middle = a.centre + start.midpoint(end);
        let tip = |piece: &Convex, way: Vec2| middle + 0.5 * room(piece, middle, way) * way;
        is_shared.then(|| Convex::new(&[a.centre + start, tip(b, normal), a.centre + end, tip(a, -normal)], 0.0))
    })
}

/// How far a point can go inside a piece.
fn room(piece: &Convex, from: Vec2, way: Vec2) -> f32 {
    let ahead = (0..piece.sides()).map(|face| piece.plane(face)).filter(|(normal, _)| normal.dot(way) > 0.0);
    let rooms = ahead.map(|(normal, level)| (level - normal.dot(from - piece.centre)) / normal.dot(way));
    rooms.fold(2.0 * piece.reach, f32::min).max(0.0)
}
