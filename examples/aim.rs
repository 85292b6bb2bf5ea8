//! An arrow follows the pointer, with its angle and polar form.
//!
//! A second arrow is turned by `atan(y / x)`. The division loses the signs, so it points away on the left.

use bevy::{math::ops, prelude::*};
use bevy_topdown::{geometry::Polar, prelude::*};

const BRIGHT: Color = Color::srgb(0.26, 0.94, 0.88);
const WRONG: Color = Color::srgb(1.0, 0.4, 0.35);
const FAINT: Color = Color::srgb(0.27, 0.33, 0.48);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TopDownPlugins::default()))
        .insert_resource(ClearColor(Color::srgb_u8(20, 26, 40)))
        .add_systems(Startup, setup)
        .add_systems(Update, describe)
        .add_systems(PostUpdate, draw.after(TopDownSystems::Step))
        .run();
}

#[derive(Component)]
enum Line {
    Position,
    Atan2,
    Atan,
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((FaceTarget::cursor(), Transform::default()));
    commands.spawn((
        Node { flex_direction: FlexDirection::Column, margin: UiRect::all(px(16)), ..default() },
        children![
            (Line::Position, Text::new("Move the pointer")),
            (Line::Atan2, Text::default(), TextColor(BRIGHT)),
            (Line::Atan, Text::default(), TextColor(WRONG)),
        ],
    ));
}

fn describe(pointer: Res<WorldPointer>, mut lines: Query<(&Line, &mut Text)>) {
    let Some(WorldPos(point)) = pointer.position() else { return };
    let Vec2 { x, y } = point;
    let polar = Polar::from_vector(point).map_or("no angle".into(), |polar| {
        format!("r = {:.0}, angle = {:.1} deg", polar.radius(), polar.degrees())
    });
    for (line, mut text) in &mut lines {
        text.0 = match line {
            Line::Position => format!("cartesian    x = {x:.0}, y = {y:.0}\npolar        {polar}"),
            Line::Atan2 => format!("atan2(y, x)  {:.1} deg", ops::atan2(y, x).to_degrees()),
            Line::Atan => format!("atan(y / x)  {:.1} deg", ops::atan(y / x).to_degrees()),
        };
    }
}

fn draw(mut gizmos: Gizmos, arrow: Single<&Transform, With<FaceTarget>>, pointer: Res<WorldPointer>) {
    gizmos.line_2d(Vec2::NEG_X * 2000.0, Vec2::X * 2000.0, FAINT);
    gizmos.line_2d(Vec2::NEG_Y * 2000.0, Vec2::Y * 2000.0, FAINT);
    if let Some(WorldPos(point)) = pointer.position()
        && let Some(polar) = Polar::from_vector(point)
    {
        gizmos.linestrip_2d([point.with_x(0.0), point, point.with_y(0.0)], FAINT);
        gizmos.circle_2d(point, 5.0, Color::WHITE);
        let arc = (0..=48).map(|step| Polar::new(56.0, polar.angle() * step as f32 / 48.0).to_vector());
        gizmos.linestrip_2d(arc, Color::WHITE);
        gizmos.arrow_2d(Vec2::ZERO, Polar::new(130.0, ops::atan(point.y / point.x)).to_vector(), WRONG);
    }
    gizmos.arrow_2d(Vec2::ZERO, arrow.right().xy() * 220.0, BRIGHT);
}
