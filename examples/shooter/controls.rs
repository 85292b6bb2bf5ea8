//! Turns keys, the mouse and on-screen buttons into what the player wants. `ClickToMove` reads clicks and taps.

use bevy::prelude::*;
use bevy_topdown::prelude::*;

use super::round::GameSystems;

pub fn plugin(app: &mut App) {
    app.add_message::<Action>()
        .init_resource::<Held>()
        .add_systems(Update, (read_held, read_presses).in_set(GameSystems::Input));
}

/// Something asked for once. On a `Button`, what pressing it asks for.
#[derive(Message, Component, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Weapon(usize),
    Dash,
    Swing,
    AutoFire,
    Storm,
    Restart,
}

/// Each action with its key, and that key's name.
pub const BINDINGS: [(Action, KeyCode, &str); 8] = [
    (Action::Weapon(0), KeyCode::Digit1, "1"),
    (Action::Weapon(1), KeyCode::Digit2, "2"),
    (Action::Weapon(2), KeyCode::Digit3, "3"),
    (Action::Dash, KeyCode::KeyQ, "Q"),
    (Action::Swing, KeyCode::KeyE, "E"),
    (Action::AutoFire, KeyCode::KeyF, "F"),
    (Action::Storm, KeyCode::KeyB, "B"),
    (Action::Restart, KeyCode::KeyR, "R"),
];

/// What is asked for as long as it is held down.
#[derive(Resource, Default)]
pub struct Held {
    pub steer: Vec2,
    pub fire: bool,
}

fn read_held(keys: Res<ButtonInput<KeyCode>>, pointer: Res<WorldPointer>, mut held: ResMut<Held>) {
    let steering = [
        ([KeyCode::KeyW, KeyCode::ArrowUp], Vec2::Y),
        ([KeyCode::KeyA, KeyCode::ArrowLeft], Vec2::NEG_X),
        ([KeyCode::KeyS, KeyCode::ArrowDown], Vec2::NEG_Y),
        ([KeyCode::KeyD, KeyCode::ArrowRight], Vec2::X),
    ];
    held.steer = steering.into_iter().filter(|&(codes, _)| keys.any_pressed(codes)).map(|(_, way)| way).sum();
    // A press that is over within one frame still fires a shot.
    held.fire = pointer.pressed(ClickButton::Secondary)
        || pointer.just_pressed(ClickButton::Secondary)
        || keys.pressed(KeyCode::Space)
        || keys.just_pressed(KeyCode::Space);
}

fn read_presses(
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Query<(&Interaction, &Action), Changed<Interaction>>,
    mut actions: MessageWriter<Action>,
) {
    for (action, key, _) in BINDINGS {
        if keys.just_pressed(key) || buttons.iter().any(|button| button == (&Interaction::Pressed, &action)) {
            actions.write(action);
        }
    }
}
