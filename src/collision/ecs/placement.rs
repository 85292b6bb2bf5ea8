//! A collider's motion through the world, worked out from how it and its ancestors have moved.

use core::f32::consts::TAU;

use bevy::{math::Affine2, prelude::*};
use smallvec::SmallVec;

use super::nodes::Link;
use crate::{
    collision::{
        moves::{Move, RiggedMove},
        runway::Course,
        slot::{Pose, SlotId},
        state::{Joint, SweptState},
    },
    step::pose::planar,
};

/// One link of a chain over the step.
pub(super) struct Span {
    pub from: Affine2,
    pub to: Affine2,
    /// How it moved and turned relative to its parent.
    pub shift: Vec2,
    pub turn: f32,
    pub has_moved: bool,
}

pub(super) struct Placement {
    /// The collider's first, then its ancestors'.
    pub spans: SmallVec<[Span; 4]>,
    pub from: Pose,
    pub to: Pose,
    /// What is left of its map to the world once the pose is taken out.
    pub stretch: Mat2,
    /// Whether any link has changed its scale or been mirrored.
    pub is_rescaled: bool,
}

impl Placement {
    /// Both ends have the scales and mirrorings of the present, which makes a change in those instant.
    pub fn new(chain: &[Link], state: &SweptState) -> Option<Self> {
        let (mut from, mut to) = (Affine2::IDENTITY, Affine2::IDENTITY);
        let mut spans = SmallVec::<[Span; 4]>::new();
        let mut is_rescaled = false;
        for (level, link) in chain.iter().enumerate().rev() {
            let now = link.now;
            let last = state.joint(level).unwrap_or(now);
            is_rescaled |= last.scale != now.scale || last.is_flipped() != now.is_flipped();
            let rotation = if last.is_flipped() == now.is_flipped() { last.rotation } else { now.rotation };
            let last = Joint { translation: last.translation, rotation, scale: now.scale };
            (from, to) = (from * planar(&last.transform()), to * planar(&now.transform()));
            from.translation = link.swept_from.unwrap_or(from.translation);
            let (shift, turn) =
                (now.translation - last.translation, turn_between(heading(last), heading(now)));
            spans.push(Span { from, to, shift, turn, has_moved: last != now || link.swept_from.is_some() });
        }
        spans.reverse();
        let sign = chain.first()?.now.scale.x.signum();
        let pose =
            |map: Affine2| Pose { at: map.translation, rotation: rotation_along(map.matrix2.x_axis * sign) };
        let (stretch, back) = (to.matrix2, pose(to).rotation.inverse());
        let stretch = Mat2::from_cols(back * stretch.x_axis, back * stretch.y_axis);
        let is_usable =
            from.is_finite() && to.is_finite() && stretch.is_finite() && stretch.determinant().is_normal();
        is_usable.then(|| Self { spans, from: pose(from), to: pose(to), stretch, is_rescaled })
    }

    /// The motion as one arc, about whichever link turns most. Its ends are exact. So is the way between
    /// them, unless another link turns too, a child shifts or a scale is uneven: see `strays`.
    pub fn motion(&self, slot: SlotId, is_round: bool, carrier: usize, velocity: Vec2) -> RiggedMove {
        let most_turned = |best: usize, level: usize| {
            if self.spans[level].turn.abs() > self.spans[best].turn.abs() { level } else { best }
        };
        let first = usize::from(is_round).min(self.spans.len() - 1);
        let hinge = (first..self.spans.len()).fold(first, most_turned);
        let hinge = if self.spans[hinge].turn == 0.0 { 0 } else { hinge };
        let (pivot, mut end) = (self.spans[hinge].from.translation, self.to.rotation);
        let arm = self.from.rotation.inverse() * (self.from.at - pivot);
        if is_round {
            // Its own rotation is nothing to a circle, but its parent's swings it.
            let heading = |map: Affine2| rotation_along(map.matrix2.x_axis);
            let swing = heading(self.spans[hinge].to) * heading(self.spans[hinge].from).inverse();
            end = if arm == Vec2::ZERO { self.from.rotation } else { swing * self.from.rotation };
        }
        let (from, mut turn) = (Pose { at: pivot, ..self.from }, turn_between(self.from.rotation, end));
        if self.spans.len() > 1 && !is_round {
            // Each link turns the short way, and together they may turn the long way.
            turn += TAU * ((self.world_turn() - turn) / TAU).round();
        }
        let motion = Move { slot, from, to: self.to.at - end * arm, turn, velocity, course: Course::Veering };
        let carrier = &self.spans[carrier];
        RiggedMove {
            motion,
            arm,
            carrier_from: carrier.from.translation,
            carrier_to: carrier.to.translation,
            strays: default(),
            is_idle: false,
        }
    }

    fn world_turn(&self) -> f32 {
        let mirroring =
            |level: usize| self.spans.get(level).map_or(1.0, |span| span.to.matrix2.determinant().signum());
        self.spans.iter().enumerate().map(|(level, span)| span.turn * mirroring(level + 1)).sum()
    }
}

/// The rotation that [`Placement::new`] gives a collider with no parent, to the bit.
#[inline]
pub(super) fn root_rotation(joint: Joint) -> Rot2 {
    rotation_along(planar(&joint.transform()).matrix2.x_axis * joint.scale.x.signum())
}

/// Where a transform's rotation alone takes the X axis.
#[inline]
fn heading(joint: Joint) -> Rot2 {
    rotation_along(planar(&Joint { scale: Vec2::ONE, ..joint }.transform()).matrix2.x_axis)
}

#[inline]
fn rotation_along(x_axis: Vec2) -> Rot2 {
    let unit = x_axis / x_axis.length_squared().sqrt();
    Rot2 { cos: unit.x, sin: unit.y }
}

/// The short way round.
#[inline]
pub(super) fn turn_between(from: Rot2, to: Rot2) -> f32 {
    if from == to { 0.0 } else { (to * from.inverse()).as_radians() }
}
