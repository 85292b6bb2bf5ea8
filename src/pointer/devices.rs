//! Reading the mouse and touches into the pointer.

use bevy::{
    ecs::{schedule::InternedScheduleLabel, system::SystemParam},
    input::{InputSystems, mouse::MouseButtonInput, touch::TouchPhase},
    prelude::*,
};

use super::{ClickButton, LocateSystems, WorldPointer, WorldPointerSystems, camera::Cameras, sight::Spot};
use crate::step::{
    schedule::{TopDownSystems, WalkSystems},
    space::ScreenPos,
};

const BUTTONS: [(MouseButton, ClickButton); 3] = [
    (MouseButton::Left, ClickButton::Primary),
    (MouseButton::Right, ClickButton::Secondary),
    (MouseButton::Middle, ClickButton::Middle),
];

/// What the devices did in earlier frames.
#[derive(Resource, Default)]
struct Devices {
    spot: Option<Spot>,
    mouse: Option<Spot>,
    /// Whether each of [`BUTTONS`] is down, for the game or for UI.
    down: [bool; 3],
    /// The first finger to touch is the pointer until it lifts.
    finger: Option<u64>,
    /// Set by a touch, until the mouse stirs: a parked mouse must not take the aim back.
    touched_last: bool,
}

pub(super) fn add_systems(app: &mut App, schedule: InternedScheduleLabel) {
    let has_pointer = |devices: Res<Devices>| devices.spot.is_some();
    let has_input = |devices: Res<Devices>,
                     windows: Query<(), With<Window>>,
                     mouse: Option<Res<ButtonInput<MouseButton>>>| {
        devices.spot.is_some() || !windows.is_empty() || mouse.is_some()
    };
    app.init_resource::<Devices>()
        .configure_sets(PreUpdate, WorldPointerSystems.after(InputSystems))
        .add_systems(PreUpdate, read_devices.run_if(has_input).in_set(WorldPointerSystems))
        .add_systems(schedule, locate.run_if(has_pointer).in_set(LocateSystems))
        // A camera that is the hero's child, or has a velocity, has just moved.
        .add_systems(
            schedule,
            locate.run_if(has_pointer).in_set(TopDownSystems::Move).after(WalkSystems::Last),
        )
        .add_systems(Last, follow_camera.run_if(has_pointer).before(super::end_frame));
    #[cfg(feature = "ui")]
    app.configure_sets(PreUpdate, WorldPointerSystems.after(bevy::ui::UiSystems::Focus));
    #[cfg(feature = "egui")]
    app.configure_sets(PreUpdate, WorldPointerSystems.after(bevy_egui::EguiPreUpdateSet::BeginPass));
}

/// Each of these is missing from some headless app.
#[derive(SystemParam)]
struct Input<'w, 's> {
    windows: Query<'w, 's, (Entity, &'static Window)>,
    mouse: Option<Res<'w, ButtonInput<MouseButton>>>,
    mouse_messages: Option<MessageReader<'w, 's, MouseButtonInput>>,
    keys: Option<Res<'w, ButtonInput<KeyCode>>>,
    touches: Option<MessageReader<'w, 's, TouchInput>>,
}

/// A button's part in one frame. It may be pressed and released, or released and pressed.
#[derive(Clone, Copy, Default)]
struct Stroke {
    began: bool,
    down: bool,
}

impl Input<'_, '_> {
    fn mouse_spot(&self) -> Option<Spot> {
        let hovered = self.windows.iter().filter_map(|(window, state)| {
            Some((state.focused, Spot { window, position: ScreenPos(state.cursor_position()?) }))
        });
        hovered.max_by_key(|&(focused, _)| focused).map(|(_, spot)| spot)
    }

    fn mouse_strokes(&mut self, was_down: [bool; 3]) -> [Stroke; 3] {
        let mut strokes = was_down.map(|down| Stroke { began: false, down });
        let Some(mouse) = &self.mouse else {
            for message in self.mouse_messages.iter_mut().flat_map(|messages| messages.read()) {
                if let Some(index) = BUTTONS.iter().position(|&(button, _)| button == message.button) {
                    strokes[index].down = message.state.is_pressed();
                    strokes[index].began |= message.state.is_pressed();
                }
            }
            return strokes;
        };
        for (stroke, (button, _)) in strokes.iter_mut().zip(BUTTONS) {
            let down = mouse.pressed(button);
            // Without `InputPlugin`, nothing clears `just_pressed`.
            let pressed_anew = mouse.is_changed() && mouse.just_pressed(button);
            let began = match stroke.down {
                true => down && pressed_anew,
                false => down || pressed_anew,
            };
            *stroke = Stroke { began, down };
        }
        strokes
    }

    /// Follows one finger, and says whether it touched down in this frame.
    fn follow_finger(&mut self, devices: &mut Devices) -> bool {
        let mut began = false;
        for touch in self.touches.iter_mut().flat_map(|touches| touches.read()) {
            if touch.phase == TouchPhase::Started && devices.finger.is_none() {
                (devices.finger, began) = (Some(touch.id), true);
            }
            if devices.finger == Some(touch.id) {
                devices.spot = Some(Spot { window: touch.window, position: ScreenPos(touch.position) });
                devices.touched_last = true;
                began &= touch.phase != TouchPhase::Canceled;
                devices.finger.take_if(|_| matches!(touch.phase, TouchPhase::Ended | TouchPhase::Canceled));
            }
        }
        began
    }
}

fn read_devices(
    mut pointer: ResMut<WorldPointer>,
    mut devices: ResMut<Devices>,
    mut input: Input,
    cameras: Cameras,
    #[cfg(feature = "ui")] nodes: super::ui::Nodes,
    #[cfg(feature = "egui")] mut egui: super::egui::Egui,
) {
    let devices = &mut *devices;
    let held = |devices: &Devices| {
        let [left, right, middle] = devices.down;
        [left || devices.finger.is_some(), right, middle]
    };
    let was_held = held(devices);

    let strokes = input.mouse_strokes(devices.down);
    let mouse = input.mouse_spot();
    if devices.finger.is_none() {
        devices.touched_last &= mouse == devices.mouse && !strokes.iter().any(|stroke| stroke.began);
        devices.spot = mouse.filter(|_| !devices.touched_last);
    }
    (devices.mouse, devices.down) = (mouse, strokes.map(|stroke| stroke.down));
    let mut began = strokes.map(|stroke| stroke.began);
    began[0] |= input.follow_finger(devices);
    if pointer.ignores_devices {
        (devices.spot, began) = (None, [false; 3]);
    }

    look(&mut pointer, devices, &cameras);
    pointer.shift =
        input.keys.is_some_and(|keys| keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]))
            && pointer.reads_devices();
    pointer.over_ui = false;
    #[cfg(feature = "ui")]
    {
        pointer.over_ui |= pointer.reads_devices() && nodes.covers(devices.spot, &cameras);
    }
    #[cfg(feature = "egui")]
    {
        pointer.over_ui |= devices.spot.is_some_and(|spot| egui.covers(spot, &cameras));
    }

    for (index, (_, button)) in BUTTONS.into_iter().enumerate() {
        if began[index] {
            pointer.release(button);
            pointer.press(button);
        }
        if (was_held[index] || began[index]) && !held(devices)[index] {
            pointer.release(button);
        }
    }
}

fn locate(mut pointer: ResMut<WorldPointer>, devices: Res<Devices>, cameras: Cameras) {
    look(&mut pointer, &devices, &cameras);
}

fn look(pointer: &mut WorldPointer, devices: &Devices, cameras: &Cameras) {
    pointer.screen = devices.spot.map(|spot| spot.position);
    pointer.sight = devices.spot.and_then(|spot| cameras.sight(spot, pointer.named_camera));
}

/// Notes how far the camera has moved since the step looked through it.
fn follow_camera(mut pointer: ResMut<WorldPointer>, cameras: Cameras) {
    if let Some(sight) = pointer.sight {
        let moved = cameras.pose(sight.camera).translation().xy() - sight.camera_position;
        if moved.is_finite() && moved != Vec2::ZERO {
            pointer.trail += moved;
        }
    }
}
