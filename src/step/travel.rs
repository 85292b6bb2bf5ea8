//! How an entity really moved.

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

use crate::step::{
    hierarchy::Hierarchy,
    schedule::{ReportSystems, StartPoseSystems, TopDownSystems},
    teleport::Teleport,
};

/// How the entity really moved in the last step, after collision. Drive a walk animation from this.
///
/// A [`Velocity`](crate::Velocity) is what it tries. This has whatever held it back, shoved it or carried it, in the
/// world. A [`Teleport`] is no travel.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[type_path = "bevy_topdown"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct Travel {
    velocity: Vec2,
    /// Where the step began.
    from: Option<Vec2>,
}

impl Travel {
    /// In world units a second.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }
}

pub(crate) fn add_systems(app: &mut App, schedule: InternedScheduleLabel) {
    let is_used = any_with_component::<Travel>;
    app.register_type::<Travel>().add_systems(
        schedule,
        (
            start.run_if(is_used).in_set(TopDownSystems::Prepare).after(StartPoseSystems),
            measure.run_if(is_used).in_set(TopDownSystems::Notify).before(ReportSystems),
        ),
    );
}

fn start(
    mut travellers: Query<(Entity, &mut Travel)>,
    teleports: Query<(), With<Teleport>>,
    hierarchy: Hierarchy,
) {
    let any_teleport = !teleports.is_empty();
    for (entity, mut travel) in &mut travellers {
        if travel.from.is_none()
            || any_teleport && hierarchy.lineage(entity).any(|link| teleports.contains(link.0))
        {
            travel.bypass_change_detection().from = hierarchy.position(entity);
        }
    }
}

fn measure(time: Res<Time>, mut travellers: Query<(Entity, &mut Travel)>, hierarchy: Hierarchy) {
    for (entity, mut travel) in &mut travellers {
        let at = hierarchy.position(entity);
        let from = core::mem::replace(&mut travel.bypass_change_detection().from, at);
        let velocity =
            at.zip(from).map(|(at, from)| (at - from) / time.delta_secs()).filter(|it| it.is_finite());
        travel.map_unchanged(|travel| &mut travel.velocity).set_if_neq(velocity.unwrap_or_default());
    }
}
