//! When two shapes that are near each other come apart.

use super::{
    cast::{Cast, Contact, cast},
    convex::Convex,
    form::{Moving, piece_pairs},
    pair::Pair,
};

/// Past this many pieces in a row, the next step goes on from the end of this one.
const MOST_PIECES: usize = 4096;
const ALMOST_ONE: f64 = 1.0 - f64::EPSILON;

/// The first time at which no piece of one shape is within `gap` of the other, if that comes by time 1.
pub(crate) fn parting_time(a: &Moving, b: &Moving, gap: f32) -> Option<f64> {
    // The end of a nearness is the start of one, with time run backward.
    let [back_a, back_b] = [a, b].map(|side| side.path.advanced(1.0).lasting(-1.0));
    let ends_near = |of_a: &Convex, of_b: &Convex| Pair::new(of_a, &back_a, of_b, &back_b).are_within(gap);
    // A sweep takes corners for nearer than they are, so it may find the pieces near until the very end.
    let last_near =
        |of_a: &Convex, of_b: &Convex| match cast(of_a, &back_a, of_b, &back_b, Contact::Within(gap)) {
            Cast::Inside => ALMOST_ONE,
            Cast::Meets(meeting) => (1.0 - meeting.time).min(ALMOST_ONE),
            Cast::Clear => 0.0,
        };
    if let (Some(of_a), Some(of_b)) = (a.form.convex(), b.form.convex()) {
        if !Pair::new(of_a, &a.path, of_b, &b.path).are_within(1.01 * gap) {
            return Some(0.0);
        }
        return (!ends_near(of_a, of_b)).then(|| last_near(of_a, of_b));
    }
    let mut time = 0.0;
    for _ in 0..MOST_PIECES {
        let [now_a, now_b] =
            [a, b].map(|side| Moving { form: side.form, path: side.path.advanced(time).lasting(0.0) });
        let mut latest: f64 = time;
        piece_pairs(&now_a, &now_b, 2.0 * gap, |of_a, of_b, _| {
            if Pair::new(of_a, &now_a.path, of_b, &now_b.path).are_within(1.01 * gap) {
                latest = latest.max(if ends_near(of_a, of_b) { 1.0 } else { last_near(of_a, of_b) });
            }
        });
        if latest >= 1.0 {
            return None;
        }
        if latest <= time {
            return Some(latest);
        }
        time = latest;
    }
    None
}
