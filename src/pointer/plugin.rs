//! The pointer's place in the schedules.

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

use super::{LocateSystems, WorldPointer, end_frame};
use crate::step::schedule::{HitObserverSystems, StartPoseSystems, TopDownSystems};

/// Sets up the pointer, once, for the features that use it.
pub(crate) fn share_pointer(app: &mut App, schedule: InternedScheduleLabel) {
    if app.is_plugin_added::<WorldPointerPlugin>() {
        return;
    }
    app.add_plugins(WorldPointerPlugin(schedule));
}

struct WorldPointerPlugin(InternedScheduleLabel);

impl Plugin for WorldPointerPlugin {
    fn build(&self, app: &mut App) {
        let schedule = self.0;
        app.init_resource::<WorldPointer>()
            .configure_sets(schedule, LocateSystems.in_set(TopDownSystems::Prepare).after(StartPoseSystems))
            .add_systems(
                schedule,
                (
                    drop_clicks.run_if(has_clicks).in_set(TopDownSystems::Notify).after(HitObserverSystems),
                    // For a step that is skipped. A game cannot name this, so it needs no order with the game's systems.
                    drop_clicks.run_if(has_clicks).after(TopDownSystems::Step).ambiguous_with_all(),
                ),
            )
            .add_systems(Last, end_frame.run_if(|pointer: Res<WorldPointer>| pointer.has_news()));
        #[cfg(feature = "pointer")]
        super::devices::add_systems(app, schedule);
    }
}

fn has_clicks(pointer: Res<WorldPointer>) -> bool {
    !pointer.clicks.is_empty()
}

fn drop_clicks(mut pointer: ResMut<WorldPointer>) {
    pointer.clicks.clear();
}
