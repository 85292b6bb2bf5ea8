//! The Save button: writing a preset's file, making a new one, or offering the text where there is no disk.

use std::path::{Component, Path};

use bevy::{asset::AssetPath, prelude::*};
use bevy_egui::egui::{self, Color32, ScrollArea, TextEdit, Ui};

use super::{facing::given_target, files::path_of, subject::Subject, widgets};
use crate::presets::{FacingSettings, FromPreset, Preset, PresetFiles};

/// What is shown under the Save button.
#[derive(Default)]
pub(super) enum Saving {
    #[default]
    Nothing,
    /// Asks for the path of a new file, and says what was wrong with the last one.
    Naming(String, Option<String>),
    Saved(String),
    Failed(String),
    Text(String),
}

impl Saving {
    pub fn forget_outcome(&mut self) {
        if !matches!(self, Self::Naming(..)) {
            *self = Self::Nothing;
        }
    }

    /// `original` holds the subject's settings before its first edit.
    pub fn show_buttons(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        subject: &Subject,
        present: &Preset,
        original: &Preset,
    ) {
        let file = subject.preset(world).and_then(|handle| Some((path_of(handle.id(), world)?, handle)));
        let kept = || match &file {
            Some((_, handle)) => merged(
                &Subject::Preset(handle.clone()).read(world).unwrap_or_default(),
                present,
                original,
                given_target(world).is_some(),
            ),
            None => present.clone(),
        };
        let tip = match &file {
            Some((path, _)) => format!("Writes {path}. Every entity bound to it follows."),
            None => "Writes these settings to a new preset file.".to_owned(),
        };
        let save = ui.button(if file.is_some() { "Save" } else { "Save as…" }).on_hover_text(tip).clicked();
        let as_text = widgets::toggle(ui, matches!(self, Self::Text(_)), "Text");
        let as_text = as_text.on_hover_text("Shows the preset file's text.").clicked();
        if !save && !as_text {
            return;
        }

        let settings = kept();
        let files = world.resource::<PresetFiles>().clone();
        let path = file.as_ref().map(|(path, _)| path.clone());
        *self = if as_text && matches!(self, Self::Text(_)) {
            Self::Nothing
        } else if as_text || files.on_disk(&path.clone().unwrap_or_default()).is_none() {
            if let Some((_, handle)) = file.filter(|_| save) {
                Subject::Preset(handle).write(world, settings.clone());
            }
            let old = path.and_then(|path| files.lock().get(&path)?.bytes.clone());
            Self::Text(settings.to_ron_over(&old.unwrap_or_default()))
        } else if let Some((path, handle)) = file {
            match files.save(&path, &settings) {
                Ok(()) => {
                    Subject::Preset(handle).write(world, settings);
                    Self::Saved(format!("Saved {path}."))
                }
                Err(error) => {
                    warn!("{error}");
                    Self::Failed(error)
                }
            }
        } else {
            Self::Naming(suggest_path(world, subject), None)
        };
    }

    pub fn show_outcome(&mut self, ui: &mut Ui, world: &mut World, subject: &Subject, present: &Preset) {
        match self {
            Self::Nothing => {}
            Self::Saved(message) => drop(ui.colored_label(Color32::from_rgb(90, 190, 110), &*message)),
            Self::Failed(message) => widgets::error(ui, message),
            Self::Text(text) => show_text(ui, text),
            Self::Naming(path, error) => {
                let (mut write, mut cancel) = (false, false);
                ui.horizontal(|ui| {
                    let field =
                        ui.add(TextEdit::singleline(path).desired_width(ui.available_width() - 108.0));
                    let is_entered =
                        field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
                    field.on_hover_text("A path within the assets folder.");
                    write = ui.button("Write").clicked() || is_entered;
                    cancel = ui.button("Cancel").clicked();
                });
                if let Some(error) = error {
                    widgets::error(ui, error);
                }
                match write.then(|| create(world, subject, path.trim(), present)) {
                    Some(Ok(message)) => *self = Self::Saved(message),
                    Some(Err(message)) => *error = Some(message),
                    None if cancel => *self = Self::Nothing,
                    None => {}
                }
            }
        }
    }
}

/// What to save for an entity: the sections that its preset has, and any other that was edited.
fn merged(preset: &Preset, present: &Preset, original: &Preset, has_given_target: bool) -> Preset {
    fn section<S: Clone + PartialEq>(
        preset: &Option<S>,
        present: &Option<S>,
        original: &Option<S>,
    ) -> Option<S> {
        present.clone().filter(|_| preset.is_some() || present != original).or_else(|| preset.clone())
    }
    Preset {
        facing: section(&preset.facing, &present.facing, &original.facing).map(|facing| {
            // One entity's target, which the game gave, says nothing about the others'.
            let shared = preset.facing.as_ref().and_then(|shared| shared.target).filter(|_| has_given_target);
            FacingSettings { target: facing.target.or(shared), ..facing }
        }),
        movement: section(&preset.movement, &present.movement, &original.movement),
        collider: section(&preset.collider, &present.collider, &original.collider),
        avoidance: section(&preset.avoidance, &present.avoidance, &original.avoidance),
        pathfinder: section(&preset.pathfinder, &present.pathfinder, &original.pathfinder),
    }
}

fn create(world: &mut World, subject: &Subject, path: &str, settings: &Preset) -> Result<String, String> {
    let is_plain = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    if path.is_empty() || path.ends_with('/') || !is_plain || path.contains(['#', ':']) {
        return Err("Give a file within the assets folder, with no `..`, `#` or `:` in its path.".to_owned());
    }
    let path = if path.ends_with(".ron") { path.to_owned() } else { format!("{path}.preset.ron") };
    let path = AssetPath::from(path);
    let files = world.resource::<PresetFiles>();
    if files.on_disk(&path).is_some_and(|on_disk| on_disk.exists()) {
        return Err(format!("{path} exists already. Choose another name."));
    }
    files.save(&path, settings)?;
    if let Some(entity) = subject.entity() {
        let handle = world.resource::<AssetServer>().load(&path);
        world.entity_mut(entity).insert(FromPreset(handle));
    }
    Ok(format!("Saved {path}. Spawn with FromPreset to use it in the next run."))
}

fn suggest_path(world: &World, subject: &Subject) -> String {
    let name = subject.entity().and_then(|entity| world.get::<Name>(entity)).map_or("new", Name::as_str);
    let stem: String = name.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    format!("presets/{}.preset.ron", stem.to_lowercase())
}

fn show_text(ui: &mut Ui, text: &str) {
    ui.horizontal(|ui| {
        if ui.button("Copy").on_hover_text("To the log, and to the clipboard if egui has one.").clicked() {
            ui.ctx().copy_text(text.to_owned());
            info!("The preset's text:\n{text}");
        }
        ui.weak("and paste it into the preset's file.");
    });
    ScrollArea::both().id_salt("text").max_height(150.0).min_scrolled_height(150.0).show(ui, |ui| {
        ui.add(TextEdit::multiline(&mut &*text).code_editor().desired_width(f32::INFINITY));
    });
}
