//! Solving a body that can meet only walls, and so needs no order in common with any other.

use super::{
    Scene, Solver,
    event::{Event, Kind},
};
use crate::collision::{
    registry::Move,
    survey::{Prospect, Survey},
};

impl Solver {
    pub fn solve_alone(&mut self, scene: &Scene, motion: &Move, prospect: Prospect) {
        self.add(scene, motion);
        if prospect == Prospect::Unknown {
            self.widen_footing(scene, 0);
            self.find_resting_overlaps(scene, 0);
            self.apply_ease(scene);
        }
        self.predicting(|solver, queue| match prospect {
            Prospect::Only(wall) => solver.predict(scene, 0, wall, 0.0, queue),
            _ => {
                solver.predict_resting(scene, 0, solver.way(scene, 0, 0.0), queue);
                solver.predict_partings(scene, 0, 0.0, |_| true, queue);
            }
        });
        self.run(scene);
        self.finish(scene);
    }

    /// Whether the event has sent the body off on a runway that outlasts the step. One look then serves both for
    /// the rest of this step and for those that follow.
    #[inline]
    pub(super) fn flies_clear(&mut self, scene: &Scene, event: &Event) -> bool {
        let (body, part) = (&self.bodies[0], &self.parts[0]);
        let (slot, wall) = (&scene.registry[part.slot], &scene.registry[event.other]);
        if event.kind != Kind::Block
            || part.spins()
            || !self.touching.of(0).is_empty()
            || self.changed.is_empty()
        {
            return false;
        }
        let (path, margins) = (part.path(body, event.time), self.margins(scene, 0));
        let survey = Survey { slot, path, margins, is_steady: true, left: Some(event.other) };
        // Two convex shapes that part along a line never meet again.
        let gap = event.meeting.normal.as_dvec2().dot(body.by) * (1.0 - event.time);
        if gap < f64::from(2.0 * survey.clearance())
            || slot.form.convex().is_none()
            || wall.form.convex().is_none()
        {
            return false;
        }
        let (runway, prospect) = survey.run(scene.registry, (1.0 - event.time) as f32);
        let is_clear = prospect == Prospect::Clear;
        if is_clear {
            self.runway = runway;
            self.bodies[0].version += 1;
            self.changed.clear();
            self.queue.clear();
        }
        is_clear
    }
}
