use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::driver::Driver;

fn watching_hits() -> Driver {
    let mut driver = Driver::new();
    driver.click("Hits");
    driver
}

fn wall(y: f32) -> impl Bundle {
    (Name::new("Wall"), SweptCollider::new(Shape::circle(5.0)), Transform::from_xyz(20.0, y, 0.0))
}

/// It hits the wall of the same `y` in its first step.
fn shot(name: &'static str, y: f32) -> impl Bundle {
    let pose = Transform::from_xyz(0.0, y, 0.0);
    (Name::new(name), SweptCollider::new(Shape::point()), Velocity(Vec2::X * 5000.0), pose)
}

/// Returns the shot and its wall.
fn shoot(driver: &mut Driver, name: &'static str, y: f32) -> [Entity; 2] {
    let both = [driver.spawn(shot(name, y)), driver.spawn(wall(y))];
    driver.frames(3);
    both
}

fn rows(driver: &mut Driver) -> Vec<String> {
    driver.controls().into_iter().map(|line| line.text).filter(|line| line.contains(" hit ")).collect()
}

fn click_first_row(driver: &mut Driver) {
    let row = rows(driver).remove(0);
    driver.click(&row);
}

#[test]
fn log_names_both_sides_of_a_hit_once_even_if_one_is_despawned() {
    let mut driver = watching_hits();
    driver.spawn(wall(0.0));
    let bullet = driver.spawn(shot("Bullet", 0.0));
    driver.app.world_mut().entity_mut(bullet).observe(|hit: On<Hit>, mut commands: Commands| {
        commands.entity(hit.entity).despawn();
    });
    driver.frames(3);
    let rows = rows(&mut driver);
    assert!(
        rows.len() == 1 && ["Wall", "Bullet", "5000/s"].iter().all(|part| rows[0].contains(part)),
        "{rows:?}"
    );
    driver.click("Clear");
    assert!(driver.shows("No hits yet"));
}

#[test]
fn mover_is_named_before_the_wall_whichever_was_spawned_first() {
    let mut driver = watching_hits();
    driver.spawn(wall(0.0));
    driver.spawn(shot("Bullet", 0.0));
    shoot(&mut driver, "Bullet", 100.0);
    let rows = rows(&mut driver);
    assert!(rows.len() == 2 && rows.iter().all(|row| row.contains("hit Wall")), "{rows:?}");
}

#[test]
fn click_on_a_row_opens_the_settings_of_its_first_entity() {
    let mut driver = watching_hits();
    let [bullet, _] = shoot(&mut driver, "Bullet", 0.0);
    click_first_row(&mut driver);
    assert_eq!(driver.panel().selected(), Some(bullet));
    assert!(driver.shows("Response"));
}

#[test]
fn click_on_a_row_passes_over_what_was_despawned() {
    let mut driver = watching_hits();
    let [bullet, wall] = shoot(&mut driver, "Bullet", 0.0);
    driver.app.world_mut().despawn(bullet);
    click_first_row(&mut driver);
    assert_eq!(driver.panel().selected(), Some(wall));

    driver.click("Hits");
    driver.app.world_mut().despawn(wall);
    click_first_row(&mut driver);
    assert_eq!(rows(&mut driver).len(), 1, "with nothing to edit, the log stays in view");
}

#[test]
fn filter_logs_only_the_hits_of_the_selected_entity() {
    let mut driver = watching_hits();
    driver.click("Only the selected entity");
    assert!(driver.shows("No entity is selected"));
    let target = driver.spawn_selected(wall(0.0));
    driver.spawn(shot("Arrow", 0.0));
    shoot(&mut driver, "Bullet", 100.0);
    let rows = rows(&mut driver);
    assert!(rows.len() == 1 && rows[0].contains(&format!("Wall {target} hit Arrow")), "{rows:?}");
}

#[test]
fn frozen_log_keeps_its_rows_and_misses_what_happens_meanwhile() {
    let mut driver = watching_hits();
    shoot(&mut driver, "Before", 0.0);
    driver.click("Freeze");
    shoot(&mut driver, "Meanwhile", 100.0);
    driver.click("Freeze");
    shoot(&mut driver, "After", 200.0);
    let rows = rows(&mut driver);
    assert!(rows.len() == 2 && rows[0].contains("After") && rows[1].contains("Before"), "{rows:?}");
}
