//! Pause, single step and slow motion, all on virtual time.

use core::time::Duration;

use bevy::{
    prelude::*,
    time::{TimeSystems, update_virtual_time},
};
use bevy_egui::egui::{Button, Ui};

use super::widgets::{Scale, slider};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SingleStep>()
        .add_systems(First, (end_single_step.before(TimeSystems), begin_single_step.after(TimeSystems)));
}

#[derive(Resource, Clone, Copy, Default, PartialEq)]
enum SingleStep {
    #[default]
    Idle,
    Requested,
    Running,
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let is_stepping = *world.resource::<SingleStep>() == SingleStep::Running;
    let mut time = world.resource_mut::<Time<Virtual>>();
    let is_paused = time.is_paused() || is_stepping;
    let (mut wants_step, mut is_toggled) = (false, false);
    ui.horizontal(|ui| {
        let pause = Button::selectable(is_paused, if is_paused { "Resume" } else { "Pause" });
        let pause = ui.add(pause.frame_when_inactive(true).min_size([60.0, 0.0].into()));
        is_toggled = pause.on_hover_text("Stops virtual time, and starts it again.").clicked();
        wants_step = ui.button("Step").on_hover_text("Pauses, and runs one fixed timestep.").clicked();
        let mut speed = time.relative_speed();
        slider(ui, &mut speed, Scale::up_to(4.0).logarithmic_from(0.01).strict().suffix("×"));
        if speed != time.relative_speed() {
            time.set_relative_speed(speed);
        }
    });
    if wants_step || is_toggled {
        if is_toggled && is_paused {
            time.unpause()
        } else {
            time.pause()
        }
        world.insert_resource(if wants_step { SingleStep::Requested } else { SingleStep::Idle });
    }
}

/// Lets one fixed timestep pass, however long the frame took: a fixed schedule then runs exactly once too.
fn begin_single_step(
    mut step: ResMut<SingleStep>,
    mut time: ResMut<Time>,
    mut virtual_time: ResMut<Time<Virtual>>,
    fixed_time: Res<Time<Fixed>>,
) {
    if *step != SingleStep::Requested {
        return;
    }
    *step = SingleStep::Running;
    let mut clock = Time::<Real>::default();
    clock.update_with_duration(Duration::ZERO);
    clock.update_with_duration(fixed_time.timestep());

    let speed = virtual_time.relative_speed_f64();
    virtual_time.unpause();
    virtual_time.set_relative_speed(1.0);
    update_virtual_time(&mut time, &mut virtual_time, &clock);
    virtual_time.set_relative_speed_f64(speed);
}

fn end_single_step(mut step: ResMut<SingleStep>, mut time: ResMut<Time<Virtual>>) {
    if *step == SingleStep::Running {
        *step = SingleStep::Idle;
        time.pause();
    }
}
