//! Taking medians, and printing them.

/// Does its job once, and returns the milliseconds that count.
pub type Trial<'a> = &'a dyn Fn() -> f64;

/// Each round runs every trial, starting with another, so that all meet the same noise.
pub fn medians<const N: usize>(rounds: usize, trials: [Trial; N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for round in 0..rounds {
        for turn in 0..N {
            let index = (round + turn) % N;
            times[index].push(trials[index]());
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}

pub fn ms(time: f64) -> String {
    if time < 100.0 {
        format!("{time:.2} ms")
    } else {
        format!("{time:.0} ms")
    }
}

pub fn ms_beside(time: f64, other: f64) -> String {
    format!("{} ({:.2}×)", ms(time), time / other)
}

pub fn heading(names: &[&str]) {
    row(names);
    row(&vec!["---"; names.len()]);
}

pub fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}
