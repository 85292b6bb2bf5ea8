//! The rows for maps: loading them, beside their parsers alone.

use std::{fs, io::Write, path::Path, time::Instant};

use base64::{Engine, prelude::BASE64_STANDARD};
use bevy_topdown::prelude::*;
use flate2::{Compression, write::ZlibEncoder};

use super::measure::{ALLOCATOR, setting};

/// The tile or the value of a cell. Tile 2 has a square for its shape, and tile 3 a circle.
type Plan = fn(u32, u32) -> u32;

const PLANS: [(&str, Plan); 4] = [
    ("rooms", |x, y| {
        u32::from((x.is_multiple_of(25) && y % 25 != 12) || (y.is_multiple_of(25) && x % 25 != 12))
    }),
    ("caves", |x, y| 2 * u32::from(scatter(x / 12, y / 12) % 5 < 2)),
    ("solid", |_, _| 1),
    ("noise", |x, y| [0, 0, 0, 0, 0, 0, 0, 1, 2, 3][scatter(x, y) as usize % 10]),
];
const FORMATS: [&str; 6] = ["csv", "zlib", "isometric", "staggered", "hexagonal", "ldtk"];

fn scatter(x: u32, y: u32) -> u32 {
    fastrand::Rng::with_seed(u64::from(x) << 32 | u64::from(y)).u32(..)
}

fn text(format: &str, plan: Plan, side: u32) -> String {
    let cells = || (0..side * side).map(|at| plan(at % side, at / side));
    let csv = || cells().map(|cell| cell.to_string()).collect::<Vec<_>>().join(",");
    if format == "ldtk" {
        return format!(
            r#"{{"jsonVersion":"1.5.3","levels":[{{"identifier":"A","pxWid":{0},"pxHei":{0},"layerInstances":[
            {{"__identifier":"Walls","__type":"IntGrid","__cWid":{side},"__cHei":{side},"__gridSize":16,
            "intGridCsv":[{1}]}}]}}]}}"#,
            16 * side,
            csv()
        );
    }
    let data = if format == "zlib" {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&cells().flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap();
        format!(
            r#"encoding="base64" compression="zlib">{}"#,
            BASE64_STANDARD.encode(encoder.finish().unwrap())
        )
    } else {
        format!(r#"encoding="csv">{}"#, csv())
    };
    let (orientation, square) = match format {
        "csv" | "zlib" => ("orthogonal", r#"<object width="16" height="16"/>"#),
        other => (other, ""),
    };
    format!(
        r#"<map version="1.10" orientation="{orientation}" width="{side}" height="{side}" tilewidth="16"
        tileheight="16" hexsidelength="8"><tileset firstgid="1" tilewidth="16" tileheight="16" tilecount="3" columns="3">
        <tile id="1"><objectgroup>{square}</objectgroup></tile>
        <tile id="2"><objectgroup><object width="12" height="12"><ellipse/></object></objectgroup></tile></tileset>
        <layer name="Walls" width="{side}" height="{side}"><data {data}</data></layer></map>"#
    )
}

/// The least milliseconds, and all the bytes that one run asks for, which is no less than its peak.
fn cost<T>(work: impl Fn() -> T) -> (f64, f64) {
    let once = |_| {
        let (before, start) = (ALLOCATOR.stats().bytes_allocated, Instant::now());
        let _result = std::hint::black_box(work());
        (start.elapsed().as_secs_f64() * 1e3, (ALLOCATOR.stats().bytes_allocated - before) as f64)
    };
    (0..setting("REPEATS").unwrap_or(7).max(1)).map(once).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn parser_ms(format: &str, path: &Path) -> f64 {
    if format == "ldtk" {
        cost(|| serde_json::from_str::<serde_json::Value>(&fs::read_to_string(path).unwrap()).unwrap()).0
    } else {
        cost(|| tiled::Loader::new().load_tmx_map(path).unwrap()).0
    }
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let (path, side) = (folder.path().join("map"), setting("SIDE").unwrap_or(1000) as u32);
    let load = || CollisionMap::from_file(&path, &MapRules::default()).unwrap();
    println!(
        "maps: {side} × {side} cells. Targets: 3 times the parser, and 15 times what a tenth of the cells costs."
    );
    println!("{:23} colliders        ms  parser ms  over parser  over a tenth: time  memory", "");
    for ((name, plan), format) in PLANS.into_iter().flat_map(|plan| FORMATS.map(|format| (plan, format))) {
        fs::write(&path, text(format, plan, (side * side / 10).isqrt())).unwrap();
        let tenth = cost(load);
        fs::write(&path, text(format, plan, side)).unwrap();
        let ((ms, bytes), parser, count) = (cost(load), parser_ms(format, &path), load().colliders().count());
        let (over, time, memory) = (ms / parser, ms / tenth.0, bytes / tenth.1);
        let verdict = if over <= 3.0 && time.max(memory) <= 15.0 { "met" } else { "MISSED" };
        println!(
            "{verdict:6} {name} {format:10} {count:9} {ms:9.2} {parser:10.2} {over:12.2} {time:19.1} {memory:7.1}"
        );
    }
}
