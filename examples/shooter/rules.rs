//! The numbers that are the game's own, from `assets/shooter.rules.ron`. That file explains them.

use std::collections::HashMap;

use bevy::prelude::*;
use serde::Deserialize;

use super::{kit::Kind, loading::mirror_file};

pub fn plugin(app: &mut App) {
    mirror_file::<Rules>(app, "shooter.rules.ron");
}

#[derive(Resource, Asset, TypePath, Deserialize, Clone)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub hero: HeroRules,
    pub dash: DashRules,
    pub weapons: [Gun; 3],
    pub knockback_time: f32,
    pub blade: BladeRules,
    pub storm: StormRules,
    pub enemies: HashMap<Kind, EnemyRules>,
    pub pickups: HashMap<Kind, PickupRules>,
    pub waves: WaveRules,
    pub door: DoorRules,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct HeroRules {
    pub health: f32,
    pub grace: f32,
    pub camera_follow: f32,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct DashRules {
    pub distance: f32,
    pub time: f32,
    pub interval: f32,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct Gun {
    pub shot: Kind,
    pub speed: f32,
    pub life: f32,
    pub interval: f32,
    pub muzzle: f32,
    pub harm: Harm,
}

/// What a collider does to whatever it hits.
#[derive(Component, Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct Harm {
    pub damage: f32,
    pub knockback: f32,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct BladeRules {
    pub arc: f32,
    pub interval: f32,
    pub harm: Harm,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct StormRules {
    pub count: usize,
    pub speeds: (f32, f32),
    pub life: f32,
    pub harm: Harm,
}

#[derive(Deserialize, Clone)]
#[serde(deny_unknown_fields)]
pub struct EnemyRules {
    pub health: f32,
    pub score: u32,
    pub chase_to: Option<f32>,
    pub bite: Option<Harm>,
    pub gun: Option<Gun>,
    pub drops: Vec<(Kind, f32)>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct PickupRules {
    pub health: f32,
    pub score: u32,
    pub life: f32,
}

#[derive(Deserialize, Clone)]
#[serde(deny_unknown_fields)]
pub struct WaveRules {
    pub rest: f32,
    pub patience: f32,
    pub spawn_interval: f32,
    pub list: Vec<Vec<(Kind, u16)>>,
    pub growth: Vec<(Kind, u16)>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct DoorRules {
    pub interval: f32,
    pub crush_damage: f32,
}
