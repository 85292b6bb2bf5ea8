//! Keeping from the game the clicks, touches and keys that are meant for the panel.
//!
//! egui has its own copy of the input by now. Presses are judged by where they land, since a tap, or a quick
//! click, arrives in the same frame as the move that brought it there.

use bevy::{
    input::{
        keyboard::{Key, KeyboardInput},
        mouse::{AccumulatedMouseScroll, MouseButtonInput, MouseWheel},
    },
    prelude::*,
};
use bevy_egui::{EguiContext, EguiInput, EguiPreUpdateSet, PrimaryEguiContext, egui};

use super::TuningPanel;
use crate::WorldPointerSystems;

pub(super) fn plugin(app: &mut App) {
    let systems =
        (toggle, claim, take_mouse, take_touches, take_keys).chain().after(EguiPreUpdateSet::BeginPass);
    #[cfg(feature = "ui")]
    let systems = systems.before(bevy::ui::UiSystems::Focus);
    app.init_resource::<Claim>().add_systems(PreUpdate, systems.before(WorldPointerSystems));
}

/// Which input belongs to the panel.
#[derive(Resource, Default)]
pub(super) struct Claim {
    /// The layers that the panel drew last.
    pub layers: Vec<egui::LayerId>,
    /// Whether the last press was on the panel.
    is_engaged: bool,
    is_hovered: bool,
    has_keys: bool,
    /// The buttons that went down on the panel, up to and including the frame of their release.
    buttons: Vec<MouseButton>,
    /// Those of them that are still down.
    held: Vec<MouseButton>,
    touches: Vec<u64>,
}

impl Claim {
    /// Takes the focus back if Tab, pressed for the game, has moved it into the panel.
    pub fn note_focus(&mut self, ctx: &egui::Context) {
        let focused = ctx.memory(egui::Memory::focused).and_then(|id| ctx.read_response(id));
        let ours = focused.filter(|response| self.layers.contains(&response.layer_id));
        self.has_keys =
            self.is_engaged && !self.layers.is_empty() && (ours.is_some() || egui::Popup::is_any_open(ctx));
        if let Some(response) = ours.filter(|_| !self.is_engaged) {
            response.surrender_focus();
        }
    }

    /// Whether Ctrl+Z and the like are meant for the panel.
    pub fn has_shortcuts(&self) -> bool {
        self.is_hovered
    }

    fn covers(&self, ctx: &egui::Context, position: egui::Pos2) -> bool {
        // A press beside one of the panel's drop-down lists closes it, and should do no more.
        let has_popup = self.is_engaged && !self.layers.is_empty() && egui::Popup::is_any_open(ctx);
        has_popup || ctx.layer_id_at(position).is_some_and(|layer| self.layers.contains(&layer))
    }
}

fn toggle(mut panel: ResMut<TuningPanel>, mut keys: ResMut<ButtonInput<KeyCode>>, claim: Res<Claim>) {
    // A key that types a character is left to the text field that has the focus.
    let Some(key) = panel.toggle_key.filter(|&key| keys.just_pressed(key)) else { return };
    if !claim.has_keys || (KeyCode::F1..=KeyCode::F35).contains(&key) {
        panel.is_open = !panel.is_open;
        keys.clear_just_pressed(key);
    }
}

fn claim(
    context: Option<Single<(&mut EguiContext, &EguiInput), With<PrimaryEguiContext>>>,
    mut claim: ResMut<Claim>,
    mut panel: ResMut<TuningPanel>,
) {
    let Some((mut context, input)) = context.map(Single::into_inner) else {
        *claim = default();
        panel.has_pointer = false;
        return;
    };
    let ctx = context.get_mut();
    let mut pointer = ctx.pointer_latest_pos();
    claim.buttons = claim.held.clone();
    let is_touch = input.events.iter().any(|event| matches!(event, egui::Event::Touch { .. }));
    for event in &input.events {
        match *event {
            egui::Event::PointerMoved(position) => pointer = Some(position),
            egui::Event::Touch { id, phase: egui::TouchPhase::Start, pos, .. } if claim.covers(ctx, pos) => {
                claim.touches.push(id.0);
            }
            egui::Event::PointerButton { pos, button, pressed, .. } => {
                let button = mouse_button(button);
                claim.held.retain(|&held| held != button);
                if pressed {
                    claim.is_engaged = claim.covers(ctx, pos);
                    claim.buttons.retain(|&taken| taken != button);
                    // egui is told of a touch as a click too.
                    if claim.is_engaged && !is_touch {
                        claim.buttons.push(button);
                        claim.held.push(button);
                    }
                }
                // This click may give a field the focus, and in a slow frame the typing has begun already.
                claim.has_keys |= claim.is_engaged;
            }
            _ => {}
        }
    }
    claim.is_hovered = pointer.is_some_and(|position| claim.covers(ctx, position));
    panel.has_pointer = claim.is_hovered || !claim.buttons.is_empty() || !claim.touches.is_empty();
}

fn mouse_button(button: egui::PointerButton) -> MouseButton {
    match button {
        egui::PointerButton::Primary => MouseButton::Left,
        egui::PointerButton::Secondary => MouseButton::Right,
        egui::PointerButton::Middle => MouseButton::Middle,
        egui::PointerButton::Extra1 => MouseButton::Back,
        egui::PointerButton::Extra2 => MouseButton::Forward,
    }
}

fn take_mouse(
    claim: Res<Claim>,
    mut buttons: ResMut<ButtonInput<MouseButton>>,
    mut button_messages: ResMut<Messages<MouseButtonInput>>,
    mut scroll: ResMut<AccumulatedMouseScroll>,
    mut wheel_messages: ResMut<Messages<MouseWheel>>,
) {
    for &button in &claim.buttons {
        buttons.reset(button);
        button_messages.clear();
    }
    if claim.is_hovered {
        scroll.delta = Vec2::ZERO;
        wheel_messages.clear();
    }
}

fn take_touches(mut claim: ResMut<Claim>, mut touches: ResMut<Touches>) {
    claim.touches.retain(|&id| {
        let has_ended = touches.just_released(id) || touches.just_canceled(id);
        touches.release(id);
        touches.clear_just_pressed(id);
        touches.clear_just_released(id);
        touches.clear_just_canceled(id);
        !has_ended
    });
}

/// Takes new presses only: a key that was down before comes up in the game as usual.
fn take_keys(
    claim: Res<Claim>,
    mut codes: ResMut<ButtonInput<KeyCode>>,
    mut keys: ResMut<ButtonInput<Key>>,
    mut messages: ResMut<Messages<KeyboardInput>>,
) {
    use KeyCode::{ControlLeft, ControlRight, KeyY, KeyZ, SuperLeft, SuperRight};

    let is_shortcut = claim.has_shortcuts()
        && codes.any_pressed([ControlLeft, ControlRight, SuperLeft, SuperRight])
        && codes.any_pressed([KeyY, KeyZ]);
    if !(claim.has_keys && claim.is_engaged || is_shortcut) {
        return;
    }
    for code in codes.get_just_pressed().copied().collect::<Vec<_>>() {
        codes.reset(code);
    }
    for key in keys.get_just_pressed().cloned().collect::<Vec<_>>() {
        keys.reset(key);
    }
    messages.clear();
}
