//! Whether Bevy's UI is under the pointer.

use bevy::{
    a11y::AccessibilityNode,
    ecs::system::SystemParam,
    prelude::*,
    ui::{CalculatedClip, FocusPolicy},
};

use super::{camera::Cameras, sight::Spot};

#[derive(SystemParam)]
pub(super) struct Nodes<'w, 's> {
    interactions: Query<'w, 's, &'static Interaction>,
    nodes: Query<
        'w,
        's,
        (
            &'static FocusPolicy,
            Has<Interaction>,
            Option<&'static AccessibilityNode>,
            &'static ComputedNode,
            &'static UiGlobalTransform,
            &'static InheritedVisibility,
            &'static ComputedUiTargetCamera,
            Option<&'static CalculatedClip>,
        ),
    >,
}

impl Nodes<'_, '_> {
    /// Whether a node is hovered or pressed, or one that reacts or blocks is at the spot.
    ///
    /// `Interaction` alone misses a finger while the mouse is in the window.
    pub(super) fn covers(&self, spot: Option<Spot>, cameras: &Cameras) -> bool {
        self.interactions.iter().any(|&interaction| interaction != Interaction::None)
            || spot.is_some_and(|spot| self.blocks(spot, cameras))
    }

    fn blocks(&self, spot: Spot, cameras: &Cameras) -> bool {
        self.nodes.iter().any(|(&policy, reacts, access, node, &transform, visibility, camera, clip)| {
            let blocks = reacts || policy == FocusPolicy::Block;
            (blocks || access.is_some())
                && visibility.get()
                && cameras.in_viewport(camera.get(), spot).is_some_and(|point| {
                    node.contains_point(transform, point) && clip.is_none_or(|clip| clip.clip.contains(point))
                })
                && (blocks || access.is_some_and(is_control))
        })
    }
}

/// Bevy's widgets have no `Interaction`, but each has a role. Bevy does not export the type of that.
fn is_control(node: &AccessibilityNode) -> bool {
    const CONTROLS: [&str; 9] = [
        "Button",
        "CheckBox",
        "ListBox",
        "ListItem",
        "MenuItem",
        "MenuListPopup",
        "RadioButton",
        "Slider",
        "Switch",
    ];
    CONTROLS.contains(&format!("{:?}", node.role()).as_str())
}
