//! Runs a test in a process of its own, as the task pools and the allocator are shared by a whole process.

use std::{
    alloc::System,
    env, process, thread,
    time::{Duration, Instant},
};

use stats_alloc::StatsAlloc;

use crate::dice::effort;

#[global_allocator]
static ALLOCATOR: StatsAlloc<System> = StatsAlloc::system();

const ARGUMENT: &str = "TOPDOWN_CHILD";

pub fn live_bytes() -> isize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated.wrapping_sub(stats.bytes_deallocated) as isize
}

pub fn allocations() -> usize {
    let stats = ALLOCATOR.stats();
    stats.allocations + stats.reallocations
}

/// Runs the calling test again, alone, once for each argument. There it runs `body`, under a cap.
pub fn in_own_process(arguments: &[usize], body: impl FnOnce(usize)) {
    if let Ok(argument) = env::var(ARGUMENT) {
        let patience = Duration::from_secs(effort(240));
        thread::spawn(move || stop_a_runaway(patience));
        return body(argument.parse().unwrap());
    }
    let test = thread::current().name().expect("a test's thread bears its name").to_owned();
    for argument in arguments {
        let mut child = process::Command::new(env::current_exe().unwrap());
        let output = child
            .args(["--exact", &test, "--nocapture"])
            .env(ARGUMENT, argument.to_string())
            .output()
            .unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(output.status.success() && out.contains("1 passed"), "with {argument}:\n{out}{err}");
        print!("{err}");
    }
}

/// The caps are far above any need: they turn a hang or a flood into a failure.
fn stop_a_runaway(patience: Duration) {
    let start = Instant::now();
    while live_bytes() < 256 << 20 && start.elapsed() < patience {
        thread::sleep(Duration::from_millis(10));
    }
    eprintln!("stopped after {:?}, holding {} bytes", start.elapsed(), live_bytes());
    process::exit(1);
}
