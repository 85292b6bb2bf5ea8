//! Crates, belts, a plate that opens a door, and the gem. The ledge needs no code: its tile's class is `one_way_down`.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::{
    hero::Hero,
    level::{PRIZES, Resident},
    tiles::Sheet,
};

/// Each has the tile for when it is on next to it in the sheet.
const PLATE_TILE: usize = 12;
const DOOR_TILE: usize = 14;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (carry, work_doors)).add_observer(give_meaning);
}

#[derive(Component)]
struct Belt(Vec2);

#[derive(Component)]
struct Plate;

#[derive(Component)]
struct Door;

pub fn wooden_crate(sheet: &Sheet) -> impl Bundle {
    // The hero weighs 3, and so pushes one crate at three fifths of a walk.
    (sheet.sprite(20), SweptCollider::new(Shape::rectangle(14.0, 14.0)).with_weight(2.0), Drift::default())
}

pub fn gem(sheet: &Sheet) -> impl Bundle {
    (sheet.sprite(21), SweptCollider::new(Shape::circle(5.0)).sensor().with_layers(PRIZES, Layers::ALL))
}

pub fn take_gem(hit: On<Hit>, mut commands: Commands, heroes: Query<(), With<Hero>>) {
    if heroes.contains(hit.other) {
        commands.entity(hit.entity).despawn();
        let top = Node { justify_self: JustifySelf::Center, top: px(10), ..default() };
        commands.spawn((Resident, Text::new("The gem is yours!"), top));
    }
}

/// The map says what each of its colliders is, and the game says what that means.
fn give_meaning(
    add: On<Add, MapSource>,
    mut commands: Commands,
    sources: Query<&MapSource>,
    sheet: Res<Sheet>,
) {
    let (Ok(source), mut collider) = (sources.get(add.entity), commands.entity(add.entity)) else { return };
    let number = |name| source.property(name).and_then(|text| text.parse().ok()).unwrap_or(0.0);
    if source.has_class("belt") {
        collider.insert(Belt(vec2(number("drift_x"), number("drift_y"))));
    } else if source.has_class("plate") {
        collider.insert((Plate, sheet.sprite(PLATE_TILE)));
    } else if source.has_class("door") {
        collider.insert((Door, sheet.sprite(DOOR_TILE)));
    }
}

fn carry(contacts: Res<Contacts>, belts: Query<&Belt>, mut riders: Query<(Entity, &mut Drift)>) {
    for (rider, mut drift) in &mut riders {
        let belt = contacts.of(rider).find_map(|other| belts.get(other).ok());
        drift.set_if_neq(Drift(belt.map_or(Vec2::ZERO, |belt| belt.0)));
    }
}

/// A door is open while something stands on a plate whose property `opens` names it, or in the doorway.
fn work_doors(
    contacts: Res<Contacts>,
    bodies: Query<(), With<Velocity>>,
    mut plates: Query<(Entity, &MapSource, &mut Sprite), (With<Plate>, Without<Door>)>,
    mut doors: Query<(Entity, &MapSource, &mut Sprite, &mut SweptCollider), With<Door>>,
) {
    let is_occupied = |sensor| contacts.of(sensor).any(|other| bodies.contains(other));
    let show = |sprite: &mut Sprite, tile: usize, is_on: bool| {
        sprite.texture_atlas.iter_mut().for_each(|atlas| atlas.index = tile + usize::from(is_on));
    };
    for (plate, _, mut sprite) in &mut plates {
        show(&mut sprite, PLATE_TILE, is_occupied(plate));
    }
    for (door, source, mut sprite, mut collider) in &mut doors {
        let is_held = plates
            .iter()
            .any(|(plate, own, _)| own.property("opens") == source.object() && is_occupied(plate));
        let is_open = is_held || (collider.is_sensor() && is_occupied(door));
        if is_open != collider.is_sensor() {
            // A sensor is no wall, so routes lead through it from the next step on.
            collider.set_passes(if is_open { Layers::ALL } else { Layers::NONE });
            show(&mut sprite, DOOR_TILE, is_open);
        }
    }
}
