//! Art that is not rotated.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::rig::*;

fn sheet() -> Sprite {
    Sprite { texture_atlas: Some(TextureAtlas::default()), ..default() }
}

/// The frame and the flip after facing each bearing in turn.
fn shown<const N: usize>(parent: Transform, art: impl Bundle, bearings: [f32; N]) -> [(usize, bool); N] {
    let mut rig = Rig::default();
    let parent = rig.spawn(parent);
    let entity = rig.spawn((sheet(), FaceTarget::default(), ChildOf(parent)));
    rig.insert(entity, art);
    bearings.map(|degrees| {
        rig.edit::<FaceTarget>(entity).set_target(Aim::Direction(toward(degrees)));
        rig.update();
        assert_eq!(*rig.get::<Transform>(entity), Transform::IDENTITY);
        assert!(!rig.writes::<Sprite>(entity));
        let sprite = rig.get::<Sprite>(entity);
        (sprite.texture_atlas.as_ref().unwrap().index, sprite.flip_x)
    })
}

#[test]
fn atlas_frame_follows_the_facing_without_flicker() {
    let found =
        shown(default(), FacingSprite::atlas(Directions::eight()), [0.0, 25.0, 40.0, 20.0, 180.0, 300.0]);
    assert_eq!(found, [0, 0, 1, 1, 4, 7].map(|frame| (frame, false)));
}

#[test]
fn one_sided_sheet_is_reordered_flipped_and_animated() {
    let mut art = FacingSprite::atlas(Directions::four()).with_frames([4, 8, 4, 0]).with_flip();
    art.set_offset(2);
    assert_eq!(
        shown(default(), art, [0.0, 180.0, 95.0, 270.0]),
        [(6, false), (6, true), (10, false), (2, false)]
    );
}

#[test]
fn flip_keeps_its_side_when_facing_up_or_down() {
    let bearings = [170.0, 90.0, 88.0, 60.0, 92.0, 270.0];
    assert_eq!(
        shown(default(), FacingSprite::flip(), bearings).map(|shown| shown.1),
        [true, true, true, false, false, false]
    );
    let looks_left = (FacingSprite::flip(), FaceTarget::default().with_art_facing(Dir2::NEG_X));
    assert_eq!(shown(default(), looks_left, [0.0, 180.0]).map(|shown| shown.1), [true, false]);
}

#[test]
fn frame_allows_for_a_turned_or_mirrored_parent() {
    let mirror = Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    assert_eq!(shown(mirror, FacingSprite::atlas(Directions::eight()), [45.0]), [(3, false)]);
    assert_eq!(shown(turned(90.0), FacingSprite::atlas(Directions::eight()), [45.0]), [(7, false)]);
}

#[test]
fn upright_entity_turns_its_readout_at_its_rate() {
    let mut rig = Rig::default();
    let face = FaceTarget::direction(Dir2::NEG_X).with_turn_rate(600f32.to_radians());
    let entity = rig.spawn((face, Upright, Facing::new(Dir2::NEG_Y)));
    rig.steps(3);
    assert_degrees(rig.get::<Facing>(entity).angle().to_degrees(), 240.0);
    assert_eq!(*rig.get::<Transform>(entity), Transform::IDENTITY);
}

#[test]
fn missing_frame_gives_one_warning() {
    let mut rig = Rig::default();
    let art = FacingSprite::atlas(Directions::four()).with_frames([5]);
    let entity = rig.spawn((sheet(), art, FaceTarget::direction(Dir2::Y)));
    assert_one_warning(&mut rig, entity, |_| {});
}
