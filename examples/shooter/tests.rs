//! Plays the game, with its own assets, through its keys, mouse and touch screen.

mod player;

use std::f32::consts::TAU;

use bevy::{ecs::system::RunSystemOnce, input::ButtonState, prelude::*};
use bevy_topdown::prelude::*;
use player::Player;

use crate::{
    blade::Blade,
    controls::Action,
    enemies::Enemy,
    health::Health,
    hero::Hero,
    kit::{Kind, WALLS},
    level::Level,
    pickups::Pickup,
    round::Phase,
    shots::Shot,
    storm::Pellet,
    waves::Wave,
    weapons::Arms,
};

const HERO_RADIUS: f32 = 16.0;
/// The level has a fence along this line, below the start.
const FENCE_Y: f32 = -220.0;

#[track_caller]
fn assert_near(found: Vec2, expected: Vec2) {
    assert!(found.distance(expected) < 0.1, "{found} is not {expected}");
}

#[test]
fn a_round_is_fought_lost_and_restarted() {
    let mut player = Player::start();
    let things_at_start = player.all::<Name>().len();

    player.type_key(KeyCode::KeyF);
    assert!(player.wait_for(40.0, |player| player.world().resource::<Wave>().number == 2));
    assert!(player.score() >= 100, "auto-fire scored {}", player.score());

    player.type_key(KeyCode::KeyF);
    assert!(player.wait_for(60.0, |player| player.phase() == Phase::GameOver));
    player.wait(0.5);
    assert!(player.texts().contains("GAME OVER"));

    player.type_key(KeyCode::KeyR);
    let hero = player.only::<Hero>();
    assert_eq!((player.phase(), player.score(), player.is_hurt(hero)), (Phase::Playing, 0, false));
    assert_eq!(player.all::<Name>().len(), things_at_start);
    assert!(player.all::<Enemy>().is_empty() && !player.texts().contains("GAME OVER"));
}

#[test]
fn the_hero_faces_the_mouse_and_walks_to_a_click_along_eight_directions() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    let (hero, camera, there) = (player.only::<Hero>(), player.only::<Camera>(), vec2(-200.0, 90.0));
    player.point_at(there);
    assert_near(player.get::<Transform>(hero).right().xy() * there.length(), there);

    player.click(MouseButton::Left);
    // Whichever leg is first, the hero is always on an axis or a diagonal through one end of the walk.
    let is_on_set =
        |offset: Vec2| offset.abs().min_element() < 0.1 || (offset.x.abs() - offset.y.abs()).abs() < 0.1;
    player.wait_for(2.0, |player| {
        let here = player.position(hero);
        assert!(is_on_set(here) || is_on_set(there - here), "{here}");
        false
    });
    assert_near(player.position(hero), there);
    assert!(player.position(camera).distance(there) < 1.0);
}

#[test]
fn a_target_chosen_for_the_hero_outlasts_auto_fire_and_a_swing() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    let hero = player.only::<Hero>();
    let target = |player: &Player| player.get::<FaceTarget>(hero).target();
    player.world_mut().get_mut::<FaceTarget>(hero).unwrap().set_target(Aim::Travel);
    let enemy = player.add_enemy(Kind::Chaser, vec2(150.0, 0.0));
    player.type_key(KeyCode::KeyF);
    assert_eq!(target(&player), Aim::Entity(enemy));
    player.type_key(KeyCode::KeyE);
    player.type_key(KeyCode::KeyF);
    player.wait(1.0);
    assert_eq!(target(&player), Aim::Travel);
}

#[test]
fn a_tap_walks_the_hero_unless_it_is_on_a_button() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    let button = player.pixel_of_button(Action::Weapon(2));
    player.tap(button);
    player.wait(0.3);
    assert_eq!((player.world().resource::<Arms>().weapon, player.hero_position()), (2, Vec2::ZERO));

    let pixel = player.pixel_of(vec2(120.0, -50.0));
    player.tap(pixel);
    player.wait(1.0);
    assert_near(player.hero_position(), vec2(120.0, -50.0));
}

#[test]
fn the_hero_slides_down_the_slant_of_a_concave_wall() {
    // The bunker's mouth opens to the right. Its back is at x = -532, and a slant leads down to it.
    let mut player = Player::in_quiet_arena(vec2(-400.0, 68.0));
    player.key(KeyCode::KeyA, ButtonState::Pressed);
    player.wait(2.0);
    let rest = player.hero_position();
    assert!((rest.x - (-532.0 + HERO_RADIUS)).abs() < 0.1 && rest.y < 48.0, "{rest}");
}

#[test]
fn no_shot_crosses_the_thin_fence_even_with_the_muzzle_through_it() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    let sheltered = player.add_enemy(Kind::Chaser, vec2(0.0, FENCE_Y - 50.0));
    for distance in [HERO_RADIUS + 1.0, 150.0] {
        player.put_hero(vec2(0.0, FENCE_Y + distance));
        player.point_at(vec2(0.0, FENCE_Y - 50.0));
        for key in [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3, KeyCode::KeyE] {
            player.type_key(key);
            player.click(MouseButton::Right);
            player.wait(0.5);
        }
    }
    assert!(!player.is_hurt(sheltered));

    let exposed = player.add_enemy(Kind::Chaser, vec2(0.0, FENCE_Y + 50.0));
    player.click(MouseButton::Right);
    assert!(player.is_hurt(exposed) && !player.is_hurt(sheltered));
}

#[test]
fn chasers_find_their_way_round_the_fence_and_the_bunker() {
    for start in [vec2(0.0, FENCE_Y - 100.0), vec2(-640.0, 0.0)] {
        let mut player = Player::in_quiet_arena(Vec2::ZERO);
        player.rules().enemies.get_mut(&Kind::Chaser).unwrap().chase_to = Some(0.0);
        player.add_enemy(Kind::Chaser, start);
        let hero = player.only::<Hero>();
        assert!(player.wait_for(20.0, |player| player.is_hurt(hero)), "from {start}");
    }
}

#[test]
fn every_click_in_the_arena_arrives_or_ends_at_the_nearest_place() {
    let (mut player, mut dice) = (Player::in_quiet_arena(Vec2::ZERO), fastrand::Rng::with_seed(1));
    // A hurried hero takes fewer frames, and cuts no more corners.
    let (hero, half) = (player.only::<Hero>(), Vec2::from(player.world().resource::<Level>().size) / 2.0);
    player.world_mut().get_mut::<QuantizedMovement>(hero).unwrap().set_speed(2_000.0);
    player.rules().door.interval = f32::INFINITY;
    let mut beside_walls = 0;
    for _ in 0..200 {
        let click = (2.0 * vec2(dice.f32(), dice.f32()) - 1.0) * half;
        let mut pointer = player.world_mut().resource_mut::<WorldPointer>();
        pointer.feed(Some(WorldPos(click)));
        pointer.press(ClickButton::Primary);
        pointer.release(ClickButton::Primary);
        assert!(player.wait_for(5.0, |player| player.get::<QuantizedMovement>(hero).is_idle()));
        let short_by = player.hero_position().distance(click);
        beside_walls += usize::from(short_by > 0.0);
        let fits_nearer = move |world: SweptQuery| {
            let ring = (0..64).map(|i| Vec2::from_angle(i as f32 * 0.1) * (short_by - 0.5).max(0.0));
            let walls = CastFilter::default().with_layers(WALLS);
            ring.map(|offset| click + offset).filter(|at| at.abs().cmplt(half).all()).any(|at| {
                world
                    .overlap_shape(&Shape::circle(HERO_RADIUS), WorldPos(at), Rot2::IDENTITY, &walls)
                    .is_empty()
            })
        };
        assert!(
            short_by < 0.1 || !player.world_mut().run_system_once(fits_nearer).unwrap(),
            "{click}: {short_by}"
        );
    }
    assert!((10..100).contains(&beside_walls), "{beside_walls}");
}

#[test]
fn the_hero_shoulders_through_chasers_and_not_through_walkers() {
    for (kind, ring, gets_out) in [(Kind::Chaser, 6, true), (Kind::Walker, 5, false)] {
        let mut player = Player::in_quiet_arena(Vec2::ZERO);
        player.rules().enemies.values_mut().for_each(|enemy| (enemy.bite, enemy.gun) = (None, None));
        for i in 0..ring {
            let way = Vec2::from_angle((i as f32 + 0.5) * TAU / ring as f32);
            player.add_enemy(kind, way * if gets_out { 30.0 } else { 40.0 });
        }
        player.key(KeyCode::KeyD, ButtonState::Pressed);
        player.wait(0.7);
        let x = player.hero_position().x;
        assert!(if gets_out { x > 140.0 } else { x < 20.0 }, "{x} among {kind:?}s");
    }
}

#[test]
fn the_hero_dashes_his_distance_but_not_through_the_fence() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    for y in [-150.0, FENCE_Y + 0.5 + HERO_RADIUS] {
        let ahead = player.hero_position() - 100.0 * Vec2::Y;
        player.point_at(ahead);
        player.type_key(KeyCode::KeyQ);
        player.wait(0.7);
        assert_near(player.hero_position(), vec2(0.0, y));
    }
}

#[test]
fn the_lance_pierces_two_enemies_and_ends_in_the_third() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    let row = [70.0, 110.0, 150.0, 190.0].map(|x| player.add_enemy(Kind::Chaser, vec2(x, 0.0)));
    player.point_at(vec2(200.0, 0.0));
    player.type_key(KeyCode::Digit3);
    player.type_key(KeyCode::Space);
    assert_eq!(row.map(|enemy| player.is_hurt(enemy)), [true, true, true, false]);
    assert_eq!((player.score(), player.all::<Shot>().len()), (30, 0));
}

#[test]
fn a_ricochet_hits_an_enemy_off_the_fence() {
    let mut player = Player::in_quiet_arena(vec2(-100.0, FENCE_Y + 100.0));
    let enemy = player.add_enemy(Kind::Chaser, vec2(100.0, FENCE_Y + 100.0));
    player.point_at(vec2(0.0, FENCE_Y + 4.0));
    player.type_key(KeyCode::Digit2);
    player.type_key(KeyCode::Space);
    assert!(player.wait_for(0.3, |player| player.is_hurt(enemy)));
}

#[test]
fn the_blade_cuts_all_that_it_passes_and_nothing_behind_though_the_aim_flips() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    let around = [(40.0, -75.0), (85.0, 0.0), (40.0, 75.0), (-70.0, 0.0)];
    let enemies = around.map(|position| player.add_enemy(Kind::Chaser, position.into()));
    player.point_at(vec2(200.0, 0.0));
    player.type_key(KeyCode::KeyE);
    player.point_at(vec2(-200.0, -20.0));
    player.wait(0.2);
    assert_eq!(enemies.map(|enemy| player.is_hurt(enemy)), [true, true, true, false]);
    assert!(player.all::<Blade>().is_empty());
}

#[test]
fn the_door_shoves_the_hero_and_crushes_it_against_the_jamb() {
    let mut player = Player::in_quiet_arena(vec2(-30.0, 256.0));
    let hero = player.only::<Hero>();
    assert!(player.wait_for(4.0, |player| player.is_hurt(hero)));
    assert_near(player.position(hero), vec2(80.0 - HERO_RADIUS, 256.0));
}

#[test]
fn a_turret_hits_a_hero_who_walks_across_its_view() {
    let mut player = Player::in_quiet_arena(vec2(-330.0, 150.0));
    let hero = player.only::<Hero>();
    player.add_enemy(Kind::Turret, vec2(0.0, -120.0));
    player.key(KeyCode::KeyD, ButtonState::Pressed);
    assert!(player.wait_for(2.3, |player| player.is_hurt(hero)));
}

#[test]
fn a_walker_shows_each_of_its_eight_frames_and_stays_upright() {
    let mut player = Player::in_quiet_arena(vec2(100.0, 0.0));
    player.rules().enemies.get_mut(&Kind::Walker).unwrap().gun = None;
    let walker = player.add_enemy(Kind::Walker, Vec2::ZERO);
    for (frame, &direction) in Directions::eight().as_slice().iter().enumerate() {
        player.put_hero(direction * 100.0);
        player.wait(0.3);
        assert_eq!(player.get::<Sprite>(walker).texture_atlas.as_ref().unwrap().index, frame);
        assert_eq!(player.get::<Transform>(walker).rotation, Quat::IDENTITY);
    }
}

#[test]
fn a_fallen_turret_leaves_a_medkit_that_heals() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    player.rules().enemies.get_mut(&Kind::Turret).unwrap().gun = None;
    let hero = player.only::<Hero>();
    player.world_mut().get_mut::<Health>(hero).unwrap().left = 50.0;
    player.add_enemy(Kind::Turret, vec2(150.0, 0.0));
    player.point_at(vec2(150.0, 0.0));
    player.key(KeyCode::Space, ButtonState::Pressed);
    assert!(player.wait_for(2.0, |player| !player.all::<Pickup>().is_empty()));

    player.click(MouseButton::Left);
    assert!(player.wait_for(1.0, |player| player.all::<Pickup>().is_empty()));
    assert_eq!((player.get::<Health>(hero).left, player.score()), (80.0, 100));
}

#[test]
fn ten_thousand_bullets_fill_the_arena_and_none_leaves_it() {
    let mut player = Player::in_quiet_arena(Vec2::ZERO);
    player.type_key(KeyCode::KeyB);
    player.wait(2.0);
    let positions: Vec<_> =
        player.all::<Pellet>().into_iter().map(|pellet| player.position(pellet)).collect();
    let reach = positions.iter().fold(Vec2::ZERO, |reach, position| reach.max(position.abs()));
    let gap = Vec2::from(player.world().resource::<Level>().size) / 2.0 - reach;
    assert_eq!(positions.len(), 10_000);
    assert!(gap.min_element() >= 0.0 && gap.max_element() < 10.0, "{gap}");

    player.type_key(KeyCode::KeyB);
    assert!(player.all::<Pellet>().is_empty());
}
