//! What holds a buried body, where the nearest face of each piece would hold it wrongly.

use bevy::{math::DVec2, prelude::*};

use super::{Scene, Solver, way_out::Burial};
use crate::{
    collision::{margins::Margins, slot::SlotId},
    geometry::{
        cast::{Cast, cast},
        form::{Moving, piece_pairs},
        overlap::side_of,
        pair::{Pair, Separation},
        path::Path,
        seam::Touch,
    },
};

/// A way that a part may not go against, where the nearest face of what it is in is not enough to hold it.
#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub way: DVec2,
    /// The piece of the other whose nearest face would bar that way, and so does not hold.
    pub instead_of: Option<u16>,
}

impl Solver {
    /// Lets a body take its way out of the walls, and keeps it from walking on through them.
    pub(super) fn guard_escape(&mut self, scene: &Scene, body: usize, centre: DVec2, shift: DVec2) {
        for index in 0..self.easing.burials.len() {
            let Burial { part, wall, .. } = self.easing.burials[index];
            self.guard_centre(scene, part, wall, centre, shift);
        }
        if shift == DVec2::ZERO {
            return;
        }
        self.easing.escapes.insert(body as u32, shift);
        let stride = shift.clamp_length_max(Margins::easing(scene.tolerance, scene.seconds));
        let reach = self.margins(scene, self.bodies[body].parts.start as usize).reach();
        let bounds = self.start_bounds_of(scene, body).swept(stride.as_vec2()).grown(reach);
        let nearby = Self::walls_in(scene, bounds);
        for part in self.bodies[body].part_indices() {
            let (mut walls, mut around) = (nearby.clone(), Vec::new());
            walls.retain(|wall| self.is_barred_by(scene, part, *wall));
            for &wall in &walls {
                self.touches(scene, part, wall, 0.0, -reach, |touch| around.push(touch));
            }
            let is_joined = |touch: Touch| around.iter().any(|beside| touch.goes_on_from(beside, reach));
            walls.into_iter().for_each(|wall| self.guard_detour(scene, part, wall, shift, is_joined));
        }
    }

    /// Where a piece would bar the way out, the face that the way leaves it by holds in its place. A piece that the
    /// part is not yet in still blocks, unless it `is_joined` to one that the part is in.
    pub(super) fn guard_detour(
        &mut self,
        scene: &Scene,
        part: usize,
        other: SlotId,
        shift: DVec2,
        is_joined: impl Fn(Touch) -> bool,
    ) {
        let [a, b] = self.at_start(scene, part, other);
        let Some(way) = shift.try_normalize() else { return };
        if self.easing.way_out(part, other).is_some() {
            return self.easing.reroute(part, other, shift);
        }
        let slots = [self.parts[part].slot, other].map(|id| &scene.registry[id]);
        let margins = self.margins(scene, part);
        let contact = margins.blocking(slots[0], slots[1]);
        let (leaving, out) =
            (Moving { path: a.path.moving(shift), ..a }, Path { pivot: a.path.pivot + shift, ..a.path });
        piece_pairs(&leaving, &b, contact.margin(), |of_a, of_b, _| {
            let [now, then] = [a.path, out].map(|path| Pair::new(of_a, &path, of_b, &b.path).separation());
            let helps = now.normal.as_dvec2().dot(way) > 0.01;
            let bars = match cast(of_a, &leaving.path, of_b, &b.path, contact) {
                Cast::Clear => false,
                Cast::Meets(meeting) => {
                    meeting.deep_time < 1.0 && is_joined(Touch::new(of_a, &a.path, of_b, &b.path))
                }
                // Held by that face alone, it could walk on down the seam that the face is in.
                Cast::Inside if helps && now.normal.dot(then.normal) < 0.99 => {
                    return self.easing.guard(part, other, then.normal.as_dvec2(), None);
                }
                Cast::Inside => !helps,
            };
            if bars {
                self.easing.guard(part, other, then.normal.as_dvec2(), Some(b.form.index_of(of_b)));
            }
        });
    }

    /// Where a shift does not leave a piece by the nearest face, that face alone would let the body walk on
    /// through. It is then held on the side where its centre is too.
    fn guard_centre(&mut self, scene: &Scene, part: usize, wall: SlotId, centre: DVec2, shift: DVec2) {
        let ([a, b], buried) = (self.at_start(scene, part, wall), self.margins(scene, part).buried());
        if b.form.has_seams() || !self.is_barred_by(scene, part, wall) {
            return;
        }
        let (shift, way) = (shift.as_vec2(), shift.normalize_or_zero().as_vec2());
        piece_pairs(&a, &b, 0.0, |of_a, of_b, _| {
            let Separation { gap, normal, .. } = Pair::new(of_a, &a.path, of_b, &b.path).separation();
            let is_held = !a.form.has_seams() && gap + normal.dot(shift).max(0.0) >= -buried;
            if gap < -buried
                && !is_held
                && let Some(side) = side_of(centre, of_b, &b.path)
                && side.dot(way) > -0.01
                && (shift != Vec2::ZERO || side.dot(normal) > -0.9)
            {
                self.easing.guard(part, wall, side.as_dvec2(), None);
            }
        });
    }
}
