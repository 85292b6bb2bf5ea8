//! The settings of the chosen entity or preset, with undo, reset and save.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, Button, CollapsingHeader, Key, Modifiers, ScrollArea, Ui};

use super::{
    TuningPanel, collider, facing, files, history::History, input::Claim, movement, navigation,
    saving::Saving, subject::Subject, tools::Tools, vertices::Draft, widgets,
};
use crate::presets::{FacingSettings, Preset};

#[derive(Default)]
pub(super) struct Editor {
    /// The subject that `draft` and `saving` belong to.
    shown: Option<Subject>,
    histories: HashMap<Subject, History>,
    pub draft: Draft,
    collider: collider::Section,
    saving: Saving,
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, world: &mut World, tools: &mut Tools) {
        let goes_on = |pointer: &egui::PointerState| {
            !pointer.any_pressed() && (pointer.any_down() || pointer.any_released())
        };
        if !ui.input(|input| goes_on(&input.pointer)) {
            self.histories.values_mut().for_each(History::end_drag);
        }
        let subject = world.resource::<TuningPanel>().subject.clone();
        if subject != self.shown {
            (self.shown, self.draft, self.saving) = (subject.clone(), default(), default());
            self.histories.retain(|subject, _| subject.read(world).is_some());
        }
        let Some(subject) = subject else {
            ui.weak("Choose an entity or a preset to tune.");
            return;
        };
        show_title(ui, world, &subject);
        let Some(before) = subject.read(world) else {
            ui.weak(if subject.entity().is_some() { "It was despawned." } else { "It has not loaded." });
            return;
        };
        self.show_buttons(ui, world, &subject, &before);

        // A button may have changed them.
        let Some(before) = subject.read(world) else { return };
        let mut settings = before.clone();
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let height = (ui.ctx().content_rect().bottom() - ui.cursor().top() - 20.0).max(80.0);
        ScrollArea::vertical()
            .id_salt("settings")
            .max_height(height)
            .min_scrolled_height(height)
            .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysVisible)
            .show(ui, |ui| {
                ui.push_id(&subject, |ui| self.show_sections(ui, world, tools, &mut settings));
            });
        // A setting that is NaN is unequal to itself, but it is no edit.
        if settings != before && format!("{settings:?}") != format!("{before:?}") {
            self.commit(ui.ctx(), world, &subject, settings);
        }
    }

    /// Applies an edit that can be undone.
    pub fn commit(&mut self, ctx: &egui::Context, world: &mut World, subject: &Subject, settings: Preset) {
        let Some(before) = subject.read(world).filter(|before| *before != settings) else { return };
        let history = self.histories.entry(subject.clone()).or_insert_with(|| History::new(before.clone()));
        history.record(before, ctx.input(|input| input.pointer.any_down()));
        subject.write(world, settings);
        self.saving.forget_outcome();
    }

    fn show_sections(&mut self, ui: &mut Ui, world: &mut World, tools: &mut Tools, settings: &mut Preset) {
        if *settings == Preset::default() {
            ui.weak("It has no facing, movement or collider.");
        }
        if let Some(facing) = &mut settings.facing {
            section(ui, "Facing", |ui| facing::show(ui, world, facing));
        }
        if let Some(movement) = &mut settings.movement {
            section(ui, "Movement", |ui| movement::show(ui, movement, widgets::unit(world)));
        }
        if let Some(pathfinder) = &mut settings.pathfinder {
            section(ui, "Pathfinder", |ui| navigation::show_pathfinder(ui, pathfinder));
        }
        if let Some(avoidance) = &mut settings.avoidance {
            section(ui, "Avoidance", |ui| navigation::show_avoidance(ui, avoidance));
        }
        if let Some(collider) = &mut settings.collider {
            section(ui, "Collider", |ui| self.collider.show(ui, world, tools, &mut self.draft, collider));
        }
    }

    fn show_buttons(&mut self, ui: &mut Ui, world: &mut World, subject: &Subject, present: &Preset) {
        let history = self.histories.get(subject);
        let (can_undo, can_redo) = history.map_or((false, false), |h| (h.can_undo(), h.can_redo()));
        let original = history.map_or(present, History::original).clone();
        let baseline = baseline(world, subject, &original);

        let has_shortcuts = world.resource::<Claim>().has_shortcuts() && !ui.ctx().text_edit_focused();
        let pressed =
            |modifiers, key| has_shortcuts && ui.input_mut(|input| input.consume_key(modifiers, key));
        let mut redo =
            pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || pressed(Modifiers::COMMAND, Key::Y);
        let mut undo = pressed(Modifiers::COMMAND, Key::Z);
        let mut reset = false;
        ui.horizontal(|ui| {
            let mut button = |is_enabled, name, tip| {
                ui.add_enabled(is_enabled, Button::new(name)).on_hover_text(tip).clicked()
            };
            undo |= button(can_undo, "Undo", "Ctrl+Z, with the pointer over the panel.");
            redo |= button(can_redo, "Redo", "Ctrl+Shift+Z, with the pointer over the panel.");
            reset = button(
                baseline != *present,
                "Reset",
                "Back to the preset or the file, or else to the settings before the first edit.",
            );
            ui.separator();
            self.saving.show_buttons(ui, world, subject, present, &original);
        });
        self.saving.show_outcome(ui, world, subject, present);

        let history = self.histories.get_mut(subject).filter(|_| undo || redo);
        if let Some(settings) = history.and_then(|h| if undo { h.undo(present) } else { h.redo(present) }) {
            subject.write(world, settings);
            self.saving.forget_outcome();
        }
        if reset {
            self.commit(ui.ctx(), world, subject, baseline);
        }
        if undo || redo || reset {
            self.draft = default();
        }
    }
}

/// What Reset goes back to.
fn baseline(world: &World, subject: &Subject, original: &Preset) -> Preset {
    let Some(handle) = subject.preset(world) else { return original.clone() };
    match subject {
        Subject::Preset(_) => files::as_saved(handle.id(), world).unwrap_or_else(|| original.clone()),
        Subject::Entity(_) => {
            let bound = Subject::Preset(handle).read(world).unwrap_or_default();
            let Preset { facing, movement, collider, avoidance, pathfinder } = original.clone();
            Preset {
                // Where the game gave the target, it stays.
                facing: facing.map(|own| match bound.facing {
                    Some(bound) => {
                        FacingSettings { target: own.target.and(bound.target.or(own.target)), ..bound }
                    }
                    None => own,
                }),
                movement: movement.map(|own| bound.movement.unwrap_or(own)),
                collider: collider.map(|own| bound.collider.unwrap_or(own)),
                avoidance: avoidance.map(|own| bound.avoidance.unwrap_or(own)),
                pathfinder: pathfinder.map(|own| bound.pathfinder.unwrap_or(own)),
            }
        }
    }
}

fn show_title(ui: &mut Ui, world: &mut World, subject: &Subject) {
    let preset = subject.preset(world);
    ui.horizontal(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        ui.label(egui::RichText::new(subject.label(world)).strong().color(widgets::ACCENT));
        if let Some(handle) = preset.clone().filter(|_| subject.entity().is_some()) {
            let link = ui.link(format!("from {}", files::label_of(handle.id(), world)));
            if link.on_hover_text("Edits the preset, and so every entity bound to it.").clicked() {
                world.resource_mut::<TuningPanel>().select_preset(handle);
            }
        }
    });
    if let Some(error) = preset.and_then(|handle| files::load_error(handle.id(), world)) {
        widgets::error(ui, &error);
    }
}

fn section(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    let title = egui::RichText::new(name).strong();
    CollapsingHeader::new(title).default_open(true).show_unindented(ui, |ui| {
        ui.visuals_mut().collapsing_header_frame = false;
        contents(ui);
    });
}
