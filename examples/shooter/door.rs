//! Doors that open and shut on a timer. Their preset makes them `Push`, so they shove and crush.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    health::Hurt,
    kit::{Kind, Kit},
    level::Level,
    round::{ClearSystems, GameSystems, Phase},
    rules::{Harm, Rules},
};

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Phase::Playing), spawn_doors.after(ClearSystems))
        .add_systems(Update, cycle.in_set(GameSystems::Act))
        .add_observer(crush);
}

#[derive(Component)]
pub struct Door {
    /// The end that it is at or heading for, and then the other.
    ends: [WorldPos; 2],
    waited: f32,
}

fn spawn_doors(mut commands: Commands, kit: Kit, level: Res<Level>) {
    for ends in &level.doors {
        let [open, shut] = ends.map(Vec2::from);
        let rotation = Quat::from_rotation_z((shut - open).to_angle());
        let door = Door { ends: [open, shut].map(WorldPos), waited: 0.0 };
        kit.spawn(&mut commands, Kind::Door, (door, Kind::Door.at(open).with_rotation(rotation)));
        kit.spawn(&mut commands, Kind::Track, Kind::Track.at(shut).with_rotation(rotation));
    }
}

fn cycle(time: Res<Time>, rules: Res<Rules>, mut doors: Query<(&mut Door, &mut QuantizedMovement)>) {
    for (mut door, mut movement) in &mut doors {
        door.waited += time.delta_secs();
        if door.waited >= rules.door.interval {
            door.waited = 0.0;
            door.ends.reverse();
            movement.go_to(door.ends[0]);
        }
    }
}

fn crush(crushed: On<Crushed>, mut commands: Commands, rules: Res<Rules>) {
    let harm = Harm { damage: rules.door.crush_damage, knockback: 0.0 };
    commands.trigger(Hurt { entity: crushed.entity, harm, toward: Vec2::ZERO });
}
