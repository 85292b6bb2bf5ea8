//! How a collider's true way differs from the one arc that it is swept along.
//!
//! On several hinges its origin *bends* off the arc. If it turns under an uneven scale, its shape *warps* too.

use bevy::{math::Affine2, prelude::*};

use super::{nodes::Link, placement::Placement};
use crate::{
    collision::moves::{RiggedMove, Strays},
    geometry::{
        form::{Form, is_even},
        path::Path,
    },
    step::pose::planar,
};

/// The most stretches that a way is cut into for its bends, and for its warps.
///
/// Limit: with too few bends the way strays from the true one by more than the tolerance, though its ends are exact.
/// With too few warps each covers more than the tolerance of change, so a near miss can count as a hit.
const MOST_BENDS: usize = 128;
const MOST_WARPS: usize = 1024;
/// The most vertices that are warped for one collider in one step.
const MOST_VERTICES: usize = 16_384;

pub(super) struct TrueWay<'a> {
    chain: &'a [Link],
    placement: &'a Placement,
    arc: Path,
}

impl<'a> TrueWay<'a> {
    pub fn new(chain: &'a [Link], placement: &'a Placement, rigged: &RiggedMove) -> Self {
        Self { chain, placement, arc: Path { arm: rigged.arm, ..rigged.motion.path() } }
    }

    /// Cuts the way into enough even stretches to be right to within the tolerance. Adds nothing if the arc is.
    pub fn record(
        &self,
        form: &Form,
        tolerance: f32,
        bends: &mut Vec<Vec2>,
        warps: &mut Vec<Form>,
    ) -> Strays {
        let (first_bend, first_warp, spans) = (bends.len(), warps.len(), &self.placement.spans);
        let is_warped = spans.windows(2).any(|pair| pair[0].turn != 0.0 && !is_even(pair[1].to.matrix2));
        if is_warped {
            self.add_warps(form, tolerance, warps);
        }
        let moves =
            spans.iter().map(|span| usize::from(span.turn != 0.0) + usize::from(span.shift != Vec2::ZERO));
        let root_shifts = spans.last().is_some_and(|root| root.shift != Vec2::ZERO);
        if is_warped || moves.sum::<usize>() >= 2 + usize::from(root_shifts) {
            self.add_bends(tolerance / 16.0, warps.len() - first_warp, bends);
        }
        Strays { bends: (first_bend, bends.len()), warps: (first_warp, warps.len()) }
    }

    /// The collider's map to the world. It is measured from the root, whose own way is straight, so that far places
    /// round no worse.
    fn map(&self, time: f32) -> Affine2 {
        let spans = self.chain.iter().zip(&self.placement.spans).enumerate().rev();
        spans.fold(Affine2::IDENTITY, |above, (level, (link, span))| {
            let (own, is_root) = (planar(&link.now.transform()), level + 1 == self.chain.len());
            let translation = if is_root { Vec2::ZERO } else { own.translation - (1.0 - time) * span.shift };
            let back = matrix(Rot2::radians((time - 1.0) * span.turn));
            above * Affine2::from_mat2_translation(back * own.matrix2, translation)
        })
    }

    /// Adds how far the origin is from the arc at each end of at least `least` stretches.
    fn add_bends(&self, error: f32, least: usize, bends: &mut Vec<Vec2>) {
        let off_arc =
            |time: f32| self.map(time).translation - self.arc.advanced(time.into()).rotation * self.arc.arm;
        let (start, end) = (off_arc(0.0), off_arc(1.0));
        let bend = |time: f32| off_arc(time) - start.lerp(end, time);
        let most = [0.25, 0.5, 0.75].map(|time| bend(time).length()).into_iter().fold(0.0, f32::max);
        if most > error || least > 0 {
            // A chord strays by a quarter as much when it is half as long. A bend may be S-shaped, hence the spare.
            let count =
                ((4.0 * (most / error).sqrt()) as usize).min(MOST_BENDS).max(least).next_power_of_two();
            bends.extend((0..=count).map(|knot| bend(knot as f32 / count as f32)));
        }
    }

    /// Adds a form for each stretch, which holds every shape that the collider has in it.
    fn add_warps(&self, form: &Form, error: f32, warps: &mut Vec<Form>) {
        let unstretch = self.placement.stretch.inverse();
        let warp = |knot: usize, count: usize| {
            let time = knot as f32 / count as f32;
            matrix(self.arc.advanced(time.into()).rotation.inverse()) * self.map(time).matrix2 * unstretch
        };
        let extent = form.bounds().min.abs().max(form.bounds().max.abs());
        let change = |knot| ((warp(knot + 1, 8) - warp(knot, 8)).abs() * extent).length();
        let fastest = 8.0 * (0..8).map(change).fold(0.0, f32::max);
        if fastest > error / 16.0 {
            let most = (MOST_VERTICES / form.vertex_count()).clamp(1, MOST_WARPS);
            let count = ((fastest / error).ceil() as usize).min(most).next_power_of_two();
            let first = warps.len();
            warps.extend(
                (0..count).map(|knot| form.spanning([knot, knot + 1].map(|knot| warp(knot, count)), error)),
            );
            if !warps[first..].iter().all(Form::is_finite) {
                warps.truncate(first);
            }
        }
    }
}

fn matrix(Rot2 { cos, sin }: Rot2) -> Mat2 {
    Mat2::from_cols_array(&[cos, sin, -sin, cos])
}
