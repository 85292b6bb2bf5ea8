//! Sprites that go through frames. Those of a walker stop when it does.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, animate);
}

#[derive(Component, Clone)]
pub struct Frames {
    seconds: f32,
    tiles: Vec<usize>,
}

impl Frames {
    pub fn each(seconds: f32, tiles: impl IntoIterator<Item = usize>) -> Self {
        Self { seconds, tiles: tiles.into_iter().collect() }
    }
}

fn animate(time: Res<Time>, mut sprites: Query<(&Frames, &mut Sprite, Option<&Velocity>)>) {
    for (frames, mut sprite, velocity) in &mut sprites {
        let is_still = velocity.is_some_and(|velocity| velocity.0 == Vec2::ZERO);
        let frame = if is_still { 0 } else { (time.elapsed_secs() / frames.seconds) as usize };
        if let Some(atlas) = &mut sprite.texture_atlas {
            atlas.index = frames.tiles[frame % frames.tiles.len()];
        }
    }
}
