//! The pointer in the world: the mouse, a finger, or whatever the game feeds in.

#[cfg(feature = "pointer")]
mod camera;
#[cfg(feature = "pointer")]
mod devices;
#[cfg(feature = "egui")]
mod egui;
mod plugin;
mod sight;
#[cfg(feature = "ui")]
mod ui;

use bevy::prelude::*;

#[cfg(feature = "panel")]
pub(crate) use self::camera::is_backdrop;
pub(crate) use self::plugin::share_pointer;
use self::sight::Sight;
use crate::step::space::{ScreenPos, WorldPos};

/// A button of the [`WorldPointer`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[type_path = "bevy_topdown"]
#[reflect(Default, Clone, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub enum ClickButton {
    /// The left mouse button, or a finger.
    #[default]
    Primary,
    /// The right mouse button.
    Secondary,
    /// The mouse wheel.
    Middle,
}

/// A press of a button that was meant for the game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldClick {
    /// The button that went down.
    pub button: ClickButton,
    /// Where the pointer was.
    pub position: WorldPos,
    /// Whether a shift key was held.
    pub shift: bool,
}

/// Where the mouse and touches are read, in [`PreUpdate`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorldPointerSystems;

/// Where the step takes the pointer, within [`TopDownSystems::Prepare`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LocateSystems;

/// Where the pointer is in the world, and which of its presses are the game's.
///
/// A press that begins on egui or on Bevy's UI is theirs until it is released, and does not show here.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_topdown::prelude::*;
/// fn fire(pointer: Res<WorldPointer>) {
///     if let Some(aim) = pointer.position().filter(|_| pointer.pressed(ClickButton::Secondary)) {
///         info!("firing at {aim:?}");
///     }
/// }
/// ```
#[derive(Resource, Clone, Debug, Default)]
pub struct WorldPointer {
    /// What the devices point at.
    sight: Option<Sight>,
    screen: Option<ScreenPos>,
    fed: Option<Option<WorldPos>>,
    named_camera: Option<Entity>,
    ignores_devices: bool,
    buttons: [Button; 3],
    shift: bool,
    over_ui: bool,
    /// For how many more frames, this one included, other UI has the pointer.
    claimed_frames: u8,
    /// Presses that no step has taken.
    clicks: Vec<Latched>,
    /// All the way that cameras have been moved after a step, as one that follows the hero is.
    trail: Vec2,
}

#[derive(Clone, Copy, Debug, Default)]
struct Button {
    pressed: bool,
    just_pressed: bool,
    just_released: bool,
}

#[derive(Clone, Copy, Debug)]
struct Latched {
    button: ClickButton,
    shift: bool,
    /// `None` until its frame ends: till then it is wherever the pointer is, as the camera may yet move.
    position: Option<WorldPos>,
}

impl WorldPointer {
    /// What the pointer is over. `None` when it is outside every camera's view, or no finger is down.
    pub fn position(&self) -> Option<WorldPos> {
        self.fed.unwrap_or(self.sight.map(|sight| sight.position))
    }

    /// Where the mouse or the finger is in its window, whatever is [fed](Self::feed).
    pub fn screen_position(&self) -> Option<ScreenPos> {
        self.screen
    }

    /// The camera that the mouse or the finger is looking through.
    pub fn camera(&self) -> Option<Entity> {
        self.sight.map(|sight| sight.camera)
    }

    /// Whether the button is down.
    pub fn pressed(&self, button: ClickButton) -> bool {
        self.buttons[button as usize].pressed
    }

    /// Whether the button went down in this frame. If the step runs in a fixed schedule, use [`clicks`](Self::clicks).
    pub fn just_pressed(&self, button: ClickButton) -> bool {
        self.buttons[button as usize].just_pressed
    }

    /// Whether the button came up in this frame.
    pub fn just_released(&self, button: ClickButton) -> bool {
        self.buttons[button as usize].just_released
    }

    /// The presses since the last step, oldest first. A system that runs once before each step sees each once.
    pub fn clicks(&self) -> impl Iterator<Item = WorldClick> + '_ {
        self.clicks.iter().filter_map(|&Latched { button, shift, position }| {
            Some(WorldClick { button, shift, position: position.or(self.position())? })
        })
    }

    /// Whether a press that began now would go to some UI.
    pub fn is_over_ui(&self) -> bool {
        self.over_ui || self.claimed_frames > 0
    }

    /// Takes the pointer for UI of your own: call it in each frame that the pointer is over that UI.
    ///
    /// The presses of this frame and the next are kept from the game. To hide a press from all the systems in
    /// `Update`, call it in `PreUpdate` after [`WorldPointerSystems`].
    pub fn claim(&mut self) {
        self.claimed_frames = 2;
        self.clicks.retain(|click| click.position.is_some());
        for button in self.buttons.iter_mut().filter(|button| button.just_pressed) {
            *button = Button::default();
        }
    }

    /// The camera that the game has named.
    pub fn named_camera(&self) -> Option<Entity> {
        self.named_camera
    }

    /// Looks through this camera only, for as long as it exists. With `None`, the camera is chosen each frame.
    ///
    /// If it draws to an image, the image is taken to be stretched over the whole window.
    pub fn set_named_camera(&mut self, camera: Option<Entity>) {
        self.named_camera = camera;
    }

    /// Whether the mouse and touches are read.
    pub fn reads_devices(&self) -> bool {
        !self.ignores_devices
    }

    /// Turn this off for a replay, so that only what is fed counts.
    pub fn set_reads_devices(&mut self, reads: bool) {
        self.ignores_devices = !reads;
    }

    /// Overrides the position until [`stop_feeding`](Self::stop_feeding). One that is not finite counts as `None`.
    pub fn feed(&mut self, position: Option<WorldPos>) {
        self.fed = Some(position.filter(|position| position.0.is_finite()));
    }

    /// Gives the position back to the mouse and touches.
    pub fn stop_feeding(&mut self) {
        self.fed = None;
    }

    /// Presses a button, as the mouse would.
    pub fn press(&mut self, button: ClickButton) {
        self.press_with(button, self.shift);
    }

    /// Presses a button as if with a shift key held.
    pub fn press_with_shift(&mut self, button: ClickButton) {
        self.press_with(button, true);
    }

    /// Releases a button, as the mouse would.
    pub fn release(&mut self, button: ClickButton) {
        let state = &mut self.buttons[button as usize];
        state.just_released |= core::mem::take(&mut state.pressed);
    }

    /// How far the view has followed something, in all. `None` if the position does not come from a camera.
    pub(crate) fn trail(&self) -> Option<Vec2> {
        (self.fed.is_none() && self.sight.is_some()).then_some(self.trail)
    }

    fn press_with(&mut self, button: ClickButton, shift: bool) {
        // More than a player can click between two steps; it bounds the list when no step ever runs.
        const MOST_CLICKS: usize = 64;
        if self.is_over_ui() || self.pressed(button) {
            return;
        }
        let state = &mut self.buttons[button as usize];
        (state.pressed, state.just_pressed) = (true, true);
        if self.clicks.len() == MOST_CLICKS {
            self.clicks.remove(0);
        }
        self.clicks.push(Latched { button, shift, position: None });
    }

    fn has_news(&self) -> bool {
        self.claimed_frames > 0
            || !self.clicks.is_empty()
            || self.buttons.iter().any(|button| button.just_pressed || button.just_released)
    }
}

/// Whether the game's clock stands still, or did when this frame began.
pub(crate) fn is_paused(time: &Time<Virtual>) -> bool {
    time.is_paused() || time.effective_speed() == 0.0
}

fn end_frame(mut pointer: ResMut<WorldPointer>, time: Res<Time<Virtual>>) {
    let here = pointer.position();
    pointer.clicks.retain_mut(|click| {
        click.position = click.position.or(here);
        click.position.is_some() && !is_paused(&time)
    });
    pointer.claimed_frames = pointer.claimed_frames.saturating_sub(1);
    for button in &mut pointer.buttons {
        (button.just_pressed, button.just_released) = (false, false);
    }
}
