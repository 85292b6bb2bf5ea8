use bevy::{
    input::keyboard::Key,
    prelude::*,
    sprite::{Anchor, SpriteMesh, SpriteScalingMode},
};
use bevy_egui::egui::accesskit::Role;
use bevy_topdown::prelude::*;

use super::driver::{Driver, on_screen};
use crate::trace::image;

fn vertices(driver: &Driver, entity: Entity) -> Vec<(f32, f32)> {
    driver.get::<SweptCollider>(entity).shape().vertices().iter().map(|&vertex| vertex.into()).collect()
}

/// A square that is drawn from (-200, -100) to (0, 100), with its vertices ready to drag.
fn editing_a_square() -> (Driver, Entity) {
    let mut driver = Driver::new();
    let pose = Transform::from_xyz(-100.0, 0.0, 0.0).with_scale(Vec3::splat(2.0));
    let entity = driver.spawn_selected((SweptCollider::new(Shape::rectangle(100.0, 100.0)), pose));
    driver.click("Edit in world");
    (driver, entity)
}

#[test]
fn vertices_are_dragged_added_and_removed_while_the_game_waits() {
    let (mut driver, entity) = editing_a_square();
    assert!(driver.is_paused());
    driver.drag(on_screen(2.0, 101.0), on_screen(42.0, 121.0));
    assert_eq!(vertices(&driver, entity), [(-50.0, -50.0), (50.0, -50.0), (70.0, 60.0), (-50.0, 50.0)]);
    driver.drag(on_screen(-100.0, -100.0), on_screen(-100.0, -40.0));
    driver.click_with(MouseButton::Right, on_screen(-200.0, 100.0));
    assert_eq!(vertices(&driver, entity), [(-50.0, -50.0), (0.0, -20.0), (50.0, -50.0), (70.0, 60.0)]);

    (0..3).for_each(|_| driver.click("Undo"));
    assert_eq!(*driver.get::<SweptCollider>(entity).shape(), Shape::rectangle(100.0, 100.0));
    driver.key(KeyCode::Escape, Key::Escape);
    assert!(!driver.is_paused());
}

#[test]
fn crossed_outline_is_shown_as_invalid_and_not_applied_until_mended() {
    let (mut driver, entity) = editing_a_square();
    driver.drag(on_screen(0.0, 100.0), on_screen(-100.0, -700.0));
    assert!(driver.shows("Not applied: edges 0 and 2"));
    assert_eq!(*driver.get::<SweptCollider>(entity).shape(), Shape::rectangle(100.0, 100.0));

    driver.point_at(on_screen(-100.0, -690.0));
    driver.drag(on_screen(-100.0, -699.0), on_screen(20.0, 101.0));
    assert!(!driver.shows("Not applied"));
    assert_eq!(vertices(&driver, entity)[2], (60.0, 50.0));
}

#[test]
fn discarding_a_draft_puts_its_vertices_back_and_is_no_edit() {
    let (mut driver, entity) = editing_a_square();
    driver.drag(on_screen(0.0, 100.0), on_screen(-100.0, -700.0));
    driver.click("Discard the draft");
    assert!(!driver.shows("Not applied"));
    assert_eq!(*driver.get::<SweptCollider>(entity).shape(), Shape::rectangle(100.0, 100.0));

    driver.drag(on_screen(0.0, 100.0), on_screen(40.0, 120.0));
    assert_eq!(vertices(&driver, entity), [(-50.0, -50.0), (50.0, -50.0), (70.0, 60.0), (-50.0, 50.0)]);
    driver.click("Undo");
    assert_eq!(*driver.get::<SweptCollider>(entity).shape(), Shape::rectangle(100.0, 100.0));
}

#[test]
fn vertices_are_edited_as_numbers() {
    let mut driver = Driver::new();
    let entity =
        driver.spawn_selected(SweptCollider::new(Shape::polyline([Vec2::ZERO, Vec2::Y * 8.0]).unwrap()));
    driver.click("2 vertices");
    driver.click_beside("0", Role::Button);
    driver.enter("1", "5");
    assert_eq!(vertices(&driver, entity), [(0.0, 0.0), (5.0, 4.0), (0.0, 8.0)]);
    driver.click("−");
    assert_eq!(vertices(&driver, entity), [(5.0, 4.0), (0.0, 8.0)]);
}

#[test]
fn traced_outline_lies_where_the_sprite_is_drawn() {
    let mut driver = Driver::new();
    let entity = driver.spawn_selected(SweptCollider::new(Shape::point()));
    driver.click("Trace");
    assert!(driver.shows("has a sprite"));

    // The second cell of the sheet is opaque in its top left quarter.
    let world = driver.app.world_mut();
    let sheet = world.add_asset(image(UVec2::new(16, 8), |x, y| (8..12).contains(&x) && y < 4));
    let layout = world.add_asset(TextureAtlasLayout::from_grid(UVec2::splat(8), 2, 1, None, None));
    let sprite = Sprite::from_atlas_image(sheet, TextureAtlas { layout, index: 1 });
    let sprite = Sprite { flip_x: true, custom_size: Some(vec2(80.0, 40.0)), ..sprite };
    world.entity_mut(entity).insert((sprite, Anchor::BOTTOM_LEFT));
    driver.click("Trace");
    let mut corners = vertices(&driver, entity);
    corners.sort_by(|a, b| a.partial_cmp(b).unwrap());
    assert_eq!(corners, [(40.0, 20.0), (40.0, 40.0), (80.0, 20.0), (80.0, 40.0)]);
    assert!(!driver.shows("has a sprite"));
}

#[test]
fn drop_down_lists_work_while_vertices_are_edited() {
    let (mut driver, entity) = editing_a_square();
    driver.choose("Member of", "31");
    assert_eq!(driver.get::<SweptCollider>(entity).member(), Layers(1 | 1 << 31));
}

#[test]
fn traced_outline_follows_the_image_mode_of_either_kind_of_sprite() {
    use SpriteScalingMode::{FillCenter, FillEnd, FillStart, FitCenter, FitEnd, FitStart};

    let mut driver = Driver::new();
    let entity = driver.spawn_selected(SweptCollider::new(Shape::point()));
    // It is opaque in its top left 6 by 6, and is drawn at 80 by 40.
    let image = driver.app.world_mut().add_asset(image(UVec2::splat(8), |x, y| x < 6 && y < 6));
    let custom_size = Some(vec2(80.0, 40.0));
    for (mode, is_mesh, flip_y, [left, bottom, right, top]) in [
        (FitCenter, false, false, [-20.0, -10.0, 10.0, 20.0]),
        (FitStart, false, false, [-40.0, -10.0, -10.0, 20.0]),
        (FitEnd, true, false, [0.0, -10.0, 30.0, 20.0]),
        (FillCenter, true, false, [-40.0, -20.0, 20.0, 20.0]),
        (FillEnd, false, false, [-40.0, 0.0, 20.0, 20.0]),
        (FillStart, false, true, [-40.0, -20.0, 20.0, 0.0]),
    ] {
        let (image, image_mode) = (image.clone(), SpriteImageMode::Scale(mode));
        let mut art = driver.app.world_mut().entity_mut(entity);
        match is_mesh {
            true => art.remove::<Sprite>().insert(SpriteMesh {
                image,
                image_mode,
                custom_size,
                flip_y,
                ..default()
            }),
            false => art.insert(Sprite { image, image_mode, custom_size, flip_y, ..default() }),
        };
        driver.click("Trace");
        let mut corners = vertices(&driver, entity);
        corners.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert_eq!(corners, [(left, bottom), (left, top), (right, bottom), (right, top)], "{mode:?}");
    }

    let (image_mode, before) = (SpriteImageMode::Sliced(default()), vertices(&driver, entity));
    driver.app.world_mut().entity_mut(entity).insert(Sprite { image, image_mode, custom_size, ..default() });
    driver.click("Trace");
    assert!(driver.shows("sliced or tiled") && vertices(&driver, entity) == before);
}
