//! The shop, profiled by the pyroscope crate. See ../../README.md for what a workload does.

use std::time::{Duration, Instant};
use std::{env, error::Error, hint::black_box, io};

use pyroscope::backend::{pprof_backend, BackendConfig, PprofConfig};
use pyroscope::pyroscope::PyroscopeAgentBuilder;

fn main() -> Result<(), Box<dyn Error>> {
    let backend = pprof_backend(PprofConfig::default(), BackendConfig::default());
    let server = env::var("INGLE_SERVER")?;
    let agent = PyroscopeAgentBuilder::new(server, "shop", 100, "pyroscope-rs", "2.1.5", backend)
        .basic_auth("ingle", env::var("INGLE_TOKEN")?)
        .tags(vec![("region", "eu")])
        .build()?
        .start()?;
    let (add_tag, remove_tag) = agent.tag_wrapper();

    for _request in io::stdin().lines() {
        add_tag("endpoint".into(), "checkout".into())?;
        checkout();
        remove_tag("endpoint".into(), "checkout".into())?;
    }
    agent.stop()?.shutdown();
    Ok(())
}

fn checkout() {
    let (cpu, wall) = (thread_time(), Instant::now());
    checksum(cpu + Duration::from_secs(1));
    let used = thread_time() - cpu;
    println!("{} {}", used.as_secs_f64(), wall.elapsed().as_secs_f64());
}

#[inline(never)]
fn checksum(until: Duration) {
    let mut sum = 0u64;
    while thread_time() < until {
        for i in 0..100_000 {
            sum = black_box(sum.wrapping_mul(31).wrapping_add(i));
        }
    }
}

fn thread_time() -> Duration {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the call only writes to `now`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}
