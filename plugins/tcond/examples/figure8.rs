//! Figure 8 of the paper: the cost of the best program against time, under four samplers. Prints an SVG.
//!
//! Usage: `figure8 JAVASCRIPT_FOLDER dsl-specs/tcond-paper.yaml SECONDS`

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use noisyn_plugin::{Control, Limits, Progress, Registry};
use noisyn_spec::Spec;
use noisyn_tcond::{Corpus, Language, Plan, Recipe};

const SAMPLERS: [(&str, &str); 4] =
    [("representative", "#0072b2"), ("growing", "#009e73"), ("fixed", "#e69f00"), ("full", "#d55e00")];

/// Seconds, and the cost on the whole dataset.
type Curve = Vec<(f64, f64)>;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, folder, spec, seconds] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a folder, a spec and the seconds for each sampler".into());
    };
    let (spec, seconds, language) =
        (std::fs::read_to_string(spec)?, seconds.parse()?, Language::bundled("javascript")?);
    let (corpus, mut registry) = (Corpus::scan(folder, &language, &Control::default())?, Registry::default());
    for plugin in [noisyn_tcond::plugin(), noisyn_genetic::plugin(), noisyn_samplers::plugin()] {
        registry.add(plugin);
    }
    let mut curves = Vec::new();
    for (sampler, _) in SAMPLERS {
        let vary = |line: &str| match line.split(':').next() {
            Some("sampler") if sampler == "full" => "sampler: full\n".into(),
            Some("sampler") => line.replace("representative", sampler) + "\n",
            Some("stop") => "stop: time\n".into(),
            // The whole dataset is the last sample, so its one round must last.
            Some("generator") if sampler == "full" => line.replace("evaluations: ", "evaluations: 999") + "\n",
            _ => format!("{line}\n"),
        };
        let recipe = Recipe::new(&Spec::parse(sampler, &spec.lines().map(vary).collect::<String>())?, &registry)?;
        let curve = Arc::new(Mutex::new(Curve::new()));
        // A single round reports only at its end, so `full` is also run for less time.
        for share in if sampler == "full" { &[0.25, 0.5, 1.0][..] } else { &[1.0] } {
            let limits = Limits { timeout: Some(Duration::from_secs_f64(share * seconds)), ..Limits::default() };
            let (start, points) = (Instant::now(), curve.clone());
            let control = Control::new(limits).on_progress(move |progress| {
                if let Progress::Round { score, .. } = progress {
                    points.lock().unwrap().push((start.elapsed().as_secs_f64(), score.cost()));
                }
            });
            let plan = Plan::learn(&corpus, &language, &recipe, &registry, &control)?;
            for program in plan.programs().flat_map(|(_, programs)| programs) {
                eprintln!("{sampler}: {:.3?} {program}", curve.lock().unwrap().last());
            }
        }
        curves.push(curve.lock().unwrap().clone());
    }
    draw(&curves, seconds);
    Ok(())
}

fn draw(curves: &[Curve], seconds: f64) {
    let costs = || curves.iter().flatten().map(|point| point.1);
    let (low, high) = (costs().fold(f64::MAX, f64::min) - 0.05, costs().fold(0.0, f64::max) + 0.05);
    let x = |time: f64| 70.0 + 540.0 * (time / seconds).min(1.0);
    let y = |cost: f64| 310.0 - 290.0 * (cost - low) / (high - low);
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 360" font-family="sans-serif" font-size="13">"#
    );
    println!(r#"<rect width="640" height="360" fill="white"/><path d="M70 20V310H610" fill="none" stroke="black"/>"#);
    println!(
        r#"<text x="320" y="350">seconds</text><text transform="translate(16 240) rotate(-90)">cost on the whole dataset</text>"#
    );
    for step in (0..=5).map(|step| f64::from(step) / 5.0) {
        let (time, cost) = (step * seconds, low + step * (high - low));
        println!(r#"<text x="{:.0}" y="328" text-anchor="middle">{time:.0}</text>"#, x(time));
        println!(r#"<text x="62" y="{:.0}" text-anchor="end">{cost:.2}</text>"#, y(cost) + 4.0);
    }
    for (index, (curve, (sampler, colour))) in curves.iter().zip(SAMPLERS).enumerate() {
        let step = |(at, &(time, cost))| {
            format!(
                "{}{:.1}{}{:.1}",
                ['M', 'H'][usize::from(at > 0)],
                x(time),
                [' ', 'V'][usize::from(at > 0)],
                y(cost)
            )
        };
        let path: String = curve.iter().enumerate().map(step).collect();
        println!(r#"<path d="{path}H610" fill="none" stroke="{colour}" stroke-width="2"/>"#);
        println!(r#"<text x="510" y="{}" fill="{colour}">{sampler}</text>"#, 34 + 18 * index);
    }
    println!("</svg>");
}
