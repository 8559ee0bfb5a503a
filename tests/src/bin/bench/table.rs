//! Figures, as rows of Markdown that are printed as soon as they are known.

use std::time::Duration;

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(work: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {work} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

/// To about three digits.
pub fn figure(value: f64, unit: &str) -> String {
    let decimals = [100.0, 10.0].iter().filter(|bound| value < **bound).count();
    format!("{value:.decimals$} {unit}").trim_end().to_owned()
}

pub fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 50)
}

pub fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}
