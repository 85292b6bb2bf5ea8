//! Two crowds and one door. Drag to select, and click to send; the orange crowd keeps crossing. G shows the routes,
//! and who gives way to whom.

use bevy::{camera::ScalingMode, prelude::*};
use bevy_topdown::{
    gizmos::{TopDownGizmos, TopDownGizmosPlugin},
    prelude::*,
};

const HELP: &str = "Drag: select   Click: send   G: routes, and who gives way to whom";
const RADIUS: f32 = 9.0;
/// A press that goes no farther than this is a click.
const CLICK: f32 = 6.0;
const WALL: Color = Color::srgb(0.27, 0.33, 0.48);
const OURS: Color = Color::srgb(0.3, 0.55, 0.85);
const SELECTED: Color = Color::srgb(0.26, 0.94, 0.88);
const THEIRS: Color = Color::srgb(1.0, 0.62, 0.24);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TopDownPlugins::default(), TopDownGizmosPlugin))
        .insert_resource(ClearColor(Color::srgb_u8(20, 26, 40)))
        .insert_resource(TopDownGizmos::NONE)
        .add_systems(Startup, (build_rooms, spawn_crowds))
        .add_systems(Update, (select_or_send, tint, cross, switch_gizmos))
        .run();
}

#[derive(Component, Clone)]
struct Ours {
    is_selected: bool,
}

#[derive(Component, Clone)]
struct Theirs;

fn build_rooms(mut commands: Commands) {
    let scaling_mode = ScalingMode::AutoMin { min_width: 1280.0, min_height: 720.0 };
    let view = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Projection::from(view)));
    let corner = Node { left: px(28), top: px(24), ..default() };
    commands.spawn((Text::new(HELP), TextFont::from_font_size(15.0), corner));

    // Each wall has a twin on the other side of the middle.
    let walls = [(0, 352, 1280, 16), (632, 0, 16, 720), (0, 198, 24, 308), (200, 170, 70, 70)];
    for ((x, y, width, height), side) in walls.into_iter().flat_map(|wall| [(wall, 1), (wall, -1)]) {
        let (at, size) = ((side * ivec2(x, y)).as_vec2(), ivec2(width, height).as_vec2());
        let collider = SweptCollider::new(Rectangle::from_size(size));
        commands.spawn((
            Sprite::from_color(WALL, size),
            Transform::from_translation(at.extend(0.0)),
            collider,
        ));
    }
}

fn spawn_crowds(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let image = images.add(figure());
    let person = |at: Vec2, color: Color| {
        (
            Sprite { image: image.clone(), color, custom_size: Some(Vec2::splat(2.0 * RADIUS)), ..default() },
            Transform::from_translation(at.extend(1.0)),
            FaceTarget::travel().with_turn_rate(10.0),
            QuantizedMovement::new(Directions::eight(), 110.0),
            SweptCollider::new(Shape::circle(RADIUS)),
            Pathfinder::default(),
            Avoidance::default(),
        )
    };
    let place = |i: i32| 28.0 * vec2((i / 10) as f32, (i % 10) as f32 - 4.5);
    for i in 0..80 {
        commands.spawn((person(place(i) - 520.0 * Vec2::X, OURS), Ours { is_selected: false }));
    }
    for i in 0..40 {
        commands.spawn((person(place(i) + 400.0 * Vec2::X, THEIRS), Theirs));
    }
}

/// Shoulders and a head that looks along +X.
fn figure() -> Image {
    const SIDE: u32 = 48;
    let mut image = Image::transparent();
    image.resize(bevy::render::render_resource::Extent3d { width: SIDE, height: SIDE, ..default() });
    for (x, y) in (0..SIDE * SIDE).map(|i| (i % SIDE, i / SIDE)) {
        let point = (uvec2(x, y).as_vec2() + 0.5) * 2.0 / SIDE as f32 - 1.0;
        let inside = |centre: f32, half: Vec2| {
            (12.0 - 12.0 * ((point - centre * Vec2::X) / half).length()).clamp(0.0, 1.0)
        };
        let (shoulders, head) = (inside(-0.15, vec2(0.7, 0.98)), inside(0.4, Vec2::splat(0.55)));
        let shade = 0.65 + 0.35 * head;
        _ = image.set_color_at(x, y, Color::srgba(shade, shade, shade, shoulders.max(head)));
    }
    image
}

fn select_or_send(
    mut commands: Commands,
    mut crowd: Query<(Entity, &Transform, &mut Ours)>,
    mut pressed_at: Local<Option<Vec2>>,
    mut gizmos: Gizmos,
    pointer: Res<WorldPointer>,
) {
    let Some(WorldPos(here)) = pointer.position() else { return };
    if pointer.just_pressed(ClickButton::Primary) {
        *pressed_at = Some(here);
    }
    let Some(frame) = pressed_at.map(|start| Rect::from_corners(start, here)) else { return };
    let is_drag = frame.size().length() > CLICK;
    if is_drag {
        gizmos.rect_2d(frame.center(), frame.size(), SELECTED);
        for (_, transform, mut ours) in &mut crowd {
            ours.is_selected = frame.contains(transform.translation.xy());
        }
    }
    if !pointer.pressed(ClickButton::Primary) {
        *pressed_at = None;
        if !is_drag {
            let selected = crowd.iter().filter(|(.., ours)| ours.is_selected).map(|(entity, ..)| entity);
            commands.queue(GroupOrder::new(selected, WorldPos(here)));
        }
    }
}

fn tint(mut crowd: Query<(&Ours, &mut Sprite), Changed<Ours>>) {
    for (ours, mut sprite) in &mut crowd {
        sprite.color = if ours.is_selected { SELECTED } else { OURS };
    }
}

/// Once they all stand, they go to the other room.
fn cross(
    mut commands: Commands,
    crowd: Query<(Entity, &QuantizedMovement), With<Theirs>>,
    mut is_west: Local<bool>,
) {
    if crowd.iter().all(|(_, movement)| movement.is_idle()) {
        *is_west = !*is_west;
        let place = if *is_west { WorldPos::new(-450.0, 230.0) } else { WorldPos::new(450.0, -230.0) };
        commands.queue(GroupOrder::new(crowd.iter().map(|(entity, _)| entity), place));
    }
}

fn switch_gizmos(keys: Res<ButtonInput<KeyCode>>, mut shown: ResMut<TopDownGizmos>) {
    shown.legs ^= keys.just_pressed(KeyCode::KeyG);
}
