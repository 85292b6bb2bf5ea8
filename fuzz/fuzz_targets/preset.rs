//! Any bytes are refused with a reason, or else are a preset that reads back from its own text.

#![no_main]

use bevy_topdown::presets::Preset;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| match Preset::from_bytes(bytes) {
    Ok(preset) => {
        _ = (preset.facing(), preset.movement(), preset.collider());
        let text = preset.to_ron();
        assert_eq!(Preset::from_bytes(text.as_bytes()).expect("its own text is valid").to_ron(), text);
    }
    Err(error) => assert!(!error.to_string().is_empty()),
});
