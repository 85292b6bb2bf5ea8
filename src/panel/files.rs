//! The list of presets, and saving them.

use std::path::{Component, Path};

use bevy::{asset::AssetPath, prelude::*};
use bevy_egui::egui::{self, Color32, RichText, ScrollArea, TextEdit, Ui};

use super::{TuningPanel, entities::list_area, subject::Subject, widgets};
use crate::presets::{FromPreset, Preset, PresetFile, PresetFiles};

fn path_of(id: AssetId<Preset>, world: &World) -> Option<AssetPath<'static>> {
    world.resource::<AssetServer>().get_path(id).map(AssetPath::into_owned)
}

fn ask_file<T>(
    id: AssetId<Preset>,
    world: &World,
    question: impl FnOnce(&PresetFile) -> Option<T>,
) -> Option<T> {
    let path = path_of(id, world)?;
    question(world.resource::<PresetFiles>().lock().get(&path)?)
}

pub(super) fn label_of(id: AssetId<Preset>, world: &World) -> String {
    match (path_of(id, world), id) {
        (Some(path), _) => path.to_string(),
        (None, AssetId::Index { index, .. }) => format!("Preset {}, made in code", index.to_bits() as u32),
        (None, AssetId::Uuid { uuid }) => format!("Preset {uuid}"),
    }
}

/// The settings that the preset's file last held.
pub(super) fn as_saved(id: AssetId<Preset>, world: &World) -> Option<Preset> {
    ask_file(id, world, |file| file.settings.clone())
}

pub(super) fn load_error(id: AssetId<Preset>, world: &World) -> Option<String> {
    let error = ask_file(id, world, |file| file.error.clone())?;
    Some(format!("{}: {error}", label_of(id, world)))
}

pub(super) fn show_list(ui: &mut Ui, world: &mut World) {
    // A file that has never loaded is not among the assets, and is the one that most needs a look.
    let server = world.resource::<AssetServer>().clone();
    let paths: Vec<_> = world.resource::<PresetFiles>().lock().keys().cloned().collect();
    let from_files =
        paths.iter().filter_map(|path| server.get_handle::<Preset>(path)).map(|handle| handle.id());
    let ids = world.resource::<Assets<Preset>>().ids().chain(from_files);
    let mut presets: Vec<_> = ids.map(|id| (label_of(id, world), id)).collect();
    presets.sort();
    presets.dedup();
    if presets.is_empty() {
        ui.weak("No preset is loaded.");
        return;
    }

    let chosen = match &world.resource::<TuningPanel>().subject {
        Some(Subject::Preset(handle)) => Some(handle.id()),
        _ => None,
    };
    list_area(ui, "presets", presets.len(), 6, |ui, row| {
        let (label, id) = presets[row].clone();
        let is_edited = as_saved(id, world)
            .is_some_and(|saved| world.resource::<Assets<Preset>>().get(id) != Some(&saved));
        let text = match (load_error(id, world), is_edited) {
            (Some(_), _) => {
                RichText::new(format!("{label} (does not load)")).color(ui.visuals().error_fg_color)
            }
            (None, true) => RichText::new(format!("{label} (not saved)")),
            (None, false) => RichText::new(label),
        };
        if ui.selectable_label(chosen == Some(id), text).clicked() {
            let handle = server.get_id_handle(id).or_else(|| match id {
                AssetId::Uuid { uuid } => Some(uuid.into()),
                AssetId::Index { .. } => world.resource_mut::<Assets<Preset>>().get_strong_handle(id),
            });
            world.resource_mut::<TuningPanel>().subject = handle.map(Subject::Preset);
        }
    });
}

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
            Some((_, handle)) => {
                merged(&Subject::Preset(handle.clone()).read(world).unwrap_or_default(), present, original)
            }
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
            match overwrite(&files, &path, &settings) {
                Ok(()) => {
                    Subject::Preset(handle).write(world, settings);
                    Self::Saved(format!("Saved {path}."))
                }
                Err(error) => Self::Failed(error),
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
fn merged(preset: &Preset, present: &Preset, original: &Preset) -> Preset {
    fn section<S: Clone + PartialEq>(
        preset: &Option<S>,
        present: &Option<S>,
        original: &Option<S>,
    ) -> Option<S> {
        present.clone().filter(|_| preset.is_some() || present != original).or_else(|| preset.clone())
    }
    Preset {
        facing: section(&preset.facing, &present.facing, &original.facing),
        movement: section(&preset.movement, &present.movement, &original.movement),
        collider: section(&preset.collider, &present.collider, &original.collider),
    }
}

fn overwrite(files: &PresetFiles, path: &AssetPath<'static>, settings: &Preset) -> Result<(), String> {
    files.save(path, settings).inspect_err(|error| warn!("{error}"))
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
    overwrite(files, &path, settings)?;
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
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(text.to_owned());
            info!("The preset's text:\n{text}");
        }
        ui.weak("to the clipboard and the log");
    });
    ScrollArea::both().id_salt("text").max_height(150.0).min_scrolled_height(150.0).show(ui, |ui| {
        ui.add(TextEdit::multiline(&mut &*text).code_editor().desired_width(f32::INFINITY));
    });
}
