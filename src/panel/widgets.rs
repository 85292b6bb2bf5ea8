//! The rows that every section of the panel is built from.

use core::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Color32, DragValue, Layout, ScrollArea, Slider, SliderClamping, Ui};

use crate::Tolerance;

pub(super) const ACCENT: Color32 = Color32::from_rgb(90, 190, 255);
const LABEL_WIDTH: f32 = 84.0;
const NUMBER_WIDTH: f32 = 66.0;

/// A name with a tooltip, and the controls beside it.
pub(super) fn row<R>(ui: &mut Ui, name: &str, tip: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let line = |ui: &mut Ui| {
        let size = egui::vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.label(name).on_hover_text(tip);
        });
        controls(ui)
    };
    ui.push_id(name, |ui| ui.horizontal(line).inner).inner
}

/// How a number is shown, and which values it may take.
pub(super) struct Scale {
    /// What the slider spans, as shown. Any legal value can be typed.
    span: RangeInclusive<f32>,
    legal: RangeInclusive<f32>,
    suffix: &'static str,
    in_degrees: bool,
    is_logarithmic: bool,
}

impl Scale {
    pub fn up_to(most: f32) -> Self {
        Self { span: 0.0..=most, legal: 0.0..=f32::MAX, suffix: "", in_degrees: false, is_logarithmic: false }
    }

    /// Any angle. The number is in radians, and is shown in degrees.
    pub fn angle() -> Self {
        Self { span: -180.0..=180.0, legal: -360.0..=360.0, ..Self::up_to(0.0).degrees("°") }
    }

    pub fn degrees(self, suffix: &'static str) -> Self {
        Self { suffix, in_degrees: true, ..self }
    }

    pub fn suffix(self, suffix: &'static str) -> Self {
        Self { suffix, ..self }
    }

    pub fn logarithmic_from(self, least: f32) -> Self {
        Self { span: least..=*self.span.end(), is_logarithmic: true, ..self }
    }

    pub fn positive(self) -> Self {
        Self { legal: f32::MIN_POSITIVE..=f32::MAX, ..self }
    }

    /// Values beyond the slider's ends cannot be typed either.
    pub fn strict(self) -> Self {
        Self { legal: self.span.clone(), ..self }
    }
}

/// A slider that fills the row. It leaves the value's bits alone until it is used.
pub(super) fn slider(ui: &mut Ui, value: &mut f32, scale: Scale) {
    let before = if scale.in_degrees { value.to_degrees() } else { *value };
    let mut shown = before;
    let slider = Slider::new(&mut shown, scale.span)
        .logarithmic(scale.is_logarithmic)
        .custom_formatter(|number, _| brief(number as f32))
        .suffix(scale.suffix);
    if fill_row(ui, slider) && is_edit(before, shown) {
        let legal = shown.clamp(*scale.legal.start(), *scale.legal.end());
        *value = if scale.in_degrees { crate::presets::radians(as_typed(legal)) } else { legal };
    }
}

/// A slider over `span`. Up to `most` can be typed.
pub(super) fn count(ui: &mut Ui, value: &mut u32, span: RangeInclusive<u32>, most: u32) {
    let least = *span.start();
    if fill_row(ui, Slider::new(value, span)) {
        *value = (*value).clamp(least, most);
    }
}

/// Returns whether the slider was changed.
fn fill_row(ui: &mut Ui, slider: Slider) -> bool {
    ui.spacing_mut().interact_size.x = NUMBER_WIDTH;
    ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
    ui.add(slider.clamping(SliderClamping::Never).update_while_editing(false).trailing_fill(true)).changed()
}

/// A field that is entered and left gives back the rounded number that it showed, which is no edit.
fn is_edit(before: f32, now: f32) -> bool {
    now.is_finite() && brief(before).parse() != Ok(now)
}

/// 0.1 and not 0.10000000149, so that a saved angle reads as it was typed.
fn as_typed(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

/// About four significant digits.
pub(super) fn brief(number: f32) -> String {
    let whole_digits = [1.0, 10.0, 100.0, 1000.0].iter().filter(|&&power| number.abs() >= power).count();
    let rounded: f32 = format!("{:.*}", 4 - whole_digits, number).parse().unwrap_or(number);
    if rounded.abs() < 1e7 { (rounded + 0.0).to_string() } else { format!("{rounded:.2e}") }
}

pub(super) fn direction(ui: &mut Ui, direction: &mut Dir2) {
    let before = direction.to_angle().to_degrees();
    let mut degrees = before;
    slider(ui, &mut degrees, Scale { in_degrees: false, ..Scale::angle() });
    if degrees != before {
        *direction = crate::presets::direction(as_typed(degrees));
    }
}

/// A button that is lit while something is on.
pub(super) fn toggle(ui: &mut Ui, is_on: bool, name: &str) -> egui::Response {
    ui.add(egui::Button::selectable(is_on, name).frame_when_inactive(true))
}

/// A checkbox. Returns whether it was changed.
pub(super) fn switch(ui: &mut Ui, is_on: &mut bool) -> bool {
    ui.add(egui::Checkbox::without_text(is_on)).changed()
}

/// A checkbox that turns a setting on, at `first`, and then the controls of its value.
pub(super) fn optional<T>(
    ui: &mut Ui,
    value: &mut Option<T>,
    first: T,
    controls: impl FnOnce(&mut Ui, &mut T),
) {
    let mut is_on = value.is_some();
    if switch(ui, &mut is_on) {
        *value = is_on.then_some(first);
    }
    match value {
        Some(value) => controls(ui, value),
        None => drop(ui.weak("off")),
    }
}

pub(super) fn point(ui: &mut Ui, point: &mut Vec2, unit: f32) {
    for (name, coordinate) in [("x ", &mut point.x), ("y ", &mut point.y)] {
        let mut shown = *coordinate;
        let number = DragValue::new(&mut shown).prefix(name).speed(0.25 * unit).update_while_editing(false);
        let number = number.custom_formatter(|number, _| brief(number as f32));
        if ui.add_sized([NUMBER_WIDTH, ui.spacing().interact_size.y], number).changed()
            && is_edit(*coordinate, shown)
        {
            *coordinate = shown;
        }
    }
}

/// A drop-down list. Returns what goes with the name chosen, if that is not the present one.
pub(super) fn choice<T>(
    ui: &mut Ui,
    present: &str,
    options: impl IntoIterator<Item = (&'static str, T)>,
) -> Option<T> {
    let list = |ui: &mut Ui| {
        let mut chosen = None;
        for (name, option) in options {
            if ui.selectable_label(name == present, name).clicked() && name != present {
                chosen = Some(option);
            }
        }
        chosen
    };
    egui::ComboBox::from_id_salt("choice").selected_text(present).height(240.0).show_ui(ui, list).inner?
}

/// A drop-down list of every value that a setting can have.
pub(super) fn choose<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, options: &[(&'static str, T)]) {
    let present = options.iter().find(|(_, option)| option == value).map_or("", |(name, _)| name);
    *value = choice(ui, present, options.iter().copied()).unwrap_or(*value);
}

pub(super) fn error(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(egui::RichText::new(text).color(ui.visuals().error_fg_color)).wrap());
}

/// An entity's name and its id, on one line.
pub(super) fn label_of(entity: Entity, name: Option<&Name>) -> String {
    let name = name.map_or("Entity", Name::as_str).chars().take(64);
    name.map(|c| if c.is_control() { ' ' } else { c }).chain(format!(" {entity}").chars()).collect()
}

/// The size of a pixel in world units, going by the tolerance. It keeps the sliders useful in a game in metres.
pub(super) fn unit(world: &World) -> f32 {
    world.get_resource::<Tolerance>().map_or(1.0, |tolerance| tolerance.pixel())
}

/// A list of a fixed height, which lays out only the rows in view.
pub(super) fn list_area(
    ui: &mut Ui,
    id: &str,
    rows: usize,
    rows_in_view: u8,
    mut row: impl FnMut(&mut Ui, usize),
) {
    egui::Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(3).inner_margin(3).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        let row_height = ui.spacing().interact_size.y;
        let height = row_height * f32::from(rows_in_view);
        let area = ScrollArea::vertical()
            .id_salt(id)
            .auto_shrink(false)
            .max_height(height)
            .min_scrolled_height(height);
        area.show_rows(ui, row_height, rows, |ui, in_view| {
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                in_view.for_each(|index| row(ui, index))
            });
        });
    });
}
