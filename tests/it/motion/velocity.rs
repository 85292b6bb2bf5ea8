//! `Velocity` on its own.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::rig::*;

#[test]
fn velocity_moves_in_the_plane_with_any_one_feature() {
    for mut rig in [Rig::with(FaceTargetPlugin::default()), Rig::with(QuantizedMovementPlugin::default())] {
        let mover = rig.spawn((Transform::from_xyz(1.0, 2.0, 3.0), Velocity(Vec2::new(60.0, -120.0))));
        rig.steps(10);
        assert_near(rig.at(mover), Vec2::new(11.0, -18.0), 1e-4);
        assert_eq!(rig.get::<Transform>(mover).translation.z, 3.0);
    }
}

#[test]
fn velocity_of_a_child_is_in_the_world_and_adds_to_its_parents() {
    for parent in awkward_parents() {
        let mut rig = Rig::default();
        let parent = rig.spawn((parent, Velocity(Vec2::new(0.0, 60.0))));
        let child = rig.spawn((placed(5.0, 5.0), ChildOf(parent), Velocity(Vec2::new(120.0, 0.0))));
        rig.update();
        let before = rig.at(child);
        rig.steps(10);
        assert_near(rig.at(child) - before, Vec2::new(20.0, 10.0), 1e-3);
    }
}

#[test]
fn what_stands_still_is_not_written() {
    let mut rig = Rig::default();
    let target = FaceTarget::point(WorldPos::new(-40.0, 31.0));
    let root = rig.spawn((turned(33.0), target.clone().with_turn_rate(50.0), going(eight(600.0), 7.0, 3.0)));
    let child = rig.spawn((
        placed(3.0, 1.0),
        ChildOf(root),
        Velocity::default(),
        target.with_pivot(LocalPos::new(2.0, 1.0)),
    ));
    rig.steps(10);
    for entity in [root, child] {
        assert!(!rig.writes::<Transform>(entity) && !rig.writes::<Velocity>(entity));
        assert!(!rig.writes::<Facing>(entity) && !rig.writes::<FaceTarget>(entity));
    }
    assert!(!rig.writes::<QuantizedMovement>(root));
}

#[test]
fn velocity_that_is_not_finite_gives_one_warning_and_moves_nothing() {
    for bad in [Vec2::NAN, Vec2::new(1.0, f32::INFINITY)] {
        let mut rig = Rig::default();
        let spoilt = rig.spawn((placed(1.0, 2.0), Velocity(bad), FaceTarget::travel()));
        let bystander = rig.spawn(Velocity(Vec2::new(60.0, 0.0)));
        assert_one_warning(&mut rig, spoilt, |_| {});
        assert_eq!(*rig.get::<Transform>(spoilt), placed(1.0, 2.0));
        assert_near(rig.at(bystander), Vec2::new(5.0, 0.0), 1e-4);
    }
}

#[test]
fn child_of_a_flattened_parent_gives_one_warning_and_stays() {
    let mut rig = Rig::default();
    let parent = rig.spawn(Transform::from_scale(Vec3::new(0.0, 1.0, 1.0)));
    let child = rig.spawn((
        ChildOf(parent),
        going(eight(60.0), 9.0, 9.0),
        FaceTarget::point(WorldPos::new(0.0, 9.0)),
    ));
    assert_one_warning(&mut rig, child, |_| {});
    assert_eq!(*rig.get::<Transform>(child), Transform::IDENTITY);
}

#[test]
fn teleport_is_used_up_without_the_collision_plugin() {
    for mut rig in [Rig::with(FaceTargetPlugin::default()), Rig::with(QuantizedMovementPlugin::default())] {
        let entity = rig.spawn((Transform::default(), Teleport));
        rig.update();
        assert!(!rig.world().entity(entity).contains::<Teleport>());
    }
}
