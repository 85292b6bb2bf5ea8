//! Health, score, banners, and the controls, which are also buttons for a finger.

use bevy::prelude::*;

use super::{
    controls::{Action, BINDINGS},
    health::Health,
    hero::Hero,
    round::{ClearSystems, GameSystems, InRound, Phase, Score},
    rules::Rules,
    storm::Pellet,
    waves::Wave,
    weapons::Arms,
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        OnEnter(Phase::Playing),
        (spawn_status, spawn_banner, spawn_controls).after(ClearSystems),
    )
    .add_systems(Update, (show_status, show_banner, light_buttons).in_set(GameSystems::Show));
}

const HELP: &str = "Click or tap: walk   WASD: steer   Right button or Space: fire   F1: panel";
const PLATE: Color = Color::srgba(0.035, 0.047, 0.082, 0.85);
const DIM: Color = Color::srgb(0.27, 0.33, 0.48);
const PALE: Color = Color::srgb(0.72, 0.79, 0.9);
const ACCENT: Color = Color::srgb(0.26, 0.94, 0.88);

#[derive(Component)]
struct HealthBar;

#[derive(Component)]
struct Status;

#[derive(Component)]
pub struct Banner;

fn label(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (Text::new(text), TextFont::from_font_size(size), TextColor(color))
}

fn plate(node: Node) -> impl Bundle {
    let node = Node { padding: UiRect::axes(px(10), px(8)), border_radius: BorderRadius::all(px(6)), ..node };
    (node, BackgroundColor(PLATE))
}

/// A column that is pinned to the left of the window.
fn column() -> Node {
    Node {
        position_type: PositionType::Absolute,
        left: px(12),
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Start,
        row_gap: px(6),
        ..default()
    }
}

fn spawn_status(mut commands: Commands) {
    let bar = (HealthBar, Node::default(), BackgroundColor(ACCENT));
    let trough = (Node { width: px(220), height: px(10), ..default() }, BackgroundColor(DIM), children![bar]);
    let status = (Status, label("", 18.0, Color::WHITE));
    commands.spawn((InRound, plate(Node { top: px(12), ..column() }), children![status, trough]));
}

fn spawn_banner(mut commands: Commands) {
    let node =
        Node { position_type: PositionType::Absolute, top: percent(20), width: percent(100), ..default() };
    let centred = TextLayout { justify: Justify::Center, ..default() };
    commands.spawn((InRound, Banner, node, label("", 36.0, Color::WHITE), centred, TextShadow::default()));
}

fn spawn_controls(mut commands: Commands, rules: Res<Rules>) {
    let buttons = BINDINGS.map(|(action, _, key)| {
        let name = match action {
            Action::Weapon(index) => format!("{:?}", rules.weapons[index].shot),
            Action::Dash => "Dash".into(),
            Action::Swing => "Blade".into(),
            Action::AutoFire => "Auto-fire".into(),
            Action::Storm => format!("{} bullets", rules.storm.count),
            Action::Restart => "Restart".into(),
        };
        let node = Node {
            min_height: px(42),
            align_items: AlignItems::Center,
            column_gap: px(7),
            border: UiRect::all(px(1)),
            ..default()
        };
        (action, Button, plate(node), children![label(key, 14.0, ACCENT), label(name, 14.0, Color::WHITE)])
    });
    let row = Node { flex_wrap: FlexWrap::Wrap, column_gap: px(6), row_gap: px(6), ..default() };
    commands.spawn((
        InRound,
        Node { bottom: px(12), right: px(12), ..column() },
        children![
            (plate(Node { max_width: percent(100), ..default() }), children![label(HELP, 13.0, PALE)]),
            (row, Children::spawn(SpawnIter(buttons.into_iter()))),
        ],
    ));
}

fn show_status(
    mut status: Single<&mut Text, With<Status>>,
    mut bar: Single<&mut Node, With<HealthBar>>,
    hero: Option<Single<&Health, With<Hero>>>,
    wave: Res<Wave>,
    score: Res<Score>,
) {
    status.set_if_neq(Text(format!("Wave {}  Score {}", wave.number.max(1), score.0)));
    let width = percent(hero.map_or(0.0, |health| 100.0 * health.left / health.full));
    bar.reborrow().map_unchanged(|bar| &mut bar.width).set_if_neq(width);
}

fn show_banner(
    mut banner: Single<&mut Text, With<Banner>>,
    phase: Res<State<Phase>>,
    wave: Res<Wave>,
    score: Res<Score>,
) {
    banner.set_if_neq(Text(match phase.get() {
        Phase::GameOver => format!("GAME OVER\nScore {}\nR to restart", score.0),
        _ if wave.number > 0 && wave.age < 2.0 => format!("WAVE {}", wave.number),
        _ => String::new(),
    }));
}

fn light_buttons(
    mut buttons: Query<(&Action, &Interaction, &mut BorderColor)>,
    pellets: Query<(), With<Pellet>>,
    arms: Res<Arms>,
) {
    for (&action, &interaction, mut border) in &mut buttons {
        let is_on = match action {
            Action::Weapon(index) => index == arms.weapon,
            Action::AutoFire => arms.auto_fire,
            Action::Storm => !pellets.is_empty(),
            Action::Dash | Action::Swing | Action::Restart => interaction == Interaction::Pressed,
        };
        border.set_if_neq(BorderColor::all(match interaction {
            _ if is_on => ACCENT,
            Interaction::None => DIM,
            _ => PALE,
        }));
    }
}
