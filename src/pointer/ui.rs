//! Whether Bevy's UI is under the pointer.

use bevy::{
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
        self.nodes.iter().any(|(&policy, reacts, node, &transform, visibility, camera, clip)| {
            (reacts || policy == FocusPolicy::Block)
                && visibility.get()
                && cameras.in_viewport(camera.get(), spot).is_some_and(|point| {
                    node.contains_point(transform, point) && clip.is_none_or(|clip| clip.clip.contains(point))
                })
        })
    }
}
