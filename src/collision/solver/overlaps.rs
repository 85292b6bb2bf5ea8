//! Measuring and reporting the overlaps that a step starts with.

use bevy::{math::DVec2, prelude::*};

use super::{Scene, Solver, body::Part, event::Kind, one_way::is_one_way};
use crate::{
    collision::slot::{Role, SlotId},
    geometry::{
        cast::Meeting,
        form::{Moving, piece_pairs},
        overlap::way_out_of,
        pair::Pair,
        planes::HalfPlane,
    },
};

/// How a solid pair overlaps, past what a step may leave.
pub(super) struct Overlap {
    pub meeting: Meeting,
    /// Takes the part out.
    pub way: DVec2,
    pub is_buried: bool,
}

impl Solver {
    /// `sunk` is given the shifts that clear each piece which is deep enough to be eased.
    pub(super) fn overlap(
        &self,
        scene: &Scene,
        part: usize,
        other: SlotId,
        mut sunk: impl FnMut(HalfPlane),
    ) -> Option<Overlap> {
        let slots = [&scene.registry[self.parts[part].slot], &scene.registry[other]];
        let ([a, b], margins) = (self.at_start(scene, part, other), self.margins(scene, part));
        if !a.bounds().0.grown(margins.reach()).overlaps(b.bounds().0) {
            return None;
        }
        let (blocking, sinking) = (margins.blocking(slots[0], slots[1]), margins.sunk(slots[0], slots[1]));
        let (mut deepest, mut is_in): (Option<(f32, Meeting)>, _) = (None, false);
        piece_pairs(&a, &b, sinking.margin(), |of_a, of_b, _| {
            let pair = Pair::new(of_a, &a.path, of_b, &b.path);
            if let Some(separation) = Some(pair.separation())
                .filter(|nearest| nearest.gap < sinking.levels(&pair).deep)
                .and_then(|nearest| match is_one_way(slots) {
                    true => self.leaning_on_one_way(scene, part, other, &pair),
                    false => Some(nearest),
                })
            {
                let levels = blocking.levels(&pair);
                let depth = levels.touch - separation.gap;
                is_in |= pair.are_within(0.01 * blocking.margin());
                sunk(HalfPlane { normal: separation.normal.as_dvec2().normalize(), least: depth.into() });
                if separation.gap < levels.deep && deepest.is_none_or(|deepest| depth > deepest.0) {
                    deepest = Some((depth, Meeting::at_start(&pair, &b.path, &separation)));
                }
            }
        });
        let (depth, meeting) = deepest?;
        if !(a.form.has_seams() || b.form.has_seams()) || is_one_way(slots) {
            let way = (meeting.normal * depth).as_dvec2();
            return Some(Overlap { meeting, way, is_buried: depth > margins.buried() });
        }
        let way = way_out_of(&a, &b, blocking.margin().max(0.1 * margins.tolerance));
        let normal = way.try_normalize().map_or(meeting.normal, |normal| normal.as_vec2());
        // A skin that is too thin in a narrow notch has a long way out too.
        Some(Overlap {
            meeting: Meeting { normal, ..meeting },
            way,
            is_buried: is_in && way.length() > margins.buried().into(),
        })
    }

    pub(super) fn at_start<'a>(&self, scene: &Scene<'a>, part: usize, other: SlotId) -> [Moving<'a>; 2] {
        self.rest_of_step(scene, part, other, 0.0).map(|side| side.at_start())
    }

    pub(super) fn report_overlap(&mut self, scene: &Scene, part: usize, other: SlotId, overlap: &Overlap) {
        let id = self.parts[part].slot;
        let forms = [id, other].map(|id| &scene.registry[id].form);
        if forms.iter().any(|form| form.has_seams()) {
            let sides = [
                Some((part, other, overlap.way)),
                self.part_of(other).map(|other| (other, id, -overlap.way)),
            ];
            if overlap.is_buried {
                sides.into_iter().flatten().for_each(|(part, other, way)| self.easing.bury(part, other, way));
            } else if forms.iter().any(|form| !form.has_inside()) && overlap.way != DVec2::ZERO {
                // One with no inside that is only just in a polygon may be at the mouth of a seam.
                sides
                    .into_iter()
                    .flatten()
                    .for_each(|(part, other, way)| self.easing.guard(part, other, way, None));
            }
        }
        if overlap.is_buried {
            for part in [Some(part), self.part_of(other)].into_iter().flatten() {
                self.bodies[self.parts[part].body as usize].is_buried = true;
            }
        } else {
            self.round_apart(part, other, overlap.meeting.normal);
        }
        if !self.touching.contains(part, other) {
            self.queue.push(self.event(scene, Kind::Overlap, part, other, overlap.meeting));
        }
    }

    pub(super) fn round_apart(&mut self, part: usize, other: SlotId, normal: Vec2) {
        let sides = [(Some(part), normal), (self.part_of(other), -normal)];
        for (part, normal) in sides.into_iter().filter_map(|(part, normal)| Some((part?, normal))) {
            self.bodies[self.parts[part].body as usize].sunk_normals += normal;
        }
    }

    /// Whether two parts started the step on one spot, where no way is deeper than another.
    #[inline]
    pub(super) fn share_a_spot(&self, scene: &Scene, a: usize, b: usize) -> bool {
        let centre = |part: usize| {
            let Part { slot, rotation, arm, .. } = self.parts[part];
            let slot = &scene.registry[slot];
            (slot.role == Role::Mover && slot.form.convex().is_some())
                .then(|| rotation * (arm + slot.local_bounds.centre()))
        };
        let is_near = |(of_a, of_b): (Vec2, Vec2)| of_a.abs_diff_eq(of_b, self.margins(scene, a).tolerance);
        self.parts[a].start == self.parts[b].start && centre(a).zip(centre(b)).is_some_and(is_near)
    }
}
