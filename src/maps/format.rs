//! Telling which editor a file is from.

use std::path::Path;

use super::{CollisionMap, MapRules, draft::Draft, error::Outcome, files::Files};

pub(super) async fn read(
    path: &Path,
    text: String,
    files: &mut Files<'_, '_>,
    rules: &MapRules,
) -> Outcome<CollisionMap> {
    let is_named = |extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let mut draft = Draft::new(path, rules);
    match text.trim_start().chars().next() {
        #[cfg(feature = "tiled")]
        Some('<') => super::tmx::read(path, text, files, &mut draft).await,
        #[cfg(not(feature = "tiled"))]
        Some('<') => Err("a Tiled map needs bevy_topdown's cargo feature `tiled`".into()),
        Some('{') if is_named("ldtkl") => Err("this is one level's file: load its .ldtk project".into()),
        // LDtk can also name a project `.json`.
        Some('{') if !is_named("ldtk") && !text.contains("\"jsonVersion\"") => {
            Err("this is JSON, and Tiled's JSON maps are not read: save it as a .tmx file".into())
        }
        #[cfg(feature = "ldtk")]
        Some('{') => super::ldtk::read(path, text, files, &mut draft).await,
        #[cfg(not(feature = "ldtk"))]
        Some('{') => Err("an LDtk project needs bevy_topdown's cargo feature `ldtk`".into()),
        Some(_) => Err("this is neither a Tiled .tmx map nor an LDtk project".into()),
        None => Err("the file is empty".into()),
    }?;
    Ok(draft.finish())
}
