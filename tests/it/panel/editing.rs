use bevy::{
    input::{ButtonState, keyboard::Key},
    prelude::*,
};
use bevy_egui::egui::accesskit::Role;
use bevy_topdown::prelude::*;

use super::driver::{Driver, on_screen};

fn walker() -> QuantizedMovement {
    QuantizedMovement::new(Directions::eight(), 100.0)
}

#[test]
fn every_setting_of_facing_is_edited_in_degrees() {
    let mut driver = Driver::new();
    let entity = driver.spawn_selected(FaceTarget::default());
    driver.choose("Target", "Travel");
    for name in ["Turn rate", "Lead", "Arc", "Snap"] {
        driver.click_beside(name, Role::CheckBox);
    }
    for (name, number) in [
        ("Art facing", "90"),
        ("Pivot", "4"),
        ("Turn rate", "45"),
        ("Dead zone", "3"),
        ("Lead", "50000"),
        ("Arc", "60"),
        ("Arc centre", "180"),
        ("Count", "6"),
        ("Offset", "30"),
        ("Hysteresis", "2"),
    ] {
        driver.enter(name, number);
    }
    let expected = FaceTarget::travel()
        .with_art_facing(Dir2::Y)
        .with_pivot(LocalPos::new(4.0, 0.0))
        .with_turn_rate(45_f32.to_radians())
        .with_dead_zone(3.0)
        .leading(50_000.0)
        .with_arc(Dir2::NEG_X, 60_f32.to_radians())
        .snapped_to(Directions::even_from(6, 30_f32.to_radians()).unwrap())
        .with_hysteresis(2_f32.to_radians());
    assert_eq!(*driver.get::<FaceTarget>(entity), expected);
    driver.choose("Target", "Left to the game");
    assert_eq!(driver.get::<FaceTarget>(entity).target(), Aim::Nothing);
}

#[test]
fn every_setting_of_movement_is_edited_and_the_order_stays() {
    let mut driver = Driver::new();
    let mut movement = walker();
    movement.go_to(WorldPos::new(1e5, 0.0));
    let entity = driver.spawn_selected(movement);
    driver.click_beside("Acceleration", Role::CheckBox);
    driver.click_beside("Braking", Role::CheckBox);
    driver.choose("Directions", "Rounded");
    for (name, number) in [
        ("Speed", "7"),
        ("Acceleration", "8"),
        ("Braking", "9"),
        ("k", "1"),
        ("Dead zone", ".5"),
        ("Hysteresis", "0"),
        ("Patience", "2"),
    ] {
        driver.enter(name, number);
    }
    let movement = driver.get::<QuantizedMovement>(entity);
    assert_eq!((movement.speed(), movement.acceleration(), movement.braking()), (7.0, Some(8.0), Some(9.0)));
    assert_eq!((movement.dead_zone(), movement.hysteresis(), movement.patience()), (0.5, 0.0, 2.0));
    assert_eq!(*movement.directions(), Directions::rounded(1.0).unwrap());
    assert_eq!(movement.destination(), Some(WorldPos::new(1e5, 0.0)));
    assert!(driver.shows("8 directions\nat most 30° off"));
}

#[test]
fn custom_directions_are_added_turned_and_removed() {
    let mut driver = Driver::new();
    let entity = driver.spawn_selected(QuantizedMovement::new(Directions::even(1).unwrap(), 1.0));
    driver.choose("Directions", "Custom");
    driver.click("Add a direction");
    assert_eq!(driver.get::<QuantizedMovement>(entity).directions().as_slice(), [Dir2::X, Dir2::NEG_X]);
    driver.enter("Direction 1", "90");
    driver.click_beside("Direction 0", Role::Button);
    assert_eq!(driver.get::<QuantizedMovement>(entity).directions().as_slice(), [Dir2::Y]);
}

#[test]
fn every_setting_of_a_collider_is_edited() {
    let mut driver = Driver::new();
    let entity = driver.spawn_selected(SweptCollider::new(Shape::circle(8.0)));
    driver.choose("Shape", "Rectangle");
    driver.click("Bounce");
    driver.click_beside("Hit limit", Role::CheckBox);
    driver.click_beside("One way", Role::CheckBox);
    for (name, number) in [("Width", "40"), ("Restitution", ".5"), ("Hit limit", "99"), ("One way", "0")] {
        driver.enter(name, number);
    }
    for (name, option) in [("Member of", "31"), ("Meets", "None"), ("Passes", "All")] {
        driver.choose(name, option);
        driver.key(KeyCode::Escape, Key::Escape);
    }
    let expected = SweptCollider::new(Shape::rectangle(40.0, 16.0))
        .with_response(Response::Bounce(0.5))
        .with_layers(1 | 1 << 31, 0)
        .sensor()
        .with_hit_limit(99)
        .one_way(Dir2::X);
    assert_eq!(*driver.get::<SweptCollider>(entity), expected);
}

#[test]
fn looking_changes_nothing_and_nonsense_is_not_taken() {
    let mut driver = Driver::new();
    let facing = FaceTarget::default().with_turn_rate(1234.5678).with_dead_zone(f32::NAN);
    let entity = driver.spawn_selected((facing, QuantizedMovement::new(Directions::four(), 123.456_78)));
    let changed =
        |driver: &Driver| driver.app.world().entity(entity).get_ref::<FaceTarget>().unwrap().last_changed();
    let before = changed(&driver);
    for nonsense in ["", "abc", "NaN", "inf"] {
        driver.enter("Speed", nonsense);
        assert_eq!(driver.get::<QuantizedMovement>(entity).speed(), 123.456_78, "`{nonsense}`");
    }
    assert_eq!(changed(&driver), before);
    driver.enter("Speed", "-5");
    assert_eq!(driver.get::<QuantizedMovement>(entity).speed(), 0.0);
}

#[test]
fn whole_drag_is_one_undo_and_reset_can_be_undone() {
    let mut driver = Driver::new();
    let entity = driver.spawn_selected(walker());
    let speed = |driver: &Driver| driver.get::<QuantizedMovement>(entity).speed();
    driver.enter("Speed", "50");
    let slider = driver.beside("Speed", Role::Slider);
    driver.drag(slider.center(), slider.max);
    assert_eq!(speed(&driver), 5000.0);
    for (button, expected) in [("Undo", 50.0), ("Redo", 5000.0), ("Reset", 100.0), ("Undo", 5000.0)] {
        driver.click(button);
        assert_eq!(speed(&driver), expected, "{button}");
    }
    driver.set_key(KeyCode::ControlLeft, Key::Control, ButtonState::Pressed);
    for expected in [50.0, 100.0, 100.0] {
        driver.key(KeyCode::KeyZ, Key::Character("z".into()));
        assert_eq!(speed(&driver), expected);
    }
}

#[test]
fn entity_is_found_by_name_among_more_than_a_frame_searches() {
    let mut driver = Driver::with(&std::env::temp_dir().join("no assets"), |app| {
        app.add_plugins(bevy_topdown::panel::TuningPanelPlugin::default());
    });
    let wall = SweptCollider::new(Shape::point());
    let walls = (0..10_000).map(|index| (wall.clone(), Name::new(format!("Wall {index}."))));
    let walls: Vec<_> = driver.app.world_mut().spawn_batch(walls).collect();
    driver.spawn((walker(), Name::new("Zed\nthe hero")));
    driver.frames(30);
    assert!(driver.shows("10001 found") && driver.shows("Zed the hero"), "what walks is listed first");
    assert!(driver.controls().len() < 60, "only the rows in view are laid out");

    driver.click_beside("Pick", Role::TextInput);
    driver.type_text("9999. wA");
    driver.frames(3);
    driver.click("Wall 9999.");
    assert_eq!(driver.panel().selected(), walls.last().copied());
    driver.app.world_mut().despawn(walls[9_999]);
    driver.frames(1);
    assert!(driver.shows("despawned"));
}

#[test]
fn picking_takes_the_smallest_entity_under_the_click_and_gives_no_order() {
    let mut driver = Driver::new();
    let zone = driver.spawn(SweptCollider::new(Shape::circle(300.0)).sensor());
    let pose = Transform::from_xyz(-100.0, 50.0, 0.0).with_scale(Vec3::splat(4.0));
    let crate_ = driver.spawn((SweptCollider::new(Shape::rectangle(10.0, 10.0)), pose));
    let hero = driver.spawn((walker(), ClickToMove::default()));
    for (x, y, expected) in [(-115.0, 65.0, crate_), (-200.0, 0.0, zone), (5.0, 5.0, hero)] {
        driver.click("Pick");
        driver.click_at(on_screen(-500.0, 0.0));
        driver.click_at(on_screen(x, y));
        assert_eq!(driver.panel().selected(), Some(expected));
    }
    assert_eq!(driver.get::<QuantizedMovement>(hero).destination(), None);
}

#[test]
fn every_setting_of_feel_and_navigation_is_edited() {
    let mut driver = Driver::new();
    let entity = driver.spawn_selected((walker(), Avoidance::default(), Pathfinder::default()));
    for name in ["Full slide", "Grid", "Holds ground"] {
        driver.click_beside(name, Role::CheckBox);
    }
    for (name, number) in
        [("Corner slip", "5"), ("Grace", ".1"), ("Grid", "24"), ("Grid", "0"), ("Look ahead", "2")]
    {
        driver.enter(name, number);
    }
    driver.choose("Avoids", "All");
    let movement = driver.get::<QuantizedMovement>(entity);
    assert_eq!((movement.corner_slip(), movement.diagonal_grace()), (5.0, 0.1));
    assert_eq!((movement.slides_at_full_speed(), movement.grid()), (true, Some(vec2(24.0, 16.0))));
    let avoidance = driver.get::<Avoidance>(entity);
    assert_eq!((avoidance.look_ahead(), avoidance.holds_ground()), (2.0, true));
    assert_eq!(driver.get::<Pathfinder>(entity).avoids(), Layers::ALL);
}
