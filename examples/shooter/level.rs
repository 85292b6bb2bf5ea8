//! The arena, from `assets/arena.level.ron`.

use bevy::prelude::*;
use bevy_topdown::prelude::*;
use serde::Deserialize;

use super::{
    kit::{Kind, Kit, PIXELS_PER_UNIT},
    loading::mirror_file,
    round::{ClearSystems, InRound, Phase},
};

pub fn plugin(app: &mut App) {
    mirror_file::<Level>(app, "arena.level.ron");
    app.add_systems(OnEnter(Phase::Playing), (spawn_bounds, spawn_props).after(ClearSystems))
        .add_systems(Update, restart_when_edited);
}

#[derive(Resource, Asset, TypePath, Deserialize, Clone)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub size: [f32; 2],
    pub start: [f32; 2],
    /// Each with its position, and its angle in degrees.
    pub props: Vec<(Kind, [f32; 2], f32)>,
    /// Where each door is when open, and when shut.
    pub doors: Vec<[[f32; 2]; 2]>,
}

impl Level {
    pub fn places(&self, kind: Kind) -> impl Iterator<Item = Vec2> {
        self.props.iter().filter(move |prop| prop.0 == kind).map(|prop| prop.1.into())
    }
}

fn spawn_bounds(mut commands: Commands, kit: Kit, level: Res<Level>) -> Result {
    if !level.size.iter().all(|side| (128.0..=16_384.0).contains(side)) {
        warn!("the level has no bounds, since its size is not from 128 to 16384: {:?}", level.size);
        return Ok(());
    }
    let size = Vec2::from(level.size);
    let corners = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5), vec2(-0.5, -0.5)]
        .map(|corner| corner * size);
    commands.spawn((InRound, Name::new("Bounds"), SweptCollider::new(Shape::polyline(corners)?)));

    let tiled = |kind, size| Sprite {
        custom_size: Some(size),
        image_mode: SpriteImageMode::Tiled {
            tile_x: true,
            tile_y: true,
            stretch_value: 1.0 / PIXELS_PER_UNIT,
        },
        ..kit.sprite(kind)
    };
    kit.spawn(&mut commands, Kind::Floor, (Kind::Floor.at(Vec2::ZERO), tiled(Kind::Floor, size)));
    let thickness = kit.sprite(Kind::Rim).custom_size.unwrap_or_default().y;
    for ends in corners.windows(2) {
        let side = ends[1] - ends[0];
        let transform =
            Kind::Rim.at(ends[0].midpoint(ends[1])).with_rotation(Quat::from_rotation_z(side.to_angle()));
        let sprite = tiled(Kind::Rim, vec2(side.length() + thickness, thickness));
        kit.spawn(&mut commands, Kind::Rim, (transform, sprite));
    }
    Ok(())
}

fn spawn_props(mut commands: Commands, kit: Kit, level: Res<Level>) {
    for &(kind, position, degrees) in &level.props {
        let rotation = Quat::from_rotation_z(degrees.to_radians());
        kit.spawn(&mut commands, kind, kind.at(position.into()).with_rotation(rotation));
    }
}

fn restart_when_edited(
    mut edits: MessageReader<AssetEvent<Level>>,
    phase: Res<State<Phase>>,
    mut next: ResMut<NextState<Phase>>,
) {
    if edits.read().any(|edit| matches!(edit, AssetEvent::Modified { .. })) && *phase != Phase::Loading {
        next.set(Phase::Playing);
    }
}
