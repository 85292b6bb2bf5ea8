//! Keeping from the game the clicks, touches and keys that are meant for the panel.
//!
//! Presses are judged by where they land, since a tap, or a quick click, arrives in the same frame as the move that
//! brought it there. Bevy's input resources are put right within `InputSystems`, which input crates run after.

use bevy::{
    ecs::message::MessageCursor,
    input::{
        InputSystems,
        keyboard::{Key, KeyboardInput, keyboard_input_system},
        mouse::{
            AccumulatedMouseScroll, MouseButtonInput, MouseWheel, accumulate_mouse_scroll_system,
            mouse_button_input_system,
        },
        touch::{TouchPhase, touch_screen_input_system},
    },
    prelude::*,
    window::WindowEvent,
};
use bevy_egui::{EguiContext, EguiPreUpdateSet, PrimaryEguiContext, egui, input::WindowToEguiContextMap};

use super::TuningPanel;

pub(super) fn plugin(app: &mut App) {
    let resources = (toggle, take_keys, take_scroll, take_touches)
        .chain()
        .after(keyboard_input_system)
        .after(accumulate_mouse_scroll_system)
        .after(touch_screen_input_system);
    // egui has the buttons from `WindowEvent`, and the rest from these messages.
    let buttons =
        (claim, take_buttons).chain().after(EguiPreUpdateSet::InitContexts).before(mouse_button_input_system);
    app.init_resource::<Claim>().add_systems(
        PreUpdate,
        (
            (buttons, resources).chain().in_set(InputSystems),
            take_messages.after(InputSystems).after(EguiPreUpdateSet::BeginPass),
        ),
    );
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
    /// Whether this frame's new keys are the panel's.
    takes_keys: bool,
    /// This frame's presses on the panel, and their releases.
    strokes: Vec<MouseButtonInput>,
    /// The buttons that went down on the panel and are still down.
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

    /// Notes a press, and says whether it is the panel's.
    fn press(&mut self, ctx: &egui::Context, position: Option<egui::Pos2>) -> bool {
        self.is_engaged = position.is_some_and(|position| self.covers(ctx, position));
        // This click may give a field the focus, and in a slow frame the typing has begun already.
        self.has_keys |= self.is_engaged;
        self.is_engaged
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
    context: Option<Single<(Entity, &mut EguiContext), With<PrimaryEguiContext>>>,
    windows: Res<WindowToEguiContextMap>,
    (mut events, mut touches): (MessageReader<WindowEvent>, MessageReader<TouchInput>),
    (mut claim, mut panel): (ResMut<Claim>, ResMut<TuningPanel>),
) {
    let Some((camera, mut context)) = context.map(Single::into_inner) else {
        (*claim, panel.has_pointer) = default();
        events.clear();
        return touches.clear();
    };
    let (ctx, window) = (context.get_mut(), windows.context_to_window.get(&camera).copied());
    let in_points = |of: Entity, position: Vec2| {
        (Some(of) == window).then(|| egui::pos2(position.x, position.y) / ctx.zoom_factor())
    };
    let mut pointer = ctx.pointer_latest_pos();
    claim.strokes.clear();
    for event in events.read() {
        match event {
            WindowEvent::CursorMoved(moved) => pointer = in_points(moved.window, moved.position),
            WindowEvent::MouseButtonInput(stroke) => {
                let was_held = claim.held.contains(&stroke.button);
                claim.held.retain(|&held| held != stroke.button);
                let position = pointer.filter(|_| Some(stroke.window) == window);
                if stroke.state.is_pressed() && claim.press(ctx, position) {
                    claim.held.push(stroke.button);
                    claim.strokes.push(*stroke);
                } else if was_held && !stroke.state.is_pressed() {
                    claim.strokes.push(*stroke);
                }
            }
            _ => {}
        }
    }
    for touch in touches.read() {
        pointer = in_points(touch.window, touch.position);
        if touch.phase == TouchPhase::Started && claim.press(ctx, pointer) {
            claim.touches.push(touch.id);
        }
    }
    claim.is_hovered = pointer.is_some_and(|position| claim.covers(ctx, position));
    panel.has_pointer =
        claim.is_hovered || !(claim.strokes.is_empty() && claim.held.is_empty() && claim.touches.is_empty());
}

/// Bevy has yet to read the messages, so `ButtonInput` never shows these either.
fn take_buttons(
    mut claim: ResMut<Claim>,
    mut messages: ResMut<Messages<MouseButtonInput>>,
    mut cursor: Local<MessageCursor<MouseButtonInput>>,
) {
    withhold(&mut messages, &mut cursor, |message| {
        let index = claim.strokes.iter().position(|stroke| stroke == message);
        index.map(|index| claim.strokes.remove(index)).is_some()
    });
}

fn take_scroll(claim: Res<Claim>, mut scroll: ResMut<AccumulatedMouseScroll>) {
    if claim.is_hovered {
        scroll.delta = Vec2::ZERO;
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
    mut claim: ResMut<Claim>,
    mut codes: ResMut<ButtonInput<KeyCode>>,
    mut keys: ResMut<ButtonInput<Key>>,
) {
    use KeyCode::{ControlLeft, ControlRight, KeyY, KeyZ, SuperLeft, SuperRight};

    let is_shortcut = claim.has_shortcuts()
        && codes.any_pressed([ControlLeft, ControlRight, SuperLeft, SuperRight])
        && codes.any_pressed([KeyY, KeyZ]);
    claim.takes_keys = claim.has_keys && claim.is_engaged || is_shortcut;
    if !claim.takes_keys {
        return;
    }
    for code in codes.get_just_pressed().copied().collect::<Vec<_>>() {
        codes.reset(code);
    }
    for key in keys.get_just_pressed().cloned().collect::<Vec<_>>() {
        keys.reset(key);
    }
}

fn take_messages(
    (claim, codes): (Res<Claim>, Res<ButtonInput<KeyCode>>),
    (mut keys, mut cursor): (ResMut<Messages<KeyboardInput>>, Local<MessageCursor<KeyboardInput>>),
    mut wheel: ResMut<Messages<MouseWheel>>,
) {
    let is_games = |key: &KeyboardInput| !key.state.is_pressed() && codes.just_released(key.key_code);
    withhold(&mut keys, &mut cursor, |key| claim.takes_keys && !is_games(key));
    if claim.is_hovered {
        wheel.clear();
    }
}

/// Takes some of the new messages out. Bevy can only take all, so the others are written again.
fn withhold<M: Message + Clone>(
    messages: &mut ResMut<Messages<M>>,
    cursor: &mut MessageCursor<M>,
    mut is_taken: impl FnMut(&M) -> bool,
) {
    let count = cursor.len(messages);
    let kept: Vec<M> = cursor.read(messages).filter(|message| !is_taken(message)).cloned().collect();
    if kept.len() < count {
        messages.clear();
        messages.write_batch(kept);
        cursor.clear(messages);
    }
}
